"""The formats without tags: "tokens", "lines" and "text". They are written as word/TAG."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..tag.tokenizing import Knows, Offsets, fine_spans, sentence_ends, token_spans, tokenize
from .reading import Reading
from .sentence import Sentence, Tagging, slashed

_PASSAGE = 1 << 14  # characters to search for sentences at once, if no blank line comes first


@dataclass
class TokenLine(Sentence):
    """A line of tokens with white space between them."""

    offset: int  # how many of the file's characters come before it

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        offset = 0
        for number, line in enumerate(reading.source.raw_lines(), 1):
            if line.strip():
                yield cls(reading, number, [line], offset)
            offset += len(line)

    def words(self) -> list[str]:
        return self._words

    def render(self, tagging: Tagging) -> str:
        return slashed(self._words, tagging)

    def located(self) -> tuple[int, str, list[Offsets]]:
        text = self.lines[0]
        return self.offset, text, [match.span() for match in re.finditer(r"\S+", text)]

    @cached_property
    def _words(self) -> list[str]:
        words = self.lines[0].split()
        self.reading.source.check_size(self.first, len(words))
        return words


class Line(TokenLine):
    """A sentence of plain text, on a line of its own."""

    def located(self) -> tuple[int, str, list[Offsets]]:
        return self.offset, self.lines[0], token_spans(self.lines[0], self._words)

    @cached_property
    def _words(self) -> list[str]:
        words = tokenize(self.lines[0])
        self.reading.source.check_size(self.first, len(words))
        return words


class Text(Line):
    """A sentence of running text."""

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        rest, first, offset = "", 1, 0  # a sentence that has not ended yet, and where it starts
        for passage, ends_paragraph in _passages(reading):
            text, start = rest + passage, 0
            ends = list(sentence_ends(text, knows))
            for end in [*ends, len(text)] if ends_paragraph else ends:
                if sentence := text[start:end].lstrip():
                    skipped = text.count("\n", start, end - len(sentence))
                    yield cls(reading, first + skipped, [sentence], offset + end - len(sentence))
                first += text.count("\n", start, end)
                start = end
            rest, offset = text[start:], offset + start
            if rest:
                number = first + rest.count("\n", 0, len(rest) - len(rest.lstrip()))
                reading.source.check_size(number, len(rest.split()), len(rest))


class FineLine(TokenLine):
    """A line, as a model that learnt from spans cuts it."""

    def located(self) -> tuple[int, str, list[Offsets]]:
        text = self.lines[0]
        return self.offset, text, fine_spans(text, 0, len(text))

    @cached_property
    def _words(self) -> list[str]:
        _, text, places = self.located()
        self.reading.source.check_size(self.first, len(places))
        return [text[start:end] for start, end in places]


class FineParagraph(FineLine):
    """The same for the lines up to a blank one."""

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        text, first, offset = "", 1, 0
        for passage, ends_paragraph in _passages(reading):
            text += passage
            reading.source.check_size(first, 0, len(text))
            if ends_paragraph:
                if text.strip():
                    yield cls(reading, first, [text], offset)
                text, first, offset = "", first + text.count("\n"), offset + len(text)


def _passages(reading: Reading) -> Iterator[tuple[str, bool]]:
    """The text in runs of whole lines, and whether a blank line or the end follows each."""
    lines: list[str] = []
    size, most = 0, 0 if reading.source.is_typed else _PASSAGE  # a typist waits for each answer
    for line in reading.source.raw_lines():
        lines.append(line)
        size += len(line)
        if size > most or line.isspace():
            yield "".join(lines), line.isspace()
            lines, size = [], 0
    yield "".join(lines), True
