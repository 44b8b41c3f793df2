"""The formats "conll" and "csv": a token in each row of a table."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ...storage.source import TOKEN_LIMIT
from ...tag.spans import parse_tag
from ...tag.tokenizing import Knows
from ..evidence import DOCUMENT_START, count_in, may_be_comment
from ..layout import Layout
from ..tables import SPACES
from .sentence import Sentence, Tagging

Records = Iterator[tuple[int, str]]  # each after its line number
Block = tuple[int, list[str]]  # a sentence's records, after the line number of the first

_KEY_AND_VALUE = re.compile(r"\s*# [\w .:-]{1,80} =( |$)")


class TableRows(Sentence):
    """A sentence of a table. New tags go in new columns, so no cell is changed."""

    @classmethod
    def split(cls, layout: Layout, knows: Knows) -> Iterator[Sentence]:
        records = layout.dialect.records(layout.source.raw_lines())
        header = None
        if layout.header_line:
            titles = []
            for number, header in records:
                titles.append(header)
                if number == layout.header_line:
                    break
            yield Header(layout, 1, titles)
        divided = _at_marks if layout.marks else _at_blank_rows
        for first, lines in divided(records, layout, header):
            layout.source.check_size(first, len(lines), sum(map(len, lines)))
            yield cls(layout, first, lines)

    def words(self) -> list[str]:
        index, dialect = self.layout.columns.word, self.layout.dialect
        words = [cells[index].strip() for cells in self._rows.values()]
        if "" in words:  # a space between tabs is a token, and so is a pair of quotation marks
            words = [
                word or cells[index] or dialect.split(self.lines[line])[index]
                for word, (line, cells) in zip(words, self._rows.items())
            ]
        if "\n" in "".join(words):
            token = next(n for n, word in enumerate(words) if "\n" in word)
            raise self.error(token, "a quotation mark opens a word that runs over the line's end")
        return self._whole(words, "word", index)

    def pos_tags(self) -> list[str]:
        return self._column(self.layout.columns.pos, "POS tag")

    def tags(self) -> list[Any]:
        return self._as_tags([self._column(index, "tag") for index in self.layout.columns.tags])

    def render(self, tagging: Tagging) -> str:
        lines, dialect = self.lines.copy(), self.layout.dialect
        notes = list(tagging.notes.values()) if _notes_are_columns(self.layout) else []
        for line, cells in zip(self._rows, tagging.cells()):
            lines[line] = dialect.extended(lines[line], [*cells, *notes])
        if DOCUMENT_START in lines[0] and 0 not in self._rows:  # conlleval wants all lines as wide
            lines[0] = dialect.extended(lines[0], ["O"])
        if self._rows and not notes:
            start = min(self._rows)
            lines[start:start] = [f"# {name} = {value}" for name, value in tagging.notes.items()]
        if not self.layout.marks:
            lines.append("")
        return "\n".join(lines) + "\n"

    def error(self, token: int, cause: str, *settings: str) -> ValueError:
        return self._error_at(list(self._rows)[token], cause, *settings)

    @cached_property
    def _rows(self) -> dict[int, list[str]]:
        """The cells of each token, by the index of its line."""
        dialect, rows = self.layout.dialect, dict[int, list[str]]()
        text = "".join(self.lines)
        if not (self.layout.marks or "#" in text or '"' in text or DOCUMENT_START in text):
            delimiter = None if dialect.delimiter == SPACES else dialect.delimiter
            plain = [record.split(delimiter) for record in self.lines]
            if set(map(len, plain)) == {dialect.width}:  # the usual sentence is checked at once
                return dict(enumerate(plain))
        for line, record in enumerate(self.lines):
            cells = dialect.cells(record)
            if len(cells) != dialect.width:
                cells = self._mended(record, cells)
            if "#" in record and self._is_comment(record, cells, is_inside=bool(rows)):
                continue
            if DOCUMENT_START in record or (self.layout.marks and dialect.is_blank(record)):
                continue
            if len(cells) != dialect.width:
                raise self._error_at(line, dialect.misfit(record))
            rows[line] = cells
        return rows

    def _mended(self, record: str, cells: list[str]) -> list[str]:
        """Among tabs, a line may have spaces instead, or remarks after an IOB tag."""
        layout, (delimiter, width, _) = self.layout, self.layout.dialect
        if delimiter == "\t" and "\t" not in record:
            return record.split()
        if delimiter == "\t" and len(cells) > width and (tags := layout.shown_column):
            is_whole = tags.index > layout.columns.word and parse_tag(cells[tags.index])
            if is_whole and tags.spells_spans:
                return cells[:width]
        return cells

    def _is_comment(self, record: str, cells: list[str], is_inside: bool) -> bool:
        """A "#" may be a token too, so a comment must also fail to be a row like the others."""
        layout = self.layout
        if not may_be_comment(record):
            return False
        if layout.counter == 0:
            return True
        if len(cells) != layout.dialect.width or _KEY_AND_VALUE.match(record):
            return True
        if is_inside or layout.shown_column is None:
            return False
        tags = layout.shown_column
        tag = cells[tags.index].strip()
        if not tag:  # a spreadsheet has filled the row up
            return cells[0] != "#"
        if layout.dialect.delimiter == "\t" and "\t" not in record:
            return tag not in tags.distinct
        return tags.stands_apart(tag)

    def _column(self, index: Any, content: str) -> list[str]:
        return self._whole([cells[index].strip() for cells in self._rows.values()], content, index)

    def _whole(self, cells: list[str], content: str, index: int) -> list[str]:
        if "" in cells:
            hint = "; write _ if the word is unlabelled" if content == "tag" else ""
            raise self.error(cells.index(""), f"there is no {content} in column {index + 1}{hint}")
        return cells

    def _error_at(self, line: int, cause: str, *settings: str) -> ValueError:
        number = self.first + line + sum(record.count("\n") for record in self.lines[:line])
        return self.layout.source.error(number, cause, *settings)


class Header(Sentence):
    """A table's header, and the titles above it. It gains the names of the new columns."""

    def words(self) -> list[str]:
        return []

    def pos_tags(self) -> list[str]:
        return []

    def tags(self) -> list[Any]:
        return []

    def render(self, tagging: Tagging) -> str:
        taken = {name.lower() for name in self.layout.header}
        names: Sequence[str] = self.layout.columns.names or ["tag"]
        names = [f"predicted_{name}" if name in taken else name for name in names]
        if tagging.confidences is not None:
            names.append("confidence")
        if _notes_are_columns(self.layout):
            names += tagging.notes
        *titles, header = self.lines
        return "\n".join([*titles, self.layout.dialect.extended(header, names)]) + "\n"


