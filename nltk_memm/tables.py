"""Showing a report: as plain text for a terminal, or as Markdown for a notebook or a file.

A report is a list of paragraphs and tables. They hold users' text as it is, and it is escaped here.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_MARKUP = re.compile(r"[|<>\[\]*`&$~#]|\b_|\\(?! )")


class Table(NamedTuple):
    """Rows whose columns are each aligned by a "<" or ">" of `alignment`."""

    rows: Sequence[Sequence[object]]
    alignment: str
    header: Sequence[object] = ()
    title: str = ""


Report = list[str | Table]


class Markdown(str):
    """A string that a notebook draws."""

    def _repr_markdown_(self) -> str:
        return str(self)


def as_text(report: Report) -> str:
    """Aligned columns, indented under their titles. A table with no rows is left out."""
    return _joined(
        printable(part) if isinstance(part, str) else _text_table(part) for part in report
    )


def as_markdown(report: Report) -> Markdown:
    """The same in Markdown, which is aligned too, so that it reads well undrawn."""
    return Markdown(
        _joined(
            escaped(part) if isinstance(part, str) else _markdown_table(part) for part in report
        )
    )


def escaped(value: object) -> str:
    """Text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", printable(value))


def quantity(number: int, noun: str, plural: str = "") -> str:
    """A number, and the noun in the form that goes with it.

    >>> quantity(1, "span"), quantity(2000, "span"), quantity(0, "entry", "entries")
    ('1 span', '2,000 spans', '0 entries')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _text_table(table: Table) -> str:
    if not table.rows:
        return ""
    rows = [table.header, *table.rows] if table.header else table.rows
    cells = _padded([list(map(printable, row)) for row in rows], table.alignment)
    lines = ["  ".join(row) for row in cells]
    if table.title:
        lines = [printable(table.title), *(f"  {line}" for line in lines)]
    return "\n".join(map(str.rstrip, lines))


def _markdown_table(table: Table) -> str:
    if not table.rows:
        return ""
    rows = [table.header or [""] * len(table.alignment), *table.rows]
    header, *body = _padded([list(map(escaped, row)) for row in rows], table.alignment, least=3)
    rule = [
        (":" if side == ">" else "").rjust(len(cell), "-")
        for cell, side in zip(header, table.alignment)
    ]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    return _joined([escaped(table.title), "\n".join(lines)])


def _padded(rows: list[list[str]], alignment: str, least: int = 0) -> list[list[str]]:
    widths = [max(least, *map(len, column)) for column in zip(*rows)]
    return [
        [f"{cell:{side}{width}}" for cell, side, width in zip(row, alignment, widths)]
        for row in rows
    ]


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, paragraphs))


def printable(value: object) -> str:
    """Text that a terminal shows on one line, and does not act on."""
    return text if (text := str(value)).isprintable() else repr(text)
