"""Training a tagger's classifier, with the true tags as history."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np

from ..classify.collect import Collector, in_stable_order, number_labels
from ..classify.featuresets import Feature
from ..classify.index import FeatureIndex
from ..classify.options import Options
from ..classify.table import Table
from ..classify.training import plan, run, train_table
from ..core.compiled import Array
from ..core.fit import Training
from ..core.keys import BOUNDARY_ID, FIRST_ID, GAP, HISTORY, group_of
from ..core.sparse import NO_ROWS, Rows, side_by_side
from .attributes import ATTRIBUTES, BOUNDARY, composed
from .builtin import BuiltinFeatures, ExtraFeatures, empty_table, given_features, numbered
from .detector import Detector, DetectorFeatures
from .lexicon import WordCounts
from .sentences import Places, Tokens, check_kind, kind_of, word_of
from .templates import templates_for
from .text import TextEncoder, Vocabulary

_FOLDS = 10


def train_with_detector(
    sentences: list[Tokens], tags: list[Sequence[Hashable]], detector: Detector, options: Options
) -> tuple[DetectorFeatures, Table, Training]:
    def examples() -> Iterator[tuple[Any, Hashable]]:
        for tokens, its_tags in zip(sentences, tags):
            tokens, history = list(tokens), list[Hashable]()
            for index, tag in enumerate(its_tags):
                yield detector(tokens, index, history), tag
                history.append(tag)

    words = dict.fromkeys(filter(None, map(word_of, chain.from_iterable(sentences))))
    table, training = train_table(examples(), options, place=Places(sentences))
    return DetectorFeatures(detector, words), table, training


def train_builtin(
    sentences: list[Tokens],
    tags: list[Sequence[Hashable]],
    extra: ExtraFeatures | None,
    order: int,
    options: Options,
) -> tuple[BuiltinFeatures, Table, Training]:
    seen = list(chain.from_iterable(tags))
    labels = options.labels or in_stable_order(seen)
    if BOUNDARY in labels:
        raise ValueError(f"the tag {BOUNDARY!r} is reserved for the ends of sentences")
    targets = number_labels(seen, labels, Places(sentences))
    kind = kind_of(next(chain.from_iterable(sentences))) or "words"
    templates = sorted(templates_for(kind, order), key=lambda name: group_of(numbered(name)))
    try:
        encoder, text = _encode_in_folds(sentences, kind, targets, labels)
    except TypeError:
        check_kind(sentences, kind)
        raise
    positions = np.flatnonzero(text[:, HISTORY] != BOUNDARY_ID)
    text[positions, HISTORY] = FIRST_ID + targets

    given, given_rows = _read_given(sentences, kind, extra, options)
    for name in (name for name, _ in given if name in templates):
        raise ValueError(f"the feature name {name!r} belongs to a built-in feature; choose another")
    empty = empty_table(templates, encoder.vocabularies)
    keys, n_entries = empty.keys_in(text, positions, options.count_cutoff)
    rows = side_by_side(
        empty.holding(keys, len(given)).encode(text, positions, n_entries), given_rows
    )
    del text

    task = plan(rows, targets, labels, len(given) + len(keys), given, options)
    weights, training = run(task, options)
    weights = weights.astype(np.float32).astype(float)  # halves the file
    keep = weights != 0
    keep[len(keep) - task.has_bias * len(labels) :] = True
    layout, remains = task.layout.only(keep)
    keys = keys[remains[len(given) :][: len(keys)]]
    features = BuiltinFeatures(templates, encoder, keys, list(compress(given, remains)), extra)
    index = FeatureIndex(features.list_features)
    return features, Table(labels, index, layout, weights[keep], task.has_bias), training


def _encode_in_folds(
    sentences: list[Tokens], kind: str, targets: Array, labels: list[Hashable]
) -> tuple[TextEncoder, Array]:
    """Encode each part of the text by the lexicon of the rest, as if it were new text."""
    bounds = [len(sentences) * fold // _FOLDS for fold in range(_FOLDS + 1)]
    parts = [sentences[start:stop] for start, stop in pairwise(bounds)]
    tags = iter(targets.tolist())
    counts = WordCounts([Counter(zip(_words(part, kind), tags)) for part in parts], labels)
    vocabularies = [Vocabulary(labels), *(Vocabulary(growing=True) for _ in ATTRIBUTES[1:])]
    texts = [
        TextEncoder(kind, lexicon, vocabularies).encode(part)
        for part, lexicon in zip(parts, counts.held_out())
    ]
    for vocabulary in vocabularies:
        vocabulary.growing = False
    text = np.concatenate([texts[0][:GAP], *(text[GAP:] for text in texts)])
    return TextEncoder(kind, counts.lexicon, vocabularies), text


def _words(sentences: list[Tokens], kind: str) -> Iterator[Any]:
    tokens = chain.from_iterable(sentences if kind != "dicts" else ())
    return map(composed, tokens) if kind == "words" else map(word_of, tokens)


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
