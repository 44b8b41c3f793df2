"""The scores of each tag at a position of a text, by the keys of templates."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..compiled import Array, inline, prefetch
from ..linear import Layout, LinearModel, Matrix, Parts, Rows
from ..linear.parts import add_up, copy
from ..linear.sparse import add_feature
from .hashing import KEY, VALUE, find_slot, first_slot, hash_table
from .templates import (
    ACROSS,
    BOUNDARY_ID,
    FIRST_ID,
    GAP,
    HISTORY,
    N_GROUPS,
    NO_ID,
    WINDOW,
    Templates,
    encode,
    history_key,
    text_key,
)

# The first column of a text is no attribute. It has BOUNDARY_ID at a boundary, and elsewhere the
# word's row of `word_scores`, or NO_ID.
WORD_ROW = 0


class Scorer(NamedTuple):
    """A model as the kernels read it. Scores are in bits."""

    readers: Array  # see `Templates`
    groups: Array  # where each group of readers starts
    slots: Array  # from a key to its feature
    tag_ids: Array  # [tag, column], and then the boundary's
    layout: Layout
    weights: Array
    bias: Array
    additions: Array  # see `Parts`
    word_scores: Array  # [offset, word, output]: what a word alone adds to a token near it
    favourites: Array  # [word]: the tag that its own scores favour
    leads: Array  # [word]: by how much

    @classmethod
    def of(
        cls, templates: Templates, keys: Array, model: LinearModel, tag_ids: Array, words: Array
    ) -> "Scorer":
        """The `keys` are the model's last features. `words` is the text to sum scores for."""
        n_features, n_outputs = model.layout.n_features, model.parts.n_outputs
        slots = hash_table(keys, np.arange(n_features - len(keys), n_features))
        word_scores = np.empty((WINDOW, len(words), n_outputs))
        text = np.pad(words, [(2 * GAP, 2 * GAP), (0, 0)])
        for group, (first, stop) in enumerate(pairwise(templates.groups[: WINDOW + 1])):
            positions = np.arange(len(words)) + 3 * GAP - group
            rows = encode(templates.readers[first:stop], slots, text, text, positions)
            word_scores[group] = output_scores(model, rows)
        linear = model.layout, model.weights, model.bias, model.parts.additions
        by_word = word_scores, *_favourites(model, word_scores[GAP])
        return cls(templates.readers, templates.groups, slots, tag_ids, *linear, *by_word)

    def workspace(self) -> "Workspace":
        n_outputs = self.word_scores.shape[2]
        return Workspace(
            np.empty(n_outputs),
            np.empty(n_outputs + len(self.additions)),
            np.empty(len(self.readers) + 1, np.uint32),
        )


class Workspace(NamedTuple):
    """The buffers of one thread."""

    token_scores: Array  # [output], before the history is known
    nodes: Array  # see `Parts`
    features: Array


def output_scores(model: LinearModel, rows: Matrix | Rows) -> Array:
    """[example, output], without the bias."""
    n_outputs = model.parts.n_outputs
    return replace(model, parts=Parts.plain(n_outputs), bias=np.zeros(n_outputs)).scores(rows)


def _favourites(model: LinearModel, own_scores: Array) -> tuple[Array, Array]:
    """Each word's best tag, and its lead over the next."""
    scores = model.parts.to_labels(own_scores) + model.bias
    words, best = np.arange(len(scores)), scores.argmax(axis=1)
    tops = scores[words, best]
    scores[words, best] = -np.inf
    with np.errstate(invalid="ignore"):  # weights may be infinite
        leads = np.nan_to_num(tops - scores.max(axis=1))
    leads[:FIRST_ID] = 0
    return best, leads


@inline
def is_boundary(text: Array, position: int) -> bool:
    return text[position, WORD_ROW] == BOUNDARY_ID


@inline
def look_ahead(scorer: Scorer, text: Array, position: int) -> None:
    """Scoring mostly waits for memory, so ask early for what a later position will need."""
    _, n_words, n_outputs = scorer.word_scores.shape
    for group in range(WINDOW):
        word = text[position + group - GAP, WORD_ROW]
        for output in range(0, n_outputs, 8):
            prefetch(scorer.word_scores, (group * n_words + word) * n_outputs + output)
    for reader in scorer.readers[scorer.groups[ACROSS] : scorer.groups[HISTORY]]:
        prefetch(
            scorer.slots, 2 * np.int64(first_slot(scorer.slots, text_key(reader, text, position)))
        )


@inline
def score_token(scorer: Scorer, text: Array, position: int, work: Workspace) -> None:
    """Add to `work.token_scores` the features of a position that read no tag."""
    scores, n_found = work.token_scores, 0
    for group in range(HISTORY):
        word = text[position + group - GAP, WORD_ROW] if group < WINDOW else NO_ID
        if word != NO_ID:
            summed = scorer.word_scores[group, word]
            for output in range(len(scores)):
                scores[output] += summed[output]
            continue
        for reader in scorer.readers[scorer.groups[group] : scorer.groups[group + 1]]:
            n_found += _find(scorer, text_key(reader, text, position), work, n_found)
    _add_found(scorer, work, n_found, scores)


@inline
def score_tags(
    scorer: Scorer, text: Array, position: int, last: int, before: int, work: Workspace, row: Array
) -> None:
    """Fill `row` [tag] with the token's scores after the tags `before` and `last`."""
    last_ids, before_ids, n_found = scorer.tag_ids[last], scorer.tag_ids[before], 0
    for reader in scorer.readers[scorer.groups[HISTORY] : scorer.groups[N_GROUPS]]:
        key = text_key(reader, text, position) + history_key(reader, last_ids, before_ids)
        n_found += _find(scorer, key, work, n_found)
    outputs = work.nodes[: len(work.token_scores)]
    copy(work.token_scores, outputs)
    _add_found(scorer, work, n_found, outputs)
    add_up(scorer.additions, work.nodes)
    by_tag = work.nodes[len(work.nodes) - len(row) :]
    for tag in range(len(row)):
        row[tag] = by_tag[tag] + scorer.bias[tag]


@inline
def _find(scorer: Scorer, key: int, work: Workspace, n_found: int) -> bool:
    """Note the key's feature, and say whether it has one. With no branch, lookups overlap."""
    slot = find_slot(scorer.slots, key)
    work.features[np.uint64(n_found)] = scorer.slots[slot, VALUE]
    return scorer.slots[slot, KEY] != 0


@inline
def _add_found(scorer: Scorer, work: Workspace, n_found: int, scores: Array) -> None:
    for feature in work.features[:n_found]:
        add_feature(scorer.layout, scorer.weights, feature, 1.0, scores)
