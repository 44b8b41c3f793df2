"""An estimate of the Hessian that is cheap to invert: the solvers' preconditioner.

With examples weighted by P(1 - P), the Hessian for one output's weights is

    covariance + diag(precision) + mass * mean mean'

where mass is the sum of those weights. Outputs are taken to be independent, and so are sparse
features. For the dense block, see `whitening`.
Inverting the last term by Sherman-Morrison centres the features without making them dense.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..kernels import Array, kernel
from . import whitening
from .objective import Batch, Objective
from .sparse import scatter

Preconditioner = Callable[[Array], Array]

LEAST_PRECISION = 1e-3  # for an example of weight 1. With no prior, steps must still be finite


def preconditioner(objective: Objective, weights: Array, is_slow: bool) -> Preconditioner:
    """Multiplication by the inverse of the estimate at `weights`. A slow descent gets more care."""
    data, parts, precision = objective.data, objective.data.parts, objective.prior.precision
    mass, sums, squares, by_example = _moments(objective, weights)
    owners = np.arange(parts.n_labels if data.has_bias else 0, dtype=np.uint32)
    if parts.are_shared:  # then a bias belongs to no output, and stands alone
        mass = np.append(parts.to_outputs(mass[np.newaxis]), mass)
        owners += parts.n_outputs
    owners = np.append(data.layout.outputs, owners)
    mass += 1e-9
    mean = sums / mass[owners]
    variance = np.maximum(squares - sums * mean, 0)
    scatter(data.base, 0, data.layout, np.ones((1, parts.n_outputs)), mean)
    mean[data.bias] = 1
    inverse = 1 / (variance + precision + LEAST_PRECISION * objective.example_weights.mean())
    inverse[data.dense_places] = 0
    lever, inverses = mean * inverse, []
    if whitening.is_exact(data, is_slow):
        inverses = [whitening.exact_inverse(objective, weights, by_example)]
        if not len(data.rows.columns):  # then the bias has no sparse features to centre
            inverse[data.bias] = lever[data.bias] = 0
    elif data.dense.size:
        inverses = list(whitening.inverse_covariances(objective, weights, by_example))
        for block in inverses:
            block.add_product(mean, lever)
    damping = 1 / (1 / mass + np.bincount(owners, mean * lever, len(mass)))

    def apply(vector: Array) -> Array:
        result = np.empty_like(vector)
        pull = np.zeros((len(mass), 4))
        _sherman_morrison(vector, inverse, lever, owners, damping, pull, result)
        for block in inverses:
            block.add_product(vector, result)
        return result

    return apply


def least_curvature(objective: Objective) -> Array:
    """[parameter]: a curvature that the objective has, however correlated the features are.

    That is the prior's precision. The dense block's correlations are known to the preconditioner,
    so here it need only be told from a feature whose curvature is all one outlier's.
    """
    data, example_weights = objective.data, objective.example_weights
    least = objective.prior.precision + LEAST_PRECISION * example_weights.mean()
    least[data.dense_places] += 1e-4 * example_weights.sum()
    least[data.bias] += 1e-4 * example_weights.sum()
    return least


def _moments(objective: Objective, weights: Array) -> tuple[Array, Array, Array, Array]:
    """With h = c P (1 - P): its sum [label], X' h and X^2' h [parameter], and h itself.

    The last is [example, output], and is only kept if there is a dense block.
    """
    data, rows = objective.data, objective.data.rows
    squared = rows._replace(values=rows.values**2)
    by_example = np.empty((rows.size if data.dense.size else 0, data.parts.n_outputs))

    def add_up(batches: Iterator[Batch]) -> Array:
        moments: Array = np.zeros((2, len(weights)), objective.dtype)
        sums, squares = moments
        for examples, _, curvatures in batches:
            data.scatter(rows, examples, curvatures, sums)
            if len(rows.values):
                data.scatter(squared, examples, curvatures, squares)
            if data.dense.size:
                sums[data.dense_places] += data.dense_product(examples, curvatures)
                by_example[examples] = curvatures
        return moments

    mass, by_shard = objective.sweep(weights, add_up, curvature=True)
    sums, squares = sum(by_shard[1:], by_shard[0]).astype(float, copy=False)
    return mass, sums, squares if len(rows.values) else sums, by_example


@kernel
def _sherman_morrison(
    vector: Array,
    inverse: Array,
    lever: Array,
    owners: Array,
    damping: Array,
    pull: Array,
    result: Array,
) -> None:
    """For each output's parameters, result = inverse * vector - lever * damping * lever @ vector.

    `owners` [parameter] gives the output. `damping` is [output], and `pull` [output, 4] is zero.
    """
    for place in range(len(vector)):  # four sums for each output, so that none waits for the last
        pull[owners[place], place & 3] += lever[place] * vector[place]
    for output in range(len(pull)):
        sums = pull[output]
        sums[0] = damping[output] * (sums[0] + sums[1] + sums[2] + sums[3])
    for place in range(len(vector)):
        result[place] = inverse[place] * vector[place] - lever[place] * pull[owners[place], 0]
