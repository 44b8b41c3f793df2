"""Labels that are known only in part, and choosing whole ones for them before training."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ..linear import all_or_nothing
from ..sequence.templates import GAP
from .constraints import Constraints
from .search import Decoder
from .sentences import Labels, Tokens


@dataclass(frozen=True)
class OneOf:
    """In place of a token's label: those that agree with what is known of it."""

    labels: tuple[Hashable, ...]


def one_of(labels: Sequence[Hashable]) -> Hashable:
    """The label, if there is only one."""
    return labels[0] if len(labels) == 1 else OneOf(tuple(labels))


def completed(
    sentences: list[Tokens],
    labels: Labels,
    train: Callable[[Labels], Decoder],
    initial: Decoder | None,
) -> Labels:
    """The labels with each `OneOf` chosen by a model of the whole ones."""
    whole: Labels = [[None if isinstance(x, OneOf) else x for x in row] for row in labels]
    if any(label is not None for label in chain.from_iterable(whole)):
        with all_or_nothing():
            judge = train(whole)
    elif initial:
        judge = initial
    else:
        raise ValueError("there are no wholly tagged tokens to train on")
    return [list(_complete_sentence(*pair, judge)) for pair in zip(sentences, labels)]


def _complete_sentence(
    tokens: Tokens, labels: Sequence[Hashable], judge: Decoder
) -> Iterator[Hashable]:
    if OneOf not in map(type, labels):
        return iter(labels)
    known, allowed = judge.model.labels, {}
    for index, label in enumerate(labels):
        choices = label.labels if isinstance(label, OneOf) else (label,)
        if choices[0] in known:
            allowed[index] = choices
    path = judge.best_tags([list(tokens)], Constraints(allowed))[GAP:-GAP]
    return (
        (known[path[index]] if index in allowed else None) if isinstance(label, OneOf) else label
        for index, label in enumerate(labels)
    )
