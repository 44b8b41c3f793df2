"""Scoring a classifier's labels against the right ones."""

from collections import Counter
from collections.abc import Hashable, Iterable
from statistics import fmean
from typing import Any, NamedTuple

from .labels import in_stable_order


class LabelScores(NamedTuple):
    """How well one label was given. A share of nothing is 0."""

    label: Any
    precision: float
    recall: float
    f1: float
    n_examples: int  # that truly have it


class Evaluation(NamedTuple):
    """Scores over all examples, and for each label that was right or was given."""

    accuracy: float
    macro_f1: float
    labels: list[LabelScores]
    confusion: Counter[tuple[Any, Any]]  # how many examples have each (right, given) pair of labels
    n_examples: int


def evaluate(pairs: Iterable[tuple[Hashable, Hashable]]) -> Evaluation:
    """Score (right label, given label) pairs, which are read once.

    >>> result = evaluate([("fish", "fish"), ("fish", "music"), ("music", "music")])
    >>> result.labels[0].recall, result.labels[1].precision, result.confusion["fish", "music"]
    (0.5, 0.5, 1)
    """
    confusion = Counter(pairs)
    if not confusion:
        raise ValueError("there are no examples to evaluate")
    wanted, given = Counter[Hashable](), Counter[Hashable]()
    for (gold, guess), times in confusion.items():
        wanted[gold] += times
        given[guess] += times
    labels, n_right = [], 0
    for label in in_stable_order([*wanted, *given]):
        right = confusion[label, label]
        precision, recall = right / max(given[label], 1), right / max(wanted[label], 1)
        f1 = 2 * right / (given[label] + wanted[label])
        labels.append(LabelScores(label, precision, recall, f1, wanted[label]))
        n_right += right
    macro_f1 = fmean(scores.f1 for scores in labels)
    return Evaluation(n_right / wanted.total(), macro_f1, labels, confusion, wanted.total())
