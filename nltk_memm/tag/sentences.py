"""Checking the sentences that users pass, and finding the word in a token."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any

import numpy as np

from ..checks import brief, is_listable
from ..sequence.templates import GAP
from ..unicode import composed

Tokens = Sequence[Any]
Tagged = list[tuple[Any, Any]]
Labels = list[Sequence[Hashable]]  # of each sentence
KINDS = {"words": "a string", "pairs": "a (word, POS) pair", "dicts": "a dict of features"}


def kind_of(token: Any) -> str | None:
    """Which of the `KINDS` a token is, if any."""
    if isinstance(token, str):
        return "words"
    if isinstance(token, tuple) and len(token) == 2 and isinstance(token[0], str):
        return "pairs"
    return "dicts" if isinstance(token, Mapping) else None


def word_of(token: Any) -> str | None:
    """The token itself or its first part, if that is a string."""
    word = token[0] if isinstance(token, (tuple, list)) and token else token
    return composed(word) if isinstance(word, str) else None


def words_of(tokens: list[Any], kind: str) -> list[str]:
    """A dict has no word. Raises a TypeError for what is not a pair or a dict, if it should be."""
    if kind == "words":
        return tokens
    are_pairs = set(map(type, tokens)) <= {tuple} and set(map(len, tokens)) <= {2}
    if not (kind == "pairs" and are_pairs) and any(kind_of(token) != kind for token in tokens):
        raise TypeError(kind)
    return list(map(itemgetter(0), tokens)) if kind == "pairs" else [""] * len(tokens)


def as_list(items: Any, expected: str) -> list[Any]:
    if type(items) is list:
        return items
    if not is_listable(items):
        hint = "; split it into words first" if isinstance(items, str) else ""
        raise TypeError(f"expected {expected}, got {brief(items)}{hint}")
    return list(items)


def split_tagged(tagged_sents: Iterable[Any]) -> tuple[list[Tokens], Labels]:
    """The tokens and the tags of each sentence."""
    sentences, tags = list[Tokens](), list[Sequence[Hashable]]()
    for number, sentence in enumerate(as_list(tagged_sents, "a list of tagged sentences")):
        pairs = as_list(sentence, f"sentence {number} to be a list of (token, tag) pairs")
        try:
            if not {tuple, list}.issuperset(map(type, pairs)):
                _check_pairs(pairs, number)
            tokens, its_tags = zip(*pairs, strict=True) if pairs else ((), ())
            hash(its_tags)
        except TypeError, ValueError:
            _check_pairs(pairs, number)
            raise
        sentences.append(tokens)
        tags.append(its_tags)
    return sentences, tags


def _check_pairs(pairs: list[Any], number: int) -> None:
    for index, pair in enumerate(pairs):
        where = f"sentence {number}, token {index}"
        if isinstance(pair, (str, bytes)) or not isinstance(pair, Sequence) or len(pair) != 2:
            hint = (
                "; pass a list of sentences, each a list of pairs" if isinstance(pair, str) else ""
            )
            raise TypeError(
                f"{where}: expected a (token, tag) pair, got {brief(pair)}{hint}"
            ) from None
        try:
            hash(pair[1])
        except TypeError:
            raise TypeError(f"{where}: a tag must be hashable, got {brief(pair[1])}") from None


def in_batches(
    items: Iterable[Any], total: int, size: Callable[[Any], int] = len
) -> Iterator[list[Any]]:
    """Lists of sentences, each list with about `total` tokens."""
    batch, room = [], total
    for item in items:
        batch.append(item)
        if (room := room - max(size(item), 1)) <= 0:
            yield batch
            batch, room = [], total
    if batch:
        yield batch


def count_positions(sentences: Sequence[Tokens]) -> int:
    return sum(map(len, sentences)) + GAP * (len(sentences) + 1)


class Places:
    """Names a token of a text by its number, for errors. Each sentence follows `gap` boundaries."""

    def __init__(self, sentences: Sequence[Tokens], gap: int = 0, first: int = 0) -> None:
        self._sentences, self._gap, self._first = sentences, gap, first

    def __call__(self, number: int) -> str:
        sizes = (len(tokens) + self._gap for tokens in self._sentences)
        starts = list(accumulate(sizes, initial=self._gap))
        sentence = int(np.searchsorted(starts, number, side="right")) - 1
        return f"sentence {self._first + sentence}, token {number - starts[sentence]}"


def check_kind(sentences: Sequence[Tokens], kind: str, first: int = 0) -> None:
    """Raise an error that names the first token of another kind, if there is one."""
    if kind == "words" and set(map(type, chain.from_iterable(sentences))) <= {str}:
        return
    for number, token in enumerate(chain.from_iterable(sentences)):
        if kind_of(token) != kind or (kind == "pairs" and not isinstance(token[1], Hashable)):
            place = Places(sentences, first=first)(number)
            hint = "other tokens need a feature_detector"
            raise TypeError(
                f"{place}: expected {KINDS[kind]}, got {brief(token)}; {hint}"
            ) from None
