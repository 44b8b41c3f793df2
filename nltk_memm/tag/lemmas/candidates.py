"""Listing the lemmas that a word could have, each with its features. Strings are hashed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...kernels import Array, inline, kernel
from ...linear.sparse import Rows, offsets
from ...sequence.hashing import Strings, hash_letters, hash_table, key_of, lookup, prefetch_slot

LONGEST_WORD = 64  # longer tokens are addresses and the like, which do not inflect
_MOST_CANDIDATES = 96  # for a word, which usually has about ten

# Saved weights are found by keys that hold the numbers of these kinds, so add new ones at the end.
_LEMMA, _LEMMA_AND_POS, _EDIT, _FIRST_ADDITION, _LAST_ADDITION, _EDIT_AND_POS, _LISTED = range(1, 8)
N_FEATURES = 14
(
    _EDIT_BY_POS,
    _EDIT_AFTER_STEM,
    _JOINT,  # the letters on both sides of the cut, with the addition
    _SHORT_EDIT_BY_POS,
    _SHORT_LEMMA_END,
    _LONG_LEMMA_END,
    _WHOLE_LEMMA,
    _LENGTH,
    _LEMMA_COUNTS,
    _LEMMA_COUNT_BY_LENGTH,
    _LEMMA_AND_EDIT_COUNTS,
    _EDIT_COUNT_BY_CUT,
    _PREFIX_EDIT_BY_START,
    _PREFIX_EDIT_BY_END,
    _HEAD_START,  # no feature: see `head_start_key`
) = range(N_FEATURES + 1)

# A candidate's standing. It is known only if an edit that its part of speech has had makes it.
UNKNOWN, UNKNOWN_WORD, KNOWN, KNOWN_WITH_OTHER_POS, LISTED_WORD = range(5)  # WORD: it is unedited


class Known(NamedTuple):
    """What the training words and the lexicons show."""

    facts: Array  # a hash table: how often each lemma and edit came, and each letter's additions
    additions: Strings  # the first is empty

    @classmethod
    def of(
        cls,
        lemmas: Sequence[str],
        pos: Sequence[int],
        edits: Sequence[tuple[str, str]],
        additions: Sequence[tuple[str, str]],
        listed: Sequence[str],
    ) -> Known:
        """`edits` are (ending, addition), and `additions` (ending's first letter, addition)."""
        lemma = Strings.of(lemmas).hashes()
        ending = Strings.of([ending for ending, _ in edits]).hashes()
        added = Strings.of([added for _, added in edits]).hashes()
        tags = np.array(pos, np.int64)
        seen = [
            key_of(_LEMMA, lemma),
            key_of(_LEMMA_AND_POS, lemma, tags),
            key_of(_EDIT, ending, added),
            key_of(_EDIT_AND_POS, ending, added, tags),
            key_of(_LISTED, Strings.of(listed).hashes()),
        ]
        keys, counts = np.unique(np.concatenate(seen), return_counts=True)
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
    standings: Array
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
    ) -> Candidates:
        """In training, each word's own lemma and edit are left out of what is known."""
        answers = Strings.of(lemmas).hashes() if lemmas else np.full(len(words), -1, np.int64)
        room = len(words) * _MOST_CANDIDATES
        numbers = (np.empty(room, np.int64) for _ in range(4))
        found = cls._make([*numbers, np.empty(room, bool), np.empty((room, N_FEATURES), np.int64)])
        used = _list(known, Strings.of(words), pos, prefix_edits, answers, found)
        return cls._make(array[:used] for array in found)

    def best(self, weights: Array, owners: Array, n_owners: int) -> Array:
        """Of the candidates of each owner's words, the one that wins; or else -1."""
        best, scores = np.full(n_owners, -1, np.int64), np.empty(len(self.words), np.int64)
        _choose(weights, self, owners, scores, best.copy(), best)
        return best


def feature_rows(features: Array, keys: Array) -> Rows:
    """Candidates as examples, whose columns are the places of their features in `keys`."""
    places = np.empty(features.size, np.uint32)
    _look_up_all(hash_table(keys, np.arange(len(keys)) + 1), features.ravel(), places)
    return Rows(offsets(places > 0)[::N_FEATURES].copy(), places[places > 0] - np.uint32(1))


