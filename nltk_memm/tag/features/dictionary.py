"""Which tags each word has in the training text."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple


class Entry(NamedTuple):
    tags: tuple[Hashable, ...]  # the word's ambiguity class
    usual: Hashable


Lexicon = dict[str, Entry]
UNKNOWN = Entry((), ())


class WordCounts:
    """How often each word has each tag, from the (word, tag number) counts of a text's parts."""

    def __init__(
        self, parts: Sequence[Counter[tuple[str, int]]], labels: Sequence[Hashable]
    ) -> None:
        self._parts, self._labels = parts, labels
        self._counts: dict[str, dict[int, int]] = {}
        for part in parts:
            for (word, tag), count in part.items():
                counts = self._counts.setdefault(word, {})
                counts[tag] = counts.get(tag, 0) + count
        self._unambiguous = [Entry((label,), label) for label in labels]
        self.lexicon = {word: self._entry(counts) for word, counts in self._counts.items()}

    def held_out(self) -> Iterator[Lexicon]:
        """For each part, the lexicon of the others: training then meets unknown words too."""
        for part in self._parts:
            rest = {word: self._counts[word].copy() for word, _ in part}
            for (word, tag), count in part.items():
                rest[word][tag] -= count
                if not rest[word][tag]:
                    del rest[word][tag]
            yield self.lexicon | {word: self._entry(counts) for word, counts in rest.items()}

    def _entry(self, counts: dict[int, int]) -> Entry:
        if len(counts) <= 1:
            return self._unambiguous[next(iter(counts))] if counts else UNKNOWN
        usual = max(counts, key=counts.__getitem__)
        return Entry(tuple(self._labels[tag] for tag in sorted(counts)), self._labels[usual])
