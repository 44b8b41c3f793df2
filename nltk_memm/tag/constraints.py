"""Limits on the tags that the decoder may choose."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..checks import brief
from ..compiled import Array
from ..sequence.lattice import NO_MASK, NO_TAG, mask_dead_ends
from ..sequence.templates import GAP
from .features.attributes import BOUNDARY
from .sentences import Places, Tokens, count_positions, word_of


@dataclass(frozen=True)
class Constraints:
    """What a tagging must satisfy. The model's probabilities are conditioned on it.

    :param positions: the tags allowed at an index of the sentence, as a list or a set.
    :param words: the tags allowed for a word, wherever it stands.
    :param forbidden: (tag, next tag) pairs that may not occur. `Constraints.BOUNDARY` stands for
        the start of the sentence as the first of a pair, and for its end as the second.
    """

    BOUNDARY = BOUNDARY

    positions: Mapping[int, Collection[Hashable]] = field(default_factory=dict)
    words: Mapping[str, Collection[Hashable]] = field(default_factory=dict)
    forbidden: Collection[tuple[Hashable, Hashable]] = ()


class Masks:
    """Constraints in terms of one model's tags."""

    def __init__(self, constraints: Constraints, labels: Sequence[Hashable]) -> None:
        if not isinstance(constraints, Constraints):
            raise TypeError(f"constraints must be a Constraints, got {brief(constraints)}")
        self._numbers = {label: number for number, label in enumerate(labels)}
        self._positions = {i: self._row(tags) for i, tags in constraints.positions.items()}
        self._words = {word_of(word): self._row(tags) for word, tags in constraints.words.items()}
        if None in self._words:
            raise TypeError("the keys of a constraint's words must be strings")
        self.follows = np.ones((len(labels) + 1,) * 2, bool) if constraints.forbidden else NO_MASK
        for pair in constraints.forbidden:
            if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
                raise TypeError(f"a forbidden transition is a pair of tags, got {brief(pair)}")
            earlier, later = (NO_TAG if tag == BOUNDARY else self._number(tag) for tag in pair)
            self.follows[earlier, later] = earlier == later == NO_TAG
        self._precedes = self.follows.T.copy()

    def allowed(self, sentences: list[Tokens], first: int) -> Array:
        """For each position of the text, the tags that lie on some permitted path to its end."""
        allowed = np.zeros((count_positions(sentences), len(self._numbers) + 1), bool)
        allowed[:, NO_TAG] = True
        start = GAP
        for number, tokens in enumerate(sentences, first):
            rows = allowed[start : start + len(tokens)]
            rows ^= True  # any tag, but no boundary
            for index, row in self._positions.items():
                if not -len(tokens) <= index < len(tokens):
                    raise ValueError(f"sentence {number} has no position {index} to constrain")
                rows[index] &= row
            for index, token in enumerate(tokens if self._words else ()):
                rows[index] &= self._words.get(word_of(token), True)
            start += len(tokens) + GAP
        stuck = mask_dead_ends(allowed, self._precedes, np.empty(allowed.shape[1], bool))
        if stuck >= 0:
            place = Places(sentences, GAP, first)(stuck)
            raise ValueError(f"{place}: no tag satisfies the constraints")
        return allowed

    def _row(self, tags: Iterable[Hashable]) -> Array:
        if isinstance(tags, str) or not isinstance(tags, Iterable):
            raise TypeError(f"allowed tags must be a list or a set, got {brief(tags)}")
        row = np.zeros(len(self._numbers) + 1, bool)
        row[list(map(self._number, tags))] = True
        return row

    def _number(self, tag: Any) -> int:
        if tag not in self._numbers:
            raise ValueError(f"the constraints name {tag!r}, which is not one of the model's tags")
        return self._numbers[tag]
