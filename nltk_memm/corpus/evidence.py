"""What the first rows of a table show: its header, and what kind of thing each column holds."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from ..tag.spans import mark_spans, parts_of
from .tables import SPACES, TITLE_ROWS, Dialect

DOCUMENT_START = "-DOCSTART-"

# What a header's name says of its column, once it is in lower case with spaces between its words.
# The first that fits decides, so "pos_tag" is a POS tag.
_ID = r"(id|idx|index|no|nr|num|number)"
_ROLES = {
    "sentence": rf"(\w+ )?(sent|sentence|utterance|utt|satz|seq|sequence)s? ?{_ID}?",
    "document": rf"(doc|document|file|article|text|paragraph) ?{_ID}|doc|document",
    "number": rf"(?!tag|label|class)(\w+ )?({_ID}|position|offset|start|end|head)|unnamed \d+",
    "pos": r"(\w+ )?[ux]?pos ?(tag)?s?( \w+)?|[cp]postag|part of speech|wortart",
    "chunk": r"(\w+ )?chunks?( \w+)?",
    "entity": r"(\w+ )?(ner|entity|entities|iob2?|bio|bioes|iobes|slots?)( \w+|tags?)?|ne( \w+)+",
    "tag": r"(\w+ )?(tag|label|class|category|annotation|target)s?( ids?)?|etiqueta|gold",
    "lemma": r"lemmas?|lemmata|stems?",
    "word": r"(word|token|tok|form|term)s? ?(form|text)?|surface( form)?|orth|wort|palabra|mot",
    "text": r"texts?",
}
_NUMBER = re.compile(r"[-+]?\d+([-.,:]\d+)*([eE][-+]\d+)?")
_COUNT = re.compile(r"(\d{1,9})(\.0*)?")
_COMMENT = re.compile(r"""\s*"?#([\s#]\s*\S|"?[,;\t]|.*=|(begin|end) document)""")
_EMPTY = frozenset(["", "_", "-", "*"])


def role_of(name: str) -> str | None:
    """What a column of this name holds, if the name is a usual one."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if len(name) > 40:
        return None
    return next((role for role, usual in _ROLES.items() if re.fullmatch(usual, words)), None)


def count_in(cell: str) -> int | None:
    """The whole number in a cell, if any."""
    match = _COUNT.fullmatch(cell)
    return int(match[1]) if match else None


def may_be_comment(record: str) -> bool:
    """Whether it starts as a comment does. The token "#" does too, but a hashtag does not."""
    return bool(_COMMENT.match(record))


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a sample."""

    index: int
    name: str  # in lower case, or empty
    role: str | None
    blocks: list[list[str]]  # its cells, divided at the blank lines

    @cached_property
    def cells(self) -> list[str]:
        return [cell for block in self.blocks for cell in block]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells)

    @cached_property
    def filled(self) -> set[str]:
        """Its distinct cells, but for those that only hold a place."""
        return self.distinct - _EMPTY

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds numbers, though a spreadsheet may have spoilt a few."""
        cells = [cell for cell in self.cells if cell not in _EMPTY]
        return 4 * sum(map(bool, map(_NUMBER.fullmatch, cells))) > 3 * len(cells)

    @cached_property
    def restarts(self) -> set[int] | None:
        """If it counts tokens, the rows at which the count starts, from 0 or 1."""
        if not self.is_numeric:
            return None
        counts = [(row, n) for row, n in enumerate(map(count_in, self.cells)) if n is not None]
        n_onward, restarts = 0, {0}
        for (_, before), (row, count) in pairwise(counts):
            n_onward += count == before + 1
            if count <= min(before, 1):
                restarts.add(row)
        n_steps = len(counts) - len(restarts)
        return restarts if n_onward > len(restarts) / 2 and n_onward >= 0.75 * n_steps else None

    @cached_property
    def runs(self) -> list[str]:
        """One cell of each run of like cells. An empty cell continues a run."""
        return [cell for cell, _ in groupby(filter(None, self.cells))]

    @cached_property
    def spells_spans(self) -> bool:
        return mark_spans(self.filled) or self.distinct in ({"O"}, {"o"})

    @cached_property
    def labels(self) -> set[str]:
        """The types of its spans."""
        return {parts.label for parts in map(parts_of, self.filled) if parts and parts.label}

    @cached_property
    def is_sparse(self) -> bool:
        """Whether most of its cells say nothing."""
        return 2 * sum(map(_EMPTY.__contains__, self.cells)) > len(self.cells)

    @cached_property
    def is_prose(self) -> bool:
        """Whether its cells are texts: most have spaces, or are longer than words are."""
        n_texts = sum(" " in cell or len(cell) > 24 for cell in self.runs)
        return 2 * n_texts > len(self.cells) and not self.is_numeric

    def varies_in_sentences(self, starts: Collection[int]) -> bool:
        """Whether it changes at a row that starts no sentence, as the name of a source does not."""
        changes = (n for n, (a, b) in enumerate(pairwise(self.cells), 1) if a != b)
        return any(n not in starts for n in changes)

    def is_lemma_of(self, words: "Column") -> bool:
        """Whether most of its cells start as their word does."""
        pairs = [(a, b) for a, b in zip(words.cells, self.cells) if len(a) > 2 and a.isalpha()]
        return 2 * sum(a[:3].lower() == b[:3].lower() for a, b in pairs) > len(pairs) > 0

    def stands_apart(self, cell: str) -> bool:
        """Whether a cell is of another kind than all of these, as a column's name is."""
        if not any(map(str.isalpha, cell)) or cell in self.distinct:
            return False
        if self.is_numeric or self.spells_spans:
            return self.is_numeric or not parts_of(cell)
        text = "".join(self.distinct)
        in_one_case = text.isupper() or text.islower()
        has_tags = len(self.cells) >= 2 * len(self.distinct)
        return has_tags and in_one_case and not ((text + cell).isupper() or (text + cell).islower())


