"""What a lattice that kept its arcs says beyond its best path."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from ..kernels import Array, kernel
from .lattice import FIRST, NO_TAG, STOP, TAG, Lattice, require_path

Run = tuple[int, Sequence[int]]  # a position, and the tags from there on


def marginals(lattice: Lattice) -> Array:
    """P(tag) at each position, by forward-backward. This uses the lattice up."""
    return _sum_paths(lattice)[0]


def run_probabilities(lattice: Lattice, runs: Sequence[Run]) -> list[float]:
    """P(these tags stand from this position on), for each run. This uses the lattice up."""
    _, forward, backward = _sum_paths(lattice)
    steps = [
        (number, position, tag)
        for number, (start, tags) in enumerate(runs)
        for position, tag in enumerate(tags, start)
    ]
    table, result = np.array(steps, np.int64).reshape(-1, 3), np.empty(len(runs))
    starts, nodes, arcs = lattice.starts, lattice.nodes, lattice.logprobs
    _follow_runs(starts, nodes, arcs, forward * backward, table, forward, result)
    return result.tolist()


def _sum_paths(lattice: Lattice) -> tuple[Array, Array, Array]:
    """P(tag) by position, `forward` and `backward`. Each arc becomes P(arc) times its future."""
    require_path(lattice)
    starts, nodes, arcs = lattice.starts, lattice.nodes, lattice.logprobs
    result = np.zeros((len(starts) - 1, arcs.shape[1]))
    forward, backward = np.empty(starts[-1]), np.empty(starts[-1])
    _forward_backward(starts, nodes, arcs, forward, backward, result)
    return result, forward, backward


@kernel
def _forward_backward(
    starts: Array, nodes: Array, arcs: Array, forward: Array, backward: Array, result: Array
) -> None:
    """From `arcs` [node, next tag] in bits, fill `result` [position, tag] (Rabiner, 1989).

        forward[node] = sum over its sources of  forward[source] * arcs[source, tag of node]
        backward[source] = sum over tags of  arcs[source, tag] * backward[the node it leads to]

    Each position is scaled so that `forward` and `forward * backward` both sum to 1.

    A tag that was pruned keeps its probability, and is taken to have an average future.
    """
    for node in range(len(forward)):
        forward[node] = backward[node] = 1
    for position in range(1, len(result)):
        if nodes[starts[position], TAG] == NO_TAG:
            continue
        for source in range(starts[position - 1], starts[position]):
            for tag in range(arcs.shape[1]):
                arcs[source, tag] = np.exp2(arcs[source, tag])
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


@kernel
def _follow_runs(
    starts: Array,
    nodes: Array,
    arcs: Array,
    shares: Array,
    steps: Array,
    reached: Array,
    result: Array,
) -> None:
    """Fill `result` [run] from the `arcs` of `_forward_backward`, and `shares`: P(node).

        flow[source] = reached[source] * arcs[source, tag] / sum of arcs[source]
        reached[node] = sum of the flows from its sources, if it has the tag

    Each of the `steps` is a run's number, a position and its tag. `reached` [node] is scratch.
    """
    for step in range(len(steps)):
        run, position, tag = steps[step, 0], steps[step, 1], steps[step, 2]
        before = reached if step and steps[step - 1, 0] == run else shares
        result[run] = 0
        for source in range(starts[position - 1], starts[position]):
            future = 0.0
            for other in range(arcs.shape[1]):
                future += arcs[source, other]
            reached[source] = before[source] * arcs[source, tag] / future if future else 0.0
            result[run] += reached[source]
        for node in range(starts[position], starts[position + 1]):
            reached[node] = 0
            if nodes[node, TAG] == tag:
                for source in range(nodes[node, FIRST], nodes[node, STOP]):
                    reached[node] += reached[source]


def best_first(lattice: Lattice, position: int, n: int) -> Iterator[tuple[list[int], float]]:
    """The `n` best paths through one sentence, which ends at `position`, and their scores.

    Each is an earlier path's ending, one detour, and then the best way back to the start.
    """
    starts, scores, logprobs = lattice.starts, lattice.scores, lattice.logprobs
    nodes, arrival = lattice.nodes[: starts[-1]].tolist(), count()
    waiting: list[tuple[float, int, int, list[int], int]] = sorted(
        (-scores.item(node), next(arrival), node, [], 0)
        for node in range(starts[position], starts[position + 1])
    )
    worst = math.inf  # no path that costs more can be among the n best
    for wanted in range(n, 0, -1):
        if not waiting:
            return
        if len(waiting) > 2 * wanted:
            waiting = heapq.nsmallest(wanted, waiting)
            worst = waiting[-1][0]
        cost, _, node, earlier, shared = heapq.heappop(waiting)
        tags = earlier[:shared]  # from the end backwards
        while nodes[node][TAG] != NO_TAG:
            tag, best, first, stop = nodes[node]
            tags.append(tag)
            for source in range(first, stop):
                if source != best and (arc := logprobs.item(source, tag)) > -np.inf:
                    detour = scores.item(node) - (scores.item(source) + arc)
                    if (total := cost + detour) < worst:
                        heapq.heappush(waiting, (total, next(arrival), source, tags, len(tags)))
            node = best
        yield tags[::-1], -cost
