"""Weights that several (feature, label) pairs share, as a user's joint features may."""

import numpy as np

from ..kernels import Array
from .curvature import Preconditioner
from .descent import Problem


def tied(problem: Problem, ties: Array) -> Problem:
    """The problem over shared weights: the pair at place j takes `shared[ties[j]]`.

    Each shared weight is penalised once, so its pairs must split its prior evenly.
    """
    sizes = np.bincount(ties)

    def evaluate(shared: Array) -> tuple[float, Array]:
        value, gradient = problem.evaluate(shared[ties])
        return value, np.bincount(ties, gradient)

    def preconditioner(shared: Array, is_slow: bool) -> Preconditioner:
        apply = problem.preconditioner(shared[ties], is_slow)
        return lambda vector: shared_means(apply((vector / sizes)[ties]), ties)

    l1 = None if problem.l1 is None else np.bincount(ties, problem.l1)
    least_curvature = np.bincount(ties, problem.least_curvature)
    return Problem(
        evaluate,
        preconditioner,
        least_curvature,
        l1,
        is_cheap=False,
        project=lambda direction: None,
    )


def shared_means(values: Array, ties: Array) -> Array:
    """From [pair] to [shared weight]."""
    return np.bincount(ties, values) / np.bincount(ties)
