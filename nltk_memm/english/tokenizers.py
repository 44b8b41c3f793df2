"""NLTK's `sent_tokenize` and `word_tokenize`, with no download."""

from nltk.tokenize import sent_tokenize as nltk_sent_tokenize
from nltk.tokenize import word_tokenize as nltk_word_tokenize

from ..checks import checked_text
from ..storage.ready_made import shared
from ..tag.tagger import MEMMTagger
from ..tag.tokenizing import sentence_spans, tokenize


def sent_tokenize(text: str, language: str = "english") -> list[str]:
    """A text's sentences, each a slice of it with no white space at either end.

    >>> sent_tokenize("Dr. Lee said no. Then she left.")
    ['Dr. Lee said no.', 'Then she left.']

    Any `language` but English is left to NLTK.
    """
    if language != "english":
        return nltk_sent_tokenize(text, language)
    return [text[start:end] for start, end in sentence_spans(checked_text(text), english_knows)]


def word_tokenize(text: str, language: str = "english", preserve_line: bool = False) -> list[str]:
    """A text's tokens. With `preserve_line`, it is taken for one sentence.

    >>> word_tokenize("Dr. Lee can't come. Sorry!")
    ['Dr.', 'Lee', 'ca', "n't", 'come', '.', 'Sorry', '!']

    Any `language` but English is left to NLTK.
    """
    if language != "english":
        return nltk_word_tokenize(text, language, preserve_line)
    if preserve_line:
        return tokenize(checked_text(text))
    tokens = []
    for start, end in sentence_spans(checked_text(text), english_knows):
        tokens += tokenize(text[start:end])
    return tokens


def english_knows(word: str) -> bool:
    """Whether the English tagger knows a word. It is loaded at the first such question."""
    return shared(MEMMTagger, "english").knows(word)
