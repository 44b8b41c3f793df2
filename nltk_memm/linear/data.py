"""What `fit` learns from: a matrix of examples by features, and which weights they get."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array, kernel
from .parts import Parts
from .sparse import ONES, Layout, Rows, join_rows, offsets, prefetch_row

_NO_COLUMNS = np.empty(0, np.uint32)
_SMALL_TABLE = 250_000  # up to this many weights, every feature can afford every label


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

    def only(self, keep: Array) -> Matrix:
        """The examples in the mask."""
        rows = self.sparse.select(keep[self.sparse.examples()])
        rows = rows._replace(starts=rows.starts[np.append(keep, True)])
        return Matrix(rows, self.dense[keep], self.dense_columns)

    def with_dense(self, wanted: Array) -> Matrix:
        """The same matrix, with just the features of the mask in its dense block."""
        sparse, dense, columns = self
        stays = wanted[columns]
        if not stays.all():
            sparse = join_rows(sparse, _to_rows(dense[:, ~stays], columns[~stays]))
            dense, columns = dense.compress(stays, axis=1), columns[stays]
        added = np.setdiff1d(np.flatnonzero(wanted), columns).astype(np.uint32)
        if len(added):
            places = np.full(len(wanted), -1)
            places[added] = np.arange(len(added))
            moves = (places >= 0)[sparse.columns]
            moved = sparse.select(moves)
            block = moved._replace(columns=places[moved.columns]).to_dense(len(added))
            dense = np.hstack([dense, block])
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


@dataclass(frozen=True)
class Dataset:
    """Encoded examples, what is known of their features, and which weights a model of them has."""

    matrix: Matrix  # [example, feature]
    targets: Array  # [example], uint32
    weights: Array  # [example]
    counts: Array  # [feature]: how many examples have it
    magnitudes: Array  # [feature], a mask
    booleans: Array | None  # [feature], a mask
    parts: Parts
    has_bias: bool
    fill: bool
    layout: Layout | None
    ties: Array | None  # [feature]

    @classmethod
    def of(
        cls,
        X: Any,
        y: Array,
        *,
        example_weights: Array | None = None,
        n_features: int | None = None,
        magnitudes: Array | None = None,
        booleans: Array | None = None,
        parts: Parts | None = None,
        bias: bool = True,
        fill: bool = True,
        layout: Layout | None = None,
        ties: Array | None = None,
    ) -> Dataset:
        """From `X` [example, feature] and the label numbers `y` [example].

        :param X: a dense or SciPy matrix; or a `Matrix` or `Rows`, with `n_features` or a `layout`.
        :param magnitudes: which features are real-valued. By default, those not all 0 and 1.
        :param booleans: which features are the True or the False of a name that has both.
        :param parts: the labels. By default they are plain, and as many as `y` needs.
        :param fill: whether frequent features get a weight for every output, seen with them or not.
        :param layout: exactly which weights there are, in place of that rule.
        :param ties: the shared weight that each feature takes. Each feature then has one weight.
        """
        matrix, targets = as_matrix(X), np.asarray(y, np.uint32)
        if n_features is None:
            n_features = layout.n_features if layout else np.shape(X)[1]
        return cls(
            matrix,
            targets,
            np.ones(len(targets)) if example_weights is None else example_weights,
            matrix.count_columns(n_features),
            matrix.find_magnitudes(n_features) if magnitudes is None else magnitudes,
            booleans,
            parts or Parts.plain(int(targets.max()) + 1),
            bias,
            fill,
            layout,
            ties,
        )

    @property
    def n_features(self) -> int:
        return len(self.counts)

    def without_weightless(self) -> Dataset:
        """Examples of weight 0 must have no say in the units, the layout or the folds."""
        keep = self.weights != 0
        if keep.all():
            return self
        matrix, targets, weights = self.matrix.only(keep), self.targets[keep], self.weights[keep]
        counts = matrix.count_columns(self.n_features)
        return replace(self, matrix=matrix, targets=targets, weights=weights, counts=counts)


def choose_layout(dataset: Dataset) -> Layout:
    """Give a weight to each (feature, output) pair that occurs, unless the dataset has a layout.

    With `fill`, frequent features get every output, so that they can also count against one.
    Those of the dense block always do.
    """
    if dataset.layout:
        return dataset.layout
    matrix, counts, parts, fill = dataset.matrix, dataset.counts, dataset.parts, dataset.fill
    rows, n_features, n_outputs = matrix.sparse, len(counts), parts.n_outputs
    full = np.full(n_features, fill and (n_outputs <= 2 or n_features * n_outputs <= _SMALL_TABLE))
    lengths = np.zeros(n_features, np.uint32)
    if not full.all():
        examples = _examples_by_output(dataset.targets, parts)
        _list_pairs(rows, examples, np.full(n_features, -1), lengths, lengths[:0])
        if fill:
            # A full row is added as a vector, which pays from a quarter of the outputs. The
            # square keeps the table in proportion to the data when there are hundreds of them.
            frequent = counts >= max(n_outputs / 4, n_outputs**2 / 200)
            full = frequent | (lengths > n_outputs / 4)
    full[matrix.dense_columns] = True
    lengths[full] = n_outputs
    starts = offsets(lengths).astype(np.uint32)
    outputs = np.arange(starts[-1], dtype=np.uint32) - np.repeat(starts[:-1], lengths)
    if not full.all():
        _list_pairs(rows, examples, np.where(full, n_outputs, -1), starts.copy(), outputs)
    return Layout(starts, outputs)


def _examples_by_output(targets: Array, parts: Parts) -> Rows:
    """A row for each output, whose columns are the examples that have it in their label."""
    order = np.argsort(targets, kind="stable").astype(np.uint32)
    by_label = np.split(order, np.bincount(targets, minlength=parts.n_labels).cumsum()[:-1])
    by_output = [[order[:0]] for _ in range(parts.n_outputs)]
    for examples, outputs in zip(by_label, parts.members()):
        for output in outputs:
            by_output[output].append(examples)
    rows = list(map(np.concatenate, by_output))
    return Rows(offsets(np.array(list(map(len, rows)))), np.concatenate(rows))


@kernel
def _list_pairs(rows: Rows, examples: Rows, last: Array, cursors: Array, outputs: Array) -> None:
    """Advance a feature's cursor for each output it meets, and record it if `outputs` is not empty.

    `last` [feature] is the last output that the feature has met.
    """
    for output in range(len(examples.starts) - 1):
        its_examples = examples.columns[examples.starts[output] : examples.starts[output + 1]]
        for number, example in enumerate(its_examples):
            prefetch_row(rows, its_examples, number + 4)
            for entry in range(rows.starts[example], rows.starts[example + 1]):
                column = rows.columns[entry]
                if last[column] < output:
                    last[column] = output
                    if len(outputs):
                        outputs[cursors[column]] = output
                    cursors[column] += 1
