"""The kernel that finds words' attributes, for training, for tagging and for display alike.

It makes no strings. A part of a value is a span of the batch's letters (start << 32 | stop), or
else ~number in a list of objects, such as tags and classes. Hashed, the parts lead to the value's
id. Only training and display turn them into Python's values.
"""

import codecs
import sys
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from ...kernels import Array, inline, kernel, prefetch
from ...sequence.hashing import (
    Strings,
    hash_letters,
    hash_table,
    key_of,
    lookup,
    prefetch_slot,
)
from ...sequence.scoring import WORD_ROW
from ...sequence.templates import BOUNDARY_ID, FIRST_ID, GAP, NO_ID
from ...unicode import composed
from . import attributes as of
from .attributes import ABSENT, BOUNDARY, FACTS, Part
from .dictionary import UNKNOWN, Entries
from .schema import Schema

_NOTHING = ~0  # the part that is ABSENT, the first object. Also any blank field of a plan
_SHORTEST_ROOT, _LONGEST_ROOT = 3, 19  # letters
_UTF_32 = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"
_encode = codecs.getencoder(_UTF_32)  # `str.encode` would look it up for each call
_HYPHEN, _NEWLINE = ord("-"), ord("\n")

# The fields of a plan: a `Part`, and its attribute's first column.
_SPELLING, _START, _STOP, _SHORTEST, _FACT, _LEXICON, _FIRST_COLUMN = range(7)
# Those of a token: where its letters are, as written and in lower case; and its place in the text.
_WRITTEN, _WRITTEN_END, _LOWER, _LOWER_END, _POSITION = range(5)
_KEY = 2  # of a value, after its two parts

# For each character that has been met: its kind, whether it is neither a letter nor a digit, and
# the one to three letters of its capital.
_KIND, _IS_SYMBOL, _CAPITAL_SIZE, _CAPITAL = range(4)
_characters = np.zeros((sys.maxunicode + 1, _CAPITAL + 3), np.int32)
_KINDS = {"Lu": ord("X"), "Lt": ord("X"), "Ll": ord("x"), "Nd": ord("d"), "Mn": -1, "Mc": -1}


def _meet(codes: Iterable[int]) -> None:
    """An accent has no kind, a script without case is known by its initial, and a symbol stays."""
    for code in codes:
        character = chr(code)
        category, capital = unicodedata.category(character), character.capitalize()
        kind = ord(unicodedata.name(character, "o")[0]) if category == "Lo" else code
        kind, is_symbol = _KINDS.get(category, kind), not character.isalnum()
        _characters[code] = kind, is_symbol, len(capital), *map(ord, capital.ljust(3))


_meet(range(128))


class _Knowledge(NamedTuple):
    """All that the kernel reads besides the words. Its tables are those of `hashing`."""

    plan: Array  # [column, part, _SPELLING.._FIRST_COLUMN]
    needs_root: bool
    characters: Array
    known: Array  # a table of each word's number in the tag dictionary, from 1
    facts: Array  # [word number, fact]: a part
    listed: Array  # a table of each entry's number in its lexicon, from 1
    classes: Array  # [where a lexicon's level starts + entry's number]: a part
    ids: Array  # a table of each value's id
    rows: Array  # [word number, column]: ids that were found in advance


class _Described(NamedTuple):
    text: Array  # [position, column]: the ids
    symbols: Array  # [new word that has a symbol in it, 2]: its number in the batch, and position
    values: Array  # [word, column, 3]: the parts and the key, if these were to be kept
    letters: str  # likewise


class _Objects(dict[tuple[type, Hashable], int]):
    """The part that stands for each object. Types keep the tag 1 apart from True."""

    def parts(self, objects: Iterable[Hashable]) -> Array:
        return np.array([self.setdefault((type(x), x), ~len(self)) for x in objects], np.int64)


