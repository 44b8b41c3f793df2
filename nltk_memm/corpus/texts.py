"""Texts and their labels in files: CSV, TSV, JSON Lines, or a text on each line."""

import csv
import json
import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..classify.featuresets import is_blank
from ..storage import NeedsSetting, Source
from ..unicode import composed
from .choice import ColumnName
from .tables import SPACES, Dialect, dialect_of, read_table

FORMATS = ("table", "jsonl", "lines")

# What headers call the two columns. The first name of each wins over the others.
_NAMES = {
    "text": "text texts sentence review document body content message comment tweet description "
    "question utterance context",
    "label": "label labels class category sentiment topic intent target sense polarity",
}
_ROW_NUMBERS = re.compile(r"|id|idx|index|.*[ _]id|unnamed: \d+")
_SAMPLE = 200  # rows: enough to tell labels from texts
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,;]+)(?!\S)")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")

Row = Any  # a list of cells, or a JSON object


class Wanted(NamedTuple):
    """What is known of the columns beforehand."""

    text_column: ColumnName | None = None
    label_column: ColumnName | None = None
    usual: Sequence[str] = ()  # the names of both in a model's training data
    needs_labels: bool = True


class TextTable:
    """A file's rows, which can be read once, and where their texts and labels are."""

    def __init__(self, source: Source, wanted: Wanted, format: str | None = None) -> None:
        self.source, self.format = source, format or _plain_format(source, wanted)
        self.header: list[str] | None = None
        self.delimiter = "\t"
        self.rows: Iterator[tuple[int, Row]]  # each after the number of its first line
        if self.format == "jsonl":
            self.rows = json_rows(source)
        elif self.format == "table":
            self._open_table(wanted)
        else:
            self.rows = ((number, [line]) for number, line in source.lines())
        first = list(islice(self.rows, 1 if source.is_typed else _SAMPLE))
        self.rows = chain(first, self.rows)
        columns = self._columns([row for _, row in first])
        keys: tuple[Any, Any] = _choose(source, columns, wanted) if first else (0, 0)
        self.text, self.label = keys
        self.names = {column.key: column.name for column in columns}

    @property
    def layout(self) -> tuple[Any, ...]:
        """What two files must share if their rows are to be written as one."""
        return self.format, self.delimiter, self.header

    def text_of(self, number: int, row: Row) -> str:
        """The text in the row on that line."""
        if self.format != "jsonl":
            return row[self.text]
        if self.text not in row or isinstance(row[self.text], (list, dict)):
            raise self.source.error(number, f"expected a string under {self.text!r}")
        return "" if row[self.text] is None else str(row[self.text])

    def label_of(self, number: int, row: Row) -> Any:
        """Likewise its label, or None if that is blank."""
        label = row.get(self.label) if self.format == "jsonl" else row[self.label]
        if isinstance(label, (list, dict)):
            raise self.source.error(number, f"expected one label, got {reprlib.repr(label)}")
        if isinstance(label, str):
            return composed(label.strip()) or None
        return None if is_blank(label) else label

    def render(self, rows: Iterable[Row]) -> str:
        """Rows, as lines of a file like this one."""
        if self.format == "jsonl":
            return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        if self.format == "lines":
            return "".join("\t".join(map(str, map(as_text, row))) + "\n" for row in rows)
        lines = _Lines()
        csv.writer(lines, delimiter=self.delimiter).writerows(map(as_text, row) for row in rows)
        return "".join(lines.written)

    def _open_table(self, wanted: Wanted) -> None:
        dialect = dialect_of(self.source.head, "\t,;")
        is_named = _is_name(self.source.head[0], wanted) if self.source.head else False
        if is_named or dialect.delimiter == SPACES:
            self.delimiter, self.rows = ",", _one_column(self.source)
            self.header = next(self.rows)[1] if is_named else None
            return
        records = islice(dialect.records(self.source.head), _SAMPLE)
        sample = [[cell.strip() for cell in dialect.cells(record)] for _, record in records]
        sample = [row for row in sample if len(row) == dialect.width and any(row)]
        self.delimiter = dialect.delimiter
        self.header, self.rows = read_table(self.source, lambda x: _is_header(x, sample, wanted))

    def _columns(self, rows: list[Row]) -> list["_Column"]:
        if self.format == "jsonl":
            keys = dict.fromkeys(chain(*rows))
            return [_Column(key, key, [str(row.get(key, "")) for row in rows]) for key in keys]
        return [
            _Column(index, self.header[index] if self.header else None, list(cells))
            for index, cells in enumerate(zip(*rows))
        ]


