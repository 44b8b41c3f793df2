"""The one decoder: Viterbi search with optional pruning, a position at a time.

A text is a run of positions, with boundaries before, between and after its sentences. Each node
of the lattice is a hypothesis, and its score follows

    score(node) = max over its sources of  score(source) + log2 P(tag of node | source)

The nodes of a position are grouped by tag, so the sources of a node are always a range.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel
from ..linear.simd import maximum
from ..linear.softmax import largest, normalise

NO_TAG = -1  # a boundary's; as an index, it is the last column of a mask
UNMERGED = -1  # the order of a model that may look at any earlier tag
NO_MASK = np.empty((0, 0), bool)
TAG, BEST, FIRST, STOP = range(4)  # a node's tag, its best source, and the range of them all

_FIRST_WIDTH = 10  # hypotheses: room for the default beams, so that most lattices never grow
_MOST_ARCS = 100_000_000  # they take 0.8 GB, and twice that is reserved for more


class Search(NamedTuple):
    order: int  # hypotheses that end in this many equal tags are merged
    width: int  # the most hypotheses to keep
    margin: float  # how many bits a hypothesis may trail the best
    preference: Array  # the tags, in the order in which they win ties
    decisive_lead: float = math.inf  # in bits: see `settle`
    allowed: Array = NO_MASK  # [position, tag]
    follows: Array = NO_MASK  # [tag, next tag]


class Lattice(NamedTuple):
    starts: Array  # position p has the nodes from starts[p] to starts[p + 1]
    nodes: Array  # [node, TAG..STOP]
    scores: Array
    logprobs: Array  # [node, next tag]; if shorter than `nodes`, only for the latest position
    best_tags: Array  # [position]: the best path through each sentence that has ended


Extend = Callable[[Lattice, int], int]  # goes on from a position, and says where room ran out


def build(extend: Extend, n_positions: int, n_tags: int, keep_arcs: bool) -> Lattice:
    """The lattice of a whole text."""
    n_nodes = 2 * n_positions + _FIRST_WIDTH * n_tags
    lattice = Lattice(
        np.empty(n_positions + 1, np.int64),
        np.empty((n_nodes, 4), np.int32),
        np.empty(n_nodes),
        np.empty((n_nodes if keep_arcs else _FIRST_WIDTH, n_tags)),
        np.empty(n_positions, np.int64),
    )
    position = extend(lattice, 0)
    while position < n_positions:
        lattice = _grown(lattice, position, keep_arcs)
        position = extend(lattice, position)
    return lattice


def require_path(lattice: Lattice) -> Lattice:
    if lattice.scores[lattice.starts[-1] - 1] != 0:
        raise ValueError("the model gives every permitted tagging a probability of zero")
    return lattice


def _grown(lattice: Lattice, position: int, keep_arcs: bool) -> Lattice:
    """A copy with more room for whatever ran out."""
    used, n_nodes, (n_rows, n_tags) = (
        lattice.starts[position],
        len(lattice.nodes),
        lattice.logprobs.shape,
    )
    n_live = used - lattice.starts[position - 1]
    if keep_arcs or n_live <= n_rows:
        n_nodes *= 2
    n_rows = n_nodes if keep_arcs else max(n_rows, n_live)
    if keep_arcs and used * n_tags > _MOST_ARCS:
        raise ValueError(f"the search needs over {_MOST_ARCS:,} arcs: use a narrower beam")
    return lattice._replace(
        nodes=_resized(lattice.nodes[:used], n_nodes),
        scores=_resized(lattice.scores[:used], n_nodes),
        logprobs=_resized(lattice.logprobs[:used], n_rows),
    )


def _resized(used: Array, length: int) -> Array:
    array = np.empty((length, *used.shape[1:]), used.dtype)
    array[: len(used)] = used
    return array


@inline
def keeps_arcs(lattice: Lattice) -> bool:
    return len(lattice.logprobs) == len(lattice.nodes)


@inline
def first_row(lattice: Lattice, position: int) -> int:
    """Where in `logprobs` the scores for `position` go: a row for each node of the one before."""
    return lattice.starts[position - 1] if keeps_arcs(lattice) else 0


@inline
def has_room(lattice: Lattice, search: Search, position: int) -> bool:
    """Whether the lattice can hold every candidate for a position, and `advance`'s scratch."""
    if position == 0:
        return True
    live, n_tags = lattice.starts[position] - lattice.starts[position - 1], len(search.preference)
    contexts = 1
    if search.order == UNMERGED:
        contexts = live
    elif search.order == 2:
        contexts = min(live, n_tags)
    candidates = max(contexts, 1) * n_tags
    needed = lattice.starts[position] + candidates + min(candidates, search.width) + n_tags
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

    A scorer may do so for a token whose word alone favours one tag by the `decisive_lead`.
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
    """Make a token's nodes from the scores [hypothesis, tag] that start at its `first_row`.

    Each row becomes log probabilities. Each arc within the margin of the best then starts a node,
    or improves the one that it merges with, and the best `width` nodes stay.
    """
    first, stop = lattice.starts[position - 1], lattice.starts[position]
    rows = lattice.logprobs[first_row(lattice, position) :]
    nodes, scores = lattice.nodes, lattice.scores
    top = -np.inf
    for source in range(first, stop):
        row = rows[source - first]
        # A lone hypothesis has no rival to be measured against, so any offset does for Viterbi.
        peak = largest(row) if stop - first == 1 and not keeps_arcs(lattice) else normalise(row)
        if len(search.allowed):
            _mask(search.allowed[position], row)
            if len(search.follows):
                _mask(search.follows[nodes[source, TAG]], row)
            peak = largest(row)
        top = max(top, scores[source] + peak)
    floor, end, live_scores = max(top - search.margin, -1e300), stop, scores[first:]
    reach = scores[len(scores) - len(search.preference) :]  # spare room: each tag's best arc
    for tag in range(len(reach)):
        reach[tag] = -np.inf
    for number in range(stop - first):
        row, score = rows[number], live_scores[number]
        for tag in range(len(reach)):
            reach[tag] = maximum(reach[tag], score + row[tag])
    for tag in search.preference:
        if reach[tag] < floor:
            continue
        for number in range(np.uint64(stop - first)):
            source, score = first + np.int64(number), live_scores[number] + rows[number, tag]
            if score < floor:
                continue
            if end == stop or nodes[end - 1, TAG] != tag or source >= nodes[end - 1, STOP]:
                low, high = _same_context(nodes, search.order, source, first, stop)
                _set_node(lattice, end, tag, source, low, high, score)
                end += 1
            elif score > scores[end - 1]:
                nodes[end - 1, BEST], scores[end - 1] = source, score
    if end - stop > search.width:
        end = _keep_best(lattice, stop, end, search.width)
    lattice.starts[position + 1] = end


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


@inline
def _keep_best(lattice: Lattice, first: int, stop: int, width: int) -> int:
    """Keep the `width` best nodes of a range, in their order, and return the range's new end."""
    scores, ranked = lattice.scores, lattice.scores[stop : stop + width]
    for place in range(width):
        ranked[place] = -np.inf
    for score in scores[first:stop]:
        place = width - 1
        if score > ranked[place]:
            while place and score > ranked[place - 1]:
                ranked[place] = ranked[place - 1]
                place -= 1
            ranked[place] = score
    last, ties, end = ranked[width - 1], 0, first
    for score in ranked:
        ties += score == last
    for node in range(first, stop):
        ties -= scores[node] == last
        if scores[node] > last or (scores[node] == last and ties >= 0):
            old = lattice.nodes[node]
            _set_node(lattice, end, old[TAG], old[BEST], old[FIRST], old[STOP], scores[node])
            end += 1
    return end


@kernel
def step(lattice: Lattice, search: Search, position: int, is_token: bool) -> None:
    """Make a position's nodes. A token's base-2 scores must be in place from its `first_row`."""
    if is_token:
        advance(lattice, search, position)
    else:
        end_sentence(lattice, position)
