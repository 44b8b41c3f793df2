"""From counts of terms to a model, and the factor that makes its probabilities honest.

The terms' scales have seen the labels, so a model is surer of its own texts than any one prior can
correct, most of all when they are few or noisy. Trial models, scales and all, are therefore learnt
from some texts and scored on others. One factor for all scores is fitted there (temperature
scaling). A factor below 1 also flattens the labels' frequencies, so some of those are put back.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..kernels import Array
from ..linear import LinearModel, Rows, Solver, Training, all_or_nothing
from ..linear.softmax import LN2
from ..linear.sparse import offsets
from ..threads import run_all
from .options import Options
from .singletons import learn_sparse
from .terms import UNKNOWN, choose_scales, weigh

STEPS = 15  # by default: later ones change neither the accuracy nor the log loss on new texts
_HURRIED_STEPS = 6  # in their place, for the trials of a large set
_FOLDS = 5
_ENOUGH_HELD_OUT = 400  # texts besides those of the commonest label, which alone tell little
_MOST_HELD_OUT = 2000  # texts, for one trial
_CHEAP_WORK = 400_000  # terms of texts, times labels: a trial of this size takes very little time
_FEWEST, _FEWEST_PER_LABEL = 750, 20  # texts, for a trial to behave as the whole model does
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # any run of its multiples, modulo 1, is evenly spread


class Fit(NamedTuple):
    scales: Array  # [column]
    linear: LinearModel
    training: Training


class HeldOut(NamedTuple):
    scores: Array  # [text, label], in bits
    targets: Array
    weights: Array


class Calibration(NamedTuple):
    """Scores become `factor * (scores + pull * log_frequencies)`."""

    loss: float  # on the held-out texts
    factor: float
    pull: float


@dataclass(frozen=True)
class Texts:
    """Labelled texts, as counts of their terms."""

    counts: Rows
    is_word: Array  # [column]
    targets: Array  # [text]
    weights: Array  # [text]: its own times its label's
    labels: Sequence[Hashable]
    has_runs: bool  # of letters, among the terms

    def only(self, chosen: Array) -> Texts:
        """The texts where the mask is true."""
        starts, columns, values = self.counts
        lengths = np.diff(starts).astype(np.intp)
        entries = np.repeat(chosen, lengths)
        counts = Rows(offsets(lengths[chosen]), columns[entries], values[entries])
        return replace(
            self, counts=counts, targets=self.targets[chosen], weights=self.weights[chosen]
        )

    def common_terms(self, cutoff: int) -> Array:
        """[column]: whether the term is in `cutoff` of the texts."""
        is_common = self.counts.count_columns(len(self.is_word)) >= cutoff
        is_common[UNKNOWN] = True
        return is_common

    def knowing(self, stays: Array) -> Texts:
        """The same texts, with the terms outside the mask unknown and the others renumbered."""
        if stays.all():
            return self
        columns = np.where(stays, stays.cumsum() - 1, UNKNOWN).astype(np.uint32)
        counts = self.counts._replace(columns=columns[self.counts.columns])
        return replace(self, counts=counts, is_word=self.is_word[stays])

    def weighed(self, scales: Array) -> Rows:
        """The values of the known terms."""
        rows = self.counts._replace(values=self.counts.values.copy())
        weigh(*rows, scales)
        is_known = rows.columns != UNKNOWN
        return rows if is_known.all() else rows.select(is_known)

    def log_frequencies(self) -> Array:
        """[label], in bits, relative to the commonest. One with no texts counts as the rarest."""
        totals = np.bincount(self.targets, self.weights, len(self.labels))
        return np.log2(totals.clip(totals[totals > 0].min()) / totals.max())

    def fit(self, options: Options) -> Fit:
        scales = choose_scales(
            self.counts, self.targets, len(self.labels), self.is_word, self.has_runs
        )
        options = replace(options, example_weights=self.weights, class_weights=None)
        rows = self.weighed(scales)
        return Fit(scales, *learn_sparse(rows, len(scales), self.targets, self.labels, options))


def fit_calibrated(texts: Texts, options: Options, cutoff: int, sigmas: Sequence[float]) -> Fit:
    """The model of whichever sigma does best on held-out texts, with its weights rescaled."""
    choices = [replace(options, penalty=replace(options.penalty, sigma=sigma)) for sigma in sigmas]
    frequencies = texts.log_frequencies()

    def try_out(choice: Options) -> tuple[Calibration, HeldOut, Options]:
        with all_or_nothing():
            trial = _hold_out(texts, choice, cutoff, len(choices) > 1)
        return _calibrate(trial, frequencies, 0.0), trial, choice

    if len(choices) == 1:  # the model need not wait for its trial
        jobs = [partial(texts.fit, choices[0]), partial(try_out, choices[0])]
        fit, (calibration, trial, _) = run_all(lambda job: job(), jobs)
    else:
        calibration, trial, best = min(map(try_out, choices), key=lambda tried: tried[0])
        fit = texts.fit(best if len(trial.targets) else options)
    if calibration.factor < 1:
        calibration = _calibrate(trial, frequencies, _safe_pull(texts, fit))
    (_, factor, pull), linear = calibration, fit.linear
    bias = factor * (linear.bias + pull * frequencies)
    return fit._replace(linear=replace(linear, weights=factor * linear.weights, bias=bias))


def _calibrate(held_out: HeldOut, log_frequencies: Array, most_pull: float) -> Calibration:
    scores, targets, weights = held_out
    is_target = targets[:, np.newaxis] == np.arange(scores.shape[1])

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        """With a standard normal prior, so that a handful of texts cannot move either far."""
        factor, pull = LN2 * math.exp(point[0]), point[1]
        scaled = factor * (scores + pull * log_frequencies)
        logprobs = log_softmax(scaled, 1)
        residuals = weights[:, np.newaxis] * (np.exp(logprobs) - is_target)
        slopes = (residuals * scaled).sum(), factor * (residuals * log_frequencies).sum()
        return point @ point / 2 - weights @ logprobs[is_target], point + slopes

    bounds = [(-7, 7), (0, most_pull)]
    best = minimize(loss_and_gradient, np.zeros(2), jac=True, bounds=bounds, tol=1e-5)
    return Calibration(best.fun, math.exp(best.x[0]), best.x[1])


def _safe_pull(texts: Texts, fit: Fit) -> float:
    """Half the pull at which a text that the model has learnt would go to a commoner label."""
    scores, frequencies = fit.linear.scores(texts.weighed(fit.scales)), texts.log_frequencies()
    is_learnt = scores.argmax(axis=1) == texts.targets
    leads = (scores.max(axis=1, keepdims=True) - scores)[is_learnt]
    gains = frequencies - frequencies[texts.targets[is_learnt], np.newaxis]
    return (leads[gains > 0] / gains[gains > 0]).min(initial=2) / 2


def _hold_out(texts: Texts, options: Options, cutoff: int, thorough: bool) -> HeldOut:
    """The scores that trial models give to texts that they did not learn from.

    Unless `thorough`, the trials of a large set learn from less of it and in fewer steps, as the
    factor is much the same.
    """
    originals = _originals(texts)
    cheap_share = _CHEAP_WORK / max(len(texts.counts.columns) * len(texts.labels), 1)
    needed_share = max(_FEWEST, _FEWEST_PER_LABEL * len(texts.labels)) / len(texts.targets)
    share, solver = 1 - 1 / _FOLDS, options.solver
    if not thorough:
        share = min(max(cheap_share, needed_share, 1 / _FOLDS), share)
        if cheap_share < 1 / _FOLDS and solver == Solver("lbfgs", STEPS) and not options.penalty.l1:
            solver = replace(solver, max_iter=_HURRIED_STEPS)
    unit = texts.weights.sum() / len(np.unique(originals))  # copies are no more evidence
    parts = [HeldOut(np.empty((0, len(texts.labels))), texts.targets[:0], texts.weights[:0])]
    for learnt, judged in _splits(texts, originals, share):
        stays = (part := texts.only(learnt)).common_terms(cutoff)
        scales, linear, _ = part.knowing(stays).fit(replace(options, solver=solver, trace=0))
        part = texts.only(judged).knowing(stays)
        parts.append(
            HeldOut(linear.scores(part.weighed(scales)), part.targets, part.weights / unit)
        )
    return HeldOut(*map(np.concatenate, zip(*parts)))


def _originals(texts: Texts) -> Array:
    """[text]: the number of the text that it is a copy of, or else its own.

    Repeats that mostly change the label, as in lists of men's and women's names, are not copies.
    """
    counts = texts.counts
    keys = np.random.default_rng(0).integers(1 << 64, size=len(texts.is_word), dtype=np.uint64)
    sums = np.diff(offsets(keys[counts.columns])[counts.starts])
    _, firsts, groups = np.unique(sums, return_index=True, return_inverse=True)
    originals, own = firsts[groups], np.arange(counts.size)
    agree = (texts.targets[originals] == texts.targets)[originals != own]
    return originals if 2 * agree.sum() >= len(agree) else own


def _splits(texts: Texts, originals: Array, share: float) -> Iterator[tuple[Array, Array]]:
    """Masks of a `share` of each label's texts to learn from, and of others to judge by.

    Copies of a text stay together, or learning it by heart would seem to pay.
    """
    order = np.random.default_rng(0).permutation(np.unique(originals))
    order = order[np.argsort(texts.targets[order], kind="stable")]
    ranks = np.zeros(len(originals))
    ranks[order] = np.arange(len(order))
    n_judged, is_commonest = 0, texts.targets == np.bincount(texts.targets).argmax()
    for fold in range(_FOLDS):
        places = ((ranks[originals] + 0.5) * _GOLDEN_RATIO + fold / _FOLDS) % 1
        learnt = places < share
        judged = ~learnt & (places < share + _MOST_HELD_OUT / len(order))
        judged &= np.isin(texts.targets, texts.targets[learnt])  # the whole model knows every label
        if judged.any():
            yield learnt, judged
        n_judged += len(np.unique(originals[judged & ~is_commonest]))
        if n_judged >= _ENOUGH_HELD_OUT:
            return
