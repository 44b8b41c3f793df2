"""A lexicon's file. A setting gives its layout, or else a header, or a shape with one reading."""

import re
import reprlib
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice

import numpy as np

from ...kernels import Array
from ...storage import FilePath, NeedsSetting, Source
from ...storage.header import is_numbering, stands_out
from ...storage.table import Row, dialect_of, even

LAYOUTS = {
    "words": "a word list",
    "entry-class": "entries with their classes",
    "class-entry": "classes with their entries",
    "brown": "Brown paths",
    "vectors": "vectors",
}

ENTRY_LIMIT = 5_000_000
LINE_LIMIT = 200_000  # characters: a vector of 4,096 numbers in full precision takes half of it
TEXT_LIMIT = 200_000_000  # characters in the file, not counting vectors' numbers
NUMBER_LIMIT = 1_000_000_000  # in all of a lexicon's vectors: GloVe's largest set has 660 million

Lines = Iterable[tuple[int, str]]
Entries = tuple[list[str], list[Hashable] | Array]  # which may repeat, with classes or vectors

# What a header may call its columns, best first.
_ENTRY_NAMES = "entry", "word", "phrase", "term", "token", "form", "name", "entity", "text"
_CLASS_NAMES = "class", "type", "category", "label", "tag", "pos", "cluster"

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_FIELD = re.compile(r"[^ \t]+")  # fastText's words may hold any other kind of space
_SIZES = re.compile(r"(\d{1,18}) (\d{1,18})")  # how many vectors, and how many numbers in each
_BROWN = re.compile(r"([01]+)(?:\t *([^\t]*[^\t ])(?: *\t *\d+(?:\t.*)?)?| (\S+) \d+)")
_CODE = re.compile(r"[A-Z][A-Z_$-]+")  # a class such as LOC
_JSON = re.compile(r'\s*(\[\s*[\[{]?|\{)\s*"([^"\\]|\\.)*"\s*[,:\]]')


class _LexiconFile(Source):
    """A source whose comments are blank lines, and whose lines are within the limits."""

    def _chunks(self) -> Iterator[list[str]]:
        first = 1
        for lines in super()._chunks():
            if first + len(lines) - 1 > ENTRY_LIMIT:
                raise _over(self, ENTRY_LIMIT + 1, f"{ENTRY_LIMIT:,} entries")
            if len(longest := max(lines, key=len)) > LINE_LIMIT:
                number = first + lines.index(longest)
                raise _over(self, number, f"{LINE_LIMIT:,} characters in a line")
            first += len(lines)
            yield ["\n" if "# " in line and _is_comment(line) else line for line in lines]


def read_entries(path: FilePath, encoding: str, layout: str) -> tuple[str, Entries]:
    """The file's layout in words, and what it holds."""
    if layout != "auto" and layout not in LAYOUTS:
        raise ValueError(f"a lexicon's layout is auto, {', '.join(LAYOUTS)}, not {layout!r}")
    source = _LexiconFile(path, encoding)
    head = [text for _, text in _filled(source.head)]
    if not head:
        raise ValueError(f"{source} has no entries in its first lines")
    if layout == "auto" and _JSON.match("".join(head)):
        raise ValueError(f"{source} is JSON; write an entry on each line, or give Lexicon the data")
    delimiters = _delimiters(source, head, layout)
    if layout == "auto" and (readings := _unquoted_readings(head, delimiters)):
        if len(readings) > 1:
            raise _doubt(source, readings, head[0])
        (layout,) = readings
    if layout == "vectors" and delimiters in ("", "\t"):
        return LAYOUTS[layout], _vectors(source, _filled(source.raw_lines()), _has_sizes(head))
    if delimiters and layout not in ("words", "brown"):
        return _table(source, _rows(source, delimiters), layout)
    lines = _filled(_limited(source))
    if layout == "words":
        words = [text for _, text in lines]
        return LAYOUTS[layout], (words, [True] * len(words))
    if layout == "brown":
        return LAYOUTS[layout], _classes(source, _brown_rows(source, lines), 1, 0)
    split = str.rsplit if layout == "entry-class" else str.split
    rows = ((number, split(text, None, 1)) for number, text in lines)
    return LAYOUTS[layout], _classes(source, rows, *_order(layout))


def _delimiters(source: Source, head: list[str], layout: str) -> str:
    """What may divide the cells, if the file is a table."""

    def in_every_line(marks: str, after: str = "") -> str:
        return "".join(m for m in marks if all(re.search(m + after, text) for text in head))

    if source.suffix == ".csv":
        return in_every_line("\t") or in_every_line(",;", "(?! )") or ",;"
    if any("\t" in text for text in head):
        return "\t"
    # A list may have entries such as "Paris, Texas", so a comma before a space needs a setting.
    return in_every_line(",;", "(?! )") or ("" if layout == "auto" else in_every_line(",;"))


