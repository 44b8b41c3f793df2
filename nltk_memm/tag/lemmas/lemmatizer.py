"""`Lemmatizer`: the lemmas of words whose other tags are known."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import compress
from operator import is_none
from typing import Any

import numpy as np

from ...checks import brief
from ...storage import State, require
from ...unicode import composed
from ..features import Lexicon
from .candidates import LONGEST_WORD
from .casing import Amount, Casing, folded, has_dotless_i
from .edits import Editor, Example

Tags = tuple[Hashable, ...]  # a token's other columns; the first stands for its part of speech
Analysis = tuple[str, Tags, str]  # a word, its tags and its lemma

_CACHED = 100_000  # new words with their tags: about 20 MB
_NEW_POS = -1  # as an index, it finds the last casing, which has seen no words
_BLANK = "_"  # what treebanks write for no lemma


class Lemmatizer:
    """A word from the training text keeps its usual lemma. For any other, an `Editor` guesses.

    >>> lemmatizer = Lemmatizer.train(["Cats", "dogs", "mice"], [()] * 3, ["cat", "dog", "mouse"])
    >>> lemmatizer.lemmatize(["mice", "Hens"], [()] * 2)
    ['mouse', 'hen']
    """

    def __init__(
        self,
        tally: Mapping[Analysis, Amount],
        lexicons: Sequence[Lexicon],
        weights: tuple[Any, Any] | None = None,
    ) -> None:
        """With no `weights` for the editor, it trains them."""
        self._tally, self._lexicons = tally, lexicons

        # Add the tokens up by part of speech: as they were written, and in lower case.
        self._pos = dict[Tags, int]()
        written = defaultdict[int, dict[tuple[str, str], Amount]](dict)
        small = dict[Example, Amount]()
        for (word, tags, lemma), amount in tally.items():
            pos = self._pos.setdefault(tags[:1], len(self._pos))
            _add(written[pos], (word, lemma), amount)
            _add(small, (folded(word), pos, folded(lemma)), amount)

        # A word that was seen keeps its usual lemma: the last to be entered.
        self._known = {
            (word, tags): _trimmed(lemma, word) for word, tags, lemma in _by_total(tally)
        }
        self._by_pos = {(word, pos): lemma for word, pos, lemma in _by_total(small)}

        is_i_dotless = has_dotless_i("".join(word for each in written.values() for word, _ in each))
        self._casings = [Casing(each, is_i_dotless) for each in (*written.values(), {})]

        # New words are no more like common words than rare ones, so each example counts once.
        editable = {
            example: total / count
            for example, (count, total) in small.items()
            if 0 < len(example[0]) <= LONGEST_WORD and 0 < len(example[2]) <= LONGEST_WORD
        }
        listed = [folded(entry) for lexicon in lexicons for entry in lexicon.entries()]
        self._editor = Editor(editable, listed, weights)
        self._cache = self._known.copy()

    @classmethod
    def train(
        cls,
        words: Sequence[str],
        tags: Sequence[Tags],
        lemmas: Sequence[str | None],
        initial: Lemmatizer | None = None,
        example_weights: Iterable[float] | None = None,
        lexicons: Sequence[Lexicon] = (),
    ) -> Lemmatizer:
        """Learn from a text's tokens, and from the tokens and lexicons that `initial` had.

        A token teaches nothing if its lemma is None or empty, or if its weight is 0.
        """
        tally = dict(initial._tally if initial else {})
        weights = [1.0] * len(words) if example_weights is None else example_weights
        tokens = Counter(zip(words, tags, _own_lemmas(words, lemmas), weights, strict=True))
        for (word, its_tags, lemma, weight), count in tokens.items():
            if lemma is not None and not isinstance(lemma, str):
                raise TypeError(f"the lemma of {word!r} must be a string, got {brief(lemma)}")
            if lemma and not lemma.isspace() and weight:
                analysis = composed(word), its_tags, composed(lemma.strip())
                _add(tally, analysis, (count, count * weight))
        return cls(tally, [*(initial._lexicons if initial else ()), *lexicons])

    def lemmatize(self, words: Sequence[str], tags: Sequence[Tags]) -> list[str]:
        """The lemma of each word. Many at once are much faster than one at a time."""
        cache = self._cache
        lemmas: list[Any] = list(map(cache.get, zip(words, tags)))
        if all(lemmas):
            return lemmas
        distinct = dict.fromkeys(compress(zip(words, tags), map(is_none, lemmas)))
        new_words, new_tags = zip(*distinct)
        if composed(joined := " ".join(new_words)) != joined:
            return self.lemmatize(list(map(composed, words)), tags)
        new = dict(zip(distinct, self._of_new(new_words, new_tags)))
        cache.update(compress(new.items(), [len(word) <= LONGEST_WORD for word in new_words]))
        if len(cache) > len(self._known) + _CACHED:
            self._cache = self._known.copy()  # other threads may still read the old one
        return list(map(new.get, zip(words, tags), lemmas))

    def to_state(self) -> State:
        numbers, (keys, weights) = dict[Tags, int](), self._editor.weights
        tags = [numbers.setdefault(tags, len(numbers)) for _, tags, _ in self._tally]
        return {
            "words": [word for word, _, _ in self._tally],
            "lemmas": [lemma for _, _, lemma in self._tally],
            "tags": list(numbers),
            "word_tags": np.array(tags, np.uint32),
            "counts": np.array([count for count, _ in self._tally.values()], np.int64),
            "totals": np.array([total for _, total in self._tally.values()], np.float64),
            "key_steps": np.diff(keys, prepend=0),
            "weights": weights,
        }

    @classmethod
    def from_state(cls, state: State, lexicons: Sequence[Lexicon] = ()) -> Lemmatizer:
        """Call it within `storage.checking`, which reports a damaged state."""
        tags = map(state["tags"].__getitem__, state["word_tags"].tolist())
        analyses = zip(state["words"], tags, state["lemmas"], strict=True)
        amounts = zip(state["counts"].tolist(), state["totals"].tolist(), strict=True)
        tally = dict(zip(analyses, amounts, strict=True))
        require(all(count > 0 for count, _ in tally.values()), "a lemma has no tokens")
        keys, weights = state["key_steps"].cumsum(), state["weights"]
        require(len(keys) == len(weights), "its lemmatizer's weights do not add up")
        return cls(tally, lexicons, (keys, weights))

    def _of_new(self, words: Sequence[str], tags: Sequence[Tags]) -> list[str]:
        """Each lemma in lower case, and then in the case that it or others had for such a word."""
        pos = [self._pos.get(its_tags[:1], _NEW_POS) for its_tags in tags]
        words = list(map(str.strip, words))
        casings = list(map(self._casings.__getitem__, pos))
        small = list(map(Casing.small, casings, words))
        keys = list(zip(small, pos))
        seen = list(map(self._by_pos.get, keys))
        unseen = [key for key, lemma in zip(keys, seen) if lemma is None]
        guesses = iter(self._editor.guess(*zip(*unseen)) if unseen else ())
        lemmas = [next(guesses) if lemma is None else lemma for lemma in seen]
        return list(map(_trimmed, map(Casing.restored, casings, lemmas, small, words), words))


def _add(tally: dict[Any, Amount], key: Hashable, amount: Amount) -> None:
    old = tally.get(key)
    tally[key] = amount if old is None else (old[0] + amount[0], old[1] + amount[1])


def _by_total(tally: Mapping[Any, Amount]) -> list[Any]:
    """The keys, with the highest total last. A tie goes to the later."""
    keys, totals = list(tally), [total for _, total in tally.values()]
    return [keys[place] for place in np.argsort(totals, kind="stable").tolist()]


def _trimmed(lemma: str, word: str) -> str:
    """Never empty, and with no space at either end."""
    return lemma.strip() or word.strip() or _BLANK


def _own_lemmas(words: Sequence[str], lemmas: Sequence[Any]) -> list[Any]:
    """The lemmas, less what spells later tokens.

    If a word is split, as "any one" is, treebanks give its lemma to the first part alone.
    """
    own = list(lemmas)
    for place, next_lemma in enumerate(lemmas[1:]):
        if next_lemma in (None, _BLANK) and isinstance(own[place], str):
            word, lemma = words[place], own[place]
            if _runs_on(folded(lemma), folded(word), folded(words[place + 1])):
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
