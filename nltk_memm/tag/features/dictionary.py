"""The tag dictionary: which tags each word has in the training text."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, repeat
from typing import NamedTuple

import numpy as np

from ...kernels import Array


class WordTags(NamedTuple):
    tags: tuple[Hashable, ...]  # the word's ambiguity class, in the order of the model's tags
    usual: Hashable  # the commonest of them


Entries = dict[str, WordTags]
UNKNOWN = WordTags((), ())

_LEAST_SHARE = 0.05  # of a word's old count, that a new tag needs


@dataclass(frozen=True)
class TagDictionary:
    entries: Entries  # the commonest words first
    counts: Array  # how often each word had each of its tags, in that order

    def admits(self, words: list[str], tags: list[Hashable]) -> list[bool]:
        """Which new tokens may count. A few must not change the class of a well-known word.

        All that a model has learnt of that class would no longer apply to the word.
        """
        counts = iter(self.counts.tolist())
        totals = {
            word: sum(islice(counts, len(entry.tags))) for word, entry in self.entries.items()
        }
        times = Counter(zip(words, tags))
        return [
            times[word, tag] >= _LEAST_SHARE * totals.get(word, 0) or tag in self.entries[word].tags
            for word, tag in zip(words, tags)
        ]


class TagCounts:
    """How often each word has each tag, among some tokens and in an `old` dictionary."""

    def __init__(
        self, words: list[str], targets: Array, tags: Sequence[Hashable], old: TagDictionary | None
    ) -> None:
        old = old or TagDictionary({}, np.empty(0))
        self._tags = tags
        word_numbers = dict(zip(dict.fromkeys(chain(old.entries, words)), count()))
        tag_numbers = dict(zip(tags, count()))
        self._words = np.fromiter(word_numbers, object, len(word_numbers))
        # A (word, tag) pair is numbered word * len(tags) + tag.
        old_pairs = [
            number * len(tags) + tag_numbers[tag]
            for number, entry in enumerate(old.entries.values())
            for tag in entry.tags
        ]
        pairs = np.fromiter(map(word_numbers.__getitem__, words), np.int64) * len(tags) + targets
        self._pairs, places = np.unique(
            np.append(pairs, np.array(old_pairs, np.int64)), return_inverse=True
        )
        self._token_pairs = places[: len(words)]
        amounts = np.append(np.ones(len(words)), old.counts)
        self._counts = np.bincount(places, amounts).astype(np.int64)
        self._entries = self._entries_of(self._pairs, self._counts)

    def dictionary(self) -> TagDictionary:
        words = self._pairs // len(self._tags)
        frequencies = np.bincount(words, self._counts)
        commonest = self._words[np.argsort(-frequencies, kind="stable")]
        counts = self._counts[np.argsort(-frequencies[words], kind="stable")]
        return TagDictionary({word: self._entries[word] for word in commonest}, counts)

    def without(self, tokens: Array) -> Entries:
        """The entries as they would be without the tokens in this mask."""
        removed = np.bincount(self._token_pairs[tokens], minlength=len(self._pairs))
        words = self._pairs // len(self._tags)
        is_touched = np.bincount(words, removed) > 0
        remains = is_touched[words] & (self._counts > removed)
        entries = self._entries.copy()
        entries.update(zip(self._words[is_touched], repeat(UNKNOWN)))
        entries.update(self._entries_of(self._pairs[remains], (self._counts - removed)[remains]))
        return entries

    def _entries_of(self, pairs: Array, counts: Array) -> Entries:
        """The entries of sorted pairs. A tie for the usual tag goes to the first."""
        words, tags = np.divmod(pairs, len(self._tags))
        firsts = np.flatnonzero(np.diff(words, prepend=-1))
        usual = tags[np.lexsort((-counts, words))[firsts]]
        entries = self._share(tags.tolist(), [*firsts.tolist(), len(tags)], usual.tolist())
        return dict(zip(self._words[words[firsts]], entries))

    def _share(self, tags: list[int], bounds: list[int], usual: list[int]) -> Iterator[WordTags]:
        """An entry for each word. Most words have one tag, and those share an object."""
        names = self._tags
        unambiguous = [WordTags((name,), name) for name in names]
        for first, stop, tag in zip(bounds, bounds[1:], usual):
            if stop - first == 1:
                yield unambiguous[tag]
            else:
                yield WordTags(tuple(map(names.__getitem__, tags[first:stop])), names[tag])
