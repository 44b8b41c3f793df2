"""Reading and writing the files that hold tagged text. docs/files.md describes them."""

from collections.abc import Iterator

from ...storage import NeedsSetting
from ...tag.entities import ENGLISH, PARAGRAPHS
from ...tag.tokenizing import Knows
from ..layout import Layout
from .columns import TableRows
from .conllu import Conllu
from .inline import Inline
from .plain import FineLine, FineParagraph, Line, Text, TokenLine
from .sentence import Sentence, Tagging

__all__ = ["FORMATS", "Sentence", "Tagging", "read"]

FORMATS: dict[str, type[Sentence]] = {
    "tagged": Inline,
    "conll": TableRows,
    "csv": TableRows,
    "conllu": Conllu,
    "text": Text,
    "lines": Line,
    "tokens": TokenLine,
}


def read(
    layout: Layout, knows: Knows | None = None, tokenizing: str = ENGLISH
) -> Iterator[Sentence]:
    """A file's sentences, one at a time. In plain text, words that `knows` are abbreviations."""
    if layout.format not in FORMATS:
        cause = f"{layout.source} has a labelled text in each row, not a token"
        raise NeedsSetting(f"{cause}; if each is a token after all,", "format conll")
    kind = FORMATS[layout.format]
    if kind in (Text, Line) and tokenizing != ENGLISH:
        kind = FineParagraph if kind is Text and tokenizing == PARAGRAPHS else FineLine
    return kind.split(layout, knows or (lambda word: False))
