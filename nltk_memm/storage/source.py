"""A text file's lines, the limits on them, and errors that name a place in it."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from io import StringIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from .files import FilePath

CHARACTER_LIMIT = 10_000_000  # of a line, and of a sentence
TOKEN_LIMIT = 100_000  # of a sentence
HEAD_LINES = 2000  # enough to show a file's layout, and few enough to keep streaming

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_CHUNK = 1 << 16  # characters: checking these at once is far faster than checking each line


class NeedsSetting(ValueError):
    """Input that can be used once the caller gives one of some settings.

    Each is a name, such as "tag_column", or a name and a value, such as "format conll".
    """

    def __init__(self, cause: str, *settings: str) -> None:
        super().__init__(cause, *settings)
        self.cause, self.settings = cause, settings

    def worded(self, spell: Callable[[str], str]) -> str:
        """The message, with each setting as an interface spells it."""
        joint = " " if self.cause.endswith(",") else "; "  # after "if that is meant,"
        return f"{self.cause}{joint}give {' or '.join(map(spell, self.settings))}"

    def __str__(self) -> str:
        return self.worded(str)


class Source:
    """A text file, compressed if its name says so, or "-" for standard input.

    :param delimiter: what stands between its cells, if it is a table and the user has said.
    """

    def __init__(
        self, path: FilePath, encoding: str = "utf-8", delimiter: str | None = None
    ) -> None:
        self.path, self.encoding, self.delimiter = path, encoding, delimiter
        self.is_typed = path == "-" and sys.stdin.isatty()  # if so, each line awaits its answer
        self._started: Iterator[str] | None = None  # the lines, if `head` has looked at some

    @property
    def suffix(self) -> str:
        """What the name says of the content, in lower case: ".conllu" for "a.conllu.gz"."""
        name = Path(str(self.path).lower())
        return name.with_suffix("").suffix if name.suffix in COMPRESSIONS else name.suffix

    @cached_property
    def head(self) -> list[str]:
        """The first of the `raw_lines`. Looking at them takes nothing from a pipe's next reader."""
        lines = self.raw_lines()
        head, _ = take(islice(lines, 1) if self.is_typed else lines)
        self._started = chain(head, lines)
        return head

    def raw_lines(self) -> Iterator[str]:
        """Each line with its line ending, but without a byte-order mark."""
        started, self._started = self._started, None
        return started or chain.from_iterable(self._chunks())

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number, from 1, and its text without the line ending."""
        return enumerate((line.rstrip("\r\n") for line in self.raw_lines()), 1)

    def check_size(self, number: int, tokens: int, characters: int = 0) -> None:
        """Refuse the sentence that starts on line `number` if it is too long."""
        if tokens > TOKEN_LIMIT or characters > CHARACTER_LIMIT:
            limits = f"{TOKEN_LIMIT:,} tokens or {CHARACTER_LIMIT:,} characters"
            raise self.error(number, f"the sentence that starts here is over the limit of {limits}")

    def error(self, number: int, cause: str, *settings: str, unit: str = "line") -> ValueError:
        """An error that names the file and the line, and any settings that would help."""
        message = f"{self}, {unit} {number}: {cause}"
        return NeedsSetting(message, *settings) if settings else ValueError(message)

    def __str__(self) -> str:
        return "standard input" if self.path == "-" else str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.path, self.encoding)  # a worker needs only the name, for errors

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self.path == "-":
            return nullcontext(sys.stdin.buffer)
        return COMPRESSIONS.get(Path(self.path).suffix.lower(), open)(self.path, "rb")

    def _chunks(self) -> Iterator[list[str]]:
        size, number = 0 if self.is_typed else _CHUNK, 1
        with (
            self._open() as file,
            TextIOWrapper(file, self.encoding, "surrogateescape", "") as text,
        ):
            while chunk := self._read(text, size, number):
                lines = StringIO(chunk, newline="").readlines()
                if "\ufeff" in chunk:  # files that were joined have one each
                    lines = [line.lstrip("\ufeff") for line in lines]
                if not _is_text(chunk):
                    raise self._not_text(number + list(map(_is_text, lines)).index(False), chunk)
                number += len(lines)
                if len(lines[-1].rstrip("\r\n")) > CHARACTER_LIMIT:
                    raise self.error(
                        number - 1, f"over the limit of {CHARACTER_LIMIT:,} characters"
                    )
                yield lines

    def _read(self, text: IO[str], size: int, number: int) -> str:
        """About `size` characters, up to the end of a line."""
        try:
            return text.read(size) + text.readline(CHARACTER_LIMIT + 2)
        except UnicodeError:
            raise self._not_text(number, "") from None
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise ValueError(f"{self} cannot be read: {error}") from error

    def _not_text(self, number: int, chunk: str) -> ValueError:
        if 0 < chunk.count("\0") < len(chunk) / 10:  # UTF-16 has far more, and Latin-1 none
            return self.error(number, "it has a NUL, so it is damaged, or is not plain text")
        return self.error(number, f"not {self.encoding} text", "encoding")


def take(lines: Iterable[str]) -> tuple[list[str], bool]:
    """Enough lines to show a layout, and whether they are all that there are."""
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        if (size := size + len(line)) > CHARACTER_LIMIT // 10 or len(taken) == HEAD_LINES:
            return taken, False
    return taken, True


def _is_text(text: str) -> bool:
    """Bytes that could not be decoded have become surrogates, which cannot be encoded."""
    try:
        return b"\0" not in text.encode()
    except UnicodeError:
        return False
