"""Deciding how to read a file: by the settings, then its header, then a shape with one reading.

Otherwise it is refused, with the cause and the setting to give. docs/files.md lists the rules.
"""

import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from ..storage import NeedsSetting, Source
from ..storage.table import TITLE_ROWS, Dialect, Row, head_rows
from ..tag.columns import LEMMA
from ..tag.spans import mark_spans, parse_tag
from . import conllu, inline, texts
from .columns import NUMBER, Column, is_unlike, most, role_of
from .conll import DOCUMENT_START, SPACES, TABS, may_be_comment, rows_in
from .reading import FIELDS, ColumnName, Reading, Settings

_TABLE_SUFFIXES = ".conllu", ".conllup", ".conll", ".tsv", ".iob", ".iob2", ".bio", ".csv"
_TAGGED_SUFFIXES = ".pos", ".tagged"
_TAG_ROLES = "entity", "tag", "chunk", "pos"
_LONG_SENTENCE = 100  # rows with no sentence's end, after which they may as well be texts
_MARKUP = re.compile(r"""\s*([\[\s]*\{\s*"|\[\s*\[|<\?xml)""")
_LISTED = re.compile(r"""[^\s\[\]'",]+""")  # an item of a list in a cell


def guess(source: Source, settings: Settings) -> Reading:
    """How to read a file of words, with or without tags."""
    file = _File(source, settings)
    format = settings.format or next(filter(None, (rule(file) for rule in _FORMAT_RULES)))
    if format == "tagged":
        return inline.reading_of(source, settings)
    if format == "conllu":
        return _Choice(file.conllu).of_conllu()
    if format in ("conll", "csv"):
        return _Choice(file.table).of_table()
    return Reading(source, format, settings.pairs)


class _File:
    """A file's first lines, in each of the ways that a rule may ask to see them."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.settings = source, settings
        is_named = source.suffix in (*_TABLE_SUFFIXES, *_TAGGED_SUFFIXES) or source.delimiter
        self.may_be_plain = not (settings.needs_tags or settings.columns or is_named)

    @cached_property
    def conllu(self) -> "_Sample":
        return _Sample(self, Dialect("\t", quoted=False), conllu.names_in(self.source.head))

    @cached_property
    def table(self) -> "_Sample":
        """By the given delimiter; one that shows a header; tabs; or the only one that fits."""
        if mark := self.source.delimiter:
            return _Sample(self, TABS if mark == "\t" else Dialect(mark))
        is_csv = self.settings.format == "csv" or self.source.suffix == ".csv"
        dialects = [TABS, *map(Dialect, ",;|"), SPACES]
        text = "".join(self.source.head)
        samples = [_Sample(self, x) for x in dialects if x.delimiter in text or x == SPACES]
        wide = [sample for sample in samples if sample.width > 1]
        if is_csv:
            wide = [x for x in wide if x.dialect != SPACES] or [_Sample(self, Dialect(","))]
        wide = [sample for sample in wide if sample.header] or wide
        fitting = [sample for sample in wide if not sample.n_misfits]
        if len(fitting) > 1 and fitting[0].dialect != TABS and not self.may_be_plain:
            rivals = " or ".join(repr(sample.dialect.delimiter) for sample in fitting)
            if not any(x.header or (x.may_hold_texts() and len(x.starts) == 1) for x in fitting):
                raise NeedsSetting(f"{self.source}: {rivals} may divide the cells", "delimiter")
        # If none fits, the reader will name the first line that does not fit the nearest.
        return min(fitting or wide or samples[-1:], key=lambda sample: sample.n_misfits)


def _labelled_texts(file: _File) -> str | None:
    """JSON Lines, fastText's lines, or a folder."""
    return "texts" if file.settings.needs_tags and texts.format_of(file.source) else None


def _markup(file: _File) -> None:
    if file.settings.needs_tags and _MARKUP.match("".join(file.source.head[:5])):
        raise ValueError(f"{file.source} is JSON or XML; of those, only JSON Lines can be read")


def _ten_columns(file: _File) -> str | None:
    return "conllu" if conllu.is_conllu(file.source) else None


def _cells_of_several_lines(file: _File) -> str | None:
    """Tokens between tabs are read line by line, but a quoted text may run over several."""
    if file.settings.needs_tags and not file.settings.columns:
        with suppress(ValueError):
            cells = (x for _, row in head_rows(file.source, TABS) if len(row) > 1 for x in row)
            if any("\n" in cell.strip() and "\t" not in cell for cell in cells):
                return "texts"
    return None


