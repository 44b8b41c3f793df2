"""Two labels: only the difference between a feature's two weights matters, so only that is learnt.

A prior centred on zero splits the difference d evenly, as -d / 2 and d / 2.
The bias is learnt as a pair, like the other scores that all examples share.
"""

import numpy as np

from ..compiled import Array, kernel
from .sparse import Layout, Rows, value_at


def applies_to(layout: Layout, n_labels: int) -> bool:
    return n_labels == 2 and len(layout.labels) == 2 * (len(layout.starts) - 1)


def differences(layout: Layout, has_bias: bool) -> Array:
    """Which of the layout's weights remain, to hold the differences: those of the second label."""
    keep = layout.labels == 1
    keep[len(keep) - 2 * has_bias :] = True
    return keep


def split(weights: Array, has_bias: bool) -> Array:
    features, bias = np.split(weights, [len(weights) - 2 * has_bias])
    return np.outer(np.append(features, np.diff(bias)), [-0.5, 0.5]).ravel()


@kernel
def gather(
    rows: Rows, first: int, layout: Layout, weights: Array, base: Array, scores: Array
) -> None:
    """As `sparse.gather`, where feature f has just `weights[f]`."""
    for index in range(len(scores)):
        score = base[1]
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            score += value_at(rows, entry) * weights[rows.columns[entry]]
        scores[index, 0], scores[index, 1] = base[0], score


@kernel
def scatter(rows: Rows, first: int, layout: Layout, amounts: Array, totals: Array) -> None:
    """As `sparse.scatter`, where feature f has just `totals[f]`."""
    for index in range(len(amounts)):
        amount = amounts[index, 1]
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            totals[rows.columns[entry]] += value_at(rows, entry) * amount
