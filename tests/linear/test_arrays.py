"""`fit` and `LinearModel` on each kind of matrix, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_matrix, csc_array, csr_matrix
from scipy.special import log_softmax
from threadpoolctl import threadpool_info, threadpool_limits

from nltk_memm.linear import Dataset, Parts, Penalty, Solver, as_matrix, as_rows, fit
from nltk_memm.linear.blas import one_blas_thread


def examples(seed=0, size=200, n_labels=3):
    """Columns of every kind: always there, sparse, rare, constant, 0 or 1, and empty."""
    random = np.random.default_rng(seed)
    y = random.integers(n_labels, size=size)
    X = random.normal(size=(size, 8)) + y[:, np.newaxis] * random.normal(size=8)
    X *= random.random(X.shape) < [1, 1, 0.3, 0.3, 0.005, 1, 0.4, 0]
    X[:, 1], X[:, 5], X[:, 6] = 3 * X[:, 1] + 50, 7, X[:, 6] > 0
    return X, y


def written_out(X, n_features):
    rows = as_rows(X)
    shape = rows.size, n_features
    return csr_matrix((rows.explicit_values(), rows.columns, rows.starts), shape).toarray()


def with_repeats(X):
    """A CSR matrix in which each value is two entries."""
    half = csr_matrix(X / 2)
    return csr_matrix((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr), X.shape)


FORMS = [
    csr_matrix, csc_array, coo_matrix, with_repeats, np.asfortranarray, np.ndarray.tolist,
    lambda X: X.astype(np.float32),
]  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_matrix_gives_the_same_model_and_is_left_unchanged(form):
    X, y = examples()
    expected, _ = fit(Dataset.of(X, y), penalty=Penalty(2, raw=True))
    given_matrix = form(X.copy())
    model, _ = fit(Dataset.of(given_matrix, y), penalty=Penalty(2, raw=True))
    assert model.scores(given_matrix) == pytest.approx(expected.scores(X), abs=1e-3)
    assert written_out(given_matrix, 8) == pytest.approx(X, rel=1e-6)


@given(st.lists(st.booleans(), min_size=8, max_size=8), st.lists(st.booleans(), min_size=8))
def test_features_move_between_the_rows_and_the_block_unchanged(first, second):
    X, _ = examples()
    matrix = as_matrix(X).with_dense(np.array(first)).with_dense(np.array(second[:8]))
    assert sorted(matrix.dense_columns) == np.flatnonzero(second[:8]).tolist()
    assert np.array_equal(written_out(matrix, 8), X)
    assert np.array_equal(matrix.count_columns(8), np.count_nonzero(X, axis=0))


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("n_labels", [2, 3, 60])  # a difference, few labels, many
def test_the_gradient_is_zero_at_the_model(n_labels, bias):
    X, y = examples(n_labels=n_labels, size=1500)
    example_weights = np.random.default_rng(0).random(len(y))
    penalty, solver = Penalty(0.5, raw=True), Solver(tolerance=1e-12)
    model, _ = fit(
        Dataset.of(X, y, example_weights=example_weights, bias=bias),
        penalty=penalty,
        solver=solver,
    )
    assert model.scores(X) == pytest.approx(X @ model.matrix() + model.bias)
    assert model.bias.any() == bias
    logprobs = log_softmax(model.scores(X) * np.log(2), axis=1)
    residuals = (np.exp(logprobs) - np.eye(n_labels)[y]) * example_weights[:, np.newaxis]
    centred = X - bias * np.median(X, axis=0)  # where the bias has its faint prior
    gradient = centred.T @ residuals + model.matrix() * np.log(2) / 0.5**2
    assert np.abs(gradient).max() < 0.05


@pytest.mark.parametrize("algorithm", ["lbfgs", "cg", "adagrad"])
def test_labels_may_share_the_weights_of_a_dense_block(algorithm):
    X = np.random.default_rng(0).normal(size=(600, 2))
    y, parts = 2 * (X[:, 0] > 0) + (X[:, 1] > 0), Parts.of([[0, 2], [0, 3], [1, 2], [1, 3]], 4)
    model, _ = fit(Dataset.of(X, y, parts=parts), solver=Solver(algorithm))
    assert np.mean(model.scores(X).argmax(axis=1) == y) > 0.97


@pytest.mark.parametrize("entries", [1, 50])
@pytest.mark.parametrize("dropout", [0, 0.15, 0.5])
def test_adagrad_learns_the_same_in_batches_of_any_size(monkeypatch, entries, dropout):
    random = np.random.default_rng(0)
    X = random.choice([0, 1, 2.5], (200, 40), p=[0.95, 0.04, 0.01])  # some rows are empty
    dataset = Dataset.of(csr_matrix(X), random.integers(6, size=200), fill=False)
    solver = Solver("adagrad", max_iter=3, dropout=dropout)
    whole, _ = fit(dataset, Penalty(1), solver)
    monkeypatch.setattr("nltk_memm.linear.adagrad._BATCH", entries)
    in_batches, _ = fit(dataset, Penalty(1), solver)
    assert whole.weights.any()
    assert np.array_equal(in_batches.weights, whole.weights)


def test_pruning_and_renumbering_keep_scores_and_evidence():
    X, y = examples()
    model, _ = fit(Dataset.of(X, y), penalty=Penalty(1, l1=5, raw=True))
    pruned, remains = model.pruned()
    assert 0 < remains.sum() < 8
    assert pruned.weights.all()
    assert pruned.scores(X[:, remains]) == pytest.approx(model.scores(X))
    restored = pruned.renumbered(np.flatnonzero(remains), 8)
    assert restored.scores(X) == pytest.approx(model.scores(X))
    assert restored.evidence.counts == pytest.approx(np.count_nonzero(X, 0) * remains, rel=0.1)


def test_blas_gets_its_threads_back_when_the_last_fit_ends():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        before = threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert (1 in during, threads()) == (bool(before), before)
