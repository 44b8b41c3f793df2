"""The one trainer: scale the examples, choose the prior, solve, and unscale the weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..kernels import Array
from .blas import one_blas_thread
from .continuing import Continued
from .data import Dataset, choose_layout
from .model import LinearModel
from .objective import Objective, TrainingSet
from .optimize import Solution, Solver, solve, verified
from .prior import Penalty, Prior, Task, choose_prior, default_prior
from .reduce import reduced
from .scaling import in_standard_units
from .softmax import LN2

_is_all_or_nothing = ContextVar("is_all_or_nothing", default=False)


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


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Here Ctrl-C passes through `fit`, so that half a model is never scored or saved."""
    token = _is_all_or_nothing.set(True)
    try:
        yield
    finally:
        _is_all_or_nothing.reset(token)


def fit(
    dataset: Dataset,
    penalty: Penalty = Penalty(),  # noqa: B008
    solver: Solver = Solver(),  # noqa: B008
    initial: LinearModel | None = None,
    progress: Callable[[float], object] = lambda objective: None,
) -> tuple[LinearModel, Training]:
    """Learn a model. Ctrl-C gives the best one so far, except within `all_or_nothing`.

    :param initial: a model of the first features and labels, to start from and to stay near.
    :param progress: hears the objective after each step.
    """
    task = _scaled_task(dataset.without_weightless(), penalty, solver, initial)
    latest: tuple[Prior, Objective, Solution] | None = None

    def run(prior: Prior, objective: Objective, solver: Solver, nearby: Array | None) -> Array:
        nonlocal latest
        for solution in solve(objective, solver, nearby):
            latest = prior, objective, solution
            progress(solution.objective)
        return solution.weights

    try:
        with one_blas_thread() if task.data.dense.size else nullcontext():
            prior, nearby = choose_prior(task, solver, run)
            run(prior, task.objective(prior), solver, nearby)
        assert latest
        prior, objective, solution = latest
    except KeyboardInterrupt:  # during the search, this gives the last model that it tried
        if _is_all_or_nothing.get():
            raise
        prior, objective, solution = latest or _untrained(task)
        solution = solution._replace(stop="interrupted")
    if solver.is_adagrad or solution.stop == "interrupted":
        solution = verified(objective, solution)

    return _unscaled(task, prior, solution.weights), Training(
        algorithm=solver.algorithm,
        sigma=prior.magnitudes,
        l1=penalty.l1,
        steps=solution.steps,
        objective=float(solution.objective),
        stop=solution.stop,
        units=prior.units,
        category_sigma=prior.categories,
    )


def _scaled_task(
    dataset: Dataset, penalty: Penalty, solver: Solver, initial: LinearModel | None
) -> Task:
    task: Task
    if initial:
        task = Continued.of(initial, dataset, penalty, solver)
    else:
        dataset, units, evidence = in_standard_units(dataset, penalty.raw, solver.is_adagrad)
        layout = choose_layout(dataset)
        data = reduced(TrainingSet.of(dataset, layout), dataset.counts, dataset.ties)
        zeros = data.pack(np.zeros(len(layout.outputs)), np.zeros(data.n_labels))
        task = Task(dataset, units, evidence, layout, data, penalty, zeros)
    if solver.is_adagrad:  # it takes one example at a time
        return replace(task, data=task.data.without_block())
    return task


def _untrained(task: Task) -> tuple[Prior, Objective, Solution]:
    prior = default_prior(task)
    return prior, task.objective(prior), Solution(task.centre, np.inf, 0, "interrupted")


def _unscaled(task: Task, prior: Prior, parameters: Array) -> LinearModel:
    """The model in bits, for raw values."""
    dataset, layout, evidence = task.dataset, task.layout, task.evidence
    weights, bias = task.units.to_raw(layout, dataset.parts, *task.data.unpack(parameters))
    if dataset.magnitudes.any():
        evidence = evidence._replace(prior=(prior.magnitudes, prior.units))
    return LinearModel(layout, weights / LN2, bias / LN2, dataset.parts, evidence)
