"""Missing values."""

import math
import pickle
import random

import nltk
import numpy as np
import pytest

from nltk_memm import MaxentClassifier

train = MaxentClassifier.train


def years(size, seed=0, share_new=0.5, spread=3):
    draw = random.Random(seed)
    for label in draw.choices(["old", "new"], [1 - share_new, share_new], k=size):
        yield {"year": draw.gauss(2010 if label == "new" else 2000, spread)}, label


def test_a_few_examples_without_a_magnitude_do_not_spoil_it():
    classifier = train([*years(2000), *(({}, label) for _, label in years(20, 1))])
    assert nltk.classify.accuracy(classifier, list(years(1000, 2))) > 0.93
    assert 0.2 < classifier.prob_classify({}).prob("new") < 0.8


@pytest.mark.parametrize("spread", [3, 0.3])
@pytest.mark.parametrize("share_new", [0.5, 0.8])
@pytest.mark.parametrize("label", ["old", "new"])
def test_without_the_magnitude_a_telling_word_decides(label, share_new, spread):
    examples = [({**f, "word": y}, y) for f, y in years(1000, 0, share_new, spread)]
    assert train(examples).classify({"word": label}) == label


@pytest.mark.parametrize("blank", [None, math.nan, np.float32("nan")])
def test_none_nan_and_absence_are_alike_for_a_magnitude(blank):
    absent = train([*years(100), *[({}, "new")] * 10])
    classifier = train([*years(100), *[({"year": blank}, "new")] * 10])
    assert classifier.weights() == pytest.approx(absent.weights())
    assert classifier.prob_classify({"year": blank}).prob("new") == pytest.approx(
        absent.prob_classify({}).prob("new")
    )


def test_a_gap_may_itself_be_telling(tmp_path):
    classifier = train([*years(200), *[({}, "unknown")] * 30])
    classifier.save(tmp_path / "model")
    as_nltks = nltk.MaxentClassifier(classifier._encoding, classifier.weights())
    copies = MaxentClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(classifier))
    for model in (classifier, as_nltks, *copies):
        assert model.classify_many([{}, {"year": 2003}]) == ["unknown", "old"]
        assert model.prob_classify({}).prob("old") == pytest.approx(
            classifier.prob_classify({}).prob("old")
        )


def test_sparse_magnitudes_stay_zero_even_for_the_commonest_words():
    draw = random.Random(0)
    examples = [
        ({w: draw.uniform(0.02, 0.4) for w in range(30) if draw.random() < 0.9 / (w + 1)} | f, y)
        for f, y in years(300)
    ]
    classifier = train([*examples, ({}, "old")], gaussian_prior_sigma=1)
    chance = classifier.prob_classify({"year": 2005.0}).prob("new")
    for value in (0.0, None, math.nan):
        answer = classifier.prob_classify({"year": 2005.0, 0: value, 20: value})
        assert answer.prob("new") == pytest.approx(chance)
    assert 0.2 < classifier.prob_classify({}).prob("new") < 0.8


@pytest.mark.parametrize("numeric", [None, False, True])
def test_nan_among_strings_is_a_blank_cell(numeric, examples):
    blanked = [({**f, "a": float("nan")}, y) for f, y in examples[:30]] + examples[30:]
    dropped = [({"b": f["b"], "c": f["c"]}, y) for f, y in examples[:30]] + examples[30:]
    found, expected = train(blanked, numeric=numeric), train(dropped)
    assert len(found.weights()) == len(expected.weights())
    assert found.prob_classify(blanked[0][0]).prob("x") == pytest.approx(
        expected.prob_classify(dropped[0][0]).prob("x"), abs=1e-3
    )


def test_a_data_frames_blank_cells(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"t": [1.0, 2.0, None, 30.0, 31.0], "sky": ["a", None, "a", "b", "b"]})
    for table in (frame, frame.astype({"t": "Float64", "sky": "string"})):
        rows = [row for _, row in table.iterrows()]
        classifier = train(zip(rows, "xxxyy"))
        classifier.save(tmp_path / "model")
        assert classifier.classify_many(rows) == list("xxxyy")


def test_a_nan_label_is_an_error():
    with pytest.raises(ValueError, match="example 2: the label is missing"):
        train([({}, "x"), ({}, "y"), ({}, float("nan"))])


def test_a_model_that_continues_keeps_what_missing_means():
    continued = train([({}, "new"), ({}, "old")], initial=train(years(500)))
    assert nltk.classify.accuracy(continued, list(years(500, 1))) > 0.92
    assert 0.2 < continued.prob_classify({}).prob("new") < 0.8


@pytest.mark.parametrize("blank", [None, math.nan])
def test_none_nan_and_absence_are_alike_for_a_vector(blank):
    given = [({"v": np.array([1.0, 2.0])}, "x"), ({"v": np.array([3.0, 2.0])}, "y")]
    classifier = train([*given, ({"v": blank}, "z")])
    assert classifier.weights() == pytest.approx(train([*given, ({}, "z")]).weights())
