"""Finding a trained model's features in dicts."""

import math
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import count, repeat

import numpy as np

from ..linear.sparse import Rows
from .featuresets import (
    BAD_INPUT,
    FLOATS,
    MAGNITUDE,
    UNSEEN,
    Feature,
    Featureset,
    check_featureset,
    is_bag,
    join,
    join_rows,
    pack,
)


class FeatureIndex:
    """A model's features, in the order of their columns."""

    def __init__(self, list_features: Callable[[], list[Feature]]) -> None:
        self._list_features = list_features  # a tagger's list is costly, and seldom wanted

    @cached_property
    def features(self) -> list[Feature]:
        return self._list_features()

    @cached_property
    def magnitudes(self) -> dict[Hashable, bytes]:
        return self._marked(MAGNITUDE)

    @cached_property
    def _column_of(self) -> Callable[[Feature], bytes]:
        columns = _Columns(zip(self.features, map(pack, count())))
        columns.unseen = self._marked(UNSEEN)
        return columns.__getitem__

    @cached_property
    def _words(self) -> dict[Hashable, bytes]:
        """The column for each name when its value is `True`."""
        return {
            name: column for name, _ in self.features if (column := self._column_of((name, True)))
        }

    def encode(self, featuresets: Iterable[Featureset], place: Callable[[int], str]) -> Rows:
        """Rows of the features that the model knows. `place` names a dict by its number."""
        rows: list[bytearray] = []
        values: list[float] = []
        for featureset in featuresets:
            try:
                rows.append(self.encode_one(featureset, values))
            except BAD_INPUT:
                check_featureset(featureset, place(len(rows)), self.magnitudes)
                raise
        starts, columns, ones = join_rows(rows)
        return Rows(starts, columns, np.array(values, float) if values else ones)

    def encode_one(self, featureset: Featureset, values: list[float]) -> bytearray:
        """Packed columns. If the model has magnitudes, the amounts are added to `values`."""
        if self.magnitudes:
            return self._encode_mixed(featureset, values)
        if is_bag(featureset):
            return join(map(self._words.get, featureset, repeat(b"")))
        return join(map(self._column_of, featureset.items()))

    def _encode_mixed(self, featureset: Featureset, values: list[float]) -> bytearray:
        row = bytearray()
        magnitude, column_of = self.magnitudes.get, self._column_of
        for name, value in featureset.items():
            if column := magnitude(name):
                if not math.isfinite(value):
                    raise ValueError(name)
            else:
                column, value = column_of((name, value)), 1.0
            if column and value:  # a zero is left out, since its weight may be -inf
                row += column
                values.append(value)
        return row

    def _marked(self, marker: Hashable) -> dict[Hashable, bytes]:
        features = enumerate(self.features)
        return {name: pack(column) for column, (name, value) in features if value is marker}


class _Columns(dict[Feature, bytes]):
    unseen: dict[Hashable, bytes]

    def __missing__(self, feature: Feature) -> bytes:
        name, value = feature
        if type(value) is not str and isinstance(value, FLOATS) and not math.isfinite(value):
            raise ValueError(name)
        return self.unseen.get(name, b"")
