"""NLTK's arguments to `train`."""

import math
import random

import nltk
import numpy as np
import pytest
from nltk.classify.maxent import BinaryMaxentFeatureEncoding
from nltk.classify.util import names_demo_features

from nltk_memm import MaxentClassifier

train = MaxentClassifier.train
every_algorithm = pytest.mark.parametrize("algorithm", [None, *MaxentClassifier.ALGORITHMS])


def test_the_default_is_lbfgs_with_a_bias_and_a_prior():
    classifier = train([({"a": 1}, "x"), ({"a": 2}, "x"), ({"a": 3}, "y")])
    assert classifier.training.algorithm == "lbfgs"
    assert classifier.training.stop == "converged"
    assert classifier.prob_classify({"unknown": 1}).prob("x") == pytest.approx(2 / 3, abs=0.05)
    assert 0.5 < classifier.prob_classify({"a": 3}).prob("y") < 0.9


@pytest.mark.parametrize(
    ("algorithm", "has_bias"), [("GIS", False), ("iis", False), ("Tadm", False), ("megam", True)]
)
def test_nltks_names_give_nltks_models(algorithm, has_bias, examples, probabilities):
    featuresets = [featureset for featureset, _ in examples]
    encoding = BinaryMaxentFeatureEncoding.train(examples, alwayson_features=has_bias)
    theirs = nltk.MaxentClassifier.train(examples, "IIS", 0, encoding, max_iter=100)
    ours = train(examples, algorithm)
    assert bool(ours._encoding._alwayson) == has_bias
    expected = probabilities(theirs, featuresets)
    assert probabilities(ours, featuresets) == pytest.approx(expected, abs=0.01)
    attested = train([({"a": 1}, "x"), ({"a": 2}, "y")], algorithm)._encoding._mapping
    assert set(attested) == {("a", 1, "x"), ("a", 2, "y")}


@pytest.mark.parametrize("algorithm", ["GIS", "IIS", "TADM"])
def test_a_magnitude_brings_a_bias(algorithm):
    assert train([({"t": 1.0}, "x"), ({"t": 2.0}, "y")], algorithm)._encoding._alwayson
    words = [({"t": "one"}, "x"), ({"t": "two"}, "y")]
    assert not train(words, algorithm, numeric=True)._encoding._alwayson


@pytest.mark.parametrize(
    "arguments",
    [
        {"gaussian_prior_sigma": 0},
        *({"algorithm": name} for name in ("GIS", "IIS", "megam", "TADM")),
    ],
)
def test_no_prior_is_a_faint_one(arguments):
    classifier = train([({"a": 1}, "x"), ({"a": 2}, "y")], **arguments)
    assert 10 <= classifier.training.sigma < math.inf
    assert 0.99 < classifier.prob_classify({"a": 1}).prob("x") < 1 - 1e-6


@pytest.mark.parametrize("algorithm", ["CG", "BFGS", "LBFGSB", "Powell", "Nelder-Mead"])
def test_old_tutorials_train(algorithm, examples, featuresets, probabilities):
    found = probabilities(train(examples, algorithm, sparse=True), featuresets)
    assert found == pytest.approx(probabilities(train(examples), featuresets), abs=1e-3)


def test_nltks_algorithms_keep_their_places():
    assert MaxentClassifier.ALGORITHMS[:4] == nltk.MaxentClassifier.ALGORITHMS


@pytest.mark.corpus("names")
@pytest.mark.parametrize("algorithm", ["IIS", "GIS"])
@pytest.mark.parametrize("cutoff", [{"max_iter": 1}, {"max_iter": 5}, {"min_lldelta": 0.1}])
def test_cutoffs_meant_for_slow_trainers_cost_no_accuracy(algorithm, cutoff):
    names = nltk.corpus.names
    pairs = [(name, file) for file in names.fileids() for name in names.words(file)]
    data = [(names_demo_features(name), file) for name, file in random.Random(0).sample(pairs, 700)]
    theirs, ours = (
        nltk.classify.accuracy(kind.train(data[:400], algorithm, 0, **cutoff), data[400:])
        for kind in (nltk.MaxentClassifier, MaxentClassifier)
    )
    assert ours >= theirs - 0.01


@every_algorithm
def test_count_cutoff_drops_rare_features_in_any_order(algorithm):
    examples = [({"w": "common"}, "x"), ({"w": "common"}, "y"), ({"w": "rare"}, "y")]
    for ordered in (examples, examples[::-1]):
        mapping = train(ordered, algorithm, count_cutoff=2)._encoding._mapping
        assert set(mapping) == {("w", "common", "x"), ("w", "common", "y")}


