"""Deciding a file's format: by the settings, then its header, then a shape with one reading.

Otherwise it is refused, with the cause and the setting to give. docs/files.md lists the rules.
"""

import re
from contextlib import suppress
from functools import cached_property, partial

from ..storage import NeedsSetting, Source
from ..storage.table import Dialect, head_rows
from ..tag.spans import mark_spans
from . import conllu, inline, texts
from .choice import Choice
from .columns import most
from .conll import SPACES, TABS
from .reading import Reading, Settings
from .sample import Sample

_TABLE_SUFFIXES = ".conllu", ".conllup", ".conll", ".tsv", ".iob", ".iob2", ".bio", ".csv"
_TAGGED_SUFFIXES = ".pos", ".tagged"
_LONG_SENTENCE = 100  # rows with no sentence's end, after which they may as well be texts
_MARKUP = re.compile(r"""\s*([\[\s]*\{\s*"|\[\s*\[|<\?xml)""")
_LISTED = re.compile(r"""[^\s\[\]'",]+""")  # an item of a list in a cell


def guess(source: Source, settings: Settings) -> Reading:
    """How to read a file of words, with or without tags."""
    file = _File(source, settings)
    format = settings.format or next(filter(None, (rule(file) for rule in _FORMAT_RULES)))
    if format == "tagged":
        return inline.reading_of(source, settings)
    if format == "conllu":
        return Choice(file.conllu).of_conllu()
    if format in ("conll", "csv"):
        return Choice(file.table).of_table()
    return Reading(source, format, settings.pairs)


class _File:
    """A file's first lines, in each of the ways that a rule may ask to see them."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.settings = source, settings
        is_named = source.suffix in (*_TABLE_SUFFIXES, *_TAGGED_SUFFIXES) or source.delimiter
        self._sample = partial(Sample, source, settings)
        self.may_be_plain = not (settings.needs_tags or settings.columns or is_named)

    @cached_property
    def conllu(self) -> Sample:
        return Sample(
            self.source,
            self.settings,
            Dialect("\t", quoted=False),
            conllu.names_in(self.source.head),
        )

    @cached_property
    def table(self) -> Sample:
        """By the given delimiter; one that shows a header; tabs; or the only one that fits."""
        if mark := self.source.delimiter:
            return self._sample(TABS if mark == "\t" else Dialect(mark))
        is_csv = self.settings.format == "csv" or self.source.suffix == ".csv"
        dialects = [TABS, *map(Dialect, ",;|"), SPACES]
        text = "".join(self.source.head)
        samples = [self._sample(x) for x in dialects if x.delimiter in text or x == SPACES]
        wide = [sample for sample in samples if sample.width > 1]
        if is_csv:
            wide = [x for x in wide if x.dialect != SPACES] or [self._sample(Dialect(","))]
        wide = [sample for sample in wide if sample.header] or wide
        fitting = [sample for sample in wide if not sample.n_misfits]
        if len(fitting) > 1 and fitting[0].dialect != TABS and not self.may_be_plain:
            rivals = " or ".join(repr(sample.dialect.delimiter) for sample in fitting)
            if not any(x.header or (x.may_hold_texts() and len(x.starts) == 1) for x in fitting):
                raise NeedsSetting(f"{self.source}: {rivals} may divide the cells", "delimiter")
        # If none fits, the reader will name the first line that does not fit the nearest.
        return min(fitting or wide or samples[-1:], key=lambda sample: sample.n_misfits)


def _labelled_texts(file: _File) -> str | None:
    """JSON Lines, fastText's lines, or a folder."""
    return "texts" if file.settings.needs_tags and texts.format_of(file.source) else None


def _markup(file: _File) -> None:
    if file.settings.needs_tags and _MARKUP.match("".join(file.source.head[:5])):
        raise ValueError(f"{file.source} is JSON or XML; of those, only JSON Lines can be read")


def _ten_columns(file: _File) -> str | None:
    return "conllu" if conllu.is_conllu(file.source) else None


def _cells_of_several_lines(file: _File) -> str | None:
    """Tokens between tabs are read line by line, but a quoted text may run over several."""
    if file.settings.needs_tags and not file.settings.columns:
        with suppress(ValueError):
            cells = (x for _, row in head_rows(file.source, TABS) if len(row) > 1 for x in row)
            if any("\n" in cell.strip() and "\t" not in cell for cell in cells):
                return "texts"
    return None


def _words_with_tags(file: _File) -> str | None:
    if file.settings.columns or file.source.delimiter:
        return None
    may_be_plain = file.may_be_plain and not file.settings.pairs
    return "tagged" if inline.is_tagged(file.source, file.settings, may_be_plain) else None


def _plain_text(file: _File) -> str | None:
    """Text to be tagged, unless it is beyond doubt a table of tokens."""
    if not file.may_be_plain or file.table.shows_tokens():
        return None
    return "tagged" if file.settings.pairs else "text"


def _sentence_in_each_row(file: _File) -> None:
    """Lists of tags are no labels of texts."""
    rows = file.table.rows
    lists = [[_LISTED.findall(cell) for cell in column.cells] for column in file.table.columns]
    lengths = [[len(items) for items in column] for column in lists]
    for index, column in enumerate(lists):
        items = {item for items in column for item in items}
        are_lists = most([n > 1 for n in lengths[index]])
        go_with_words = len(set(lengths[index])) > 2 and lengths[index] in lengths[:index]
        if are_lists and (mark_spans(items) or (go_with_words and "".join(items).isupper())):
            cause = f"column {index + 1} has a whole sentence's tags in each cell"
            advice = 'put a token in each row, or write JSON Lines with "tokens" and "tags"'
            raise file.source.error(rows[0][0], f"{cause}; {advice}")


def _text_in_each_row(file: _File) -> str | None:
    table, settings = file.table, file.settings
    if table.is_table and table.holds_texts():
        return "texts"
    is_settled = settings.columns or settings.model or not settings.needs_tags
    # Tokens between tabs, or under a header that names them, may be a single sentence.
    may_be_sentence = table.dialect == TABS or any(x.role == "word" for x in table.columns)
    is_sentence = may_be_sentence and len(table.rows) <= _LONG_SENTENCE
    is_unbroken = len(table.starts) == 1 and not is_sentence
    if table.is_table and not settings.columns and table.may_hold_texts():
        cause = f"{file.source}: the cells are long for words, so each row may be a text or a token"
        raise NeedsSetting(cause, "format texts", "format conll")
    if table.is_table and is_unbroken and not (is_settled or table.has_only_tokens):
        cause = f"{file.source}: no sentence ends, so each row may be a text or a token"
        raise NeedsSetting(cause, "format texts", "format conll")
    return None


def _token_in_each_row(file: _File) -> str:
    """Whatever is no table is read as word/TAG, whose errors will say what is amiss."""
    is_named = file.source.suffix in _TABLE_SUFFIXES or file.source.delimiter
    return "conll" if file.table.is_table or file.settings.columns or is_named else "tagged"


# Each gives a format, refuses the file, or leaves it to the next.
_FORMAT_RULES = (
    _labelled_texts,
    _markup,
    _ten_columns,
    _cells_of_several_lines,
    _words_with_tags,
    _plain_text,
    _sentence_in_each_row,
    _text_in_each_row,
    _token_in_each_row,
)
