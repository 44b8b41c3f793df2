"""The prior: how strongly each weight is pulled to its centre, and how that is chosen.

Categories all have the value 1, so one sigma suits nearly any data. Magnitudes have no such sigma,
nor even a right unit: raw units suit the dimensions of an embedding or tf-idf, and standard ones
suit a table of ages and incomes. So both are chosen by cross-validation.

A model that continues is centred on its old weights, each held as firmly as the evidence behind it.
Its bias is the score of the old examples' mean, so holding it keeps the old balance of labels.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from ..kernels import Array
from .evidence import Evidence
from .objective import Objective, Prior, dot
from .training_set import TrainingSet

_BIAS_SIGMA = 30.0  # only to keep the bias of a label without examples finite
_FAINT_SIGMA = 30.0  # likewise for any weight
_EARLY_STOP_SIGMA = 1.5  # it did best in place of NLTK's early stopping, on words and on tags
_FIRMNESS = 0.2  # the precision that one old example gives a weight: about its P (1 - P)

_FOLDS = 5
_FEWEST_TO_SEARCH = 10  # examples: two for each fold
_ENOUGH_HELD_OUT = 700  # examples: more folds seldom change the choice
_GRID = 2.5 ** np.arange(16)  # times the narrowest sigma. Half-way between two costs about 2%
_TIE = 1.01  # times the best Brier score: of like sigmas, the narrowest extrapolates most safely
_OVERFITTED = 1.03  # times the best Brier score so far: wider sigmas are not tried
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


class Sigmas(NamedTuple):
    """One choice of the prior."""

    categories: float
    magnitudes: float
    units: str  # of the magnitudes: "raw" or "standard"


Solve = Callable[[Sigmas, Array, Array | None], Array]  # weights, from example weights and a start


class Features(NamedTuple):
    """What the prior knows of each feature. All are [feature]."""

    counts: Array  # how many examples have it
    magnitudes: Array  # a mask
    booleans: Array | None  # a mask: the True and the False of names that have both
    standard: Array  # the raw size of its standard unit
    scale: Array  # the raw size of 1 in the training set, which is nearly always the same


@dataclass(frozen=True)
class Priors:
    """The prior of each of a training set's parameters, for any sigmas."""

    data: TrainingSet
    penalty: Penalty
    features: Features
    centre: Array  # [parameter]
    ties: Array | None
    evidence: Evidence | None  # behind the old weights of a model that continues

    def at(self, sigmas: Sigmas) -> Prior:
        data, penalty, bias = self.data, self.penalty, self.data.bias
        _, magnitudes, booleans, standard, scale = self.features
        sigma = np.where(magnitudes, sigmas.magnitudes, sigmas.categories)
        # The parameter for a weight of 1. The limits keep its precision finite.
        unit = scale.clip(1e-50, 1e50) if sigmas.units == "raw" else scale / standard
        if booleans is not None and not penalty.raw:  # a pair then acts as True alone would
            unit = np.where(booleans, unit / math.sqrt(2), unit)
        by_feature = (1 / (sigma * unit)) ** 2
        if self.evidence is None:
            # A sharp threshold far from a magnitude's median takes a bias as large as its weight.
            widest = (sigma * unit).max(initial=0, where=magnitudes)
            for_bias = max(_BIAS_SIGMA, 5 * widest) ** -2 if sigmas.categories < math.inf else 0
        else:  # a free bias would forget the labels that the new examples lack
            for_bias = sigmas.categories**-2
            if not penalty.raw:
                growth = (self.evidence.units / scale).clip(max=1e10)  # of a standard value
                by_feature += _FIRMNESS * self.evidence.counts * growth**2
                for_bias += _FIRMNESS * self.evidence.total
        precision = self._by_parameter(by_feature, for_bias)
        if data.is_contrast:
            precision[: bias.start] /= 2
        l1 = None
        if penalty.l1:
            l1 = self._by_parameter(penalty.l1 / unit, 0.0)
            l1[self.centre != 0] = 0  # or all that new examples do not mention would be lost
        return Prior(precision, self.centre, l1)

    def without_search(self) -> Sigmas:
        sigma = self.penalty.sigma
        if sigma == "auto":
            sigma = 1.0
        elif sigma == "faint":
            sigma = _faint_sigma(self.data, self.features.counts)
        if self.penalty.raw or not self.features.magnitudes.any():
            return Sigmas(sigma, sigma, "raw")
        # Together, an example's magnitudes may then move its scores by 8: enough for certainty.
        return Sigmas(sigma, 8 / self._length, "standard")

    def grids(self, categories: float) -> list[list[Sigmas]]:
        """For each of the units, the magnitudes' sigmas that are worth trying, narrowest first."""
        scale = self.features.standard[self.features.magnitudes]
        # The narrowest lets an example's magnitudes move its scores by 0.3: next to nothing.
        standard = 0.3 / self._length
        raw = standard / float(np.median(scale))
        narrowest = {"standard": standard}
        # Where all scales are alike, the two units give the same models. But a scale may be
        # inflated by many outliers, so the raw grid always reaches ordinary sigmas.
        if scale.max() > 2 * scale.min() or raw < 1e-3:
            narrowest = {"raw": max(raw, 1e-3), **narrowest}
        return [
            [Sigmas(categories, sigma * factor, units) for factor in _GRID.tolist()]
            for units, sigma in narrowest.items()
        ]

    @cached_property
    def _length(self) -> float:
        """Of an example's magnitudes, as a vector in standard units."""
        counts = self.features.counts[self.features.magnitudes]
        return math.sqrt(max(counts.sum() / len(self.data.targets), 1))

    def _by_parameter(self, by_feature: Array, for_bias: float) -> Array:
        values = np.full(len(self.centre), for_bias, float)
        values[: self.data.bias.start] = self.data.layout.spread(by_feature)
        if self.ties is not None:
            values /= np.bincount(self.ties)[self.ties]
        return values


