"""`MaxentEstimator`: the classifier with scikit-learn's interface."""

import hashlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, repeat
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import log_softmax, softmax

from .classify.classifier import MaxentClassifier
from .classify.featuresets import Feature, Featureset, Magnitude
from .classify.labels import Outputs, example_place
from .classify.model import DictModel
from .classify.options import parse_options
from .classify.singletons import learn_sparse
from .classify.text import TextClassifier
from .classify.training import learn
from .classify.vectorizer import FeatureIndex
from .kernels import Array
from .linear import Dataset, all_or_nothing, as_rows
from .linear.softmax import LN2

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import check_array, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    advice = "run: pip install --upgrade scikit-learn"
    raise ImportError(f"MaxentEstimator needs scikit-learn 1.10 or later; {advice}") from error

_VECTOR = ("numbers",)  # the name of the feature that holds a table's complete numeric columns
_MOST_COPIES = 25  # of a row: enough for each fold of the search to have some
_LARGEST_TABLE = 30_000_000  # weights: up to here, a given sigma means all that scikit-learn has
_SAMPLE = 1000  # rows: enough for a median
_NUMBERS = {"dtype": [np.float64, np.float32], "accept_sparse": "csr"}


class MaxentEstimator(ClassifierMixin, BaseEstimator):
    """Logistic regression on texts, feature dicts, sparse matrices, arrays or data frames.

    The parameters are those of `MaxentClassifier.train`. Once fitted, it has `classes_`, the
    `classifier_` itself and, if every column is numeric, `coef_` and `intercept_`.

    >>> estimator = MaxentEstimator().fit([{"last": "a"}, {"last": "k"}], ["female", "male"])
    >>> estimator.predict([{"last": "k"}]).tolist()
    ['male']
    """

    def __init__(
        self,
        gaussian_prior_sigma: float | str | None = None,
        *,
        l1: float = 0.0,
        class_weight: Mapping[Any, float] | str | None = None,
        algorithm: str = "lbfgs",
        max_iter: int | None = None,
        tolerance: float | None = None,
        numeric: Any = None,
    ) -> None:
        self.gaussian_prior_sigma, self.l1 = gaussian_prior_sigma, l1
        self.class_weight, self.algorithm = class_weight, algorithm
        self.max_iter, self.tolerance, self.numeric = max_iter, tolerance, numeric

    @all_or_nothing()  # a search must not go on to score half a model
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> MaxentEstimator:
        """Learn the labels `y` of the examples `X`."""
        X = self._checked(X, reset=True)
        y, weights = _checked_labels(X, y, sample_weight)
        self.classes_, targets = np.unique(y, return_inverse=True)
        labels = self.classes_.tolist()
        if _is_matrix(X) and self.gaussian_prior_sigma in (None, "auto"):
            X, targets, weights = _in_standard_form(X, targets, weights)
        options = self.get_params() | {"labels": labels, "example_weights": weights, "trace": 0}
        options["class_weights"] = _class_weights(options.pop("class_weight"), labels)
        self._table = None if issparse(X) or isinstance(X, list) else _Table.of(X)
        self.classifier_: Any = _train(X, targets, self._table, options)
        training: Any = self.classifier_.training
        stops_early_by_design = self.algorithm == "adagrad" or _holds(X, str)
        if training.stop == "max_iter" and (self.max_iter or not stops_early_by_design):
            message = f"{self.algorithm} did not converge in {training.steps} steps; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.n_iter_ = max(training.steps, 1)
        return self

    def predict(self, X: Any) -> Array:
        """The likeliest class of each example."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Array:
        """The probabilities [example, class]."""
        return softmax(self._scores(X), axis=1)

    def predict_log_proba(self, X: Any) -> Array:
        """Their natural logarithms."""
        return log_softmax(self._scores(X), axis=1)

    def decision_function(self, X: Any) -> Array:
        """The scores [example, class], or for two classes the log odds of the second."""
        return _as_odds(self._scores(X))

    @property
    def coef_(self) -> Array:
        """The weights [class, column], or for two classes one row of their differences."""
        model, table = self._model, self._table
        if not hasattr(self, "n_features_in_") or (table and table.categories):
            raise AttributeError("coef_ needs numeric columns; see classifier_.top_features()")
        weights = model.linear.matrix() * LN2
        if table:
            weights = table.by_column(weights, model.index.features)
        return np.atleast_2d(_as_odds(weights).T)

    @property
    def intercept_(self) -> Array:
        """The bias [class], or for two classes their difference."""
        return _as_odds(self._model.linear.bias[np.newaxis] * LN2).ravel()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    @property
    def _model(self) -> Any:
        check_is_fitted(self, "classifier_")
        if isinstance(self.classifier_, TextClassifier):
            raise AttributeError("a model of texts has no columns; see classifier_.top_features()")
        return self.classifier_.dict_model

    def _checked(self, X: Any, reset: bool) -> Any:
        """A list of texts or dicts, a data frame with categories, or an array or CSR matrix."""
        has_categories = not reset and self._table and self._table.categories
        if _is_frame(X) and (has_categories or not all(map(_is_numeric, X.dtypes))):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if _holds(X, (Mapping, str)):
            if reset:  # those of an earlier fit
                self.__dict__.pop("n_features_in_", None)
                self.__dict__.pop("feature_names_in_", None)
            return list(X)
        missing = True if issparse(X) else "allow-nan"
        return validate_data(self, X, reset=reset, ensure_all_finite=missing, **_NUMBERS)

    def _scores(self, X: Any) -> Array:
        """[example, class], in natural-log units."""
        check_is_fitted(self, "classifier_")
        if isinstance(self.classifier_, TextClassifier):
            if _is_frame(X):  # which would give the names of its columns
                raise ValueError("the model learnt from texts, and cannot read a table")
            batches = [logprobs for logprobs, _ in self.classifier_.predict_batches(X)]
            return np.vstack([np.empty((0, len(self.classes_))), *batches]) * LN2
        model, table = self._model, self._table
        if _holds(X, str) or _holds(X, Mapping) == hasattr(self, "n_features_in_"):
            raise ValueError("texts, feature dicts and tables cannot stand in for each other")
        X = self._checked(X, reset=False)
        if isinstance(X, list):
            return model.scores(X, example_place) * LN2
        if table is None:  # among sparse values, a missing one is 0
            return model.linear.scores(X if issparse(X) else np.nan_to_num(X)) * LN2
        if _is_matrix(X) and not table.named and not np.isnan(X.sum()):
            return model.linear.scores(X) * LN2
        featuresets = table.featuresets(X.toarray() if issparse(X) else X)
        return model.scores(featuresets, example_place) * LN2


@dataclass(frozen=True)
class _Table:
    """How the rows of an array or a data frame become feature dicts.

    Categories, and numbers with gaps, are features by name. The rest are one vector, for speed.
    """

    named: dict[int, Any]  # from a column's number to its name
    categories: set[int]
    vector: list[int]
    declared: dict[Any, bool]  # the `numeric` of `train`. In a column of objects, floats decide

    @classmethod
    def of(cls, X: Any) -> _Table:
        if _is_frame(X):
            names = list(X.columns)
            categories = {number for number, kind in enumerate(X.dtypes) if not _is_numeric(kind)}
            has_gaps = X.isna().any().tolist()
        else:
            names, categories, has_gaps = list(range(X.shape[1])), set(), np.isnan(X.sum(axis=0))
        named = {n: name for n, name in enumerate(names) if n in categories or has_gaps[n]}
        declared = {
            name: n not in categories
            for n, name in named.items()
            if n not in categories or X.dtypes.iloc[n] == "category"
        }
        return cls(named, categories, [n for n in range(len(names)) if n not in named], declared)

    def featuresets(self, X: Any) -> Iterator[Featureset]:
        cells = X.iloc if _is_frame(X) else X
        columns = {name: cells[:, number].tolist() for number, name in self.named.items()}
        if self.vector:
            numbers = cells[:, self.vector] if self.named else X
            columns[_VECTOR] = numbers.to_numpy(float, na_value=np.nan) if _is_frame(X) else numbers
        return (dict(zip(columns, row)) for row in zip(*columns.values()))

    def by_column(self, weights: Array, features: list[Feature]) -> Array:
        """From weights [feature, class] to [column, class]. A column may have left no feature."""
        numbers = {name: number for number, name in self.named.items()}
        ordered = np.zeros((len(self.named) + len(self.vector), weights.shape[1]))
        for row, (name, value) in zip(weights, features):
            if isinstance(value, Magnitude):
                number = numbers[name] if value.position is None else self.vector[value.position]
                ordered[number] = row
        return ordered


def _is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def _is_matrix(X: Any) -> bool:
    return issparse(X) or isinstance(X, np.ndarray)


def _is_numeric(dtype: Any) -> bool:
    if dtype.kind in "mM":  # as categories, nearly all would be new
        raise TypeError("dates and durations must be turned into numbers first")
    return dtype.kind in "biuf"


def _holds(X: Any, kinds: type | tuple[type, ...]) -> bool:
    """Whether it is a list, a flat array or a series whose first item is of these kinds."""
    is_flat = isinstance(X, Sequence) or getattr(X, "ndim", None) == 1
    return is_flat and not isinstance(X, str) and isinstance(next(iter(X), None), kinds)


def _as_odds(scores: Array) -> Array:
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def _checked_labels(X: Any, y: Any, sample_weight: Any) -> tuple[Array, Array]:
    """The labels, and a weight for each."""
    if y is None:
        raise ValueError("MaxentEstimator requires y to be passed, but the target y is None")
    y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    check_classification_targets(y)
    weights = 1.0 if sample_weight is None else sample_weight
    if isinstance(weights, Real):
        weights = np.full(len(y), weights)
    checks = {"ensure_2d": False, "ensure_non_negative": True, "input_name": "sample_weight"}
    weights = column_or_1d(check_array(weights, **checks))
    check_consistent_length(X, y, weights)
    if not weights.any():
        raise ValueError("every sample weight is zero")
    return y, weights


def _class_weights(given: Any, labels: list[Any]) -> Any:
    """By scikit-learn's rule: a fold may lack a class, so stray keys pass if no class lacks one."""
    if not isinstance(given, Mapping):
        return given
    strays = [key for key in given if key not in labels]
    unweighted = [label for label in labels if label not in given]
    if strays and unweighted:
        raise ValueError(f"class_weight names {strays}, but not the classes {unweighted}")
    return {label: given[label] for label in labels if label in given}


