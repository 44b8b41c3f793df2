"""From texts to the values of their terms, with no Python object for any term.

A text is first respelt with one space around each token: "Not bad!" becomes " not bad ! ". Every
term is then a stretch of that: the word " bad ", the pair " not bad ", or the start or the end of
a longer word, such as " wond" and "ful ". Where texts are short, every run of a few letters is a
term too, such as "nde". A term is known by a 64-bit hash of its characters.

A term that a text has n times gets the value (1 + ln n) * scale, and each text's values are then
brought to unit length. The scale is idf, sharpened by what the term says about the label.
"""

import math
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched, compress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..kernels import Array, inline, kernel
from ..linear import Rows
from ..linear.sparse import offsets
from ..sequence.hashing import (
    KEY,
    VALUE,
    code_points,
    find_slot,
    hash_letters,
    hash_spans,
    hash_table,
    prefetch_slot,
)
from ..threads import run_all
from ..unicode import composed

UNKNOWN = 0  # the column of every term that training did not see

LONGEST_RUN = 5  # characters, counting the spaces around a token

_SHORT = 50  # characters in the mean text: beyond this, words say enough, and runs only cost time
_PREFIX, _SUFFIX = 4, 3  # letters: a rough stem, and an ending, in most languages
_BATCH = 1 << 16  # characters: the buffers of so many stay in the processor's cache
_BATCHES_AT_ONCE = 8  # enough for the threads to share
_SPACE, _NEWLINE = ord(" "), ord("\n")

# These suit texts that range from first names to whole documents, in English, Turkish and Chinese.
_RARITY = 0.5  # the power of idf: less than 1, as rare terms also look the most telling
_LEANING = 0.75  # the power of how far a term leans towards some labels
_LEANING_WITH_RUNS = 0.4  # runs overlap, so they would count the same evidence many times
_NEUTRAL_TEXTS = 2  # every term is taken to be in so many more texts, that do not lean
_NOT_A_WORD = 0.65  # pairs and parts of words largely repeat what the words say

# What a character does. One that stands alone is a token by itself.
_UNCLASSIFIED, _SEPARATES, _JOINS, _STANDS_ALONE = range(4)
_roles = np.zeros(sys.maxunicode + 1, np.uint8)  # filled in as characters are met
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class Terms(NamedTuple):
    """Text i has the distinct terms from `starts[i]` up to `starts[i + 1]`."""

    starts: Array  # [text + 1]
    keys: Array  # [term]: its hash
    counts: Array  # [term]: how often it is in its text
    spans: Array  # [term, 2]: where it starts and ends in `characters`
    characters: Array  # the respelt texts, as code points


def map_batches[Result](
    function: Callable[[list[str]], Result], texts: Iterable[str]
) -> Iterator[Result]:
    """The result for each batch of the texts, in order. Threads share a few batches at a time."""
    for some in batched(_in_batches(texts), _BATCHES_AT_ONCE, strict=False):
        yield from run_all(function, some)


def _in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def are_short(texts: Sequence[str]) -> bool:
    """Whether the texts have so few words that their runs of letters should be terms."""
    return sum(len(composed(text, "NFKC").strip()) for text in texts) <= _SHORT * len(texts)


def find_terms(texts: Sequence[str], has_runs: bool) -> Terms:
    """The terms of some texts. Case, and the ways in which Unicode can spell a letter, are lost."""
    # Turkish İ folds to an i with a second dot.
    folded = [composed(text, "NFKC").casefold().replace("i̇", "i") for text in texts]
    codes = code_points("".join(folded))
    lengths = np.fromiter(map(len, folded), np.int64, len(folded))
    characters = np.empty(2 * len(codes) + len(texts), np.uint32)
    ends = np.empty(len(texts), np.int64)
    while not _respell(codes, lengths, _roles, characters, ends):
        for code in np.unique(codes[_roles[codes] == _UNCLASSIFIED]):
            _roles[code] = _role_of(chr(code))
    # A token of one character has two terms, and a longer one up to four, besides any runs.
    longest_run = LONGEST_RUN if has_runs else 0
    most, most_in_one = (2 + longest_run) * len(codes), (2 + longest_run) * int(lengths.max())
    starts, spans = np.zeros(len(texts) + 1, np.uint64), np.empty((most, 2), np.int64)
    keys, counts = np.empty(most, np.int64), np.empty(most)
    seen = np.zeros(2 << most_in_one.bit_length(), np.uint32)
    used = _list_terms(characters, ends, longest_run, seen, starts, keys, counts, spans)
    return Terms(starts, keys[:used], counts[:used], spans[:used], characters[: ends[-1]])


