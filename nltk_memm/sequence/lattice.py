"""Viterbi search with optional pruning, a position at a time.

A text is a run of positions, with boundaries before, between and after its sentences. Each node
of the lattice is a hypothesis, and each arc leads from one, its source, to a next tag. A scorer
fills in the arcs, and calls `advance` for a token, and `end_sentence` for a boundary.

The nodes of a position are grouped by tag, so the sources of a node are always a range.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel
from ..linear.simd import maximum
from ..linear.softmax import largest, normalise, only_one_reaching

NO_TAG = -1  # a boundary's; as an index, it is the last column of a mask
UNMERGED = -1  # the order of a model that may look at any earlier tag
NO_MASK = np.empty((0, 0), bool)
TAG, BEST, FIRST, STOP = range(4)  # a node's tag, its best source, and the range of them all

_FIRST_WIDTH = 10  # hypotheses: room for the default beams, so that most lattices never grow
_MOST_ARCS = 100_000_000  # they take 0.8 GB, and twice that is reserved for more
_LEAST_SCORE = -1e300  # finite, so that an impossible arc falls below it under any margin
_ROUNDING = 1e-6  # bits: so that `_extend` alone judges an arc that lies just at the margin


class Search(NamedTuple):
    order: int  # hypotheses that end in this many equal tags are merged
    width: int  # the most hypotheses to keep
    margin: float  # how many bits a hypothesis may trail the best
    preference: Array  # the tags, in the order in which they win ties
    keeps_arcs: bool  # for all positions, as `paths` needs; or else only for the latest
    decisive_lead: float = math.inf  # in bits: see `settle`
    decisive_reach: int = 0  # in words, to either side
    allowed: Array = NO_MASK  # [position, tag]
    follows: Array = NO_MASK  # [tag, next tag]


class Lattice(NamedTuple):
    starts: Array  # position p has the nodes from starts[p] to starts[p + 1]
    nodes: Array  # [node, TAG..STOP]
    scores: Array
    logprobs: Array  # [node, next tag]: the arcs; see `arcs_into`
    best_tags: Array  # [position]: the best path through each sentence that has ended
    best_arcs: Array  # [tag]: scratch for `_extend`
    best_scores: Array  # [rank]: scratch for `_prune`


def empty_lattice(search: Search, n_positions: int) -> Lattice:
    """A lattice for a text. Whenever it has no room for a position, go on with a `grown` one."""
    n_tags = len(search.preference)
    n_nodes = 2 * n_positions + _FIRST_WIDTH * n_tags
    return Lattice(
        np.empty(n_positions + 1, np.int64),
        np.empty((n_nodes, 4), np.int32),
        np.empty(n_nodes),
        np.empty((n_nodes if search.keeps_arcs else _FIRST_WIDTH, n_tags)),
        np.empty(n_positions, np.int64),
        np.empty(n_tags),
        np.empty(min(search.width, n_nodes)),
    )


def require_path(lattice: Lattice) -> Lattice:
    if lattice.scores[lattice.starts[-1] - 1] != 0:
        raise ValueError("the model gives every permitted tagging a probability of zero")
    return lattice


def grown(lattice: Lattice, search: Search, position: int) -> Lattice:
    """A copy with more room for whatever ran out at `position`."""
    n_nodes, (n_rows, n_tags) = len(lattice.nodes), lattice.logprobs.shape
    used = lattice.starts[position]
    n_live = used - lattice.starts[position - 1]
    if search.keeps_arcs and used * n_tags > _MOST_ARCS:
        raise ValueError(f"the search needs over {_MOST_ARCS:,} arcs: use a narrower beam")
    if search.keeps_arcs or n_live <= n_rows:
        n_nodes *= 2
    n_rows = n_nodes if search.keeps_arcs else max(n_rows, n_live)
    return lattice._replace(
        nodes=_resized(lattice.nodes[:used], n_nodes),
        scores=_resized(lattice.scores[:used], n_nodes),
        logprobs=_resized(lattice.logprobs[:used], n_rows),
        best_scores=np.empty(min(search.width, n_nodes)),
    )


def _resized(used: Array, length: int) -> Array:
    array = np.empty((length, *used.shape[1:]), used.dtype)
    array[: len(used)] = used
    return array


@inline
def arcs_into(lattice: Lattice, search: Search, position: int) -> slice:
    """The rows of `logprobs` for a scorer to fill: one for each node of the position before."""
    first, stop = lattice.starts[position - 1], lattice.starts[position]
    offset = 0 if search.keeps_arcs else first
    return slice(first - offset, stop - offset)


@inline
def has_room(lattice: Lattice, search: Search, position: int) -> bool:
    """Whether the lattice can hold every candidate for a position."""
    if position == 0:
        return True
    live, n_tags = lattice.starts[position] - lattice.starts[position - 1], len(search.preference)
    contexts = 1
    if search.order == UNMERGED:
        contexts = live
    elif search.order == 2:
        contexts = min(live, n_tags)
    needed = lattice.starts[position] + max(contexts, 1) * n_tags
    return needed <= len(lattice.nodes) and live <= len(lattice.logprobs)


@inline
def end_sentence(lattice: Lattice, position: int) -> None:
    """Merge all hypotheses in a boundary node, which starts afresh, and trace the best one back."""
    if position == 0:
        lattice.starts[0], lattice.starts[1] = 0, 1
        _set_node(lattice, 0, NO_TAG, 0, 0, 0, 0.0)
    else:
        settle(lattice, position, NO_TAG)
    node = lattice.starts[position]
    if lattice.scores[node] > -np.inf:
        lattice.scores[node] = 0
    lattice.best_tags[position] = NO_TAG
    node = lattice.nodes[node, BEST]
    while lattice.nodes[node, TAG] != NO_TAG:
        position -= 1
        lattice.best_tags[position] = lattice.nodes[node, TAG]
        node = lattice.nodes[node, BEST]


@inline
def settle(lattice: Lattice, position: int, tag: int) -> None:
    """Give a position one node, whose tag is taken as certain after any hypothesis.

    A scorer may do so for a token if the words within the `decisive_reach` of it favour one tag
    by the `decisive_lead`.
    """
    first, stop = lattice.starts[position - 1], lattice.starts[position]
    best, score = 0, -np.inf
    for source in range(first, stop):
        if lattice.scores[source] > score:
            best, score = source, lattice.scores[source]
    _set_node(lattice, stop, tag, best, first, stop, score)
    lattice.starts[position + 1] = stop + 1


@inline
def advance(lattice: Lattice, search: Search, position: int) -> None:
    """Viterbi's step: make a token's nodes from the base-2 scores in its `arcs_into`.

    score(node) = max over its sources of  score(source) + log2 P(tag of node | source)
    """
    arcs = lattice.logprobs[arcs_into(lattice, search, position)]
    top = _normalise(lattice, search, position, arcs)
    floor, stop = max(top - search.margin, _LEAST_SCORE), lattice.starts[position]
    if len(arcs) == 1:  # most often, just one of its arcs is within the margin
        tag = only_one_reaching(arcs[0], floor - lattice.scores[stop - 1] - _ROUNDING)
        if tag != NO_TAG:
            _set_node(lattice, stop, tag, stop - 1, stop - 1, stop, top)
            lattice.starts[position + 1] = stop + 1
            return
    end = _extend(lattice, search, position, arcs, floor)
    lattice.starts[position + 1] = _prune(lattice, stop, end, search.width)


@inline
def _normalise(lattice: Lattice, search: Search, position: int, arcs: Array) -> float:
    """Turn scores into log2 P(tag | source), less what is not allowed. Return the best path's."""
    # A lone hypothesis has no rival to be measured against, so any offset does for Viterbi.
    is_offset_free = len(arcs) == 1 and not search.keeps_arcs
    first, top = lattice.starts[position - 1], -np.inf
    for number in range(len(arcs)):
        source, row = first + number, arcs[number]
        peak = largest(row) if is_offset_free else normalise(row)
        if len(search.allowed):
            _mask(search.allowed[position], row)
            if len(search.follows):
                _mask(search.follows[lattice.nodes[source, TAG]], row)
            peak = largest(row)
        top = max(top, lattice.scores[source] + peak)
    return top


