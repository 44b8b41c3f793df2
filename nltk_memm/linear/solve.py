"""Minimising an objective: the warm start, the stopping rules and the record of what happened."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..compiled import Array
from . import adagrad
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
    can_sample = ties is None and adagrad.applies_to(objective)
    if solver.algorithm == "adagrad":
        if not can_sample:
            raise ValueError("adagrad cannot train this encoding: use 'lbfgs' or 'cg'")
        iterates = adagrad.epochs(objective, start, solver.dropout)
        uncounted, limit = 0, min(max(6, 4_000_000 // entries), 300)
    else:
        epochs = _WARM_EPOCHS if warm_start and can_sample else 0
        iterates = _descent(objective, start, METHODS[solver.algorithm], ties, epochs)
        # Where AdaGrad cannot run, the method's own first steps are its warm start.
        uncounted, limit = epochs + (8 if warm_start and not can_sample else 1), 1000
    limit = limit if solver.max_iter is None else solver.max_iter
    tolerance = _default_tolerance(entries) if solver.tolerance is None else solver.tolerance

    best, recent = Solution(start, np.inf, 0, "converged"), deque([np.inf], maxlen=3)
    try:
        for step, (weights, value) in enumerate(iterates, 1 - uncounted):
            best = Solution(weights, value, max(step, 0), "converged")
            progress(value)
            recent.append(value if step >= 0 else np.inf)
            if max(recent) - min(recent) <= 2 * tolerance * value:
                break
            if step >= limit:
                best = best._replace(stop="max_iter")
                break
    except KeyboardInterrupt:
        best = best._replace(stop="interrupted")
    if solver.algorithm == "adagrad" or best.stop == "interrupted":  # passes only estimate it
        best = best._replace(objective=objective.value(best.weights))
    return best


def _default_tolerance(entries: int) -> float:
    """Small problems are solved exactly; large ones until the gain is far below sampling noise."""
    return min(max(1e-3 * (entries / 50_000) ** 2, 1e-11), 3e-3)


def _descent(
    objective: Objective, weights: Array, method: Method, ties: Array | None, epochs: int
) -> Iterator[tuple[Array, float]]:
    for iterate in islice(adagrad.epochs(objective, weights, 0.0), epochs):
        yield iterate
        weights = iterate[0]
    if ties is None:
        yield from descend(objective, weights, method)
    else:
        tied = TiedObjective(objective, ties)
        for shared, value in descend(tied, tied.mean(weights), method):
            yield shared[ties], value
