"""Listing the lemmas that a word could have, each with its features. Strings are hashed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...compiled import Array, inline, kernel
from ...linear.sparse import Rows, offsets
from ...sequence.hashing import hash_letters, hash_table, lookup
from ..strings import Strings, key_of

LONGEST_WORD = 64  # longer tokens are addresses and the like, which do not inflect
N_FEATURES = 14
_MOST_CANDIDATES = 96  # for a word, which usually has about ten
_LEMMA, _LEMMA_AND_POS, _EDIT, _FIRST_ADDITION, _LAST_ADDITION = range(1, 6)  # kinds of fact


class Known(NamedTuple):
    """What the training words show."""

    facts: Array  # a hash table: how often each lemma and edit came, and each letter's additions
    additions: Strings  # the first is empty

    @classmethod
    def of(
        cls,
        lemmas: Sequence[str],
        pos: Sequence[int],
        edits: Sequence[tuple[str, str]],
        additions: Sequence[tuple[str, str]],
    ) -> "Known":
        """`edits` are (ending, addition), and `additions` (ending's first letter, addition)."""
        lemma = Strings.of(lemmas).hashes()
        ending = Strings.of([ending for ending, _ in edits]).hashes()
        added = Strings.of([added for _, added in edits]).hashes()
        seen = key_of(_LEMMA, lemma), key_of(_LEMMA_AND_POS, lemma, np.array(pos, np.int64))
        keys, counts = np.unique([*seen, key_of(_EDIT, ending, added)], return_counts=True)
        letters = Strings.of([letter for letter, _ in additions]).hashes()  # each in one run
        letters, firsts, sizes = np.unique(letters, return_index=True, return_counts=True)
        facts = hash_table(
            np.concatenate(
                [keys, key_of(_FIRST_ADDITION, letters), key_of(_LAST_ADDITION, letters)]
            ),
            np.concatenate([counts, firsts + 1, firsts + sizes]),
        )
        return cls(facts, Strings.of(["", *(added for _, added in additions)]))


class Candidates(NamedTuple):
    """Each is the first letters of a word, and an addition. Arrays run over the candidates."""

    words: Array
    cuts: Array  # how many letters are kept
    additions: Array
    is_right: Array
    features: Array  # [candidate, N_FEATURES]

    @classmethod
    def of(
        cls,
        known: Known,
        words: Sequence[str],
        pos: Array,
        prefix_edits: Array,
        lemmas: Sequence[str] = (),
    ) -> "Candidates":
        """In training, each word's own lemma and edit are left out of what is known."""
        answers = Strings.of(lemmas).hashes() if lemmas else np.full(len(words), -1, np.int64)
        room = len(words) * _MOST_CANDIDATES
        numbers = (np.empty(room, np.int64) for _ in range(3))
        found = cls._make([*numbers, np.empty(room, bool), np.empty((room, N_FEATURES), np.int64)])
        used = _list(known, Strings.of(words), pos, prefix_edits, answers, found)
        return cls._make(array[:used] for array in found)

    def best(self, weights: Array, owners: Array, n_owners: int) -> Array:
        """Of the candidates of each owner's words, the first with the most weight; or else -1."""
        best = np.full(n_owners, -1, np.int64)
        _choose(weights, self.features, owners[self.words], np.full(n_owners, -np.inf), best)
        return best


def feature_rows(features: Array, keys: Array) -> Rows:
    """Candidates as examples, whose columns are the places of their features in `keys`."""
    places = np.empty(features.size, np.uint32)
    _look_up_all(hash_table(keys, np.arange(len(keys)) + 1), features.ravel(), places)
    return Rows(offsets(places > 0)[::N_FEATURES].copy(), places[places > 0] - np.uint32(1))


@inline
def _scale(count: int) -> int:
    """0, 1, 2 to 3, 4 to 7, or more."""
    return int(count > 0) + int(count > 1) + int(count > 3) + int(count > 7)


@kernel
def _look_up_all(slots: Array, keys: Array, values: Array) -> None:
    """values[i] = slots[keys[i]]"""
    for number in range(len(keys)):
        values[number] = lookup(slots, keys[number])


@kernel
def _list(
    known: Known,
    words: Strings,
    pos: Array,
    prefix_edits: Array,
    answers: Array,
    found: Candidates,
) -> int:
    """List candidates, shortest endings first, and count them. The arrays run over the words.

    Any ending may be cut. It may be replaced only by an edit, or to make a lemma, that was seen.
    """
    (facts, additions), letters, used = known, words.letters, 0
    for word in range(len(pos)):
        start, end, tag = words.starts[word], words.starts[word + 1], pos[word]
        if not 0 < end - start <= LONGEST_WORD:
            continue
        prefix_edit, limit = prefix_edits[word], used + _MOST_CANDIDATES
        for cut in range(end, start - 1, -1):
            stem, ending = hash_letters(letters, start, cut), hash_letters(letters, cut, end)
            letter = hash_letters(letters, cut, min(cut + 1, end))
            first = lookup(facts, key_of(_FIRST_ADDITION, letter))
            last = lookup(facts, key_of(_LAST_ADDITION, letter))
            for number in range(max(first - 1, 0), last + 1):
                addition = number if number >= first else 0  # first of all, add nothing
                begin, stop = additions.starts[addition], additions.starts[addition + 1]
                lemma = hash_letters(additions.letters, begin, stop, stem)
                added = hash_letters(additions.letters, begin, stop)
                own = int(lemma == answers[word])
                as_lemma = _scale(lookup(facts, key_of(_LEMMA, lemma)) - own)
                as_edit = _scale(lookup(facts, key_of(_EDIT, ending, added)) - own)
                is_plain_cut = addition == 0 and cut > start
                if used == limit or not (is_plain_cut or as_lemma or as_edit):
                    continue
                with_pos = _scale(lookup(facts, key_of(_LEMMA_AND_POS, lemma, tag)) - own)
                length, n_cut = cut - start + stop - begin, min(end - cut, 8)
                stem2 = hash_letters(letters, max(cut - 2, start), cut)
                stem3 = hash_letters(letters, max(cut - 3, start), cut)
                ending2 = hash_letters(letters, cut, min(cut + 2, end))
                row = found.features[used]
                row[0] = key_of(0, ending, added, tag)
                row[1] = key_of(1, ending, added, stem3)
                row[2] = key_of(2, ending2, added, stem2)
                row[3] = key_of(3, ending2, added, tag)
                row[4] = key_of(4, stem2, added, tag)
                row[5] = key_of(5, stem3, added, tag)
                row[6] = key_of(6, lemma)
                row[7] = key_of(7, min(length, 9), tag)
                row[8] = key_of(8, as_lemma, with_pos, tag)
                row[9] = key_of(9, as_lemma, min(length, 6), min(addition, 1))
                row[10] = key_of(10, as_lemma, as_edit, prefix_edit)
                row[11] = key_of(11, as_edit, n_cut)
                row[12] = key_of(12, prefix_edit, hash_letters(letters, start, min(start + 3, end)))
                row[13] = key_of(
                    13, prefix_edit, hash_letters(letters, max(end - 2, start), end), tag
                )
                found.words[used], found.cuts[used] = word, cut - start
                found.additions[used], found.is_right[used] = addition, own
                used += 1
    return used


@kernel
def _choose(weights: Array, features: Array, owners: Array, top: Array, best: Array) -> None:
    """best[owner] = argmax over its candidates of sum(weights[features[candidate]])"""
    for candidate in range(len(features)):
        score, owner = 0, owners[candidate]
        for feature in range(N_FEATURES):
            score += lookup(weights, features[candidate, feature])
        if score > top[owner]:
            top[owner], best[owner] = score, candidate
