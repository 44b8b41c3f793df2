"""Magnitudes in standard units, which keep the solvers' arithmetic well scaled."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..kernels import Array, kernel
from .data import Dataset, Matrix, as_rows
from .model import Evidence
from .parts import Parts
from .sparse import Layout, Rows

_SAMPLE = 1000  # examples: enough to know a unit to a few percent
_OUTLIER = 7.0  # times the root mean square. By Chebyshev, under 2% of values lie beyond
_TRIMS = 2  # the second finds the outliers that larger ones hid from the first
_WIDEST = 1e12  # units: values are kept within this, so that sums of their squares stay finite
_ROUNDING = 500  # epsilons: a feature that varies by less is constant, but for rounding errors
_BLOCK_AS_WORDS = 8  # for AdaGrad, the dense block counts for at most so many words
_NARROW_BLOCK = 250  # weights: so few that the zeros of a dense block cost little
_FEW = 5  # fewer small values than this are no evidence of a small unit


class Units(NamedTuple):
    """The solvers see a feature's value as (value - origin) / scale."""

    origin: Array  # [feature]
    scale: Array  # [feature]
    standard: Array  # [feature]: the raw size of its standard unit, which is nearly always `scale`

    def to_standard(
        self, layout: Layout, parts: Parts, weights: Array, bias: Array
    ) -> tuple[Array, Array]:
        """The weights and bias that give the same scores from standard values."""
        shift = self._scores_at_origin(layout, parts, weights)
        return weights * layout.spread(self.scale), bias + shift

    def to_raw(
        self, layout: Layout, parts: Parts, weights: Array, bias: Array
    ) -> tuple[Array, Array]:
        """The inverse of `to_standard`."""
        raw = weights / layout.spread(self.scale) if (self.scale != 1).any() else weights
        return raw, bias - self._scores_at_origin(layout, parts, raw)

    def _scores_at_origin(self, layout: Layout, parts: Parts, raw: Array) -> Array:
        if not self.origin.any():
            return np.zeros(parts.n_labels)
        by_output = np.bincount(layout.outputs, layout.spread(self.origin) * raw, parts.n_outputs)
        return parts.to_labels(by_output.astype(float)[np.newaxis])[0]


def in_standard_units(
    dataset: Dataset, alike: bool, for_adagrad: bool, old: Evidence | None = None
) -> tuple[Dataset, Units, Evidence]:
    """Gather the dense block, and change to standard units. See `_standardise` for the options."""
    matrix, weights = dataset.matrix, dataset.weights
    if matrix.has_values and dataset.ties is None:
        matrix = matrix.with_dense(_for_dense_block(dataset))
    matrix, units = _standardise(replace(dataset, matrix=matrix), alike, old)
    counts, means = dataset.counts * weights.mean(), _dense_means(matrix, units)
    evidence = Evidence.of(float(weights.sum()), counts, units.standard, means)
    if for_adagrad:
        matrix, units = _shorten_block(matrix, units)
    return replace(dataset, matrix=matrix), units, evidence


def _for_dense_block(dataset: Dataset) -> Array:
    """A mask of the magnitudes to multiply by BLAS and to whiten."""
    magnitudes, n_outputs = dataset.magnitudes, dataset.parts.n_outputs
    shares = dataset.counts / dataset.matrix.size
    frequent = magnitudes & (shares >= 1 / 8)  # from here BLAS is faster, in spite of the zeros
    if magnitudes.sum() * n_outputs <= _NARROW_BLOCK:
        chosen = magnitudes & (shares >= 0.01)
    elif shares[frequent].sum() >= 0.8 * shares[magnitudes].sum():
        chosen = frequent
    else:  # as in tf-idf, whose words are best learnt together
        chosen = magnitudes & (shares >= 0.95)
    if dataset.layout:
        chosen &= np.diff(dataset.layout.starts) == n_outputs
    return chosen