def _faint_sigma(data: TrainingSet, counts: Array) -> float:
    """Next to no prior where NLTK would converge. Elsewhere its early stopping acts as one.

    It converges on toys of some 50 weights, and where no feature is rare and each weight has
    several examples to itself.
    """
    n_weights = max(len(data.layout.outputs), 1) * (2 if data.is_contrast else 1)
    sigma = _FAINT_SIGMA * (50 / n_weights) ** 2
    if len(counts) and np.quantile(counts, 0.1) >= 10:
        sigma = max(sigma, _EARLY_STOP_SIGMA * (len(data.targets) / n_weights) ** 2)
    return min(max(sigma, _EARLY_STOP_SIGMA), _FAINT_SIGMA)


def choose_sigmas(
    priors: Priors, example_weights: Array, solve: Solve, for_magnitudes: bool
) -> tuple[Sigmas, Array | None]:
    """The best sigmas and, if there was a search, their weights on most of the examples."""
    sigmas, weights = priors.without_search(), None
    if priors.penalty.raw:
        return sigmas, weights
    can_search = np.count_nonzero(example_weights) >= _FEWEST_TO_SEARCH
    has_magnitudes = priors.features.magnitudes.any()
    old = priors.evidence
    if has_magnitudes and old and old.prior and old.total >= example_weights.sum():
        sigmas = Sigmas(sigmas.categories, *old.prior)  # which more examples chose
    elif can_search and for_magnitudes and has_magnitudes:
        grids = priors.grids(sigmas.categories)
        sigmas, weights = _cross_validate(grids, priors, example_weights, solve)
    if can_search and priors.penalty.sigma == "auto" and not priors.features.magnitudes.all():
        grid = [
            Sigmas(width, sigmas.magnitudes if has_magnitudes else width, sigmas.units)
            for width in (2.0**power for power in range(-3, 7))
        ]
        sigmas, weights = _cross_validate([grid], priors, example_weights, solve)
    return sigmas, weights


class _Trial(NamedTuple):
    score: float
    sigmas: Sigmas
    weights: Array  # learnt without the first fold


def _cross_validate(
    grids: list[list[Sigmas]], priors: Priors, example_weights: Array, solve: Solve
) -> tuple[Sigmas, Array]:
    """The sigmas with the best Brier score on held-out examples, and weights to start from.

    The Brier score is bounded. By the log loss, a few outliers would decide for all the rest.
    """
    objective = Objective(priors.data, example_weights, priors.at(priors.without_search()))
    folds = [example_weights * held_out for held_out in _folds(priors.data, example_weights)]

    def best_of(grid: list[Sigmas]) -> _Trial:
        trials: list[_Trial] = []
        models: list[Any] = [None] * len(folds)  # each is the warm start for the next sigma
        for sigmas in grid:
            models = [solve(sigmas, example_weights - f, start) for f, start in zip(folds, models)]
            score = sum(map(partial(_squared_error, objective), models, folds)) / np.sum(folds)
            trials.append(_Trial(score, sigmas, models[0]))
            least = min(trial.score for trial in trials)
            if score < _PERFECT or score > _OVERFITTED * least:
                break
        return next(trial for trial in trials if trial.score <= _TIE * least)

    _, sigmas, weights = min(map(best_of, grids), key=lambda trial: trial.score)
    return sigmas, weights


def _squared_error(objective: Objective, weights: Array, example_weights: Array) -> float:
    """Of the labels' probabilities, summed over the examples."""
    total, data, base = 0.0, objective.data, objective.base_scores(weights)
    for examples, scores in data.all_scores(weights):
        judged = np.flatnonzero(example_weights[examples])
        scores = scores[judged] + base
        errors = np.exp(scores - scores.max(axis=1, keepdims=True))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(len(judged)), data.targets[examples][judged]] -= 1
        total += dot((errors**2).sum(axis=1), example_weights[examples][judged])
    return total


def _folds(data: TrainingSet, example_weights: Array) -> list[Array]:
    """Masks of the examples to hold out: stratified folds, and of large data only the first few.

    Copies of an example stay together, or learning it by heart would seem to pay. But where most
    examples are copies, new ones will be too.
    """
    examples = np.flatnonzero(example_weights)
    _, firsts, groups = np.unique(
        data.fingerprints()[examples], return_index=True, return_inverse=True
    )
    if len(firsts) < max(len(examples) / 4, _FEWEST_TO_SEARCH):
        firsts = np.random.default_rng(0).permutation(len(examples))
        groups = np.argsort(firsts)
    order = np.random.default_rng(0).permutation(np.argsort(firsts))
    order = order[np.argsort(data.targets[examples[firsts[order]]], kind="stable")]
    folds = np.full(len(example_weights), -1)
    folds[examples] = np.argsort(order)[groups] % _FOLDS
    needed = math.ceil(_ENOUGH_HELD_OUT * _FOLDS / len(firsts))
    return [folds == fold for fold in range(min(needed, _FOLDS))]
