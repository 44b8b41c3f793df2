import copy
import itertools
import pickle
import random
import re
from collections import Counter

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from nltk_memm import MaxentClassifier, TextClassifier
from nltk_memm.classify import terms as terms_module
from nltk_memm.classify import text_training
from nltk_memm.classify.scores import evaluate
from nltk_memm.classify.terms import choose_scales, count_terms, weigh

REVIEWS = [
    ("A warm and funny film.", "good"),
    ("Wonderful, not bad at all!", "good"),
    ("It drags, and then it stops.", "bad"),
    ("Dull and not funny", "bad"),
]


def terms_of(texts, has_runs=False):
    vocabulary, (starts, columns, counts) = count_terms(texts, has_runs)
    features = vocabulary.features()
    entries = [(features[column], count) for column, count in zip(columns, counts)]
    return [dict(entries[start:end]) for start, end in itertools.pairwise(starts)]


def plain_terms(text):
    tokens = re.findall(r"\w+|\S", text.lower())
    terms = [("word", token) for token in tokens]
    terms += [("pair", f"{first} {second}") for first, second in itertools.pairwise(tokens)]
    terms += [("prefix", token[:4]) for token in tokens if len(token) >= 4]
    terms += [("suffix", token[-3:]) for token in tokens if len(token) >= 4]
    return Counter(terms)


@given(st.lists(st.text("abAé1 \n,!", max_size=40), min_size=1))
def test_terms_are_those_of_a_plain_tokeniser(texts):
    assert terms_of(texts) == list(map(plain_terms, texts))


def plain_terms_with_runs(text):
    terms = Counter(
        {term: n for term, n in plain_terms(text).items() if term[0] in ("word", "pair")}
    )
    for token in re.findall(r"\w+|\S", text.lower()):
        sizes = range(1, len(token) + 1)
        terms.update(("prefix", token[:size]) for size in sizes[:4])
        terms.update(("suffix", token[-size:]) for size in sizes[:4])
        spans = itertools.combinations(range(len(token) + 1), 2)
        terms.update(("letters", token[start:end]) for start, end in spans if end - start <= 5)
    return terms


@given(st.lists(st.text("abcdAé1 \n,!", max_size=40), min_size=1))
def test_runs_of_letters_are_those_of_plain_slices(texts):
    assert terms_of(texts, has_runs=True) == list(map(plain_terms_with_runs, texts))


def test_codes_are_told_apart_by_their_middles_and_long_texts_are_not(tmp_path):
    chance = random.Random(0)
    codes = [
        (f"{chance.randrange(10**4, 10**5)}{mark}{chance.randrange(1000, 10**4)}", mark)
        for mark in ["qt", "tq"] * 150
    ]
    TextClassifier.train(codes[100:]).save(tmp_path / "m")
    model = TextClassifier.load(tmp_path / "m")
    assert model.evaluate(codes[:100]).accuracy > 0.95
    assert model.top_features(1, "qt")[0][:2] == ("letters", "qt")
    assert model.explain("12345tq6789").reasons[0][:2] == ("letters", "tq")
    long = TextClassifier.train((f"{code} " * 5, mark) for code, mark in codes)
    assert "letters" not in {feature[0] for feature in long.top_features(None)}


def test_terms_keep_their_columns_across_batches(monkeypatch):
    monkeypatch.setattr(terms_module, "_BATCH", 50)
    texts = [f"word{n} and word{n // 2}, again" for n in range(500)]
    assert terms_of(texts) == list(map(plain_terms, texts))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("好书abc", ["好", "书", "abc"]),
        ("İYİ Cafe\u0301 ＯＫ", ["iyi", "café", "ok"]),
        ("हिन्दी🙂🙂", ["हिन्दी", "🙂"]),
        ("a\0b\ud800c\u00a0d", ["a", "b", "c", "d"]),
    ],
)
def test_any_script(text, words):
    assert [value for kind, value in terms_of([text])[0] if kind == "word"] == words


def test_weights_follow_their_formula():
    vocabulary, rows = count_terms(["a a", "a", "b", "b"])  # the terms: a, "a a" and b
    scales = choose_scales(rows, np.array([0, 0, 0, 1]), 2, vocabulary.are_words())
    idf, leaning = 1 + np.log(5 / np.array([3, 2, 3])), np.array([0.4 / 4, 0.2 / 3, 0.6 / 4])
    assert scales[1:] == pytest.approx(idf**0.5 * leaning**0.75 * [1, 0.65, 1])
    weigh(*rows, scales)
    first = scales[1:3] * [1 + np.log(2), 1]
    assert rows.values == pytest.approx([*first / np.linalg.norm(first), 1, 1, 1])


