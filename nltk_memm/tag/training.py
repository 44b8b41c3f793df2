"""Training a tagger's classifier, with the true tags as history. Start at `train_builtin`."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, count
from operator import countOf
from typing import Any

import numpy as np

from ..checks import brief
from ..classify.classifier import MaxentClassifier
from ..classify.featuresets import Feature, Featureset
from ..classify.labels import number_labels
from ..classify.model import DictModel, prune
from ..classify.options import Options, parse_options
from ..classify.training import amounts, choose_labels, dataset_of, learn, needs_bias, train_model
from ..classify.vectorizer import Collector, FeatureIndex
from ..kernels import Array
from ..linear import LinearModel, Matrix, Rows, all_or_nothing, side_by_side
from ..linear.sparse import NO_ROWS
from ..sequence.hashing import hash_table
from ..sequence.templates import BOUNDARY_ID, GAP, NO_ID
from ..unicode import composed
from .constraints import Constraints
from .examples import N_FOLDS, Labels, OneOf, TokenTable, tabulate
from .features.attributes import BOUNDARY
from .features.builtin import BuiltinFeatures, ExtraFeatures, user_features
from .features.describing import Describer
from .features.detector import Detector, DetectorFeatures
from .features.dictionary import NO_WORDS, TagCounts, TagDictionary
from .features.lexicon import Lexicon
from .features.schema import Schema, lexicon_prefix
from .features.templates import choose_templates, up_to_order
from .features.text import words_of
from .search import Decoder
from .sentences import Tokens, check_kind, count_positions, kind_of, word_of

_DROPOUT = 0.15  # the share of an example's features that AdaGrad leaves out
_SIGMA = 2.0  # with dropout, a narrower prior leaves the tagger less sure than it should be
_KEYWORDS = "feature_detector", "extra_features", "lexicons", "columns", "initial", "order", "beam"
_MANY_NEW = 0.1  # of the tokens: English treebanks have about 6%, and a Turkish one 25%
_FEW_NEW = 10  # examples of new words that a tag needs, to be given to others like them
_FAINT_SHARE = 0.005  # of the weights' total effect, which the fainter half or so add up to


@dataclass(frozen=True)
class _Start:
    """What training adds to: only templates, or all that an initial tagger knows."""

    templates: list[str]
    lexicons: Sequence[Lexicon] = ()
    values: Mapping[str, Sequence[Hashable]] = field(default_factory=dict)  # of each attribute
    dictionary: TagDictionary = NO_WORDS
    user_features: Sequence[Feature] = ()

    @classmethod
    def of(cls, old: BuiltinFeatures) -> "_Start":
        schema = old.schema
        values = {name: ids.listed() for name, ids in schema.vocabularies.items()}
        return cls(
            schema.templates, schema.lexicons, values, old.dictionary, old.user_index.features
        )

    def schema(self, more_lexicons: list[Lexicon], order: int) -> Schema:
        """Old values keep their ids, and the templates of new lexicons come last."""
        templates, lexicons = self.templates.copy(), list(self.lexicons)
        for lexicon in more_lexicons:
            if lexicon not in lexicons:
                templates += lexicon.templates(lexicon_prefix(len(lexicons)))
                lexicons.append(lexicon)
        return Schema(up_to_order(templates, order), lexicons, self.values)


def train_builtin(
    sentences: list[Tokens],
    tags: Labels,
    extra: ExtraFeatures | None,
    lexicons: list[Lexicon],
    order: int,
    options: Options,
    initial: Decoder | None,
    chosen_templates: Sequence[str] = (),
) -> tuple[BuiltinFeatures, MaxentClassifier]:
    """Describe each token by ids, find the keys that they make, and learn weights for each."""
    kind = _kind_of_tokens(sentences, lexicons, initial)
    versions, table = tabulate(sentences, tags, kind != "dicts", None in (options.labels or ()))
    examples, old_model = table.labelled(), initial.model if initial else None
    options = _weighted(options, examples)
    seen = examples.tags.tolist()
    labels, outputs = choose_labels(seen, options, old_model, share_parts=True)
    if BOUNDARY in labels:
        raise ValueError(f"the tag {BOUNDARY!r} is reserved for the ends of sentences")
    targets = number_labels(seen, labels, examples.place)

    if initial and isinstance(initial.features, BuiltinFeatures):
        start = _Start.of(initial.features)
    elif chosen_templates:
        start = _Start(list(chosen_templates))
    else:
        has_many_new_words = kind == "words" and _has_many_new_words(sentences)
        start = _Start(choose_templates(kind, has_many_new_words, outputs.parts.are_shared))
    schema = start.schema(lexicons, order)

    # Describe: each position gets the ids of its word's attributes, and those of its tag.
    text, dictionary = _describe_words(versions, table, kind, schema, labels, start.dictionary)
    tag_ids = schema.tag_ids(labels, grow=True)
    history = np.tile(tag_ids[-1], (len(text), 1))
    history[table.positions] = NO_ID
    history[examples.positions] = tag_ids[targets]
    user, user_rows = _read_user_features(sentences, examples, kind, extra, options, start)
    if taken := {name for name, _ in user}.intersection(schema.templates):
        name = min(taken)
        raise ValueError(f"the feature name {name!r} belongs to a built-in feature; choose another")

    # Find the keys, which are numbered after the user's features.
    templates, old_weights = schema.compile(), None
    keys = templates.keys_in(text, history, examples.positions, options.count_cutoff)
    if initial:
        keys, old_weights = _carried_over(initial, schema, keys, len(user))
    n_features = len(user) + len(keys)

    # Encode each example as a row of features.
    slots = hash_table(keys, np.arange(len(user), n_features))
    rows = side_by_side(templates.encode(slots, text, history, examples.positions), user_rows)
    del text, history, slots, table, examples

    # Learn, and keep only the features that are left with a weight.
    has_bias = needs_bias(rows, options, old_model)
    dataset = dataset_of(rows, targets, user, outputs.parts, has_bias, n_unnamed=len(keys))
    linear, training = learn(dataset, labels, options, old_weights)
    if options.solver.algorithm == "adagrad" and not initial:  # the others promise the optimum
        linear = _without_faint_weights(linear, len(user))
    # Single precision halves the file.
    weights, bias = (a.astype(np.float32).astype(float) for a in (linear.weights, linear.bias))
    linear, remains = prune(replace(linear, weights=weights, bias=bias), user)
    user_index = FeatureIndex(list(compress(user, remains)))
    features = BuiltinFeatures(
        kind, schema, dictionary, keys[remains[len(user) :]], user_index, extra, len(outputs.names)
    )
    index = FeatureIndex(features.list_features)
    model = DictModel(labels, index, linear, has_bias, outputs)
    return features, MaxentClassifier.from_model(model, training)


def train_with_detector(
    sentences: list[Tokens],
    tags: Labels,
    detector: Detector,
    options: Options,
    initial: Decoder | None,
) -> tuple[DetectorFeatures, MaxentClassifier]:
    """Train as any classifier, on the detector's dicts."""
    examples = tabulate(sentences, tags, False, None in (options.labels or ()))[1].labelled()

    def featuresets() -> Iterator[tuple[Featureset, Hashable]]:
        for number, indices in examples.by_sentence():
            tokens, history = list(sentences[number]), list[Hashable]()
            for index in indices:
                history += tags[number][len(history) : index]
                yield detector(tokens, index, history), tags[number][index]

    old_words, old_model = (initial.features.words, initial.model) if initial else ((), None)
    words = chain(old_words, filter(None, map(word_of, chain.from_iterable(sentences))))
    model, training = train_model(
        featuresets(), _weighted(options, examples), old_model, examples.place, share_parts=True
    )
    features = DetectorFeatures(detector, dict.fromkeys(words))
    return features, MaxentClassifier.from_model(model, training)


