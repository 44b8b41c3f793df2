"""Word-sense features, and experiments that each return `Results`."""

from . import features
from .others import names, optimizers, taggers
from .results import Results
from .senses import bow, collocations, combined, compare, rich
from .splits import Folds, RandomSplits

__all__ = [
    "Folds",
    "RandomSplits",
    "Results",
    "bow",
    "collocations",
    "combined",
    "compare",
    "features",
    "names",
    "optimizers",
    "rich",
    "taggers",
]
