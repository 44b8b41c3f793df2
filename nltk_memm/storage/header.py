"""What shows that a row is a header, even when its names are unknown."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


def is_numbering(names: Sequence[str]) -> bool:
    """Whether a row numbers its columns, as pandas and R do, perhaps after an unnamed index.

    >>> [is_numbering(row) for row in (["", "0", "1"], ["V1", "V2"], ["1", "2"])]
    [True, True, False]
    """
    numbered = list(names if names[0] else names[1:])
    stem = "".join(numbered[:1]).rstrip("0123456789")
    starts = (0, 1) if stem else (0,)
    countings = ([f"{stem}{start + n}" for n in range(len(numbered))] for start in starts)
    return len(names) > 1 and numbered in countings


def stands_out(name: str, below: Sequence[str]) -> bool:
    """Whether the cells below one are all written in one way, and it is a word in another.

    >>> stands_out("stars", ["4", "5"]), stands_out("land", ["Peru"]), stands_out("a", ["b", "C"])
    (True, True, False)
    """
    ways = {_way(cell) for cell in below if cell}
    if ways == {"number"}:
        return _way(name) != "number"
    return len(ways) == 1 and ways | {_way(name)} == {"lower", "upper"}


def _way(cell: str) -> str:
    if _NUMBER.fullmatch(cell):
        return "number"
    return "upper" if cell[:1].isupper() else "lower" if cell.islower() else "other"
