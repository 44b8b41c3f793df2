"""Results as Markdown, which reads well on a terminal and is drawn by a notebook."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..classify.evaluation import Evaluation
from .outcomes import Difference
from .panels import Panel, Scores, panels_of, spread, without_baselines

_MARKUP = re.compile(r"[\\|<>\[\]*`&$~#]|\b_")
_MOST_LABELS = 20  # a matrix of more is too wide to read


def plain(name: object) -> str:
    """A user's name for something, as text that Markdown shows as it is."""
    text = str(name)
    return _MARKUP.sub(r"\\\g<0>", text if text.isprintable() else repr(text))


def score_tables(title: str, axes: Sequence[str], scores: Scores) -> list[str]:
    """The paragraphs that give every setting's mean."""
    if any(len(cell) > 1 for cell in scores.values()):
        title += " (mean ± standard deviation)"
    paragraphs = [plain(title)]
    others, baselines = without_baselines(axes, scores)
    if baselines:
        shown = [
            _summary(cell) if word is None else f"{plain(word)} {_summary(cell)}"
            for word, cell in baselines.items()
        ]
        paragraphs.append(f"Majority baseline: {', '.join(shown)}")
    for panel in panels_of(others):
        if panel.key:
            paragraphs.append(plain(panel.name))
        paragraphs.append(_score_table(panel, *axes[-2:]))
    return paragraphs


def label_tables(result: Evaluation) -> list[str]:
    """Each label's scores, and the confusion matrix of the commonest labels."""
    rows = [
        [plain(label), *(f"{share:.3f}" for share in shares), str(n_examples)]
        for label, *shares, n_examples in result.labels
    ]
    commonest = sorted(result.labels, key=lambda scores: -scores.n_examples)[:_MOST_LABELS]
    labels = [scores.label for scores in result.labels if scores in commonest]
    counts = [[plain(gold), *(str(result.confusion[gold, x]) for x in labels)] for gold in labels]
    return [
        _table(["label", "precision", "recall", "F1", "examples"], rows),
        _table(["right \\ given", *map(plain, labels)], counts),
    ]


def verdict(best: Any, other: Any, difference: Difference) -> str:
    """A list item that says whether the best model really beats another."""
    relation = "beats" if difference.is_significant else "is not clearly better than"
    figures = f"{difference.mean:+.3f}, p = {difference.p_value:.2g}"
    return f"- {plain(best)} {relation} {plain(other)} ({figures})"


def _score_table(panel: Panel, down: str, across: str) -> str:
    corner = f"{down} \\ {across}" if isinstance(panel.columns[0], int) else down
    rows = [
        [plain(row), *(_summary(panel.scores.get((row, column))) for column in panel.columns)]
        for row in panel.rows
    ]
    return _table([corner, *map(plain, panel.columns)], rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    """Names on the left, then columns of figures."""
    first, *widths = (max(3, *map(len, column)) for column in zip(header, *rows))
    rule = ["-" * first, *(":".rjust(width, "-") for width in widths)]
    lines = []
    for name, *figures in (header, rule, *rows):
        lines.append(f"| {' | '.join([name.ljust(first), *map(str.rjust, figures, widths)])} |")
    return "\n".join(lines)


def _summary(scores: list[float] | None) -> str:
    if not scores:
        return ""
    mean, sd = fmean(scores), spread(scores)
    return f"{mean:.3f}" if sd is None else f"{mean:.3f} ± {sd:.3f}"
