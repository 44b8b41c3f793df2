"""Training a tagger's classifier, with the true tags as history."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, count, repeat

import numpy as np

from ..classify.collect import Collector
from ..classify.featuresets import Feature, Featureset
from ..classify.index import FeatureIndex
from ..classify.labels import number_labels
from ..classify.model import DictModel, prune
from ..classify.options import Options
from ..classify.training import choose_labels, kinds_of, learn, needs_bias, train_model
from ..kernels import Array
from ..linear import LinearModel, Matrix, Rows, Training, side_by_side
from ..linear.sparse import NO_ROWS
from ..sequence.hashing import hash_table
from ..sequence.templates import BOUNDARY_ID, GAP, NO_ID
from .examples import N_FOLDS, Examples
from .features.attributes import BOUNDARY, Words
from .features.builtin import BuiltinFeatures, ExtraFeatures, user_features
from .features.detector import Detector, DetectorFeatures
from .features.dictionary import TagCounts, TagDictionary
from .features.lexicon import Lexicon
from .features.schema import Schema, lexicon_prefix
from .features.templates import choose_templates, up_to_order
from .features.text import sentence_words, split_tokens
from .sentences import Tokens, check_kind, count_positions, kind_of, word_of

_FAINT_SHARE = 0.005  # about half the weights then go, at no cost on development text


def train_with_detector(
    sentences: list[Tokens],
    tags: list[Sequence[Hashable]],
    detector: Detector,
    options: Options,
    initial: tuple[DetectorFeatures, DictModel] | None,
) -> tuple[DetectorFeatures, DictModel, Training]:
    examples = Examples(sentences, tags, None, options)

    def featuresets() -> Iterator[tuple[Featureset, Hashable]]:
        for number, indices in examples.labelled():
            tokens, history = list(sentences[number]), list[Hashable]()
            for index in indices:
                history += tags[number][len(history) : index]
                yield detector(tokens, index, history), tags[number][index]

    old_words, old_model = (initial[0].words, initial[1]) if initial else ((), None)
    words = chain(old_words, filter(None, map(word_of, chain.from_iterable(sentences))))
    model, training = train_model(
        featuresets(), examples.options(), old_model, examples.place, share_parts=True
    )
    return DetectorFeatures(detector, dict.fromkeys(words)), model, training


def train_builtin(
    sentences: list[Tokens],
    tags: list[Sequence[Hashable]],
    extra: ExtraFeatures | None,
    lexicons: list[Lexicon],
    order: int,
    options: Options,
    initial: tuple[BuiltinFeatures, DictModel] | None,
) -> tuple[BuiltinFeatures, DictModel, Training]:
    """Describe each token by ids, find the keys that they make, and learn a weight for each."""
    old, old_model = initial or (None, None)
    kind = old.kind if old else kind_of(next(chain.from_iterable(sentences))) or "words"
    check_kind(sentences, kind)
    if lexicons and kind == "dicts":
        raise ValueError("lexicons look words up, and these tokens are dicts")
    examples = Examples(sentences, tags, kind, options)
    options = examples.options()
    labels, outputs = choose_labels(examples.tags, options, old_model, share_parts=True)
    if BOUNDARY in labels:
        raise ValueError(f"the tag {BOUNDARY!r} is reserved for the ends of sentences")
    targets = number_labels(examples.tags, labels, examples.place)

    names = (
        old.schema.templates
        if old
        else choose_templates(kind, examples.has_many_new_words(), outputs.parts.are_shared)
    )
    schema = _schema_for(names, order, lexicons, old)
    positions = np.arange(len(examples.origins))
    positions += GAP * np.repeat(np.arange(len(examples.lengths)) + 1, examples.lengths)
    text, dictionary = _describe(examples, positions, kind, schema, targets, labels, old)
    tag_ids = schema.tag_ids(labels, grow=True)
    history = np.tile(tag_ids[-1], (len(text), 1))
    history[positions] = NO_ID
    positions = positions[examples.is_labelled]
    history[positions] = tag_ids[targets]

    user, user_rows = _read_user_features(examples, kind, extra, options, schema, old)
    templates, start = schema.compile(), None
    keys = templates.keys_in(text, history, positions, options.count_cutoff)
    if old and old_model:
        old_keys = templates.join(old.templates.split(old.keys))
        keys = np.union1d(keys, old_keys)
        old_user = np.arange(len(old.user_index.features))
        columns = np.append(old_user, len(user) + np.searchsorted(keys, old_keys))
        start = old_model.linear.renumbered(columns, len(user) + len(keys))
    n_features = len(user) + len(keys)
    slots = hash_table(keys, np.arange(len(user), n_features))
    rows = side_by_side(templates.encode(slots, text, history, positions), user_rows)
    del text, history, slots

    has_bias = needs_bias(rows, options, old_model)
    linear, training = learn(
        rows,
        targets,
        labels,
        options,
        n_features=n_features,
        parts=outputs.parts,
        bias=has_bias,
        initial=start,
        **kinds_of(user, n_features),
    )
    if options.solver.algorithm == "adagrad" and not old:  # the others promise the optimum
        linear = _without_faint_weights(linear, len(user))
    # Single precision halves the file.
    weights, bias = (a.astype(np.float32).astype(float) for a in (linear.weights, linear.bias))
    linear, remains = prune(replace(linear, weights=weights, bias=bias), user)
    user_index = FeatureIndex(list(compress(user, remains)))
    features = BuiltinFeatures(
        kind, schema, dictionary, keys[remains[len(user) :]], user_index, extra, len(outputs.names)
    )
    index = FeatureIndex(features.list_features)
    return features, DictModel.of(labels, index, linear, has_bias, outputs), training


def _without_faint_weights(model: LinearModel, first_feature: int) -> LinearModel:
    """Zero the weights that matter least, from a feature on, until they make up `_FAINT_SHARE`.

    A small weight still matters if its feature is common. The root of the count did best.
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


