"""The regularised conditional log-likelihood, its gradient and its approximate curvature.

With examples x_i, targets y_i, importances c_i and P(k | x) = softmax(x @ W)[k], minimise

    -sum_i c_i log P(y_i | x_i)  +  sum_j precision_j (w_j - centre_j)^2 / 2  +  sum_j l1_j |w_j|

where w holds the entries of W that the layout allows, in natural-log units.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..compiled import Array, kernel
from ..threads import run_all
from . import contrast, sparse
from .design import Design
from .softmax import softmax_rows
from .sparse import Rows, gather, scatter

Preconditioner = Callable[[Array], Array]

_BLOCK_SCORES = 1 << 16  # scores held at once: they stay in cache, and Ctrl-C gets its turn


class Prior(NamedTuple):
    """The penalty on each weight."""

    precision: Array
    centre: Array
    l1: Array | None = None


@dataclass(frozen=True)
class Objective:
    design: Design
    importance: Array
    prior: Prior

    def value(self, weights: Array) -> float:
        return self.loss(weights) + self._penalty(weights, np.zeros_like(weights))

    def loss(self, weights: Array) -> float:
        """The negative log-likelihood alone."""
        return self._sweep(weights, [], residuals=True)[0]

    def evaluate(self, weights: Array) -> tuple[float, Array]:
        """The value, and the gradient of all but the L1 term."""
        loss, label_totals, (gradient,) = self._sweep(weights, [self.design.rows], residuals=True)
        self._add_base(self.design.parts.to_outputs(label_totals[np.newaxis])[0], gradient)
        if self.design.has_bias:
            gradient[self.design.bias] = label_totals
        return loss + self._penalty(weights, gradient), gradient

    def preconditioner(self, weights: Array) -> Preconditioner:
        """Multiplication by an estimate of the inverse Hessian at `weights`.

        For each label the Hessian is taken as diag(variance + precision) + mass * mean mean',
        with examples weighted by p(1 - p). Inverting its rank-one term centres the features
        without making them dense, whether or not there is a bias.
        """
        design, rows, parts = self.design, self.design.rows, self.design.parts
        powers = [rows, rows._replace(values=rows.values**2)] if len(rows.values) else [rows]
        _, mass, moments = self._sweep(weights, powers, residuals=False)
        labels = np.arange(parts.n_labels * design.has_bias, dtype=np.uint32)
        if parts.are_shared:  # then a bias belongs to no output, and stands alone
            mass = np.append(parts.to_outputs(mass[np.newaxis]), mass)
            labels += parts.n_outputs
        labels = np.append(design.layout.outputs, labels)
        mass += 1e-9
        mean = moments[0] / mass[labels]
        variance = np.maximum(moments[-1] - moments[0] * mean, 0)
        self._add_base(np.ones(parts.n_outputs), mean)
        mean[design.bias] = 1
        inverse = 1 / (variance + self.prior.precision + 1e-3 * self.importance.mean())
        lever = mean * inverse
        damping = 1 / (1 / mass + np.bincount(labels, mean * lever, len(mass)))

        def apply(vector: Array) -> Array:
            result = np.empty_like(vector)
            pull = np.zeros((len(mass), 4))
            _sherman_morrison(vector, inverse, lever, labels, damping, pull, result)
            return result

        return apply

    def base_scores(self, weights: Array) -> Array:
        """The part of the scores that all examples share."""
        design = self.design
        scores = np.zeros((1, design.parts.n_outputs))
        gather(design.base, 0, design.layout, weights, scores)
        (scores,) = design.parts.to_labels(scores)
        return scores + weights[design.bias] if design.has_bias else scores

    def _add_base(self, amounts: Array, totals: Array) -> None:
        scatter(self.design.base, 0, self.design.layout, amounts[np.newaxis], totals)

    def _penalty(self, weights: Array, gradient: Array) -> float:
        penalty = _gaussian(weights, self.prior.centre, self.prior.precision, gradient)
        if self.prior.l1 is not None:
            penalty += float((self.prior.l1 * np.abs(weights)).sum())
        return penalty

    def _sweep(
        self, weights: Array, factors: list[Rows], residuals: bool
    ) -> tuple[float, Array, list[Array]]:
        """The loss, its derivatives D summed by label, and `factor.T @ D` for each factor."""
        work = partial(self._sweep_shard, weights, self.base_scores(weights), factors, residuals)
        (loss, label_totals, products), *others = run_all(work, list(self._shards()))
        for other_loss, other_totals, other_products in others:
            loss += other_loss
            label_totals += other_totals
            for product, other in zip(products, other_products):
                product += other
        return loss, label_totals, products

    def _shards(self) -> Iterator[range]:
        rows, n_labels = self.design.rows, self.design.n_labels
        work = len(rows.columns) * n_labels
        count = (
            1
            if work < 300_000
            else 2
            if len(rows.columns) < 20 * len(self.prior.centre) + 2e6
            else 4
        )
        for shard in range(count):
            start, stop = rows.size * shard // count, rows.size * (shard + 1) // count
            yield range(start, stop, max(1, _BLOCK_SCORES // n_labels))

    def _sweep_shard(
        self, weights: Array, base: Array, factors: list[Rows], residuals: bool, shard: range
    ) -> tuple[float, Array, list[Array]]:
        design, kernels = self.design, contrast if self.design.is_contrast else sparse
        loss, label_totals = 0.0, np.zeros(design.n_labels)
        products = [np.zeros(len(weights)) for _ in factors]
        for first in shard:
            block = slice(first, min(first + shard.step, shard.stop))
            scores = np.zeros((block.stop - first, design.parts.n_outputs))
            kernels.gather(design.rows, first, design.layout, weights, scores)
            scores = design.parts.to_labels(scores)
            loss += softmax_rows(
                scores, base, design.targets[block], self.importance[block], residuals, label_totals
            )
            derivatives = design.parts.to_outputs(scores)
            for factor, product in zip(factors, products):
                kernels.scatter(factor, first, design.layout, derivatives, product)
        return loss, label_totals, products


@kernel
def _gaussian(weights: Array, centre: Array, precision: Array, gradient: Array) -> float:
    """Return the Gaussian penalty, and add its gradient."""
    penalty = 0.0
    for place in range(len(weights)):
        distance = weights[place] - centre[place]
        gradient[place] += precision[place] * distance
        penalty += precision[place] * distance * distance
    return penalty / 2


@kernel
def _sherman_morrison(
    vector: Array,
    inverse: Array,
    lever: Array,
    labels: Array,
    damping: Array,
    pull: Array,
    result: Array,
) -> None:
    for place in range(len(vector)):  # four sums for each label, so that none waits for the last
        pull[labels[place], place & 3] += lever[place] * vector[place]
    for label in range(len(pull)):
        sums = pull[label]
        sums[0] = damping[label] * (sums[0] + sums[1] + sums[2] + sums[3])
    for place in range(len(vector)):
        result[place] = inverse[place] * vector[place] - lever[place] * pull[labels[place], 0]
