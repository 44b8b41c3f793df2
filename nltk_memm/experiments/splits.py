"""Seeded ways to part examples into training and test."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..kernels import Array
from ..tables import quantity
from .checks import whole_number

_MAX_COUNT = 1000
_USUAL_TEST_SIZE = 500  # as in the published results that docs/experiment-results.md repeats


class Split(NamedTuple):
    """The numbers of the examples in each part, in random order."""

    train: Array
    test: Array

    @property
    def test_ratio(self) -> float:
        return len(self.test) / len(self.train)


@dataclass(frozen=True)
class RandomSplits:
    """`count` shuffles, each of which holds out `test_size` examples.

    By default that is 500, or a quarter of the examples if that is fewer.
    """

    count: int = 5
    test_size: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("the number of splits", self.count, 1, _MAX_COUNT)
        if self.test_size is not None:
            whole_number("the test size", self.test_size, 1)
        whole_number("the seed", self.seed)

    def of(self, n_examples: int) -> list[Split]:
        """The splits of so many examples."""
        size = self.test_size or min(max(n_examples // 4, 1), _USUAL_TEST_SIZE)
        if size >= n_examples:
            raise ValueError(f"a test size of {size} leaves none of {n_examples} to train")
        random = np.random.default_rng(self.seed)
        orders = (random.permutation(n_examples) for _ in range(self.count))
        return [Split(order[size:], order[:size]) for order in orders]

    def __str__(self) -> str:
        splits = quantity(self.count, "split")
        size = self.test_size or f"a quarter (at most {_USUAL_TEST_SIZE})"
        return f"{splits} with {size} held out, seed {self.seed}"


@dataclass(frozen=True)
class Folds:
    """Cross-validation: after one shuffle, each of `count` parts is held out in turn."""

    count: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("the number of folds", self.count, 2, _MAX_COUNT)
        whole_number("the seed", self.seed)

    def of(self, n_examples: int) -> list[Split]:
        """The splits of so many examples."""
        if self.count > n_examples:
            raise ValueError(f"cannot make {self.count} folds of {quantity(n_examples, 'example')}")
        order = np.random.default_rng(self.seed).permutation(n_examples)
        folds = np.arange(n_examples) % self.count
        return [Split(order[folds != fold], order[folds == fold]) for fold in range(self.count)]

    def __str__(self) -> str:
        return f"{self.count} folds, seed {self.seed}"


Splits = RandomSplits | Folds


def choose_splits(
    splits: Splits | int | None,
    folds: int | None,
    test_size: int | None,
    seed: int | None,
    usual: Splits | None = None,
) -> Splits:
    """What an experiment's keywords ask for. `usual` stands in if they name no kind of split."""
    if folds is not None:
        if splits is not None or test_size is not None:
            raise ValueError("folds goes with neither splits nor test_size")
        splits = Folds(folds)
    elif splits is None:
        splits = usual if usual and test_size is None else RandomSplits()
    elif not isinstance(splits, Splits):
        splits = RandomSplits(splits)
    if test_size is not None:
        if isinstance(splits, Folds):
            raise ValueError("folds have no test_size")
        splits = replace(splits, test_size=test_size)
    return splits if seed is None else replace(splits, seed=seed)
