"""What the built-in features know about a word. None of it is particular to one language."""

import re
import unicodedata
from collections.abc import Hashable
from functools import lru_cache, partial

from .dictionary import UNKNOWN, Lexicon

ABSENT = object()  # a value that gives no feature
BOUNDARY = "<boundary>"  # every attribute's value beyond the ends of a sentence
composed = partial(unicodedata.normalize, "NFC")

ATTRIBUTES = (
    *("tag", "word", "lower", "pos", "shape", "outline", "case"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5", "prefix1", "prefix2", "prefix3"),
    *("known", "class", "usual", "recased", "tail", "stem1", "stem2"),
)


def describe(word: str, pos: Hashable, lexicon: Lexicon) -> tuple[Hashable, ...]:
    """A token's value of each of the `ATTRIBUTES`. Its tag is the decoder's to fill in."""
    word, find = composed(word), lexicon.get
    lower, (tags, usual) = word.lower(), find(word, UNKNOWN)
    shape, outline, case = _shapes(word.translate(_CHARACTER_KINDS))
    recased = lower if lower != word else None if tags else word.capitalize()
    size, last, last_two = len(lower), lower[-1:], lower[-2:]
    return (
        ABSENT,
        word,
        lower,
        pos,
        shape,
        outline,
        case,
        last,
        last_two,
        lower[-3:],
        lower[-4:] if size > 4 else ABSENT,
        lower[-5:] if size > 5 else ABSENT,
        lower[:1],
        lower[:2] if size > 2 else ABSENT,
        lower[:3] if size > 3 else ABSENT,
        bool(tags),
        tags,
        usual,
        find(recased, UNKNOWN).tags if recased else ABSENT,
        find(lower.rpartition("-")[2], UNKNOWN).tags if "-" in lower else ABSENT,
        (last, find(lower[:-1], UNKNOWN).tags) if size > 3 else ABSENT,
        (last_two, find(lower[:-2], UNKNOWN).tags) if size > 4 else ABSENT,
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
def _shapes(kinds: str) -> tuple[str, str, str]:
    """For "McCoy-2", whose kinds are "XxXxx-d": "XxXx-d", the first eight kinds, and "Xd"."""
    return re.sub(r"(.)\1+", r"\1", kinds), kinds[:8], kinds[:1] + kinds[-1:]
