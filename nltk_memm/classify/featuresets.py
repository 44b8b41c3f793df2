"""What a feature is, and what a feature dict may hold.

A feature is a (name, value) pair. Tables map each to its column packed as four bytes, so that a
whole dict becomes a sparse row in one `join`, with no loop in Python.
"""

import math
import reprlib
import struct
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, repeat
from numbers import Real
from operator import is_
from typing import Any

import numpy as np

from ..checks import brief
from ..kernels import Array
from ..linear import Rows
from ..storage.markers import Marker  # pickles name it here

Featureset = Mapping[Any, Any]
Feature = tuple[Any, Any]
Place = Callable[[int], str]  # from the number of a featureset to its name in errors

FLOATS = (float, np.floating)
NUMBERS: tuple[type, ...] = (Real, Decimal, np.bool_)
VECTORS = (np.ndarray, list)
# What a bad dict makes the fast paths raise. `check_featureset` then says what is wrong.
BAD_INPUT = (AttributeError, OverflowError, TypeError, ValueError, struct.error)

WIDE = 100  # features: from here, it pays to look for a short cut

MISSING, UNSEEN = Marker.MISSING, Marker.UNSEEN

pack = struct.Struct("=I").pack
join = bytearray().join  # arrays over a bytearray are writable, as the kernels expect


@dataclass(frozen=True, slots=True)
class Magnitude:
    """Stands in a feature for its value: any number, which multiplies the weight."""

    fill: float | None = None  # what stands in for a missing value, if that means unknown
    position: int | None = None  # in its vector

    def __repr__(self) -> str:
        return "<magnitude>" if self.position is None else f"<magnitude {self.position}>"


def unpack_rows(packed: Sequence[bytearray]) -> Rows:
    starts = [end >> 2 for end in accumulate(map(len, packed), initial=0)]
    return Rows(np.array(starts, np.uint64), np.frombuffer(join(packed), np.uint32))


def pack_floats(numbers: Collection[Any]) -> bytes:
    """Unlike NumPy, this refuses a string of digits, and is twice as fast."""
    return struct.pack(f"{len(numbers)}d", *numbers)


def is_bag(featureset: Featureset) -> bool:
    """Whether it is a wide dict of nothing but `True`. Names alone are quicker to look up."""
    is_wide = isinstance(featureset, dict) and len(featureset) >= WIDE
    return is_wide and all(map(is_, featureset.values(), repeat(True)))


def is_blank(value: Any) -> bool:
    """Whether it is NaN or pandas' NA, which stand for empty cells."""
    return type(value).__name__ == "NAType" or (isinstance(value, NUMBERS) and value != value)


def is_missing(value: Any) -> bool:
    """Whether a magnitude with this value has none. For a category, `None` is a value."""
    return value is None or is_blank(value)


def as_vector(value: Any) -> Array:
    vector = np.frombuffer(pack_floats(value)) if isinstance(value, list) else value
    if not isinstance(vector, np.ndarray) or vector.ndim != 1 or vector.dtype.kind not in "biuf":
        raise TypeError("not a vector")
    return vector


def read_each[Row](
    read: Callable[[Featureset], Row],
    featuresets: Iterable[Featureset],
    place: Place,
    magnitudes: Mapping[Hashable, int | None] = frozendict(),
) -> list[Row]:
    """What `read` gives for each featureset. One is checked only if reading it fails."""
    rows: list[Row] = []
    for featureset in featuresets:
        try:
            rows.append(read(featureset))
        except BAD_INPUT:
            check_featureset(featureset, place(len(rows)), magnitudes)
            raise
    return rows


def check_featureset(
    featureset: Any, place: str, magnitudes: Mapping[Hashable, int | None] = frozendict()
) -> None:
    """Raise an error that names what is wrong with `featureset`, if anything is.

    `magnitudes` gives the length of each vector, and `None` for each plain magnitude.
    """
    if not hasattr(featureset, "items"):
        hint = ""
        if isinstance(featureset, (tuple, list)) and featureset and hasattr(featureset[0], "items"):
            is_pair = len(featureset) == 2 and not hasattr(featureset[1], "items")
            hint = "; leave out the label" if is_pair else "; for a list, use classify_many"
        expected = "expected a dict of feature names and values"
        raise TypeError(f"{place}: {expected}, got {brief(featureset)}{hint}") from None
    for name, value in featureset.items():
        where = f"{place}, feature {reprlib.repr(name)}"
        if name not in magnitudes:
            _check_category(value, where)
        elif (length := magnitudes[name]) is None:
            _check_magnitude(value, where)
        else:
            _check_vector(value, length, where)


def _check_category(value: Any, where: str) -> None:
    try:
        hash(value)
    except TypeError:
        expected = "a value must be hashable, or in every example a flat array or list of floats"
        raise TypeError(f"{where}: {expected}; got {brief(value)}") from None
    if isinstance(value, FLOATS):
        _check_magnitude(value, where)


def _check_magnitude(value: Any, where: str) -> None:
    if is_missing(value):
        return
    if not isinstance(value, NUMBERS):
        raise TypeError(f"{where}: its values are magnitudes, but got {brief(value)}") from None
    try:
        is_finite = math.isfinite(value)  # type: ignore[arg-type]
    except OverflowError:
        is_finite = False
    if not is_finite:
        raise ValueError(f"{where}: a number must be finite, got {brief(value)}") from None


def _check_vector(value: Any, length: int, where: str) -> None:
    if is_missing(value):
        return
    try:
        vector = as_vector(value)
    except BAD_INPUT:
        got = f"the shape {value.shape}" if getattr(value, "ndim", 0) > 1 else brief(value)
        raise TypeError(f"{where}: expected a vector of {length} numbers, got {got}") from None
    if len(vector) != length:
        problem = f"expected a vector of length {length}, got one of length {len(vector)}"
        raise ValueError(f"{where}: {problem}") from None
    if np.isinf(vector).any():
        raise ValueError(f"{where}: a vector's numbers must be finite") from None
