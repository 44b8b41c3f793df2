"""Deciding how to read a file, from the caller's settings and the file's own first lines."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..storage import Source
from .choice import Choice, Chooser
from .evidence import Column, Sample
from .fields import choose_fields
from .headers import DECLARATION, role_of
from .settings import FIELDS, ModelFacts, Settings
from .tables import ONE_COLUMN, SPACES, Dialect, dialect_of

TAGGED_FORMATS = ("tagged", "conll", "csv", "conllu")
PLAIN_FORMATS = ("text", "lines", "tokens")

_SUFFIXES = {
    **dict.fromkeys([".conllu", ".conllup"], "conllu"),
    **dict.fromkeys([".conll", ".tsv", ".iob", ".iob2", ".bio"], "conll"),
    ".csv": "csv",
    **dict.fromkeys([".pos", ".tagged"], "tagged"),
}
_SEPARATORS = "/_|"  # of word and tag
CONFIDENCE = re.compile(r"(?<=.)[/_|][01]\.\d{4}$")  # after an item's tags
_ITEMS = 300  # of word/TAG, that are looked at
_MARKUP = re.compile(r"""\s*([\[\s]*\{\s*"|\[\s*\[|<\?xml)""")


@dataclass(frozen=True)
class Layout:
    """How a file is read. Columns count from 0."""

    source: Source
    format: str
    pairs: bool = False  # whether tokens are (word, POS) pairs
    columns: Choice = field(default_factory=Choice)
    dialect: Dialect = ONE_COLUMN  # of the lines, or for "tagged" of the items
    header: tuple[str, ...] = ()
    header_line: int = 0  # its number: the lines before it are titles
    counter: int | None = None  # the column that counts tokens
    marks: tuple[int, ...] = ()  # the columns that mark sentences, in place of blank lines
    token_per_line: bool = False  # for "tagged"
    shown_column: Column | None = None  # some tags from the first rows, to tell comments from rows
    model: ModelFacts | None = field(default=None, hash=False)  # whose tags "tagged" holds

    def __str__(self) -> str:
        if self.format == "tagged":
            return f"tagged, as word{self.dialect.delimiter}TAG"
        if self.format not in ("conll", "csv", "conllu"):
            return self.format
        word, pos, tags = self.columns.word, self.columns.pos, self.columns.tags
        parts = [f"words in column {self._title(word)}"]
        if pos is not None:
            parts.append(f"POS tags in {self._title(pos)}")
        parts.append(f"tags in {' and '.join(map(self._title, tags))}")
        if self.marks:
            parts.append(f"sentences marked in {' and '.join(map(self._title, self.marks))}")
        return f"{self.format}, with {', '.join(parts)}"

    def _title(self, column: int | str) -> str:
        if isinstance(column, str):
            return f"MISC ({column})"
        return f"{column + 1} ({self.header[column]})" if self.header else str(column + 1)


def layout_of(source: Source, settings: Settings) -> Layout:
    """The settings win, then the evidence of the first lines, and last the file's name."""
    if settings.format in (*PLAIN_FORMATS, "texts"):
        return Layout(source, settings.format, settings.pairs)
    if settings.format == "tagged" or (not settings.format and _is_tagged(source, settings)):
        return _tagged_layout(source, settings)
    sample = _sample(source, settings)
    format = settings.format or _format_of(source, sample, settings)
    if format == "tagged":  # for want of anything better: its errors will say what is amiss
        return _tagged_layout(source, settings)
    if format == "conllu":
        return _conllu_layout(source, sample, settings)
    if format in ("conll", "csv"):
        return _table_layout(source, sample, settings)
    return Layout(source, format, settings.pairs)


def _sample(source: Source, settings: Settings) -> Sample:
    dialect = dialect_of(source.head, ",;" if settings.format == "csv" else "\t,; ")
    is_csv = "csv" in (settings.format, _SUFFIXES.get(source.suffix))
    names = settings.names
    if dialect.width == 1 and is_csv:
        dialect = Dialect(",", 1, 1)
        names |= {line.strip().lower() for line in source.head[:1] if role_of(line)}
    return Sample.of(source.head, dialect, names)


def _format_of(source: Source, sample: Sample, settings: Settings) -> str:
    hint = _SUFFIXES.get(source.suffix)
    if _is_conllu(source, sample):
        return "conllu"
    if settings.needs_tags and _MARKUP.match("".join(source.head[:5])):
        raise ValueError(f"{source} is JSON or XML; only word/TAG and tables can be read")
    is_table = sample.dialect.width > 1 and len(sample.rows) > sample.n_misfits
    if not (settings.needs_tags or settings.chooses_columns or hint):
        if is_table and _shows_tokens(sample, settings):
            return "conll"
        return "tagged" if settings.pairs else "text"
    if is_table and sample.holds_texts():
        return "texts"
    if hint == "conllu" and sample.dialect.width >= 8:  # its errors will say what is amiss
        return hint
    if is_table or settings.chooses_columns or hint not in (None, "tagged"):
        return "conll"
    return "tagged"


def _is_conllu(source: Source, sample: Sample) -> bool:
    if sample.header_line and source.head[sample.header_line - 1].startswith(DECLARATION):
        return True
    if sample.dialect.width != len(FIELDS) or sample.dialect.delimiter in ",;" or not sample.rows:
        return False
    ids, heads = sample.columns[FIELDS.index("id")], sample.columns[FIELDS.index("head")]
    has_heads = heads.is_numeric or not heads.filled
    return not sample.header and ids.is_numeric and "0" not in ids.distinct and has_heads


def _shows_tokens(sample: Sample, settings: Settings) -> bool:
    """Whether what may be plain text is beyond doubt a table of tokens."""
    is_named = all(map(role_of, sample.header)) or sample.dialect.delimiter != SPACES
    if sample.header_line == 1 and is_named and not sample.n_misfits:
        return not sample.holds_texts()
    if 10 * sample.n_misfits > len(sample.rows) or len(sample.rows) < 2 or sample.holds_texts():
        return False
    if sample.dialect.delimiter == "\t":
        return True
    varying = [column for column in sample.columns if len(column.distinct) > 1]
    if any(column.spells_spans and column.labels for column in varying):
        return True
    words, *others = sample.columns
    return any(_look_like_tags(column, words, settings) for column in others if column in varying)


def _look_like_tags(column: Column, words: Column, settings: Settings) -> bool:
    """The model's own tags; or a few in capitals, for many words that are not."""
    text = "".join(column.distinct)
    if settings.model and column.distinct <= settings.model.tagset:
        return any(map(str.isalpha, text))
    are_few = 2 < len(column.distinct) < len(words.distinct)
    return are_few and text.isupper() and not "".join(words.distinct).isupper()


def _items(source: Source) -> tuple[list[list[str]], str]:
    """The items on each of the first lines, and the separator that the most of them have."""
    lines, items = [], list[str]()
    for line in filter(str.strip, source.head):
        lines.append([CONFIDENCE.sub("", item) for item in line.split(None, _ITEMS)[:_ITEMS]])
        items += lines[-1]
        if len(items) >= _ITEMS:
            break
    return lines, max(_SEPARATORS, key=lambda mark: sum(_has(item, mark) for item in items))


def _has(item: str, separator: str) -> bool:
    return separator in item[1:-1]


def _count_parts(item: str, separator: str) -> int:
    """A word, a lemma or a blank may be the separator itself."""
    n_others = len(list(filter(None, item.split(separator))))
    return n_others + item.startswith(separator) + item.endswith(separator)


def _is_tagged(source: Source, settings: Settings) -> bool:
    lines, separator = _items(source)
    items = [item for line in lines for item in line]
    if settings.chooses_columns or _are_rows(source, lines):
        return False
    tags = [item.rpartition(separator)[2] for item in items if _has(item, separator)]
    if settings.needs_tags or settings.pairs or source.suffix in _SUFFIXES:
        n_starting = sum(_has(line[0], separator) for line in lines)
        share = 0.5 if len(lines) == 1 else 0.75  # a column of paths or IDs may be half the items
        return 2 * n_starting > len(lines) and len(tags) >= share * len(items)
    # Plain text has "and/or", addresses and file_names too.
    known = settings.model.tagset if settings.model else frozenset()
    n_tags = sum(tag in known or (tag == tag.upper() and not tag[:1].isdigit()) for tag in tags)
    return len(items) > 1 and n_tags >= 0.9 * len(items)


def _are_rows(source: Source, lines: list[list[str]]) -> bool:
    """Cells may have separators too, as in the row sent_1,Pat,O."""
    widths = set(map(len, lines))
    if widths == {1}:
        return len(lines) > 1 and all("," in item or ";" in item for (item,) in lines)
    return len(widths) == 1 and len(lines) > 8 and _has_gaps(source)


def _has_gaps(source: Source) -> bool:
    return any(line.isspace() for line in source.head[1:-1])


def _tagged_layout(source: Source, settings: Settings) -> Layout:
    lines, separator = _items(source)
    items = [item for line in lines for item in line]
    width = 2
    if len(items) > 2:  # word/POS/TAG, if every item has as many parts
        width = max(2, min(_count_parts(item, separator) for item in items))
    model = settings.model
    n_columns = model.n_columns if model else 1
    if n_columns > 1 and settings.needs_tags:
        width = max(width, 1 + n_columns)
    rows = [item.rsplit(separator, width - 1) for item in items if _has(item, separator)]
    n_words, n_tags = len({row[0] for row in rows}), len({row[-1] for row in rows})
    if settings.needs_tags and not settings.format and n_tags > n_words + 1:
        first = f"{reprlib.repr(items[0])} would be the word {reprlib.repr(rows[0][0])}"
        raise ValueError(f"{source}: {first}, but then there are more tags than words")
    tags = tuple(range(max(width - n_columns, 1), width))
    model = model if len(tags) == n_columns else None
    return Layout(
        source,
        "tagged",
        settings.pairs,
        Choice(0, 1 if settings.pairs else None, tags, model.columns if model else ()),
        Dialect(separator, width, width),
        token_per_line=_has_gaps(source) and len(items) == len(lines),
        model=model,
    )


def _conllu_layout(source: Source, sample: Sample, settings: Settings) -> Layout:
    if not sample.header:
        dialect = Dialect("\t", len(FIELDS), len(FIELDS))
        if sample.dialect.width != len(FIELDS):
            sample = Sample.of(source.head, dialect)
        sample = replace(sample, header=[field.upper() for field in FIELDS], header_line=0)
    names = [column.name for column in sample.columns]
    return Layout(
        source,
        "conllu",
        settings.pairs,
        choose_fields(Chooser(source, sample, settings)),
        Dialect("\t", len(names), len(names)),
        tuple(sample.header),
        sample.header_line,
        names.index("id") if "id" in names else None,
    )


def _table_layout(source: Source, sample: Sample, settings: Settings) -> Layout:
    choice, counter = Chooser(source, sample, settings).choose(), sample.counter
    taken: Sequence[object] = (choice.word, choice.pos, *choice.tags)
    marks = [column.index for column in sample.marks if column.index not in taken]
    if counter and counter.index in taken:
        counter = None
    spelling = [column for column in sample.columns if column.spells_spans]
    chosen = [column for column in sample.columns if column.index in choice.tags]
    shown = (chosen or spelling or sample.columns)[-1]
    return Layout(
        source,
        "csv" if sample.dialect.delimiter in ",;" else "conll",
        settings.pairs,
        choice,
        sample.dialect,
        tuple(sample.header),
        sample.header_line,
        counter.index if counter else None,
        tuple(marks),
        shown_column=Column(shown.index, "", None, shown.cells[:500]) if shown.cells else None,
    )
