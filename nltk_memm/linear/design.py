"""A training set in the form that the solvers want: which weights exist, and compact rows."""

from dataclasses import dataclass

import numpy as np

from ..compiled import Array, kernel
from .parts import Parts
from .sparse import Layout, Rows, offsets, value_at

_SMALL_TABLE = 250_000  # up to this many weights, every feature can afford every label


@dataclass(frozen=True)
class Design:
    """Example i is `rows[i]` plus the features of `base`, which all examples share.

    Solvers see one vector of parameters: the layout's weights, and then any bias of each label.
    """

    rows: Rows
    targets: Array  # uint32
    parts: Parts
    layout: Layout
    base: Rows  # one row
    has_bias: bool
    is_contrast: bool = False  # see the module `contrast`

    @property
    def n_labels(self) -> int:
        return self.parts.n_labels

    @property
    def bias(self) -> slice:
        """Where the bias is among the parameters. If there is none, this is empty."""
        return slice(len(self.layout.outputs), None)

    @classmethod
    def of(
        cls, rows: Rows, targets: Array, parts: Parts, layout: Layout, has_bias: bool
    ) -> "Design":
        """Store each row as its difference from the commonest row, where that is shorter.

        Dicts of `contains(word): False` shrink thirtyfold, and the model is unchanged.
        """
        n_columns = layout.n_features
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
        base = Rows(offsets(np.array([len(common)])), common)
        return cls(rows, targets, parts, layout, base, has_bias)


def count_columns(rows: Rows, n_columns: int) -> Array:
    """How many examples have each feature."""
    counts = np.zeros(n_columns, np.int64)
    _count(rows.columns, counts)
    return counts


def choose_layout(rows: Rows, targets: Array, n_columns: int, parts: Parts, fill: bool) -> Layout:
    """Give a weight to each (feature, output) pair that occurs.

    With `fill`, frequent features get every output, so that they can also count against one.
    """
    n_outputs = parts.n_outputs
    full = np.full(n_columns, fill and (n_outputs <= 2 or n_columns * n_outputs <= _SMALL_TABLE))
    lengths = np.zeros(n_columns, np.uint32)
    if not full.all():
        examples = _examples_by_output(targets, parts)
        _list_pairs(rows, examples, np.full(n_columns, -1), lengths, lengths[:0])
        if fill:
            frequent = count_columns(rows, n_columns) >= max(n_outputs / 4, n_outputs**2 / 200)
            full = frequent | (lengths > n_outputs / 4)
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
def _count(columns: Array, counts: Array) -> None:
    for column in columns:
        counts[column] += 1


@kernel
def _list_pairs(rows: Rows, examples: Rows, last: Array, cursors: Array, outputs: Array) -> None:
    """Advance a feature's cursor for each output it meets, and record it if `outputs` is not empty.

    `last` [feature] is the last output that the feature has met.
    """
    for output in range(len(examples.starts) - 1):
        for example in examples.columns[examples.starts[output] : examples.starts[output + 1]]:
            for entry in range(rows.starts[example], rows.starts[example + 1]):
                column = rows.columns[entry]
                if last[column] < output:
                    last[column] = output
                    if len(outputs):
                        outputs[cursors[column]] = output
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
