"""Reading and writing the files that hold tagged text. docs/command-line.md describes them."""

from collections.abc import Iterator
from pathlib import Path

from ...storage.files import FilePath
from .columns import Conll, Conllu
from .inline import Line, Tagged, Text, Tokens
from .source import Knows, Sentence, Source

__all__ = ["FORMATS", "Sentence", "Source", "format_of", "read"]

FORMATS: dict[str, type[Sentence]] = {
    "tagged": Tagged,
    "conll": Conll,
    "conllu": Conllu,
    "text": Text,
    "lines": Line,
    "tokens": Tokens,
}
_SUFFIXES = {
    ".conllu": "conllu",
    **dict.fromkeys([".conll", ".tsv", ".iob", ".iob2", ".bio"], "conll"),
    **dict.fromkeys([".pos", ".tagged"], "tagged"),
}


def format_of(path: FilePath) -> str | None:
    """The format that a file's name announces, if any."""
    return _SUFFIXES.get(Path(path).suffix.lower())


def read(source: Source, knows: Knows = lambda word: False) -> Iterator[Sentence]:
    """A file's sentences, one at a time. In plain text, words that `knows` are abbreviations."""
    return FORMATS[source.format].split(source, knows)
