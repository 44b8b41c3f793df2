"""Weights that several (feature, label) pairs share, as a user's joint features may."""

import numpy as np

from ..compiled import Array
from .objective import Objective, Preconditioner, Prior


class TiedObjective:
    """An objective over shared weights: the pair at place j takes `shared[ties[j]]`.

    Each shared weight is penalised once, so its pairs must split its prior evenly.
    """

    def __init__(self, objective: Objective, ties: Array) -> None:
        self._objective, self._ties, self._sizes = objective, ties, np.bincount(ties)
        precision, centre, l1 = objective.prior
        self.prior = Prior(
            self._total(precision), self.mean(centre), None if l1 is None else self._total(l1)
        )

    def evaluate(self, shared: Array) -> tuple[float, Array]:
        value, gradient = self._objective.evaluate(shared[self._ties])
        return value, self._total(gradient)

    def preconditioner(self, shared: Array) -> Preconditioner:
        apply = self._objective.preconditioner(shared[self._ties])
        return lambda vector: self.mean(apply((vector / self._sizes)[self._ties]))

    def mean(self, values: Array) -> Array:
        return self._total(values) / self._sizes

    def _total(self, values: Array) -> Array:
        return np.bincount(self._ties, values)
