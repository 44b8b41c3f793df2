"""`nltk-memm evaluate`."""

import json
from typing import Any

import click

from ..classify.scores import Evaluation
from ..classify.text import KIND, TextClassifier
from ..corpus.annotator import Annotator, OtherTags
from ..corpus.reading import ColumnName
from ..corpus.text_columns import Wanted
from ..progress import progress_bar
from ..storage import NeedsSetting
from ..tag.evaluation import TagEvaluation
from .io import (
    Input,
    beam_option,
    counted,
    few_collections,
    input_options,
    label_column_option,
    model_argument,
    print_report,
    quiet_option,
    read_model,
    text_column_option,
    with_beam,
)


@click.command()
@model_argument
@input_options(has_tags=True)
@text_column_option
@label_column_option
@beam_option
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
    text_column: tuple[ColumnName, ...],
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
    result: Evaluation | TagEvaluation
    if saved["kind"] == KIND:
        if beam is not None:
            raise ValueError("--beam does not apply to a text classifier")
        result = _score_texts(TextClassifier.from_state(saved, model), files, wanted, quiet)
    else:
        if text_column or label_column:
            raise ValueError(f"--text-column and --label-column do not apply to a {saved['kind']}")
        result = _score_tags(with_beam(Annotator.from_state(saved, model), beam), files, quiet)
    if as_json:
        fields = result._asdict() | {"confusions": result.confusions[:confusions]}
        fields.pop("confusion", None)  # its keys are pairs, which JSON cannot hold
        click.echo(json.dumps(_plain(fields), indent=2))
    else:
        print_report(result.report(confusions))


def _score_tags(annotator: Annotator, files: Input, quiet: bool) -> TagEvaluation:
    sentences = files.sentences(annotator.takes_pairs, annotator)
    try:
        return annotator.evaluate(counted(sentences, "Tagging", not quiet))
    except OtherTags as error:
        if files.corpus:
            raise ValueError(f"{error}; check the corpus and its --tagset") from error
        raise


def _score_texts(
    classifier: TextClassifier, files: Input, wanted: Wanted, quiet: bool
) -> Evaluation:
    examples = files.texts(wanted._replace(usual=classifier.columns))
    pairs = progress_bar(examples, "Classifying", unit="texts", shown=not quiet)
    labels = {str(label): label for label in classifier.labels()}  # a table's cells are strings
    result = classifier.evaluate((text, labels.get(str(x), x)) for text, x in pairs)
    if not any(scores.n_examples and str(scores.label) in labels for scores in result.labels):
        cause = f"the model has none of the labels in {examples.place}"
        raise NeedsSetting(f"{cause}, but {', '.join(list(labels)[:5])}", "label_column")
    if examples.n_blank and not quiet:
        click.echo(examples, err=True)
    return result


def _plain(value: Any) -> Any:
    """The value with a dict for each named tuple, which JSON would write as a list."""
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
