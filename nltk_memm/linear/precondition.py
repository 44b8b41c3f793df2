"""An estimate of the Hessian that is cheap to invert: the solvers' preconditioner.

With examples weighted by their curvature c P (1 - P), the Hessian for one output's weights is

    A + mass * mean mean',  where A = covariance + diag(precision)

and mass is the sum of the curvatures. Outputs are taken to be independent, and so are sparse
features. The dense block has its whole covariance, so correlated magnitudes cost few steps.
Inverting the last term by Sherman-Morrison centres the features without making them dense.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..kernels import Array, kernel
from ..threads import run_all
from .objective import Objective, TrainingSet, summed
from .sparse import scatter

_LEAST_PRECISION = 1e-3  # for an example of weight 1. With no prior, steps must still be finite
_MOST_EXACT = 250  # parameters: the exact Hessian of more would cost more steps than it saves
_MOST_IF_SLOW = 1200  # but where steps have proved many, it pays up to here
_WIDEST = 1024  # features: inverting a covariance takes cubic time, so wider ones are split
_ROWS_PER_COLUMN = 16  # a covariance from so many examples is right to a factor of about 1.6
_NEAR_ZERO = 1e-3  # in standard units. Without a margin, steps would only creep towards zero
_FEWEST_ROWS = 1000  # so that a narrow block is not judged by a handful of examples

Preconditioner = Callable[[Array], Array]  # multiplies by about the inverse of the Hessian


def preconditioner(objective: Objective, weights: Array, is_slow: bool) -> Preconditioner:
    """Multiplication by the inverse of the estimate at `weights`. A slow descent gets more care."""
    data, parts, precision = objective.data, objective.data.parts, objective.precision
    mass, sums, squares, by_example = _moments(objective, weights)
    owners = np.arange(parts.n_labels if data.has_bias else 0, dtype=np.uint32)
    if parts.are_shared:  # then a bias belongs to no output, and stands alone
        mass = np.append(parts.to_outputs(mass[np.newaxis]), mass)
        owners += parts.n_outputs
    owners = np.concatenate([data.layout.outputs, owners])
    mass += 1e-9
    mean = sums / mass.take(owners)
    variance = np.maximum(squares - sums * mean, 0)
    if len(data.base.columns):
        scatter(data.base, 0, data.layout, np.ones((1, parts.n_outputs)), mean)
    mean[data.bias] = 1
    inverse = 1 / (variance + precision + _LEAST_PRECISION * objective.mean_weight)
    inverse[data.dense_places] = 0
    solved_mean = mean * inverse
    blocks = []
    if _needs_exact(objective, is_slow):
        blocks = [_exact_inverse(objective, weights, by_example)]
        if not len(data.rows.columns):  # then the bias has no sparse features to centre
            inverse[data.bias] = solved_mean[data.bias] = 0
    elif data.dense.size:
        blocks = list(_inverse_covariances(objective, weights, by_example))
        for block in blocks:
            block.add_product(mean, solved_mean)
    factors = 1 / (1 / mass + np.bincount(owners, mean * solved_mean, len(mass)))

    def apply(vector: Array) -> Array:
        result = np.empty_like(vector)
        products = np.zeros((len(mass), 4))
        _sherman_morrison(vector, inverse, solved_mean, owners, factors, products, result)
        for block in blocks:
            block.add_product(vector, result)
        return data.tied(result)

    return apply


def least_curvature(objective: Objective) -> Array:
    """[parameter]: a curvature that the objective has, however correlated the features are.

    That is the prior's precision. The dense block's correlations are known to the preconditioner,
    so here it need only be told from a feature whose curvature is all one outlier's.
    """
    data, floor = objective.data, 1e-4 * objective.example_weights.sum()
    least = objective.precision + _LEAST_PRECISION * objective.mean_weight
    least[data.dense_places] += floor
    least[data.bias] += floor
    return least


def _moments(objective: Objective, weights: Array) -> tuple[Array, Array, Array, Array]:
    """With h = c P (1 - P): its sum [label], X' h and X^2' h [parameter], and h itself.

    The last is [example, output], and is only kept if there is a dense block.
    """
    data, rows = objective.data, objective.data.rows
    base, dense_weights = data.base_scores(weights), data.dense_weights(weights)
    sparse_weights: Array = weights.astype(objective.dtype, copy=False)
    squared = rows._replace(values=rows.values**2)
    by_example = np.empty((rows.size if data.dense.size else 0, data.parts.n_outputs))

    def of_shard(shard: list[slice]) -> tuple[Array, Array]:
        mass = np.zeros(data.n_labels)
        moments: Array = np.zeros((2, len(weights)), objective.dtype)
        sums, squares = moments
        for batch in shard:
            scores = data.scores(batch, sparse_weights, dense_weights)
            _, curvatures = objective.log_loss(batch, scores, base, mass, order=2)
            if len(rows.columns):
                data.scatter(rows, batch, curvatures, sums)
            if len(rows.values):
                data.scatter(squared, batch, curvatures, squares)
            if data.dense.size:
                sums[data.dense_places] += data.dense_product(batch, curvatures)
                by_example[batch] = curvatures
        return mass, moments

    mass, moments = summed(run_all(of_shard, data.shards))
    sums, squares = moments.astype(float, copy=False)
    return mass, sums, squares if len(rows.values) else sums, by_example


@kernel
def _sherman_morrison(
    vector: Array,
    inverse: Array,
    solved_mean: Array,
    owners: Array,
    factors: Array,
    products: Array,
    result: Array,
) -> None:
    """For each output's parameters, result = inverse * vector - u * factor * (u @ vector).

    u is the `solved_mean`, A^-1 mean. `owners` [parameter] gives the output. `factors` is [output],
    and `products` [output, 4] is zero.
    """
    for place in range(len(vector)):  # four sums for each output, so that none waits for the last
        products[owners[place], place & 3] += solved_mean[place] * vector[place]
    for output in range(len(products)):
        sums = products[output]
        sums[0] = factors[output] * (sums[0] + sums[1] + sums[2] + sums[3])
    for place in range(len(vector)):
        correction = solved_mean[place] * products[owners[place], 0]
        result[place] = inverse[place] * vector[place] - correction


class _Inverse(NamedTuple):
    """F' F is the inverse Hessian of the parameters in each column of `places`."""

    places: Array
    factor: Array  # F

    def add_product(self, vector: Array, result: Array) -> None:
        result[self.places] += self.factor.T @ (self.factor @ vector[self.places])


