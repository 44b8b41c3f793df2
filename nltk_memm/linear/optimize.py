"""Minimising an objective: the warm start, the stopping rule and the record of what happened."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..kernels import Array, kernel
from . import adagrad
from .descent import (
    LBFGS,
    ConjugateGradients,
    Method,
    Point,
    Preconditioner,
    Problem,
    descend,
    visit,
)
from .objective import Objective, TrainingSet, dot
from .precondition import least_curvature, preconditioner
from .reduce import Contrast, Tied

METHODS: dict[str, Method] = {"lbfgs": LBFGS, "cg": ConjugateGradients}

_LOOSEST = 3e-3  # tolerance: it leaves the held-out log loss within about 1% of the optimum's
_TIGHTEST = 1e-11  # near the rounding error of a sum of losses
_FEW_FEATURES = 64  # so few that many examples are alike
_SLACK = 6  # the bound on what is left to gain is rarely within this factor of the truth
_MOST_FOR_NEWTON = 250  # features: so few that their Hessian costs only a few steps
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
    return not isinstance(data, Tied) and (data.has_bias or not len(data.base.columns))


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
    problem = _problem(objective)

    weights, uncounted = start, 0
    if nearby is not None:
        weights = nearby
    elif _suits_adagrad(data) and _gains_by_adagrad(data):
        for weights, loss in islice(adagrad.epochs(objective, start, 0.0), _WARM_EPOCHS):
            yield Solution(weights, loss, 0, "max_iter")
        problem.project(step_taken := weights - start)
        weights = start + step_taken
    else:
        uncounted = _WARM_STEPS
    point = visit(problem, problem.from_parameters(weights))
    if weights is not start and not point.value < objective.value(start):  # it diverged
        point = visit(problem, problem.from_parameters(start))

    iterates = descend(problem, point, METHODS[solver.algorithm])
    for step, (point, precondition) in enumerate(iterates, -uncounted):
        weights = problem.to_parameters(point.weights)
        solution = Solution(weights, point.value, max(step, 0), "max_iter")
        loss = point.value - objective.penalty(weights)
        is_within = partial(_is_near_optimum, objective, loss, problem, point, precondition)
        if is_within(tolerance):
            yield solution._replace(stop="converged")
            return
        yield solution
        if step >= limit:
            return
    # No step helps. A tight tolerance may be beyond the arithmetic, but the loosest is not.
    yield solution._replace(stop="converged" if is_within(_LOOSEST) else "stalled")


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


def _problem(objective: Objective) -> Problem:
    data, l1 = objective.data, objective.l1
    # Adding the same to a feature's weight for every label changes no probability, so under a
    # Gaussian prior the optimum has none of that. The preconditioner does not know it. With an
    # L1 penalty, this holds for the bias alone.
    rows = data.full_rows if l1 is None else data.full_rows[data.full_rows == data.bias.start]
    problem = Problem(
        objective.evaluate,
        partial(preconditioner, objective),
        least_curvature(objective),
        l1,
        is_newton=_is_newton(data),
        project=partial(_centre_rows, rows, data.n_labels),
    )
    return data.over_shared_weights(problem) if isinstance(data, Tied) else problem


def _is_newton(data: TrainingSet) -> bool:
    """With two labels and only a dense block, the preconditioner leaves nothing out."""
    is_small = 0 < data.dense.shape[1] <= _MOST_FOR_NEWTON
    return isinstance(data, Contrast) and is_small and not len(data.rows.columns)


@kernel
def _centre_rows(starts: Array, width: int, vector: Array) -> None:
    """From each vector[start : start + width], subtract its mean."""
    for start in starts:
        row, mean = vector[start : start + width], 0.0
        for place in range(np.uint32(width)):
            mean += row[place]
        mean /= width
        for place in range(np.uint32(width)):
            row[place] -= mean


def _is_near_optimum(
    objective: Objective,
    loss: float,
    problem: Problem,
    point: Point,
    precondition: Preconditioner,
    tolerance: float,
) -> bool:
    """Whether what is left to gain is within the tolerance, both by a bound and by an estimate.

    Small steps do not show that: correlated features cause them too. But if the Hessian is at least
    D, a gradient g leaves at most g' D^-1 g / 2 to gain. The estimate has the preconditioner for
    D^-1.
    """
    # A loss near 0 can always be halved again, to no purpose.
    allowed = tolerance * (loss + 1e-3 * objective.mean_weight)
    slope = point.slope
    bound = dot(slope, slope / problem.least_curvature) / 2
    return bound <= _SLACK * allowed and dot(slope, precondition(slope)) / 2 <= allowed


def _default_tolerance(data: TrainingSet) -> float:
    if _is_newton(data):  # each step then doubles the number of right digits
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
