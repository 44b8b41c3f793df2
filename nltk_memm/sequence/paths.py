"""What a lattice that kept its arcs says beyond its best path."""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from ..compiled import Array, kernel
from .lattice import FIRST, NO_TAG, STOP, TAG, Lattice, last_node


def marginals(lattice: Lattice) -> Array:
    """log2 P(tag) at each position, by forward-backward. This uses the lattice up."""
    starts, nodes, _, logprobs = lattice
    probabilities = logprobs[: last_node(lattice)]
    result = np.zeros((len(starts) - 1, logprobs.shape[1]))
    forward, backward = np.ones((2, starts[-1]))
    with np.errstate(all="ignore"):  # the rows before a boundary were never written
        np.exp2(probabilities, out=probabilities)
        _forward_backward(starts, nodes, probabilities, forward, backward, result)
        return np.log2(result, out=result)


@kernel
def _forward_backward(
    starts: Array, nodes: Array, arcs: Array, forward: Array, backward: Array, result: Array
) -> None:
    """Each position is scaled so that `forward` and `forward * backward` both sum to 1.

    A tag that was pruned keeps its probability, and is taken to have an average future.
    """
    for position in range(1, len(result)):
        if nodes[starts[position], TAG] == NO_TAG:
            continue
        total = 0.0
        for node in range(starts[position], starts[position + 1]):
            forward[node] = 0
            for source in range(nodes[node, FIRST], nodes[node, STOP]):
                forward[node] += forward[source] * arcs[source, nodes[node, TAG]]
            total += forward[node]
        for node in range(starts[position], starts[position + 1]):
            forward[node] /= total
    for position in range(len(result) - 1, 0, -1):
        if nodes[starts[position], TAG] == NO_TAG:
            continue
        for node in range(starts[position], starts[position + 1]):
            for source in range(nodes[node, FIRST], nodes[node, STOP]):
                arcs[source, nodes[node, TAG]] *= backward[node]
        row, total = result[position], 0.0
        for source in range(starts[position - 1], starts[position]):
            future, past = 0.0, forward[source]
            for tag in range(len(row)):
                future += arcs[source, tag]
                row[tag] += past * arcs[source, tag]
            backward[source] = future
            total += past * future
        for source in range(starts[position - 1], starts[position]):
            backward[source] /= total
        for tag in range(len(row)):
            row[tag] /= total


def best_first(lattice: Lattice, position: int) -> Iterator[tuple[list[int], float]]:
    """The paths through one sentence, which ends at `position`, and their log probabilities.

    Each is an earlier path's ending, one detour, and then the best way back to the start.
    """
    starts, scores, logprobs = lattice.starts, lattice.scores, lattice.logprobs
    nodes, arrival = lattice.nodes[: starts[-1]].tolist(), count()
    waiting: list[tuple[float, int, int, list[int], int]] = sorted(
        (-scores.item(node), next(arrival), node, [], 0)
        for node in range(starts[position], starts[position + 1])
    )
    while waiting:
        cost, _, node, earlier, shared = heapq.heappop(waiting)
        tags = earlier[:shared]  # from the end backwards
        while nodes[node][TAG] != NO_TAG:
            tag, best, first, stop = nodes[node]
            tags.append(tag)
            for source in range(first, stop):
                if source != best and (arc := logprobs.item(source, tag)) > -np.inf:
                    detour = scores.item(node) - (scores.item(source) + arc)
                    heapq.heappush(waiting, (cost + detour, next(arrival), source, tags, len(tags)))
            node = best
        yield tags[::-1], -cost
