"""From tokens to the matrix of ids that the kernels read."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from ...kernels import Array
from ...sequence.scoring import WORD_ROW
from ...sequence.templates import GAP, NO_ID
from ...unicode import composed
from ..sentences import Tokens, kind_of
from .describing import Describer
from .dictionary import Entries
from .schema import Schema
from .symbols import Respeller, with_paired_quotes


class TextEncoder:
    """Reads tokens as a trained tagger does. Threads may share it."""

    def __init__(
        self, kind: str, schema: Schema, dictionary: Entries, respells: bool, n_summed: int
    ) -> None:
        """The `n_summed` commonest words get a `WORD_ROW`."""
        self._kind, self._schema = kind, schema
        self._respeller = Respeller(dictionary) if respells else None
        # Nothing in a straight quotation mark says whether it opens or closes.
        self.pairs_quotes = respells and '"' not in dictionary and {"``", "''"} <= dictionary.keys()
        self._describer = Describer(schema, dictionary)
        self.summed_words = self._describer.remember(list(dictionary), n_summed)

    def encode(self, sentences: Sequence[Tokens]) -> Array:
        """[position, column]. A token of a wrong kind raises a TypeError, without its place."""
        words = words_of(list(chain.from_iterable(sentences)), self._kind)
        text, unknown = self._describer.text(words, list(map(len, sentences)))
        if self._respeller and len(unknown):
            symbols = {position: words[number] for number, position in unknown.tolist()}
            if self.pairs_quotes and '"' in symbols.values():
                return self.encode(list(map(with_paired_quotes, sentences)))
            if respelt := {
                at: x for at, word in symbols.items() if (x := self._respelt(word)) != word
            }:
                rows, _ = self._describer.text(list(respelt.values()), [len(respelt)])
                rows[:, WORD_ROW] = NO_ID  # so that a stand-in is never settled by itself alone
                text[list(respelt)] = rows[GAP:-GAP]
        self._schema.add_context(text, sentences, self._kind)
        return text

    def values(self, tokens: list[Any]) -> dict[str, list[Any]]:
        """For each attribute of words, its value for each token."""
        return self._describer.values(list(map(self._respelt, words_of(tokens, self._kind))))

    def _respelt(self, word: str) -> str:
        return self._respeller(composed(word)) if self._respeller else word


def words_of(tokens: list[Any], kind: str) -> list[str]:
    """A dict has no word. Raises a TypeError for what is not a pair or a dict, if it should be."""
    if kind == "words":
        return tokens
    are_pairs = set(map(type, tokens)) <= {tuple} and set(map(len, tokens)) <= {2}
    if not (kind == "pairs" and are_pairs) and any(kind_of(token) != kind for token in tokens):
        raise TypeError(kind)
    return list(map(itemgetter(0), tokens)) if kind == "pairs" else [""] * len(tokens)
