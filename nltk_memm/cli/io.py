"""What commands read and write: their arguments, models and texts, and their output."""

import errno
import gc
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import click

from ..corpus.annotator import Annotator
from ..corpus.formats import read
from ..corpus.guess import guess
from ..corpus.jsonl import is_jsonl, read_records
from ..corpus.nltk_corpus import read_corpus
from ..corpus.reading import PLAIN_FORMATS, TAGGED_FORMATS, ColumnName, Settings
from ..corpus.sentence import Sentence
from ..corpus.text_columns import Wanted
from ..corpus.texts import LabelledTexts
from ..progress import progress_bar
from ..storage import (
    COMPRESSIONS,
    FilePath,
    Source,
    State,
    check_writable,
    is_open_as,
    is_stream,
    modelfile,
    replacing,
)
from ..storage.ready_made import READY_MADE
from ..tables import Report, as_text

_COLUMNS = "word_column", "pos_column", "tag_column"

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1

quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
output_option = click.option(
    "--output", "-o", type=click.Path(dir_okay=False), default="-", help="Write to this file."
)


def column_name(text: str) -> ColumnName:
    if not (name := text.strip()).strip("0"):
        raise ValueError("expected a name, or a number from 1")
    return int(name) if name.isdecimal() else name


def _columns(text: str) -> tuple[ColumnName, ...]:
    return tuple(map(column_name, text.split(",")))


def delimiter(text: str) -> str:
    if len(mark := "\t" if text in ("tab", r"\t") else text) != 1 or mark in '"\r\n':
        raise ValueError("expected one character, or tab")
    return mark


delimiter_option = click.option(
    "--delimiter",
    type=delimiter,
    metavar="MARK",
    help="What divides a table's cells: a character, or tab.",
)


def _part(text: str) -> slice:
    if not (match := re.fullmatch(r"(\d*):(\d*)", text)):
        raise ValueError("expected START:STOP, such as :3000 or 3000:")
    return slice(*(int(bound) if bound else None for bound in match.groups()))


def input_options(has_tags: bool) -> Callable[[Any], Any]:
    """Give a command the arguments that make an `Input`."""
    formats = [*TAGGED_FORMATS, "jsonl", *(["texts"] if has_tags else PLAIN_FORMATS)]
    options = [
        click.argument("files", nargs=-1, type=click.Path(allow_dash=True)),
        click.option(
            "--format",
            type=click.Choice(formats),
            help="The files' format.  [default: what their first lines show]",
        ),
        click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: utf-8]"),
        delimiter_option,
        click.option(
            "--word-column",
            type=column_name,
            metavar="COLUMN",
            help="The column of words: a number from 1, or its name in the header or in CoNLL-U.",
        ),
        click.option(
            "--pos-column", type=column_name, metavar="COLUMN", help="That of a chunker's POS tags."
        ),
        click.option(
            "--tag-column",
            type=_columns,
            metavar="COLUMN,...",
            help="That of the tags, or several, such as upos,xpos,feats,lemma.",
        ),
        click.option(
            "--corpus",
            metavar="NAME",
            help="Read an NLTK corpus, or those of its files that match FILES.",
        ),
        click.option("--tagset", metavar="NAME", help="Map a corpus's tags: universal, say."),
        click.option(
            "--sentences",
            "part",
            type=_part,
            metavar="START:STOP",
            help="Read only these sentences, counted as in a Python slice.",
        ),
    ]
    return partial(_with_options, options)


def _with_options(options: list[Any], command: Any) -> Any:
    for option in reversed(options):
        command = option(command)
    return command


@dataclass
class Input:
    """The text that the user named."""

    files: tuple[str, ...]
    format: str | None = None
    encoding: str | None = None
    word_column: ColumnName | None = None
    pos_column: ColumnName | None = None
    tag_column: tuple[ColumnName, ...] | None = None
    corpus: str | None = None
    tagset: str | None = None
    part: slice | None = None
    delimiter: str | None = None

    def __post_init__(self) -> None:
        self.sources: list[Source] = []
        if self.corpus:
            self.refuse("a corpus", "format", "encoding", "delimiter", *_COLUMNS)
        else:
            self.refuse("files", "tagset")
            self.sources = list(map(self.source, self.files or ["-"]))

    def source(self, path: str) -> Source:
        """A file in the user's encoding. It is looked for now, not after work on the others."""
        if path != "-" and not Path(path).exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return Source(path, self.encoding or "utf-8", self.delimiter)

    def sentences(
        self, pairs: bool, annotator: Annotator | None = None, needs_tags: bool = True
    ) -> Iterator[Sentence]:
        """Its sentences, as training or the annotator needs them."""
        if self.pos_column and not pairs:
            raise ValueError("--pos-column does not apply: the model takes words alone")
        if self.corpus:
            found = read_corpus(self.corpus, pairs, self.files, self.tagset)
        else:
            columns = self.word_column, self.pos_column, self.tag_column or ()
            facts = annotator.facts if annotator else None
            settings = Settings(self.format, *columns, pairs, needs_tags, facts)
            found = (*self._read(x, settings, annotator) for x in self.sources)
        return _sliced(found, self.part) if self.part else found

    def texts(self, wanted: Wanted) -> LabelledTexts:
        """Its texts, with their labels."""
        self.refuse("labelled texts", "corpus", *_COLUMNS)
        if self.part:
            raise ValueError("--sentences does not apply to labelled texts")
        return LabelledTexts(self.sources, wanted._replace(format=self.format))

    def refuse(self, kind: str, *names: str) -> None:
        """Refuse any of these options that was given, since they do not apply to `kind`."""
        for name in names:
            if getattr(self, name):
                raise ValueError(f"--{name.replace('_', '-')} does not apply to {kind}")

    def _read(
        self, source: Source, settings: Settings, annotator: Annotator | None
    ) -> Iterator[Sentence]:
        if is_jsonl(source, settings):
            return read_records(source, settings)
        reading = guess(source, settings)
        if reading.format in ("tagged", *PLAIN_FORMATS):
            self.refuse(f"the format {reading.format}", *_COLUMNS)
        if annotator is None:
            return read(reading)
        return read(reading, annotator.tagger.knows, annotator.tokenizing)