def _needs_exact(objective: Objective, is_slow: bool) -> bool:
    """Whether to pay for `_exact_inverse`. An L1 penalty's zeros differ from label to label."""
    places = objective.data.dense_places
    if not places.size or places.shape[1] == 1 or objective.data.parts.are_shared:
        return False
    if is_slow:
        return places.size <= _MOST_IF_SLOW
    return objective.l1 is not None and places.size <= _MOST_EXACT


def _exact_inverse(objective: Objective, weights: Array, curvatures: Array) -> _Inverse:
    """For the block's weights and any bias: H = sum_i c_i (diag(p_i) - p_i p_i') ⊗ x_i x_i'.

    An outlier ties the weights of two labels together and leaves the others free, which no
    estimate that takes the labels one by one can follow.
    """
    data = objective.data
    drawn, factors = _draw(data, curvatures, data.dense_places.size)
    block, places = data.dense[drawn].astype(float), data.dense_places
    if data.has_bias:
        block = np.column_stack([block, np.ones(len(block))])
        places = np.vstack([places, np.arange(data.bias.start, len(weights))])
    scores = np.concatenate([scores for _, scores in data.all_scores(weights)])[drawn]
    scores += data.base_scores(weights)
    chances = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    block *= np.sqrt(objective.example_weights[drawn] * factors)[:, np.newaxis]
    joint = (chances[:, :, np.newaxis] * block[:, np.newaxis]).reshape(len(block), places.size)
    hessian, width = -(joint.T @ joint), len(places)
    for label, chance in enumerate(chances.T):  # apart, as p - p^2 would lose an outlier's digits
        own = slice(label * width, (label + 1) * width)
        hessian[own, own] = block.T * (chance * (1 - chance)) @ block
    places = places.T.ravel()
    diagonal = objective.precision[places] + _ridge(data, hessian, curvatures.sum())
    _uncouple(hessian, objective, weights, places[:, np.newaxis])
    return _Inverse(places, _inverse_factor(hessian, diagonal))


