"""Examples and featuresets in every form, good and bad."""

import collections
import math
import types

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.classify import apply_features

from nltk_memm import MaxentClassifier

train = MaxentClassifier.train
every_algorithm = pytest.mark.parametrize("algorithm", [None, "IIS", "megam", "cg", "adagrad"])
atoms = st.none() | st.booleans() | st.integers() | st.text(max_size=2)
hashables = atoms | st.tuples(atoms, atoms)


def only_items(featureset):
    return types.SimpleNamespace(items=featureset.items)


@pytest.mark.parametrize(
    "reshape",
    [
        iter,
        lambda examples: [list(example) for example in examples],
        lambda examples: apply_features(dict, examples, labeled=True),
        lambda examples: [(collections.OrderedDict(f), y) for f, y in examples],
        lambda examples: [(collections.defaultdict(int, f), y) for f, y in examples],
        lambda examples: [(types.MappingProxyType(f), y) for f, y in examples],
        lambda examples: [(only_items(f), y) for f, y in examples],
    ],
)
def test_any_iterable_of_pairs_of_anything_with_items(reshape, examples):
    expected, found = train(examples), train(reshape(examples))
    assert np.array_equal(found.weights(), expected.weights())
    reshaped = (featureset for featureset, _ in reshape(examples))
    assert found.classify_many(reshaped) == expected.classify_many(f for f, _ in examples)


@given(hashables, st.lists(st.tuples(hashables, hashables), min_size=2, unique_by=(
    lambda pair: pair[0], lambda pair: pair[1]
)))  # fmt: skip
def test_any_hashable_is_a_name_value_or_label(name, pairs):
    classifier = train([({name: value}, label) for value, label in pairs])
    found = classifier.classify_many({name: value} for value, _ in pairs)
    assert repr(found) == repr([label for _, label in pairs])


def test_false_none_and_absence_all_differ():
    featuresets = [{"a": False}, {"a": None}, {}]
    classifier = train(list(zip(featuresets, range(3))) * 5)
    assert classifier.classify_many(featuresets) == [0, 1, 2]


def test_labels_are_sorted_if_they_can_be():
    assert train([({}, label) for label in "bca"]).labels() == ["a", "b", "c"]
    assert train([({}, label) for label in ("b", None, 1)]).labels() == ["b", None, 1]


@given(
    st.lists(st.dictionaries(st.integers(0, 119), atoms | st.just(0.5), max_size=40), min_size=2)
)
def test_wide_dicts_are_read_as_any_others(changes):
    """Such dicts take a shortcut, unless their lengths differ."""
    examples = [
        (dict.fromkeys(range(120), False) | change, number % 2)
        for number, change in enumerate(changes)
    ]
    spaced = [spaced for example in examples for spaced in (example, ({}, 0))]
    ignored = [1, 0] * len(examples)
    wide = train(examples, numeric=False, count_cutoff=2, tolerance=0)
    plain = train(spaced, numeric=False, count_cutoff=2, tolerance=0, example_weights=ignored)
    assert wide._encoding._mapping == plain._encoding._mapping
    assert wide.weights() == pytest.approx(plain.weights(), abs=1e-3)


def test_one_dict_may_be_changed_and_yielded_again():
    def examples():
        featureset = dict.fromkeys(range(200), False)
        for label in "xyxy":
            featureset[7] = label
            yield featureset, label

    assert train(examples()).classify_many([{7: "x"}, {7: "y"}]) == ["x", "y"]


@every_algorithm
def test_very_uneven_examples(algorithm):
    featuresets = [dict.fromkeys(range(1100), True), {"other": True}]
    classifier = train(zip(featuresets, "xy"), algorithm)
    assert np.isfinite(classifier.weights()).all()
    assert classifier.classify_many(featuresets) == ["x", "y"]


