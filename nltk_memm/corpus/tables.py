"""Files of rows and cells, as programs and spreadsheets save them."""

import csv
import importlib.util
import io
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from ..storage.source import CHARACTER_LIMIT, Source

SPACES = " "  # as a delimiter, any run of white space
TITLE_ROWS = 10  # the most rows of titles and export details that may stand above a header


def _own_csv() -> Any:
    """Another instance of `csv`'s parser, since its limit on a cell holds for all who share it."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(CHARACTER_LIMIT)
    return module


_CSV = _own_csv()


class Dialect(NamedTuple):
    """How a table's lines divide into cells. A record is a row's text: one line, or several."""

    delimiter: str
    width: int
    filled: int  # how many cells most rows fill: a row may leave out empty ones after those

    def records(self, raw_lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Each record, without its line ending, after the number of its first line."""
        if self.delimiter == SPACES:
            return enumerate((line.rstrip("\r\n") for line in raw_lines), 1)
        return self._quoted_records(raw_lines)

    def is_blank(self, record: str) -> bool:
        """Whether it is an empty line, or a spreadsheet's empty row."""
        rest = record.strip(self.delimiter + " \t")
        if rest[:2] == '""' and self.delimiter in record:
            rest = rest.replace('""', "").strip(self.delimiter)
        return not rest or rest.isspace()

    def split(self, record: str) -> list[str]:
        """The cells as they are written, with their quotation marks. There may be any number."""
        if self.delimiter != SPACES:
            return record.split(self.delimiter)
        cells = record.split()
        if len(cells) != self.width and not record.isascii():  # a no-break space may be a token
            return [cell for cell in record.replace("\t", " ").split(" ") if cell]
        return cells

    def cells(self, record: str) -> list[str]:
        """The cells' contents: `width` of them if the record fits. Spaces stay in them."""
        cells = self.split(record)
        if '"' in record:
            cells = self._unquoted(record, cells)
        while len(cells) > self.width and not cells[-1].strip():
            cells.pop()
        if len(cells) > self.width and self.delimiter == "\t":  # tabs that line the columns up
            return [cell for cell in cells if cell.strip()]
        if len(cells) >= self.filled and self.delimiter != SPACES:
            cells += [""] * (self.width - len(cells))
        return cells

    def extended(self, record: str, added: Iterable[str]) -> str:
        """The record, with more cells after its own. Those stay as they were written."""
        if self.delimiter in ",;":
            line = io.StringIO()
            csv.writer(line, delimiter=self.delimiter, lineterminator="").writerow(added)
            n_cells, added = len(self._unquoted(record, self.split(record))), [line.getvalue()]
        elif self.delimiter == "\t" and "\t" in record:
            n_cells = record.count("\t") + 1
        else:
            record = record.rstrip(" \t")
            has_spaces = " " in record.lstrip() and "\t" not in record
            return (" " if has_spaces else "\t").join([record, *added])
        while n_cells > self.width and record.endswith(self.delimiter):
            record, n_cells = record[:-1], n_cells - 1
        return self.delimiter.join([record, *[""] * (self.width - n_cells), *added])

    def misfit(self, record: str) -> str:
        """What is wrong with a record that has too many cells or too few."""
        n = len(self.cells(record))
        columns = "1 column" if n == 1 else f"{n} columns"
        return f"{reprlib.repr(record)} has {columns}, but the other lines have {self.width}"

    def _quoted_records(self, raw_lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        (lines,) = tee(enumerate(raw_lines, 1), 1)  # a copy of a tee can look ahead
        for number, record in lines:
            if '"' in record and record.count('"') % 2:
                n_lines = self._count_lines(chain([record], (line for _, line in copy(lines))))
                record += "".join(line for _, line in islice(lines, n_lines - 1))
            yield number, record.rstrip("\r\n")

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        spaced = self.delimiter != "\t"  # between tabs, a space is a token
        return _CSV.reader(lines, delimiter=self.delimiter, skipinitialspace=spaced, strict=True)

    def _unquoted(self, record: str, written: list[str]) -> list[str]:
        """Many programs do not quote, so marks that are not well-formed quoting are content."""
        try:
            cells = next(self._reader([record]))
        except _CSV.Error:
            return written
        if self.delimiter == SPACES:  # R quotes each cell, and a spreadsheet the whole line
            cells = cells[0].split() if len(cells) == 1 else cells
            is_quoted = record.startswith('"') and record.endswith('"')
            return cells if is_quoted and len(cells) == self.width else written
        if self.delimiter == "\t" and len(cells) < len(written) == self.width:
            return written  # a quotation mark is the word, and its tag too
        return cells

    def _count_lines(self, raw_lines: Iterator[str]) -> int:
        """How many lines the first record has. Only a quoted cell can hold a line break."""
        raw_lines, same = tee(raw_lines)
        reader = self._reader(raw_lines)
        try:
            cells = next(reader)
        except _CSV.Error:
            return 1
        lines = list(islice(same, reader.line_num))  # type: ignore[attr-defined]
        are_rows = all(line.count("\t") >= self.filled - 1 for line in (lines[0], lines[-1]))
        is_token = '"' in lines[0].rstrip("\r\n").split("\t")
        if len(cells) < self.filled or (self.delimiter == "\t" and (are_rows or is_token)):
            return 1
        return len(lines)


ONE_COLUMN = Dialect(SPACES, 1, 1)


def dialect_of(raw_lines: list[str], delimiters: Iterable[str] = "\t,; ") -> Dialect:
    """The dialect that the most lines fit. Lines that start with "#" may be comments."""
    lines = [line for line in raw_lines if not line.startswith(("#", "-DOCSTART-"))] or raw_lines
    has_gaps = any(not line.strip() for line in lines[1:-1])
    best, most = ONE_COLUMN, sum(len(line.split()) == 1 for line in lines) / 2
    for delimiter in delimiters:
        dialect, n_fitting = _fit(lines, delimiter)
        # Texts of one length would fit spaces too, but only tokens come with blank lines.
        may_widen = has_gaps if delimiter == SPACES else best.delimiter != "\t"
        if n_fitting > most or (n_fitting == most and may_widen and dialect.width > best.width):
            best, most = dialect, n_fitting
    return best


def _fit(lines: list[str], delimiter: str) -> tuple[Dialect, int]:
    """The commonest shape of two cells or more, and the number of lines that have it."""
    loose = Dialect(delimiter, 0, 2)
    n_lines = sum(not line.isspace() for line in lines)
    if delimiter != SPACES and sum(delimiter in line for line in lines) < n_lines / 4:
        return loose, -1
    widths, filled = Counter[int](), Counter[int]()
    for _, record in loose.records(lines):
        if (delimiter == SPACES or delimiter in record) and not loose.is_blank(record):
            cells = loose.split(record)
            if delimiter in ",;" or "\n" in record:
                cells = loose._unquoted(record, cells)
            widths[len(cells)] += 1 + record.count("\n")
            while cells and not cells[-1].strip():
                cells.pop()
            filled[len(cells)] += 1
    del widths[1]
    if not widths:
        return loose, -1
    width = max(widths, key=lambda width: (widths[width], width))
    n_fitting = widths.total() if delimiter == "\t" else widths[width]
    return Dialect(delimiter, width, min(filled.most_common(1)[0][0], width)), n_fitting


class Table(NamedTuple):
    """A table's column names, if it has any, and the rows below them, which can be read once."""

    header: list[str] | None
    rows: Iterator[tuple[int, list[str]]]  # the number of each one's first line, and its cells


def read_table(source: Source, is_header: Callable[[list[str]], bool]) -> Table:
    """A file with tabs, commas or semicolons between its cells, or else with one cell in a row.

    The header is the first of the top rows for which `is_header(cells)` holds. Titles above it,
    repeats of it and empty rows are left out. Cells are stripped, and all rows have as many.
    """
    dialect = dialect_of(source.head, "\t,;")
    if dialect.delimiter == SPACES:
        return Table(None, ((n, [line.strip()]) for n, line in source.lines() if line.strip()))
    header, start = None, 0
    for number, record in islice(dialect.records(source.head), TITLE_ROWS):
        cells = [cell.strip() for cell in dialect.cells(record)]
        if len(cells) >= dialect.filled and is_header(cells):
            header, start = cells, number
            dialect = dialect._replace(width=len(header))
            break

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, record in dialect.records(source.raw_lines()):
            if number > start and not dialect.is_blank(record):
                cells = [cell.strip() for cell in dialect.cells(record)]
                if len(cells) != dialect.width:
                    raise source.error(number, dialect.misfit(record))
                if cells != header:
                    yield number, cells

    return Table(header, rows())