class Describer:
    """Describes words by the attributes of a schema. Threads may share one, except to `learn`."""

    def __init__(self, schema: Schema, dictionary: Entries) -> None:
        self._schema, self._objects = schema, _Objects()
        self._objects.parts([ABSENT])
        levels = [
            (number, level, self._objects.parts(classes))
            for number, lexicon in enumerate(schema.lexicons)
            for level, classes in enumerate(lexicon.levels())
        ]
        starts = np.cumsum([0, *(len(parts) for *_, parts in levels)])
        plan = _plan(schema, {level[:2]: start for level, start in zip(levels, starts)})
        listed = [
            (key_of(number, Strings.of(list(index)).hashes()), np.fromiter(index.values(), int))
            for number, index in enumerate(lexicon.index for lexicon in schema.lexicons)
        ]
        self._ids = list(map(self._keys_and_ids, schema.of_words))
        self._knowledge = _Knowledge(
            plan,
            bool(np.isin(plan[..., _SPELLING], [of.ROOT, of.AFTER_ROOT]).any()),
            _characters,
            *self._numbers_and_facts(dictionary),
            _table(listed),
            np.concatenate([np.empty(0, np.int64), *(parts for *_, parts in levels)]),
            _table(self._ids),
            np.empty((0, schema.n_columns), np.int32),
        )

    def remember(self, words: list[str], n_summed: int) -> Array:
        """Describe all the dictionary's `words` in advance. The first few get a `WORD_ROW`.

        Returns a text in which each of those stands at its `WORD_ROW`.
        """
        text = self._describe(words, [len(words)]).text[:-GAP]
        text[NO_ID] = NO_ID  # the other row before the words is the boundary's
        summed = text[: FIRST_ID + n_summed]
        summed[:, WORD_ROW] = range(len(summed))
        self._knowledge = self._knowledge._replace(rows=text[FIRST_ID - 1 :])
        return summed

    def text(self, words: Sequence[str], lengths: Sequence[int]) -> tuple[Array, Array]:
        """The ids [position, column] of sentences with these words and lengths.

        Also the number and the position of each word that has a symbol in it, and is unknown.
        """
        return self._describe(words, lengths)[:2]

    def values(self, words: Sequence[str]) -> dict[str, list[Any]]:
        """Each attribute's value for each word. With several columns, it is a tuple of values."""
        _, _, values, letters = self._describe(words, [len(words)], keeps_values=True)
        found: dict[str, list[Any]] = {}
        for name in self._schema.of_words:
            its_values = values[:, self._schema.span_of(name)]
            if its_values.shape[1] == 1:
                found[name] = self._readable(its_values[:, 0], letters)
            else:
                present = (row[row[:, _KEY] != 0] for row in its_values)
                found[name] = [tuple(self._readable(row, letters)) for row in present]
        return found

    def learn(self, words: Sequence[str], dictionary: Entries) -> Array:
        """The ids [word, column] under another dictionary. New values are given ids."""
        known, facts = self._numbers_and_facts(dictionary)
        self._knowledge = self._knowledge._replace(known=known, facts=facts, ids=_table(self._ids))
        text, _, values, letters = self._describe(words, [len(words)], keeps_values=True)
        rows = text[GAP:-GAP]
        is_new = (rows == NO_ID) & (values[..., _KEY] != 0)
        for name in self._schema.of_words:
            span = self._schema.span_of(name)
            new = values[:, span][is_new[:, span]]
            keys, firsts, places = np.unique(new[:, _KEY], return_index=True, return_inverse=True)
            order, ids = np.argsort(firsts), np.empty(len(keys), np.int64)
            readable = self._readable(new[firsts[order]], letters)
            ids[order] = list(self._schema.vocabularies[name].ids(readable, grow=True))
            rows[:, span][is_new[:, span]] = ids[places]
            self._ids.append((keys, ids))
        return rows

    def _describe(
        self, words: Sequence[str], lengths: Sequence[int], keeps_values: bool = False
    ) -> _Described:
        knowledge, n_words, n_columns = self._knowledge, len(words), self._schema.n_columns
        if keeps_values:
            knowledge = knowledge._replace(rows=knowledge.rows[:0])
        letters, lower, room = _letters_of(words)
        text = np.empty((n_words + GAP * (len(lengths) + 1), n_columns), np.int32)
        tokens = np.empty((n_words, _POSITION + 1), np.int64)
        spans = np.empty((len(of.SPELLINGS), 2), np.int64)
        values = np.empty((n_words if keeps_values else 1, n_columns, _KEY + 1), np.int64)
        symbols = np.empty((n_words, 2), np.int64)
        sizes = np.array(lengths, np.int64)
        n_symbols, used = _describe(
            tuple(knowledge), letters, lower, room, sizes, tokens, spans, text, values, symbols
        )
        kept = str(letters[:used].data, _UTF_32, "surrogatepass") if keeps_values else ""
        return _Described(text, symbols[:n_symbols], values, kept)

    def _numbers_and_facts(self, dictionary: Entries) -> tuple[Array, Array]:
        entries = dict(zip(dict.fromkeys(chain([UNKNOWN], dictionary.values())), count()))
        numbers = np.fromiter(map(entries.__getitem__, chain([UNKNOWN], dictionary.values())), int)
        facts = np.column_stack([self._objects.parts(map(x, entries)) for x in FACTS.values()])
        keys, is_known = key_of(0, Strings.of(list(dictionary)).hashes()), numbers[1:] > 0
        return hash_table(keys[is_known], np.flatnonzero(is_known) + 1), facts[numbers]

    def _keys_and_ids(self, name: str) -> tuple[Array, Array]:
        """Of the values that an attribute has had so far, as the kernel would hash them."""
        parts, vocabulary = self._schema.of_words[name].columns[0], self._schema.vocabularies[name]
        values: list[Any] = vocabulary.listed()
        if len(parts) == 1:  # a word may be spelt like the boundary
            values.insert(0, BOUNDARY)
        by_part = [values] if len(parts) == 1 else [[pair[n] for pair in values] for n in (0, 1)]
        hashes: list[Any] = [_NOTHING, _NOTHING]
        for number, (part, items) in enumerate(zip(parts, by_part)):
            is_letters = part.fact is None
            hashes[number] = (
                Strings.of(items).hashes() if is_letters else self._objects.parts(items)
            )
        ids = np.arange(len(vocabulary) - len(values), len(vocabulary))
        return key_of(self._schema.span_of(name).start, *hashes), ids

    def _readable(self, values: Array, letters: str) -> list[Any]:
        """Python's values, from those [value, 3] of one attribute."""
        objects = [each for _, each in self._objects]

        def read(part: int) -> Hashable:
            return objects[~part] if part < 0 else letters[part >> 32 : part & 0xFFFFFFFF]

        return [
            read(first) if second == _NOTHING else (read(first), read(second))
            for first, second in values[:, :_KEY].tolist()
        ]


