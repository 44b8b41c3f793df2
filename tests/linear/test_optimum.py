"""The engine against oracles, on problems small enough to state with dense arrays."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.classify.maxent import FunctionBackedMaxentFeatureEncoding
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nltk_memm import MaxentClassifier
from nltk_memm.linear import fitting

train = MaxentClassifier.train
KINDS = ["words", "mostly false", "magnitudes"]
BIAS_SIGMA = 30
every_kind = pytest.mark.parametrize("kind", KINDS)
every_method = pytest.mark.parametrize("algorithm", ["lbfgs", "cg"])


def make_examples(kind, n_labels=3, size=120, seed=0):
    """Each kind takes its own way through the engine: plain, folded or standardised."""
    random = np.random.default_rng(seed)
    examples = []
    for label in random.integers(n_labels, size=size).tolist():
        present = (random.random(8) < 0.15 + 0.2 * (np.arange(8) % n_labels == label)).tolist()
        featureset = {f"w{i}": str(on) for i, on in enumerate(present) if on or kind == KINDS[1]}
        if kind == "magnitudes":
            featureset["always"] = random.normal(3 + label, 2)
            if random.random() < 0.4:
                featureset["sometimes"] = random.normal(-label / 10, 0.2)
        examples.append((featureset, label))
    return examples


class Dense(NamedTuple):
    """The smooth objective of a classifier's model, over natural-log weights."""

    joint: np.ndarray  # by example, label and weight
    targets: list
    precision: np.ndarray
    is_bias: np.ndarray

    @classmethod
    def of(cls, classifier, examples, sigma):
        encoding, labels = classifier._encoding, classifier.labels()
        joint = np.zeros((len(examples), len(labels), encoding.length()))
        for example, label in np.ndindex(joint.shape[:2]):
            for f_id, value in encoding.encode(examples[example][0], labels[label]):
                joint[example, label, f_id] += value
        bias = getattr(encoding, "_alwayson", None) or {}
        is_bias = np.isin(range(encoding.length()), list(bias.values()))
        precision = np.where(is_bias, BIAS_SIGMA, sigma) ** -2.0
        return cls(joint, [labels.index(label) for _, label in examples], precision, is_bias)

    def evaluate(self, weights):
        logprobs, seen = log_softmax(self.joint @ weights, axis=1), self.seen()
        expected = np.einsum("ik,ikj->j", np.exp(logprobs), self.joint)
        value = self.precision @ weights**2 / 2 - logprobs[seen].sum()
        return value, expected - self.joint[seen].sum(axis=0) + self.precision * weights

    def seen(self):
        return np.arange(len(self.targets)), self.targets

    def probabilities(self, weights):
        return np.exp(log_softmax(self.joint @ weights, axis=1))


def natural(classifier):
    return classifier.weights() * math.log(2)


def scipy_optimum(function, size, bounds=None):
    options = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 10_000, "maxcor": 30}
    return minimize(function, np.zeros(size), (), "L-BFGS-B", True, bounds=bounds, options=options)


@given(
    st.sampled_from(KINDS), st.sampled_from([None, "IIS"]), st.integers(2, 9), st.integers(0, 99)
)
def test_the_gradient_matches_finite_differences(kind, algorithm, n_labels, seed):
    random, objectives, solve = np.random.default_rng(seed), [], fitting.solve

    def spy(objective, *arguments, **keywords):
        objectives.append(objective)
        return solve(objective, *arguments, **keywords)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "solve", spy)
        examples, example_weights = make_examples(kind, n_labels, 30, seed), random.random(30)
        train(examples, algorithm, example_weights=example_weights, max_iter=0)
    size = len(objectives[0].centre)
    evaluate, weights = objectives[0].evaluate, random.normal(size=size)
    steps = 1e-5 * np.eye(size)
    slopes = [(evaluate(weights + h)[0] - evaluate(weights - h)[0]) / 2e-5 for h in steps]
    assert evaluate(weights)[1] == pytest.approx(slopes, abs=1e-4)


@every_kind
@pytest.mark.parametrize("algorithm", ["lbfgs", "cg", "IIS", "megam"])
@pytest.mark.parametrize("n_labels", [2, 12])
def test_training_reaches_scipys_optimum(kind, algorithm, n_labels):
    examples = make_examples(kind, n_labels)
    if kind == "magnitudes":  # the bias's faint prior applies where this one is at its median
        median = np.median([featureset["always"] for featureset, _ in examples])
        examples = [({**f, "always": f["always"] - median}, label) for f, label in examples]
    classifier = train(examples, algorithm, gaussian_prior_sigma=0.8, tolerance=1e-12)
    dense = Dense.of(classifier, examples, 0.8)
    optimum = scipy_optimum(dense.evaluate, len(dense.precision))
    found = dense.probabilities(natural(classifier))
    assert found == pytest.approx(dense.probabilities(optimum.x), abs=1e-3)
    assert dense.evaluate(natural(classifier))[0] == pytest.approx(optimum.fun, rel=1e-8)
    assert classifier.training.objective == pytest.approx(optimum.fun, rel=1e-7)


