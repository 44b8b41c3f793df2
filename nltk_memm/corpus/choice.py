"""Choosing which of a table's columns hold the words, the POS tags and the tags."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..storage import NeedsSetting, Source
from ..tag.spans import mark_spans, parts_of
from .evidence import Column, Sample

ColumnName = int | str  # a number from 1, a name in the header, or an attribute of CoNLL-U's MISC

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_UPOS_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
}  # fmt: skip


class ModelFacts(NamedTuple):
    """What a model knows that helps to read a file for it."""

    tagset: frozenset[str]
    columns: tuple[str, ...]  # the names of its tags' columns, if they had any
    chosen: Mapping[str, Any]  # the `Choice.chosen` of its training text


@dataclass(frozen=True)
class Settings:
    """What the caller says of a file, and needs from it. What is left out is found in the file."""

    format: str | None = None
    word_column: ColumnName | None = None
    pos_column: ColumnName | None = None
    tag_column: tuple[ColumnName, ...] = ()
    pairs: bool = False  # whether tokens are (word, POS) pairs
    needs_tags: bool = True  # or else they are to be written
    model: ModelFacts | None = None

    @property
    def chooses_columns(self) -> bool:
        return bool(self.word_column or self.pos_column or self.tag_column)

    @property
    def names(self) -> set[str]:
        """The columns that it calls by names which only a header can give."""
        columns = [self.word_column, self.pos_column, *self.tag_column]
        if self.model:
            columns += [self.model.chosen.get(key) for key in ("word", "pos")]
        return {name.lower() for name in columns if isinstance(name, str)} - {*FIELDS}


@dataclass(frozen=True)
class Choice:
    """Columns by their index. A tag may be an attribute of MISC, or in a column yet to be added."""

    word: int = 0
    pos: int | None = None
    tags: tuple[int | str, ...] = ()
    names: tuple[str, ...] = ()  # of the tags' columns, if they have any
    chosen: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for a model to remember


def choose_columns(source: Source, sample: Sample, settings: Settings) -> Choice:
    """A setting decides, or the model's memory, or the header, or else what the cells are like."""
    chooser = _Chooser(source, sample, settings)
    word = chooser.word()
    tags = chooser.tags(word) if settings.needs_tags else []
    pos = chooser.pos(word, tags)
    if tags and sample.rows:
        chooser.refuse_absurd(word, tags[0])
    names = [column.name or f"column {column.index + 1}" for column in tags]
    for number, column in enumerate(tags):
        if column.role == "lemma" or (not column.name and column.is_lemma_of(word)):
            names[number] = "lemma"
    if len(names) == 1 and names[0].startswith("column "):
        names = []
    if not settings.needs_tags and settings.model:
        names = list(settings.model.columns)
    return chooser.choice(word, pos, [column.index for column in tags], names)


def choose_in_conllu(source: Source, sample: Sample, settings: Settings) -> Choice:
    """Likewise, but tags take the place of what is in their column, so nothing is guessed."""
    chooser = _Chooser(source, sample, settings)
    word, model = chooser.word(), settings.model
    named = {column.name: column for column in sample.columns}
    if settings.tag_column:
        wanted = list(settings.tag_column)
    elif model:
        wanted = list(_conllu_columns_for(source, named, model))
    elif list(named) != list(FIELDS):
        wanted = [column.name for column in chooser.tags(word)]
    else:
        annotated = [named["upos"], *filter(_has_entities, sample.columns), named["xpos"]]
        wanted = [next((column.name for column in annotated if column.filled), "upos")]

    tags: list[int | str] = []
    for name in wanted:
        if isinstance(name, int) or name.lower() in named:
            tags.append(chooser.column(name, "tag_column").index)
        elif "misc" in named and (not settings.needs_tags or _is_attribute(name, named["misc"])):
            tags.append(name)
        elif settings.needs_tags:
            tags.append(chooser.column(name, "tag_column").index)
        else:
            tags.append(len(named) + sum(index not in range(len(named)) for index in tags))
    if word.index in tags:
        raise NeedsSetting(f"{source}: {word.name} cannot hold both words and tags", "tag_column")
    if model and len(tags) != max(len(model.columns), 1):
        raise ValueError(f"the model has {max(len(model.columns), 1)} columns, not {len(tags)}")
    names = [sample.columns[n - 1].name if isinstance(n, int) else n for n in wanted]
    names = [name.lower() if name.lower() in named else name for name in names]
    taken = [column for column in sample.columns if column.index in tags]
    return chooser.choice(word, chooser.pos(word, taken), tags, names)


