"""Reading training dicts once, and numbering their features and labels as they come."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress, count
from operator import is_not
from typing import Any

import numpy as np

from ..checks import brief, is_listable
from ..compiled import Array
from ..linear.design import count_columns
from ..linear.sparse import Rows
from .featuresets import (
    BAD_INPUT,
    FLOATS,
    MAGNITUDE,
    NUMBERS,
    WIDE,
    Feature,
    Featureset,
    can_be_magnitude,
    check_featureset,
    check_value,
    is_bag,
    join,
    join_rows,
    pack,
)

Numeric = bool | Collection[Hashable] | None


def example_place(number: int) -> str:
    return f"example {number}"


def featuresets_of(examples: Iterable[Any], labels: list[Hashable]) -> Iterator[Featureset]:
    """Yield each example's featureset, and append its label to `labels`."""
    expected = "a (featureset, label) pair with a hashable label"
    if not is_listable(examples):
        raise TypeError(f"expected an iterable of (featureset, label) pairs, got {brief(examples)}")
    for example in examples:
        try:
            featureset, label = example
            hash(label)
        except (TypeError, ValueError):
            place = example_place(len(labels))
            raise TypeError(f"{place}: expected {expected}, got {brief(example)}") from None
        labels.append(label)
        yield featureset
    if not labels:
        raise ValueError("there are no examples to train on")


def in_stable_order(labels: Iterable[Hashable]) -> list[Any]:
    """The distinct labels: sorted if they can be, and never in the order of a set."""
    distinct: list[Any] = list(dict.fromkeys(labels))
    with suppress(TypeError):
        return sorted(distinct)
    return sorted(distinct, key=repr) if isinstance(labels, (set, frozenset)) else distinct


def in_given_order(labels: Iterable[Hashable]) -> list[Any]:
    """The distinct labels as they were listed. A set lists nothing, so it is sorted."""
    is_set = isinstance(labels, (set, frozenset))
    return in_stable_order(labels) if is_set else list(dict.fromkeys(labels))


def number_labels(
    seen: Sequence[Hashable], labels: Sequence[Hashable], place: Callable[[int], str]
) -> Array:
    numbers = {label: number for number, label in enumerate(labels)}
    try:
        return np.fromiter(map(numbers.__getitem__, seen), np.uint32, len(seen))
    except KeyError as error:
        label = error.args[0]
        raise ValueError(f"{place(seen.index(label))}: unexpected label {label!r}") from None


class _Words(dict[Hashable, bytes]):
    """The columns of the features whose value is `True`, by name."""

    def __init__(self, columns: dict[Feature, bytes]) -> None:
        self._columns = columns

    def __missing__(self, name: Hashable) -> bytes:
        self[name] = column = self._columns[name, True]
        return column


