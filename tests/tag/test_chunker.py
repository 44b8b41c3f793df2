from itertools import pairwise

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree

from nltk_memm import MEMMChunker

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


@pytest.mark.corpus("conll2000")
def test_conll2000():
    train, test = (nltk.corpus.conll2000.chunked_sents(file) for file in ("train.txt", "test.txt"))
    assert MEMMChunker.train(train[:2000]).accuracy(test[:500]).f_measure() > 0.91