def _standardise(dataset: Dataset, alike: bool, old: Evidence | None) -> tuple[Matrix, Units]:
    """Divide each feature by the root mean square of its nonzero values, outliers apart.

    Features of 0 and 1 stay as they are. Where a bias can make up for it, the
    dense block is first measured from its medians. Features with tied weights share a unit.
    With `alike`, so do sparse features of about the same size: AdaGrad's steps, which are alike
    in standard units, then suit a prior in raw ones. The block keeps the means and units of any
    `old` examples, since a few new ones say little of those.
    """
    rows, dense, columns = dataset.matrix
    n_features, centre, ties = dataset.n_features, dataset.has_bias, dataset.ties
    origin, scale = np.zeros(n_features), np.ones(n_features)
    if len(rows.values):
        groups = np.arange(n_features) if ties is None else ties
        grouped = rows if ties is None else rows._replace(columns=ties[rows.columns].astype("u4"))
        largest = np.zeros(n_features)
        _find_largest(grouped, largest)
        scale = _units(grouped, largest)[groups]
        if alike:
            usual = np.median(scale[rows.columns[:: len(rows.columns) // _SAMPLE + 1]])
            scale[(usual / 10 < scale) & (scale < usual * 10)] = 1.5 * usual
        rows = rows._replace(values=rows.values / scale[rows.columns])
    if dense.size:
        origin[columns], scale[columns], varies = _measure_block(dense, centre)
        if old and centre:
            is_old = old.counts[columns] > 0
            known = columns[is_old]
            origin[known], scale[known], varies[is_old] = old.means[known], old.units[known], True
        origin[columns] = origin[columns].astype(dense.dtype)
        dense = dense - origin[columns].astype(dense.dtype)
        dense *= (varies / scale[columns]).astype(dense.dtype)
    return Matrix(rows, dense, columns), Units(origin, scale, standard=scale)


def _dense_means(standard: Matrix, units: Units) -> Array | None:
    """[feature]: the raw mean, outliers apart, of each in the dense block, and 0 for the others."""
    if not standard.dense.size:
        return None
    means = np.zeros(len(units.scale))
    means[standard.dense_columns] = _sample(standard.dense).clip(-_OUTLIER, _OUTLIER).mean(axis=0)
    return units.origin + means * units.scale


def _shorten_block(matrix: Matrix, units: Units) -> tuple[Matrix, Units]:
    """For AdaGrad, whose steps grow with the values: a long vector must not drown the words."""
    factor = math.sqrt(len(matrix.dense_columns) / _BLOCK_AS_WORDS)
    if factor <= 1:
        return matrix, units
    scale = units.scale.copy()
    scale[matrix.dense_columns] *= factor
    return matrix._replace(dense=matrix.dense / factor), units._replace(scale=scale)


def _measure_block(dense: Array, centre: bool) -> tuple[Array, Array, Array]:
    """Each column's origin, its unit, and whether it varies at all."""
    sample = _sample(dense)
    origin = np.zeros(dense.shape[1], dense.dtype)
    if centre:
        ranked = np.sort(sample, axis=0)  # several times as fast as `np.median`
        origin = ranked[(len(ranked) - 1) // 2] / 2 + ranked[len(ranked) // 2] / 2
    largest = np.maximum(dense.max(axis=0) - origin, origin - dense.min(axis=0)).astype(float)
    # Single precision has few digits to spare, so only its very last ones count as noise.
    noise = max(_ROUNDING * np.finfo(float).eps, 2 * np.finfo(dense.dtype).eps)
    varies = largest > noise * np.abs(origin)
    return origin, _units(as_rows(sample - origin), largest * varies), varies


def _sample(dense: Array) -> Array:
    if len(dense) <= _SAMPLE:
        return dense
    return dense[np.random.default_rng(0).choice(len(dense), _SAMPLE, replace=False)]


def _units(rows: Rows, largest: Array) -> Array:
    """The unit of each feature, given its `largest` absolute value."""
    rows = rows._replace(values=rows.explicit_values())
    unit = np.where(largest > 1e-290, largest, 1.0)  # the weight for anything less would overflow
    for _ in range(1 + _TRIMS):
        counts, squares = np.zeros((2, len(unit)))
        _sum_squares(rows, unit, counts, squares)
        unit = np.where(squares > 0, unit * np.sqrt(squares / counts.clip(1)), unit)
        unit = np.maximum(unit, largest / _WIDEST)
    is_unknown = (counts < min(_FEW, rows.size / 2)) | (largest <= 1e-290)
    return np.where(is_unknown, np.maximum(unit, 1), unit)


@kernel
def _find_largest(rows: Rows, largest: Array) -> None:
    """largest [feature] = max |value|"""
    for entry in range(len(rows.columns)):
        column, size = rows.columns[entry], abs(rows.values[entry])
        if size > largest[column]:
            largest[column] = size


@kernel
def _sum_squares(rows: Rows, unit: Array, counts: Array, squares: Array) -> None:
    """For each feature, count and sum the (value / unit)^2 that are neither 0 nor outliers."""
    for entry in range(len(rows.columns)):
        column = rows.columns[entry]
        size = abs(rows.values[entry]) / unit[column]
        if 0 < size <= _OUTLIER:
            counts[column] += 1
            squares[column] += size * size