def _schema_for(
    templates: list[str], order: int, lexicons: list[Lexicon], old: BuiltinFeatures | None
) -> Schema:
    """A model that continues keeps its lexicons and ids, and may gain more."""
    templates, all_lexicons = templates.copy(), list(old.schema.lexicons) if old else []
    for lexicon in lexicons:
        if lexicon not in all_lexicons:
            templates += lexicon.templates(lexicon_prefix(len(all_lexicons)))
            all_lexicons.append(lexicon)
    values = {name: ids.listed() for name, ids in old.schema.vocabularies.items()} if old else {}
    return Schema(up_to_order(templates, order), all_lexicons, values)


def _describe(
    examples: Examples,
    positions: Array,
    kind: str,
    schema: Schema,
    targets: Array,
    labels: list[Hashable],
    old: BuiltinFeatures | None,
) -> tuple[Array, TagDictionary]:
    """The text's ids, and its dictionary.

    Each fold is described by the dictionary of the others, so that training meets unknown words,
    and words with new tags, about as often as tagging will.
    """
    text = np.full((count_positions(examples.sentences), schema.n_columns), BOUNDARY_ID, np.int32)
    if kind == "dicts":
        return text, TagDictionary({}, np.empty(0, np.int64))
    tokens = list(chain.from_iterable(examples.sentences))
    distinct = dict(zip(dict.fromkeys(tokens), count()))
    numbers = np.fromiter(map(distinct.__getitem__, tokens), np.intp, len(tokens))
    words, pos = (np.fromiter(column, object) for column in split_tokens(list(distinct), kind))

    counted = examples.is_labelled & ~examples.is_copy
    if old:
        tags = list(compress(examples.tags, counted[examples.is_labelled]))
        counted[counted.copy()] = old.dictionary.admits(words[numbers[counted]].tolist(), tags)
    counts = TagCounts(
        words[numbers[counted]].tolist(),
        targets[counted[examples.is_labelled]],
        labels,
        old.dictionary if old else None,
    )
    for fold in range(N_FOLDS):
        in_fold = examples.folds == fold
        chosen, places = np.unique(numbers[in_fold], return_inverse=True)
        column = Words(
            words[chosen].tolist(), pos[chosen].tolist(), counts.without(in_fold[counted])
        )
        ids = [repeat(NO_ID), *schema.word_ids(column)]
        rows = np.stack([np.fromiter(each, np.int32, len(chosen)) for each in ids], axis=1)
        text[positions[in_fold]] = rows[places]
    if "inside" in schema.of_words:
        # Or a new word's own weights would explain it, and leave its spelling little to learn.
        is_new = _are_new(words.tolist(), numbers, examples.folds, old.words if old else ())
        text[positions[is_new, np.newaxis], schema.columns_of("word", "lower")] = NO_ID
    schema.add_context(text, sentence_words(examples.sentences, kind), grow=True)
    return text, counts.dictionary()


def _are_new(words: list[str], numbers: Array, folds: Array, known: Iterable[str]) -> Array:
    """Which tokens, `words[numbers]`, are in no other fold and are not `known`, in any case."""
    lower = dict(zip(dict.fromkeys(map(str.lower, known)), count()))
    n_known = len(lower)
    ids = np.array([lower.setdefault(word.lower(), len(lower)) for word in words])[numbers]
    occurs = np.zeros((len(lower), N_FOLDS), bool)
    occurs[ids, folds] = True
    return (ids >= n_known) & (occurs.sum(axis=1) == 1)[ids]


def _read_user_features(
    examples: Examples,
    kind: str,
    extra: ExtraFeatures | None,
    options: Options,
    schema: Schema,
    old: BuiltinFeatures | None,
) -> tuple[list[Feature], Matrix | Rows]:
    """The user's function sees only the user's own tokens. A copy gets its original's features."""
    if not extra and kind != "dicts":
        return [], NO_ROWS

    def featuresets() -> Iterator[Featureset]:
        latest, found = -1, list[Featureset]()
        for number, indices in examples.labelled():
            if number != latest:
                latest, tokens = number, list(examples.originals[number])
                # Copied, since a function may hand back one dict again and again.
                found = [dict(user_features(tokens, i, kind, extra).items()) for i in indices]
            yield from found

    collector = Collector(options.numeric, examples.place, old.user_index.features if old else ())
    features, rows = collector.read(featuresets(), options.count_cutoff, examples.tags)
    if taken := {name for name, _ in features}.intersection(schema.templates):
        name = min(taken)
        raise ValueError(f"the feature name {name!r} belongs to a built-in feature; choose another")
    return features, rows
