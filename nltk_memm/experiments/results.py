"""The scores of an experiment, as tables, CSV, JSON and plots."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from ..classify.scores import Evaluation, evaluate
from ..storage import FilePath, replacing
from ..storage.table import guarded
from ..tables import Markdown, as_markdown, escaped, quantity
from .checks import one_of
from .outcomes import Difference, Outcome, Setting, difference
from .panels import Key, Panel, panels_of, score_tables, spread
lazy from . import plots  # matplotlib is optional, and slow to import

FORMATS = {".txt": "table", ".md": "table", ".csv": "csv", ".json": "json"}
PLOT_SUFFIXES = (".png", ".pdf", ".svg")

_RIVALS = ("model", "tagger")  # the axes along which `details` compares
_AMOUNTS = ("size", "window", "examples")  # those of which it takes the largest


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
        scores: Iterable[tuple[Setting, float | Outcome]],
        chart: str = "dots",
    ) -> None:
        """Group the scores by their settings along `axes`. `chart` is the kind of plot."""
        self.title, self.axes, self.chart = title, tuple(axes), chart
        scored: dict[Key, list[float]] = {}
        self._outcomes: dict[Key, list[Outcome]] = {}
        for setting, score in scores:
            key = tuple(setting[axis] for axis in axes)
            if isinstance(score, Outcome):
                self._outcomes.setdefault(key, []).append(score)
                score = score.accuracy
            scored.setdefault(key, []).append(score)
        values = [list(dict.fromkeys(axis)) for axis in zip(*scored)]
        in_order = sorted(scored, key=lambda key: list(map(list.index, values, key)))
        self.scores = {key: scored[key] for key in in_order}

    def mean(self, **setting: Any) -> float:
        """The mean over splits of one setting, such as `word="line", size=100, model="maxent"`.

        An axis that has only one value may be left out.
        """
        return fmean(self.scores[self._key_of(setting)])

    def evaluation(self, **setting: Any) -> Evaluation:
        """Each label's precision and recall, and the confusions, of one setting over all splits."""
        outcomes = self._outcomes_of(setting)
        return evaluate([*zip(each.gold, each.given) for each in outcomes])

    def difference(self, **setting: Any) -> Difference:
        """Whether one setting really beats another: give one axis as a pair, the rest as in `mean`.

        For example, `word="line", size=100, model=("maxent", "naive-bayes")`.
        """
        paired = [axis for axis, value in setting.items() if isinstance(value, (tuple, list))]
        if len(paired) != 1 or len(setting[paired[0]]) != 2:
            raise ValueError("give one axis a pair of values, as in model=('maxent', 'majority')")
        (axis,) = paired
        first, second = (self._outcomes_of(setting | {axis: value}) for value in setting[axis])
        return difference(first, second)

    def details(self) -> str:
        """In Markdown: whether the best model really beats the others, and how it does by label.

        It is for the largest size, window and number of examples, as the best would flatter.
        """
        paragraphs = []
        for setting, axis, rivals in self._contests():
            best = max(rivals, key=lambda rival: self.mean(**setting, **{axis: rival}))
            name = ", ".join(f"{axis} {value}" for axis, value in {**setting, axis: best}.items())
            verdicts = [
                _verdict(best, other, self.difference(**setting, **{axis: (best, other)}))
                for other in rivals
                if other != best
            ]
            paragraphs += [escaped(f"Over all splits: {name}"), "\n".join(verdicts)]
            scores = self.evaluation(**setting, **{axis: best})
            paragraphs.append(as_markdown(scores.label_tables()))
        return Markdown("\n\n".join(filter(None, paragraphs)) + "\n")

    def records(self) -> list[dict[str, Any]]:
        """A dict for each setting: its axes, `mean`, `sd` (None for one split) and `scores`."""
        return [
            {
                **dict(zip(self.axes, key)),
                "mean": fmean(scores),
                "sd": spread(scores),
                "scores": scores,
            }
            for key, scores in self.scores.items()
        ]

    def panels(self) -> Iterator[Panel]:
        """The scores, table by table."""
        return panels_of(self.scores)

    def text(self, format: str = "table") -> str:
        """The results as Markdown tables ("table"), "csv" or "json"."""
        if one_of("format", format, ("table", "csv", "json")) == "json":
            return json.dumps({"title": self.title, "results": self.records()}, indent=1) + "\n"
        if format == "csv":
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow([*self.axes, "mean", "sd", "splits"])
            for key, scores in self.scores.items():
                writer.writerow([*map(guarded, key), fmean(scores), spread(scores), len(scores)])
            return text.getvalue()
        return as_markdown(score_tables(self.title, self.axes, self.scores)) + "\n"

    def save(self, path: FilePath) -> None:
        """Write a .csv, .json, .md or .txt file. If that fails, an older file stays whole."""
        text = self.text(FORMATS[suffix_of(path, FORMATS)])
        with replacing(path) as file:
            file.write(text.encode())

    def plot(self, path: FilePath | None = None) -> Any:
        """A matplotlib figure, which is also saved if a .png, .pdf or .svg `path` is given."""
        suffix = None if path is None else suffix_of(path, PLOT_SUFFIXES)
        figure = plots.draw(self.chart, self.title, self.axes, self.scores)
        if path is not None and suffix:
            with replacing(path) as file:
                file.write(figure.image(suffix.removeprefix(".")))
        return figure

    def __str__(self) -> str:
        return self.text().rstrip()

    def __repr__(self) -> str:
        return f"<Results of {quantity(len(self.scores), 'setting')}: {self.title}>"

    def _repr_markdown_(self) -> str:
        return self.text()

    def _key_of(self, setting: Setting) -> Key:
        for axis in setting:
            one_of("axis", axis, self.axes)
        found = [key for key in self.scores if setting.items() <= dict(zip(self.axes, key)).items()]
        if len(found) != 1:
            problem = f"{setting} matches {len(found)} settings, not 1"
            raise LookupError(f"{problem}; the axes are {', '.join(self.axes)}")
        return found[0]

    def _outcomes_of(self, setting: Setting) -> list[Outcome]:
        if not self._outcomes:
            raise ValueError("these results are not those of a model on held-out examples")
        return self._outcomes[self._key_of(setting)]

    def _contests(self) -> Iterator[tuple[Setting, str, list[Any]]]:
        """Each setting that `details` is for, the axis that it leaves out, and the rivals there."""
        axis = next((axis for axis in self.axes if axis in _RIVALS), self.axes[-1])
        settings = [dict(zip(self.axes, key)) for key in self.scores]
        largest = {a: max(s[a] for s in settings) for a in self.axes if a in _AMOUNTS}
        rivals = list(dict.fromkeys(setting[axis] for setting in settings))
        for setting in settings:
            if setting.pop(axis) == rivals[0] and largest.items() <= setting.items():
                yield setting, axis, rivals


def _verdict(best: Any, other: Any, difference: Difference) -> str:
    """A list item that says whether the best model really beats another."""
    relation = "beats" if difference.is_significant else "is not clearly better than"
    figures = f"{difference.mean:+.3f}, p = {difference.p_value:.2g}"
    return f"- {escaped(best)} {relation} {escaped(other)} ({figures})"


def suffix_of(path: FilePath, suffixes: Iterable[str]) -> str:
    """The suffix of a file to write, which must be one of these."""
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in one of {', '.join(suffixes)}")
    return suffix
