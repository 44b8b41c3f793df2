"""`nltk-memm train`."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from operator import itemgetter
from typing import Any

import click

from ..classify.labels import in_stable_order
from ..classify.scores import Evaluation
from ..classify.text import TextClassifier
from ..corpus import sentences_of
from ..corpus.guess import guess
from ..corpus.json_keys import holds_entities
from ..corpus.reading import ColumnName, Settings
from ..corpus.sentence import Sentence
from ..corpus.text_columns import Wanted
from ..corpus.texts import format_of, has_labels_before_spaces
from ..corpus.training import TrainingSpans, TrainingText, training_text
from ..progress import progress_bar
from ..storage import NeedsSetting, Source
from ..tables import quantity
from ..tag.evaluation import TagEvaluation
from ..tag.features.lexicon import Lexicon
from ..tag.features.lexicon_files import LAYOUTS
from ..unicode import composed
from .folds import cross_validate
from .io import (
    Input,
    check_model_output,
    counted,
    few_collections,
    input_options,
    label_column_option,
    load_annotator,
    print_report,
    quiet_option,
    text_column_option,
)

_SETTINGS = "order", "algorithm", "gaussian_prior_sigma", "l1", "max_iter", "class_weights"
_FEW = 20  # texts: so few may well have a label each


def _sigma(text: str) -> float | str:
    return text if text == "auto" else float(text)


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False),
    help="The model file to write. With --folds, it may be left out.",
)
@input_options(has_tags=True)
@text_column_option
@label_column_option
@click.option(
    "--with-pos", is_flag=True, help="Learn from words and their POS tags, as for chunks."
)
@click.option(
    "--plain-tags", is_flag=True, help="Make a tagger, even if the tags look like IOB tags."
)
@click.option(
    "--lexicon",
    "lexicon_files",
    type=click.Path(),
    multiple=True,
    metavar="FILE",
    help="Use a word list, word classes, Brown clusters or word vectors. May be repeated.",
)
@click.option(
    "--lexicon-layout",
    "lexicon_layouts",
    type=click.Choice(["auto", *LAYOUTS]),
    multiple=True,
    help="How to read the lexicons. Give it once for all, or once for each.",
)
@click.option(
    "--unlabelled",
    "unlabelled_files",
    type=click.Path(),
    multiple=True,
    metavar="FILE",
    help="Learn word classes from this text, which needs no tags. May be repeated.",
)
@click.option("--initial", metavar="MODEL", help="Go on from this model, on the new text.")
@click.option(
    "--order",
    type=click.IntRange(0, 2),
    help="How many earlier tags the features read.  [default: 2]",
)
@click.option(
    "--algorithm",
    type=click.Choice(["lbfgs", "cg", "adagrad"]),
    help="The optimiser.  [default: adagrad for tags]",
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
@click.option(
    "--class-weights",
    type=click.Choice(["balanced"]),
    help="Give each label the same total weight, however rare it is.",
)
@click.option(
    "--folds",
    type=click.IntRange(2, 1000),
    metavar="K",
    help="Print the scores of K-fold cross-validation.",
)
@quiet_option
@few_collections()
def train(
    output: str | None,
    folds: int | None,
    text_column: tuple[ColumnName, ...],
    label_column: ColumnName | None,
    with_pos: bool,
    plain_tags: bool,
    lexicon_files: tuple[str, ...],
    lexicon_layouts: tuple[str, ...],
    unlabelled_files: tuple[str, ...],
    initial: str | None,
    quiet: bool,
    **given: Any,
) -> None:
    """Train a tagger, a chunker or a text classifier.

    It learns from FILES, standard input or an NLTK corpus: word/TAG, CoNLL columns, CSV, CoNLL-U
    or JSON Lines. IOB tags or spans make a chunker, and labelled texts a text classifier. It finds
    the layout, and says what it read.

    \b
      nltk-memm train -o ewt.memm en_ewt-ud-train.conllu --tag-column upos,xpos,feats,lemma
      nltk-memm train -o pos.memm --corpus treebank --sentences :3523
      nltk-memm train -o chunks.memm --corpus conll2000 train.txt --with-pos
    """
    options = {name: value for name in _SETTINGS if (value := given.pop(name)) is not None}
    files = Input(**given)
    if output:
        check_model_output(output, files.sources)
    elif not folds:
        raise click.UsageError("Missing option '--output' / '-o'.")
    if _holds_texts(files, wanted := Wanted(text_column, label_column)):
        for_tokens = {
            "--order": "order" in options,
            "--with-pos": with_pos,
            "--plain-tags": plain_tags,
            "--lexicon": lexicon_files or lexicon_layouts,
            "--unlabelled": unlabelled_files,
            "--initial": initial,
        }
        if misplaced := [option for option, is_given in for_tokens.items() if is_given]:
            raise ValueError(f"{misplaced[0]} does not apply to labelled texts")
        _train_texts(files, wanted, output, folds, quiet, **options)
        return
    unlabelled = list(map(files.source, unlabelled_files))
    old = load_annotator(initial) if initial else None
    pairs = with_pos or bool(files.pos_column) or bool(old and old.takes_pairs)
    sentences: Iterable[Sentence] = counted(files.sentences(pairs, old), "Reading", not quiet)
    with _suggesting_texts(files):
        if folds:
            sentences = [sentence for sentence in sentences if sentence.words()]
        text = training_text(sentences, plain_tags)
    lexicons = list(_lexicons(lexicon_files, lexicon_layouts, files.encoding, text, quiet))
    if unlabelled:
        lexicons.append(Lexicon.from_text(_all_words(text, unlabelled)))
    if text.warning:
        click.echo(text.warning, err=True)

    def train_and_score(train: list[Sentence], test: list[Sentence]) -> TagEvaluation:
        part = training_text(train, plain_tags)
        return part.train(old, lexicons=lexicons, trace=0, **options).evaluate(test)

    if folds:
        scores = cross_validate(list(sentences), folds, lambda s: (*s.words(),), train_and_score)
        print_report(scores)
    if output:
        annotator = text.train(old, lexicons=lexicons, trace=0 if quiet else 3, **options)
        annotator.save(output)
    if not quiet:
        click.echo(text, err=True)
        if output:
            click.echo(f"Saved {annotator.model} as {click.format_filename(output)}", err=True)


def _lexicons(
    paths: tuple[str, ...],
    layouts: tuple[str, ...],
    encoding: str | None,
    text: TrainingText | TrainingSpans,
    quiet: bool,
) -> Iterator[Lexicon]:
    """Read each lexicon, and say how. One that matches no training word could teach nothing."""
    if len(layouts) > len(paths) or 1 < len(layouts) < len(paths):
        raise ValueError("give --lexicon-layout once for all lexicons, or once for each --lexicon")
    for path, layout in zip(paths, cycle(layouts or ["auto"])):
        try:
            lexicon = Lexicon.read(path, encoding or "utf-8", layout)
        except NeedsSetting as error:
            settings = (setting.replace("layout", "lexicon_layout") for setting in error.settings)
            raise NeedsSetting(error.cause, *settings) from None
        first = reprlib.repr(lexicon.entries()[0])
        size = quantity(len(lexicon), "entry", "entries")
        what = f"{path} as {lexicon.read_as}: {size}, the first {first}"
        if not (n_matches := sum(map(lexicon.count_matches, _all_words(text, [])))):
            cause = f"read {what}. It matches no training word; if it is misread,"
            raise NeedsSetting(cause, "lexicon_layout")
        if not quiet:
            click.echo(f"Read {what}. It matches {n_matches:,} of the training words.", err=True)
        yield lexicon


def _all_words(text: TrainingText | TrainingSpans, unlabelled: list[Source]) -> Iterator[list[str]]:
    """The training text's words need classes too, or the tagger could not learn what they mean."""
    for tagged in text.sentences:
        yield [token if isinstance(token, str) else token[0] for token, _ in tagged]
    for source in unlabelled:
        for sentence in sentences_of(source, Settings(needs_tags=False)):
            yield sentence.words()


