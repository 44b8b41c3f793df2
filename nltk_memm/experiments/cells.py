"""Running the cells of an experiment through joblib."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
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


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C through trainers. They would catch it, and a half-trained model be scored."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler):
        yield
        return

    def stop(number: int, frame: object) -> None:
        raise _Stop

    try:
        signal.signal(signal.SIGINT, stop)
        yield
    except _Stop:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class _Stop(BaseException):
    pass


@interruptible()
def _run(cell: Cell) -> tuple[Setting, Mapping[str, float]]:
    return cell.setting, cell.measure()