def _in_standard_form(X: Any, targets: Array, weights: Array) -> tuple[Any, Array, Array]:
    """The same examples in a form that neither their order, nor repeats in place of weights, alter.

    The prior is chosen on held-out rows, so copies of an example become one row. But if rows are
    made of a few values and mostly repeat, then new ones will too, and each stays several rows.
    """
    if issparse(X):
        rows = (X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr))
    else:
        rows = (row.tobytes() for row in X)
    digests = np.array([hashlib.sha1(row, usedforsecurity=False).digest() for row in rows])
    _, contents = np.unique(digests, return_inverse=True)
    keys = contents * (targets.max() + 1) + targets
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    totals = np.bincount(groups, weights)
    kept, totals = firsts[totals > 0], totals[totals > 0]
    mostly_repeat = totals[totals >= 2].sum() > totals.sum() / 2
    if mostly_repeat and len(np.unique(X[kept].data if issparse(X) else X[kept])) < len(kept):
        copies = totals.clip(1, _MOST_COPIES).astype(int)
        kept, totals = np.repeat(kept, copies), np.repeat(totals / copies, copies)
    return X[kept], targets[kept], totals


def _train(
    X: Any, targets: Array, table: _Table | None, options: dict[str, Any]
) -> MaxentClassifier | TextClassifier:
    """The classifier that suits `X`: a matrix of numbers, texts, or rows that are feature dicts."""
    if _is_matrix(X) and not (table and table.named):
        return _train_on_matrix(X, targets, options)
    labels = map(options["labels"].__getitem__, targets.tolist())
    if _holds(X, str):  # texts have defaults of their own, so the estimator's are not passed on
        given = {name: value for name, value in options.items() if value is not None}
        if given["algorithm"] == "lbfgs":
            del given["algorithm"]
        return TextClassifier.train(zip(X, labels), **given)
    if table:
        X, options = table.featuresets(X), options | {"numeric": table.declared}
    return MaxentClassifier.train(zip(X, labels), **options)


def _train_on_matrix(X: Any, targets: Array, options: dict[str, Any]) -> MaxentClassifier:
    """Without making dicts. Sparse columns are named by their numbers; dense ones are a vector."""
    labels, outputs = options["labels"], Outputs.plain(options["labels"])
    settings = parse_options(options, others=())
    if issparse(X) and settings.penalty.raw:
        fits = X.shape[1] * len(labels) <= _LARGEST_TABLE
        linear, training = learn_sparse(as_rows(X), X.shape[1], targets, labels, settings, fits)
    else:
        linear, training = learn(Dataset.of(X, targets, parts=outputs.parts), labels, settings)
    if issparse(X):
        index = FeatureIndex(partial(_numbered_magnitudes, X.shape[1]))
    else:
        fills = np.median(X[:: len(X) // _SAMPLE + 1], axis=0).tolist()  # for gaps in later rows
        index = FeatureIndex([(_VECTOR, Magnitude(fill, n)) for n, fill in enumerate(fills)])
    return MaxentClassifier.from_model(DictModel(labels, index, linear, True, outputs), training)


def _numbered_magnitudes(count: int) -> list[Feature]:
    return list(zip(range(count), repeat(Magnitude())))