def test_all_ways_of_asking_agree():
    model, texts = TextClassifier.train(iter(REVIEWS)), ["FUNNY film", "", "zzz", "not funny"]
    assert model.classify_many(iter(texts)) == list(map(model.classify, texts))
    assert (model.classify(texts[0]), model.classify(texts[3])) == ("good", "bad")
    many = [each.prob("good") for each in model.prob_classify_many(texts)]
    assert many == [model.prob_classify(text).prob("good") for text in texts]
    assert many[1] == many[2] == pytest.approx(0.5, abs=0.2)
    assert nltk.classify.accuracy(model, REVIEWS) == model.evaluate(REVIEWS).macro_f1 == 1
    assert model.classify_many([]) == []


@pytest.mark.parametrize("options", [{}, {"count_cutoff": 2}, {"l1": 0.01}])
def test_a_saved_model_is_the_same(tmp_path, options):
    model = TextClassifier.train([(text, (label, 1)) for text, label in REVIEWS], **options)
    model.columns = ("review", "stars")
    model.save(tmp_path / "m")
    copies = TextClassifier.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))
    for other in (*copies, copy.deepcopy(model)):
        wanted, found = (each.prob_classify("not warm, and new") for each in (model, other))
        assert found.prob(("bad", 1)) == wanted.prob(("bad", 1))
        assert (other.top_features(), other.columns) == (model.top_features(), model.columns)
    with pytest.raises(ValueError, match="holds a text classifier"):
        MaxentClassifier.load(tmp_path / "m")


@pytest.mark.parametrize("key", ["terms", "scales", "weights", "lengths"])
def test_a_damaged_state_is_refused(key):
    saved = TextClassifier.train(REVIEWS).to_state()
    with pytest.raises(ValueError, match="here is truncated or damaged"):
        TextClassifier.from_state(saved | {key: saved[key][:-1]}, "here")


def test_a_cutoff_drops_the_terms_of_fewer_texts():
    model = TextClassifier.train([(f"{text} " * 3, y) for text, y in REVIEWS], count_cutoff=3)
    assert (model.n_terms, model.top_features(1, "bad")[0][:2]) == (1, ("word", "and"))


@pytest.mark.parametrize(
    "examples", [[("a", 1)], [("", 1), (" ", 1), ("", 2)], [("a", 1), ("a", 1), ("a", 2)]]
)
def test_with_nothing_to_go_by_the_commonest_label_wins(examples):
    assert TextClassifier.train(examples).classify_many(["a", "b", ""]) == [1, 1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TextClassifier.train([]), "no examples"),
        (lambda: TextClassifier.train(["ab"]), r"example 0: expected a \(text, label\) pair"),
        (lambda: TextClassifier.train([("a", 1), (np.nan, 2)]), "example 1: the text must be a"),
        (lambda: TextClassifier.train([("a", 1), ("b", np.nan)]), "example 1: the label is miss"),
        (lambda: TextClassifier.train(REVIEWS, gaussian_prior_sigma="wide"), "must be a number"),
        (lambda: TextClassifier.train(REVIEWS, numeric=True), "argument 'numeric'; for texts"),
        (lambda: TextClassifier.train(REVIEWS, initial=REVIEWS), "argument 'initial'; for texts"),
        (lambda: TextClassifier.train(REVIEWS).classify(["a"]), "expected a string, got list"),
        (lambda: TextClassifier.train(REVIEWS).classify_many("a"), "expected a list of strings"),
        (lambda: TextClassifier.train(REVIEWS).classify_many(["a", None]), "text 1: expected"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("bcd")), min_size=1))
def test_scores_are_scikit_learns(pairs):
    result, (gold, found) = evaluate(pairs), zip(*pairs)
    wanted = metrics.precision_recall_fscore_support(gold, found, average=None, zero_division=0)
    assert pytest.approx(np.array(wanted)) == np.array([scores[1:] for scores in result.labels]).T
    assert result.macro_f1 == pytest.approx(metrics.f1_score(gold, found, average="macro"))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(gold, found))


@pytest.mark.corpus("names")
def test_a_text_may_be_one_word_that_was_never_seen():
    names = [
        (x, file) for file in ("male.txt", "female.txt") for x in nltk.corpus.names.words(file)
    ]
    random.Random(0).shuffle(names)
    model = TextClassifier.train(names[1000:])
    assert model.evaluate(names[:1000]).accuracy > 0.82
    assert abs(overconfidence(model, names[:1000])) < 0.05  # though some names are in both lists


def overconfidence(model, examples):
    answers = model.prob_classify_many(text for text, _ in examples)
    return np.mean([each.prob(each.max()) for each in answers]) - model.evaluate(examples).accuracy


def log_loss(model, examples):
    texts, gold = zip(*examples)
    return -np.log([p.prob(y) for p, y in zip(model.prob_classify_many(texts), gold)]).mean()


