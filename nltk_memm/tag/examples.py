"""Which tokens a tagger learns from, and in what guises."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import countOf
from typing import Any

import numpy as np

from ..classify.options import Options
from ..classify.training import amounts
from ..kernels import Array
from .sentences import Places, Tokens

N_FOLDS = 10  # enough that the dictionary of the other folds is much like the whole one

# One sentence in so many is also learnt in lower case, another in upper case and a third in title
# case. Fewer leave text in those cases poorly tagged, and more begin to cost on ordinary text.
_RECASED_EVERY = 33
_RECASINGS = {10: str.lower, 21: str.upper, 32: str.capitalize}

_MANY_NEW = 0.1  # of the tokens: English treebanks have about 6%, and a Turkish one 25%


class Examples:
    """The training text. A token whose tag is None is context for others, but no example.

    Arrays run over its tokens, copies included.
    """

    def __init__(
        self,
        sentences: list[Tokens],
        tags: list[Sequence[Hashable]],
        kind: str | None,
        options: Options,
    ) -> None:
        """Tokens of the `kind` "words" or "pairs" are also copied in other cases."""
        self.originals, self._options, self._kind = sentences, options, kind
        has_words = kind in ("words", "pairs")
        distinct = _number_distinct(sentences) if has_words else list(range(len(sentences)))
        self.sentences: list[Tokens] = []
        self.sources: list[int] = []  # the number of each sentence's original
        for number, tokens in enumerate(sentences):
            recase = _RECASINGS.get(distinct[number] % _RECASED_EVERY) if has_words else None
            copies = [_recased(tokens, recase)] if recase else []
            for version in tokens, *(copy for copy in copies if copy != tokens):
                self.sentences.append(version)
                self.sources.append(number)
        sizes, sources = np.array(list(map(len, sentences))), np.array(self.sources)
        self.lengths = sizes[sources]
        indices = np.arange(self.lengths.sum()) - np.repeat(_starts(self.lengths), self.lengths)
        self.origins = np.repeat(_starts(sizes)[sources], self.lengths) + indices
        self.is_copy = np.repeat(np.diff(sources, prepend=-1) == 0, self.lengths)

        # Folds are stretches of the text, as new text has its own topics. Repeats of a sentence
        # count as if they stood beside it: in other folds, they would make its words known.
        order = np.argsort(distinct, kind="stable")
        first_places = _starts(sizes[order])[np.argsort(order)]
        places = np.repeat(first_places[sources], self.lengths) + indices
        self.folds = places * N_FOLDS // sizes.sum()

        all_tags = list(chain.from_iterable(tags[number] for number in self.sources))
        self.is_labelled = np.ones(len(all_tags), bool)
        if None in all_tags and None not in (options.labels or ()):
            self.is_labelled[:] = [tag is not None for tag in all_tags]
            all_tags = [tag for tag in all_tags if tag is not None]
        self.tags = all_tags  # of the labelled tokens
        if not self.tags:
            raise ValueError("there are no tagged tokens to train on")

    def has_many_new_words(self) -> bool:
        """By Good and Turing, new words are about as common as those that occur once."""
        if self._kind != "words":
            return False
        counts = Counter(chain.from_iterable(dict.fromkeys(self.originals)))
        return countOf(counts.values(), 1) > _MANY_NEW * counts.total()

    def place(self, example: int) -> str:
        """Names a labelled token, for errors."""
        return Places(self.originals)(int(self.origins[self.is_labelled][example]))

    def labelled(self) -> Iterator[tuple[int, list[int]]]:
        """For each sentence, the number of its original and the indices of its labelled tokens."""
        masks = np.split(self.is_labelled, self.lengths.cumsum()[:-1])
        return zip(self.sources, (mask.nonzero()[0].tolist() for mask in masks))

    def options(self) -> Options:
        """The user's, with a weight for each example in place of one for each token."""
        weights = token_weights(self._options, self.originals)
        if weights is None:
            return self._options
        chosen = [weights[origin] for origin in self.origins[self.is_labelled]]
        return replace(self._options, example_weights=chosen)


def token_weights(options: Options, sentences: list[Tokens]) -> list[float] | None:
    """The user's `example_weights`, checked."""
    if options.example_weights is None:
        return None
    weights, n_tokens = (
        amounts(options.example_weights, "example_weights"),
        sum(map(len, sentences)),
    )
    if len(weights) != n_tokens:
        raise ValueError(f"{len(weights)} example_weights for {n_tokens} tokens")
    return weights.tolist()


def _number_distinct(sentences: list[Tokens]) -> list[int]:
    numbers: dict[Tokens, int] = {}
    return [numbers.setdefault(tokens, len(numbers)) for tokens in sentences]


def _recased(tokens: Tokens, recase: Any) -> Tokens:
    if tokens and isinstance(tokens[0], tuple):
        return tuple((recase(word), pos) for word, pos in tokens)
    return tuple(map(recase, tokens))


def _starts(lengths: Array) -> Array:
    return lengths.cumsum() - lengths
