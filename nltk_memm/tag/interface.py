"""What NLTK expects of a tagger besides `tag`: evaluation, and serving as a backoff."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

from nltk.metrics import ConfusionMatrix, accuracy
from nltk.tag import TaggerI

from .columns import is_unlabelled
from .sentences import Tokens, split_tagged

_latest = threading.local()  # the sentence for which this thread last asked a backoff


class SentenceTagger(TaggerI):
    """A `TaggerI` that decides whole sentences. NLTK's own methods assume strings, and cache."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the tags' columns."""
        return ()

    def accuracy(self, gold: Iterable[Any]) -> float:
        """The share of tokens that get their tag in `gold`, a list of tagged sentences."""
        return accuracy(*self._compare(gold))

    def confusion(self, gold: Iterable[Any]) -> ConfusionMatrix:
        """Tags in `gold` against ours. Unless all are strings or all ints, it holds their reprs."""
        return _matrix(*self._compare(gold), kinds=(str, int))

    def evaluate_per_tag(
        self,
        gold: Iterable[Any],
        alpha: float = 0.5,
        truncate: int | None = None,
        sort_by_count: bool = False,
    ) -> str:
        """A table of each tag's precision, recall and F-measure."""
        matrix = _matrix(*self._compare(gold), kinds=(str,))
        return matrix.evaluate(alpha=alpha, truncate=truncate, sort_by_count=sort_by_count)

    def choose_tag(self, tokens: Tokens, index: int, history: Sequence[Hashable]) -> Hashable:
        """One token's tag, for `backoff=`. A pass over a sentence decodes it once."""
        tagger, last_index, last_history, tagged = getattr(_latest, "call", (None, 0, None, []))
        same_pass = tagger is self and index > last_index and len(tokens) == len(tagged)
        if same_pass and history is not last_history:
            same_pass = all(token is pair[0] for token, pair in zip(tokens, tagged))
        if not same_pass or tokens[index] is not tagged[index][0]:
            tagged = self.tag(tokens)
        _latest.call = self, index, history, tagged
        return tagged[index][1]

    tag_one = choose_tag

    @property
    def _taggers(self) -> list["SentenceTagger"]:
        return [self]

    def _compare(self, gold: Iterable[Any]) -> tuple[list[Hashable], list[Hashable]]:
        sentences, tags = split_tagged(gold)
        ours = [tag for tagged in self.tag_sents(sentences) for _, tag in tagged]
        theirs = list(chain.from_iterable(tags))
        if None not in self.classifier().labels():  # then it marks unlabelled tokens
            pairs = [pair for pair in zip(theirs, ours) if not is_unlabelled(pair[0], self.columns)]
            theirs, ours = [gold_tag for gold_tag, _ in pairs], [tag for _, tag in pairs]
        if len(self.columns) > 1:
            theirs = list(map(_filled_in, theirs, ours))
        if not theirs:
            raise ValueError("there are no tagged tokens to compare with")
        return theirs, ours


def _filled_in(gold_tag: Any, tag: Any) -> Hashable:
    """An unlabelled column is never wrong."""
    if not isinstance(gold_tag, tuple) or len(gold_tag) != len(tag):
        return gold_tag
    return tuple(ours if theirs is None else theirs for theirs, ours in zip(gold_tag, tag))


def _matrix(gold: list[Hashable], ours: list[Hashable], kinds: Iterable[type]) -> ConfusionMatrix:
    distinct = {*gold, *ours}
    if any(all(isinstance(tag, kind) for tag in distinct) for kind in kinds):
        return ConfusionMatrix(gold, ours)
    return ConfusionMatrix(list(map(repr, gold)), list(map(repr, ours)))
