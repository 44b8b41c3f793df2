"""Searching with the user's own detector, which is called for each live hypothesis."""

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import partial

import numpy as np

from ...classify.featuresets import Featureset
from ...classify.model import DictModel
from ...kernels import Array
from ...sequence.lattice import (
    BEST,
    TAG,
    UNMERGED,
    Extend,
    Lattice,
    Search,
    first_row,
    has_room,
    step,
)
from ...sequence.templates import GAP
from ..sentences import Tokens

Detector = Callable[[Tokens, int, list[Hashable]], Featureset]

_REACH = 100  # tokens: to follow hypotheses that parted longer ago would take quadratic time


class DetectorFeatures:
    summary = "a feature_detector"
    kind = None  # its tokens may be anything

    def __init__(self, detector: Detector, words: Collection[str]) -> None:
        self.featureset, self.words = detector, words
        self.code = {"feature_detector": detector}

    def scorer(
        self, sentences: list[Tokens], first: int, model: DictModel, search: Search
    ) -> Extend:
        """How to extend the lattice of some sentences, which errors number from `first`."""
        return _Scorer(self.featureset, sentences, first, model, search).extend


class _Scorer:
    """One list serves as the history of every hypothesis, and is rewritten where they differ."""

    def __init__(
        self,
        detector: Detector,
        sentences: list[Tokens],
        first: int,
        model: DictModel,
        search: Search,
    ) -> None:
        self._detector, self._model, self._search = detector, model, search
        self._places = [
            (number, tokens, index)
            for number, tokens in enumerate([[], *sentences], first - 1)
            for index in range(len(tokens) + GAP)
        ]
        self._history: list[Hashable] = []
        self._path: list[int] = []  # the nodes that the history's tags came from

    def extend(self, lattice: Lattice, start: int) -> int:
        for position in range(start, len(self._places)):
            if not has_room(lattice, self._search, position):
                return position
            number, tokens, index = self._places[position]
            is_token = index < len(tokens)
            if is_token:
                featuresets = self._featuresets(lattice, position, tokens, index)
                scores = self._model.scores(featuresets, partial(_place, number, index))
                lattice.logprobs[first_row(lattice, position) :][: len(scores)] = scores
            else:
                self._history, self._path = [], []
            step(lattice, self._search, position, is_token)
        return len(self._places)

    def _featuresets(
        self, lattice: Lattice, position: int, tokens: Tokens, index: int
    ) -> Iterator[Featureset]:
        first, stop = lattice.starts[position - 1 : position + 1].tolist()
        if index:
            self._history.append(None)
            self._path.append(-1)
        if self._search.order == UNMERGED and index > _REACH:  # rivals are measured from the best
            self._recall(lattice.nodes, first + int(lattice.scores[first:stop].argmax()), index)
        for node in range(first, stop):
            if self._recall(lattice.nodes, node, _REACH):
                yield self._detector(tokens, index, self._history)
            else:
                lattice.scores[node] = -np.inf
                yield {}

    def _recall(self, nodes: Array, node: int, reach: int) -> bool:
        """Make the history that of `node`, unless that takes over `reach` changes and all count."""
        path, changes, field = self._path, list[int](), nodes.item
        for on_path in reversed(path):
            if on_path == node:
                break
            if len(changes) == reach:
                if self._search.order == UNMERGED:
                    return False
                break
            changes.append(node)
            node = field(node, BEST)
        if changes:
            labels = self._model.labels
            path[: -len(changes) - 1 : -1] = changes
            self._history[: -len(changes) - 1 : -1] = [labels[field(n, TAG)] for n in changes]
        return True


def _place(sentence: int, token: int, hypothesis: int) -> str:
    return f"the features of sentence {sentence}, token {token}"
