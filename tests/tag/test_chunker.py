import pickle
from itertools import pairwise

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from nltk_memm import Constraints, MEMMChunker
from nltk_memm.tag.spans import spans_of

TREES = [
    nltk.chunk.tagstr2tree(line)
    for line in (
        "[ the/DT old/JJ dog/NN ] barks/VBZ",
        "[ dogs/NNS ] give/VBP [ cats/NNS ] [ a/DT fright/NN ]",
    )
] + [Tree("S", [Tree("B-LOC", [("San", "NNP"), ("José", "NNP")])])]
TOKENS = [token for tree in TREES for token in tree.leaves()]


def test_learns_its_trees():
    chunker = MEMMChunker.train(iter(TREES))
    assert isinstance(chunker, nltk.ChunkParserI)
    assert [chunker.parse(tree.leaves()) for tree in TREES] == TREES
    assert chunker.parse_one(TOKENS) == chunker.parse_all(TOKENS)[0] == chunker.parse(TOKENS)
    assert chunker.accuracy(TREES).f_measure() == 1
    assert chunker.parse([]) == Tree("S", [])


@given(
    st.lists(st.lists(st.sampled_from(TOKENS), max_size=6)), st.integers(0, 9), st.integers(1, 3)
)
def test_states_are_valid_whatever_the_weights(sentences, seed, beam):
    chunker = MEMMChunker.train(TREES, beam=beam, max_iter=1)
    classifier = chunker.tagger.classifier()
    classifier.set_weights(np.random.default_rng(seed).normal(0, 20, len(classifier.weights())))
    trees, triples = chunker.parse_sents(sentences), chunker.iob_sents(sentences)
    assert [tree.leaves() for tree in trees] == sentences
    assert chunker.parse_sents(sentences, Constraints(words={"unused": ["O"]})) == trees
    assert list(map(nltk.tree2conlltags, trees)) == triples
    for sentence in triples:
        for before, tag in pairwise(["O", *(tag for _, _, tag in sentence)]):
            assert tag[0] != "I" or before[1:] == tag[1:]


def test_a_lone_token_is_parsed_though_no_chunk_was_ever_that_short():
    assert MEMMChunker.train(TREES[2:]).parse([("San", "NNP")]).leaves() == [("San", "NNP")]


def test_a_detector_or_bare_words_serve_too():
    def detector(tokens, index, history):
        return {"token": tokens[index]}

    assert MEMMChunker.train(TREES * 3, detector).parse(TREES[1].leaves()) == TREES[1]
    bare = Tree("S", [Tree("NP", ["old", "dogs"]), "bark"])
    assert MEMMChunker.train([bare]).parse(bare.leaves()) == bare


@pytest.mark.parametrize(
    ("trees", "error", "message"),
    [
        ([], ValueError, "no tagged tokens"),
        (TREES[0], TypeError, "got one tree"),
        ([TREES[0], [("a", "DT", "B-NP")]], TypeError, "sentence 1: expected a chunk tree"),
        ([Tree("S", [TREES[0]])], ValueError, "has another inside it"),
        ([Tree("S", [Tree(1, TOKENS)])], TypeError, "label"),
    ],
)
def test_bad_trees_are_explained(trees, error, message):
    with pytest.raises(error, match=message):
        MEMMChunker.train(trees)


def test_accuracy_on_plain_words():
    tree = Tree("S", [Tree("NP", ["I"]), "ran", "."])
    score = MEMMChunker.train([tree] * 3).accuracy([tree, Tree("S", ["I", "ran", "."])])
    assert (score.precision(), score.recall()) == (0.5, 1)


@pytest.fixture(scope="module")
def unsure():
    chunker = MEMMChunker.train(TREES, beam=None, max_iter=1)
    classifier = chunker.tagger.classifier()
    classifier.set_weights(np.random.default_rng(0).normal(0, 0.3, len(classifier.weights())))
    return chunker


@pytest.mark.parametrize(
    "constraints", [None, Constraints({1: ["I-NP"]}), Constraints({0: ["NP"]})]
)
def test_confidences_are_sums_over_all_parses(unsure, constraints):
    tokens = TOKENS[:4]
    parses = unsure.nbest(tokens, 1000, constraints)
    total = sum(2**logprob for _, logprob in parses)
    chances = [([tag for _, tag in tagged], 2**logprob / total) for tagged, logprob in parses]
    chunks = unsure.spans(tokens, constraints)
    assert [chunk[:3] for chunk in chunks] == spans_of(chances[0][0]) != []
    for *span, confidence in chunks:
        expected = sum(chance for tags, chance in chances if tuple(span) in spans_of(tags))
        assert confidence == pytest.approx(expected)
    _, second = unsure.prob_tag(tokens, constraints)[1]
    assert second.prob("I-NP") == pytest.approx(sum(p for tags, p in chances if tags[1] == "I-NP"))