class TermIndex:
    """The terms that have a column, from 1 up."""

    def __init__(self, spellings: str = "") -> None:
        """`spellings` has a line for each term."""
        characters = code_points(spellings)
        ends = np.flatnonzero(characters == _NEWLINE)
        keys = _as_key(hash_spans(characters, np.append(0, ends + 1), ends))
        self._slots = hash_table(keys, np.arange(1, len(keys) + 1))
        self._spellings = [spellings]
        self.n_columns = len(keys) + 1

    @property
    def spellings(self) -> str:
        return "".join(self._spellings)

    def rows(self, terms: Terms) -> Rows:
        """The count of each term in each text. A row may have `UNKNOWN` several times."""
        columns = np.empty(len(terms.keys), np.uint32)
        _look_up(self._slots, terms.keys, columns, 0)
        return Rows(terms.starts, columns, terms.counts)

    def add(self, terms: Terms) -> Rows:
        """The same, but new terms get columns."""
        if 2 * (self.n_columns + len(terms.keys)) > len(self._slots):
            taken = self._slots[self._slots[:, KEY] != 0]
            free = np.zeros((len(terms.keys) + 1, 2), np.int64)
            self._slots = hash_table(*np.vstack([taken, free]).T)
        columns = np.empty(len(terms.keys), np.uint32)
        n_columns = _look_up(self._slots, terms.keys, columns, self.n_columns)
        # A character is in a word and two pairs at most, and any other term is short.
        lines = np.empty(4 * len(terms.characters) + (LONGEST_RUN + 1) * len(columns), np.uint32)
        used = _spell_new(terms.characters, terms.spans, columns, self.n_columns, lines)
        self._spellings.append(lines[:used].tobytes().decode("utf-32-le"))
        self.n_columns = n_columns
        return Rows(terms.starts, columns, terms.counts.copy())  # not a view of a larger buffer

    def only(self, stays: Array) -> TermIndex:
        """The terms of the columns where the mask is true."""
        if stays.all():
            return self
        lines = compress(self.spellings.splitlines(keepends=True), stays[1:].tolist())
        return TermIndex("".join(lines))

    def are_words(self) -> Array:
        """Whether each column is that of a whole word, which has two spaces."""
        characters = np.frombuffer(self.spellings.encode(), np.uint8)
        breaks = np.flatnonzero(characters[characters <= _SPACE] == _NEWLINE)  # among the spaces
        n_spaces = np.diff(breaks, prepend=-1) - 1
        return np.append(False, n_spaces == 2)

    def features(self) -> list[tuple[Any, Any]]:
        """The kind of each column's term, and its text."""
        lines = self.spellings.split("\n")[:-1]
        return [("unknown", ""), *((_kind_of(line), line.strip(" ")) for line in lines)]


def count_terms(texts: Iterable[str], has_runs: bool = False) -> tuple[TermIndex, Rows]:
    """All the terms of some texts, and the count of each in each."""
    term_index = TermIndex()
    batches = map_batches(partial(find_terms, has_runs=has_runs), texts)
    parts = [term_index.add(terms) for terms in batches]
    lengths = np.concatenate([np.diff(part.starts) for part in parts])
    columns = np.concatenate([part.columns for part in parts])
    counts = np.concatenate([part.values for part in parts])
    return term_index, Rows(offsets(lengths), columns, counts)


def choose_scales(
    counts: Rows, targets: Array, n_labels: int, is_word: Array, has_runs: bool = False
) -> Array:
    """Each term's scale [column], from its `counts` in texts with the labels `targets`.

    Its leaning is the total variation distance between P(label | term) and P(label | any term).
    """
    n_texts, n_terms = counts.size, len(is_word)
    ones = np.ones(len(counts.columns), np.float32)
    has_term = csr_matrix((ones, counts.columns, counts.starts.astype(int)), (n_texts, n_terms))
    has_label = csr_matrix((np.ones(n_texts, np.float32), (targets, range(n_texts))))
    together = (has_label @ has_term).tocoo()  # [label, term]: how many texts have both
    frequency = np.bincount(together.col, together.data, n_terms)
    shares = np.bincount(together.row, together.data, n_labels) / max(len(ones), 1)
    excess = together.data - frequency[together.col] * shares[together.row]
    leaning = np.bincount(together.col, excess.clip(0), n_terms) / (frequency + _NEUTRAL_TEXTS)
    idf = 1 + np.log((1 + n_texts) / (1 + frequency.clip(max=n_texts)))
    power = _LEANING_WITH_RUNS if has_runs else _LEANING
    scales = idf**_RARITY * leaning**power * np.where(is_word, 1, _NOT_A_WORD)
    # Unknown terms have no weights, but they lengthen a text as the rarest do, and so add doubt.
    rarest = scales[1:][frequency[1:] == frequency[1:].min(initial=n_texts)]
    scales[UNKNOWN] = rarest.mean() if len(rarest) else 0
    return scales.astype(np.float32)


