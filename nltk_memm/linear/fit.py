"""The one trainer: from encoded examples to weights."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..compiled import Array
from . import contrast
from .design import Design, count_columns
from .objective import Objective, Prior
from .scaling import standardise
from .solve import Progress, Solution, Solver, solve
from .sparse import Layout, Rows

_BIAS_SIGMA = 30.0  # only to keep the bias of a label without examples finite
_FIRMNESS = 3.0  # weights already learnt get a prior this much narrower than new ones


@dataclass(frozen=True)
class Task:
    """What to learn."""

    rows: Rows
    targets: Array  # uint32
    n_labels: int
    layout: Layout
    has_bias: bool  # if so, it is the layout's last feature, and is not in `rows`
    importance: Array
    magnitudes: Array | None = None  # which features are real-valued
    initial: Array | None = None  # weights to start from, and to centre the prior on
    twins: Array | None = None  # which features come in pairs that say the same thing
    ties: Array | None = None  # see `TiedObjective`; each feature then has one weight


@dataclass(frozen=True)
class Penalty:
    sigma: float | Literal["auto"] = 1.0
    l1: float = 0.0
    raw: bool = False  # whether it applies to weights in the features' own units


class Training(NamedTuple):
    """How a model's training went."""

    algorithm: str
    sigma: float
    l1: float
    steps: int
    objective: float
    stop: str


def fit(task: Task, penalty: Penalty, solver: Solver, progress: Progress) -> tuple[Array, Training]:
    """The task's weights, in natural-log units."""
    rows, units = task.rows, None
    start = np.zeros(len(task.layout.labels)) if task.initial is None else task.initial
    strength = np.ones(len(start))  # of the prior, relative to 1 / sigma
    if task.magnitudes is not None and len(rows.values):
        rows, units = standardise(rows, task.layout, task.has_bias, task.ties)
        start = units.to_standard(start)
        strength = 1 / units.scale.clip(1e-50) if penalty.raw else _room_for_magnitudes(task, rows)
    if task.twins is not None and not penalty.raw:  # together they get one feature's room
        strength[task.twins[task.layout.columns()]] *= math.sqrt(2)
    if task.initial is not None and not penalty.raw:
        strength[task.initial != 0] *= _FIRMNESS
    design = Design.of(rows, task.targets, task.n_labels, task.layout, task.has_bias)
    if (
        task.initial is None
        and task.ties is None
        and contrast.applies_to(task.layout, task.n_labels)
    ):
        keep = contrast.differences(task.layout, task.has_bias)
        design = replace(design, layout=task.layout.only(keep)[0], is_contrast=True)
        start, strength = start[keep], strength[keep]
    path = _Path(task, design, start, strength, penalty.l1, solver, progress)
    if penalty.sigma == "auto":
        sigma, solution = path.search()
    else:
        sigma, solution = penalty.sigma, path.solve(penalty.sigma, task.importance, None)
    weights = (
        contrast.split(solution.weights, task.has_bias) if design.is_contrast else solution.weights
    )
    weights = units.to_raw(weights) if units else weights
    record = solution.steps, float(solution.objective), solution.stop
    return weights, Training(solver.algorithm, sigma, penalty.l1, *record)


def _room_for_magnitudes(task: Task, rows: Rows) -> Array:
    """A weaker prior for magnitudes that are few: each must then do the work of many words."""
    assert task.magnitudes is not None
    per_example = count_columns(rows, len(task.magnitudes))[task.magnitudes].sum() / rows.size
    strength = min(math.sqrt(max(per_example, 1)) / 8, 1)
    return np.where(task.magnitudes, strength, 1.0)[task.layout.columns()]


@dataclass(frozen=True)
class _Path:
    """The solutions of one task as sigma varies."""

    task: Task
    design: Design
    centre: Array
    strength: Array
    l1: float
    solver: Solver
    progress: Progress

    def solve(self, sigma: float, importance: Array, nearby: Solution | None) -> Solution:
        objective = Objective(self.design, importance, self._prior(sigma))
        start = nearby.weights if nearby else self.centre
        return solve(objective, start, self.solver, self.progress, self.task.ties, not nearby)

    def search(self) -> tuple[float, Solution]:
        """Double or halve sigma while the loss on a held-out fifth falls, then fit everything."""
        importance = self.task.importance
        held_out = np.random.default_rng(0).permutation(len(importance)) % 5 == 4
        rest = importance * ~held_out
        if not (rest.any() and importance[held_out].any()):
            return 1.0, self.solve(1.0, importance, None)
        judge = Objective(self.design, importance * held_out, self._prior(1.0))
        rough = replace(self, solver=replace(self.solver, tolerance=self.solver.tolerance or 3e-3))
        sigma, best = 1.0, rough.solve(1.0, rest, None)
        try:
            best_loss = judge.loss(best.weights)
            for factor in (2.0, 0.5):
                while 1 / 64 <= sigma * factor <= 64 and best.stop != "interrupted":
                    trial = rough.solve(sigma * factor, rest, best)
                    loss = judge.loss(trial.weights)
                    if loss >= 0.995 * best_loss and trial.stop != "interrupted":
                        break
                    sigma, best, best_loss = sigma * factor, trial, loss
                if sigma != 1:
                    break
        except KeyboardInterrupt:  # between solves, which catch their own
            best = best._replace(stop="interrupted")
        return sigma, best if best.stop == "interrupted" else self.solve(sigma, importance, best)

    def _prior(self, sigma: float) -> Prior:
        task = self.task
        shares = 1 if task.ties is None else 1 / np.bincount(task.ties)[task.ties]
        precision = (self.strength / sigma) ** 2 * shares
        if self.design.is_contrast:
            precision[: len(precision) - 2 * task.has_bias] /= 2
        l1 = self.strength * self.l1 * shares if self.l1 else None
        if l1 is not None and task.initial is not None:
            l1[task.initial != 0] = 0  # or all that the new examples do not mention would be lost
        if task.has_bias:
            # A model that continues keeps a firm bias, or labels absent this time would be lost.
            if task.initial is None and sigma < math.inf:
                precision[-task.n_labels :] = _BIAS_SIGMA**-2
            if l1 is not None:
                l1[-task.n_labels :] = 0
        return Prior(precision, self.centre, l1)
