"""A fast MaxEnt classifier and MEMM tagger for NLTK."""

from .classify.classifier import MaxentClassifier
from .classify.text import TextClassifier
from .english import (
    annotate,
    lemmatize,
    ne_chunk,
    ne_chunk_sents,
    pos_tag,
    pos_tag_sents,
    sent_tokenize,
    word_tokenize,
)
from .patch import patch_nltk, unpatch_nltk
from .tag.chunker import MEMMChunker
from .tag.constraints import Constraints
from .tag.features.lexicon import Lexicon
from .tag.tagger import MEMMTagger

__all__ = [
    "Constraints",
    "Lexicon",
    "MEMMChunker",
    "MEMMTagger",
    "MaxentClassifier",
    "TextClassifier",
    "annotate",
    "lemmatize",
    "ne_chunk",
    "ne_chunk_sents",
    "patch_nltk",
    "pos_tag",
    "pos_tag_sents",
    "sent_tokenize",
    "unpatch_nltk",
    "word_tokenize",
]
