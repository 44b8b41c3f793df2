"""What a caller says of a file, and the record of how it is then read."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from ..storage import Source
from ..storage.table import ONE_COLUMN, Dialect
from ..tag.spans import parse_tag

ColumnName = int | str  # a number from 1, a name in the header, or an attribute of CoNLL-U's MISC

TAGGED_FORMATS = ("tagged", "conll", "csv", "conllu")
PLAIN_FORMATS = ("text", "lines", "tokens")
FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


class ModelFacts(NamedTuple):
    """The model that a file is read for."""

    tagset: frozenset[str]
    columns: tuple[str, ...]  # the names of its tags' columns, if they had any
    chosen: Mapping[str, Any]  # the `Reading.chosen` of its training text

    @property
    def n_columns(self) -> int:
        return max(len(self.columns), 1)

    def share_known(self, tags: Iterable[str]) -> float:
        """The share of some distinct tags that it has. IOB tags count by their types alone."""
        found = _unlettered(tags)
        return len(found & _unlettered(self.tagset)) / len(found) if found else 0.0

    def knows_commonest(self, cells: Iterable[str]) -> bool:
        """Whether it has a column's commonest tag, but for O and punctuation, which many have."""
        ranked = (tag for tag, _ in Counter(cells).most_common() if _unlettered([tag]))
        return bool(self.share_known(islice((x for x in ranked if re.search(r"[^\W_]", x)), 1)))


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
    def columns(self) -> list[ColumnName]:
        """All that are given."""
        return list(filter(None, [self.word_column, self.pos_column, *self.tag_column]))


@dataclass(frozen=True, eq=False)
class Reading:
    """How a file is read. Columns count from 0."""

    source: Source
    format: str
    pairs: bool = False  # whether tokens are (word, POS) pairs
    dialect: Dialect = ONE_COLUMN  # of the lines, or for "tagged" of the items
    width: int = 1
    header: tuple[str, ...] = ()
    header_line: int = 0  # its number: the lines before it are titles
    word: int = 0
    pos: int | None = None
    tags: tuple[int | str, ...] = ()  # one may be an attribute of MISC, or a column to be added
    names: tuple[str, ...] = ()  # of the tags' columns, if they have any
    counter: int | None = None  # the column that counts tokens
    marks: tuple[int, ...] = ()  # the columns that mark sentences, in place of blank lines
    chosen: Mapping[str, Any] = field(default_factory=dict)  # for a model to remember
    written_out: tuple[str, ...] = ()  # the attributes of MISC that the file gives as O too
    token_per_line: bool = False  # for "tagged"
    confidence: re.Pattern[str] | None = None  # for "tagged": what may follow an item's tags
    known_tags: frozenset[str] = frozenset()  # to tell tags from the rest of an item or a comment

    def __str__(self) -> str:
        if self.format == "tagged":
            return f"tagged, as word{self.dialect.delimiter}TAG"
        if self.format not in ("conll", "csv", "conllu"):
            return self.format
        parts = [f"words in column {self._title(self.word)}"]
        if self.pos is not None:
            parts.append(f"POS tags in {self._title(self.pos)}")
        parts.append(f"tags in {' and '.join(map(self._title, self.tags))}")
        if self.marks:
            parts.append(f"sentences marked in {' and '.join(map(self._title, self.marks))}")
        return f"{self.format}, with {', '.join(parts)}"

    def _title(self, column: int | str) -> str:
        if isinstance(column, str):
            return f"MISC ({column})"
        return f"{column + 1} ({self.header[column]})" if self.header else str(column + 1)


def _unlettered(tags: Iterable[str]) -> set[str]:
    return {parts.label if (parts := parse_tag(tag)) else tag for tag in tags} - {""}
