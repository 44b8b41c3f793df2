"""From feature dicts to a matrix.

In training, a `Collector` numbers features as they come. Later, a `FeatureIndex` finds them again.
"""

import math
import reprlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, compress, count, product, repeat, starmap
from operator import is_not
from typing import Any

import numpy as np

from ..linear import Matrix, Rows, as_matrix
from ..linear.sparse import offsets
from ..storage import Marker
from .featuresets import (
    BAD_INPUT,
    FLOATS,
    MISSING,
    NUMBERS,
    UNSEEN,
    VECTORS,
    WIDE,
    Feature,
    Featureset,
    Magnitude,
    Place,
    check_featureset,
    is_bag,
    is_blank,
    is_missing,
    join,
    pack,
    pack_floats,
    read_each,
    unpack_rows,
)
from .magnitudes import DenseBlock, Vectors, with_magnitudes

Numeric = bool | Collection[Hashable] | None

_NUMBER = Marker.MAGNITUDE  # stands for a magnitude's value until all have been read
_NO_COLUMN = 2**32 - 1
_PLAIN_TYPES = frozenset({str, bool, int, type(None), tuple})
_FLOAT_TYPES = frozenset({float, np.float64, np.float32})


class _ByName(dict[Hashable, bytes]):
    """The columns of the features that have one value. A name is quicker to find than a pair."""

    def __init__(self, columns: dict[Feature, bytes], value: Hashable) -> None:
        self._columns, self._value = columns, value

    def __missing__(self, name: Hashable) -> bytes:
        self[name] = column = self._columns[name, self._value]
        return column


