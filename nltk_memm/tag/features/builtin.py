"""The built-in features of a trained tagger: as NLTK dicts, and on the compiled path."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...classify.featuresets import Feature, Featureset, check_featureset
from ...classify.model import DictModel
from ...classify.vectorizer import FeatureIndex
from ...kernels import Array
from ...sequence.lattice import Lattice, Search
from ...sequence.scoring import NO_SCORES, WORD_ROW, Scorer, output_scores, search_text
from ...sequence.templates import GAP, NO_ID
from ...tables import quantity
from ..sentences import Places, Tokens, check_kind, words_of
from .attributes import ABSENT, BOUNDARY, POS
from .describing import Describer
from .dictionary import TagDictionary
from .schema import Schema
from .symbols import Respeller, with_paired_quotes
from .templates import cells_of

ExtraFeatures = Callable[[Tokens, int], Featureset]

_MOST_SUMMED = 400_000  # words times outputs, which take 16 MB


def user_features(tokens: Tokens, index: int, kind: str, extra: ExtraFeatures | None) -> Featureset:
    """The features that come from the user: a dict token's own, and the extra ones."""
    if extra is None:
        return tokens[index] if kind == "dicts" else {}
    features = extra(tokens, index)
    if not hasattr(features, "items"):
        check_featureset(features, f"extra_features for token {index}")
    return {**tokens[index], **features} if kind == "dicts" else features


