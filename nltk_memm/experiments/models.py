"""The classifiers that experiments compare."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from operator import eq
from typing import Any

from nltk.classify import NaiveBayesClassifier, SklearnClassifier

from ..classify.classifier import MaxentClassifier
from ..classify.featuresets import Featureset
from .checks import some_of

Examples = Sequence[tuple[Featureset, Any]]


def choose_models(models: Iterable[str] | None) -> list[str]:
    """The models that were asked for, or else all that are installed."""
    installed = [name for name in _MODELS if name != "scikit-learn" or find_spec("sklearn")]
    chosen = installed if models is None else some_of("model", models, _MODELS)
    if not set(chosen) <= set(installed):
        raise LookupError("scikit-learn is not installed; run: pip install scikit-learn")
    return chosen


def accuracies(train: Examples, test: Examples, models: Iterable[str]) -> dict[str, float]:
    """Train each model on feature dicts, as a user would, and score it."""
    featuresets, gold = zip(*test)
    return {
        name: sum(map(eq, _MODELS[name](train, featuresets), gold)) / len(test) for name in models
    }


def commonest(labels: Iterable[Any]) -> Any:
    """As everywhere in NLTK, a tie goes to the greatest label."""
    return max((count, label) for label, count in Counter(labels).items())[1]


@contextmanager
def logistic_regression() -> Iterator[Any]:
    """scikit-learn's, left to converge. More threads would slow it, and change its rounding."""
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    with threadpool_limits(1):
        yield LogisticRegression(max_iter=2000)


def _majority(train: Examples, featuresets: Sequence[Featureset]) -> list[Any]:
    return [commonest(label for _, label in train)] * len(featuresets)


def _naive_bayes(train: Examples, featuresets: Sequence[Featureset]) -> list[Any]:
    return NaiveBayesClassifier.train(train).classify_many(featuresets)


def _maxent(train: Examples, featuresets: Sequence[Featureset]) -> list[Any]:
    return MaxentClassifier.train(train, trace=0).classify_many(featuresets)


def _scikit_learn(train: Examples, featuresets: Sequence[Featureset]) -> list[Any]:
    if not any(featureset for featureset, _ in train) or len({label for _, label in train}) < 2:
        return _majority(train, featuresets)  # it refuses to fit an intercept alone
    with logistic_regression() as estimator:
        return SklearnClassifier(estimator).train(train).classify_many(featuresets)


_MODELS: dict[str, Callable[[Examples, Sequence[Featureset]], list[Any]]] = {
    "majority": _majority,
    "naive-bayes": _naive_bayes,
    "maxent": _maxent,
    "scikit-learn": _scikit_learn,
}
