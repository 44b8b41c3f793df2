"""Running each model on each split, what it said there, and whether it really beats another."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, variance
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtr, stdtr

from ..kernels import Array
from ..linear import all_or_nothing
from ..processes import in_processes
from ..progress import progress_bar

Setting = dict[str, Any]

_SIGNIFICANCE = 0.05


class Outcome(NamedTuple):
    """One model's answers on one split."""

    examples: Array  # their numbers in the whole data
    gold: Sequence[Any]
    given: Sequence[Any]
    test_ratio: float  # the size of the test part over that of the training part

    @property
    def are_right(self) -> Array:
        return np.array([gold == given for gold, given in zip(self.gold, self.given)])

    @property
    def accuracy(self) -> float:
        return float(self.are_right.mean())


class Cell(NamedTuple):
    """One model on one split. `measure` holds all it needs, so it can run on any machine."""

    setting: Setting
    measure: Callable[[], Sequence[tuple[Setting, Outcome]]]  # each adds to the cell's setting


def run_cells(
    cells: Iterable[Cell], total: int, jobs: int | None
) -> Iterator[tuple[Setting, Outcome]]:
    """Each outcome with its whole setting, in the cells' order.

    Cells are taken only as workers come free, so a generator of them keeps memory low.
    """
    finished = in_processes(_run, cells, jobs, is_stream=False)
    for outcomes in progress_bar(finished, unit="cells", total=total):
        yield from outcomes


@all_or_nothing()
def _run(cell: Cell) -> list[tuple[Setting, Outcome]]:
    return [(cell.setting | setting, outcome) for setting, outcome in cell.measure()]


class Difference(NamedTuple):
    """How much more accurate one model is than another, and how likely so wide a gap is by luck."""

    mean: float
    p_value: float

    @property
    def is_significant(self) -> bool:
        """Whether the p-value is under 0.05."""
        return self.p_value < _SIGNIFICANCE


def difference(first: Sequence[Outcome], second: Sequence[Outcome]) -> Difference:
    """Compare two models' outcomes on the same splits, by the more cautious of two paired tests."""
    if not all(np.array_equal(a.examples, b.examples) for a, b in zip(first, second)):
        raise ValueError("these settings were not tested on the same examples")
    gains = [a.are_right.astype(int) - b.are_right for a, b in zip(first, second)]
    examples = np.concatenate([outcome.examples for outcome in first])
    by_example = np.bincount(examples, np.concatenate(gains))
    by_split = [float(gain.mean()) for gain in gains]
    p_value = max(_sign_test(by_example), _corrected_t_test(by_split, first[0].test_ratio))
    return Difference(fmean(by_split), p_value)


def _sign_test(gains: Array) -> float:
    """McNemar's exact test, in which an example counts once however often it was held out."""
    wins, losses = np.count_nonzero(gains > 0), np.count_nonzero(gains < 0)
    return min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)


def _corrected_t_test(gains: list[float], test_ratio: float) -> float:
    """Nadeau and Bengio's (2003), which widens the error because training parts overlap."""
    if len(gains) < 2 or not variance(gains):
        return 0.0  # there is no spread to judge by, so the other test decides
    error = math.sqrt(variance(gains) * (1 / len(gains) + test_ratio))
    return 2 * float(stdtr(len(gains) - 1, -abs(fmean(gains)) / error))
