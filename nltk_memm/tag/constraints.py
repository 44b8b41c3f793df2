"""Constraints on the tags that the search may choose, and the masks that it reads them as."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from ..checks import brief
from ..kernels import Array, kernel
from ..sequence.lattice import NO_MASK, NO_TAG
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


def check_constraints(constraints: Constraints) -> None:
    """Raise a TypeError unless they have the form that `Constraints` describes."""
    if not isinstance(constraints, Constraints):
        raise TypeError(f"constraints must be a Constraints, got {brief(constraints)}")
    if None in map(word_of, constraints.words):
        raise TypeError("the keys of a constraint's words must be strings")
    for pair in constraints.forbidden:
        if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise TypeError(f"a forbidden transition is a pair of tags, got {brief(pair)}")


def listed_tags(tags: Iterable[Hashable]) -> list[Hashable]:
    """The tags that a constraint allows."""
    if isinstance(tags, str) or not isinstance(tags, Iterable):
        raise TypeError(f"allowed tags must be a list or a set, got {brief(tags)}")
    return list(tags)


class Masks:
    """Constraints in terms of one model's tags.

    :param follows: [tag, next tag], the transitions that are allowed before the constraints
        forbid any. The last row and column are the boundary's.
    """

    def __init__(
        self, constraints: Constraints, labels: Sequence[Hashable], follows: Array = NO_MASK
    ) -> None:
        check_constraints(constraints)
        self._numbers = {label: number for number, label in enumerate(labels)}
        self._positions = {i: self._row(tags) for i, tags in constraints.positions.items()}
        self._words = {word_of(word): self._row(tags) for word, tags in constraints.words.items()}
        if constraints.forbidden:
            follows = follows.copy() if len(follows) else np.ones((len(labels) + 1,) * 2, bool)
        for pair in constraints.forbidden:
            earlier, later = (NO_TAG if tag == BOUNDARY else self._number(tag) for tag in pair)
            follows[earlier, later] = earlier == later == NO_TAG  # boundaries stand side by side
        self.follows = follows
        # If any tag can be followed by one that ends a sentence, only last tokens need a mask.
        self._masks_only_ends = (
            len(follows) > 0
            and not (self._positions or self._words)
            and (follows[:, :NO_TAG] & follows[:NO_TAG, NO_TAG]).any(axis=1).all()
        )

    def allowed(self, sentences: list[Tokens], first: int) -> Array:
        """For each position of the text, the tags that lie on some permitted path to its end."""
        allowed = np.zeros((count_positions(sentences), len(self._numbers) + 1), bool)
        if self._masks_only_ends:
            allowed.fill(True)
            for end in accumulate(len(tokens) + GAP for tokens in sentences):
                allowed[end - 1] = self.follows[:, NO_TAG]
            return allowed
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
        witnesses, later_tags = np.zeros((2, allowed.shape[1]), np.int64)
        stuck = _mask_dead_ends(allowed, self.follows, witnesses, later_tags)
        if stuck >= 0:
            place = Places(sentences, GAP, first)(stuck)
            raise ValueError(f"{place}: no tag satisfies the constraints")
        return allowed

    def _row(self, tags: Iterable[Hashable]) -> Array:
        row = np.zeros(len(self._numbers) + 1, bool)
        row[list(map(self._number, listed_tags(tags)))] = True
        return row

    def _number(self, tag: Any) -> int:
        if tag not in self._numbers:
            raise ValueError(f"the constraints name {tag!r}, which is not one of the model's tags")
        return self._numbers[tag]


@kernel
def _mask_dead_ends(allowed: Array, follows: Array, witnesses: Array, later_tags: Array) -> int:
    """Disallow each tag from which the end cannot be reached, so that pruning keeps a path.

        allowed[p, tag] &= any(follows[tag, later] and allowed[p + 1, later] for each later)

    `allowed` is [position, tag], and `follows` is [tag, next tag] or empty. The other two are
    scratch, with an item for each tag. A tag's witness is the later tag that last served it. That
    nearly always serves again, so the time is linear in the number of tags, not quadratic.
    Returns a token that is left with no tag, or -1.
    """
    n_tags = allowed.shape[1]
    for position in range(len(allowed) - 2, -1, -1):
        here, after = allowed[position], allowed[position + 1]
        is_boundary, n_later = here[NO_TAG], 0
        for later in range(n_tags):
            later_tags[n_later] = later
            n_later += after[later]
        some = False
        for tag in range(n_tags):
            witness = witnesses[tag]
            if here[tag] and len(follows) and not (after[witness] and follows[tag, witness]):
                here[tag] = False
                for later in later_tags[:n_later]:
                    if follows[tag, later]:
                        here[tag], witnesses[tag] = True, later
                        break
            some |= here[tag]
        if not some:
            return position + is_boundary
    return -1
