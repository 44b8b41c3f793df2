"""NLTK's `ne_chunk` and `ne_chunk_sents`, on our English model of entities."""

from collections.abc import Iterable, Iterator
from typing import Any

from nltk.chunk import ChunkParserI
from nltk.tree import Tree

from ..checks import brief
from ..storage.ready_made import shared
from ..tag.chunker import MEMMChunker
from ..tag.sentences import as_list, in_batches, word_of
from ..tag.spans import spans_to_tree

_TOKENS_AT_ONCE = 100_000  # enough for every thread, while a corpus still streams


def ne_chunk(tagged_tokens: Iterable[Any], binary: bool = False) -> Tree:
    """A tree of a sentence's (word, tag) pairs, with a subtree for each named entity.

    >>> print(ne_chunk([("Ada", "NNP"), ("Lovelace", "NNP"), ("left", "VBD"), ("London", "NNP")]))
    (S (PERSON Ada/NNP Lovelace/NNP) left/VBD (GPE London/NNP))

    :param binary: whether all are labelled NE, in place of PERSON, ORGANIZATION and GPE.
    """
    return _trees([_listed(tagged_tokens)], binary)[0]


def ne_chunk_sents(
    tagged_sentences: Iterable[Iterable[Any]], binary: bool = False
) -> Iterator[Tree]:
    """`ne_chunk` for each sentence, but faster. Like NLTK's, it gives a generator."""
    for batch in in_batches(map(_listed, tagged_sentences), _TOKENS_AT_ONCE):
        yield from _trees(batch, binary)


class NltkChunkerStandIn(ChunkParserI):
    """What `nltk.chunk.ne_chunker` gives under the patch."""

    def __init__(self, fmt: str = "multiclass") -> None:
        self._binary = fmt == "binary"

    def parse(self, tokens: Iterable[Any]) -> Tree:
        return ne_chunk(tokens, self._binary)

    def parse_sents(self, sents: Iterable[Iterable[Any]]) -> Iterator[Tree]:
        return ne_chunk_sents(sents, self._binary)


def _listed(tokens: Iterable[Any]) -> list[Any]:
    return as_list(tokens, "a sentence as a list of (word, tag) pairs")


def _trees(sentences: list[list[Any]], binary: bool) -> list[Tree]:
    """The model reads only the words. The leaves are the tokens as they were given."""
    found = shared(MEMMChunker, "english-entities").best_spans(map(_words, sentences))
    if binary:
        found = [[span._replace(label="NE") for span in spans] for spans in found]
    return list(map(spans_to_tree, sentences, found))


def _words(tokens: list[Any]) -> list[Any]:
    words = list(map(word_of, tokens))
    if None in words:
        index = words.index(None)
        raise TypeError(f"token {index}: expected a (word, tag) pair, got {brief(tokens[index])}")
    return words
