"""Results as Markdown, which reads well on a terminal and is drawn by a notebook."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..tables import Report, Table, escaped
from .outcomes import Difference
from .panels import Panel, Scores, panels_of, spread, without_baselines


def score_tables(title: str, axes: Sequence[str], scores: Scores) -> Report:
    """Every setting's mean."""
    if any(len(cell) > 1 for cell in scores.values()):
        title += " (mean ± standard deviation)"
    report: Report = [title]
    others, baselines = without_baselines(axes, scores)
    if baselines:
        shown = [
            _summary(cell) if word is None else f"{word} {_summary(cell)}"
            for word, cell in baselines.items()
        ]
        report.append(f"Majority baseline: {', '.join(shown)}")
    return report + [_score_table(panel, *axes[-2:]) for panel in panels_of(others)]


def verdict(best: Any, other: Any, difference: Difference) -> str:
    """A list item that says whether the best model really beats another."""
    relation = "beats" if difference.is_significant else "is not clearly better than"
    figures = f"{difference.mean:+.3f}, p = {difference.p_value:.2g}"
    return f"- {escaped(best)} {relation} {escaped(other)} ({figures})"


def _score_table(panel: Panel, down: str, across: str) -> Table:
    corner = f"{down} \\ {across}" if isinstance(panel.columns[0], int) else down
    rows = [
        [row, *(_summary(panel.scores.get((row, column))) for column in panel.columns)]
        for row in panel.rows
    ]
    return Table(rows, "<" + ">" * len(panel.columns), [corner, *panel.columns], panel.name)


def _summary(scores: list[float] | None) -> str:
    if not scores:
        return ""
    mean, sd = fmean(scores), spread(scores)
    return f"{mean:.3f}" if sd is None else f"{mean:.3f} ± {sd:.3f}"
