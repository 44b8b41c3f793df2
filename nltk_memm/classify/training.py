"""Setting the engine a task: from dicts, from an encoding, or onward from an existing model."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from ..checks import brief
from ..compiled import Array
from ..linear.design import choose_layout
from ..linear.fit import Task, Training, fit
from ..linear.softmax import LN2
from ..linear.sparse import Layout, Rows
from .collect import (
    Collector,
    example_place,
    featuresets_of,
    in_given_order,
    in_stable_order,
    number_labels,
)
from .encodings import as_table, joint_rows
from .featuresets import MAGNITUDE, Feature
from .index import FeatureIndex
from .options import Options
from .table import Table


def train_table(
    examples: Iterable[Any],
    options: Options,
    initial: Table | None = None,
    place: Callable[[int], str] = example_place,
) -> tuple[Table, Training]:
    """Learn from (featureset, label) pairs, which are read once."""
    seen: list[Hashable] = []
    collector = Collector(options.numeric, place, initial.index.features if initial else ())
    features, rows = collector.read(featuresets_of(examples, seen), options.count_cutoff)
    labels = options.labels or in_stable_order(seen)
    if initial:
        labels = list(dict.fromkeys([*initial.labels, *labels]))
    task = plan(rows, number_labels(seen, labels, place), labels, len(features), features, options)
    weights, training = run(task := _continuing(task, initial) if initial else task, options)
    table = Table(labels, FeatureIndex(features.copy), task.layout, weights, task.has_bias)
    return table.only(weights != 0)[0] if options.penalty.l1 else table, training


def train_encoding(
    examples: Iterable[Any], encoding: Any, options: Options
) -> tuple[Array, Training]:
    """Learn the base-2 weights of one of NLTK's encodings, or the user's own."""
    labels = in_given_order(encoding.labels())
    if options.labels and set(options.labels) != set(labels):
        raise ValueError("labels differs from the encoding's labels; give only one of the two")
    seen: list[Hashable] = []
    if known := as_table(encoding):
        table, ids = known
        rows = table.index.encode(featuresets_of(examples, seen), example_place)
        layout, has_bias = table.layout, table.has_bias
        magnitudes = _magnitudes(table.index.features, len(layout.starts) - 1)
    else:
        rows, layout, ids = joint_rows(encoding, featuresets_of(examples, seen), example_place)
        has_bias = False
        magnitudes = np.bincount(rows.columns, rows.values != 1, len(ids)) > 0
        magnitudes = np.isin(ids, ids[magnitudes])
    targets = number_labels(seen, labels, example_place)
    importance = _importance(targets, labels, options)
    task = Task(rows, targets, len(labels), layout, has_bias, importance, magnitudes)
    distinct, ties = np.unique(ids, return_inverse=True)
    if len(distinct) < len(ids):
        task = replace(task, ties=ties)
    weights = np.zeros(encoding.length())
    weights[ids], training = run(task, options)
    return weights, training


def plan(
    rows: Rows,
    targets: Array,
    labels: Sequence[Hashable],
    n_columns: int,
    features: Sequence[Feature],
    options: Options,
) -> Task:
    """The task for encoded examples. `features` are the first columns; the rest are categories."""
    bias = options.bias or len(rows.values) > 0  # a threshold on a magnitude needs a bias
    layout = choose_layout(rows, targets, n_columns, len(labels), fill=options.fill, has_bias=bias)
    magnitudes = _magnitudes(features, n_columns + bias) if len(rows.values) else None
    importance = _importance(targets, labels, options)
    task = Task(rows, targets, len(labels), layout, bias, importance, magnitudes)
    return replace(task, twins=_twins(features, n_columns + bias))


def run(task: Task, options: Options) -> tuple[Array, Training]:
    """The task's base-2 weights, with progress shown on a terminal."""
    trace = options.trace if sys.stderr and sys.stderr.isatty() else 0
    with _progress_bar() if trace >= 3 else nullcontext(lambda objective: None) as progress:
        weights, training = fit(task, options.penalty, options.solver, progress)
    if trace > 0 or training.stop == "interrupted":  # a half-trained model must not pass unnoticed
        summary = "{0.algorithm}: {0.steps} steps, objective {0.objective:.6g} ({0.stop})"
        print(f"Trained {len(weights):,} weights by {summary.format(training)}", file=sys.stderr)
    return weights / LN2, training


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    with tqdm(desc="Training", unit=" steps", leave=False) as bar:

        def show(objective: float) -> None:
            bar.set_postfix_str(f"objective {objective:.6g}", refresh=False)
            bar.update()

        yield show


