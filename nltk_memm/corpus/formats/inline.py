"""The format "tagged": word/TAG, with a sentence on each line."""

import reprlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..layout import Layout
from ..tokenizing import Knows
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
        if (n_columns := len(self.layout.columns.tags)) > 1:
            return [parts[-n_columns:] for parts in self._items]
        return [parts[-1] for parts in self._items]

    def tagged(self) -> list[tuple[Any, Any]]:
        is_plain = self.layout.dialect.width == 2 and not self.layout.pairs
        return self._items if is_plain else super().tagged()

    def render(self, tagging: Tagging) -> str:
        separator, width, _ = self.layout.dialect
        n_kept = 2 if self.layout.pairs else max(width - len(tagging.columns), 1)
        return slashed([separator.join(x[:n_kept]) for x in self._items], tagging, separator)

    @cached_property
    def _items(self) -> list[Any]:
        """Each word and its tags, as a tuple."""
        separator, width, _ = self.layout.dialect
        written = " ".join(self.lines).split()
        self.layout.source.check_size(self.first, len(written))
        items = []
        for item in written:
            word, _, tag = item.rpartition(separator)
            if not (word and tag):
                raise self._malformed(item)
            items.append((word, tag))
        if width == 2:
            return items
        layered = [(*word.rsplit(separator, width - 2), tag) for word, tag in items]
        for item, parts in zip(written, layered):
            if len(parts) < width or not all(parts):
                raise self._malformed(item)
        return layered

    def _malformed(self, item: str) -> ValueError:
        separator, width, _ = self.layout.dialect
        form = separator.join(["word", *["TAG"] * (width - 1)])
        return self.error(0, f"{reprlib.repr(item)} is not {form}")
