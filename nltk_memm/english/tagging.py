"""NLTK's `pos_tag` and `pos_tag_sents`, on our English model."""

from collections.abc import Iterable, Mapping
from typing import Any

from nltk.tag import map_tag
from nltk.tag import pos_tag as nltk_pos_tag
from nltk.tag import pos_tag_sents as nltk_pos_tag_sents

from ..storage.ready_made import shared
from ..tag.constraints import Constraints, Masks
from ..tag.sentences import Tagged
from ..tag.tagger import MEMMTagger

# The universal tag set of Petrov, Das and McDonald. NLTK's copy of it is a download.
_PENN_TAGS = {
    ".": "# $ '' ( ) , . : ``",
    "ADJ": "JJ JJR JJS",
    "ADP": "IN",
    "ADV": "RB RBR RBS WRB",
    "CONJ": "CC",
    "DET": "DT EX PDT WDT",
    "NOUN": "NN NNP NNPS NNS",
    "NUM": "CD",
    "PRON": "PRP PRP$ WP WP$",
    "PRT": "POS RP TO",
    "VERB": "MD VB VBD VBG VBN VBP VBZ",
    "X": "FW LS SYM UH",
}
_UNIVERSAL = {tag: universal for universal, tags in _PENN_TAGS.items() for tag in tags.split()}


def pos_tag(tokens: Iterable[str], tagset: str | None = None, lang: str = "eng") -> Tagged:
    """Each of a sentence's tokens with its Penn Treebank tag, or with its "universal" one.

    >>> pos_tag(["Book", "a", "table"])
    [('Book', 'VB'), ('a', 'DT'), ('table', 'NN')]

    Any `lang` but English is left to NLTK.
    """
    if lang != "eng":
        return nltk_pos_tag(tokens, tagset, lang)
    tagged = shared(MEMMTagger, "english").tag(keys_or_items(tokens))
    return _mapped(tagged, tagset) if tagset else tagged


def pos_tag_sents(
    sentences: Iterable[Iterable[str]], tagset: str | None = None, lang: str = "eng"
) -> list[Tagged]:
    """`pos_tag` for each sentence, but faster."""
    if lang != "eng":
        return nltk_pos_tag_sents(sentences, tagset, lang)
    tagged = shared(MEMMTagger, "english").tag_sents(map(keys_or_items, keys_or_items(sentences)))
    return [_mapped(sentence, tagset) for sentence in tagged] if tagset else tagged


class NltkTaggerStandIn(MEMMTagger):
    """The tagger that NLTK's own functions get under the patch. It takes what `pos_tag` takes."""

    def tag(self, tokens: Iterable[str], constraints: Constraints | Masks | None = None) -> Tagged:
        return super().tag(keys_or_items(tokens), constraints)


def keys_or_items(items: Any) -> Any:
    """NLTK tags the keys of a dict, such as a FreqDist. Our taggers take one for a mistake."""
    return list(items) if isinstance(items, Mapping) else items


def _mapped(tagged: Tagged, tagset: str) -> Tagged:
    if tagset == "universal":
        return [(token, _UNIVERSAL[tag]) for token, tag in tagged]
    return [(token, map_tag("en-ptb", tagset, tag)) for token, tag in tagged]
