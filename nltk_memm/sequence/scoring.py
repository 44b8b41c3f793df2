"""Searching a text with a model of templates: each arc is scored by the weights of its keys."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel, prefetch
from ..linear import Layout, LinearModel, Matrix, Parts, Rows
from ..linear.parts import add_up
from ..linear.simd import sum_rows
from ..linear.softmax import largest, only_one_reaching
from ..linear.sparse import offsets
from .hashing import hash_table, lookup, prefetch_slot
from .lattice import (
    BEST,
    NO_TAG,
    TAG,
    Lattice,
    Search,
    advance,
    arcs_into,
    empty_lattice,
    end_sentence,
    grown,
    has_room,
    settle,
)
from .templates import (
    ACROSS,
    BOUNDARY_ID,
    FIRST_ID,
    GAP,
    HISTORY,
    NO_ID,
    WINDOW,
    Templates,
    history_key,
    may_fire,
    text_key,
)

# The first column of a text is no attribute. It has BOUNDARY_ID at a boundary, and elsewhere the
# word's row of `word_scores`, or NO_ID.
WORD_ROW = 0
NO_SCORES = np.empty((0, 0))

_LOOK_AHEAD = 2  # positions: about as long as memory takes to answer
_LOW_HALF = 0xFFFFFFFF
_LANES = 10  # about so many weights of a full row are summed in the time of one of a sparse row


class Scorer(NamedTuple):
    """A model as the kernels read it. Scores are in bits."""

    readers: Array  # see `Templates`
    groups: Array  # where each group of readers starts
    slots: Array  # from a key to the span of its weights: start << 32 | length
    outputs: Array  # of each weight
    weights: Array
    bias: Array
    additions: Array  # see `Parts`
    tag_ids: Array  # [tag, column], and then the boundary's
    word_scores: Array  # [word, offset, output]: what a word alone adds to a token near it

    @classmethod
    def of(
        cls, templates: Templates, keys: Array, model: LinearModel, tag_ids: Array, words: Array
    ) -> Scorer:
        """The `keys` are the model's last features. `words` is the text to sum scores for."""
        layout, weights = _filled(model)
        starts = layout.starts[-len(keys) - 1 :].astype(np.int64)
        scorer = cls(
            templates.readers,
            templates.groups,
            hash_table(keys, starts[:-1] << 32 | np.diff(starts)),
            layout.outputs,
            weights,
            model.bias,
            model.parts.additions,
            tag_ids,
            np.empty((len(words), WINDOW, model.parts.n_outputs)),
        )
        _sum_word_scores(scorer, np.pad(words, [(2 * GAP, 2 * GAP), (0, 0)]), scorer.workspace())
        return scorer

    def workspace(self) -> Workspace:
        n_nodes = self.word_scores.shape[2] + len(self.additions)
        return Workspace(np.zeros((4, n_nodes)), np.empty((3, len(self.readers) + WINDOW), np.intp))


class Workspace(NamedTuple):
    """The buffers of one thread."""

    scores: Array  # [_ZEROS.._NODES, node]
    lists: Array  # [_WORDS.._SPARSE, item]


# Scores: none; those of the words nearby; those of the token; and the nodes of `Parts`.
_ZEROS, _WINDOW, _TOKEN, _NODES = range(4)
# Lists: where rows of `word_scores` start; where full rows of weights start; and other spans.
_WORDS, _FULL, _SPARSE = range(3)


def search_text(scorer: Scorer, text: Array, other_scores: Array, search: Search) -> Lattice:
    """`other_scores` [position, output] are those of features that are not templates, if any."""
    lattice, work, position = empty_lattice(search, len(text)), scorer.workspace(), 0
    while True:
        fields = tuple(scorer), tuple(work), tuple(search), tuple(lattice)
        position = _fill_lattice(fields, text, other_scores, position)
        if position == len(text):
            return lattice
        lattice = grown(lattice, search, position)


