"""The built-in features of a trained tagger: as NLTK dicts, and on the fast path."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...classify.featuresets import Feature, Featureset, check_featureset
from ...classify.index import FeatureIndex
from ...classify.model import DictModel
from ...compiled import Array
from ...linear.sparse import NO_ROWS
from ...sequence.keys import GAP, WORD, Cell, KeyTable, extend
from ...sequence.lattice import Extend, Search
from ..sentences import Places, Tokens, check_kind
from .attributes import ABSENT, ATTRIBUTES, BOUNDARY, describe
from .templates import cells_of
from .text import TextEncoder, Vocabulary

ExtraFeatures = Callable[[Tokens, int], Featureset]

_MOST_SUMMED = 400_000  # words times tags


def numbered(template: str) -> list[Cell]:
    return [(ATTRIBUTES.index(name), offset) for name, offset in cells_of(template)]


def empty_table(templates: list[str], vocabularies: list[Vocabulary]) -> KeyTable:
    return KeyTable.of(list(map(numbered, templates)), list(map(len, vocabularies)))


def given_features(
    tokens: Tokens, index: int, kind: str, extra: ExtraFeatures | None
) -> Featureset:
    """The features that come from the user: a dict token's own, and the extra ones."""
    if extra is None:
        return tokens[index] if kind == "dicts" else {}
    features = extra(tokens, index)
    if not hasattr(features, "items"):
        check_featureset(features, f"extra_features for token {index}")
    return {**tokens[index], **features} if kind == "dicts" else features


class BuiltinFeatures:
    """The model's columns are the `given` features, and then the templates' sorted `keys`."""

    def __init__(
        self,
        templates: list[str],
        encoder: TextEncoder,
        keys: Array,
        given: list[Feature],
        extra: ExtraFeatures | None,
    ) -> None:
        self.templates, self.encoder, self.keys, self.extra = templates, encoder, keys, extra
        self.given, self.words = FeatureIndex(given.copy), encoder.lexicon
        self._table = empty_table(templates, encoder.vocabularies).holding(keys, len(given))
        self.summary = f"built in, for {encoder.kind}" + ", and extra_features" * bool(extra)
        if encoder.kind == "words":
            encoder.encode([list(encoder.lexicon)])  # only new words need be described later
        self._summed: tuple[DictModel | None, Array] = None, np.empty(0)

    def featureset(self, tokens: Tokens, index: int, history: Sequence[Hashable]) -> Featureset:
        kind, window = self.encoder.kind, {}
        for offset in range(-GAP, GAP + 1):
            values: dict[str, Hashable] = dict.fromkeys(ATTRIBUTES, BOUNDARY)
            if 0 <= index + offset < len(tokens):
                check_kind([[token := tokens[index + offset]]], kind)
                if kind != "dicts":
                    word, pos = (token, ABSENT) if kind == "words" else token
                    values = dict(zip(ATTRIBUTES, describe(word, pos, self.encoder.lexicon)))
                values["tag"] = history[index + offset] if offset < 0 else ABSENT
            window[offset] = values
        features = dict(given_features(tokens, index, kind, self.extra))
        for template in self.templates:
            parts = tuple(window[offset][name] for name, offset in cells_of(template))
            if ABSENT not in parts:
                features[template] = parts if len(parts) > 1 else parts[0]
        return features

    def list_features(self) -> list[Feature]:
        """What each of the model's columns is called in a featureset."""
        features = list(self.given.features)
        values = {name: list(ids) for name, ids in zip(ATTRIBUTES, self.encoder.vocabularies)}
        for number, template in enumerate(self.templates):
            cells = zip(cells_of(template), self._table.decode(self.keys, number))
            parts = [map(values[name].__getitem__, ids) for (name, _), ids in cells]
            features += [(template, value) for value in (zip(*parts) if parts[1:] else parts[0])]
        return features

    def scorer(
        self, sentences: list[Tokens], first: int, model: DictModel, search: Search
    ) -> Extend:
        """How to extend the lattice of some sentences, which errors number from `first`."""
        try:
            text = self.encoder.encode(sentences)
        except TypeError:
            check_kind(sentences, self.encoder.kind, first)
            raise
        given = NO_ROWS
        if self.extra or self.encoder.kind == "dicts":
            featuresets = chain.from_iterable(map(self._given_by_position, sentences))
            given = self.given.encode(featuresets, Places(sentences, GAP, first))
        scratch = np.empty(len(self.templates), np.uint32), np.empty(len(model.labels))
        weights = (
            model.linear.layout,
            model.linear.weights,
            model.linear.bias,
            self._word_scores(model),
        )
        return partial(extend, self._table, text, given, *weights, search, *scratch)

    def _word_scores(self, model: DictModel) -> Array:
        """Each known word's scores are summed once for a model."""
        summed_for, scores = self._summed
        if summed_for is not model:
            words = self.encoder.vocabularies[WORD].listed() if self.encoder.kind == "words" else []
            # A text starts with two boundaries, and the ids of words start at two.
            text = self.encoder.encode([words[: _MOST_SUMMED // len(model.labels)]])[:-GAP]
            scores = self._table.word_scores(
                text, model.linear.layout, model.linear.weights, len(model.labels)
            )
            self._summed = model, scores
        return scores

    def _given_by_position(self, tokens: Tokens) -> Iterator[Any]:
        yield from [{}] * GAP
        for index in range(len(tokens)):
            yield given_features(tokens, index, self.encoder.kind, self.extra)