def _unquoted_readings(head: list[str], delimiters: str) -> list[str]:
    """The layouts that fit the first lines, taken as they stand. A table has none."""
    if _has_sizes(head):
        return ["vectors"]
    if all(map(_BROWN.fullmatch, head)):
        return ["brown"]
    if delimiters == "\t":
        return ["vectors"] if _is_vector(head[0].partition("\t")[2].split()) else []
    if delimiters:
        return []
    if head[0] == "</s> 0":  # word2vec starts its classes so
        return ["entry-class"]
    if len(_last_numbers(head[0])) > 1:
        is_vector = any(_is_vector(_last_numbers(text)) for text in head)
        return ["vectors"] if is_vector else ["words", "vectors"]
    lines = [text.split() for text in head]
    if min(map(len, lines)) == 1:
        return ["words"]
    firsts, lasts = [line[0] for line in lines], [line[-1] for line in lines]
    fits = {
        "words": True,
        "entry-class": all(map(str.isdecimal, lasts)) or all(map(_CODE.fullmatch, lasts)),
        "class-entry": all(map(_CODE.fullmatch, firsts)) and len(set(firsts)) < len(firsts),
        "vectors": _are_scores(lasts),
    }
    return [layout for layout in fits if fits[layout]]


def _table(source: Source, rest: Iterator[Row], layout: str) -> tuple[str, Entries]:
    """Read a file with cells: by the setting, or by its header, or by the shape of its columns."""
    top = list(islice(rest, len(source.head)))
    if not top:
        raise ValueError(f"{source} has no entries")
    if layout == "auto" and not any(any(cells[1:]) for _, cells in top):
        words = [cells[0] for _, cells in even(source, chain(top, rest))]
        return LAYOUTS["words"], (words, [True] * len(words))
    (entry, its_class), end, where = _order(layout), None, ""
    untitled = list(dropwhile(lambda row: sum(map(bool, row[1])) == 1, top))
    if named := _named_columns(untitled):
        (_, header), *top = untitled
    elif _is_unknown_header(top, its_class):
        (_, header), *top = top
        where = f", below the header {reprlib.repr(header)}"
        if header[0].strip().lower() in ("", "id") and len(header) > 2:
            top, rest = list(_without_ids(top)), _without_ids(rest)
    if layout == "auto" and named:
        entry, its_class = named
        _, classes = _classes(source, top, entry, its_class)
        layout, end = "vectors" if _are_scores(classes) else "entry-class", its_class + 1
        where = f", from the columns {header[entry]!r} and {header[its_class]!r}"
    rows, first = chain(top, rest), [cell.strip() for cell in top[0][1] if cell]
    if layout == "auto" and all(map(_NUMBER.fullmatch, first[1:])):
        if _are_scores(_classes(source, top, 0, 1)[1]):
            layout = "vectors"
        elif len(first) > 2:
            raise _doubt(source, ["entry-class", "vectors"], " ".join(first))
    if layout == "vectors":
        lines = ((n, " ".join(cells[entry:][:1] + cells[its_class:end])) for n, cells in rows)
        return LAYOUTS[layout] + where, _vectors(source, lines, has_sizes=False)
    entries, classes = _classes(source, rows, entry, its_class)
    if layout == "auto":
        if len(set(entries)) < len(set(classes)) or all(map(str.isdecimal, entries)):
            raise _doubt(source, ["entry-class", "class-entry"], " ".join(first))
        layout = "entry-class"
    return LAYOUTS[layout] + where, (entries, classes)


def _named_columns(rows: list[Row]) -> tuple[int, int] | None:
    """Where a header puts the entries and the classes, if the first row is a header."""
    first = rows[0][1] if rows[1:] else []
    names = [cell.strip().lower() for cell in first]
    entries = [names.index(name) for name in _ENTRY_NAMES if name in names]
    classes = [names.index(name) for name in _CLASS_NAMES if name in names]
    if not _names_a_column(first) or any(map(_NUMBER.fullmatch, names)):
        return None
    others = [n for n, name in enumerate(names) if name not in ("", "id", *_CLASS_NAMES)]
    if not others:
        return None
    entry = (entries + others)[0]
    its_class = next((n for n in classes + others if n != entry), None)
    if its_class is None or any(first[its_class] in cells[its_class:][:1] for _, cells in rows[1:]):
        return None  # "name" may be a word like any other, whose class others have too
    return entry, its_class


def _is_unknown_header(rows: list[Row], its_class: int) -> bool:
    """Whether the first row numbers the columns, names ids, or is unlike the classes below it."""
    names, *others = ([cell.strip() for cell in cells] for _, cells in rows)
    if not others or min(map(len, [names, *others])) < 2:
        return False
    has_ids = names[0].lower() in ("", "id") and stands_out(names[0], [row[0] for row in others])
    classes = [row[its_class] for row in others]
    return is_numbering(names) or has_ids or stands_out(names[its_class], classes)


def _without_ids(rows: Iterable[Row]) -> Iterator[Row]:
    return ((number, cells[1:]) for number, cells in rows)


