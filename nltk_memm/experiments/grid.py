"""Every vocabulary size and window from one reading of the features: a cell is a set of columns.

The models are those that `models.accuracies` trains on the dicts of `features.combined`. Naive
Bayes hears of absent words as `False`; to the others an absent word is a zero.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from nltk.corpus.reader.senseval import SensevalInstance
from scipy.sparse import csr_matrix

from ..classify.collect import Collector
from ..classify.labels import example_place
from ..compiled import Array
from ..linear import fit
from . import features
from .cells import Cell
from .models import commonest, logistic_regression
from .splits import Split


class _Problem(NamedTuple):
    """Matrices of ones. Their columns are the collocations, then the words from the best down."""

    train: csr_matrix  # no column is empty
    targets: Array  # every label occurs
    test: csr_matrix
    gold: Array  # -1 for a label that training lacks
    places: Array  # for each collocation, the number of its name


def grid_cells(
    instances: Sequence[SensevalInstance],
    splits: Sequence[Split],
    sizes: Sequence[int],
    windows: Sequence[int],
    tags: bool,
    by: str,
    models: Sequence[str],
) -> Iterator[Cell]:
    """A cell for each split, size and window, which measures the accuracy of each model."""
    featuresets = (features.combined(item, window=max(windows), tags=tags) for item in instances)
    found, (rows, _, _) = Collector(None, example_place).read(featuresets, cutoff=0)
    matrix = csr_matrix((rows.explicit_values(), rows.columns, rows.starts))
    senses = np.array([item.senses[0] for item in instances])
    columns_of: dict[object, list[int]] = {}
    for column, (name, _) in enumerate(found):
        columns_of.setdefault(name, []).append(column)
    for split in splits:
        train, test = matrix[split.train], matrix[split.test]
        seen = np.bincount(train.indices, minlength=len(found)) > 0
        labels, targets = np.unique(senses[split.train], return_inverse=True)
        numbers = {label: number for number, label in enumerate(labels)}
        gold = np.array([numbers.get(sense, -1) for sense in senses[split.test]])
        words = features.vocabulary([instances[i] for i in split.train], max(sizes), by=by)
        bag = [columns_of[name][0] for name in features.bag_of_words(list(words))]
        for window in windows:
            names = features.collocations(instances[0], window=window, tags=tags)
            groups = [list(filter(seen.__getitem__, columns_of[name])) for name in names]
            places = np.repeat(np.arange(len(groups)), list(map(len, groups)))
            columns = np.fromiter(chain(*groups, bag), np.intp)
            problem = _Problem(train[:, columns], targets, test[:, columns], gold, places)
            for size in sizes:
                yield Cell({"size": size, "window": window}, partial(_try, problem, size, models))


def _try(problem: _Problem, size: int, models: Sequence[str]) -> dict[str, float]:
    end = len(problem.places) + size
    problem = problem._replace(train=problem.train[:, :end], test=problem.test[:, :end])
    return {name: np.mean(_MODELS[name](problem) == problem.gold) for name in models}


def _majority(problem: _Problem) -> Array:
    return np.full(problem.test.shape[0], commonest(problem.targets.tolist()))


def _naive_bayes(problem: _Problem) -> Array:
    """NLTK's estimate: P(value | label) = (count + 1/2) / (total + values of that name / 2)."""
    train, targets, test, _, places = problem
    totals = np.bincount(targets)
    counts = train.T @ np.eye(len(totals))[targets]
    bag = counts[len(places) :]
    n_values = np.append(np.bincount(places), 1 + (bag.sum(axis=1) < len(targets)))
    # Start from an example of absent words and unseen collocations, then add what it does have.
    others = np.vstack([np.zeros((len(places), len(totals))), totals - bag])
    base = np.log(totals + 0.5) + np.log(2 * others + 1).sum(axis=0)
    base -= np.log(totals + n_values[:, np.newaxis] / 2).sum(axis=0)
    return _best(base + test @ np.log((counts + 0.5) / (others + 0.5)))


def _maxent(problem: _Problem) -> Array:
    train, targets, test, *_ = problem
    return _best(fit(train, targets)[0].scores(test))


def _scikit_learn(problem: _Problem) -> Array:
    if not (problem.train.nnz and problem.targets.any()):
        return _majority(problem)
    with logistic_regression() as estimator:
        return estimator.fit(problem.train, problem.targets).predict(problem.test)


def _best(scores: Array) -> Array:
    """The last label that has the highest score, to within rounding."""
    is_best = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    return scores.shape[1] - 1 - is_best[:, ::-1].argmax(axis=1)


_MODELS: dict[str, Callable[[_Problem], Array]] = {
    "majority": _majority,
    "naive-bayes": _naive_bayes,
    "maxent": _maxent,
    "scikit-learn": _scikit_learn,
}
