"""JSON Lines: records of tokens with tags or of a text with spans, and any sentence as a record."""

import json
import reprlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from ..storage import Source
from ..tables import quantity
from ..tag.chunker import Chunk
from ..tag.entities import PARAGRAPHS, MarkedText, Misfits, Passage, passages
from ..tag.tokenizing import Knows, Offsets
from .json_keys import PREDICTED, Keys, Row, is_rejected, json_lines, keys_of, span_parts
from .reading import Reading, Settings
from .sentence import Sentence, Tagging, slashed
from .texts import format_of


def is_jsonl(source: Source, settings: Settings) -> bool:
    """Whether to `read_records`."""
    return (settings.format or format_of(source)) == "jsonl"


def read_records(source: Source, settings: Settings) -> Iterator[Record]:
    """A file's records, one at a time."""
    rows = json_lines(source) if source.head else iter(())  # the head stays, for `keys_of`
    if not (first := next(rows, None)):
        return
    keys = keys_of(source, settings)
    reading = Reading(source, str(keys), settings.pairs)
    tags = first[2].get(str(keys.marks))
    if not keys.is_text and isinstance(tags, list) and tags and isinstance(tags[0], dict):
        reading = replace(reading, names=tuple(tags[0]))
    kind = Document if keys.is_text else Record
    for number, _, row in chain([first], rows):
        yield kind(reading, number, [], row, keys)


@dataclass
class Record(Sentence):
    """An object with a list of tokens, which are strings or have a "text"."""

    row: Row
    keys: Keys

    @property
    def is_rejected(self) -> bool:
        """Whether its annotator turned it down, so that its tags or spans are not to be trusted."""
        return is_rejected(self.row)

    def words(self) -> list[str]:
        tokens = self._value(self.keys.words, list)
        self.reading.source.check_size(self.first, len(tokens))
        words: list[Any] = [x.get("text") if isinstance(x, dict) else x for x in tokens]
        if not all(isinstance(word, str) for word in words):
            raise self.error(0, f"expected strings in {self.keys.words!r}: {reprlib.repr(tokens)}")
        return words

    def pos_tags(self) -> list[str]:
        return self._names(self._for_each_token(self.keys.pos), self.keys.pos)

    def tags(self) -> list[Any]:
        tags, names = self._for_each_token(self.keys.marks), self.reading.names
        columns = [[x.get(name) if isinstance(x, dict) else x for x in tags] for name in names]
        return self._as_tags([self._names(each, self.keys.marks) for each in columns or [tags]])

    def tagged(self) -> list[tuple[Any, Any]]:
        return [] if self.is_rejected else super().tagged()

    def render(self, tagging: Tagging) -> str:
        return slashed(self.words(), tagging)

    def size(self) -> int:
        return 1 + len(str(self.row)) // 6

    def parts(self, tokenizing: str, knows: Knows) -> list[Sentence]:
        """What a model tags, one at a time."""
        return [self]

    def with_results(self, results: list[Row], has_entities: bool) -> str:
        """The record as a line, with the `results_of` its parts added."""
        return self._with({key: x for key, x in results[0].items() if key != "tokens"})

    def _with(self, results: Row) -> str:
        return json_line(self.row | {PREDICTED + key: x for key, x in results.items()})

    def _value(self, key: str | None, kind: type) -> Any:
        if not isinstance(value := self.row.get(str(key)), kind):
            expected = "a list" if kind is list else "a string"
            raise self.error(0, f"expected {expected} in {key!r}, got {reprlib.repr(value)}")
        return value

    def _for_each_token(self, key: str | None) -> list[Any]:
        items, n_tokens = self._value(key, list), len(self._value(self.keys.words, list))
        if len(items) != n_tokens:
            sizes = f"{quantity(n_tokens, 'token')}, but {quantity(len(items), 'item')}"
            raise self.error(0, f"it has {sizes} in {key!r}")
        return list(items)

    def _names(self, tags: list[Any], key: str | None) -> list[Any]:
        for tag in tags:
            if isinstance(tag, int):
                cause = f"{key!r} has numbers such as {tag}, and the file does not say what they"
                raise self.error(0, f"{cause} stand for; write their names, such as B-PER")
            if tag is not None and not (isinstance(tag, str) and tag.strip()):
                raise self.error(0, f"expected tags in {key!r}, got {reprlib.repr(tag)}")
        return [tag and tag.strip() for tag in tags]


