"""Training sets with the same optimum as a plain one, in fewer entries or fewer parameters."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from ..kernels import Array, kernel
from .objective import TrainingSet
from .sparse import Layout, Rows, offsets, value_at


def reduced(data: TrainingSet, counts: Array, ties: Array | None) -> TrainingSet:
    """The smallest form, for a prior centred on zero. `counts` and `ties` are a `Dataset`'s."""
    data, layout = folded(data, counts), data.layout
    if ties is not None:
        return replace(data, ties=ties)
    if data.parts.n_nodes == 2 and len(layout.outputs) == 2 * layout.n_features:
        differences = Layout(layout.starts // 2, layout.outputs[1::2].copy())
        return Contrast(**vars(replace(data, layout=differences)))
    return data


def folded(data: TrainingSet, counts: Array) -> TrainingSet:
    """With the features that most examples have in the base, and each row as its difference.

    Dicts of `contains(word): False` shrink thirtyfold.
    """
    rows, is_common = data.rows, counts > data.rows.size / 2
    is_common[data.dense_columns] = False
    common = np.flatnonzero(is_common).astype(np.uint32)
    absences = int((rows.size - counts[common]).sum())
    saving = counts[common].sum() - absences
    if saving <= len(rows.columns) / 4:  # too little to pay for storing values
        return data
    size = len(rows.columns) + absences
    result = Rows(np.zeros_like(rows.starts), np.empty(size, np.uint32), np.empty(size))
    last_seen = np.full(len(counts), -1)
    last_seen[common] = rows.size
    used = _fold(rows, common, last_seen, result)
    rows = Rows(result.starts, result.columns[:used], result.values[:used])
    return replace(data, rows=rows, base=Rows(offsets(np.array([len(common)])), common))


@kernel
def _fold(rows: Rows, common: Array, last_seen: Array, result: Rows) -> int:
    """Subtract 1 from the `common` columns, and return the number of entries in `result`.

    `last_seen` [feature] is the last example that had a common feature, and -1 for the others.
    """
    used = 0
    for example in range(len(rows.starts) - 1):
        for entry in range(rows.starts[example], rows.starts[example + 1]):
            column, value = rows.columns[entry], value_at(rows, entry)
            if last_seen[column] >= 0:
                last_seen[column] = example
                value -= 1
            if value:
                result.columns[used], result.values[used] = column, value
                used += 1
        for column in common:
            if last_seen[column] != example:
                result.columns[used], result.values[used] = column, -1.0
                used += 1
        result.starts[example + 1] = used
    return used


class Contrast(TrainingSet):
    """Two labels: only the difference d between a feature's two weights matters, and is learnt.

    The layout has it as the second label's weight. The prior splits it evenly, as -d / 2 and d / 2.
    The bias is learnt as a pair, like the other scores that all examples share.
    """

    dense_outputs: ClassVar[slice] = slice(1, None)

    def pack(self, weights: Array, bias: Array) -> Array:
        return super().pack(weights[1::2] - weights[::2], bias)

    def unpack(self, parameters: Array) -> tuple[Array, Array]:
        differences, bias = super().unpack(parameters)
        halves = np.array([-0.5, 0.5])
        return np.outer(differences, halves).ravel(), np.diff(bias) * halves

    def costs(self, by_feature: Array, for_bias: float, power: int) -> Array:
        return super().costs(by_feature * (2 / 2**power), for_bias, power)

    def gather(self, rows: Rows, batch: slice, weights: Array, scores: Array) -> None:
        _gather_differences(rows, batch.start, weights, scores)

    def scatter(self, rows: Rows, batch: slice, amounts: Array, totals: Array) -> None:
        _scatter_differences(rows, batch.start, amounts, totals)


@kernel
def _gather_differences(rows: Rows, first: int, weights: Array, scores: Array) -> None:
    """As `sparse.gather`, where feature f has just `weights[f]`."""
    for index in range(len(scores)):
        score = 0.0
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            score += value_at(rows, entry) * weights[rows.columns[entry]]
        scores[index, 1] += score


@kernel
def _scatter_differences(rows: Rows, first: int, amounts: Array, totals: Array) -> None:
    """As `sparse.scatter`, where feature f has just `totals[f]`."""
    for index in range(len(amounts)):
        amount = amounts[index, 1]
        for entry in range(rows.starts[first + index], rows.starts[first + index + 1]):
            totals[rows.columns[entry]] += value_at(rows, entry) * amount
