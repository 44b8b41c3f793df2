"""Minimising an objective: the warm start, the stopping rules and the record of what happened."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from . import adagrad
from .compiled import Array
from .descent import LBFGS, ConjugateGradients, Method, descend
from .objective import Objective
from .tying import TiedObjective

METHODS: dict[str, Method] = {"lbfgs": LBFGS, "cg": ConjugateGradients}
Progress = Callable[[float], object]  # hears the objective after each step
_WARM_EPOCHS = 2


@dataclass(frozen=True)
class Solver:
    algorithm: str = "lbfgs"  # a key of METHODS, or "adagrad"
    max_iter: int | None = None  # steps after the warm start, or AdaGrad's passes
    tolerance: float | None = None  # stop when steps gain less than this share of the objective
    dropout: float = 0.0  # for AdaGrad


class Solution(NamedTuple):
    weights: Array
    objective: float
    steps: int
    stop: str  # "converged", "max_iter" or "interrupted"


def solve(
    objective: Objective,
    start: Array,
    solver: Solver,
    progress: Progress,
    ties: Array | None = None,
    warm_start: bool = True,
) -> Solution:
    """Descend from `start`. Ctrl-C gives the best weights so far."""
    entries = len(objective.design.rows.columns) + 1
    tolerance = _default_tolerance(entries) if solver.tolerance is None else solver.tolerance
    can_sample = ties is None and adagrad.applies_to(objective)
    weights, value, steps, stop = start, None, 0, "converged"
    try:
        if solver.algorithm == "adagrad":
            if not can_sample:
                raise ValueError("adagrad cannot train this encoding: use 'lbfgs' or 'cg'")
            limit = min(max(4, 4_000_000 // entries), 300)
            iterates = adagrad.epochs(objective, start, solver.dropout)
            values = deque([np.inf], maxlen=4)
        else:
            limit = 1000
            if warm_start and can_sample:
                for weights, value in islice(adagrad.epochs(objective, start, 0.0), _WARM_EPOCHS):
                    progress(value)
            iterates = _descent(objective, weights, METHODS[solver.algorithm], ties)
            # Where AdaGrad cannot run, the method's own first steps are its warm start.
            for weights, value in islice(iterates, 8 if warm_start and not can_sample else 1):
                progress(value)
            values = deque([value], maxlen=3)
        for weights, value in islice(
            iterates, limit if solver.max_iter is None else solver.max_iter
        ):
            steps += 1
            progress(value)
            values.append(value)
            if len(values) == values.maxlen and max(values) - min(values) <= 2 * tolerance * value:
                break
        else:
            stop = (
                "max_iter"
                if steps == (limit if solver.max_iter is None else solver.max_iter)
                else stop
            )
    except KeyboardInterrupt:
        stop = "interrupted"
    if value is None or solver.algorithm == "adagrad" or stop == "interrupted":
        value = objective.value(weights)
    return Solution(weights, value, steps, stop)


def _default_tolerance(entries: int) -> float:
    """Small problems are solved exactly; large ones until the gain is far below sampling noise."""
    return min(max(1e-3 * (entries / 50_000) ** 2, 1e-11), 1e-3)


def _descent(
    objective: Objective, start: Array, method: Method, ties: Array | None
) -> Iterator[tuple[Array, float]]:
    if ties is None:
        return descend(objective, start, method)
    tied = TiedObjective(objective, ties)
    return ((shared[ties], value) for shared, value in descend(tied, tied.mean(start), method))
