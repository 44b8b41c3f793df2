"""The result of `prob_tag`."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from nltk.probability import DictionaryProbDist

from ..kernels import Array


class Marginal(DictionaryProbDist):
    """One token's row of a sentence's probabilities. It builds its dict only when asked."""

    _log = False

    def __init__(self, tags: Sequence[Hashable], table: Array, index: int, best: Hashable) -> None:
        self._tags, self._table, self._index, self._max = tags, table, index, best

    @cached_property
    def _prob_dict(self) -> dict[Hashable, float]:
        return dict(zip(self._tags, self._table[self._index].tolist()))
