"""`nltk-memm classify`."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

import click
import numpy as np

from ..classify.text import TextClassifier
from ..corpus.reading import ColumnName
from ..corpus.text_columns import Wanted
from ..corpus.texts import FORMATS, read_texts
from ..progress import progress_bar
from ..tag.sentences import in_batches
from .io import (
    Input,
    check_text_output,
    delimiter_option,
    has_room_for_progress,
    model_argument,
    output_option,
    quiet_option,
    text_column_option,
    writing,
)

_BATCH = 1 << 20  # characters: enough for every thread to have some
_ROW = 50  # characters: about what a row costs in memory besides its text


@click.command()
@model_argument
@click.argument("files", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The files' format.  [default: by the suffix or a header; else lines]",
)
@click.option("--encoding", default="utf-8", metavar="NAME", help="[default: utf-8]")
@delimiter_option
@text_column_option
@output_option
@click.option("--all-labels", is_flag=True, help="Add the probability of every label.")
@quiet_option
def classify(
    model: str,
    files: tuple[str, ...],
    format: str | None,
    encoding: str,
    delimiter: str | None,
    text_column: tuple[ColumnName, ...],
    output: str,
    all_labels: bool,
    quiet: bool,
) -> None:
    """Label texts from files, folders or standard input.

    A table (CSV or TSV) or JSON Lines keeps its columns, and gains the predicted label and its
    probability. So does a text on each line, after tabs. The output is in UTF-8.

    \b
      nltk-memm train -o reviews.memm reviews.csv
      nltk-memm classify reviews.memm new.csv -o labelled.csv
      echo "A warm and funny film." | nltk-memm classify reviews.memm
    """
    classifier = TextClassifier.load(model)
    given = Input(files, encoding=encoding, delimiter=delimiter)
    check_text_output(output, given.sources, model)
    wanted = Wanted(text_column, usual=classifier.columns, needs_labels=False, format=format)
    added = ["predicted", "probability"]
    if all_labels:
        added += [f"P({label})" for label in classifier.labels()]
    shown = not quiet and has_room_for_progress(output)
    with writing(output) as file:
        first = None
        for source in given.sources:
            texts = read_texts(source, wanted)
            names = _unused(added, [column.name for column in texts.columns])
            if first is None:
                first = texts
                if texts.header:
                    file.write(texts.line(texts.header + names, {}).encode())
            elif (texts.dialect, texts.header) != (first.dialect, first.header):
                raise ValueError(
                    f"{source} has another format or other columns than {first.source}"
                )
            examples = progress_bar(texts.examples, "Classifying", unit="texts", shown=shown)
            rows = ((cells, text) for _, cells, text, _ in examples)
            size = 1 if source.is_typed else _BATCH
            for batch in in_batches(rows, size, lambda row: len(row[1]) + _ROW):
                answers = _answers(classifier, [text for _, text in batch], all_labels)
                lines = (
                    texts.line(cells, dict(zip(names, answer)))
                    for (cells, _), answer in zip(batch, answers)
                )
                file.write("".join(lines).encode(errors="backslashreplace"))
                file.flush()


def _unused(names: list[str], taken: Sequence[str]) -> list[str]:
    """Names for new columns, numbered if the file has them already."""
    numbered = ([f"{name} {number}" for name in names] for number in count(2))
    return next(each for each in chain([names], numbered) if not set(each) & set(taken))


def _answers(classifier: TextClassifier, texts: list[str], all_labels: bool) -> Iterator[list[Any]]:
    """For each text: its label, that label's probability, and perhaps every label's."""
    labels = classifier.labels()
    for logprobs, best in classifier.predict_batches(texts):
        shown = logprobs.max(axis=1, keepdims=True)
        if all_labels:
            shown = np.hstack([shown, logprobs])
        for number, probabilities in zip(best, np.exp2(shown).round(4).tolist()):
            yield [labels[number], *probabilities]
