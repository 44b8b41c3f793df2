"""Real-valued features."""

from decimal import Decimal

import numpy as np
import pytest
from nltk.classify import maxent

from nltk_memm import MaxentClassifier

train = MaxentClassifier.train
LABELS = ["cold", "cold", "hot", "hot"]


def weather(values):
    return [({"t": value}, label) for value, label in zip(values, LABELS)]


def magnitudes(classifier):
    return {
        name for name, value, *_ in classifier.top_features(None) if repr(value) == "<magnitude>"
    }


@pytest.mark.parametrize("algorithm", [None, *MaxentClassifier.ALGORITHMS])
@pytest.mark.parametrize(
    "values",
    [
        (1.0, 2.0, 30.0, 31.0),
        (-31.0, -30.0, -2.0, -1.0),
        (-5.0, -4.0, 4.0, 5.0),
        (0.0, 0.0, 1.0, 1.0),
        (0.001, 0.001, 0.003, 0.003),
        (1e6, 1.1e6, 3e6, 3.1e6),
        (1e6 + 1, 1e6 + 2, 1e6 + 30, 1e6 + 31),
        (1e-200, 1e-200, 3e-200, 3e-200),
        (-1e300, -1e300, 1e300, 1e300),
    ],
    ids=str,
)
def test_a_separating_magnitude_is_confident_at_any_scale(algorithm, values):
    classifier = train(weather(values), algorithm)
    assert classifier.prob_classify({"t": (values[0] + values[1]) / 2}).prob("cold") > 0.9
    assert classifier.prob_classify({"t": (values[2] + values[3]) / 2}).prob("hot") > 0.9


@pytest.mark.parametrize("algorithm", [None, *MaxentClassifier.ALGORITHMS])
@pytest.mark.parametrize("outlier", [1e4, 1e6])
def test_an_outlier_does_not_hide_the_other_values(algorithm, outlier):
    classifier = train([*weather([1.0, 2.0, 30.0, 31.0]) * 50, ({"t": outlier}, "hot")], algorithm)
    assert classifier.prob_classify({"t": 1.5}).prob("cold") > 0.9
    assert classifier.prob_classify({"t": 30.5}).prob("hot") > 0.9


@pytest.mark.parametrize(("sign", "origin"), [(1, 2000), (-1, 0), (-1, -1e9)])
def test_origin_and_sign_do_not_matter(examples, probabilities, sign, origin):
    def predict(convert):
        numbers = (float(number % 7 + (y == "x")) for number, (_, y) in enumerate(examples))
        data = [({**f, "t": convert(t)}, y) for t, (f, y) in zip(numbers, examples)]
        return probabilities(train(data), [f for f, _ in data])

    converted = predict(lambda t: (t + origin) * sign)
    assert converted == pytest.approx(predict(lambda t: t), abs=1e-4)


@pytest.mark.parametrize(
    "values",
    [(1, 2, 30, 31.0), (1.0, 2, 30, 31), (True, np.int64(2), np.float32(30), np.float64(31))],
)
def test_one_float_makes_a_magnitude_and_then_all_numbers_are_alike(values):
    classifier = train(weather(values))
    assert classifier.weights() == pytest.approx(train(weather(map(float, values))).weights())
    alike = [30, 30.0, np.float64(30), np.float32(30), np.int8(30)]
    assert len({classifier.prob_classify({"t": value}).prob("hot") for value in alike}) == 1


@pytest.mark.parametrize(
    ("numeric", "expected"),
    [
        (None, {"float"}),
        (False, set()),
        (True, {"float", "int", "bool"}),
        (["int"], {"float", "int"}),
        ({"float": False, "bool": True}, {"bool"}),
    ],
)
def test_numeric_decides_the_kinds(numeric, expected):
    examples = [({"float": n / 1, "int": n, "bool": n == 1, "word": str(n)}, n) for n in (0, 1)]
    assert magnitudes(train(examples, numeric=numeric)) == expected


def test_a_word_cannot_be_declared_numeric():
    with pytest.raises(TypeError, match="example 1, feature 't'"):
        train(weather([1, "two"]), numeric=["t"])


def test_a_float_where_training_had_categories_is_a_category():
    classifier = train(weather([1, 1, 30, 30]))
    assert classifier.prob_classify({"t": 30.0}).prob("hot") > 0.7
    assert classifier.prob_classify({"t": 31.0}).prob("hot") == pytest.approx(0.5, abs=1e-3)


def test_count_cutoff_counts_a_magnitude_by_its_name():
    examples = [*weather([1, 2.0, 30, 31.0]), ({"rare": 0.5}, "hot")]
    assert magnitudes(train(examples, count_cutoff=4)) == {"t"}


def test_a_misspelt_name_in_numeric_is_an_error():
    with pytest.raises(ValueError, match="'Count', which no example has; did you mean 'count'"):
        train([({"count": 1}, "x"), ({"count": 9}, "y")], numeric=["Count"])


@pytest.mark.parametrize("numeric", [True, ["t"]])
def test_decimals_can_be_magnitudes(numeric):
    classifier = train(weather(map(Decimal, ["1.5", "2", "30", "31.5"])), numeric=numeric)
    assert classifier.prob_classify({"t": Decimal("29.9")}).prob("hot") > 0.9


@pytest.mark.parametrize(("n_topics", "least"), [(1, 0.9), (10, 0.5)])
def test_a_few_small_values_are_no_evidence_of_a_unit(n_topics, least):
    examples = [({"word": label}, label) for label in "xy" * 500]
    classifier = train(examples + [({"word": "x", "topic": 0.001}, "x")] * n_topics)
    assert classifier.prob_classify({"word": "y", "topic": 0.5}).prob("y") > least


def test_a_feature_that_varies_only_by_rounding_has_no_effect(examples):
    shares = np.random.default_rng(0).dirichlet(np.ones(7), len(examples)).sum(axis=1).tolist()
    assert len(set(shares)) > 1
    classifier = train([({**f, "sum": total}, y) for (f, y), total in zip(examples, shares)])
    exact, off = (classifier.prob_classify({"sum": total}).prob("x") for total in (1, 1 + 1e-7))
    assert off == pytest.approx(exact)


def test_nltks_tab_files_say_why_they_cannot_hold_magnitudes(tmp_path):
    classifier = train(weather([1.0, 2.0, 30.0, 31.0]))
    encoding = classifier._encoding
    parts = classifier.weights(), encoding._mapping, encoding._labels, encoding._alwayson
    with pytest.raises(ValueError, match=r"this model has magnitudes: use classifier\.save"):
        maxent.save_maxent_params(*parts, str(tmp_path))
    assert len(dict(encoding._mapping.items())) == 2
