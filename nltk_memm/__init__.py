"""A fast MaxEnt classifier and MEMM tagger for NLTK."""

from .classify.classifier import MaxentClassifier
from .classify.patch import patch_nltk, unpatch_nltk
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
    "patch_nltk",
    "unpatch_nltk",
]
