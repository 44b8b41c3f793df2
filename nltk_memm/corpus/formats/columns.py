"""The formats with a token on each line and a blank line after each sentence."""

import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import Any, ClassVar, NamedTuple

from .source import Knows, Sentence, Source

FIELDS = {"form": 2, "lemma": 3, "upos": 4, "xpos": 5, "feats": 6}  # of CoNLL-U
UPOS_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
}  # fmt: skip

_DOCUMENT_START = "-DOCSTART-"
_PREAMBLE = re.compile(
    rf"""{_DOCUMENT_START}
    | \#\ [\w .:-]{{1,80}}\ =(\ |$)  # a comment; a "#" alone is a token
    | (?i: "?(word|token|form)s?"?\s(.*\s)?"?\w*(tag|label|pos|ner|chunk)s?"?(\s|$) )  # header""",
    re.VERBOSE,
)
_QUOTED = re.compile(r'"[^"]*(""[^"]*)*"')  # by a spreadsheet
_OTHER_ID = re.compile(r"\d+[-.]\d+")  # of a multiword range or an empty node


class _Shape(NamedTuple):
    """What a file's lines look like."""

    width: int
    tabbed: bool  # if so, a cell between tabs may be empty or hold spaces
    guide: str  # where the width comes from

    def cells(self, line: str) -> list[str]:
        if not (self.tabbed and "\t" in line):
            return line.split()
        for row in (line.strip(), line):
            if len(cells := row.split("\t")) == self.width:
                return cells
        return [cell for cell in cells if cell.strip()]


@dataclass
class Conll(Sentence):
    """Columns with tabs or spaces between them. New tags go in a new column."""

    shape: _Shape
    _usual_columns: ClassVar = (1, 2, 0)  # word, POS and tag; 0 is the last

    @classmethod
    def split(cls, source: Source, knows: Knows) -> Iterator[Sentence]:
        shape = _Shape(0, False, "")
        for first, lines in _blocks(source):
            shape = shape if shape.width else cls._shape_of(first, lines)
            yield cls(source, first, lines, shape)

    def tokens(self, knows: Knows) -> list[Any]:
        word, pos, _ = self._chosen_columns
        words = self._column(word, "word")
        return list(zip(words, self._column(pos, "POS tag"))) if self.source.pairs else words

    def tagged(self) -> list[tuple[Any, str]]:
        word, pos, tag = self._chosen_columns
        if self._rows and (tag == word or (tag == pos and self.source.pairs)):
            raise self._error(min(self._rows), f"column {tag} cannot hold both tokens and tags")
        return list(zip(self.tokens(bool), self._column(tag, "tag")))

    def render(
        self, tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
    ) -> str:
        lines = self.lines.copy()
        for index, *added in zip(self._rows, tags, *filter(None, [confidences])):
            lines[index] = self._filled(index, *added)
        if lines[0].lstrip().startswith(_DOCUMENT_START):  # conlleval wants all lines as wide
            lines[0] = Conll._filled(self, 0, "O")
        if notes and self._rows:
            start = self._row_indices(lines)[0]
            lines[start:start] = [f"# {name} = {value}" for name, value in notes.items()]
        return "\n".join(lines) + "\n\n"

    def _filled(self, index: int, *added: str) -> str:
        line = self.lines[index].strip()
        if "\t" in line and index in self._rows:
            return "\t".join([*self._rows[index], *added])
        return (" " if " " in line else "\t").join([line, *added])

    @classmethod
    def _row_indices(cls, lines: list[str]) -> Sequence[int]:
        has_tabs = "\t" in lines[-1].strip()
        for index, line in enumerate(map(str.strip, lines)):
            is_comment = has_tabs and line.startswith("# ") and "\t" not in line
            if not (is_comment or _PREAMBLE.match(line)):
                return range(index, len(lines))
        return ()

    @classmethod
    def _shape_of(cls, first: int, lines: list[str]) -> _Shape:
        rows = {first + index: lines[index].strip() for index in cls._row_indices(lines)}
        by_space = {number: len(row.split()) for number, row in rows.items()}
        by_tab = {number: row.count("\t") + 1 for number, row in rows.items() if "\t" in row}
        tabbed = any(by_tab[number] >= by_space[number] for number in by_tab)
        widths = by_tab if tabbed else by_space
        width = mode(widths.values() or [0])
        return _Shape(width, tabbed, next((f"line {n}" for n in widths if widths[n] == width), ""))

    @cached_property
    def _rows(self) -> dict[int, list[str]]:
        """The cells of each token, by the index of its line."""
        return dict(self._cells())

    def _cells(self) -> Iterator[tuple[int, list[str]]]:
        width, _, guide = self.shape
        for index in self._row_indices(self.lines):
            if (n := len(cells := self.shape.cells(self.lines[index]))) != width:
                found = f"{reprlib.repr(self.lines[index])} has {n} column{'s' * (n > 1)}"
                raise self._error(index, f"{found}, but {guide} has {width}")
            yield index, cells

    @cached_property
    def _chosen_columns(self) -> list[int]:
        given = self.source.word_column, self.source.pos_column, self.source.tag_column
        return [n or usual or self.shape.width for n, usual in zip(given, self._usual_columns)]

    def _column(self, number: int, content: str) -> list[str]:
        exists = number <= self.shape.width
        column = [cells[number - 1].strip() if exists else "" for cells in self._rows.values()]
        if "" in column:
            index = list(self._rows)[column.index("")]
            raise self._error(index, f"there is no {content} in column {number}")
        return [self._unquoted(cell) if cell[0] == '"' else cell for cell in column]

    def _unquoted(self, cell: str) -> str:
        is_quoted = self.shape.tabbed and len(cell) > 2 and _QUOTED.fullmatch(cell)
        return cell[1:-1].replace('""', '"') if is_quoted else cell

    def _error(self, index: int, cause: str) -> ValueError:
        return self.source.error(self.first + index, cause)


