"""Reading a symbol that the training text lacks as one that it has."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ...unicode import composed
from .dictionary import Entries

# Spellings of one symbol: as typed, as in the Penn Treebank, and as printed.
_OPENING, _CLOSING = ("``", "“", '"', "«"), ("''", "”", '"', "»")
_SPELLINGS = [
    *(("(", "-LRB-"), (")", "-RRB-"), ("[", "-LSB-"), ("]", "-RSB-")),
    *(("{", "-LCB-"), ("}", "-RCB-"), _OPENING, _CLOSING, ("`", "‘", "'"), ("--", "—", "–", "-")),
    *(("...", "…"), ("'", "’")),
]
_SPELT = {spelling for spellings in _SPELLINGS for spelling in spellings}
# The usual symbols of each kind, which a pattern finds in a character's category and name.
_KINDS = {
    "Pi|Ps .*QUOTATION|Po QUOTATION|Sk GRAVE": _OPENING,
    "Pf|Pe .*QUOTATION": _CLOSING,
    "Ps": ("(", "-LRB-"),
    "Pe": (")", "-RRB-"),
    "Pd": ("--", "-"),
    "Sc": ("$", "€", "£"),
    "Po .*QUESTION": ("?",),
    "Po .*EXCLAMATION": ("!",),
    "Po .*COMMA": (",",),
    "Po .*(FULL STOP|DANDA)": (".",),
    "So|Po (BULLET|MIDDLE DOT)": (":)", "+", "--", "-"),
}
_APOSTROPHES = str.maketrans("’ʼ´", "'''")


class Respeller:
    def __init__(self, dictionary: Entries) -> None:
        self._known = dictionary
        # Nothing in a straight quotation mark says whether it opens or closes.
        self.pairs_quotes = '"' not in dictionary and {"``", "''"} <= dictionary.keys()

    def __call__(self, word: str) -> str:
        """The word itself, unless it is unknown and has a known stand-in."""
        word = composed(word)
        is_ordinary = word.isascii() and len(word) > 1 and word not in _SPELT
        if is_ordinary or word.isalnum() or word in self._known:
            return word
        return next(filter(self._known.__contains__, self._stand_ins(word)), word)

    def _stand_ins(self, word: str) -> Iterator[str]:
        if not word.isascii():
            yield word.translate(_APOSTROPHES)
            yield composed(word, "NFKC")
        for spellings in _SPELLINGS:
            if word in spellings:
                yield from spellings
        if _is_symbol(word):
            category = unicodedata.category(word[0])
            if category in ("Sc", "So") and category in self._commonest:
                yield self._commonest[category]
            description = f"{category} {unicodedata.name(word[0], '')}"
            for pattern, usual in _KINDS.items():
                if re.match(pattern, description):
                    yield from usual

    @cached_property
    def _commonest(self) -> dict[str, str]:
        """The commonest known symbol of each Unicode category."""
        symbols = [word for word in self._known if not word.isalnum() and _is_symbol(word)]
        symbols = [word for word in symbols if word not in "°©®™"]  # these stand beside nouns
        return {unicodedata.category(word[0]): word for word in reversed(symbols)}


def _is_symbol(word: str) -> bool:
    """One character, or several that make one picture, as many emoji do."""
    return len(word) == 1 or not (word.isascii() or any(map(str.isalnum, word)))


def _is_straight_quote(token: Any) -> bool:
    """Whether a word, or the word of a (word, POS) pair, is one."""
    return token == '"' or (isinstance(token, tuple) and token[:1] == ('"',))


def with_paired_quotes(tokens: Sequence[Any]) -> list[Any]:
    """A sentence whose straight quotation marks open and close by turns.

    An odd one at the very end closes a quotation from an earlier sentence.
    """
    paired = list(tokens)
    places = [place for place, token in enumerate(tokens) if _is_straight_quote(token)]
    for number, place in enumerate(places):
        mark = "``" if number % 2 == 0 and place < len(tokens) - 1 else "''"
        paired[place] = mark if tokens[place] == '"' else (mark, *tokens[place][1:])
    return paired
