"""Preconditioned L-BFGS and nonlinear conjugate gradients: one loop, two choices of direction.

An L1 term is handled orthant by orthant, as in OWL-QN (Andrew and Gao, 2007).
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ..compiled import Array, kernel
from .objective import Preconditioner, Prior


class Problem(Protocol):
    @property
    def prior(self) -> Prior: ...
    def evaluate(self, weights: Array) -> tuple[float, Array]: ...
    def preconditioner(self, weights: Array) -> Preconditioner: ...


class Point(NamedTuple):
    weights: Array
    value: float
    gradient: Array  # of the smooth part
    slope: Array  # the same with the L1 term: the steepest way up


class LBFGS:
    """The two-loop recursion over the last few steps, which are kept in single precision."""

    flatness = 0.9  # a step must cut the slope along its line to this share

    def __init__(self) -> None:
        self._history: deque[tuple[Array, Array, float]] = deque(maxlen=6)
        self._scale = 1.0

    def direction(self, point: Point, precondition: Preconditioner) -> Array:
        vector = -point.slope
        shares = []
        for step, change, curvature in reversed(self._history):
            shares.append(dot(step, vector) / curvature)
            _add_multiple(change, -shares[-1], vector)
        vector = precondition(vector)
        vector *= self._scale
        for step, change, curvature in self._history:
            _add_multiple(step, shares.pop() - dot(change, vector) / curvature, vector)
        return vector

    def learn(self, old: Point, new: Point, precondition: Preconditioner) -> None:
        step, change = new.weights - old.weights, new.gradient - old.gradient
        if new.slope is not new.gradient:
            change[step == 0] = 0  # weights that L1 holds at zero say nothing of the others
        curvature = dot(step, change)
        if curvature > 1e-30:
            self._history.append((step.astype(np.float32), change.astype(np.float32), curvature))
            self._scale = curvature / dot(change, precondition(change))


class ConjugateGradients:
    """Polak-Ribiere directions, scaled by the curvature that the last step met."""

    flatness = 0.2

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

    def learn(self, old: Point, new: Point, precondition: Preconditioner) -> None:
        if self._last and (promised := dot(self._last[0], old.slope)) < 0:
            self._scale = dot(new.weights - old.weights, old.slope) / promised


Method = type[LBFGS] | type[ConjugateGradients]


def descend(problem: Problem, weights: Array, method: Method) -> Iterator[tuple[Array, float]]:
    """Yield the start, then ever better (weights, value), until no step improves on them."""
    point = _visit(problem, weights)
    yield point.weights, point.value
    steps, next_refresh = 0, 0
    directions, fresh = method(), True
    while True:
        if steps >= next_refresh:  # curvature changes most at first
            precondition, next_refresh = problem.preconditioner(point.weights), 3 * steps + 12
        direction = directions.direction(point, precondition)
        better = _line_search(problem, point, direction, directions.flatness)
        if better:
            yield better.weights, better.value
            directions.learn(point, better, precondition)
            point, steps, fresh = better, steps + 1, False
        elif fresh:
            return
        else:
            directions, fresh = method(), True


def _visit(problem: Problem, weights: Array) -> Point:
    value, gradient = problem.evaluate(weights)
    slope, l1 = gradient, problem.prior.l1
    if l1 is not None:
        slope = gradient + np.where(
            weights == 0, np.clip(-gradient, -l1, l1), np.sign(weights) * l1
        )
    return Point(weights, value, gradient, slope)


def _line_search(problem: Problem, start: Point, direction: Array, flatness: float) -> Point | None:
    """A point along `direction` that is low enough and, if a few tries find one, flat enough."""
    l1 = problem.prior.l1
    if l1 is not None:
        orthant = np.sign(np.where(start.weights == 0, -start.slope, start.weights)) * (l1 > 0)
        direction[(start.weights == 0) & (direction * start.slope >= 0)] = 0
    descent = dot(direction, start.slope)
    best, length = None, 1.0
    low, low_slope, high, high_slope = 0.0, descent, np.inf, np.inf
    for attempt in range(30 if descent < -1e-15 * start.value else 0):
        weights = start.weights.copy()
        _add_multiple(direction, length, weights)
        if l1 is not None:
            weights[weights * orthant < 0] = 0
        point = _visit(problem, weights)
        slope = dot(direction if l1 is None else direction * (weights != 0), point.slope)
        improved = point.value < min(start.value + 1e-4 * length * descent, (best or start).value)
        if improved:
            best = point
        if best and (abs(slope) <= -flatness * descent or attempt >= 3):
            break
        if improved and slope < 0:
            low, low_slope = length, slope
        else:
            high, high_slope = length, slope
        if high < np.inf:  # the secant's zero, kept away from the ends
            share = low_slope / (low_slope - high_slope) if high_slope > 0 else 0.3
            length = low + (high - low) * min(max(share, 0.05), 0.8)
        else:
            length *= descent / min(descent - slope, descent / 8)
    return best


# BLAS would do these two, but its threads fight ours and change the rounding.
@kernel
def dot(left: Array, right: Array) -> float:
    total = 0.0
    for place in range(len(left)):
        total += left[place] * right[place]
    return total


@kernel
def _add_multiple(vector: Array, factor: float, total: Array) -> None:
    for place in range(len(vector)):
        total[place] += factor * vector[place]