@pytest.mark.corpus("sentence_polarity")
@pytest.mark.parametrize(
    ("size", "flipped", "kept", "copies"),
    [(300, 0, 1, 1), (4000, 0.2, 1, 1), (2500, 0, 0.053, 1), (2000, 0.5, 1, 1), (300, 0, 1, 5)],
    ids=["small", "noisy", "lopsided", "random", "repeated"],
)
def test_probabilities_are_calibrated(size, flipped, kept, copies):
    corpus, chance = nltk.corpus.sentence_polarity, random.Random(0)
    examples = [
        (line, (label == "pos") != (chance.random() < flipped))
        for label in corpus.categories()
        for line in corpus.raw(categories=label).splitlines()
        if label == "neg" or chance.random() < kept
    ]
    chance.shuffle(examples)
    train, test = examples[:size] * copies, examples[-3000:]
    model, (texts, gold) = TextClassifier.train(train), zip(*test)
    peer = make_pipeline(TfidfVectorizer(), LogisticRegression(alpha=0.1)).fit(*zip(*train))
    assert abs(overconfidence(model, test)) < 0.05
    assert log_loss(model, test) < metrics.log_loss(gold, peer.predict_proba(texts)) + 0.01


def noisy_texts(size, seed=0):
    """A text's first word gives its label 3 times in 4, and the others are noise."""
    chance = random.Random(seed)
    cues = [chance.randrange(2) for _ in range(size)]
    noise = [" ".join(map(str, chance.sample(range(2000), 5))) for _ in cues]
    return [(f"{'ab'[cue]} {x}", cue ^ (chance.random() < 0.25)) for cue, x in zip(cues, noise)]


def test_calibration_changes_no_balanced_label_and_a_given_sigma_has_none():
    train, test = noisy_texts(400), noisy_texts(2000, seed=1)
    train = [each for label in (0, 1) for each in [x for x in train if x[1] == label][:180]]
    model = TextClassifier.train(train, max_iter=10)
    plain = TextClassifier.train(train, max_iter=10, gaussian_prior_sigma=model.training.sigma)
    texts = [text for text, _ in test]
    assert model.classify_many(texts) == plain.classify_many(texts)
    assert abs(overconfidence(model, test)) < 0.05 < overconfidence(plain, test)


def test_auto_narrows_the_prior_for_noisy_labels():
    train, test = noisy_texts(400), noisy_texts(2000, seed=1)
    model = TextClassifier.train(train, gaussian_prior_sigma="auto")
    assert model.training.sigma < 15
    assert log_loss(model, test) < log_loss(TextClassifier.train(train), test)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gaussian_prior_sigma": "auto"},
        {"class_weights": "balanced"},
        {"labels": ["unseen", "rare", "bad", "good"]},
        {"algorithm": "adagrad", "dropout": 0.1},
        {"algorithm": "iis"},
    ],
)
@pytest.mark.parametrize("copies", [1, 20])
def test_a_handful_of_texts_is_learnt(options, copies):
    examples = [*REVIEWS, ("No opinion", "rare")]
    assert TextClassifier.train(examples * copies, **options).evaluate(examples).accuracy == 1


def test_a_rare_label_that_no_trial_can_predict_keeps_its_texts():
    train = [(text, number < 5) for number, (text, _) in enumerate(noisy_texts(200))]
    assert TextClassifier.train(train).evaluate(train).accuracy == 1


def test_a_text_of_no_weight_teaches_nothing():
    train = noisy_texts(100)
    weights = iter([1] * 100 + [0] * 50)
    model = TextClassifier.train(train + noisy_texts(50, seed=1), example_weights=weights)
    assert model.top_features(None) == TextClassifier.train(train).top_features(None)


def test_calibration_keeps_the_pull_of_class_weights():
    train, texts = noisy_texts(400), [text for text, _ in noisy_texts(500, seed=1)]
    models = (TextClassifier.train(train, class_weights={1: weight}) for weight in (1, 10))
    plain, pulled = (
        np.mean([p.prob(1) for p in each.prob_classify_many(texts)]) for each in models
    )
    assert pulled > plain + 0.05


def test_l1_drops_its_zero_weights():
    train = noisy_texts(100)
    model = TextClassifier.train(train, l1=0.1)
    n_weights = len(model.to_state()["weight_outputs"])
    assert 0 < n_weights == len(model.top_features(None)) < model.n_terms


def test_ctrl_c_while_calibrating_gives_no_uncalibrated_model(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(text_training, "_hold_out", interrupt)
    with pytest.raises(KeyboardInterrupt):
        TextClassifier.train(REVIEWS)


@pytest.mark.parametrize("text", ["warm and funny, but unheard of", ""])
def test_an_explanation_adds_up_to_the_log_odds(text):
    model = TextClassifier.train([("warm and funny", "a"), ("dull", "b"), ("so dull", "c")] * 3)
    explanation, odds = model.explain(text), model.prob_classify(text)
    assert explanation.label == odds.max()
    assert odds.prob(explanation.runner_up) == sorted(map(odds.prob, "abc"))[1]
    gap = odds.logprob(explanation.label) - odds.logprob(explanation.runner_up)
    assert sum(reason.weight for reason in explanation.reasons) == pytest.approx(gap, abs=1e-9)
    assert (("word", "warm") in [reason[:2] for reason in explanation.reasons]) == bool(text)
