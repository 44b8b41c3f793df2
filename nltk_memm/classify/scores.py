"""Scoring given labels against the right ones: a classifier's, a tagger's or an experiment's."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ..tables import Report, Table, as_markdown, quantity
from .labels import in_stable_order

_MOST_LABELS = 20  # a matrix of more is too wide to read

Pairs = Counter[tuple[Any, Any]]  # how many times each (right, given) pair of labels occurred


class Confusion(NamedTuple):
    """How many times one label was given in place of another."""

    gold: Hashable
    given: Hashable
    times: int


class Scores(NamedTuple):
    """How well some kind of thing was found. A share of nothing is 0."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, n_gold: int, n_given: int, n_right: int) -> Scores:
        """From how many there are, how many were given, and how many of those were right."""
        precision, recall = n_right / max(n_given, 1), n_right / max(n_gold, 1)
        return cls(precision, recall, 2 * n_right / max(n_gold + n_given, 1))


class LabelScores(NamedTuple):
    """How well one label was given."""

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
    confusion: Pairs
    n_examples: int

    @property
    def confusions(self) -> list[Confusion]:
        """The mistakes, commonest first."""
        return confusions_of(self.confusion)

    def report(self, n_confusions: int = 10) -> Report:
        """The scores of a text classifier, and its commonest confusions."""
        overall = [
            ("Accuracy", f"{self.accuracy:.2%}", f"of {quantity(self.n_examples, 'text')}"),
            ("Macro F1", f"{self.macro_f1:.2%}", ""),
        ]
        return [
            Table(overall, "<><"),
            scores_table("Labels", self.labels),
            confusions_table(self.confusions[:n_confusions], "labelled as"),
        ]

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
    labels = [
        LabelScores(x, *Scores.of(wanted[x], given[x], confusion[x, x]), wanted[x])
        for x in in_stable_order([*wanted, *given])
    ]
    macro_f1 = fmean(scores.f1 for scores in labels)
    return Evaluation(accuracy_of(confusion), macro_f1, labels, confusion, confusion.total())


def accuracy_of(pairs: Pairs) -> float:
    """The share of the pairs, of which there must be some, whose two labels agree."""
    return sum(times for (gold, given), times in pairs.items() if gold == given) / pairs.total()


def confusions_of(pairs: Pairs) -> list[Confusion]:
    """The pairs whose labels differ, commonest first."""
    return [Confusion(gold, given, n) for (gold, given), n in pairs.most_common() if gold != given]


def scores_table(title: str, rows: Iterable[Sequence[Any]]) -> Table:
    """Rows of a label, its precision, recall and F1, and how many times it is the right one."""
    cells = [(label, *(f"{x:.2%}" for x in shares), f"{n:,}") for label, *shares, n in rows]
    return Table(cells, "<>>>>", ("", "precision", "recall", "F1", "in gold"), title)


def confusions_table(confusions: Iterable[Confusion], verb: str) -> Table:
    """Rows such as "12 NN tagged as JJ", where the `verb` is "tagged as"."""
    rows = [(times, gold, verb, given) for gold, given, times in confusions]
    return Table(rows, "><<<", title="Commonest confusions")
