"""`MEMMTagger`: a MaxEnt classifier of (token, earlier tags), and a search for the best tags."""

import math
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from functools import cache
from itertools import chain
from numbers import Real
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from ..checks import brief
from ..classify.classifier import MaxentClassifier
from ..classify.distribution import Distribution
from ..classify.featuresets import Featureset
from ..classify.model import DictModel, tie_order
from ..classify.state import training_in
from ..sequence.lattice import NO_TAG, Lattice, Search, require_path
from ..sequence.paths import best_first, marginals, run_probabilities
from ..sequence.templates import GAP
from ..storage import modelfile
from ..storage.files import FilePath
from ..storage.modelfile import State
from ..threads import run_all
from . import decoder, state
from .columns import Columns, column_names
from .constraints import Constraints, Masks
from .explanation import Explanation, explain
from .features.builtin import ExtraFeatures
from .features.detector import Detector
from .features.lexicon import Lexicon
from .interface import SentenceTagger
from .lemmas import Lemmatizer
from .recipe import Recipe, tagger_options
from .sentences import Tagged, Tokens, as_list, split_tagged, word_of

Self = TypeVar("Self", bound="MEMMTagger")
Limits = Constraints | Masks | None

ENGLISH_MODEL = Path(__file__).parent.parent / "english" / "model.memm"

