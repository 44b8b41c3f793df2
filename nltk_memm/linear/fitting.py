"""The one trainer: from encoded examples to weights."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..compiled import Array
from . import contrast
from .design import Design, choose_layout, count_columns
from .model import LinearModel
from .objective import Objective, Prior
from .parts import Parts
from .scaling import standardise
from .softmax import LN2
from .solve import Progress, Solution, Solver, solve
from .sparse import Layout, Rows, as_rows

_BIAS_SIGMA = 30.0  # only to keep the bias of a label without examples finite
_FIRMNESS = 3.0  # weights already learnt get a prior this much narrower than new ones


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


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `fit`, with the best model so far."""

    def __init__(self, model: LinearModel, training: Training) -> None:
        self.model, self.training = model, training


def fit(
    X: Any,
    y: Array,
    *,
    n_features: int | None = None,
    parts: Parts | None = None,
    example_weights: Array | None = None,
    penalty: Penalty = Penalty(),
    solver: Solver = Solver(),  # noqa: B008
    bias: bool = True,
    fill: bool = True,
    layout: Layout | None = None,
    magnitudes: Array | None = None,
    twins: Array | None = None,
    ties: Array | None = None,
    initial: LinearModel | None = None,
    progress: Progress = lambda objective: None,
) -> tuple[LinearModel, Training]:
    """Learn the label numbers `y` [example] from `X` [example, feature].

    :param X: a dense or SciPy matrix; or `Rows`, with `n_features` or a `layout`.
    :param parts: the labels. By default they are plain, and as many as `y` needs.
    :param fill: whether frequent features get a weight for every output, seen with them or not.
    :param layout: exactly which weights there are, in place of that rule.
    :param magnitudes: which features are real-valued. By default, those with a value other than 1.
    :param twins: which features come in pairs that say the same thing.
    :param ties: see `TiedObjective`. Each feature then has one weight.
    :param initial: a model of the first features and labels, to start from and to stay near.
    """
    rows, targets = as_rows(X), np.asarray(y, np.uint32)
    parts = parts or Parts.plain(int(targets.max()) + 1)
    importance = np.ones(len(targets)) if example_weights is None else example_weights
    if layout is None:
        n_features = np.shape(X)[1] if n_features is None else n_features
        layout = choose_layout(rows, targets, n_features, parts, fill)
    start, start_bias = np.zeros(len(layout.outputs)), np.zeros(parts.n_labels)
    if initial:
        layout, start = _with_initial(layout, parts, initial)
        start_bias[: len(initial.bias)] = _natural(initial.bias)
    is_old, units = start != 0, None
    strength = np.ones(len(start))  # of the prior, relative to 1 / sigma
    if len(rows.values):
        if magnitudes is None:
            magnitudes = np.bincount(rows.columns, rows.values != 1, layout.n_features) > 0
        rows, units = standardise(rows, layout, parts, bias, ties)
        start, start_bias = units.to_standard(start, start_bias)
        if penalty.raw:
            strength = 1 / units.scale.clip(1e-50)
        else:
            strength = _room_for_magnitudes(magnitudes, rows)[layout.columns()]
    if twins is not None and not penalty.raw:  # together they get one feature's room
        strength[twins[layout.columns()]] *= math.sqrt(2)
    bias_strength = np.ones(parts.n_labels)
    if initial and not penalty.raw:
        strength[is_old] *= _FIRMNESS
        bias_strength[: len(initial.bias)][initial.bias != 0] *= _FIRMNESS
    design = Design.of(rows, targets, parts, layout, bias)
    if not initial and ties is None and contrast.applies_to(layout, parts):
        keep = layout.outputs == 1
        design = replace(design, layout=layout.only(keep)[0], is_contrast=True)
        start, strength = start[keep], strength[keep]
    if bias:
        start, strength = np.append(start, start_bias), np.append(strength, bias_strength)
    path = _Path(
        design, importance, ties, bool(initial), start, strength, penalty.l1, solver, progress
    )
    if penalty.sigma == "auto":
        sigma, solution = path.search()
    else:
        sigma, solution = penalty.sigma, path.solve(penalty.sigma, importance, None)
    weights = solution.weights[: design.bias.start]
    biases = solution.weights[design.bias] if bias else start_bias
    if design.is_contrast:
        weights, biases = contrast.split(weights), contrast.split(np.diff(biases))
    if units:
        weights, biases = units.to_raw(weights, biases)
    model = LinearModel(layout, weights / LN2, biases / LN2, parts)
    record = solution.steps, float(solution.objective), solution.stop
    training = Training(solver.algorithm, sigma, penalty.l1, *record)
    if training.stop == "interrupted":
        raise Interrupted(model, training)
    return model, training


def _with_initial(layout: Layout, parts: Parts, initial: LinearModel) -> tuple[Layout, Array]:
    """The layout with the old model's weights added to it, and those weights in their places."""
    old_cells = initial.layout.columns() * parts.n_outputs + initial.layout.outputs
    cells = np.union1d(old_cells, layout.columns() * parts.n_outputs + layout.outputs)
    start = np.zeros(len(cells))
    start[np.searchsorted(cells, old_cells)] = _natural(initial.weights)
    return Layout.of_pairs(*np.divmod(cells, parts.n_outputs), layout.n_features), start


def _natural(bits: Array) -> Array:
    """Finite weights in natural-log units. At 30, a probability is as good as 0 or 1."""
    return np.nan_to_num(bits * LN2, posinf=30, neginf=-30)


def _room_for_magnitudes(magnitudes: Array, rows: Rows) -> Array:
    """A weaker prior for magnitudes that are few: each must then do the work of many words."""
    per_example = count_columns(rows, len(magnitudes))[magnitudes].sum() / rows.size
    return np.where(magnitudes, min(math.sqrt(max(per_example, 1)) / 8, 1), 1.0)


@dataclass(frozen=True)
class _Path:
    """The solutions of one task as sigma varies."""

    design: Design
    importance: Array
    ties: Array | None
    continues: bool
    centre: Array
    strength: Array
    l1: float
    solver: Solver
    progress: Progress

    def solve(self, sigma: float, importance: Array, nearby: Solution | None) -> Solution:
        objective = Objective(self.design, importance, self._prior(sigma))
        start = nearby.weights if nearby else self.centre
        return solve(objective, start, self.solver, self.progress, self.ties, not nearby)

    def search(self) -> tuple[float, Solution]:
        """Double or halve sigma while the loss on a held-out fifth falls, then fit everything."""
        importance = self.importance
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
        bias = self.design.bias
        shares = 1 if self.ties is None else 1 / np.bincount(self.ties)[self.ties]
        precision = (self.strength / sigma) ** 2 * shares
        if self.design.is_contrast:
            precision[: bias.start] /= 2
        # A model that continues keeps a firm bias, or labels absent this time would be lost.
        if not self.continues and sigma < math.inf:
            precision[bias] = _BIAS_SIGMA**-2
        l1 = self.strength * self.l1 * shares if self.l1 else None
        if l1 is not None:
            l1[self.centre != 0] = 0  # or all that new examples do not mention would be lost
            l1[bias] = 0
        return Prior(precision, self.centre, l1)
