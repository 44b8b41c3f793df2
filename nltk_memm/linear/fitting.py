"""The one trainer: from encoded examples to weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..kernels import Array
from . import contrast
from .dataset import Dataset
from .evidence import Evidence
from .layouts import choose_layout
from .model import LinearModel
from .objective import Objective
from .parts import Parts
from .prior import Features, Penalty, Priors, Sigmas, choose_sigmas
from .scaling import dense_means, shorten_block, standardise
from .softmax import LN2
from .solve import Progress, Solution, Solver, solve
from .sparse import Layout
from .training_set import TrainingSet
from .whitening import MOST_EXACT

_ROUGH_TOLERANCE, _ROUGH_STEPS = 1e-2, 50  # enough to tell one sigma's held-out loss from the next


class Training(NamedTuple):
    """How a model's training went."""

    algorithm: str
    sigma: float  # the magnitudes' if there are any, and otherwise the categories'
    l1: float
    steps: int
    objective: float
    stop: str
    units: str  # those of the magnitudes that `sigma` and `l1` apply in: "raw" or "standard"
    category_sigma: float


_is_all_or_nothing = ContextVar("is_all_or_nothing", default=False)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Here Ctrl-C passes through `fit`, so that half a model is never scored or saved."""
    token = _is_all_or_nothing.set(True)
    try:
        yield
    finally:
        _is_all_or_nothing.reset(token)


def fit(
    examples: Dataset,
    penalty: Penalty = Penalty(),  # noqa: B008
    solver: Solver = Solver(),  # noqa: B008
    initial: LinearModel | None = None,
    progress: Progress = lambda objective: None,
) -> tuple[LinearModel, Training]:
    """Learn a model. Ctrl-C gives the best one so far, except within `all_or_nothing`.

    :param initial: a model of the first features and labels, to start from and to stay near.
    """
    matrix, targets, example_weights = examples.matrix, examples.targets, examples.weights
    counts, magnitudes, booleans = examples.counts, examples.magnitudes, examples.booleans
    parts, layout, ties = examples.parts, examples.layout, examples.ties
    n_features, bias, fill = examples.n_features, examples.has_bias, examples.fill

    # Put the examples in standard units, with the frequent magnitudes in the dense block.
    if matrix.has_values and ties is None:
        is_dense = _for_dense_block(magnitudes, counts / matrix.size, parts)
        if layout:
            is_dense &= np.diff(layout.starts) == parts.n_outputs
        matrix = matrix.with_dense(is_dense)
    if initial:
        initial = initial.renumbered(np.arange(initial.layout.n_features), n_features)
    old = initial.evidence if initial else None
    matrix, units = standardise(matrix, n_features, bias, ties, penalty.raw, old)
    standard, total = units.scale, float(example_weights.sum())
    evidence = Evidence.of(
        total, counts * example_weights.mean(), standard, dense_means(matrix, units)
    )
    layout = layout or choose_layout(matrix, counts, targets, parts, fill)
    if solver.algorithm == "adagrad":
        matrix, units = shorten_block(matrix, units)

    # Start from zero, or from the old model with the examples measured from its examples' mean.
    start, origin = (np.zeros(len(layout.outputs)), np.zeros(parts.n_labels)), None
    if initial:
        commonest = np.bincount(targets, example_weights).max() / total
        old = old or evidence.presumed_for(np.diff(initial.layout.starts) > 0, commonest)
        evidence = old.followed_by(evidence)
        if bias and not penalty.raw:
            means = old.means
            means[matrix.dense_columns] = 0  # which is centred already
            units, origin = units._replace(origin=units.origin + means), means / units.scale
        layout, start = _with_initial(layout, parts, initial)
        _, biases = start = units.to_standard(layout, parts, *start)
        if bias:  # the old ones may share any shift, and a new label must start among them
            biases[len(initial.bias) :] = np.median(biases[: len(initial.bias)])

    is_contrast = not initial and ties is None and contrast.applies_to(layout, parts)
    # AdaGrad lets the bias stand in for folded features, which it cannot while it is held.
    foldable = np.zeros_like(counts) if initial and solver.algorithm == "adagrad" else counts
    data = TrainingSet.of(matrix, foldable, targets, parts, layout, bias, is_contrast, origin)
    if solver.algorithm == "adagrad":  # it takes one example at a time
        data = data.without_block()
    features = Features(counts, magnitudes, booleans, standard, units.scale)
    priors = Priors(data, penalty, features, data.pack(*start), ties, old)
    sigmas, solution = _choose_and_solve(priors, example_weights, solver, progress)

    weights, biases = units.to_raw(layout, parts, *data.unpack(solution.weights))
    if magnitudes.any():
        evidence = evidence._replace(prior=(sigmas.magnitudes, sigmas.units))
    model = LinearModel(layout, weights / LN2, biases / LN2, parts, evidence)
    record = solution.steps, float(solution.objective), solution.stop, sigmas.units
    training = Training(solver.algorithm, sigmas.magnitudes, penalty.l1, *record, sigmas.categories)
    return model, training


def _choose_and_solve(
    priors: Priors, example_weights: Array, solver: Solver, progress: Progress
) -> tuple[Sigmas, Solution]:
    """Ctrl-C during the search gives the last model that it tried."""
    # AdaGrad's few passes regularise more than the prior does, so for magnitudes, which are
    # searched unasked, a search would cost much and tell little.
    is_adagrad = solver.algorithm == "adagrad"
    rough = replace(solver, tolerance=_ROUGH_TOLERANCE)
    if not is_adagrad and (solver.max_iter is None or solver.max_iter > _ROUGH_STEPS):
        rough = replace(rough, max_iter=_ROUGH_STEPS)
    latest: tuple[Sigmas, Solution] | None = None

    def run(solver: Solver, sigmas: Sigmas, example_weights: Array, nearby: Array | None) -> Array:
        nonlocal latest
        objective = Objective(priors.data, example_weights, priors.at(sigmas))
        solution = solve(objective, priors.centre, solver, progress, priors.ties, nearby)
        latest = sigmas, solution
        if solution.stop == "interrupted":
            raise KeyboardInterrupt
        return solution.weights

    try:
        sigmas, nearby = choose_sigmas(priors, example_weights, partial(run, rough), not is_adagrad)
        run(solver, sigmas, example_weights, nearby)
    except KeyboardInterrupt:
        if latest is None or _is_all_or_nothing.get():
            raise
        return latest[0], latest[1]._replace(stop="interrupted")
    assert latest
    return latest


def _for_dense_block(magnitudes: Array, shares: Array, parts: Parts) -> Array:
    """Which magnitudes to multiply by BLAS and to whiten, given the share of examples with each."""
    if magnitudes.sum() * parts.n_outputs <= MOST_EXACT:  # so few that zeros cost little
        return magnitudes & (shares >= 0.01)
    frequent = magnitudes & (shares >= 1 / 8)  # from here BLAS is faster, in spite of the zeros
    if shares[frequent].sum() >= 0.8 * shares[magnitudes].sum():
        return frequent
    return magnitudes & (shares >= 0.95)  # as in tf-idf, whose words are best learnt together


def _with_initial(
    layout: Layout, parts: Parts, initial: LinearModel
) -> tuple[Layout, tuple[Array, Array]]:
    """The layout with the old model's weights added to it, and the old weights and bias there."""
    old_cells = initial.layout.columns() * parts.n_outputs + initial.layout.outputs
    cells = np.union1d(old_cells, layout.columns() * parts.n_outputs + layout.outputs)
    weights, bias = np.zeros(len(cells)), np.zeros(parts.n_labels)
    weights[np.searchsorted(cells, old_cells)] = _natural(initial.weights)
    bias[: len(initial.bias)] = _natural(initial.bias)
    return Layout.of_pairs(*np.divmod(cells, parts.n_outputs), layout.n_features), (weights, bias)


def _natural(bits: Array) -> Array:
    """Finite weights in natural-log units. At 30, a probability is as good as 0 or 1."""
    return np.nan_to_num(bits * LN2, posinf=30, neginf=-30)