@kernel
def weigh(starts: Array, columns: Array, values: Array, scales: Array) -> None:
    """Replace the counts in the `values` of some `Rows`, given the `scales` [column]."""
    for text in range(len(starts) - 1):
        square = 0.0
        for entry in range(starts[text], starts[text + 1]):
            count = values[entry]
            values[entry] = scales[columns[entry]] * (1 + math.log(count) if count > 1 else 1)
            square += values[entry] ** 2
        shrink = 1 / math.sqrt(square) if square else 0.0
        for entry in range(starts[text], starts[text + 1]):
            values[entry] *= shrink


def _kind_of(spelling: str) -> str:
    if not spelling.startswith(" "):
        return "suffix" if spelling.endswith(" ") else "letters"
    if not spelling.endswith(" "):
        return "prefix"
    return "pair" if spelling.count(" ") > 2 else "word"


def _role_of(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "Z" or category in ("Cc", "Cf", "Cs"):
        return _SEPARATES
    is_unspaced = unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
    return _JOINS if category[0] in "LMN" and not is_unspaced else _STANDS_ALONE


@kernel
def _respell(codes: Array, lengths: Array, roles: Array, characters: Array, ends: Array) -> bool:
    """Write each text, of `lengths[i]` codes, as spaced tokens that reach up to `ends[i]`.

    Give up, with False, at a character that has no role yet.
    """
    start, used = 0, 0
    for text in range(len(lengths)):
        last = _SEPARATES
        for code in codes[start : start + lengths[text]]:
            role = roles[code]
            if role == _UNCLASSIFIED:
                return False
            if role != _SEPARATES:
                if role != _JOINS or last != _JOINS:
                    characters[np.uint64(used)] = _SPACE
                    used += 1
                characters[np.uint64(used)] = code
                used += 1
            last = role
        characters[used] = _SPACE
        used += 1
        start += lengths[text]
        ends[text] = used
    return True


@inline
def _as_key(hash_: Any) -> Any:
    return hash_ | 1  # a key is never 0


@kernel
def _list_terms(
    characters: Array,
    ends: Array,
    longest_run: int,
    seen: Array,
    starts: Array,
    keys: Array,
    counts: Array,
    spans: Array,
) -> int:
    """Fill the arrays of `Terms` from the respelt texts, and return how many terms there are.

    `seen` is a hash table of 1 + places in `keys`, where those of earlier texts count as free.
    """
    used, found = 0, (seen, keys, counts, spans)
    for text in range(len(ends)):
        first, before = used, -1
        left = ends[text - 1] if text else 0  # the spaces around a token; `before` is one further
        for right in range(left + 1, ends[text]):
            if characters[np.uint64(right)] != _SPACE:
                continue
            length = right - left - 1
            for start, end, exists in (
                (left, right + 1, True),
                (before, right + 1, before >= 0),
                (left, left + 1 + _PREFIX, length >= _PREFIX and not longest_run),
                (right - _SUFFIX, right + 1, length > _SUFFIX and not longest_run),
            ):
                if exists:
                    used = _count(characters, start, end, first, used, found)
            for size in range(1, min(longest_run, length + 1) + 1):  # short of the whole word
                inset = size == 1  # a space alone is no term
                for start in range(left + inset, right + 2 - size - inset):
                    used = _count(characters, start, start + size, first, used, found)
            before, left = left, right
        starts[text + 1] = used
    return used


@inline
def _count(characters: Array, start: int, end: int, first: int, used: int, found: Any) -> int:
    """Count a term in the text whose terms are those from `first` up to `used`, which may grow."""
    seen, keys, counts, spans = found
    key, mask = _as_key(hash_letters(characters, start, end)), len(seen) - 1
    slot = key >> 32 & mask
    while seen[slot] > first and keys[seen[slot] - 1] != key:
        slot = (slot + 1) & mask
    if seen[slot] > first:
        counts[seen[slot] - 1] += 1
        return used
    keys[used], counts[used], spans[used, 0], spans[used, 1] = key, 1, start, end
    seen[slot] = used + 1
    return used + 1


@kernel
def _look_up(slots: Array, keys: Array, columns: Array, next_column: int) -> int:
    """Find each key's column. Unless `next_column` is 0, new keys count on from it."""
    for term in range(len(keys)):
        upcoming = keys[min(term + 16, len(keys) - 1)]
        prefetch_slot(slots, upcoming)
        slot = find_slot(slots, keys[term])
        if next_column and slots[slot, KEY] == 0:
            slots[slot, KEY], slots[slot, VALUE] = keys[term], next_column
            next_column += 1
        columns[term] = slots[slot, VALUE]
    return next_column


@kernel
def _spell_new(
    characters: Array, spans: Array, columns: Array, next_column: int, lines: Array
) -> int:
    """Write a line for each column from `next_column` up, and return the length of them all."""
    used = 0
    for term in range(len(columns)):
        if columns[term] == next_column:
            for place in range(spans[term, 0], spans[term, 1]):
                lines[used] = characters[place]
                used += 1
            lines[used] = _NEWLINE
            used += 1
            next_column += 1
    return used
