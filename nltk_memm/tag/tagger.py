"""`MEMMTagger`: a MaxEnt classifier of (token, earlier tags), and a search for the best tags."""

import math
from collections.abc import Hashable, Iterable
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from ..checks import brief
from ..classify.classifier import MaxentClassifier
from ..classify.distribution import Distribution
from ..classify.featuresets import Featureset
from ..classify.model import DictModel, tie_order
from ..classify.state import training_in
from ..sequence.keys import GAP
from ..sequence.lattice import Lattice, Search, best_tags
from ..sequence.paths import best_first, marginals
from ..storage import modelfile
from ..storage.files import FilePath
from ..storage.modelfile import State
from ..threads import run_all
from . import decoder, state
from .constraints import Constraints, Masks
from .explanation import Explanation, explain
from .features.builtin import ExtraFeatures
from .features.detector import Detector
from .interface import SentenceTagger
from .sentences import Tagged, Tokens, as_list, split_tagged, word_of
from .training import tagger_options, train_builtin, train_with_detector

Self = TypeVar("Self", bound="MEMMTagger")
Limits = Constraints | Masks | None

_OWN_ATTRIBUTES = {"_features", "_classifier", "_order", "_beam", "_search", "_tags"}
_MARGINALS_BEAM = 8  # unlikely paths add to a marginal, though they never win
_TOKENS = "a list of tokens"


