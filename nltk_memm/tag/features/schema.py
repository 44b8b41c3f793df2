"""Which attributes a model reads, and the ids of their values."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, repeat
from operator import itemgetter

import numpy as np

from ...kernels import Array
from ...sequence.scoring import WORD_ROW
from ...sequence.templates import BOUNDARY_ID, FIRST_ID, GAP, NO_ID, Templates, TextCell
from ..sentences import Tokens
from .attributes import (
    ABSENT,
    ATTRIBUTES,
    BOUNDARY,
    POS,
    TAG_ATTRIBUTES,
    Attribute,
    ContextAttribute,
)
from .lexicon import Lexicon
from .templates import cells_of, up_to_order

_NO_IDS = repeat(NO_ID)


class ValueIds(dict[Hashable, int]):
    """Numbers one attribute's values."""

    def __init__(self, values: Iterable[Hashable] = ()) -> None:
        super().__init__({ABSENT: NO_ID, BOUNDARY: BOUNDARY_ID})
        self.update(zip(values, count(FIRST_ID)))

    def listed(self) -> list[Hashable]:
        """The values that it can be made from again."""
        return list(self)[FIRST_ID:]

    def ids(self, values: Iterable[Hashable], grow: bool) -> Iterator[int]:
        """A new value gets an id of its own if the vocabulary is to `grow`, and otherwise NO_ID."""
        return map(self.__getitem__, values) if grow else map(self.get, values, _NO_IDS)

    def __missing__(self, value: Hashable) -> int:
        self[value] = number = len(self)
        return number


class Schema:
    """A text's columns: `WORD_ROW`, then the words' attributes, then those that need context."""

    def __init__(
        self,
        templates: list[str],
        lexicons: Sequence[Lexicon] = (),
        values: Mapping[str, Sequence[Hashable]] | None = None,
    ) -> None:
        """`values` are those that each attribute has had so far, in the order of their ids."""
        self.templates, self.lexicons = templates, list(lexicons)
        known = dict(ATTRIBUTES)
        for number, lexicon in enumerate(lexicons):
            known |= lexicon.attributes(_lexicon_prefix(number), number)
        names = dict.fromkeys(name for template in templates for name, _ in cells_of(template))
        if unknown := names.keys() - known.keys() - TAG_ATTRIBUTES.keys() - {POS}:
            raise ValueError(f"this release has no attribute {min(unknown)!r}")
        used = {name: known[name] for name in names if name in known}
        self.of_words = {n: a for n, a in used.items() if isinstance(a, Attribute)}
        self.of_context = {n: a for n, a in used.items() if isinstance(a, ContextAttribute)}
        self.of_tags = {name: TAG_ATTRIBUTES[name] for name in names if name in TAG_ATTRIBUTES}
        self.vocabularies = {name: ValueIds((values or {}).get(name, ())) for name in names}
        self._columns, self.n_columns = dict(zip(self.of_tags, count())), 1
        for name in *self.of_words, *self.of_context, *names.keys() & {POS}:
            self._columns[name] = self.n_columns
            self.n_columns += self.width(name)

    def extended(self, more_lexicons: Iterable[Lexicon], order: int) -> Schema:
        """A copy to train, which also reads these lexicons, and at most `order` earlier tags.

        Old values keep their ids, and the templates of new lexicons come last.
        """
        templates, lexicons = self.templates.copy(), self.lexicons.copy()
        has_style = "style" in self.of_context
        for lexicon in more_lexicons:
            if lexicon not in lexicons:
                templates += lexicon.templates(_lexicon_prefix(len(lexicons)), has_style)
                lexicons.append(lexicon)
        return Schema(up_to_order(templates, order), lexicons, self.values())

    def values(self) -> dict[str, list[Hashable]]:
        """Those of each attribute, as the constructor takes them."""
        return {name: ids.listed() for name, ids in self.vocabularies.items()}

    def width(self, name: str) -> int:
        return len(self.of_words[name].columns) if name in self.of_words else 1

    def span_of(self, name: str) -> slice:
        """An attribute's columns."""
        return slice(self._columns[name], self._columns[name] + self.width(name))

    def columns_of(self, *names: str) -> list[int]:
        return [self._columns[name] for name in names]

    def compile(self) -> Templates:
        """The templates' keys, which change whenever a vocabulary grows."""
        cells = [[self._cell(*cell) for cell in cells_of(name)] for name in self.templates]
        return Templates(cells, self.n_columns)

    def add_context(
        self, text: Array, sentences: Sequence[Tokens], kind: str, grow: bool = False
    ) -> None:
        """Fill in the last columns of the text that has these sentences."""
        if kind == "pairs":
            tags = map(itemgetter(1), chain.from_iterable(sentences))
            tag_ids = np.fromiter(self.vocabularies[POS].ids(tags, grow), np.int32)
            text[text[:, WORD_ROW] != BOUNDARY_ID, self._columns[POS]] = tag_ids
            sentences = [list(map(itemgetter(0), tokens)) for tokens in sentences]
        for name, attribute in self.of_context.items():
            found: dict[int, Hashable] = {}
            start = GAP
            for words in sentences:
                if values := attribute.values(words):
                    found.update(zip(map(start.__add__, values), values.values()))
                start += len(words) + GAP
            if found:
                ids = self.vocabularies[name].ids(found.values(), grow)
                text[list(found), self._columns[name]] = list(ids)

    def tag_ids(self, tags: Sequence[Hashable], grow: bool = False) -> Array:
        """[tag, column], and then a row for the boundary."""
        ids = np.full((len(tags) + 1, max(len(self.of_tags), 1)), BOUNDARY_ID, np.int32)
        for column, (name, function) in enumerate(self.of_tags.items()):
            ids[:-1, column] = list(self.vocabularies[name].ids(map(function, tags), grow))
        return ids

    def _cell(self, name: str, offset: int) -> TextCell:
        source = "tag" if name in self.of_tags else "word" if name in self.of_words else "context"
        n_ids = len(self.vocabularies[name])
        return TextCell(source, self._columns[name], offset, n_ids, self.width(name))


def _lexicon_prefix(number: int) -> str:
    return f"lexicon{number + 1}_"
