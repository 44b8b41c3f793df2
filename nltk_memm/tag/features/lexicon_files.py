"""Reading a lexicon's file, whose layout its first lines show."""

import csv
import re
import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from statistics import median_low

import numpy as np

from ...kernels import Array
from ...storage import Source

ENTRY_LIMIT = 5_000_000
NUMBER_LIMIT = 1_000_000_000  # in all of a lexicon's vectors: GloVe's largest set has 660 million

Lines = Iterable[tuple[int, str]]

_HEAD = 200  # lines that show the layout
_BATCH = 5000  # lines
_BROWN = re.compile(r"([01]+)(?:\t *([^\t]+?) *(?:\t.*)?| (\S+) \d+)")  # path, word and count
_NUMBERED = re.compile(r"(\S+) (\d+)")  # as word2vec writes its classes
_CODED = re.compile(r"([A-Z]{2,}) (.+)")  # as in the lists of names that came with CoNLL-2003
_TABBED = re.compile(r"([^\t]+?) *\t\s*([^\t]+?) *(?:\t.*)?")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_WORD2VEC_HEADER = re.compile(r"(\d+) (\d+)")


def read_entries(source: Source) -> tuple[list[str], list[Hashable] | Array]:
    """The entries, which may repeat, and a class or a vector for each."""
    lines = _content(source)
    head = list(islice(lines, _HEAD))
    if not head:
        raise ValueError(f"{source} has no entries")
    texts, lines = [text for _, text in head], chain(head, lines)
    header = _WORD2VEC_HEADER.fullmatch(texts[0])
    if header and texts[1:] and _count_numbers(texts[1]) >= int(header[2]) > 1:
        n_words, size = map(int, header.groups())
        if n_words > ENTRY_LIMIT or n_words * size > NUMBER_LIMIT:
            raise _too_large(source, head[0][0])
        return _vectors(source, islice(lines, 1, None), size)
    if _most(map(_BROWN.fullmatch, texts)):
        paths, words = _columns(source, lines, _BROWN, "a cluster's path and a word")
        return words, list(paths)
    size = median_low(map(_count_numbers, texts))
    if size > 1 or (size == 1 and any("." in text.split()[-1] for text in texts)):
        return _vectors(source, lines, size)
    if any("\t" in text for text in texts):
        words, classes = _columns(source, lines, _TABBED, "an entry and a class")
    elif _most(map(_NUMBERED.fullmatch, texts)):
        words, classes = _columns(source, lines, _NUMBERED, "a word and a class's number")
    elif _most(map(_CODED.fullmatch, texts)) and 4 * len({t.split()[0] for t in texts}) < len(head):
        classes, words = _columns(source, lines, _CODED, "a class and an entry")
    else:
        words = [text for _, text in lines]
        return words, [True] * len(words)
    if 4 * len(set(words)) < len(set(classes)):  # the class comes first
        words, classes = classes, words
    return words, list(classes)


def _content(source: Source) -> Iterator[tuple[int, str]]:
    """The numbered lines but for blank ones and comments, unquoted, with tabs between cells."""
    delimiter = _delimiter(source)
    for number, line in source.lines():
        if number > ENTRY_LIMIT:
            raise _too_large(source, number)
        if delimiter != "\t" or '"' in line:
            with suppress(csv.Error):  # a quotation mark may be the word
                line = "\t".join(next(csv.reader([line], delimiter=delimiter, strict=True)))
        line = line.strip(" \t")
        is_comment = line.startswith("# ") and not _count_numbers(line)
        if line.strip() and not is_comment:
            yield number, line


def _delimiter(source: Source) -> str:
    """A list may have entries such as "Paris, Texas", so a comma before a space is not one."""
    lines = [line for line in source.head[:_HEAD] if line.strip() and not line.startswith("#")]
    if any("\t" in line for line in lines):
        return "\t"
    for delimiter in ";,":
        if _most(re.search(f"{delimiter}[^ ]", line) for line in lines):
            return delimiter
    return "," if source.suffix == ".csv" else "\t"


def _most(truths: Iterable[object]) -> bool:
    """Whether nine in ten hold. The others are errors, which will be reported by their lines."""
    counts = Counter(map(bool, truths))
    return counts[True] >= 9 * counts[False]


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
        left, right = filter(None, match.groups())
        first.append(left)
        second.append(right)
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
