"""A fast MaxEnt classifier and MEMM tagger for NLTK."""

from .classify.classifier import MaxentClassifier
from .classify.patch import patch_nltk, unpatch_nltk

__all__ = ["MaxentClassifier", "patch_nltk", "unpatch_nltk"]
