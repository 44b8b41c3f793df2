"""All three English models at once, from a string; and lemmas alone."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..checks import checked_text
from ..kernels import collector_paused
from ..storage.ready_made import shared
from ..tag.chunker import MEMMChunker
from ..tag.entities import ENGLISH, Entity, Passage, passages
from ..tag.sentences import Tagged
from ..tag.tagger import MEMMTagger
from .tagging import keys_or_items
from .tokenizers import english_knows


class Token(NamedTuple):
    """The characters `start:end` of a text, their Penn and universal tags, and their lemma."""

    text: str
    start: int
    end: int
    tag: str
    upos: str
    lemma: str


class AnnotatedSentence(NamedTuple):
    """The characters `start:end` of a text, and the tokens and entities among them."""

    text: str
    start: int
    end: int
    tokens: list[Token]
    entities: list[Entity]


def annotate(text: str) -> list[AnnotatedSentence]:
    """The sentences of an English text. All offsets count the characters of `text`.

    >>> (sentence,) = annotate("The mice flew to Norway.")
    >>> sentence.tokens[1]
    Token(text='mice', start=4, end=8, tag='NNS', upos='NOUN', lemma='mouse')
    >>> [(entity.text, entity.label) for entity in sentence.entities]
    [('Norway', 'GPE')]
    """
    with collector_paused():
        found = list(passages(checked_text(text), ENGLISH, english_knows))
        words = [passage.words for passage in found]
        penn = shared(MEMMTagger, "english").tag_sents(words)
        universal = shared(MEMMTagger, "english-ud").tag_sents(words)
        entities = shared(MEMMChunker, "english-entities").entities_by_passage(text, found)
        return [_sentence(text, *each) for each in zip(found, penn, universal, entities)]


def lemmatize(tokens: Iterable[str]) -> list[str]:
    """The lemmas of a sentence's tokens. It works out their parts of speech itself.

    >>> lemmatize(["She", "saw", "two", "mice"])
    ['she', 'see', 'two', 'mouse']
    """
    tagged: Any = shared(MEMMTagger, "english-ud").tag(keys_or_items(tokens))
    return [lemma for _, (_, _, lemma) in tagged]


def _sentence(
    text: str, passage: Passage, penn: Tagged, universal: Any, entities: list[Entity]
) -> AnnotatedSentence:
    tokens = [
        Token(text[start:end], start, end, tag, upos, lemma)
        for (start, end), (_, tag), (_, (upos, _, lemma)) in zip(passage.places, penn, universal)
    ]
    start, end = tokens[0].start, tokens[-1].end
    return AnnotatedSentence(text[start:end], start, end, tokens, entities)