def _magnitudes(features: Sequence[Feature], n_columns: int) -> Array:
    mask = np.zeros(n_columns, bool)
    mask[: len(features)] = [value is MAGNITUDE for _, value in features]
    return mask


def _twins(features: Sequence[Feature], n_columns: int) -> Array | None:
    """Both values of each name that is sometimes `False` and sometimes `True`."""
    if not (denied := {name for name, value in features if value is False}):
        return None
    names = denied.intersection(name for name, value in features if value is True)
    mask = np.zeros(n_columns + 1, bool)  # a model that continues may bring a bias
    mask[: len(features)] = [name in names and type(value) is bool for name, value in features]
    return mask


def _continuing(task: Task, initial: Table) -> Task:
    """The task with the old model's weights added to its layout, as its start."""
    n_columns, n_labels = len(task.layout.starts) - 1 - task.has_bias, task.n_labels
    has_bias = task.has_bias or initial.has_bias
    old_columns = initial.layout.columns()
    old_columns[initial.n_pairs :] = n_columns
    old_cells = old_columns * n_labels + initial.layout.labels
    bias_cells = n_columns * n_labels + np.arange(n_labels * has_bias)
    new_cells = task.layout.columns() * n_labels + task.layout.labels
    cells = np.unique(np.concatenate([old_cells, new_cells, bias_cells]))
    start = np.zeros(len(cells))
    old_weights = np.nan_to_num(initial.weights * LN2, posinf=30, neginf=-30)
    start[np.searchsorted(cells, old_cells)] = old_weights
    layout = Layout.of_pairs(*np.divmod(cells, n_labels), n_columns + has_bias)
    return replace(task, layout=layout, has_bias=has_bias, initial=start)


def _importance(targets: Array, labels: Sequence[Hashable], options: Options) -> Array:
    """Each example's weight times its label's."""
    importance = np.ones(len(targets))
    if options.example_weights is not None:
        importance = _amounts(options.example_weights, "example_weights")
        if len(importance) != len(targets):
            raise ValueError(f"{len(importance)} example_weights for {len(targets)} examples")
    if isinstance(by_label := options.class_weights, Mapping):
        for label in by_label.keys() - labels:
            raise ValueError(f"class_weights names {label!r}, which is not a label")
        factors = _amounts([by_label.get(label, 1) for label in labels], "class_weights")
        importance *= factors[targets]
    elif isinstance(by_label, str) and by_label == "balanced":
        totals = np.bincount(targets, importance)
        share = totals.sum() / max(np.count_nonzero(totals), 1)
        importance *= share / np.where(totals, totals, 1)[targets]
    elif by_label is not None:
        raise TypeError(f"class_weights must be a dict or 'balanced', got {brief(by_label)}")
    if not importance.any():
        raise ValueError("every example has a weight of zero")
    return importance


def _amounts(given: Iterable[float], keyword: str) -> Array:
    if isinstance(given, (str, Mapping)):
        raise TypeError(f"{keyword} must be a list of numbers, got {brief(given)}")
    try:
        amounts = np.fromiter(given, float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{keyword} must hold numbers: {error}") from None
    for number in np.flatnonzero(~(np.isfinite(amounts) & (amounts >= 0))):
        problem = f"weight {number} is {amounts[number]}"
        raise ValueError(f"{keyword} must be finite and not negative, but {problem}")
    return amounts
