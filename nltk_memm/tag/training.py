"""Training a tagger's classifier, with the true tags as history. Start at `train_builtin`."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from ..classify.classifier import MaxentClassifier
from ..classify.featuresets import Feature, Featureset
from ..classify.labels import Outputs, number_labels
from ..classify.model import DictModel, prune
from ..classify.options import Options
from ..classify.training import choose_labels, dataset_of, learn, needs_bias, train_model
from ..classify.vectorizer import Collector, FeatureIndex
from ..kernels import Array
from ..linear import Dataset, LinearModel, Matrix, Rows, side_by_side
from ..linear.sparse import NO_ROWS
from ..sequence.hashing import hash_table
from ..sequence.templates import NO_ID
from .arguments import Arguments
from .examples import ANY, TrainingText, describe_by_folds, tabulate
from .features.attributes import BOUNDARY
from .features.builtin import BuiltinFeatures, user_features
from .features.detector import DetectorFeatures
from .features.dictionary import NO_WORDS, TagDictionary
from .features.schema import Schema
from .features.templates import choose_templates
from .search import Decoder
from .sentences import Labels, Tokens, check_kind, kind_of, word_of

_FAINT_SHARE = 0.005  # of the weights' total effect, which the fainter half or so add up to


class _Described(NamedTuple):
    """A training text as numbers."""

    ids: Array  # [position, column]: the attributes of the word there
    history: Array  # [position, column]: those of its tag
    positions: Array  # [example]
    targets: Array  # [example]
    user_rows: Matrix | Rows  # [example, user's feature]


def train_builtin(arguments: Arguments, sentences: list[Tokens], tags: Labels) -> Decoder:
    """Describe each token by ids, find the keys that those make, encode, and learn weights."""
    kind = kind_of(next(chain.from_iterable(sentences))) or "words"
    check_kind(sentences, kind)
    text = tabulate(sentences, tags, kind, arguments.options.labels)
    options = text.weighted(arguments.options)
    labels, outputs = choose_labels(text.examples.tags.tolist(), options, None, share_parts=True)
    templates = choose_templates(kind, sentences, outputs.parts.are_shared, arguments.templates)

    features, described = _describe(text, labels, outputs, arguments, Schema(templates))
    features.keys = _find_keys(features, described, options.count_cutoff)
    dataset = _encode(features, described, outputs, options)
    del text, described  # learning needs the memory
    linear, training = learn(dataset, labels, options)

    if options.solver.algorithm == "adagrad":  # the others promise the optimum
        linear = _without_faint_weights(linear, len(features.user_index.features))
    model = _pruned_model(features, labels, outputs, linear, dataset.has_bias)
    classifier = MaxentClassifier.from_model(model, training)
    return Decoder(features, classifier, arguments.order, arguments.beam)


def continue_builtin(
    initial: Decoder, arguments: Arguments, sentences: list[Tokens], tags: Labels
) -> Decoder:
    """The stages of `train_builtin`, each adding to what an initial tagger has."""
    old = initial.features
    assert isinstance(old, BuiltinFeatures)
    check_kind(sentences, old.kind)
    text = tabulate(sentences, tags, old.kind, arguments.options.labels)
    options = text.weighted(arguments.options)
    seen = text.examples.tags.tolist()
    labels, outputs = choose_labels(seen, options, initial.model, share_parts=True)

    features, described = _describe(
        text, labels, outputs, arguments, old.schema, old.dictionary, old.user_index.features
    )
    old_keys = features.templates.join(old.templates.split(old.keys))
    features.keys = np.union1d(old_keys, _find_keys(features, described, options.count_cutoff))
    dataset = _encode(features, described, outputs, options, initial.model)
    del text, described
    # The old weights move to their features' new numbers.
    n_user, old_user = len(features.user_index.features), np.arange(len(old.user_index.features))
    columns = np.append(old_user, n_user + np.searchsorted(features.keys, old_keys))
    old_weights = initial.model.linear.renumbered(columns, n_user + len(features.keys))
    linear, training = learn(dataset, labels, options, old_weights)

    model = _pruned_model(features, labels, outputs, linear, dataset.has_bias)
    classifier = MaxentClassifier.from_model(model, training)
    return Decoder(features, classifier, arguments.order, arguments.beam)


def train_with_detector(
    initial: Decoder | None, arguments: Arguments, sentences: list[Tokens], tags: Labels
) -> Decoder:
    """Train as any classifier, on the detector's dicts."""
    detector = arguments.detector
    assert detector
    text = tabulate(sentences, tags, ANY, arguments.options.labels)

    def featuresets() -> Iterator[tuple[Featureset, Hashable]]:
        for number, indices in text.examples.by_sentence():
            tokens, history = list(sentences[number]), list[Hashable]()
            for index in indices:
                history += tags[number][len(history) : index]
                yield detector(tokens, index, history), tags[number][index]

    old_words, old_model = (initial.features.words, initial.model) if initial else ((), None)
    options, place = text.weighted(arguments.options), text.examples.place
    model, training = train_model(featuresets(), options, old_model, place, share_parts=True)
    words = chain(old_words, filter(None, map(word_of, chain.from_iterable(sentences))))
    features = DetectorFeatures(detector, dict.fromkeys(words))
    classifier = MaxentClassifier.from_model(model, training)
    return Decoder(features, classifier, arguments.order, arguments.beam)


