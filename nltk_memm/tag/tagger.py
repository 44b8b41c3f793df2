"""`MEMMTagger`: a MaxEnt classifier of (token, earlier tags), and a search for the best tags."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from threading import local
from typing import Any, ClassVar, Self

import numpy as np
from nltk.metrics import ConfusionMatrix, accuracy
from nltk.tag import TaggerI

from ..checks import brief
from ..classify.classifier import MaxentClassifier
from ..classify.explanation import Explanation, explain
from ..classify.featuresets import Featureset
from ..classify.model import Distribution
from ..sequence.lattice import NO_TAG
from ..sequence.paths import marginals, run_probabilities
from ..sequence.templates import GAP
from ..storage import Saveable, State
from ..storage.ready_made import shared
from ..tables import quantity
from ..threads import run_all
from . import saving
from .arguments import Arguments, tagger_options
from .columns import Columns, column_names, is_unlabelled
from .completing import OneOf, completed
from .constraints import Constraints, Masks
from .features import Detector, ExtraFeatures, Lexicon
from .lemmas import Lemmatizer
from .search import TOKENS_AT_ONCE, Decoder, batches_of
from .sentences import Tagged, Tokens, as_list, in_batches, split_tagged, word_of
from .training import continue_builtin, train_builtin, train_with_detector

Runs = Iterable[tuple[int, Sequence[Hashable]]]  # each is an index, and the tags from there on

_TOKENS = "a list of tokens"
_latest = local()  # the sentence for which this thread last asked a backoff


class MEMMTagger(Saveable, TaggerI):
    """A maximum entropy Markov model that tags sentences. Make one with `train` or `load`.

    >>> text = [[("dogs", "NNS"), ("bark", "VBP")], [("the", "DT"), ("bark", "NN")]]
    >>> MEMMTagger.train(text, trace=0).tag(["the", "bark"])
    [('the', 'DT'), ('bark', 'NN')]
    """

    KIND = "tagger"
    _OWN_ATTRIBUTES: ClassVar = {"_decoder", "_columns", "_labels"}

    def __init__(self, decoder: Decoder, columns: Columns) -> None:
        self._decoder, self._columns = decoder, columns
        self._labels = np.fromiter(decoder.model.labels, object)

    @classmethod
    def train(
        cls,
        tagged_sents: Iterable[Any],
        feature_detector: Detector | None = None,
        *,
        extra_features: ExtraFeatures | None = None,
        lexicons: Iterable[Lexicon] = (),
        columns: Sequence[str] | None = None,
        initial: MEMMTagger | None = None,
        order: int | None = None,
        beam: int | None = 3,
        trace: int = 3,
        _templates: str = "",  # a chunker's choice of features for plain words
        **options: Any,
    ) -> Self:
        """Train on sentences of (token, tag) pairs. Ctrl-C returns the best model so far.

        A token whose tag is None is unlabelled: it is context for others, but no example.
        With several `columns`, None may also stand for just some of them.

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
        lexicons = as_list(lexicons, "lexicons to be a list")
        arguments = Arguments(
            feature_detector, extra_features, lexicons, _templates, order, beam, settings
        )
        named, old = Columns(() if columns is None else column_names(columns)), None
        if initial is not None:
            if not isinstance(initial, MEMMTagger):
                raise TypeError(f"initial must be a MEMMTagger, got {brief(initial)}")
            old = initial._decoder
            arguments, named = arguments.continuing(old), initial._columns.continuing(named.names)
        arguments = arguments.checked()

        sentences, tags = split_tagged(tagged_sents)
        if not any(sentences):
            raise ValueError("there are no tagged tokens to train on")
        named.check(sentences, tags)
        arguments = arguments.for_text(sentences)
        # Lemmas come first, so that Ctrl-C never cuts just them short.
        named = named.trained(sentences, tags, arguments.options.example_weights, lexicons)

        if arguments.detector:
            train = partial(train_with_detector, old, arguments, sentences)
        elif old:
            train = partial(continue_builtin, old, arguments, sentences)
        else:
            train = partial(train_builtin, arguments, sentences)
        labels = named.to_learn(tags, settings.labels or (), old.model.labels if old else ())
        if OneOf in map(type, chain.from_iterable(labels)):
            labels = completed(sentences, labels, train, old)
        return cls(train(labels), named)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names that `train` was given for the tags' columns."""
        return self._columns.names

    @property
    def token_kind(self) -> str | None:
        """What it tags: "words", "pairs" of word and POS, or "dicts". With a detector, None."""
        return self._decoder.features.kind

    @property
    def order(self) -> int | None:
        """How many earlier tags the features read, or None if they may read any."""
        return self._decoder.order

    @property
    def beam(self) -> int | None:
        """How many hypotheses the search keeps: 1 is greedy, and None is exact. It can be set."""
        return self._decoder.beam

    @beam.setter
    def beam(self, beam: int | None) -> None:
        self._decoder = replace(self._decoder, beam=beam)

    @property
    def decisive_lead(self) -> float | None:
        """In a beam search, `tag` settles a token if the words nearby favour a tag by so many bits.

        It can be set. None turns this pruning off.
        """
        return self._decoder.decisive_lead

    @decisive_lead.setter
    def decisive_lead(self, bits: float | None) -> None:
        self._decoder = replace(self._decoder, decisive_lead=bits)

    def tag(self, tokens: Tokens, constraints: Constraints | Masks | None = None) -> Tagged:
        """The likeliest tags, as (token, tag) pairs."""
        tokens = as_list(tokens, _TOKENS)
        return self._tagged(tokens, self._decoder.best_tags([tokens], constraints)[GAP:-GAP])

    def tag_sents(
        self, sentences: Iterable[Tokens], constraints: Constraints | Masks | None = None
    ) -> list[Tagged]:
        """`tag` for each sentence, but faster."""
        if type(self).tag is not MEMMTagger.tag and constraints is None:
            return super().tag_sents(sentences)
        if type(sentences) is list and len(sentences) == 1 and type(sentences[0]) is list:
            return [MEMMTagger.tag(self, sentences[0], constraints)]  # a short text needs no batch
        masks = self._decoder.masks(constraints)

        def tag_batch(numbered: tuple[list[Tokens], int]) -> list[Tagged]:
            batch, first = numbered
            path = self._decoder.best_tags(batch, masks, first)
            labels = self._labels[path[path != NO_TAG]].tolist()
            tags = iter(self._columns.tags(chain.from_iterable(batch), labels))
            return [list(zip(tokens, tags)) for tokens in batch]

        apply = map if self._decoder.features.code else run_all  # users' code gets one thread
        return list(chain.from_iterable(apply(tag_batch, batches_of(sentences))))

    def prob_tag(
        self, tokens: Tokens, constraints: Constraints | Masks | None = None
    ) -> list[tuple[Any, Distribution]]:
        """Each token with the probability of each tag, summed over the other tokens' tags."""
        tokens, decoder = as_list(tokens, _TOKENS), self._decoder
        table = marginals(decoder.all_paths([tokens], constraints))[GAP:-GAP]
        best = decoder.preference[table.take(decoder.preference, axis=1).argmax(axis=1)].tolist()
        labels = decoder.model.labels
        return [
            (token, Distribution(labels, table, best[index], index, log=False))
            for index, token in enumerate(tokens)
        ]

    def prob_runs(
        self, tokens: Tokens, runs: Runs, constraints: Constraints | Masks | None = None
    ) -> list[float]:
        """For each (index, tags) run, the probability that the tokens from there on have those."""
        return self.prob_runs_sents([(as_list(tokens, _TOKENS), runs)], constraints)

    def prob_runs_sents(
        self,
        sentences: Iterable[tuple[Tokens, Runs]],
        constraints: Constraints | Masks | None = None,
    ) -> list[float]:
        """`prob_runs` for each (tokens, runs) pair, all in one list."""
        number_of, probabilities = self._decoder.model.labels.index, []
        for batch in in_batches(sentences, TOKENS_AT_ONCE, lambda pair: len(pair[0])):
            numbered, start = [], GAP
            for tokens, runs in batch:
                for index, tags in runs:
                    if not 0 <= index < index + len(tags) <= len(tokens):
                        run = f"run of {len(tags)} from {index}"
                        raise IndexError(f"{len(tokens)} tokens have no {run}")
                    numbered.append((start + index, list(map(number_of, tags))))
                start += len(tokens) + GAP
            lattice = self._decoder.all_paths([tokens for tokens, _ in batch], constraints)
            probabilities += run_probabilities(lattice, numbered)
        return probabilities

    def nbest(
        self, tokens: Tokens, n: int, constraints: Constraints | Masks | None = None
    ) -> list[tuple[Tagged, float]]:
        """The `n` likeliest taggings with their base-2 log probabilities, best first."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise ValueError(f"n must be a whole number, got {brief(n)}")
        tokens = as_list(tokens, _TOKENS)
        paths = self._decoder.best_paths(tokens, n, constraints)
        return [(self._tagged(tokens, path), logprob) for path, logprob in paths]

    def logprob(self, tagged_sentence: Iterable[Any]) -> float:
        """The base-2 log probability of these tags, given the tokens."""
        (tokens,), (tags,) = split_tagged([tagged_sentence])
        self._columns.check([tokens], [tags])
        tags = self._columns.labels(tags)
        if not set(tags).issubset(self._decoder.model.labels):
            return -math.inf
        only = Constraints(positions={index: [tag] for index, tag in enumerate(tags)})
        paths = self._decoder.best_paths(list(tokens), 1, only)
        return paths[0][1] if paths else -math.inf

    def explain(self, tokens: Tokens, index: int) -> Explanation:
        """Which features chose the tag of `tokens[index]` over the runner-up. Print the result."""
        tokens = as_list(tokens, _TOKENS)
        if not -len(tokens) <= index < len(tokens):
            raise IndexError(f"a sentence of {quantity(len(tokens), 'token')} has no index {index}")
        tags = list(self._columns.labels([tag for _, tag in self.tag(tokens)]))
        index %= len(tokens)
        featureset = self.feature_detector(tokens, index, tags[:index])
        model, features = self._decoder.model, list(featureset.items())
        scores = model.scores([dict([each]) for each in features], lambda _: "the token's features")
        return explain(model, tokens[index], tags[index], features, scores)

    # NLTK's own evaluation assumes that tags are strings, and caches its results.

    def accuracy(self, gold: Iterable[Any]) -> float:
        """The share of tokens that get their tag in `gold`, a list of tagged sentences."""
        return accuracy(*self._compare(gold))

    def confusion(self, gold: Iterable[Any]) -> ConfusionMatrix:
        """Tags in `gold` against ours. Unless all are strings or all ints, it holds their reprs."""
        return _matrix(*self._compare(gold), kinds=(str, int))

    def evaluate_per_tag(
        self,
        gold: Iterable[Any],
        alpha: float = 0.5,
        truncate: int | None = None,
        sort_by_count: bool = False,
    ) -> str:
        """A table of each tag's precision, recall and F-measure."""
        matrix = _matrix(*self._compare(gold), kinds=(str,))
        return matrix.evaluate(alpha=alpha, truncate=truncate, sort_by_count=sort_by_count)

    def choose_tag(self, tokens: Tokens, index: int, history: Sequence[Hashable]) -> Hashable:
        """One token's tag, for `backoff=`. A pass over a sentence decodes it once."""
        tagger, last_index, last_history, tagged = getattr(_latest, "call", (None, 0, None, []))
        same_pass = tagger is self and index > last_index and len(tokens) == len(tagged)
        if same_pass and history is not last_history:
            same_pass = all(token is pair[0] for token, pair in zip(tokens, tagged))
        if not same_pass or tokens[index] is not tagged[index][0]:
            tagged = self.tag(tokens)
        _latest.call = self, index, history, tagged
        return tagged[index][1]

    tag_one = choose_tag

    @property
    def _taggers(self) -> list[MEMMTagger]:
        return [self]

    def classifier(self) -> MaxentClassifier:
        """The classifier that gives P(tag) for the dicts of `feature_detector`."""
        return self._decoder.classifier

    def feature_detector(self, tokens: Tokens, index: int, history: list[Hashable]) -> Featureset:
        """The features of `tokens[index]`, when the tokens before it have the tags `history`."""
        return self._decoder.features.featureset(tokens, index, history)

    def knows(self, token: Any) -> bool:
        """Whether the token's word was in the training text."""
        return word_of(token) in self._decoder.features.words

    def revise_lemmatizer(self, revise: Callable[[Lemmatizer], Lemmatizer]) -> None:
        """Replace what finds its lemmas, if it has any, and leave the rest as it is."""
        if lemmatizer := self._columns.lemmatizer:
            self._columns = replace(self._columns, lemmatizer=revise(lemmatizer))

    def settings(self) -> dict[str, Any]:
        """A summary of the model, for display."""
        return {
            "features": self._decoder.features.summary,
            **({"columns": ", ".join(self.columns)} if self.columns else {}),
            "order": self.order,
            "beam": self.beam,
            "tags": len(self._labels),
            "known words": len(self._decoder.features.words),
            "weights": len(self._decoder.classifier.weights()),
        }

    @classmethod
    def english(cls) -> Self:
        """The tagger behind `pos_tag`. It is read once, but each call's settings are its own."""
        return cls.sharing(shared(MEMMTagger, "english"))

    @classmethod
    def sharing(cls, other: MEMMTagger) -> Self:
        """A tagger on another's arrays, whose settings and weights can be set apart from it."""
        old, tagger = other._decoder, cls.__new__(cls)
        classifier = MaxentClassifier.from_model(old.model, old.classifier.training)
        decoder = replace(old, features=copy(old.features), classifier=classifier)
        MEMMTagger.__init__(tagger, decoder, other._columns)
        return tagger

    def to_state(self) -> State:
        """What a model file holds."""
        return saving.to_state(self._decoder, self._columns)

    def _users_code(self) -> dict[str, Any]:
        return self._decoder.features.code

    def _restore(
        self,
        saved: State,
        source: object,
        feature_detector: Detector | None = None,
        extra_features: ExtraFeatures | None = None,
    ) -> None:
        code = {"feature_detector": feature_detector, "extra_features": extra_features}
        MEMMTagger.__init__(self, *saving.from_state(saved, code, source))

    def __repr__(self) -> str:
        tags = quantity(len(self._labels), "tag")
        return f"<MEMMTagger: {tags}, order {self.order}, beam {self.beam}>"

    def _compare(self, gold: Iterable[Any]) -> tuple[list[Hashable], list[Hashable]]:
        sentences, tags = split_tagged(gold)
        ours = [tag for tagged in self.tag_sents(sentences) for _, tag in tagged]
        theirs = list(chain.from_iterable(tags))
        if None not in self._decoder.model.labels:  # then it marks unlabelled tokens
            pairs = [pair for pair in zip(theirs, ours) if not is_unlabelled(pair[0], self.columns)]
            theirs, ours = [gold_tag for gold_tag, _ in pairs], [tag for _, tag in pairs]
        if len(self.columns) > 1:
            theirs = list(map(_filled_in, theirs, ours))
        if not theirs:
            raise ValueError("there are no tagged tokens to compare with")
        return theirs, ours

    def _tagged(self, tokens: Tokens, path: Any) -> Tagged:
        return list(zip(tokens, self._columns.tags(tokens, self._labels[path].tolist())))


def _filled_in(gold_tag: Any, tag: Any) -> Hashable:
    """An unlabelled column is never wrong."""
    if not isinstance(gold_tag, tuple) or len(gold_tag) != len(tag):
        return gold_tag
    return tuple(ours if theirs is None else theirs for theirs, ours in zip(gold_tag, tag))


def _matrix(gold: list[Hashable], ours: list[Hashable], kinds: Iterable[type]) -> ConfusionMatrix:
    distinct = {*gold, *ours}
    if any(all(isinstance(tag, kind) for tag in distinct) for kind in kinds):
        return ConfusionMatrix(gold, ours)
    return ConfusionMatrix(list(map(repr, gold)), list(map(repr, ours)))
