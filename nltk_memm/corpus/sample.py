"""What a table's first rows show: its header, where its sentences start, and its kind."""

import re
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from ..storage import Source
from ..storage.table import TITLE_ROWS, Dialect, Row
from ..tag.spans import parse_tag
from .columns import Column, is_unlike, role_of
from .conll import DOCUMENT_START, SPACES, TABS, may_be_comment, rows_in
from .reading import FIELDS, Settings


class Sample:
    """A file's first rows in one dialect, without their comments: the header and the sentences."""

    def __init__(
        self, source: Source, settings: Settings, dialect: Dialect, names: list[str] | None = None
    ) -> None:
        self.source, self.settings, self.dialect = source, settings, dialect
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


def _is_data(cell: str) -> bool:
    return cell in ("O", "_") or cell.isdigit() or (len(cell) > 1 and bool(parse_tag(cell)))
