"""Two labels: only the difference between a feature's two weights matters, so only that is learnt.

A prior centred on zero splits the difference d evenly, as -d / 2 and d / 2.
The bias is learnt as a pair, like the other scores that all examples share.
"""

import numpy as np

from ..kernels import Array, kernel
from .parts import Parts
from .sparse import Layout, Rows, value_at


def applies_to(layout: Layout, parts: Parts) -> bool:
    return parts.n_nodes == 2 and len(layout.outputs) == 2 * layout.n_features


def layout_of_differences(layout: Layout) -> Layout:
    """Each feature keeps the weight of the second label, to hold the difference."""
    return Layout(layout.starts // 2, layout.outputs[1::2].copy())


def split(differences: Array) -> Array:
    """Two weights for each difference."""
    return np.outer(differences, [-0.5, 0.5]).ravel()


@kernel
def gather(rows: Rows, first: int, layout: Layout, weights: Array, scores: Array) -> None:
    """As `sparse.gather`, where feature f has just `weights[f]`."""
    for index in range(len(scores)):
        score = 0.0
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            score += value_at(rows, entry) * weights[rows.columns[entry]]
        scores[index, 1] += score


@kernel
def scatter(rows: Rows, first: int, layout: Layout, amounts: Array, totals: Array) -> None:
    """As `sparse.scatter`, where feature f has just `totals[f]`."""
    for index in range(len(amounts)):
        amount = amounts[index, 1]
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            totals[rows.columns[entry]] += value_at(rows, entry) * amount