def _plan(schema: Schema, level_starts: dict[tuple[int, int], int]) -> Array:
    plan = np.full((schema.n_columns, 2, _FIRST_COLUMN + 1), _NOTHING, np.int64)

    def fields(part: Part) -> list[int]:
        if part.lexicon is not None and part.fact is not None:
            part = part._replace(fact=level_starts[part.lexicon, part.fact])
        return [_NOTHING if field is None else field for field in part]

    for name, attribute in schema.of_words.items():
        first = schema.span_of(name).start
        for column, parts in enumerate(attribute.columns, first):
            plan[column, : len(parts)] = [[*fields(part), first] for part in parts]
    return plan


def _table(keys_and_values: list[tuple[Array, Array]]) -> Array:
    none = np.empty(0, np.int64)
    return hash_table(*map(np.concatenate, zip((none, none), *keys_and_values)))


def _letters_of(words: Sequence[str]) -> tuple[Array, int, int]:
    """The words, then their lower case, then room for other spellings; and where those two start.

    A separator follows each word. It is neither a letter nor an accent, so changes no neighbour.
    """
    separator = "\0"
    joined = separator.join(words)
    if joined.count(separator) >= max(len(words), 1):  # so a word holds it
        used = set(joined)
        separator = next(x for x in map(chr, range(0xF0000, 0x110000)) if x not in used)
        joined = separator.join(words)
    written = composed(joined) + separator
    both = written + written.lower()
    room = bytes(8 * len(both) + 16 * len(words))
    letters = np.frombuffer(bytearray().join([_encode(both, "surrogatepass")[0], room]), np.uint32)
    if not both.isascii():
        codes = letters[: len(both)]
        _meet(set(codes[_characters[codes, _CAPITAL_SIZE] == 0].tolist()))
    return letters, len(written), len(both)