class Collector:
    """Turns featuresets into a matrix, keeping none of them.

    A name is a magnitude if any of its values is a float, unless `numeric` decides otherwise.
    The `known` features of a model that continues keep their columns and their kinds.
    """

    def __init__(self, numeric: Numeric, place: Place, known: Sequence[Feature] = ()) -> None:
        self._place, self._known = place, known
        self._for_all = numeric if isinstance(numeric, bool) else None
        self._declared: dict[Hashable, bool] = {}
        if isinstance(numeric, Mapping):
            self._declared = dict(numeric)
        elif isinstance(numeric, Collection):
            self._declared = dict.fromkeys(numeric, True)
        self._is_numeric = self._declared | {
            name: isinstance(value, Magnitude) or value is MISSING for name, value in known
        }
        self._vectors: dict[Hashable, Vectors] = {}
        keys = []
        for name, value in known:
            if isinstance(value, Magnitude) and value.position is not None:
                self._vectors[name] = Vectors(value.position + 1, has_floats=True)
            elif isinstance(value, Magnitude):
                value = _NUMBER
            keys.append((name, value))
        numbers = map(pack, count())
        self._columns = defaultdict(numbers.__next__, zip(keys, numbers))
        self._words, self._numbers = _ByName(self._columns, True), _ByName(self._columns, _NUMBER)
        self._category_types = set(_PLAIN_TYPES)
        self._floats = array("d")  # the value of each entry that is a `_NUMBER`, in order
        self._reference: tuple[list[Hashable], list[Any], list[int], bytearray] | None = None

    def read(
        self, featuresets: Iterable[Featureset], cutoff: int, labels: Sequence[Hashable] = ()
    ) -> tuple[list[Feature], Matrix]:
        """The features that occur at least `cutoff` times, and a row for each featureset.

        The `labels` need only be there once the featuresets have been read. They help to choose
        what stands in for a missing magnitude.
        """
        rows = self._read_rows(featuresets)
        features = list(self._columns)
        if np.bool_ in self._category_types:
            features = [(n, bool(v) if type(v) is np.bool_ else v) for n, v in features]
        self._check_declared(features)
        if not self._has_only_plain_categories():
            rows = self._settle_kinds(features, rows)
        self._check_vectors(features, rows)
        features, rows = self._without_rare(features, rows, cutoff)
        if not (len(rows.values) or self._vectors or any(self._is_numeric.values())):
            return features, as_matrix(rows)
        return with_magnitudes(features, rows, self._vectors, labels, self._place)

    def _read_rows(self, featuresets: Iterable[Featureset]) -> Rows:
        """`_read_any` can read any dict. The branches before it are short cuts to its result."""
        packed: list[bytearray] = []
        column_of, no_floats = self._columns.__getitem__, self._category_types.issuperset
        column_of_word, column_of_number = self._words.__getitem__, self._numbers.__getitem__
        width = -1
        # Where names decide the kinds, each must be looked at.
        floats_decide = self._for_all is not False and all(self._is_numeric.values())
        only_floats = (_FLOAT_TYPES if floats_decide else frozenset()).issuperset
        for featureset in featuresets:
            try:
                if not isinstance(featureset, dict):  # NLTK asks only for items(), as pandas has
                    featureset = dict(featureset.items())
                last_width, width = width, len(featureset)
                if width >= WIDE and is_bag(featureset):
                    packed.append(join(map(column_of_word, featureset)))
                elif width == last_width >= WIDE and (row := self._read_changes(featureset)):
                    packed.append(row)
                elif width == last_width and no_floats(map(type, featureset.values())):
                    packed.append(join(map(column_of, featureset.items())))
                elif only_floats(map(type, featureset.values())):
                    self._floats.frombytes(pack_floats(featureset.values()))
                    packed.append(join(map(column_of_number, featureset)))
                else:
                    packed.append(self._read_any(featureset, len(packed)))
            except BAD_INPUT:
                lengths = {name: vectors.length for name, vectors in self._vectors.items()}
                check_featureset(featureset, self._place(len(packed)), lengths)
                raise
        return unpack_rows(packed)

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

    def _read_any(self, featureset: Featureset, example: int) -> bytearray:
        words, columns, types = self._words, self._columns, self._category_types
        return join([
            words[name] if value is True
            else columns[name, value] if type(value) in types
            else self._read_other(name, value, example)
            for name, value in featureset.items()
        ])  # fmt: skip

    def _read_other(self, name: Hashable, value: Any, example: int) -> bytes:
        """The column of a float, or of a category of a new type. A vector is kept apart."""
        if isinstance(value, FLOATS):
            if self._is_numeric.get(name, self._for_all is not False):
                self._floats.append(value)  # type: ignore[arg-type]
                return self._numbers[name]
        elif isinstance(value, VECTORS):
            if name not in self._vectors:
                is_declared = bool(self._is_numeric.get(name, self._for_all))
                self._vectors[name] = Vectors.like(value, is_declared)
            self._vectors[name].append(example, value)
            return b""
        else:
            self._category_types.add(type(value))
        return self._columns[name, value]

    def _check_declared(self, features: list[Feature]) -> None:
        """A misspelt name in `numeric` would silently leave a count as a category."""
        if not self._declared:
            return
        names = {name for name, _ in features}.union(self._vectors)
        if unknown := [name for name in self._declared if name not in names]:
            close = get_close_matches(str(unknown[0]), [n for n in names if isinstance(n, str)], 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise ValueError(f"numeric names {unknown[0]!r}, which no example has{hint}")

    def _has_only_plain_categories(self) -> bool:
        """Whether every value was a string or the like, and no name's kind was set beforehand."""
        if self._floats or self._vectors or self._for_all is not None or self._is_numeric:
            return False
        return self._category_types == _PLAIN_TYPES

    def _settle_kinds(self, features: list[Feature], rows: Rows) -> Rows:
        """Give each entry its value, and drop the missing ones.

        A magnitude's ints and bools, first read as categories, move to its column. That may be new,
        and is then added to `features`.
        """
        columns = {name: at for at, (name, value) in enumerate(features) if value is _NUMBER}
        is_number = np.zeros(len(features), bool)
        is_number[list(columns.values())] = True
        floats, are_floats = np.frombuffer(self._floats), is_number[rows.columns]
        if np.isinf(floats).any():
            first = np.isinf(floats).argmax()
            column, example = rows.columns[are_floats][first], rows.examples()[are_floats][first]
            check_featureset({features[column][0]: floats.item(first)}, self._place(example))
        has_float = np.zeros(len(features), bool)  # NaN alone does not make a magnitude
        has_float[rows.columns[are_floats][~np.isnan(floats)]] = True
        names = {name for name, at in columns.items() if has_float[at]}.union(self._vectors)
        if self._for_all:
            names.update(n for n, v in features if isinstance(v, NUMBERS) and not is_blank(v))
        names = {name for name in names if self._is_numeric.get(name, True)}
        names.update(name for name, is_numeric in self._is_numeric.items() if is_numeric)

        targets, amounts = np.arange(len(features), dtype=np.uint32), np.ones(len(features))
        for column in np.flatnonzero(~is_number).tolist():
            name, value = features[column]
            if column < len(self._known) or (name not in names and type(value) in _PLAIN_TYPES):
                continue
            if is_blank(value) or (value is None and name in names):
                amounts[column] = np.nan
                continue
            if name in self._vectors:  # for `_check_vectors` to refuse
                continue
            self._check(rows, column, name, value, {name: None} if name in names else {})
            if name in names:
                if name not in columns:
                    columns[name] = len(features)
                    features.append((name, _NUMBER))
                targets[column], amounts[column] = columns[name], value
        values = amounts[rows.columns]
        values[are_floats] = floats
        rows = Rows(rows.starts, targets[rows.columns], values)
        if (are_missing := np.isnan(values)).any():
            rows = rows.select(~are_missing)
        return rows if names else Rows(rows.starts, rows.columns)

    def _without_rare(
        self, features: list[Feature], rows: Rows, cutoff: int
    ) -> tuple[list[Feature], Rows]:
        """Drop the new features that occur under `cutoff` times, or no longer at all."""
        keep = rows.count_columns(len(features)) >= max(cutoff, 1)
        keep[: len(self._known)] = True
        if not keep.all():
            rows = rows.select(keep[rows.columns])
            rows = rows._replace(columns=(np.cumsum(keep) - 1).astype(np.uint32)[rows.columns])
            features = list(compress(features, keep.tolist()))
        return [*self._known, *features[len(self._known) :]], rows

    def _check(
        self, rows: Rows, column: int, name: Hashable, value: Any, kinds: dict[Hashable, Any]
    ) -> None:
        """Check a feature's value. Only for an error is it worth finding its first example."""
        try:
            check_featureset({name: value}, "", kinds)
        except BAD_INPUT:
            example = rows.examples()[np.argmax(rows.columns == column)]
            check_featureset({name: value}, self._place(example), kinds)

    def _check_vectors(self, features: list[Feature], rows: Rows) -> None:
        """A name that has vectors must have nothing else, and floats in some of them."""
        if not self._vectors:
            return
        for column, (name, value) in enumerate(features):
            is_part = value is MISSING or isinstance(value, Magnitude)
            if is_part or name not in self._vectors:
                continue
            others = rows.examples()[rows.columns == column][:1].tolist()
            if others or column < len(self._known):
                example = max(others + self._vectors[name].examples[:1])  # the odd one out
                problem = "it has vectors in some examples, and other values in others"
                raise TypeError(f"{self._place(example)}, feature {reprlib.repr(name)}: {problem}")
        for name, vectors in self._vectors.items():
            if not vectors.has_floats:
                where = f"{self._place(vectors.examples[0])}, feature {reprlib.repr(name)}"
                advice = "use floats or an array for a vector, and a tuple for a category"
                raise TypeError(f"{where}: its values are lists of ints; {advice}")


class FeatureIndex:
    """A model's features, in the order of their columns."""

    def __init__(self, features: list[Feature] | Callable[[], list[Feature]]) -> None:
        self._features = features  # a tagger's list is costly, and seldom wanted

    @cached_property
    def features(self) -> list[Feature]:
        return self._features() if callable(self._features) else self._features

    @cached_property
    def magnitudes(self) -> dict[Hashable, int | None]:
        """The length of each vector, and `None` for each plain magnitude."""
        return {  # a vector's last position comes last
            name: None if value.position is None else value.position + 1
            for name, value in self.features
            if type(value) is Magnitude
        }

    def encode(self, featuresets: Iterable[Featureset], place: Place) -> Matrix:
        """A row for each featureset, of the features that the model knows."""
        if self.magnitudes:
            return self._encode_mixed(featuresets, place)
        if isinstance(featuresets, list) and featuresets and not self._unseen:
            with suppress(*BAD_INPUT):  # the general way says what is wrong
                if len(featuresets[0]) < WIDE and set(map(type, featuresets)) == {dict}:
                    return as_matrix(self._encode_together(featuresets))
        return as_matrix(unpack_rows(read_each(self.encode_one, featuresets, place)))

    def encode_one(self, featureset: Featureset) -> bytearray:
        """Packed columns, for a model without magnitudes."""
        if is_bag(featureset):
            return join(map(self._words.get, featureset, repeat(b"")))
        if self._unseen:
            return join(starmap(self._column_of, featureset.items()))
        return join(map(self._columns.get, featureset.items(), repeat(b"")))

    def _encode_together(self, featuresets: list[Any]) -> Rows:
        """The same in one join, since for narrow dicts a loop would cost as much as the lookups."""
        items = chain.from_iterable(map(dict.items, featuresets))
        found = join(map(self._columns.get, items, repeat(pack(_NO_COLUMN))))
        lengths = np.fromiter(map(len, featuresets), int, len(featuresets))
        rows = Rows(offsets(lengths), np.frombuffer(found, np.uint32))
        return rows.select(rows.columns != _NO_COLUMN)

    def _encode_mixed(self, featuresets: Iterable[Featureset], place: Place) -> Matrix:
        dense, sparse = bytearray(), list[float]()  # the values of all the featuresets

        def read(featureset: Featureset) -> bytearray:
            if not isinstance(featureset, dict):
                featureset = dict(featureset.items())
            dense.extend(self._block.read(featureset))
            return self._encode_sparse(featureset, sparse)

        rows = unpack_rows(read_each(read, featuresets, place, self.magnitudes))
        rows = rows._replace(values=np.frombuffer(bytearray(pack_floats(sparse))))
        return self._block.beside(rows, np.frombuffer(dense), place)

    def _encode_sparse(self, featureset: Featureset, values: list[float]) -> bytearray:
        """The packed columns of categories and sparse magnitudes. Their amounts go to `values`."""
        row, in_block = bytearray(), self._block.names
        if featureset.keys() <= in_block:
            return row
        magnitude = self._sparse_magnitudes.get
        for name, value in featureset.items():
            if column := magnitude(name):
                if not (type(value) is float and -math.inf < value < math.inf):
                    if is_missing(value):
                        continue
                    if not math.isfinite(value):
                        raise ValueError(name)
                if value:  # a zero is left out, since its weight may be -inf
                    row += column
                    values.append(value)
            elif name not in in_block and (category := self._column_of(name, value)) != b"":
                row += category
                values.append(1.0)
        return row

    def _column_of(self, name: Hashable, value: Hashable) -> bytes:
        return self._columns.get((name, value), self._unseen.get(name, b""))

    @cached_property
    def _columns(self) -> dict[Feature, Any]:
        """Infinite values have `None`, which makes a join fail at no cost to the others."""
        names = {name for name, value in self.features if value is not True}
        infinite = dict.fromkeys(product(names, (math.inf, -math.inf)))
        return infinite | dict(zip(self.features, map(pack, count())))

    @cached_property
    def _unseen(self) -> dict[Hashable, bytes]:
        """The column for each name's unknown values. Only naive Bayes has any."""
        features = enumerate(self.features)
        return {name: pack(column) for column, (name, value) in features if value is UNSEEN}

    @cached_property
    def _words(self) -> dict[Hashable, bytes]:
        """The column for each name when its value is `True`."""
        return {
            name: column for name, _ in self.features if (column := self._column_of(name, True))
        }

    @cached_property
    def _sparse_magnitudes(self) -> dict[Hashable, bytes]:
        return {
            name: pack(column)
            for column, (name, value) in enumerate(self.features)
            if type(value) is Magnitude and value.fill is None
        }

    @cached_property
    def _block(self) -> DenseBlock:
        return DenseBlock(self.features)
