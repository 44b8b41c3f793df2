"""An estimate of the Hessian that is cheap to invert: the solvers' preconditioner.

With examples weighted by P(1 - P), the Hessian for one output's weights is

    covariance + diag(precision) + mass * mean mean'

where mass is the sum of those weights. Outputs are taken to be independent, and so are sparse
features. The dense block keeps its whole covariance, so correlated magnitudes cost few steps.
Inverting the last term by Sherman-Morrison centres the features without making them dense.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import lapack

from ..compiled import Array, kernel
from .design import Design
from .objective import Batch, Objective
from .sparse import scatter

Preconditioner = Callable[[Array], Array]

LEAST_PRECISION = 1e-3  # for each unit of importance. With no prior, steps must still be finite
_ROWS_PER_COLUMN = 16  # a covariance from so many examples is right to a factor of about 1.6
_FEWEST_ROWS = 1000
_WIDEST_BLOCK = 1024  # features: inverting a covariance takes cubic time, so wider ones are split


def preconditioner(objective: Objective, weights: Array) -> Preconditioner:
    """Multiplication by the inverse of the estimate at `weights`."""
    design, parts, precision = objective.design, objective.design.parts, objective.prior.precision
    mass, sums, squares, by_example = _moments(objective, weights)
    owners = np.arange(parts.n_labels if design.has_bias else 0, dtype=np.uint32)
    if parts.are_shared:  # then a bias belongs to no output, and stands alone
        mass = np.append(parts.to_outputs(mass[np.newaxis]), mass)
        owners += parts.n_outputs
    owners = np.append(design.layout.outputs, owners)
    mass += 1e-9
    mean = sums / mass[owners]
    variance = np.maximum(squares - sums * mean, 0)
    scatter(design.base, 0, design.layout, np.ones((1, parts.n_outputs)), mean)
    mean[design.bias] = 1
    inverse = 1 / (variance + precision + LEAST_PRECISION * objective.importance.mean())
    inverse[design.dense_places] = 0
    blocks = list(_invert_covariances(design, by_example, precision))
    lever = mean * inverse
    _add_solutions(blocks, mean, lever)
    damping = 1 / (1 / mass + np.bincount(owners, mean * lever, len(mass)))

    def apply(vector: Array) -> Array:
        result = np.empty_like(vector)
        pull = np.zeros((len(mass), 4))
        _sherman_morrison(vector, inverse, lever, owners, damping, pull, result)
        _add_solutions(blocks, vector, result)
        return result

    return apply


def least_curvature(objective: Objective) -> Array:
    """[parameter]: a curvature that the objective has, however correlated the features are.

    That is the prior's precision. The dense block's correlations are known to the preconditioner,
    so here it need only be told from a feature whose curvature is all one outlier's.
    """
    design, importance = objective.design, objective.importance
    least = objective.prior.precision + LEAST_PRECISION * importance.mean()
    least[design.dense_places] += 1e-4 * importance.sum()
    least[design.bias] += 1e-4 * importance.sum()
    return least


def _moments(objective: Objective, weights: Array) -> tuple[Array, Array, Array, Array]:
    """With h = c P (1 - P): its sum [label], X' h and X^2' h [parameter], and h itself.

    The last is [example, output], and is only kept if there is a dense block.
    """
    design, rows = objective.design, objective.design.rows
    squared = rows._replace(values=rows.values**2)
    by_example = np.empty((rows.size if design.dense.size else 0, design.parts.n_outputs))

    def add_up(batches: Iterator[Batch]) -> Array:
        sums, squares = moments = np.zeros((2, len(weights)))
        for examples, _, curvatures in batches:
            design.scatter(rows, examples, curvatures, sums)
            if len(rows.values):
                design.scatter(squared, examples, curvatures, squares)
            if design.dense.size:
                sums[design.dense_places] += design.dense_product(examples, curvatures)
                by_example[examples] = curvatures
        return moments

    mass, by_shard = objective.sweep(weights, add_up, curvature=True)
    sums, squares = sum(by_shard[1:], by_shard[0])
    return mass, sums, squares if len(rows.values) else sums, by_example


def _invert_covariances(
    design: Design, curvatures: Array, precision: Array
) -> Iterator[tuple[Array, Array]]:
    """For the dense block, yield places [feature, output] and the inverse for their features.

    Outputs share one covariance, and those of a like mass share its inverse.
    """
    if not design.dense.size:
        return
    sample, curvatures = _sample(design, curvatures[:, design.dense_outputs])
    mass = curvatures.sum(axis=0) + 1e-9
    sizes = np.round(np.log(mass.max() / mass) / np.log(4)).clip(max=8)
    width = min(_WIDEST_BLOCK, max(len(sample), 128))  # few examples cannot pay for more
    for first in range(0, sample.shape[1], width):
        features = slice(first, first + width)
        block, places = sample[:, features], design.dense_places[features]
        weighted = block * np.sqrt(curvatures.sum(axis=1, keepdims=True))
        means = block.T @ curvatures / np.sqrt(mass)
        covariance = weighted.T @ weighted
        # Rounding must not make it singular, where features are sums of others.
        ridge = 1e3 * np.finfo(float).eps + np.finfo(design.dense.dtype).eps
        floor = ridge * covariance.diagonal() + 1e-12 * mass.sum()
        covariance -= means @ means.T
        for size in np.unique(sizes):
            alike = sizes == size
            hessian = covariance.copy()
            share = mass[alike].mean() / mass.sum()
            hessian.flat[:: len(block.T) + 1] += floor + precision[places].mean(axis=1) / share
            yield places[:, alike], _inverse_factor(hessian) / np.sqrt(share)


def _sample(design: Design, curvatures: Array) -> tuple[Array, Array]:
    """Rows of the dense block, drawn by their share of the covariance, and their new weights."""
    size = max(_ROWS_PER_COLUMN * design.dense.shape[1], _FEWEST_ROWS)
    if len(curvatures) <= size:
        return design.dense.astype(float, copy=False), curvatures
    totals = curvatures.sum(axis=1) + 1e-300
    leverage = totals * design.dense_norms
    chance = np.minimum(size / 2 * (totals / totals.sum() + leverage / leverage.sum()), 1)
    # A row far from the others may be all there is of its direction, however large another is.
    chance[leverage > 10 * totals.mean() * design.dense.shape[1]] = 1
    drawn = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
    sample = design.dense[drawn].astype(float, copy=False)
    return sample, curvatures[drawn] / chance[drawn, np.newaxis]


def _inverse_factor(hessian: Array) -> Array:
    """The triangular F for which F' F is the inverse."""
    factor, failed = lapack.dpotrf(hessian, lower=True)
    if failed:  # a poor preconditioner only costs steps
        return np.diag(np.abs(hessian.diagonal()) ** -0.5)
    return lapack.dtrtri(factor, lower=True)[0]


def _add_solutions(blocks: list[tuple[Array, Array]], vector: Array, result: Array) -> None:
    for places, factor in blocks:
        result[places] += factor.T @ (factor @ vector[places])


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