def _words_with_tags(file: _File) -> str | None:
    if file.settings.columns or file.source.delimiter:
        return None
    may_be_plain = file.may_be_plain and not file.settings.pairs
    return "tagged" if inline.is_tagged(file.source, file.settings, may_be_plain) else None


def _plain_text(file: _File) -> str | None:
    """Text to be tagged, unless it is beyond doubt a table of tokens."""
    if not file.may_be_plain or file.table.shows_tokens():
        return None
    return "tagged" if file.settings.pairs else "text"


def _sentence_in_each_row(file: _File) -> None:
    """Lists of tags are no labels of texts."""
    rows = file.table.rows
    lists = [[_LISTED.findall(cell) for cell in column.cells] for column in file.table.columns]
    lengths = [[len(items) for items in column] for column in lists]
    for index, column in enumerate(lists):
        items = {item for items in column for item in items}
        are_lists = most([n > 1 for n in lengths[index]])
        go_with_words = len(set(lengths[index])) > 2 and lengths[index] in lengths[:index]
        if are_lists and (mark_spans(items) or (go_with_words and "".join(items).isupper())):
            cause = f"column {index + 1} has a whole sentence's tags in each cell"
            advice = 'put a token in each row, or write JSON Lines with "tokens" and "tags"'
            raise file.source.error(rows[0][0], f"{cause}; {advice}")


def _text_in_each_row(file: _File) -> str | None:
    table, settings = file.table, file.settings
    if table.is_table and table.holds_texts():
        return "texts"
    is_settled = settings.columns or settings.model or not settings.needs_tags
    is_unbroken = len(table.starts) == 1 and len(table.rows) > _LONG_SENTENCE
    if table.is_table and not settings.columns and table.may_hold_texts():
        cause = f"{file.source}: the cells are long for words, so each row may be a text or a token"
        raise NeedsSetting(cause, "format texts", "format conll")
    if table.is_table and is_unbroken and not (is_settled or table.has_only_tokens):
        cause = f"{file.source}: no sentence ends, so each row may be a text or a token"
        raise NeedsSetting(cause, "format texts", "format conll")
    return None


def _token_in_each_row(file: _File) -> str:
    """Whatever is no table is read as word/TAG, whose errors will say what is amiss."""
    is_named = file.source.suffix in _TABLE_SUFFIXES or file.source.delimiter
    return "conll" if file.table.is_table or file.settings.columns or is_named else "tagged"


# Each gives a format, refuses the file, or leaves it to the next.
_FORMAT_RULES = (
    _labelled_texts,
    _markup,
    _ten_columns,
    _cells_of_several_lines,
    _words_with_tags,
    _plain_text,
    _sentence_in_each_row,
    _text_in_each_row,
    _token_in_each_row,
)


