"""AdaGrad: stochastic descent in which each weight has its own shrinking step."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from operator import call
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel, prefetch
from ..threads import run_all
from .mixing import mix
from .objective import Objective
from .parts import add_up, hand_down
from .simd import sum_rows
from .softmax import softmax
from .sparse import Layout, Rows, add_feature, prefetch_row, value_at

_REACH = 0.7  # the length of an example's first step, shared among its features
_FIRST_SQUARE = 0.01  # damps a weight's first updates
_NEGLIGIBLE = 0.01  # residuals below this cause no update
_REVIEW = 0.25  # the share of the examples that caused none that the next pass looks at
_NOISY_DROPOUT = 0.25  # from here, one run is noisy enough to be worth averaging with a second
_SEEDED = 1 << 14  # examples whose dropout has one seed
_BATCH = 100_000  # entries: they stay in cache, and Ctrl-C gets its turn


class _Pass(NamedTuple):
    rows: Rows
    targets: Array
    example_weights: Array
    layout: Layout
    n_outputs: int
    additions: Array  # see `Parts`
    step: float
    dropout: float


class _State(NamedTuple):
    weights: Array
    squares: Array  # each weight's summed squared gradients
    base: Array  # the scores that all examples share, learnt as if they were one feature
    base_squares: Array
    losses: Array  # each example's, when it was last seen
    zeros: Array  # [output]
    nodes: Array  # scratch: the scores, and then the residuals, of the outputs and labels
    active: Array  # scratch: the outputs whose residuals matter


class _Batch(NamedTuple):
    """Some examples in the order of learning, and where the weights of their features are."""

    examples: Array
    full_starts: Array  # [example + 1]: in `full`
    full: Array  # where a full row of weights starts, for each value of 1
    other_starts: Array  # [example + 1]: in `values`
    values: Array  # of the other features
    bounds: Array  # [2 * value]: where its weights start, and where they end

    @classmethod
    def empty(cls, examples: Array, n_entries: int) -> _Batch:
        full_starts, other_starts = np.zeros((2, len(examples) + 1), np.uint64)
        full, values = np.empty(n_entries, np.intp), np.empty(n_entries)
        bounds = np.empty(2 * n_entries, np.uint32)
        return cls(examples, full_starts, full, other_starts, values, bounds)


def epochs(objective: Objective, start: Array, dropout: float) -> Iterator[tuple[Array, float]]:
    """After each pass over the data, the averaged weights and the pass's summed loss.

    Each feature of an example is hidden with probability `dropout`. Where that makes a run noisy,
    two go side by side and are averaged, unless that would undo the zeros of an L1 penalty.
    """
    first, second = (_run(objective, start, dropout, seed) for seed in range(2))
    if dropout < _NOISY_DROPOUT or objective.l1 is not None:
        return first
    pairs = (run_all(next, [first, second]) for _ in count())
    return (((weights + others) / 2, loss) for (weights, loss), (others, _) in pairs)


def _run(
    objective: Objective, start: Array, dropout: float, seed: int
) -> Iterator[tuple[Array, float]]:
    data, unit = objective.data, objective.mean_weight
    rows, n_labels = data.rows, data.n_labels
    step = _REACH / math.sqrt(max(len(rows.columns) / rows.size, 4))
    # A label's score moves with each of its parts, so more parts take shorter steps.
    step /= np.mean(np.array(list(map(len, data.parts.members())))[data.targets]) ** 0.25
    example_weights, parts = objective.example_weights / unit, data.parts
    job = _Pass(
        rows,
        data.targets,
        example_weights,
        data.layout,
        parts.n_outputs,
        parts.additions,
        step,
        dropout,
    )
    state = _State(
        start.astype(np.float32),
        np.full(len(start), _FIRST_SQUARE, np.float32),
        data.base_scores(start).astype(np.float32),
        np.full(n_labels, _FIRST_SQUARE if data.has_bias else np.inf, np.float32),
        np.full(rows.size, np.inf),
        np.zeros(parts.n_outputs, np.float32),
        np.empty(parts.n_nodes, np.float32),
        np.empty(parts.n_nodes, np.uint32),
    )
    random, average = np.random.default_rng(seed), start
    for epoch in count(1):
        due = (state.losses > _NEGLIGIBLE) | (random.random(rows.size) < _REVIEW)
        order = random.permutation(np.flatnonzero(due))
        _make_pass(job, state, order, random)
        current = _apply_prior(objective, state, step / unit)
        if objective.l1 is None:  # averaging would undo its zeros
            current -= average
            current *= 2 / (epoch + 1)  # later passes count for more
            current += average
        average = current
        yield average, float((state.losses * objective.example_weights).sum())


def _make_pass(job: _Pass, state: _State, order: Array, random: np.random.Generator) -> None:
    """Steps must follow one another, but a second thread can fill the next batch meanwhile."""
    rows, learning = job.rows, list[Callable[[], None]]()
    for first in range(0, len(order), _SEEDED):
        seeded, seed = order[first : first + _SEEDED], int(random.integers(1 << 62))
        n_batches = min(_count_entries(rows, seeded) // _BATCH + 1, len(seeded))
        for examples in np.array_split(seeded, n_batches):
            batch = _Batch.empty(examples, _count_entries(rows, examples))
            run_all(call, [*learning, partial(_fill, job, seed, batch)])
            learning = [partial(_learn, job, state, batch)]
    run_all(call, learning)


def _count_entries(rows: Rows, examples: Array) -> int:
    return int((rows.starts[examples + 1] - rows.starts[examples]).sum())


def _apply_prior(objective: Objective, state: _State, step: float) -> Array:
    """Take one proximal step for the whole pass, and return a copy of the weights."""
    data, weights, bias = objective.data, state.weights, objective.data.bias

    def shrink(part: slice, squares: Array) -> None:
        l1 = np.empty(0) if objective.l1 is None else objective.l1[part]
        _shrink(weights[part], squares, objective.precision[part], objective.centre[part], l1, step)

    shrink(slice(bias.start), state.squares)
    current = weights.astype(float)
    if data.has_bias:
        weights[bias] += state.base - data.base_scores(current)
        shrink(bias, state.base_squares)
        current[bias] = weights[bias]
        state.base[:] = data.base_scores(current)
    return current


@kernel
def _shrink(
    weights: Array, squares: Array, precision: Array, centre: Array, l1: Array, step: float
) -> None:
    """weight = centre + (soft_threshold(weight, rate * l1) - centre) / (1 + rate * precision)

    All are [parameter], and rate = step / sqrt(squares). `l1` may be empty.
    """
    for place in range(len(weights)):
        weight, rate = weights[place], step / math.sqrt(squares[place])
        threshold = rate * l1[place] if len(l1) else 0.0
        distance = weight - min(max(weight, -threshold), threshold) - centre[place]
        weights[place] = centre[place] + distance / (1 + rate * precision[place])


@inline
def _update(weights: Array, squares: Array, place: Any, gradient: float, step: float) -> None:
    single = np.float32(gradient)
    squares[place] += single * single
    weights[place] -= np.float32(step) * single / np.sqrt(squares[place])


@kernel
def _learn(job: _Pass, state: _State, batch: _Batch) -> None:
    """One step for each example, in order (Duchi, Hazan and Singer, 2011).

    With g = (P(output) - [the target has it]) * value, each weight of the example's features takes

        squares += g * g;  weight -= step * g / sqrt(squares)
    """
    weights, squares, base, nodes = state.weights, state.squares, state.base, state.nodes
    layout = Layout(batch.bounds, job.layout.outputs)  # in which a batch's value i has column 2i
    by_output, by_label = nodes[: job.n_outputs], nodes[len(nodes) - len(base) :]
    boost = np.float32(1 / (1 - job.dropout))  # so that a score keeps its mean under dropout
    for number, example in enumerate(batch.examples):
        _look_ahead(job, state, batch, min(number + 1, len(batch.examples) - 1))
        full = batch.full[batch.full_starts[number] : batch.full_starts[number + 1]]
        first, stop = batch.other_starts[number], batch.other_starts[number + 1]

        sum_rows(state.zeros, weights, full, by_output)
        for other in range(first, stop):
            value: Any = np.float32(batch.values[other])
            add_feature(layout, weights, other + other, value, by_output)
        add_up(job.additions, nodes)
        for label in range(len(base)):
            by_label[label] = boost * by_label[label] + base[label]
        state.losses[example] = softmax(by_label, job.targets[example])
        if state.losses[example] <= _NEGLIGIBLE:  # then so is every residual
            continue
        by_label[job.targets[example]] -= 1

        weight = job.example_weights[example]
        for label in state.active[: _list_active(by_label, state.active)]:
            _update(base, state.base_squares, label, weight * by_label[label], job.step)
        hand_down(job.additions, nodes, len(base))
        for output in state.active[: _list_active(by_output, state.active)]:
            gradient = weight * boost * by_output[output]
            for start in full:
                _update(weights, squares, np.uint64(start + output), gradient, job.step)
        for other in range(first, stop):
            column, amount = other + other, weight * boost * batch.values[other]
            for place in range(layout.starts[column], layout.starts[column + np.uint32(1)]):
                residual = by_output[layout.outputs[place]]
                if abs(residual) > _NEGLIGIBLE:
                    _update(weights, squares, place, amount * residual, job.step)


@inline
def _look_ahead(job: _Pass, state: _State, batch: _Batch, number: int) -> None:
    """The order is random, so ask memory early for what an example will need."""
    prefetch(job.targets, batch.examples[number])
    prefetch(job.example_weights, batch.examples[number])
    for start in batch.full[batch.full_starts[number] : batch.full_starts[number + 1]]:
        prefetch(state.weights, start)
        prefetch(state.weights, start + job.n_outputs - 1)
    for other in range(batch.other_starts[number], batch.other_starts[number + 1]):
        prefetch(state.weights, batch.bounds[other + other])
        prefetch(state.squares, batch.bounds[other + other])
        prefetch(job.layout.outputs, batch.bounds[other + other])


@kernel
def _fill(job: _Pass, seed: int, batch: _Batch) -> None:
    """List the entries that escape dropout, with no branch to mispredict."""
    rows, starts, threshold = job.rows, job.layout.starts, int(job.dropout * 65536)
    n_full = n_others = 0
    for number, example in enumerate(batch.examples):
        prefetch_row(rows, batch.examples, number + 3)
        for entry in range(rows.starts[example], rows.starts[example + 1]):
            is_kept = threshold == 0 or mix(mix(seed, np.int64(entry)), 0) & 65535 >= threshold
            column, value = rows.columns[entry], value_at(rows, entry)
            start, end = starts[column], starts[column + np.uint32(1)]
            is_full = (end - start == job.n_outputs) & (value == 1)
            batch.full[np.uint64(n_full)], batch.values[np.uint64(n_others)] = start, value
            batch.bounds[np.uint64(2 * n_others)] = start
            batch.bounds[np.uint64(2 * n_others + 1)] = end
            n_full += is_kept & is_full
            n_others += is_kept & (not is_full)
        batch.full_starts[number + 1], batch.other_starts[number + 1] = n_full, n_others


@inline
def _list_active(residuals: Array, places: Array) -> int:
    """List the places of the residuals that are not negligible, and count them."""
    count = 0
    for place in range(len(residuals)):
        if abs(residuals[place]) > _NEGLIGIBLE:
            places[np.uint64(count)] = place
            count += 1
    return count
