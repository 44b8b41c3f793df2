"""A tagger's features and weights as plain values and arrays, validated when they come back."""

from typing import Any

import numpy as np

from ..classify import state
from ..classify.index import FeatureIndex
from ..classify.model import DictModel
from ..storage.modelfile import State, require
from .features.attributes import ATTRIBUTES
from .features.builtin import BuiltinFeatures
from .features.detector import DetectorFeatures
from .features.dictionary import Entry
from .features.templates import is_template
from .features.text import TextEncoder, Vocabulary
from .sentences import KINDS

Features = BuiltinFeatures | DetectorFeatures


def code_of(features: Features) -> dict[str, Any]:
    """The user's functions that the features call, by the keyword that passes them."""
    if isinstance(features, DetectorFeatures):
        return {"feature_detector": features.featureset}
    return {"extra_features": features.extra} if features.extra else {}


def to_state(features: Features, model: DictModel) -> State:
    saved = {
        "needs": list(code_of(features)),
        "words": list(features.words),
        **state.layout_to_state(model.encoding),
        "weights": state.weights_to_state(model.weights),
    }
    if isinstance(features, DetectorFeatures):
        return saved | state.features_to_state(model.index.features)
    encoder, numbers = features.encoder, dict[Entry, int]()
    entries = [numbers.setdefault(entry, len(numbers)) for entry in encoder.lexicon.values()]
    return saved | {
        **state.features_to_state(features.given.features),
        "tokens": encoder.kind,
        "entries": list(map(list, numbers)),
        "word_entries": np.array(entries, np.uint32),
        "attributes": {name: ids.listed() for name, ids in zip(ATTRIBUTES, encoder.vocabularies)},
        "templates": features.templates,
        "key_steps": np.diff(features.keys, prepend=0),
    }


def from_state(saved: State, code: dict[str, Any]) -> tuple[Features, DictModel]:
    features: Features
    named, words = state.features_from_state(saved), state.distinct_in(saved, "words")
    if "feature_detector" in saved["needs"]:
        features = DetectorFeatures(code["feature_detector"], dict.fromkeys(words))
        index, n_features = FeatureIndex(named.copy), len(named)
    else:
        templates, keys = saved["templates"], state.array_in(saved, "key_steps", np.int64).cumsum()
        require(all(map(is_template, templates)), "it has an unknown template")
        encoder = _encoder(saved, words)
        features = BuiltinFeatures(templates, encoder, keys, named, code.get("extra_features"))
        index, n_features = FeatureIndex(features.list_features), len(named) + len(keys)
    encoding, weights = state.layout_from_state(saved, index, n_features), state.weights_in(saved)
    require(len(weights) == encoding.length(), "its weights do not add up")
    return features, encoding.model(weights)


def _encoder(saved: State, words: list[str]) -> TextEncoder:
    entries = [Entry(*entry) for entry in saved["entries"]]
    numbers = state.array_in(saved, "word_entries", np.uint32).tolist()
    lexicon = dict(zip(words, map(entries.__getitem__, numbers), strict=True))
    attributes = saved["attributes"]
    vocabularies = [Vocabulary(attributes[name]) for name in ATTRIBUTES]
    for name, vocabulary in zip(ATTRIBUTES, vocabularies):
        require(len(vocabulary.listed()) == len(attributes[name]), f"{name} has repeats")
    require(attributes["tag"] == saved["labels"], "its tags do not agree")
    require(saved["tokens"] in KINDS, "its kind of token is unknown")
    return TextEncoder(saved["tokens"], lexicon, vocabularies)
