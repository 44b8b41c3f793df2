"""`Lemmatizer`: the lemmas of words whose other tags are known."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import compress
from typing import Any

import numpy as np

from ...checks import brief
from ...storage import State, require
from ...unicode import composed
from ..features import Lexicon
from .candidates import LONGEST_WORD
from .casing import Casing, folded
from .edits import Editor
from .tally import Tally, usual

Tags = tuple[Hashable, ...]  # a token's other columns; the first stands for its part of speech
Analysis = tuple[str, Tags, str]  # a word, its tags and its lemma

_CACHED = 100_000  # new words with their tags: about 20 MB
_BLANK = "_"  # what treebanks write for no lemma


class Lemmatizer:
    """A word from the training text keeps its usual lemma. For any other, an `Editor` guesses.

    >>> lemmatizer = Lemmatizer.train(["Cats", "dogs", "mice"], [()] * 3, ["cat", "dog", "mouse"])
    >>> lemmatizer.lemmatize(["mice", "Hens"], [()] * 2)
    ['mouse', 'hen']
    """

    def __init__(
        self,
        counts: Mapping[Analysis, int],
        totals: Mapping[Analysis, float],
        lexicons: Sequence[Lexicon],
        weights: tuple[Any, Any] | None = None,
    ) -> None:
        """From each analysis's number of tokens, and the total of their example weights.

        The two have their keys in one order. With no `weights` for the editor, it trains them.
        """
        self._counts, self._totals, self._lexicons = counts, totals, lexicons
        words, tags, lemmas = zip(*counts) if counts else ((), (), ())
        self._pos = dict[Tags, int]()
        pos = [self._pos.setdefault(its_tags[:1], len(self._pos)) for its_tags in tags]
        amounts = list(counts.values()), list(totals.values())
        small = Tally.of(zip(folded(words), pos, folded(lemmas)), *amounts)
        self._known = usual(zip(words, tags), _trimmed(lemmas, words), totals.values())
        self._by_pos = usual(zip(small.words, small.pos), small.lemmas, small.totals)
        self._casing = Casing(Tally.of(zip(words, pos, lemmas), *amounts))
        editable = {
            (word, its_pos, lemma): mean
            for word, its_pos, lemma, _, mean in zip(*small)
            if 0 < len(word) <= LONGEST_WORD and 0 < len(lemma) <= LONGEST_WORD
        }
        listed = folded(entry for lexicon in lexicons for entry in lexicon.entries())
        self._editor = Editor(editable, listed, weights)
        self._cache = self._known.copy()

    @classmethod
    def train(
        cls,
        words: Sequence[str],
        tags: Sequence[Tags],
        lemmas: Sequence[str | None],
        initial: "Lemmatizer | None" = None,
        example_weights: Sequence[float] | None = None,
        lexicons: Sequence[Lexicon] = (),
    ) -> "Lemmatizer":
        """Learn from a text's tokens, and from the tokens and lexicons that `initial` had.

        A token teaches nothing if its lemma is None or empty, or if its weight is 0.
        """
        counts = Counter(initial._counts if initial else {})
        totals = dict(initial._totals if initial else {})
        weights = [1.0] * len(words) if example_weights is None else example_weights
        tokens = Counter(zip(words, tags, _own_lemmas(words, lemmas), weights, strict=True))
        for (word, its_tags, lemma, weight), count in tokens.items():
            if lemma is not None and not isinstance(lemma, str):
                raise TypeError(f"the lemma of {word!r} must be a string, got {brief(lemma)}")
            if lemma and not lemma.isspace() and weight:
                analysis = composed(word), its_tags, composed(lemma.strip())
                counts[analysis] += count
                totals[analysis] = totals.get(analysis, 0) + count * weight
        return cls(counts, totals, [*(initial._lexicons if initial else ()), *lexicons])

    def lemmatize(self, words: Sequence[str], tags: Sequence[Tags]) -> list[str]:
        """The lemma of each word. Many at once are much faster than one at a time."""
        cache = self._cache
        lemmas: list[Any] = list(map(cache.get, zip(words, tags)))
        places = [place for place, lemma in enumerate(lemmas) if lemma is None]
        if not places:
            return lemmas
        keys = [(words[place], tags[place]) for place in places]
        distinct = dict.fromkeys(keys)
        new_words, new_tags = zip(*distinct)
        if composed(joined := " ".join(new_words)) != joined:
            return self.lemmatize(list(map(composed, words)), tags)
        new = dict(zip(distinct, self._of_new(new_words, new_tags)))
        for place, key in zip(places, keys):
            lemmas[place] = new[key]
        cache.update(compress(new.items(), [len(word) <= LONGEST_WORD for word in new_words]))
        if len(cache) > len(self._known) + _CACHED:
            self._cache = self._known.copy()  # other threads may still read the old one
        return lemmas

    def to_state(self) -> State:
        numbers, (keys, weights) = dict[Tags, int](), self._editor.weights
        tags = [numbers.setdefault(tags, len(numbers)) for _, tags, _ in self._counts]
        return {
            "words": [word for word, _, _ in self._counts],
            "lemmas": [lemma for _, _, lemma in self._counts],
            "tags": list(numbers),
            "word_tags": np.array(tags, np.uint32),
            "counts": np.array(list(self._counts.values()), np.int64),
            "totals": np.array([self._totals[analysis] for analysis in self._counts], np.float64),
            "key_steps": np.diff(keys, prepend=0),
            "weights": weights,
        }

    @classmethod
    def from_state(cls, state: State, lexicons: Sequence[Lexicon] = ()) -> "Lemmatizer":
        """Call it within `storage.checking`, which reports a damaged state."""
        tags = map(state["tags"].__getitem__, state["word_tags"].tolist())
        analyses = list(zip(state["words"], tags, state["lemmas"], strict=True))
        counts = dict(zip(analyses, state["counts"].tolist(), strict=True))
        totals = dict(zip(analyses, state["totals"].tolist(), strict=True))
        require(all(count > 0 for count in counts.values()), "a lemma has no tokens")
        keys, weights = state["key_steps"].cumsum(), state["weights"]
        require(len(keys) == len(weights), "its lemmatizer's weights do not add up")
        return cls(counts, totals, lexicons, (keys, weights))

    def _of_new(self, words: Sequence[str], tags: Sequence[Tags]) -> list[str]:
        """Each lemma in lower case, and then in the case that it or others had for such a word."""
        pos = [self._pos.get(its_tags[:1], -1) for its_tags in tags]
        words = list(map(str.strip, words))
        small = self._casing.small(words, pos)
        keys = list(zip(small, pos))
        seen = list(map(self._by_pos.get, keys))
        unseen = [key for key, lemma in zip(keys, seen) if lemma is None]
        guesses = iter(self._editor.guess(*zip(*unseen)) if unseen else ())
        lemmas = [next(guesses) if lemma is None else lemma for lemma in seen]
        return _trimmed(map(self._casing.restored, lemmas, small, words, pos), words)


def _trimmed(lemmas: Iterable[str], words: Iterable[str]) -> list[str]:
    """The lemmas, never empty, and with no space at either end."""
    return [lemma.strip() or word.strip() or _BLANK for lemma, word in zip(lemmas, words)]


def _own_lemmas(words: Sequence[str], lemmas: Sequence[Any]) -> list[Any]:
    """The lemmas, less what spells later tokens.

    If a word is split, as "any one" is, treebanks give its lemma to the first part alone.
    """
    own = list(lemmas)
    for place, next_lemma in enumerate(lemmas[1:]):
        if next_lemma in (None, _BLANK) and isinstance(own[place], str):
            word, lemma = words[place], own[place]
            if _runs_on(*folded([lemma, word, words[place + 1]])):
                own[place] = lemma[: len(word)]
    return own


def _runs_on(lemma: str, word: str, following: str) -> bool:
    """Whether the lemma starts with the word, but is more like it and the next one together."""
    if lemma == word or not lemma.startswith(word):
        return False
    alone, joined = (
        SequenceMatcher(None, text[:LONGEST_WORD], lemma[:LONGEST_WORD]).ratio()
        for text in (word, word + following)
    )
    return joined > alone
