"""Labels that share weights, and AdaGrad's kernel, against dense arithmetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

from nltk_memm.linear import Dataset, Parts, Penalty, Solver, fit

members = st.lists(st.sets(st.integers(0, 20), min_size=2).map(sorted), min_size=1, max_size=12)


def membership(lists, n_outputs):
    return np.array([np.isin(range(n_outputs), outputs) for outputs in lists], float)


def probabilities(model, X):
    return np.exp(log_softmax(model.scores(X) * np.log(2), axis=1))


@given(members)
def test_additions_multiply_by_the_matrix_of_members(lists):
    parts, matrix, random = Parts.of(lists, 21), membership(lists, 21), np.random.default_rng(0)
    scores, amounts = random.normal(size=(3, 21)), random.normal(size=(3, len(lists)))
    assert parts.members() == lists
    assert parts.to_labels(scores) == pytest.approx(scores @ matrix.T)
    assert parts.to_outputs(amounts) == pytest.approx(amounts @ matrix)


@pytest.mark.parametrize(("algorithm", "error"), [("lbfgs", 1e-3), ("cg", 1e-3), ("adagrad", 0.06)])
def test_shared_weights_reach_scipys_optimum(algorithm, error):
    lists, random = [[0, 2], [0, 3], [1, 2], [1, 3, 4]], np.random.default_rng(0)
    y, matrix = random.integers(4, size=200), membership(lists, 5)
    X = (random.random((200, 5)) < 0.1 + 0.3 * matrix[y]).astype(float)

    def logprobs(vector):
        return log_softmax(X @ vector[4:].reshape(5, 5) @ matrix.T + vector[:4], axis=1)

    def objective(vector):
        return vector[4:] @ vector[4:] / 2 - logprobs(vector)[range(200), y].sum()

    expected = np.exp(logprobs(minimize(objective, np.zeros(29)).x))
    options = {"penalty": Penalty(1.0, raw=True), "solver": Solver(algorithm, tolerance=1e-10)}
    model, _ = fit(Dataset.of(X, y, parts=Parts.of(lists, 5)), **options)
    assert probabilities(model, X) == pytest.approx(expected, abs=error)


@pytest.mark.parametrize("n_labels", [3, 5, 16, 21])
def test_dropout_leaves_a_model_calibrated(n_labels):
    """Forty features say the same thing. Unless those kept count for more, the model is too sure.

    The numbers of labels reach each width in which rows are summed.
    """
    random = np.random.default_rng(0)
    hints = random.integers(n_labels, size=3000)
    y = np.where(random.random(3000) < 0.6, hints, random.integers(n_labels, size=3000))
    X = np.repeat(np.eye(n_labels)[hints], 40, axis=1)
    model, _ = fit(Dataset.of(X, y), solver=Solver("adagrad", max_iter=40, dropout=0.5))
    confidence = probabilities(model, X)[range(3000), hints].mean()
    assert confidence == pytest.approx(np.mean(y == hints), abs=0.04)
