"""The formats "conll" and "csv": a token in each row of a table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, tee
from operator import itemgetter
from typing import Any

from ..storage import Source
from ..storage.source import CHARACTER_LIMIT, TOKEN_LIMIT
from ..storage.table import Dialect, QuotingError, Row, misfit
from ..tag.tokenizing import Knows
from .columns import count_in, is_unlike
from .reading import Reading
from .sentence import Sentence, Tagging, blocks

SPACES = Dialect(" ", quoted=False)  # any run of them divides cells
TABS = Dialect("\t", quoted=None)
DOCUMENT_START = "-DOCSTART-"

may_be_comment = re.compile(r"""\s*"?#([\s#]\s*\S|"?[,;\t]|.*=|(begin|end) document)""").match
_is_key_and_value = re.compile(r'\s*"?# [\w .:-]{1,80} =( |$)').match
_between_spaces = re.compile(r"[^ \t\r\n]+").findall  # a no-break space may be a token


def rows_in(source: Source, dialect: Dialect, lines: Iterable[str], first: int) -> Iterator[Row]:
    """The rows of some raw lines, of which the first has that number."""
    if dialect == SPACES:
        return enumerate(map(_between_spaces, lines), first)
    if dialect == TABS:
        return enumerate(map(_between_tabs, lines), first)
    return dialect.rows(source, lines, first)


def _between_tabs(line: str) -> list[str]:
    """A quotation mark is a common token, so one that quotes no cell of this line is content."""
    written = line.rstrip("\r\n").split("\t")
    if '"' not in line or '"' in written:
        return written
    try:
        cells = next(TABS.reader([line]))
    except QuotingError:
        return written
    return written if '""' in written and not all(x[:1] == '"' for x in written) else cells


@dataclass
class TableRows(Sentence):
    """A sentence of a table. New tags go in new columns, so no cell is changed."""

    rows: list[Row] | None = None  # if they were needed to find where it ends

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        lines = reading.source.raw_lines()
        if top := list(islice(lines, reading.header_line)):
            yield Header(reading, 1, top)
        divided = cls._at_marks if reading.marks or reading.dialect.quoted else cls._at_blank_lines
        yield from divided(reading, lines, top[-1].rstrip("\r\n") if top else None)

    @classmethod
    def _at_blank_lines(
        cls, reading: Reading, lines: Iterator[str], header: str | None
    ) -> Iterator[Sentence]:
        """A new document divides sentences too, as does the header if it comes again."""
        for first, block in blocks(reading.source, lines, reading.header_line + 1):
            text = "".join(block)
            if DOCUMENT_START not in text and not (header and header in text):
                yield cls(reading, first, block)
                continue
            repeats = {n for n, line in enumerate(block) if line.rstrip("\r\n") == header}
            starts = {0, *repeats, *(n for n, line in enumerate(block) if DOCUMENT_START in line)}
            for start, end in pairwise([*sorted(starts), len(block)]):
                if (start := start + (start in repeats)) < end:
                    yield cls(reading, first + start, block[start:end])

    @classmethod
    def _at_marks(
        cls, reading: Reading, lines: Iterator[str], header: str | None
    ) -> Iterator[Sentence]:
        """Where a mark changes, or the count starts again; with no marks, after an empty row."""
        source, first, size = reading.source, reading.header_line + 1, 0
        lines, unparsed = tee(lines)
        names = header and next(rows_in(source, reading.dialect, [header], first - 1))[1]
        latest, rows, was_empty = dict.fromkeys(reading.marks, ""), list[Row](), False
        marks_of, marks = itemgetter(*reading.marks) if reading.marks else len, None
        for row in rows_in(source, reading.dialect, lines, first):
            number, cells = row
            starts = False
            if not (text := "".join(cells).strip()) or cells == names:
                row, was_empty = (number, []), True
            elif not latest:
                starts, was_empty = was_empty or DOCUMENT_START in text, False
            elif len(cells) == reading.width and marks_of(cells) != marks:
                starts = _starts_sentence(cells, latest, reading.counter)
                marks = None if reading.counter in latest else marks_of(cells)
            size += len(text)
            is_over = len(rows) >= TOKEN_LIMIT or size > CHARACTER_LIMIT
            if rows and (starts or (is_over and not text)):
                yield cls(reading, first, list(islice(unparsed, number - first)), rows)
                first, rows, size = number, [], len(text)
            elif is_over:
                source.check_size(first, len(rows) + 1, size)
            rows.append(row)
        if rows:
            yield cls(reading, first, list(unparsed), rows)

    def words(self) -> list[str]:
        words = self._column(self.reading.word, "word")
        if re.search("[\r\n]", "".join(words)):
            token = next(n for n, word in enumerate(words) if re.search("[\r\n]", word))
            raise self.error(token, "a quotation mark opens a word that runs over the line's end")
        return words

    def pos_tags(self) -> list[str]:
        return self._column(self.reading.pos, "POS tag")

    def tags(self) -> list[Any]:
        return self._as_tags([self._column(index, "tag") for index in self.reading.tags])

    def render(self, tagging: Tagging) -> str:
        reading, lines = self.reading, [line.rstrip("\r\n") for line in self.lines]
        places = [number - self.first for number, _ in self._tokens]
        if self.rows:
            ends = dict(pairwise([*(n - self.first for n, _ in self.rows), len(lines)]))
            places = [ends[place] - 1 for place in places]  # a cell may hold line breaks
            for number, cells in self.rows:
                if not cells and any(map(str.isalpha, lines[number - self.first])):
                    lines[number - self.first] = ""  # the header again, which would be too narrow
        notes = list(tagging.notes.values()) if _notes_are_columns(reading) else []
        for place, added in zip(places, tagging.cells()):
            lines[place] = _extended(lines[place], [*added, *notes], reading.dialect)
        if DOCUMENT_START in lines[0]:  # conlleval wants all lines as wide
            lines[0] = _extended(lines[0], ["O"], reading.dialect)
        if places and not notes:
            lines[places[0] : places[0]] = [f"# {k} = {v}" for k, v in tagging.notes.items()]
        if not reading.marks and (not self.rows or self.rows[-1][1]):
            lines.append("")
        return "\n".join(lines) + "\n"

    def error(self, token: int, cause: str, *settings: str) -> ValueError:
        return self.reading.source.error(self._tokens[token][0], cause, *settings)

    @cached_property
    def _tokens(self) -> list[Row]:
        """The rows that are tokens."""
        reading, text = self.reading, "".join(self.lines)
        rows = self.rows or list(rows_in(reading.source, reading.dialect, self.lines, self.first))
        is_plain = "#" not in text and DOCUMENT_START not in text
        if is_plain and {len(cells) for _, cells in rows} == {reading.width}:
            return rows
        tokens: list[Row] = []
        for number, cells in rows:
            line = self.lines[number - self.first]
            if not cells or DOCUMENT_START in line:
                continue
            if "#" in line and self._is_comment(line, cells, is_inside=bool(tokens)):
                continue
            if len(cells) != reading.width:
                raise reading.source.error(number, misfit(cells, reading.width))
            tokens.append((number, cells))
        return tokens

    def _is_comment(self, line: str, cells: list[str], is_inside: bool) -> bool:
        """A "#" may be a token too, so a comment must also fail to be a row like the others."""
        reading = self.reading
        if not may_be_comment(line):
            return False
        if reading.counter == 0 or len(cells) != reading.width or _is_key_and_value(line):
            return True
        if is_inside:
            return False
        index = next((n for n in range(len(cells)) if n in reading.tags[:1]), -1)
        if not (tag := cells[index].strip()):
            return cells[0] != "#"  # a spreadsheet has filled the row up
        return is_unlike(tag, reading.known_tags)

    def _column(self, index: Any, content: str) -> list[str]:
        if self._tokens and index >= self.reading.width:  # the first lines had no token
            raise self.error(0, f"there is no column for its {content}")
        column = [cells[index].strip() for _, cells in self._tokens]
        if "" in column and content == "word":  # a space may be a token
            column = [word or cells[index] for word, (_, cells) in zip(column, self._tokens)]
        if "" in column:
            hint = "; write _ if the word is unlabelled" if content == "tag" else ""
            raise self.error(column.index(""), f"there is no {content} in column {index + 1}{hint}")
        return column


class Header(Sentence):
    """A table's header, and the titles above it. It gains the names of the new columns."""

    def words(self) -> list[str]:
        return []

    def pos_tags(self) -> list[str]:
        return []

    def tags(self) -> list[Any]:
        return []

    def render(self, tagging: Tagging) -> str:
        taken = {name.lower() for name in self.reading.header}
        names = [f"predicted_{x}" if x in taken else x for x in self.reading.names or ["tag"]]
        if tagging.confidences is not None:
            names.append("confidence")
        if _notes_are_columns(self.reading):
            names += tagging.notes
        *titles, header = (line.rstrip("\r\n") for line in self.lines)
        return "\n".join([*titles, _extended(header, names, self.reading.dialect)]) + "\n"


def _starts_sentence(cells: list[str], latest: dict[int, str], counter: int | None) -> bool:
    """Whether a row's marks are not the `latest`, which they then become."""
    starts = False
    for index, before in latest.items():
        cell = cells[index].strip()
        if index == counter:
            count, earlier = count_in(cell), count_in(before)
            starts |= count is not None and count <= min(1, 1 if earlier is None else earlier)
        else:
            starts |= cell not in ("", before)
        latest[index] = cell or before
    return starts


def _extended(line: str, added: list[str], dialect: Dialect) -> str:
    """The line with more cells after its own, which are quoted if its own may be."""
    if dialect == SPACES:
        line = line.rstrip(" \t")
        return (" " if " " in line.lstrip() and "\t" not in line else "\t").join([line, *added])
    if dialect.quoted or ('"' in line and _between_tabs(line) != line.split("\t")):
        return line + dialect.delimiter + dialect.line(added)
    return "\t".join([line, *added])


def _notes_are_columns(reading: Reading) -> bool:
    """Comments and blank lines go together: a spreadsheet has neither."""
    return reading.format == "csv" or bool(reading.marks)
