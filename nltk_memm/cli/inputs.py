"""The arguments that say which text a command reads, and where its output goes."""

import errno
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import click

from ..corpus.annotator import Annotator
from ..corpus.formats import Sentence, read
from ..corpus.formats.corpus import read_corpus
from ..corpus.layout import PLAIN_FORMATS, TAGGED_FORMATS, Layout, layout_of
from ..corpus.settings import ColumnName, Settings
from ..progress import progress_bar
from ..storage import Source

_COLUMNS = "word_column", "pos_column", "tag_column"

quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")


def column_name(text: str) -> ColumnName:
    if not (name := text.strip()).strip("0"):
        raise ValueError("expected a name, or a number from 1")
    return int(name) if name.isdecimal() else name


def _columns(text: str) -> tuple[ColumnName, ...]:
    return tuple(map(column_name, text.split(",")))


def _part(text: str) -> slice:
    if not (match := re.fullmatch(r"(\d*):(\d*)", text)):
        raise ValueError("expected START:STOP, such as :3000 or 3000:")
    return slice(*(int(bound) if bound else None for bound in match.groups()))


def input_options(has_tags: bool) -> Callable[[Any], Any]:
    """Give a command the arguments that make an `Input`."""
    formats = [*TAGGED_FORMATS, *(["texts"] if has_tags else PLAIN_FORMATS)]
    options = [
        click.argument("files", nargs=-1, type=click.Path(allow_dash=True)),
        click.option(
            "--format",
            type=click.Choice(formats),
            help="The files' format.  [default: what their first lines show]",
        ),
        click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: utf-8]"),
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

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@dataclass
class Input:
    """The text that the user named."""

    files: tuple[str, ...]
    format: str | None
    encoding: str | None
    word_column: ColumnName | None
    pos_column: ColumnName | None
    tag_column: tuple[ColumnName, ...] | None
    corpus: str | None
    tagset: str | None
    part: slice | None

    def __post_init__(self) -> None:
        self.sources: list[Source] = []
        if self.corpus:
            self.refuse("a corpus", "format", "encoding", *_COLUMNS)
        else:
            self.refuse("files", "tagset")
            self.sources = list(map(self.source, self.files or ["-"]))

    def source(self, path: str) -> Source:
        """A file in the user's encoding. It is looked for now, not after work on the others."""
        if path != "-" and not Path(path).exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return Source(path, self.encoding or "utf-8")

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
            knows = annotator.tagger.knows if annotator else None
            layouts = (self._layout(source, settings) for source in self.sources)
            found = chain.from_iterable(read(layout, knows) for layout in layouts)
        return _sliced(found, self.part) if self.part else found

    def refuse(self, kind: str, *names: str) -> None:
        """Refuse any of these options that was given, since they do not apply to `kind`."""
        for name in names:
            if getattr(self, name):
                raise ValueError(f"--{name.replace('_', '-')} does not apply to {kind}")

    def _layout(self, source: Source, settings: Settings) -> Layout:
        layout = layout_of(source, settings)
        if layout.format in ("tagged", *PLAIN_FORMATS):
            self.refuse(f"the format {layout.format}", *_COLUMNS)
        return layout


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


def counted(sentences: Iterator[Sentence], activity: str, shown: bool) -> Iterator[Sentence]:
    """The sentences, counted on standard error if somebody is watching."""
    yield from progress_bar(sentences, activity, unit="sentences", shown=shown)
