"""Features that tell the senses of a word apart, as NLTK's feature dicts.

A context is a senseval instance, which knows the position of its target word, or else a list of
tokens. A token is a word or a (word, POS tag) pair, and one list may hold both.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any

import numpy as np
from nltk.corpus.reader.senseval import SensevalInstance
from nltk.stem import PorterStemmer
from scipy.special import rel_entr

from ..checks import brief
from ..corpus.senses import Token
from ..kernels import Array
from .checks import one_of, whole_number

type Context = SensevalInstance | Sequence[Token]

RANKINGS = ("frequency", "chi-square", "mutual-information")
MAX_WINDOW = 500
_NOTHING = "<none>"  # beyond the ends of a context, and the tag of an untagged word

_stem = lru_cache(1 << 16)(PorterStemmer().stem)


def vocabulary(
    contexts: Iterable[Context],
    size: int | None = None,
    *,
    by: str = "frequency",
    labels: Iterable[Hashable] | None = None,
) -> dict[str, float]:
    """The best `size` words of the training contexts, with their scores. Ties go by the alphabet.

    :param by: "frequency" counts tokens. "chi-square" and "mutual-information" (in bits) measure
        how much the presence of a word says about the label.
    :param labels: the label of each context; by default, the senses of senseval instances.

    >>> texts = [["the", "bass", "swims"], ["the", "bass", "guitar", "and", "the", "band"]]
    >>> vocabulary(texts, 2)
    {'the': 3, 'bass': 2}
    >>> vocabulary(texts, 2, by="mutual-information", labels=["fish", "music"])
    {'and': 1.0, 'band': 1.0}
    """
    size = size if size is None else whole_number("size", size)
    scores: Mapping[str, float]
    if one_of("ranking", by, RANKINGS) == "frequency":
        scores = Counter(word for context in contexts for word in _words(context))
    else:
        scores = _associations(list(contexts), labels, by)
    best = sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:size]
    return {word: scores[word] for word in best}


def bag_of_words(
    context: Context, vocabulary: Collection[str] | None = None, *, values: str = "present"
) -> dict[str, Any]:
    """Which words of the vocabulary, or of all, are in the context. Case and punctuation stay.

    :param values: "present" gives `True` for the words that occur, "boolean" adds `False` for
        the rest of the vocabulary, and "count" gives how often they occur, as magnitudes.

    >>> words = "fishing big sound player fly rod pound double runs playing guitar band".split()
    >>> tokens = "guitar and bass player stand".split()
    >>> bag_of_words(tokens, words)
    {'contains(guitar)': True, 'contains(player)': True}
    >>> [int(value) for value in bag_of_words(tokens, words, values="boolean").values()]
    [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0]
    >>> bag_of_words(["fly", "a", "fly"], words, values="count")
    {'count(fly)': 2.0}
    """
    counts = Counter(_words(context))
    if isinstance(vocabulary, (str, int)):
        raise TypeError(f"expected a collection of words as vocabulary, got {brief(vocabulary)}")
    if one_of("kind of values", values, ("present", "boolean", "count")) == "boolean":
        if vocabulary is None:
            raise ValueError("values='boolean' needs a vocabulary, to know which words are absent")
        return {f"contains({word})": word in counts for word in vocabulary}
    words: Iterable[str] = counts
    if vocabulary is not None:
        known = vocabulary if isinstance(vocabulary, (Mapping, Set)) else set(vocabulary)
        words = filter(known.__contains__, counts)
    if values == "count":
        return {f"count({word})": float(counts[word]) for word in words}
    return {f"contains({word})": True for word in words}


def collocations(
    context: Context, position: int | None = None, *, window: int = 2, tags: bool = False
) -> dict[str, Any]:
    """The word, and with `tags` its POS tag, at `window` places on each side of the target.

    >>> collocations("guitar and bass player stand".split(), 2)
    {'word(-2)': 'guitar', 'word(-1)': 'and', 'word(+1)': 'player', 'word(+2)': 'stand'}
    >>> tagged = [("guitar", "NN"), ("and", "CC"), "bass", ("player", "NN"), ("stand", "VB")]
    >>> list(collocations(tagged, 2, tags=True).values())
    ['guitar', 'NN', 'and', 'CC', 'player', 'NN', 'stand', 'VB']
    """
    words, target = _words(context), _target(context, position)
    window = whole_number("window", window, most=MAX_WINDOW)
    layers = {"word": words, "tag": _tags(context)} if tags else {"word": words}
    return {
        f"{name}({offset:+})": _at(layer, target + offset)
        for offset in range(-window, window + 1)
        if offset
        for name, layer in layers.items()
    }


def combined(
    context: Context,
    position: int | None = None,
    *,
    vocabulary: Collection[str] | None = None,
    values: str = "present",
    window: int = 2,
    tags: bool = False,
) -> dict[str, Any]:
    """`bag_of_words` and `collocations` in one dict.

    >>> combined(["bass", "player"], 0, vocabulary=["player", "rod"], window=1)
    {'contains(player)': True, 'word(-1)': '<none>', 'word(+1)': 'player'}
    """
    bag = bag_of_words(context, vocabulary, values=values)
    return bag | collocations(context, position, window=window, tags=tags)


def rich(context: Context, position: int | None = None) -> dict[str, Any]:
    """The most accurate set: stems, neighbours, runs of words and tags, and the nearest heads.

    It is made for English with Penn Treebank tags, and needs no vocabulary.

    >>> found = rich([("Guitars", "NNS"), ("and", "CC"), ("bass", "NN")], 2)
    >>> found["words(-2,-1)"], found["left NN"], found["noun(guitar)"]
    ('guitars and', 'guitar', True)
    """
    words, tags = [word.lower() for word in _words(context)], _tags(context)
    stems, target = list(map(_stem, words)), _target(context, position)
    before, after = stems[max(target - 5, 0) : target], stems[target + 1 : target + 6]
    bags = {
        "stem": stems,
        "prefix": [word[:4] for word in words if len(word) >= 4],
        "content": [stem for stem, tag in zip(stems, tags) if tag.startswith(("NN", "VB", "JJ"))],
        "noun": [stem for stem, tag in zip(stems, tags) if tag.startswith("NN")],
        "near": before[-3:] + after[:3],
        "before": before,
        "after": after,
        "head": [],
    }
    found: dict[str, Any] = {}
    singles, pairs = [(-2,), (-1,), (0,), (1,), (2,)], [(-2, -1), (-1, 0), (-1, 1), (0, 1), (1, 2)]
    layers: list[tuple[str, list[str], Sequence[tuple[int, ...]]]] = [
        ("words", words, [*singles, *pairs]),
        ("stems", stems, [(-3,), *singles, (3,)]),
        ("tags", tags, [*singles, *pairs, (-3, -2, -1), (-1, 0, 1), (1, 2, 3)]),
        ("suffix", [word[-3:] for word in words], [(-1,), (1,), (2,)]),
    ]
    for name, layer, patterns in layers:
        for offsets in patterns:
            value = " ".join([_at(layer, target + offset) for offset in offsets])
            found[f"{name}({','.join(map(str, offsets))})"] = value
    sides = {"left": range(target - 1, -1, -1), "right": range(target + 1, len(words))}
    for side, places in sides.items():
        for kind in ("NN", "VB", "JJ", "IN"):
            nearest = next((stems[i] for i in places if tags[i].startswith(kind)), _NOTHING)
            found[f"{side} {kind}"] = nearest
        bags["head"] += [found[f"{side} NN"], found[f"{side} VB"]]
    return found | {f"{name}({item})": True for name, bag in bags.items() for item in bag}


def _tokens(context: Context) -> Sequence[Token]:
    if isinstance(context, SensevalInstance):
        return context.context
    if isinstance(context, str) or not hasattr(context, "__getitem__"):
        raise TypeError(f"expected a senseval instance or a list of tokens, got {brief(context)}")
    for index, token in enumerate(context):
        is_pair = isinstance(token, (tuple, list)) and len(token) == 2
        if not isinstance(token[0] if is_pair else token, str):
            raise TypeError(f"token {index}: expected a word or (word, tag), got {brief(token)}")
    return context


def _words(context: Context) -> list[str]:
    return [token if isinstance(token, str) else token[0] for token in _tokens(context)]


def _tags(context: Context) -> list[str]:
    tags = (None if isinstance(token, str) else token[1] for token in _tokens(context))
    return [tag or _NOTHING for tag in tags]


def _target(context: Context, position: int | None) -> int:
    if isinstance(context, SensevalInstance):
        context, position = context.context, context.position if position is None else position
        if position is None:
            raise ValueError(
                "these features need a target word in each example, and none is marked"
            )
    return whole_number("the target's position", position, most=len(context) - 1)


def _at(layer: list[str], place: int) -> str:
    return layer[place] if 0 <= place < len(layer) else _NOTHING


def _associations(
    contexts: list[Any], labels: Iterable[Hashable] | None, by: str
) -> dict[str, float]:
    """Each word's score, from its table of contexts by (present or absent, label)."""
    if labels is None and not all(isinstance(item, SensevalInstance) for item in contexts):
        raise ValueError(f"ranking by {by} needs labels, one for each list of tokens")
    labels = [item.senses[0] for item in contexts] if labels is None else list(labels)
    if len(labels) != len(contexts):
        raise ValueError(f"there are {len(labels)} labels for {len(contexts)} contexts")
    totals = Counter(labels)
    counts = Counter(
        (word, label) for item, label in zip(contexts, labels) for word in set(_words(item))
    )
    if not (words := list({word for word, _ in counts})):
        return {}
    present = np.array([[counts[word, label] for label in totals] for word in words])
    sizes = np.array(list(totals.values()))
    observed = np.stack([present, sizes - present], axis=1)
    expected = observed.sum(axis=2, keepdims=True) * sizes / len(labels)
    if by == "chi-square":
        terms: Array = (observed - expected) ** 2 / np.where(expected, expected, 1)
    else:
        terms = rel_entr(observed, expected) / (len(labels) * np.log(2))
    return dict(zip(words, terms.sum(axis=(1, 2)).round(10).tolist()))  # so that ties are exact
