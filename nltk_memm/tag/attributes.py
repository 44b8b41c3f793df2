"""What the built-in features know about a word. None of it is particular to one language."""

import re
import unicodedata
from collections.abc import Hashable
from functools import lru_cache, partial

from .lexicon import UNKNOWN, Lexicon

ABSENT = object()  # a value that gives no feature
BOUNDARY = "<boundary>"  # every attribute's value beyond the ends of a sentence
HIDE = False
composed = partial(unicodedata.normalize, "NFC")

# fmt: off
ATTRIBUTES = (
    "word", "lower", "shape", "outline",
    "suffix1", "suffix2", "suffix3", "suffix4", "suffix5", "prefix1", "prefix2", "prefix3", "prefix4",
    "class", "usual", "recased_class", "tail_class", "stem1_class", "stem2_class", "stem3_class", "plus_s", "length", "known", "head", "tail", "best_stem", "ending2", "ending3","longer"
)
# fmt: on


def describe(word: str, lexicon: Lexicon) -> tuple[Hashable, ...]:
    """The word's value of each of the `ATTRIBUTES`."""
    word = composed(word)
    lower, size, find = word.lower(), len(word), lexicon.get
    entry = find(word, UNKNOWN)
    head, hyphen, tail = lower.rpartition("-")
    letters = word.translate(_CHARACTER_KINDS)
    hide = HIDE and entry is UNKNOWN
    best = ABSENT
    for cut in range(1, min(size - 2, 8)):
        if (stem := find(lower[:-cut], UNKNOWN)) is not UNKNOWN:
            best = lower[-cut:], stem.usual
            break
    return (
        ABSENT if hide else word,
        ABSENT if hide and find(lower, UNKNOWN) is UNKNOWN else lower,
        _shape(letters),
        letters[:8],
        lower[-1:],
        lower[-2:] if size > 2 else ABSENT,
        lower[-3:] if size > 3 else ABSENT,
        lower[-4:] if size > 4 else ABSENT,
        lower[-5:] if size > 5 else ABSENT,
        lower[:1],
        lower[:2] if size > 2 else ABSENT,
        lower[:3] if size > 3 else ABSENT,
        lower[:4] if size > 4 else ABSENT,
        entry.tags,
        entry.usual,
        find(lower, UNKNOWN).tags
        if lower != word
        else find(word.capitalize(), UNKNOWN).tags
        if entry is UNKNOWN
        else ABSENT,
        find(tail, UNKNOWN).tags if hyphen else ABSENT,
        (lower[-1:], find(lower[:-1], UNKNOWN).tags) if size > 3 else ABSENT,
        (lower[-2:], find(lower[:-2], UNKNOWN).tags) if size > 4 else ABSENT,
        (lower[-3:], find(lower[:-3], UNKNOWN).tags) if size > 5 else ABSENT,
        find(lower + "s", UNKNOWN).tags,
        min(size, 12),
        entry is not UNKNOWN,
        head if hyphen else ABSENT,
        tail if hyphen else ABSENT,
        best,
        lower[-2:],
        lower[-3:],
        ABSENT,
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
