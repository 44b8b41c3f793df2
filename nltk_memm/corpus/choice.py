"""Choosing a table's columns of words and of tags. docs/files.md lists the rules."""

import re
import reprlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..storage import NeedsSetting
from ..tag.columns import LEMMA
from . import conllu
from .columns import NUMBER, Column, is_unlike, most
from .conll import SPACES
from .reading import FIELDS, ColumnName, Reading
from .sample import Sample

_TAG_ROLES = "entity", "tag", "chunk", "pos"


class Choice:
    """Columns, by a setting, or the model's memory, or the header, or what their cells are like."""

    def __init__(self, sample: Sample) -> None:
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