@kernel
def _describe(
    fields: Any,
    letters: Array,
    lower: int,
    room: int,
    lengths: Array,
    tokens: Array,
    spans: Array,
    text: Array,
    values: Array,
    symbols: Array,
) -> tuple[int, int]:
    """Fill in the arrays of `_Described`, and count the symbols and the letters in use.

    `lengths` are the sentences'. `lower` and `room` are places in the `letters`. `tokens` and
    `spans` are scratch. Numba takes the `fields` of a named tuple sooner than the tuple itself.
    """
    knowledge = _Knowledge(*fields)
    rows, n_symbols = knowledge.rows, 0
    _find_tokens(knowledge, letters, lower, lengths, tokens, text)
    for number in range(len(tokens)):
        position = tokens[number, _POSITION]
        row, word = text[position], text[position, WORD_ROW]
        if 0 < word < len(rows):
            for column in range(np.uint32(len(row))):
                row[column] = rows[np.uint32(word), column]
        else:
            room = _spell(knowledge, letters, tokens[number], room, spans)
            _find_values(knowledge, letters, spans, values[min(number, len(values) - 1)], row)
            has_symbol = 0
            for place in range(spans[of.WRITTEN, 0], spans[of.WRITTEN, 1]):
                has_symbol |= knowledge.characters[letters[place], _IS_SYMBOL]
            _set(symbols[n_symbols], number, position)
            n_symbols += has_symbol
    return n_symbols, room


@inline
def _find_tokens(
    knowledge: _Knowledge, letters: Array, lower: int, lengths: Array, tokens: Array, text: Array
) -> None:
    """Fill in `tokens` and the boundaries. Leave each word's number in its `WORD_ROW`, for now."""
    separator, rows = letters[lower - 1], knowledge.rows
    start = number = position = 0
    for sentence in range(len(lengths) + 1):
        for _ in range(GAP):
            for column in range(text.shape[1]):
                text[position, column] = BOUNDARY_ID
            position += 1
        for _ in range(lengths[sentence] if sentence < len(lengths) else 0):
            stop = start
            while letters[np.uint64(stop)] != separator:
                stop += 1
            lower_stop = lower + stop - start  # lower case is never shorter
            while letters[np.uint64(lower_stop)] != separator:
                lower_stop += 1
            token = tokens[number]
            token[_WRITTEN], token[_WRITTEN_END], token[_POSITION] = start, stop, position
            token[_LOWER], token[_LOWER_END] = lower, lower_stop
            text[position, WORD_ROW] = word = _number_in(knowledge.known, 0, letters, start, stop)
            prefetch(rows, word * rows.shape[1])
            prefetch(rows, word * rows.shape[1] + 16)  # a cache line holds 16
            start, lower, number, position = stop + 1, lower_stop + 1, number + 1, position + 1


@inline
def _number_in(table: Array, lexicon: int, letters: Array, start: int, stop: int) -> int:
    return lookup(table, key_of(lexicon, hash_letters(letters, start, stop)))


