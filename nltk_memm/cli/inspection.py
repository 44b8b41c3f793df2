"""`nltk-memm inspect`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from ..classify.classifier import MaxentClassifier
from ..classify.model import WeightedFeature
from ..classify.text import KIND, TextClassifier
from ..storage import State, checking
from ..tag.chunker import MEMMChunker
from ..tag.tagger import MEMMTagger
from .printing import print_table
from .tagging import read_model
from .texts import inspect_texts

_PREVIOUS = "tag[-1]"


@click.command()
@click.argument("model", type=click.Path())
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
    if saved["kind"] == KIND:
        inspect_texts(TextClassifier.from_state(saved, model), top, label)
        return
    classifier, settings = _load(saved, model)
    labels = {str(each): each for each in classifier.labels()}
    if label is not None and label not in labels:
        raise ValueError(f"{model} has no label {label!r}; it has {' '.join(labels)}")
    if training := classifier.training:
        settings["prior"] = f"sigma {training.sigma:.3g}, l1 {training.l1:g}"
        steps = f"{training.steps} steps, objective {training.objective:.6g} ({training.stop})"
        settings["training"] = f"{training.algorithm}: {steps}"
    print_table(settings.items(), "<<")
    chosen = None if label is None else labels[label]
    has_history = settings["kind"] != "classifier" and settings["order"] != 0
    others = (w for w in _strongest(classifier, chosen) if not has_history or w.name != _PREVIOUS)
    features = [
        (f"{w.weight:+.2f}", w.label, f"{w.name} = {w.value!r}") for w in islice(others, top)
    ]
    print_table(features, "><<", "Top features")
    if has_history:
        liked = (w for w in _strongest(classifier, chosen) if w.name == _PREVIOUS and w.weight > 0)
        transitions = [(f"{w.weight:+.2f}", w.value, "->", w.label) for w in islice(liked, top)]
        print_table(transitions, "><<<", "Strongest transitions")


def _load(saved: State, path: str) -> tuple[MaxentClassifier, dict[str, Any]]:
    if (kind := saved["kind"]) == "classifier":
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
