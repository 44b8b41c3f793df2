"""Preconditioned L-BFGS and nonlinear conjugate gradients: one loop, two choices of direction.

An L1 term is handled orthant by orthant, as in OWL-QN (Andrew and Gao, 2007).
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..kernels import Array, kernel
from .objective import Objective, dot
from .precondition import Preconditioner, preconditioner

_MEMORY = 6  # steps that L-BFGS remembers: more save fewer steps than they cost
_SUFFICIENT = 1e-4  # Armijo's rule: a step must gain this share of what the slope promised
_PATIENT = 30  # the most steps between preconditioners, which each cost two to five
_TRIES = 30  # of a line search. Each shortens the step severalfold, so the last is negligible
_FUSSY_TRIES = 4  # after these, any step that gains enough will do


class Point(NamedTuple):
    weights: Array
    value: float
    gradient: Array  # of the smooth part
    slope: Array  # the same with the L1 term: the steepest way up


class LBFGS:
    """The two-loop recursion (Nocedal, 1980). Past steps are kept in single precision."""

    flatness = 0.9  # a step must cut the slope along its line to this share

    def __init__(self) -> None:
        self._history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
        self._last_change = np.empty(0)

    def direction(self, point: Point, precondition: Preconditioner) -> Array:
        vector = -point.slope
        shares = []
        for step, change, curvature in reversed(self._history):
            shares.append(dot(step, vector) / curvature)
            _add_multiple(change, -shares[-1], vector)
        vector = precondition(vector)
        if self._history:  # scale the preconditioner to the curvature that the last step met
            *_, curvature = self._history[-1]
            vector *= curvature / max(
                dot(self._last_change, precondition(self._last_change)), 1e-300
            )
        for step, change, curvature in self._history:
            _add_multiple(step, shares.pop() - dot(change, vector) / curvature, vector)
        return vector

    def learn(self, old: Point, new: Point) -> None:
        step, change = new.weights - old.weights, new.gradient - old.gradient
        if new.slope is not new.gradient:
            change[step == 0] = 0  # weights that L1 holds at zero say nothing of the others
        curvature = dot(step, change)
        if curvature > 1e-30:
            self._history.append((step.astype(np.float32), change.astype(np.float32), curvature))
            self._last_change = change


class ConjugateGradients:
    """Polak-Ribiere directions, scaled by the curvature that the last step met."""

    flatness = 0.2  # conjugacy needs each line to be searched nearly to its lowest point

    def __init__(self) -> None:
        self._last: tuple[Array, Array, float] | None = None
        self._scale = 1.0

    def direction(self, point: Point, precondition: Preconditioner) -> Array:
        vector = -precondition(point.slope)
        norm = -dot(vector, point.slope)
        if self._last:
            last_vector, last_slope, last_norm = self._last
            if point.slope is not point.gradient:
                last_vector[point.weights == 0] = 0  # L1 stopped these
            vector += max(0.0, (norm + dot(vector, last_slope)) / last_norm) * last_vector
        self._last = (vector, point.slope, norm) if norm > 0 else None
        return self._scale * vector

    def learn(self, old: Point, new: Point) -> None:
        if self._last and (promised := dot(self._last[0], old.slope)) < 0:
            self._scale = dot(new.weights - old.weights, old.slope) / promised


Method = type[LBFGS] | type[ConjugateGradients]


def visit(objective: Objective, weights: Array) -> Point:
    value, gradient = objective.evaluate(weights)
    slope, l1 = gradient, objective.l1
    if l1 is not None:
        slope = gradient + np.where(
            weights == 0, np.clip(-gradient, -l1, l1), np.sign(weights) * l1
        )
    return Point(weights, value, gradient, slope)


def descend(
    objective: Objective, point: Point, method: Method
) -> Iterator[tuple[Point, Preconditioner]]:
    """Yield the start, then ever better points, until no step improves on them."""
    directions, is_fresh = method(), True
    precondition = preconditioner(objective, point.weights, False)
    steps, refreshed_at, refreshed_value = 0, 0, point.value
    yield point, precondition
    while True:
        direction = objective.project(directions.direction(point, precondition))
        better = _line_search(objective, point, direction, directions.flatness)
        if better:
            directions.learn(point, better)
            point, steps, is_fresh = better, steps + 1, False
        elif is_fresh:
            return
        else:
            directions, is_fresh = method(), True
        # Curvature changes most at first, and wherever the value still falls fast.
        patience = min(2 * refreshed_at + 12, _PATIENT)
        if is_fresh or steps >= refreshed_at + patience or point.value < refreshed_value / 4:
            precondition = preconditioner(objective, point.weights, steps > _PATIENT)
            refreshed_at, refreshed_value = steps, point.value
        if better:
            yield point, precondition


class _Try(NamedTuple):
    length: float
    value: float
    slope: float


def _line_search(
    objective: Objective, start: Point, direction: Array, flatness: float
) -> Point | None:
    """A point along `direction` that is low enough and, if a few tries find one, flat enough."""
    l1 = objective.l1
    if l1 is not None:
        orthant = np.sign(np.where(start.weights == 0, -start.slope, start.weights)) * (l1 > 0)
        direction[(start.weights == 0) & (direction * start.slope >= 0)] = 0
    descent = dot(direction, start.slope)
    best, length = None, 1.0
    low, high = _Try(0.0, start.value, descent), None
    for attempt in range(1, _TRIES + 1):
        if not length * descent < -1e-15 * start.value:  # any gain would be lost in rounding
            break
        weights = start.weights.copy()
        _add_multiple(direction, length, weights)
        if l1 is not None:
            weights[weights * orthant < 0] = 0
        point = visit(objective, weights)
        slope = dot(direction if l1 is None else direction * (weights != 0), point.slope)
        to_beat = min(start.value + _SUFFICIENT * length * descent, (best or start).value)
        improved = point.value < to_beat
        if improved:
            best = point
        if best and (abs(slope) <= -flatness * descent or attempt >= _FUSSY_TRIES):
            break
        if improved and slope < 0:
            low = _Try(length, point.value, slope)
        else:
            high = _Try(length, point.value, slope)
        if high:
            length = _between(low, high)
        else:  # where the slope would reach zero, but at most eight times as far
            length *= descent / min(descent - slope, descent / 8)
    return best


def _between(low: _Try, high: _Try) -> float:
    """A guess at the length of the lowest point, kept away from the two ends."""
    width, share = high.length - low.length, 0.3
    if high.slope > 0:
        share = low.slope / (low.slope - high.slope)  # right for a parabola
        if high.value > low.value:  # an outlier's loss has a corner, where the tangents meet
            corner = ((high.value - low.value) / width - high.slope) / (low.slope - high.slope)
            share = min(share, corner)
    return low.length + width * min(max(share, 0.05), 0.8)


@kernel
def _add_multiple(vector: Array, factor: float, total: Array) -> None:
    """total += factor * vector"""
    for place in range(len(vector)):
        total[place] += factor * vector[place]
