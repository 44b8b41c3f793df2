"""The reader of each format. docs/files.md describes them."""

from collections.abc import Iterator

from ..storage import NeedsSetting
from ..tag.entities import ENGLISH, PARAGRAPHS
from ..tag.tokenizing import Knows
from .conll import TableRows
from .conllu import Conllu
from .inline import Inline
from .plain import FineLine, FineParagraph, Line, Text, TokenLine
from .reading import Reading
from .sentence import Sentence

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
    reading: Reading, knows: Knows | None = None, tokenizing: str = ENGLISH
) -> Iterator[Sentence]:
    """A file's sentences, one at a time. In plain text, words that `knows` are abbreviations."""
    if reading.format not in FORMATS:
        cause = f"{reading.source} has a labelled text in each row, not a token"
        raise NeedsSetting(f"{cause}; if each is a token after all,", "format conll")
    kind = FORMATS[reading.format]
    if kind in (Text, Line) and tokenizing != ENGLISH:
        kind = FineParagraph if kind is Text and tokenizing == PARAGRAPHS else FineLine
    return kind.split(reading, knows or (lambda word: False))
