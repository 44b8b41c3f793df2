"""Finding the parts of labels such as "NOUN|Case=Gen" or ("NOUN", "Case=Gen")."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ..linear import Parts


class Outputs(NamedTuple):
    """What a model's weights vote for: its labels, or else their parts."""

    names: list[Hashable]
    parts: Parts

    @classmethod
    def plain(cls, labels: Sequence[Hashable]) -> "Outputs":
        return cls(list(labels), Parts.plain(len(labels)))

    @classmethod
    def shared(cls, labels: Sequence[Hashable], old: "Outputs | None" = None) -> "Outputs":
        """The labels' parts, if that pays. The outputs of an `old` model keep their numbers."""
        by_label = list(map(parts_of, labels))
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


def parts_of(label: Hashable) -> set[Hashable]:
    """Its pieces. Pairs of pieces, such as a POS with a case, did no better on development text.

    >>> sorted(parts_of("NOUN|Case=Gen")), sorted(parts_of(("VERB", "VBD")), key=str)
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
