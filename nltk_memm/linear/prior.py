"""The prior: the `Penalty` that is asked for, the `Prior` that is used, and how it is chosen.

Categories all have the value 1, so one sigma suits nearly any data. Magnitudes have no such sigma,
nor even a right unit: raw units suit the dimensions of an embedding or tf-idf, and standard ones
suit a table of ages and incomes. So both are chosen by cross-validation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ..kernels import Array
from .data import Dataset
from .model import Evidence
from .objective import Objective, TrainingSet, dot
from .optimize import Solver
from .scaling import Units
from .softmax import softmax_rows
from .sparse import Layout

_BIAS_SIGMA = 30.0  # only to keep the bias of a label without examples finite
_FAINT_SIGMA = 30.0  # likewise for any weight
_EARLY_STOP_SIGMA = 1.5  # regularises about as much as NLTK's early stopping does

_FOLDS = 5
_FEWEST_TO_SEARCH = 10  # examples: two for each fold
_ENOUGH_HELD_OUT = 700  # examples: more folds seldom change the choice
_GRID = 2.5 ** np.arange(16)  # times the narrowest sigma. Half-way between two costs about 2%
_PLENTY, _SKIPPED = 10, 2  # with so many examples a feature, the narrowest sigmas seldom win
_TIE = 1.01  # times the best Brier score: of like sigmas, the narrowest extrapolates most safely
_OVERFITTED = 1.03  # times the best Brier score so far: wider sigmas are not tried
_ROUGH_TOLERANCE, _ROUGH_STEPS = 1e-2, 50  # enough to tell one sigma's score from the next
_PERFECT = 1e-4  # a Brier score that leaves nothing to gain


@dataclass(frozen=True)
class Penalty:
    """The prior that a caller asks for.

    With `raw`, `sigma` is for every weight, in its feature's own unit. Otherwise it is for the
    categories, and the magnitudes' is chosen. "auto" chooses the categories' too, and "faint"
    stands in for NLTK's training with no prior.
    """

    sigma: float | Literal["auto", "faint"] = 1.0
    l1: float = 0.0
    raw: bool = False


class Prior(NamedTuple):
    """The sigmas that are used."""

    categories: float
    magnitudes: float
    units: str  # of the magnitudes: "raw" or "standard"


Solve = Callable[[Prior, Objective, Solver, Array | None], Array]  # weights, from any nearby ones


@dataclass(frozen=True)
class Task:
    """All that an objective is made of, but for its `Prior`."""

    dataset: Dataset  # in the `units`, with its frequent magnitudes in the dense block
    units: Units
    evidence: Evidence
    layout: Layout  # the model's
    data: TrainingSet  # the same examples, reduced for the solvers
    penalty: Penalty
    centre: Array  # [parameter]

    def objective(self, prior: Prior) -> Objective:
        dataset, data, scale = self.dataset, self.data, self.units.scale
        # The parameter for a weight of 1. The limits keep its precision finite.
        unit = scale.clip(1e-50, 1e50) if prior.units == "raw" else scale / self.units.standard
        if dataset.booleans is not None and not self.penalty.raw:  # a pair acts as True alone would
            unit = np.where(dataset.booleans, unit / math.sqrt(2), unit)
        sigmas = np.where(dataset.magnitudes, prior.magnitudes, prior.categories) * unit
        precision = data.costs(*self.precisions(prior, sigmas), power=2)
        l1 = None
        if self.penalty.l1:
            l1 = data.costs(self.penalty.l1 / unit, 0.0, power=1)
            l1[self.centre != 0] = 0  # or all that new examples do not mention would be lost
        return Objective(data, dataset.weights, precision, self.centre, l1)

    def precisions(self, prior: Prior, sigmas: Array) -> tuple[Array, float]:
        """Those of each feature's weights and of the bias, from `sigmas` [feature]."""
        # A sharp threshold far from a magnitude's median takes a bias as large as its weight.
        widest = sigmas.max(initial=0, where=self.dataset.magnitudes)
        for_bias = max(_BIAS_SIGMA, 5 * widest) ** -2 if prior.categories < math.inf else 0
        return (1 / sigmas) ** 2, for_bias

    def known_prior(self) -> tuple[float, str] | None:
        """The magnitudes' sigma and its units, if they need no search."""
        return None


