"""The labels of training examples: reading, ordering and numbering them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..checks import brief, is_listable
from ..kernels import Array
from .featuresets import Featureset, is_blank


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
    numbers = {label: number for number, label in enumerate(labels) if not is_blank(label)}
    try:
        return np.fromiter(map(numbers.__getitem__, seen), np.uint32, len(seen))
    except KeyError as error:
        label = error.args[0]
        number = next(number for number, each in enumerate(seen) if each is label)
        problem = "the label is missing: it is" if is_blank(label) else "unexpected label"
        raise ValueError(f"{place(number)}: {problem} {label!r}") from None
