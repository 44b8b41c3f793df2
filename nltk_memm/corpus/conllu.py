"""The format "conllu": Universal Dependencies' ten columns, or those that CoNLL-U Plus names."""

import re
import reprlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

from ..storage import NeedsSetting, Source
from ..storage.table import misfit
from ..tag.columns import BLANK
from ..tag.spans import mark_spans, parse_tag
from ..tag.tokenizing import Knows
from .columns import Column
from .reading import FIELDS, ModelFacts, Reading, Settings
from .sentence import Sentence, Tagging, blocks

UPOS_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
}  # fmt: skip

_DECLARATION = "# global.columns"  # of CoNLL-U Plus
_OTHER_ID = re.compile(r"\d+[-.]\d+")  # of a multiword range or an empty node
_IDS = [str(number) for number in range(1, 200)]  # longer sentences are checked a line at a time
_NOT_REPEATED = re.compile(r"#\s*(newdoc|newpar|global\.|parallel_id)")
_NOTE = re.compile(r"# (rank = \d+|logprob = -?\d+\.\d{4})$")


class Conllu(Sentence):
    """New tags take the place of what is in their columns. All else is passed on as it is."""

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        found = blocks(reading.source, reading.source.raw_lines())
        return (cls(reading, first, lines) for first, lines in found)

    def words(self) -> list[str]:
        return self._column(self.reading.word, "word")

    def pos_tags(self) -> list[str]:
        return self._column(self.reading.pos, "POS tag")

    def tags(self) -> list[Any]:
        return self._as_tags(list(map(self._cells, self.reading.tags)))

    def render(self, tagging: Tagging) -> str:
        lines, rows = self._parsed
        places, names = list(self.reading.tags), list(self.reading.names)
        columns, width = list(tagging.columns), self.reading.width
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
        if any(map(str.startswith, text, repeat("# logprob = "))):  # an old tagging's notes
            text = [line for line in text if not _NOTE.match(line)]
        return "\n".join(_ranked(text, tagging) if tagging.notes and rows else text) + "\n\n"

    def error(self, token: int, cause: str, *settings: str) -> ValueError:
        lines, rows = self._parsed
        line = next(n for n, cells in enumerate(lines) if cells is rows[token])
        return self.reading.source.error(self.first + line, cause, *settings)

    def size(self) -> int:
        return len(self.lines)

    @cached_property
    def _parsed(self) -> tuple[list[list[str]], list[list[str]]]:
        """Every line's cells, and those of the lines that are words."""
        lines = [line.rstrip("\r\n").split("\t") for line in self.lines]
        if self.reading.counter == 0:  # the usual sentence is checked at once
            rows = [cells for cells in lines if cells[0].isdigit()]
            others = [cells[0] for cells in lines if not cells[0].isdigit()]
            if (
                [cells[0] for cells in rows] == _IDS[: len(rows)]
                and set(map(len, rows)) == {self.reading.width}
                and all(first[:1] == "#" or _OTHER_ID.fullmatch(first) for first in others)
            ):
                return lines, rows
        return lines, list(self._checked_rows(lines))

    def _checked_rows(self, lines: list[list[str]]) -> Iterator[list[str]]:
        """The lines that are words."""
        source, width, counter = self.reading.source, self.reading.width, self.reading.counter
        expected = 1
        for number, cells in enumerate(lines, self.first):
            is_token = counter is None and len(cells) == width  # it may be "#"
            if cells[0].lstrip().startswith("#") and not is_token:
                continue
            if len(cells) != width:
                raise source.error(number, f"between tabs, {misfit(cells, width)}")
            found = str(expected) if counter is None else cells[counter].strip()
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
        header = list(map(str.lower, self.reading.header))
        return header.index(name) if name in header else None

    def _column(self, index: Any, content: str) -> list[str]:
        column = [cells[index].strip() or cells[index] for cells in self._parsed[1]]
        if "" in column:
            raise self.error(column.index(""), f"there is no {content} in column {index + 1}")
        return column

    def _cells(self, place: int | str) -> list[str]:
        """A column, or an attribute. Without that a word is O, unless the file writes O out."""
        if not isinstance(place, str):
            return self._column(place, "tag")
        absent = BLANK if place in self.reading.written_out else "O"
        cells = (dict(_attributes(misc)) for misc in self._column(self._misc, "MISC"))
        return [attributes.get(place, absent) for attributes in cells]

    def _have_pos(self, columns: Sequence[Sequence[Any]]) -> list[bool]:
        places = [n for n in map(self._index, ("upos", "xpos")) if n is not None]
        have_pos = [any(cells[n].strip() != BLANK for n in places) for cells in self._parsed[1]]
        if any(have_pos):  # a word that lacks one of its sentence's tags is only partly done
            used = [n for n in places if n in self.reading.tags and {*self._cells(n)} != {BLANK}]
            rows = zip(have_pos, self._parsed[1])
            return [has and all(cells[n].strip() != BLANK for n in used) for has, cells in rows]
        has_other_tags = any(cell != BLANK for column in columns for cell in column)
        return [has_other_tags or not places] * len(have_pos)

    def _widened(self, cells: list[str], added: list[str]) -> list[str]:
        if cells[0].startswith(_DECLARATION):
            return [" ".join(["\t".join(cells).rstrip(), *map(str.upper, added)])]
        if len(cells) >= self.reading.width:
            cells[self.reading.width :] = ["_"] * len(added)
        return cells


