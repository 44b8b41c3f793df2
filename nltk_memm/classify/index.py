"""Finding a trained model's features in dicts."""

import math
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, product, repeat, starmap
from typing import Any

import numpy as np

from ..linear import Matrix, Rows, as_matrix, as_rows, side_by_side
from ..linear.sparse import offsets
from .featuresets import (
    BAD_INPUT,
    MISSING,
    UNSEEN,
    WIDE,
    Feature,
    Featureset,
    Magnitude,
    as_vector,
    check_featureset,
    is_bag,
    is_missing,
    join,
    join_rows,
    pack,
    pack_floats,
)

_UNKNOWN = 2**32 - 1  # in place of a column


class FeatureIndex:
    """A model's features, in the order of their columns."""

    def __init__(self, features: list[Feature] | Callable[[], list[Feature]]) -> None:
        self._features = features  # a tagger's list is costly, and seldom wanted

    @cached_property
    def features(self) -> list[Feature]:
        return self._features() if callable(self._features) else self._features

    @cached_property
    def magnitudes(self) -> dict[Hashable, int | None]:
        """The length of each vector, and `None` for each plain magnitude."""
        return {  # a vector's last position comes last
            name: None if value.position is None else value.position + 1
            for name, value in self.features
            if type(value) is Magnitude
        }

    def encode(self, featuresets: Iterable[Featureset], place: Callable[[int], str]) -> Matrix:
        """The features that the model knows. `place` names a dict by its number."""
        if self.magnitudes:
            return self._encode_mixed(featuresets, place)
        if isinstance(featuresets, list) and featuresets and not self._unseen:
            with suppress(*BAD_INPUT):  # the general way says what is wrong
                if len(featuresets[0]) < WIDE and set(map(type, featuresets)) == {dict}:
                    return as_matrix(self._encode_together(featuresets))
        rows: list[bytearray] = []
        for featureset in featuresets:
            try:
                rows.append(self.encode_one(featureset))
            except BAD_INPUT:
                check_featureset(featureset, place(len(rows)))
                raise
        return as_matrix(join_rows(rows))

    def encode_one(self, featureset: Featureset) -> bytearray:
        """Packed columns, for a model without magnitudes."""
        if is_bag(featureset):
            return join(map(self._words.get, featureset, repeat(b"")))
        if self._unseen:
            return join(starmap(self._column_of, featureset.items()))
        return join(map(self._columns.get, featureset.items(), repeat(b"")))

    def _encode_together(self, featuresets: list[Any]) -> Rows:
        """The same in one join, since for narrow dicts a loop would cost as much as the lookups."""
        items = chain.from_iterable(map(dict.items, featuresets))
        found = join(map(self._columns.get, items, repeat(pack(_UNKNOWN))))
        lengths = np.fromiter(map(len, featuresets), int, len(featuresets))
        rows = Rows(offsets(lengths), np.frombuffer(found, np.uint32))
        return rows.select(rows.columns != _UNKNOWN)

    def _encode_mixed(
        self, featuresets: Iterable[Featureset], place: Callable[[int], str]
    ) -> Matrix:
        packed: list[bytearray] = []
        values: list[float] = []
        numbers, block = bytearray(), self._block
        for featureset in featuresets:
            try:
                if not isinstance(featureset, dict):
                    featureset = dict(featureset.items())
                numbers += block.read(featureset)
                packed.append(self._encode_sparse(featureset, values))
            except BAD_INPUT:
                check_featureset(featureset, place(len(packed)), self.magnitudes)
                raise
        rows = join_rows(packed)._replace(values=np.frombuffer(bytearray(pack_floats(values))))
        return block.beside(rows, numbers, place)

    def _encode_sparse(self, featureset: Featureset, values: list[float]) -> bytearray:
        """The packed columns of categories and sparse magnitudes. Their amounts go to `values`."""
        row, in_block = bytearray(), self._block.names
        if featureset.keys() <= in_block:
            return row
        magnitude, columns = self._sparse_magnitudes.get, self._columns
        for name, value in featureset.items():
            if column := magnitude(name):
                if not (type(value) is float and -math.inf < value < math.inf):
                    if is_missing(value):
                        continue
                    if not math.isfinite(value):
                        raise ValueError(name)
                if value:  # a zero is left out, since its weight may be -inf
                    row += column
                    values.append(value)
            elif name not in in_block and (name, value) in columns:
                row += columns[name, value]
                values.append(1.0)
        return row

    def _column_of(self, name: Hashable, value: Hashable) -> bytes:
        return self._columns.get((name, value), self._unseen.get(name, b""))

    @cached_property
    def _columns(self) -> dict[Feature, Any]:
        """Infinite values have `None`, which makes a join fail at no cost to the others."""
        names = {name for name, value in self.features if value is not True}
        infinite = dict.fromkeys(product(names, (math.inf, -math.inf)))
        return infinite | dict(zip(self.features, map(pack, count())))

    @cached_property
    def _unseen(self) -> dict[Hashable, bytes]:
        """The column for each name's unknown values. Only naive Bayes has any."""
        features = enumerate(self.features)
        return {name: pack(column) for column, (name, value) in features if value is UNSEEN}

    @cached_property
    def _words(self) -> dict[Hashable, bytes]:
        """The column for each name when its value is `True`."""
        return {
            name: column for name, _ in self.features if (column := self._column_of(name, True))
        }

    @cached_property
    def _sparse_magnitudes(self) -> dict[Hashable, bytes]:
        return {
            name: pack(column)
            for column, (name, value) in enumerate(self.features)
            if type(value) is Magnitude and value.fill is None
        }

    @cached_property
    def _block(self) -> "_Block":
        sparse = self._sparse_magnitudes
        lengths = {name: length for name, length in self.magnitudes.items() if name not in sparse}
        return _Block(self.features, lengths)


