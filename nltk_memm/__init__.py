"""A fast MaxEnt classifier and MEMM tagger for NLTK."""

from .classify.classifier import MaxentClassifier
from .classify.text import TextClassifier
from .english import pos_tag, pos_tag_sents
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
    "patch_nltk",
    "pos_tag",
    "pos_tag_sents",
    "unpatch_nltk",
]
