"""`nltk-memm classify`, and what `train` and `evaluate` do with labelled texts."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

import click
import numpy as np

from ..classify.evaluation import Evaluation
from ..classify.text import KIND, TextClassifier
from ..corpus.layout import layout_of
from ..corpus.settings import ColumnName, Settings
from ..corpus.texts import FORMATS, Row, TextTable, Wanted, is_json_lines
from ..progress import progress_bar
from ..storage import NeedsSetting
from ..tag.sentences import in_batches
from ..unicode import composed
from .inputs import Input, column_name, quiet_option
from .outputs import check_text_output, writing
from .printing import print_json, print_table

_BATCH = 1 << 20  # characters: enough for every thread to have some
_ROW = 50  # characters: about what a row costs in memory besides its text
_FEW = 20  # texts: so few may well have a label each

TEXT_COLUMNS = [
    click.option(
        "--text-column",
        type=column_name,
        metavar="COLUMN",
        help="The column of texts: its name, or a number from 1.",
    ),
    click.option("--label-column", type=column_name, metavar="COLUMN", help="That of labels."),
]


def text_options(command: Any) -> Any:
    """Give a command `text_column` and `label_column`."""
    for option in reversed(TEXT_COLUMNS):
        command = option(command)
    return command


def holds_texts(files: Input, wanted: Wanted) -> bool:
    """Whether `train` was given labelled texts, rather than tagged tokens."""
    if files.format == "texts" or wanted.text_column or wanted.label_column:
        return True
    if files.corpus or files.format or files.word_column or files.pos_column or files.tag_column:
        return False
    first = files.sources[0]
    return is_json_lines(first) or layout_of(first, Settings()).format == "texts"


def train_texts(files: Input, wanted: Wanted, output: str, quiet: bool, **options: Any) -> None:
    """`train`, for labelled texts. The `options` are those of `TextClassifier.train`."""
    examples = _Examples(files, wanted, quiet)
    classifier = TextClassifier.train(examples, trace=0 if quiet else 3, **options)
    if len(classifier.labels()) == examples.count > _FEW:
        cause = f"no two of the {examples.count:,} texts have the same label in {examples.place}"
        raise NeedsSetting(cause, "label_column")
    classifier.columns = examples.names
    classifier.save(output)
    if not quiet:
        click.echo(examples, err=True)
        for lookalikes in _lookalikes(classifier.labels()):
            click.echo(f"These are separate labels: {', '.join(map(repr, lookalikes))}", err=True)
        click.echo(f"Saved {classifier} as {click.format_filename(output)}", err=True)


def evaluate_texts(
    classifier: TextClassifier,
    files: Input,
    wanted: Wanted,
    confusions: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """`evaluate`, for a text classifier."""
    examples = _Examples(files, wanted._replace(usual=classifier.columns), quiet)
    labels = {str(label): label for label in classifier.labels()}  # a table's cells are strings
    result = classifier.evaluate((text, labels.get(str(x), x)) for text, x in examples)
    if not any(scores.n_examples and str(scores.label) in labels for scores in result.labels):
        cause = f"the model has none of the labels in {examples.place}"
        raise NeedsSetting(f"{cause}, but {', '.join(list(labels)[:5])}", "label_column")
    if examples.n_blank and not quiet:
        click.echo(examples, err=True)
    errors = [
        {"gold": gold, "given": given, "times": times}
        for (gold, given), times in result.confusion.most_common()
        if gold != given
    ][:confusions]
    if as_json:
        fields = result._asdict()
        del fields["confusion"]
        print_json(fields | {"confusions": errors})
    else:
        _print_evaluation(result, errors)


def inspect_texts(classifier: TextClassifier, top: int, label: str | None) -> None:
    """`inspect`, for a text classifier: the terms that most favour each label, or one."""
    labels = {str(each): each for each in classifier.labels()}
    if label is not None and label not in labels:
        raise ValueError(f"the model has no label {label!r}; it has {', '.join(labels)}")
    settings = {"kind": KIND, "labels": len(labels), "terms": classifier.n_terms}
    if training := classifier.training:
        settings["prior"] = f"sigma {training.sigma:.3g}, l1 {training.l1:g}"
        settings["training"] = f"{training.algorithm}: {training.steps} steps ({training.stop})"
    print_table(settings.items(), "<<")
    for name in labels if label is None else [label]:
        strongest = classifier.top_features(top, labels[name])
        rows = [(f"{w.weight:+.2f}", w.name, w.value) for w in strongest if w.weight > 0]
        print_table(
            rows, "><<", f"Strongest terms for {name if name.isprintable() else repr(name)}"
        )


@click.command()
@click.argument("model", type=click.Path())
@click.argument("files", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The files' format.  [default: by the suffix or a header; else lines]",
)
@click.option("--encoding", default="utf-8", metavar="NAME", help="[default: utf-8]")
@TEXT_COLUMNS[0]
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False), default="-", help="Write to this file."
)
@click.option("--all-labels", is_flag=True, help="Add the probability of every label.")
@quiet_option
def classify(
    model: str,
    files: tuple[str, ...],
    format: str | None,
    encoding: str,
    text_column: ColumnName | None,
    output: str,
    all_labels: bool,
    quiet: bool,
) -> None:
    """Label texts from files or standard input.

    A table (CSV or TSV) or JSON Lines keeps its columns, and gains the predicted label and its
    probability. So does a text on each line, after tabs. The output is in UTF-8.

    \b
      nltk-memm train -o reviews.memm reviews.csv
      nltk-memm classify reviews.memm new.csv -o labelled.csv
      echo "A warm and funny film." | nltk-memm classify reviews.memm
    """
    classifier = TextClassifier.load(model)
    given = Input(files, None, encoding, None, None, None, None, None, None)
    check_text_output(output, given.sources, model)
    wanted = Wanted(text_column, usual=classifier.columns, needs_labels=False)
    added = ["predicted", "probability"]
    if all_labels:
        added += [f"P({label})" for label in classifier.labels()]
    shown = not quiet and (output != "-" or not sys.stdout.isatty())
    with writing(output) as file:
        first = None
        for source in given.sources:
            table = TextTable(source, wanted, format)
            names = _unused(added, table.header or list(table.names.values()))
            if first is None:
                first = table
                file.write(table.render([table.header + names] if table.header else []).encode())
            elif table.layout != first.layout:
                raise ValueError(
                    f"{source} has another format or other columns than {first.source}"
                )
            rows = progress_bar(table.rows, "Classifying", unit="texts", shown=shown)
            texts = ((row, table.text_of(number, row)) for number, row in rows)
            size = 1 if source.is_typed else _BATCH
            for batch in in_batches(texts, size, lambda pair: len(pair[1]) + _ROW):
                answers = _answers(classifier, [text for _, text in batch], all_labels)
                extended = (_extended(row, names, x) for (row, _), x in zip(batch, answers))
                file.write(table.render(extended).encode(errors="backslashreplace"))
                file.flush()


class _Examples:
    """The (text, label) pairs of some files. Rows whose label is blank are counted and left out."""

    def __init__(self, files: Input, wanted: Wanted, quiet: bool) -> None:
        files.refuse("labelled texts", "corpus", "word_column", "pos_column", "tag_column")
        if files.part:
            raise ValueError("--sentences does not apply to labelled texts")
        self._tables = (TextTable(source, wanted) for source in files.sources)
        self._quiet = quiet
        self.count = self.n_blank = 0
        self.names: tuple[str, ...] = ()
        self.place = ""

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        for table in self._tables:
            names = table.names.get(table.text), table.names.get(table.label)
            if all(names):
                self.names = tuple(map(str, names))
            self.place = f"column {names[1] or table.label + 1} of {table.source}"
            for number, row in progress_bar(table.rows, unit="texts", shown=not self._quiet):
                if (label := table.label_of(number, row)) is None:
                    self.n_blank += 1
                else:
                    self.count += 1
                    yield table.text_of(number, row), label

    def __str__(self) -> str:
        read = f"Read {self.count:,} texts, with labels in {self.place}"
        return f"{read}; left out {self.n_blank:,} with no label" if self.n_blank else read


def _lookalikes(labels: list[Any]) -> list[list[Any]]:
    """Groups of labels that may be slips for one another, such as "good" and "Good."."""
    groups: dict[str, list[Any]] = {}
    for label in labels:
        plain = composed(str(label), "NFKC").casefold().removesuffix(".0").rstrip(".")
        groups.setdefault(plain, []).append(label)
    return [group for group in groups.values() if len(group) > 1]


def _unused(names: list[str], taken: Sequence[str | None]) -> list[str]:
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


def _extended(row: Row, names: list[str], answers: list[Any]) -> Row:
    return row | dict(zip(names, answers)) if isinstance(row, dict) else row + answers


def _print_evaluation(result: Evaluation, errors: list[dict[str, Any]]) -> None:
    overall = [
        ("Accuracy", f"{result.accuracy:.2%}", f"of {result.n_examples:,} texts"),
        ("Macro F1", f"{result.macro_f1:.2%}", ""),
    ]
    print_table(overall, "<><")
    table = [("", "precision", "recall", "F1", "in gold")]
    for label, precision, recall, f1, n_gold in result.labels:
        table.append((label, f"{precision:.2%}", f"{recall:.2%}", f"{f1:.2%}", f"{n_gold:,}"))
    print_table(table, "<>>>>", "Labels")
    rows = [(error["times"], error["gold"], "labelled as", error["given"]) for error in errors]
    print_table(rows, "><<<", "Commonest confusions")
