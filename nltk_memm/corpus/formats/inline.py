"""The format "tagged": word/TAG, with a sentence on each line."""

import reprlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ...tag.columns import BLANK, LEMMA
from ...tag.tokenizing import Knows
from ..layout import CONFIDENCE, Layout
from .sentence import Sentence, Tagging, blocks, slashed


class Inline(Sentence):
    """Items such as word/TAG, word_TAG or word/POS/TAG. New tags take the place of the old."""

    @classmethod
    def split(cls, layout: Layout, knows: Knows) -> Iterator[Sentence]:
        if layout.token_per_line:
            return (cls(layout, first, lines) for first, lines in blocks(layout.source))
        return super().split(layout, knows)

    def words(self) -> list[str]:
        return [parts[0] for parts in self._items]

    def pos_tags(self) -> list[str]:
        return [parts[1] for parts in self._items]

    def tags(self) -> list[Any]:
        if len(self._items[0]) == 2 and self.layout.pairs:
            raise self.error(0, "a word has one tag, but a POS tag and a chunk tag are needed")
        return self._as_tags(list(zip(*self._items))[-len(self.layout.columns.tags) :])

    def render(self, tagging: Tagging) -> str:
        separator, width, _ = self.layout.dialect
        n_kept = 2 if self.layout.pairs else max(width - len(tagging.columns), 1)
        return slashed([separator.join(x[:n_kept]) for x in self._items], tagging, separator)

    @cached_property
    def _items(self) -> list[Any]:
        """Each word and its tags, without any confidence."""
        separator, width, _ = self.layout.dialect
        written = " ".join(self.lines).split()
        self.layout.source.check_size(self.first, len(written))
        return [self._parts(item, separator, width) for item in written]

    def _parts(self, item: str, separator: str, width: int) -> list[str]:
        parts = item.split(separator)
        if len(parts) > width and CONFIDENCE.search(item):
            parts.pop()
        if len(parts) > width:
            parts = self._rejoined(parts, separator, width)
        if len(parts) < width or "" in parts:
            raise self._malformed(item)
        return parts

    def _rejoined(self, parts: list[str], separator: str, width: int) -> list[str]:
        """Spare separators are the word's or the lemma's. The model's tags show which."""
        names, model = self.layout.columns.names, self.layout.model
        if separator == BLANK and parts[-2:] == ["", ""] and LEMMA not in names[-1:]:
            parts[-2:] = [BLANK]
        n_spare, n_in_lemma = len(parts) - width, 0
        if model and LEMMA in names:
            place, first = width - len(names) + names.index(LEMMA), width - len(names)
            end = place + n_spare + 1  # of the lemma, among the parts

            def is_known(n: int) -> bool:
                label = *parts[first + n_spare - n : end - n - 1], *parts[end:]
                return str(label) in model.tagset and (n < n_spare or bool(parts[0]))

            n_in_lemma = next(filter(is_known, [n_spare // 2, *range(n_spare + 1)]), n_spare // 2)
            parts[end - n_in_lemma - 1 : end] = [separator.join(parts[end - n_in_lemma - 1 : end])]
        n_in_word = n_spare - n_in_lemma + 1
        return [separator.join(parts[:n_in_word]), *parts[n_in_word:]]

    def _malformed(self, item: str) -> ValueError:
        separator, width, _ = self.layout.dialect
        form = separator.join(["word", *["TAG"] * (width - 1)])
        return self.error(0, f"{reprlib.repr(item)} is not {form}")
