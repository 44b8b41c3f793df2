"""`nltk-memm experiment`: a command for each function of `nltk_memm.experiments`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..corpus.senses import read_senses
from ..corpus.text_columns import Wanted
from ..processes import workers_ending_with_us
from .io import (
    Input,
    check_replaceable,
    column_name,
    delimiter_option,
    label_column_option,
    text_column_option,
)
lazy from .. import experiments
lazy from ..experiments.results import FORMATS, PLOT_SUFFIXES, suffix_of
lazy from ..experiments.splits import Folds, choose_splits

Option = Callable[[Any], Any]


def _list_option(name: str, kind: click.ParamType, help: str) -> Option:
    def split(context: click.Context, option: click.Parameter, text: str | None) -> Any:
        return None if text is None else [kind(x.strip(), option, context) for x in text.split(",")]

    metavar = "N,N,..." if kind is click.INT else "NAME,..."
    return click.option(name, callback=split, metavar=metavar, help=help)


_number = partial(click.option, type=int, metavar="N")
_file = partial(click.option, type=click.Path(dir_okay=False, path_type=Path))

_ENCODING = click.option("--encoding", metavar="NAME", help="That of --data.  [default: utf-8]")
_DATA = [
    click.option(
        "--data",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        help="Your own examples: Senseval's XML, or a table of senses and sentences whose target "
        "is marked, as in [bank]. For bow, any labelled texts.",
    ),
    text_column_option,
    label_column_option,
    delimiter_option,
    _ENCODING,
    _list_option(
        "--words", click.STRING, "Of the data's, or hard, serve, line and interest.  [default: all]"
    ),
]
_TAGGED_DATA = [
    click.option(
        "--data",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        help="Your own tagged text, in any format that train reads.",
    ),
    click.option("--tag-column", type=column_name, metavar="COLUMN", help="Its column of tags."),
    _ENCODING,
    click.option("--corpus", metavar="NAME", help="Or a tagged corpus of NLTK's."),
    click.option("--tagset", metavar="NAME", help="Map the corpus's tags: universal, say."),
]
_MODELS = _list_option(
    "--models",
    click.STRING,
    "Of majority, naive-bayes, maxent and scikit-learn.  [default: all that are installed]",
)
_BAG = [
    _list_option("--sizes", click.INT, "Sizes of vocabulary.  [default: ten, from 0 to 5000]"),
    click.option(
        "--by",
        type=click.Choice(["frequency", "chi-square", "mutual-information"]),
        help="How the vocabulary is chosen.  [default: frequency]",
    ),
]
_WINDOW = [
    _list_option("--windows", click.INT, "Places on each side of the word.  [default: 0 to 5]"),
    click.option("--tags", is_flag=True, help="Add the POS tag at each place."),
]
_SPLITS = [
    _number("--splits", help="Average over N random splits.  [default: 5]"),
    _number(
        "--test-size", help="Hold out N examples in each split.  [default: a quarter, at most 500]"
    ),
    _number("--folds", help="Cross-validate over N folds instead."),
    _number("--jobs", "-j", default=-1, help="Run N cells at once.  [default: one for each core]"),
    click.option(
        "--details",
        is_flag=True,
        help="Add each label's scores, the confusions, and whether the best model really wins.",
    ),
]
_COMMON = [
    _number("--seed", default=0, show_default=True, help="The seed of the shuffles."),
    click.option(
        "--format",
        type=click.Choice(["table", "csv", "json"]),
        default="table",
        show_default=True,
        help="What to print.",
    ),
    _file("--output", "-o", help="Also write the results to a .csv, .json, .md or .txt file."),
    _file("--plot", help="Draw the results in a .png, .pdf or .svg file."),
]


@click.group()
def experiment() -> None:
    """Compare models on your own data, or on NLTK's corpora, which are fetched if missing."""


def _add(name: str, summary: str, *options: Option) -> None:
    command: Any = experiment.command(name, help=summary)(partial(_run, name))
    for option in (*options, *_COMMON):
        option(command)


