"""What the built-in features know about a word. None of it is particular to one language.

An attribute maps a column of words to a column of values. A saved model records the attributes
that it uses by name, so one can be added freely, but one that changes needs a new name.
"""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

from ...classify.labels import head
from .dictionary import UNKNOWN, Entries

ABSENT = object()  # a value that gives no feature
BOUNDARY = "<boundary>"  # every attribute's value beyond the ends of a sentence

Column = Iterable[Hashable]
_tags, _usual = attrgetter("tags"), attrgetter("usual")
_merged, _start, _ends = attrgetter("merged"), attrgetter("start"), attrgetter("ends")

_LONGEST_ROOT = 20  # letters
_LONGEST_INSIDE = 13  # letters: of a longer word, only the end is searched for inner runs


class Words:
    """A column of words in NFC, with what several attributes need to know of them."""

    def __init__(self, written: list[str], pos: Sequence[Hashable], dictionary: Entries) -> None:
        self.written, self.pos, self.dictionary = written, pos, dictionary
        self.lower = list(map(str.lower, written))
        find, unknown = dictionary.get, repeat(UNKNOWN)
        self.entries = list(map(find, written, unknown))
        self.lower_entries = list(map(find, self.lower, unknown))
        self.capitalised_entries = list(map(find, map(str.capitalize, self.lower), unknown))
        self.shapes: list[_Shapes] = list(map(_shapes, _kinds(written)))


class Run(NamedTuple):
    """The letters `word[start:][:size]`, of a word in lower case that has at least `shortest`."""

    start: int
    size: int
    shortest: int


class Attribute(NamedTuple):
    values: Callable[[Words], Column]
    width: int = 1  # if above 1, a value is a tuple of up to so many, and each gives a feature
    runs: Sequence[Run] = ()  # if its values are no more than these, a kernel can find them


class ContextAttribute(NamedTuple):
    """Depends on other words too. From a sentence's words, it gives {index: value} for some."""

    values: Callable[[Sequence[str]], Mapping[int, Hashable]]


def _affix(run: Run) -> Attribute:
    start, size, shortest = run

    def values(words: Words) -> Column:
        return [w[start:][:size] if len(w) >= shortest else ABSENT for w in words.lower]

    return Attribute(values, runs=[run])


def _inside() -> Attribute:
    """The distinct runs of two to four letters that touch neither end."""
    runs = [
        Run(-back, size, back + 1)
        for size in (2, 3, 4)
        for back in range(size + 1, _LONGEST_INSIDE)
    ]
    slices = [
        [slice(start, start + size) for start, size, shortest in runs if length >= shortest]
        for length in range(_LONGEST_INSIDE + 1)
    ]

    def values(words: Words) -> Column:
        return [
            tuple(dict.fromkeys(map(word.__getitem__, slices[min(len(word), _LONGEST_INSIDE)])))
            for word in words.lower
        ]

    return Attribute(values, len(runs), runs)


def _stem(size: int) -> Attribute:
    """The last letters, with the class of what comes before them if that has three or more."""

    def values(words: Words) -> Column:
        find, shortest = words.dictionary.get, size + 3
        return [
            (word[-size:], find(word[:-size], UNKNOWN).tags) if len(word) >= shortest else ABSENT
            for word in words.lower
        ]

    return Attribute(values)


def _recased(words: Words) -> Column:
    """The class of the word in lower case or, if it is so already and unknown, capitalised."""
    classes: list[Hashable] = []
    spellings = words.written, words.lower, words.lower_entries, words.capitalised_entries
    for word, lower, in_lower_case, capitalised in zip(*spellings):
        if lower != word:
            classes.append(in_lower_case.tags)
        elif word and not in_lower_case.tags:
            classes.append(capitalised.tags)
        else:
            classes.append(ABSENT)
    return classes


def _cases(words: Words) -> Column:
    """The usual tags of the word in lower case and capitalised, however it is written."""
    return zip(map(_usual, words.lower_entries), map(_usual, words.capitalised_entries))


