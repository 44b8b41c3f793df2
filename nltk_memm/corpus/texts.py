"""Texts and their labels in files: tables, JSON Lines, lines of text, and folders."""

import json
import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..classify.featuresets import is_blank
from ..storage import NeedsSetting, Source
from ..storage.source import CHARACTER_LIMIT
from ..storage.table import (
    DELIMITERS,
    ONE_COLUMN,
    Dialect,
    dialect_of,
    even,
    guarded,
    head_rows,
    read_table,
    unguarded,
)
from ..tables import quantity
from ..unicode import composed
from .json_keys import Row, is_rejected, json_lines
from .text_columns import Column, Wanted, choose, is_header

FORMATS = ("table", "jsonl", "lines")

_FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)([^\s,;]+)(?!\S)")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_LABEL_AND_TEXT = re.compile(r'\s*([^\s,;|"]+)[^\S\t]+(\S.*)')
_SPACED = ("rest of the line", "first word")  # what a model remembers as the columns of such lines
_BETWEEN_COLUMNS = "\n"
_FIRST_OBJECTS = 200  # of JSON Lines: their keys are its columns

# The number of its first line, its cells as they stand, its text, and its label or None.
Example = tuple[int, list[str], str, Any]


class TextFile(NamedTuple):
    """A file's examples, which can be read once, and how they were found."""

    source: Source
    examples: Iterator[Example]
    form: str  # in words: "a table with a header"
    dialect: Dialect | None = ONE_COLUMN  # None for JSON Lines
    header: list[str] | None = None
    columns: Sequence[Column] = ()
    texts: Sequence[Column] = ()
    label: Column | None = None

    def line(self, cells: list[str], added: dict[str, Any]) -> str:
        """An example's cells and some more, as a line of a file like this one."""
        if self.dialect:
            return self.dialect.line(map(guarded, [*cells, *added.values()])) + "\n"
        # The object is not written anew, since JSON's numbers need not fit a float.
        return f"{cells[0].rstrip()[:-1]}, {json.dumps(added, ensure_ascii=False)[1:]}\n"


def format_of(source: Source) -> str | None:
    """The format, if it is one that shows itself: "folder", "jsonl" or "fasttext"."""
    if source.path != "-" and Path(source.path).is_dir():
        return "folder"
    first = next(filter(str.strip, source.head), "")
    if source.suffix in (".jsonl", ".ndjson") or _JSON.match("".join(source.head[:3]) + first):
        return "jsonl"
    if source.suffix != ".csv" and _FASTTEXT_LABEL.search(first):
        return "fasttext"
    return None


def read_texts(source: Source, wanted: Wanted) -> TextFile:
    """A file's texts, with their labels if those are needed."""
    format = wanted.format if wanted.format in FORMATS else format_of(source)
    if wanted.given and format in ("folder", "fasttext", "lines"):
        raise ValueError(f"{source} has no columns to choose from: its format is {format}")
    return _READERS[format or _format_by_shape(source, wanted)](source, wanted)


def _format_by_shape(source: Source, wanted: Wanted) -> str:
    if wanted.given or source.delimiter or source.suffix in (".csv", ".tsv"):
        return "table"
    if not wanted.needs_labels:  # commas in plain texts are no evidence of a table
        return "table" if _starts_with_names(source, wanted) else "lines"
    if not has_labels_before_spaces(source):
        return "table"
    if wanted.format == "texts" or tuple(wanted.usual) == _SPACED:
        return "spaced"
    cause = f"{source} is not a table; if each line is a label, a space and a text,"
    raise NeedsSetting(cause, "format texts")


def _starts_with_names(source: Source, wanted: Wanted) -> bool:
    """In a sentence, unlike a header, a space follows each comma."""
    cells = re.split(f"[{DELIMITERS}]", "".join(source.head[:1]).replace('"', ""))
    is_sentence = any(cell.startswith(" ") and not wanted.is_name(cell) for cell in cells)
    return len(cells) > 1 and any(map(wanted.is_name, cells)) and not is_sentence


def has_labels_before_spaces(source: Source) -> bool:
    """Whether every line starts with a word and a space, and no delimiter is in them all."""
    lines = list(filter(str.strip, source.head))
    if any(all(delimiter in line for line in lines) for delimiter in DELIMITERS):
        return False
    for delimiter in DELIMITERS:  # a table's quoted cells may run over lines
        with suppress(ValueError):
            if all(len(cells) > 1 for _, cells in head_rows(source, Dialect(delimiter))):
                return False
    return all(map(_LABEL_AND_TEXT.match, lines))


