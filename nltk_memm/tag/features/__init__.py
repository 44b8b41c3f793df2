"""What a tagger knows about a token: the built-in features, or those of the user's detector."""

from .builtin import BuiltinFeatures, ExtraFeatures
from .detector import Detector, DetectorFeatures
from .lexicon import Lexicon

__all__ = [
    "BuiltinFeatures",
    "Detector",
    "DetectorFeatures",
    "ExtraFeatures",
    "Features",
    "Lexicon",
]

Features = BuiltinFeatures | DetectorFeatures
