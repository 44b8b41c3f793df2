"""Which (feature, output) pairs get a weight."""

import numpy as np

from ..kernels import Array, kernel
from .matrix import Matrix
from .parts import Parts
from .sparse import Layout, Rows, offsets

_SMALL_TABLE = 250_000  # up to this many weights, every feature can afford every label


def choose_layout(
    matrix: Matrix, counts: Array, targets: Array, parts: Parts, fill: bool
) -> Layout:
    """Give a weight to each (feature, output) pair that occurs.

    With `fill`, frequent features get every output, so that they can also count against one.
    Those of the dense block always do. `counts` [feature] says how many of the rows have it.
    """
    rows, n_features, n_outputs = matrix.sparse, len(counts), parts.n_outputs
    full = np.full(n_features, fill and (n_outputs <= 2 or n_features * n_outputs <= _SMALL_TABLE))
    lengths = np.zeros(n_features, np.uint32)
    if not full.all():
        examples = _examples_by_output(targets, parts)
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
        for example in examples.columns[examples.starts[output] : examples.starts[output + 1]]:
            for entry in range(rows.starts[example], rows.starts[example + 1]):
                column = rows.columns[entry]
                if last[column] < output:
                    last[column] = output
                    if len(outputs):
                        outputs[cursors[column]] = output
                    cursors[column] += 1