@kernel
def _fill_lattice(fields: Any, text: Array, other_scores: Array, start: int) -> int:
    """Go on from `start`, to the end of the text or until the lattice has no room; say where.

    Named tuples come as their `fields`, which Numba takes in less than half the time.
    """
    scorer, work = Scorer(*fields[0]), Workspace(*fields[1])
    search, lattice = Search(*fields[2]), Lattice(*fields[3])
    nodes, settled = lattice.nodes, lattice.best_tags  # the search overwrites them as it passes
    if start == 0:
        for position in range(len(text)):
            settled[position] = _decisive_tag(scorer, text, position, search, work)
    for position in range(start, len(text)):
        if not has_room(lattice, search, position):
            return position
        if text[position, WORD_ROW] == BOUNDARY_ID:
            end_sentence(lattice, position)
            continue
        ahead = min(position + _LOOK_AHEAD, len(text) - 1 - GAP)
        if settled[ahead] == NO_TAG:
            _look_ahead(scorer, text, ahead)
        if settled[position] != NO_TAG:
            settle(lattice, position, settled[position])
            continue
        first = lattice.starts[position - 1]
        arcs = lattice.logprobs[arcs_into(lattice, search, position)]
        _score_token(scorer, text, other_scores, position, work)
        for number in range(len(arcs)):
            last, before = nodes[first + number, TAG], nodes[nodes[first + number, BEST], TAG]
            _score_tags(scorer, text, position, last, before, work, arcs[number])
        advance(lattice, search, position)
    return len(text)


def output_scores(model: LinearModel, rows: Matrix | Rows) -> Array:
    """[example, output], without the bias."""
    n_outputs = model.parts.n_outputs
    return replace(model, parts=Parts.plain(n_outputs), bias=np.zeros(n_outputs)).scores(rows)


def _filled(model: LinearModel) -> tuple[Layout, Array]:
    """The weights, with zeros added to each row that is then quicker to sum as a full one."""
    old, n_outputs = model.layout, model.parts.n_outputs
    owners, old_lengths = old.columns(), np.diff(old.starts)
    is_full = old_lengths > 1 + n_outputs // _LANES
    starts = offsets(np.where(is_full, n_outputs, old_lengths)).astype(np.intp)
    ranks = np.arange(len(owners)) - old.starts[owners]
    places = starts[owners] + np.where(is_full[owners], old.outputs, ranks)
    outputs, weights = np.zeros(starts[-1], np.uint32), np.zeros(starts[-1])
    outputs[places], weights[places] = old.outputs, model.weights
    return Layout(starts, outputs), weights


@kernel
def _sum_word_scores(scorer: Scorer, padded: Array, work: Workspace) -> None:
    """Fill in `word_scores` for the words of a text, which has 2 * GAP rows of padding."""
    for word in range(len(scorer.word_scores)):
        for group in range(WINDOW):
            counts = _find_group(scorer, group, padded, word + 3 * GAP - group, work, (0, 0))
            _sum_found(scorer, work, counts, work.scores[_ZEROS], scorer.word_scores[word, group])


@inline
def _decisive_tag(
    scorer: Scorer, text: Array, position: int, search: Search, work: Workspace
) -> int:
    """The tag that the words near a position settle, or NO_TAG. One with no row has no say."""
    n_outputs, reach = scorer.word_scores.shape[2], search.decisive_reach
    coming = text[min(position + GAP + _LOOK_AHEAD, len(text) - 1), WORD_ROW]
    for place in range(0, WINDOW * n_outputs, 8):  # a cache line holds eight
        prefetch(scorer.word_scores, coming * WINDOW * n_outputs + place)
    if text[position, WORD_ROW] < FIRST_ID or search.decisive_lead == math.inf:
        return NO_TAG
    rows, nodes = work.lists[_WORDS, : 2 * reach + 1], work.scores[_NODES]
    for number in range(len(rows)):
        word = text[np.uint64(position + number - reach), WORD_ROW]
        rows[number] = (word * WINDOW + GAP + number - reach) * n_outputs
    sum_rows(work.scores[_ZEROS], scorer.word_scores, rows, nodes[:n_outputs])
    scores = work.scores[_TOKEN, : len(scorer.bias)]
    _from_outputs(scorer, nodes, scores)
    return only_one_reaching(scores, largest(scores) - search.decisive_lead)


@inline
def _look_ahead(scorer: Scorer, text: Array, position: int) -> None:
    """Scoring mostly waits for memory, so ask early for what a later position will need."""
    _prefetch_group(scorer, ACROSS, text, position)
    if text[position, WORD_ROW] == NO_ID:
        _prefetch_group(scorer, GAP, text, position)


