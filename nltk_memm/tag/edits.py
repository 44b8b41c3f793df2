"""Guessing the lemma of a new word, as an edit of its ending and perhaps of its beginning.

A word has a few candidate lemmas. A binary MaxEnt classifier scores each, by the edit, the part of
speech, and whether the result is a lemma of other words. All strings here are in lower case.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Array, inline, kernel
from ..linear import Rows, fit
from ..linear.sparse import offsets
from ..sequence.hashing import hash_table, lookup

Example = tuple[str, int, str]  # a word, the number of its part of speech, and its lemma

LONGEST_WORD = 64  # longer tokens are addresses and the like, which do not inflect
_MOST_PREFIX_EDITS = 40
_MOST_ADDITIONS = 32  # for each letter that an ending may start with
_MOST_CANDIDATES = 96  # for a word; these three limits bound its cost
_MOST_EXAMPLES = 25_000  # that the classifier learns from, which bounds its time and memory
_LEAST_COUNT = 3  # rarer features double the model, and gain nothing
_UNIT = 1024  # weights are kept as whole numbers of this many to the bit
_BATCH = 2000  # words, whose candidates' features then fit in about 20 MB
_N_FEATURES = 14
_LEMMA, _LEMMA_AND_POS, _EDIT, _FIRST_ADDITION, _LAST_ADDITION = range(1, 6)  # kinds of fact
_WORD, _CUT, _ADDITION = range(3)  # a candidate is words[_WORD][:_CUT] + additions[_ADDITION]


class _Strings(NamedTuple):
    """String i has the code points `letters[starts[i]:starts[i + 1]]`."""

    letters: Array
    starts: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> "_Strings":
        letters = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.int32)
        return cls(letters, offsets(np.fromiter(map(len, strings), np.uint64)).view(np.int64))

    def hashes(self) -> Array:
        hashes = np.empty(len(self.starts) - 1, np.int64)
        _hash_all(self, hashes)
        return hashes


class Editor:
    """The edits and lemmas of some examples, and the `weights` of the features with `keys`."""

    def __init__(self, examples: Sequence[Example], keys: Array, weights: Array) -> None:
        self.keys, self.weights, self._weights = keys, weights, hash_table(keys, weights)
        words, pos, lemmas = zip(*examples) if examples else ((), (), ())
        self._prefix_edits = _common_prefix_edits(words, lemmas)
        self._prefixes = tuple(prefix for prefix, _ in self._prefix_edits)
        edits = list(map(self._ending_edit, words, lemmas))
        usual = _usual_additions(edits, lemmas)
        self._additions = ["", *(addition for _, addition in usual)]
        self._addition_letters = _Strings.of(self._additions)

        lemma = _Strings.of(lemmas).hashes()
        ending, addition = (_Strings.of([edit[n] for edit in edits]).hashes() for n in range(2))
        seen = _key(_LEMMA, lemma), _key(_LEMMA_AND_POS, lemma, np.array(pos, np.int64))
        facts, counts = np.unique([*seen, _key(_EDIT, ending, addition)], return_counts=True)
        letter, numbers = _Strings.of([letter for letter, _ in usual]).hashes(), range(len(usual))
        self._facts = hash_table(  # of two values for a key, the later stays
            np.r_[facts, _key(_FIRST_ADDITION, letter[::-1]), _key(_LAST_ADDITION, letter)],
            np.r_[counts, np.add(numbers[::-1], 1), np.add(numbers, 1)],
        )

    @classmethod
    def train(cls, examples: Sequence[Example]) -> "Editor":
        """Learn from distinct examples, each of which is taken as new to the others."""
        editor = cls(examples, np.empty(0, np.int64), np.empty(0, np.int16))
        sample = examples[:: len(examples) // _MOST_EXAMPLES + 1]
        batches = [sample[first : first + _BATCH] for first in range(0, len(sample), _BATCH)]
        found = [editor._labelled_candidates(*zip(*batch)) for batch in batches]
        if not any(is_right.any() and not is_right.all() for _, is_right in found):
            return editor
        features, is_right = map(np.concatenate, zip(*found))
        keys, columns, counts = np.unique(features, return_inverse=True, return_counts=True)
        rows = Rows(offsets(np.full(len(features), _N_FEATURES)), columns.ravel().astype(np.uint32))
        rows = rows.select((counts >= min(_LEAST_COUNT, len(sample) // 100))[rows.columns])
        model, _ = fit(rows, is_right, n_features=len(keys))
        weights = np.round(np.diff(model.matrix()).ravel() * _UNIT).clip(-32767, 32767)
        editor.keys, editor.weights = keys[weights != 0], weights[weights != 0].astype(np.int16)
        editor._weights = hash_table(editor.keys, editor.weights)
        return editor

    def guess(self, words: Sequence[str], pos: Sequence[int]) -> list[str]:
        """The likeliest lemma of each word. One with no candidates is its own."""
        lemmas: list[str] = []
        for first in range(0, len(words), _BATCH):
            batch = slice(first, first + _BATCH)
            variants, owners, candidates, features, _ = self._candidates(words[batch], pos[batch])
            best = np.zeros((len(words[batch]), 3), np.int64)
            best[:, _WORD], best[:, _CUT] = np.arange(len(best)), sys.maxsize
            _choose(self._weights, features, candidates, owners, np.full(len(best), -np.inf), best)
            additions = self._additions
            lemmas += [
                variants[word][:cut] + additions[added]
                for word, cut, added in zip(*best.T.tolist())
            ]
        return lemmas

    def _labelled_candidates(
        self, words: Sequence[str], pos: Sequence[int], lemmas: Sequence[str]
    ) -> tuple[Array, Array]:
        _, _, _, features, is_right = self._candidates(words, pos, _Strings.of(lemmas).hashes())
        return features.copy(), is_right

    def _candidates(
        self, words: Sequence[str], pos: Sequence[int], answers: Array | None = None
    ) -> tuple[list[str], Array, Array, Array, Array]:
        """The words, then their variants with other prefixes; each one's word; the candidates."""
        variants, origins, edits = list(words), list(range(len(words))), [0] * len(words)
        for number, word in enumerate(words if self._prefixes else ()):
            if word.startswith(self._prefixes):
                for edit, variant in self._variants(word):
                    variants.append(variant)
                    origins.append(number)
                    edits.append(edit)
        owners, prefix_edits = np.array(origins, np.int64), np.array(edits, np.int64)
        answers = np.full(len(words), -1) if answers is None else answers
        room = len(variants) * _MOST_CANDIDATES
        candidates, is_right = np.empty((room, 3), np.int64), np.empty(room, np.bool_)
        features = np.empty((room, _N_FEATURES), np.int64)
        about = np.array(pos, np.int64)[owners], prefix_edits, answers[owners]
        tables = self._facts, self._addition_letters
        used = _list(_Strings.of(variants), *about, *tables, candidates, features, is_right)
        return variants, owners, candidates[:used], features[:used], is_right[:used]

    def _variants(self, word: str) -> list[tuple[int, str]]:
        """What each prefix edit that applies makes of the word, with its number from 1."""
        return [
            (number, new + word[len(old) :])
            for number, (old, new) in enumerate(self._prefix_edits, 1)
            if word.startswith(old) and len(word) > len(old)
        ]

    def _ending_edit(self, word: str, lemma: str) -> tuple[str, str]:
        """What to take from the end of the word or of a variant, and what to add."""
        if word.startswith(self._prefixes):
            variants = word, *(variant for _, variant in self._variants(word))
            word = max(variants, key=lambda variant: shared_start(variant, lemma))
        kept = shared_start(word, lemma)
        return word[kept:], lemma[kept:]


