"""Annotated text in files."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..storage import FilePath, Source
from .formats import read
from .guess import guess
from .jsonl import is_jsonl, read_records
from .reading import ColumnName, Settings
from .sentence import Sentence

__all__ = ["read_tagged"]


def read_tagged(
    path: FilePath,
    format: str | None = None,
    *,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    word_column: ColumnName | None = None,
    pos_column: ColumnName | None = None,
    tag_column: ColumnName | Sequence[ColumnName] = (),
) -> Iterator[list[tuple[Any, Any]]]:
    """A file's sentences as (word, tag) pairs. What you leave out is found in the file.

    A column is a number from 1, or a name. With several for `tag_column`, each tag is a tuple.
    With a `pos_column`, each token is a (word, POS) pair. An unlabelled token's tag is None.
    """
    tags = (tag_column,) if isinstance(tag_column, int | str) else tuple(tag_column)
    settings = Settings(format, word_column, pos_column, tags, pairs=pos_column is not None)
    sentences = sentences_of(Source(path, encoding, delimiter), settings)
    return filter(None, (sentence.tagged() for sentence in sentences))


def sentences_of(source: Source, settings: Settings) -> Iterator[Sentence]:
    """A file's sentences or records, for no model in particular."""
    if is_jsonl(source, settings):
        return read_records(source, settings)
    return read(guess(source, settings))
