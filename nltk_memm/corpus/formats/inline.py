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
        return list(self._parts[0])

    def pos_tags(self) -> list[str]:
        return list(self._parts[1])

    def tags(self) -> list[Any]:
        if len(self._parts) == 2 and self.layout.pairs:
            raise self.error(0, "a word has one tag, but a POS tag and a chunk tag are needed")
        columns = self._parts[-len(self.layout.columns.tags) :]
        return list(zip(*columns) if len(columns) > 1 else columns[0])

    def render(self, tagging: Tagging) -> str:
        separator = self.layout.dialect.delimiter
        kept = self._parts[
            : 2 if self.layout.pairs else max(len(self._parts) - len(tagging.columns), 1)
        ]
        return slashed(list(map(separator.join, zip(*kept))), tagging, separator)

    @cached_property
    def _parts(self) -> list[tuple[str, ...]]:
        """The words, and then each layer of tags."""
        separator, width, _ = self.layout.dialect
        items = " ".join(self.lines).split()
        self.layout.source.check_size(self.first, len(items))
        rows = [item.rsplit(separator, width - 1) for item in items]
        parts = list(zip(*rows))
        if len(parts) < width or not all(map(all, parts)):
            item = next(x for x, row in zip(items, rows) if len(row) < width or not all(row))
            form = separator.join(["word", *["TAG"] * (width - 1)])
            raise self.error(0, f"{reprlib.repr(item)} is not {form}")
        return parts
