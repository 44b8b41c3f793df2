"""A tagger as plain values and arrays, validated when they come back."""

from typing import Any

import numpy as np

from ..classify.classifier import MaxentClassifier
from ..classify.model import DictModel
from ..classify.saving import (
    array_in,
    distinct_in,
    features_from_state,
    features_to_state,
    model_from_state,
    model_to_state,
    training_in,
)
from ..classify.vectorizer import FeatureIndex
from ..sequence.templates import FIRST_ID, GAP
from ..storage import State, checking, require
from .columns import Columns, column_names
from .features import BuiltinFeatures, DetectorFeatures, Features, Lexicon
from .features.dictionary import TagDictionary, WordTags
from .features.schema import Schema
from .features.templates import is_template
from .lemmas import Lemmatizer
from .search import Decoder
from .sentences import KINDS


def to_state(decoder: Decoder, columns: Columns) -> State:
    training = decoder.classifier.training
    return {
        "kind": "tagger",
        "order": decoder.order,
        "beam": decoder.beam,
        "decisive_lead": decoder.decisive_lead,
        "decisive_reach": decoder.decisive_reach,
        "columns": list(columns.names),
        "lemmas": columns.lemmatizer and columns.lemmatizer.to_state(),
        "training": training and list(training),
        **_model_to_state(decoder.features, decoder.model),
    }


def from_state(saved: State, code: dict[str, Any], source: object) -> tuple[Decoder, Columns]:
    """`code` has the user's functions, by the keyword that passes them."""
    with checking(source):
        needs = set(saved["needs"])
    functions = {name for name, function in code.items() if function}
    if missing := needs - functions:
        name = missing.pop()
        raise ValueError(f"{source} was trained with your own function: pass it as {name}=")
    if unused := functions - needs:
        raise ValueError(f"{source} was trained without {unused.pop()}, and cannot use it")
    with checking(source):
        features, model = _model_from_state(saved, code)
        require(saved["order"] in (None, 0, 1, 2), "its order is wrong")
        lead, reach = saved["decisive_lead"], saved["decisive_reach"]
        require(type(reach) is int and 0 <= reach <= GAP, "its decisive_reach is wrong")
        classifier = MaxentClassifier.from_model(model, training_in(saved))
        decoder = Decoder(features, classifier, saved["order"], saved["beam"], lead, reach)
        lexicons = features.schema.lexicons if isinstance(features, BuiltinFeatures) else []
        lemmatizer = Lemmatizer.from_state(saved["lemmas"], lexicons) if saved["lemmas"] else None
        decoder.best_tags([])  # the first sentence need not wait for the scorer
        return decoder, Columns(column_names(saved["columns"]), lemmatizer)


def _model_to_state(features: Features, model: DictModel) -> State:
    saved = {
        "needs": list(features.code),
        "words": list(features.words),
        **model_to_state(model),
    }
    if isinstance(features, DetectorFeatures):
        return saved | features_to_state(model.index.features)
    schema, numbers = features.schema, dict[WordTags, int]()
    entries = [numbers.setdefault(entry, len(numbers)) for entry in features.words.values()]
    return saved | {
        **features_to_state(features.user_index.features),
        "tokens": features.kind,
        "entries": list(map(list, numbers)),
        "word_entries": np.array(entries, np.uint32),
        "tag_counts": features.dictionary.counts.astype(np.uint32),
        "respells": features.respells,
        "lexicons": [lexicon.to_state() for lexicon in schema.lexicons],
        "attributes": schema.values(),
        "templates": schema.templates,
        "key_steps": np.diff(features.keys, prepend=0),
    }


def _model_from_state(saved: State, code: dict[str, Any]) -> tuple[Features, DictModel]:
    features: Features
    named, words = features_from_state(saved), distinct_in(saved, "words")
    index, n_features = FeatureIndex(named), len(named)
    if "feature_detector" in saved["needs"]:
        features = DetectorFeatures(code["feature_detector"], dict.fromkeys(words))
    else:
        require(saved["tokens"] in KINDS, "its kind of token is unknown")
        features = BuiltinFeatures(
            saved["tokens"],
            _schema_in(saved),
            _dictionary_in(saved, words),
            index,
            code.get("extra_features"),
            len(saved["parts"]["names"] if saved["parts"] else saved["labels"]),
            bool(saved["respells"]),
        )
        features.keys = array_in(saved, "key_steps", np.int64).cumsum()
        features.templates.check(features.keys)
        index, n_features = FeatureIndex(features.list_features), len(named) + len(features.keys)
    return features, model_from_state(saved, index, n_features)


def _schema_in(saved: State) -> Schema:
    require(all(map(is_template, saved["templates"])), "it has an unknown template")
    values = saved["attributes"]
    schema = Schema(saved["templates"], list(map(Lexicon.from_state, saved["lexicons"])), values)
    require(saved["tokens"] != "dicts" or not schema.of_context, "it reads words that dicts lack")
    for name, vocabulary in schema.vocabularies.items():
        require(len(vocabulary) == FIRST_ID + len(values[name]), f"{name} has repeats")
    return schema


def _dictionary_in(saved: State, words: list[str]) -> TagDictionary:
    entries = [WordTags(*entry) for entry in saved["entries"]]
    tags = {tag for entry in entries for tag in entry.tags}
    require(tags.issubset(saved["labels"]), "a word has an unknown tag")
    numbers = array_in(saved, "word_entries", np.uint32)
    counts = array_in(saved, "tag_counts", np.uint32)
    sizes = np.array([len(entry.tags) for entry in entries], int)
    require(len(counts) == sizes[numbers].sum() and counts.all(), "its counts do not add up")
    by_word = dict(zip(words, map(entries.__getitem__, numbers.tolist()), strict=True))
    return TagDictionary(by_word, counts)