class Conllu(Conll):
    """Universal Dependencies' ten columns. New tags take the place of the old."""

    _usual_columns = (FIELDS["form"], FIELDS["upos"], FIELDS["upos"])

    def tagged(self) -> list[tuple[Any, str]]:
        tagged = super().tagged()
        if self._chosen_columns[2] == FIELDS["upos"]:
            for index in (index for index, (_, tag) in zip(self._rows, tagged) if tag == "_"):
                raise self._error(index, "the word has no UPOS tag; for XPOS: --tag-column xpos")
        return tagged

    def _filled(self, index: int, *added: str) -> str:
        cells, (tag, *confidence) = self._rows[index].copy(), added
        if (column := self._chosen_columns[2]) > len(cells):
            raise self._error(index, f"there is no column {column}")
        cells[column - 1] = tag
        if confidence:
            kept = [x for x in cells[-1].split("|") if x != "_" and not x.startswith("Confidence=")]
            cells[-1] = "|".join([*kept, f"Confidence={confidence[0]}"])
        return "\t".join(cells)

    @classmethod
    def _row_indices(cls, lines: list[str]) -> Sequence[int]:
        return [index for index, line in enumerate(lines) if not line.lstrip().startswith("#")]

    @classmethod
    def _shape_of(cls, first: int, lines: list[str]) -> _Shape:
        return _Shape(10, True, "CoNLL-U")

    def _cells(self) -> Iterator[tuple[int, list[str]]]:
        expected = 1
        for index, cells in super()._cells():
            if (found := cells[0].strip()) == str(expected):
                yield index, cells
                expected += 1
            elif not _OTHER_ID.fullmatch(found):
                raise self._error(index, f"the ID is {reprlib.repr(found)}, not {expected}")


def _blocks(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Runs of lines that are not blank, each with the number of its first."""
    block: list[str] = []
    first = size = 0
    for number, line in source.lines():
        text = line.strip()
        if block and (not text or text.startswith(_DOCUMENT_START)):
            yield first, block
            block = []
        if text:
            if not block:
                first, size = number, 0
            block.append(line)
            source.check_size(first, len(block), size := size + len(line))
    if block:
        yield first, block
