"""The objects of JSON Lines, and which keys hold the text or tokens, and the spans or tags."""

import json
import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..storage import NeedsSetting, Source
from ..tag.spans import mark_spans
from .reading import Settings

Row = dict[str, Any]

PREDICTED = "predicted_"  # begins the keys that tagging adds to a record

_ONE_VALUE = (
    "this is JSON, but not JSON Lines. Write an object on each line, as `jq -c '.[]'` does for an "
    'array, or pandas\' to_json(orient="records", lines=True)'
)
_TEXTS = "text", "data", "content", "sentence"
_TOKENS = "tokens", "words"
_POS = "pos_tags", "pos", "xpos", "upos"
_SPANS = "spans", "entities", "label", "labels"  # needed only while every list is empty
_SPAN_PARTS = (
    ("start", "start_offset", "start_char", "begin"),
    ("end", "end_offset", "end_char"),
    ("label", "type", "entity_group", "entity", "tag"),
)


class Keys(NamedTuple):
    """A file's records have a text, perhaps with spans; or tokens, perhaps with tags."""

    is_text: bool
    words: str
    marks: str | None = None
    pos: str | None = None

    def __str__(self) -> str:
        words, marks = ("texts", "spans") if self.is_text else ("tokens", "tags")
        return f"jsonl, with {words} in {self.words!r} and {marks} in {self.marks!r}"


def json_lines(source: Source) -> Iterator[tuple[int, str, Row]]:
    """Each line that is not blank, between its number and its object."""
    for number, line in source.lines():
        if not line.strip():
            continue
        if line.lstrip().startswith("[") or line.strip() == "{":
            raise source.error(number, _ONE_VALUE)
        try:
            row = json.loads(line)
        except (RecursionError, ValueError) as error:
            raise source.error(number, f"expected a JSON object on each line: {error}") from None
        if not isinstance(row, dict):
            raise source.error(number, f"expected a JSON object, got {reprlib.repr(row)}")
        yield number, line, row


def is_rejected(row: Row) -> bool:
    """Whether an annotator turned down a record or a span, as Prodigy notes it."""
    return row.get("answer") in ("reject", "ignore")


def holds_entities(source: Source) -> bool:
    """Whether its first lines are JSON objects with spans, or with a tag for each token."""
    sample = _Sample(source)
    return bool(sample.span_keys() or sample.tag_keys(sample.first_of(_TOKENS, list)))


def keys_of(source: Source, settings: Settings) -> Keys:
    """The settings win, and then the values' shapes. A record's own marks come before ours."""
    sample, given = _Sample(source), [str(name) for name in settings.tag_column]
    named = [str(settings.word_column)] if settings.word_column else None
    text = sample.first_of(named or _TEXTS, str)
    tokens = sample.first_of(named or _TOKENS, list)
    if not (text or tokens):
        cause = f"{source} has no text or tokens under {' or '.join(named or _TEXTS + _TOKENS)}"
        raise NeedsSetting(cause, "word_column")
    if len(given) > 1:
        raise ValueError(f"{source}: one key of JSON Lines holds the tags, not {len(given)}")
    pos = sample.first_of([str(settings.pos_column)] if settings.pos_column else _POS, list)
    if settings.pairs and not (tokens and pos):
        raise NeedsSetting(f"{source} has no list of tokens with POS tags", "pos_column")
    pos = pos if settings.pairs else None

    readings = []  # each list is of keys that fit equally well
    if text and not pos:
        readings.append((True, text, sample.span_keys()))
    for key in filter(None, [tokens, sample.first_of([PREDICTED + "tokens"], list)]):
        readings.append((False, key, [x for x in sample.tag_keys(key) if x != pos]))
    if text and not pos:
        readings.append((True, text, [x for x in given or _SPANS if sample.is_empty(x)]))
    if given:
        fits: list[Callable[[str], bool]] = [given.__contains__]
    else:  # beside the record's own tokens, our entities count tokens rather than characters
        own_tokens = bool(tokens and PREDICTED + "tags" in sample.tag_keys(tokens))
        fits = [lambda key: not key.startswith(PREDICTED) and not sample.is_empty(key)]
        fits += [lambda key: own_tokens and key == PREDICTED + "tags", bool]
    for fit in fits:
        for is_text, words, keys in readings:
            if keys := list(filter(fit, keys)):
                marks = sample.only(keys) if settings.needs_tags else None
                return Keys(is_text, words, marks, pos)
    if settings.needs_tags:
        under = f" under {given[0]!r}" if given else ""
        cause = f"{source} has neither spans of a text nor a tag for each token{under}"
        raise NeedsSetting(cause, "tag_column")
    is_text = bool(text) and not pos and not (tokens and sample.has_strings(tokens))
    return Keys(is_text, str(text if is_text else tokens), None, pos)


