"""A training set in the form that the solvers want: which weights exist, and compact rows."""

from dataclasses import dataclass

import numpy as np

from ..compiled import Array, kernel
from .sparse import Layout, Rows, offsets, value_at

_SMALL_TABLE = 250_000  # up to this many weights, every feature can afford every label


@dataclass(frozen=True)
class Design:
    """Example i is `rows[i]` plus the features of `base`, which all examples share."""

    rows: Rows
    targets: Array  # uint32
    n_labels: int
    layout: Layout
    base: Rows  # one row
    has_bias: bool  # if so, it is the last feature, and is in `base`
    is_contrast: bool = False  # see the module `contrast`

    @classmethod
    def of(
        cls, rows: Rows, targets: Array, n_labels: int, layout: Layout, has_bias: bool
    ) -> "Design":
        """Store each row as its difference from the commonest row, where that is shorter.

        Dicts of `contains(word): False` shrink thirtyfold, and the model is unchanged.
        """
        n_columns = len(layout.starts) - 1
        counts = count_columns(rows, n_columns)
        common = np.flatnonzero(counts > rows.size / 2).astype(np.uint32)
        absences = int((rows.size - counts[common]).sum())
        if counts[common].sum() - absences > len(rows.columns) / 4:
            room = len(rows.columns) + absences
            folded = Rows(np.zeros_like(rows.starts), np.empty(room, np.uint32), np.empty(room))
            last_seen = np.full(n_columns, -1)
            last_seen[common] = rows.size
            used = _fold(rows, common, last_seen, folded)
            rows = Rows(folded.starts, folded.columns[:used], folded.values[:used])
        else:
            common = common[:0]
        base = np.append(common, np.uint32(n_columns - 1)) if has_bias else common
        return cls(
            rows, targets, n_labels, layout, Rows(offsets(np.array([len(base)])), base), has_bias
        )


def count_columns(rows: Rows, n_columns: int) -> Array:
    """How many examples have each feature."""
    counts = np.zeros(n_columns, np.int64)
    _count(rows.columns, counts)
    return counts


def choose_layout(
    rows: Rows, targets: Array, n_columns: int, n_labels: int, *, fill: bool, has_bias: bool
) -> Layout:
    """Give a weight to each (feature, label) pair that occurs, and add a full row for a bias.

    With `fill`, frequent features get every label, so that they can also count against one.
    """
    full = np.full(n_columns, fill and (n_labels <= 2 or n_columns * n_labels <= _SMALL_TABLE))
    by_label = np.argsort(targets, kind="stable")
    lengths = np.zeros(n_columns, np.uint32)
    if not full.all():
        _list_pairs(rows, targets, by_label, np.full(n_columns, -1), lengths, lengths[:0])
        if fill:
            frequent = count_columns(rows, n_columns) >= max(n_labels / 4, n_labels**2 / 200)
            full = frequent | (lengths > n_labels / 4)
    lengths[full] = n_labels
    starts = offsets(np.append(lengths, n_labels) if has_bias else lengths).astype(np.uint32)
    labels = np.arange(starts[-1], dtype=np.uint32) - np.repeat(starts[:-1], np.diff(starts))
    if not full.all():
        _list_pairs(rows, targets, by_label, np.where(full, n_labels, -1), starts.copy(), labels)
    return Layout(starts, labels)


@kernel
def _count(columns: Array, counts: Array) -> None:
    for column in columns:
        counts[column] += 1


@kernel
def _list_pairs(
    rows: Rows, targets: Array, by_label: Array, last_label: Array, cursors: Array, labels: Array
) -> None:
    """Advance a feature's cursor for each new label it meets; record them if there is room."""
    for example in by_label:
        label = targets[example]
        for entry in range(rows.starts[example], rows.starts[example + 1]):
            column = rows.columns[entry]
            if last_label[column] < label:
                last_label[column] = label
                if len(labels):
                    labels[cursors[column]] = label
                cursors[column] += 1


@kernel
def _fold(rows: Rows, common: Array, last_seen: Array, folded: Rows) -> int:
    """Subtract 1 from the `common` columns, which are those with `last_seen` >= 0."""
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
