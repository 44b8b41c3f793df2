"""Searching with the user's own detector, which is called for each live hypothesis."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from ...classify.featuresets import Featureset
from ...classify.model import DictModel
from ...kernels import Array
from ...sequence.lattice import (
    BEST,
    TAG,
    UNMERGED,
    Lattice,
    Search,
    arcs_into,
    empty_lattice,
    grown,
    has_room,
    step,
)
from ...sequence.templates import GAP
from ..sentences import Tokens, count_positions

Detector = Callable[[Tokens, int, list[Hashable]], Featureset]

_REACH = 100  # tokens: to follow hypotheses that parted longer ago would take quadratic time


class DetectorFeatures:
    summary = "a feature_detector"
    kind = None  # its tokens may be anything

    def __init__(self, detector: Detector, words: Collection[str]) -> None:
        self.featureset, self.words = detector, words
        self.code = {"feature_detector": detector}

    def lattice(
        self, sentences: list[Tokens], first: int, model: DictModel, search: Search
    ) -> Lattice:
        """Search some sentences, which errors number from `first`."""
        lattice, position = empty_lattice(search, count_positions(sentences)), 0
        for number, tokens in enumerate([[], *sentences], first - 1):  # boundaries follow each
            history = _History(model.labels, search.order)
            for index in range(len(tokens) + GAP):
                while not has_room(lattice, search, position):
                    lattice = grown(lattice, search, position)
                is_token = index < len(tokens)
                if is_token:
                    featuresets = (
                        {} if tags is None else self.featureset(tokens, index, tags)
                        for tags in history.of_each(lattice, position, index)
                    )
                    scores = model.scores(featuresets, partial(_place, number, index))
                    lattice.logprobs[arcs_into(lattice, search, position)] = scores
                step(lattice, search, position, is_token)
                position += 1
        return lattice


class _History:
    """One list holds the earlier tags of every hypothesis, and is rewritten where they differ."""

    def __init__(self, labels: Sequence[Hashable], order: int) -> None:
        self._labels, self._order = labels, order
        self._tags: list[Hashable] = []
        self._path: list[int] = []  # the nodes that the tags came from

    def of_each(
        self, lattice: Lattice, position: int, index: int
    ) -> Iterator[list[Hashable] | None]:
        """The tags of each hypothesis before the next token. One out of reach is dropped: None."""
        first, stop = lattice.starts[position - 1 : position + 1].tolist()
        if index:
            self._tags.append(None)
            self._path.append(-1)
        if self._order == UNMERGED and index > _REACH:  # rivals are measured from the best
            self._recall(lattice.nodes, first + int(lattice.scores[first:stop].argmax()), index)
        for node in range(first, stop):
            if self._recall(lattice.nodes, node, _REACH):
                yield self._tags
            else:
                lattice.scores[node] = -np.inf
                yield None

    def _recall(self, nodes: Array, node: int, reach: int) -> bool:
        """Make the history that of `node`, unless that takes over `reach` changes and all count."""
        path, changes, field = self._path, list[int](), nodes.item
        for on_path in reversed(path):
            if on_path == node:
                break
            if len(changes) == reach:
                if self._order == UNMERGED:
                    return False
                break
            changes.append(node)
            node = field(node, BEST)
        if changes:
            labels = self._labels
            path[: -len(changes) - 1 : -1] = changes
            self._tags[: -len(changes) - 1 : -1] = [labels[field(n, TAG)] for n in changes]
        return True


def _place(sentence: int, token: int, hypothesis: int) -> str:
    return f"the features of sentence {sentence}, token {token}"
