"""The examples of word-sense experiments: senseval's, or the user's own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from nltk.corpus.reader.senseval import SensevalInstance

from ..checks import brief, is_listable
from ..corpus import corpora
from ..corpus.senses import parse_senseval, read_senses
from ..storage import FilePath, Source
from ..tag.tokenizing import tokenize
from . import features
from .checks import some_of

Data = Mapping[str, Iterable[Any]] | Iterable[Any] | FilePath
Words = dict[str, Sequence[SensevalInstance]]

WORDS = ("hard", "serve", "line", "interest")
_UNNAMED = "data"
_EXPECTED = "a senseval instance, a (tokens, position, sense) triple or a (text, label) pair"


@cache
def instances(word: str) -> tuple[SensevalInstance, ...]:
    """Senseval's instances of a word, parsed once, and far more quickly than by NLTK's reader."""
    file = f"{word}.pos"
    return tuple(parse_senseval(corpora.load("senseval").raw(file), Source(file)))


def choose_words(words: Iterable[str] | None, data: Data | None) -> Words:
    """The instances of some `words`, or of all, from `data` or else from senseval."""
    if data is None:
        chosen = WORDS if words is None else some_of("word", words, WORDS)
        return {word: instances(word) for word in chosen}
    found = _by_word(data)
    return found if words is None else {w: found[w] for w in some_of("word", words, found)}


def _by_word(data: Data) -> Words:
    if isinstance(data, (str, os.PathLike)):
        return dict(read_senses(data))
    found: dict[str, Any] = {}
    if isinstance(data, Mapping):
        found = {str(word): _checked(str(word), examples) for word, examples in data.items()}
    else:
        for instance in _checked(_UNNAMED, data):
            found.setdefault(instance.word or _UNNAMED, []).append(instance)
    if not found:
        raise ValueError("data has no examples")
    return found


def _checked(word: str, examples: Any) -> list[SensevalInstance]:
    if not is_listable(examples):
        raise TypeError(f"{word}: expected a list of examples, got {brief(examples)}")
    checked = []
    for number, example in enumerate(examples):
        try:
            checked.append(_as_instance(word, example))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{word}, example {number}: {error}") from None
    return checked


def _as_instance(word: str, example: Any) -> SensevalInstance:
    match example:
        case SensevalInstance():
            instance = example
        case (tokens, position, sense):
            features.collocations(tokens, position)  # for its checks
            instance = SensevalInstance(word, position, list(tokens), [sense])
        case (text, label):
            tokens = tokenize(text) if isinstance(text, str) else text
            features.bag_of_words(tokens)  # for its checks
            instance = SensevalInstance(word, None, list(tokens), [label])
        case _:
            raise TypeError(f"expected {_EXPECTED}, got {brief(example)}")
    if not instance.senses:
        raise ValueError("it has no sense")
    hash(instance.senses[0])
    return instance
