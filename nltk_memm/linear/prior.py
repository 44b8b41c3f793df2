"""The prior: how strongly each weight is pulled to its centre, and how that is chosen.

Categories all have the value 1, so one sigma suits nearly any data. Magnitudes have no such sigma,
nor even a right unit: raw units suit the dimensions of an embedding or tf-idf, and standard ones
suit a table of ages and incomes. So both are chosen by the loss on held-out examples.

A model that continues is centred on its old weights, each held as firmly as the evidence behind it.
Its bias is the score of the old examples' mean, so holding it keeps the old balance of labels.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Literal, NamedTuple

import numpy as np

from ..compiled import Array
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
_RATIO = 2.5  # between the sigmas tried. Half-way between two, the loss differs by about 2%
_STEP = 0.5  # nats that a rung must gain: of two like sigmas, the narrower extrapolates more safely
_RUNGS = 16  # they span a factor of a million
_FINE = 1.5  # nats for an error. By the log loss alone, a prior would be too wide for accuracy
_WORST_LOSS = 12.0  # nats, for a held-out example: one outlier must not decide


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

    def ladders(self, categories: float) -> list[list[Sigmas]]:
        """For each of the units, the magnitudes' sigmas that are worth trying, narrowest first."""
        scale = self.features.standard[self.features.magnitudes]
        # The narrowest lets an example's magnitudes move its scores by 0.3: next to nothing.
        standard = 0.3 / self._length
        raw = standard / float(np.median(scale))
        narrowest = {"standard": standard}
        # Where all scales are alike, the two units give the same models. But a scale may be
        # inflated by many outliers, so the raw ladder always reaches ordinary sigmas.
        if scale.max() > 2 * scale.min() or raw < 1e-3:
            narrowest = {"raw": max(raw, 1e-3), **narrowest}
        return [
            [Sigmas(categories, sigma * _RATIO**rung, units) for rung in range(_RUNGS)]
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
        search = _Search(priors, example_weights, solve)
        sigmas, weights = search.best_of(priors.ladders(sigmas.categories))
    if can_search and priors.penalty.sigma == "auto" and not priors.features.magnitudes.all():
        ladder = [
            Sigmas(width, sigmas.magnitudes if has_magnitudes else width, sigmas.units)
            for width in (2.0**power for power in range(-3, 7))
        ]
        sigmas, weights = _Search(priors, example_weights, solve).best_of([ladder])
    return sigmas, weights


class _Search:
    """Cross-validation that drops hopeless sigmas after each fold."""

    def __init__(self, priors: Priors, example_weights: Array, solve: Solve) -> None:
        self._data, self._example_weights, self._solve = priors.data, example_weights, solve
        self._objective = Objective(
            priors.data, example_weights, priors.at(priors.without_search())
        )
        self._folds, self._n_distinct = _folds(priors.data, example_weights)
        self._nat = example_weights.sum() / self._n_distinct  # one example's loss of 1
        self._losses: dict[Sigmas, float] = {}  # held out, summed over the folds so far
        self._weights: dict[Sigmas, Array] = {}

    def best_of(self, ladders: list[list[Sigmas]]) -> tuple[Sigmas, Array]:
        handicaps = (zip(ladder, count(0, _STEP * self._nat)) for ladder in ladders)
        self._losses = dict(chain.from_iterable(handicaps))
        for fold in range(min(math.ceil(_ENOUGH_HELD_OUT * _FOLDS / self._n_distinct), _FOLDS)):
            held_out = self._folds == fold
            climbed = [self._climb(ladder, held_out, may_skip=fold == 0) for ladder in ladders]
            best = min(self._losses[sigmas] for ladder in climbed for sigmas in ladder)
            ladders = [[s for s in ladder if not self._is_hopeless(s, best)] for ladder in climbed]
            hopeful = [sigmas for ladder in ladders for sigmas in ladder]
            self._weights = {sigmas: self._weights[sigmas] for sigmas in hopeful}
            if len(hopeful) == 1:
                break
        sigmas = min(hopeful, key=self._losses.__getitem__)
        return sigmas, self._weights[sigmas]

    def _climb(self, ladder: list[Sigmas], held_out: Array, may_skip: bool) -> list[Sigmas]:
        """Add one fold's losses, from the narrowest sigma up until they rise. Returns those tried.

        A level stretch does not end the climb: a small difference between large features only
        gets a useful weight from a much wider prior.
        """
        judged = self._example_weights * held_out
        tried: list[Sigmas] = []
        losses: list[float] = []
        start, last, rung = None, None, 0
        while rung < len(ladder):
            sigmas = ladder[rung]
            weights = self._solve(sigmas, self._example_weights - judged, start)
            loss = self._held_out_loss(weights, judged)
            self._weights[sigmas] = weights
            self._losses[sigmas] += loss
            tried.append(sigmas)
            losses.append(loss)
            is_perfect = may_skip and loss < 1e-3 * judged.sum()
            if is_perfect or self._is_hopeless(sigmas, min(map(self._losses.__getitem__, tried))):
                break
            is_level = len(losses) > 1 and abs(losses[-1] - losses[-2]) < 2e-3 * losses[-1]
            # Weights grow about as the logarithm of sigma, so the next are likely a step further.
            start = weights if last is None else 2 * weights - last
            last = weights
            rung += 4 if may_skip and is_level else 1
        return tried

    def _held_out_loss(self, weights: Array, example_weights: Array) -> float:
        """The log loss, with a fine for each error."""
        total, base = 0.0, self._objective.base_scores(weights)
        for examples, scores in self._data.all_scores(weights):
            judged = np.flatnonzero(example_weights[examples])
            scores, targets = scores[judged] + base, self._data.targets[examples][judged]
            scores -= scores[np.arange(len(scores)), targets][:, np.newaxis]
            losses = np.log(np.exp(scores.clip(max=_WORST_LOSS)).sum(axis=1))
            losses += _FINE * (scores.max(axis=1) > 0)
            total += dot(losses, example_weights[examples][judged])
        return total

    def _is_hopeless(self, sigmas: Sigmas, best: float) -> bool:
        """Whether it is so far behind that further folds are unlikely to change that."""
        return self._losses[sigmas] > 1.03 * best + 4 * self._nat


def _folds(data: TrainingSet, example_weights: Array) -> tuple[Array, int]:
    """Each example's fold, with a like share of each label; and how many examples are distinct.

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
    return folds, len(firsts)