def choose_prior(task: Task, solver: Solver, solve: Solve) -> tuple[Prior, Array | None]:
    """The best prior and, if there was a search, its weights on most of the examples."""
    prior, weights, dataset = default_prior(task), None, task.dataset
    if task.penalty.raw:
        return prior, weights
    can_search = dataset.matrix.size >= _FEWEST_TO_SEARCH
    has_magnitudes = dataset.magnitudes.any()
    if has_magnitudes and (known := task.known_prior()):
        prior = Prior(prior.categories, *known)
    # AdaGrad's few passes regularise more than the prior does, so a search would tell little.
    elif has_magnitudes and can_search and not solver.is_adagrad:
        grids = _magnitudes_grids(task, prior.categories)
        prior, weights = _cross_validate(grids, task, solver, solve)
    if task.penalty.sigma == "auto" and can_search and not dataset.magnitudes.all():
        grid = [
            Prior(sigma, prior.magnitudes if has_magnitudes else sigma, prior.units)
            for sigma in (2.0**power for power in range(-3, 7))
        ]
        prior, weights = _cross_validate([grid], task, solver, solve)
    return prior, weights


def default_prior(task: Task) -> Prior:
    """The prior without a search."""
    sigma = task.penalty.sigma
    if sigma == "auto":
        sigma = 1.0
    elif sigma == "faint":
        sigma = _faint_sigma(task)
    if task.penalty.raw or not task.dataset.magnitudes.any():
        return Prior(sigma, sigma, "raw")
    # Together, an example's magnitudes may then move its scores by 8: enough for certainty.
    return Prior(sigma, 8 / _magnitudes_norm(task), "standard")


def _faint_sigma(task: Task) -> float:
    """Next to no prior where NLTK would converge. Elsewhere its early stopping acts as one.

    It converges on toys of some 50 weights, and where no feature is rare and each weight has
    several examples to itself.
    """
    counts, n_weights = task.dataset.counts, max(len(task.layout.outputs), 1)
    sigma = _FAINT_SIGMA * (50 / n_weights) ** 2
    if len(counts) and np.quantile(counts, 0.1) >= 10:
        sigma = max(sigma, _EARLY_STOP_SIGMA * (task.dataset.matrix.size / n_weights) ** 2)
    return min(max(sigma, _EARLY_STOP_SIGMA), _FAINT_SIGMA)


def _magnitudes_norm(task: Task) -> float:
    """The usual length of an example's magnitudes, as a vector in standard units."""
    dataset = task.dataset
    return math.sqrt(max(dataset.counts[dataset.magnitudes].sum() / dataset.matrix.size, 1))


def _magnitudes_grids(task: Task, categories: float) -> list[list[Prior]]:
    """For each of the units, the magnitudes' sigmas that are worth trying, narrowest first."""
    scale = task.units.standard[task.dataset.magnitudes]
    # The narrowest lets an example's magnitudes move its scores by 0.3: next to nothing.
    standard = 0.3 / _magnitudes_norm(task)
    raw = standard / float(np.median(scale))
    narrowest = {"standard": standard}
    # Where all scales are alike, the two units give the same models. But a scale may be
    # inflated by many outliers, so the raw grid always reaches ordinary sigmas.
    if scale.max() > 2 * scale.min() or raw < 1e-3:
        narrowest = {"raw": max(raw, 1e-3), **narrowest}
    return [
        [Prior(categories, sigma * factor, units) for factor in _GRID.tolist()]
        for units, sigma in narrowest.items()
    ]


class _Trial(NamedTuple):
    score: float
    prior: Prior
    models: list[Array]  # [fold]: the weights learnt without it


