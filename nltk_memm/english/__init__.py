"""English with no training and no download: sentences, tokens, tags, lemmas and entities."""

from .annotating import annotate, lemmatize
from .chunking import ne_chunk, ne_chunk_sents
from .tagging import pos_tag, pos_tag_sents
from .tokenizers import sent_tokenize, word_tokenize

__all__ = [
    "annotate",
    "lemmatize",
    "ne_chunk",
    "ne_chunk_sents",
    "pos_tag",
    "pos_tag_sents",
    "sent_tokenize",
    "word_tokenize",
]
