"""The classifier against scikit-learn, LIBLINEAR and NLTK."""

import warnings
from collections import deque
from functools import cache, partial
from statistics import mean

import nltk
import numpy as np
import workloads
from harness import Side, compare, race, report
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from nltk_memm import MaxentClassifier
from nltk_memm.classify.vectorizer import Collector
from nltk_memm.linear import Dataset, Penalty, Solver, fit

warnings.simplefilter("ignore", ConvergenceWarning)


def train_ours(examples, **options):
    return MaxentClassifier.train(examples, trace=0, **options)


class _Logistic(LogisticRegression):
    def fit(self, matrix, targets):
        return super().fit(_with_int32_indices(matrix), targets)


def _with_int32_indices(matrix):  # LIBLINEAR takes no others
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def train_sklearn(examples, solver):
    return nltk.SklearnClassifier(_Logistic(solver=solver)).train(examples)


def _accuracy(test, classifier):
    return 100 * nltk.classify.accuracy(classifier, test)


def training(name, splits):
    """Against the fastest of scikit-learn's solvers, with accuracy over several splits."""
    train, test = workloads.classification(name)
    solvers = ["lbfgs", "newton-cg"] + ["liblinear"] * (len({label for _, label in train}) == 2)
    judge = partial(_accuracy, test)
    sides = (Side(partial(train_sklearn, train, solver), judge) for solver in solvers)
    ours, *theirs = race(Side(partial(train_ours, train), judge), *sides)
    peers = dict(zip(solvers, theirs))
    fastest = min(peers, key=lambda solver: peers[solver].seconds)
    report("train", ours, f"scikit-learn {fastest}", peers[fastest])
    if splits > 1:
        ours_and_theirs = train_ours, partial(train_sklearn, solver=fastest)
        others = [workloads.classification(name, seed) for seed in range(1, splits)]
        means = [
            mean([first.score, *(_accuracy(test, trainer(train)) for train, test in others)])
            for first, trainer in zip((ours, peers[fastest]), ours_and_theirs)
        ]
        print(f"  accuracy over {splits} splits: {means[0]:.2f} against {means[1]:.2f}")


def solving(name):
    """The solvers alone, on encoded rows with two labels: ours must reach LIBLINEAR's objective."""
    train, _ = workloads.classification(name)
    labels = sorted({label for _, label in train})
    if len(labels) != 2:
        return
    features, (rows, _, _) = Collector(None, str).read((featureset for featureset, _ in train), 0)
    targets = np.array([labels.index(label) for _, label in train], np.uint32)
    matrix = _with_int32_indices(csr_matrix((rows.explicit_values(), rows.columns, rows.starts)))

    def objective(weights):
        margins = (2.0 * targets - 1) * (matrix @ weights)
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2

    def ours(steps):
        penalty, solver = Penalty(0.5**0.5), Solver(max_iter=steps, tolerance=0)
        examples = Dataset.of(rows, targets, n_features=len(features), bias=False)
        weights = fit(examples, penalty, solver)[0].weights
        return (weights[1::2] - weights[::2]) * np.log(2)

    def theirs():
        return (
            LogisticRegression(solver="liblinear", fit_intercept=False)
            .fit(matrix, targets)
            .coef_[0]
        )

    target = objective(theirs())
    steps = next(steps for steps in range(1000) if objective(ours(steps)) <= target)
    compare("solve", Side(partial(ours, steps), objective), {"LIBLINEAR": Side(theirs, objective)})


def classifying(name):
    train, test = workloads.classification(name)
    featuresets = [featureset for featureset, _ in test]
    ours = cache(lambda: [train_ours(train)])
    # Speed does not depend on how far a model converged.
    sklearn = cache(lambda: [nltk.SklearnClassifier(_Logistic(max_iter=3)).train(train)])
    row = partial(compare, per=len(featuresets))
    for method in ("classify_many", "prob_classify_many"):

        def many(classifier, method=method):
            return getattr(classifier, method)(featuresets)

        row(method, Side(many, None, ours), {"SklearnClassifier": Side(many, None, sklearn)})

    @cache
    def nltk_model():
        encoding = nltk.BinaryMaxentFeatureEncoding.train(train)
        return [nltk.MaxentClassifier(encoding, np.random.default_rng(0).random(encoding.length()))]

    for method in ("classify", "prob_classify"):

        def each(classifier, method=method):
            return list(map(getattr(classifier, method), featuresets))

        row(method, Side(each, None, ours), {"NLTK": Side(each, None, nltk_model)})

    known = {feature: True for featureset, _ in train for feature in featureset.items()}
    floor = Side(lambda: [deque(map(known.get, f.items()), 0) for f in featuresets])
    many = Side(lambda classifier: classifier.classify_many(featuresets), None, ours)
    row("classify_many", many, {"floor: one lookup for each feature": floor})
