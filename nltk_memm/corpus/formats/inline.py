"""The formats that are written as word/TAG, one sentence to a line."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ..tokenizing import sentence_ends, tokenize
from .source import Knows, Sentence, Source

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
        self.source.check_size(self.first, len(line.split()))
        return tokenize(line)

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
        text, first = "", 0
        for number, line in source.lines():
            text, first = f"{text} {line}", first if text else number
            start = 0
            for end in sentence_ends(text, knows) if line.strip() else [len(text)]:
                if text[start:end].strip():
                    yield cls(source, first, [text[start:end]])
                start, first = end, number
            text = text[start:].strip()
            source.check_size(first, 0, len(text))
        if text:
            yield cls(source, first, [text])


def slashed(
    words: Sequence[str], tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
) -> str:
    """A line of word/TAG or word/TAG/confidence, after the notes and tabs."""
    items = zip(words, tags, confidences) if confidences else zip(words, tags)
    return "\t".join([*notes.values(), " ".join(map("/".join, items))]) + "\n"
