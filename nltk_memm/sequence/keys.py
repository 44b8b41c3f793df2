"""Features as integer keys, so that a text is encoded and scored with no dict and no string.

A text is a matrix of ids, by position and attribute. A template reads a few cells around a
position, and its key is their ids taken as the digits of one number.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Array, inline, kernel, prefetch
from ..linear.parts import copy
from ..linear.sparse import Layout, Rows, add_example, add_feature, gather
from .lattice import BEST, NO_TAG, TAG, Lattice, Search, advance, end_sentence, first_row, has_room

HISTORY, WORD = range(2)  # the attributes that hold the tags, and the words
NO_ID, BOUNDARY_ID, FIRST_ID = range(3)  # a template that reads NO_ID does not fire
GAP = 2  # boundaries around each sentence of a text: as far as a template may look
_WINDOW = 2 * GAP + 1
_ACROSS, _TAGS, _N_GROUPS = range(_WINDOW, _WINDOW + 3)  # see `group_of`
_BASE, _CELLS, _END = 0, 1, 7  # a compiled template; each of three cells is (distance, multiplier)
_KEY, _COLUMN = range(2)

Cell = tuple[int, int]  # attribute, offset


def group_of(cells: Sequence[Cell]) -> int:
    """Templates are sorted by this: those of each one token, of several, and those with tags."""
    if HISTORY in dict(cells):
        return _TAGS
    offsets = {offset for _, offset in cells}
    return _ACROSS if len(offsets) > 1 else GAP + offsets.pop()


class KeyTable(NamedTuple):
    templates: Array
    groups: Array  # where each group of templates starts
    key_limit: int
    slots: Array  # [slot, _KEY.._COLUMN], by open addressing

    @classmethod
    def of(cls, templates: Sequence[Sequence[Cell]], n_ids: Sequence[int]) -> "KeyTable":
        """A table with no keys yet, for attributes with this many ids each."""
        compiled, base = np.zeros((len(templates), _END), np.int64), 1
        for row, cells in zip(compiled, templates):
            sizes = [n_ids[attribute] for attribute, _ in cells]
            distances = [offset * len(n_ids) + attribute for attribute, offset in cells]
            row[_BASE], row[_CELLS::2] = base, (distances * 3)[:3]  # spare cells count for nothing
            row[_CELLS + 1 :: 2][: len(sizes)] = [prod(sizes[n + 1 :]) for n in range(len(sizes))]
            if (base := base + prod(sizes)) >= 1 << 62:
                raise ValueError("the text has too many distinct words and tags")
        groups = list(map(group_of, templates))
        if groups != sorted(groups):
            raise ValueError("its templates are out of order")
        starts = np.searchsorted(groups, range(_N_GROUPS + 1))
        return cls(compiled, starts, base, np.zeros((1, 2), np.int64))

    def holding(self, keys: Array, first_column: int) -> "KeyTable":
        """The table in which these sorted keys have consecutive columns."""
        if not (np.diff(keys, prepend=0, append=self.key_limit) > 0).all():
            raise ValueError("its keys do not fit its templates")
        slots = np.zeros((2 << len(keys).bit_length(), 2), np.int64)
        _insert(keys, first_column, slots)
        return self._replace(slots=slots)

    def keys_in(self, text: Array, positions: Array, least: int) -> tuple[Array, int]:
        """The sorted keys that occur at least `least` times, and their total count."""
        found, total, keys = [np.empty(0, np.int64)], 0, np.empty(len(positions), np.int64)
        for template in self.templates:
            _list_keys(template, text, positions, keys)
            keys.sort()
            firsts = np.flatnonzero(np.diff(keys, prepend=0))
            counts = np.diff(firsts, append=len(keys))
            found.append(keys[firsts[counts >= least]])
            total += int(counts[counts >= least].sum())
        return np.concatenate(found), total

    def encode(self, text: Array, positions: Array, n_entries: int) -> Rows:
        """The rows of some positions, which have at most `n_entries` features in all."""
        rows = Rows(np.zeros(len(positions) + 1, np.uint64), np.empty(n_entries + 1, np.uint32))
        _encode(self, text, positions, rows)
        return rows._replace(columns=rows.columns[: rows.starts[-1]])

    def word_scores(self, words: Array, layout: Layout, weights: Array, n_tags: int) -> Array:
        """What each row of a text adds, on its own, to the scores of a token at each offset."""
        scores = np.zeros((_WINDOW, len(words), n_tags))
        for group, (first, stop) in enumerate(pairwise(self.groups[: _WINDOW + 1])):
            part = self._replace(templates=self.templates[first:stop])
            positions = np.arange(len(words)) + GAP - group
            rows = part.encode(words, positions, len(words) * (stop - first))
            gather(rows, 0, layout, weights, scores[group])
        return scores

    def decode(self, keys: Array, template: int) -> list[list[int]]:
        """The ids in each cell of a template, for those of the sorted `keys` that are its own."""
        row = self.templates[template]
        bounds = [*np.searchsorted(keys, self.templates[:, _BASE]), len(keys)]
        rest, digits = keys[bounds[template] : bounds[template + 1]] - row[_BASE], []
        for multiplier in filter(None, row[_CELLS + 1 :: 2]):
            digit, rest = np.divmod(rest, multiplier)
            digits.append(digit.tolist())
        return digits


@inline
def _key(template: Array, text: Array, position: int) -> int:
    """Zero if the template does not fire."""
    key, least, here = template[_BASE], FIRST_ID, position * text.shape[1]
    for place in range(_CELLS, _END, 2):
        digit = text.flat[np.uint64(here + template[place])]
        key, least = key + digit * template[place + 1], min(least, digit)
    return key * (least != NO_ID)


@inline
def _first_slot(slots: Array, key: int) -> Any:
    return np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & np.uint64(
        len(slots) - 1
    )


@inline
def _slot(slots: Array, key: int) -> int:
    """Where the key is, or else where it would go."""
    slot = _first_slot(slots, key)
    while min(np.uint64(slots[slot, _KEY] ^ key), np.uint64(slots[slot, _KEY])):  # one branch
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@inline
def _find(table: KeyTable, first: int, stop: int, text: Array, position: int, found: Array) -> int:
    """List the columns that a range of templates gives at a position, and count them."""
    n_found = 0
    for template in range(np.uint64(first), np.uint64(stop)):
        slot = _slot(table.slots, _key(table.templates[template], text, position))
        found[np.uint64(n_found)] = table.slots[slot, _COLUMN]
        n_found += table.slots[slot, _KEY] != 0
    return n_found


@kernel
def _insert(keys: Array, first_column: int, slots: Array) -> None:
    for number in range(len(keys)):
        slot = _slot(slots, keys[number])
        slots[slot, _KEY], slots[slot, _COLUMN] = keys[number], first_column + number


@kernel
def _list_keys(template: Array, text: Array, positions: Array, keys: Array) -> None:
    for number in range(len(positions)):
        keys[number] = _key(template, text, positions[number])


@kernel
def _encode(table: KeyTable, text: Array, positions: Array, rows: Rows) -> None:
    used = 0
    for number in range(len(positions)):
        used += _find(table, 0, len(table.templates), text, positions[number], rows.columns[used:])
        rows.starts[number + 1] = used


@inline
def _look_ahead(table: KeyTable, text: Array, word_scores: Array, position: int) -> None:
    """Decoding mostly waits for memory, so ask early for what a later position will need."""
    _, n_words, n_tags = word_scores.shape
    for group in range(_WINDOW):
        word = min(text[position + group - GAP, WORD], n_words - 1)
        for tag in range(0, n_tags, 8):
            prefetch(word_scores, (group * n_words + word) * n_tags + tag)
    for template in range(table.groups[_ACROSS], table.groups[_TAGS]):
        key = _key(table.templates[template], text, position)
        prefetch(table.slots, 2 * np.int64(_first_slot(table.slots, key)))


@kernel
def extend(
    table: KeyTable,
    text: Array,
    given: Rows,
    layout: Layout,
    weights: Array,
    bias: Array,
    word_scores: Array,
    search: Search,
    found: Array,
    shared: Array,
    lattice: Lattice,
    start: int,
) -> int:
    """Score and search a text from `start`.

    `given` may hold more features for each position. `word_scores` go by word id.
    """
    nodes, groups = lattice.nodes, table.groups
    for position in range(start, len(text)):
        if not has_room(lattice, search, position):
            return position
        if text[position, HISTORY] == BOUNDARY_ID:
            end_sentence(lattice, position)
            continue
        _look_ahead(table, text, word_scores, min(position + 2, len(text) - 1 - GAP))
        copy(bias, shared)
        if len(given.columns):
            add_example(given, position, layout, weights, shared)
        n_found = 0
        for group in range(_TAGS):
            word = text[position + group - GAP, WORD] if group < _WINDOW else NO_ID
            if NO_ID < word < word_scores.shape[1]:
                summed = word_scores[group, word]
                for tag in range(len(shared)):
                    shared[tag] += summed[tag]
            else:
                first, stop = groups[group], groups[group + 1]
                n_found += _find(table, first, stop, text, position, found[n_found:])
        for column in found[:n_found]:
            add_feature(layout, weights, column, 1.0, shared)
        rows, first = lattice.logprobs[first_row(lattice, position) :], lattice.starts[position - 1]
        for number in range(lattice.starts[position] - first):
            node, row = nodes[first + number], rows[number]
            text[position - 1, HISTORY] = node[TAG] - NO_TAG + BOUNDARY_ID
            text[position - 2, HISTORY] = nodes[node[BEST], TAG] - NO_TAG + BOUNDARY_ID
            copy(shared, row)
            n_found = _find(table, groups[_TAGS], groups[_N_GROUPS], text, position, found)
            for column in found[:n_found]:
                add_feature(layout, weights, column, 1.0, row)
        advance(lattice, search, position)
    return len(text)
