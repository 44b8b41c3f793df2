"""Training NLTK's encodings and the user's own, and converting NLTK's models."""

import math
from functools import partial

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.classify import maxent
from nltk.probability import ELEProbDist, LaplaceProbDist, MLEProbDist

from nltk_memm import MaxentClassifier

train = MaxentClassifier.train


class Doubled(maxent.BinaryMaxentFeatureEncoding):
    def encode(self, featureset, label):
        return [(f_id, 2 * value) for f_id, value in super().encode(featureset, label)]


def votes(featureset, label):
    """All labels share weight 0, which may fire several times."""
    hint = "pqr"["xyz".index(label)]
    return [(0, 1) for value in featureset.values() if value == hint] + [(1, label == "x")]


def backed_by(function, length=2):
    return maxent.FunctionBackedMaxentFeatureEncoding(function, length, ["x", "y", "z"])


@pytest.fixture(
    params=[
        maxent.BinaryMaxentFeatureEncoding.train,
        partial(maxent.GISEncoding.train, C=5),
        maxent.TypedMaxentFeatureEncoding.train,
        Doubled.train,
        lambda examples, **options: backed_by(votes, 3),
    ],
    ids=["binary", "gis", "typed", "subclass", "function"],
)
def make_encoding(request):
    return request.param


@pytest.mark.parametrize("extras", [False, True])
def test_training_matches_the_encodings_counts(make_encoding, extras, examples):
    """With no prior, the optimum is where expected counts equal observed ones."""
    options = {"unseen_features": extras, "alwayson_features": extras}
    encoding = make_encoding([*examples, ({"absent": "value"}, "x")], **options)
    examples = [*examples, *(({"a": "unseen"}, label) for label in "xyz")]
    ours = train(iter(examples), encoding=encoding, gaussian_prior_sigma=math.inf)
    assert ours._encoding is encoding
    assert np.isfinite(ours.weights()).all()
    theirs = nltk.MaxentClassifier(encoding, ours.weights())
    expected = maxent.calculate_estimated_fcount(theirs, examples, encoding)
    assert expected == pytest.approx(
        maxent.calculate_empirical_fcount(examples, encoding), abs=0.01
    )


@pytest.mark.parametrize("algorithm", MaxentClassifier.ALGORITHMS)
def test_every_algorithm_trains_an_encoding(algorithm, examples):
    encoding = maxent.BinaryMaxentFeatureEncoding.train(examples, unseen_features=True)
    accuracy = nltk.classify.accuracy(train(examples, algorithm, encoding=encoding), examples)
    assert accuracy > nltk.classify.accuracy(train(examples), examples) - 0.03


def test_our_own_encoding_trains_again(examples, featuresets, probabilities):
    examples = [({**f, "new": 1.0 + number % 5}, y) for number, (f, y) in enumerate(examples)]
    first = train(examples)
    again = probabilities(train(examples, encoding=first._encoding), featuresets)
    assert again == pytest.approx(probabilities(first, featuresets), abs=1e-4)


def test_an_encodings_featuresets_need_not_be_dicts():
    encoding = backed_by(lambda word, label: [(0, word.count(label))], 1)
    classifier = train([("xx", "x"), ("y", "y"), ("zzx", "z")], encoding=encoding)
    assert classifier.classify_many(["yyx", "z"]) == ["y", "z"]


def test_top_features_of_an_opaque_encoding(examples):
    classifier = train(examples, encoding=backed_by(votes))
    assert classifier.top_features(1)[0][:3] == ("no description available", None, None)
    with pytest.raises(ValueError, match="does not say which label"):
        classifier.top_features(label="x")


@pytest.mark.parametrize("pair", [(2, 1), (-1, 1), (0.5, 1), (0, math.nan), (0, math.inf)])
def test_what_an_encoding_gives_is_checked(pair, examples):
    encoding = backed_by(lambda featureset, label: [pair])
    with pytest.raises(ValueError, match="example 0: the encoding must give an id below 2"):
        train(examples, encoding=encoding)
    with pytest.raises(ValueError, match="featureset: the encoding must give"):
        MaxentClassifier(encoding, [1, 1]).classify({})


def test_arguments_that_conflict_with_an_encoding(examples):
    encoding = backed_by(votes)
    with pytest.raises(ValueError, match="labels differs from the encoding's"):
        train(examples, encoding=encoding, labels=["x", "y"])
    with pytest.raises(ValueError, match="encoding or initial, not both"):
        train(examples, encoding=encoding, initial=train(examples))
    with pytest.raises(ValueError, match="adagrad cannot train this encoding"):
        train(examples, "adagrad", encoding=encoding)
    with pytest.raises(ValueError, match="cannot continue"):
        train(examples, initial=train(examples, encoding=encoding))


