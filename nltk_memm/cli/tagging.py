"""`nltk-memm train`, `tag` and `evaluate`."""

import sys
from contextlib import nullcontext
from typing import Any

import click

from ..corpus.annotator import Annotator
from ..storage.files import replacing
from ..tag import bulk
from ..tag.sentences import in_batches
from .inputs import Input, counted, input_options
from .printing import print_evaluation, print_json

_NBEST_LIMIT = 1000
_TRAINING = "order", "algorithm", "gaussian_prior_sigma", "l1", "max_iter"

_model = click.argument("model", type=click.Path())
_beam = click.option(
    "--beam",
    type=click.IntRange(0),
    metavar="N",
    help="Keep N hypotheses in the search: 1 is greedy, and 0 is exact.  [default: the model's]",
)
_quiet = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")


def _sigma(text: str) -> float | str:
    return text if text == "auto" else float(text)


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False),
    required=True,
    help="The model file to write.",
)
@input_options(has_tags=True)
@click.option(
    "--with-pos", is_flag=True, help="Learn from words and their POS tags, as for chunks."
)
@click.option(
    "--order",
    type=click.IntRange(0, 2),
    help="How many earlier tags the features read.  [default: 2]",
)
@click.option(
    "--algorithm",
    type=click.Choice(["lbfgs", "cg", "adagrad"]),
    help="The optimiser.  [default: adagrad]",
)
@click.option(
    "--sigma",
    "gaussian_prior_sigma",
    type=_sigma,
    metavar="X|auto",
    help="The width of the Gaussian prior.",
)
@click.option("--l1", type=float, metavar="X", help="An L1 penalty, which makes the model smaller.")
@click.option("--max-iter", type=click.IntRange(1), metavar="N", help="Stop after N steps.")
@_quiet
def train(output: str, with_pos: bool, quiet: bool, **given: Any) -> None:
    """Train a tagger, or for IOB tags a chunker.

    It learns from FILES, standard input or an NLTK corpus. The format "tagged" has a sentence of
    word/TAG on each line.

    \b
      nltk-memm train -o ewt.memm en_ewt-ud-train.conllu
      nltk-memm train -o pos.memm --corpus treebank --sentences :3523
      nltk-memm train -o chunks.memm --corpus conll2000 train.txt --with-pos
    """
    options = {name: value for name in _TRAINING if (value := given.pop(name)) is not None}
    text = Input(**given)
    text.check_output(output)
    sentences = text.sentences(with_pos or bool(text.pos_column))
    annotator = Annotator.train(
        counted(sentences, "Reading", not quiet), trace=0 if quiet else 3, **options
    )
    training = annotator.tagger.classifier().training
    if training and training.stop == "interrupted":
        raise click.Abort  # half a model must not replace a whole one
    annotator.model.save(output)
    if not quiet:
        click.echo(f"Saved {annotator.model} as {click.format_filename(output)}", err=True)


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
@_beam
@click.option(
    "--jobs", "-j", default=1, metavar="N", help="Use N processes; -1 for all cores.  [default: 1]"
)
@_quiet
def tag(
    model: str,
    output: str,
    confidence: bool,
    nbest: int | None,
    beam: int | None,
    jobs: int,
    quiet: bool,
    **given: Any,
) -> None:
    """Tag files, standard input or an NLTK corpus.

    "text" is running text, "lines" has a sentence on each line, and "tokens" is "lines" already
    tokenised. These come out as word/TAG, in UTF-8. "conll" gains a column, and "conllu" has its
    UPOS or XPOS column filled, whichever suits the model.

    \b
      echo "They will book a room." | nltk-memm tag pos.memm
      nltk-memm tag pos.memm story.txt | nltk-memm tag chunks.memm
    """
    text, annotator = Input(**given), _load(model, beam)
    if to_file := output != "-":
        text.check_output(output, model)
    sentences = text.sentences(annotator.takes_pairs, annotator, has_tags=False)
    shown = not quiet and (to_file or not sys.stdout.isatty())
    total = bulk.BATCH_TOKENS // (nbest or 1)
    batches = in_batches(counted(sentences, "Tagging", shown), total, lambda s: s.size())
    if not (text.files or text.corpus) and sys.stdin.isatty():  # answer each sentence at once
        batches, jobs = ([sentence] for sentence in sentences), 1
    with replacing(output) if to_file else nullcontext(sys.stdout.buffer) as file:
        for chunk in annotator.annotate(batches, confidence, nbest, jobs):
            file.write(chunk.encode())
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
@click.option("--json", is_flag=True, help="Print JSON.")
@_quiet
def evaluate(
    model: str, beam: int | None, confusions: int, json: bool, quiet: bool, **given: Any
) -> None:
    """Score a model against tagged text.

    It gives the accuracy on all, known and unknown words and on whole sentences, the commonest
    confusions, and for IOB tags the precision, recall and F1 of entities.

    \b
      nltk-memm evaluate ewt.memm en_ewt-ud-test.conllu
      nltk-memm evaluate pos.memm --corpus treebank --sentences 3523: --json
    """
    annotator = _load(model, beam)
    sentences = Input(**given).sentences(annotator.takes_pairs, annotator)
    result = annotator.evaluate(counted(sentences, "Tagging", not quiet))
    result = result._replace(confusions=result.confusions[:confusions])
    (print_json if json else print_evaluation)(result)


def _load(path: str, beam: int | None) -> Annotator:
    annotator = Annotator.load(path)
    if beam is not None:
        annotator.tagger.beam = beam or None
    return annotator
