"""AdaGrad: stochastic descent in which each weight has its own shrinking step."""

import math
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Array, inline, kernel, prefetch
from .objective import Objective, Prior
from .parts import add_up, hand_down
from .softmax import softmax
from .sparse import Layout, Rows, add_feature, value_at

_REACH = 0.7  # the length of an example's first step, shared among its features
_FIRST_SQUARE = 0.01  # damps a weight's first updates
_NEGLIGIBLE = 0.01  # residuals below this cause no update
_REVIEW = 0.25  # the share of the examples that caused none that the next pass looks at
_BLOCK = 1 << 14  # examples between returns to Python, for Ctrl-C


class _Pass(NamedTuple):
    rows: Rows
    targets: Array
    importance: Array
    layout: Layout
    additions: Array  # see `Parts`
    step: float
    dropout: float


class _State(NamedTuple):
    weights: Array
    squares: Array  # each weight's summed squared gradients
    base: Array  # the scores that all examples share, learnt as if they were one feature
    base_squares: Array
    losses: Array  # each example's, when it was last seen
    kept: Array  # scratch: the entries that escape dropout
    nodes: Array  # scratch: the scores, and then the residuals, of the outputs and labels
    active: Array  # scratch: the outputs whose residuals matter


def applies_to(objective: Objective) -> bool:
    """Features that were folded into the base can only move if a bias makes up for them."""
    return objective.design.has_bias or not len(objective.design.base.columns)


def epochs(objective: Objective, start: Array, dropout: float) -> Iterator[tuple[Array, float]]:
    """After each pass over the data, yield the averaged weights and the pass's summed loss.

    Each feature of an example is hidden with probability `dropout`.
    """
    design, unit = objective.design, objective.importance.mean()
    rows, n_labels = design.rows, design.n_labels
    step = _REACH / math.sqrt(max(len(rows.columns) / rows.size, 4))
    importance, parts = objective.importance / unit, design.parts
    job = _Pass(rows, design.targets, importance, design.layout, parts.additions, step, dropout)
    state = _State(
        start.astype(np.float32),
        np.full(len(start), _FIRST_SQUARE, np.float32),
        objective.base_scores(start).astype(np.float32),
        np.full(n_labels, _FIRST_SQUARE if design.has_bias else np.inf, np.float32),
        np.full(rows.size, np.inf),
        np.empty(int(np.diff(rows.starts).max()) + 1, np.uint64),
        np.empty(parts.n_nodes, np.float32),
        np.empty(parts.n_outputs, np.uint32),
    )
    random, average = np.random.default_rng(0), start
    for epoch in count(1):
        due = (state.losses > _NEGLIGIBLE) | (random.random(rows.size) < _REVIEW)
        order = random.permutation(np.flatnonzero(due))
        for first in range(0, len(order), _BLOCK):
            _learn(job, state, order[first : first + _BLOCK], int(random.integers(1 << 62)))
        current = _apply_prior(objective, state, step / unit)
        if objective.prior.l1 is None:  # averaging would undo its zeros
            current -= average
            current *= 2 / (epoch + 1)  # later passes count for more
            current += average
        average = current
        yield average, float((state.losses * objective.importance).sum())


def _apply_prior(objective: Objective, state: _State, step: float) -> Array:
    """Take one proximal step for the whole pass, and return a copy of the weights."""
    weights, (precision, centre, l1) = state.weights, objective.prior
    bias = objective.design.bias

    def shrink(part: slice, squares: Array) -> None:
        prior = Prior(precision[part], centre[part], centre[:0] if l1 is None else l1[part])
        _shrink(weights[part], squares, prior, step)

    shrink(slice(bias.start), state.squares)
    current = weights.astype(float)
    if objective.design.has_bias:
        weights[bias] += state.base - objective.base_scores(current)
        shrink(bias, state.base_squares)
        current[bias] = weights[bias]
        state.base[:] = objective.base_scores(current)
    return current


@kernel
def _shrink(weights: Array, squares: Array, prior: Prior, step: float) -> None:
    precision, centre, l1 = prior
    for place in range(len(weights)):
        weight, rate = weights[place], step / math.sqrt(squares[place])
        pull = rate * l1[place] if len(l1) else 0.0  # type: ignore[arg-type, index]
        distance = weight - min(max(weight, -pull), pull) - centre[place]
        weights[place] = centre[place] + distance / (1 + rate * precision[place])


@inline
def _update(weights: Array, squares: Array, place: int, gradient: float, step: float) -> None:
    single = np.float32(gradient)
    squares[place] += single * single
    weights[place] -= np.float32(step) * single / np.sqrt(squares[place])


@kernel
def _learn(job: _Pass, state: _State, examples: Array, seed: int) -> None:
    """One step for each example, in order (Duchi, Hazan and Singer, 2011).

    With g = (P(output) - [the target has it]) * value, each weight of the example's features takes

        squares += g * g;  weight -= step * g / sqrt(squares)
    """
    rows, targets, importance, layout, additions, step, dropout = job
    weights, squares, base, base_squares, losses, kept, nodes, active = state
    residuals, by_label = nodes[: len(active)], nodes[len(nodes) - len(base) :]
    boost, threshold = 1 / (1 - dropout), int(dropout * 65536)
    for number, example in enumerate(examples):
        upcoming = np.int64(rows.starts[examples[min(number + 2, len(examples) - 1)]])
        for entry in range(upcoming, upcoming + 48, 16):  # the order is random, so ask early
            prefetch(rows.columns, entry)
        n_kept = 0
        for entry in range(rows.starts[example], rows.starts[example + 1]):
            noise: Any = (seed + np.int64(entry)) * 0x5851F42D4C957F2D  # a hash of pass and entry
            kept[np.uint64(n_kept)] = entry
            n_kept += ((noise ^ noise >> 32) * 0x5851F42D4C957F2D >> 48) & 65535 >= threshold
        for entry in kept[:n_kept]:
            prefetch(weights, layout.starts[rows.columns[entry]])
        for output in range(len(residuals)):
            residuals[output] = 0
        for entry in kept[:n_kept]:
            value: Any = np.float32(boost * value_at(rows, entry))
            add_feature(layout, weights, rows.columns[entry], value, residuals)
        add_up(additions, nodes)
        for label in range(len(base)):
            by_label[label] += base[label]
        losses[example] = softmax(by_label, targets[example])
        by_label[targets[example]] -= 1
        for label in range(len(base)):
            if abs(by_label[label]) > _NEGLIGIBLE:
                _update(base, base_squares, label, by_label[label] * importance[example], step)
        hand_down(additions, nodes, len(base))
        n_active = 0
        for output in range(len(residuals)):
            active[n_active] = output
            matters = abs(residuals[output]) > _NEGLIGIBLE
            n_active += matters
            residuals[output] *= importance[example] * matters
        if not n_active:
            continue
        for entry in kept[:n_kept]:
            column, amount = rows.columns[entry], boost * value_at(rows, entry)
            start, end = layout.starts[column], layout.starts[column + np.uint32(1)]
            if end - start == len(residuals):
                for output in active[:n_active]:
                    _update(weights, squares, start + output, amount * residuals[output], step)
            else:
                for place in range(start, end):
                    residual = residuals[layout.outputs[place]]
                    if residual != 0:
                        _update(weights, squares, place, amount * residual, step)
