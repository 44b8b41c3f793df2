"""Training on sparse magnitudes such as tf-idf, where most features are in just one example.

Under one Gaussian prior, the weights of an example's singletons end up in proportion to their
values. So they can be learnt as one feature, whose value is their length, and shared out
afterwards. The optimum is the same, and the solver has a third of the weights or fewer.
"""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from ..kernels import Array, kernel
from ..linear import Dataset, Layout, LinearModel, Parts, Rows, Training
from ..linear.sparse import offsets, value_at
from .options import Options
from .training import learn


def learn_sparse(
    rows: Rows,
    n_features: int,
    targets: Array,
    labels: Sequence[Hashable],
    options: Options,
    every_label: bool = False,
) -> tuple[LinearModel, Training]:
    """`learn` with a given sigma. With `every_label`, even rare features get a weight for each."""
    counts = rows.count_columns(n_features)
    # An L1 penalty would favour the largest singleton, so then none is merged.
    is_single = (counts == 1) & (not options.penalty.l1)
    sources = (np.cumsum(~is_single) - 1).astype(np.uint32)
    shares = np.ones(n_features)
    merged = Rows(
        np.zeros_like(rows.starts), np.empty_like(rows.columns), np.empty(len(rows.columns))
    )
    n_merged = _merge(rows, is_single, n_features - int(is_single.sum()), merged, sources, shares)
    used = merged.starts[-1]
    layout = None
    if every_label:
        outputs = np.tile(np.arange(len(labels), dtype=np.uint32), n_merged)
        layout = Layout(np.arange(n_merged + 1, dtype=np.uint32) * len(labels), outputs)
    merged = Rows(merged.starts, merged.columns[:used], merged.values[:used])
    parts = Parts.plain(len(labels))
    dataset = Dataset.of(merged, targets, n_features=n_merged, parts=parts, layout=layout)
    model, training = learn(dataset, labels, options)
    return _shared_out(model, sources, shares), training


def _shared_out(model: LinearModel, sources: Array, shares: Array) -> LinearModel:
    """The model in which feature f has `shares[f]` times the weights of feature `sources[f]`."""
    old = model.layout
    lengths = np.diff(old.starts)[sources]
    starts = offsets(lengths).astype(np.intp)
    places = np.arange(starts[-1]) + np.repeat(old.starts[sources] - starts[:-1], lengths)
    layout = Layout(starts.astype(np.uint32), old.outputs[places])
    weights = layout.spread(shares) * model.weights[places]
    return LinearModel(layout, weights, model.bias, model.parts)


@kernel
def _merge(
    rows: Rows, is_single: Array, next_column: int, merged: Rows, sources: Array, shares: Array
) -> int:
    """Fill `merged`, in which singletons count on from `next_column`, and return its width.

    `sources` [feature] gives the new columns. A singleton's is set here, and so is its share.
    """
    used = 0
    for example in range(len(rows.starts) - 1):
        start, end = rows.starts[example], rows.starts[example + 1]
        square, has_singletons = 0.0, False
        for entry in range(start, end):
            column, value = rows.columns[entry], value_at(rows, entry)
            if is_single[column]:
                square, has_singletons = square + value * value, True
            else:
                merged.columns[used], merged.values[used] = sources[column], value
                used += 1
        if has_singletons:
            length = math.sqrt(square)
            for entry in range(start, end):
                column = rows.columns[entry]
                if is_single[column]:
                    sources[column] = next_column
                    shares[column] = value_at(rows, entry) / length if length else 0.0
            merged.columns[used], merged.values[used] = next_column, length
            used += 1
            next_column += 1
        merged.starts[example + 1] = used
    return next_column
