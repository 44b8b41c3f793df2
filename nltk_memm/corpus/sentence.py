"""What the sentences of all formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..storage import Source
from ..storage.source import CHARACTER_LIMIT
from ..tag.columns import BLANK, FEATS, LEMMA
from ..tag.tokenizing import Knows, Offsets
from .columns import role_of
from .reading import FIELDS, Reading


class Tagging(NamedTuple):
    """What a model says of a sentence, ready to be written."""

    columns: Sequence[Sequence[str]]  # one or more tags for each token
    confidences: Sequence[str] | None = None
    notes: Mapping[str, str] = {}  # on the whole tagging, such as its rank

    def cells(self) -> Iterator[tuple[str, ...]]:
        """For each token, its tags and then any confidence."""
        if self.confidences is None:
            return zip(*self.columns)
        return zip(*self.columns, self.confidences)


@dataclass
class Sentence(ABC):
    """A sentence's part of a file. It is parsed on demand, so that workers can share that job.

    One with no tokens holds lines that are only passed on, such as a header.
    """

    reading: Reading
    first: int  # the number of its first line
    lines: list[str]

    @classmethod
    def split(cls, reading: Reading, knows: Knows) -> Iterator[Sentence]:
        """The file's sentences; unless a format says otherwise, one to a line."""
        lines = reading.source.lines()
        return (cls(reading, number, [line]) for number, line in lines if line.strip())

    @abstractmethod
    def words(self) -> list[str]:
        """Its words, as the model should see them."""

    def pos_tags(self) -> list[str]:
        """The POS tags that go with the words, for a model that reads them."""
        raise ValueError(
            f"{self.reading.source}: the model needs POS tags, as word/TAG or in columns"
        )

    def tags(self) -> list[Any]:
        """The tags that the file gives: tuples if they have several columns, None if unlabelled."""
        raise ValueError(f"{self.reading.source}: the format {self.reading.format} has no tags")

    @abstractmethod
    def render(self, tagging: Tagging) -> str:
        """The sentence in its own format, with a model's tags."""

    def tokens(self) -> list[Any]:
        """What to give a model: words, or (word, POS) pairs."""
        return list(zip(self.words(), self.pos_tags())) if self.reading.pairs else self.words()

    def tagged(self) -> list[tuple[Any, Any]]:
        """The tokens with their tags."""
        return list(zip(self.tokens(), self.tags()))

    def located(self) -> tuple[int, str, list[Offsets]] | None:
        """For plain text: the offset of its text in the file, that text, and each token's span."""
        return None

    def error(self, token: int, cause: str, *settings: str) -> ValueError:
        """An error that names the line of a token."""
        return self.reading.source.error(self.first, cause, *settings)

    def size(self) -> int:
        """Roughly how many tokens it has, or their worth in memory."""
        return 1 + sum(map(len, self.lines)) // 6

    def _as_tags(self, columns: Sequence[Sequence[Any]]) -> list[Any]:
        """The tags that some columns of cells mean. "_" is unlabelled, or else "no features"."""
        names = self.reading.names or [""] * len(columns)
        labelled = list(columns)
        for n, (name, cells) in enumerate(zip(names, columns)):
            if BLANK not in cells:
                continue
            if name == LEMMA:
                is_value = [word == BLANK for word in self.words()]
            elif name == FEATS or (n > 0 and name not in FIELDS and not role_of(name)):
                is_value = self._have_pos([x for m, x in enumerate(columns) if names[m] != LEMMA])
            else:
                is_value = [False] * len(cells)
            labelled[n] = [x if x != BLANK or kept else None for x, kept in zip(cells, is_value)]
        if len(labelled) == 1:
            return list(labelled[0])
        return [tag if any(tag) else None for tag in zip(*labelled)]

    def _have_pos(self, columns: Sequence[Sequence[Any]]) -> list[bool]:
        """Which words have been given a part of speech, to judge by the columns of their tags."""
        return [len(columns) == 1 or set(cells) != {BLANK} for cells in zip(*columns)]


def slashed(items: Sequence[str], tagging: Tagging, separator: str = "/") -> str:
    """A line of word/TAG or word/TAG/confidence, after the notes and tabs."""
    confidences = [] if tagging.confidences is None else [tagging.confidences]
    line = " ".join(map(separator.join, zip(items, *tagging.columns, *confidences)))
    return "\t".join([*tagging.notes.values(), line]) + "\n"


def blocks(source: Source, lines: Iterable[str], first: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Runs of raw lines that are not blank, each after the number of its first."""
    block, size = list[str](), 0
    for line in lines:
        if line.isspace():
            if block:
                source.check_size(first, len(block))
                yield first, block
            first, block, size = first + len(block) + 1, [], 0
        else:
            block.append(line)
            if (size := size + len(line)) > CHARACTER_LIMIT:
                source.check_size(first, len(block), size)
    if block:
        source.check_size(first, len(block))
        yield first, block
