"""The Hessian of the dense block, inverted, so that correlated magnitudes cost few steps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..kernels import Array
from .objective import Objective
from .training_set import TrainingSet

MOST_EXACT = 250  # parameters: the exact Hessian of more would cost more steps than it saves
_MOST_IF_SLOW = 1200  # but where steps have proved many, it pays up to here
_WIDEST = 1024  # features: inverting a covariance takes cubic time, so wider ones are split
_ROWS_PER_COLUMN = 16  # a covariance from so many examples is right to a factor of about 1.6
_NEAR_ZERO = 1e-3  # in standard units. Without a margin, steps would only creep towards zero
_FEWEST_ROWS = 1000  # so that a narrow block is not judged by a handful of examples


class Inverse(NamedTuple):
    """F' F is the inverse Hessian of the parameters in each column of `places`."""

    places: Array
    factor: Array  # F

    def add_product(self, vector: Array, result: Array) -> None:
        result[self.places] += self.factor.T @ (self.factor @ vector[self.places])


def is_exact(data: TrainingSet, is_slow: bool) -> bool:
    """Whether `exact_inverse` is affordable, and is better than one covariance."""
    is_plain = not (data.is_contrast or data.parts.are_shared)
    return is_plain and 0 < data.dense_places.size <= (_MOST_IF_SLOW if is_slow else MOST_EXACT)


def exact_inverse(objective: Objective, weights: Array, curvatures: Array) -> Inverse:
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
    scores += objective.base_scores(weights)
    chances = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    block *= np.sqrt(objective.example_weights[drawn] * factors)[:, np.newaxis]
    joint = (chances[:, :, np.newaxis] * block[:, np.newaxis]).reshape(len(block), places.size)
    hessian, width = -(joint.T @ joint), len(places)
    for label, chance in enumerate(chances.T):  # apart, as p - p^2 would lose an outlier's digits
        own = slice(label * width, (label + 1) * width)
        hessian[own, own] = block.T * (chance * (1 - chance)) @ block
    places = places.T.ravel()
    diagonal = objective.prior.precision[places] + _ridge(data, hessian, curvatures.sum())
    _uncouple(hessian, objective, weights, places[:, np.newaxis])
    return Inverse(places, _inverse_factor(hessian, diagonal))


def inverse_covariances(
    objective: Objective, weights: Array, curvatures: Array
) -> Iterator[Inverse]:
    """For the block's weights, with each output's mean taken out.

    Outputs share one covariance, and those of a like mass share its inverse.
    """
    data, precision = objective.data, objective.prior.precision
    curvatures = curvatures[:, data.dense_outputs]
    drawn, factors = _draw(data, curvatures, data.dense.shape[1])
    curvatures = curvatures[drawn] * factors[:, np.newaxis]
    mass = curvatures.sum(axis=0) + 1e-9
    ranks = np.round(np.log(mass.max() / mass) / np.log(4)).clip(max=8)
    width = min(_WIDEST, max(len(drawn), 128))  # few examples cannot pay for more
    for first in range(0, data.dense.shape[1], width):
        block = data.dense[drawn, first : first + width].astype(float, copy=False)
        places = data.dense_places[first : first + width]
        means = block.T @ curvatures / np.sqrt(mass)
        block *= np.sqrt(curvatures.sum(axis=1, keepdims=True))
        covariance = block.T @ block
        ridge = _ridge(data, covariance, mass.sum())
        covariance -= means @ means.T
        _uncouple(covariance, objective, weights, places)
        for rank in np.unique(ranks):
            alike = ranks == rank
            share = mass[alike].mean() / mass.sum()
            factor = _inverse_factor(covariance, ridge + precision[places].mean(axis=1) / share)
            yield Inverse(places[:, alike], factor / np.sqrt(share))


def _uncouple(hessian: Array, objective: Objective, weights: Array, places: Array) -> None:
    """Other steps must not count on one from a weight that L1 holds at zero (Bertsekas, 1982).

    `places` [row, output] are the parameters that each row of the `hessian` stands for.
    """
    if (l1 := objective.prior.l1) is None:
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
    size = np.sqrt(np.abs(hessian.diagonal()))
    try:  # SciPy has a quicker triangular inverse, but its BLAS threads would fight NumPy's
        return np.linalg.inv(np.linalg.cholesky(hessian / size / size[:, np.newaxis])) / size
    except np.linalg.LinAlgError:  # a poor preconditioner only costs steps
        return np.diag(1 / size)
