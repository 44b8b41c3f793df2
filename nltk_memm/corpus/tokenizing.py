"""Plain text: where its sentences end, and what its tokens are."""

import re
from collections.abc import Callable, Iterator

from nltk.tokenize import NLTKWordTokenizer

Knows = Callable[[str], bool]  # whether the tagger's training text had a word
Span = tuple[int, int]  # the offsets of a first character, and of the one after the last

_STOPPED_WORD = re.compile(r"(?<!\S)\S*[.?!][\"')\]’”»]{0,3}(?!\S)(?=\s*(\S*))")
_OPENERS = "\"'([‘“«"
_ABBREVIATION = re.compile(r"([^\W\d_]\.)+|(Mrs?|Ms|Dr|Prof|St|Jr|Inc|Ltd|Co|Fig|cf|etc|vs)\.")
_STARTER = re.compile(r"(An?|And|But|He|I|If|In|It|She|That|The|There|They|This|We|You)(?![\w.])")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def sentence_ends(text: str, knows: Knows) -> Iterator[int]:
    """The offset after each stop that ends a sentence. `text` has no blank line.

    A stop at the very end counts only if it would end the sentence whatever came next.
    """
    for match in _STOPPED_WORD.finditer(text):
        if _is_boundary(match[0], match[1] or "x", knows):
            yield match.end()


def tokenize(sentence: str) -> list[str]:
    """A sentence's tokens, as NLTK spells them."""
    return NLTKWordTokenizer().tokenize(" ".join(sentence.translate(_STRAIGHT_QUOTES).split()))


def token_spans(sentence: str, tokens: list[str]) -> list[Span]:
    """Where in the sentence each of the tokens from `tokenize` stands."""
    text, spans, end = sentence.translate(_STRAIGHT_QUOTES), [], 0
    for token in tokens:
        start = end
        while text[start].isspace():
            start += 1
        end = start + (1 if text[start] == '"' else len(token))  # spelt `` or ''
        spans.append((start, end))
    return spans


def _is_boundary(last: str, following: str, knows: Knows) -> bool:
    """Whether a sentence ends between a word that has a stop at its end and the next word.

    NLTK's sentence splitter needs a download to know abbreviations. The tagger knows them already.
    """
    last, following = last.lstrip(_OPENERS), following.lstrip(_OPENERS)
    if last[-1] not in ".?!" or last.endswith(".."):
        return not following[:1].islower()  # "Why?" she asked.
    if last[-1] == "." and last != "." and (_ABBREVIATION.fullmatch(last) or knows(last)):
        return bool(_STARTER.match(following))
    return True
