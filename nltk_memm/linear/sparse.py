"""Sparse examples, sparse weights, and the two products between them."""

from typing import NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel, prefetch

ONES = np.empty(0)  # stands for values that are all 1
_CACHED_WEIGHTS = 200_000  # about so many stay in a core's own cache


class Rows(NamedTuple):
    """Example i has the features `columns[starts[i]:starts[i + 1]]`, each at most once."""

    starts: Array  # uint64
    columns: Array  # uint32
    values: Array = ONES  # float64

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def explicit_values(self) -> Array:
        return self.values if len(self.values) else np.ones(len(self.columns))

    def examples(self) -> Array:
        """The example that each entry belongs to."""
        return owners(self.starts)

    def count_columns(self, n_features: int) -> Array:
        """How many examples have each feature."""
        counts = np.zeros(n_features, np.int64)
        _count(self.columns, counts)
        return counts

    def select(self, entries: Array) -> Rows:
        """The same examples, with only the entries where the mask is true."""
        values = self.values[entries] if len(self.values) else ONES
        return Rows(offsets(entries)[self.starts], self.columns[entries], values)

    def to_dense(self, n_columns: int) -> Array:
        """The same as an array of [example, column]."""
        dense = np.zeros((self.size, n_columns))
        dense[self.examples(), self.columns] = self.explicit_values()
        return dense


NO_ROWS = Rows(np.zeros(1, np.uint64), np.empty(0, np.uint32))


class Layout(NamedTuple):
    """Feature f owns `weights[starts[f]:starts[f + 1]]`, for those `outputs`, in rising order.

    Memory follows the (feature, output) pairs that have a weight. A row with every output is full,
    and is added as a vector.
    """

    starts: Array  # uint32
    outputs: Array  # uint32

    @classmethod
    def of_pairs(cls, columns: Array, outputs: Array, n_features: int) -> Layout:
        """The layout of pairs that are sorted by column, then output."""
        starts = offsets(np.bincount(columns, minlength=n_features))
        return cls(starts.astype(np.uint32), outputs.astype(np.uint32))

    @property
    def n_features(self) -> int:
        return len(self.starts) - 1

    def columns(self) -> Array:
        """The feature that each weight belongs to."""
        return owners(self.starts)

    def spread(self, values: Array) -> Array:
        """From [feature] to [weight]: each weight gets its feature's value."""
        return np.repeat(values, np.diff(self.starts))

    def block(self, weights: Array, columns: Array, n_outputs: int) -> Array:
        """The weights of some features, as a dense array of [feature, output]."""
        starts = self.starts[columns].astype(np.intp)
        ends = offsets(self.starts[columns + 1] - starts).astype(np.intp)
        places = np.arange(ends[-1]) + (starts - ends[:-1])[owners(ends)]
        return Rows(ends, self.outputs[places], weights[places]).to_dense(n_outputs)


def offsets(lengths: Array) -> Array:
    """Where each of some consecutive runs starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.uint64)
    np.cumsum(lengths, dtype=np.uint64, out=starts[1:])
    return starts


def owners(starts: Array) -> Array:
    """The run that each element belongs to: the inverse of `offsets`."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts).astype(np.intp))


def join_rows(left: Rows, right: Rows) -> Rows:
    """Join two sets of features of the same examples. Their columns must already differ."""
    if not len(right.columns):
        return left
    if not len(left.columns):
        return right
    places = left.starts[1:][right.examples()].astype(np.intp)
    values = ONES
    if len(left.values) or len(right.values):
        values = np.insert(left.explicit_values(), places, right.explicit_values())
    return Rows(left.starts + right.starts, np.insert(left.columns, places, right.columns), values)


@kernel
def _count(columns: Array, counts: Array) -> None:
    """counts [feature] += how often it is among `columns`. `np.bincount` would copy them first."""
    for column in columns:
        counts[column] += 1


@inline
def value_at(rows: Rows, entry: int) -> float:
    return rows.values[entry] if len(rows.values) else 1.0


@inline
def prefetch_row(rows: Rows, examples: Array, number: int) -> None:
    """Ask memory early for the first columns of `examples[number]`, or else of the last one."""
    first = np.int64(rows.starts[examples[min(number, len(examples) - 1)]])
    for entry in range(first, first + 64, 16):  # a cache line holds 16
        prefetch(rows.columns, entry)


@inline
def add_feature(layout: Layout, weights: Array, column: int, value: float, scores: Array) -> None:
    """scores += value * weights[column, :]"""
    start, end = layout.starts[column], layout.starts[column + np.uint32(1)]
    if end - start == len(scores):
        for output in range(np.uint32(len(scores))):
            scores[output] += value * weights[start + output]
    else:
        for place in range(start, end):
            scores[layout.outputs[place]] += value * weights[place]


@inline
def add_example(rows: Rows, example: int, layout: Layout, weights: Array, scores: Array) -> None:
    """scores += rows[example, :] @ weights"""
    for entry in range(rows.starts[example], rows.starts[example + 1]):
        value = scores.dtype.type(value_at(rows, entry))
        add_feature(layout, weights, rows.columns[entry], value, scores)


@kernel
def gather(rows: Rows, first: int, layout: Layout, weights: Array, scores: Array) -> None:
    """scores += rows[first:first + len(scores)] @ weights"""
    for index in range(len(scores)):
        if len(weights) > _CACHED_WEIGHTS:
            for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
                prefetch(weights, layout.starts[rows.columns[entry]])
                prefetch(layout.outputs, layout.starts[rows.columns[entry]])
        add_example(rows, first + index, layout, weights, scores[index])


@kernel
def scatter(rows: Rows, first: int, layout: Layout, amounts: Array, totals: Array) -> None:
    """totals += rows[first:first + len(amounts)].T @ amounts, where the layout has a weight"""
    for index in range(len(amounts)):
        amount = amounts[index]
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            column, value = rows.columns[entry], totals.dtype.type(value_at(rows, entry))
            start, end = layout.starts[column], layout.starts[column + np.uint32(1)]
            if end - start == len(amount):
                for output in range(np.uint32(len(amount))):
                    totals[start + output] += value * amount[output]
            else:
                for place in range(start, end):
                    totals[place] += value * amount[layout.outputs[place]]
