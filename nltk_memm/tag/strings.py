"""Strings as kernels read and hash them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Array, inline, kernel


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
def hash_letters(letters: Array, start: int, stop: int, earlier: int = 1) -> int:
    """The hash of some letters, or of a string with the hash `earlier` and these after it."""
    for place in range(start, stop):
        earlier = _mix(earlier, np.int64(letters[np.uint64(place)]))
    return earlier


@inline
def key_of(kind: int, a: Any, b: Any = 0, c: Any = 0) -> Any:
    """A nonzero key for some hashes or other numbers, or for arrays of them."""
    return _mix(_mix(_mix(_mix(kind, 0), a), b), c) + 1


@inline
def _mix(hash_: Any, value: Any) -> Any:
    """A step of the Fowler-Noll-Vo hash, in 43 bits so that the product fits an int64."""
    return (hash_ ^ value) * 1_000_003 & (1 << 43) - 1


@kernel
def _hash_all(strings: Strings, hashes: Array) -> None:
    """hashes[i] = hash(strings[i])"""
    letters, starts = strings
    for number in range(len(hashes)):
        hashes[number] = hash_letters(letters, starts[number], starts[number + 1])
