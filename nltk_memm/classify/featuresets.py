"""What a feature is, and what a feature dict may hold.

A feature is a (name, value) pair. Tables map each to its column packed as four bytes, so that a
whole dict becomes a sparse row in one `join`, with no loop in Python.
"""

import math
import reprlib
from collections.abc import Container, Hashable, Mapping, Sequence
from itertools import accumulate, repeat
from numbers import Real
from operator import is_
from struct import Struct
from typing import Any

import numpy as np

from ..checks import brief
from ..linear.sparse import Rows
from ..storage.markers import Marker  # pickles name it here

Featureset = Mapping[Any, Any]
Feature = tuple[Any, Any]

FLOATS = (float, np.floating)
NUMBERS: tuple[type, ...] = (Real, np.bool_)
BAD_INPUT = (AttributeError, OverflowError, TypeError, ValueError)  # what a bad dict makes us raise

WIDE = 100  # features: from here, it pays to look for a short cut

pack = Struct("=I").pack
join = bytearray().join  # arrays over a bytearray are writable, as the kernels expect


MAGNITUDE, UNSEEN = Marker.MAGNITUDE, Marker.UNSEEN


def join_rows(packed: Sequence[bytearray]) -> Rows:
    starts = [end >> 2 for end in accumulate(map(len, packed), initial=0)]
    return Rows(np.array(starts, np.uint64), np.frombuffer(join(packed), np.uint32))


def is_bag(featureset: Featureset) -> bool:
    """Whether it is a wide dict of nothing but `True`. Names alone are quicker to look up."""
    is_wide = isinstance(featureset, dict) and len(featureset) >= WIDE
    return is_wide and all(map(is_, featureset.values(), repeat(True)))


def can_be_magnitude(value: Any) -> bool:
    try:
        return math.isfinite(value) and isinstance(value, NUMBERS)
    except (OverflowError, TypeError):
        return False


def check_featureset(featureset: Any, place: str, magnitudes: Container[Hashable] = ()) -> None:
    """Raise an error that names what is wrong with `featureset`, if anything is."""
    if not hasattr(featureset, "items"):
        hint = ""
        if isinstance(featureset, (tuple, list)) and featureset and hasattr(featureset[0], "items"):
            is_pair = len(featureset) == 2 and not hasattr(featureset[1], "items")
            hint = "; leave out the label" if is_pair else "; for a list, use classify_many"
        expected = "expected a dict of feature names and values"
        raise TypeError(f"{place}: {expected}, got {brief(featureset)}{hint}") from None
    for name, value in featureset.items():
        check_value(name, value, place, name in magnitudes)


def check_value(name: Hashable, value: Any, place: str, is_magnitude: bool) -> None:
    where = f"{place}, feature {reprlib.repr(name)}"
    try:
        hash(value)
    except TypeError:
        raise TypeError(f"{where}: a value must be hashable, got {brief(value)}") from None
    if is_magnitude and not isinstance(value, NUMBERS):
        raise TypeError(f"{where}: its values are magnitudes, but got {brief(value)}") from None
    if (is_magnitude or isinstance(value, FLOATS)) and not can_be_magnitude(value):
        raise ValueError(f"{where}: a number must be finite, got {brief(value)}") from None
