"""What a tagger learns from: a table with a row for each token of the training text."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter

import numpy as np

from ..kernels import Array
from ..sequence.templates import GAP
from .sentences import Tokens

N_FOLDS = 10  # enough that the dictionary of the other folds is much like the whole one

# One sentence in so many is also learnt in lower case, another in upper case and a third in title
# case, so that text in those cases is tagged well too.
_RECASED_EVERY = 33
_RECASINGS = {10: str.lower, 21: str.upper, 32: str.capitalize}

Labels = list[Sequence[Hashable]]  # of each sentence


@dataclass(frozen=True)
class OneOf:
    """In place of a token's label: those that agree with what is known of it."""

    labels: tuple[Hashable, ...]


def one_of(labels: Sequence[Hashable]) -> Hashable:
    """The label, if there is only one."""
    return labels[0] if len(labels) == 1 else OneOf(tuple(labels))


@dataclass(frozen=True)
class TokenTable:
    """Aligned arrays, with an item for each token of the user's sentences and of their copies."""

    tokens: Array
    tags: Array
    is_labelled: Array  # the others are context, but no examples
    is_copy: Array
    sentences: Array  # the number of the user's sentence
    indices: Array  # in that sentence
    origins: Array  # the number among all the user's tokens
    positions: Array  # in the text that templates read, which has boundaries between sentences
    folds: Array

    def labelled(self) -> "TokenTable":
        """The rows that are examples."""
        return TokenTable(*(column[self.is_labelled] for column in vars(self).values()))

    def place(self, row: int) -> str:
        """Names a token, for errors."""
        return f"sentence {self.sentences[row]}, token {self.indices[row]}"

    def by_sentence(self) -> Iterator[tuple[int, list[int]]]:
        """The number of each of the user's sentences, with the indices of its rows."""
        rows = zip(self.sentences.tolist(), self.indices.tolist())
        for number, group in groupby(rows, itemgetter(0)):
            yield number, [index for _, index in group]


def tabulate(
    sentences: list[Tokens], tags: Labels, has_words: bool, none_is_a_tag: bool = False
) -> tuple[list[Tokens], TokenTable]:
    """The sentences to learn from, and their table. Some with words gain a copy in another case."""
    numbers: dict[Hashable, int] = {}
    keys = sentences if has_words else range(len(sentences))
    distinct = [numbers.setdefault(key, len(numbers)) for key in keys]  # repeats share a number
    versions, sources = list[Tokens](), list[int]()
    for number, tokens in enumerate(sentences):
        recase = _RECASINGS.get(distinct[number] % _RECASED_EVERY) if has_words else None
        copies = [copy] if recase and (copy := _recased(tokens, recase)) != tokens else []
        for version in tokens, *copies:
            versions.append(version)
            sources.append(number)

    sizes = np.array(list(map(len, sentences)))
    lengths = sizes[sources]
    version_of = np.repeat(np.arange(len(versions)), lengths)
    sentence_of, rows = np.repeat(sources, lengths), np.arange(len(version_of))
    indices = rows - _starts(lengths)[version_of]
    # Folds are stretches of the text, as new text has its own topics. Repeats of a sentence
    # count as if they stood beside it: in other folds, they would make its words known.
    order = np.argsort(distinct, kind="stable")
    starts_beside_repeats = _starts(sizes[order])[np.argsort(order)]

    all_tags = list(chain.from_iterable(tags[number] for number in sources))
    is_labelled = np.array([tag is not None for tag in all_tags]) | none_is_a_tag
    if not is_labelled.any():
        raise ValueError("there are no tagged tokens to train on")
    return versions, TokenTable(
        tokens=np.fromiter(chain.from_iterable(versions), object, len(rows)),
        tags=np.fromiter(all_tags, object, len(rows)),
        is_labelled=is_labelled,
        is_copy=(np.diff(sources, prepend=-1) == 0)[version_of],
        sentences=sentence_of,
        indices=indices,
        origins=_starts(sizes)[sentence_of] + indices,
        positions=rows + GAP * (version_of + 1),
        folds=(starts_beside_repeats[sentence_of] + indices) * N_FOLDS // sizes.sum(),
    )


def _recased(tokens: Tokens, recase: Callable[[str], str]) -> Tokens:
    if tokens and isinstance(tokens[0], tuple):
        return tuple((recase(word), pos) for word, pos in tokens)
    return tuple(map(recase, tokens))


def _starts(lengths: Array) -> Array:
    return lengths.cumsum() - lengths
