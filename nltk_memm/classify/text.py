"""`TextClassifier`: from labelled strings to a model that holds its own tokenising."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from nltk.classify import ClassifierI

from ..checks import brief, is_listable
from ..kernels import Array
from ..linear import Rows, Training
from ..storage import Saveable, State, checking, require
from ..tables import quantity
from .explanation import Explanation, WeightedFeature, explain, strongest
from .labels import Outputs, example_place, in_stable_order, inputs_of, number_labels
from .model import (
    Batch,
    DictModel,
    Distribution,
    best_labels,
    distributions,
    ranked,
    tie_order,
)
from .options import Options, parse_options
from .saving import array_in, model_from_state, model_to_state, training_in
from .scores import Evaluation, evaluate
from .terms import TermIndex, are_short, count_terms, find_terms, map_batches, weigh
from .text_training import STEPS, Texts, fit_calibrated
from .training import weights_of_examples
from .vectorizer import FeatureIndex

KIND = "text classifier"
# Texts have unit length, so a term's value is small and its weight must be large.
_SIGMA = 15.0
_SIGMA_WITH_RUNS = 4.0  # or the rare runs of a short text would learn it by heart
_SIGMAS = [2.0, 5.0, _SIGMA, 40.0]  # those that "auto" tries
_MANY_TERMS = 1_000_000  # beyond this, those of a single text are most of the model, and add little
_OPTIONS = {
    "labels", "class_weights", "example_weights", "count_cutoff",
    "algorithm", "l1", "dropout", "max_iter", "tolerance",
}  # fmt: skip


class TextClassifier(Saveable, ClassifierI):
    """A maximum entropy classifier of strings, in any language.

    >>> reviews = [("A warm and funny film.", "good"), ("It drags, and then it stops.", "bad")]
    >>> classifier = TextClassifier.train(reviews, trace=0)
    >>> classifier.classify("Funny!")
    'good'
    """

    KIND = KIND
    _OWN_ATTRIBUTES: ClassVar = {
        "_term_index",
        "_has_runs",
        "_scales",
        "_model",
        "_tie_order",
        "training",
        "columns",
    }

    training: Training | None
    """The algorithm, prior, steps, objective and reason for stopping."""

    columns: tuple[str, ...] = ()
    """The names of the columns of texts, and last that of labels, if it learnt from a table."""

    def __init__(
        self,
        term_index: TermIndex,
        has_runs: bool,
        scales: Array,
        model: DictModel,
        training: Training | None,
    ) -> None:
        """Use `train` or `load` instead."""
        self._term_index, self._has_runs = term_index, has_runs
        self._scales, self._model = scales, model
        self._tie_order, self.training = tie_order(model.labels), training

    @classmethod
    def train(
        cls,
        labelled_texts: Iterable[tuple[str, Hashable]],
        *,
        trace: int = 3,
        gaussian_prior_sigma: float | Literal["auto"] | None = None,
        **options: Any,
    ) -> Self:
        """Train on (text, label) pairs, read once. Ctrl-C returns the best model so far.

        :param gaussian_prior_sigma: with a number, the probabilities are not calibrated.
        :param options: `labels`, `class_weights`, `example_weights`, `count_cutoff`, `algorithm`,
            `l1`, `dropout`, `max_iter` and `tolerance`, as docs/texts.md describes.
        """
        settings = _settings(options, trace, gaussian_prior_sigma)
        seen: list[Hashable] = []
        strings = list(_texts_of(labelled_texts, seen))
        has_runs = are_short(strings)
        term_index, counts = count_terms(strings, has_runs)
        labels = settings.labels or in_stable_order(seen)
        targets = number_labels(seen, labels, example_place)
        weights = weights_of_examples(targets, labels, settings)
        texts = Texts(counts, term_index.are_words(), targets, weights, labels, has_runs)
        if not weights.all():
            texts = texts.only(weights > 0)
        cutoff = settings.count_cutoff or (2 if term_index.n_columns > _MANY_TERMS else 1)
        stays = texts.common_terms(cutoff)
        term_index, texts = term_index.only(stays), texts.knowing(stays)
        if gaussian_prior_sigma and gaussian_prior_sigma != "auto":
            scales, linear, training = texts.fit(settings)
        else:
            default = _SIGMA_WITH_RUNS if has_runs else _SIGMA
            sigmas = _SIGMAS if gaussian_prior_sigma else [default]
            scales, linear, training = fit_calibrated(texts, settings, cutoff, sigmas)
        if settings.penalty.l1:  # a term with no weights stays, as it adds to a text's length
            linear, _ = linear.pruned(needed=np.ones(len(scales), bool))
        index = FeatureIndex(term_index.features)
        model = DictModel(labels, index, linear, True, Outputs.plain(labels))
        # Single precision halves the file, and is far finer than what training resolves.
        rounded = model.weights.astype(np.float32).astype(float)
        return cls(term_index, has_runs, scales, model.with_weights(rounded), training)

    @property
    def n_terms(self) -> int:
        """How many words, pairs, prefixes, suffixes and runs of letters it knows."""
        return self._term_index.n_columns - 1

    def labels(self) -> list[Any]:
        """The labels that the classifier can give."""
        return list(self._model.labels)

    def classify(self, text: str) -> Any:
        """The likeliest label."""
        return self.prob_classify(text).max()

    def prob_classify(self, text: str) -> Distribution:
        """The probability of each label."""
        if not isinstance(text, str):
            raise TypeError(f"expected a string, got {brief(text)}")
        logprobs, best = self._predict([text])
        return Distribution(self._model.labels, logprobs[0], best[0])

    def classify_many(self, texts: Iterable[str]) -> list[Any]:
        """The likeliest label of each text."""
        return best_labels(self._model.labels, self.predict_batches(texts))

    def prob_classify_many(self, texts: Iterable[str]) -> list[Distribution]:
        """The probability of each label, for each text."""
        return distributions(self._model.labels, self.predict_batches(texts))

    def predict_batches(self, texts: Iterable[str]) -> Iterator[Batch]:
        """For a few texts at a time: base-2 log probabilities [text, label], and the best of each.

        Labels are numbered as in `labels()`. Memory does not grow with the number of texts.
        """
        return map_batches(self._predict, _checked(texts))

    def evaluate(self, labelled_texts: Iterable[tuple[str, Hashable]]) -> Evaluation:
        """Accuracy, macro F1, each label's scores and the confusions, on (text, label) pairs."""
        gold: list[Hashable] = []
        given = self.classify_many(_texts_of(labelled_texts, gold))
        return evaluate(zip(gold, given))

    def explain(self, text: str) -> Explanation:
        """Which terms chose the text's label over the runner-up. Print the result."""
        label, rows = self.classify(text), self._rows([text])
        one_each = rows._replace(starts=np.arange(len(rows.columns) + 1, dtype=np.uint64))
        terms = [self._model.index.features[column] for column in rows.columns.tolist()]
        return explain(self._model, text, label, terms, self._model.linear.scores(one_each))

    def top_features(self, n: int | None = 10, label: Hashable = None) -> list[WeightedFeature]:
        """The `n` weights largest in size, or else those most in favour of `label`.

        Each is a (name, value, label, weight) record. The name is "word", "pair", "prefix",
        "suffix" or "letters".
        """
        return [feature for feature in strongest(self._model, n, label) if feature.weight]

    def to_state(self) -> State:
        """What a model file holds."""
        return {
            "kind": KIND,
            "terms": self._term_index.spellings,
            "runs": self._has_runs,
            "scales": self._scales,
            "columns": list(self.columns),
            **model_to_state(self._model),
            "training": self.training and list(self.training),
        }

    def _restore(self, saved: State, source: object) -> None:
        with checking(source):
            term_index = TermIndex(saved["terms"])
            scales = array_in(saved, "scales", np.float32)
            require(len(scales) == term_index.n_columns, "its terms do not add up")
            require(np.isfinite(scales).all(), "a scale is not a number")
            index = FeatureIndex(term_index.features)
            model = model_from_state(saved, index, len(scales))
            training = training_in(saved)
            TextClassifier.__init__(self, term_index, bool(saved["runs"]), scales, model, training)
            self.columns = tuple(map(str, saved["columns"]))

    def __repr__(self) -> str:
        labels = quantity(len(self._model.labels), "label")
        return f"<TextClassifier: {labels}, {quantity(self.n_terms, 'term')}>"

    def _predict(self, texts: Sequence[str]) -> Batch:
        return ranked(self._model.linear.scores(self._rows(texts)), self._tie_order)

    def _rows(self, texts: Sequence[str]) -> Rows:
        rows = self._term_index.rows(find_terms(texts, self._has_runs))
        weigh(*rows, self._scales)
        return rows


