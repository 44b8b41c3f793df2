"""Drawing results. The figures stand alone: pyplot and its windows are not involved."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from .panels import Panel, Scores, panels_of, spread

try:
    from matplotlib import rc_context, ticker
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("plots need matplotlib; run: pip install matplotlib") from error

_STYLE = {
    "text.parse_math": False,  # names are the user's text
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.markersize": 4,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
}
_AXIS_LABELS = {
    "size": "words in the vocabulary",
    "window": "places on each side",
    "examples": "training examples",
}
_ACCURACY = "accuracy (mean ± sd)"
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]  # Okabe and Ito's
_MARKERS = "os^Dv"
_USUAL = {"maxent": 0, "naive-bayes": 1, "scikit-learn": 2}  # the same looks in every plot


class Plot(Figure):
    """A figure that a notebook shows, as it would one of pyplot's."""

    def image(self, format: str) -> bytes:
        """The content of a "png", "pdf" or "svg" file."""
        with rc_context(_STYLE), io.BytesIO() as file:
            self.savefig(file, format=format)
            return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.image("png")


def draw(chart: str, title: str, names: Sequence[str], scores: Scores) -> Plot:
    """The kind of `chart` for some scores, whose axes have these `names`."""
    with rc_context(_STYLE):
        figure = Plot(layout="constrained", dpi=110)
        _CHARTS[chart](figure, names, scores)
        figure.suptitle(title, wrap=True)
    return figure


def _curves(figure: Figure, names: Sequence[str], scores: Scores) -> None:
    """A line for each column, in a band of one standard deviation."""
    for axes, panel in _arrange(figure, list(panels_of(scores)), 2, 4.8, 3.1):
        places = range(len(panel.rows))  # evenly spaced, since sizes grow geometrically from 0
        for column, looks in _looks(panel):
            mean, sd = _column(panel, column)
            axes.plot(places, mean, label=column, **looks)
            axes.fill_between(places, mean - sd, mean + sd, color=looks["color"], alpha=0.1, lw=0)
        axes.set_xticks(places, map(str, panel.rows))
        axes.set(xlabel=_AXIS_LABELS[names[-2]], ylabel=_ACCURACY)
        axes.grid()
    _legend(figure)


def _dots(figure: Figure, names: Sequence[str], scores: Scores) -> None:
    """A dot for each cell, on a bar of one standard deviation."""
    panels = list(panels_of(scores))
    for axes, panel in _arrange(figure, panels, 2, 5.0, 1.0 + 0.7 * len(panels[0].rows)):
        axes.sharex(figure.axes[0])
        places = np.arange(len(panel.rows))
        shifts = (np.arange(len(panel.columns)) + 0.5) / len(panel.columns) * 0.7 - 0.35
        for (column, looks), shift in zip(_looks(panel), shifts):
            mean, sd = _column(panel, column)
            looks |= {"linestyle": "", "marker": looks["marker"] or "x"}
            axes.errorbar(mean, places + shift, xerr=sd, label=column, **looks)
            for x, end, y in zip(mean, mean + sd, places + shift):
                axes.annotate(f"{x:.3f}", (end, y), (5, -2.5), textcoords="offset points", size=7)
        axes.margins(x=0.1)
        axes.set_yticks(places, map(str, panel.rows))
        axes.set_yticks(places[1:] - 0.5, minor=True)
        axes.tick_params(axis="y", which="both", length=0)
        axes.set(xlabel=_ACCURACY, ylim=(len(places) - 0.5, -0.5))
        axes.grid(axis="x")
        axes.grid(axis="y", which="minor", color="0.75")
    figure.axes[0].autoscale(axis="x")  # to the scores of all panels
    _legend(figure)


