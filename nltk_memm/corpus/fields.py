"""Which of CoNLL-U's columns a model's tags belong in. They replace others, so none is guessed."""

from dataclasses import replace

from ..storage import NeedsSetting
from ..tag.spans import mark_spans, parse_tag
from .choice import Choice, Chooser
from .evidence import Column
from .settings import FIELDS, ColumnName, ModelFacts

UPOS_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
}  # fmt: skip


def choose_fields(chooser: Chooser) -> Choice:
    """A name that is no column's is an attribute of MISC, or without MISC a column to add."""
    fields = {column.name: column for column in chooser.sample.columns}
    places: list[int | str] = []
    names, n_columns = [], len(chooser.sample.columns)
    for name in _wanted(chooser, fields):
        if isinstance(name, int) or name.lower() in fields or _is_missing(name, chooser, fields):
            column = chooser.column(name, "tag_column")
            places.append(column.index)
            names.append(column.name)
        else:
            places.append(name if "misc" in fields else n_columns)
            names.append(name)
            n_columns += 1
    written_out = tuple({name for name, value in _attributes(fields) if value == "O"})
    return replace(chooser.choice(places, names), written_out=written_out)


def _wanted(chooser: Chooser, fields: dict[str, Column]) -> list[ColumnName]:
    settings = chooser.settings
    if settings.tag_column:
        return list(settings.tag_column)
    if settings.model:
        if names := _fields_for(settings.model, fields, settings.needs_tags):
            return list(names)
        some = ", ".join(sorted(settings.model.tagset)[:3])
        cause = f"the model's tags, such as {some}, are neither UPOS nor this file's XPOS"
        raise NeedsSetting(f"{chooser.source}: {cause}", "tag_column")
    if not settings.needs_tags:
        return []
    if tuple(fields) != FIELDS:
        return [column.name for column in chooser.tags()]
    entities = [column for column in fields.values() if column.spells_spans and column.labels]
    usual = [fields["upos"], *entities, fields["xpos"]]
    return [next((column.name for column in usual if column.filled), "upos")]


def _fields_for(model: ModelFacts, fields: dict[str, Column], needs_tags: bool) -> tuple[str, ...]:
    known = {*fields, *FIELDS, *model.chosen.get("attributes", ())}
    if model.columns and known.issuperset(model.columns):
        return model.columns
    if model.n_columns > 1:
        return ()
    if mark_spans(model.tagset):
        own = "Chunk" if model.share_known(["B-NP"]) else "NER"
        found = _place_of_entities(model, fields) if needs_tags else None
        return (found or own,)
    if model.tagset <= UPOS_TAGS:
        return ("upos",)
    if "xpos" in fields and model.share_known(fields["xpos"].filled) > 0.5:
        return ("xpos",)
    if "upos" in fields and model.share_known(fields["upos"].filled) == 1:
        return ("upos",)
    return ()


def _place_of_entities(model: ModelFacts, fields: dict[str, Column]) -> str | None:
    """Where the file has tags of the model's types, if it has."""
    for name, column in fields.items():
        if name not in FIELDS and column.spells_spans and model.share_known(column.filled):
            return name
    for name, value in _attributes(fields):
        if parse_tag(value) and model.share_known([value]):
            return name
    return None


def _attributes(fields: dict[str, Column]) -> list[tuple[str, str]]:
    cells = fields["misc"].distinct if "misc" in fields else ()
    parts = (attribute.partition("=") for cell in cells for attribute in cell.split("|"))
    return sorted((name, value) for name, _, value in parts)


def _is_missing(name: str, chooser: Chooser, fields: dict[str, Column]) -> bool:
    return chooser.settings.needs_tags and name not in dict(_attributes(fields))
