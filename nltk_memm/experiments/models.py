"""The classifiers that experiments compare.

Each reads a split's feature dicts once, and then answers for every selection of their names. That
is what makes a grid of sizes and windows quick.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from nltk.classify import NaiveBayesClassifier
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits
lazy from sklearn.feature_extraction import DictVectorizer
lazy from sklearn.linear_model import LogisticRegression

from ..classify.classifier import MaxentClassifier
from ..classify.featuresets import Featureset
from ..classify.labels import example_place, in_stable_order, number_labels
from ..classify.model import tie_order
from ..classify.options import parse_options
from ..classify.training import dataset_of, learn
from ..classify.vectorizer import Collector, FeatureIndex
from ..kernels import Array
from ..linear import as_rows
from .checks import some_of
from .outcomes import Outcome, Setting
from .splits import Split

Examples = Sequence[tuple[Featureset, Any]]
# The names of the features to use, of which any that a dict lacks is absent; or None, for the
# dicts as they are.
Selection = set[Hashable] | None


class Trial(NamedTuple):
    """What a model may see."""

    train: Sequence[Featureset]
    labels: Sequence[Any]
    test: Sequence[Featureset]
    selections: Sequence[Selection]


def choose_models(models: Iterable[str] | None) -> list[str]:
    """The models that were asked for, or else all that are installed."""
    installed = [name for name in _MODELS if name != "scikit-learn" or find_spec("sklearn")]
    chosen = installed if models is None else some_of("model", models, _MODELS)
    if not set(chosen) <= set(installed):
        raise LookupError("scikit-learn is not installed; run: pip install scikit-learn")
    return chosen


def measure(
    models: Iterable[str],
    examples: Examples,
    split: Split,
    selections: Sequence[tuple[Setting, Selection]] = (({}, None),),
) -> list[tuple[Setting, Outcome]]:
    """The outcome of each model with each selection, under the setting that names the two."""
    train, labels = zip(*(examples[number] for number in split.train))
    test, gold = zip(*(examples[number] for number in split.test))
    trial = Trial(train, labels, test, [names for _, names in selections])
    return [
        (setting | {"model": model}, Outcome(split.test, gold, given, split.test_ratio))
        for model in models
        for (setting, _), given in zip(selections, _MODELS[model](trial))
    ]


def _majority(trial: Trial) -> Iterator[list[Any]]:
    counts = Counter(trial.labels)
    answers = _best(np.tile(list(counts.values()), (len(trial.test), 1)), list(counts))
    for _ in trial.selections:
        yield answers


def _naive_bayes(trial: Trial) -> Iterator[list[Any]]:
    """NLTK's. It learns each name by itself, so one model serves all selections."""
    trained = NaiveBayesClassifier.train(zip(trial.train, trial.labels))
    model = MaxentClassifier.from_nltk(trained).dict_model
    for names in trial.selections:
        if names is None:
            scores = model.scores(trial.test, example_place)
        else:
            # NLTK learns an absent name as the value None. Start with all names absent, and
            # exchange that for the value of each name that is present.
            present = [{name: row[name] for name in row if name in names} for row in trial.test]
            scores = (
                model.scores([dict.fromkeys(names)], example_place)
                - model.scores(map(dict.fromkeys, present), example_place)
                + model.scores(present, example_place)
            )
        yield _best(scores, model.labels)


def _maxent(trial: Trial) -> Iterator[list[Any]]:
    """The model that `MaxentClassifier.train` gives by default."""
    features, rows = Collector(None, example_place).read(trial.train, 0, trial.labels)
    train = _to_scipy(rows, len(features))
    test = _to_scipy(FeatureIndex(features).encode(trial.test, example_place), len(features))
    labels = in_stable_order(trial.labels)
    targets = number_labels(trial.labels, labels, example_place)
    defaults = parse_options({}, others=())
    for columns in _columns([name for name, _ in features], trial.selections):
        chosen = [features[column] for column in columns]
        model, _ = learn(dataset_of(train[:, columns], targets, chosen), labels, defaults)
        yield _best(model.scores(test[:, columns]), labels)


def _scikit_learn(trial: Trial) -> Iterator[list[Any]]:
    """Its logistic regression, left to converge, on the matrix that `SklearnClassifier` makes."""
    labels = in_stable_order(trial.labels)
    targets = number_labels(trial.labels, labels, example_place)
    vectorizer = DictVectorizer(separator="\0")  # it calls a column name + separator + value
    train, test = vectorizer.fit_transform(trial.train), vectorizer.transform(trial.test)
    names = [str(column).partition("\0")[0] for column in vectorizer.feature_names_]
    for columns in _columns(names, trial.selections):
        if not len(columns) or len(labels) < 2:  # it refuses to fit an intercept alone
            yield next(_majority(trial))
            continue
        with threadpool_limits(1):  # more threads would slow it, and change its rounding
            model = LogisticRegression(max_iter=2000).fit(train[:, columns], targets)
        yield [labels[number] for number in model.predict(test[:, columns])]


def _to_scipy(encoded: Any, n_features: int) -> csr_matrix:
    rows = as_rows(encoded)
    parts = rows.explicit_values(), rows.columns, rows.starts.astype(int)
    return csr_matrix(parts, (rows.size, n_features)).sorted_indices()


def _columns(names: list[Any], selections: Iterable[Selection]) -> Iterator[Array]:
    """Which columns each selection has, given the name of every column."""
    for selection in selections:
        yield np.flatnonzero([selection is None or name in selection for name in names])


def _best(scores: Array, labels: list[Any]) -> list[Any]:
    """Each row's best label. As in NLTK the greatest wins a tie, here to within rounding."""
    order = tie_order(labels)
    is_best = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    return [labels[number] for number in order[is_best[:, order].argmax(axis=1)].tolist()]


_MODELS: dict[str, Callable[[Trial], Iterator[list[Any]]]] = {
    "majority": _majority,
    "naive-bayes": _naive_bayes,
    "maxent": _maxent,
    "scikit-learn": _scikit_learn,
}
