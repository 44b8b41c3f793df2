"""The regularised conditional log-likelihood and its derivatives.

With examples x_i, targets y_i, example weights c_i and P(k | x) = softmax(x @ W + b)[k], minimise

    -sum_i c_i log P(y_i | x_i)  +  sum_j precision_j (w_j - centre_j)^2 / 2  +  sum_j l1_j |w_j|

where w holds the entries of W that the layout allows and then b, in natural-log units.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain
from operator import iadd
from typing import Any, ClassVar

import numpy as np

from ..kernels import Array, kernel
from ..threads import run_all
from . import sparse
from .data import Dataset, Matrix, as_matrix, as_rows
from .parts import Parts
from .softmax import softmax_rows
from .sparse import Layout, Rows

_BATCH_SCORES = 1 << 16  # scores held at once: they stay in cache, and Ctrl-C gets its turn
_BATCH_VALUES = 96_000  # of the dense block: they are still in cache for the gradient's product
_WORTH_A_THREAD = 300_000  # sparse multiplications, which take about as long as waking one
_BLAS_SPEED = 10  # dense multiplications in the time of a sparse one
_NO_BASE = Rows(np.zeros(2, np.uint64), np.empty(0, np.uint32))
_UNWANTED = np.empty(0)


@dataclass(frozen=True)
class TrainingSet:
    """The design matrix X, and its products with parameters. `reduce` has smaller forms of it.

    Example i is `rows[i]` and `dense[i]`, plus the features of `base`, which all examples share.
    Solvers see one vector of parameters: the layout's weights, and then any bias of each label.
    """

    rows: Rows
    base: Rows  # one row
    dense: Array  # [example, j]
    dense_columns: Array  # [j]
    targets: Array  # [example], uint32
    parts: Parts
    layout: Layout
    has_bias: bool
    ties: Array | None = None  # [parameter]: the shared weight that it takes, in a user's encoding

    dense_outputs: ClassVar[slice] = slice(None)  # those that the dense block has weights for

    @classmethod
    def of(cls, dataset: Dataset, layout: Layout) -> TrainingSet:
        rows, dense, columns = dataset.matrix
        targets, parts, has_bias = dataset.targets, dataset.parts, dataset.has_bias
        return cls(rows, _NO_BASE, dense, columns, targets, parts, layout, has_bias)

    def without_block(self) -> TrainingSet:
        """The same, with the dense block's values in the sparse rows."""
        rows, dense, columns = as_matrix(as_rows(Matrix(self.rows, self.dense, self.dense_columns)))
        return replace(self, rows=rows, dense=dense, dense_columns=columns)

    @property
    def n_labels(self) -> int:
        return self.parts.n_labels

    @property
    def n_entries(self) -> int:
        return len(self.rows.columns) + self.dense.size

    @property
    def bias(self) -> slice:
        """Where the bias is among the parameters. If there is none, this is empty."""
        return slice(len(self.layout.outputs), None)

    @cached_property
    def bias_row(self) -> Array:
        """Where the bias starts, as a list of one or none."""
        return self.layout.starts[-1:][: self.has_bias]

    @cached_property
    def full_rows(self) -> Array:
        """Where each run of parameters starts that has one for every label."""
        starts = self.layout.starts
        return np.append(starts[:-1][np.diff(starts) == self.n_labels], self.bias_row)

    @cached_property
    def dense_places(self) -> Array:
        """[j, dense output]: where the dense block's weights are among the parameters."""
        width = len(range(self.parts.n_outputs)[self.dense_outputs])
        return self.layout.starts[self.dense_columns][:, np.newaxis] + np.arange(width)

    @cached_property
    def dense_norms(self) -> Array:
        """[example]: the squared length of its row of the dense block, plus 1 for the bias."""
        return np.einsum("ij,ij->i", self.dense, self.dense) + 1.0

    @cached_property
    def shards(self) -> list[list[slice]]:
        """The examples in batches, and those in shards that each go to a thread."""
        size, n_entries = self.rows.size, len(self.rows.columns)
        work = (n_entries + self.dense.size / _BLAS_SPEED) * self.n_labels
        if work < _WORTH_A_THREAD:
            count = 1
        elif self.n_entries < 20 * len(self.layout.outputs) + 2e6:  # each has its own gradient
            count = 2
        else:
            count = 4
        step = min(_BATCH_SCORES // self.n_labels, _BATCH_VALUES // max(self.dense.shape[1], 1))
        step = max(step, 16)
        ends = [(size * shard // count, size * (shard + 1) // count) for shard in range(count)]
        return [[slice(i, min(i + step, stop)) for i in range(at, stop, step)] for at, stop in ends]

    def pack(self, weights: Array, bias: Array) -> Array:
        """The parameters for the weights and bias of a model."""
        return np.append(weights, bias) if self.has_bias else weights

    def unpack(self, parameters: Array) -> tuple[Array, Array]:
        """The inverse of `pack`."""
        bias = parameters[self.bias] if self.has_bias else np.zeros(self.n_labels)
        return parameters[: self.bias.start], bias

    def costs(self, by_feature: Array, for_bias: float, power: int) -> Array:
        """[parameter]: the factors of |parameter| ** power, from those of |weight| ** power."""
        biases = np.full(self.n_labels if self.has_bias else 0, for_bias, float)
        costs = np.append(self.layout.spread(by_feature), biases)
        if self.ties is not None:  # a shared weight is penalised once
            costs /= np.bincount(self.ties)[self.ties]
        return costs

    def tied(self, vector: Array) -> Array:
        """[parameter]: with tied ones at their mean, so that a step along it keeps them equal."""
        if self.ties is None:
            return vector
        return np.bincount(self.ties, vector)[self.ties] / np.bincount(self.ties)[self.ties]

    def base_scores(self, weights: Array) -> Array:
        """[label]: the part of the scores that all examples share."""
        scores = np.zeros(self.n_labels)
        if len(self.base.columns):
            by_output = np.zeros((1, self.parts.n_outputs))
            sparse.gather(self.base, 0, self.layout, weights, by_output)
            scores = self.parts.to_labels(by_output)[0]
        return scores + weights[self.bias] if self.has_bias else scores

    def dense_weights(self, weights: Array) -> Array:
        """[j, dense output]"""
        return weights[self.dense_places].astype(self.dense.dtype, copy=False)

    def scores(self, batch: slice, weights: Array, dense_weights: Array) -> Array:
        """[example, label], without the base."""
        scores = np.zeros((batch.stop - batch.start, self.parts.n_outputs), weights.dtype)
        if self.dense.size:
            scores[:, self.dense_outputs] = self.dense[batch] @ dense_weights
        if len(self.rows.columns):
            self.gather(self.rows, batch, weights, scores)
        return self.parts.to_labels(scores)

    def all_scores(self, weights: Array) -> Iterator[tuple[slice, Array]]:
        """Each batch of examples, with its `scores`."""
        dense_weights = self.dense_weights(weights)
        for batch in chain.from_iterable(self.shards):
            yield batch, self.scores(batch, weights, dense_weights)

    def gather(self, rows: Rows, batch: slice, weights: Array, scores: Array) -> None:
        """scores [example, output] += rows[batch] @ weights [parameter]"""
        sparse.gather(rows, batch.start, self.layout, weights, scores)

    def scatter(self, rows: Rows, batch: slice, amounts: Array, totals: Array) -> None:
        """totals [parameter] += rows[batch]' @ amounts [example, output]"""
        sparse.scatter(rows, batch.start, self.layout, amounts, totals)

    def dense_product(self, batch: slice, amounts: Array) -> Array:
        """[j, dense output]: dense[batch]' @ amounts [example, output]"""
        amounts = amounts[:, self.dense_outputs].astype(self.dense.dtype, copy=False)
        return (amounts.T @ self.dense[batch]).T


@dataclass(frozen=True)
class Objective:
    """The formula at the top of this file, as a function of the parameters."""

    data: TrainingSet
    example_weights: Array  # [example]
    precision: Array  # [parameter]
    centre: Array  # [parameter]
    l1: Array | None  # [parameter]
    dtype: type = float  # of the sparse products

    @cached_property
    def mean_weight(self) -> float:
        return self.example_weights.sum() / len(self.example_weights)

    def evaluate(self, weights: Array) -> tuple[float, Array]:
        """The value, and the gradient of all but the L1 term: X' c (P - Y), plus the prior's."""
        data = self.data
        base, dense_weights = data.base_scores(weights), data.dense_weights(weights)
        sparse_weights: Array = weights.astype(self.dtype, copy=False)

        def of_shard(shard: list[slice]) -> tuple[float, Array, Array, Array]:
            loss, by_label = 0.0, np.zeros(data.n_labels)
            gradient: Array = np.zeros(len(weights), self.dtype)
            dense_gradient = np.zeros(dense_weights.shape)
            for batch in shard:
                scores = data.scores(batch, sparse_weights, dense_weights)
                batch_loss, residuals = self.log_loss(batch, scores, base, by_label)
                loss += batch_loss
                if len(data.rows.columns):
                    data.scatter(data.rows, batch, residuals, gradient)
                if data.dense.size:
                    dense_gradient += data.dense_product(batch, residuals)
            return loss, gradient, dense_gradient, by_label

        loss, gradient, dense_gradient, by_label = summed(run_all(of_shard, data.shards))
        gradient = gradient.astype(float, copy=False)
        gradient[data.dense_places] = dense_gradient
        if len(data.base.columns):
            by_output = data.parts.to_outputs(by_label[np.newaxis])
            sparse.scatter(data.base, 0, data.layout, by_output, gradient)
        if data.has_bias:
            gradient[data.bias] = by_label
        value = loss + self.penalty(weights, gradient)
        return value, data.tied(gradient)

    def value(self, weights: Array) -> float:
        """The same without the gradient, in about half the time."""
        data = self.data
        if not weights.any():
            return math.log(data.n_labels) * self.example_weights.sum() + self.penalty(weights)
        base, dense_weights = data.base_scores(weights), data.dense_weights(weights)

        def of_shard(shard: list[slice]) -> float:
            loss = 0.0
            for batch in shard:
                scores = data.scores(batch, weights, dense_weights)
                loss += self.log_loss(batch, scores, base, np.zeros(data.n_labels))[0]
            return loss

        return sum(run_all(of_shard, data.shards)) + self.penalty(weights)

    def log_loss(
        self, batch: slice, scores: Array, base: Array, by_label: Array, order: int = 1
    ) -> tuple[float, Array]:
        """A batch's weighted loss, and its derivatives by the scores [example, output].

        The first derivatives are the residuals c (P - Y), and the second are c P (1 - P). Each
        label's sum of them is added to `by_label`. The `scores` are overwritten.
        """
        targets, weights = self.data.targets[batch], self.example_weights[batch]
        losses = np.empty(len(scores))
        softmax_rows(scores, scores.ravel(), base, targets, weights, order == 2, losses, by_label)
        return dot(losses, weights), self.data.parts.to_outputs(scores)

    def penalty(self, weights: Array, gradient: Array = _UNWANTED) -> float:
        """The prior's part of the value. Its smooth part's derivatives are added to `gradient`."""
        penalty = _gaussian(weights, self.centre, self.precision, gradient)
        if self.l1 is not None:
            penalty += dot(self.l1, np.abs(weights))
        return penalty

    def project(self, step: Array) -> Array:
        """The step without its useless components. It may be overwritten.

        Adding the same to a feature's weight for every label changes no probability, so under a
        Gaussian prior the optimum has none of that. With an L1 penalty, this holds for the bias
        alone.
        """
        if self.data.ties is None and not self.data.parts.are_shared:
            rows = self.data.full_rows if self.l1 is None else self.data.bias_row
            _centre_rows(rows, self.data.n_labels, step)
        return self.data.tied(step)


def summed(results: list[tuple[Any, ...]]) -> list[Any]:
    """The shards' results, added field by field. The first shard's arrays hold the sums."""
    return [reduce(iadd, field) for field in zip(*results)]


@kernel
def dot(left: Array, right: Array) -> float:
    """left @ right. BLAS would do it, but its threads fight ours and change the rounding."""
    total = 0.0
    for place in range(len(left)):
        total += left[place] * right[place]
    return total


@kernel
def _gaussian(weights: Array, centre: Array, precision: Array, gradient: Array) -> float:
    """Return sum precision (weights - centre)^2 / 2, and add its gradient unless that is empty.

    All are [parameter].
    """
    penalty = 0.0
    for place in range(len(weights)):
        distance = weights[place] - centre[place]
        if len(gradient):
            gradient[place] += precision[place] * distance
        penalty += precision[place] * distance * distance
    return penalty / 2


@kernel
def _centre_rows(starts: Array, width: int, vector: Array) -> None:
    """From each vector[start : start + width], subtract its mean."""
    for start in starts:
        row, mean = vector[start : start + width], 0.0
        for place in range(np.uint32(width)):
            mean += row[place]
        mean /= width
        for place in range(np.uint32(width)):
            row[place] -= mean