def span_parts(item: Any) -> list[Any] | None:
    """The start, the end and the label, if this list or object has the shape of a span."""
    if isinstance(item, dict):
        item = [next((item[x] for x in names if x in item), None) for names in _SPAN_PARTS]
    is_span = isinstance(item, list) and len(item) == 3 and None not in item
    return item if is_span and str(item[0]).lstrip("-")[:1].isdigit() else None


class _Sample:
    """The records on a file's first lines."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.rows: list[Row] = []
        for line in source.head:
            with suppress(RecursionError, ValueError):  # reading the line will say what is amiss
                if line.lstrip().startswith("{"):
                    self.rows.append(json.loads(line))
        self.lists: dict[str, list[list[Any]]] = {}
        for row in self.rows:
            for key, value in row.items():
                if isinstance(value, list):
                    self.lists.setdefault(key, []).append(value)

    def first_of(self, keys: Iterable[str], kind: type) -> str | None:
        """The first of these keys that has a value of this kind."""
        return next((x for x in keys for row in self.rows if isinstance(row.get(x), kind)), None)

    def is_empty(self, key: str) -> bool:
        return key in self.lists and not any(self.lists[key])

    def has_strings(self, key: str) -> bool:
        return any(isinstance(items[0], str) for items in self.lists[key] if items)

    def span_keys(self) -> list[str]:
        return [
            key
            for key, lists in self.lists.items()
            if key not in _TOKENS and any(span_parts(items[0]) for items in lists if items)
        ]

    def tag_keys(self, tokens: str | None) -> list[str]:
        """The keys with an item for each token of some record. Reading finds the exceptions."""
        rows = [row for row in self.rows if isinstance(row.get(str(tokens)), list)]
        sizes = [(row, len(row[str(tokens)])) for row in rows if row[str(tokens)]]
        return [
            key
            for key in self.lists
            if key not in (tokens, *_TOKENS, PREDICTED + "tokens")
            and any(_are_tags(row.get(key), size) for row, size in sizes)
        ]

    def only(self, keys: list[str]) -> str:
        """Of several lists of tags, that of entities: by its name, or else by its tags."""
        tests: list[Callable[[str], bool]] = [
            lambda key: "ner" in key.lower().split("_"),
            lambda key: mark_spans({x for xs in self.lists[key] for x in xs if isinstance(x, str)}),
        ]
        for test in tests:
            keys = list(filter(test, keys)) or keys
        if len(keys) > 1 and not all(map(self.is_empty, keys)):
            cause = f"{self.source}: both {keys[0]!r} and {keys[1]!r} may be what is to be learnt"
            raise NeedsSetting(cause, "tag_column")
        return keys[0]


def _are_tags(items: Any, size: int) -> bool:
    return isinstance(items, list) and len(items) == size and all(map(_is_tag, items))


def _is_tag(item: Any) -> bool:
    if isinstance(item, dict):  # of several columns
        return all(isinstance(part, str) for part in item.values())
    return item is None or isinstance(item, str | int)
