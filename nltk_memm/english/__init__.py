"""English parts of speech with no training and no download, and how their model is built."""

from .tagging import pos_tag, pos_tag_sents

__all__ = ["pos_tag", "pos_tag_sents"]