class Collector:
    """Turns featuresets into rows, keeping none of them.

    A name is a magnitude if any of its values is a float, unless `numeric` decides otherwise.
    The `known` features of a model that continues keep their columns and their kinds.
    """

    def __init__(
        self, numeric: Numeric, place: Callable[[int], str], known: Sequence[Feature] = ()
    ) -> None:
        self._place, self._n_known = place, len(known)
        self._for_all = numeric if isinstance(numeric, bool) else None
        self._is_numeric = {name: value is MAGNITUDE for name, value in known}
        if isinstance(numeric, Mapping):
            self._is_numeric = {**numeric, **self._is_numeric}
        elif isinstance(numeric, Collection):
            self._is_numeric = dict.fromkeys(numeric, True) | self._is_numeric
        numbers = map(pack, count())
        self._columns = defaultdict(numbers.__next__, zip(known, numbers))
        self._category_types = {str, bool, int, type(None), tuple}
        self._floats: list[float] = []
        self._reference: tuple[list[Hashable], list[Any], list[int], bytearray] | None = None

    def read(self, featuresets: Iterable[Featureset], cutoff: int) -> tuple[list[Feature], Rows]:
        """The features that occur at least `cutoff` times, and a row for each featureset."""
        packed: list[bytearray] = []
        column_of, no_floats = self._columns.__getitem__, self._category_types.issuperset
        column_of_word, width = _Words(self._columns).__getitem__, -1
        for featureset in featuresets:
            try:
                if not isinstance(featureset, dict):  # NLTK asks only for items(), as pandas has
                    featureset = dict(featureset.items())
                last_width, width = width, len(featureset)
                if width >= WIDE and is_bag(featureset):
                    packed.append(join(map(column_of_word, featureset)))
                elif width == last_width >= WIDE and (row := self._read_changes(featureset)):
                    packed.append(row)
                elif no_floats(map(type, featureset.values())):
                    packed.append(join(map(column_of, featureset.items())))
                else:
                    packed.append(self._read_mixed(featureset))
            except BAD_INPUT:
                check_featureset(featureset, self._place(len(packed)))
                raise
        features, rows = self._settle_magnitudes(list(self._columns), join_rows(packed))
        if cutoff <= 1 and not len(rows.values):
            return features, rows
        keep = count_columns(rows, len(features)) >= max(cutoff, 1)
        keep[: self._n_known] = True
        rows = rows.select(keep[rows.columns])
        renumbered = (np.cumsum(keep) - 1).astype(np.uint32)[rows.columns]
        return list(compress(features, keep.tolist())), rows._replace(columns=renumbered)

    def _read_changes(self, featureset: Featureset) -> bytearray | None:
        """The row, if it differs only in a few categories from an earlier one."""
        names, no_floats = list(featureset), self._category_types.issuperset
        if not self._reference or names != self._reference[0]:
            if not no_floats(map(type, values := list(featureset.values()))):
                return None
            row = join(map(self._columns.__getitem__, featureset.items()))
            self._reference = names, values, list(range(len(names))), row
            return row
        _, values, places, row = self._reference
        changed = list(compress(places, map(is_not, featureset.values(), values)))
        if len(changed) > len(names) // 4:
            return None
        row = row.copy()
        for place in changed:
            value = featureset[names[place]]
            if type(value) not in self._category_types:
                return None
            row[4 * place : 4 * place + 4] = self._columns[names[place], value]
        return row

    def _read_mixed(self, featureset: Featureset) -> bytearray:
        row, columns, floats = bytearray(), self._columns, self._floats
        is_numeric, default = self._is_numeric.get, self._for_all is not False
        for name, value in featureset.items():
            if not isinstance(value, FLOATS):
                self._category_types.add(type(value))
            elif not -np.inf < value < np.inf:
                raise ValueError(name)
            elif is_numeric(name, default):
                floats.append(value)  # type: ignore[arg-type]
                value = MAGNITUDE
            row += columns[name, value]
        return row

    def _settle_magnitudes(self, features: list[Feature], rows: Rows) -> tuple[list[Feature], Rows]:
        """Move the ints and bools of magnitudes, first read as categories, to their columns."""
        if not (self._floats or self._for_all or any(self._is_numeric.values())):
            return features, rows
        names = {name for name, value in features if self._marks_magnitude(name, value)}
        if not names:
            return features, rows
        columns = {name: at for at, (name, value) in enumerate(features) if value is MAGNITUDE}
        target, amount = np.arange(len(features), dtype=np.uint32), np.ones(len(features))
        amount[list(columns.values())] = np.nan
        for column, (name, value) in enumerate(features[:]):
            if name in names and value is not MAGNITUDE:
                if not can_be_magnitude(value):
                    example = rows.examples()[np.argmax(rows.columns == column)]
                    check_value(name, value, self._place(int(example)), is_magnitude=True)
                if name not in columns:
                    columns[name] = len(features)
                    features.append((name, MAGNITUDE))
                target[column], amount[column] = columns[name], value
        values = amount[rows.columns]
        values[np.isnan(values)] = self._floats
        return features, Rows(rows.starts, target[rows.columns], values)

    def _marks_magnitude(self, name: Hashable, value: Hashable) -> bool:
        by_default = value is MAGNITUDE or (bool(self._for_all) and isinstance(value, NUMBERS))
        return self._is_numeric.get(name, by_default)
