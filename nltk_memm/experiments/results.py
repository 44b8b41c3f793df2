"""The scores of an experiment, as tables, CSV and JSON."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from ..storage.files import FilePath, replacing
from .cells import Setting
from .checks import one_of

FORMATS = {".txt": "table", ".md": "table", ".csv": "csv", ".json": "json"}
PLOT_SUFFIXES = (".png", ".pdf", ".svg")


class Panel(NamedTuple):
    """One table or plot: the scores over the last two axes, for one value of each other axis."""

    key: tuple[Any, ...]
    rows: list[Any]
    columns: list[Any]
    scores: dict[tuple[Any, Any], list[float]]

    @property
    def name(self) -> str:
        return ", ".join(map(str, self.key))


class Results:
    """An experiment's scores, one for each setting and split. `print` shows them as tables.

    >>> scores = [({"word": "line", "model": "maxent"}, score) for score in (0.8, 0.9)]
    >>> results = Results("Accuracy", ("word", "model"), scores)
    >>> results.scores
    {('line', 'maxent'): [0.8, 0.9]}
    >>> print(results)
    Accuracy (mean ± standard deviation)
    <BLANKLINE>
    | word |        maxent |
    | ---- | ------------: |
    | line | 0.850 ± 0.071 |
    """

    def __init__(
        self,
        title: str,
        axes: Sequence[str],
        scores: Iterable[tuple[Setting, float]],
        chart: str = "dots",
    ) -> None:
        """Group the scores by their settings along `axes`. `chart` is the kind of plot."""
        self.title, self.axes, self.chart = title, tuple(axes), chart
        self.scores: dict[tuple[Any, ...], list[float]] = {}
        for setting, score in scores:
            self.scores.setdefault(tuple(setting[axis] for axis in axes), []).append(score)

    def mean(self, **setting: Any) -> float:
        """The mean over splits of one setting, such as `word="line", size=100, model="maxent"`.

        An axis that has only one value may be left out.
        """
        for axis in setting:
            one_of("axis", axis, self.axes)
        found = [record for record in self.records() if setting.items() <= record.items()]
        if len(found) != 1:
            axes = ", ".join(self.axes)
            raise LookupError(
                f"{setting} matches {len(found)} settings, not 1; the axes are {axes}"
            )
        return found[0]["mean"]

    def records(self) -> list[dict[str, Any]]:
        """A dict for each setting: its axes, `mean`, `sd` (None for one split) and `scores`."""
        return [
            {
                **dict(zip(self.axes, key)),
                "mean": fmean(scores),
                "sd": _sd(scores),
                "scores": scores,
            }
            for key, scores in self.scores.items()
        ]

    def panels(self) -> Iterator[Panel]:
        """The scores, table by table."""
        tables: dict[tuple[Any, ...], dict[tuple[Any, Any], list[float]]] = {}
        for (*key, row, column), scores in self.scores.items():
            tables.setdefault(tuple(key), {})[row, column] = scores
        for name, table in tables.items():
            rows, columns = (list(dict.fromkeys(values)) for values in zip(*table))
            yield Panel(name, rows, columns, table)

    def text(self, format: str = "table") -> str:
        """The results as Markdown tables ("table"), "csv" or "json"."""
        if one_of("format", format, ("table", "csv", "json")) == "json":
            return json.dumps({"title": self.title, "results": self.records()}, indent=1) + "\n"
        if format == "csv":
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow([*self.axes, "mean", "sd", "splits"])
            for key, scores in self.scores.items():
                writer.writerow([*map(_inert, key), fmean(scores), _sd(scores), len(scores)])
            return text.getvalue()
        has_spread = any(len(scores) > 1 for scores in self.scores.values())
        title = self.title + " (mean ± standard deviation)" * has_spread
        return "\n\n".join([title, *map(self._table, self.panels())]) + "\n"

    def save(self, path: FilePath) -> None:
        """Write a .csv, .json, .md or .txt file. If that fails, an older file stays whole."""
        text = self.text(FORMATS[suffix_of(path, FORMATS)])
        with replacing(path) as file:
            file.write(text.encode())

    def plot(self, path: FilePath | None = None) -> Any:
        """A matplotlib figure, which is also saved if a .png, .pdf or .svg `path` is given."""
        from . import plots

        return plots.draw(self, path)

    def __str__(self) -> str:
        return self.text().rstrip()

    def __repr__(self) -> str:
        return f"<Results of {len(self.scores)} settings: {self.title}>"

    def _table(self, panel: Panel) -> str:
        down, across = self.axes[-2:]
        corner = f"{down} \\ {across}" if isinstance(panel.columns[0], int) else down
        lines = [[corner, *map(str, panel.columns)]]
        for row in panel.rows:
            cells = (panel.scores.get((row, column)) for column in panel.columns)
            lines.append([str(row), *map(_summary, cells)])
        first, *widths = (max(3, *map(len, column)) for column in zip(*lines))
        lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
        padded = ([head.ljust(first), *map(str.rjust, rest, widths)] for head, *rest in lines)
        table = "\n".join(f"| {' | '.join(line)} |" for line in padded)
        return f"{panel.name}\n\n{table}" if panel.key else table


def suffix_of(path: FilePath, suffixes: Iterable[str]) -> str:
    """The suffix of a file to write, which must be one of these."""
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in one of {', '.join(suffixes)}")
    return suffix


def _sd(scores: list[float]) -> float | None:
    return stdev(scores) if len(scores) > 1 else None


def _summary(scores: list[float] | None) -> str:
    if not scores:
        return ""
    return f"{fmean(scores):.3f}" + ("" if (sd := _sd(scores)) is None else f" ± {sd:.3f}")


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading quote."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