def _describe(
    text: TrainingText,
    labels: list[Hashable],
    outputs: Outputs,
    arguments: Arguments,
    schema: Schema,
    known_words: TagDictionary = NO_WORDS,
    known_user: Sequence[Feature] = (),
) -> tuple[BuiltinFeatures, _Described]:
    """Give ids to the attributes of each word and tag. The features have those ids, and no keys."""
    if arguments.lexicons and text.kind == "dicts":
        raise ValueError("lexicons look words up, and these tokens are dicts")
    if BOUNDARY in labels:
        raise ValueError(f"the tag {BOUNDARY!r} is reserved for the ends of sentences")
    examples, schema = text.examples, schema.extended(arguments.lexicons, arguments.order or 0)
    targets = number_labels(examples.tags.tolist(), labels, examples.place)
    ids, dictionary = describe_by_folds(text, schema, labels, targets, known_words)

    tag_ids = schema.tag_ids(labels, grow=True)
    history = np.tile(tag_ids[-1], (len(ids), 1))
    history[text.tokens.positions] = NO_ID
    history[examples.positions] = tag_ids[targets]

    user, user_rows = _read_user_features(text, arguments, known_user)
    if taken := {name for name, _ in user}.intersection(schema.templates):
        name = min(taken)
        raise ValueError(f"the feature name {name!r} belongs to a built-in feature; choose another")
    features = BuiltinFeatures(
        text.kind, schema, dictionary, FeatureIndex(user), arguments.extra, len(outputs.names)
    )
    return features, _Described(ids, history, examples.positions, targets, user_rows)


def _read_user_features(
    text: TrainingText, arguments: Arguments, known: Sequence[Feature]
) -> tuple[list[Feature], Matrix | Rows]:
    """The user's function sees only the user's own tokens. A copy gets its original's features."""
    examples, extra, options = text.examples, arguments.extra, arguments.options
    if not extra and text.kind != "dicts":
        return [], NO_ROWS

    def featuresets() -> Iterator[Featureset]:
        for number, indices in examples.by_sentence():
            tokens, found = list(text.sentences[number]), dict[int, Featureset]()
            for index in indices:
                if index not in found:  # copied, since a function may return one dict every time
                    found[index] = dict(user_features(tokens, index, text.kind, extra).items())
                yield found[index]

    collector = Collector(options.numeric, examples.place, known)
    return collector.read(featuresets(), options.count_cutoff, examples.tags.tolist())


def _find_keys(features: BuiltinFeatures, text: _Described, least: int) -> Array:
    return features.templates.keys_in(text.ids, text.history, text.positions, least)


def _encode(
    features: BuiltinFeatures,
    text: _Described,
    outputs: Outputs,
    options: Options,
    initial: DictModel | None = None,
) -> Dataset:
    """A row for each example, whose columns are the user's features and then the keys."""
    user, keys = features.user_index.features, features.keys
    slots = hash_table(keys, len(user) + np.arange(len(keys)))
    rows = features.templates.encode(slots, text.ids, text.history, text.positions)
    matrix = side_by_side(rows, text.user_rows)
    has_bias = needs_bias(matrix, options, initial)
    return dataset_of(matrix, text.targets, user, outputs.parts, has_bias, n_unnamed=len(keys))


def _pruned_model(
    features: BuiltinFeatures,
    labels: list[Hashable],
    outputs: Outputs,
    linear: LinearModel,
    has_bias: bool,
) -> DictModel:
    """The model without the features that have no weight, which `features` loses too."""
    user = features.user_index.features
    # Single precision halves the file.
    weights, bias = (a.astype(np.float32).astype(float) for a in (linear.weights, linear.bias))
    linear, remains = prune(replace(linear, weights=weights, bias=bias), user)
    features.user_index = FeatureIndex(list(compress(user, remains)))
    features.keys = features.keys[remains[len(user) :]]
    return DictModel(labels, FeatureIndex(features.list_features), linear, has_bias, outputs)


def _without_faint_weights(model: LinearModel, first_feature: int) -> LinearModel:
    """Zero the weights that matter least, from a feature on, until they make up `_FAINT_SHARE`.

    A small weight still matters if its feature is common, so the root of the count scales it.
    """
    assert model.evidence
    first, weights = model.layout.starts[first_feature], model.weights.copy()
    by_feature = np.sqrt(model.evidence.counts, dtype=np.float32)
    effects = (np.square(weights, dtype=np.float32) * model.layout.spread(by_feature))[first:]
    ranked = np.sort(effects[effects != 0])
    if len(ranked):
        totals = ranked.cumsum(dtype=float)
        least = ranked[np.searchsorted(totals, _FAINT_SHARE * totals[-1])]
        weights[first:][effects < least] = 0
    return replace(model, weights=weights)
