"""`Lemmatizer`: the lemmas of words whose other tags are known."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from ...checks import brief
from ...storage import State, require
from ...unicode import composed
from .candidates import LONGEST_WORD
from .edits import Editor, Example, shared_start

Tags = tuple[Hashable, ...]  # a token's other columns; the first stands for its part of speech
Entry = tuple[str, Tags, str]  # a word, its tags and its lemma
Key = TypeVar("Key")
Value = TypeVar("Value")

_CACHED = 100_000  # new words with their tags: about 20 MB
_LOWER, _CAPITALISED, _AS_WRITTEN = range(3)  # how a lemma takes its case


class Lemmatizer:
    """A word from the training text keeps its usual lemma. For any other, an `Editor` guesses.

    >>> lemmatizer = Lemmatizer.train(["Cats", "dogs", "mice"], [()] * 3, ["cat", "dog", "mouse"])
    >>> lemmatizer.lemmatize(["mice", "Hens"], [()] * 2)
    ['mouse', 'hen']
    """

    def __init__(self, counts: dict[Entry, int], weights: tuple[Any, Any] | None = None) -> None:
        """From how often each entry was seen. With no `weights` for the editor, it trains them."""
        self._counts, self._pos = counts, dict[Tags, int]()
        examples = Counter[Example]()
        cases, spellings = Counter[Any](), Counter[Any]()
        for (word, tags, lemma), count in counts.items():
            pos = self._pos.setdefault(tags[:1], len(self._pos))
            folded, shape = _folded(lemma), _shape(word)
            examples[_folded(word), pos, folded] += count
            spellings[(folded, (pos, shape)), lemma] += count
            if _is_editable(word):
                for case in _LOWER, _CAPITALISED, _AS_WRITTEN:
                    cases[(pos, shape), case] += _recased(folded, word, case) == lemma
        self._known = _usual(
            (((word, tags), lemma), n) for (word, tags, lemma), n in counts.items()
        )
        self._by_pos = _usual(
            (((word, pos), lemma), n) for (word, pos, lemma), n in examples.items()
        )
        self._spellings, self._cases = _usual(spellings.items()), _usual(cases.items())
        editable = [item for item in examples if _is_editable(item[0]) and _is_editable(item[2])]
        self._editor = Editor(editable, weights)
        self._cache = self._known.copy()

    @classmethod
    def train(
        cls,
        words: Iterable[str],
        tags: Iterable[Tags],
        lemmas: Iterable[str | None],
        initial: "Lemmatizer | None" = None,
    ) -> "Lemmatizer":
        """Learn from these tokens and those that `initial` saw. A lemma of None is unlabelled."""
        counts = Counter(initial._counts if initial else {})
        for (word, its_tags, lemma), count in Counter(
            zip(words, tags, lemmas, strict=True)
        ).items():
            if isinstance(lemma, str):
                counts[composed(word), its_tags, composed(lemma)] += count
            elif lemma is not None:
                raise TypeError(f"the lemma of {word!r} must be a string, got {brief(lemma)}")
        return cls(counts)

    def lemmatize(self, words: Sequence[str], tags: Sequence[Tags]) -> list[str]:
        """The lemma of each word. Many at once are much faster than one at a time."""
        cache = self._cache
        lemmas: list[Any] = list(map(cache.get, zip(words, tags)))
        places = [place for place, lemma in enumerate(lemmas) if lemma is None]
        if not places:
            return lemmas
        new_words, new_tags = [words[place] for place in places], [tags[place] for place in places]
        if list(map(composed, new_words)) != new_words:
            return self.lemmatize(list(map(composed, words)), tags)
        for place, word, lemma in zip(places, new_words, self._of_new(new_words, new_tags)):
            lemmas[place] = lemma
            if len(word) <= LONGEST_WORD:
                cache[word, tags[place]] = lemma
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
            "key_steps": np.diff(keys, prepend=0),
            "weights": weights,
        }

    @classmethod
    def from_state(cls, state: State) -> "Lemmatizer":
        """Call it within `storage.checking`, which reports a damaged state."""
        tags = map(state["tags"].__getitem__, state["word_tags"].tolist())
        entries = zip(state["words"], tags, state["lemmas"], strict=True)
        counts = dict(zip(entries, state["counts"].tolist(), strict=True))
        keys, weights = state["key_steps"].cumsum(), state["weights"]
        require(len(keys) == len(weights), "its lemmatizer's weights do not add up")
        return cls(counts, (keys, weights))

    def _of_new(self, words: list[str], tags: list[Tags]) -> list[str]:
        """Each lemma in lower case, and then in the case that it or others had for such a word."""
        pos = [self._pos.get(its_tags[:1], -1) for its_tags in tags]
        keys = list(zip(map(_folded, words), pos))
        seen = list(map(self._by_pos.get, keys))
        unseen = [key for key, lemma in zip(keys, seen) if lemma is None]
        guesses = iter(self._editor.guess(*zip(*unseen)) if unseen else ())
        folded = [next(guesses) if lemma is None else lemma for lemma in seen]
        spellings, cases = self._spellings, self._cases
        return [
            spellings.get((lemma, kind)) or _recased(lemma, word, cases.get(kind, _AS_WRITTEN))
            for lemma, word, kind in zip(folded, words, zip(pos, map(_shape, words)))
        ]


def _is_editable(word: str) -> bool:
    return 0 < len(word) <= LONGEST_WORD


def _folded(word: str) -> str:
    """In lower case, letter for letter: `lower` makes two characters of this one alone."""
    return word.replace("İ", "i").lower()


def _shape(word: str) -> str:
    """Whether it is in lower case, capitalised, or has capitals further in."""
    if word.islower():
        return "x"
    return "Xx" if word[1:] == word[1:].lower() else "XX"


def _recased(folded: str, word: str, case: int) -> str:
    if case == _LOWER:
        return folded
    if case == _CAPITALISED:
        return folded[:1].title() + folded[1:]
    kept = shared_start(_folded(word), folded)
    return word[:kept] + folded[kept:]


def _usual(counts: Iterable[tuple[tuple[Key, Value], int]]) -> dict[Key, Value]:
    """Each key's most frequent value. A tie goes to the later."""
    return dict(pair for pair, _ in sorted(counts, key=lambda item: item[1]))
