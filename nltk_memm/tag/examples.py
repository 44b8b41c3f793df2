"""What a tagger learns from: a row for each token of the training text, described by folds."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, groupby
from operator import is_not_none, itemgetter

import numpy as np

from ..classify.options import Options
from ..kernels import Array
from ..sequence.templates import BOUNDARY_ID, GAP, NO_ID
from ..unicode import composed
from .features.describing import Describer
from .features.dictionary import NO_WORDS, TagCounts, TagDictionary, numbered
from .features.schema import Schema
from .sentences import Labels, Tokens, count_positions, words_of

ANY = "any"  # the kind of a detector's tokens
_N_FOLDS = 10  # enough that the dictionary of the other folds is much like the whole one

_FEW_NEW = 10  # examples of new words that a tag needs, to be given to others like them

# One sentence in so many is also learnt in lower case, another in upper case and a third in title
# case, so that text in those cases is tagged well too.
_RECASED_EVERY = 33
_RECASINGS = {10: str.lower, 21: str.upper, 32: str.capitalize}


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

    def place(self, row: int) -> str:
        """Names a token, for errors."""
        return f"sentence {self.sentences[row]}, token {self.indices[row]}"

    def by_sentence(self) -> Iterator[tuple[int, list[int]]]:
        """The number of each of the user's sentences, with the indices of its rows."""
        rows = zip(self.sentences.tolist(), self.indices.tolist())
        for number, group in groupby(rows, itemgetter(0)):
            yield number, [index for _, index in group]


@dataclass(frozen=True)
class TrainingText:
    """The user's sentences, as a tagger learns from them."""

    kind: str  # of the tokens
    sentences: list[Tokens]
    versions: list[Tokens]  # those and their copies
    tokens: TokenTable  # of the versions
    examples: TokenTable  # the tokens that are labelled

    def weighted(self, options: Options) -> Options:
        """The options with a weight for each example, in place of one for each user's token."""
        if options.example_weights is None:
            return options
        weights = np.array(options.example_weights)[self.examples.origins]
        return replace(options, example_weights=weights)


def tabulate(
    sentences: list[Tokens], tags: Labels, kind: str, listed_tags: Sequence[Hashable] | None = None
) -> TrainingText:
    """A row for each token, with its tag, its fold and its position.

    Some sentences of words gain a copy in another case. None is a tag only if it is listed.
    """
    has_words, none_is_a_tag = kind in ("words", "pairs"), None in (listed_tags or ())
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

    all_tags = [*tags[number] for number in sources]
    is_labelled = np.fromiter(map(is_not_none, all_tags), bool, len(rows)) | none_is_a_tag
    if not is_labelled.any():
        raise ValueError("there are no tagged tokens to train on")
    table = TokenTable(
        tokens=np.fromiter(chain.from_iterable(versions), object, len(rows)),
        tags=np.fromiter(all_tags, object, len(rows)),
        is_labelled=is_labelled,
        is_copy=(np.diff(sources, prepend=-1) == 0)[version_of],
        sentences=sentence_of,
        indices=indices,
        origins=_starts(sizes)[sentence_of] + indices,
        positions=rows + GAP * (version_of + 1),
        folds=(starts_beside_repeats[sentence_of] + indices) * _N_FOLDS // sizes.sum(),
    )
    labelled = slice(None) if is_labelled.all() else is_labelled  # a slice copies nothing
    examples = TokenTable(*(column[labelled] for column in vars(table).values()))
    return TrainingText(kind, sentences, versions, table, examples)


def _recased(tokens: Tokens, recase: Callable[[str], str]) -> Tokens:
    if tokens and isinstance(tokens[0], tuple):
        return tuple((recase(word), pos) for word, pos in tokens)
    return tuple(map(recase, tokens))


def _starts(lengths: Array) -> Array:
    return lengths.cumsum() - lengths


def describe_by_folds(
    text: TrainingText, schema: Schema, labels: list[Hashable], targets: Array, known: TagDictionary
) -> tuple[Array, TagDictionary]:
    """The text's ids by [position, column], and the `known` dictionary with the text's words added.

    Each fold is described by the dictionary of the others, so that training meets unknown words,
    and words with new tags, about as often as tagging will. Where that leaves a tag with few new
    words, some of its known ones stand in for them.
    """
    table = text.tokens
    ids = np.full((count_positions(text.versions), schema.n_columns), BOUNDARY_ID, np.int32)
    if text.kind == "dicts":
        return ids, NO_WORDS
    forms, distinct = numbered(words_of(table.tokens.tolist(), text.kind))
    words = np.fromiter(map(composed, distinct), object)

    is_counted = table.is_labelled & ~table.is_copy
    targets = targets[~text.examples.is_copy]
    counts = TagCounts(words[forms[is_counted]].tolist(), targets, labels, known)
    describer = Describer(schema, {})
    for fold in range(_N_FOLDS):
        in_fold = table.folds == fold
        is_chosen = np.bincount(forms[in_fold], minlength=len(words)) > 0
        others = counts.without(in_fold[is_counted])
        by_word = describer.learn(words[is_chosen].tolist(), others)
        ids[table.positions[in_fold]] = by_word[is_chosen.cumsum()[forms[in_fold]] - 1]
    is_new = _are_new(words.tolist(), forms, table.folds, known.entries)
    is_old = np.fromiter(map(known.entries.__contains__, words), bool)[forms]
    rows = np.flatnonzero(is_counted)
    hidden = rows[_stand_ins(forms[rows], targets, is_new[rows], is_old[rows])]
    if len(hidden):
        others = counts.without(np.isin(forms[rows], forms[hidden]))
        as_new = describer.learn(words[forms[hidden]].tolist(), others)
        as_new[:, schema.columns_of("word", "lower")] = NO_ID
        ids[table.positions[hidden]] = as_new
    if "inside" in schema.of_words:
        # Or a new word's own weights would explain it, and leave its spelling little to learn.
        ids[table.positions[is_new, np.newaxis], schema.columns_of("word", "lower")] = NO_ID
    schema.add_context(ids, text.versions, text.kind, grow=True)
    return ids, counts.dictionary()


def _are_new(words: list[str], forms: Array, folds: Array, known: Iterable[str]) -> Array:
    """Which tokens, `words[forms]`, are in no other fold and are not `known`, in any case."""
    lower = dict(zip(dict.fromkeys(map(str.lower, known)), count()))
    n_known = len(lower)
    ids = np.array([lower.setdefault(word.lower(), len(lower)) for word in words])[forms]
    occurs = np.zeros((len(lower), _N_FOLDS), bool)
    occurs[ids, folds] = True
    return (ids >= n_known) & (occurs.sum(axis=1) == 1)[ids]


def _stand_ins(forms: Array, targets: Array, is_new: Array, is_old: Array) -> list[int]:
    """Tokens to describe as new words, for the tags that have too few real ones to learn from.

    Every word was new once, so each may stand in once for a tag, the rarest first. It keeps another
    token with that tag. An initial tagger's words are old, and never stand in.
    """
    n_new = np.bincount(targets[is_new], minlength=targets.max() + 1)
    tokens = np.flatnonzero((n_new < _FEW_NEW)[targets] & ~is_new & ~is_old)
    pairs = forms[tokens] * len(n_new) + targets[tokens]
    _, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    rarest = np.argsort(counts, kind="stable")
    chosen = []
    for token in tokens[firsts[rarest[counts[rarest] > 1]]].tolist():
        if n_new[targets[token]] < _FEW_NEW:
            n_new[targets[token]] += 1
            chosen.append(token)
    return chosen