@inline
def _extend(lattice: Lattice, search: Search, position: int, arcs: Array, floor: float) -> int:
    """Let each arc that reaches `floor` start a node, or improve the one that it merges with.

    Return the end of the new nodes.
    """
    first, stop = lattice.starts[position - 1], lattice.starts[position]
    nodes, scores, live_scores = lattice.nodes, lattice.scores, lattice.scores[first:]
    _find_best_arcs(live_scores, arcs, lattice.best_arcs)
    end = stop
    for tag in search.preference:
        if lattice.best_arcs[tag] < floor:
            continue
        for number in range(np.uint64(len(arcs))):
            source, score = first + np.int64(number), live_scores[number] + arcs[number, tag]
            if score < floor:
                continue
            if end == stop or nodes[end - 1, TAG] != tag or source >= nodes[end - 1, STOP]:
                low, high = _same_context(nodes, search.order, source, first, stop)
                _set_node(lattice, end, tag, source, low, high, score)
                end += 1
            elif score > scores[end - 1]:
                nodes[end - 1, BEST], scores[end - 1] = source, score
    return end


@inline
def _prune(lattice: Lattice, first: int, stop: int, width: int) -> int:
    """Keep the `width` best nodes of a range, in their order, and return the range's new end."""
    if stop - first <= width:
        return stop
    scores, best_scores = lattice.scores, lattice.best_scores
    _find_best_scores(scores[first:stop], best_scores)
    last, ties, end = best_scores[width - 1], 0, first
    for score in best_scores:
        ties += score == last
    for node in range(first, stop):
        ties -= scores[node] == last
        if scores[node] > last or (scores[node] == last and ties >= 0):
            old = lattice.nodes[node]
            _set_node(lattice, end, old[TAG], old[BEST], old[FIRST], old[STOP], scores[node])
            end += 1
    return end


