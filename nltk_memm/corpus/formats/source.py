"""What all formats share: a file's lines, the limits on them, and a sentence's interface."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import count
from typing import Any

from ...storage.files import FilePath

Knows = Callable[[str], bool]

CHARACTER_LIMIT = 10_000_000  # of a line, and of a sentence
TOKEN_LIMIT = 100_000  # of a sentence

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # bytes that cannot be decoded become surrogates


@dataclass(frozen=True)
class Source:
    """A file, or "-" for standard input, and how to read it. Columns count from 1."""

    path: FilePath
    format: str
    encoding: str = "utf-8"
    pairs: bool = False  # whether tokens are (word, POS) pairs
    word_column: int | None = None
    pos_column: int | None = None
    tag_column: int | None = None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and text, without a byte-order mark or line ending."""
        with (
            nullcontext(sys.stdin.buffer) if self.path == "-" else open(self.path, "rb") as file,
            TextIOWrapper(file, self.encoding, "surrogateescape") as text,
        ):
            for number in count(1):
                try:
                    line = text.readline(CHARACTER_LIMIT + 1)
                except UnicodeError:
                    line = "\0"
                if not line:
                    return
                if _NOT_TEXT.search(line):
                    raise self.error(number, f"not {self.encoding} text; give its --encoding")
                if len(line := line.removesuffix("\n")) > CHARACTER_LIMIT:
                    raise self.error(number, f"over the limit of {CHARACTER_LIMIT:,} characters")
                yield number, line.lstrip("\ufeff")

    def check_size(self, number: int, tokens: int, characters: int = 0) -> None:
        """Refuse the sentence that starts on line `number` if it is too long."""
        if tokens > TOKEN_LIMIT or characters > CHARACTER_LIMIT:
            limits = f"{TOKEN_LIMIT:,} tokens or {CHARACTER_LIMIT:,} characters"
            raise self.error(number, f"the sentence that starts here is over the limit of {limits}")

    def error(self, number: int, cause: str) -> ValueError:
        """An error that names the file and the line."""
        return ValueError(f"{self}, line {number}: {cause}")

    def __str__(self) -> str:
        return "standard input" if self.path == "-" else str(self.path)


@dataclass
class Sentence(ABC):
    """A sentence's part of a file. It is parsed on demand, so that workers can share that job."""

    source: Source
    first: int  # the number of its first line
    lines: list[str]

    @classmethod
    def split(cls, source: Source, knows: Knows) -> Iterator["Sentence"]:
        """The file's sentences; unless a format says otherwise, one to a line."""
        return (cls(source, number, [line]) for number, line in source.lines() if line.strip())

    @abstractmethod
    def tokens(self, knows: Knows) -> list[Any]:
        """What to give a tagger, which `knows` some words and not others."""

    def tagged(self) -> list[tuple[Any, str]]:
        """The tokens, with the tags that the file gives them."""
        raise ValueError(f"{self.source}: the format {self.source.format} has no tags")

    @abstractmethod
    def render(
        self, tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
    ) -> str:
        """The sentence with these tags, any confidences in them, and notes on the whole."""

    def size(self) -> int:
        """Roughly how many tokens it has, or their worth in memory."""
        return 1 + sum(map(len, self.lines)) // 6
