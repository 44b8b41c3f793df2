"""What the built-in features know about a word. None of it is particular to one language.

An attribute's value has one part or two. A part is a slice of one of the word's *spellings*, or a
*fact* that the tag dictionary has about that slice. `describing.py` finds them all in one kernel.

A saved model records the attributes that it uses by name, so one can be added freely, but one that
changes needs a new name.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from ...classify.labels import head
from ...unicode import composed
from .dictionary import WordTags

ABSENT = sentinel("ABSENT")  # a value that gives no feature
BOUNDARY = "<boundary>"  # every attribute's value beyond the ends of a sentence

# The spellings, with those of "McCoy-2". A word may lack any of the last four.
(
    WRITTEN,  # McCoy-2, in NFC
    LOWER,  # mccoy-2
    CAPITALISED,  # Mccoy-2
    KINDS,  # XxXxx-d: X is a capital, x a small letter and d a digit
    MERGED_KINDS,  # XxXx-d
    END_KINDS,  # Xd
    OTHER_CASE,  # in lower case or, if it is so already and is unknown, capitalised
    AFTER_HYPHEN,  # 2: what follows the last one, in lower case
    ROOT,  # mccoy, if that is the longest known word that it starts with
    AFTER_ROOT,  # -2
) = SPELLINGS = range(10)

# The facts, each a function of what the dictionary has for a word.
KNOWN, CLASS, USUAL, USUAL_HEAD = range(4)
FACTS: dict[int, Callable[[WordTags], Hashable]] = {
    KNOWN: lambda entry: bool(entry.tags),
    CLASS: lambda entry: entry.tags,
    USUAL: lambda entry: entry.usual,
    USUAL_HEAD: lambda entry: head(entry.usual),
}

_END = 1 << 62
_LONGEST_INSIDE = 13  # letters: of a longer word, only the end is searched for inner runs


class Part(NamedTuple):
    """The letters `spelling[start:stop]`, or else a `fact` about them."""

    spelling: int
    start: int = 0
    stop: int = _END
    shortest: int = 0  # a word of fewer letters has no value
    fact: int | None = None
    lexicon: int | None = None  # if given, the fact is that lexicon's class at the level `fact`


class Attribute(NamedTuple):
    """Each of its columns has the parts of one value. Each distinct value gives a feature."""

    columns: Sequence[Sequence[Part]]

    @classmethod
    def of(cls, *parts: Part) -> Attribute:
        return cls([parts])


class ContextAttribute(NamedTuple):
    """Depends on other words too. From a sentence's words, it gives {index: value} for some."""

    values: Callable[[Sequence[str]], Mapping[int, Hashable]]


def _prefix(size: int, shortest: int) -> Attribute:
    return Attribute.of(Part(LOWER, stop=size, shortest=shortest))


def _suffix(size: int, shortest: int) -> Attribute:
    return Attribute.of(Part(LOWER, start=-size, shortest=shortest))


def _stem(size: int) -> Attribute:
    """The last letters, with the class of what comes before them if that has three or more."""
    ending = Part(LOWER, start=-size, shortest=size + 3)
    return Attribute.of(ending, Part(LOWER, stop=-size, fact=CLASS))


def _inside() -> Attribute:
    """The runs of two to four letters that touch neither end."""
    runs = [
        Part(LOWER, -back, size - back, shortest=back + 1)
        for size in (2, 3, 4)
        for back in range(size + 1, _LONGEST_INSIDE)
    ]
    return Attribute([[run] for run in runs])


def _ahead(distance: int) -> ContextAttribute:
    """A word that lies beyond the reach of a template's offsets."""
    return ContextAttribute(lambda words: dict(enumerate(map(composed, words[distance:]))))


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


def _style(words: Sequence[str]) -> Mapping[int, Hashable]:
    """As `_casing`, but a word by itself is no sign that its writer leaves out capitals."""
    return {0: "lone"} if len(words) == 1 and words[0].islower() else _casing(words)


ATTRIBUTES: dict[str, Attribute | ContextAttribute] = {
    "word": Attribute.of(Part(WRITTEN)),
    "lower": Attribute.of(Part(LOWER)),
    "shape": Attribute.of(Part(MERGED_KINDS)),
    "outline": Attribute.of(Part(KINDS, stop=8)),
    "case": Attribute.of(Part(END_KINDS)),
    **{f"suffix{size}": _suffix(size, shortest=0) for size in (1, 2, 3)},
    **{f"suffix{size}": _suffix(size, shortest=size + 1) for size in (4, 5, 6, 7)},
    "prefix1": _prefix(1, shortest=0),
    **{f"prefix{size}": _prefix(size, shortest=size + 1) for size in (2, 3, 4, 5)},
    "known": Attribute.of(Part(WRITTEN, fact=KNOWN)),
    "class": Attribute.of(Part(WRITTEN, fact=CLASS)),
    "usual": Attribute.of(Part(WRITTEN, fact=USUAL)),
    "recased": Attribute.of(Part(OTHER_CASE, fact=CLASS)),
    "cases": Attribute.of(Part(LOWER, fact=USUAL), Part(CAPITALISED, fact=USUAL)),
    "root": Attribute.of(Part(ROOT, fact=USUAL_HEAD), Part(AFTER_ROOT, stop=2)),
    "tail": Attribute.of(Part(AFTER_HYPHEN, fact=CLASS)),
    "stem1": _stem(1),
    "stem2": _stem(2),
    "inside": _inside(),
    "third": _ahead(3),
    "fourth": _ahead(4),
    "casing": ContextAttribute(_casing),
    "style": ContextAttribute(_style),
}
POS = "pos"  # the attribute that a (word, POS) token brings with it

# The history's attributes, each a function of one tag.
TAG_ATTRIBUTES: dict[str, Callable[[Hashable], Hashable]] = {
    "tag": lambda tag: tag,
    "head": head,
}
