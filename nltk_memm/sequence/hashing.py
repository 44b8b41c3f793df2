"""Hashes of strings, and a hash table from nonzero integer keys to integers, for kernels to read.

The table is an array of [slot, KEY..VALUE], at most half full, with linear probing. Saved
lemmatizers hold keys made by `hash_letters` and `key_of`, so their results must never change.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel, prefetch
from ..linear.mixing import mix

KEY, VALUE = range(2)
_GOLDEN = 0x9E3779B97F4A7C15  # 2 ** 64 over the golden ratio, which spreads out consecutive keys
_NO_LETTERS = 0x5851F42D4C957F2D  # their hash: any large number does
_KEY_MASK = (1 << 48) - 1  # shorter keys make smaller files, and these still all but never collide


class Strings(NamedTuple):
    """String i has the code points `letters[starts[i]:starts[i + 1]]`."""

    letters: Array
    starts: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> Strings:
        starts = np.fromiter(accumulate(map(len, strings), initial=0), np.int64, len(strings) + 1)
        return cls(code_points("".join(strings)), starts)

    def hashes(self) -> Array:
        return hash_spans(self.letters, self.starts[:-1], self.starts[1:])


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32", "surrogatepass"), np.uint32)[1:]  # less the BOM


def hash_spans(letters: Array, starts: Array, stops: Array) -> Array:
    """The hash of each `letters[start:stop]`."""
    hashes = np.empty(len(stops), np.int64)
    _hash_spans(letters, starts, stops, hashes)
    return hashes


@kernel
def _hash_spans(letters: Array, starts: Array, stops: Array, hashes: Array) -> None:
    for number in range(len(hashes)):
        hashes[number] = hash_letters(letters, starts[number], stops[number])


@inline
def hash_letters(letters: Array, start: int, stop: int, earlier: int = _NO_LETTERS) -> int:
    """The hash of some code points, or of a string with the hash `earlier` and these after it."""
    for place in range(start, stop):
        earlier = mix(earlier, np.int64(letters[np.uint64(place)]))
    return earlier


@inline
def key_of(kind: int, a: Any, b: Any = 0, c: Any = 0) -> Any:
    """A nonzero key for some hashes or other numbers, or for arrays of them."""
    return (mix(mix(mix(mix(a, 0), kind + 1), b), c) & _KEY_MASK) + 1


def hash_table(keys: Array, values: Array) -> Array:
    slots = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
    _insert(np.ascontiguousarray(keys, np.int64), np.ascontiguousarray(values, np.int64), slots)
    return slots


@inline
def _first_slot(slots: Array, key: int) -> Any:
    return np.uint64(key) * np.uint64(_GOLDEN) >> np.uint64(32) & np.uint64(len(slots) - 1)


@inline
def prefetch_slot(slots: Array, key: int) -> None:
    """Ask memory early for the slot where the search for a key starts."""
    prefetch(slots, 2 * np.int64(_first_slot(slots, key)))


@inline
def find_slot(slots: Array, key: int) -> int:
    """Where the key is, or else where it would go."""
    slot, last = _first_slot(slots, key), np.uint64(len(slots) - 1)
    for _ in range(2):  # most searches end in these steps, which have no branch to mispredict
        slot = (slot + np.uint64(_holds_other(slots, slot, key))) & last
    while _holds_other(slots, slot, key):
        slot = (slot + np.uint64(1)) & last
    return slot


@inline
def _holds_other(slots: Array, slot: int, key: int) -> bool:
    return min(np.uint64(slots[slot, KEY] ^ key), np.uint64(slots[slot, KEY])) != 0


@inline
def lookup(slots: Array, key: int) -> int:
    """The key's value, or 0."""
    return slots[find_slot(slots, key), VALUE]


@kernel
def _insert(keys: Array, values: Array, slots: Array) -> None:
    """slots[keys[i]] = values[i]"""
    for number in range(len(keys)):
        slot = find_slot(slots, keys[number])
        slots[slot, KEY], slots[slot, VALUE] = keys[number], values[number]
