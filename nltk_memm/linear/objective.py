"""The regularised conditional log-likelihood and its derivatives.

With examples x_i, targets y_i, importances c_i and P(k | x) = softmax(x @ W + b)[k], minimise

    -sum_i c_i log P(y_i | x_i)  +  sum_j precision_j (w_j - centre_j)^2 / 2  +  sum_j l1_j |w_j|

where w holds the entries of W that the layout allows and then b, in natural-log units.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from ..compiled import Array, kernel
from ..threads import run_all
from .design import Design
from .softmax import softmax_rows
from .sparse import gather, scatter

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
    design: Design
    importance: Array  # [example]
    prior: Prior
    dtype: type = float  # of the sparse products

    def value(self, weights: Array) -> float:
        if not weights.any():
            return math.log(self.design.n_labels) * self.importance.sum() + self.penalty(weights)

        def add_up(batches: Iterator[Batch]) -> float:
            return sum(dot(losses, self.importance[examples]) for examples, losses, _ in batches)

        return sum(self.sweep(weights, add_up)[1]) + self.penalty(weights)

    def evaluate(self, weights: Array) -> tuple[float, Array]:
        """The value, and the gradient of all but the L1 term: X' (P - Y), plus the prior's."""
        design = self.design

        def add_up(batches: Iterator[Batch]) -> tuple[float, Array]:
            loss = 0.0
            gradient: Array = np.zeros(len(weights), self.dtype)
            dense_gradient = np.zeros(design.dense_places.shape)
            for examples, losses, residuals in batches:
                loss += dot(losses, self.importance[examples])
                design.scatter(design.rows, examples, residuals, gradient)
                if design.dense.size:
                    dense_gradient += design.dense_product(examples, residuals)
            gradient[design.dense_places] = dense_gradient
            return loss, gradient

        label_totals, ((loss, gradient), *others) = self.sweep(weights, add_up)
        for other_loss, other_gradient in others:
            loss += other_loss
            gradient += other_gradient
        gradient = gradient.astype(float, copy=False)
        if len(design.base.columns):
            by_output = design.parts.to_outputs(label_totals[np.newaxis])
            scatter(design.base, 0, design.layout, by_output, gradient)
        if design.has_bias:
            gradient[design.bias] = label_totals
        return loss + self.penalty(weights, gradient), gradient

    def base_scores(self, weights: Array) -> Array:
        """[label]: the part of the scores that all examples share."""
        design = self.design
        scores = np.zeros((1, design.parts.n_outputs))
        if len(design.base.columns):
            gather(design.base, 0, design.layout, weights, scores)
        (scores,) = design.parts.to_labels(scores)
        return scores + weights[design.bias] if design.has_bias else scores

    def sweep(
        self, weights: Array, visit: Callable[[Iterator[Batch]], Result], curvature: bool = False
    ) -> tuple[Array, list[Result]]:
        """Score all examples, and let `visit` consume each shard's batches in its own thread.

        The derivatives are the residuals c (P - Y), or with `curvature` c P (1 - P). Returns their
        sum for each label, and the result of each visit.
        """
        design, base = self.design, self.base_scores(weights)
        dense_weights = weights[design.dense_places].astype(design.dense.dtype)
        weights = weights.astype(self.dtype, copy=False)
        totals = [np.zeros(design.n_labels) for _ in design.shards]

        def batches(shard: int) -> Iterator[Batch]:
            for examples in design.shards[shard]:
                scores = design.scores(examples, weights, dense_weights)
                targets, importance = design.targets[examples], self.importance[examples]
                losses = np.empty(len(scores))
                softmax_rows(
                    scores,
                    scores.ravel(),
                    base,
                    targets,
                    importance,
                    curvature,
                    losses,
                    totals[shard],
                )
                yield Batch(examples, losses, design.parts.to_outputs(scores))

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
