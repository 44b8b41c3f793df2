"""English parts of speech with no training and no download, and how their model is built."""

from ..tag.tagger import ENGLISH_MODEL
from .tagging import pos_tag, pos_tag_sents

__all__ = ["ENGLISH_MODEL", "pos_tag", "pos_tag_sents"]