class MEMMTagger(SentenceTagger):
    """A maximum entropy Markov model that tags sentences. Make one with `train` or `load`.

    >>> text = [[("dogs", "NNS"), ("bark", "VBP")], [("the", "DT"), ("bark", "NN")]]
    >>> MEMMTagger.train(text, trace=0).tag(["the", "bark"])
    [('the', 'DT'), ('bark', 'NN')]
    """

    def __init__(
        self,
        features: state.Features,
        classifier: MaxentClassifier,
        order: int | None,
        beam: int | None,
    ) -> None:
        self._features, self._classifier, self._order = features, classifier, order
        self._tags = np.fromiter(classifier.labels(), object)
        self.beam = beam
        features.scorer([], 0, self._model, self._search)  # the first sentence need not wait

    @classmethod
    def train(
        cls: type[Self],
        tagged_sents: Iterable[Any],
        feature_detector: Detector | None = None,
        *,
        extra_features: ExtraFeatures | None = None,
        order: int | None = None,
        beam: int | None = 3,
        trace: int = 3,
        **options: Any,
    ) -> Self:
        """Train on sentences of (token, tag) pairs. Ctrl-C returns the best model so far.

        :param feature_detector: `(tokens, index, history) -> dict`, in place of the built-in
            features, which take strings, (word, POS) pairs or feature dicts as tokens.
        :param extra_features: `(tokens, index) -> dict`, in addition to the built-in features.
        :param order: how many earlier tags the features read: 0, 1 or 2. The default is 2 for the
            built-in features; a detector is by default free to read them all.
        :param beam: see `MEMMTagger.beam`.
        :param trace: on a terminal, 1 and 2 print a summary and 3 adds a progress bar.
        :param options: those of `MaxentClassifier.train`, but for `encoding` and `initial`. The
            default algorithm is "adagrad" with dropout, which tags best as well as soonest.
        """
        others = "feature_detector", "extra_features", "order", "beam"
        settings = tagger_options({**options, "trace": trace}, others)
        for name, function in zip(others, (feature_detector, extra_features)):
            if function is not None and not callable(function):
                raise TypeError(f"{name} must be a function, got {brief(function)}")
        if feature_detector and extra_features:
            raise ValueError("extra_features adds to the built-in features, not to a detector's")
        if order not in (None, 0, 1, 2):
            raise ValueError(f"order must be 0, 1 or 2, got {brief(order)}")
        order = int(order) if order is not None else None if feature_detector else 2
        decoder.search_for(order, beam, np.zeros(1))  # refuse a bad beam before training, not after
        sentences, tags = split_tagged(tagged_sents)
        if not any(sentences):
            raise ValueError("there are no tagged tokens to train on")
        features, model, training = (
            train_with_detector(sentences, tags, feature_detector, settings)
            if feature_detector
            else train_builtin(sentences, tags, extra_features, order or 0, settings)
        )
        return cls(features, MaxentClassifier.from_model(model, training), order, beam)

    @property
    def order(self) -> int | None:
        """How many earlier tags the features read, or None if they may read any."""
        return self._order

    @property
    def beam(self) -> int | None:
        """How many hypotheses the search keeps: 1 is greedy, and None is exact. It can be set."""
        return self._beam

    @beam.setter
    def beam(self, beam: int | None) -> None:
        self._search = decoder.search_for(self._order, beam, tie_order(self._model.labels))
        self._beam = beam and int(beam)

    def tag(self, tokens: Tokens, constraints: Limits = None) -> Tagged:
        """The likeliest tags, as (token, tag) pairs."""
        tokens = as_list(tokens, _TOKENS)
        lattice = self._decode(self._search, constraints, ([tokens], 0))
        return list(zip(tokens, self._tags[best_tags(lattice)].tolist()))

    def tag_sents(self, sentences: Iterable[Tokens], constraints: Limits = None) -> list[Tagged]:
        """`tag` for each sentence, but faster."""
        if type(self).tag is not MEMMTagger.tag and constraints is None:
            return super().tag_sents(sentences)
        masks, batches = self._masks(constraints), decoder.batches_of(sentences)

        def tag_batch(batch: decoder.Batch) -> list[Tagged]:
            tags = iter(self._tags[best_tags(self._decode(self._search, masks, batch))].tolist())
            return [list(zip(tokens, tags)) for tokens in batch[0]]

        apply = map if state.code_of(self._features) else run_all  # users' code gets one thread
        return list(chain.from_iterable(apply(tag_batch, batches)))

    def prob_tag(
        self, tokens: Tokens, constraints: Limits = None
    ) -> list[tuple[Any, Distribution]]:
        """Each token with the probability of each tag, summed over the other tokens' tags."""
        tokens, search = as_list(tokens, _TOKENS), self._widened(_MARGINALS_BEAM)
        logprobs = marginals(self._decode(search, constraints, ([tokens], 0), arcs=True))[GAP:-GAP]
        preference, labels = search.preference, self._model.labels
        best = preference[logprobs[:, preference].argmax(axis=1)].tolist()
        return [(t, Distribution(labels, row, b)) for t, row, b in zip(tokens, logprobs, best)]

    def nbest(
        self, tokens: Tokens, n: int, constraints: Limits = None
    ) -> list[tuple[Tagged, float]]:
        """The `n` likeliest taggings with their base-2 log probabilities, best first."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise ValueError(f"n must be a whole number, got {brief(n)}")
        tokens, search = as_list(tokens, _TOKENS), self._search
        if n > 1:  # room for n paths, however unlikely
            search = self._widened(n)._replace(margin=math.inf)
        lattice = self._decode(search, constraints, ([tokens], 0), arcs=True)
        paths = best_first(lattice, GAP + len(tokens) - 1)
        return [(list(zip(tokens, self._tags[path])), score) for path, score in islice(paths, n)]

    def logprob(self, tagged_sentence: Iterable[Any]) -> float:
        """The base-2 log probability of these tags, given the tokens."""
        (tokens,), (tags,) = split_tagged([tagged_sentence])
        if not set(tags).issubset(self._model.labels):
            return -math.inf
        only = Constraints(positions={index: [tag] for index, tag in enumerate(tags)})
        return max((logprob for _, logprob in self.nbest(tokens, 1, only)), default=-math.inf)

    def explain(self, tokens: Tokens, index: int) -> Explanation:
        """Which features chose the tag of `tokens[index]` over the runner-up. Print the result."""
        tokens = as_list(tokens, _TOKENS)
        if not -len(tokens) <= index < len(tokens):
            raise IndexError(f"a sentence of {len(tokens)} tokens has no index {index}")
        tags, index = [tag for _, tag in self.tag(tokens)], index % len(tokens)
        featureset = self.feature_detector(tokens, index, tags[:index])
        return explain(self._model, featureset, tokens[index], tags[index])

    def classifier(self) -> MaxentClassifier:
        """The classifier that gives P(tag) for the dicts of `feature_detector`."""
        return self._classifier

    def feature_detector(self, tokens: Tokens, index: int, history: list[Hashable]) -> Featureset:
        """The features of `tokens[index]`, when the tokens before it have the tags `history`."""
        return self._features.featureset(tokens, index, history)

    def knows(self, token: Any) -> bool:
        """Whether the token's word was in the training text."""
        return word_of(token) in self._features.words

    def settings(self) -> dict[str, Any]:
        """A summary of the model, for display."""
        return {
            "features": self._features.summary,
            "order": self._order,
            "beam": self._beam,
            "tags": len(self._tags),
            "known words": len(self._features.words),
            "weights": len(self._classifier.weights()),
        }

    def save(self, path: FilePath) -> None:
        """Write a model file. If that fails, an older file at `path` stays whole."""
        modelfile.write(path, self.to_state())

    @classmethod
    def load(
        cls: type[Self],
        path: FilePath,
        feature_detector: Detector | None = None,
        *,
        extra_features: ExtraFeatures | None = None,
    ) -> Self:
        """Read a model file. A function that the tagger was trained with must be given again."""
        saved = modelfile.read(path, "tagger")
        return cls.from_state(saved, path, feature_detector, extra_features)

    def __getstate__(self) -> State:
        code = state.code_of(self._features)
        return modelfile.for_pickle(self.to_state(), code, self, _OWN_ATTRIBUTES)

    def __setstate__(self, pickled: State) -> None:
        self._restore(*modelfile.from_pickle(pickled, self), "the pickle")

    def __repr__(self) -> str:
        return f"<MEMMTagger: {len(self._tags)} tags, order {self._order}, beam {self._beam}>"

    @property
    def _model(self) -> DictModel:
        """Looked up for each call, since the classifier's weights can be set."""
        return self._classifier.dict_model  # type: ignore[return-value]

    def _widened(self, beam: int) -> Search:
        return decoder.search_for(
            self._order, self._beam and max(self._beam, beam), self._search.preference
        )

    def _masks(self, constraints: Limits) -> Masks | None:
        if constraints is None or isinstance(constraints, Masks):
            return constraints
        return Masks(constraints, self._model.labels)

    def _decode(
        self, search: Search, constraints: Limits, batch: decoder.Batch, arcs: bool = False
    ) -> Lattice:
        masks = self._masks(constraints)
        return decoder.decode(self._features, self._model, search, masks, batch, arcs)

    def to_state(self) -> State:
        """What a model file holds."""
        training = self._classifier.training
        return {
            "kind": "tagger",
            "order": self._order,
            "beam": self._beam,
            "training": training and list(training),
            **state.to_state(self._features, self._model),
        }

    @classmethod
    def from_state(
        cls: type[Self],
        saved: State,
        source: object,
        feature_detector: Detector | None = None,
        extra_features: ExtraFeatures | None = None,
    ) -> Self:
        """The inverse of `to_state`. Errors name the `source`."""
        code = {"feature_detector": feature_detector, "extra_features": extra_features}
        return cls.__new__(cls)._restore(saved, code, source)

    def _restore(self: Self, saved: State, code: dict[str, Any], source: object) -> Self:
        with modelfile.checking(source):
            needs = set(saved["needs"])
        for name in needs - {name for name, function in code.items() if function}:
            raise ValueError(f"{source} was trained with your own function: pass it as {name}=")
        for name in (name for name, function in code.items() if function and name not in needs):
            raise ValueError(f"{source} was trained without {name}, and cannot use it")
        with modelfile.checking(source):
            features, model = state.from_state(saved, code)
            modelfile.require(saved["order"] in (None, 0, 1, 2), "its order is wrong")
            classifier = MaxentClassifier.from_model(model, training_in(saved))
            MEMMTagger.__init__(self, features, classifier, saved["order"], saved["beam"])
        return self
