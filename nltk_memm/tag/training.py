"""Training a tagger's classifier, with the true tags as history."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise, starmap
from typing import Any

import numpy as np

from ..classify.collect import Collector, in_stable_order, number_labels
from ..classify.featuresets import Feature
from ..classify.index import FeatureIndex
from ..classify.model import DictModel, SparseEncoding
from ..classify.options import Options, parse_options
from ..classify.training import kinds_of, learn, needs_bias, train_model
from ..compiled import Array
from ..linear import Parts, Training
from ..linear.sparse import NO_ROWS, Rows, side_by_side
from ..sequence.keys import BOUNDARY_ID, FIRST_ID, GAP, HISTORY, group_of
from .features.attributes import ATTRIBUTES, BOUNDARY, composed
from .features.builtin import BuiltinFeatures, ExtraFeatures, empty_table, given_features, numbered
from .features.detector import Detector, DetectorFeatures
from .features.dictionary import WordCounts
from .features.templates import templates_for
from .features.text import TextEncoder, Vocabulary
from .sentences import Places, Tokens, check_kind, count_positions, kind_of, word_of

_FOLDS = 10
_DROPOUT = 0.15
_SIGMA = 2.0  # with dropout, a narrower prior leaves the tagger less sure than it should be


def tagger_options(given: dict[str, Any], others: Collection[str]) -> Options:
    """The classifier's options, with the defaults that suit a tagger."""
    if str(given.get("algorithm") or "adagrad").lower() != "adagrad":
        return parse_options(given, others)
    options = parse_options({"dropout": _DROPOUT, **given, "algorithm": "adagrad"}, others)
    if given.get("gaussian_prior_sigma") is None:
        return replace(options, penalty=replace(options.penalty, sigma=_SIGMA))
    return options


def train_with_detector(
    sentences: list[Tokens], tags: list[Sequence[Hashable]], detector: Detector, options: Options
) -> tuple[DetectorFeatures, DictModel, Training]:
    def examples() -> Iterator[tuple[Any, Hashable]]:
        for tokens, its_tags in zip(sentences, tags):
            tokens, history = list(tokens), list[Hashable]()
            for index, tag in enumerate(its_tags):
                yield detector(tokens, index, history), tag
                history.append(tag)

    words = dict.fromkeys(filter(None, map(word_of, chain.from_iterable(sentences))))
    table, training = train_model(examples(), options, place=Places(sentences))
    return DetectorFeatures(detector, words), table, training


def train_builtin(
    sentences: list[Tokens],
    tags: list[Sequence[Hashable]],
    extra: ExtraFeatures | None,
    order: int,
    options: Options,
) -> tuple[BuiltinFeatures, DictModel, Training]:
    seen = list(chain.from_iterable(tags))
    labels = options.labels or in_stable_order(seen)
    if BOUNDARY in labels:
        raise ValueError(f"the tag {BOUNDARY!r} is reserved for the ends of sentences")
    targets = number_labels(seen, labels, Places(sentences))
    tokens = list(chain.from_iterable(sentences))
    kind = kind_of(tokens[0]) or "words"
    templates = sorted(templates_for(kind, order), key=lambda name: group_of(numbered(name)))
    lengths = list(map(len, sentences))
    positions = np.arange(len(seen)) + GAP * np.repeat(np.arange(len(lengths)) + 1, lengths)
    text = np.full((count_positions(sentences), len(ATTRIBUTES)), BOUNDARY_ID, np.int32)
    try:
        encoder, text[positions] = _encode_in_folds(tokens, kind, targets, labels)
    except TypeError:
        check_kind(sentences, kind)
        raise
    text[positions, HISTORY] = FIRST_ID + targets

    given, given_rows = _read_given(sentences, kind, extra, options)
    for name in (name for name, _ in given if name in templates):
        raise ValueError(f"the feature name {name!r} belongs to a built-in feature; choose another")
    empty = empty_table(templates, encoder.vocabularies)
    keys, n_entries = empty.keys_in(text, positions, options.count_cutoff)
    rows = empty.holding(keys, len(given)).encode(text, positions, n_entries)
    rows = side_by_side(rows, given_rows)
    del text

    n_features, has_bias = len(given) + len(keys), needs_bias(rows, options, None)
    arguments = {"parts": Parts.plain(len(labels)), "bias": has_bias, **kinds_of(given, n_features)}
    linear, training = learn(rows, targets, labels, options, n_features=n_features, **arguments)
    weights, bias = (a.astype(np.float32).astype(float) for a in (linear.weights, linear.bias))
    linear, remains = replace(linear, weights=weights, bias=bias).pruned()  # a smaller file
    keys = keys[remains[len(given) :][: len(keys)]]
    features = BuiltinFeatures(templates, encoder, keys, list(compress(given, remains)), extra)
    index = FeatureIndex(features.list_features)
    return (
        features,
        DictModel(SparseEncoding(labels, index, linear.layout, has_bias), linear),
        training,
    )


def _encode_in_folds(
    tokens: list[Any], kind: str, targets: Array, labels: list[Hashable]
) -> tuple[TextEncoder, Array]:
    """Encode each part of the tokens by the lexicon of the rest, as if it were new text."""
    parts = list(starmap(slice, pairwise(len(tokens) * n // _FOLDS for n in range(_FOLDS + 1))))
    word = composed if kind == "words" else word_of
    words: list[Any] = [] if kind == "dicts" else list(map(word, tokens))
    counts = WordCounts([Counter(zip(words[p], targets[p].tolist())) for p in parts], labels)
    vocabularies = [Vocabulary(labels), *(Vocabulary(growing=True) for _ in ATTRIBUTES[1:])]
    rows = [
        TextEncoder(kind, lexicon, vocabularies).encode([tokens[part]])[GAP:-GAP]
        for part, lexicon in zip(parts, counts.held_out())
    ]
    for vocabulary in vocabularies:
        vocabulary.growing = False
    return TextEncoder(kind, counts.lexicon, vocabularies), np.concatenate(rows)


def _read_given(
    sentences: list[Tokens], kind: str, extra: ExtraFeatures | None, options: Options
) -> tuple[list[Feature], Rows]:
    if not extra and kind != "dicts":
        return [], NO_ROWS
    featuresets = (
        given_features(tokens, index, kind, extra)
        for tokens in map(list, sentences)
        for index in range(len(tokens))
    )
    return Collector(options.numeric, Places(sentences)).read(featuresets, options.count_cutoff)
