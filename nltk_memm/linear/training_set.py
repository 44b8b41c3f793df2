"""A training set in the form that the solvers want."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from ..kernels import Array, kernel
from . import contrast, sparse
from .matrix import Matrix, as_matrix, as_rows
from .parts import Parts
from .sparse import Layout, Rows, offsets, value_at

_BATCH_SCORES = 1 << 16  # scores held at once: they stay in cache, and Ctrl-C gets its turn
_BATCH_VALUES = 96_000  # of the dense block: they are still in cache for the gradient's product
_WORTH_A_THREAD = 300_000  # sparse multiplications, which take about as long as waking one
_BLAS_SPEED = 10  # dense multiplications in the time of a sparse one


@dataclass(frozen=True)
class TrainingSet:
    """The design matrix, with its targets and the layout of its weights.

    Example i is `rows[i]` and `dense[i]`, plus the features of `base`, which all examples share.
    Solvers see one vector of parameters: the layout's weights, and then any bias of each label.
    """

    rows: Rows
    base: Rows  # one row
    dense: Array  # [example, j]
    dense_columns: Array  # [j]
    targets: Array  # [example], uint32
    parts: Parts
    layout: Layout
    has_bias: bool
    is_contrast: bool  # see the module `contrast`

    @classmethod
    def of(
        cls,
        matrix: Matrix,
        counts: Array,
        targets: Array,
        parts: Parts,
        layout: Layout,
        has_bias: bool,
        is_contrast: bool,
        origin: Array | None = None,
    ) -> "TrainingSet":
        """Features whose `counts` show that most examples have them go to the base.

        Any `origin` [feature] is taken from each example.
        """
        counts = counts.copy()
        counts[matrix.dense_columns] = 0
        rows, base = _fold_common_features(matrix.sparse, counts)
        if origin is not None:
            values = np.bincount(base.columns, minlength=len(origin)) - origin
            base = as_rows(values[np.newaxis])
        if is_contrast:
            layout = contrast.layout_of_differences(layout)
        dense, columns = matrix.dense, matrix.dense_columns
        return cls(rows, base, dense, columns, targets, parts, layout, has_bias, is_contrast)

    def without_block(self) -> "TrainingSet":
        """The same, with the dense block's values in the sparse rows."""
        rows, dense, columns = as_matrix(as_rows(Matrix(self.rows, self.dense, self.dense_columns)))
        return replace(self, rows=rows, dense=dense, dense_columns=columns)

    @property
    def n_labels(self) -> int:
        return self.parts.n_labels

    @property
    def n_entries(self) -> int:
        return len(self.rows.columns) + self.dense.size

    @property
    def bias(self) -> slice:
        """Where the bias is among the parameters. If there is none, this is empty."""
        return slice(len(self.layout.outputs), None)

    @property
    def dense_outputs(self) -> slice:
        """The outputs that the dense block has weights for."""
        return slice(1 if self.is_contrast else 0, None)

    @cached_property
    def dense_places(self) -> Array:
        """[j, dense output]: where the dense block's weights are among the parameters."""
        width = 1 if self.is_contrast else self.parts.n_outputs
        return self.layout.starts[self.dense_columns][:, np.newaxis] + np.arange(width)

    @cached_property
    def full_rows(self) -> Array:
        """Where each run of parameters starts that has one for every label, the bias included."""
        starts = self.layout.starts
        is_full = np.append(np.diff(starts) == self.n_labels, self.has_bias)
        return starts[:0] if self.parts.are_shared else starts[is_full]

    @cached_property
    def dense_norms(self) -> Array:
        """[example]: the squared length of its row of the dense block, plus 1 for the bias."""
        return np.einsum("ij,ij->i", self.dense, self.dense) + 1.0

    @cached_property
    def shards(self) -> list[list[slice]]:
        """The examples in batches, and those in shards that each go to a thread."""
        size, n_entries = self.rows.size, len(self.rows.columns)
        work = (n_entries + self.dense.size / _BLAS_SPEED) * self.n_labels
        if work < _WORTH_A_THREAD:
            count = 1
        elif self.n_entries < 20 * len(self.layout.outputs) + 2e6:  # each has its own gradient
            count = 2
        else:
            count = 4
        step = min(_BATCH_SCORES // self.n_labels, _BATCH_VALUES // max(self.dense.shape[1], 1))
        step = max(step, 16)
        ends = [(size * shard // count, size * (shard + 1) // count) for shard in range(count)]
        return [[slice(i, min(i + step, stop)) for i in range(at, stop, step)] for at, stop in ends]

    def pack(self, weights: Array, bias: Array) -> Array:
        """The parameters for the weights and bias of a model."""
        if self.is_contrast:
            weights = weights[1::2] - weights[::2]
        return np.append(weights, bias) if self.has_bias else weights

    def unpack(self, parameters: Array) -> tuple[Array, Array]:
        """The inverse of `pack`."""
        weights = parameters[: self.bias.start]
        bias = parameters[self.bias] if self.has_bias else np.zeros(self.n_labels)
        if self.is_contrast:
            return contrast.split(weights), contrast.split(np.diff(bias))
        return weights, bias

    def scores(self, examples: slice, weights: Array, dense_weights: Array) -> Array:
        """[example, label], without the base. `dense_weights` are those at `dense_places`."""
        scores = np.zeros((examples.stop - examples.start, self.parts.n_outputs), weights.dtype)
        if self.dense.size:
            scores[:, self.dense_outputs] = self.dense[examples] @ dense_weights
        if len(self.rows.columns):
            gather = contrast.gather if self.is_contrast else sparse.gather
            gather(self.rows, examples.start, self.layout, weights, scores)
        return self.parts.to_labels(scores)

    def all_scores(self, weights: Array) -> Iterator[tuple[slice, Array]]:
        """Each batch of examples, with its `scores`."""
        dense_weights = weights[self.dense_places].astype(self.dense.dtype)
        for examples in chain.from_iterable(self.shards):
            yield examples, self.scores(examples, weights, dense_weights)

    def fingerprints(self) -> Array:
        """[example]: a number that only copies of an example share: its score by random weights."""
        weights = np.random.default_rng(0).random(len(self.layout.outputs))
        sums = [scores.sum(axis=1) for _, scores in self.all_scores(weights)]
        return np.concatenate(sums).astype(np.float32)  # whatever the order of the additions

    def scatter(self, rows: Rows, examples: slice, amounts: Array, totals: Array) -> None:
        """totals [parameter] += rows[examples]' @ amounts [example, output]"""
        if len(rows.columns):
            scatter = contrast.scatter if self.is_contrast else sparse.scatter
            scatter(rows, examples.start, self.layout, amounts, totals)

    def dense_product(self, examples: slice, amounts: Array) -> Array:
        """[j, dense output]: dense[examples]' @ amounts [example, output]"""
        amounts = amounts[:, self.dense_outputs].astype(self.dense.dtype, copy=False)
        return (amounts.T @ self.dense[examples]).T


def _fold_common_features(rows: Rows, counts: Array) -> tuple[Rows, Rows]:
    """Each row as its difference from the commonest row, if that is shorter; and that row.

    Dicts of `contains(word): False` shrink thirtyfold, and the model is unchanged.
    """
    common = np.flatnonzero(counts > rows.size / 2).astype(np.uint32)
    absences = int((rows.size - counts[common]).sum())
    saving = counts[common].sum() - absences
    if saving <= len(rows.columns) / 4:  # too little to pay for storing values
        return rows, Rows(np.zeros(2, np.uint64), common[:0])
    size = len(rows.columns) + absences
    folded = Rows(np.zeros_like(rows.starts), np.empty(size, np.uint32), np.empty(size))
    last_seen = np.full(len(counts), -1)
    last_seen[common] = rows.size
    used = _fold(rows, common, last_seen, folded)
    rows = Rows(folded.starts, folded.columns[:used], folded.values[:used])
    return rows, Rows(offsets(np.array([len(common)])), common)


@kernel
def _fold(rows: Rows, common: Array, last_seen: Array, folded: Rows) -> int:
    """Subtract 1 from the `common` columns, and return the number of entries in `folded`.

    `last_seen` [feature] is the last example that had a common feature, and -1 for the others.
    """
    used = 0
    for example in range(len(rows.starts) - 1):
        for entry in range(rows.starts[example], rows.starts[example + 1]):
            column, value = rows.columns[entry], value_at(rows, entry)
            if last_seen[column] >= 0:
                last_seen[column] = example
                value -= 1
            if value:
                folded.columns[used], folded.values[used] = column, value
                used += 1
        for column in common:
            if last_seen[column] != example:
                folded.columns[used], folded.values[used] = column, -1.0
                used += 1
        folded.starts[example + 1] = used
    return used
