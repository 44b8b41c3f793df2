"""`nltk-memm tag` and `evaluate`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import click
from joblib import effective_n_jobs

from ..corpus.annotator import BATCH_TOKENS, Annotator, OtherTags, Output
from ..corpus.formats import Sentence
from ..english import ENGLISH_MODEL
from ..storage import (
    COMPRESSIONS,
    State,
    check_writable,
    is_open_as,
    is_stream,
    modelfile,
    replacing,
)
from ..tag.sentences import in_batches
from .inputs import Input, counted, input_options
from .printing import print_evaluation, print_json
from .workers import few_collections, in_processes

_NBEST_LIMIT = 1000
_STANDARD_OUTPUT = 1

_model = click.argument("model", type=click.Path())
_beam = click.option(
    "--beam",
    type=click.IntRange(0),
    metavar="N",
    help="Keep N hypotheses in the search: 1 is greedy, and 0 is exact.  [default: the model's]",
)
quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")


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
    "--jobs", "-j", default=1, metavar="N", help="Use N processes; -1 for all cores.  [default: 1]"
)
@quiet_option
def tag(
    model: str,
    output: str,
    confidence: bool,
    nbest: int | None,
    as_json: bool,
    beam: int | None,
    jobs: int,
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
    files, annotator = Input(**given), load_annotator(model, beam)
    _check_output(output, files, model)
    sentences = files.sentences(annotator.takes_pairs, annotator, needs_tags=False)
    if any(source.is_typed for source in files.sources):  # answer each sentence at once
        batches: Iterator[list[Sentence]] = ([sentence] for sentence in sentences)
        jobs = 1
    else:
        shown = not quiet and (output != "-" or not sys.stdout.isatty())
        total = BATCH_TOKENS // (nbest or 1)
        batches = in_batches(counted(sentences, "Tagging", shown), total, lambda s: s.size())
    annotate = partial(annotator.annotate, Output(confidence, nbest, as_json))
    with _writing(output) as file, few_collections():
        for text in in_processes(annotate, batches, effective_n_jobs(jobs)):
            file.write(text.encode())
            file.flush()


@click.command()
@_model
@input_options(has_tags=True)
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
def evaluate(
    model: str, beam: int | None, confusions: int, as_json: bool, quiet: bool, **given: Any
) -> None:
    """Score a model against tagged text.

    It gives the accuracy on all, known and unknown words and on whole sentences, the commonest
    confusions, and the accuracy of each column, and for IOB tags the precision, recall and F1 of
    each type of entity.

    \b
      nltk-memm evaluate ewt.memm en_ewt-ud-test.conllu
      nltk-memm evaluate pos.memm --corpus treebank --sentences 3523: --json
    """
    files, annotator = Input(**given), load_annotator(model, beam)
    sentences = files.sentences(annotator.takes_pairs, annotator)
    try:
        with few_collections():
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


def load_annotator(name: str, beam: int | None = None) -> Annotator:
    """The tagger or chunker that a command's argument names."""
    annotator = Annotator.from_state(read_model(name, "tagger", "chunker"), name)
    if beam is not None:
        annotator.tagger.beam = beam or None
    return annotator


def _check_output(output: str, files: Input, model: str) -> None:
    """Refuse now, not after the work, an output that cannot be written or must not be."""
    if output == "-" or is_stream(output):
        for source in files.sources:  # adding to it would never reach its end
            if Path(source.path).is_file() and is_open_as(source.path, _STANDARD_OUTPUT):
                raise ValueError(f"the output would be added to the input {source}")
        return
    files.refuse_as_output(output, model)
    check_writable(output)
    if Path(output).exists() and modelfile.is_model(output):
        raise ValueError(f"{output} is a model, so it is kept; give another --output")


@contextmanager
def _writing(output: str) -> Iterator[IO[bytes]]:
    """The output, compressed if its name says so."""
    if output == "-":
        yield sys.stdout.buffer
        return
    with replacing(output) as file:
        if compress := COMPRESSIONS.get(Path(output).suffix.lower()):
            with compress(file, "wb") as compressed:
                yield compressed
        else:
            yield file