@every_kind
def test_adagrad_comes_near_the_optimum(kind):
    examples = make_examples(kind)
    models = (train(examples, name, gaussian_prior_sigma=1) for name in ("lbfgs", "adagrad"))
    best, near = (model.training.objective for model in models)
    assert best <= near < 1.02 * best


@every_method
def test_shared_weights_reach_scipys_optimum(algorithm):
    def joint(featureset, label):
        shared = [(0, 1) for name in featureset if name in (f"w{label}", f"w{label + 3}")]
        return [*shared, (1, featureset["always"] * label), (2 + label % 2, 1)]

    examples = make_examples("magnitudes")
    encoding = FunctionBackedMaxentFeatureEncoding(joint, 4, [0, 1, 2])
    classifier = train(examples, algorithm, 0, encoding, gaussian_prior_sigma=0.3, tolerance=1e-12)
    optimum = scipy_optimum(Dense.of(classifier, examples, 0.3).evaluate, 4)
    assert natural(classifier) == pytest.approx(optimum.x, abs=1e-4)


@every_kind
@every_method
@pytest.mark.parametrize("n_labels", [2, 4])
def test_scikit_learn_agrees(kind, algorithm, n_labels):
    examples = make_examples(kind, n_labels)
    featuresets, labels = zip(*examples)
    example_weights = np.random.default_rng(0).uniform(0.5, 2, len(examples))
    matrix = DictVectorizer(sparse=False).fit_transform(featuresets)
    c = 0.7**2 * (2 if n_labels == 2 else 1)  # for two labels it keeps one vector of weights
    peer = LogisticRegression(alpha=1 / c, solver="newton-cg", tol=1e-9).fit(
        matrix, labels, example_weights
    )
    ours = train(
        examples, algorithm, 0, None, None, 0.7, example_weights=example_weights, tolerance=1e-9
    )
    found = [list(map(each.prob, ours.labels())) for each in ours.prob_classify_many(featuresets)]
    assert np.array(found) == pytest.approx(peer.predict_proba(matrix), abs=1e-3)


@every_kind
@every_method
def test_with_no_prior_expected_counts_equal_observed_counts(kind, algorithm):
    examples = make_examples(kind, size=300)
    classifier = train(examples, algorithm, gaussian_prior_sigma=math.inf, tolerance=1e-13)
    dense = Dense.of(classifier, examples, math.inf)
    expected = np.einsum("ik,ikj->j", dense.probabilities(natural(classifier)), dense.joint)
    assert expected == pytest.approx(dense.joint[dense.seen()].sum(axis=0), abs=1e-3)


@every_kind
@every_method
@pytest.mark.parametrize(("l1", "sigma"), [(0.5, 1), (2, 1), (1, 100)])
def test_l1_reaches_the_optimum_of_the_bounded_problem(kind, algorithm, l1, sigma):
    """With w = up - down and both parts positive, |w| becomes up + down, which is smooth."""
    examples = make_examples(kind)
    full = train(examples)
    dense = Dense.of(full, examples, sigma)
    price = l1 * ~dense.is_bias

    def split(parts):
        up, down = parts.reshape(2, -1)
        value, gradient = dense.evaluate(up - down)
        return value + price @ (up + down), np.concatenate([price + gradient, price - gradient])

    optimum = scipy_optimum(split, 2 * len(price), [(0, None)] * 2 * len(price))
    up, down = optimum.x.reshape(2, -1)
    sparse = train(examples, algorithm, gaussian_prior_sigma=sigma, l1=l1, tolerance=1e-12)
    found = Dense.of(sparse, examples, sigma).probabilities(natural(sparse))
    assert found == pytest.approx(dense.probabilities(up - down), abs=1e-3)
    kept = {key for key, f_id in full._encoding._mapping.items() if abs(up - down)[f_id] > 1e-7}
    # Between a name's True and False the objective is nearly flat, and SciPy may stop short.
    assert set(sparse._encoding._mapping) == kept or sparse.training.objective < optimum.fun - 1e-6


def test_a_problem_large_enough_for_threads_and_sparse_rows_ends_where_it_is_flat():
    random = np.random.default_rng(0)
    labels = random.integers(40, size=3000)
    values = (labels[:, np.newaxis] * 7 + random.zipf(1.3, (len(labels), 10))) % 5000
    examples = [(dict(enumerate(row)), y) for row, y in zip(values.tolist(), labels.tolist())]
    classifier = train(examples, gaussian_prior_sigma=1, tolerance=1e-10)
    mapping, gradient = classifier._encoding._mapping, natural(classifier)
    assert len(mapping) < 0.5 * 40 * len({key[:2] for key in mapping})
    weights_of = {}
    for (name, value, label), f_id in mapping.items():
        weights_of.setdefault((name, value), []).append((label, f_id))
    for featureset, target in examples:
        prob = classifier.prob_classify(featureset).prob
        for label, f_id in (pair for item in featureset.items() for pair in weights_of[item]):
            gradient[f_id] += prob(label) - (label == target)
    assert np.abs(gradient[: len(mapping)]).max() < 0.01