def _at_blank_rows(records: Records, layout: Layout, header: str | None) -> Iterator[Block]:
    """The records of each sentence. A header that comes again divides them too."""
    first, lines, is_blank = 0, list[str](), layout.dialect.is_blank
    for number, record in records:
        is_gap = is_blank(record) or record == header
        if lines and (is_gap or DOCUMENT_START in record or len(lines) > TOKEN_LIMIT):
            yield first, lines
            lines = []
        if not is_gap:
            if not lines:
                first = number
            lines.append(record)
    if lines:
        yield first, lines


def _at_marks(records: Records, layout: Layout, header: str | None) -> Iterator[Block]:
    """Likewise, where a column's mark changes or the count of tokens starts again."""
    first, lines, latest = 0, list[str](), dict.fromkeys(layout.marks, "")
    for number, record in records:
        if record == header:
            record = ""
        cells, starts = layout.dialect.cells(record), len(lines) > TOKEN_LIMIT
        if layout.counter == 0 and may_be_comment(record):
            cells = []
        for index in latest if len(cells) >= layout.dialect.width else ():
            cell, before = cells[index].strip(), latest[index]
            if index == layout.counter:
                count, earlier = count_in(cell), count_in(before)
                starts |= count is not None and count <= min(1, 1 if earlier is None else earlier)
            else:
                starts |= cell not in ("", before)
            latest[index] = cell or before
        if lines and starts:
            yield first, lines
            lines = []
        if not lines:
            first = number
        lines.append(record)
    if lines:
        yield first, lines


def _notes_are_columns(layout: Layout) -> bool:
    """Comments and blank lines go together: a spreadsheet has neither."""
    return layout.format == "csv" or bool(layout.marks)