@every_algorithm
def test_labels_sets_the_order_and_may_add_some(algorithm, examples):
    classifier = train(examples, algorithm, labels=["z", "absent", "y", "x"])
    assert classifier.labels() == ["z", "absent", "y", "x"]
    assert 0 < classifier.prob_classify(examples[0][0]).prob("absent") < 0.05
    with pytest.raises(ValueError, match=r"example \d+: unexpected label 'z'"):
        train(examples, algorithm, labels=["x", "y"])


@every_algorithm
def test_a_narrower_prior_gives_smaller_weights(algorithm, examples):
    narrow, wide = (train(examples, algorithm, gaussian_prior_sigma=s) for s in (0.05, 5))
    assert narrow.training.sigma == 0.05
    assert 3 * abs(narrow.top_features(1)[0].weight) < abs(wide.top_features(1)[0].weight)


@pytest.mark.parametrize("algorithm", ["lbfgs", "cg", "adagrad"])
def test_max_iter_bounds_the_steps(algorithm, examples):
    short, full = (
        train(examples, algorithm, max_iter=1).training,
        train(examples, algorithm).training,
    )
    assert (short.steps, short.stop) == (1, "max_iter")
    assert short.objective > full.objective


@pytest.mark.parametrize("algorithm", ["GIS", "IIS", "megam", "TADM"])
def test_max_iter_counts_nltks_costlier_iterations_under_its_names(algorithm, examples):
    assert train(examples, algorithm, max_iter=1).training.stop == "converged"
    slow = train(examples, algorithm, max_iter=1, gaussian_prior_sigma=100, l1=1, tolerance=0)
    assert slow.training.steps <= 100


def test_tolerance_is_the_stopping_rule(examples):
    loose, tight = (train(examples, tolerance=t).training for t in (0.1, 1e-10))
    assert loose.stop == tight.stop == "converged"
    assert loose.steps < tight.steps


@pytest.mark.parametrize(
    "keyword",
    ["min_ll", "min_lldelta", "max_acc", "min_accdelta", "norm", "explicit", "bernoulli"],
)
def test_keywords_without_effect(keyword, examples):
    expected = train(examples, "IIS").weights()
    assert np.array_equal(train(examples, "IIS", **{keyword: 0.1}).weights(), expected)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"maxiter": 3}, TypeError, "'maxiter'; the choices are .*max_iter"),
        ({"algorithm": "ISS"}, ValueError, "'ISS'; the choices are GIS, IIS"),
        ({"max_iter": "3"}, TypeError, "max_iter must be a number"),
        ({"gaussian_prior_sigma": -1}, ValueError, "gaussian_prior_sigma must be at least 0"),
        ({"tolerance": math.nan}, ValueError, "tolerance"),
        ({"l1": math.inf}, ValueError, "l1 must be finite"),
        ({"dropout": 0.5}, ValueError, "needs algorithm='adagrad'"),
        ({"labels": "xyz"}, TypeError, "labels must be a list"),
        ({"numeric": "a"}, TypeError, "numeric must be"),
        ({"encoding": "utf-8"}, TypeError, "expected a MaxentFeatureEncodingI"),
        ({"initial": "model.memm"}, TypeError, "expected a MaxEnt"),
        ({"example_weights": [1, 2]}, ValueError, "2 example_weights for 150 examples"),
        ({"example_weights": [1, -1] * 75}, ValueError, "weight 1 is -1"),
        ({"example_weights": [0] * 150}, ValueError, "weight of zero"),
        ({"example_weights": ["heavy"] * 150}, TypeError, "must hold numbers"),
        ({"example_weights": dict.fromkeys(range(150), 1)}, TypeError, "must be a list"),
        ({"class_weights": {"w": 2}}, ValueError, "'w', which is not a label"),
        ({"class_weights": {"x": math.nan}}, ValueError, "must be finite"),
        ({"class_weights": "even"}, TypeError, "a dict or 'balanced'"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message, examples):
    with pytest.raises(error, match=message):
        train(examples, **arguments)


@pytest.mark.parametrize("algorithm", ["IIS", "megam"])
def test_nltks_names_do_not_overfit_where_nltk_would_stop_early(algorithm):
    draw = random.Random(0)
    examples = [
        ({w: draw.random() < 0.3 + 0.15 * (w < 20) * label for w in range(100)}, label)
        for label in draw.choices([0, 1], k=2300)
    ]
    models = train(examples[:300], algorithm, max_iter=10), train(examples[:300])
    named, default = (nltk.classify.accuracy(model, examples[300:]) for model in models)
    assert named > default - 0.01
    assert models[0].training.sigma < 3
