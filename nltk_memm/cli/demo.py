"""`nltk-memm demo`."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from nltk.classify import accuracy

from ..classify.classifier import MaxentClassifier
from ..corpus import corpora, read_tagged
from ..english import pos_tag
from ..experiments import features
from ..experiments.instances import instances
from ..experiments.others import labelled_names, name_examples
from ..tag.evaluation import evaluate
from ..tag.tagger import MEMMTagger
from ..tag.tokenizing import tokenize
from .io import print_report

SAMPLE = Path(__file__).with_name("sample")
_SENTENCES = "Book a table for two.", "They'll table the well-known book."


@click.command()
def demo() -> None:
    """Tag English, then train and score the classifier and a tagger.

    Training uses NLTK's names, senseval and treebank corpora if they are installed, and otherwise a
    small built-in sample. It downloads nothing.
    """
    click.secho("pos_tag: the English model, with no training", bold=True)
    for sentence in _SENTENCES:
        click.echo(" ".join(map("/".join, pos_tag(tokenize(sentence)))))
    click.echo()
    missing = [name for name in ("names", "senseval", "treebank") if not corpora.is_installed(name)]
    if "names" in missing:
        files = {label: SAMPLE / f"{label}.txt" for label in ("female", "male")}
        names = [(name, k) for k, file in files.items() for name in file.read_text("utf-8").split()]
        _classify("the gender of names (model-labelled sample)", name_examples(names))
    else:
        _classify("the gender of names (names corpus)", name_examples(labelled_names()))
    if "senseval" not in missing:
        senses = [(features.combined(item), item.senses[0]) for item in instances("line")]
        _classify('the senses of "line" (senseval corpus)', senses)
    if "treebank" in missing:
        _tag("model-labelled sample", list(read_tagged(SAMPLE / "sentences.pos")))
    else:
        _tag("treebank corpus", list(corpora.load("treebank").tagged_sents()))
    if missing:
        click.echo(f"\nNot installed: {', '.join(missing)}.")
        if missing != ["senseval"]:
            click.echo("The small model-labelled sample shows that the models work, not how well.")
        click.echo(f"To fetch the real corpora, run:\n  {corpora.fetch_command(*missing)}")


def _classify(task: str, examples: Sequence[Any]) -> None:
    click.secho(f"MaxentClassifier: {task}", bold=True)
    shuffled = random.Random(0).sample(examples, len(examples))
    classifier, test = _train(MaxentClassifier.train, shuffled, "examples")
    click.echo(f"Accuracy  {accuracy(classifier, test):.2%}  of {len(test):,} held out\n")


def _tag(source: str, sentences: list[Any]) -> None:
    click.secho(f"MEMMTagger: parts of speech ({source})", bold=True)
    tagger, test = _train(MEMMTagger.train, sentences, "sentences")
    tagged = tagger.tag_sents([word for word, _ in sentence] for sentence in test)
    print_report(evaluate(test, tagged, tagger.knows).report(n_confusions=0))


def _train(train: Callable[..., Any], items: Sequence[Any], unit: str) -> tuple[Any, Sequence[Any]]:
    """A model trained on the first nine tenths of the items, and the rest."""
    cut, start = len(items) - len(items) // 10, time.perf_counter()
    model = train(items[:cut], trace=0)
    click.echo(f"Trained on {cut:,} {unit} in {time.perf_counter() - start:.2f} s")
    return model, items[cut:]