@pytest.mark.parametrize("logarithmic", [True, False])
@pytest.mark.parametrize("extras", [False, True])
def test_converted_maxent(make_encoding, extras, logarithmic, examples, featuresets, probabilities):
    encoding = make_encoding(examples[:9], unseen_features=extras, alwayson_features=extras)
    weights = np.random.default_rng(0).normal(size=encoding.length())
    theirs = nltk.MaxentClassifier(encoding, weights if logarithmic else 2**weights, logarithmic)
    ours, featuresets = MaxentClassifier.from_nltk(theirs), [*featuresets, {"a": 1.5}]
    expected = probabilities(theirs, featuresets)
    assert probabilities(ours, featuresets) == pytest.approx(expected, abs=1e-9)
    assert np.array_equal(ours.weights(), theirs.weights())


def test_converted_weights_of_minus_infinity(examples, featuresets, probabilities):
    """Older releases of NLTK gave them to features that never fired."""
    encoding = maxent.BinaryMaxentFeatureEncoding.train(examples)
    weights = np.random.default_rng(0).normal(size=encoding.length())
    weights[encoding._mapping["a", "p", "x"]] = -np.inf
    theirs = nltk.MaxentClassifier(encoding, weights.tolist())
    found = probabilities(MaxentClassifier.from_nltk(theirs), featuresets)
    assert found == pytest.approx(probabilities(theirs, featuresets), abs=1e-9)


def test_converted_floats_keep_their_meaning(probabilities):
    examples = [({"t": t}, "xy"[t > 2]) for t in (1.0, 2.0, 3.0, 4.0, 1, 4)]
    featuresets = [{"t": t} for t in (1.0, 1.5, 3, True, "word")]
    for kind in (maxent.BinaryMaxentFeatureEncoding, maxent.TypedMaxentFeatureEncoding):
        theirs = nltk.MaxentClassifier.train(examples, "IIS", 0, kind.train(examples), max_iter=3)
        found = probabilities(MaxentClassifier.from_nltk(theirs), featuresets)
        assert found == pytest.approx(probabilities(theirs, featuresets), abs=1e-9)


values = st.sampled_from([None, True, False, 2, 0.5, "w", ("w", 1)])
dicts = st.dictionaries(st.sampled_from("abc"), values)


@given(
    st.lists(st.tuples(dicts, st.sampled_from(["x", None, 3])), min_size=1),
    st.lists(st.dictionaries(st.sampled_from("abcd"), values | st.just("unseen")), min_size=1),
    st.sampled_from([ELEProbDist, LaplaceProbDist, MLEProbDist]),
)
def test_converted_naive_bayes(probabilities, examples, featuresets, estimator):
    theirs = nltk.NaiveBayesClassifier.train(examples, estimator)
    found = probabilities(MaxentClassifier.from_nltk(theirs), featuresets)
    assert found == pytest.approx(probabilities(theirs, featuresets), abs=1e-9)


def test_naive_bayes_ranks_telling_features_above_rare_ones():
    examples = [({"w": word}, y) for y in "xy" for word in [y] * 9 + ["xy".strip(y), "rare"]]
    examples += [({"w": "common"}, y) for y in "xy" * 50]
    classifier = MaxentClassifier.from_nltk(nltk.NaiveBayesClassifier.train(examples))
    assert {top.value for top in classifier.top_features(4)} == {"x", "y"}
    assert classifier.top_features(1, "x")[0].value == "x"


def test_other_models_cannot_be_converted(examples):
    with pytest.raises(TypeError, match="got DecisionTreeClassifier"):
        MaxentClassifier.from_nltk(nltk.DecisionTreeClassifier.train(examples))


def test_nltks_model_answers_alike_before_and_after_it_is_converted(
    examples, featuresets, probabilities
):
    encoding = nltk.BinaryMaxentFeatureEncoding.train(examples, alwayson_features=True)
    weights = np.random.default_rng(0).normal(size=encoding.length())
    expected = probabilities(nltk.MaxentClassifier(encoding, weights), featuresets)
    ours = MaxentClassifier(encoding, weights)
    assert probabilities(ours, featuresets) == pytest.approx(expected)
    assert ours.classify(featuresets[0]) == "xyz"[expected[0].argmax()]
    assert "dict_model" not in vars(ours)  # ne_chunk makes a classifier for each sentence
    ours.classify_many(featuresets * 1000)
    assert "dict_model" in vars(ours)
    assert probabilities(ours, featuresets) == pytest.approx(expected)