@inline
def _find_best_arcs(scores: Array, arcs: Array, best: Array) -> None:
    """best[tag] = max of scores[source] + arcs[source, tag], which rules most tags out at once"""
    for tag in range(len(best)):
        best[tag] = -np.inf
    for source in range(len(arcs)):
        row, score = arcs[source], scores[source]
        for tag in range(len(best)):
            best[tag] = maximum(best[tag], score + row[tag])


@inline
def _find_best_scores(scores: Array, best: Array) -> None:
    """Fill `best` with the highest of the scores, from the top down."""
    for place in range(len(best)):
        best[place] = -np.inf
    for score in scores:
        place = len(best) - 1
        if score > best[place]:
            while place and score > best[place - 1]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = score


@inline
def _mask(permitted: Array, row: Array) -> None:
    for tag in range(len(row)):
        row[tag] = row[tag] if permitted[tag] else -np.inf


@inline
def _same_context(nodes: Array, order: int, source: int, first: int, stop: int) -> tuple[int, int]:
    """The range of nodes whose successors merge with those of `source`."""
    if 0 <= order <= 1:
        return first, stop
    low, high = source, source + 1
    while order == 2 and low > first and nodes[low - 1, TAG] == nodes[source, TAG]:
        low -= 1
    while order == 2 and high < stop and nodes[high, TAG] == nodes[source, TAG]:
        high += 1
    return low, high


@inline
def _set_node(
    lattice: Lattice, node: int, tag: int, best: int, first: int, stop: int, score: float
) -> None:
    fields = lattice.nodes[node]
    fields[TAG], fields[BEST], fields[FIRST], fields[STOP] = tag, best, first, stop
    lattice.scores[node] = score


@kernel
def step(lattice: Lattice, search: Search, position: int, is_token: bool) -> None:
    """Make a position's nodes. A token's scores must be in its `arcs_into`."""
    if is_token:
        advance(lattice, search, position)
    else:
        end_sentence(lattice, position)