def train_completing(
    sentences: list[Tokens],
    labels: Labels,
    train: Callable[[Labels], Decoder],
    initial: Decoder | None,
) -> Decoder:
    """Train on the whole labels, let that model choose each `OneOf`, and train again on all."""
    if OneOf not in map(type, chain.from_iterable(labels)):
        return train(labels)
    whole: Labels = [[None if isinstance(x, OneOf) else x for x in row] for row in labels]
    if any(label is not None for label in chain.from_iterable(whole)):
        with all_or_nothing():
            judge = train(whole)
    elif initial:
        judge = initial
    else:
        raise ValueError("there are no wholly tagged tokens to train on")
    return train([list(_completed(*pair, judge)) for pair in zip(sentences, labels)])


def _completed(tokens: Tokens, labels: Sequence[Hashable], judge: Decoder) -> Iterator[Hashable]:
    if OneOf not in map(type, labels):
        return iter(labels)
    known, allowed = judge.model.labels, {}
    for index, label in enumerate(labels):
        choices = label.labels if isinstance(label, OneOf) else (label,)
        if choices[0] in known:
            allowed[index] = choices
    path = judge.best_tags([list(tokens)], Constraints(allowed))[GAP:-GAP]
    return (
        (known[path[index]] if index in allowed else None) if isinstance(label, OneOf) else label
        for index, label in enumerate(labels)
    )


