"""Whether and how to show progress: on standard error, and only where somebody sees it."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, rather than a log or a pipe."""
    if sys.stderr is None:
        return False
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return in_notebook or sys.stderr.isatty()


def progress_bar(
    items: Iterable[Any] | None = None,
    activity: str | None = None,
    *,
    unit: str,
    total: int | None = None,
    shown: bool = True,
) -> Any:
    """A `tqdm` bar that counts `unit`s, such as "steps", and leaves nothing behind."""
    hidden = not (shown and is_watched())
    return tqdm(items, activity, total, leave=False, unit=f" {unit}", disable=hidden)