@inline
def _prefetch_group(scorer: Scorer, group: int, text: Array, position: int) -> None:
    for number in range(scorer.groups[group], scorer.groups[group + 1]):
        reader = scorer.readers[np.uint64(number)]
        if may_fire(reader, text, position):
            prefetch_slot(scorer.slots, text_key(reader, text, position))


@inline
def _score_token(
    scorer: Scorer, text: Array, other_scores: Array, position: int, work: Workspace
) -> None:
    """Sum the features of a position that read no tag, and keep the result in `work`."""
    n_outputs, n_words, counts = scorer.word_scores.shape[2], 0, (0, 0)
    for group in range(HISTORY):
        word = text[np.uint64(position + group - GAP), WORD_ROW] if group < WINDOW else NO_ID
        if word == NO_ID:
            counts = _find_group(scorer, group, text, position, work, counts)
        else:
            work.lists[_WORDS, np.uint64(n_words)] = (word * WINDOW + group) * n_outputs
            n_words += 1
    first = other_scores[position] if len(other_scores) else work.scores[_ZEROS]
    window = work.scores[_WINDOW, :n_outputs]
    sum_rows(first, scorer.word_scores, work.lists[_WORDS, :n_words], window)
    _sum_found(scorer, work, counts, window, work.scores[_TOKEN, :n_outputs])


@inline
def _score_tags(
    scorer: Scorer, text: Array, position: int, last: int, before: int, work: Workspace, row: Array
) -> None:
    """Fill `row` [tag] with the scores after the tags `before` and `last`."""
    last_ids, before_ids, counts = scorer.tag_ids[last], scorer.tag_ids[before], (0, 0)
    for number in range(scorer.groups[HISTORY], len(scorer.readers)):
        reader = scorer.readers[np.uint64(number)]
        key = text_key(reader, text, position) + history_key(reader, last_ids, before_ids)
        counts = _find(scorer, key, work, counts)
    nodes = work.scores[_NODES]
    _sum_found(scorer, work, counts, work.scores[_TOKEN], nodes[: scorer.word_scores.shape[2]])
    _from_outputs(scorer, nodes, row)


@inline
def _from_outputs(scorer: Scorer, nodes: Array, row: Array) -> None:
    """Fill `row` [tag] from the scores of the outputs, which are the first `nodes`."""
    add_up(scorer.additions, nodes)
    by_tag = nodes[len(nodes) - len(row) :]
    for tag in range(len(row)):
        row[tag] = by_tag[tag] + scorer.bias[tag]


@inline
def _find_group(
    scorer: Scorer, group: int, text: Array, position: int, work: Workspace, counts: tuple[int, int]
) -> tuple[int, int]:
    for number in range(scorer.groups[group], scorer.groups[group + 1]):
        reader = scorer.readers[np.uint64(number)]
        if may_fire(reader, text, position):
            counts = _find(scorer, text_key(reader, text, position), work, counts)
    return counts


@inline
def _find(scorer: Scorer, key: int, work: Workspace, counts: tuple[int, int]) -> tuple[int, int]:
    """List the key's weights, as full or as sparse, and return the lengths of those lists.

    It has no branch, so that lookups overlap.
    """
    span, (n_full, n_sparse) = lookup(scorer.slots, key), counts
    prefetch(scorer.weights, span >> 32)
    prefetch(scorer.outputs, span >> 32)
    is_full = span & _LOW_HALF == scorer.word_scores.shape[2]
    work.lists[_FULL, np.uint64(n_full)] = span >> 32
    work.lists[_SPARSE, np.uint64(n_sparse)] = span
    return n_full + is_full, n_sparse + ((span != 0) & (not is_full))


@inline
def _sum_found(
    scorer: Scorer, work: Workspace, counts: tuple[int, int], first: Array, total: Array
) -> None:
    """total = first + the weights that `_find` listed"""
    n_full, n_sparse = counts
    sum_rows(first, scorer.weights, work.lists[_FULL, :n_full], total)
    for span in work.lists[_SPARSE, :n_sparse]:
        start = np.uint64(span >> 32)
        for place in range(start, start + np.uint64(span & _LOW_HALF)):
            total[scorer.outputs[place]] += scorer.weights[place]
