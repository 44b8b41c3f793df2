"""What the built-in features know about a word. None of it is particular to one language."""

import re
import unicodedata
from collections.abc import Hashable
from functools import lru_cache, partial

from .lexicon import UNKNOWN, Lexicon

ABSENT = object()  # a value that gives no feature
BOUNDARY = "<boundary>"  # every attribute's value beyond the ends of a sentence
composed = partial(unicodedata.normalize, "NFC")

ATTRIBUTES = (
    *("word", "lower", "shape", "outline", "case"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5", "prefix1", "prefix2", "prefix3"),
    *("known", "class", "usual", "recased", "tail", "stem1", "stem2"),
)


def describe(word: str, lexicon: Lexicon) -> tuple[Hashable, ...]:
    """The word's value of each of the `ATTRIBUTES`."""
    word, find = composed(word), lexicon.get
    lower, letters, entry = word.lower(), word.translate(_CHARACTER_KINDS), find(word, UNKNOWN)
    known, size = entry is not UNKNOWN, len(lower)
    recased = lower if lower != word else None if known else word.capitalize()
    return (
        word if known else ABSENT,
        lower if known or find(lower, UNKNOWN) is not UNKNOWN else ABSENT,
        _shape(letters),
        letters[:8],
        letters[:1] + letters[-1:],
        lower[-1:],
        lower[-2:],
        lower[-3:],
        lower[-4:] if size > 4 else ABSENT,
        lower[-5:] if size > 5 else ABSENT,
        lower[:1],
        lower[:2] if size > 2 else ABSENT,
        lower[:3] if size > 3 else ABSENT,
        known,
        entry.tags,
        entry.usual,
        find(recased, UNKNOWN).tags if recased else ABSENT,
        find(lower.rpartition("-")[2], UNKNOWN).tags if "-" in lower else ABSENT,
        (lower[-1:], find(lower[:-1], UNKNOWN).tags) if size > 3 else ABSENT,
        (lower[-2:], find(lower[:-2], UNKNOWN).tags) if size > 4 else ABSENT,
    )


class _CharacterKinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        kinds = {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d", "Mn": "", "Mc": ""}
        if category == "Lo":  # a script without case is known by its initial
            character = unicodedata.name(character, "o")[0]
        return self.setdefault(code, kinds.get(category, character))


_CHARACTER_KINDS = _CharacterKinds()


@lru_cache(4096)
def _shape(letters: str) -> str:
    return re.sub(r"(.)\1+", r"\1", letters)
