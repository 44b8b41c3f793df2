"""`nltk-memm inspect`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from ..classify.classifier import MaxentClassifier
from ..classify.explanation import WeightedFeature
from ..classify.text import KIND, TextClassifier
from ..storage import State, checking
from ..tables import Report, Table, printable
from ..tag.chunker import MEMMChunker
from ..tag.tagger import MEMMTagger
from .io import model_argument, print_report, read_model

_PREVIOUS = "tag[-1]"


@click.command()
@model_argument
@click.option(
    "--top",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="List N features and N transitions.",
)
@click.option("--label", metavar="TAG", help="List only what favours this tag or label.")
def inspect(model: str, top: int, label: str | None) -> None:
    """Show a model's settings and its strongest weights.

    MODEL holds a classifier, or a tagger or chunker, whose transitions are listed too. Weights are
    in bits: a weight of 3 multiplies a label's odds by 8.
    """
    saved = read_model(model, "classifier", "tagger", "chunker", KIND)
    classifier, settings = _load(saved, model)
    labels = {str(each): each for each in classifier.labels()}
    if label is not None and label not in labels:
        listed = (", " if saved["kind"] == KIND else " ").join(labels)
        raise ValueError(f"{model} has no label {label!r}; it has {listed}")
    if training := classifier.training:
        settings["prior"] = f"sigma {training.sigma:.3g}, l1 {training.l1:g}"
        objective = "" if saved["kind"] == KIND else f", objective {training.objective:.6g}"
        steps = f"{training.steps} steps{objective} ({training.stop})"
        settings["training"] = f"{training.algorithm}: {steps}"
    if isinstance(classifier, TextClassifier):
        weights = _terms(classifier, top, classifier.labels() if label is None else [labels[label]])
    else:
        has_history = saved["kind"] != "classifier" and settings["order"] != 0
        weights = _features(classifier, top, None if label is None else labels[label], has_history)
    print_report([Table(list(settings.items()), "<<"), *weights])


def _terms(classifier: TextClassifier, top: int, labels: list[Any]) -> Report:
    """For each label, the terms that most favour it."""
    report: Report = []
    for label in labels:
        strongest = classifier.top_features(top, label)
        rows = [(f"{w.weight:+.2f}", w.name, w.value) for w in strongest if w.weight > 0]
        report.append(Table(rows, "><<", title=f"Strongest terms for {printable(label)}"))
    return report


def _features(classifier: MaxentClassifier, top: int, label: Any, has_history: bool) -> Report:
    """The strongest features, and apart from them a tagger's transitions."""
    others = (w for w in _strongest(classifier, label) if not has_history or w.name != _PREVIOUS)
    rows = [(f"{w.weight:+.2f}", w.label, f"{w.name} = {w.value!r}") for w in islice(others, top)]
    report: Report = [Table(rows, "><<", title="Top features")]
    if has_history:
        liked = (w for w in _strongest(classifier, label) if w.name == _PREVIOUS and w.weight > 0)
        transitions = [(f"{w.weight:+.2f}", w.value, "->", w.label) for w in islice(liked, top)]
        report.append(Table(transitions, "><<<", title="Strongest transitions"))
    return report


def _load(saved: State, path: str) -> tuple[MaxentClassifier | TextClassifier, dict[str, Any]]:
    """What holds the model's weights, and the model's settings."""
    if (kind := saved["kind"]) == KIND:
        texts = TextClassifier.from_state(saved, path)
        return texts, {"kind": kind, "labels": len(texts.labels()), "terms": texts.n_terms}
    if kind == "classifier":
        classifier = MaxentClassifier.from_state(saved, path)
        sizes = {"labels": len(classifier.labels()), "weights": len(classifier.weights())}
        return classifier, {"kind": kind, **sizes}
    with checking(path):
        code: dict[str, Any] = dict.fromkeys(saved["needs"], _no_features)
    if kind == "tagger":
        tagger = MEMMTagger.from_state(saved, path, **code)
        return tagger.classifier(), {"kind": kind, **tagger.settings()}
    chunker = MEMMChunker.from_state(saved, path, **code)
    settings = {"kind": kind, "scheme": chunker.scheme.name, **chunker.tagger.settings()}
    return chunker.tagger.classifier(), settings


def _no_features(*arguments: object) -> dict[str, Any]:
    """Stands in for the user's own function, since nothing is tagged here."""
    return {}


def _strongest(classifier: MaxentClassifier, label: Any) -> Iterator[WeightedFeature]:
    """All of `top_features`, but lazily: to name every one of millions of weights is slow."""
    done, n = 0, 10_000
    while done < len(weights := classifier.top_features(n, label)):
        yield from weights[done:]
        done, n = len(weights), n * 10
