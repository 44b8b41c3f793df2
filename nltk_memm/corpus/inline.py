"""The format "tagged": word/TAG, with a sentence on each line."""

import re
import reprlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..storage import Source
from ..storage.table import Dialect
from ..tag.columns import BLANK, LEMMA
from ..tag.tokenizing import Knows
from .reading import Reading, Settings
from .sentence import Sentence, Tagging, blocks, slashed

_SEPARATORS = "/_|"  # of word and tag
_CONFIDENCE = re.compile(r"(?<=.)[/_|][01]\.\d{4}$")  # after an item's tags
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
        return [parts[0] for parts in self._items]

    def pos_tags(self) -> list[str]:
        return [parts[1] for parts in self._items]

    def tags(self) -> list[Any]:
        if len(self._items[0]) == 2 and self.reading.pairs:
            raise self.error(0, "a word has one tag, but a POS tag and a chunk tag are needed")
        return self._as_tags(list(zip(*self._items))[-len(self.reading.tags) :])

    def render(self, tagging: Tagging) -> str:
        separator, width = self.reading.dialect.delimiter, self.reading.width
        n_kept = 2 if self.reading.pairs else max(width - len(tagging.columns), 1)
        return slashed([separator.join(x[:n_kept]) for x in self._items], tagging, separator)

    @cached_property
    def _items(self) -> list[Any]:
        """Each word and its tags, without any confidence."""
        separator, width = self.reading.dialect.delimiter, self.reading.width
        written = " ".join(self.lines).split()
        self.reading.source.check_size(self.first, len(written))
        return [self._parts(item, separator, width) for item in written]

    def _parts(self, item: str, separator: str, width: int) -> list[str]:
        parts = item.split(separator)
        if len(parts) > width and _CONFIDENCE.search(item):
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
    lines, items, separator = _first_items(source)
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
    lines, items, separator = _first_items(source)
    width = max(2, min(_count_parts(item, separator) for item in items)) if len(items) > 2 else 2
    model = settings.model
    n_columns = model.n_columns if model else 1
    if n_columns > 1 and settings.needs_tags:
        width = max(width, 1 + n_columns)
    rows = [item.rsplit(separator, width - 1) for item in items if separator in item[1:-1]]
    n_words, n_tags = len({row[0] for row in rows}), len({row[-1] for row in rows})
    if settings.needs_tags and not settings.format and n_tags > n_words + 1:
        first = f"{reprlib.repr(items[0])} would be the word {reprlib.repr(rows[0][0])}"
        raise ValueError(f"{source}: {first}, but then there are more tags than words")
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
    )


def _first_items(source: Source) -> tuple[list[list[str]], list[str], str]:
    """The items on each of the first lines, all those, and the separator that the most have."""
    lines, items = [], list[str]()
    for line in filter(str.strip, source.head):
        lines.append([_CONFIDENCE.sub("", item) for item in line.split(None, _ITEMS)[:_ITEMS]])
        items += lines[-1]
        if len(items) >= _ITEMS:
            break
    return lines, items, max(_SEPARATORS, key=lambda mark: sum(mark in x[1:-1] for x in items))


def _count_parts(item: str, separator: str) -> int:
    """A word, a lemma or a blank may be the separator itself."""
    n_others = len(list(filter(None, item.split(separator))))
    return n_others + item.startswith(separator) + item.endswith(separator)


def _has_gaps(source: Source) -> bool:
    return any(line.isspace() for line in source.head[1:-1])