def shared_start(word: str, lemma: str) -> int:
    """How many first letters they have in common."""
    shared = min(len(word), len(lemma))
    while word[:shared] != lemma[:shared]:
        shared -= 1
    return shared


def _common_prefix_edits(words: Sequence[str], lemmas: Sequence[str]) -> list[tuple[str, str]]:
    """Replacements of a word's beginning that one word in 1,000 needs, as "ge" in German."""
    step = len(words) // _MOST_EXAMPLES + 1
    counts = Counter[tuple[str, str]]()
    for word, lemma in zip(words[::step], lemmas[::step]):
        if word[:2] != lemma[:2]:
            match = SequenceMatcher(None, word, lemma).find_longest_match()
            if match.size >= 3:
                counts[word[: match.a], lemma[: match.b]] += 1
    least = max(2, len(words) / step / 1000)
    return [edit for edit, count in counts.most_common(_MOST_PREFIX_EDITS) if count >= least]


def _usual_additions(
    edits: Sequence[tuple[str, str]], lemmas: Sequence[str]
) -> list[tuple[str, str]]:
    """Pairs of an ending's first letter and what may replace the ending, grouped by letter.

    A whole lemma may do so only if it stands for many words, as "_" or "@card@" do.
    """
    sizes, many = Counter(lemmas), len(lemmas) / 100
    counts = Counter(
        (ending[:1], addition)
        for (ending, addition), lemma in zip(edits, lemmas)
        if addition and (len(lemma) - len(addition) >= 2 or sizes[lemma] > many)
    )
    least = min(_LEAST_COUNT, len(edits) // 1000 + 1)
    by_letter: dict[str, list[str]] = {}
    for (letter, addition), count in counts.most_common():
        if count >= least:
            by_letter.setdefault(letter, []).append(addition)
    return [
        (letter, addition)
        for letter, additions in by_letter.items()
        for addition in additions[:_MOST_ADDITIONS]
    ]


@inline
def _mix(hash_: Any, value: Any) -> Any:
    """A step of the Fowler-Noll-Vo hash, in 43 bits so that the product fits an int64."""
    return (hash_ ^ value) * 1_000_003 & (1 << 43) - 1


@inline
def _key(kind: int, a: Any, b: Any = 0, c: Any = 0) -> Any:
    """The nonzero key of a fact or a feature about these numbers, or arrays of them."""
    return _mix(_mix(_mix(_mix(kind, 0), a), b), c) + 1


@inline
def _hash(letters: Array, start: int, stop: int, hash_: int = 1) -> int:
    """The hash of some letters, or of an earlier string with these letters after it."""
    for place in range(start, stop):
        hash_ = _mix(hash_, np.int64(letters[np.uint64(place)]))
    return hash_


@inline
def _scale(count: int) -> int:
    """0, 1, 2 to 3, 4 to 7, or more."""
    return int(count > 0) + int(count > 1) + int(count > 3) + int(count > 7)


@kernel
def _hash_all(strings: _Strings, hashes: Array) -> None:
    for number in range(len(hashes)):
        hashes[number] = _hash(strings.letters, strings.starts[number], strings.starts[number + 1])


@kernel
def _list(
    words: _Strings,
    pos: Array,  # [word]
    prefix_edits: Array,  # [word]
    answers: Array,  # [word]: in training, the hash of its lemma, which `facts` then counts
    facts: Array,
    additions: _Strings,
    candidates: Array,  # [candidate, _WORD.._ADDITION]
    features: Array,  # [candidate, _N_FEATURES]
    is_right: Array,  # [candidate]
) -> int:
    """List the words' candidates, shortest endings first, and return how many there are.

    Any ending may be cut. It may be replaced only by an edit, or to make a lemma, that was seen.
    """
    letters, used = words.letters, 0
    for word in range(len(pos)):
        start, end, tag = words.starts[word], words.starts[word + 1], pos[word]
        if not 0 < end - start <= LONGEST_WORD:
            continue
        prefix_edit, limit = prefix_edits[word], used + _MOST_CANDIDATES
        for cut in range(end, start - 1, -1):
            stem, ending = _hash(letters, start, cut), _hash(letters, cut, end)
            letter = _hash(letters, cut, min(cut + 1, end))
            first = lookup(facts, _key(_FIRST_ADDITION, letter))
            last = lookup(facts, _key(_LAST_ADDITION, letter))
            for number in range(max(first - 1, 0), last + 1):
                addition = number if number >= first else 0  # first of all, add nothing
                begin, stop = additions.starts[addition], additions.starts[addition + 1]
                lemma = _hash(additions.letters, begin, stop, stem)
                added = _hash(additions.letters, begin, stop)
                own = int(lemma == answers[word])
                as_lemma = _scale(lookup(facts, _key(_LEMMA, lemma)) - own)
                as_edit = _scale(lookup(facts, _key(_EDIT, ending, added)) - own)
                is_plain_cut = addition == 0 and cut > start
                if used == limit or not (is_plain_cut or as_lemma or as_edit):
                    continue
                with_pos = _scale(lookup(facts, _key(_LEMMA_AND_POS, lemma, tag)) - own)
                length, n_cut = cut - start + stop - begin, min(end - cut, 8)
                stem2 = _hash(letters, max(cut - 2, start), cut)
                stem3 = _hash(letters, max(cut - 3, start), cut)
                ending2 = _hash(letters, cut, min(cut + 2, end))
                row = features[used]
                row[0] = _key(0, ending, added, tag)
                row[1] = _key(1, ending, added, stem3)
                row[2] = _key(2, ending2, added, stem2)
                row[3] = _key(3, ending2, added, tag)
                row[4] = _key(4, stem2, added, tag)
                row[5] = _key(5, stem3, added, tag)
                row[6] = _key(6, lemma)
                row[7] = _key(7, min(length, 9), tag)
                row[8] = _key(8, as_lemma, with_pos, tag)
                row[9] = _key(9, as_lemma, min(length, 6), min(addition, 1))
                row[10] = _key(10, as_lemma, as_edit, prefix_edit)
                row[11] = _key(11, as_edit, n_cut)
                row[12] = _key(12, prefix_edit, _hash(letters, start, min(start + 3, end)))
                row[13] = _key(13, prefix_edit, _hash(letters, max(end - 2, start), end), tag)
                candidates[used, _WORD], candidates[used, _CUT] = word, cut - start
                candidates[used, _ADDITION], is_right[used] = addition, own
                used += 1
    return used


@kernel
def _choose(
    weights: Array, features: Array, candidates: Array, owners: Array, top: Array, best: Array
) -> None:
    """best[word] = the first of its candidates whose features have the greatest total weight"""
    for number in range(len(candidates)):
        score, word = 0, owners[candidates[number, _WORD]]
        for feature in range(_N_FEATURES):
            score += lookup(weights, features[number, feature])
        if score > top[word]:
            top[word] = score
            for field in range(3):
                best[word, field] = candidates[number, field]
