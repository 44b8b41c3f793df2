"""Choosing which of a table's columns hold the words, the POS tags and the tags."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..storage import NeedsSetting, Source
from ..tag.columns import LEMMA
from .evidence import Column, Sample
from .settings import FIELDS, ColumnName, Settings

_TAG_ROLES = "entity", "tag", "chunk", "pos"


@dataclass(frozen=True)
class Choice:
    """Columns by their index. A tag may be an attribute of MISC, or in a column yet to be added."""

    word: int = 0
    pos: int | None = None
    tags: tuple[int | str, ...] = ()
    names: tuple[str, ...] = ()  # of the tags' columns, if they have any
    chosen: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for a model to remember
    written_out: tuple[str, ...] = ()  # the attributes of MISC that the file gives as O too


class Chooser:
    """A setting decides, or the model's memory, or the header, or else what the cells are like."""

    def __init__(self, source: Source, sample: Sample, settings: Settings) -> None:
        self.source, self.sample, self.settings = source, sample, settings
        self.word = self._given("word", settings.word_column) or self._likeliest_words()

    def choose(self) -> Choice:
        """The columns of a table to which new tags are added, if any are."""
        if not self.settings.needs_tags:
            return self.choice([], list(self.settings.model.columns if self.settings.model else ()))
        tags = self.tags()
        if self.sample.rows:
            self._refuse_absurd(tags[0])
        names = [self._name_of(column) for column in tags]
        if len(tags) > 1:
            names = [name or f"column {column.index + 1}" for name, column in zip(names, tags)]
        return self.choice([column.index for column in tags], list(filter(None, names)))

    def choice(self, tags: list[Any], names: list[str]) -> Choice:
        """The whole choice, once the tags' places are known."""
        settings, word, pos = self.settings, self.word, self._pos(tags)
        if word.index in tags:
            cause = f"{self.source}: column {word.index + 1} cannot hold both words and tags"
            raise NeedsSetting(cause, "word_column", "tag_column")
        if settings.model and tags and len(tags) != settings.model.n_columns:
            columns = ", ".join(settings.model.columns) or "one"
            cause = f"{self.source}: the model's columns are {columns}"
            if len(self.sample.columns) <= settings.model.n_columns:
                raise ValueError(f"{cause}, and the file has too few")
            raise NeedsSetting(cause, "tag_column")
        chosen: dict[str, Any] = {"width": self.sample.dialect.width}
        if settings.word_column:
            chosen["word"] = word.name or word.index + 1
        if pos and settings.pos_column:
            chosen["pos"] = pos.name or pos.index + 1
        if settings.tag_column and not self.sample.header:
            chosen["tags"] = [index + 1 for index in tags]
        chosen["attributes"] = [tag for tag in tags if isinstance(tag, str)]
        return Choice(word.index, pos.index if pos else None, tuple(tags), tuple(names), chosen)

    def tags(self) -> list[Column]:
        """The columns that hold the right tags."""
        if self.settings.tag_column:
            return [self.column(name, "tag_column") for name in self.settings.tag_column]
        return self._remembered_tags() or [self._likeliest_tags()]

    def column(self, name: ColumnName, setting: str) -> Column:
        """The column that a setting names."""
        if found := self._find(name):
            return found
        names = ", ".join(self.sample.header) or f"{self.sample.dialect.width} with no names"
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
            return self.column(name, f"{part}_column")
        model = self.settings.model
        return self._remembered(model.chosen[part]) if model and part in model.chosen else None

    def _remembered(self, name: ColumnName) -> Column | None:
        """A name holds in any header, but a number only in a table like the one it was for."""
        if isinstance(name, str) or not self.settings.model:
            return self._find(name) if self.sample.header else None
        missing = self.settings.model.chosen.get("width", 0) - self.sample.dialect.width
        is_alike = missing == 0 or (missing == 1 and not self.settings.needs_tags)
        return self._find(name) if is_alike else None

    def _remembered_tags(self) -> list[Column]:
        if not (model := self.settings.model):
            return []
        names = model.chosen.get("tags") or model.columns
        found = list(filter(None, map(self._remembered, names)))
        if len(found) < len(names):
            return []
        if len(found) == 1 and found[0] not in self._with_known_tags(self.sample.columns):
            return []
        return found

    def _likeliest_words(self) -> Column:
        sample = self.sample
        named = filter(None, [self.settings.pos_column, *self.settings.tag_column])
        taken = list(map(self._find, named))
        columns = [column for column in sample.columns if column not in taken]
        free = [column for column in columns if not sample.keeps_track(column)]
        worded = [column for column in free if not (column.is_numeric or column.spells_spans)]
        return _first_list(
            [column for column in free if column.role == "word"],
            [column for column in free if column.role == "text"],
            [column for column in worded if column in sample.content and not column.role],
            [column for column in worded if column.filled],
            [column for column in columns if not column.spells_spans],
            sample.columns,
        )[0]

    def _pos(self, tags: list[Any]) -> Column | None:
        if not self.settings.pairs:
            return None
        others = [column for column in self._beside_words() if column.index not in tags]
        if column := self._given("pos", self.settings.pos_column):
            if column is self.word or column.index in tags:
                cause = f"{self.source}: column {column.index + 1} cannot hold POS tags as well"
                raise NeedsSetting(cause, "pos_column")
            return column
        if not others:
            raise ValueError(f"{self.source} has no column for the POS tags that are needed")
        return _first_list(
            [column for column in others if column.role == "pos"],
            [column for column in self._tag_like(others) if not column.spells_spans],
            others,
        )[0]

    def _likeliest_tags(self) -> Column:
        rows, others = self.sample.rows, self._with_known_tags(self._beside_words())
        if not others and not rows:
            return Column(self.word.index + 1, "", None, [])
        if not others:
            cause = f"{reprlib.repr(self.word.cells[0])} has no tag: no column holds tags"
            raise self.source.error(rows[0][0], cause)
        filled = [column for column in others if column.filled]
        named = {role: [column for column in filled if column.role == role] for role in _TAG_ROLES}
        candidates = _first_list(
            named["entity"],
            named["tag"],
            [column for column in filled if column.spells_spans],
            named["chunk"],
            named["pos"][:1],
            self._tag_like(others),
            [column for column in filled if column.is_numeric and column in self.sample.content],
            filled[-1:],
            others[-1:],
        )
        if spelling := [column for column in candidates if column.spells_spans]:
            candidates = _outermost(spelling)
        elif not candidates[0].role and (self.word.index == 0 or self.settings.word_column):
            return candidates[-1]  # CoNLL's own convention
        if len(candidates) > 1 and rows:
            rivals = " or ".join(str(column.index + 1) for column in candidates)
            raise self._doubt(candidates[-1], f"the tags may be in column {rivals}", "tag_column")
        return candidates[0]

    def _beside_words(self) -> list[Column]:
        columns = (column for column in self.sample.columns if column is not self.word)
        return [x for x in columns if not (self.sample.keeps_track(x) or x.holds_confidences)]

    def _with_known_tags(self, columns: list[Column]) -> list[Column]:
        """Those with the most of the model's tags, or all if none is mostly made of them."""
        if not (model := self.settings.model):
            return columns
        shares = [model.share_known(column.filled) for column in columns]
        best = max(shares, default=0)
        return [column for column, share in zip(columns, shares) if best <= 0.5 or share == best]

    def _tag_like(self, columns: list[Column]) -> list[Column]:
        return [
            column
            for column in columns
            if column in self.sample.content
            and not column.is_numeric
            and not column.is_lemma_of(self.word)
            and not column.is_unrelated_to(self.word)
        ]

    def _name_of(self, column: Column) -> str:
        is_lemma = column.role == "lemma" or (not column.name and column.is_lemma_of(self.word))
        return LEMMA if is_lemma else column.name

    def _refuse_absurd(self, tags: Column) -> None:
        """Refuse what no setting has asked for, and is hardly what the file means."""
        word, settings = self.word, self.settings
        if word.distinct == {""}:
            raise ValueError(f"{self.source}: column {word.index + 1} has no words")
        if not settings.word_column and (cause := self._doubt_of_words(tags)):
            raise self._doubt(tags, cause, "word_column")
        first, below = tags.cells[0], Column(tags.index, "", None, tags.cells[1:])
        if not (self.sample.header or settings.tag_column) and below.stands_apart(first):
            cause = "no other tag is like it; if the line is a header,"
            raise self._doubt(tags, cause, f"tag_column {first}")

    def _doubt_of_words(self, tags: Column) -> str | None:
        word = self.word
        if word.role in _TAG_ROLES:
            return "the header names no column of words"
        is_settled = self.settings.tag_column or self.settings.model or tags.spells_spans
        if len(tags.distinct) > len(word.distinct) and not is_settled:
            return "there are more tags than words"
        if word.role or (self.settings.model and "word" in self.settings.model.chosen):
            return None
        if word.is_numeric and len(word.distinct) > 1:
            return "the words are all numbers"
        for column in self.sample.content:
            is_richer = len(column.distinct) > 2 * len(word.distinct)
            if is_richer and not column.is_numeric and column is not tags:
                return f"column {column.index + 1} has far more different words"
        return None

    def _doubt(self, tags: Column, cause: str, setting: str) -> ValueError:
        word, tag = reprlib.repr(self.word.cells[0]), reprlib.repr(tags.cells[0])
        reading = f"this would be the word {word} with the tag {tag}"
        return self.source.error(self.sample.rows[0][0], f"{reading}, but {cause}", setting)


def _outermost(columns: list[Column]) -> list[Column]:
    """Of columns of IOB tags: entities rather than phrases, and not the few nested in others."""
    columns = [column for column in columns if "NP" not in column.labels] or columns[-1:]
    outer, *others = [column for column in columns if _count_marked(column)] or columns[-1:]
    n_marked = _count_marked(outer)
    return [outer, *(column for column in others if 2 * _count_marked(column) > n_marked)]


def _count_marked(column: Column) -> int:
    return sum(cell not in ("O", "o") for cell in column.cells)


def _first_list(*choices: list[Column]) -> list[Column]:
    """The first that is not empty."""
    return next(filter(None, choices))
