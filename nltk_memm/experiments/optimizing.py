"""Our optimisers against NLTK's, on one model and one objective."""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import product
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np
from nltk.classify import maxent

from ..classify.classifier import MaxentClassifier
from ..linear import all_or_nothing
from ..progress import progress_bar
from .cells import Setting
from .checks import whole_number, whole_numbers
from .gender import labelled_names, name_examples
from .models import Examples
from .results import Results

STEPS = (1, 2, 4, 8, 16, 32, 64)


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
    trainers = _trainers(examples)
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


def _trainers(examples: Examples) -> dict[str, Callable[[int], Any]]:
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
