"""Scoring tagged sentences against the right tags."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from ..classify.scores import (
    Confusion,
    Pairs,
    Scores,
    accuracy_of,
    confusions_of,
    confusions_table,
    scores_table,
)
from ..tables import Report, Table, as_markdown, quantity
from .columns import is_unlabelled
from .spans import Span, mark_spans, may_reach_back, may_reach_on, parse_tag, spans_of

TaggedSentence = Sequence[tuple[Any, Hashable]]

TRACE = "-NONE-"  # the Penn Treebank's tag for what is left unsaid


class EntityType(NamedTuple):
    """The scores of one type of entity, and how many of them the gold text has."""

    precision: float
    recall: float
    f1: float
    n_gold: int


class TagEvaluation(NamedTuple):
    """The shares that were tagged rightly. A share is None if there was nothing to count."""

    accuracy: float
    known: float | None  # of the words that were in the training text
    unknown: float | None
    sentences: float  # with every tag right
    without_traces: float | None  # of the tokens not tagged -NONE-, if any are
    entities: Scores | None  # if the tags are IOB; one is right if its type and both ends are
    confusions: list[Confusion]  # commonest first
    n_tokens: int
    n_unknown: int
    n_sentences: int
    entity_types: dict[str, EntityType]
    why_no_entities: str | None  # if some tags look like those of entities
    columns: dict[str, float | None]  # the accuracy of each, if there are several
    left_out: str | None = None  # which records or spans of characters could not be tagged

    def report(self, n_confusions: int = 10) -> Report:
        """Each score that applies, and the commonest confusions."""
        shares = [
            ("Accuracy", self.accuracy, f"of {quantity(self.n_tokens, 'token')}"),
            ("  without -NONE- traces", self.without_traces, ""),
            ("  on known words", self.known, f"of {self.n_tokens - self.n_unknown:,}"),
            ("  on unknown words", self.unknown, f"of {self.n_unknown:,}"),
            ("  on whole sentences", self.sentences, f"of {self.n_sentences:,}"),
        ]
        shares += [(f"  of {name}", share, "") for name, share in self.columns.items()]
        for name, share in zip(["precision", "recall", "F1"], self.entities or ()):
            shares.append((f"Entity {name}", share, ""))
        overall = [(name, f"{x:.2%}", count) for name, x, count in shares if x is not None]
        by_type = [(label, *scores) for label, scores in self.entity_types.items()]
        return [
            Table(overall, "<><"),
            f"There are no entity scores: {self.why_no_entities}." if self.why_no_entities else "",
            self.left_out or "",
            scores_table("Entities by type", by_type),
            confusions_table(self.confusions[:n_confusions], "tagged as"),
        ]

    def _repr_markdown_(self) -> str:
        return as_markdown(self.report())


def evaluate(
    gold_sents: Iterable[TaggedSentence],
    tagged_sents: Iterable[TaggedSentence],
    knows: Callable[[Any], bool],
    columns: Sequence[str] = (),
    entities: EntityCounts | None = None,
) -> TagEvaluation:
    """Compare two taggings, each read once. A gold tag of None is unlabelled, and is not counted.

    :param knows: tells the tokens of known words from the rest.
    :param columns: `tagger.columns`. With several, a tag is right if all its labelled parts are.
    :param entities: counts to add to, of the entities that the gold tags cannot spell.

    >>> gold = [[("Ada", "B-PER"), ("left", "O"), ("Rome", "B-LOC")]]
    >>> tagged = [[("Ada", "B-PER"), ("left", "O"), ("Rome", "O")]]
    >>> result = evaluate(gold, tagged, str.islower)
    >>> result.known, result.unknown, result.entities.recall
    (1.0, 0.5, 0.5)
    """
    pairs: Pairs = Counter()
    known: Counter[bool] = Counter()  # these three count by whether the tagging was right
    unknown: Counter[bool] = Counter()
    sentences: Counter[bool] = Counter()
    entities, has_columns = entities or EntityCounts(), len(columns) > 1
    for number, (gold, tagged) in enumerate(zip_longest(gold_sents, tagged_sents)):
        if gold is None or tagged is None or len(gold) != len(tagged):
            raise ValueError(f"the gold and the tagged text differ in length at sentence {number}")
        outcomes = []
        for (token, gold_tag), (_, tag) in zip(gold, tagged):
            if not is_unlabelled(gold_tag, columns):
                pairs[gold_tag, tag] += 1
                outcomes.append(gold_tag == tag or (has_columns and _parts_agree(gold_tag, tag)))
                (known if knows(token) else unknown)[outcomes[-1]] += 1
        if outcomes:
            sentences[all(outcomes)] += 1
            entities.add([tag for _, tag in gold], [tag for _, tag in tagged])
    if not pairs:
        raise ValueError("there are no tokens to evaluate")

    by_column = [_pairs_of_column(pairs, n) for n in range(len(columns))] if has_columns else []
    if has_columns:  # a pair of whole tuples would not show which part was confused
        pairs = sum(by_column, Counter())
    tagset = {gold_tag for gold_tag, _ in pairs}
    real = Counter({pair: times for pair, times in pairs.items() if pair[0] != TRACE})
    n_tokens = known.total() + unknown.total()
    obstacle = _obstacle_to_entities(tagset, entities)
    resembles_entities = not has_columns and any(map(_resembles_entity_tag, tagset))
    return TagEvaluation(
        accuracy=(known[True] + unknown[True]) / n_tokens,
        known=_share(known),
        unknown=_share(unknown),
        sentences=sentences[True] / sentences.total(),
        without_traces=_accuracy(real) if TRACE in tagset and not has_columns else None,
        entities=None if obstacle else entities.overall(),
        confusions=confusions_of(pairs),
        n_tokens=n_tokens,
        n_unknown=unknown.total(),
        n_sentences=sentences.total(),
        entity_types={} if obstacle else entities.by_type(),
        why_no_entities=obstacle if resembles_entities else None,
        columns=dict(zip(columns, map(_accuracy, by_column))),
    )


class EntityCounts:
    """By type, the entities in the gold text, those that were found, and those found rightly."""

    def __init__(self) -> None:
        self.gold, self.found, self.right = Counter[str](), Counter[str](), Counter[str]()

    def add(self, gold_tags: list[Hashable], tags: list[Hashable]) -> None:
        gold, found = (
            [span for span in spans_of(each) if _can_judge(span, gold_tags)]
            for each in (gold_tags, tags)
        )
        self.gold.update(span.label for span in gold)
        self.found.update(span.label for span in found)
        self.right.update(span.label for span in set(gold).intersection(found))

    def overall(self) -> Scores:
        return Scores.of(self.gold.total(), self.found.total(), self.right.total())

    def by_type(self) -> dict[str, EntityType]:
        return {
            label: EntityType(
                *Scores.of(self.gold[label], self.found[label], self.right[label]), self.gold[label]
            )
            for label in sorted(self.gold | self.found)
        }


def _can_judge(span: Span, gold_tags: list[Hashable]) -> bool:
    """Whether the gold tags cover it, and show that it is no part of something longer."""
    start, end, _ = span
    is_open = may_reach_back(gold_tags, start) or may_reach_on(gold_tags, end - 1)
    return not is_open and None not in gold_tags[start:end]


def _obstacle_to_entities(tagset: set[Hashable], entities: EntityCounts) -> str | None:
    if others := sorted(repr(tag) for tag in tagset if not parse_tag(tag)):
        return f"the tag {others[0]} does not say where an entity begins, as B-PER and I-PER do"
    if not (entities.gold or entities.found):
        return "the text has no entities, and none were found"
    if len(tagset) > 1 and not mark_spans(tagset):
        return "the tags are of no known scheme"
    return None


def _resembles_entity_tag(tag: Hashable) -> bool:
    parts = parse_tag(tag)
    return parts is not None and (
        parts.letter == "O" or (parts.letter in "BI" and tag != parts.letter)
    )


def _parts_agree(gold_tag: Any, tag: Any) -> bool:
    return all(gold is None or gold == given for gold, given in zip(gold_tag, tag, strict=True))


def _pairs_of_column(pairs: Pairs, column: int) -> Pairs:
    found: Pairs = Counter()
    for (gold_tag, tag), times in pairs.items():
        if gold_tag[column] is not None:
            found[gold_tag[column], tag[column]] += times
    return found


def _accuracy(pairs: Pairs) -> float | None:
    return accuracy_of(pairs) if pairs else None


def _share(outcomes: Counter[bool]) -> float | None:
    return outcomes[True] / outcomes.total() if outcomes.total() else None
