"""Labels that share weights: a label's score is the sum of the scores of its parts.

Weights belong to *outputs*. In most models each label is an output. With parts, each part is.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels import Array, inline, kernel


class Parts(NamedTuple):
    """The additions that turn the scores of outputs into those of labels.

    They run in one array of `n_nodes`: the outputs, then partial sums, and last the labels. Many
    labels share a partial sum, so this takes a fraction of the work of summing each label afresh.
    With no additions, the outputs are the labels.
    """

    n_outputs: int
    n_labels: int
    additions: Array  # [node - n_outputs, 2]: the two earlier nodes that it is the sum of

    @classmethod
    def plain(cls, n_labels: int) -> Parts:
        """Each label is its own output."""
        return cls(n_labels, n_labels, np.empty((0, 2), np.uint32))

    @classmethod
    def of(cls, members: Sequence[Sequence[int]], n_outputs: int) -> Parts:
        """Label k has the parts `members[k]`: two or more outputs, in rising order."""
        nodes: dict[tuple[int, ...], int] = {(output,): output for output in range(n_outputs)}
        additions: list[tuple[int, int]] = []

        def halves(outputs: tuple[int, ...]) -> tuple[int, int]:
            # Cutting where the numbers' highest bit changes makes like labels meet like halves.
            bit = 1 << (outputs[0] ^ outputs[-1]).bit_length() - 1
            cut = sum(not output & bit for output in outputs)
            return node_for(outputs[:cut]), node_for(outputs[cut:])

        def node_for(outputs: tuple[int, ...]) -> int:
            if outputs not in nodes:
                additions.append(halves(outputs))
                nodes[outputs] = len(nodes)
            return nodes[outputs]

        labels = [halves(tuple(outputs)) for outputs in members]
        return cls(n_outputs, len(members), np.array(additions + labels, np.uint32))

    @property
    def are_shared(self) -> bool:
        return len(self.additions) > 0

    @property
    def n_nodes(self) -> int:
        return self.n_outputs + len(self.additions)

    def to_labels(self, scores: Array) -> Array:
        """From [example, output] to [example, label]: sum over each label's parts."""
        if not self.are_shared:
            return scores
        result = np.empty((len(scores), self.n_labels))
        _to_labels(self.additions, scores, np.empty(self.n_nodes), result)
        return result

    def to_outputs(self, amounts: Array) -> Array:
        """From [example, label] to [example, output]: sum over the labels that have each part."""
        if not self.are_shared:
            return amounts
        result = np.empty((len(amounts), self.n_outputs))
        _to_outputs(self.additions, amounts, np.empty(self.n_nodes), result)
        return result

    def members(self) -> list[list[int]]:
        """The outputs of each label."""
        nodes = [[output] for output in range(self.n_outputs)]
        for left, right in self.additions.tolist():
            nodes.append(nodes[left] + nodes[right])
        return nodes[len(nodes) - self.n_labels :]


@inline
def add_up(additions: Array, nodes: Array) -> None:
    """Fill in the nodes after the outputs."""
    sums = nodes[len(nodes) - len(additions) :]
    for number in range(np.uint32(len(sums))):
        sums[number] = nodes[additions[number, 0]] + nodes[additions[number, 1]]


@inline
def hand_down(additions: Array, nodes: Array, n_labels: int) -> None:
    """The transpose of `add_up`: fill in the nodes before the labels."""
    for node in range(len(nodes) - n_labels):
        nodes[node] = 0
    sums = nodes[len(nodes) - len(additions) :]
    for step in range(len(sums)):
        number = np.uint32(len(sums) - 1 - step)
        nodes[additions[number, 0]] += sums[number]
        nodes[additions[number, 1]] += sums[number]


@inline
def copy(source: Array, target: Array) -> None:
    """target[:] = source[: len(target)]"""
    for index in range(len(target)):
        target[index] = source[index]


@kernel
def _to_labels(additions: Array, scores: Array, nodes: Array, result: Array) -> None:
    """`add_up` for each row: scores [example, output] give result [example, label]."""
    for example in range(len(scores)):
        copy(scores[example], nodes[: scores.shape[1]])
        add_up(additions, nodes)
        copy(nodes[len(nodes) - result.shape[1] :], result[example])


@kernel
def _to_outputs(additions: Array, amounts: Array, nodes: Array, result: Array) -> None:
    """`hand_down` for each row: amounts [example, label] give result [example, output]."""
    for example in range(len(amounts)):
        copy(amounts[example], nodes[len(nodes) - amounts.shape[1] :])
        hand_down(additions, nodes, amounts.shape[1])
        copy(nodes, result[example])