class _Block:
    """Reads the magnitudes that go in the dense block: each has a slot, where NaN is missing."""

    def __init__(self, features: list[Feature], lengths: dict[Hashable, int | None]) -> None:
        self.names = set(lengths)
        self._plain = [name for name, length in lengths.items() if length is None]
        self._vectors = {name: length for name, length in lengths.items() if length is not None}
        column_of = {
            (name, value.position if type(value) is Magnitude else value): column
            for column, (name, value) in enumerate(features)
            if name in lengths
        }
        slots: list[tuple[Hashable, int | None]] = [(name, None) for name in self._plain]
        slots += [(name, at) for name, length in self._vectors.items() for at in range(length)]
        self._owners = [name for name, _ in slots]
        self._columns = np.array([column_of[slot] for slot in slots], np.uint32)
        self._fills = np.array([features[column][1].fill for column in self._columns.tolist()])
        gaps = {
            number: column_of[name, MISSING]
            for number, (name, position) in enumerate(slots)
            if not position and (name, MISSING) in column_of
        }
        self._gap_slots, self._gap_columns = list(gaps), np.array(list(gaps.values()), np.uint32)

    def read(self, featureset: Featureset) -> bytes:
        values = list(map(featureset.get, self._plain, repeat(math.nan)))
        try:
            numbers = pack_floats(values)
        except BAD_INPUT:
            numbers = pack_floats([math.nan if is_missing(value) else value for value in values])
        for name, length in self._vectors.items():
            value = featureset.get(name)
            vector = np.full(length, np.nan) if is_missing(value) else as_vector(value)
            if len(vector) != length:
                raise ValueError(name)
            numbers += vector.astype(float, copy=False).tobytes()
        return numbers

    def beside(self, rows: Rows, numbers: bytearray, place: Callable[[int], str]) -> Matrix:
        """The matrix of the `rows` and of what `read` gave for each."""
        block = np.frombuffer(numbers).reshape(rows.size, len(self._owners))
        if not np.isfinite(block).all():
            for example, slot in np.argwhere(np.isinf(block))[:1].tolist():
                check_featureset({self._owners[slot]: block.item(example, slot)}, place(example))
            are_missing = np.isnan(block)
            np.copyto(block, self._fills, where=are_missing)
            gaps = as_rows(are_missing[:, self._gap_slots])
            rows = side_by_side(rows, gaps._replace(columns=self._gap_columns[gaps.columns])).sparse
        return Matrix(rows, block, self._columns)
