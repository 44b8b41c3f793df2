"""Experiments besides word senses: the gender of names, taggers, and optimisers."""

import io
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import chain, compress, product
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np
from nltk.classify import maxent
from nltk.classify.util import names_demo_features
from nltk.probability import WittenBellProbDist
from nltk.tag import HiddenMarkovModelTrainer, untag

from ..classify.classifier import MaxentClassifier
from ..corpus import corpora, read_tagged
from ..linear import all_or_nothing
from ..progress import progress_bar
from ..storage import FilePath
from ..tag.evaluation import TRACE, TaggedSentence
from ..tag.sentences import split_tagged
from ..tag.tagger import MEMMTagger
from .checks import whole_number, whole_numbers
from .models import Examples, choose_models, measure
from .outcomes import Cell, Outcome, Setting, run_cells
from .results import Results
from .splits import Split, Splits, choose_splits

Text = list[TaggedSentence]

EXAMPLES = (100, 200, 500, 1000, 2000, 5000, 10_000)
STEPS = (1, 2, 4, 8, 16, 32, 64)
_MOST_ARCS = 50**3  # for each token: exact search is affordable up to order 2 on the Penn tags
_WIDE_BEAM = 32  # hypotheses, which stand in for it beyond that


def names(
    *,
    examples: Iterable[int] = EXAMPLES,
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy with NLTK's `names_demo_features`, by the number of training `examples`.

    A number beyond the training part stands for all of it. The other arguments are as in `bow`.
    """
    splits = choose_splits(splits, folds, test_size, seed)
    counts, models = whole_numbers("number of examples", examples, least=1), choose_models(models)
    labelled = labelled_names()
    parts = splits.of(len(labelled))
    most = min(len(split.train) for split in parts)
    counts = sorted({min(count, most) for count in counts})
    cells = [Cell({}, partial(_measure_names, labelled, split, counts, models)) for split in parts]
    scores = run_cells(cells, len(cells), jobs)
    return Results(f"Gender of names: {splits}", ("examples", "model"), scores, "curves")


def labelled_names() -> list[tuple[str, str]]:
    corpus = corpora.load("names")
    return [(name, label) for label in ("female", "male") for name in corpus.words(f"{label}.txt")]


def name_examples(labelled: Iterable[tuple[str, str]]) -> Examples:
    return [(names_demo_features(name), label) for name, label in labelled]


def _measure_names(
    labelled: list[tuple[str, str]], split: Split, counts: list[int], models: list[str]
) -> list[tuple[Setting, Outcome]]:
    examples, outcomes = name_examples(labelled), []
    for count in counts:
        part = Split(split.train[:count], split.test)
        outcomes += measure(models, examples, part, [({"examples": count}, None)])
    return outcomes


def taggers(
    *,
    data: Iterable[TaggedSentence] | FilePath | None = None,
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
        Cell({"tagger": name}, partial(_measure_tagger, trainer, text, split))
        for split in splits.of(len(text))
        for name, trainer in _TAGGERS.items()
    ]
    outcomes = run_cells(cells, len(cells), jobs)
    return Results(f"Tagging {len(text)} {kind}: {splits}", ("words", "tagger"), outcomes)


def _measure_tagger(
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


_TAGGERS: dict[str, Callable[[Text], Any]] = {
    "HMM": _hmm,
    "greedy MaxEnt": partial(_memm, order=1, beam=1),
    "MEMM order 1": partial(_memm, order=1, beam=None),
    "MEMM order 2": partial(_memm, order=2, beam=None),
}


def optimizers(*, examples: int = 500, steps: Iterable[int] = STEPS, seed: int = 0) -> Results:
    """The objective and the time after so many `steps` of L-BFGS, CG, AdaGrad, GIS and IIS.

    All fit NLTK's encoding of some `examples` of the names corpus, with no prior. The objective is
    the mean negative log-likelihood, in nats. Each point is a whole call of the trainer, timed
    while nothing else of the experiment runs.
    """
    if maxent.MaxentClassifier is MaxentClassifier:
        raise ValueError("this experiment needs NLTK's own trainers: call unpatch_nltk() first")
    steps, labelled = whole_numbers("number of steps", steps, least=1), labelled_names()
    count = whole_number("examples", examples, 2, len(labelled))
    order = np.random.default_rng(whole_number("the seed", seed)).permutation(len(labelled))
    scores = _race(name_examples(labelled[i] for i in order[:count]), steps)
    title = f"Optimisers on {count} names, seed {seed}"
    return Results(title, ("measure", "steps", "optimizer"), scores, "descent")


def _race(examples: Examples, steps: list[int]) -> Iterator[tuple[Setting, float]]:
    trainers = _optimizers(examples)
    for train in trainers.values():
        _timed(partial(train, 1))  # loading the kernels is no part of the race
    runs = list(product(steps, trainers))
    for count, name in progress_bar(runs, unit="runs"):
        model, seconds = _timed(partial(trainers[name], count))
        bits = fmean(-model.prob_classify(features).logprob(label) for features, label in examples)
        setting = {"steps": count, "optimizer": name}
        yield {"measure": "objective", **setting}, bits * math.log(2)
        yield {"measure": "seconds", **setting}, seconds


def _timed(train: Callable[[], Any]) -> tuple[Any, float]:
    """A short call is repeated, and its best time taken."""
    times: list[float] = []
    while sum(times) < 0.1:
        start = perf_counter()
        model = train()
        times.append(perf_counter() - start)
    return model, min(times)


def _optimizers(examples: Examples) -> dict[str, Callable[[int], Any]]:
    binary = maxent.BinaryMaxentFeatureEncoding.train(examples, alwayson_features=True)
    # GIS needs a correction feature that sometimes fires. It adds nothing that the model can say.
    most = max(len(binary.encode(features, label)) for features, label in examples)
    corrected = maxent.GISEncoding.train(examples, alwayson_features=True, C=most + 1)

    def ours(algorithm: str, steps: int) -> Any:
        options: Any = {"gaussian_prior_sigma": math.inf, "tolerance": 0, "max_iter": steps}
        with all_or_nothing():
            return MaxentClassifier.train(examples, algorithm, 0, binary, **options)

    def theirs(algorithm: str, encoding: Any, steps: int) -> Any:
        limit = steps + 1  # NLTK takes one step fewer than max_iter
        with redirect_stdout(io.StringIO()) as printed:
            model = maxent.MaxentClassifier.train(examples, algorithm, 0, encoding, max_iter=limit)
        if "keyboard interrupt" in printed.getvalue():  # its only sign of having caught Ctrl-C
            raise KeyboardInterrupt
        return model

    return {
        "L-BFGS": partial(ours, "lbfgs"),
        "CG": partial(ours, "cg"),
        "AdaGrad": partial(ours, "adagrad"),
        "NLTK GIS": partial(theirs, "GIS", corrected),
        "NLTK IIS": partial(theirs, "IIS", binary),
    }
