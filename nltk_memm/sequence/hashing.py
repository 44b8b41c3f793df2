"""A hash table from nonzero integer keys to integers, which kernels can read.

It is an array of [slot, KEY..VALUE], at most half full, with linear probing.
"""

from typing import Any

import numpy as np

from ..kernels import Array, inline, kernel
from ..linear.mixing import mix

KEY, VALUE = range(2)
_GOLDEN = 0x9E3779B97F4A7C15  # 2 ** 64 over the golden ratio, which spreads out consecutive keys
_NO_LETTERS = 0x5851F42D4C957F2D  # their hash: any large number does


def hash_table(keys: Array, values: Array) -> Array:
    slots = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
    _insert(np.ascontiguousarray(keys, np.int64), np.ascontiguousarray(values, np.int64), slots)
    return slots


@inline
def hash_letters(letters: Array, start: int, stop: int, earlier: int = _NO_LETTERS) -> int:
    """The hash of some code points, or of a string with the hash `earlier` and these after it."""
    for place in range(start, stop):
        earlier = mix(earlier, np.int64(letters[np.uint64(place)]))
    return earlier


@inline
def first_slot(slots: Array, key: int) -> Any:
    return np.uint64(key) * np.uint64(_GOLDEN) >> np.uint64(32) & np.uint64(len(slots) - 1)


@inline
def find_slot(slots: Array, key: int) -> int:
    """Where the key is, or else where it would go."""
    slot, last = first_slot(slots, key), np.uint64(len(slots) - 1)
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
