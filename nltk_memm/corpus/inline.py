"""The format "tagged": word/TAG, with a sentence on each line."""

import re
import reprlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..storage import NeedsSetting, Source
from ..storage.table import Dialect
from ..tag.columns import BLANK, LEMMA
from ..tag.tokenizing import Knows
from .columns import most
from .reading import Reading, Settings
from .sentence import Sentence, Tagging, blocks, slashed

_SEPARATORS = "/_|"  # of word and tag
_DECIMAL = re.compile(r"[-+]?(\d*\.\d+|\d(\.\d+)?e-\d+)")
_PROBABILITY = re.compile(r"0?\.\d+|1\.0+|\d(\.\d+)?e-\d+")
_PROBABILITY_OR_BIT = re.compile(f"{_PROBABILITY.pattern}|[01]")
_RANKING = re.compile(r"^\d+\t-?\d+\.\d{4}\t(?=\S)")  # before each of a sentence's n best
_ITEMS = 300  # that are looked at


class Inline(Sentence):
    """Items such as word/TAG, word_TAG or word/POS/TAG. New tags take the place of the old."""

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        if reading.token_per_line:
            found = blocks(reading.source, reading.source.raw_lines())
            return (cls(reading, first, lines) for first, lines in found)
        return super().split(reading, knows)

    def words(self) -> list[str]:
        return self._columns[0]

    def pos_tags(self) -> list[str]:
        return self._columns[1]

    def tags(self) -> list[Any]:
        if self.reading.width == 2 and self.reading.pairs:
            raise self.error(0, "a word has one tag, but a POS tag and a chunk tag are needed")
        return self._as_tags(self._columns[-len(self.reading.tags) :])

    def tagged(self) -> list[tuple[Any, Any]]:
        words, tags, *others = self._columns
        if others or self.reading.pairs or BLANK in tags:
            return super().tagged()
        return list(zip(words, tags))

    def render(self, tagging: Tagging) -> str:
        separator, width = self.reading.dialect.delimiter, self.reading.width
        n_kept = 2 if self.reading.pairs else max(width - len(tagging.columns), 1)
        kept = self._columns[:n_kept]
        items = kept[0] if n_kept == 1 else list(map(separator.join, zip(*kept)))
        return slashed(items, tagging, separator)

    @cached_property
    def _columns(self) -> list[list[str]]:
        """The words, and each layer of tags, without any confidence."""
        separator, items = self.reading.dialect.delimiter, _unranked(" ".join(self.lines)).split()
        self.reading.source.check_size(self.first, len(items))
        if self.reading.width > 2:
            return list(map(list, zip(*map(self._parts, items))))
        words, tags = [], []
        for item in items:
            word, _, tag = item.rpartition(separator)
            if not (word and tag) or separator in word:
                word, tag = self._parts(item)
            words.append(word)
            tags.append(tag)
        return [words, tags]

    def _parts(self, item: str) -> list[str]:
        separator, width = self.reading.dialect.delimiter, self.reading.width
        parts, confidence = item.split(separator), self.reading.confidence
        if len(parts) > width and confidence and confidence.fullmatch(parts[-1]):
            parts.pop()
        if len(parts) > width:
            parts = self._rejoined(parts, separator, width)
        if len(parts) < width or "" in parts:
            raise self._malformed(item)
        return parts

    def _rejoined(self, parts: list[str], separator: str, width: int) -> list[str]:
        """Spare separators are the word's or the lemma's. The model's tags show which."""
        names, tagset = self.reading.names, self.reading.known_tags
        if separator == BLANK and parts[-2:] == ["", ""] and LEMMA not in names[-1:]:
            parts[-2:] = [BLANK]
        n_spare, n_in_lemma = len(parts) - width, 0
        if tagset and LEMMA in names:
            place, first = width - len(names) + names.index(LEMMA), width - len(names)
            end = place + n_spare + 1  # of the lemma, among the parts

            def is_known(n: int) -> bool:
                label = *parts[first + n_spare - n : end - n - 1], *parts[end:]
                return str(label) in tagset and (n < n_spare or bool(parts[0]))

            n_in_lemma = next(filter(is_known, [n_spare // 2, *range(n_spare + 1)]), n_spare // 2)
            parts[end - n_in_lemma - 1 : end] = [separator.join(parts[end - n_in_lemma - 1 : end])]
        n_in_word = n_spare - n_in_lemma + 1
        return [separator.join(parts[:n_in_word]), *parts[n_in_word:]]

    def _malformed(self, item: str) -> ValueError:
        separator, width = self.reading.dialect.delimiter, self.reading.width
        form = separator.join(["word", *["TAG"] * (width - 1)])
        return self.error(0, f"{reprlib.repr(item)} is not {form}")


def is_tagged(source: Source, settings: Settings, may_be_plain: bool) -> bool:
    """Whether its items have tags. The reader will name any that has none."""
    lines, items, separator, _ = _first_items(source)
    tags = [item.rpartition(separator)[2] for item in items if separator in item[1:-1]]
    widths = set(map(len, lines))
    if widths == {1} and len(lines) > 1:  # cells may have separators too, as in sent_1,Pat,O
        delimiters = "[,;]" if _has_gaps(source) else r"[,;]|\|.*\|"
        if all(re.search(delimiters, item) for item in items):
            return False
    elif len(widths) == 1 and len(tags) < len(items) and _has_gaps(source):
        return False
    if may_be_plain:  # that has "and/or", addresses and file_names too
        known = settings.model.tagset if settings.model else frozenset()
        tags = [
            tag for tag in tags if tag in known or (tag == tag.upper() and not tag[:1].isdigit())
        ]
        if len(items) < 2 or not all(separator in item[1:-1] for item in lines[0]):
            return False
    return 2 * len(tags) > len(items) or (
        len(lines) == 1 and separator in items[0][1:-1] and not may_be_plain
    )


def reading_of(source: Source, settings: Settings) -> Reading:
    """Items have as many tags as all of the first ones have, or as the model needs."""
    lines, items, separator, confidence = _first_items(source)
    width = max(2, min((_count_parts(item, separator) for item in items), default=2))
    if all(re.match(r"\d+/\d", item) for item in items):  # as in 1/2/CD
        width = 2
    model = settings.model
    n_columns = model.n_columns if model else 1
    if model and settings.needs_tags and LEMMA in model.columns:  # a lemma may have separators
        width = 1 + settings.pairs + n_columns
    elif n_columns > 1 and settings.needs_tags:
        width = max(width, 1 + n_columns)
    if settings.needs_tags and not settings.format:
        _refuse_doubt(source, items, separator, width, bool(model and model.columns))
    tags = tuple(range(max(width - n_columns, 1), width))
    model = model if len(tags) == n_columns else None
    return Reading(
        source,
        "tagged",
        settings.pairs,
        Dialect(separator, quoted=False),
        width,
        tags=tags,
        names=model.columns if model else (),
        token_per_line=_has_gaps(source) and len(items) == len(lines),
        known_tags=model.tagset if model else frozenset(),
        confidence=confidence,
    )


def _refuse_doubt(
    source: Source, items: list[str], separator: str, width: int, is_known: bool
) -> None:
    """Refuse what is hardly what the file means. A model's columns make its width known."""
    rows = [item.rsplit(separator, width - 1) for item in items if separator in item[1:-1]]
    words, tags = [row[0] for row in rows], {row[-1] for row in rows}

    def doubt(row: list[str], cause: str) -> str:
        item, word, tag = map(reprlib.repr, (separator.join(row), row[0], row[-1]))
        return f"{source}: {item} would be the word {word} with the tag {tag}, but {cause}"

    if len(tags) > len(set(words)) + 1:
        raise ValueError(doubt(rows[0], "then there are more tags than words"))
    if rows and not is_known and width > 2 and all(map(_DECIMAL.fullmatch, tags)):
        cause = "such numbers may be scores; if they are tags,"
        raise NeedsSetting(doubt(rows[0], cause), "format tagged")
    have_tags = [re.search(rf".{re.escape(separator)}[^\W\d]", word) for word in words]
    if not is_known and most(have_tags):
        short = min(items, key=lambda item: _count_parts(item, separator))
        cause = f"{reprlib.repr(short)} may lack a tag; if it does not,"
        row = next(row for row, has_tag in zip(rows, have_tags) if has_tag)
        raise NeedsSetting(doubt(row, cause), "format tagged")


class _Items(NamedTuple):
    """A file's first items, without their confidences."""

    lines: list[list[str]]
    items: list[str]  # of all those lines
    separator: str  # that the most have
    confidence: re.Pattern[str] | None


def _first_items(source: Source) -> _Items:
    lines, items = [], list[str]()
    for line in filter(str.strip, source.head):
        lines.append(_unranked(line).split(None, _ITEMS)[:_ITEMS])
        items += lines[-1]
        if len(items) >= _ITEMS:
            break
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in x[1:-1] for x in items))
    confidence = _confidence([item.split(separator) for item in items])

    def bare(item: str) -> str:
        rest, _, last = item.rpartition(separator)
        return rest if separator in rest and confidence and confidence.fullmatch(last) else item

    lines = [list(map(bare, line)) for line in lines]
    return _Items(lines, list(map(bare, items)), separator, confidence)


def _confidence(items: list[list[str]]) -> re.Pattern[str] | None:
    """A probability after an item's tags is a confidence, unless the tags are such numbers too."""
    scored = [parts for parts in items if len(parts) > 2 and _PROBABILITY.fullmatch(parts[-1])]
    tags = {parts[1] for parts in items if len(parts) == 2}
    if any(map(_DECIMAL.fullmatch, tags)):
        return None
    tags |= {parts[-2] for parts in scored}
    return _PROBABILITY_OR_BIT if scored and tags.isdisjoint("01") else _PROBABILITY


def _unranked(line: str) -> str:
    return _RANKING.sub("", line) if "\t" in line else line


def _count_parts(item: str, separator: str) -> int:
    """A word, a lemma or a blank may be the separator itself."""
    n_others = len(list(filter(None, item.split(separator))))
    return n_others + item.startswith(separator) + item.endswith(separator)


def _has_gaps(source: Source) -> bool:
    return any(line.isspace() for line in source.head[1:-1])
