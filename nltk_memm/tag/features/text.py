"""From tokens to the matrix of ids that the kernels read."""

from collections.abc import Iterable, Sequence
from itertools import chain, count, islice, repeat
from struct import Struct
from typing import Any

import numpy as np

from ...kernels import Array
from ...sequence.scoring import WORD_ROW
from ...sequence.templates import BOUNDARY_ID, FIRST_ID, GAP, NO_ID
from ...unicode import composed
from ..sentences import Tokens, kind_of
from .attributes import ABSENT, Words
from .dictionary import Entries
from .schema import Schema
from .spelling import Spelling
from .symbols import Respeller, is_straight_quote, with_paired_quotes

_CACHED = 100_000  # new tokens whose rows are remembered, which takes some 30 MB
_LONG = 100  # characters: a token counts as one more for each so many

_EDGE, _DICT = object(), object()  # stand for a boundary, and for any dict token
_NO_IDS = repeat(NO_ID)
_GAP = [_EDGE] * GAP
_join = bytearray().join  # arrays over a bytearray are writable, as the kernels expect


class TextEncoder:
    """Describes each distinct token once. Threads may share it."""

    def __init__(
        self, kind: str, schema: Schema, dictionary: Entries, respells: bool, n_summed: int
    ) -> None:
        """The `n_summed` commonest words get a `WORD_ROW`."""
        self.kind, self.schema, self.dictionary = kind, schema, dictionary
        self.respeller = Respeller(dictionary) if respells else None
        # Nothing in a straight quotation mark says whether it opens or closes.
        self.pairs_quotes = respells and '"' not in dictionary and {"``", "''"} <= dictionary.keys()
        self._spelling = Spelling(schema)
        others = {name: each for name, each in schema.of_words.items() if not each.runs}
        self._lookups = [(schema.vocabularies[n].get, each.values) for n, each in others.items()]
        packed = {WORD_ROW, *schema.columns_of(*others)}  # the rest start as zeros, which are NO_ID
        self._pack = Struct(
            "".join("i" if n in packed else "4x" for n in range(schema.n_columns))
        ).pack
        self._row = np.dtype((np.void, 4 * schema.n_columns))
        self._known: dict[Any, bytes] = {
            _EDGE: np.full(schema.n_columns, BOUNDARY_ID, np.int32).tobytes(),
            _DICT: np.full(schema.n_columns, NO_ID, np.int32).tobytes(),
        }
        words = list(dictionary) if kind == "words" else []
        self._summed = words[:n_summed]
        rows = chain(islice(count(FIRST_ID), n_summed), _NO_IDS)
        column = Words(*split_tokens(words, "words"), dictionary)
        self._known.update(self._describe(words, column, rows))
        self._rows, self._room = self._known.copy(), _CACHED

    def encode(self, sentences: Sequence[Tokens]) -> Array:
        """[position, column]. A token of a wrong kind raises a TypeError, without its place."""
        if self.kind == "dicts":
            sentences = [_as_dicts(tokens) for tokens in sentences]
        tokens, cache = _flattened(sentences), self._rows
        rows: list[Any] = list(map(cache.get, tokens))
        if not all(rows):
            places = [place for place, row in enumerate(rows) if row is None]
            new = list({tokens[place] for place in places})
            if self.pairs_quotes and any(map(is_straight_quote, new)):
                return self.encode(list(map(with_paired_quotes, sentences)))
            words = self.words(new)
            cache.update(self._describe(new, words, _NO_IDS))
            for place in places:
                rows[place] = cache[tokens[place]]
            self._room -= len(new) + sum(map(len, words.written)) // _LONG
            if self._room < 0:  # other threads may still be reading the old rows
                self._rows, self._room = self._known.copy(), _CACHED
        text = self._matrix(rows)
        self.schema.add_context(text, sentence_words(sentences, self.kind))
        return text

    def summed_words(self) -> Array:
        """A text in which each word stands at its `WORD_ROW`."""
        return self._matrix(map(self._known.__getitem__, [_DICT, _EDGE, *self._summed]))

    def words(self, tokens: list[Any]) -> Words:
        """The tokens as the attributes see them."""
        written, pos = split_tokens(tokens, self.kind)
        if self.respeller:
            written = [word if word.isalnum() else self.respeller(word) for word in written]
        return Words(written, pos, self.dictionary)

    def _describe(
        self, tokens: list[Any], words: Words, word_rows: Iterable[int]
    ) -> Iterable[tuple[Any, Any]]:
        """Each token with its row of ids, as bytes."""
        if not tokens:
            return ()
        ids = [map(id_of, values(words), _NO_IDS) for id_of, values in self._lookups]
        rows = self._matrix(map(self._pack, islice(word_rows, len(tokens)), *ids))
        self._spelling.fill(words.lower, rows)
        return zip(tokens, rows.view(self._row).ravel().tolist())

    def _matrix(self, rows: Iterable[bytes]) -> Array:
        return np.frombuffer(_join(rows), np.int32).reshape(-1, self.schema.n_columns)


def split_tokens(tokens: list[Any], kind: str) -> tuple[list[str], Sequence[Any]]:
    """The words in NFC, and their POS tags. Raises a TypeError for a token of a wrong kind."""
    if kind == "words":
        return list(map(composed, tokens)), [ABSENT] * len(tokens)
    if any(kind_of(token) != kind for token in tokens):
        raise TypeError(kind)
    return [composed(word) for word, _ in tokens], [pos for _, pos in tokens]


def sentence_words(sentences: Sequence[Tokens], kind: str) -> Sequence[Sequence[str]]:
    """What context attributes read."""
    if kind == "pairs":
        return [[word for word, _ in tokens] for tokens in sentences]
    return sentences if kind == "words" else []


def _flattened(sentences: Sequence[Tokens]) -> list[Any]:
    tokens = _GAP.copy()
    for sentence in sentences:
        tokens += sentence
        tokens += _GAP
    return tokens


def _as_dicts(tokens: Tokens) -> list[Any]:
    if any(kind_of(token) != "dicts" for token in tokens):
        raise TypeError("dicts")
    return [_DICT] * len(tokens)
