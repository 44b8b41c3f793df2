"""Scoring tagged sentences against the right tags."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

TaggedSentence = Sequence[tuple[Any, Hashable]]

_TRACE = "-NONE-"
_ENTITY_TAG = re.compile(r"([BIELSU])(?:-(.+))?|O")  # IOB, with the additions of IOBES and BILOU


class Confusion(NamedTuple):
    """How many times one tag was given in place of another."""

    gold: Hashable
    given: Hashable
    times: int


class Entities(NamedTuple):
    """Scores of whole entities or chunks: one is right if its type and both ends are."""

    precision: float
    recall: float
    f1: float


class Evaluation(NamedTuple):
    """The shares that were tagged rightly. A share is None if there was nothing to count."""

    accuracy: float
    known: float | None  # of the words that were in the training text
    unknown: float | None
    sentences: float  # with every tag right
    without_traces: float | None  # of the tokens not tagged -NONE-, if any are
    entities: Entities | None  # if the tags are IOB
    confusions: list[Confusion]  # commonest first
    n_tokens: int
    n_unknown: int
    n_sentences: int


def evaluate(
    gold_sents: Iterable[TaggedSentence],
    tagged_sents: Iterable[TaggedSentence],
    knows: Callable[[Any], bool],
) -> Evaluation:
    """Compare two taggings, each read once. `knows(token)` tells known words from unknown.

    >>> gold = [[("Ada", "B-PER"), ("left", "O"), ("Rome", "B-LOC")]]
    >>> tagged = [[("Ada", "B-PER"), ("left", "O"), ("Rome", "O")]]
    >>> result = evaluate(gold, tagged, str.islower)
    >>> result.known, result.unknown, result.entities.recall
    (1.0, 0.5, 0.5)
    """
    pairs: Counter[tuple[Hashable, Hashable]] = Counter()
    known: Counter[bool] = Counter()  # these three count by whether the tagging was right
    unknown: Counter[bool] = Counter()
    sentences: Counter[bool] = Counter()
    n_gold = n_found = n_right = 0
    for number, (gold, tagged) in enumerate(zip_longest(gold_sents, tagged_sents)):
        if gold is None or tagged is None or len(gold) != len(tagged):
            raise ValueError(f"the gold and the tagged text differ in length at sentence {number}")
        if not gold:
            continue
        gold_tags, tags = [tag for _, tag in gold], [tag for _, tag in tagged]
        pairs.update(zip(gold_tags, tags))
        sentences[gold_tags == tags] += 1
        for (token, gold_tag), tag in zip(gold, tags):
            (known if knows(token) else unknown)[gold_tag == tag] += 1
        wanted, found = spans_of(gold_tags), spans_of(tags)
        n_gold += len(wanted)
        n_found += len(found)
        n_right += len(wanted & found)
    if not pairs:
        raise ValueError("there are no tokens to evaluate")

    tagset = {gold_tag for gold_tag, _ in pairs}
    real = Counter[bool]()
    for (gold_tag, tag), times in pairs.items():
        real[gold_tag == tag] += times * (gold_tag != _TRACE)
    entities = None
    if (n_gold or n_found) and all(map(_entity_parts, tagset)):
        precision, recall = n_right / max(n_found, 1), n_right / max(n_gold, 1)
        entities = Entities(precision, recall, 2 * n_right / (n_gold + n_found))
    return Evaluation(
        accuracy=(known[True] + unknown[True]) / pairs.total(),
        known=_share(known),
        unknown=_share(unknown),
        sentences=sentences[True] / sentences.total(),
        without_traces=_share(real) if _TRACE in tagset else None,
        entities=entities,
        confusions=[Confusion(a, b, times) for (a, b), times in pairs.most_common() if a != b],
        n_tokens=pairs.total(),
        n_unknown=unknown.total(),
        n_sentences=sentences.total(),
    )


def _share(outcomes: Counter[bool]) -> float | None:
    return outcomes[True] / outcomes.total() if outcomes.total() else None


def _entity_parts(tag: Hashable) -> tuple[str | None, ...]:
    """A tag's position letter and type, or nothing if it is no entity tag."""
    match = _ENTITY_TAG.fullmatch(tag) if isinstance(tag, str) else None
    return match.groups() if match else ()


def spans_of(tags: Sequence[Hashable]) -> set[tuple[int, int, str | None]]:
    """(first, last, type) of each entity. As in conlleval, a stray I- tag begins one."""
    spans: list[tuple[int, int, str | None]] = []
    is_open = False
    for index, tag in enumerate(tags):
        position, kind = _entity_parts(tag) or (None, None)
        if is_open and position in ("I", "E", "L") and kind == spans[-1][2]:
            spans[-1] = (spans[-1][0], index, kind)
        elif position:
            spans.append((index, index, kind))
        is_open = position in ("B", "I")
    return set(spans)