def _table(source: Source, wanted: Wanted) -> TextFile:
    dialect = dialect_of(source, wanted.is_named_by)
    if dialect == ONE_COLUMN:
        dialect = Dialect(",")
    top = [cells for _, cells in head_rows(source, dialect)]
    if top and len(top[0]) == 1 and not any(len(x) > 1 and wanted.is_named_by(x) for x in top):
        header, rows = _one_column(source, dialect, wanted)
    else:
        header, rows = read_table(source, dialect, lambda cells: is_header(cells, top, wanted))
    first = list(islice(rows, len(top) - bool(header)))
    form = "a table with a header" if header else "a table with no header"
    if not first and not header:
        return TextFile(source, iter(()), form, dialect)
    width = len(header or first[0][1])
    names = header or [f"{number} of {width}" for number in range(1, width + 1)]
    columns = [
        Column(index, name.strip(), [cells[index] for _, cells in first], bool(header))
        for index, name in enumerate(names)
    ]
    if wanted.needs_labels and not wanted.label_column:
        for text, tags in pairwise(columns):
            _refuse_tags(source, text, tags)
    texts, label = choose(source, columns, wanted)
    keys = [column.key for column in texts]

    def examples() -> Iterator[Example]:
        for number, cells in chain(first, rows):
            if cells != header:  # files that were joined have one each
                text = _BETWEEN_COLUMNS.join([unguarded(cells[key]) for key in keys])
                yield number, cells, text, label and _label(unguarded(cells[label.key]))

    return TextFile(source, examples(), form, dialect, header, columns, texts, label)


def _one_column(
    source: Source, dialect: Dialect, wanted: Wanted
) -> tuple[list[str] | None, Iterator[tuple[int, list[str]]]]:
    """With one cell in the first row, any delimiters below it are part of the texts."""
    rows = even(source, ((n, [dialect.delimiter.join(x)]) for n, x in dialect.rows(source)))
    number, cells = next(rows)
    if len(names := re.split(f"[{DELIMITERS}]", cells[0])) > 1 and wanted.is_named_by(names):
        cause = f"this header is not divided by {dialect.delimiter!r}"
        raise source.error(number, cause, "delimiter")
    return (cells, rows) if wanted.is_name(cells[0]) else (None, chain([(number, cells)], rows))


def _refuse_tags(source: Source, text: Column, label: Column) -> None:
    """A sentence's tags would be learnt as one label."""
    labels = [cell.strip() for cell in label.cells]
    sizes = [(len(x.split()), len(y.split())) for x, y in zip(text.cells, labels) if y]
    if sizes and all(cell[0] + cell[-1] == "[]" for cell in labels if cell):
        found = "a list in each row"
    elif all(n_words == n_tags for n_words, n_tags in sizes) and len(set(sizes)) > 1:
        found = "a tag for each word"
    else:
        return
    raise NeedsSetting(
        f"{source}: column {label.name} has {found}, but a text takes one label. Save tagged words "
        "as JSON Lines of tokens and tags, or a token on each line. If each cell is one label,",
        "label_column",
    )


def _jsonl(source: Source, wanted: Wanted) -> TextFile:
    lines = json_lines(source)
    first = list(islice(lines, 1 if source.is_typed else _FIRST_OBJECTS))
    rows = [row for _, _, row in first]
    keys = dict.fromkeys(chain(*rows))
    columns = [Column(key, key, [str(row.get(key, "")) for row in rows]) for key in keys]
    if "accept" in keys and not wanted.label_column and "label" not in keys:
        wanted = wanted._replace(label_column="accept")  # Prodigy's key for the chosen options
    texts, label = choose(source, columns, wanted) if columns else ([], None)

    def text_in(number: int, row: Row, key: str) -> str:
        if isinstance(text := row.get(key), str):
            return text
        if key not in row or isinstance(text, (list, dict)):
            raise source.error(number, f"expected a string in {key!r}, got {reprlib.repr(text)}")
        return "" if text is None else str(text)

    def label_in(number: int, row: Row, key: str) -> Any:
        value = None if key != "answer" and is_rejected(row) else row.get(key)
        if isinstance(value, list) and len(value) < 2:  # annotation tools list even one label
            value = value[0] if value else None
        if isinstance(value, (list, dict)):
            raise source.error(number, f"expected one label, got {reprlib.repr(value)}")
        return _label(value)

    def examples() -> Iterator[Example]:
        for number, line, row in chain(first, lines) if columns else ():
            text = _BETWEEN_COLUMNS.join([text_in(number, row, column.key) for column in texts])
            yield number, [line], text, label and label_in(number, row, label.key)

    return TextFile(source, examples(), "JSON Lines", None, None, columns, texts, label)


