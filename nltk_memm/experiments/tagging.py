"""The HMM against the MEMM, on NLTK's sample of the Penn Treebank."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nltk.probability import WittenBellProbDist
from nltk.tag import HiddenMarkovModelTrainer, untag

from ..corpus import corpora
from ..tag.evaluation import TaggedSentence, evaluate
from ..tag.tagger import MEMMTagger
from .cells import Cell, run_cells
from .checks import whole_number
from .results import Results
from .splits import DEFAULT_SPLITS, Split, Splits

Text = list[TaggedSentence]


def taggers(
    *, sentences: int | None = None, splits: Splits = DEFAULT_SPLITS, jobs: int | None = None
) -> Results:
    """Accuracy of NLTK's HMM, greedy MaxEnt, and the MEMM of order 1 and 2 with exact Viterbi.

    :param sentences: use only so many from the start of treebank. `splits` counts sentences too.
    """
    limit = sentences if sentences is None else whole_number("sentences", sentences, least=2)
    text = list(corpora.load("treebank").tagged_sents())[:limit]
    cells = [
        Cell({"tagger": name}, partial(_measure, trainer, text, split))
        for split in splits.of(len(text))
        for name, trainer in _TRAINERS.items()
    ]
    scores = run_cells(cells, len(cells), "words", jobs)
    return Results(f"Tagging {len(text)} treebank sentences: {splits}", ("words", "tagger"), scores)


def _measure(trainer: Callable[[Text], Any], text: Text, split: Split) -> dict[str, float]:
    train, test = ([text[i] for i in part] for part in split)
    words = {word for sentence in train for word, _ in sentence}
    result = evaluate(test, trainer(train).tag_sents(map(untag, test)), words.__contains__)
    shares = {
        "all": result.accuracy,
        "without traces": result.without_traces or result.accuracy,
        "known": result.known,
        "unknown": result.unknown,
    }
    return {name: share for name, share in shares.items() if share is not None}


def _hmm(train: Text) -> Any:
    """Witten-Bell smoothing sends unknown words to open classes, so it beats NLTK's usual 0.1."""
    return HiddenMarkovModelTrainer().train_supervised(
        train, lambda counts, bins: WittenBellProbDist(counts, bins + 1)
    )


_TRAINERS: dict[str, Callable[[Text], Any]] = {
    "HMM": _hmm,
    "greedy MaxEnt": partial(MEMMTagger.train, order=1, beam=1, trace=0),
    "MEMM order 1": partial(MEMMTagger.train, order=1, beam=None, trace=0),
    "MEMM order 2": partial(MEMMTagger.train, order=2, beam=None, trace=0),
}
