"""Guessing the lemma of a new word, as an edit of its ending and perhaps of its beginning.

A word has a few candidate lemmas. A binary MaxEnt classifier scores each, by the edit, the part of
speech, and whether the result is a lemma of other words. All strings here are in lower case.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np

from ...kernels import Array
from ...linear import Dataset, all_or_nothing, fit
from ...sequence.hashing import hash_table
from .candidates import (
    KNOWN,
    KNOWN_WITH_OTHER_POS,
    LISTED_WORD,
    UNKNOWN,
    UNKNOWN_WORD,
    Candidates,
    Known,
    feature_rows,
    head_start_key,
)

Example = tuple[str, int, str]  # a word, the number of its part of speech, and its lemma

# These three bound the time that a word, and training, can take.
_MOST_PREFIX_EDITS = 40
_MOST_ADDITIONS = 32  # for each letter that an ending may start with
_MOST_EXAMPLES = 25_000
_SHORTEST_STEM = 3  # letters that a word shares with its lemma, after a prefix edit
_LEAST_COUNT = 3  # rarer features and additions are dropped, to keep the model small
_UNIT = 1024  # weights are kept as whole numbers of this many to the bit
_BATCH = 2000  # words, whose candidates then fit in about 25 MB

# How many bits a known lemma may trail an unknown one by, and still win. Without a bound, "planes"
# would be "plan". A word that is left as it is, such as "Hayes", is at least no invention.
_HEAD_STARTS = {
    (KNOWN, UNKNOWN): 10,
    (KNOWN_WITH_OTHER_POS, UNKNOWN): 6,
    (KNOWN, UNKNOWN_WORD): 2,
    (LISTED_WORD, UNKNOWN): 10,
}


class Editor:
    """The edits and lemmas of some distinct examples, and the weights that rank candidates."""

    def __init__(
        self,
        examples: Mapping[Example, float],
        listed: Sequence[str],
        weights: tuple[Array, Array] | None,
    ) -> None:
        """From examples with how much each matters, and the words of any lexicons.

        `weights` are the features' keys and their values. If None, they are learnt.
        """
        words, pos, lemmas = zip(*examples) if examples else ((), (), ())
        self._prefix_edits = _common_prefix_edits(words, lemmas)
        self._prefixes = tuple(prefix for prefix, _ in self._prefix_edits)
        edits = list(map(self._ending_edit, words, lemmas))
        additions = _usual_additions(edits, lemmas)
        self._additions = ["", *(addition for _, addition in additions)]
        self._known = Known.of(lemmas, pos, edits, additions, listed)
        self.weights = weights or _in_units(self._learn(examples) | _head_starts(examples, listed))
        self._weights = hash_table(*self.weights)

    def guess(self, words: Sequence[str], pos: Sequence[int]) -> list[str]:
        """The likeliest lemma of each word. One with no candidates is its own."""
        lemmas = list(words)
        for first in range(0, len(words), _BATCH):
            batch = slice(first, first + _BATCH)
            variants, owners, found = self._candidates(words[batch], pos[batch])
            best = found.best(self._weights, owners, len(words[batch]))
            (places,) = (best >= 0).nonzero()
            chosen = (
                each[best[places]].tolist() for each in (found.words, found.cuts, found.additions)
            )
            for place, word, cut, added in zip(places.tolist(), *chosen):
                lemmas[first + place] = variants[word][:cut] + self._additions[added]
        return lemmas

    def _learn(self, examples: Mapping[Example, float]) -> dict[int, float]:
        """Train the classifier to tell right candidates from wrong ones. Weights are by key."""
        sample = list(examples)[:: len(examples) // _MOST_EXAMPLES + 1]
        features, is_right, importance = [], [], []
        for first in range(0, len(sample), _BATCH):
            batch = sample[first : first + _BATCH]
            _, owners, found = self._candidates(*zip(*batch))
            features.append(found.features.copy())  # frees the memory that was not needed
            is_right.append(found.is_right)
            importance.append(np.array([examples[each] for each in batch])[owners[found.words]])
        if not sample or len(np.unique(targets := np.concatenate(is_right))) < 2:
            return {}
        every, shares = np.concatenate(features), np.concatenate(importance)
        keys, counts = np.unique(every, return_counts=True)
        keys = keys[counts >= min(_LEAST_COUNT, len(sample) // 100)]
        rows = feature_rows(every, keys)
        shares = shares / shares.mean()
        with all_or_nothing():
            model, _ = fit(Dataset.of(rows, targets, example_weights=shares, n_features=len(keys)))
        return dict(zip(keys.tolist(), np.diff(model.matrix()).ravel().tolist()))

    def _candidates(
        self, words: Sequence[str], pos: Sequence[int], lemmas: Sequence[str] = ()
    ) -> tuple[list[str], Array, Candidates]:
        """The words, then their variants with other prefixes; each one's word; the candidates."""
        variants, origins, edits = list(words), list(range(len(words))), [0] * len(words)
        for number, word in enumerate(words if self._prefixes else ()):
            if word.startswith(self._prefixes):
                for edit, variant in self._variants(word):
                    variants.append(variant)
                    origins.append(number)
                    edits.append(edit)
        owners, prefix_edits = np.array(origins, np.int64), np.array(edits, np.int64)
        answers = [lemmas[origin] for origin in origins] if lemmas else ()
        its_pos = np.array(pos, np.int64)[owners]
        return (
            variants,
            owners,
            Candidates.of(self._known, variants, its_pos, prefix_edits, answers),
        )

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
    if word.startswith(lemma):
        return len(lemma)
    shared = min(len(word), len(lemma))
    while word[:shared] != lemma[:shared]:
        shared -= 1
    return shared