def _doubt(source: Source, readings: list[str], line: str) -> NeedsSetting:
    kinds = " or ".join(LAYOUTS[layout] for layout in readings)
    cause = f"{source}, which starts with {reprlib.repr(line)}, could be {kinds}"
    return NeedsSetting(cause, *(f"layout {layout}" for layout in readings))


def _order(layout: str) -> tuple[int, int]:
    """The columns of the entry and of the class."""
    return (1, 0) if layout == "class-entry" else (0, 1)


def _last_numbers(text: str) -> list[str]:
    """The numbers that end a line, after its first word."""
    fields = _FIELD.findall(text)
    words = [n for n, field in enumerate(fields) if not _NUMBER.fullmatch(field)]
    return fields[max(words, default=0) + 1 :]


def _are_scores(cells: Sequence[Hashable]) -> bool:
    """Whether all are numbers, and not all are whole ones, which would be classes."""
    is_whole = (str(cell).lstrip("+-").isdecimal() for cell in cells)
    return all(_NUMBER.fullmatch(str(cell)) for cell in cells) and not all(is_whole)


def _is_vector(fields: list[str]) -> bool:
    return len(fields) > 1 and _are_scores(fields[:1])


def _has_sizes(head: list[str]) -> bool:
    sizes = _SIZES.fullmatch(head[0])
    return bool(sizes and head[1:] and len(_last_numbers(head[1])) >= int(sizes[2]) > 1)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("# ") and not _last_numbers(line.strip())


def _filled(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    return ((n, line.strip(" \t\r\n")) for n, line in enumerate(lines, 1) if not line.isspace())


def _limited(source: Source) -> Iterator[str]:
    size = 0
    for number, line in enumerate(source.raw_lines(), 1):
        if (size := size + len(line)) > TEXT_LIMIT:
            raise _over(source, number, f"{TEXT_LIMIT:,} characters")
        yield line


def _rows(source: Source, delimiters: str) -> Iterator[Row]:
    if len(delimiters) == 1:
        source.delimiter = delimiters
    try:
        dialect = dialect_of(source, _names_a_column, delimiters)
    except NeedsSetting as error:
        raise ValueError(f"{error.cause}; save the lexicon with tabs") from None
    return (row for row in dialect.rows(source, _limited(source)) if "".join(row[1]).strip())


def _names_a_column(cells: list[str]) -> bool:
    return any(cell.strip().lower() in _ENTRY_NAMES + _CLASS_NAMES for cell in cells)


def _brown_rows(source: Source, lines: Lines) -> Iterator[Row]:
    for number, text in lines:
        cells = text.split("\t" if "\t" in text else " ")
        if not cells[0].isdecimal():
            raise source.error(number, f"expected a path and a word, got {reprlib.repr(text)}")
        yield number, cells


def _classes(
    source: Source, rows: Iterable[Row], entry: int, its_class: int
) -> tuple[list[str], list[Hashable]]:
    entries, classes, last = list[str](), list[Hashable](), max(entry, its_class)
    for number, cells in rows:
        if len(cells) <= last or not cells[entry] or not (kind := cells[its_class].strip()):
            raise source.error(number, f"expected an entry and a class, got {reprlib.repr(cells)}")
        entries.append(cells[entry])
        classes.append(kind)
    return entries, classes


def _vectors(source: Source, lines: Iterator[tuple[int, str]], has_sizes: bool) -> Entries:
    number, text = next(lines)
    if has_sizes:
        n_words, size = map(int, text.split())
        _check_vectors(source, number, n_words, size, 0)
    else:
        lines, size = chain([(number, text)], lines), max(len(_last_numbers(text)), 1)
    words, numbers, characters = [], array("f"), 0
    for number, text in lines:
        try:
            word, vector = _word_and_numbers(text, size)
        except ValueError:
            cause = f"expected a word and {size} numbers, got {reprlib.repr(text)}"
            raise source.error(number, cause) from None
        words.append(word)
        numbers.fromlist(vector)
        characters += len(word)
        _check_vectors(source, number, len(words), size, characters)
    return words, np.frombuffer(numbers, np.float32).reshape(-1, size)


def _word_and_numbers(text: str, size: int) -> tuple[str, list[float]]:
    """A few of GloVe's words hold spaces. Bytes are split, as they know only ASCII's spaces."""
    start, *fields = text.encode().rsplit(None, size)
    word = start.decode()
    if len(fields) != size or (len(start.split()) > 1 and _last_numbers(word)):
        raise ValueError
    return word, list(map(float, fields))


def _check_vectors(source: Source, number: int, n_words: int, size: int, characters: int) -> None:
    if n_words > ENTRY_LIMIT or n_words * size > NUMBER_LIMIT or characters > TEXT_LIMIT:
        limits = f"{ENTRY_LIMIT:,} entries, {NUMBER_LIMIT:,} numbers or {TEXT_LIMIT:,} characters"
        raise _over(source, number, limits)


def _over(source: Source, number: int, limit: str) -> ValueError:
    return source.error(number, f"the lexicon is over the limit of {limit}")