def _heat_map(figure: Figure, names: Sequence[str], scores: Scores) -> None:
    """A row of maps for each word, on one scale. The baseline, a constant, is in their titles."""
    panels = list(panels_of(scores))
    panels = [panel for panel in panels if panel.key[1] != "majority"] or panels
    tables = {p.key: np.array([_column(p, column)[0] for column in p.columns]).T for p in panels}
    baselines = {key[0]: fmean(v) for key, v in scores.items() if key[1] == "majority"}
    across = len({panel.key[1] for panel in panels})
    size = 1.2 + 0.42 * max(len(panels[0].columns), 6), 1.1 + 0.24 * max(len(panels[0].rows), 6)
    for axes, panel in _arrange(figure, panels, across, *size):
        word, table = panel.key[0], tables[panel.key]
        peers = [other for key, other in tables.items() if key[0] == word]
        low, high = np.quantile(peers, [0.1, 1])  # the cells near the baseline would wash it out
        image = axes.imshow(table, cmap="YlGnBu", vmin=low, vmax=high, aspect="auto")
        for (row, column), mean in np.ndenumerate(table):
            colour = "white" if image.norm(mean) > 0.55 else "black"
            weight = "bold" if mean == table.max() else "normal"
            text = f"{mean:.3f}".removeprefix("0")
            axes.text(column, row, text, ha="center", va="center", c=colour, size=8, weight=weight)
        axes.set_xticks(range(len(panel.columns)), map(str, panel.columns))
        axes.set_yticks(range(len(panel.rows)), map(str, panel.rows))
        axes.set(xlabel=_AXIS_LABELS["window"], ylabel=_AXIS_LABELS["size"], frame_on=False)
        axes.tick_params(length=0)
        if word in baselines:
            axes.set_title(f"{panel.name} (majority {baselines[word]:.3f})")


def _descent(figure: Figure, names: Sequence[str], scores: Scores) -> None:
    """The objective against time, and against steps."""
    objective, seconds = panels_of(scores)
    figure.set_size_inches(8.8, 3.6)
    by_time, by_steps = figure.subplots(1, 2, sharey=True)
    for column, looks in _looks(objective):
        values = _column(objective, column)[0]
        by_time.plot(_column(seconds, column)[0], values, label=column, **looks)
        by_steps.plot(objective.rows, values, **looks)
    by_time.set(xlabel="seconds", ylabel="negative log-likelihood per example", xscale="log")
    by_steps.set(xlabel="steps", xscale="log")
    by_steps.set_xticks(objective.rows)
    for axes in (by_time, by_steps):
        axes.xaxis.set(major_formatter="{x:g}", minor_locator=ticker.NullLocator())
        axes.grid()
    _legend(figure)


def _arrange(
    figure: Figure, panels: list[Panel], across: int, width: float, height: float
) -> Iterator[tuple[Any, Panel]]:
    """Axes of about this size in inches for each panel, so many to a row."""
    across = min(across, len(panels))
    down = math.ceil(len(panels) / across)
    figure.set_size_inches(max(across * width, 6.4), down * height + 0.7)
    for number, panel in enumerate(panels, 1):
        yield figure.add_subplot(down, across, number, title=panel.name), panel


def _looks(panel: Panel) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, column in enumerate(panel.columns):
        number = _USUAL.get(column, number) % len(_COLOURS)
        if column == "majority":
            yield column, {"color": "0.45", "linestyle": "--", "marker": ""}
        else:
            looks = {"color": _COLOURS[number], "marker": _MARKERS[number], "zorder": 9 - number}
            yield column, looks


def _column(panel: Panel, column: Any) -> tuple[Any, Any]:
    """The means and standard deviations down one column."""
    cells = [panel.scores.get((row, column), [np.nan]) for row in panel.rows]
    spreads = [spread(cell) or 0.0 for cell in cells]
    return np.array(list(map(fmean, cells))), np.array(spreads)


def _legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))


_CHARTS: dict[str, Callable[[Figure, Sequence[str], Scores], None]] = {
    "curves": _curves,
    "dots": _dots,
    "heat map": _heat_map,
    "descent": _descent,
}