@inline
def head_start_key(standing: Any, rival: Any) -> Any:
    """For the weight that a candidate gains over one that scores higher, by their standings."""
    return key_of(_HEAD_START, standing, rival)


@inline
def _scale(count: int) -> int:
    """0, 1, 2 to 3, 4 to 7, or more."""
    return int(count > 0) + int(count > 1) + int(count > 3) + int(count > 7)


@inline
def _note(row: Array, kind: int, a: int, b: int = 0, c: int = 0) -> None:
    row[kind] = key_of(kind, a, b, c)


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
        word_start = hash_letters(letters, start, min(start + 3, end))
        word_end = hash_letters(letters, max(end - 2, start), end)
        for cut in range(end, start - 1, -1):
            stem, ending = hash_letters(letters, start, cut), hash_letters(letters, cut, end)
            stem2 = hash_letters(letters, max(cut - 2, start), cut)
            stem3 = hash_letters(letters, max(cut - 3, start), cut)
            ending2 = hash_letters(letters, cut, min(cut + 2, end))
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
                length, is_plain_cut = cut - start + stop - begin, addition == 0
                if used == limit or length == 0 or not (is_plain_cut or as_lemma or as_edit):
                    continue
                with_pos = 0
                if as_lemma:
                    with_pos = _scale(lookup(facts, key_of(_LEMMA_AND_POS, lemma, tag)) - own)
                is_word = is_plain_cut and cut == end and prefix_edit == 0
                standing = UNKNOWN_WORD if is_word else UNKNOWN
                if as_edit and lookup(facts, key_of(_EDIT_AND_POS, ending, added, tag)):
                    if with_pos:
                        standing = KNOWN
                    elif lookup(facts, key_of(_LISTED, lemma)):
                        standing = LISTED_WORD if is_word else KNOWN
                    elif as_lemma:
                        standing = KNOWN_WITH_OTHER_POS
                row = found.features[used]
                _note(row, _EDIT_BY_POS, ending, added, tag)
                _note(row, _EDIT_AFTER_STEM, ending, added, stem3)
                _note(row, _JOINT, ending2, added, stem2)
                _note(row, _SHORT_EDIT_BY_POS, ending2, added, tag)
                _note(row, _SHORT_LEMMA_END, stem2, added, tag)
                _note(row, _LONG_LEMMA_END, stem3, added, tag)
                _note(row, _WHOLE_LEMMA, lemma)
                _note(row, _LENGTH, min(length, 9), tag)
                _note(row, _LEMMA_COUNTS, as_lemma, with_pos, tag)
                _note(row, _LEMMA_COUNT_BY_LENGTH, as_lemma, min(length, 6), min(addition, 1))
                _note(row, _LEMMA_AND_EDIT_COUNTS, as_lemma, as_edit, prefix_edit)
                _note(row, _EDIT_COUNT_BY_CUT, as_edit, min(end - cut, 8))
                _note(row, _PREFIX_EDIT_BY_START, prefix_edit, word_start)
                _note(row, _PREFIX_EDIT_BY_END, prefix_edit, word_end, tag)
                found.words[used], found.cuts[used] = word, cut - start
                found.additions[used], found.is_right[used] = addition, own
                found.standings[used] = standing
                used += 1
    return used


@kernel
def _choose(
    weights: Array, found: Candidates, owners: Array, scores: Array, highest: Array, best: Array
) -> None:
    """best[owner] = argmax over its candidates of score + head start over the highest scorer"""
    features, standings = found.features, found.standings
    for candidate in range(len(scores)):
        for key in features[min(candidate + 2, len(scores) - 1)]:
            prefetch_slot(weights, key)
        score, owner = 0, owners[found.words[candidate]]
        for feature in range(N_FEATURES):
            score += lookup(weights, features[candidate, feature])
        scores[candidate] = score
        if highest[owner] < 0 or score > scores[highest[owner]]:
            highest[owner] = best[owner] = candidate
    for candidate in range(len(scores)):
        owner = owners[found.words[candidate]]
        rival = standings[highest[owner]]
        scores[candidate] += lookup(weights, head_start_key(standings[candidate], rival))
        if scores[candidate] > scores[best[owner]]:
            best[owner] = candidate
