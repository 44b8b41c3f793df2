"""Training from dicts, from an encoding, or onward from an existing model."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from ..checks import brief
from ..kernels import Array
from ..linear import Dataset, LinearModel, Matrix, Parts, Training, as_matrix, fit
from ..progress import is_watched, progress_bar
from .featuresets import Feature, Magnitude, Place
from .labels import (
    Outputs,
    example_place,
    in_given_order,
    in_stable_order,
    inputs_of,
    number_labels,
)
from .model import DictModel
from .nltk_models import as_blank_model, joint_rows
from .options import Options
from .vectorizer import Collector, FeatureIndex


def train_model(
    examples: Iterable[Any],
    options: Options,
    initial: DictModel | None = None,
    place: Place = example_place,
    share_parts: bool = False,
) -> tuple[DictModel, Training]:
    """Learn from (featureset, label) pairs, which are read once."""
    seen: list[Hashable] = []
    collector = Collector(options.numeric, place, initial.index.features if initial else ())
    features, rows = collector.read(inputs_of(examples, seen), options.count_cutoff, seen)
    labels, outputs = choose_labels(seen, options, initial, share_parts)
    targets = number_labels(seen, labels, place)
    has_bias = needs_bias(rows, options, initial)
    dataset = dataset_of(rows, targets, features, outputs.parts, has_bias)
    linear, training = learn(dataset, labels, options, initial.linear if initial else None)
    model = DictModel(labels, FeatureIndex(features), linear, has_bias, outputs)
    return model.pruned() if options.penalty.l1 else model, training


def train_encoding(
    examples: Iterable[Any], encoding: Any, options: Options
) -> tuple[Array, Training]:
    """Learn the base-2 weights of one of NLTK's encodings, or the user's own."""
    labels = in_given_order(encoding.labels())
    if options.labels and set(options.labels) != set(labels):
        raise ValueError("labels differs from the encoding's labels; give only one of the two")
    seen: list[Hashable] = []
    if known := as_blank_model(encoding):
        model, ids = known
        rows = model.index.encode(inputs_of(examples, seen), example_place)
        layout, has_bias, parts = model.linear.layout, model.has_bias, model.outputs.parts
        magnitudes = _are_magnitudes(model.index.features)
    else:
        joint, layout, ids = joint_rows(encoding, inputs_of(examples, seen), example_place)
        rows = as_matrix(joint)
        has_bias, parts = False, Parts.plain(len(labels))
        magnitudes = np.bincount(joint.columns, joint.values != 1, len(ids)) > 0
        magnitudes = np.isin(ids, ids[magnitudes])
    distinct, ties = np.unique(ids, return_inverse=True)
    dataset = Dataset.of(
        rows,
        number_labels(seen, labels, example_place),
        layout=layout,
        parts=parts,
        bias=has_bias,
        magnitudes=magnitudes,
        ties=ties if len(distinct) < len(ids) else None,
    )
    linear, training = learn(dataset, labels, options)
    weights = np.zeros(encoding.length())
    weights[ids] = np.append(linear.weights, linear.bias)[: len(ids)]
    return weights, training


def choose_labels(
    seen: Sequence[Hashable], options: Options, initial: DictModel | None, share_parts: bool
) -> tuple[list[Any], Outputs]:
    """The labels of a new model, after those of the one that it continues, and its outputs."""
    labels = options.labels or in_stable_order(seen)
    if initial:
        labels = list(dict.fromkeys([*initial.labels, *labels]))
        return labels, Outputs.shared(labels, initial.outputs)
    return labels, Outputs.shared(labels) if share_parts else Outputs.plain(labels)


def needs_bias(matrix: Matrix, options: Options, initial: DictModel | None) -> bool:
    has_magnitudes = matrix.has_values  # a threshold on a magnitude needs a bias
    return options.bias or has_magnitudes or initial is not None


def dataset_of(
    X: Any,
    targets: Array,
    features: Sequence[Feature],
    parts: Parts | None = None,
    has_bias: bool = True,
    n_unnamed: int = 0,
) -> Dataset:
    """The columns of `X` are the `features`, and then `n_unnamed` more categories."""
    return Dataset.of(
        X,
        targets,
        n_features=len(features) + n_unnamed,
        magnitudes=np.pad(_are_magnitudes(features), (0, n_unnamed)),
        booleans=np.pad(_are_booleans(features), (0, n_unnamed)),
        parts=parts,
        bias=has_bias,
    )


def learn(
    dataset: Dataset,
    labels: Sequence[Hashable],
    options: Options,
    initial: LinearModel | None = None,
) -> tuple[LinearModel, Training]:
    """`fit` with the user's options. It shows progress, and Ctrl-C gives the best model so far."""
    weights = weights_of_examples(dataset.targets, labels, options)
    dataset = replace(dataset, weights=weights, fill=not options.only_attested)
    trace = options.trace if is_watched() else 0
    with _progress() if trace >= 3 else nullcontext(lambda objective: None) as progress:
        model, training = fit(dataset, options.penalty, options.solver, initial, progress=progress)
    solver = options.solver
    should_converge = solver.algorithm != "adagrad" and solver.max_iter is None
    fell_short = should_converge and training.stop != "converged"
    is_cut_short = fell_short or training.stop == "interrupted"
    if trace > 0 or is_cut_short:  # a half-trained model must not pass unnoticed
        summary = "{0.algorithm}: {0.steps} steps, objective {0.objective:.6g} ({0.stop})"
        size = len(model.weights) + len(model.bias)
        print(f"Trained {size:,} weights by {summary.format(training)}", file=sys.stderr)
    return model, training