def uses_adagrad(arguments: dict[str, Any]) -> bool:
    return str(arguments.get("algorithm") or "adagrad").lower() == "adagrad"


def tagger_options(arguments: dict[str, Any]) -> Options:
    """The classifier's options, with the defaults that suit a tagger."""
    if not uses_adagrad(arguments):
        return parse_options(arguments, _KEYWORDS)
    options = parse_options({"dropout": _DROPOUT, **arguments, "algorithm": "adagrad"}, _KEYWORDS)
    if arguments.get("gaussian_prior_sigma") is None:
        return replace(options, penalty=replace(options.penalty, sigma=_SIGMA))
    return options


def token_weights(options: Options, sentences: list[Tokens]) -> list[float] | None:
    """The user's `example_weights`, checked."""
    if options.example_weights is None:
        return None
    weights = amounts(options.example_weights, "example_weights")
    if len(weights) != (n_tokens := sum(map(len, sentences))):
        raise ValueError(f"{len(weights)} example_weights for {n_tokens} tokens")
    return weights.tolist()


def check_features(detector: Any, extra: Any, lexicons: list[Any], order: Any) -> None:
    """Raise an error unless these arguments of `MEMMTagger.train` are right, and go together."""
    for name, function in ("feature_detector", detector), ("extra_features", extra):
        if function is not None and not callable(function):
            raise TypeError(f"{name} must be a function, got {brief(function)}")
    for lexicon in lexicons:
        if not isinstance(lexicon, Lexicon):
            raise TypeError(f"lexicons must hold Lexicon objects, got {brief(lexicon)}")
    if detector and (extra or lexicons):
        name = "extra_features" if extra else "a lexicon"
        raise ValueError(f"{name} adds to the built-in features, not to a detector's")
    if order not in (None, 0, 1, 2):
        raise ValueError(f"order must be 0, 1 or 2, got {brief(order)}")


def inherit(
    initial: Decoder, detector: Detector | None, extra: ExtraFeatures | None, order: int | None
) -> tuple[Detector | None, ExtraFeatures | None, int | None]:
    """The functions and order to continue with. A function given again replaces the old one."""
    code: dict[str, Any] = initial.features.code
    if order not in (None, initial.order):
        raise ValueError(f"the initial model has order {initial.order}, not {order}")
    if detector and "feature_detector" not in code:
        raise ValueError("the initial model has the built-in features, not a feature_detector")
    detector, extra = detector or code.get("feature_detector"), extra or code.get("extra_features")
    return detector, extra, initial.order


def _kind_of_tokens(
    sentences: list[Tokens], lexicons: list[Lexicon], initial: Decoder | None
) -> str:
    kind = initial.features.kind if initial else kind_of(next(chain.from_iterable(sentences)))
    check_kind(sentences, kind := kind or "words")
    if lexicons and kind == "dicts":
        raise ValueError("lexicons look words up, and these tokens are dicts")
    return kind


def _weighted(options: Options, examples: TokenTable) -> Options:
    """The options with a weight for each example, in place of one for each of the user's tokens."""
    if options.example_weights is None:
        return options
    return replace(options, example_weights=np.array(options.example_weights)[examples.origins])


def _has_many_new_words(sentences: list[Tokens]) -> bool:
    """By Good and Turing, new words are about as common as those that occur once."""
    counts = Counter(chain.from_iterable(dict.fromkeys(sentences)))
    return countOf(counts.values(), 1) > _MANY_NEW * counts.total()


