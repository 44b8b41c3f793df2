"""`nltk-memm tag`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from ..corpus.annotator import BATCH_TOKENS, Output
from ..corpus.sentence import Sentence
from ..processes import in_forks
from ..storage import Source
from ..tag.sentences import in_batches
from .io import (
    Input,
    beam_option,
    check_text_output,
    counted,
    few_collections,
    has_room_for_progress,
    input_options,
    load_annotator,
    model_argument,
    output_option,
    quiet_option,
    with_beam,
    writing,
)

_NBEST_LIMIT = 1000


@click.command()
@model_argument
@input_options(has_tags=False)
@output_option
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
@click.option(
    "--to",
    type=click.Choice(["conllu"]),
    help="Write CoNLL-U, whatever the input's format. An output named .conllu implies this.",
)
@beam_option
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
    to: str | None,
    beam: int | None,
    jobs: int | None,
    quiet: bool,
    **given: Any,
) -> None:
    """Tag files, standard input or an NLTK corpus.

    MODEL is a model file, or a ready-made one: english, english-ud or english-entities.

    "text" is running text, "lines" has a sentence on each line, and "tokens" is "lines" already
    tokenised. These come out as word/TAG, in UTF-8. "conll" and "csv" gain a column, and "conllu"
    has the model's own columns filled.

    \b
      echo "They will book a room." | nltk-memm tag english
      nltk-memm tag english story.txt | nltk-memm tag chunks.memm
    """
    if jobs == 0:
        raise ValueError("--jobs must be 1 or more, or -1 for all cores")
    if as_json and to:
        raise click.UsageError("give --json or --to, not both")
    if as_json:
        to = "json"
    elif Source(output).suffix == ".conllu":
        to = "conllu"
    files, annotator = Input(**given), with_beam(load_annotator(model), beam)
    check_text_output(output, files.sources, model)
    sentences = files.sentences(annotator.takes_pairs, annotator, needs_tags=False)
    if any(source.is_typed for source in files.sources):  # answer each sentence at once
        batches: Iterator[list[tuple[int, Sentence]]] = ([pair] for pair in enumerate(sentences, 1))
        jobs = 1
    else:
        shown = not quiet and has_room_for_progress(output)
        total = BATCH_TOKENS // (nbest or 1)
        numbered = enumerate(counted(sentences, "Tagging", shown), 1)
        batches = in_batches(numbered, total, lambda pair: pair[1].size())
    annotate = partial(annotator.annotate, Output(confidence, nbest, to))
    with writing(output) as file:
        for text in in_forks(annotate, batches, jobs):
            file.write(text.encode())
            file.flush()