@dataclass(frozen=True)
class Sample:
    """The first rows of a table, without its comments."""

    dialect: Dialect
    header: list[str]  # empty if there is none
    header_line: int  # its number, or 0
    rows: list[tuple[int, list[str]]]  # the line number and cells of each that fits the dialect
    breaks: frozenset[int]  # the rows that follow a blank line, and the first
    n_misfits: int

    @classmethod
    def of(cls, raw_lines: list[str], dialect: Dialect, names: Collection[str] = ()) -> "Sample":
        """Find the header, if there is one, and take the rows below it.

        :param names: names of columns, in lower case, that the caller expects it to have.
        """
        records = list(dialect.records(raw_lines))
        top = [(number, record) for number, record in records if not dialect.is_blank(record)]
        for number, record in top[:TITLE_ROWS]:
            cells = _header_cells(record, dialect)
            if cells and (_is_header(cells, names) or record.startswith("# global.columns")):
                return cls._below(records, dialect, cells, number)
        whole = cls._below(records, dialect, [], 0)
        if len(whole.rows) > 1:
            number, cells = whole.rows[0]
            below = cls._below(records, dialect, cells, number)
            apart = [c for c in below.columns if c.stands_apart(cells[c.index])]
            is_named = any(map(role_of, cells)) or (below.counter in apart and len(apart) > 1)
            if apart and is_named:
                return below
        return whole

    @classmethod
    def _below(
        cls, records: list[tuple[int, str]], dialect: Dialect, header: list[str], header_line: int
    ) -> "Sample":
        rows: list[tuple[int, list[str]]] = []
        breaks, n_misfits = {0}, 0
        for number, record in records:
            if dialect.is_blank(record) or DOCUMENT_START in record:
                breaks.add(len(rows))
            elif number > header_line and not may_be_comment(record):
                cells = [cell.strip() for cell in dialect.cells(record)]
                if len(cells) > dialect.width and dialect.delimiter == "\t":
                    del cells[dialect.width :]
                if len(cells) != dialect.width:
                    n_misfits += 1
                elif cells != header:
                    rows.append((number, cells))
        return cls(dialect, header, header_line, rows, frozenset(breaks - {len(rows)}), n_misfits)

    @cached_property
    def columns(self) -> list[Column]:
        bounds = [*sorted(self.breaks), len(self.rows)]
        blocks = [[cells for _, cells in self.rows[a:b]] for a, b in pairwise(bounds)]
        return [
            Column(index, name.lower(), role_of(name), [[r[index] for r in b] for b in blocks])
            for index, name in enumerate(self.header or [""] * self.dialect.width)
        ]

    @cached_property
    def counter(self) -> Column | None:
        """The column that counts each sentence's tokens, or else the file's."""
        counters = [
            column
            for column in self.columns[: len(self.columns) - (not self.header)]
            if column.restarts and column.role in (None, "number", "pos", "word")
        ]
        return max(counters, key=lambda column: len(column.restarts or ()), default=None)

    @cached_property
    def marks(self) -> list[Column]:
        """The columns that change where a sentence starts, if blank lines do not show that."""
        return [column for column in self.columns if self._marks_sentences(column)]

    @cached_property
    def starts(self) -> set[int]:
        """The rows that start a sentence."""
        starts = set(self.breaks)
        for column in self.marks:
            changes = {n for n, (a, b) in enumerate(pairwise(column.cells), 1) if b and a != b}
            starts |= (column.restarts or set()) if column is self.counter else changes
        return starts

    @cached_property
    def content(self) -> list[Column]:
        """The columns that may hold words or tags, rather than keep track of them."""
        has_long_sentence = len(self.starts) < len(self.rows)
        return [
            column
            for column in self.columns
            if column not in (self.counter, *self.marks)
            and column.role not in ("document", "number")
            and not column.is_sparse
            and (
                column.spells_spans
                or column.varies_in_sentences(self.starts)
                or not has_long_sentence
            )
        ]

    def holds_texts(self) -> bool:
        """Whether each row is a text with its label, rather than a token."""
        if self.dialect.delimiter == SPACES or any(
            c.labels for c in self.columns if c.spells_spans
        ):
            return False
        worded = [column for column in self.columns if column.filled and not column.is_numeric]
        named = [column for column in worded if column.role in ("word", "text")]
        if len(self.starts) > max(1, len(self.rows) // 100):  # it has sentences
            candidates = named or [column for column in worded if column in self.content][:1]
            return any(column.is_prose for column in candidates) or self._has_texts(worded, named)
        # No running text goes on for a hundred tokens with hardly a word repeated.
        all_new = any(len(c.distinct) > max(100, 0.95 * len(c.cells)) for c in named or worded[:1])
        return all_new or any(column.is_prose or column.role == "text" for column in worded)

    def _has_texts(self, worded: list[Column], named: list[Column]) -> bool:
        """Among blank lines, whether a column's cells are far longer than any tag with spaces."""
        sizes = (sum(cell.count(" ") for cell in column.runs) for column in worded)
        return not named and max(sizes, default=0) > 4 * len(self.rows)

    def _marks_sentences(self, column: Column) -> bool:
        if column is self.counter:
            restarts = column.restarts or set()
            return len(restarts) > len(self.breaks) / 2 and restarts != self.breaks
        runs = column.runs
        if column.role == "sentence":
            return len(self.breaks) <= len(runs) and (
                len(runs) < len(self.rows) or column.is_numeric
            )
        if column.role not in (None, "document", "number") or len(self.columns) < 3:
            return False
        are_ids = len(set(runs)) == len(runs) and all(re.search(r"\d", run) for run in runs)
        return (are_ids or column.role == "document") and len(self.breaks) < len(runs) <= len(
            self.rows
        ) / 2


def _header_cells(record: str, dialect: Dialect) -> list[str]:
    """The names in a line that may be a header, also in a comment; or none if it does not fit."""
    uncommented = re.sub(r"^# ?(global\.columns *=|columns:)? *", "", record)
    for cells in (dialect.cells(record), dialect.cells(uncommented), uncommented.split()):
        if len(cells) == dialect.width and "=" not in "".join(cells):
            return [cell.strip() for cell in cells]
    return []


def _is_header(cells: list[str], names: Collection[str]) -> bool:
    if any(cell.lower() in names for cell in cells):
        return True
    roles = Counter(filter(None, map(role_of, cells)))
    return len(roles) > 1 and not any(
        (len(cell) > 1 and parts_of(cell)) or cell == "O" for cell in cells
    )