def _describe_words(
    sentences: list[Tokens],
    table: TokenTable,
    kind: str,
    schema: Schema,
    labels: list[Hashable],
    known: TagDictionary,
) -> tuple[Array, TagDictionary]:
    """The text's ids by [position, column], and the `known` dictionary with the text's words added.

    Each fold is described by the dictionary of the others, so that training meets unknown words,
    and words with new tags, about as often as tagging will. Where that leaves a tag with few new
    words, some of its known ones stand in for them.
    """
    text = np.full((count_positions(sentences), schema.n_columns), BOUNDARY_ID, np.int32)
    if kind == "dicts":
        return text, NO_WORDS
    written = words_of(table.tokens.tolist(), kind)
    distinct = dict(zip(dict.fromkeys(written), count()))
    forms = np.fromiter(map(distinct.__getitem__, written), np.intp)
    words = np.fromiter(map(composed, distinct), object)

    is_counted = table.is_labelled & ~table.is_copy
    targets = number_labels(table.tags[is_counted].tolist(), labels, table.place)
    counts = TagCounts(words[forms[is_counted]].tolist(), targets, labels, known)
    describer = Describer(schema, {})
    for fold in range(N_FOLDS):
        in_fold = table.folds == fold
        chosen, places = np.unique(forms[in_fold], return_inverse=True)
        others = counts.without(in_fold[is_counted])
        text[table.positions[in_fold]] = describer.learn(words[chosen].tolist(), others)[places]
    is_new = _are_new(words.tolist(), forms, table.folds, known.entries)
    is_old = np.fromiter(map(known.entries.__contains__, words), bool)[forms]
    rows = np.flatnonzero(is_counted)
    hidden = rows[_stand_ins(forms[rows], targets, is_new[rows], is_old[rows])]
    if len(hidden):
        others = counts.without(np.isin(forms[rows], forms[hidden]))
        ids = describer.learn(words[forms[hidden]].tolist(), others)
        ids[:, schema.columns_of("word", "lower")] = NO_ID
        text[table.positions[hidden]] = ids
    if "inside" in schema.of_words:
        # Or a new word's own weights would explain it, and leave its spelling little to learn.
        text[table.positions[is_new, np.newaxis], schema.columns_of("word", "lower")] = NO_ID
    schema.add_context(text, sentences, kind, grow=True)
    return text, counts.dictionary()


def _are_new(words: list[str], forms: Array, folds: Array, known: Iterable[str]) -> Array:
    """Which tokens, `words[forms]`, are in no other fold and are not `known`, in any case."""
    lower = dict(zip(dict.fromkeys(map(str.lower, known)), count()))
    n_known = len(lower)
    ids = np.array([lower.setdefault(word.lower(), len(lower)) for word in words])[forms]
    occurs = np.zeros((len(lower), N_FOLDS), bool)
    occurs[ids, folds] = True
    return (ids >= n_known) & (occurs.sum(axis=1) == 1)[ids]


def _stand_ins(forms: Array, targets: Array, is_new: Array, is_old: Array) -> list[int]:
    """Tokens to describe as new words, for the tags that have too few real ones to learn from.

    Every word was new once, so each may stand in once for a tag, the rarest first. It keeps another
    token with that tag. An initial tagger's words are old, and never stand in.
    """
    n_new = np.bincount(targets[is_new], minlength=targets.max() + 1)
    tokens = np.flatnonzero((n_new < _FEW_NEW)[targets] & ~is_new & ~is_old)
    pairs = forms[tokens] * len(n_new) + targets[tokens]
    _, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    rarest = np.argsort(counts, kind="stable")
    chosen = []
    for token in tokens[firsts[rarest[counts[rarest] > 1]]].tolist():
        if n_new[targets[token]] < _FEW_NEW:
            n_new[targets[token]] += 1
            chosen.append(token)
    return chosen


def _read_user_features(
    sentences: list[Tokens],
    examples: TokenTable,
    kind: str,
    extra: ExtraFeatures | None,
    options: Options,
    start: _Start,
) -> tuple[list[Feature], Matrix | Rows]:
    """The user's function sees only the user's own tokens. A copy gets its original's features."""
    if not extra and kind != "dicts":
        return [], NO_ROWS

    def featuresets() -> Iterator[Featureset]:
        for number, indices in examples.by_sentence():
            tokens, found = list(sentences[number]), dict[int, Featureset]()
            for index in indices:
                if index not in found:  # copied, since a function may return one dict every time
                    found[index] = dict(user_features(tokens, index, kind, extra).items())
                yield found[index]

    collector = Collector(options.numeric, examples.place, start.user_features)
    return collector.read(featuresets(), options.count_cutoff, examples.tags.tolist())


def _carried_over(
    initial: Decoder, schema: Schema, keys: Array, n_user: int
) -> tuple[Array, LinearModel]:
    """These keys with an initial tagger's, and its weights at their features' new numbers."""
    old = initial.features
    assert isinstance(old, BuiltinFeatures)
    old_keys = schema.compile().join(old.templates.split(old.keys))
    keys = np.union1d(keys, old_keys)
    old_user = np.arange(len(old.user_index.features))
    columns = np.append(old_user, n_user + np.searchsorted(keys, old_keys))
    return keys, initial.model.linear.renumbered(columns, n_user + len(keys))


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
