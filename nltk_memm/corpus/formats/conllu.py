"""The format "conllu": Universal Dependencies' ten columns, or those that CoNLL-U Plus names."""

import re
import reprlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

from ...tag.columns import BLANK
from ...tag.tokenizing import Knows
from ..headers import DECLARATION
from ..layout import Layout
from .sentence import Sentence, Tagging, blocks

_OTHER_ID = re.compile(r"\d+[-.]\d+")  # of a multiword range or an empty node
_IDS = [str(number) for number in range(1, 200)]  # longer sentences are checked a line at a time
_NOT_REPEATED = re.compile(r"#\s*(newdoc|newpar|global\.|parallel_id)")
_NOTE = re.compile(r"# (rank = \d+|logprob = -?\d+\.\d{4})$")


class Conllu(Sentence):
    """New tags take the place of what is in their columns. All else is passed on as it is."""

    @classmethod
    def split(cls, layout: Layout, knows: Knows) -> Iterator[Sentence]:
        return (cls(layout, first, lines) for first, lines in blocks(layout.source))

    def words(self) -> list[str]:
        return self._column(self.layout.columns.word, "word")

    def pos_tags(self) -> list[str]:
        return self._column(self.layout.columns.pos, "POS tag")

    def tags(self) -> list[Any]:
        return self._as_tags(list(map(self._cells, self.layout.columns.tags)))

    def render(self, tagging: Tagging) -> str:
        lines, rows = self._parsed
        places, names = list(self.layout.columns.tags), list(self.layout.columns.names)
        columns, width = list(tagging.columns), self.layout.dialect.width
        own = self._index("confidence")
        for cells in rows:  # an old confidence is that of an old tag
            if own is not None:
                cells[own] = BLANK
            if self._misc is not None and "Confidence=" in cells[self._misc]:
                cells[self._misc] = _without_attribute(cells[self._misc], "Confidence")
        if tagging.confidences is not None:
            n_added = sum(place not in range(width) for place in places)
            places.append(own or ("Confidence" if self._misc is not None else width + n_added))
            names.append("confidence")
            columns.append(tagging.confidences)
        added = [name for name, at in zip(names, places) if isinstance(at, int) and at >= width]
        if added:
            lines = [self._widened(cells, added) for cells in lines]
        for place, tags in zip(places, columns):
            if isinstance(place, str):
                for cells, tag in zip(rows, tags):
                    cells[self._misc] = _with_attribute(cells[self._misc], place, tag)
            else:
                for cells, tag in zip(rows, tags):
                    cells[place] = tag
        text = list(map("\t".join, lines))
        if any(map(str.startswith, text, repeat("# logprob = "))):  # likewise
            text = [line for line in text if not _NOTE.match(line)]
        return "\n".join(_ranked(text, tagging) if tagging.notes and rows else text) + "\n\n"

    def error(self, token: int, cause: str, *settings: str) -> ValueError:
        lines, rows = self._parsed
        line = next(n for n, cells in enumerate(lines) if cells is rows[token])
        return self.layout.source.error(self.first + line, cause, *settings)

    def size(self) -> int:
        return len(self.lines)

    @cached_property
    def _parsed(self) -> tuple[list[list[str]], list[list[str]]]:
        """Every line's cells, and those of the lines that are words."""
        lines = [line.rstrip("\r\n").split("\t") for line in self.lines]
        if self.layout.counter == 0:  # the usual sentence is checked at once
            rows = [cells for cells in lines if cells[0].isdigit()]
            others = [cells[0] for cells in lines if not cells[0].isdigit()]
            if (
                [cells[0] for cells in rows] == _IDS[: len(rows)]
                and set(map(len, rows)) == {self.layout.dialect.width}
                and all(first[:1] == "#" or _OTHER_ID.fullmatch(first) for first in others)
            ):
                return lines, rows
        return lines, list(self._checked_rows(lines))

    def _checked_rows(self, lines: list[list[str]]) -> Iterator[list[str]]:
        """The lines that are words. Those that have spaces for tabs, say, are mended in place."""
        source, dialect, counter = self.layout.source, self.layout.dialect, self.layout.counter
        expected = 1
        for number, cells in enumerate(lines, self.first):
            record = "\t".join(cells)
            is_token = counter is None and len(cells) == dialect.width  # it may be "#"
            if record.lstrip().lstrip('"').startswith("#") and not is_token:
                continue
            if len(cells) != dialect.width:
                cells[:] = dialect.cells(record) if "\t" in record else record.split()
            if len(cells) != dialect.width:
                raise source.error(number, dialect.misfit(record))
            found = str(expected) if counter is None else cells[counter].strip().strip('"')
            if found == str(expected):
                yield cells
                expected += 1
            elif not _OTHER_ID.fullmatch(found):
                raise source.error(number, f"the ID is {reprlib.repr(found)}, not {expected}")

    @cached_property
    def _misc(self) -> Any:
        """The index of the column of attributes, if there is one."""
        return self._index("misc")

    def _index(self, name: str) -> int | None:
        header = list(map(str.lower, self.layout.header))
        return header.index(name) if name in header else None

    def _column(self, index: Any, content: str) -> list[str]:
        column = [cells[index].strip() or cells[index] for cells in self._parsed[1]]
        if "" in column:
            raise self.error(column.index(""), f"there is no {content} in column {index + 1}")
        if '"' not in "".join(column):
            return column
        return [self.layout.dialect.cells(cell)[0] or cell for cell in column]  # a spreadsheet's

    def _cells(self, place: int | str) -> list[str]:
        """A column, or an attribute. Without that a word is O, unless the file writes O out."""
        if not isinstance(place, str):
            return self._column(place, "tag")
        absent = BLANK if place in self.layout.columns.written_out else "O"
        cells = (dict(_attributes(misc)) for misc in self._column(self._misc, "MISC"))
        return [attributes.get(place, absent) for attributes in cells]

    def _have_pos(self, columns: Sequence[Sequence[Any]]) -> list[bool]:
        places = [n for n in map(self._index, ("upos", "xpos")) if n is not None]
        have_pos = [any(cells[n].strip() != BLANK for n in places) for cells in self._parsed[1]]
        if any(have_pos):  # a word that lacks one of its sentence's tags is only partly done
            used = [
                n for n in places if n in self.layout.columns.tags and {*self._cells(n)} != {BLANK}
            ]
            rows = zip(have_pos, self._parsed[1])
            return [has and all(cells[n].strip() != BLANK for n in used) for has, cells in rows]
        has_other_tags = any(cell != BLANK for column in columns for cell in column)
        return [has_other_tags or not places] * len(have_pos)

    def _widened(self, cells: list[str], added: list[str]) -> list[str]:
        if cells[0].startswith(DECLARATION):
            return [" ".join(["\t".join(cells).rstrip(), *map(str.upper, added)])]
        if len(cells) >= self.layout.dialect.width:
            cells[self.layout.dialect.width :] = ["_"] * len(added)
        return cells


