"""What the first rows of a table show: what each column holds, and where sentences start."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from ..tag.spans import mark_spans, parse_tag
from .headers import header_in, role_of
from .tables import SPACES, TITLE_ROWS, Dialect

DOCUMENT_START = "-DOCSTART-"

_NUMBER = re.compile(r"[-+]?\d+([-.,:]\d+)*([eE][-+]\d+)?")
_COUNT = re.compile(r"(\d{1,9})(\.0*)?")
_COMMENT = re.compile(r"""\s*"?#([\s#]\s*\S|"?[,;\t]|.*=|(begin|end) document)""")
_ENOUGH_REPEATS = 50  # of words, to tell tags from noise
_EMPTY = frozenset(["", "_", "-", "*"])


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
    cells: list[str]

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
    def holds_confidences(self) -> bool:
        """Whether it holds probabilities, as `tag` writes them and a spreadsheet shortens them."""
        are_shares = all(re.fullmatch(r"0([.,]\d+)?|1([.,]0+)?", cell) for cell in self.filled)
        return are_shares and any(re.match(r"0[.,]0*[1-9]|1\.0000", cell) for cell in self.filled)

    @cached_property
    def restarts(self) -> set[int]:
        """The rows at which it starts to count tokens, from 0 or 1; none if it is no counter."""
        if not self.is_numeric:
            return set()
        counts = [(row, n) for row, n in enumerate(map(count_in, self.cells)) if n is not None]
        n_onward, restarts = 0, {0}
        for (_, before), (row, count) in pairwise(counts):
            n_onward += count == before + 1
            if count <= min(before, 1):
                restarts.add(row)
        n_steps = len(self.cells) - len(restarts)
        return restarts if n_onward > len(restarts) / 2 and n_onward >= 0.75 * n_steps else set()

    @cached_property
    def runs(self) -> list[str]:
        """One cell of each run of like cells. An empty cell continues a run."""
        return [cell for cell, _ in groupby(filter(None, self.cells))]

    @cached_property
    def run_starts(self) -> set[int]:
        """The rows at which those runs start."""
        filled = [(row, cell) for row, cell in enumerate(self.cells) if cell]
        return {0, *(row for (_, before), (row, cell) in pairwise(filled) if cell != before)}

    @cached_property
    def spells_spans(self) -> bool:
        return mark_spans(self.filled) or self.distinct in ({"O"}, {"o"})

    @cached_property
    def labels(self) -> set[str]:
        """The types of its spans."""
        return {parts.label for parts in map(parse_tag, self.filled) if parts and parts.label}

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

    def is_unrelated_to(self, words: "Column") -> bool:
        """Whether a word that comes again has the same cell hardly more often than by chance."""
        latest: dict[str, str] = {}
        n_repeats = n_same = 0
        for word, cell in zip(words.cells, self.cells):
            n_repeats += word in latest
            n_same += latest.get(word) == cell
            latest[word] = cell
        if n_repeats < _ENOUGH_REPEATS:
            return False
        chance = sum((n / len(self.cells)) ** 2 for n in Counter(self.cells).values())
        return n_same / n_repeats - chance < (1 - chance) / 4

    def stands_apart(self, cell: str) -> bool:
        """Whether a cell is of another kind than all of these, as a column's name is."""
        if not any(map(str.isalpha, cell)) or cell in self.distinct:
            return False
        if self.is_numeric:
            return True
        if self.spells_spans:
            return not parse_tag(cell)
        text = "".join(self.distinct)
        in_one_case = text.isupper() or text.islower()
        has_tags = len(self.cells) >= 2 * len(self.distinct) > 0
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
            if header := header_in(record, dialect, names):
                below = cls._below(records, dialect, header, number)
                # Further down, a token's row may look like one, if "label" is among the tags.
                tags = (column for column in below.columns if column.role in ("tag", "entity"))
                if number == top[0][0] or all(header[c.index] not in c.distinct for c in tags):
                    return below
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
        return [
            Column(index, name.lower(), role_of(name), [cells[index] for _, cells in self.rows])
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
        return max(counters, key=lambda column: len(column.restarts), default=None)

    @cached_property
    def marks(self) -> list[Column]:
        """The columns that change where a sentence starts, if blank lines do not show that."""
        return [column for column in self.columns if self._marks_sentences(column)]

    @cached_property
    def starts(self) -> set[int]:
        """The rows that start a sentence."""
        starts = set(self.breaks)
        for column in self.marks:
            starts |= column.restarts if column is self.counter else column.run_starts
        return starts

    @cached_property
    def content(self) -> list[Column]:
        """The columns that may hold words or tags, rather than keep track of them."""
        has_long_sentence = len(self.starts) < len(self.rows)
        return [
            column
            for column in self.columns
            if not self.keeps_track(column)
            and column.role not in ("document", "number")
            and not column.is_sparse
            and (
                column.spells_spans
                or column.varies_in_sentences(self.starts)
                or not has_long_sentence
            )
        ]

    def keeps_track(self, column: Column) -> bool:
        """Whether it counts the tokens or marks the sentences."""
        return column is self.counter or column in self.marks

    def holds_texts(self) -> bool:
        """Whether each row is a text with its label, rather than a token."""
        has_entities = any(column.spells_spans and column.labels for column in self.columns)
        if has_entities or self.dialect.delimiter == SPACES:
            return False
        worded = [column for column in self.columns if column.filled and not column.is_numeric]
        named = [column for column in worded if column.role in ("word", "text")]
        words = named or [column for column in worded if column in self.content][:1]
        if any(column.is_prose for column in words):
            return True
        if len(self.starts) > max(1, len(self.rows) // 100):  # it seems to have sentences
            # Tags may have a few spaces, but not so many.
            n_spaces = (sum(cell.count(" ") for cell in column.runs) for column in worded)
            return not named and max(n_spaces, default=0) > 4 * len(self.rows)
        # No running text goes on for a hundred tokens with hardly a word repeated.
        all_new = any(len(column.distinct) > max(100, 0.95 * len(self.rows)) for column in words)
        return all_new or any(column.is_prose or column.role == "text" for column in worded)

    def _marks_sentences(self, column: Column) -> bool:
        """Marks overrule the blank lines if they disagree, and divide about as finely or more."""
        if column is self.counter:
            return column.restarts != self.breaks and len(column.restarts) > len(self.breaks) / 2
        runs, n_rows = column.runs, len(self.rows)
        if column.role == "sentence":
            holds_texts = not column.is_numeric and len(runs) > n_rows * 2 / 3
            disagrees = column.run_starts != self.breaks
            return disagrees and len(runs) >= len(self.breaks) and not holds_texts
        if column.role not in (None, "document", "number") or len(self.columns) < 3:
            return False
        are_ids = len(set(runs)) == len(runs) and all(re.search(r"\d", run) for run in runs)
        return (are_ids or column.role == "document") and len(self.breaks) < len(runs) <= n_rows / 2
