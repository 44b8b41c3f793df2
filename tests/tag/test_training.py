"""What a tagger learns from: repeats, unlabelled tokens, tags with parts, and an earlier model."""

import pickle
import random
from itertools import chain, product
from statistics import mean

import nltk
import pytest

from nltk_memm import Constraints, Lexicon, MaxentClassifier, MEMMTagger
from nltk_memm.tag.examples import tabulate

NUMBERS, CASES = {"": "Sing", "ler": "Plur"}, {"": "Nom", "de": "Loc", "den": "Abl", "in": "Gen"}


def detector(tokens, index, history):
    word = tokens[index]
    return {"word": word, "start": word[0], "end": word[-2:], "last": tuple(history[-1:])}


def inflected(size, seed, join="|".join):
    """Sentences of an agglutinative toy language."""
    draw = random.Random(seed)
    stems = ["".join(draw.choices("bkmstvaou", k=4)) for _ in range(size)]

    def noun():
        number, case = draw.choice(list(NUMBERS)), draw.choice(list(CASES))
        tag = join(["NOUN", f"Number={NUMBERS[number]}", f"Case={CASES[case]}"])
        return draw.choice(stems) + number + case, tag

    return [[noun(), noun(), (".", "PUNCT")] for _ in range(size)]


@pytest.fixture(scope="module")
def treebank(wsj_sents):
    return wsj_sents[:1200]


def test_repeats_get_the_folds_that_they_would_beside_their_originals():
    def folds(text):
        table = tabulate(text, [["X"] * len(s) for s in text], "words").tokens
        return sorted(zip(table.tokens, table.folds.tolist()))

    text = [(f"A{number}", f"b{number}") for number in range(100)]
    beside = [copy for n, tokens in enumerate(text) for copy in [tokens] * (1 if n % 7 else 3)]
    assert folds(text + text[::7] * 2) == folds(beside)
    assert {fold for _, fold in folds(text)} == set(range(10))


@pytest.mark.corpus("treebank")
def test_a_text_joined_to_itself_teaches_as_much(treebank, trained_on_wsj):
    once, twice = trained_on_wsj(800), MEMMTagger.train(treebank[:800] * 2)
    assert twice.accuracy(treebank[800:]) > once.accuracy(treebank[800:]) - 0.003


@pytest.mark.corpus("treebank")
@pytest.mark.parametrize("function", [None, detector])
def test_unlabelled_tokens_are_no_examples(treebank, function):
    draw = random.Random(0)
    half = [[(word, draw.choice([tag, None])) for word, tag in s] for s in treebank[:800]]
    tagger = MEMMTagger.train(half, function)
    assert None not in tagger.classifier().labels()
    fewer = MEMMTagger.train(treebank[:800:2], function)
    assert tagger.accuracy(treebank[800:]) > fewer.accuracy(treebank[800:]) - 0.02
    assert tagger.accuracy(half) > 0.9


def test_unlabelled_tokens_are_context():
    text = [[("to", None), ("x", "VB")], [("the", None), ("x", "NN")]] * 5
    tagger = MEMMTagger.train(text, example_weights=[0, 1] * 10)
    assert [tagger.tag([word, "x"])[1][1] for word in ("to", "the")] == ["VB", "NN"]
    assert MEMMTagger.train(text, labels=[None, "VB", "NN"]).tag(["to", "x"]) == text[0]
    with pytest.raises(ValueError, match="no tagged tokens"):
        MEMMTagger.train([[("to", None)]])
    with pytest.raises(ValueError, match="sentence 1, token 1: unexpected label 'NN'"):
        MEMMTagger.train(text, labels=["VB"])


def test_the_users_functions_see_only_the_users_tokens():
    text, seen = [[(f"Word{number}", "A"), ("b", "B")] for number in range(100)], []

    def spy(tokens, index, *history):
        seen.append(tokens[index])
        return {"first": index == 0}

    for keyword in "extra_features", "feature_detector":
        seen.clear()
        MEMMTagger.train(text, **{keyword: spy})
        assert seen == [word for sentence in text for word, _ in sentence]


