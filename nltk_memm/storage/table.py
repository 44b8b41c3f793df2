"""Files of rows and cells. The `csv` module reads and writes all that are quoted."""

import csv
import importlib.util
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..tables import quantity
from .source import CHARACTER_LIMIT, Source, take

DELIMITERS = "\t,;|"  # that are looked for
TITLE_ROWS = 10  # a header is one of so many rows at the top; those above it are titles

Row = tuple[int, list[str]]  # the number of its first line, and its cells
IsHeader = Callable[[list[str]], bool]

_NO_FORMULA = re.compile(r"[-+]([.,]?\d[\d.,]*([eE][-+]?\d+)?%?)?")


def _own_csv() -> Any:
    """Another instance of `csv`'s parser, since its limit on a cell holds for all who share it."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(CHARACTER_LIMIT)
    return module


_CSV = _own_csv()


class Dialect(NamedTuple):
    """How lines divide into cells. With no delimiter, each line is one cell."""

    delimiter: str
    quoted: bool | None = True  # None: as the first quotation marks show

    def rows(
        self, source: Source, lines: Iterable[str] | None = None, first: int = 1
    ) -> Iterator[Row]:
        """The rows of a source, or of its raw `lines` from number `first`. Any may be empty."""
        lines = source.raw_lines() if lines is None else lines
        if self.quoted is None:
            return self._rows_either_way(source, iter(lines), first)
        if self.quoted:
            return self._quoted_rows(source, lines, first)
        return enumerate(map(self._split, lines), first)

    def line(self, cells: Iterable[Any]) -> str:
        """A row as it is written, without a line ending. See `guarded` for users' text."""
        if self.quoted is False:
            return (self.delimiter or "\t").join(map(str, cells))
        echo = SimpleNamespace(write=str)  # `writerow` returns what `write` does
        return csv.writer(echo, delimiter=self.delimiter).writerow(cells).removesuffix("\r\n")

    def reader(self, lines: Iterable[str]) -> Any:
        """`csv`'s reader, which raises `QuotingError`."""
        return _CSV.reader(lines, delimiter=self.delimiter, strict=True)

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter or "\n")

    def _quoted_rows(self, source: Source, lines: Iterable[str], first: int) -> Iterator[Row]:
        number, size = first, 0

        def limited() -> Iterator[str]:
            nonlocal size
            for line in lines:
                if (size := size + len(line)) > CHARACTER_LIMIT:
                    limit = f"the limit of {CHARACTER_LIMIT:,} characters"
                    raise source.error(number, f"the row that starts here is over {limit}")
                yield line

        reader = self.reader(limited())
        try:
            for cells in reader:
                yield number, cells
                number, size = first + reader.line_num, 0
        except QuotingError as error:
            cause = "a quotation mark opens a cell, but none closes it at the cell's end"
            raise source.error(number, cause) from error

    def _rows_either_way(
        self, source: Source, lines: Iterator[str], first: int, is_whole: bool = True
    ) -> Iterator[Row]:
        """Many programs quote nothing between tabs, so a cell may just start with a mark."""
        width = 0
        for number, line in enumerate(lines, first):
            cells = self._split(line)
            if '"' in line and any(cell.startswith('"') for cell in cells):
                ahead, is_all = take(chain([line], lines))
                dialect = self._quoting_in(source, ahead, is_all and is_whole, number, width)
                yield from dialect.rows(source, chain(ahead, lines), number)
                return
            width = len(cells) if any(cells) else width
            yield number, cells

    def _quoting_in(
        self, source: Source, lines: list[str], is_all: bool, first: int, width: int
    ) -> Dialect:
        quoted, plain = self._replace(quoted=True), self._replace(quoted=False)
        try:
            rows = _filled(_sample(quoted.rows(source, lines, first), is_all))
        except ValueError:
            return plain
        split = _filled(plain.rows(source, lines, first))
        above = {width} - {0}
        if len(above | {len(cells) for _, cells in split}) > 1:
            return quoted
        if len(above | {len(cells) for _, cells in rows}) > 1:
            return plain
        for number, cells in rows:
            if len(cells) > 1 and re.search("[\r\n]", "".join(cells)):
                cause = "a quoted cell runs over lines that are also rows by themselves"
                raise source.error(number, f"{cause}; save the table with commas")
        return quoted


QuotingError: type[Exception] = _CSV.Error
ONE_COLUMN = Dialect("", quoted=False)


