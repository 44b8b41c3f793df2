"""`nltk-memm tag` and `evaluate`."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..classify.text import KIND, TextClassifier
from ..corpus.annotator import BATCH_TOKENS, Annotator, OtherTags, Output
from ..corpus.formats import Sentence
from ..corpus.settings import ColumnName
from ..corpus.texts import Wanted
from ..english import ENGLISH_MODEL
from ..storage import (
    State,
    modelfile,
)
from ..tag.sentences import in_batches
from .inputs import Input, counted, input_options, quiet_option
from .outputs import check_text_output, writing
from .printing import print_evaluation, print_json
from .texts import evaluate_texts, text_options
from .workers import few_collections, in_processes

_NBEST_LIMIT = 1000

_model = click.argument("model", type=click.Path())
_beam = click.option(
    "--beam",
    type=click.IntRange(0),
    metavar="N",
    help="Keep N hypotheses in the search: 1 is greedy, and 0 is exact.  [default: the model's]",
)


@click.command()
@_model
@input_options(has_tags=False)
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False), default="-", help="Write to this file."
)
@click.option("--confidence", is_flag=True, help="Add the probability of each tag.")
@click.option(
    "--nbest",
    type=click.IntRange(1, _NBEST_LIMIT),
    metavar="N",
    help="Write the N best taggings, each with its rank and base-2 log probability.",
)
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Write JSON Lines: tokens, tags, offsets in plain text, and entities with confidences.",
)
@_beam
@click.option(
    "--jobs",
    "-j",
    type=int,
    metavar="N",
    help="Use N cores, or -1 for all.  [default: up to 4 for a long text]",
)
@quiet_option
@few_collections()
def tag(
    model: str,
    output: str,
    confidence: bool,
    nbest: int | None,
    as_json: bool,
    beam: int | None,
    jobs: int | None,
    quiet: bool,
    **given: Any,
) -> None:
    """Tag files, standard input or an NLTK corpus.

    MODEL is a model file, or "english" for the ready-made English tagger.

    "text" is running text, "lines" has a sentence on each line, and "tokens" is "lines" already
    tokenised. These come out as word/TAG, in UTF-8. "conll" and "csv" gain a column, and "conllu"
    has the model's own columns filled.

    \b
      echo "They will book a room." | nltk-memm tag english
      nltk-memm tag english story.txt | nltk-memm tag chunks.memm
    """
    if jobs == 0:
        raise ValueError("--jobs must be 1 or more, or -1 for all cores")
    files, annotator = Input(**given), _with_beam(load_annotator(model), beam)
    check_text_output(output, files.sources, model)
    sentences = files.sentences(annotator.takes_pairs, annotator, needs_tags=False)
    if any(source.is_typed for source in files.sources):  # answer each sentence at once
        batches: Iterator[list[Sentence]] = ([sentence] for sentence in sentences)
        jobs = 1
    else:
        shown = not quiet and (output != "-" or not sys.stdout.isatty())
        total = BATCH_TOKENS // (nbest or 1)
        batches = in_batches(counted(sentences, "Tagging", shown), total, lambda s: s.size())
    annotate = partial(annotator.annotate, Output(confidence, nbest, as_json))
    with writing(output) as file:
        for text in in_processes(annotate, batches, jobs):
            file.write(text.encode())
            file.flush()


@click.command()
@_model
@input_options(has_tags=True)
@text_options
@_beam
@click.option(
    "--confusions",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="List the N commonest confusions.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@quiet_option
@few_collections()
def evaluate(
    model: str,
    beam: int | None,
    confusions: int,
    as_json: bool,
    quiet: bool,
    text_column: ColumnName | None,
    label_column: ColumnName | None,
    **given: Any,
) -> None:
    """Score a model against tagged text, or labelled texts.

    It gives the accuracy on all, known and unknown words and on whole sentences, the commonest
    confusions, and the accuracy of each column, and for IOB tags the precision, recall and F1 of
    each type of entity.

    \b
      nltk-memm evaluate ewt.memm en_ewt-ud-test.conllu
      nltk-memm evaluate pos.memm --corpus treebank --sentences 3523: --json
    """
    files, wanted = Input(**given), Wanted(text_column, label_column)
    saved = read_model(model, "tagger", "chunker", KIND)
    if saved["kind"] == KIND:
        if beam is not None:
            raise ValueError("--beam does not apply to a text classifier")
        classifier = TextClassifier.from_state(saved, model)
        evaluate_texts(classifier, files, wanted, confusions, as_json, quiet)
        return
    if text_column or label_column:
        raise ValueError(f"--text-column and --label-column do not apply to a {saved['kind']}")
    annotator = _with_beam(Annotator.from_state(saved, model), beam)
    sentences = files.sentences(annotator.takes_pairs, annotator)
    try:
        result = annotator.evaluate(counted(sentences, "Tagging", not quiet))
    except OtherTags as error:
        if files.corpus:
            raise ValueError(f"{error}; check the corpus and its --tagset") from error
        raise
    result = result._replace(confusions=result.confusions[:confusions])
    if as_json:
        print_json(result)
    else:
        print_evaluation(result)


def read_model(name: str, *kinds: str) -> State:
    """The state of the model that a command's argument names: a file, or else "english"."""
    is_ready_made = name == "english" and not Path(name).is_file()
    return modelfile.read(ENGLISH_MODEL if is_ready_made else name, *kinds)


def load_annotator(name: str) -> Annotator:
    """The tagger or chunker that a command's argument names."""
    return Annotator.from_state(read_model(name, "tagger", "chunker"), name)


def _with_beam(annotator: Annotator, beam: int | None) -> Annotator:
    if beam is not None:
        annotator.tagger.beam = beam or None
    return annotator