def _run(name: str, format: str, output: Path | None, plot: Path | None, **given: Any) -> None:
    _check_files(output, plot, given.get("data"))
    settings = {key: value for key, value in given.items() if value is not None}
    details = settings.pop("details", False)
    if details and format != "table":
        raise click.UsageError("--details goes with --format table")
    if name != "optimizers":
        settings["splits"] = _take_splits(settings, cross_validate=name == "rich")
    data = _take_tagged(settings) if name == "taggers" else _take_senses(settings)
    if data is not None:
        settings["data"] = data
    with workers_ending_with_us():
        results = getattr(experiments, name)(**settings)
    text = f"{results.text()}\n{results.details()}" if details else results.text(format)
    click.echo(text.encode(), nl=False)  # UTF-8, whatever the locale
    if output:
        results.save(output)
    if plot:
        results.plot(plot)


def _take_senses(settings: dict[str, Any]) -> Any:
    path, encoding = settings.pop("data", None), settings.pop("encoding", None)
    wanted = Wanted(settings.pop("text_column", ()), settings.pop("label_column", None))
    delimiter = settings.pop("delimiter", None)
    if path:
        return read_senses(path, wanted, encoding, delimiter)
    if encoding or delimiter or wanted.given:
        raise click.UsageError(
            "--delimiter, --encoding, --text-column and --label-column go with --data"
        )
    return None


def _take_tagged(settings: dict[str, Any]) -> Any:
    names = "data", "tag_column", "encoding", "corpus", "tagset"
    path, column, encoding, corpus, tagset = (settings.pop(name, None) for name in names)
    if not (path or column or encoding or corpus or tagset):
        return None
    if path and corpus:
        raise click.UsageError("give --data or --corpus, not both")
    files = Input(
        files=(path,) if path else (),
        encoding=encoding,
        tag_column=(column,) if column else None,
        corpus=None if path else corpus or "treebank",
        tagset=tagset,
        part=slice(settings.get("sentences")),
    )
    return [sentence.tagged() for sentence in files.sentences(pairs=False)]


def _take_splits(settings: dict[str, Any], cross_validate: bool) -> Any:
    if "folds" in settings and settings.keys() & {"splits", "test_size"}:
        raise click.UsageError("--folds goes with neither --splits nor --test-size")
    given = {name: settings.pop(name, None) for name in ("splits", "folds", "test_size", "seed")}
    return choose_splits(**given, usual=Folds() if cross_validate else None)


def _check_files(output: Path | None, plot: Path | None, data: str | None) -> None:
    """Refuse what cannot be written before the experiment runs, not after."""
    for path, suffixes in (output, FORMATS), (plot, PLOT_SUFFIXES):
        if path:
            suffix_of(path, suffixes)
            check_replaceable(path, [data] if data else [])
    if plot:
        try:
            from ..experiments import plots  # noqa: F401
        except ImportError as error:
            raise click.ClickException(str(error)) from error


_add("bow", "Word senses from a bag of words.", *_DATA, *_BAG, _MODELS, *_SPLITS)
_add("collocations", "Word senses from the words nearby.", *_DATA, *_WINDOW, _MODELS, *_SPLITS)
_add(
    "combined",
    "Word senses from a bag of words and collocations together.",
    *(*_DATA, *_BAG, *_WINDOW, _MODELS, *_SPLITS),
)
_add(
    "rich",
    "Word senses from the most accurate features. This one uses 5 folds by default.",
    *(*_DATA, _MODELS, *_SPLITS),
)
_add(
    "names",
    "The gender of first names, as the training data grows.",
    _list_option("--examples", click.INT, "Training sizes.  [default: seven, from 100 to all]"),
    *(_MODELS, *_SPLITS),
)
_add(
    "taggers",
    "The HMM, greedy MaxEnt and the MEMM, on treebank or any tagged text.",
    *_TAGGED_DATA,
    _number("--sentences", help="Use only the first N sentences."),
    *_SPLITS,
)
_add(
    "optimizers",
    "L-BFGS, CG and AdaGrad against NLTK's GIS and IIS.",
    _number("--examples", help="Train on N names.  [default: 500]"),
    _list_option("--steps", click.INT, "Where to stop each optimiser.  [default: 1, 2, 4, ... 64]"),
)
