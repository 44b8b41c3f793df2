"""Classifying by one of NLTK's binary encodings, without first converting it.

`nltk.ne_chunk` loads its model anew for each sentence. Converting all of it each time would cost
more than it saves, so a feature's weights are only looked up when a featureset first has it.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from nltk.classify.maxent import BinaryMaxentFeatureEncoding

from ..kernels import Array
from .featuresets import BAD_INPUT, FLOATS, Feature, Featureset, check_featureset


class Unconverted(dict[Feature, list[float]]):
    """Each feature's base-2 weight for each label."""

    def __init__(self, encoding: Any, labels: list[Hashable], weights: Array) -> None:
        self._mapping, self._labels, self._weights = encoding._mapping, labels, weights
        bias = encoding._alwayson or {}
        self._bias = [weights.item(bias[label]) if bias else 0.0 for label in labels]
        # Converting takes about a microsecond for each weight, and starting Numba half a second.
        # By this many calls, several times that has been saved over NLTK's own classifier.
        self.calls_left = 20_000 + len(weights) // 20

    @classmethod
    def of(cls, encoding: Any, labels: list[Hashable], weights: Array) -> "Unconverted | None":
        """`None` for other encodings, and for infinite weights, which need care."""
        is_binary = type(encoding) is BinaryMaxentFeatureEncoding
        return cls(encoding, labels, weights) if is_binary and np.isfinite(weights).all() else None

    def __missing__(self, feature: Feature) -> list[float]:
        name, value = feature
        if isinstance(value, FLOATS) and math.isinf(value):
            raise ValueError(name)
        ids = [self._mapping.get((name, value, label)) for label in self._labels]
        self[feature] = row = [0.0 if f_id is None else self._weights.item(f_id) for f_id in ids]
        return row

    def logprobs(self, featuresets: Iterable[Featureset], place: Callable[[int], str]) -> Array:
        """[featureset, label], in base 2."""
        sums: list[list[float]] = []
        for featureset in featuresets:
            try:
                rows = map(self.__getitem__, featureset.items())
                sums.append(list(map(sum, zip(self._bias, *rows))))
            except BAD_INPUT:
                check_featureset(featureset, place(len(sums)))
                raise
        self.calls_left -= len(sums)
        scores = np.array(sums).reshape(len(sums), len(self._labels))
        return scores - np.logaddexp2.reduce(scores, axis=1, keepdims=True)