_OWN_ATTRIBUTES = {
    "_features",
    "_classifier",
    "_columns",
    "_order",
    "_beam",
    "_decisive_lead",
    "_search",
    "_labels",
}
_MARGINALS_BEAM = 8  # unlikely paths add to a marginal, though they never win
_DECISIVE_LEAD = 7.0  # bits: on development text, this changes about one tag in 20,000
_NBEST_MARGINS = 8.0, 16.0, 32.0, math.inf  # bits: the first is enough for most sentences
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
        decisive_lead: float | None,
        columns: Columns,
    ) -> None:
        self._features, self._classifier, self._order = features, classifier, order
        self._columns, self._labels = columns, np.fromiter(classifier.labels(), object)
        self._beam = beam
        self.decisive_lead = decisive_lead
        features.scorer([], 0, self._model, self._search)  # the first sentence need not wait

    @classmethod
    def train(
        cls: type[Self],
        tagged_sents: Iterable[Any],
        feature_detector: Detector | None = None,
        *,
        extra_features: ExtraFeatures | None = None,
        lexicons: Iterable[Lexicon] = (),
        columns: Sequence[str] | None = None,
        initial: "MEMMTagger | None" = None,
        order: int | None = None,
        beam: int | None = 3,
        trace: int = 3,
        **options: Any,
    ) -> Self:
        """Train on sentences of (token, tag) pairs. Ctrl-C returns the best model so far.

        A token whose tag is None is unlabelled: it is context for others, but no example.

        :param feature_detector: `(tokens, index, history) -> dict`, in place of the built-in
            features, which take strings, (word, POS) pairs or feature dicts as tokens.
        :param extra_features: `(tokens, index) -> dict`, in addition to the built-in features.
        :param lexicons: each `Lexicon` adds to the built-in features, and is kept in the model.
        :param columns: names for the items of tuple tags. One named "lemma" is learnt as an edit.
        :param initial: a tagger to continue from. Its functions, lexicons and columns stay.
        :param order: how many earlier tags the features read: 0, 1 or 2. The default is 2 for the
            built-in features; a detector is by default free to read them all.
        :param beam: see `MEMMTagger.beam`.
        :param trace: on a terminal, 1 and 2 print a summary and 3 adds a progress bar.
        :param options: those of `MaxentClassifier.train`, but for `encoding`. The default
            algorithm is "adagrad" with dropout, which tags best as well as soonest.
        """
        settings = tagger_options({**options, "trace": trace})
        recipe = Recipe.of(feature_detector, extra_features, lexicons, order)
        named = Columns(() if columns is None else column_names(columns))
        if initial is not None:
            if not isinstance(initial, MEMMTagger):
                raise TypeError(f"initial must be a MEMMTagger, got {brief(initial)}")
            recipe = recipe.continuing(initial._features, initial._model, initial.order, order)
            named = initial._columns.continuing(named.names)
        decoder.search_for(recipe.order, beam, np.zeros(1))  # refuse a bad beam before training
        sentences, tags = split_tagged(tagged_sents)
        if not any(sentences):
            raise ValueError("there are no tagged tokens to train on")
        named.check(sentences, tags)
        features, model, training = recipe.train(sentences, list(map(named.labels, tags)), settings)
        classifier = MaxentClassifier.from_model(model, training)
        named = named.trained(sentences, tags)
        return cls(features, classifier, recipe.order, beam, _DECISIVE_LEAD, named)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names that `train` was given for the tags' columns."""
        return self._columns.names

    @property
    def token_kind(self) -> str | None:
        """What it tags: "words", "pairs" of word and POS, or "dicts". With a detector, None."""
        return self._features.kind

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
        search = decoder.search_for(self._order, beam, tie_order(self._model.labels))
        self._beam = beam and int(beam)
        if beam and self._decisive_lead is not None:
            search = search._replace(decisive_lead=self._decisive_lead)
        self._search = search

    @property
    def decisive_lead(self) -> float | None:
        """In a beam search, `tag` settles a token whose word alone favours a tag by so many bits.

        It can be set. None turns this pruning off.
        """
        return self._decisive_lead

    @decisive_lead.setter
    def decisive_lead(self, bits: float | None) -> None:
        if bits is not None and not (isinstance(bits, Real) and bits >= 0):
            raise ValueError(f"decisive_lead must be 0 or more, or None; got {brief(bits)}")
        self._decisive_lead = None if bits is None else float(bits)
        self.beam = self._beam  # makes the search anew

    def tag(self, tokens: Tokens, constraints: Limits = None) -> Tagged:
        """The likeliest tags, as (token, tag) pairs."""
        tokens = as_list(tokens, _TOKENS)
        lattice = self._decode(self._search, constraints, ([tokens], 0))
        return self._tagged(tokens, require_path(lattice).best_tags[GAP:-GAP])

    def tag_sents(self, sentences: Iterable[Tokens], constraints: Limits = None) -> list[Tagged]:
        """`tag` for each sentence, but faster."""
        if type(self).tag is not MEMMTagger.tag and constraints is None:
            return super().tag_sents(sentences)
        masks, batches = self._masks(constraints), decoder.batches_of(sentences)

        def tag_batch(batch: decoder.Batch) -> list[Tagged]:
            path = require_path(self._decode(self._search, masks, batch)).best_tags
            labels = self._labels[path[path != NO_TAG]].tolist()
            tags = iter(self._columns.tags(chain.from_iterable(batch[0]), labels))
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

    def prob_runs(
        self,
        tokens: Tokens,
        runs: Iterable[tuple[int, Sequence[Hashable]]],
        constraints: Limits = None,
    ) -> list[float]:
        """For each (index, tags) run, the probability that the tokens from there on have those."""
        tokens, numbered = as_list(tokens, _TOKENS), []
        for index, labels in runs:
            if not 0 <= index < index + len(labels) <= len(tokens):
                raise IndexError(f"{len(tokens)} tokens have no run of {len(labels)} from {index}")
            numbered.append((GAP + index, list(map(self._model.labels.index, labels))))
        lattice = self._decode(self._widened(_MARGINALS_BEAM), constraints, ([tokens], 0), True)
        return run_probabilities(lattice, numbered)

    def nbest(
        self, tokens: Tokens, n: int, constraints: Limits = None
    ) -> list[tuple[Tagged, float]]:
        """The `n` likeliest taggings with their base-2 log probabilities, best first."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise ValueError(f"n must be a whole number, got {brief(n)}")
        tokens = as_list(tokens, _TOKENS)
        paths = self._best_paths(tokens, n, constraints)
        return [(self._tagged(tokens, path), logprob) for path, logprob in paths]

    def logprob(self, tagged_sentence: Iterable[Any]) -> float:
        """The base-2 log probability of these tags, given the tokens."""
        (tokens,), (tags,) = split_tagged([tagged_sentence])
        self._columns.check([tokens], [tags])
        tags = self._columns.labels(tags)
        if not set(tags).issubset(self._model.labels):
            return -math.inf
        only = Constraints(positions={index: [tag] for index, tag in enumerate(tags)})
        return max(
            (logprob for _, logprob in self._best_paths(list(tokens), 1, only)), default=-math.inf
        )

    def explain(self, tokens: Tokens, index: int) -> Explanation:
        """Which features chose the tag of `tokens[index]` over the runner-up. Print the result."""
        tokens = as_list(tokens, _TOKENS)
        if not -len(tokens) <= index < len(tokens):
            raise IndexError(f"a sentence of {len(tokens)} tokens has no index {index}")
        tags = list(self._columns.labels([tag for _, tag in self.tag(tokens)]))
        index %= len(tokens)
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
            **({"columns": ", ".join(self.columns)} if self.columns else {}),
            "order": self._order,
            "beam": self._beam,
            "tags": len(self._labels),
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

    @classmethod
    def english(cls: type[Self]) -> Self:
        """The tagger behind `pos_tag`. It is read once, but each call's settings are its own."""
        shared, tagger = shared_english(), cls.__new__(cls)
        classifier = MaxentClassifier.from_model(shared._model, shared._classifier.training)
        tagger.__dict__ = vars(shared) | {
            "_classifier": classifier,
            "_features": copy(shared._features),
        }
        return tagger

    def __getstate__(self) -> State:
        code = state.code_of(self._features)
        return modelfile.for_pickle(self.to_state(), code, self, _OWN_ATTRIBUTES)

    def __setstate__(self, pickled: State) -> None:
        self._restore(*modelfile.from_pickle(pickled, self), "the pickle")

    def __repr__(self) -> str:
        return f"<MEMMTagger: {len(self._labels)} tags, order {self._order}, beam {self._beam}>"

    @property
    def _model(self) -> DictModel:
        """Looked up for each call, since the classifier's weights can be set."""
        return self._classifier.dict_model  # type: ignore[return-value]

    def _tagged(self, tokens: Tokens, path: Any) -> Tagged:
        return list(zip(tokens, self._columns.tags(tokens, self._labels[path].tolist())))

    def _best_paths(
        self, tokens: Tokens, n: int, constraints: Limits
    ) -> list[tuple[list[int], float]]:
        """The margin widens until it holds n paths: a long sentence has many close to the best."""
        search, masks = self._widened(max(n, 1)), self._masks(constraints)
        for margin in _NBEST_MARGINS if n > 1 and self._beam else [search.margin]:
            lattice = self._decode(search._replace(margin=margin), masks, ([tokens], 0), arcs=True)
            paths = list(best_first(lattice, GAP + len(tokens) - 1, n))
            if len(paths) == n and (n < 2 or paths[0][1] - paths[-1][1] < margin):
                break
        return paths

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
        training, lemmatizer = self._classifier.training, self._columns.lemmatizer
        return {
            "kind": "tagger",
            "order": self._order,
            "beam": self._beam,
            "decisive_lead": self._decisive_lead,
            "columns": list(self.columns),
            "lemmas": lemmatizer and lemmatizer.to_state(),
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
        functions = {name for name, function in code.items() if function}
        if missing := needs - functions:
            name = missing.pop()
            raise ValueError(f"{source} was trained with your own function: pass it as {name}=")
        if unused := functions - needs:
            raise ValueError(f"{source} was trained without {unused.pop()}, and cannot use it")
        with modelfile.checking(source):
            features, model = state.from_state(saved, code)
            modelfile.require(saved["order"] in (None, 0, 1, 2), "its order is wrong")
            classifier = MaxentClassifier.from_model(model, training_in(saved))
            lemmatizer = Lemmatizer.from_state(saved["lemmas"]) if saved["lemmas"] else None
            columns = Columns(column_names(saved["columns"]), lemmatizer)
            search = saved["order"], saved["beam"], saved["decisive_lead"]
            MEMMTagger.__init__(self, features, classifier, *search, columns)
        return self


_LOADING = Lock()


def shared_english() -> MEMMTagger:
    """The one English tagger that `pos_tag` uses, and that nothing may change."""
    with _LOADING:
        return _load_english()


@cache
def _load_english() -> MEMMTagger:
    return MEMMTagger.load(ENGLISH_MODEL)
