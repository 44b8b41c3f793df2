"""Sparse examples, sparse weights, and the two products between them."""

from typing import NamedTuple

import numpy as np

from ..compiled import Array, inline, kernel

ONES = np.empty(0)  # stands for values that are all 1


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

    def select(self, entries: Array) -> "Rows":
        """The same examples, with only the entries where the mask is true."""
        values = self.values[entries] if len(self.values) else ONES
        return Rows(offsets(entries)[self.starts], self.columns[entries], values)


NO_ROWS = Rows(np.zeros(1, np.uint64), np.empty(0, np.uint32))


class Layout(NamedTuple):
    """Feature f owns `weights[starts[f]:starts[f + 1]]`, for those `labels`, in rising order.

    Memory follows the (feature, label) pairs that have a weight. A row with every label is full,
    and is added as a vector.
    """

    starts: Array  # uint32
    labels: Array  # uint32

    @classmethod
    def of_pairs(cls, columns: Array, labels: Array, n_columns: int) -> "Layout":
        """The layout of pairs that are sorted by column, then label."""
        starts = offsets(np.bincount(columns, minlength=n_columns))
        return cls(starts.astype(np.uint32), labels.astype(np.uint32))

    def columns(self) -> Array:
        """The feature that each weight belongs to."""
        return owners(self.starts)

    def only(self, keep: Array) -> tuple["Layout", Array]:
        """The layout of the weights in the mask, and which features still have one."""
        lengths = np.diff(offsets(keep)[self.starts])
        remains = lengths > 0
        return Layout(offsets(lengths[remains]).astype(np.uint32), self.labels[keep]), remains


def offsets(lengths: Array) -> Array:
    """Where each of some consecutive runs starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.uint64)
    np.cumsum(lengths, dtype=np.uint64, out=starts[1:])
    return starts


def owners(starts: Array) -> Array:
    """The run that each element belongs to: the inverse of `offsets`."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts).astype(np.intp))


def side_by_side(left: Rows, right: Rows) -> Rows:
    """Join two sets of features of the same examples. Their columns must already differ."""
    if not len(right.columns):
        return left
    places = left.starts[1:][right.examples()].astype(np.intp)
    values = ONES
    if len(left.values) or len(right.values):
        values = np.insert(left.explicit_values(), places, right.explicit_values())
    return Rows(left.starts + right.starts, np.insert(left.columns, places, right.columns), values)


@inline
def value_at(rows: Rows, entry: int) -> float:
    return rows.values[entry] if len(rows.values) else 1.0


@inline
def add_feature(layout: Layout, weights: Array, column: int, value: float, scores: Array) -> None:
    """scores += value * weights[column, :]"""
    start, end = layout.starts[column], layout.starts[column + np.uint32(1)]
    if end - start == len(scores):
        for label in range(np.uint32(len(scores))):
            scores[label] += value * weights[start + label]
    else:
        for place in range(start, end):
            scores[layout.labels[place]] += value * weights[place]


@inline
def add_example(rows: Rows, example: int, layout: Layout, weights: Array, scores: Array) -> None:
    """scores += rows[example, :] @ weights"""
    for entry in range(rows.starts[example], rows.starts[example + 1]):
        add_feature(layout, weights, rows.columns[entry], value_at(rows, entry), scores)


@inline
def copy(source: Array, target: Array) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@kernel
def gather(
    rows: Rows, first: int, layout: Layout, weights: Array, base: Array, scores: Array
) -> None:
    """scores = base + rows[first:first + len(scores)] @ weights"""
    for index in range(len(scores)):
        copy(base, scores[index])
        add_example(rows, first + index, layout, weights, scores[index])


@kernel
def scatter(rows: Rows, first: int, layout: Layout, amounts: Array, totals: Array) -> None:
    """totals += rows[first:first + len(amounts)].T @ amounts, where the layout has a weight"""
    for index in range(len(amounts)):
        amount = amounts[index]
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            column, value = rows.columns[entry], value_at(rows, entry)
            start, end = layout.starts[column], layout.starts[column + np.uint32(1)]
            if end - start == len(amount):
                for label in range(np.uint32(len(amount))):
                    totals[start + label] += value * amount[label]
            else:
                for place in range(start, end):
                    totals[place] += value * amount[layout.labels[place]]
