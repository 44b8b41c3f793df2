"""Running the cells of an experiment through joblib."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from joblib import Parallel, delayed
from tqdm import tqdm

Setting = dict[str, Any]


class Cell(NamedTuple):
    """One setting on one split. `measure` holds all it needs, so it can run on any machine."""

    setting: Setting
    measure: Callable[[], Mapping[str, float]]


def run_cells(
    cells: Iterable[Cell], total: int, axis: str, jobs: int | None
) -> Iterator[tuple[Setting, float]]:
    """Each score with its setting, which has the score's name under `axis`, in the cells' order.

    Cells are taken only as workers come free, so a generator of them keeps memory low.
    """
    outcomes = Parallel(jobs, return_as="generator")(map(delayed(_run), cells))
    for setting, scores in tqdm(outcomes, total=total, unit=" cells", leave=False, disable=None):
        for name, score in scores.items():
            yield {**setting, axis: name}, float(score)


def _run(cell: Cell) -> tuple[Setting, Mapping[str, float]]:
    return cell.setting, cell.measure()