@inline
def _spell(knowledge: _Knowledge, letters: Array, token: Array, room: int, spans: Array) -> int:
    """Put each spelling's start and stop in `spans`, writing new letters from `room` on.

    A spelling that the word lacks starts at _NOTHING. Returns where the room that is left starts.
    """
    start, stop = token[_WRITTEN], token[_WRITTEN_END]
    lower, lower_stop, characters = token[_LOWER], token[_LOWER_END], knowledge.characters

    kinds = room
    for place in range(start, stop):
        letters[room] = kind = characters[letters[place], _KIND]
        room += kind >= 0
    merged = room
    for place in range(kinds, merged):
        letters[room] = kind = letters[place]
        room += place == kinds or kind != letters[place - 1] or kind == _NEWLINE
    ends = room
    if merged > kinds:
        letters[room], letters[room + 1] = letters[kinds], letters[merged - 1]
        room += 2

    capitalised = room
    if lower_stop > lower:
        for place in range(characters[letters[lower], _CAPITAL_SIZE]):
            letters[room] = characters[letters[lower], _CAPITAL + place]
            room += 1
    for place in range(lower + 1, lower_stop):
        letters[room] = letters[place]
        room += 1

    other, other_stop = _NOTHING, room
    if hash_letters(letters, start, stop) != hash_letters(letters, lower, lower_stop):
        other, other_stop = lower, lower_stop
    elif stop > start and not _number_in(knowledge.known, 0, letters, lower, lower_stop):
        other = capitalised

    after_hyphen = root = after_root = _NOTHING
    for place in range(lower, lower_stop):
        after_hyphen = place + 1 if letters[place] == _HYPHEN else after_hyphen
    longest = min(lower_stop - lower - 1, _LONGEST_ROOT) if knowledge.needs_root else 0
    for size in range(longest, _SHORTEST_ROOT - 1, -1):
        if _number_in(knowledge.known, 0, letters, lower, lower + size):
            root, after_root = lower, lower + size
            break

    _set(spans[of.WRITTEN], start, stop)
    _set(spans[of.LOWER], lower, lower_stop)
    _set(spans[of.CAPITALISED], capitalised, room)
    _set(spans[of.KINDS], kinds, merged)
    _set(spans[of.MERGED_KINDS], merged, ends)
    _set(spans[of.END_KINDS], ends, capitalised)
    _set(spans[of.OTHER_CASE], other, other_stop)
    _set(spans[of.AFTER_HYPHEN], after_hyphen, lower_stop)
    _set(spans[of.ROOT], root, after_root)
    _set(spans[of.AFTER_ROOT], after_root, lower_stop)
    return room


@inline
def _set(pair: Array, first: int, second: int) -> None:
    pair[0], pair[1] = first, second


@inline
def _find_values(
    knowledge: _Knowledge, letters: Array, spans: Array, values: Array, row: Array
) -> None:
    """Fill in one word's `values` [column, 3], and its `row` of ids. No value has the key 0."""
    plan = knowledge.plan
    for column in range(len(plan)):
        first_column, key = plan[column, 0, _FIRST_COLUMN], 0
        first, first_hash = _find_part(knowledge, plan[column, 0], letters, spans)
        second = second_hash = _NOTHING
        if first != _NOTHING:
            second, second_hash = _find_part(knowledge, plan[column, 1], letters, spans)
            key = key_of(first_column, first_hash, second_hash)
            for earlier in range(first_column, column):
                key = 0 if values[earlier, _KEY] == key else key
            prefetch_slot(knowledge.ids, key)
        values[column, 0], values[column, 1], values[column, _KEY] = first, second, key
    for column in range(len(plan)):
        key = values[column, _KEY]
        row[column] = lookup(knowledge.ids, key) if key else NO_ID


@inline
def _find_part(knowledge: _Knowledge, part: Array, letters: Array, spans: Array) -> tuple[int, int]:
    """One part of a value, and its hash."""
    spelling, fact, lexicon = part[_SPELLING], part[_FACT], part[_LEXICON]
    lower, lower_stop = spans[of.LOWER, 0], spans[of.LOWER, 1]
    if (
        spelling == _NOTHING
        or spans[spelling, 0] == _NOTHING
        or lower_stop - lower < part[_SHORTEST]
    ):
        return _NOTHING, _NOTHING
    first, last = spans[spelling, 0], spans[spelling, 1]
    start = max(last + part[_START], first) if part[_START] < 0 else min(first + part[_START], last)
    stop = max(last + part[_STOP], start) if part[_STOP] < 0 else min(first + part[_STOP], last)
    if fact == _NOTHING:
        return start << 32 | stop, hash_letters(letters, start, stop)
    if lexicon == _NOTHING:
        found = knowledge.facts[_number_in(knowledge.known, 0, letters, start, stop), fact]
    else:
        entry = _number_in(knowledge.listed, lexicon, letters, start, stop)
        entry = entry or _number_in(knowledge.listed, lexicon, letters, lower, lower_stop)
        found = knowledge.classes[fact + entry]
    return found, found
