"""Default training against a tight solve of the same model, on problems made to be hard.

To run it at length: PROBLEMS=500 pytest tests/linear/test_convergence.py
"""

import os
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from nltk_memm.linear import Dataset, Parts, Penalty, Solver, adagrad, fit
from nltk_memm.linear.objective import Objective

HELD_OUT = 4000


class Problem(NamedTuple):
    seed: int
    size: int
    n_features: int
    n_labels: int
    condition: float  # the spread of the widest direction, over that of the narrowest
    scales: float  # powers of ten between the features' units
    density: float
    outlier: float
    imbalance: float
    signal: float
    kind: str

    def make(self):
        random, (size, width) = np.random.default_rng(self.seed), self[1:3]
        causes = random.normal(size=(size + HELD_OUT, width))
        present = random.random((len(causes), 3))[:, np.arange(width) % 3] < self.density
        effects = random.normal(size=(width, self.n_labels)) * self.signal / np.sqrt(width)
        scores = causes * present @ effects - self.imbalance * np.linspace(0, 1, self.n_labels)
        y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
        rotation = np.linalg.qr(random.normal(size=(width, width)))[0]
        X = causes * np.geomspace(1, 1 / self.condition, width) @ rotation
        X /= X.std(axis=0)
        if self.kind == "categories":  # a feature for each threshold that a value exceeds
            X = np.hstack([(level < X) & present for level in np.linspace(-1.5, 1.5, 7)])
            return csr_matrix(X.astype(float)), y
        if self.kind == "skewed":
            X = np.exp(2 * X)
        X[random.random(X.shape) < 0.001] *= self.outlier
        return X * present * 10 ** random.uniform(-self.scales / 2, self.scales / 2, width), y


problems = st.builds(
    Problem,
    seed=st.integers(0, 999),
    size=st.sampled_from([60, 600, 6000, 20_000]),
    n_features=st.sampled_from([2, 8, 25]),
    n_labels=st.sampled_from([2, 3, 6]),
    condition=st.sampled_from([1, 30, 1e4]),
    scales=st.sampled_from([0, 3, 10]),
    density=st.sampled_from([1, 0.4, 0.08]),
    outlier=st.sampled_from([1, 100, 1e5]),
    imbalance=st.sampled_from([0, 6]),
    signal=st.sampled_from([1, 4, 30]),
    kind=st.sampled_from(["plain", "skewed", "categories"]),
)


def held_out(model, X, y):
    """Accuracy in percent, and log loss. As in scikit-learn, a probability is at least 1e-16."""
    logprobs = log_softmax(model.scores(X) * np.log(2), axis=1)
    losses = -logprobs[np.arange(len(y)), y].clip(np.log(1e-16))
    return 100 * np.mean(logprobs.argmax(axis=1) == y), losses.mean()


def default_and_tight(problem, penalty):
    """The default solver's model and record, and the model at the optimum of the same prior."""
    X, y = problem.make()
    examples = Dataset.of(X[: problem.size], y[: problem.size], parts=Parts.plain(problem.n_labels))
    model, training = fit(examples, penalty)
    # The search is as rough whatever the tolerance, so it chooses the same prior.
    tight, record = fit(examples, penalty, Solver(max_iter=5000, tolerance=1e-12))
    assert (record.sigma, record.units) == (training.sigma, training.units)
    return training, *(held_out(m, X[-HELD_OUT:], y[-HELD_OUT:]) for m in (model, tight))


@settings(max_examples=int(os.environ.get("PROBLEMS", "15")))
@given(problems, st.sampled_from([Penalty(), Penalty(), Penalty(1.0, raw=True)]))
@example(Problem(472, 600, 25, 2, 30, 10, 1, 1e5, 0, 30, "plain"), Penalty())  # held-out outliers
def test_converged_is_as_good_as_the_optimum(problem, penalty):
    training, (accuracy, loss), (best_accuracy, best_loss) = default_and_tight(problem, penalty)
    if training.stop == "max_iter" and penalty.raw and problem.scales == 10:
        return  # in such units a given sigma is no prior at all, and the optimum is very far
    assert training.stop == "converged"
    assert accuracy == pytest.approx(best_accuracy, abs=0.3)
    assert loss == pytest.approx(best_loss, rel=0.02)


def words(size=3000, n_labels=4, seed=0):
    """Sparse categories, of which a few are common and each leans to a label."""
    random = np.random.default_rng(seed)
    y = random.integers(n_labels, size=size + HELD_OUT)
    chances = np.exp(random.normal(0, 0.5, (n_labels, 900))) / np.arange(2, 902) ** 0.7
    return csr_matrix(random.random((len(y), 900)) < chances[y], dtype=float), y


def thresholds(size=9000):
    """Two prices, each told by the thresholds that it exceeds. The label is which is higher."""
    random = np.random.default_rng(0)
    opening = random.uniform(0, 40, (size + HELD_OUT, 1))
    closing = opening + random.normal(0, 2, opening.shape)
    X = np.hstack([opening > np.arange(40), closing > np.arange(40)])
    return csr_matrix(X, dtype=float), (closing > opening).ravel().astype(int)


@pytest.mark.parametrize("algorithm", ["lbfgs", "cg"])
@pytest.mark.parametrize("make", [words, thresholds, partial(words, n_labels=120)])
def test_large_problems_of_categories_stop_near_the_optimum(make, algorithm):
    X, y = make()
    solvers = Solver(algorithm), Solver(tolerance=1e-7)
    (model, training), (tight, best) = (
        fit(Dataset.of(X[HELD_OUT:], y[HELD_OUT:]), solver=s) for s in solvers
    )
    assert training.stop == "converged"
    assert training.objective < 1.005 * best.objective
    found, expected = (held_out(m, X[:HELD_OUT], y[:HELD_OUT])[1] for m in (model, tight))
    assert found == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("n_labels", [2, 5])
@pytest.mark.parametrize("width", [10, 100])
def test_correlated_magnitudes_take_few_steps(width, n_labels):
    X, y = Problem(0, 3000, width, n_labels, 1e4, 3, 1, 1, 0, 3, "plain").make()
    steps = []
    fit(Dataset.of(X, y), penalty=Penalty(1e4, raw=True), progress=steps.append)
    assert len(steps) < 25


@pytest.mark.parametrize("n_labels", [2, 3])
def test_magnitudes_converge_with_an_l1_penalty(n_labels):
    X, y = Problem(322, 600, 8, n_labels, 30, 3, 1, 1, 0, 30, "plain").make()
    _, training = fit(Dataset.of(X[:600], y[:600]), penalty=Penalty(l1=0.3))
    assert training.stop == "converged"
    assert training.steps < 100


def test_a_warm_start_that_diverges_is_discarded(monkeypatch):
    X, y = words(100)
    wild = np.random.default_rng(0).normal(0, 100, 901 * 4)
    monkeypatch.setattr(adagrad, "epochs", lambda *_: repeat((wild, 0.0)))
    for algorithm in ("lbfgs", "adagrad"):
        model, training = fit(Dataset.of(X, y), solver=Solver(algorithm, max_iter=0))
        assert training.objective == pytest.approx(len(y) * np.log(4))
        assert not model.weights.any()


def test_a_failed_line_search_is_not_convergence(monkeypatch):
    def uphill(objective, weights):
        value, gradient = evaluate(objective, weights)
        return value, -gradient

    evaluate = Objective.evaluate
    monkeypatch.setattr(Objective, "evaluate", uphill)
    assert fit(Dataset.of(*words(100)))[1].stop == "stalled"
