"""Running the cells of an experiment through joblib."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..linear import all_or_nothing
from ..processes import in_processes
from ..progress import progress_bar
from .outcomes import Outcome

Setting = dict[str, Any]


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
