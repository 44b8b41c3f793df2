"""From tokens to the matrix of attribute ids that the kernels read."""

from collections.abc import Hashable, Mapping, Sequence
from struct import Struct
from typing import Any

import numpy as np

from ...classify.featuresets import join
from ...compiled import Array
from ...sequence.keys import BOUNDARY_ID, GAP, NO_ID
from ..sentences import Tokens, kind_of
from .attributes import ABSENT, ATTRIBUTES, BOUNDARY, describe
from .dictionary import Lexicon

_CACHED = 100_000  # tokens remembered beyond the lexicon's
_LONGEST_CACHED = 100
_pack = Struct(f"={len(ATTRIBUTES)}i").pack
_BOUNDARIES = bytearray(_pack(*[BOUNDARY_ID] * len(ATTRIBUTES)) * GAP)
_BLANK = _pack(*[NO_ID] * len(ATTRIBUTES))


class Vocabulary(dict[Hashable, int]):
    """Numbers one attribute's values. Only while it is `growing` does a new value get an id."""

    def __init__(self, values: Sequence[Hashable] = (), growing: bool = False) -> None:
        super().__init__(zip([ABSENT, BOUNDARY, *values], range(len(values) + 2)))
        self.growing = growing

    def listed(self) -> list[Hashable]:
        """The values that it can be made from again."""
        return list(self)[2:]

    def __missing__(self, value: Hashable) -> int:
        return self.setdefault(value, len(self)) if self.growing else NO_ID


class TextEncoder(dict[Any, bytes]):
    """Works out each distinct token's row of ids once."""

    def __init__(self, kind: str, lexicon: Lexicon, vocabularies: list[Vocabulary]) -> None:
        self.kind, self.lexicon, self.vocabularies = kind, lexicon, vocabularies
        self._capacity = len(lexicon) + _CACHED

    def encode(self, sentences: Sequence[Tokens]) -> Array:
        """Raises a TypeError, without the place, for a token of another kind."""
        row_of = _blank_row if self.kind == "dicts" else self.__getitem__
        rows = [join(map(row_of, tokens)) for tokens in ((), *sentences, ())]
        return np.frombuffer(_BOUNDARIES.join(rows), np.int32).reshape(-1, len(ATTRIBUTES))

    def __missing__(self, token: Any) -> bytes:
        if kind_of(token) != self.kind:
            raise TypeError(self.kind)
        word, pos = (token, ABSENT) if self.kind == "words" else token
        row = _pack(*map(dict.__getitem__, self.vocabularies, describe(word, pos, self.lexicon)))
        if len(self) > self._capacity:
            self.clear()
        if len(word) <= _LONGEST_CACHED:
            self[token] = row
        return row


def _blank_row(token: Any) -> bytes:
    if not isinstance(token, Mapping):
        raise TypeError("dicts")
    return _BLANK
