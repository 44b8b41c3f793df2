"""Magnitudes and vectors: the dense block, and what a missing value means.

Where most examples have a magnitude, a missing one is unknown. A neutral value stands in for it,
and the feature (name, MISSING) says so, since the gap may be telling. Otherwise it is 0.
"""

import math
import reprlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from ..kernels import Array
from ..linear import Matrix, Rows, as_matrix, as_rows, side_by_side
from ..storage import Marker
from .featuresets import (
    BAD_INPUT,
    FLOATS,
    MISSING,
    Feature,
    Featureset,
    Magnitude,
    as_vector,
    check_featureset,
    is_missing,
    pack_floats,
)

_SAMPLE = 1000  # examples: enough for a median
_ENOUGH_FOR_A_LABEL = 20  # examples: the median of fewer counts for less


@dataclass
class Vectors:
    """The values of one name, copied as they are read."""

    length: int
    has_floats: bool  # lists of nothing but ints are likelier ids than magnitudes
    examples: list[int] = field(default_factory=list)
    _numbers: bytearray = field(default_factory=bytearray)
    _dtype: type = np.float32

    @classmethod
    def like(cls, value: Any, is_declared: bool) -> "Vectors":
        if isinstance(value, list):
            as_vector(value)  # a list of words is no vector of any length
        if not (length := np.size(value)):
            raise ValueError("an empty vector")
        return cls(length, is_declared)

    def append(self, example: int, value: Any) -> None:
        vector = as_vector(value)
        if len(vector) != self.length:
            raise ValueError("a vector of another length")
        if vector.dtype != np.float32 and self._dtype is np.float32:
            self._numbers, self._dtype = bytearray(self.block().astype(float).tobytes()), float
        self._numbers += np.ascontiguousarray(vector, self._dtype).data
        self.examples.append(example)
        if not self.has_floats:
            self.has_floats = vector is value or any(isinstance(item, FLOATS) for item in value)

    def block(self) -> Array:
        """[example that has one, position]"""
        return np.frombuffer(self._numbers, self._dtype).reshape(-1, self.length)

    def check(self, name: Hashable, place: Callable[[int], str]) -> None:
        if not self.has_floats:
            where = f"{place(self.examples[0])}, feature {reprlib.repr(name)}"
            advice = "use floats or an array for a vector, and a tuple for a category"
            raise TypeError(f"{where}: its values are lists of ints; {advice}")
        if (is_infinite := np.isinf(block := self.block())).any():
            row = is_infinite.any(axis=1).argmax()
            check_featureset({name: block[row]}, place(self.examples[row]), {name: self.length})


def with_magnitudes(
    features: list[Feature],
    rows: Rows,
    vectors: dict[Hashable, Vectors],
    labels: Sequence[Hashable],
) -> tuple[list[Feature], Matrix]:
    """The final features and their matrix. A new magnitude's value is still a `Marker`."""
    builder = _BlockBuilder(features, rows, labels)
    builder.add_numbers()
    for name, its_vectors in vectors.items():
        builder.add_vectors(name, its_vectors)
    return builder.features, builder.matrix()