def _inverse_covariances(
    objective: Objective, weights: Array, curvatures: Array
) -> Iterator[_Inverse]:
    """For the block's weights, with each output's mean taken out.

    Outputs share one covariance, and those of a like mass share its inverse.
    """
    data, precision = objective.data, objective.precision
    curvatures = curvatures[:, data.dense_outputs]
    drawn, factors = _draw(data, curvatures, data.dense.shape[1])
    curvatures = curvatures.take(drawn, axis=0) * factors[:, np.newaxis]
    mass = np.einsum("ij->j", curvatures) + 1e-9
    total, roots = mass.sum(), np.sqrt(np.einsum("ij->i", curvatures))[:, np.newaxis]
    width = min(_WIDEST, max(len(drawn), 128))  # few examples cannot pay for more
    for first in range(0, data.dense.shape[1], width):
        block = data.dense[drawn, first : first + width].astype(float, copy=False)
        places = data.dense_places[first : first + width]
        means = block.T @ curvatures / np.sqrt(mass)
        block *= roots
        covariance = block.T @ block
        ridge = _ridge(data, covariance, total)
        covariance -= means @ means.T
        _uncouple(covariance, objective, weights, places)
        mean_precision = precision[places].sum(axis=1) / len(mass)
        for outputs, share in _alike(mass.tolist()):
            factor = _inverse_factor(covariance, ridge + mean_precision / share)
            yield _Inverse(places.take(outputs, axis=1), factor / math.sqrt(share))


def _alike(mass: list[float]) -> Iterator[tuple[list[int], float]]:
    """Groups of outputs within a factor of 4 in `mass`, each with its members' mean share of it."""
    groups, most, total = defaultdict(list), max(mass), sum(mass)
    for output, own in enumerate(mass):
        groups[min(round(math.log(most / own, 4)), 8)].append(output)
    for outputs in groups.values():
        yield outputs, sum(mass[output] for output in outputs) / len(outputs) / total


def _uncouple(hessian: Array, objective: Objective, weights: Array, places: Array) -> None:
    """Other steps must not count on one from a weight that L1 holds at zero (Bertsekas, 1982).

    `places` [row, output] are the parameters that each row of the `hessian` stands for.
    """
    if (l1 := objective.l1) is None:
        return
    held = ((abs(weights[places]) < _NEAR_ZERO) & (l1[places] > 0)).any(axis=1)
    diagonal = hessian.diagonal().copy()
    hessian[held] = hessian[:, held] = 0
    np.fill_diagonal(hessian, diagonal)


def _draw(data: TrainingSet, curvatures: Array, n_columns: int) -> tuple[Array, Array]:
    """A sample of the examples, drawn by their share of the Hessian, and what each stands for."""
    n_examples, width = data.dense.shape
    size = max(_ROWS_PER_COLUMN * n_columns, _FEWEST_ROWS)
    if n_examples <= size:
        return np.arange(n_examples), np.ones(n_examples)
    totals = curvatures.sum(axis=1) + 1e-300
    shares = totals / totals.sum()
    # Up to a constant, this is an example's leverage: an outlier is always drawn.
    chances = np.minimum(size * shares * np.maximum(data.dense_norms / width, 1 / 2), 1)
    drawn = np.flatnonzero(np.random.default_rng(0).random(n_examples) < chances)
    return drawn, 1 / chances[drawn]


def _ridge(data: TrainingSet, hessian: Array, mass: float) -> Array:
    """Just above the rounding errors, which would make it singular where a feature is redundant."""
    noise = 1e3 * np.finfo(float).eps + np.finfo(data.dense.dtype).eps
    return noise * hessian.diagonal() + 1e-12 * (mass + 1e-9)


def _inverse_factor(matrix: Array, diagonal: Array) -> Array:
    """The triangular F for which F' F is the inverse of matrix + diag(diagonal)."""
    hessian = matrix + np.diag(diagonal)
    lower, failure = lapack.dpotrf(hessian, lower=True)
    if failure:  # a poor preconditioner only costs steps
        return np.diag(np.abs(hessian.diagonal()) ** -0.5)
    return lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]
