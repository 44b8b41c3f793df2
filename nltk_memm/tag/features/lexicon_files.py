"""Reading a lexicon's file, whose layout its first lines show."""

import csv
import re
import reprlib
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice

import numpy as np

from ...compiled import Array
from ...storage import Source

ENTRY_LIMIT = 5_000_000
NUMBER_LIMIT = 1_000_000_000  # in all of a lexicon's vectors: GloVe's largest set has 660 million

Lines = Iterable[tuple[int, str]]

_BATCH = 5000  # lines
_BROWN = re.compile(r"([01]+)[\t ](\S+)(?:[\t ]\d+)?")  # path, word, and perhaps its count
_NUMBERED = re.compile(r"(\S+) (\d+)")  # as word2vec writes its classes
_TABBED = re.compile(r"([^\t]+?) *\t\s*([^\t]+?) *(?:\t.*)?")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORD2VEC_HEADER = re.compile(r"(\d+) (\d+)")


def read_entries(source: Source) -> tuple[list[str], list[Hashable] | Array]:
    """The entries, which may repeat, and a class or a vector for each."""
    lines = _content(source)
    head = list(islice(lines, 200))
    if not head:
        raise ValueError(f"{source} has no entries")
    header = _WORD2VEC_HEADER.fullmatch(head[0][1])
    if header and head[1:] and _count_numbers(head[1][1]) >= int(header[2]) > 1:
        if max(int(header[1]) / ENTRY_LIMIT, int(header[1]) * int(header[2]) / NUMBER_LIMIT) > 1:
            raise _too_large(source, head[0][0])
        return _vectors(source, chain(head[1:], lines), int(header[2]))
    texts, lines = [text for _, text in head], chain(head, lines)
    size = sorted(map(_count_numbers, texts))[len(texts) // 2]
    if size > 1 and not _most_match(_BROWN, texts):
        return _vectors(source, lines, size)
    if size == 1 and any("." in text.split()[-1] for text in texts):
        return _vectors(source, lines, size)
    if _most_match(_BROWN, texts):
        paths, words = _columns(source, lines, _BROWN, "a cluster's path and a word")
        return words, list(paths)
    if any("\t" in text for text in texts):
        words, classes = _columns(source, lines, _TABBED, "an entry, a tab and a class")
    elif _most_match(_NUMBERED, texts):
        words, classes = _columns(source, lines, _NUMBERED, "a word and a class's number")
    else:
        words = [text for _, text in lines]
        return words, [True] * len(words)
    if 10 * len(set(words)) < len(set(classes)):  # the class comes first
        words, classes = classes, words
    return words, list(classes)


def _content(source: Source) -> Iterator[tuple[int, str]]:
    """The numbered lines but for blank ones and comments, with tabs for a CSV file's commas."""
    for number, line in source.lines():
        if number > ENTRY_LIMIT:
            raise _too_large(source, number)
        if source.suffix == ".csv":
            line = "\t".join(_cells(source, number, line))
        line = line.strip(" \t")
        if line and not (line.startswith("# ") and not _count_numbers(line)):
            yield number, line


def _cells(source: Source, number: int, line: str) -> list[str]:
    try:
        return next(csv.reader([line]))
    except csv.Error as error:
        raise source.error(number, str(error)) from error


def _most_match(pattern: re.Pattern[str], texts: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(text)) for text in texts) >= 0.9 * len(texts)


def _count_numbers(text: str) -> int:
    """How many fields at the end of a line are numbers, after its first."""
    fields = text.split()[:0:-1]
    return next((n for n, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _columns(
    source: Source, lines: Lines, pattern: re.Pattern[str], expected: str
) -> tuple[list[str], list[str]]:
    first, second = [], []
    for number, text in lines:
        if not (match := pattern.fullmatch(text)):
            raise source.error(number, f"expected {expected}, got {reprlib.repr(text)}")
        first.append(match[1])
        second.append(match[2])
    return first, second


def _vectors(
    source: Source, lines: Iterator[tuple[int, str]], size: int
) -> tuple[list[str], Array]:
    words, blocks = [], []
    while batch := list(islice(lines, _BATCH)):
        block = np.empty((len(batch), size), np.float32)
        for vector, (number, text) in zip(block, batch):
            try:
                word, vector[:] = _word_and_numbers(text, size)
            except ValueError:
                cause = f"expected a word and {size} numbers, got {reprlib.repr(text)}"
                raise source.error(number, cause) from None
            words.append(word)
        blocks.append(block)
        if len(words) * size > NUMBER_LIMIT:
            raise _too_large(source, number)
    return words, np.concatenate(blocks)


def _word_and_numbers(text: str, size: int) -> tuple[str, list[float]]:
    word, *fields = text.rsplit(None, size)  # a few of GloVe's words hold spaces
    if len(fields) == size - 1 and text[0].isspace():  # and one of fastText's is a no-break space
        word, fields = text[0], [word, *fields]
    if len(fields) != size or _count_numbers(word):
        raise ValueError
    return word, list(map(float, fields))


def _too_large(source: Source, number: int) -> ValueError:
    limits = f"{ENTRY_LIMIT:,} entries or {NUMBER_LIMIT:,} numbers"
    return source.error(number, f"the lexicon is over the limit of {limits}")