def as_text(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading quote."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell


def format_of(source: Source) -> str | None:
    """The format, if it is one that shows itself: "folder", "jsonl" or "fasttext"."""
    if source.path != "-" and Path(source.path).is_dir():
        return "folder"
    first = next(filter(str.strip, source.head), "")
    if source.suffix in (".jsonl", ".ndjson") or re.match(r'\s*\{\s*"', first):
        return "jsonl"
    if source.suffix != ".csv" and _FASTTEXT_LABEL.search(first):
        return "fasttext"
    return None


class _Lines:
    """Takes what `csv` writes. Left its own line ending, that quotes both kinds of line break."""

    def __init__(self) -> None:
        self.written: list[str] = []

    def write(self, line: str) -> None:
        self.written.append(line.removesuffix("\r\n") + "\n")


def _plain_format(source: Source, wanted: Wanted) -> str:
    """Commas in plain texts are no evidence of a table, so only a name or a header shows one."""
    if format_of(source) == "jsonl":
        return "jsonl"
    if wanted.needs_labels or wanted.text_column or source.suffix in (".csv", ".tsv"):
        return "table"
    cells = re.split("[\t,;]", source.head[0]) if source.head else []
    has_header = _are_short(cells) and any(_is_name(cell, wanted) for cell in cells)
    return "table" if has_header and len(cells) > 1 else "lines"


def json_rows(source: Source) -> Iterator[tuple[int, Row]]:
    """The object on each line of JSON Lines, after the line's number."""
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (RecursionError, ValueError) as error:
            raise source.error(number, f"expected a JSON object on each line: {error}") from None
        if not isinstance(row, dict):
            raise source.error(number, f"expected a JSON object, got {reprlib.repr(row)}")
        yield number, row


def _one_column(source: Source) -> Iterator[tuple[int, Row]]:
    dialect = Dialect(",", 1, 1)
    for number, record in dialect.records(source.raw_lines()):
        if not dialect.is_blank(record):
            cells = dialect.cells(record)
            yield number, [(cells[0] if len(cells) == 1 else record).strip()]


def _is_name(cell: str, wanted: Wanted) -> bool:
    given = [wanted.text_column, wanted.label_column, *wanted.usual]
    names = [*" ".join(_NAMES.values()).split(), *(x.lower() for x in given if isinstance(x, str))]
    return cell.strip().strip('"').lower() in names


def _are_short(cells: list[str]) -> bool:
    return all(len(cell) <= 60 and len(cell.split()) <= 4 for cell in cells)


def _is_header(cells: list[str], sample: list[list[str]], wanted: Wanted) -> bool:
    """A header's cells are not found below it, and are usual names or stand above few labels."""
    columns = [Counter(column) for column in zip(*(row for row in sample if row != cells))]
    if any(cell and cell in column for cell, column in zip(cells, columns)):
        return False
    if isinstance(wanted.text_column, str):
        return wanted.text_column.lower() in map(str.lower, cells)
    n_names = sum(_is_name(cell, wanted) for cell in cells)
    if n_names > 1:
        return True
    # A label may be a usual name too, such as "question", so one name needs more to go with it.
    is_first = cells == next((row for row in sample if all(row[1:])), cells) and _are_short(cells)
    has_labels = any(4 * len(column) <= column.total() for column in columns)
    return is_first and (has_labels or (n_names == 1 and sample.count(cells) == 1))


class _Column(NamedTuple):
    key: int | str  # finds its cell in a row
    name: str | None
    cells: list[str]  # the first few

    @property
    def numbers_rows(self) -> bool:
        if self.name is not None:
            return bool(_ROW_NUMBERS.fullmatch(self.name.lower()))
        return all(map(str.isdecimal, self.cells)) and len(set(self.cells)) == len(self.cells) > 2


def _choose(source: Source, columns: list[_Column], wanted: Wanted) -> tuple[Any, Any]:
    """The keys of the text and the label: as given, as the header says, or the only ones left."""
    usual_text, usual_label = wanted.usual or (None, None)
    text = _given(source, columns, wanted.text_column, "text")
    label = _given(source, columns, wanted.label_column, "label")
    text = text or _named([c for c in columns if c is not label], usual_text, "text")
    label = label or _named([c for c in columns if c is not text], usual_label, "label")
    left = [c for c in columns if c is not text and c is not label and not c.numbers_rows]
    if not text and len(left) == 2 and not label:
        text = max(left, key=lambda column: sum(map(len, set(column.cells))))
        left.remove(text)
    elif not text and len(left) == 1:
        text = left.pop()
    if not label and len(left) == 1:
        (label,) = left
    if not text:
        raise _doubt(source, columns, "it is not clear which column has the texts", "text")
    if not wanted.needs_labels:
        return text.key, None
    if not label and not left:
        raise ValueError(f"{source} has no column of labels beside its texts")
    if not label or label is text:
        raise _doubt(source, columns, "it is not clear which column has the labels", "label")
    return text.key, label.key


def _given(
    source: Source, columns: list[_Column], name: ColumnName | None, role: str
) -> _Column | None:
    if name is None:
        return None
    for number, column in enumerate(columns, 1):
        if name == number or str(name).lower() == (column.name or "").lower():
            return column
    raise _doubt(source, columns, f"there is no column {name}", role)


def _named(columns: list[_Column], usual: str | None, role: str) -> _Column | None:
    best, *others = _NAMES[role].split()
    for names in ([usual.lower()] if usual else [], [best], others):
        found = [column for column in columns if (column.name or "").lower() in names]
        if len(found) == 1:
            return found[0]
    return None


def _doubt(source: Source, columns: list[_Column], cause: str, role: str) -> NeedsSetting:
    names = ", ".join(column.name or str(n) for n, column in enumerate(columns, 1))
    return NeedsSetting(f"{source}: {cause} (it has {names})", f"{role}_column")