def _head_starts(examples: Iterable[Example], listed: Sequence[str]) -> dict[int, float]:
    """By key. A word is not its own lemma for being in a lexicon that lists inflected words."""
    entries, head_starts = set(listed), dict(_HEAD_STARTS)
    has_form = [
        word in entries for word, _, lemma in examples if word != lemma and lemma in entries
    ]
    if has_form.count(True) > has_form.count(False):
        del head_starts[LISTED_WORD, UNKNOWN]
    keys = head_start_key(*np.array(list(head_starts), np.int64).T)
    return dict(zip(keys.tolist(), head_starts.values()))


def _in_units(weights: dict[int, float]) -> tuple[Array, Array]:
    """The sorted keys, and their weights as whole numbers, but for those that come to 0."""
    keys = sorted(weights)
    units = np.round([weights[key] * _UNIT for key in keys]).clip(-32767, 32767).astype(np.int16)
    return np.array(keys, np.int64)[units != 0], units[units != 0]


def _common_prefix_edits(words: Sequence[str], lemmas: Sequence[str]) -> list[tuple[str, str]]:
    """Replacements of a word's beginning that one word in 1,000 needs, as "ge" in German."""
    step = len(words) // _MOST_EXAMPLES + 1
    counts = Counter[tuple[str, str]]()
    for word, lemma in zip(words[::step], lemmas[::step]):
        if word[:2] != lemma[:2] and min(len(word), len(lemma)) >= _SHORTEST_STEM:
            match = SequenceMatcher(None, word, lemma).find_longest_match()
            if match.size >= _SHORTEST_STEM:
                counts[word[: match.a], lemma[: match.b]] += 1
    least = max(2, len(words) / step / 1000)
    return [edit for edit, count in counts.most_common(_MOST_PREFIX_EDITS) if count >= least]


def _usual_additions(
    edits: Sequence[tuple[str, str]], lemmas: Sequence[str]
) -> list[tuple[str, str]]:
    """Pairs of an ending's first letter and what may replace the ending, grouped by letter.

    Most of a lemma may do so only if it stands for many words, as "_" or "@card@" do.
    """
    sizes, many = Counter(lemmas), len(lemmas) / 100
    counts = Counter(
        (ending[:1], addition)
        for (ending, addition), lemma in zip(edits, lemmas)
        if addition
        and (len(lemma) - len(addition) >= min(2, len(lemma) / 3) or sizes[lemma] > many)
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
