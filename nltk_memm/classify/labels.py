"""The labels of training examples: reading, ordering and numbering them, and their parts."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..checks import brief, is_listable
from ..kernels import Array
from ..linear import Parts
from .featuresets import Place, is_blank


def example_place(number: int) -> str:
    return f"example {number}"


def inputs_of(
    examples: Iterable[Any], labels: list[Hashable], kind: str = "featureset"
) -> Iterator[Any]:
    """Yield each example's input, which is of this `kind`, and append its label to `labels`."""
    if not is_listable(examples):
        raise TypeError(f"expected an iterable of ({kind}, label) pairs, got {brief(examples)}")
    for example in examples:
        try:
            if not (isinstance(example, tuple) or is_listable(example)):
                raise TypeError
            given, label = example
            hash(label)
        except TypeError, ValueError:
            expected = f"expected a ({kind}, label) pair with a hashable label"
            place = example_place(len(labels))
            raise TypeError(f"{place}: {expected}, got {brief(example)}") from None
        labels.append(label)
        yield given
    if not labels:
        raise ValueError("there are no examples")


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


def number_labels(seen: Sequence[Hashable], labels: Sequence[Hashable], place: Place) -> Array:
    numbers = {label: number for number, label in enumerate(labels) if not is_blank(label)}
    try:
        return np.fromiter(map(numbers.__getitem__, seen), np.uint32, len(seen))
    except KeyError as error:
        label = error.args[0]
        number = next(number for number, each in enumerate(seen) if each is label)
        problem = "the label is missing: it is" if is_blank(label) else "unexpected label"
        raise ValueError(f"{place(number)}: {problem} {label!r}") from None


class Outputs(NamedTuple):
    """What a model's weights vote for: its labels, or else their parts."""

    names: list[Hashable]
    parts: Parts

    @classmethod
    def plain(cls, labels: Sequence[Hashable]) -> Outputs:
        return cls(list(labels), Parts.plain(len(labels)))

    @classmethod
    def shared(cls, labels: Sequence[Hashable], old: Outputs | None = None) -> Outputs:
        """The labels' parts, if that pays. The outputs of an `old` model keep their numbers."""
        by_label = list(map(_label_parts, labels))
        if old:
            is_plain = not old.parts.are_shared
        else:  # a stray "NN|JJ" among plain tags is no sign of structure
            is_plain = sum(len(_pieces(label)) > 1 for label in labels) <= len(labels) / 2
        if is_plain:
            return cls.plain(labels)
        # Sorted, the values of one feature are neighbours, and labels share more partial sums.
        found = sorted({part for parts in by_label for part in parts}, key=repr)
        names = list(dict.fromkeys([*(old.names if old else []), *found]))
        numbers = {name: number for number, name in enumerate(names)}
        members = [sorted(numbers[part] for part in parts) for parts in by_label]
        return cls(names, Parts.of(members, len(names)))


def _label_parts(label: Hashable) -> set[Hashable]:
    """The outputs that a label adds up.

    >>> sorted(_label_parts("NOUN|Case=Gen")), sorted(_label_parts(("VERB", "VBD")), key=str)
    (['Case=Gen', 'NOUN'], [(1, 'VBD'), 'VERB'])
    """
    pieces = set(_pieces(label))
    return pieces if len(pieces) > 1 else {*pieces, ("only", *pieces)}  # `Parts` needs two


def head(label: Hashable) -> Hashable:
    """A label's first piece."""
    if isinstance(label, tuple) and label:
        label = label[0]
    return label.partition("|")[0] if isinstance(label, str) else label


def _pieces(label: Hashable) -> list[Hashable]:
    """Items of a tuple after the first are told apart by place, unless they are "name=value"."""
    if isinstance(label, str):
        return list(label.split("|"))
    if not isinstance(label, tuple) or not label:
        return [label]
    pieces = _pieces(label[0])
    for place, item in enumerate(label[1:], 1):
        for piece in _pieces(item):
            is_named = isinstance(piece, str) and "=" in piece
            pieces.append(piece if is_named else (place, piece))
    return pieces
