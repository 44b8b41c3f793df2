"""Which row of a table is its header, and which columns hold the texts and the labels.

docs/texts.md lists the same rules, in the same order.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..storage import NeedsSetting, Source
from ..storage.header import is_numbering, stands_out
from .reading import ColumnName

# What headers call the two columns. The first name of each wins over the others.
_TEXT_NAMES = (
    *("text", "texts", "sentence", "review", "document", "body", "content", "message"),
    *("comment", "tweet", "description", "question", "utterance", "context"),
)
_LABEL_NAMES = (
    *("label", "labels", "class", "category", "sentiment", "topic", "intent", "target"),
    *("sense", "polarity"),
)
_ID_NAME = re.compile(r"|id|idx|index|.*[ _]id|unnamed: \d+")


class Wanted(NamedTuple):
    """What is known of a file's texts and labels beforehand."""

    text_column: Sequence[ColumnName] = ()
    label_column: ColumnName | None = None
    usual: Sequence[str] = ()  # a model's columns in training: the texts', then the label's
    needs_labels: bool = True
    format: str | None = None

    @property
    def given(self) -> list[ColumnName]:
        """The columns that the user named."""
        return [name for name in [*self.text_column, self.label_column] if name]

    def is_name(self, cell: str) -> bool:
        """Whether a header may call the texts or the labels so."""
        names = [*_TEXT_NAMES, *_LABEL_NAMES, *self.usual, *self.given]
        return any(_same(name, cell) for name in names)

    def is_named_by(self, cells: Sequence[str]) -> bool:
        """Whether a row has a name that the user gave, or two known ones."""
        is_given = any(_same(name, cell) for name in self.given for cell in cells)
        return is_given or sum(map(self.is_name, cells)) > 1


class Column(NamedTuple):
    """One of a table's columns, or a key of JSON objects."""

    key: Any  # finds its cell in a row
    name: str  # without a header, its place: "2 of 3"
    cells: Sequence[str]  # the first ones
    is_named: bool = True

    @property
    def is_ignored(self) -> bool:
        """Whether it holds ids, or has neither a name nor a value."""
        if self.is_named:
            name = self.name.lower()
            return bool(_ID_NAME.fullmatch(name)) and name[:-3] not in _LABEL_NAMES  # class_id
        if not any(self.cells):
            return True
        return all(map(str.isdecimal, self.cells)) and len(set(self.cells)) == len(self.cells) > 2


def is_header(cells: list[str], rows: list[list[str]], wanted: Wanted) -> bool:
    """Whether one of a table's first `rows` names its columns."""
    others = [row for row in rows if len(row) == len(cells) and row != cells]
    columns = [[row[i].strip() for row in others] for i in range(len(cells))]
    names = [cell.strip() for cell in cells]
    recurs = any(name and _same(name, cell) for name, col in zip(names, columns) for cell in col)
    if wanted.is_named_by(names):
        return cells == rows[0] or not recurs
    is_first = cells == next((row for row in rows if all(row[1:])), None)
    if not is_first or len(cells) != len(rows[-1]):
        return False
    if is_numbering(names):
        return True
    return not recurs and (_has_apt_name(names, columns, wanted) or _stands_out(names, columns))


def _has_apt_name(names: list[str], columns: list[list[str]], wanted: Wanted) -> bool:
    """A label may be a usual name for texts, as "question" is. Its column has the fewest words."""
    sizes = list(map(_n_words, columns))
    return any(
        wanted.is_name(name) and not (name.lower() in _TEXT_NAMES and size < min(rest, default=0))
        for i, (name, size) in enumerate(zip(names, sizes))
        for rest in [sizes[:i] + sizes[i + 1 :]]
    )


def _stands_out(names: list[str], columns: list[list[str]]) -> bool:
    """How a cell is capitalised is evidence only among single words."""
    are_words = all(" " not in name for name in names)
    return any(
        stands_out(name, below) and (are_words or not any(map(str.isalpha, "".join(below))))
        for place, (name, below) in enumerate(zip(names, columns))
        if (name or not place) and " " not in "".join(below)
    )


def choose(
    source: Source, columns: list[Column], wanted: Wanted
) -> tuple[list[Column], Column | None]:
    """The texts' columns and the label's: as given, as in training, by name, or by shape."""

    def doubt(cause: str, setting: str) -> NeedsSetting:
        if columns[0].is_named:
            found = f"it has {', '.join(column.name for column in columns)}"
        else:
            found = f"its first row is {', '.join(repr(c.cells[0][:30]) for c in columns)}"
        return NeedsSetting(f"{source}: {cause} ({found})", setting)

    def find(name: ColumnName, setting: str) -> Column:
        for number, column in enumerate(columns, 1):
            if name == number or _same(str(name), column.name):
                return column
        raise doubt(f"there is no column {name}", setting)

    def left() -> list[Column]:
        return [c for c in columns if c not in texts and c is not label and not c.is_ignored]

    texts = [find(name, "text_column") for name in wanted.text_column]
    label = find(wanted.label_column, "label_column") if wanted.label_column else None
    usual_texts, usual_label = wanted.usual[:-1], wanted.usual[-1:]
    free = [column for column in columns if column is not label]
    if not texts and any(_named(free, [name]) for name in usual_texts):
        texts = [find(name, "text_column") for name in usual_texts]
    texts = texts or _named(free, _TEXT_NAMES[:1], _TEXT_NAMES)
    if not label:
        free = [column for column in columns if column not in texts]
        label = next(iter(_named(free, usual_label, _LABEL_NAMES[:1], _LABEL_NAMES)), None)
    if not texts and len(left()) == 1:
        texts = left()
    elif not texts and not label and len(left()) == 2 and len(usual_texts) < 2:
        texts = _wordier(*left())
    if not texts:
        raise doubt("it is not clear which column has the texts", "text_column")
    if not wanted.needs_labels:
        return texts, None
    if not label and not left():
        cause = f"{source} has no column of labels beside its texts"
        raise NeedsSetting(f"{cause}; if another mark divides its cells,", "delimiter")
    if label in texts or (not label and len(left()) > 1):
        raise doubt("it is not clear which column has the labels", "label_column")
    return texts, label or left()[0]


def _named(columns: list[Column], *choices: Sequence[str]) -> list[Column]:
    """The column that alone has one of some names, trying each choice of names in turn."""
    for names in choices:
        found = [column for column in columns if any(_same(name, column.name) for name in names)]
        if len(found) == 1:
            return found
    return []


def _wordier(first: Column, second: Column) -> list[Column]:
    lead = _n_words(first.cells) - _n_words(second.cells)
    return [first if lead > 0 else second] if lead else []


def _n_words(cells: Sequence[str]) -> int:
    """Repeated cells count once, so texts of one word still have more than their labels."""
    return sum(len(cell.split()) for cell in set(cells))


def _same(name: ColumnName, cell: str) -> bool:
    return isinstance(name, str) and name.lower() == cell.strip().lower()