@every_algorithm
def test_one_label_is_certain(algorithm):
    classifier = train([({"a": 1, "t": 0.5}, "x"), ({"a": 2}, "x")], algorithm)
    assert (
        classifier.prob_classify({"a": 1}).prob("x") == classifier.prob_classify({}).prob("x") == 1
    )


@every_algorithm
@pytest.mark.parametrize("arguments", [{}, {"count_cutoff": 9}, {"l1": 99}])
@pytest.mark.parametrize("featureset", [{}, {"a": 1}, {"t": 0.0}, {"t": 0.5}])
def test_no_useful_features(algorithm, arguments, featureset, tmp_path):
    train([(featureset, "x"), (featureset, "y")], algorithm, **arguments).save(tmp_path / "model")
    classifier = MaxentClassifier.load(tmp_path / "model")
    assert classifier.prob_classify(featureset).prob("x") == pytest.approx(0.5, abs=0.05)


def test_hundreds_of_labels():
    examples = [({"w": number, "half": number // 2}, number) for number in range(600)]
    assert train(examples).classify_many(f for f, _ in examples) == list(range(600))


@pytest.mark.parametrize(
    ("examples", "error", "message"),
    [
        ([], ValueError, "no examples"),
        (iter(()), ValueError, "no examples"),
        ("text", TypeError, "expected an iterable of"),
        (None, TypeError, "expected an iterable of"),
        ({"a": 1}, TypeError, "expected an iterable of"),
        ([({}, "x"), {"a": 1}], TypeError, r"example 1: expected a \(featureset, label\) pair"),
        ([({}, "x", 1)], TypeError, r"example 0: expected a \(featureset, label\) pair"),
        ([("x", {})], TypeError, "example 0: .* hashable label"),
        ([({}, "x"), ("text", "y")], TypeError, "example 1: expected a dict"),
        ([(["a", "b"], "y")], TypeError, r"example 0: expected a dict .*\['a', 'b'\]$"),
    ],
)
def test_malformed_examples(examples, error, message):
    with pytest.raises(error, match=message):
        train(examples)


@pytest.mark.parametrize("width", [0, 200])
@pytest.mark.parametrize(
    ("usual", "bad", "error"),
    [
        *((usual, -math.inf, ValueError) for usual in (0.5, "w")),
        (0.5, np.float32("inf"), ValueError),
        pytest.param(0.5, 10**400, ValueError, id="huge"),
        *((usual, bad, TypeError) for usual in (0.5, "w") for bad in ([1], {}, ([],))),
        (0.5, "word", TypeError),
        (0.5, "0.5", TypeError),
    ],
)
def test_a_bad_value_is_located(usual, bad, error, width):
    padding = dict.fromkeys(range(width), False)
    good = [({**padding, "f": usual}, label) for label in "xyx"]
    with pytest.raises(error, match="example 3, feature 'f'"):
        train([*good, ({**padding, "f": bad}, "y")])
    with pytest.raises(error, match="featureset 1500, feature 'f'"):
        train(good).classify_many([{"f": usual}] * 1500 + [{"f": bad}])


@pytest.mark.parametrize("method", ["classify", "prob_classify", "explain"])
@pytest.mark.parametrize(
    ("wrong", "hint"),
    [(({"a": "p"}, "x"), "leave out the label"), ([{}, {}], "classify_many"), ("text", "got str")],
)
def test_classifying_something_else(method, wrong, hint, examples):
    with pytest.raises(TypeError, match=f"expected a dict.*{hint}"):
        getattr(train(examples), method)(wrong)


@pytest.mark.parametrize("wrong", [{"a": "p"}, "text"])
def test_classify_many_wants_a_list(wrong, examples):
    with pytest.raises(TypeError, match="expected a list of featuresets"):
        train(examples).classify_many(wrong)


def test_an_error_in_the_users_feature_extractor_is_not_disguised():
    with pytest.raises(AttributeError, match="lower"):
        train(apply_features(lambda word: {"w": word.lower()}, [("A", "x"), (None, "y")]))
