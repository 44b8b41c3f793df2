"""Sentences from NLTK's corpus readers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from .inline import slashed
from .source import Knows, Sentence, Source


@dataclass
class CorpusSentence(Sentence):
    """A sentence that NLTK has read. It is written as word/TAG."""

    items: list[tuple[Any, str]]

    def tokens(self, knows: Knows) -> list[Any]:
        return [token for token, _ in self.items]

    def tagged(self) -> list[tuple[Any, str]]:
        return self.items

    def render(
        self, tags: Sequence[str], confidences: Sequence[str], notes: Mapping[str, str]
    ) -> str:
        words = ["/".join(token) if self.source.pairs else token for token, _ in self.items]
        return slashed(words, tags, confidences, notes)

    def size(self) -> int:
        return 1 + len(self.items)


def read_corpus(
    reader: Any, source: Source, patterns: Sequence[str] = (), tagset: str | None = None
) -> Iterator[Sentence]:
    """The sentences of the reader's files that match `patterns`, or else of all its files."""
    method = getattr(reader, "iob_sents" if source.pairs else "tagged_sents", None)
    if method is None:
        raise ValueError(f"the corpus {source} has no {'IOB' if source.pairs else 'POS'} tags")
    fileids, chosen = reader.fileids(), []
    for pattern in patterns:
        if not (matches := [fileid for fileid in fileids if fnmatchcase(fileid, pattern)]):
            some = ", ".join(fileids[:6]) + ", ..." * (len(fileids) > 6)
            raise ValueError(f"the corpus {source} has no file {pattern}; it has {some}")
        chosen += matches
    options = {"tagset": tagset} if tagset else {}
    for sentence in method(list(dict.fromkeys(chosen or fileids)), **options):
        items = [((w, pos), tag) for w, pos, tag in sentence] if source.pairs else list(sentence)
        yield CorpusSentence(source, 0, [], items)