def _conllu_columns_for(source: Source, named: dict[str, Column], model: ModelFacts) -> list[str]:
    """Where a model's tags belong."""
    attributes = model.chosen.get("attributes", ())
    if model.columns and all(name in named or name in attributes for name in model.columns):
        return list(model.columns)
    if len(model.columns) > 1 and set(model.columns) <= set(FIELDS):
        return list(model.columns)
    if mark_spans(model.tagset):
        labels = _unlettered(model.tagset) - {""}
        for name, column in named.items():
            if name not in FIELDS and column.labels & labels:
                return [name]
        cells = named["misc"].distinct if "misc" in named else ()
        for key, _, tag in sorted(x.partition("=") for cell in cells for x in cell.split("|")):
            if (parts := parts_of(tag)) and parts.label in labels:
                return [key]
        return ["Chunk" if "NP" in labels else "NER"]
    if len(model.columns) <= 1:
        if model.tagset <= _UPOS_TAGS:
            return ["upos"]
        if "xpos" in named and _share_known(named["xpos"], model.tagset) > 0.5:
            return ["xpos"]
        if "upos" in named and _share_known(named["upos"], model.tagset) == 1:
            return ["upos"]
    some = ", ".join(sorted(model.tagset)[:3])
    cause = f"{source}: the model's tags, such as {some}, are neither UPOS nor this file's XPOS"
    raise NeedsSetting(cause, "tag_column")


