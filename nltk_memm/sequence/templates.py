"""Features as integer keys, so that a text is encoded and scored with no dict and no string.

A text is a matrix of ids, [position, column]. Each tag has a row of ids too. A template reads a few
cells around a position, and its key is its base plus their ids, taken as the digits of one number.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel, prefetch
from ..linear import Rows
from ..linear.sparse import offsets
from ..threads import run_all
from .hashing import KEY, VALUE, find_slot, prefetch_slot

NO_ID, BOUNDARY_ID, FIRST_ID = range(3)  # a template that reads NO_ID does not fire
GAP = 2  # boundaries around each sentence of a text: as far as a template may look
WINDOW = 2 * GAP + 1

# Templates are grouped by what they read: just the word at one offset (the first WINDOW groups),
# more of the text, or earlier tags.
ACROSS, HISTORY, N_GROUPS = range(WINDOW, WINDOW + 3)

# A reader is a template as kernels see it: its base, three (distance in the text, multiplier)
# pairs, and a (column, multiplier) pair for the last tag and for the one before.
_BASE, _TEXT, _LAST, _BEFORE, _END = 0, 1, 7, 9, 11

_SHARD = 10_000  # positions that one thread encodes at a time


class TextCell(NamedTuple):
    """An id that a template reads."""

    source: str  # "word", "context" (which depends on other words too) or "tag"
    column: int
    offset: int
    n_ids: int
    width: int = 1  # if above 1, each of so many columns gives a feature


class Templates:
    """The keys of some templates, in texts that have `n_columns`."""

    def __init__(self, templates: Sequence[Sequence[TextCell]], n_columns: int) -> None:
        self._radixes = [[cell.n_ids for cell in cells] for cells in templates]
        self._bases = list(accumulate(map(prod, self._radixes), initial=1))
        if self._bases[-1] >= 1 << 62:
            raise ValueError("the text has too many distinct words and tags")
        self._by_template = [
            _readers_of(cells, base, n_columns) for cells, base in zip(templates, self._bases)
        ]
        groups = list(map(_group_of, templates))
        order = np.argsort(groups, kind="stable")
        self.readers = np.concatenate(
            [np.empty((0, _END), np.int64), *(self._by_template[number] for number in order)]
        )
        of_readers = np.repeat(groups, list(map(len, self._by_template)))
        self.groups = np.searchsorted(np.sort(of_readers), range(N_GROUPS + 1))

    def keys_in(self, text: Array, history: Array, positions: Array, least: int) -> Array:
        """The sorted keys that occur at least `least` times. `history` has each position's tag."""

        def keys_of(readers: Array) -> Array:
            keys = np.empty(len(positions) * len(readers), np.int64)
            keys = keys[: _list_keys(readers, text, history, positions, keys)]
            keys.sort()
            firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
            return keys[firsts[np.diff(firsts, append=len(keys)) >= least]]

        return np.concatenate([np.empty(0, np.int64), *run_all(keys_of, self._by_template)])

    def encode(self, slots: Array, text: Array, history: Array, positions: Array) -> Rows:
        """A row for each of the `positions`, with the column that `slots` has for each key."""

        def encode_shard(shard: Array) -> tuple[Array, Array]:
            lengths = np.empty(len(shard), np.uint32)
            columns = np.empty(len(shard) * len(self.readers) + 1, np.uint32)
            keys = np.empty(len(self.readers), np.int64)
            used = _encode(self.readers, slots, text, history, shard, keys, lengths, columns)
            return lengths, columns[:used]

        shards = np.array_split(positions, len(positions) // _SHARD + 1)
        lengths, columns = map(np.concatenate, zip(*run_all(encode_shard, shards)))
        return Rows(offsets(lengths), columns)

    def check(self, keys: Array) -> None:
        if not (np.diff(keys, prepend=0, append=self._bases[-1]) > 0).all():
            raise ValueError("its keys do not fit its templates")

    def split(self, keys: Array) -> list[tuple[Array, ...]]:
        """For each template, the ids in each cell of its own keys, among the sorted `keys`."""
        bounds = pairwise(np.searchsorted(keys, self._bases))
        return [
            np.unravel_index(keys[first:stop] - base, radixes)
            for (first, stop), base, radixes in zip(bounds, self._bases, self._radixes)
        ]

    def join(self, ids: Sequence[tuple[Array, ...]]) -> Array:
        """The inverse of `split`, for the first templates."""
        parts = zip(ids, self._bases, self._radixes)
        keys = (base + np.ravel_multi_index(digits, radixes) for digits, base, radixes in parts)
        return np.concatenate([np.empty(0, np.int64), *keys])


def _group_of(cells: Sequence[TextCell]) -> int:
    sources, offsets = {cell.source for cell in cells}, {cell.offset for cell in cells}
    if "tag" in sources:
        return HISTORY
    return ACROSS if "context" in sources or len(offsets) > 1 else GAP + offsets.pop()


def _readers_of(cells: Sequence[TextCell], base: int, n_columns: int) -> Array:
    """One reader, or one for each column of a wide cell. Spare cells have a multiplier of 0."""
    readers = np.zeros((max(cell.width for cell in cells), _END), np.int64)
    readers[:, _BASE] = base
    free = {"text": list(range(_TEXT, _LAST, 2)), -1: [_LAST], -2: [_BEFORE]}
    for number, cell in enumerate(cells):
        is_tag = cell.source == "tag"
        places = free.get(cell.offset if is_tag else "text")
        if not places or abs(cell.offset) > GAP:
            raise ValueError("a template reads too many cells, or too far away")
        place = places.pop(0)
        distance = 0 if is_tag else cell.offset * n_columns
        readers[:, place] = distance + cell.column + np.arange(cell.width)
        readers[:, place + 1] = prod(later.n_ids for later in cells[number + 1 :])
    return readers


@inline
def text_key(reader: Array, text: Array, position: int) -> int:
    """A key, without what the tags add to it."""
    key, here = reader[_BASE], position * text.shape[1]
    for place in range(_TEXT, _LAST, 2):
        key += text.flat[np.uint64(here + reader[place])] * reader[place + 1]
    return key


@inline
def may_fire(reader: Array, text: Array, position: int) -> bool:
    """A quick test of the first cell, for a template that reads the text."""
    return text.flat[np.uint64(position * text.shape[1] + reader[_TEXT])] != NO_ID


@inline
def history_key(reader: Array, last: Array, before: Array) -> int:
    """What the ids of the last tag, and of the one before it, add to a key."""
    return (
        last[np.uint64(reader[_LAST])] * reader[_LAST + 1]
        + before[np.uint64(reader[_BEFORE])] * reader[_BEFORE + 1]
    )


@inline
def _fires(reader: Array, text: Array, history: Array, position: int) -> bool:
    here, fires = position * text.shape[1], True
    for place in range(_TEXT, _LAST, 2):
        fires &= (reader[place + 1] == 0) | (text.flat[np.uint64(here + reader[place])] != NO_ID)
    for back, place in ((1, _LAST), (2, _BEFORE)):
        fires &= (reader[place + 1] == 0) | (history[position - back, reader[place]] != NO_ID)
    return fires


@inline
def _key(reader: Array, text: Array, history: Array, position: int) -> int:
    tags = history_key(reader, history[position - 1], history[position - 2])
    return text_key(reader, text, position) + tags


@kernel
def _list_keys(readers: Array, text: Array, history: Array, positions: Array, keys: Array) -> int:
    """Fill `keys` [position * reader] with those that fire, and count them."""
    used = 0
    for reader in readers:
        for position in positions:
            prefetch(text, (position + 16) * text.shape[1] + reader[_TEXT])
            keys[np.uint64(used)] = _key(reader, text, history, position)
            used += _fires(reader, text, history, position)
    return used


@kernel
def _encode(
    readers: Array,
    slots: Array,
    text: Array,
    history: Array,
    positions: Array,
    keys: Array,
    lengths: Array,
    columns: Array,
) -> int:
    """Fill in the `lengths` [position] and `columns` of sparse rows, and count the columns.

    A key with NO_ID among its digits is in no table, so needs no test. `keys` is scratch.
    """
    used = 0
    for number, position in enumerate(positions):
        first = used
        for place, reader in enumerate(readers):
            keys[place] = _key(reader, text, history, position)
            prefetch_slot(slots, keys[place])
        for key in keys:
            slot = find_slot(slots, key)
            columns[np.uint64(used)] = slots[slot, VALUE]
            used += slots[slot, KEY] != 0
        lengths[number] = used - first
    return used