class BuiltinFeatures:
    """The model's features are the user's, and then the templates' sorted `keys`, once found.

    Threads may share it.
    """

    def __init__(
        self,
        kind: str,
        schema: Schema,
        dictionary: TagDictionary,
        user_index: FeatureIndex,
        extra: ExtraFeatures | None,
        n_outputs: int,
        respells: bool = True,
    ) -> None:
        """`kind` is the tokens'. If it `respells`, it reads unknown symbols as known ones."""
        self.kind, self.schema, self.dictionary = kind, schema, dictionary
        self.user_index, self.extra, self.respells = user_index, extra, respells
        self.templates, self.words = schema.compile(), dictionary.entries
        self.keys: Array = np.empty(0, np.int64)
        self._respeller = Respeller(self.words if respells else {})
        self._describer = Describer(schema, self.words)
        self._summed_words = self._describer.remember(list(self.words), _MOST_SUMMED // n_outputs)
        self._compiled: tuple[DictModel, Scorer] | None = None

    @property
    def summary(self) -> str:
        lexicons = self.schema.lexicons
        additions = [quantity(len(lexicons), "lexicon")] if lexicons else []
        additions += ["extra_features"] if self.extra else []
        return ", and ".join([f"built in, for {self.kind}", *additions])

    @property
    def code(self) -> dict[str, Any]:
        """The user's functions that it calls, by the keyword that passes them."""
        return {"extra_features": self.extra} if self.extra else {}

    def featureset(self, tokens: Tokens, index: int, history: Sequence[Hashable]) -> Featureset:
        """The same features that the compiled path finds, as a dict."""
        window = self._window(list(tokens), index, history)
        features = dict(user_features(tokens, index, self.kind, self.extra))
        for template in self.schema.templates:
            cells = cells_of(template)
            values = tuple(window[offset].get(name, BOUNDARY) for name, offset in cells)
            if self.schema.width(cells[0][0]) > 1:
                features.update(_feature(template, value, is_wide=True) for value in values[0])
            elif ABSENT not in values:
                features[template] = values if len(values) > 1 else values[0]
        return features

    def list_features(self) -> list[Feature]:
        """What each of the model's features is called in a featureset."""
        features = list(self.user_index.features)
        values = {name: list(ids) for name, ids in self.schema.vocabularies.items()}
        for template, ids in zip(self.schema.templates, self.templates.split(self.keys)):
            names = [name for name, _ in cells_of(template)]
            cells = [map(values[n].__getitem__, cell.tolist()) for n, cell in zip(names, ids)]
            is_wide = self.schema.width(names[0]) > 1
            joined = zip(*cells) if len(cells) > 1 else cells[0]
            features += [_feature(template, value, is_wide) for value in joined]
        return features

    def lattice(
        self, sentences: list[Tokens], first: int, model: DictModel, search: Search
    ) -> Lattice:
        """Search some sentences, which errors number from `first`."""
        scorer = self._compile(model)
        try:
            text = self._text(sentences)
        except TypeError:
            check_kind(sentences, self.kind, first)
            raise
        user_scores = NO_SCORES
        if self.extra or self.kind == "dicts":
            featuresets = chain.from_iterable(map(self._user_features_by_position, sentences))
            rows = self.user_index.encode(featuresets, Places(sentences, GAP, first))
            user_scores = output_scores(model.linear, rows)
        if self.extra or self.kind != "words":  # then the words alone decide nothing
            search = search._replace(decisive_lead=math.inf)
        return search_text(scorer, text, user_scores, search)

    def _compile(self, model: DictModel) -> Scorer:
        """Done once for each model, since a classifier's weights can be set."""
        compiled = self._compiled
        if compiled is None or compiled[0] is not model:
            tag_ids, words = self.schema.tag_ids(model.labels), self._summed_words
            scorer = Scorer.of(self.templates, self.keys, model.linear, tag_ids, words)
            compiled = self._compiled = model, scorer
        return compiled[1]

    def _text(self, sentences: Sequence[Tokens]) -> Array:
        """The ids [position, column]. A token of a wrong kind raises a TypeError, with no place."""
        words = words_of(list(chain.from_iterable(sentences)), self.kind)
        text, unknown = self._describer.text(words, list(map(len, sentences)))
        if len(unknown):
            symbols = {position: words[number] for number, position in unknown.tolist()}
            if self._respeller.pairs_quotes and '"' in symbols.values():
                return self._text(list(map(with_paired_quotes, sentences)))
            stand_ins = {position: self._respeller(word) for position, word in symbols.items()}
            if respelt := {at: word for at, word in stand_ins.items() if word != symbols[at]}:
                rows, _ = self._describer.text(list(respelt.values()), [len(respelt)])
                rows[:, WORD_ROW] = NO_ID  # so that a stand-in is never settled by itself alone
                text[list(respelt)] = rows[GAP:-GAP]
        self.schema.add_context(text, sentences, self.kind)
        return text

    def _window(
        self, tokens: list[Any], index: int, history: Sequence[Hashable]
    ) -> dict[int, dict[str, Any]]:
        """The attributes of the tokens near one, by offset. Beyond the sentence there are none."""
        window: dict[int, dict[str, Any]] = {offset: {} for offset in range(-GAP, GAP + 1)}
        places = range(max(index - GAP, 0), min(index + GAP + 1, len(tokens)))
        check_kind([tokens[places.start : places.stop]], self.kind)
        if self._respeller.pairs_quotes:
            tokens = with_paired_quotes(tokens)
        near = tokens[places.start : places.stop]
        words = list(map(self._respeller, words_of(near, self.kind)))
        columns: dict[str, Any] = self._describer.values(words)
        if self.kind == "pairs":
            columns[POS] = [pos for _, pos in near]
        for name, attribute in self.schema.of_context.items():
            found = attribute.values(words_of(tokens, self.kind))
            columns[name] = [found.get(place, ABSENT) for place in places]
        for name, function in self.schema.of_tags.items():
            columns[name] = map(function, history[places.start : index])
        for name, column in columns.items():
            for place, value in zip(places, column):
                window[place - index][name] = value
        return window

    def _user_features_by_position(self, tokens: Tokens) -> Iterator[Any]:
        yield from [{}] * GAP
        for index in range(len(tokens)):
            yield user_features(tokens, index, self.kind, self.extra)


def _feature(template: str, value: Any, is_wide: bool) -> Feature:
    """A dict has one value for each name, so each value of a wide attribute joins its name."""
    return (f"{template}={value}", True) if is_wide else (template, value)
