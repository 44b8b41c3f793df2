"""Adding up the weights of training tokens, and finding the usual choice among them."""

from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...kernels import Array

Key = TypeVar("Key")
Value = TypeVar("Value")


class Tally(NamedTuple):
    """Distinct examples, in the order in which they came. Each field has an item for each."""

    words: Sequence[str]
    pos: Sequence[int]
    lemmas: Sequence[str]
    totals: list[float]  # of its tokens' weights
    means: list[float]  # its worth as a model for new words, which are no more like common ones

    @classmethod
    def of(
        cls,
        examples: Iterable[tuple[str, int, str]],
        counts: Sequence[int],
        totals: Sequence[float],
    ) -> "Tally":
        """From examples that may repeat, each with its number of tokens and their total weight."""
        distinct, numbers = _numbered(examples)
        sums = np.bincount(numbers, totals)
        words, pos, lemmas = zip(*distinct) if distinct else ((), (), ())
        return cls(
            words, pos, lemmas, sums.tolist(), (sums / np.bincount(numbers, counts)).tolist()
        )


def ranked(items: Iterable[Key], weights: Sequence[float]) -> list[Key]:
    """The distinct items, from the least total weight up. In a tie, the later comes last."""
    distinct, numbers = _numbered(items)
    order = np.bincount(numbers, weights).argsort(kind="stable")
    return list(map(distinct.__getitem__, order.tolist()))


def usual(
    keys: Iterable[Key], values: Iterable[Value], totals: Iterable[float]
) -> dict[Key, Value]:
    """Each key's value with the highest total, among distinct pairs. A tie goes to the later."""
    return {key: value for key, value, _ in sorted(zip(keys, values, totals), key=itemgetter(2))}


def _numbered(items: Iterable[Hashable]) -> tuple[list[Any], Array]:
    """The distinct items, and each item's place among them."""
    numbers: dict[Hashable, int] = {}
    places = [numbers.setdefault(item, len(numbers)) for item in items]
    return list(numbers), np.array(places, np.intp)
