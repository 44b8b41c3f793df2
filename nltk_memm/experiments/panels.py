"""Scores arranged in panels, each of which is shown as a table or drawn as a plot."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from ..tables import Report, Table

Key = tuple[Any, ...]  # a setting's value on each axis
Scores = Mapping[Key, list[float]]  # for each setting, one score a split


class Panel(NamedTuple):
    """One table or plot: the scores over the last two axes, for one value of each other axis."""

    key: Key
    rows: list[Any]
    columns: list[Any]
    scores: dict[tuple[Any, Any], list[float]]

    @property
    def name(self) -> str:
        return ", ".join(map(str, self.key))


def panels_of(scores: Scores) -> Iterator[Panel]:
    tables: dict[Key, dict[tuple[Any, Any], list[float]]] = {}
    for (*key, row, column), cell in scores.items():
        tables.setdefault(tuple(key), {})[row, column] = cell
    for name, table in tables.items():
        rows, columns = (list(dict.fromkeys(values)) for values in zip(*table))
        yield Panel(name, rows, columns, table)


def spread(scores: list[float]) -> float | None:
    """The standard deviation, if there are several splits."""
    return stdev(scores) if len(scores) > 1 else None


def score_tables(title: str, axes: Sequence[str], scores: Scores) -> Report:
    """Every setting's mean."""
    if any(len(cell) > 1 for cell in scores.values()):
        title += " (mean ± standard deviation)"
    report: Report = [title]
    others, baselines = _without_baselines(axes, scores)
    if baselines:
        shown = [
            _summary(cell) if word is None else f"{word} {_summary(cell)}"
            for word, cell in baselines.items()
        ]
        report.append(f"Majority baseline: {', '.join(shown)}")
    return report + [_score_table(panel, *axes[-2:]) for panel in panels_of(others)]


def _without_baselines(
    axes: Sequence[str], scores: Scores
) -> tuple[Scores, dict[Any, list[float]]]:
    """Take out the majority's scores where they only repeat, and give them once for each word."""
    keys_by_word: dict[Any, list[Key]] = {}
    for key in scores:
        setting = dict(zip(axes, key))
        if setting.get("model") == "majority":
            keys_by_word.setdefault(setting.get("word"), []).append(key)
    others, baselines = dict(scores), {}
    for word, keys in keys_by_word.items():
        if len(keys) > 1 and all(scores[key] == scores[keys[0]] for key in keys):
            baselines[word] = scores[keys[0]]
            for key in keys:
                del others[key]
    return others, baselines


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
