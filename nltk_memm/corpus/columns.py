"""What a table's column holds, by its name and by its first cells."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import mean

from ..tag.spans import mark_spans, parse_tag

# What a name says of its column, once it is in lower case with spaces between its words.
# The first that fits decides, so "pos_tag" is a POS tag.
_ID = r"(id|idx|index|no|nr|num|number)"
_ROLES = {
    "sentence": rf"(\w+ )?(sent|sentence|utterance|utt|satz)s? ?{_ID}?",
    "document": rf"(doc|document|file|article|text|paragraph) ?{_ID}|doc|document",
    "number": rf"(?!tag|label|class)(\w+ )?({_ID}|position|offset|start|end|head)|unnamed \d+",
    "pos": r"(\w+ )?[ux]?pos( ?tags?)?( \w+)?|[cp]postag|part of speech|wortart",
    "chunk": r"(\w+ )?chunks?( \w+)?",
    "entity": r"(\w+ )?(ner|entity|entities|iob2?|bio|bioes|iobes|slots?)( \w+|tags?)?|ne( \w+)+",
    "tag": r"(\w+ )?(tag|label|class|category|annotation|target)s?( ids?)?|etiqueta|gold",
    "lemma": r"lemmas?|lemmata|stems?",
    "word": r"(word|token|tok|form|term)s? ?(form|text)?|surface( form)?|orth|wort|palabra|mot",
    "text": r"texts?",
}
_LONGEST_NAME = 40
_LONG_WORD = 24
_WORD_BREAK = re.compile(r" |\w[，。、；！？]")  # Chinese and Japanese have only punctuation
_ENOUGH_REPEATS = 50  # of words, to tell tags from noise
_EMPTY = frozenset(["", "_", "-", "*"])
_COUNT = re.compile(r"(\d{1,9})(\.0*)?")
NUMBER = re.compile(r"[-+]?\d+([-.,:]\d+)*([eE][-+]\d+)?")


def role_of(name: str) -> str | None:
    """What a column of this name holds, if the name is a usual one.

    >>> role_of("Sentence #"), role_of("nerTags"), role_of("Oslo")
    ('sentence', 'entity', None)
    """
    if len(name) > _LONGEST_NAME:
        return None
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = " ".join(re.findall(r"[^\W_]+", spaced))
    return next((role for role, usual in _ROLES.items() if re.fullmatch(usual, words)), None)


def count_in(cell: str) -> int | None:
    """The whole number in a cell, if any."""
    match = _COUNT.fullmatch(cell)
    return int(match[1]) if match else None


def is_unlike(cell: str, others: Collection[str]) -> bool:
    """Whether it is a word among numbers, among IOB tags, or among tags in the other case."""
    if not others or cell in others or not any(map(str.isalpha, cell)):
        return False
    if mark_spans(others):
        return not parse_tag(cell)
    text = "".join(others)
    in_one_case = [text.isupper(), text.islower()]
    is_same_case = in_one_case == [(text + cell).isupper(), (text + cell).islower()]
    return not is_same_case if any(in_one_case) else all(map(NUMBER.fullmatch, others))


def most(truths: Collection[object]) -> bool:
    """Whether more than half are true."""
    return 2 * sum(map(bool, truths)) > len(truths)


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table's first rows."""

    index: int
    name: str  # in lower case, or empty
    role: str | None
    cells: list[str]

    @cached_property
    def filled(self) -> set[str]:
        """Its distinct cells, but for those that only hold a place."""
        return set(self.cells) - _EMPTY

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.filled) and all(map(NUMBER.fullmatch, self.filled))

    @cached_property
    def is_sparse(self) -> bool:
        return most([cell in _EMPTY for cell in self.cells])

    @cached_property
    def is_prose(self) -> bool:
        """Whether most of its cells have several words."""
        return most(list(map(_WORD_BREAK.search, self.cells)))

    @cached_property
    def is_long(self) -> bool:
        """Whether most of its cells are longer than words usually are."""
        return most([len(cell) > _LONG_WORD for cell in self.cells])

    @cached_property
    def holds_confidences(self) -> bool:
        """Whether it holds probabilities, as `tag` writes them and a spreadsheet shortens them."""
        are_shares = all(re.fullmatch(r"0([.,]\d+)?|1([.,]0+)?", cell) for cell in self.filled)
        return are_shares and any(re.match(r"0[.,]0*[1-9]|1\.0000", cell) for cell in self.filled)

    @cached_property
    def spells_spans(self) -> bool:
        return mark_spans(self.filled) or self.filled in ({"O"}, {"o"})

    @cached_property
    def labels(self) -> set[str]:
        """The types of its spans, if it spells any."""
        tags = map(parse_tag, self.filled if self.spells_spans else ())
        return {parts.label for parts in tags if parts and parts.label}

    @cached_property
    def restarts(self) -> set[int]:
        """If it counts tokens, the rows at which it starts from 0 or 1. Else it only rises."""
        cells = map(count_in, self.cells if self.is_numeric else ())
        counts = [(row, n) for row, n in enumerate(cells) if n is not None]
        steps = [(row, before, n) for (_, before), (row, n) in pairwise(counts)]
        falls = {row: n for row, before, n in steps if n <= before}
        if set(falls.values()) not in (set(), {0}, {1}):
            return set()
        return {0, *falls} if any(n == before + 1 for _, before, n in steps) else set()

    @cached_property
    def changes(self) -> set[int]:
        """The rows at which a run of like cells starts. An empty cell continues a run."""
        filled = [(row, cell) for row, cell in enumerate(self.cells) if cell]
        return {0, *(row for (_, before), (row, cell) in pairwise(filled) if cell != before)}

    @cached_property
    def holds_ids(self) -> bool:
        """Whether it has runs of cells with digits, none of which comes again."""
        has_runs = 1 < len(self.changes) == len(self.filled) < len(self.cells)
        return has_runs and all(re.search(r"\d", cell) for cell in self.filled)

    def is_lemma_of(self, words: Column) -> bool:
        """Whether most of its cells start as their word does."""
        pairs = [(a, b) for a, b in zip(words.cells, self.cells) if len(a) > 2 and a.isalpha()]
        return most([a[:3].lower() == b[:3].lower() for a, b in pairs])

    def is_unrelated_to(self, words: Column) -> bool:
        """Whether a word that comes again has the same cell hardly more often than by chance."""
        latest, repeats = dict[str, str](), []
        for word, cell in zip(words.cells, self.cells):
            repeats += [latest[word] == cell] if word in latest else []
            latest[word] = cell
        chance = sum((n / len(self.cells)) ** 2 for n in Counter(self.cells).values())
        return len(repeats) >= _ENOUGH_REPEATS and mean(repeats) - chance < (1 - chance) / 4

    def is_nested_in(self, outer: Column) -> bool:
        """Whether it marks only some of the tokens that another column of IOB tags marks."""
        ours, theirs = ({n for n, x in enumerate(c.cells) if x not in "Oo"} for c in (self, outer))
        return ours < theirs
