"""Strings as kernels read and hash them. Saved lemmatizers hold these keys, so they must stay."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel
from ..linear.mixing import mix
from ..sequence.hashing import hash_letters

_KEY_MASK = (1 << 48) - 1  # shorter keys make smaller files, and these still all but never collide


class Strings(NamedTuple):
    """String i has the code points `letters[starts[i]:starts[i + 1]]`."""

    letters: Array
    starts: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        letters = np.frombuffer("".join(strings).encode("utf-32", "surrogatepass"), np.int32)
        starts = accumulate(map(len, strings), initial=1)  # after the byte-order mark
        return cls(letters, np.fromiter(starts, np.int64, len(strings) + 1))

    def hashes(self) -> Array:
        hashes = np.empty(len(self.starts) - 1, np.int64)
        _hash_all(self, hashes)
        return hashes


@inline
def key_of(kind: int, a: Any, b: Any = 0, c: Any = 0) -> Any:
    """A nonzero key for some hashes or other numbers, or for arrays of them."""
    return (mix(mix(mix(mix(a, 0), kind + 1), b), c) & _KEY_MASK) + 1


@kernel
def _hash_all(strings: Strings, hashes: Array) -> None:
    """hashes[i] = hash(strings[i])"""
    letters, starts = strings
    for number in range(len(hashes)):
        hashes[number] = hash_letters(letters, starts[number], starts[number + 1])