class Document(Record):
    """An object with a text, whose entities are spans of characters."""

    @property
    def text(self) -> str:
        return str(self._value(self.keys.words, str))

    @property
    def place(self) -> str:
        return f"{self.reading.source}, line {self.first}"

    def marked(self) -> MarkedText:
        """The text and its spans. With their key left out, it has none."""
        text, key, spans = self.text, self.keys.marks, []
        if self.row.get(str(key)) is None:
            self._refuse_other_spans()
            return MarkedText(text, [])
        for item in self._value(key, list):
            parts, fields = span_parts(item) or item, item if isinstance(item, dict) else {}
            try:
                MarkedText.checked(text, [parts])
            except (TypeError, ValueError) as error:
                raise self.error(0, str(error)) from None
            there = text[parts[0] : parts[1]]
            if str(fields.get("text", there)).split() != there.split():
                found = f"the span of {reprlib.repr(fields['text'])} is at {reprlib.repr(there)}"
                raise self.error(0, f"{found}; offsets must count characters, as a slice does")
            if not is_rejected(fields):
                spans.append(parts)
        return MarkedText.checked(text, spans)

    def words(self) -> list[str]:
        return [word for passage in passages(self.text, PARAGRAPHS) for word in passage.words]

    def tagged(self) -> list[tuple[Any, Any]]:
        if self.is_rejected:
            return []
        misfits = Misfits()
        tagged = list(chain.from_iterable(self.marked().tagged(PARAGRAPHS, misfits, self.place)))
        if misfits:
            warnings.warn(f"tags cannot spell {misfits}", stacklevel=2)
        return tagged

    def parts(self, tokenizing: str, knows: Knows) -> list[Sentence]:
        text = self.text
        return [
            _Part(self.reading, self.first, [text], x) for x in self.passages(tokenizing, knows)
        ]

    def passages(self, tokenizing: str, knows: Knows) -> list[Passage]:
        """Its text, as a model cuts it."""
        found = list(passages(self.text, tokenizing, knows))
        for passage in found:
            self.reading.source.check_size(self.first, len(passage.words))
        return found

    def with_results(self, results: list[Row], has_entities: bool) -> str:
        joined: Row = {"tokens": [], "tags": [], "offsets": []}
        for result in results:
            for key, value in result.items():
                if isinstance(value, list):
                    joined.setdefault(key, []).extend(value)
                else:
                    joined[key] = value
        if has_entities:
            joined["entities"] = list(map(_in_characters, joined.get("entities", [])))
            if "confidences" not in joined:
                del joined["tokens"], joined["tags"], joined["offsets"]
        return self._with(joined)

    def _refuse_other_spans(self) -> None:
        for key, items in self.row.items():
            is_spans = isinstance(items, list) and items and span_parts(items[0])
            if is_spans and key != "tokens" and not key.startswith(PREDICTED):
                raise self.error(0, f"expected the spans in {self.keys.marks!r}, not in {key!r}")


@dataclass
class _Part(Sentence):
    """A passage of a `Document`."""

    passage: Passage

    def words(self) -> list[str]:
        return self.passage.words

    def render(self, tagging: Tagging) -> str:
        return slashed(self.words(), tagging)

    def located(self) -> tuple[int, str, list[Offsets]]:
        return 0, self.lines[0], self.passage.places


def _in_characters(entity: Row) -> Row:
    """An entity as `MEMMChunker.entities` gives it."""
    (start, end), label = entity["offsets"], entity["type"]
    place = {"text": entity["text"], "start": start, "end": end}
    return place | {"label": label, "confidence": entity["confidence"]}


def json_line(record: Row) -> str:
    """Half of a surrogate pair, which JSON can hold and UTF-8 cannot, is escaped again."""
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def results_of(
    sentence: Sentence, tagging: Tagging, columns: Sequence[str], entities: list[Chunk] | None
) -> Row:
    """A sentence with the tags of a model that has these columns, and perhaps finds entities."""
    record: Row = {"tokens": sentence.words(), "tags": tagging.columns[0]}
    if len(columns) > 1:
        record["tags"] = [dict(zip(columns, tag)) for tag in zip(*tagging.columns)]
    if tagging.confidences is not None:
        record["confidences"] = list(map(float, tagging.confidences))
    if located := sentence.located():
        offset, text, places = located
        record["tokens"] = [text[start:end] for start, end in places]  # not as NLTK spells them
        record["offsets"] = [[offset + start, offset + end] for start, end in places]
    if entities is not None:
        record["entities"] = []
    for start, end, label, confidence in entities or ():
        words = " ".join(record["tokens"][start:end])
        entity = {"type": label, "start": start, "end": end, "text": words}
        if located:
            first, last = places[start][0], places[end - 1][1]
            entity |= {"text": text[first:last], "offsets": [offset + first, offset + last]}
        record["entities"].append(entity | {"confidence": round(confidence, 4)})
    return record | {name: json.loads(value) for name, value in tagging.notes.items()}