@pytest.mark.parametrize("join", ["|".join, tuple])
def test_a_rare_tag_is_learnt_through_its_parts(join):
    rare = join(["NOUN", "Number=Plur", "Case=Gen"])
    text = inflected(400, 0, join)
    has_rare = [rare in dict(sentence).values() for sentence in text]
    train = [s for s, has in zip(text, has_rare) if not has] + [text[has_rare.index(True)]]
    tagger = MEMMTagger.train(train)
    test = inflected(100, 1, join)
    pairs = zip(chain(*test), chain(*tagger.tag_sents(map(nltk.untag, test))))
    assert mean(ours == gold for gold, ours in pairs if gold[1] == rare) > 0.6
    assert tagger.classifier().top_features(1, rare)[0].label in {"Number=Plur", "Case=Gen"}


@pytest.mark.parametrize("function", [None, detector])
def test_a_model_with_parts_keeps_every_interface(function, tmp_path):
    tagger = MEMMTagger.train(inflected(60, 0), function, order=2, beam=None)
    tokens, classifier = ["bakuler", "motuden"], tagger.classifier()

    def local(model, history):
        return model.prob_classify(tagger.feature_detector(tokens, len(history), history))

    tags = classifier.labels()
    paths = {
        (a, b): local(classifier, []).prob(a) * local(classifier, [a]).prob(b)
        for a, b in product(tags, tags)
    }
    best = max(paths, key=paths.get)
    assert tagger.tag(tokens) == list(zip(tokens, best))
    marginal = sum(paths[first, best[1]] for first in tags)
    assert tagger.prob_tag(tokens)[1][1].prob(best[1]) == pytest.approx(marginal)
    assert tagger.prob_runs(tokens, [(0, best)]) == pytest.approx([paths[best]])
    assert tagger.tag(tokens, Constraints(positions={0: ["PUNCT"]}))[0][1] == "PUNCT"

    explanation, first = tagger.explain(tokens, 0), local(classifier, [])
    odds = first.logprob(explanation.tag) - first.logprob(explanation.runner_up)
    assert sum(reason.weight for reason in explanation.reasons) == pytest.approx(odds)
    classifier.save(tmp_path / "model")
    theirs = nltk.MaxentClassifier(classifier._encoding, classifier.weights())
    for twin in theirs, MaxentClassifier.load(tmp_path / "model"):
        assert local(twin, []).prob(best[0]) == pytest.approx(first.prob(best[0]))
    assert pickle.loads(pickle.dumps(tagger)).nbest(tokens, 3) == tagger.nbest(tokens, 3)


def with_lemmas(size, seed):
    text = inflected(size, seed, lambda pieces: "|".join(pieces[1:]))
    return [[(word, ("X", word[:4], feats)) for word, feats in sentence] for sentence in text]


def test_columns_with_a_lemma(tmp_path):
    columns = "upos", "lemma", "feats"
    MEMMTagger.train(with_lemmas(200, 0), columns=columns).save(tmp_path / "model")
    tagger, test = MEMMTagger.load(tmp_path / "model"), with_lemmas(50, 1)
    assert tagger.columns == columns
    assert len(tagger.classifier().labels()) == 9
    assert tagger.accuracy(test) > 0.97
    tokens = nltk.untag(test[0])
    assert tagger.tag(tokens) == tagger.nbest(tokens, 1)[0][0] == test[0]
    assert tagger.logprob(test[0]) == tagger.nbest(tokens, 1)[0][1]
    assert (
        tagger.prob_tag(tokens)[0][1].max() == tagger.explain(tokens, 0).tag == test[0][0][1][::2]
    )
    more = MEMMTagger.train([[("went", ("V", "go", "_"))]] * 3, initial=tagger)
    assert more.tag(["went"]) == [("went", ("V", "go", "_"))]
    assert more.accuracy(test) > 0.97


def test_a_lemma_alone():
    train, test = ([[(w, t[1]) for w, t in s] for s in with_lemmas(200, seed)] for seed in (0, 1))
    assert MEMMTagger.train(train, columns=["lemma"]).accuracy(test) > 0.97


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        (["a", "b"], ValueError, "sentence 0, token 0: expected a tuple of a, b, got str 'DT'"),
        (["a", "a"], ValueError, "a name twice"),
        (7, TypeError, "a list of names"),
    ],
)
def test_bad_columns_are_explained(tagged_sents, columns, error, message):
    with pytest.raises(error, match=message):
        MEMMTagger.train(tagged_sents, columns=columns)


