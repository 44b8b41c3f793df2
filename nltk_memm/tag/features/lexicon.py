"""`Lexicon`: what is known of words apart from the training text."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import compress, count, pairwise, repeat
from numbers import Real
from typing import Any

import numpy as np

from ...checks import brief, is_listable
from ...kernels import Array, collector_paused
from ...storage import FilePath, State, require
from ...tables import quantity
from ...unicode import composed
from ..tokenizing import tokenize
from .attributes import WRITTEN, Attribute, ContextAttribute, Part
from .clusters import classes_of, learn_vectors
from .lexicon_files import ENTRY_LIMIT, read_entries

Classes = tuple[Hashable, ...]  # an entry's class at each level, from coarse to fine

LONGEST_PHRASE = 20  # words: longer entries match nothing
_MARK = re.compile(r"[^\w .-]")  # which a tokeniser may split from a word
_PATH = re.compile("[01]+")
_PATH_PREFIXES = 4, 6, 10, 20  # the lengths that Ratinov and Roth use for Brown clusters

# Templates, in which @ stands for the lexicon's prefix.
_EACH_LEVEL = "@class{0}[-1]  @class{0}[0]  @class{0}[1]"
_COARSEST = "@class1[0]+case[0]"
_STYLE = "@class1[0]+style[0]"  # for lone words, which have no context to go by
_CLUSTERS = "@class3[-2]  @class3[2]  @class3[-1]+@class3[0]  @class3[0]+@class3[1]"
_PHRASES = "@phrase[0]  @phrase[0]+case[0]  @phrase[-1]  @phrase[1]"


class Lexicon:
    """A class, or a vector, for each of some words or phrases. A tagger keeps it in its model.

    Vectors become classes at a few levels, from coarse to fine, and so do Brown clusters' paths.

    >>> places = Lexicon({"Oslo": "city", "New York": "city", "Peru": "country"})
    >>> places.get("OSLO"), places.get("Pat")
    (('city',), None)
    """

    read_as: str | None = None  # how `read` took its file, in words

    def __init__(self, entries: Mapping[Any, Any] | Iterable[Any]) -> None:
        """From a mapping of words or phrases to classes or vectors, or from a list of them."""
        if not (hasattr(entries, "items") or is_listable(entries)):
            hint = "for a file, use Lexicon.read"
            raise TypeError(f"expected a mapping or a list of words, got {brief(entries)}; {hint}")
        pairs = dict(entries.items()) if hasattr(entries, "items") else _listed(entries)
        if not 0 < len(pairs) <= ENTRY_LIMIT:
            raise ValueError(f"a lexicon has 1 to {ENTRY_LIMIT:,} entries, not {len(pairs):,}")
        read = _vectors_in if _is_vector(next(iter(pairs.values()))) else _classes_in
        self._fill(pairs, read(pairs))

    @classmethod
    def read(cls, path: FilePath, encoding: str = "utf-8", layout: str = "auto") -> Lexicon:
        """Read a word list, a table of entries and classes, Brown paths, or word2vec or GloVe text.

        :param layout: "words", "entry-class", "class-entry", "brown" or "vectors". A file that
            could be read in two ways needs it.
        """
        lexicon = cls.__new__(cls)
        lexicon.read_as, entries = read_entries(path, encoding, layout)
        return lexicon._fill(*entries)

    @classmethod
    def from_text(cls, sentences: Iterable[Sequence[str]]) -> Lexicon:
        """Learn classes of words that have similar neighbours. The sentences are read once."""
        if not is_listable(sentences):
            raise TypeError(f"expected sentences, each a list of words, got {brief(sentences)}")
        return cls.__new__(cls)._fill(*learn_vectors(sentences))

    def get(self, word: str) -> Classes | None:
        """An entry's classes, from coarse to fine. It is found as written, or else in any case."""
        word = _entry(word)
        number = self.index.get(word) or self.index.get(word.lower())
        return self._classes[number] if number else None

    def entries(self) -> list[str]:
        """Its words and phrases."""
        return list(self._numbers)

    def count_matches(self, words: Sequence[str]) -> int:
        """How many of a sentence's words are entries, or lie in an entry of several words."""
        in_phrases, index = self._find_phrases(words), self.index
        spellings = enumerate(map(composed, words))
        return sum(n in in_phrases or w in index or w.lower() in index for n, w in spellings)

    def levels(self) -> list[tuple[Hashable, ...]]:
        """For each level, the class that goes with each number in `index`. That of 0 is None."""
        return list(zip(*self._classes))

    def attributes(self, prefix: str, number: int) -> dict[str, Attribute | ContextAttribute]:
        """What a model's lexicon of that `number` says of a token, by names with this `prefix`."""
        attributes: dict[str, Attribute | ContextAttribute] = {
            f"{prefix}class{level + 1}": Attribute.of(Part(WRITTEN, fact=level, lexicon=number))
            for level in range(len(self._classes[0]))
        }
        return attributes | {f"{prefix}phrase": ContextAttribute(self._find_phrases)}

    def templates(self, prefix: str, has_style: bool) -> list[str]:
        """The features that a tagger takes from `attributes`; more if it reads `style` itself."""
        levels = range(1, len(self._classes[0]) + 1)
        templates = [name.format(level) for level in levels for name in _EACH_LEVEL.split()]
        templates += [_COARSEST, _STYLE] if has_style else [_COARSEST]
        if 3 in levels:
            templates += _CLUSTERS.split()
        if self._phrase_lengths:
            templates += _PHRASES.split()
        return [template.replace("@", prefix) for template in templates]

    def to_state(self) -> State:
        numbers = np.fromiter(self._numbers.values(), np.uint32, len(self))
        return {"entries": list(self._numbers), "numbers": numbers, "classes": self._classes[1:]}

    @classmethod
    def from_state(cls, state: State) -> Lexicon:
        """Call it within `storage.checking`, which reports a damaged state."""
        lexicon, numbers, classes = cls.__new__(cls), state["numbers"], state["classes"]
        require(numbers.min() >= 1 and numbers.max() <= len(classes), "a lexicon lacks a class")
        require(len(set(map(len, classes))) == 1, "a lexicon's levels do not agree")
        lexicon._keep(dict(zip(state["entries"], numbers.tolist(), strict=True)), classes)
        return lexicon

    def __len__(self) -> int:
        return len(self._numbers)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lexicon):
            return NotImplemented
        return (self._classes, self._numbers) == (other._classes, other._numbers)

    def __hash__(self) -> int:
        return len(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon.from_state, (self.to_state(),)

    def __repr__(self) -> str:
        counts = [len(set(level)) for level in zip(*self._classes[1:])]
        classes = quantity(counts[0], "class", "classes")
        if len(counts) > 1:
            classes = "/".join(f"{count:,}" for count in counts) + " classes"
        return f"<Lexicon: {quantity(len(self), 'entry', 'entries')} in {classes}>"

    def _fill(self, keys: Iterable[Any], values: list[Hashable] | Array) -> Lexicon:
        entries = list(map(_entry, keys))
        rows: Sequence[Classes]
        if isinstance(values, np.ndarray):
            is_finite = np.isfinite(values).all(axis=1)
            if not is_finite.all():
                raise ValueError(f"the vector of {entries[is_finite.argmin()]!r} is not finite")
            rows = classes_of(values)
        elif _are_paths(set(values)):
            rows = [tuple(str(path)[:length] for length in _PATH_PREFIXES) for path in values]
        else:
            entries, rows = _merged(entries, values)
        distinct, numbers = dict[Classes, int](), dict[str, int]()
        for entry, row in zip(entries, rows):
            numbers.setdefault(entry, distinct.setdefault(row, len(distinct) + 1))
        tokenized = cache(_tokenized)  # phrases share their words
        for entry in [entry for entry in numbers if " " in entry and _MARK.search(entry)]:
            numbers.setdefault(" ".join(map(tokenized, entry.split())), numbers[entry])
        self._keep(numbers, list(distinct))
        return self

    def _keep(self, numbers: dict[str, int], classes: list[Classes]) -> None:
        """Number 0 is for words that are not entries."""
        self._numbers, self._classes = numbers, [(None,) * len(classes[0]), *classes]
        cased = reversed([entry for entry in numbers if not entry.islower()])
        # Of entries that differ in case alone, the first stands for any other spelling.
        self.index = {entry.lower(): numbers[entry] for entry in cased} | numbers

    def _find_phrases(self, words: Sequence[str]) -> dict[int, Hashable]:
        """From left to right, the longest entries of several words: each word's place and class."""
        found, end = dict[int, Hashable](), 0
        lower, lengths = list(map(str.lower, map(composed, words))), self._phrase_lengths
        for start in compress(count(), map(lengths.__contains__, pairwise(lower))):
            for length in lengths[lower[start], lower[start + 1]] if start >= end else ():
                phrase = lower[start : start + length]
                if len(phrase) == length and (number := self.index.get(" ".join(phrase))):
                    places, end = ["first", *["inner"] * (length - 2), "last"], start + length
                    found.update(enumerate(zip(places, repeat(self._classes[number][0])), start))
                    break
        return found

    @cached_property
    @collector_paused()
    def _phrase_lengths(self) -> dict[tuple[str, ...], list[int]]:
        """The lengths of the entries that start with two words, longest first."""
        lengths: dict[tuple[str, ...], set[int]] = {}
        for entry in self._numbers:
            if " " in entry and len(words := entry.lower().split()) <= LONGEST_PHRASE:
                lengths.setdefault(tuple(words[:2]), set()).add(len(words))
        return {start: sorted(its, reverse=True) for start, its in lengths.items()}


def _listed(entries: Iterable[Any]) -> dict[str, bool]:
    """A tuple is refused, as it could be a phrase or a word with its class."""
    listed = {}
    for entry in entries:
        if not isinstance(entry, str):
            hint = "join a phrase with spaces, or make a dict of (entry, class) pairs"
            raise TypeError(f"a list's entries are strings, got {brief(entry)}; {hint}")
        listed[entry] = True
    return listed


def _entry(key: Any) -> str:
    if isinstance(key, tuple) and all(isinstance(word, str) for word in key):
        key = " ".join(key)
    if not isinstance(key, str):
        raise TypeError(f"a lexicon's entries are strings or tuples of them, got {brief(key)}")
    return composed(" ".join(key.split()))


def _tokenized(word: str) -> str:
    """As it stands within a sentence, where a full stop at its end is an abbreviation's."""
    return " ".join(tokenize(f"{word} x")[:-1])


def _is_vector(value: Any) -> bool:
    """A float is a vector of one number, but an int is a class."""
    if isinstance(value, (list, tuple)):
        return bool(value) and isinstance(value[0], Real)
    return isinstance(value, (np.ndarray, float, np.floating))


def _vectors_in(pairs: dict[Any, Any]) -> Array:
    size = np.size(next(iter(pairs.values())))
    vectors = np.empty((len(pairs), size), np.float32)
    for vector, (key, value) in zip(vectors, pairs.items()):
        try:
            vector[:] = np.reshape(value, size)
        except TypeError, ValueError:
            expected = f"a vector of {size} numbers, like the first entry"
            raise ValueError(f"{key!r} should have {expected}, got {brief(value)}") from None
    return vectors


def _classes_in(pairs: dict[Any, Any]) -> list[Hashable]:
    classes = []
    for key, value in pairs.items():
        if isinstance(value, (list, set, frozenset)) and not _is_vector(value):
            value = _together(value)
        if _is_vector(value) or not isinstance(value, Hashable):
            raise TypeError(
                f"{key!r} should have a class, like the first entry, got {brief(value)}"
            )
        classes.append(value)
    return classes


def _are_paths(classes: set[Any]) -> bool:
    is_path = (isinstance(each, str) and _PATH.fullmatch(each) for each in classes)
    return all(is_path) and max(map(len, classes)) > _PATH_PREFIXES[0]


def _merged(entries: list[str], classes: list[Hashable]) -> tuple[list[str], list[Classes]]:
    """An entry that is listed with several classes has them all, as one."""
    first, several = dict[str, Hashable](), dict[str, set[Hashable]]()
    for entry, its_class in zip(entries, classes):
        if first.setdefault(entry, its_class) != its_class:
            several.setdefault(entry, {first[entry]}).add(its_class)
    merged = first | {entry: _together(its) for entry, its in several.items()}
    return list(merged), list(zip(merged.values()))


def _together(classes: Iterable[Hashable]) -> Hashable:
    distinct = sorted(set(classes), key=repr)
    return distinct[0] if len(distinct) == 1 else tuple(distinct)
