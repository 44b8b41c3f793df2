"""What a caller says of a file, and what a model knows that helps to read one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..tag.spans import parse_tag
from .headers import role_of

ColumnName = int | str  # a number from 1, a name in the header, or an attribute of CoNLL-U's MISC

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


class ModelFacts(NamedTuple):
    """The model that a file is read for."""

    tagset: frozenset[str]
    columns: tuple[str, ...]  # the names of its tags' columns, if they had any
    chosen: Mapping[str, Any]  # the `Choice.chosen` of its training text

    @property
    def n_columns(self) -> int:
        return max(len(self.columns), 1)

    def share_known(self, tags: Iterable[str]) -> float:
        """The share of some distinct tags that it has. IOB tags count by their types alone."""
        found = _unlettered(tags)
        return len(found & _unlettered(self.tagset)) / len(found) if found else 0.0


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
        """Names that show a row to be the header. A model's usual ones may as well be words."""
        columns = [self.word_column, self.pos_column, *self.tag_column]
        if model := self.model:
            remembered = [model.chosen.get("word"), model.chosen.get("pos"), *model.columns]
            columns += [name for name in remembered if not role_of(str(name))]
        return {name.lower() for name in columns if isinstance(name, str)} - set(FIELDS)


def _unlettered(tags: Iterable[str]) -> set[str]:
    return {parts.label if (parts := parse_tag(tag)) else tag for tag in tags} - {""}