def _holds_texts(files: Input, wanted: Wanted) -> bool:
    """Whether `train` was given labelled texts, rather than tagged tokens."""
    if files.format == "texts" or wanted.given:
        return True
    if files.corpus or files.format or files.word_column or files.pos_column or files.tag_column:
        return False
    first = files.sources[0]
    if format_of(first) == "jsonl":
        return not holds_entities(first)
    with _suggesting_texts(files):
        return bool(format_of(first)) or guess(first, Settings()).format == "texts"


@contextmanager
def _suggesting_texts(files: Input) -> Iterator[None]:
    """A label and a space before each text look like words, so only an option can show them."""
    may_be_texts = not (files.format or files.corpus) and _may_be_spaced_texts(files.sources[0])
    try:
        yield
    except ValueError as error:
        if not may_be_texts:
            raise
        cause, *settings = error.args if isinstance(error, NeedsSetting) else [str(error)]
        hint = "format texts if each line is a label, a space and a text"
        raise NeedsSetting(cause, *settings, hint) from error


def _may_be_spaced_texts(source: Source) -> bool:
    """Tokens would have blank lines between their sentences, or slashes before their tags."""
    if format_of(source):
        return False
    firsts = ["".join(line.split()[:1]) for line in source.head]
    is_tagged = all("/" in word for word in firsts if word)
    return all(firsts[:-1]) and not is_tagged and has_labels_before_spaces(source)


def _train_texts(
    files: Input, wanted: Wanted, output: str | None, folds: int | None, quiet: bool, **options: Any
) -> None:
    """`train`, for labelled texts. The `options` are those of `TextClassifier.train`."""
    examples = files.texts(wanted)
    pairs = list(progress_bar(examples, "Reading", unit="texts", shown=not quiet))
    labels = in_stable_order(label for _, label in pairs)
    if len(labels) == 1:
        cause = f"every text has the label {labels[0]!r} in {examples.place}"
        raise ValueError(f"{cause}, but a classifier needs two labels or more")
    if len(labels) == len(pairs) > _FEW:
        cause = f"no two of the {len(pairs):,} texts have the same label in {examples.place}"
        raise NeedsSetting(cause, "label_column")
    if not quiet:
        click.echo(examples, err=True)
        for lookalikes in _lookalikes(labels):
            click.echo(f"These are separate labels: {', '.join(map(repr, lookalikes))}", err=True)

    def train_and_score(train: list[Any], test: list[Any]) -> Evaluation:
        return TextClassifier.train(train, trace=0, **options).evaluate(test)

    if folds:
        print_report(cross_validate(pairs, folds, itemgetter(0), train_and_score))
    if output:
        classifier = TextClassifier.train(pairs, trace=0 if quiet else 3, **options)
        classifier.columns = examples.names
        classifier.save(output)
        if not quiet:
            click.echo(f"Saved {classifier} as {click.format_filename(output)}", err=True)


def _lookalikes(labels: list[Any]) -> list[list[Any]]:
    """Groups of labels that may be slips for one another, such as "good" and "Good."."""
    groups: dict[str, list[Any]] = {}
    for label in labels:
        plain = composed(str(label), "NFKC").casefold().removesuffix(".0").rstrip(".")
        groups.setdefault(plain, []).append(label)
    return [group for group in groups.values() if len(group) > 1]
