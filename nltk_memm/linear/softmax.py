"""From scores to probabilities."""

import math

import numpy as np

from ..kernels import Array, inline, kernel
from .simd import maximum
from .sparse import Layout, add_feature

LN2 = math.log(2)


@inline
def _exp(x: float) -> float:
    """exp(x) for x <= 0, to within 1e-13. Unlike the C library's, it vectorises."""
    y = (x if x > -60.0 else -60.0) * (1 / 256)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(8):
        y *= y
    return y


@inline
def largest(scores: Array) -> float:
    top = scores[0]
    for label in range(np.uint32(len(scores))):
        top = maximum(top, scores[label])
    return top


@inline
def only_one_reaching(scores: Array, floor: float) -> int:
    """The label whose score reaches `floor`, or -1 if there are none or several."""
    count, total = 0, 0
    for label in range(len(scores)):
        reaches = scores[label] >= floor
        count += reaches
        total += label if reaches else 0
    return total if count == 1 else -1


@inline
def softmax(scores: Array, target: int) -> float:
    """Turn natural-log scores into probabilities, and return -log P(target)."""
    top = largest(scores)
    shortfall = top - scores[target]
    total = 0.0
    for label in range(len(scores)):
        scores[label] = _exp(scores[label] - top)
        total += scores[label]
    share = 1 / total
    for label in range(len(scores)):
        scores[label] *= share
    return shortfall + math.log(total)


@inline
def normalise(scores: Array) -> float:
    """Turn base-2 scores into base-2 log probabilities, and return the largest."""
    top = largest(scores)
    if math.isinf(top):  # the labels that reach it share all the probability
        for label in range(len(scores)):
            scores[label] = 0.0 if scores[label] == top else -np.inf
        top = 0.0
    total = 0.0
    for label in range(len(scores)):
        scores[label] -= top
        total += _exp(scores[label] * LN2)
    excess = math.log2(total)
    for label in range(len(scores)):
        scores[label] -= excess
    return -excess


@kernel
def softmax_rows(
    scores: Array,
    flat: Array,
    base: Array,
    targets: Array,
    example_weights: Array,
    curvature: bool,
    losses: Array,
    totals: Array,
) -> None:
    """Replace `scores` [example, label] by the derivatives of the weighted loss.

    With P = softmax(scores + base), losses [example] = -log P(target), and c the example's
    weight, the derivatives are c (P - [label is the target]), or with `curvature` c P (1 - P).
    Their sum for each label is added to `totals`. `flat` is `scores.ravel()`.
    """
    for example in range(len(scores)):
        row = scores[example]
        for label in range(len(row)):
            row[label] += base[label]
        top = largest(row)
        losses[example] = top - row[targets[example]]
        for label in range(len(row)):
            row[label] -= top
    for place in range(len(flat)):  # one long loop vectorises far better than many short ones
        flat[place] = _exp(flat[place])
    for example in range(len(scores)):
        row, weight, total = scores[example], example_weights[example], 0.0
        for label in range(len(row)):
            total += row[label]
        losses[example] += math.log(total)
        share = 1 / total
        if curvature:
            for label in range(len(row)):
                row[label] *= (total - row[label]) * share
        else:
            row[targets[example]] -= total
        for label in range(len(row)):
            row[label] *= weight * share
            totals[label] += row[label]


@inline
def _best(scores: Array, preference: Array) -> int:
    top = largest(scores)
    for label in preference:
        if scores[label] == top:
            return label
    return preference[0]


@kernel
def rank(scores: Array, preference: Array, best: Array) -> None:
    """best [example] = the top label of scores [example, label]; of equals, the first `preference`.

    The scores become base-2 log probabilities.
    """
    for example in range(len(scores)):
        normalise(scores[example])
        best[example] = _best(scores[example], preference)


@kernel
def rank_one(
    columns: Array,
    starts: Array,
    outputs: Array,
    weights: Array,
    bias: Array,
    scores: Array,
    preference: Array,
) -> int:
    """Add one example's features to `scores`, and rank them. Named tuples would cost more."""
    for column in columns:
        add_feature(Layout(starts, outputs), weights, column, 1.0, scores)
    for label in range(len(scores)):
        scores[label] += bias[label]
    normalise(scores)
    return _best(scores, preference)
