"""Minimising an objective: the warm start, the stopping rule and the record of what happened."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..kernels import Array
from . import adagrad
from .descent import LBFGS, ConjugateGradients, Method, Point, descend, visit
from .objective import Objective, TrainingSet, dot
from .precondition import Preconditioner, least_curvature
from .reduce import Contrast

METHODS: dict[str, Method] = {"lbfgs": LBFGS, "cg": ConjugateGradients}

_LOOSEST = 3e-3  # tolerance: it leaves the held-out log loss within about 1% of the optimum's
_TIGHTEST = 1e-11  # near the rounding error of a sum of losses
_FEW_FEATURES = 64  # so few that many examples are alike
_SLACK = 6  # the bound on what is left to gain is rarely within this factor of the truth
_NARROW = 250  # features: so few that their covariance costs only a few steps
_MAX_STEPS = 1000
_WARM_EPOCHS = 4  # of AdaGrad. Each saves more than it costs, as it skips the examples learnt
_WARM_STEPS = 7  # stand in for those where AdaGrad is not used


@dataclass(frozen=True)
class Solver:
    algorithm: str = "lbfgs"  # a key of METHODS, or "adagrad"
    max_iter: int | None = None  # steps after the warm start, or AdaGrad's passes
    tolerance: float | None = None  # the share of the loss that may be left to gain
    dropout: float = 0.0  # for AdaGrad

    @property
    def is_adagrad(self) -> bool:
        return self.algorithm == "adagrad"


class Solution(NamedTuple):
    weights: Array
    objective: float
    steps: int
    stop: str  # "converged", "max_iter", "stalled", "levelled off" or "interrupted"


def solve(objective: Objective, solver: Solver, nearby: Array | None = None) -> Iterator[Solution]:
    """Yield each step from the prior's centre. The last one has the reason for stopping.

    The weights of a `nearby` problem take the place of the warm start.
    """
    if not solver.is_adagrad:
        return _descent(objective, solver, nearby)
    if not _suits_adagrad(objective.data):
        raise ValueError("adagrad cannot train this encoding: use 'lbfgs' or 'cg'")
    return _passes(objective, objective.centre if nearby is None else nearby, solver)


def verified(objective: Objective, solution: Solution) -> Solution:
    """With its true value, which AdaGrad only estimates; or the start, if that is better."""
    value, at_start = objective.value(solution.weights), objective.value(objective.centre)
    if value <= at_start:
        return solution._replace(objective=value)
    return solution._replace(weights=objective.centre, objective=at_start)


def _suits_adagrad(data: TrainingSet) -> bool:
    """Features that were folded into the base can only move if a bias makes up for them."""
    return data.ties is None and (data.has_bias or not len(data.base.columns))


def _gains_by_adagrad(data: TrainingSet) -> bool:
    """It does not see the block. With two labels and no values, a pass costs too many steps."""
    is_sparse = len(data.rows.columns) > data.dense.size
    return is_sparse and (len(data.rows.values) > 0 or not isinstance(data, Contrast))


def _descent(objective: Objective, solver: Solver, nearby: Array | None) -> Iterator[Solution]:
    """Yield each step of L-BFGS or CG."""
    data, start = objective.data, objective.centre
    limit = _MAX_STEPS if solver.max_iter is None else solver.max_iter
    tolerance = _default_tolerance(data) if solver.tolerance is None else solver.tolerance
    # With many labels a step mostly waits for weights, and a loose tolerance needs few digits.
    if tolerance >= 1e-3 and data.parts.n_outputs >= 10 and len(start) > 100_000:
        objective = replace(objective, dtype=np.float32)

    weights, uncounted = start, 0
    if nearby is not None:
        weights = nearby
    elif _suits_adagrad(data) and _gains_by_adagrad(data):
        for weights, loss in islice(adagrad.epochs(objective, start, 0.0), _WARM_EPOCHS):
            yield Solution(weights, loss, 0, "max_iter")
        weights = start + objective.project(weights - start)
    else:
        uncounted = _WARM_STEPS
    point = visit(objective, weights)
    if weights is not start and not point.value < objective.value(start):  # it diverged
        point = visit(objective, start)

    least = least_curvature(objective)
    iterates = descend(objective, point, METHODS[solver.algorithm])
    for step, (point, precondition) in enumerate(iterates, -uncounted):
        is_near = _is_near_optimum(objective, least, point, precondition, tolerance)
        stop = "converged" if is_near else "max_iter"
        yield (solution := Solution(point.weights, point.value, max(step, 0), stop))
        if is_near or step >= limit:
            return
    # No step helps. A tight tolerance may be beyond the arithmetic, but the loosest is not.
    is_near = _is_near_optimum(objective, least, point, precondition, _LOOSEST)
    yield solution._replace(stop="converged" if is_near else "stalled")


def _passes(objective: Objective, start: Array, solver: Solver) -> Iterator[Solution]:
    """Yield each pass of AdaGrad, which has no test of convergence, until its loss levels off."""
    data = objective.data
    # Small data can afford many passes, and needs them, as each holds few updates.
    limit = min(max(6, 4_000_000 // (data.n_entries + 1)), 300)
    limit = limit if solver.max_iter is None else solver.max_iter
    tolerance = _tolerance_for_size(data) if solver.tolerance is None else solver.tolerance
    recent = deque([np.inf], maxlen=3)
    for step, (weights, loss) in enumerate(adagrad.epochs(objective, start, solver.dropout), 1):
        recent.append(loss)
        is_level = max(recent) - min(recent) <= 2 * tolerance * loss
        yield Solution(weights, loss, step, "levelled off" if is_level else "max_iter")
        if is_level or step >= limit:
            return


def _is_near_optimum(
    objective: Objective, least: Array, point: Point, precondition: Preconditioner, tolerance: float
) -> bool:
    """Whether what is left to gain is within the tolerance, both by a bound and by an estimate.

    Small steps do not show that: correlated features cause them too. But if the Hessian is at least
    the diagonal D, `least`, a gradient g leaves at most g' D^-1 g / 2 to gain. The estimate has the
    preconditioner for D^-1.
    """
    loss, slope = point.value - objective.penalty(point.weights), point.slope
    # A loss near 0 can always be halved again, to no purpose.
    allowed = tolerance * (loss + 1e-3 * objective.mean_weight)
    bound = dot(slope, slope / least) / 2
    return bound <= _SLACK * allowed and dot(slope, precondition(slope)) / 2 <= allowed


def _default_tolerance(data: TrainingSet) -> float:
    # With two labels and only a dense block, the preconditioner is exact, and digits are cheap.
    if isinstance(data, Contrast) and not len(data.rows.columns) and data.dense.shape[1] <= _NARROW:
        return _TIGHTEST
    # Where many examples are alike, one near tie may decide them all.
    are_empty = np.diff(data.rows.starts) == 0
    if data.layout.n_features <= _FEW_FEATURES or (not data.dense.size and are_empty.mean() > 0.1):
        return min(_tolerance_for_size(data), 1e-8)
    # Magnitudes extrapolate, so that a small error in a weight can be a large one in a score.
    is_dense = data.dense.size > len(data.rows.columns) / 10
    return min(_tolerance_for_size(data), _LOOSEST / 50 if is_dense else _LOOSEST)


def _tolerance_for_size(data: TrainingSet) -> float:
    """Small problems are solved exactly; large ones until the rest is far below sampling noise."""
    return min(max(1e-3 * (data.n_entries / 50_000) ** 2, _TIGHTEST), _LOOSEST)
