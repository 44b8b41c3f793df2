"""Scoring a classifier's labels against the right ones."""

from collections import Counter
from collections.abc import Hashable, Iterable
from statistics import fmean
from typing import Any, NamedTuple

from ..tables import Report, Table, as_markdown
from .labels import in_stable_order

_MOST_LABELS = 20  # a matrix of more is too wide to read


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

    def label_tables(self) -> Report:
        """Each label's scores, and the confusion matrix of the commonest labels."""
        rows = [
            [label, *(f"{share:.3f}" for share in shares), n_examples]
            for label, *shares, n_examples in self.labels
        ]
        commonest = sorted(self.labels, key=lambda scores: -scores.n_examples)[:_MOST_LABELS]
        labels = [scores.label for scores in self.labels if scores in commonest]
        counts = [[gold, *(self.confusion[gold, given] for given in labels)] for gold in labels]
        return [
            Table(rows, "<>>>>", ["label", "precision", "recall", "F1", "examples"]),
            Table(counts, "<" + ">" * len(labels), ["right \\ given", *labels]),
        ]

    def _repr_markdown_(self) -> str:
        overall = [(f"{self.accuracy:.3f}", f"{self.macro_f1:.3f}", self.n_examples)]
        header = "accuracy", "macro F1", "examples"
        return as_markdown([Table(overall, ">>>", header), *self.label_tables()])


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