def dialect_of(source: Source, is_header: IsHeader, delimiters: str = DELIMITERS) -> Dialect:
    """The source's delimiter wins, then its suffix, then a header, then the one even shape.

    If none of the `delimiters` divides the first row, the table has one column.
    """
    if given := source.delimiter or ("\t" if source.suffix == ".tsv" else ""):
        return _usual(given)
    tops = {dialect: _top(source, dialect) for dialect in map(_usual, delimiters)}
    headed = [
        dialect
        for dialect, rows in tops.items()
        if any(len(cells) > 1 and is_header(cells) for _, cells in rows)
    ]
    if len(headed) == 1:
        return headed[0]
    wide = headed or [dialect for dialect, rows in tops.items() if rows and len(rows[0][1]) > 1]
    if not wide:
        return Dialect(",") if _fits(source, Dialect(",")) else ONE_COLUMN
    if len(wide) == 1:  # its rows will say what is amiss, if anything is
        return wide[0]
    fitting = [dialect for dialect in wide if _fits(source, dialect)]
    if len(fitting) == 1:
        return fitting[0]
    rivals = " or ".join(repr(dialect.delimiter) for dialect in fitting or wide)
    cause = f"{rivals} may be what divides the cells"
    if not fitting:
        cause += ", but each leaves rows of different widths"
    raise source.error(tops[wide[0]][0][0], cause, "delimiter")


def read_table(
    source: Source, dialect: Dialect, is_header: IsHeader
) -> tuple[list[str] | None, Iterator[Row]]:
    """A table's header, if it has one, and the rows below it, which can be read once.

    The header is the first of the top rows for which `is_header(cells)` holds. Titles above it and
    empty rows are left out. A row of another width is refused.
    """
    start, header = next((row for row in _top(source, dialect) if is_header(row[1])), (0, None))
    rows = (row for row in dialect.rows(source) if row[0] > start)
    return header, even(source, rows, len(header or ()))


def head_rows(source: Source, dialect: Dialect) -> list[Row]:
    """The rows in a source's first lines, but for empty ones. They can still be read after this."""
    return _filled(_head_rows(source, dialect))


def even(source: Source, rows: Iterable[Row], width: int = 0) -> Iterator[Row]:
    """The rows that are not empty. Each must have `width` cells, or else as many as the first."""
    for number, cells in rows:
        if any(map(str.strip, cells)):
            if len(cells) != (width := width or len(cells)):
                raise source.error(number, misfit(cells, width))
            yield number, cells


def misfit(cells: list[str], width: int) -> str:
    """What is wrong with a row that has too many cells or too few."""
    columns = quantity(len(cells), "column")
    return f"{reprlib.repr(cells)} has {columns}, but the other lines have {width}"


def guarded(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> [guarded(cell) for cell in ["=A1", "-1+2", "-1,5", "+"]]
    ["'=A1", "'-1+2", '-1,5', '+']
    """
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _NO_FORMULA.fullmatch(cell.strip()) else cell


def unguarded(cell: str) -> str:
    """The text that `guarded` was given."""
    return cell[1:] if cell.startswith("'") and guarded(cell[1:]) == cell else cell


def _usual(delimiter: str) -> Dialect:
    return Dialect(delimiter, None if delimiter == "\t" else True)


def _sample(rows: Iterator[Row], is_all: bool) -> Iterator[Row]:
    """Rows from some first lines, which may stop within a quoted cell."""
    try:
        yield from rows
    except ValueError as error:
        if is_all or "end of data" not in str(error.__cause__):
            raise


def _head_rows(source: Source, dialect: Dialect) -> Iterator[Row]:
    lines, is_all = take(source.head)
    if dialect.quoted is None:
        return _sample(dialect._rows_either_way(source, iter(lines), 1, is_all), is_all)
    return _sample(dialect.rows(source, lines), is_all)


def _filled(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if any(map(str.strip, row[1]))]


def _top(source: Source, dialect: Dialect) -> list[Row]:
    """The first rows, as far as the dialect can read them."""
    top: list[Row] = []
    with suppress(ValueError):
        top += islice((row for row in _head_rows(source, dialect) if any(row[1])), TITLE_ROWS)
    if not top and dialect.quoted is None:
        return _top(source, dialect._replace(quoted=True))
    return top


def _fits(source: Source, dialect: Dialect) -> bool:
    """Whether the first lines are rows of one width."""
    if dialect.quoted is None:
        return any(_fits(source, dialect._replace(quoted=quoted)) for quoted in (True, False))
    try:
        list(even(source, _head_rows(source, dialect)))
    except ValueError:
        return False
    return True
