"""AdaGrad: stochastic descent in which each weight has its own shrinking step."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .compiled import Array, inline, kernel
from .objective import Objective
from .softmax import softmax
from .sparse import Layout, Rows, add_feature, copy, value_at

_STEP = 0.2
_FIRST_SQUARE = 0.01  # damps a weight's first updates
_NEGLIGIBLE = 0.01  # residuals below this cause no update
_BLOCK = 1 << 14  # examples between returns to Python, for Ctrl-C


class _State(NamedTuple):
    weights: Array
    squares: Array  # each weight's summed squared gradients
    base: Array  # the scores that all examples share, learnt as if they were one feature
    base_squares: Array
    losses: Array  # each example's, when it was last seen


def applies_to(objective: Objective) -> bool:
    """Features that were folded into the base can only move if a bias makes up for them."""
    return objective.design.has_bias or not len(objective.design.base.columns)


def epochs(objective: Objective, weights: Array, dropout: float) -> Iterator[tuple[Array, float]]:
    """After each pass over the data, yield the averaged weights and the pass's summed loss.

    Each feature of an example is hidden with probability `dropout`.
    """
    design, prior = objective.design, objective.prior
    rows, n_labels = design.rows, design.n_labels
    importance = objective.importance / (unit := objective.importance.mean())
    state = _State(
        weights.copy(),
        np.full(len(weights), _FIRST_SQUARE),
        objective.base_scores(weights),
        np.full(n_labels, _FIRST_SQUARE if design.has_bias else np.inf),
        np.full(rows.size, np.inf),
    )
    scratch = np.empty(n_labels), np.empty(n_labels, np.uint32)
    kept = np.empty(int(np.diff(rows.starts).max()) + 1, np.uint64)
    random = np.random.default_rng(0)
    average, epoch = weights, 0
    while True:
        epoch += 1
        order = random.permutation(rows.size)
        for first in range(0, len(order), _BLOCK):
            block, seed = order[first : first + _BLOCK], random.integers(1 << 62)
            _learn(
                rows,
                design.targets,
                importance,
                block,
                design.layout,
                state,
                dropout,
                seed,
                kept,
                *scratch,
            )
        # The prior takes one proximal step for each pass.
        rate = _STEP / unit / np.sqrt(state.squares)
        current = state.weights
        if prior.l1 is not None:
            current -= np.clip(current, -rate * prior.l1, rate * prior.l1)
        rate *= prior.precision
        current -= (current - prior.centre) * (rate / (1 + rate))
        if design.has_bias:
            current[-n_labels:] += state.base - objective.base_scores(current)
        # Later passes count for more. Averaging would undo L1's zeros.
        share = 2 / (epoch + 1) if prior.l1 is None else 1
        average = average + share * (current - average)
        yield average, unit * float(state.losses.sum())


@inline
def _update(weights: Array, squares: Array, place: int, gradient: float) -> None:
    squares[place] += gradient * gradient
    weights[place] -= _STEP * gradient / math.sqrt(squares[place])


@kernel
def _learn(
    rows: Rows,
    targets: Array,
    importance: Array,
    examples: Array,
    layout: Layout,
    state: _State,
    dropout: float,
    seed: int,
    kept: Array,
    residuals: Array,
    active: Array,
) -> None:
    boost, threshold = 1 / (1 - dropout), int(dropout * 65536)
    for example in examples:
        n_kept = 0
        for entry in range(rows.starts[example], rows.starts[example + 1]):
            seed = seed * 6364136223846793005 + 1442695040888963407  # Knuth's generator
            kept[n_kept] = entry
            n_kept += (seed >> 48) & 65535 >= threshold
        copy(state.base, residuals)
        for entry in kept[:n_kept]:
            value = boost * value_at(rows, entry)
            add_feature(layout, state.weights, rows.columns[entry], value, residuals)
        state.losses[example] = importance[example] * softmax(residuals, targets[example])
        residuals[targets[example]] -= 1
        n_active = 0
        for label in range(len(residuals)):
            active[n_active] = label
            matters = abs(residuals[label]) > _NEGLIGIBLE
            n_active += matters
            residuals[label] *= importance[example] * matters
        if not n_active:
            continue
        for label in active[:n_active]:
            _update(state.base, state.base_squares, label, residuals[label])
        for entry in kept[:n_kept]:
            column, value = rows.columns[entry], boost * value_at(rows, entry)
            start, end = layout.starts[column], layout.starts[column + np.uint32(1)]
            if end - start == len(residuals):
                for label in active[:n_active]:
                    _update(state.weights, state.squares, start + label, value * residuals[label])
            else:
                for place in range(start, end):
                    residual = residuals[layout.labels[place]]
                    if residual != 0:
                        _update(state.weights, state.squares, place, value * residual)