def _settings(options: dict[str, Any], trace: int, sigma: float | str | None) -> Options:
    if unexpected := options.keys() - _OPTIONS:
        choices = ", ".join(sorted({*_OPTIONS, "gaussian_prior_sigma", "trace"}))
        raise TypeError(
            f"unexpected keyword argument {min(unexpected)!r}; for texts, the choices are {choices}"
        )
    given = {keyword: value for keyword, value in options.items() if value is not None}
    if not sigma or sigma == "auto":
        sigma = _SIGMA
        if not (given.get("l1") or given.keys() & {"algorithm", "tolerance"}):
            given.setdefault("max_iter", STEPS)
    return parse_options({**given, "trace": trace, "gaussian_prior_sigma": sigma}, others=())


def _texts_of(examples: Iterable[Any], labels: list[Hashable]) -> Iterator[str]:
    """Yield each example's text, and append its label to `labels`."""
    for text in inputs_of(examples, labels, "text"):
        if not isinstance(text, str):
            place = example_place(len(labels) - 1)
            raise TypeError(f"{place}: the text must be a string, got {brief(text)}")
        yield text


def _checked(texts: Iterable[Any]) -> Iterator[str]:
    if not is_listable(texts):
        raise TypeError(f"expected a list of strings, got {brief(texts)}")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {number}: expected a string, got {brief(text)}")
        yield text