def is_conllu(source: Source) -> bool:
    """Whether it declares its columns, or has ten with an ID and a head in their places."""
    if _declared(source.head):
        return True
    lines = [line for line in source.head if line.strip() and line.lstrip()[0] != "#"]
    cells = lines[0].strip().split("\t" if "\t" in lines[0] else None) if lines else []
    if len(cells) != len(FIELDS):
        return False
    has_head = re.fullmatch(r"\d+|_", cells[FIELDS.index("head")].strip())
    return bool(has_head and re.fullmatch(r"1|1-\d+|0\.1", cells[0].strip()))


def names_in(head: list[str]) -> list[str]:
    """The names of a file's columns."""
    return _declared(head) or [field.upper() for field in FIELDS]


def fields_for(source: Source, settings: Settings, fields: dict[str, Column]) -> Sequence[str]:
    """The columns to learn, or a model's. Its tags replace others, so none is guessed."""
    if model := settings.model:
        if names := _model_fields(model, fields, settings.needs_tags):
            return names
        some = ", ".join(sorted(model.tagset)[:3])
        cause = f"the model's tags, such as {some}, are neither UPOS nor this file's XPOS"
        raise NeedsSetting(f"{source}: {cause}", "tag_column")
    if not settings.needs_tags or tuple(fields) != FIELDS:
        return []
    usual = [fields["upos"], *(x for x in fields.values() if x.labels), fields["xpos"]]
    return [next((column.name for column in usual if column.filled), "upos")]


def attributes_in(fields: dict[str, Column]) -> list[tuple[str, str]]:
    """The names and values in MISC."""
    cells = fields["misc"].filled if "misc" in fields else ()
    return sorted(attribute for cell in cells for attribute in _attributes(cell))


def _declared(head: list[str]) -> list[str]:
    line = next((line for line in head if line.lstrip().startswith(_DECLARATION)), "")
    return line.partition("=")[2].split()


def _model_fields(model: ModelFacts, fields: dict[str, Column], needs_tags: bool) -> Sequence[str]:
    known = {*fields, *FIELDS, *model.chosen.get("attributes", ())}
    if model.columns and known.issuperset(model.columns):
        return model.columns
    if model.n_columns > 1:
        return []
    if mark_spans(model.tagset):
        own = "Chunk" if model.share_known(["B-NP"]) else "NER"
        return [next(_places_of_entities(model, fields), own) if needs_tags else own]
    if model.tagset <= UPOS_TAGS:
        return ["upos"]
    if "xpos" in fields and model.share_known(fields["xpos"].filled) > 0.5:
        return ["xpos"]
    return ["upos"] if "upos" in fields and model.share_known(fields["upos"].filled) == 1 else []


def _places_of_entities(model: ModelFacts, fields: dict[str, Column]) -> Iterator[str]:
    """Where the file has tags of the model's types."""
    for name, column in fields.items():
        if name not in FIELDS and column.spells_spans and model.share_known(column.filled):
            yield name
    for name, value in attributes_in(fields):
        if parse_tag(value) and model.share_known([value]):
            yield name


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
