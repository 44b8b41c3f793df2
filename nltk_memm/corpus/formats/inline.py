"""The formats that are written as word/TAG, one sentence to a line."""

import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from nltk.tokenize import NLTKWordTokenizer

from .source import Knows, Sentence, Source

_WORD = re.compile(r"\S+")
_STOP = re.compile(r"[.?!][\"')\]’”»]{0,3}$")
_OPENERS = "\"'([‘“«"
_ABBREVIATION = re.compile(r"([^\W\d_]\.)+|(Mrs?|Ms|Dr|Prof|St|Jr|Inc|Ltd|Co|Fig|cf|etc|vs)\.")
_STARTER = re.compile(r"(An?|And|But|He|I|If|In|It|She|That|The|There|They|This|We|You)(?![\w.])")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SPELLINGS = {
    "(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-",
    "``": '"', "''": '"', "—": "--", "…": "...",
}  # fmt: skip


class Tokens(Sentence):
    """A line of tokens with white space between them."""

    @cached_property
    def words(self) -> list[str]:
        words = self._split(self.lines[0])
        self.source.check_size(self.first, len(words))
        return words

    def _split(self, line: str) -> list[str]:
        return line.split()

    def tokens(self, knows: Knows) -> list[Any]:
        if self.source.pairs:
            raise ValueError(f"{self.source}: the model needs POS tags, as word/TAG or in columns")
        return self.words

    def render(
        self, tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
    ) -> str:
        return slashed(self.words, tags, confidences, notes)


class Tagged(Tokens):
    """A line of word/TAG. To a model that takes (word, POS) pairs, its tags are the POS."""

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        pairs = []
        for item in self.words:
            word, _, tag = item.rpartition("/")
            if not (word and tag):
                hint = "for another layout, give its --format"
                raise self.source.error(self.first, f"{reprlib.repr(item)} is not word/TAG; {hint}")
            pairs.append((word, tag))
        return pairs

    def tokens(self, knows: Knows) -> list[Any]:
        return self._pairs if self.source.pairs else [word for word, _ in self._pairs]

    def tagged(self) -> list[tuple[Any, str]]:
        if self.source.pairs:
            raise ValueError(f"{self.source}: POS and chunk tags need columns: --format conll")
        return self._pairs

    def render(
        self, tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
    ) -> str:
        words = self.words if self.source.pairs else [word for word, _ in self._pairs]
        return slashed(words, tags, confidences, notes)


class Line(Tokens):
    """A line of plain text, which NLTK tokenises."""

    def _split(self, line: str) -> list[str]:
        words = line.translate(_STRAIGHT_QUOTES).split()
        self.source.check_size(self.first, len(words))
        return NLTKWordTokenizer().tokenize(" ".join(words))

    def tokens(self, knows: Knows) -> list[Any]:
        """The tokens, with brackets and quotes spelt as in the tagger's training text."""
        return [
            other if (other := _SPELLINGS.get(word)) and knows(other) and not knows(word) else word
            for word in super().tokens(knows)
        ]


class Text(Line):
    """A sentence of running text."""

    @classmethod
    def split(cls, source: Source, knows: Knows) -> Iterator[Sentence]:
        words: list[str] = []
        first = size = 0
        stopped = False
        for number, line in source.lines():
            for word in map(re.Match.group, _WORD.finditer(line)):
                if stopped and _is_boundary(words[-1], word, knows):
                    yield cls(source, first, [" ".join(words)])
                    words = []
                if not words:
                    first, size = number, 0
                words.append(word)
                source.check_size(first, len(words), size := size + len(word))
                stopped = bool(_STOP.search(word[-4:]))
            # Someone who types a sentence should not have to wait for the next one.
            if words and (not line.strip() or (stopped and _is_boundary(words[-1], "x", knows))):
                yield cls(source, first, [" ".join(words)])
                words, stopped = [], False
        if words:
            yield cls(source, first, [" ".join(words)])


def _is_boundary(last: str, following: str, knows: Knows) -> bool:
    """Whether a sentence ends between a word that has a stop at its end and the next word.

    NLTK's sentence splitter needs a download to know abbreviations. The tagger knows them already.
    """
    last, following = last.lstrip(_OPENERS), following.lstrip(_OPENERS)
    if last[-1] not in ".?!" or last.endswith(".."):
        return not following[:1].islower()  # "Why?" she asked.
    if last[-1] == "." and last != "." and (_ABBREVIATION.fullmatch(last) or knows(last)):
        return bool(_STARTER.match(following))
    return True


def slashed(
    words: Sequence[str], tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
) -> str:
    """A line of word/TAG or word/TAG/confidence, after the notes and tabs."""
    items = zip(words, tags, confidences) if confidences else zip(words, tags)
    return "\t".join([*notes.values(), " ".join(map("/".join, items))]) + "\n"