def _cross_validate(
    grids: list[list[Prior]], task: Task, solver: Solver, solve: Solve
) -> tuple[Prior, Array]:
    """The prior with the best Brier score on held-out examples, and weights to start from.

    The Brier score is bounded. By the log loss, a few outliers would decide for all the rest.
    """
    data, example_weights = task.data, task.dataset.weights
    folds = [example_weights * held_out for held_out in _folds(data)]
    rough = replace(solver, tolerance=_ROUGH_TOLERANCE)
    if not solver.is_adagrad and (solver.max_iter is None or solver.max_iter > _ROUGH_STEPS):
        rough = replace(rough, max_iter=_ROUGH_STEPS)

    def try_prior(prior: Prior, neighbour: _Trial | None) -> _Trial:
        """Each fold starts from its model in the `neighbour`, or else from the last fold's."""
        whole, models, nearby = task.objective(prior), [], None
        for number, fold in enumerate(folds):
            part = replace(whole, example_weights=example_weights - fold)
            nearby = solve(prior, part, rough, neighbour.models[number] if neighbour else nearby)
            models.append(nearby)
        score = sum(map(partial(_squared_error, data), models, folds)) / np.sum(folds)
        return _Trial(score, prior, models)

    first = _SKIPPED if len(example_weights) >= _PLENTY * task.dataset.n_features else 0
    best = min((_search(grid, first, try_prior) for grid in grids), key=lambda trial: trial.score)
    return best.prior, best.models[0]


def _search(
    grid: list[Prior], first: int, try_prior: Callable[[Prior, _Trial | None], _Trial]
) -> _Trial:
    """The narrowest prior that ties with the best: from `first`, widen and then narrow."""
    trials = [try_prior(grid[first], None)]  # narrowest first

    def is_within(factor: float, trial: _Trial) -> bool:
        return trial.score <= max(factor * min(other.score for other in trials), _PERFECT)

    for wider in grid[first + 1 :]:
        if trials[-1].score < _PERFECT or not is_within(_OVERFITTED, trials[-1]):
            break
        trials.append(try_prior(wider, trials[-1]))
    for narrower in reversed(grid[:first]):
        if not is_within(_TIE, trials[0]):
            break
        # Afresh, since a rough solve would keep the wider model, and so its score.
        trials.insert(0, try_prior(narrower, None))
    return next(trial for trial in trials if is_within(_TIE, trial))


def _squared_error(data: TrainingSet, weights: Array, example_weights: Array) -> float:
    """Of the labels' probabilities, summed over the examples."""
    total, base, roots = 0.0, data.base_scores(weights), np.sqrt(example_weights)
    for batch, scores in data.all_scores(weights):
        errors, unwanted = scores.ravel(), (np.empty(len(scores)), np.zeros(data.n_labels))
        softmax_rows(scores, errors, base, data.targets[batch], roots[batch], False, *unwanted)
        total += dot(errors, errors)
    return total


def _folds(data: TrainingSet) -> list[Array]:
    """Masks of the examples to hold out: stratified folds, and of large data only the first few.

    Copies of an example stay together, or learning it by heart would seem to pay. But where most
    examples are copies, new ones will be too.
    """
    _, firsts, groups = np.unique(_fingerprints(data), return_index=True, return_inverse=True)
    if len(firsts) < max(len(groups) / 4, _FEWEST_TO_SEARCH):
        firsts = np.random.default_rng(0).permutation(len(groups))
        groups = np.argsort(firsts)
    order = np.random.default_rng(0).permutation(np.argsort(firsts))
    order = order[np.argsort(data.targets[firsts[order]], kind="stable")]
    folds = np.argsort(order)[groups] % _FOLDS
    needed = math.ceil(_ENOUGH_HELD_OUT * _FOLDS / len(firsts))
    return [folds == fold for fold in range(min(needed, _FOLDS))]


def _fingerprints(data: TrainingSet) -> Array:
    """[example]: a number that only copies of an example share: its score by random weights."""
    weights = np.random.default_rng(0).random(len(data.layout.outputs))
    sums = [scores.sum(axis=1) for _, scores in data.all_scores(weights)]
    return np.concatenate(sums).astype(np.float32)  # whatever the order of the additions