class _BlockBuilder:
    def __init__(self, features: list[Feature], rows: Rows, labels: Sequence[Hashable]) -> None:
        self.features, self._rows, self._labels = features, rows, labels
        self._columns: dict[Feature, int] = {
            (name, value.position if isinstance(value, Magnitude) else value): column
            for column, (name, value) in enumerate(features)
            if value is MISSING or (isinstance(value, Magnitude) and value.position is not None)
        }
        self._blocks: list[tuple[Array, list[int]]] = []  # values, and their columns
        self._gaps: list[tuple[Array, int]] = []  # who lacks a name, and the column that says so

    def add_numbers(self) -> None:
        """Move the magnitudes that can be unknown from the rows to a block."""
        rows, features, sparse = self._rows, self.features, Magnitude()
        unknowable = self._unknowable()
        if unknowable:
            is_moved = np.isin(np.arange(len(features)), unknowable)
            moves = is_moved[rows.columns]
            block = np.full((rows.size, len(unknowable)), np.nan)
            places = (np.cumsum(is_moved) - 1)[rows.columns[moves]]
            block[rows.examples()[moves], places] = rows.explicit_values()[moves]
            self._rows = rows.select(~moves)
            are_missing = np.isnan(block)
            for column, fill in zip(unknowable, self._neutral_values(block)):
                if features[column][1] is Marker.MAGNITUDE:
                    features[column] = features[column][0], Magnitude(fill)
            for place in np.flatnonzero(are_missing.any(axis=0)).tolist():
                self._note_gaps(features[unknowable[place]][0], are_missing[:, place])
            self._add_block(block, unknowable)
        for column, (name, value) in enumerate(features):
            if value is Marker.MAGNITUDE:
                features[column] = name, sparse

    def add_vectors(self, name: Hashable, vectors: Vectors) -> None:
        block, size, length = vectors.block(), self._rows.size, vectors.length
        if len(block) < size:
            block = np.full((size, length), np.nan, block.dtype)
            block[vectors.examples] = vectors.block()
        if (lacks := np.isnan(block).all(axis=1)).any():
            self._note_gaps(name, lacks)
        fills = self._neutral_values(block) if lacks.mean() < 0.5 else [0.0] * length
        magnitudes = [Magnitude(fill, position) for position, fill in enumerate(fills)]
        self._add_block(block, [self._column(name, each.position, each) for each in magnitudes])

    def matrix(self) -> Matrix:
        rows = self._rows
        if (rows.values == 0).any():
            rows = rows.select(rows.values != 0)
        if (rows.values == 1).all():
            rows = Rows(rows.starts, rows.columns)
        if self._gaps:
            masks, columns = zip(*self._gaps)
            rows = _with_gaps(rows, np.column_stack(masks), columns)
        if not self._blocks:
            return as_matrix(rows)
        blocks, dense_columns = zip(*self._blocks)
        dense = np.hstack(blocks) if len(blocks) > 1 else blocks[0]  # which spares a copy
        return Matrix(rows, dense, np.concatenate(dense_columns).astype(np.uint32))

    def _unknowable(self) -> list[int]:
        """The columns of the plain magnitudes for which missing does not mean 0."""
        rows, features = self._rows, self.features
        counts = rows.count_columns(len(features))
        new = np.array([value is Marker.MAGNITUDE for _, value in features], bool)
        is_common = new & (counts > rows.size / 2)
        if is_common.sum() < new.sum() / 2:
            # Most magnitudes are sparse, as tf-idf is. The commonest words are no different, unless
            # their values keep well away from 0, as years do.
            for column in np.flatnonzero(is_common & (counts < rows.size)).tolist():
                sizes = np.abs(rows.values[rows.columns == column])
                is_common[column] = sizes.min() > sizes.max() / 2 > sizes.min() / 2
        for column, (_, value) in enumerate(features):
            if isinstance(value, Magnitude):
                is_common[column] = value.fill is not None and value.position is None
        return np.flatnonzero(is_common).tolist()

    def _neutral_values(self, block: Array) -> list[float]:
        """For each column, a value that favours no label: the mean of the labels' medians."""
        sample = np.random.default_rng(0).permutation(len(block))[:_SAMPLE].tolist()
        by_label: dict[Hashable, list[int]] = {}
        for example in sample:
            by_label.setdefault(self._labels[example] if self._labels else None, []).append(example)
        medians, shares, columns = [], [], np.arange(block.shape[1])
        for examples in by_label.values():
            ranked = np.sort(block[examples].astype(float), axis=0)  # NaN comes last
            counts = np.count_nonzero(ranked == ranked, axis=0)
            medians.append(
                ranked[(counts - 1) // 2, columns] / 2 + ranked[counts // 2, columns] / 2
            )
            shares.append(counts.clip(max=_ENOUGH_FOR_A_LABEL))
        return np.nansum(np.divide(shares, np.sum(shares, 0).clip(1)) * medians, axis=0).tolist()

    def _note_gaps(self, name: Hashable, lacks: Array) -> None:
        self._gaps.append((lacks, self._column(name, MISSING, MISSING)))

    def _add_block(self, block: Array, columns: list[int]) -> None:
        fills = np.array([self.features[column][1].fill for column in columns], block.dtype)
        np.copyto(block, fills, where=np.isnan(block))
        self._blocks.append((block, columns))

    def _column(self, name: Hashable, key: Hashable, value: Hashable) -> int:
        """That of a model that continues, or else a new one for (name, value)."""
        if (name, key) not in self._columns:
            self._columns[name, key] = len(self.features)
            self.features.append((name, value))
        return self._columns[name, key]


class BlockReader:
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
        self._firsts = [number for number, (_, position) in enumerate(slots) if not position]
        gaps = {
            number: column_of[name, MISSING]
            for number, name in enumerate([*self._plain, *self._vectors])
            if (name, MISSING) in column_of
        }
        self._gap_names, self._gap_columns = list(gaps), list(gaps.values())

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
            by_name = np.logical_and.reduceat(are_missing, self._firsts, axis=1)
            rows = _with_gaps(rows, by_name[:, self._gap_names], self._gap_columns)
        return Matrix(rows, block, self._columns)


def _with_gaps(rows: Rows, are_missing: Array, columns: Sequence[int]) -> Rows:
    """Add the (name, MISSING) features in `columns`, wherever `are_missing` [example, name]."""
    gaps = as_rows(are_missing)
    gaps = gaps._replace(columns=np.array(columns, np.uint32)[gaps.columns])
    return side_by_side(rows, gaps).sparse
