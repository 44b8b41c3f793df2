"""Sentences from NLTK's corpus readers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from ..storage import Source
from . import corpora
from .reading import Reading
from .sentence import Sentence, Tagging, slashed


@dataclass
class CorpusSentence(Sentence):
    """A sentence that NLTK has read. It is written as word/TAG."""

    items: list[tuple[str, ...]]  # each word, any POS tag, and its tag

    def words(self) -> list[str]:
        return [item[0] for item in self.items]

    def pos_tags(self) -> list[str]:
        return [item[1] for item in self.items]

    def tags(self) -> list[Any]:
        return [item[-1] for item in self.items]

    def render(self, tagging: Tagging) -> str:
        return slashed(["/".join(item[:-1]) for item in self.items], tagging)

    def error(self, token: int, cause: str, *settings: str) -> ValueError:
        return self.reading.source.error(self.first, cause, *settings, unit="sentence")

    def size(self) -> int:
        return 1 + len(self.items)


def read_corpus(
    name: str, pairs: bool, patterns: Sequence[str], tagset: str | None
) -> Iterator[Sentence]:
    """The sentences of the corpus's files that match `patterns`, or else of all its files.

    :param pairs: whether to take (word, POS) tokens and their IOB tags.
    """
    reader, reading = corpora.load(name), Reading(Source(name), "an NLTK corpus", pairs)
    method = getattr(reader, "iob_sents" if pairs else "tagged_sents", None)
    if method is None:
        raise ValueError(f"the corpus {name} has no {'IOB' if pairs else 'POS'} tags")
    fileids, chosen = reader.fileids(), []
    for pattern in patterns:
        if not (matches := [fileid for fileid in fileids if fnmatchcase(fileid, pattern)]):
            some = ", ".join(fileids[:6] if len(fileids) <= 6 else [*fileids[:6], "..."])
            raise ValueError(f"the corpus {name} has no file {pattern}; it has {some}")
        chosen += matches
    chosen = list(dict.fromkeys(chosen or fileids))
    sentences = _mapped(name, method, chosen, tagset) if tagset else method(chosen)
    for number, sentence in enumerate(sentences):
        yield CorpusSentence(reading, number, [], list(sentence))


def _mapped(name: str, method: Any, fileids: list[str], tagset: str) -> Any:
    """The sentences in another tagset. Without a mapping, NLTK fails or makes each tag X or UNK."""
    if tagset == "universal":
        corpora.fetch("universal_tagset", "taggers/universal_tagset/en-ptb.map")
    try:
        sentences = method(fileids, tagset=tagset)
        tags = {item[1] for sentence in islice(sentences, 20) for item in sentence}
    except AttributeError, LookupError, OSError, TypeError:
        tags = set()
    if tags <= {"X", "UNK", "."}:
        raise ValueError(f"NLTK has no mapping from the tags of {name} to the {tagset} tagset")
    return sentences