class _Sample:
    """A file's first rows in one dialect, without their comments: the header and the sentences."""

    def __init__(self, file: _File, dialect: Dialect, names: list[str] | None = None) -> None:
        self.source, self.settings, self.dialect = file.source, file.settings, dialect
        head, found, self.n_misfits = self.source.head, list[Row](), 1
        with suppress(ValueError):  # the reader will name the line, unless the head cut it short
            found += rows_in(self.source, dialect, head, 1)
            self.n_misfits = 0
        found = [(number, [cell.strip() for cell in cells]) for number, cells in found]
        gaps = {n for n, cells in found if not any(cells) or DOCUMENT_START in head[n - 1]}
        filled = [row for row in found if row[0] not in gaps]
        rows = [row for row in filled if not may_be_comment(head[row[0] - 1])]
        widths = Counter(len(cells) for _, cells in rows or filled)
        self.width = len(names) if names else max(widths, key=widths.__getitem__, default=1)
        self.header_line, self.header = (0, names) if names else self._header(filled, rows)
        rows = [row for row in rows if row[0] > self.header_line and row[1] != self.header]
        self.rows = [row for row in rows if len(row[1]) == self.width]
        self.n_misfits += len(rows) - len(self.rows)
        self.is_table = self.width > 1 and len(self.rows) >= max(self.n_misfits, 1)
        pairs = enumerate(pairwise(number for number, _ in self.rows), 1)
        self.breaks = {0, *(row for row, lines in pairs if not gaps.isdisjoint(range(*lines)))}
        self.columns = [
            Column(index, name.lower(), role_of(name), [cells[index] for _, cells in self.rows])
            for index, name in enumerate(self.header or [""] * self.width)
        ]

    def _header(self, filled: list[Row], rows: list[Row]) -> tuple[int, list[str]]:
        """A top row with a name that is expected, or usual ones of two kinds; or one unlike any."""
        expected = self.settings.columns
        if model := self.settings.model:  # its usual names may as well be words
            remembered = [model.chosen.get("word"), model.chosen.get("pos"), *model.columns]
            expected += [name for name in remembered if name and not role_of(str(name))]
        given = {name.lower() for name in expected if isinstance(name, str)} - set(FIELDS)
        rows = [row for row in rows if len(row[1]) == self.width]
        for number, cells in filled[:TITLE_ROWS]:
            line = self.source.head[number - 1]
            in_comment = re.sub(r"^# ?(columns:)?", "", line).split() if line[0] == "#" else []
            for names in (cells, in_comment):
                if len(names) != self.width or "=" in "".join(names):
                    continue
                roles = list(map(role_of, names))
                if given & set(map(str.lower, names)):
                    return number, names
                if not any(roles) or any(map(_is_data, names)):
                    continue
                is_usual = len(set(roles) - {None}) > (self.width > 1 or self.dialect == SPACES)
                below = list(zip(*(row for n, row in rows if n > number and row != names)))
                is_first = number == filled[0][0]
                if is_first and self.width > 1:
                    is_usual |= any(is_unlike(x, set(column)) for x, column in zip(names, below))
                # Further down, a token's row may look like one, if "label" is among the tags.
                is_token = any(
                    role in ("tag", "entity") and name in column and not is_first
                    for name, role, column in zip(names, roles, below)
                )
                if is_usual and not is_token:
                    return number, names
        return 0, []

    @cached_property
    def counter(self) -> Column | None:
        """The column that counts each sentence's tokens, or else the file's."""
        columns = self.columns if self.header else self.columns[:-1]  # the last may hold tags
        counters = [x for x in columns if x.role in (None, "number", "pos", "word") and x.restarts]
        whole = [column for column in counters if self.breaks <= column.restarts]
        return next((x for x in whole if len(x.restarts) > 1), next(iter(counters), None))

    @cached_property
    def marks(self) -> list[Column]:
        """The columns that show where sentences start, unless blank lines show the same."""
        counts = [x for x in [self.counter] if x and not x.restarts <= self.breaks]
        named = [x for x in self.columns if x.role == "sentence" and x is not self.counter]
        named = [x for x in named if len(self.breaks) <= len(x.changes) < len(self.rows)]
        others = [x for x in self.columns if x.role == "document" or x.role in (None, "number")]
        others = [x for x in others if x.holds_ids or x.role == "document"]
        if len(self.breaks) > 1 or self.width < 3 or counts:
            others = []
        others = [x for x in others if x is not self.counter and len(x.changes) < len(self.rows)]
        return [*counts, *(x for x in [*named, *others] if x.changes != self.breaks)]

    @cached_property
    def starts(self) -> set[int]:
        """The rows that start a sentence."""
        return self.breaks.union(
            *(x.restarts if x is self.counter else x.changes for x in self.marks)
        )

    @cached_property
    def free(self) -> list[Column]:
        """The columns that neither count tokens nor mark sentences."""
        return [x for x in self.columns if x is not self.counter and x not in self.marks]

    @cached_property
    def content(self) -> list[Column]:
        """Those of them that are mostly filled, and change within a sentence."""
        inner = set(range(len(self.rows))) - self.starts
        return [
            x
            for x in self.free
            if x.role not in ("document", "number") and not x.is_sparse
            if x.spells_spans or not inner or any(x.cells[n] != x.cells[n - 1] for n in inner)
        ]

    @cached_property
    def has_only_tokens(self) -> bool:
        """Whether it has what a table of texts has not: IOB tags, or spaces between its cells."""
        return self.dialect == SPACES or any(column.labels for column in self.columns)

    def holds_texts(self) -> bool:
        """Whether the words would be prose, or no sentence ends and some column has texts."""
        is_named = len(self.starts) == 1 and any(x.role == "text" for x in self._wordy)
        return is_named or any(column.is_prose for column in self._wordy)

    def may_hold_texts(self) -> bool:
        """Whether it does, or has cells that may be texts without spaces."""
        return self.holds_texts() or any(column.is_long for column in self._wordy)

    @cached_property
    def _wordy(self) -> list[Column]:
        """The columns that would hold the texts, if it is a table of them."""
        if self.has_only_tokens:
            return []
        worded = [column for column in self.columns if column.filled and not column.is_numeric]
        named = [column for column in worded if column.role in ("word", "text")]
        words = named or [column for column in worded if column in self.content][:1]
        return words if words and len(self.starts) > 1 else worded

    def shows_tokens(self) -> bool:
        """Whether it has a header, tabs, IOB tags, the model's tags, or a few tags in capitals."""
        if not self.is_table or self.may_hold_texts():
            return False
        is_named = all(map(role_of, self.header)) or self.dialect != SPACES
        if self.header_line == 1 and is_named and not self.n_misfits:
            return True
        if len(self.rows) < 2:
            return False
        words, *others = self.columns
        if self.dialect == TABS or any(x.labels and len(x.filled) > 1 for x in self.columns):
            return True
        tagset = self.settings.model.tagset if self.settings.model else frozenset()
        for tags in (column.filled for column in others if len(column.filled) > 1):
            are_few = 2 < len(tags) < len(words.filled) and not "".join(words.filled).isupper()
            are_known = tags <= tagset and any(map(str.isalpha, "".join(tags)))
            if are_known or (are_few and "".join(tags).isupper()):
                return True
        return False