def _lines(source: Source, wanted: Wanted) -> TextFile:
    return TextFile(source, ((n, [line], line, None) for n, line in source.lines()), "lines")


def _fasttext(source: Source, wanted: Wanted) -> TextFile:
    def examples() -> Iterator[Example]:
        for number, line in source.lines():
            parts = _FASTTEXT_LABEL.split(line)
            labels = parts[1::2] if wanted.needs_labels else []
            if len(set(labels)) > 1:
                cause = f"it has several labels ({', '.join(labels)}), but a text takes one"
                raise source.error(number, cause)
            if line.strip():
                yield number, [line], "".join(parts[::2]), _label(labels[0]) if labels else None

    return TextFile(source, examples(), "fastText's lines")


def _spaced(source: Source, wanted: Wanted) -> TextFile:
    def examples() -> Iterator[Example]:
        for number, line in source.lines():
            if match := _LABEL_AND_TEXT.match(line):
                yield number, [line], match[2], _label(match[1])
            elif line.strip():
                raise source.error(number, "expected a label, a space and a text")

    text, label = (Column(None, name, ()) for name in _SPACED)
    return TextFile(source, examples(), "a label before each text", texts=[text], label=label)


def _folder(source: Source, wanted: Wanted) -> TextFile:
    """Each file is a text, labelled by the subfolder that it is in. Hidden files are no texts."""

    def examples() -> Iterator[Example]:
        for number, path in enumerate(sorted(Path(source.path).rglob("*")), 1):
            parts = path.relative_to(source.path).parts
            if path.is_file() and not any(part.startswith(".") for part in parts):
                label = _label(parts[0]) if len(parts) > 1 else None
                is_read = label or not wanted.needs_labels
                text = _whole_text(Source(path, source.encoding)) if is_read else ""
                yield number, [str(path), label or ""], text, label

    return TextFile(source, examples(), "a folder for each label", Dialect(","), ["file", "label"])


def _whole_text(source: Source) -> str:
    lines, size = [], 0
    for line in source.raw_lines():
        lines.append(line)
        if (size := size + len(line)) > CHARACTER_LIMIT:
            raise ValueError(f"{source} is over the limit of {CHARACTER_LIMIT:,} characters")
    return "".join(lines)


def _label(value: Any) -> Any:
    if isinstance(value, str):
        return composed(value.strip()) or None
    return None if is_blank(value) else value


_READERS: dict[str, Callable[[Source, Wanted], TextFile]] = {
    "table": _table,
    "jsonl": _jsonl,
    "lines": _lines,
    "fasttext": _fasttext,
    "spaced": _spaced,
    "folder": _folder,
}


class LabelledTexts:
    """The (text, label) pairs of some files. Texts with a blank label are counted and left out."""

    def __init__(self, sources: Sequence[Source], wanted: Wanted) -> None:
        self._sources, self._wanted = sources, wanted
        self._reports: list[str] = []
        self.n_blank = 0
        self.names: tuple[str, ...] = ()  # of the columns, for the model to remember
        self.place = ""  # of the labels

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        for source in self._sources:
            file = read_texts(source, self._wanted)
            self.place, read = str(source), f"Read {source} as {file.form}"
            if file.label and (file.label.is_named or self._wanted.given):
                self.names = tuple(column.name for column in [*file.texts, file.label])
            if file.label and file.columns:
                self.place = f"column {file.label.name} of {source}"
                texts = " and ".join(f"column {column.name}" for column in file.texts)
                read += f", with texts in {texts}, and labels in column {file.label.name}"
            counts, n_blank, first = Counter[Any](), 0, ""
            for _, _, text, label in file.examples:
                if label is None:
                    n_blank += 1
                    continue
                counts[label] += 1
                first = first or f" The first is {reprlib.repr(text.strip())}, labelled {label!r}."
                yield text, label
            self.n_blank += n_blank
            left_out = f"; left out {n_blank:,} with no label" if n_blank else ""
            has_no_header = file.label and not file.label.is_named
            if has_no_header and next(iter(counts.values()), 0) == 1:
                first += " No other has that label; if that row is a header, name its columns."
            size = quantity(counts.total(), "text")
            self._reports.append(f"{read}.\n{size}{left_out}.{first}")

    def __str__(self) -> str:
        return "\n".join(self._reports)