@contextmanager
def _progress() -> Iterator[Callable[[float], None]]:
    with progress_bar(activity="Training", unit="steps") as bar:

        def show(objective: float) -> None:
            bar.set_postfix_str(f"objective {objective:.6g}", refresh=False)
            bar.update()

        yield show


def _are_magnitudes(features: Sequence[Feature]) -> Array:
    return np.array([type(value) is Magnitude for _, value in features], bool)


def _are_booleans(features: Sequence[Feature]) -> Array:
    """Which are the True or the False of a name that has both."""
    if not (denied := {name for name, value in features if value is False}):
        return np.zeros(len(features), bool)
    both = denied.intersection(name for name, value in features if value is True)
    return np.array([name in both and type(value) is bool for name, value in features])


def weights_of_examples(targets: Array, labels: Sequence[Hashable], options: Options) -> Array:
    """Each example's weight times its label's."""
    example_weights = np.ones(len(targets))
    if options.example_weights is not None:
        example_weights = amounts(options.example_weights, "example_weights")
        if len(example_weights) != len(targets):
            raise ValueError(f"{len(example_weights)} example_weights for {len(targets)} examples")
    if isinstance(by_label := options.class_weights, Mapping):
        if strays := by_label.keys() - labels:
            raise ValueError(f"class_weights names {strays.pop()!r}, which is not a label")
        factors = amounts([by_label.get(label, 1) for label in labels], "class_weights")
        example_weights *= factors[targets]
    elif isinstance(by_label, str) and by_label == "balanced":
        totals = np.bincount(targets, example_weights)
        share = totals.sum() / max(int(np.count_nonzero(totals)), 1)
        example_weights *= share / np.where(totals, totals, 1)[targets]
    elif by_label is not None:
        raise TypeError(f"class_weights must be a dict or 'balanced', got {brief(by_label)}")
    if not example_weights.any():
        raise ValueError("every example has a weight of zero")
    return example_weights


def amounts(given: Iterable[float], keyword: str) -> Array:
    if isinstance(given, (str, Mapping)):
        raise TypeError(f"{keyword} must be a list of numbers, got {brief(given)}")
    try:
        numbers = np.fromiter(given, float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{keyword} must hold numbers: {error}") from None
    if not (is_valid := np.isfinite(numbers) & (numbers >= 0)).all():
        first = is_valid.argmin()
        problem = f"weight {first} is {numbers[first]}"
        raise ValueError(f"{keyword} must be finite and not negative, but {problem}")
    return numbers