class _Choice:
    """Columns, by a setting, or the model's memory, or the header, or what their cells are like."""

    def __init__(self, sample: _Sample) -> None:
        self.sample, self.source, self.settings = sample, sample.source, sample.settings
        self.word = self._given("word", self.settings.word_column) or self._likeliest_words()
        self.others = [x for x in sample.free if x is not self.word and not x.holds_confidences]

    def of_table(self) -> Reading:
        sample, model = self.sample, self.settings.model
        tags, names = [], list(model.columns if model else ())
        if self.settings.needs_tags:
            tags = self._tags()
            self._refuse_doubt(tags[0])
            names = [self._name_of(column, is_needed=len(tags) > 1) for column in tags]
        reading = self._reading([column.index for column in tags], list(filter(None, names)))
        taken = {reading.word, reading.pos, *reading.tags}
        counter = sample.counter.index if sample.counter else None
        return replace(
            reading,
            format="csv" if sample.dialect.quoted else "conll",
            counter=None if counter in taken else counter,
            marks=tuple(sorted({column.index for column in sample.marks} - taken)),
            known_tags=frozenset((tags or sample.columns[-1:])[0].filled),
        )

    def of_conllu(self) -> Reading:
        """A name that is no column's is an attribute of MISC, or without MISC a column to add."""
        fields, settings = {column.name: column for column in self.sample.columns}, self.settings
        wanted = settings.tag_column or conllu.fields_for(self.source, settings, fields)
        if not wanted and settings.needs_tags:
            wanted = [column.name for column in self._tags()]
        attributes = conllu.attributes_in(fields)
        places, names, n_columns = list[int | str](), [], len(fields)
        for name in wanted:
            is_missing = settings.needs_tags and name not in dict(attributes)
            if isinstance(name, int) or name.lower() in fields or is_missing:
                column = self._column(name, "tag_column")
                places.append(column.index)
                names.append(column.name)
            else:
                places.append(name if "misc" in fields else n_columns)
                names.append(name)
                n_columns += 1
        return replace(
            self._reading(places, names),
            counter=fields["id"].index if "id" in fields else None,
            written_out=tuple({name for name, value in attributes if value == "O"}),
        )

    def _reading(self, tags: list[Any], names: list[str]) -> Reading:
        sample, settings, word, pos = self.sample, self.settings, self.word, self._pos(tags)
        if word.index in tags:
            cause = f"{self.source}: column {word.index + 1} cannot hold both words and tags"
            raise NeedsSetting(cause, "word_column", "tag_column")
        if settings.model and tags and len(tags) != settings.model.n_columns:
            columns = ", ".join(settings.model.columns) or "one"
            cause = f"{self.source}: the model's columns are {columns}"
            if sample.width <= settings.model.n_columns:
                raise ValueError(f"{cause}, and the file has too few")
            raise NeedsSetting(cause, "tag_column")
        chosen: dict[str, Any] = {"width": sample.width}
        if settings.word_column:
            chosen["word"] = word.name or word.index + 1
        if pos and settings.pos_column:
            chosen["pos"] = pos.name or pos.index + 1
        if settings.tag_column and not sample.header:
            chosen["tags"] = [index + 1 for index in tags]
        chosen["attributes"] = [tag for tag in tags if isinstance(tag, str)]
        shape = sample.dialect, sample.width, tuple(sample.header), sample.header_line
        places = word.index, pos.index if pos else None, tuple(tags), tuple(names)
        return Reading(self.source, "conllu", settings.pairs, *shape, *places, chosen=chosen)

    def _column(self, name: ColumnName, setting: str) -> Column:
        if found := self._find(name):
            return found
        names = ", ".join(self.sample.header) or f"{self.sample.width} with no names"
        raise NeedsSetting(f"{self.source} has no column {name}; it has {names}", setting)

    def _find(self, name: ColumnName) -> Column | None:
        columns = self.sample.columns
        if isinstance(name, int):
            return columns[name - 1] if 1 <= name <= len(columns) else None
        if not self.sample.header and name.lower() in FIELDS:
            return self._find(FIELDS.index(name.lower()) + 1)
        return next((column for column in columns if column.name == name.lower()), None)

    def _given(self, part: str, name: ColumnName | None) -> Column | None:
        """The column that a setting names, or that one named when the model was trained."""
        if name:
            return self._column(name, f"{part}_column")
        model = self.settings.model
        return self._remembered(model.chosen[part]) if model and part in model.chosen else None

    def _remembered(self, name: ColumnName) -> Column | None:
        """A name holds in any header, but a number only in a table like the one it was for."""
        if isinstance(name, str) or not self.settings.model:
            return self._find(name) if self.sample.header else None
        missing = self.settings.model.chosen.get("width", 0) - self.sample.width
        is_alike = missing == 0 or (missing == 1 and not self.settings.needs_tags)
        return self._find(name) if is_alike else None

    def _likeliest_words(self) -> Column:
        sample, taken = self.sample, list(map(self._find, self.settings.columns))
        free = [column for column in sample.free if column not in taken]
        worded = [x for x in free if x.filled and not (x.is_numeric or x.spells_spans)]
        return _first_rule(
            named=[column for column in free if column.role == "word"],
            named_text=[column for column in free if column.role == "text"],
            content=[column for column in worded if column in sample.content and not column.role],
            worded=worded,
            not_iob=[x for x in sample.columns if x not in taken and not x.spells_spans],
            any=sample.columns,
        )[0]

    def _pos(self, tags: list[Any]) -> Column | None:
        if not self.settings.pairs:
            return None
        if column := self._given("pos", self.settings.pos_column):
            if column is self.word or column.index in tags:
                cause = f"{self.source}: column {column.index + 1} cannot hold POS tags as well"
                raise NeedsSetting(cause, "pos_column")
            return column
        if not (others := [column for column in self.others if column.index not in tags]):
            raise ValueError(f"{self.source} has no column for the POS tags that are needed")
        return _first_rule(
            named=[column for column in others if column.role == "pos"],
            left=[column for column in self._left(others) if not column.spells_spans],
            any=others,
        )[0]

    def _tags(self) -> list[Column]:
        if self.settings.tag_column:
            return [self._column(name, "tag_column") for name in self.settings.tag_column]
        if model := self.settings.model:
            names = model.chosen.get("tags") or model.columns
            found = list(filter(None, map(self._remembered, names)))
            known = self._with_known_tags(self.others)
            is_known = len(found) != 1 or not known or self._with_known_tags(found)
            if found and len(found) == len(names) and is_known:
                return found
        return [self._likeliest_tags()]

    def _likeliest_tags(self) -> Column:
        known = self._with_known_tags(self.others)
        rows, others = self.sample.rows, known or self.others
        if not others and not rows:
            return Column(self.word.index + 1, "", None, [])
        if not others:
            cause = f"{reprlib.repr(self.word.cells[0])} has no tag: no column holds tags"
            raise self.source.error(rows[0][0], cause)
        filled = [column for column in others if column.filled]
        candidates = _first_rule(
            named_entities=[column for column in filled if column.role == "entity"],
            named_tags=[column for column in filled if column.role == "tag"],
            iob=[column for column in filled if column.spells_spans],
            named_chunks=[column for column in filled if column.role == "chunk"],
            named_pos=[column for column in filled if column.role == "pos"][:1],
            left=self._left(others),
            numbers=[x for x in filled if x.is_numeric and x in self.sample.content],
            last=(filled or others)[-1:],
        )
        # Of several columns with the model's tags, the last may well be its own output.
        words_lead = (self.word.index == 0 or self.settings.word_column) and not known
        if spelling := [column for column in candidates if column.spells_spans]:
            entities = [column for column in spelling if "NP" not in column.labels] or spelling[-1:]
            candidates = [x for x in entities if not any(map(x.is_nested_in, entities))]
        elif words_lead and not (candidates[0].role or candidates[-1].is_unrelated_to(self.word)):
            return candidates[-1]  # CoNLL's own convention
        if len(candidates) > 1 and rows:
            rivals = " or ".join(str(column.index + 1) for column in candidates)
            raise self._doubt(candidates[-1], f"the tags may be in column {rivals}", "tag_column")
        return candidates[0]

    def _with_known_tags(self, columns: list[Column]) -> list[Column]:
        """Those whose commonest tag the model has."""
        model = self.settings.model
        return [x for x in columns if model and model.knows_commonest(x.cells)]

    def _left(self, columns: list[Column]) -> list[Column]:
        content = [column for column in columns if column in self.sample.content]
        return [x for x in content if not (x.is_numeric or x.is_lemma_of(self.word))]

    def _name_of(self, column: Column, is_needed: bool) -> str:
        if column.role == "lemma" or (not column.name and column.is_lemma_of(self.word)):
            return LEMMA
        return column.name or (f"column {column.index + 1}" if is_needed else "")

    def _refuse_doubt(self, tags: Column) -> None:
        """Refuse what no setting has asked for, and is hardly what the file means."""
        sample, settings = self.sample, self.settings
        if not sample.rows:
            return
        if not any(self.word.cells):
            raise ValueError(f"{self.source}: column {self.word.index + 1} has no words")
        first, below = tags.cells[0], tags.cells[1:]
        if sample.dialect == SPACES and all(re.fullmatch('".+"', x) for x in sample.rows[0][1]):
            raise self._doubt(tags, "every cell is quoted; if that is meant,", "delimiter ' '")
        if not settings.word_column and (cause := next(self._doubts_of_words(tags), None)):
            raise self._doubt(tags, cause, "word_column")
        are_tags = len(set(below)) <= len(below) / 2 or tags.spells_spans
        if not (sample.header or settings.tag_column) and are_tags and is_unlike(first, set(below)):
            cause = "no other tag is like it; if the line is a header,"
            raise self._doubt(tags, cause, f"tag_column {first}")

    def _doubts_of_words(self, tags: Column) -> Iterator[str]:
        word, model, n_words = self.word, self.settings.model, len(set(self.word.cells))
        if word.role in _TAG_ROLES:
            yield "the header names no column of words"
        is_settled = self.settings.tag_column or model or tags.spells_spans
        if len(set(tags.cells)) > n_words and not is_settled:
            yield "there are more tags than words"
        if word.role or (model and "word" in model.chosen):
            return
        if (
            n_words > 1
            and most(list(map(NUMBER.fullmatch, word.cells)))
            and (word.is_numeric or self.sample.width > 2)
        ):
            yield f"the words are {'all' if word.is_numeric else 'mostly'} numbers"
        for column in self._left(self.others):
            if len(column.filled) > 2 * n_words and column is not tags:
                yield f"column {column.index + 1} has far more different words"

    def _doubt(self, tags: Column, cause: str, setting: str) -> ValueError:
        word, tag = reprlib.repr(self.word.cells[0]), reprlib.repr(tags.cells[0])
        reading = f"this would be the word {word} with the tag {tag}"
        return self.source.error(self.sample.rows[0][0], f"{reading}, but {cause}", setting)


def _first_rule(**rules: list[Column]) -> list[Column]:
    """The columns of the first rule that finds any."""
    return next(filter(None, rules.values()))


def _is_data(cell: str) -> bool:
    return cell in ("O", "_") or cell.isdigit() or (len(cell) > 1 and bool(parse_tag(cell)))
