"""`MaxentClassifier`: NLTK's interface to a trained model."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal, Self

import numpy as np
from nltk.classify.maxent import FunctionBackedMaxentFeatureEncoding
from nltk.classify.maxent import MaxentClassifier as NltkMaxentClassifier
from nltk.classify.naivebayes import NaiveBayesClassifier

from ..checks import brief
from ..kernels import Array
from ..linear import Training
from ..linear.softmax import rank_one
from ..storage import Saveable, State, checking
from ..tables import quantity
from .explanation import WeightedFeature, strongest
from .featuresets import BAD_INPUT, Featureset, Place
from .labels import in_given_order
from .model import (
    Batch,
    DictModel,
    Distribution,
    best_labels,
    distributions,
    ranked,
    tie_order,
)
from .nltk_models import (
    JointModel,
    ModelEncoding,
    Unconverted,
    as_model,
    check_encoding,
    from_naive_bayes,
)
from .options import ALGORITHMS, parse_options
from .saving import (
    encoding_from_state,
    encoding_to_state,
    is_custom,
    training_in,
    weights_in,
    weights_to_state,
)
from .training import train_encoding, train_model

_BATCH = 1024  # featuresets: enough to hide the overhead of a call to the kernels


class MaxentClassifier(Saveable, NltkMaxentClassifier):
    """A maximum entropy classifier of feature dicts, in place of `nltk.MaxentClassifier`.

    >>> examples = [({"last": "a"}, "female"), ({"last": "k"}, "male"), ({"last": "a"}, "female")]
    >>> classifier = MaxentClassifier.train(examples, trace=0)
    >>> classifier.classify({"last": "k"})
    'male'
    >>> classifier.top_features(1, label="female")[0][:2]
    ('last', 'a')
    """

    ALGORITHMS = ALGORITHMS
    KIND = "classifier"
    _OWN_ATTRIBUTES: ClassVar = {
        "dict_model", "training", "_encoding", "_given", "_bits", "_logarithmic", "_labels",
        "_tie_order", "_unconverted",
    }  # fmt: skip

    training: Training | None = None
    """The algorithm, prior, steps, objective and reason for stopping; None if trained elsewhere."""

    def __init__(self, encoding: Any, weights: Iterable[float], logarithmic: bool = True) -> None:
        """Wrap an NLTK encoding and its weights: base-2 logarithms, or else factors."""
        check_encoding(encoding)
        self._encoding, self._logarithmic = encoding, logarithmic
        self.set_weights(weights)

    @classmethod
    def train(
        cls,
        train_toks: Iterable[Any],
        algorithm: str | None = None,
        trace: int = 3,
        encoding: Any = None,
        labels: Iterable[Hashable] | None = None,
        gaussian_prior_sigma: float | Literal["auto"] | None = None,
        *,
        initial: Any = None,
        **options: Any,
    ) -> Self:
        """Train on (featureset, label) pairs, read once. Ctrl-C returns the best model so far.

        :param algorithm: "lbfgs" (the default), "cg" or "adagrad"; or "IIS", "GIS", "megam" or
            "TADM" for the model that NLTK fits under that name.
        :param trace: on a terminal, 1 and 2 print a summary and 3 adds a progress bar.
        :param encoding: an NLTK encoding, to train in place of the features of the examples.
        :param labels: all labels, in order, if some may be missing from the examples.
        :param gaussian_prior_sigma: the prior's width in natural-log units; 0 for a faint prior,
            `math.inf` for none, or "auto" to choose it on held-out examples.
        :param initial: a model to continue from, with any new features and labels.
        :param options: `max_iter`, `tolerance`, `count_cutoff`, `numeric`, `l1`, `dropout`,
            `example_weights` and `class_weights`, as docs/classifier.md describes.
        """
        options.update(algorithm=algorithm, gaussian_prior_sigma=gaussian_prior_sigma)
        options.update(trace=trace, labels=labels)
        settings = parse_options(options, others=("encoding", "initial"))
        if encoding is None:
            start = None if initial is None else MaxentClassifier.from_nltk(initial).dict_model
            if isinstance(start, JointModel):
                raise ValueError("cannot continue from a model whose encoding is not binary or GIS")
            return cls.from_model(*train_model(train_toks, settings, start))
        if initial is not None:
            raise ValueError("give encoding or initial, not both: an encoding cannot grow")
        check_encoding(encoding)
        weights, training = train_encoding(train_toks, encoding, settings)
        classifier = cls(encoding, weights)
        classifier.training = training
        return classifier

    @classmethod
    def from_nltk(cls, model: Any) -> Self:
        """Convert a trained `MaxentClassifier` or `NaiveBayesClassifier`; probabilities stay."""
        if isinstance(model, NaiveBayesClassifier):
            return cls.from_model(from_naive_bayes(model), None)
        if not isinstance(model, NltkMaxentClassifier):
            raise TypeError(f"expected a MaxEnt or naive Bayes classifier, got {brief(model)}")
        return cls(model._encoding, model.weights(), model._logarithmic)

    @classmethod
    def from_model(cls, model: DictModel, training: Training | None) -> Self:
        """Give NLTK's interface to a model."""
        classifier = cls(ModelEncoding(model), model.weights)
        classifier.training = training
        return classifier

    def labels(self) -> list[Any]:
        """The labels that the classifier can give."""
        return list(self._labels)

    def classify(self, featureset: Featureset) -> Any:
        """The likeliest label."""
        if self._overrides("prob_classify"):
            return self.prob_classify(featureset).max()
        return self._labels[self._predict_one(featureset)[1]]

    def prob_classify(self, featureset: Featureset) -> Distribution:
        """The probability of each label."""
        return Distribution(self._labels, *self._predict_one(featureset))

    def classify_many(self, featuresets: Iterable[Featureset]) -> list[Any]:
        """The likeliest label of each featureset."""
        if self._overrides("classify") or self._overrides("prob_classify"):
            return super().classify_many(featuresets)
        return best_labels(self._labels, self._batches(featuresets))

    def prob_classify_many(self, featuresets: Iterable[Featureset]) -> list[Distribution]:
        """The probability of each label, for each featureset."""
        if self._overrides("prob_classify"):
            return super().prob_classify_many(featuresets)
        return distributions(self._labels, self._batches(featuresets))

    def weights(self) -> Array:
        """The weights in base 2, by feature id. After changing them, call `set_weights`."""
        return self._given

    def set_weights(self, new_weights: Iterable[float]) -> None:
        """Replace the weights."""
        encoding = self._encoding
        given = np.array(new_weights, float)
        if given.shape != (encoding.length(),):
            raise ValueError(f"expected {encoding.length()} weights, got an array of {given.shape}")
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = given if self._logarithmic else np.log2(given)
        if np.isnan(weights).any():
            f_id = np.isnan(weights).argmax()
            raise ValueError(f"weight {f_id} cannot be {given[f_id]}")
        self._given, self._bits = given, weights
        self._labels = in_given_order(encoding.labels())
        self._tie_order = tie_order(self._labels)
        self._unconverted = Unconverted.of(encoding, self._labels, weights)
        self.__dict__.pop("dict_model", None)

    @cached_property
    def dict_model(self) -> DictModel | JointModel:
        """What scores featuresets."""
        self._unconverted = None
        return as_model(self._encoding, self._bits)

    _weights = property(weights, set_weights)

    def explain(self, featureset: Featureset, columns: int = 4) -> None:
        """Print what each feature adds to the scores of the `columns` likeliest labels."""
        self.prob_classify(featureset)  # for its checks
        encoding = self._encoding
        # NLTK prints `"%s" % label`, which takes a tuple apart unless it is inside another.
        boxed = FunctionBackedMaxentFeatureEncoding(
            lambda features, box: list(encoding.encode(features, *box)),
            encoding.length(),
            [(label,) for label in self._labels],
        )
        boxed.describe = encoding.describe
        NltkMaxentClassifier(boxed, self._given, self._logarithmic).explain(featureset, columns)

    def most_informative_features(self, n: int | None = 10) -> list[int]:
        """The ids of the `n` weights that are largest in size."""
        return np.argsort(-np.abs(self._given), kind="stable")[:n].tolist()

    def top_features(self, n: int | None = 10, label: Hashable = None) -> list[WeightedFeature]:
        """The `n` weights largest in size, or else those most in favour of `label`.

        Each is a (name, value, label, weight) record. The bias is left out.
        """
        return strongest(self.dict_model, n, label)

    def __setstate__(self, pickled: State) -> None:
        if "_encoding" not in pickled:
            super().__setstate__(pickled)
            return
        theirs = {"_logarithmic": True, **pickled}  # NLTK's, opened after patch_nltk()
        MaxentClassifier.__init__(self, *map(theirs.pop, ("_encoding", "_weights", "_logarithmic")))
        self.__dict__.update(theirs)

    def __repr__(self) -> str:
        labels = quantity(len(self._labels), "label")
        return f"<MaxentClassifier: {labels}, {quantity(len(self._given), 'feature')}>"

    def _predict(self, featuresets: Iterable[Featureset], place: Place) -> Batch:
        if (unconverted := self._unconverted) is not None and unconverted.calls_left > 0:
            scores = unconverted.logprobs(featuresets, place)
            return scores, self._tie_order[scores[:, self._tie_order].argmax(axis=1)].tolist()
        return ranked(self.dict_model.scores(featuresets, place), self._tie_order)

    def _predict_one(self, featureset: Featureset) -> tuple[Array, int]:
        """`_predict` for one featureset, where a batch's overhead would be most of the time."""
        model = self.dict_model if self._unconverted is None else None
        if isinstance(model, DictModel) and model.is_plain:
            try:
                columns = np.frombuffer(model.index.encode_one(featureset), np.uint32)
            except BAD_INPUT:
                pass  # the general way says what is wrong
            else:
                linear, scores = model.linear, np.zeros(len(self._labels))
                return scores, rank_one(
                    columns, *linear.layout, linear.weights, linear.bias, scores, self._tie_order
                )
        (scores,), (best,) = self._predict([featureset], lambda _: "featureset")
        return scores, best

    def _batches(self, featuresets: Iterable[Featureset]) -> Iterator[Batch]:
        if isinstance(featuresets, (str, Mapping)):
            raise TypeError(f"expected a list of featuresets, got {brief(featuresets)}")
        remaining, done = iter(featuresets), 0

        def place(number: int) -> str:
            return f"featureset {done + number}"

        while True:
            batch: Iterable[Featureset] = islice(remaining, _BATCH)
            # Anything but a list may change a dict after handing it over, so is read one by one.
            batch = list(batch) if type(featuresets) is list else batch
            logprobs, best = self._predict(batch, place)
            if not best:
                return
            yield logprobs, best
            done += _BATCH

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(MaxentClassifier, method)

    def to_state(self) -> State:
        """What a model file holds."""
        return {
            "kind": self.KIND,
            "encoding": encoding_to_state(self._encoding),
            "weights": weights_to_state(self._given),
            "logarithmic": bool(self._logarithmic),
            "training": self.training and list(self.training),
        }

    def _users_code(self) -> dict[str, Any]:
        return {"encoding": self._encoding} if is_custom(self._encoding) else {}

    def _restore(self, saved: State, source: object, encoding: Any = None) -> None:
        with checking(source):
            weights, logarithmic = weights_in(saved), saved["logarithmic"]
            self.training = training_in(saved)
            if saved["encoding"]["kind"] != "custom":
                encoding = encoding_from_state(saved["encoding"])
                MaxentClassifier.__init__(self, encoding, weights, logarithmic)
                return
            labels = saved["encoding"]["labels"]
        if encoding is None:
            raise ValueError(f"{source} was trained with your own encoding: pass it as encoding=")
        MaxentClassifier.__init__(self, encoding, weights, logarithmic)
        if self._labels != labels:  # NLTK numbers the bias in a set's changing order
            raise ValueError(f"{source} needs an encoding with the labels {labels}, in that order")