def _sliced(sentences: Iterable[Sentence], part: slice) -> Iterator[Sentence]:
    """Lines that hold no token are not counted, and a header is kept."""
    start, number = part.start or 0, 0
    for sentence in sentences:
        if number == part.stop:
            return
        has_tokens = bool(sentence.words())
        if number >= start or not (has_tokens or number):
            yield sentence
        number += has_tokens


def has_room_for_progress(output: str) -> bool:
    """Results that go to a terminal would be mixed up with it."""
    return output != "-" or not sys.stdout.isatty()


def counted(sentences: Iterator[Sentence], activity: str, shown: bool) -> Iterator[Sentence]:
    """The sentences, counted on standard error if somebody is watching."""
    yield from progress_bar(sentences, activity, unit="sentences", shown=shown)


text_column_option = click.option(
    "--text-column",
    type=column_name,
    multiple=True,
    metavar="COLUMN",
    help="The column of texts: its name, or a number from 1. May be repeated.",
)
label_column_option = click.option(
    "--label-column", type=column_name, metavar="COLUMN", help="That of labels."
)


@contextmanager
def few_collections() -> Iterator[None]:
    """Rows of cells make no cycles, and searching them for any would double the time to read."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


model_argument = click.argument("model", type=click.Path())
beam_option = click.option(
    "--beam",
    type=click.IntRange(0),
    metavar="N",
    help="Keep N hypotheses in the search: 1 is greedy, and 0 is exact.  [default: the model's]",
)


def read_model(name: str, *kinds: str) -> State:
    """The state of the model that a command's argument names: a file, or else a ready-made one."""
    is_ready_made = name in READY_MADE and not Path(name).is_file()
    return modelfile.read(READY_MADE[name] if is_ready_made else name, *kinds)


def load_annotator(name: str) -> Annotator:
    """The tagger or chunker that a command's argument names."""
    return Annotator.from_state(read_model(name, "tagger", "chunker"), name)


def with_beam(annotator: Annotator, beam: int | None) -> Annotator:
    """The annotator, searching as `beam_option` asks."""
    if beam is not None:
        annotator.tagger.beam = beam or None
    return annotator


def check_model_output(output: str, sources: list[Source]) -> None:
    """With the model's name forgotten, `train -o *.pos` names a corpus file as the output."""
    if is_stream(output):
        return
    check_replaceable(output, [source.path for source in sources])
    if Path(output).exists() and Path(output).stat().st_size and not modelfile.is_model(output):
        raise ValueError(f"{output} is not a model, so it is kept; give another --output")


def check_text_output(output: str, sources: list[Source], model: str) -> None:
    """Refuse now, not after the work, an output that cannot be written or must not be."""
    if output == "-" or is_stream(output):
        for source in sources:  # adding to it would never reach its end
            if Path(source.path).is_file() and is_open_as(source.path, _STANDARD_OUTPUT):
                raise ValueError(f"the output would be added to the input {source}")
        return
    check_replaceable(output, [model, *(source.path for source in sources)])
    if Path(output).exists() and modelfile.is_model(output):
        raise ValueError(f"{output} is a model, so it is kept; give another --output")


@contextmanager
def writing(output: str) -> Iterator[IO[bytes]]:
    """Standard output for "-", or else a file, compressed if its name says so."""
    if output == "-":
        yield sys.stdout.buffer
        return
    with replacing(output) as file:
        if compress := COMPRESSIONS.get(Path(output).suffix.lower()):
            with compress(file, "wb") as compressed:
                yield compressed
        else:
            yield file


def check_replaceable(output: FilePath, inputs: list[FilePath]) -> None:
    """Refuse an output that is one of the inputs, or that cannot be written."""
    for path in inputs if Path(output).exists() else ():
        if path == "-" and is_open_as(output, _STANDARD_INPUT):
            raise ValueError(f"the output would replace {output}, which is standard input")
        if Path(path).exists() and Path(output).samefile(path):
            raise ValueError(f"the output would replace the input {path}")
    check_writable(output)


def print_report(report: Report) -> None:
    """Print paragraphs and tables in UTF-8, whatever the locale."""
    click.echo(as_text(report).encode())