def test_constraints_keep_just_the_parses_that_satisfy_them(unsure):
    def parses(constraints=None):
        ranked = unsure.nbest(TOKENS[:3], 1000, constraints)
        return {tuple(tag for _, tag in tagged) for tagged, _ in ranked}

    every = parses()
    assert parses(Constraints({-1: ["NP"]})) == {p for p in every if p[-1].endswith("-NP")}
    assert parses(Constraints(words={"old": ["O"]})) == {p for p in every if p[1] == "O"}
    apart = Constraints(forbidden=[("I-NP", "O"), (Constraints.BOUNDARY, "O")])
    assert parses(apart) == {p for p in every if p[0] != "O" and ("I-NP", "O") not in pairwise(p)}
    with pytest.raises(ValueError, match="token 0: no tag satisfies"):
        parses(Constraints({0: ["I-NP"]}))
    with pytest.raises(ValueError, match="'S-NP', which is not a tag or a type"):
        parses(Constraints({0: ["S-NP"]}))


def test_a_scheme_is_kept_by_files_and_pickles(tmp_path):
    tagged = [("San", "B-LOC"), ("José", "L-LOC"), ("is", "O"), ("Al", "U-PER")]
    chunker = MEMMChunker.train_tagged([tagged] * 3)
    chunker.save(tmp_path / "m")
    words = [word for word, _ in tagged]
    for copy in MEMMChunker.load(tmp_path / "m"), pickle.loads(pickle.dumps(chunker)):
        assert copy.tag_sents([words]) == [tagged]
        assert [tag for _, tag in copy.iob_sents([words])[0]] == ["B-LOC", "I-LOC", "O", "B-PER"]
    with pytest.raises(ValueError, match="all of one scheme"):
        MEMMChunker.train_tagged([[("dogs", "NNS")]])


def test_continuing_with_a_new_type():
    new = Tree("S", [Tree("VP", [("will", "MD"), ("go", "VB")])])
    chunker = MEMMChunker.train([new] * 10, initial=MEMMChunker.train(TREES * 5))
    assert chunker.labels() == ["B-LOC", "NP", "VP"]
    assert chunker.parse_sents([new.leaves(), TREES[0].leaves()]) == [new, TREES[0]]
    with pytest.raises(TypeError, match="initial must be an MEMMChunker"):
        MEMMChunker.train([new], initial=chunker.tagger)


@pytest.mark.corpus("conll2000")
def test_conll2000():
    train, test = (nltk.corpus.conll2000.chunked_sents(file) for file in ("train.txt", "test.txt"))
    assert MEMMChunker.train(train[:2000]).accuracy(test[:500]).f_measure() > 0.91


@pytest.mark.parametrize("labels", [["PER", "LOC"], ["O", "B-PER", "I-PER", "B-LOC"]])
def test_labels_are_types_or_tags(labels):
    text = [[("to", "O"), ("Oslo", "B-LOC")]] * 3
    chunker = MEMMChunker.train_tagged(text, labels=labels)
    assert chunker.labels() == ["PER", "LOC"]
    assert chunker.tag_sents([["to", "Oslo"]]) == text[:1]
    with pytest.raises(ValueError, match="type 'LOC', which labels lacks"):
        MEMMChunker.train([chunker.parse(["to", "Oslo"])], labels=["PER"])


def test_iob1_marginals_are_those_of_every_tagging():
    text = [[("Ana", "I-PER"), ("Sol", "I-PER"), ("Bo", "B-PER"), ("left", "O")]]
    chunker, tokens = MEMMChunker.train_tagged(text, max_iter=1), ["Bo", "Ana", "Bo"]
    chunker.tagger.beam = None
    ranked = chunker.nbest(tokens, 1000)
    total = sum(2**logprob for _, logprob in ranked)
    for index, (_, marginal) in enumerate(chunker.prob_tag(tokens)):
        for tag in chunker.tagset():
            share = sum(2**logprob for tagged, logprob in ranked if tagged[index][1] == tag) / total
            assert marginal.prob(tag) == pytest.approx(share, abs=1e-5)


@pytest.mark.parametrize("name", ["X", "B-X"])
def test_class_weights_name_types_or_tags(name):
    text = [[("a", tag)] for tag in ("O", "O", "O", "B-X")] * 10
    assert not MEMMChunker.train_tagged(text).spans(["a"])
    assert MEMMChunker.train_tagged(text, class_weights={name: 10}).spans(["a"])


def test_a_type_that_shows_at_the_last_of_five_characters(tmp_path):
    rng, endings = np.random.default_rng(0), {"市": "LOC", "社": "ORG"}

    def example():
        name, ending = "".join(rng.choice(list("安北长东福广海江"), 4)), rng.choice(list(endings))
        return f"他在{name}{ending}了", [(2, 7, endings[ending])]

    MEMMChunker.train_spans([example() for _ in range(200)]).save(tmp_path / "model")
    chunker = MEMMChunker.load(tmp_path / "model")
    adapted = MEMMChunker.train_spans([example() for _ in range(20)], initial=chunker)
    for text, spans in (example() for _ in range(30)):
        for each in chunker, adapted:
            (found,) = each.entities(text)
            assert [(found.start, found.end, found.label)] == spans
            assert found.confidence > 0.9
    assert "fourth[0]" in chunker.tagger.feature_detector(list(text), 0, [])
    assert [chunk.label for chunk in chunker.spans(list(text), Constraints({2: ["LOC"]}))] == [
        "LOC"
    ]


def test_a_chunker_of_words_does_not_read_far_ahead():
    words = ["a", "b", "Oslo", "is", "far"]
    chunker = MEMMChunker.train_spans([(" ".join(words), [(4, 8, "LOC")])])
    assert "fourth[0]" not in chunker.tagger.feature_detector(words, 0, [])
