"""The tag dictionary: which tags each word has in the training text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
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


NO_WORDS = TagDictionary({}, np.empty(0, np.int64))


def numbered(words: Iterable[str]) -> tuple[Array, list[str]]:
    """The number of each word among the distinct ones, and those in the order that they come."""
    numbers = defaultdict[str, int](count().__next__)
    return np.fromiter(map(numbers.__getitem__, words), np.int64), list(numbers)


class TagCounts:
    """How often each word has each tag, among some tokens and in an `old` dictionary.

    A few tokens do not give a well-known word a new tag: all that a model has learnt of the word's
    class would no longer apply to it.
    """

    def __init__(
        self, words: list[str], targets: Array, tags: Sequence[Hashable], old: TagDictionary
    ) -> None:
        self._tags = tags
        numbers, distinct = numbered(chain(old.entries, words))
        tag_numbers = dict(zip(tags, count()))
        self._words = np.fromiter(distinct, object, len(distinct))
        # A (word, tag) pair is numbered word * len(tags) + tag.
        old_pairs = [
            number * len(tags) + tag_numbers[tag]
            for number, entry in enumerate(old.entries.values())
            for tag in entry.tags
        ]
        pairs = numbers[len(old.entries) :] * len(tags) + targets
        self._pairs, places = np.unique(
            np.append(pairs, np.array(old_pairs, np.int64)), return_inverse=True
        )
        self._token_pairs, old_places = np.split(places, [len(words)])
        new_counts = np.bincount(self._token_pairs, minlength=len(self._pairs))
        old_counts = np.zeros_like(new_counts)
        old_counts[old_places] = old.counts
        self._pair_words = self._pairs // len(tags)
        old_totals = np.bincount(self._pair_words, old_counts)[self._pair_words]
        is_admitted = (old_counts > 0) | (new_counts >= _LEAST_SHARE * old_totals)
        self._counts = (old_counts + new_counts) * is_admitted
        self._entries = self._entries_of(self._counts)

    def dictionary(self) -> TagDictionary:
        frequencies = np.bincount(self._pair_words, self._counts)
        commonest = self._words[np.argsort(-frequencies, kind="stable")]
        counts = self._counts[np.argsort(-frequencies[self._pair_words], kind="stable")]
        return TagDictionary({word: self._entries[word] for word in commonest}, counts[counts > 0])

    def without(self, tokens: Array) -> Entries:
        """The entries as they would be without the tokens in this mask."""
        removed = np.bincount(self._token_pairs[tokens], minlength=len(self._pairs))
        is_touched = np.bincount(self._pair_words, removed) > 0
        entries = self._entries.copy()
        entries.update(zip(self._words[is_touched], repeat(UNKNOWN)))
        entries.update(self._entries_of((self._counts - removed) * is_touched[self._pair_words]))
        return entries

    def _entries_of(self, counts: Array) -> Entries:
        """The entries of the pairs that have a count. A tie for the usual tag goes to the first."""
        words, tags = np.divmod(self._pairs[counts > 0], len(self._tags))
        counts = counts[counts > 0]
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