def _root(words: Words) -> Column:
    """The usual tag of the longest known word that it starts with, and the next two letters."""
    find = words.dictionary.get
    roots: list[Hashable] = []
    for word in words.lower:
        for size in range(min(len(word), _LONGEST_ROOT) - 1, 2, -1):
            if (entry := find(word[:size])) and entry.tags:
                roots.append((head(entry.usual), word[size : size + 2]))
                break
        else:
            roots.append(ABSENT)
    return roots


def _tail(words: Words) -> Column:
    """The class of what follows the last hyphen."""
    find = words.dictionary.get
    return [find(w.rpartition("-")[2], UNKNOWN).tags if "-" in w else ABSENT for w in words.lower]


def _casing(words: Sequence[str]) -> Mapping[int, Hashable]:
    """Marks a sentence that is all in one case, so that its case says little about its words."""
    for word in words:
        if word[:1].islower():
            if words[0].istitle() or any(map(str.istitle, words)) or any(map(str.isupper, words)):
                return {}
            casing = "lower"
            break
    else:
        letters = "".join(words)
        if letters == letters.lower():  # no word has case, or none has a capital
            return {}
        casing = "upper" if letters.isupper() else "title"
    return dict.fromkeys(range(len(words)), casing)


ATTRIBUTES: dict[str, Attribute | ContextAttribute] = {
    "word": Attribute(attrgetter("written")),
    "lower": Attribute(attrgetter("lower")),
    "pos": Attribute(attrgetter("pos")),
    "shape": Attribute(lambda words: map(_merged, words.shapes)),
    "outline": Attribute(lambda words: map(_start, words.shapes)),
    "case": Attribute(lambda words: map(_ends, words.shapes)),
    **{f"suffix{size}": _affix(Run(-size, size, 0)) for size in (1, 2, 3)},
    **{f"suffix{size}": _affix(Run(-size, size, size + 1)) for size in (4, 5, 6, 7)},
    "prefix1": _affix(Run(0, 1, 0)),
    **{f"prefix{size}": _affix(Run(0, size, size + 1)) for size in (2, 3, 4, 5)},
    "known": Attribute(lambda words: map(bool, map(_tags, words.entries))),
    "class": Attribute(lambda words: map(_tags, words.entries)),
    "usual": Attribute(lambda words: map(_usual, words.entries)),
    "recased": Attribute(_recased),
    "cases": Attribute(_cases),
    "root": Attribute(_root),
    "tail": Attribute(_tail),
    "stem1": _stem(1),
    "stem2": _stem(2),
    "inside": _inside(),
    "casing": ContextAttribute(_casing),
}

# The history's attributes, each a function of one tag.
TAG_ATTRIBUTES: dict[str, Callable[[Hashable], Hashable]] = {
    "tag": lambda tag: tag,
    "head": head,
}


class _CharacterKinds(dict[int, str]):
    """For `str.translate`: X is a capital, x a small letter and d a digit."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        kinds = {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d", "Mn": "", "Mc": ""}
        if category == "Lo":  # a script without case is known by its initial
            character = unicodedata.name(character, "o")[0]
        return self.setdefault(code, kinds.get(category, character))


_CHARACTER_KINDS = _CharacterKinds()


def _kinds(words: list[str]) -> list[str]:
    """Translating them all at once is quickest, and right unless one holds a line break."""
    kinds = "\n".join(words).translate(_CHARACTER_KINDS).split("\n")
    return kinds if len(kinds) == len(words) else [w.translate(_CHARACTER_KINDS) for w in words]


class _Shapes(NamedTuple):
    """For "McCoy-2", whose kinds of character are "XxXxx-d"."""

    merged: str  # "XxXx-d"
    start: str  # the first eight
    ends: str  # "Xd"


@lru_cache(4096)
def _shapes(kinds: str) -> _Shapes:
    return _Shapes(re.sub(r"(.)\1+", r"\1", kinds), kinds[:8], kinds[:1] + kinds[-1:])