def _attributes(misc: str) -> Iterator[tuple[str, str]]:
    for attribute in misc.split("|"):
        name, _, value = attribute.partition("=")
        yield name, value


def _with_attribute(misc: str, name: str, value: str) -> str:
    attributes = [] if misc.strip() in ("_", "") else misc.split("|")
    for index, attribute in enumerate(attributes):
        if attribute.startswith(f"{name}="):
            attributes[index] = f"{name}={value}"
            return "|".join(attributes)
    return "|".join([*attributes, f"{name}={value}"])


def _without_attribute(misc: str, name: str) -> str:
    return "|".join(x for x in misc.split("|") if not x.startswith(f"{name}=")) or BLANK


def _ranked(lines: Sequence[str], tagging: Tagging) -> list[str]:
    """One of a sentence's n best, with its notes. UD requires that no two have the same ID."""
    start = next(n for n, line in enumerate(lines) if not line.lstrip().startswith("#"))
    comments, rank = list(lines[:start]), tagging.notes["rank"]
    if rank != "1":
        comments = [
            f"{line.rstrip()}-rank{rank}" if re.match(r"#\s*sent_id\b", line) else line
            for line in comments
            if not _NOT_REPEATED.match(line)
        ]
    notes = [f"# {name} = {value}" for name, value in tagging.notes.items()]
    return [*comments, *notes, *lines[start:]]