class _Chooser:
    def __init__(self, source: Source, sample: Sample, settings: Settings) -> None:
        self.source, self.sample, self.settings = source, sample, settings

    def word(self) -> Column:
        if column := self._given("word", self.settings.word_column):
            return column
        columns, content = self.sample.columns, self.sample.content
        worded = [column for column in columns if not (column.is_numeric or column.spells_spans)]
        return _first(
            [
                column
                for column in columns
                if column.role == "word" and column is not self.sample.counter
            ],
            [column for column in columns if column.role == "text"],
            [column for column in worded if column in content and not column.role],
            [column for column in worded if column.filled and column not in self.sample.marks],
            [column for column in columns if not column.spells_spans],
            columns,
        )

    def pos(self, word: Column, tags: list[Column]) -> Column | None:
        if not self.settings.pairs:
            return None
        others = [column for column in self.sample.columns if column not in (word, *tags)]
        if not (column := self._given("pos", self.settings.pos_column)):
            others = [
                c for c in others if c is not self.sample.counter and c not in self.sample.marks
            ]
            if not others:
                raise ValueError(f"{self.source} has no column for the POS tags that are needed")
            column = _first(
                [column for column in others if column.role == "pos"],
                [column for column in self._tag_like(others, word) if not column.spells_spans],
                others,
            )
        if column in (word, *tags):
            cause = f"{self.source}: column {column.index + 1} cannot hold POS tags as well"
            raise NeedsSetting(cause, "pos_column")
        return column

    def tags(self, word: Column) -> list[Column]:
        settings, model = self.settings, self.settings.model
        if settings.tag_column:
            tags = [self.column(name, "tag_column") for name in settings.tag_column]
        else:
            tags = self._remembered_tags() or [self._likeliest_tags(word)]
        if word in tags:
            cause = f"{self.source}: column {word.index + 1} cannot hold both words and tags"
            raise NeedsSetting(cause, "word_column", "tag_column")
        if model and len(tags) != max(len(model.columns), 1):
            cause = f"{self.source}: the model needs the columns {', '.join(model.columns) or 1}"
            raise NeedsSetting(cause, "tag_column")
        return tags

    def column(self, name: ColumnName, setting: str) -> Column:
        """The column that a setting names."""
        if found := self._find(name):
            return found
        names = ", ".join(self.sample.header) or f"{self.sample.dialect.width} with no names"
        raise NeedsSetting(f"{self.source} has no column {name}; it has {names}", setting)

    def refuse_absurd(self, word: Column, tags: Column) -> None:
        settings = self.settings
        if not word.filled and "" in word.distinct:
            raise ValueError(
                f"{self.source}: column {word.index + 1} should hold words, but is empty"
            )
        if word.role in ("pos", "chunk", "entity", "tag") and not settings.word_column:
            raise self._doubt(word, tags, "the header names no column of words", "word_column")
        if word.is_numeric and len(word.distinct) > 1 and not (settings.word_column or word.role):
            raise self._doubt(word, tags, "the words are all numbers", "word_column")
        if settings.tag_column or self._remembered_tags():
            return
        if len(tags.distinct) > len(word.distinct) and not (
            tags.spells_spans or settings.word_column
        ):
            cause = "there are more tags than words"
            raise self._doubt(word, tags, cause, "word_column")
        others = [c for c in self.sample.content if c is not tags and not c.is_numeric]
        wordiest = max(others, key=lambda column: len(column.distinct), default=word)
        if len(wordiest.distinct) > 2 * len(word.distinct) and not (
            settings.word_column or word.role
        ):
            cause = f"column {wordiest.index + 1} has far more different words"
            raise self._doubt(word, tags, cause, "word_column")
        below = Column(tags.index, "", None, [tags.cells[1:]])
        if not self.sample.header and below.cells and below.stands_apart(tags.cells[0]):
            cause = "no other tag is like it. If the line is a header"
            raise self._doubt(word, tags, cause, f"tag_column {tags.cells[0]}")

    def choice(self, word: Column, pos: Column | None, tags: list[Any], names: list[str]) -> Choice:
        chosen: dict[str, Any] = {"width": self.sample.dialect.width}
        if self.settings.word_column:
            chosen["word"] = word.name or word.index + 1
        if pos and self.settings.pos_column:
            chosen["pos"] = pos.name or pos.index + 1
        if self.settings.tag_column and not self.sample.header:
            chosen["tags"] = [index + 1 for index in tags]
        chosen["attributes"] = [tag for tag in tags if isinstance(tag, str)]
        return Choice(word.index, pos.index if pos else None, tuple(tags), tuple(names), chosen)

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
        name = self.settings.model.chosen.get(part) if self.settings.model else None
        return self._find(name) if name and self._applies(name) else None

    def _applies(self, remembered: ColumnName) -> bool:
        """A name holds in any header, but a number only in a table like the one it was for."""
        if isinstance(remembered, str) or not self.settings.model:
            return bool(self.sample.header)
        missing = self.settings.model.chosen.get("width", 0) - self.sample.dialect.width
        return missing == 0 or (missing == 1 and not self.settings.needs_tags)

    def _remembered_tags(self) -> list[Column]:
        if not (model := self.settings.model):
            return []
        names = model.chosen.get("tags") or model.columns
        found = [column for name in names if self._applies(name) and (column := self._find(name))]
        return found if len(found) == len(names) else []

    def _likeliest_tags(self, word: Column) -> Column:
        sample, model = self.sample, self.settings.model
        others = [c for c in sample.columns if c not in (word, sample.counter, *sample.marks)]
        if not others and not sample.rows:
            return Column(1, "", None, [])
        if not others:
            first = f"{reprlib.repr(word.cells[0])} has no tag"
            raise self.source.error(sample.rows[0][0], f"{first}: no column holds tags")
        if model and (best := max(_share_known(c, model.tagset) for c in others)) > 0.5:
            others = [c for c in others if _share_known(c, model.tagset) == best]
        filled = [column for column in others if column.filled]
        candidates = next(filter(None, [
            [column for column in filled if column.role == "entity"],
            [column for column in filled if column.role == "tag"],
            [column for column in filled if column.spells_spans],
            [column for column in filled if column.role == "chunk"],
            [column for column in filled if column.role == "pos"][:1],
            self._tag_like(others, word),
            filled[-1:],
            others[-1:],
        ]))  # fmt: skip
        if spelling := [column for column in candidates if column.spells_spans]:
            candidates = _outermost(spelling)
        elif not candidates[0].role and (word.index == 0 or self.settings.word_column):
            return candidates[-1]  # CoNLL's own convention
        if len(candidates) > 1 and sample.rows:
            rivals = " or ".join(str(column.index + 1) for column in candidates)
            raise self._doubt(
                word, candidates[-1], f"the tags may be in column {rivals}", "tag_column"
            )
        return candidates[0]

    def _tag_like(self, columns: Iterable[Column], word: Column) -> list[Column]:
        return [
            column
            for column in columns
            if column in self.sample.content and not (column.is_numeric or column.is_lemma_of(word))
        ]

    def _doubt(self, word: Column, tags: Column, cause: str, setting: str) -> ValueError:
        token = f"the word {reprlib.repr(word.cells[0])} with the tag {reprlib.repr(tags.cells[0])}"
        return self.source.error(
            self.sample.rows[0][0], f"this would be {token}, but {cause}", setting
        )


def _outermost(columns: list[Column]) -> list[Column]:
    """Of columns of IOB tags: entities rather than phrases, and not those nested in an earlier."""
    columns = [column for column in columns if "NP" not in column.labels] or columns[-1:]
    outer, *others = [column for column in columns if _count_marked(column)] or columns[-1:]
    n_marked = _count_marked(outer)
    return [outer, *(column for column in others if 2 * _count_marked(column) > n_marked)]


def _count_marked(column: Column) -> int:
    return sum(cell not in ("O", "o") for cell in column.cells)


def _first(*choices: list[Column]) -> Column:
    return next(filter(None, choices))[0]


def _has_entities(column: Column) -> bool:
    return column.spells_spans and bool(column.labels)


def _is_attribute(name: str, misc: Column) -> bool:
    return any(f"|{name}=" in f"|{cell}" for cell in misc.distinct)


def _unlettered(tags: Iterable[str]) -> set[str]:
    """Tags, but of those that spell spans only the types, which all schemes share."""
    return {parts.label if (parts := parts_of(tag)) else tag for tag in tags}


def _share_known(column: Column, tagset: frozenset[str]) -> float:
    found = _unlettered(column.filled) - {""}
    return len(found & _unlettered(tagset)) / len(found) if found else 0.0
