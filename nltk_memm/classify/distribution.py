"""The result of `prob_classify`."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from nltk.probability import DictionaryProbDist

from ..kernels import Array


class Distribution(DictionaryProbDist):
    """A `DictionaryProbDist` that knows its best label, and builds its dict only when asked."""

    _log = True

    def __init__(self, labels: Sequence[Hashable], logprobs: Array, best: int) -> None:
        self._labels, self._logprobs, self._max = labels, logprobs, labels[best]

    @cached_property
    def _prob_dict(self) -> dict[Hashable, float]:
        return dict(zip(self._labels, self._logprobs.tolist()))
