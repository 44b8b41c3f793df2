"""Tags with named columns, of which one may be the lemma."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any

from ..checks import brief, is_listable
from .completing import one_of
from .features import Lexicon
from .lemmas import Lemmatizer
from .sentences import Labels, Places, Tokens, word_of

LEMMA = "lemma"
FEATS = "feats"
BLANK = "_"  # in files, an unlabelled column; but among FEATS, no features


def column_names(columns: Any) -> tuple[str, ...]:
    names = tuple(columns) if is_listable(columns) else (columns,)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"columns must be a list of names, got {brief(columns)}")
    if len(set(names)) < len(names):
        raise ValueError(f"columns has a name twice: {names}")
    return names


def is_unlabelled(tag: Any, columns: Sequence[str]) -> bool:
    """Whether a tag says nothing: it is None, or each of its several columns is."""
    if len(columns) > 1 and isinstance(tag, tuple):
        return tag.count(None) == len(tag)
    return tag is None


@dataclass(frozen=True)
class Columns:
    """The search chooses a *label*: a tag without its lemma, which then follows from the word."""

    names: tuple[str, ...] = ()
    lemmatizer: Lemmatizer | None = None

    def check(self, sentences: list[Tokens], tags: list[Sequence[Any]]) -> None:
        """With several columns, each tag is a tuple with an item for each."""
        if len(self.names) < 2:
            return
        for tag in dict.fromkeys(chain.from_iterable(tags)):
            if tag is not None and not (isinstance(tag, tuple) and len(tag) == len(self.names)):
                place = Places(sentences)(list(chain.from_iterable(tags)).index(tag))
                expected = f"a tuple of {', '.join(self.names)}"
                raise ValueError(f"{place}: expected {expected}, got {brief(tag)}")

    def continuing(self, names: tuple[str, ...]) -> Columns:
        """The columns of a model that continues from one with these."""
        if names and names != self.names and (len(names) > 1 or LEMMA in names or self.names):
            raise ValueError(f"the initial model has the columns {self.names}, not {names}")
        return Columns(names or self.names, self.lemmatizer)

    def labels(self, tags: Sequence[Any]) -> Sequence[Hashable]:
        if LEMMA not in self.names:
            return tags
        if len(self.names) == 1:
            return [None if tag is None else () for tag in tags]
        place = self.names.index(LEMMA)
        return [tag and tag[:place] + tag[place + 1 :] for tag in tags]

    def to_learn(self, tags: Labels, listed: Sequence[Hashable], old: Sequence[Hashable]) -> Labels:
        """The labels of a training text. One that lacks a column is one of those that agree.

        :param listed: labels that the user means as they are.
        :param old: those of the model that is continued.
        """
        labels = list(map(self.labels, tags))
        if len(self.names) < 2:
            return labels
        seen: dict[Any, Any] = {label: label for label in chain.from_iterable(labels)}
        partial = [label for label in seen if label and None in label and label not in listed]
        if not partial:
            return labels
        names = [name for name in self.names if name != LEMMA]
        known: list[Any] = [label for label in dict.fromkeys([*old, *seen]) if label]
        filled = [n for n in range(len(names)) if any(label[n] is not None for label in known)]
        whole = dict.fromkeys(x for x in known if all(x[n] is not None for n in filled))
        for label in partial:
            given = [n for n in filled if label[n] is not None]
            if given and label in whole:  # no token has the columns that it lacks
                continue
            given = [n for n in given if (names[n], label[n]) != (FEATS, BLANK)]
            agreeing = [other for other in whole if all(other[n] == label[n] for n in given)]
            if given and agreeing:
                seen[label] = one_of(agreeing)
            elif not given or given[0] != filled[0]:
                seen[label] = None
        return [[seen[label] for label in row] for row in labels]

    def tags(self, tokens: Iterable[Any], labels: list[Any]) -> list[Any]:
        """The inverse of `labels`."""
        if LEMMA not in self.names:
            return labels
        lemmas: list[Any] = [None] * len(labels)  # if the training text had none
        if self.lemmatizer:
            lemmas = self.lemmatizer.lemmatize(_words(tokens), labels)
        if len(self.names) == 1:
            return lemmas
        columns: list[Any] = [map(itemgetter(n), labels) for n in range(len(self.names) - 1)]
        columns.insert(self.names.index(LEMMA), lemmas)
        return list(zip(*columns))

    def trained(
        self,
        sentences: list[Tokens],
        tags: list[Sequence[Any]],
        weights: Iterable[float] | None,
        lexicons: Sequence[Lexicon],
    ) -> Columns:
        """The same columns, whose lemmatizer has also learnt from this text."""
        if LEMMA not in self.names:
            return self
        every, place = list(chain.from_iterable(tags)), self.names.index(LEMMA)
        lemmas = every if len(self.names) == 1 else [tag and tag[place] for tag in every]
        if all(lemma is None for lemma in lemmas):
            return self
        words = _words(chain.from_iterable(sentences))
        labels: Any = self.labels(every)
        lemmatizer = Lemmatizer.train(words, labels, lemmas, self.lemmatizer, weights, lexicons)
        return Columns(self.names, lemmatizer)


def _words(tokens: Iterable[Any]) -> list[str]:
    words = [token if isinstance(token, str) else word_of(token) for token in tokens]
    if None in words:
        raise TypeError("lemmas need tokens that are words, or that begin with the word")
    return words  # type: ignore[return-value]
