"""The HMM against the MEMM, on NLTK's sample of the Penn Treebank or on any tagged text."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np
from nltk.probability import WittenBellProbDist
from nltk.tag import HiddenMarkovModelTrainer, untag

from ..corpus import corpora, read_tagged
from ..storage import FilePath
from ..tag.evaluation import TRACE
from ..tag.sentences import split_tagged
from ..tag.tagger import MEMMTagger
from .cells import Cell, Setting, run_cells
from .checks import whole_number
from .outcomes import Outcome
from .results import Results
from .splits import Split, Splits, choose_splits

Sentence = Sequence[tuple[Any, Any]]
Text = list[Sentence]

_MOST_ARCS = 50**3  # for each token: exact search is affordable up to order 2 on the Penn tags
_WIDE_BEAM = 32  # hypotheses, which stand in for it beyond that


def taggers(
    *,
    data: Iterable[Sentence] | FilePath | None = None,
    sentences: int | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy of NLTK's HMM, greedy MaxEnt, and the MEMM of order 1 and 2.

    The MEMMs decode by exact Viterbi, or by a wide beam if there are too many tags for that.

    :param data: in place of treebank, sentences of (word, tag) pairs, or a file of them.
    :param sentences: use only so many from the start. `splits` counts sentences too.
    """
    splits = choose_splits(splits, folds, test_size, seed)
    limit = sentences if sentences is None else whole_number("sentences", sentences, least=2)
    kind = "treebank sentences" if data is None else "sentences"
    if data is None:
        data = corpora.load("treebank").tagged_sents()
    elif isinstance(data, (str, os.PathLike)):
        data = read_tagged(data)
    tokens, tags = split_tagged(data)
    text: Text = [list(zip(words, its_tags)) for words, its_tags in zip(tokens, tags) if words]
    text = text[:limit]
    cells = [
        Cell({"tagger": name}, partial(_measure, trainer, text, split))
        for split in splits.of(len(text))
        for name, trainer in _TRAINERS.items()
    ]
    outcomes = run_cells(cells, len(cells), jobs)
    return Results(f"Tagging {len(text)} {kind}: {splits}", ("words", "tagger"), outcomes)


def _measure(
    trainer: Callable[[Text], Any], text: Text, split: Split
) -> list[tuple[Setting, Outcome]]:
    train, test = ([text[i] for i in part] for part in split)
    words, gold = zip(*chain(*test))
    given = [tag for _, tag in chain(*trainer(train).tag_sents(list(map(untag, test))))]
    starts = np.cumsum([0, *map(len, text)])
    numbers = np.concatenate([np.arange(starts[i], starts[i + 1]) for i in split.test])
    seen = {word for word, _ in chain(*train)}
    is_known = np.array([word in seen for word in words])
    is_labelled = np.array([tag is not None for tag in gold])
    groups = {"all": is_labelled}
    if any(tag == TRACE for _, tag in chain(*text)):
        groups["without traces"] = is_labelled & [tag != TRACE for tag in gold]
    groups |= {"known": is_labelled & is_known, "unknown": is_labelled & ~is_known}
    outcomes = []
    for name, mask in groups.items():
        if mask.any():
            tags = list(compress(gold, mask)), list(compress(given, mask))
            outcomes.append(({"words": name}, Outcome(numbers[mask], *tags, split.test_ratio)))
    return outcomes


def _memm(train: Text, order: int, beam: int | None) -> MEMMTagger:
    n_arcs = len({tag for _, tag in chain(*train)}) ** (order + 1)
    if beam is None and n_arcs > _MOST_ARCS:
        beam = _WIDE_BEAM
    return MEMMTagger.train(train, order=order, beam=beam, trace=0)


def _hmm(train: Text) -> Any:
    """Witten-Bell smoothing sends unknown words to open classes, so it beats NLTK's usual 0.1."""
    labelled = [[pair for pair in sentence if pair[1] is not None] for sentence in train]
    return HiddenMarkovModelTrainer().train_supervised(
        labelled, lambda counts, bins: WittenBellProbDist(counts, bins + 1)
    )


_TRAINERS: dict[str, Callable[[Text], Any]] = {
    "HMM": _hmm,
    "greedy MaxEnt": partial(_memm, order=1, beam=1),
    "MEMM order 1": partial(_memm, order=1, beam=None),
    "MEMM order 2": partial(_memm, order=2, beam=None),
}
