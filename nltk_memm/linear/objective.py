"""The regularised conditional log-likelihood and its derivatives.

With examples x_i, targets y_i, example weights c_i and P(k | x) = softmax(x @ W + b)[k], minimise

    -sum_i c_i log P(y_i | x_i)  +  sum_j precision_j (w_j - centre_j)^2 / 2  +  sum_j l1_j |w_j|

where w holds the entries of W that the layout allows and then b, in natural-log units.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from ..kernels import Array, kernel
from ..threads import run_all
from .softmax import softmax_rows
from .sparse import gather, scatter
from .training_set import TrainingSet

Result = TypeVar("Result")

_UNWANTED = np.empty(0)


class Prior(NamedTuple):
    """The penalty on each parameter."""

    precision: Array
    centre: Array
    l1: Array | None = None


class Batch(NamedTuple):
    """What the model makes of some consecutive examples."""

    examples: slice
    losses: Array  # [example]: -log P(target)
    derivatives: Array  # [example, output]: of the weighted loss, by the output's score


@dataclass(frozen=True)
class Objective:
    data: TrainingSet
    example_weights: Array  # [example]
    prior: Prior
    dtype: type = float  # of the sparse products

    def value(self, weights: Array) -> float:
        if not weights.any():
            return math.log(self.data.n_labels) * self.example_weights.sum() + self.penalty(weights)

        def add_up(batches: Iterator[Batch]) -> float:
            return sum(
                dot(losses, self.example_weights[examples]) for examples, losses, _ in batches
            )

        return sum(self.sweep(weights, add_up)[1]) + self.penalty(weights)

    def evaluate(self, weights: Array) -> tuple[float, Array]:
        """The value, and the gradient of all but the L1 term: X' (P - Y), plus the prior's."""
        data = self.data

        def add_up(batches: Iterator[Batch]) -> tuple[float, Array]:
            loss = 0.0
            gradient: Array = np.zeros(len(weights), self.dtype)
            dense_gradient = np.zeros(data.dense_places.shape)
            for examples, losses, residuals in batches:
                loss += dot(losses, self.example_weights[examples])
                data.scatter(data.rows, examples, residuals, gradient)
                if data.dense.size:
                    dense_gradient += data.dense_product(examples, residuals)
            gradient[data.dense_places] = dense_gradient
            return loss, gradient

        label_totals, ((loss, gradient), *others) = self.sweep(weights, add_up)
        for other_loss, other_gradient in others:
            loss += other_loss
            gradient += other_gradient
        gradient = gradient.astype(float, copy=False)
        if len(data.base.columns):
            by_output = data.parts.to_outputs(label_totals[np.newaxis])
            scatter(data.base, 0, data.layout, by_output, gradient)
        if data.has_bias:
            gradient[data.bias] = label_totals
        return loss + self.penalty(weights, gradient), gradient

    def base_scores(self, weights: Array) -> Array:
        """[label]: the part of the scores that all examples share."""
        data = self.data
        scores = np.zeros((1, data.parts.n_outputs))
        if len(data.base.columns):
            gather(data.base, 0, data.layout, weights, scores)
        (scores,) = data.parts.to_labels(scores)
        return scores + weights[data.bias] if data.has_bias else scores

    def sweep(
        self, weights: Array, visit: Callable[[Iterator[Batch]], Result], curvature: bool = False
    ) -> tuple[Array, list[Result]]:
        """Score all examples, and let `visit` consume each shard's batches in its own thread.

        The derivatives are the residuals c (P - Y), or with `curvature` c P (1 - P). Returns their
        sum for each label, and the result of each visit.
        """
        data, base = self.data, self.base_scores(weights)
        dense_weights = weights[data.dense_places].astype(data.dense.dtype)
        weights = weights.astype(self.dtype, copy=False)
        totals = [np.zeros(data.n_labels) for _ in data.shards]

        def batches(shard: int) -> Iterator[Batch]:
            for examples in data.shards[shard]:
                scores = data.scores(examples, weights, dense_weights)
                targets, example_weights = data.targets[examples], self.example_weights[examples]
                losses = np.empty(len(scores))
                softmax_rows(
                    scores,
                    scores.ravel(),
                    base,
                    targets,
                    example_weights,
                    curvature,
                    losses,
                    totals[shard],
                )
                yield Batch(examples, losses, data.parts.to_outputs(scores))

        results = run_all(lambda shard: visit(batches(shard)), range(len(totals)))
        return sum(totals[1:], totals[0]), results

    def penalty(self, weights: Array, gradient: Array = _UNWANTED) -> float:
        """The prior's part of the value. Its smooth part's derivatives are added to `gradient`."""
        penalty = _gaussian(weights, self.prior.centre, self.prior.precision, gradient)
        if self.prior.l1 is not None:
            penalty += dot(self.prior.l1, np.abs(weights))
        return penalty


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
