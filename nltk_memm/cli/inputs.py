"""The arguments that say which text a command reads, and where its output goes."""

import errno
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from ..corpus import corpora
from ..corpus.annotator import Annotator
from ..corpus.formats import FORMATS, Sentence, Source, format_of, read
from ..corpus.formats.columns import FIELDS, UPOS_TAGS
from ..corpus.formats.corpus import read_corpus

_COLUMNS = "word_column", "pos_column", "tag_column"


def _column(text: str) -> int:
    if not (number := int(text) if text.isdecimal() else FIELDS.get(text.lower())):
        raise ValueError(f"expected a number from 1, or one of {', '.join(FIELDS)}")
    return number


def _part(text: str) -> slice:
    if not (match := re.fullmatch(r"(\d*):(\d*)", text)):
        raise ValueError("expected START:STOP, such as :3000 or 3000:")
    return slice(*(int(bound) if bound else None for bound in match.groups()))


def _column_option(name: str, content: str, default: str) -> Callable[[Any], Any]:
    help = f"The column of {content}: a number from 1, or a CoNLL-U name.  [default: {default}]"
    return click.option(name, type=_column, metavar="COLUMN", help=help)


def input_options(has_tags: bool) -> Callable[[Any], Any]:
    """Give a command the arguments that make an `Input`."""
    formats = list(FORMATS)[: 3 if has_tags else None]
    usual = "tagged, or with POS tags conll" if has_tags else "text, or with POS tags tagged"
    options = [
        click.argument("files", nargs=-1, type=click.Path(allow_dash=True)),
        click.option(
            "--format",
            type=click.Choice(formats),
            help=f"The files' format.  [default: by the suffix; else {usual}]",
        ),
        click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: utf-8]"),
        _column_option("--word-column", "words", "1, or form"),
        _column_option("--pos-column", "POS tags for a chunker", "2, or upos"),
        _column_option("--tag-column", "tags", "the last, or upos or xpos"),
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


@dataclass(frozen=True)
class Input:
    """The text that the user named."""

    files: tuple[str, ...]
    format: str | None
    encoding: str | None
    word_column: int | None
    pos_column: int | None
    tag_column: int | None
    corpus: str | None
    tagset: str | None
    part: slice | None

    def sentences(
        self, pairs: bool, annotator: Annotator | None = None, has_tags: bool = True
    ) -> Iterator[Sentence]:
        """Its sentences, as training or the annotator needs them."""
        if self.pos_column and not pairs:
            raise ValueError("--pos-column does not apply: the model takes words alone")
        if self.corpus:
            self._refuse("a corpus", "format", "encoding", *_COLUMNS)
            source = Source(self.corpus, "corpus", pairs=pairs)
            found = read_corpus(corpora.load(self.corpus), source, self.files, self.tagset)
        else:
            self._refuse("files", "tagset")
            usual = ("text", "tagged", "conll")[has_tags + pairs]  # by the layers of tags needed
            sources = [self._source(f, usual, pairs, annotator) for f in self.files or "-"]
            knows = annotator.tagger.knows if annotator else bool
            found = chain.from_iterable(read(source, knows) for source in sources)
        if self.part:
            found = islice(found, self.part.start, self.part.stop)
        return found

    def check_output(self, output: str, *others: str) -> None:
        """Refuse now, not after the work, an output that cannot be written or is also an input."""
        if not (folder := Path(output).parent).is_dir():
            raise FileNotFoundError(f"cannot write {output}: there is no folder {folder}")
        for path in (*others, *(() if self.corpus else self.files)):
            if Path(output).is_file() and Path(path).exists() and Path(output).samefile(path):
                raise ValueError(f"the output would replace the input {path}")

    def _source(self, path: str, usual: str, pairs: bool, annotator: Annotator | None) -> Source:
        if path != "-" and not Path(path).exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        has_columns = any(getattr(self, name) for name in _COLUMNS)
        format = self.format or format_of(path) or ("conll" if has_columns else usual)
        if not format.startswith("conll"):
            self._refuse(f"the format {format}", *_COLUMNS)
        tag_column = self.tag_column
        if format == "conllu" and annotator and not tag_column:
            tags = set(annotator.names.values())
            tag_column = FIELDS["upos" if len(tags & UPOS_TAGS) > len(tags) / 2 else "xpos"]
        encoding = self.encoding or "utf-8"
        return Source(path, format, encoding, pairs, self.word_column, self.pos_column, tag_column)

    def _refuse(self, kind: str, *names: str) -> None:
        for name in (name for name in names if getattr(self, name)):
            raise ValueError(f"--{name.replace('_', '-')} does not apply to {kind}")


def counted(sentences: Iterator[Sentence], activity: str, shown: bool) -> Iterator[Sentence]:
    """The sentences, counted on standard error if that is a terminal."""
    hidden = not (shown and sys.stderr.isatty())
    yield from tqdm(sentences, activity, unit=" sentences", leave=False, disable=hidden)
