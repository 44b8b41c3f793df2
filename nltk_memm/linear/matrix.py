"""Examples by features, as sparse rows beside a dense block."""

from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array
from .sparse import ONES, Rows, join_rows, offsets

_NO_COLUMNS = np.empty(0, np.uint32)


class Matrix(NamedTuple):
    """Each feature is either in the sparse rows or in the dense block, which BLAS multiplies."""

    sparse: Rows
    dense: Array  # [example, j], float32 or float64
    dense_columns: Array  # [j]: which feature it is

    @property
    def size(self) -> int:
        return len(self.dense)

    @property
    def has_values(self) -> bool:
        """Whether it may hold anything but ones."""
        return len(self.sparse.values) > 0 or self.dense.size > 0

    def count_columns(self, n_features: int) -> Array:
        """How many examples have each feature."""
        counts = self.sparse.count_columns(n_features)
        counts[self.dense_columns] = np.count_nonzero(self.dense, axis=0)
        return counts

    def find_magnitudes(self, n_features: int) -> Array:
        """A mask of the features that have a value other than 0 and 1."""
        rows, dense, columns = self
        magnitudes = np.zeros(n_features, bool)
        if len(rows.values):
            magnitudes[rows.columns[(rows.values != 0) & (rows.values != 1)]] = True
        magnitudes[columns] = ((dense != 0) & (dense != 1)).any(axis=0)
        return magnitudes

    def with_dense(self, wanted: Array) -> "Matrix":
        """The same matrix, with just the features of the mask in its dense block."""
        sparse, dense, columns = self
        stays = wanted[columns]
        if not stays.all():
            sparse = join_rows(sparse, _to_rows(dense[:, ~stays], columns[~stays]))
            dense, columns = dense.compress(stays, axis=1), columns[stays]
        added = np.setdiff1d(np.flatnonzero(wanted), columns).astype(np.uint32)
        if len(added):
            moves = np.isin(np.arange(len(wanted)), added)[sparse.columns]
            dense = np.hstack([dense, _to_block(sparse.select(moves), added)])
            sparse, columns = sparse.select(~moves), np.append(columns, added)
        return Matrix(sparse, dense, columns)


def as_matrix(X: Any) -> Matrix:
    """A `Matrix` of `Rows`, a SciPy matrix or a dense array. It may share their memory."""
    if isinstance(X, Matrix):
        return X
    if hasattr(X, "tocsr"):
        X = _from_scipy(X.tocsr())
    if isinstance(X, Rows):
        return Matrix(X, np.empty((X.size, 0), np.float32), _NO_COLUMNS)
    dense = np.asarray(X)
    dense = np.ascontiguousarray(dense, np.float32 if dense.dtype == np.float32 else float)
    empty = Rows(np.zeros(len(dense) + 1, np.uint64), _NO_COLUMNS)
    return Matrix(empty, dense, np.arange(dense.shape[1], dtype=np.uint32))


def as_rows(X: Any) -> Rows:
    """The same as sparse rows alone."""
    sparse, dense, columns = as_matrix(X)
    return join_rows(sparse, _to_rows(dense, columns)) if dense.size else sparse


def side_by_side(left: Rows, right: Any) -> Matrix:
    """Join two sets of features of the same examples. Their columns must already differ."""
    sparse, dense, columns = as_matrix(right)
    rows = join_rows(left, sparse)
    return Matrix(rows, dense, columns) if dense.size else as_matrix(rows)


def _from_scipy(csr: Any) -> Rows:
    if not csr.has_canonical_format:
        csr = csr.copy()
        csr.sum_duplicates()
    values = ONES if (csr.data == 1).all() else np.require(csr.data, float, ["C", "W"])
    return Rows(csr.indptr.astype(np.uint64), csr.indices.astype(np.uint32), values)


def _to_rows(dense: Array, columns: Array) -> Rows:
    present = dense != 0
    values = dense[present].astype(float, copy=False)
    return Rows(
        offsets(present.sum(axis=1)),
        np.broadcast_to(columns, dense.shape)[present],
        ONES if (values == 1).all() else values,
    )


def _to_block(rows: Rows, columns: Array) -> Array:
    """`columns` are sorted, and `rows` has no others."""
    places = np.zeros(columns[-1] + 1, np.intp)
    places[columns] = np.arange(len(columns))
    block = np.zeros((rows.size, len(columns)))
    block[rows.examples(), places[rows.columns]] = rows.explicit_values()
    return block