@pytest.mark.corpus("treebank")
@pytest.mark.parametrize("function", [None, detector])
def test_adapting_learns_the_new_and_keeps_the_old(treebank, trained_on_wsj, function):
    old, test = trained_on_wsj(800, function), treebank[800:]
    before = old.accuracy(test)
    new = [[("Ask", "VB"), (f"@user{n}", "HANDLE"), ("lol", "LAUGH")] for n in range(30)]
    adapted = MEMMTagger.train(new, initial=old)
    assert [tag for _, tag in adapted.tag(["Ask", "@user77", "lol"])] == ["VB", "HANDLE", "LAUGH"]
    assert adapted.accuracy(test) > before - 0.005
    assert adapted.knows("lol")
    assert adapted.knows("Vinken")
    assert not old.knows("lol")
    assert old.accuracy(test) == before


def test_adapting_with_new_parts_and_a_new_lexicon():
    old = MEMMTagger.train(inflected(200, 0))
    new = [[(f"geldi{n}", "VERB|Number=Sing|Tense=Past"), (".", "PUNCT")] for n in range(10)]
    lexicon = Lexicon({"geldi1": "verb"})
    adapted = MEMMTagger.train(new, initial=old, lexicons=[lexicon])
    assert adapted.accuracy(new) == 1
    assert adapted.accuracy(inflected(50, 1)) > 0.95
    again = MEMMTagger.train(new, initial=adapted, lexicons=[lexicon])
    assert again.settings()["features"] == adapted.settings()["features"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"order": 1}, ValueError, "has order 2, not 1"),
        ({"feature_detector": detector}, ValueError, "has the built-in features"),
        ({"columns": ["upos", "lemma"]}, ValueError, "has the columns"),
        ({"initial": "model.memm"}, TypeError, "must be a MEMMTagger"),
        ({"lexicons": [{"a": "b"}]}, TypeError, "Lexicon objects"),
    ],
)
def test_what_cannot_continue_is_explained(tagged_sents, options, error, message):
    with pytest.raises(error, match=message):
        MEMMTagger.train(tagged_sents, **{"initial": MEMMTagger.train(tagged_sents), **options})


def test_an_unlabelled_token_gives_no_history():
    text = [[("to", None), ("x", "VB")], [("the", "DT"), ("x", "NN")]] * 5
    weights = MEMMTagger.train(text, algorithm="lbfgs").classifier().top_features(None, "VB")
    assert max(weight.weight for weight in weights if weight.name == "tag[-1]") < 0


def test_only_adagrad_drops_faint_weights(tagged_sents):
    taggers = (MEMMTagger.train(tagged_sents, algorithm=name) for name in ("adagrad", "lbfgs"))
    pruned, whole = (tagger.settings()["weights"] for tagger in taggers)
    assert 0.1 < pruned / whole < 0.6


def test_adapting_keeps_the_users_features():
    def long(tokens, index):
        return {"long": len(tokens) > 5}

    text = [[("x", "L")] * 6, [("x", "S")] * 5, [("x", "S")] * 5] * 10
    old = MEMMTagger.train(text, extra_features=long)
    adapted = MEMMTagger.train([[("y", "S")]], initial=old)
    assert adapted.accuracy(text) == 1


def test_a_stray_bar_among_plain_tags_makes_no_parts():
    tagger = MEMMTagger.train([[("a", "NN"), ("b", "JJ"), ("c", "NN|JJ")]])
    assert tagger.classifier().top_features(1, "NN|JJ")[0].label == "NN|JJ"


@pytest.mark.corpus("treebank")
def test_dropping_faint_weights_costs_nothing_where_tokens_are_letters(treebank, monkeypatch):
    text = [[(x, i == 0) for word, _ in s for i, x in enumerate(word)] for s in treebank]
    pruned = MEMMTagger.train(text[:900]).accuracy(text[900:])
    monkeypatch.setattr("nltk_memm.tag.training._FAINT_SHARE", 0)
    assert pruned > MEMMTagger.train(text[:900]).accuracy(text[900:]) - 0.002


@pytest.mark.corpus("treebank")
def test_a_few_sentences_with_one_tag_do_not_spoil_common_words(treebank, trained_on_wsj):
    old, test = trained_on_wsj(800), treebank[800:]
    adapted = MEMMTagger.train([[(word, "NN") for word, _ in s] for s in treebank[:2]], initial=old)
    assert adapted.accuracy(test) > old.accuracy(test) - 0.01
