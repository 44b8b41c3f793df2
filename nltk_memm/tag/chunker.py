"""`MEMMChunker`: phrases and named entities, found by tagging each token with its state."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, product
from typing import Any, ClassVar, NamedTuple, Self

from nltk.chunk import ChunkParserI, ChunkScore
from nltk.probability import DictionaryProbDist
from nltk.tree import Tree

from ..checks import brief, checked_text
from ..storage import Saveable, State, checking, require
from ..storage.ready_made import shared
from ..tables import Table, as_markdown, quantity
from .arguments import uses_adagrad
from .chunk_states import STATES, States, run_of, states_of, states_to_learn, tokens_and_spans
from .completing import OneOf
from .constraints import Constraints, Masks
from .entities import (
    ENGLISH,
    LINES,
    PARAGRAPHS,
    TOKENIZINGS,
    Entity,
    MarkedText,
    Misfits,
    Passage,
    passages,
    tokenizing_for,
)
from .features.builtin import ExtraFeatures
from .features.detector import Detector
from .features.templates import CHARACTERS
from .sentences import Tagged, Tokens, as_list, split_tagged
from .spans import (
    Scheme,
    Span,
    parse_tag,
    scheme_of,
    spans_to_tree,
    strays,
    tree_to_spans,
)
from .tagger import MEMMTagger

_IOB2 = Scheme("IOB2")
_NEGLIGIBLE = 1e-6  # a probability
_DROPOUT = 0.3  # twice a tagger's: most names are new, so their context must be learnt too
_MOSTLY = 0.75  # of the tokens: even in Chinese, only about half of all words are one character
_CHARACTERS_BEAM = 8  # each type must stay in the running until a chunk's end
_OUTSIDE_WEIGHT = 0.2  # of a character outside all chunks, or too few chunks are ever begun


class Chunk(NamedTuple):
    """The tokens `tokens[start:end]`, their type, and the probability that all three are right."""

    start: int
    end: int
    label: str
    confidence: float


class _ShownScore(ChunkScore):
    """NLTK's scores, which a notebook shows as a table."""

    def _repr_markdown_(self) -> str:
        shares = self.accuracy(), self.precision(), self.recall(), self.f_measure()
        header = "IOB accuracy", "precision", "recall", "F1"
        return as_markdown([Table([[f"{share:.2%}" for share in shares]], ">>>>", header)])


class MEMMChunker(Saveable, ChunkParserI):
    """A chunk parser over words or (word, POS) tokens. Make one with `train` or `load`.

    >>> tree = Tree("S", [Tree("NP", [("the", "DT"), ("dog", "NN")]), ("barks", "VBZ")])
    >>> print(MEMMChunker.train([tree], trace=0).parse(tree.leaves()))
    (S (NP the/DT dog/NN) barks/VBZ)
    """

    KIND = "chunker"
    _OWN_ATTRIBUTES: ClassVar = {"tagger", "scheme", "tokenizing", "_states"}

    def __init__(
        self, tagger: MEMMTagger, scheme: Scheme = _IOB2, tokenizing: str = ENGLISH
    ) -> None:
        self.tagger, self.scheme, self.tokenizing = tagger, scheme, tokenizing
        self._states = States(tagger.classifier().labels())

    @classmethod
    def train(
        cls,
        chunk_trees: Iterable[Tree],
        feature_detector: Detector | None = None,
        **options: Any,
    ) -> Self:
        """Train on trees whose subtrees are chunks. The options are those of `MEMMTagger.train`.

        :param labels: all types of chunk, in order, if some may be missing from the trees.
        :param initial: a chunker to go on from. The trees may have chunk types that it lacks.
        """
        if isinstance(chunk_trees, Tree):
            raise TypeError("expected a list of chunk trees, got one tree")
        sentences = [
            list(zip(tokens, STATES.tags(spans, len(tokens))))
            for tokens, spans in _split_trees(chunk_trees)
        ]
        return cls._train(sentences, None, feature_detector, **options)

    @classmethod
    def train_tagged(
        cls,
        tagged_sents: Iterable[Any],
        feature_detector: Detector | None = None,
        **options: Any,
    ) -> Self:
        """Train on sentences of (token, tag) pairs in IOB or a like scheme, which it remembers."""
        texts, taggings = split_tagged(tagged_sents)
        counts = Counter(tag for tags in taggings for tag in tags if tag is not None)
        if slips := sorted(map(repr, strays(counts))):
            usual = "all of one scheme, such as O, B-PER and I-PER"
            raise ValueError(f"expected tags that are {usual}; got {', '.join(slips[:5])}")
        scheme = scheme_of(taggings)
        sentences = [
            list(zip(tokens, states_to_learn(tags, scheme or _IOB2)))
            for tokens, tags in zip(texts, taggings)
        ]
        return cls._train(sentences, scheme, feature_detector, **options)

    @classmethod
    def train_spans(
        cls,
        examples: Iterable[tuple[str, Iterable[tuple[int, int, str]]]],
        feature_detector: Detector | None = None,
        **options: Any,
    ) -> Self:
        """Train on texts, each with a list of (start, end, label), which count characters.

        The chunker cuts texts into fine tokens, and `entities` does the same. A warning counts the
        spans that cannot be learnt, because they cut a token or overlap another.
        """
        texts = _marked_texts(examples)
        tokenizing, misfits = tokenizing_for(texts), Misfits()
        if getattr(options.get("initial"), "tokenizing", LINES) == PARAGRAPHS:
            tokenizing = PARAGRAPHS
        sentences = []
        for number, marked in enumerate(texts):
            sentences += marked.tagged(tokenizing, misfits, f"example {number}", STATES)
        if misfits:
            warnings.warn(f"could not learn from {misfits}", stacklevel=2)
        chunker = cls._train(sentences, None, feature_detector, **options)
        chunker.tokenizing = tokenizing
        return chunker

    @classmethod
    def english(cls) -> Self:
        """The chunker behind `ne_chunk`. It is read once, but each call's settings are its own."""
        chunker = shared(MEMMChunker, "english-entities")
        return cls(MEMMTagger.sharing(chunker.tagger), chunker.scheme, chunker.tokenizing)

    def labels(self) -> list[str]:
        """The types of chunk that it knows."""
        return self._states.types.copy()

    def tagset(self) -> list[str]:
        """The tags that it can give, in its `scheme`."""
        return self._states.tagset(self.scheme)

    def parse(self, tokens: Tokens, constraints: Constraints | None = None) -> Tree:
        """A tree with the tokens as leaves, and a subtree for each chunk.

        :param constraints: these name tags, such as "B-NP" and "O", or types, such as "NP".
        """
        return spans_to_tree(*tokens_and_spans(self.tagger.tag(tokens, self._masks(constraints))))

    def parse_sents(
        self, sents: Iterable[Tokens], constraints: Constraints | None = None
    ) -> list[Tree]:
        """`parse` for each sentence, but faster."""
        found = self.tagger.tag_sents(sents, self._masks(constraints))
        return [spans_to_tree(*tokens_and_spans(tagged)) for tagged in found]

    def parse_one(self, sent: Tokens) -> Tree:
        """The same as `parse`."""
        return self.parse(sent)

    def parse_all(self, sent: Tokens) -> list[Tree]:
        """The one parse, in a list."""
        return [self.parse(sent)]

    def best_spans(self, sents: Iterable[Tokens]) -> list[list[Span]]:
        """The (start, end, label) of each sentence's chunks, without the cost of confidences."""
        found = self.tagger.tag_sents(sents, self._masks(None))
        return [tokens_and_spans(tagged)[1] for tagged in found]

    def spans(self, tokens: Tokens, constraints: Constraints | None = None) -> list[Chunk]:
        """The chunks of `parse`, each with its place and its confidence."""
        masks = self._masks(constraints)
        return self._chunks([self.tagger.tag(tokens, masks)], masks)[0]

    def entities(self, text: str) -> list[Entity]:
        """The chunks of a string, each with its offsets in characters and its confidence."""
        text = checked_text(text)
        if self.tagger.token_kind in ("pairs", "dicts"):
            raise ValueError("this chunker needs more than words, so give its tokens to `spans`")
        found = list(passages(text, self.tokenizing, self.tagger.knows))
        return list(chain.from_iterable(self.entities_by_passage(text, found)))

    def entities_by_passage(self, text: str, found: list[Passage]) -> list[list[Entity]]:
        """`entities`, for a text that is already cut."""
        masks = self._masks(None)
        taggings = self.tagger.tag_sents([passage.words for passage in found], masks)
        entities: list[list[Entity]] = []
        for passage, chunks in zip(found, self._chunks(taggings, masks)):
            entities.append([])
            for first, stop, label, confidence in chunks:
                start, end = passage.characters(first, stop)
                entities[-1].append(Entity(text[start:end], start, end, label, confidence))
        return entities

    def prob_spans(
        self, tokens: Tokens, spans: Sequence[Span], constraints: Constraints | None = None
    ) -> list[float]:
        """For each (start, end, label), the probability that just this chunk is in the sentence."""
        if not spans:
            return []
        return self.tagger.prob_runs(tokens, map(run_of, spans), self._masks(constraints))

    def prob_tag(
        self, tokens: Tokens, constraints: Constraints | None = None
    ) -> list[tuple[Any, DictionaryProbDist]]:
        """Each token with the probability of each tag in its `scheme`."""
        tokens, masks = as_list(tokens, "a list of tokens"), self._masks(constraints)
        of_states = [marginal for _, marginal in self.tagger.prob_tag(tokens, masks)]
        tags = {tag: states_of(tag, self.scheme) for tag in self.tagset()}
        rows = [{tag: sum(map(each.prob, tags[tag])) for tag in tags} for each in of_states]
        if self.scheme.name == "IOB1":
            self._mark_adjoining_chunks(tokens, masks, rows)
        return list(zip(tokens, map(DictionaryProbDist, rows)))

    def tag_sents(
        self, sents: Iterable[Tokens], constraints: Constraints | None = None
    ) -> list[Tagged]:
        """Each sentence as (token, tag) pairs, with the tags in its `scheme`."""
        found = self.tagger.tag_sents(sents, self._masks(constraints))
        return self._states.respelt(found, self.scheme)

    def iob_sents(
        self, sents: Iterable[Tokens], constraints: Constraints | None = None
    ) -> list[list[tuple[Any, ...]]]:
        """The chunks of each sentence as (word, POS, IOB tag) triples. Each chunk starts with B."""
        found = self.tagger.tag_sents(sents, self._masks(constraints))
        return [
            [(*token, tag) if isinstance(token, tuple) else (token, tag) for token, tag in tagged]
            for tagged in self._states.respelt(found, _IOB2)
        ]

    def nbest(
        self, tokens: Tokens, n: int, constraints: Constraints | None = None
    ) -> list[tuple[Tagged, float]]:
        """The `n` likeliest taggings in its `scheme`, with their base-2 log probabilities."""
        ranked = self.tagger.nbest(tokens, n, self._masks(constraints))
        taggings = self._states.respelt([tagged for tagged, _ in ranked], self.scheme)
        return [(tagged, logprob) for tagged, (_, logprob) in zip(taggings, ranked)]

    def accuracy(self, gold: Iterable[Tree]) -> ChunkScore:
        """Precision, recall and F-measure against the chunk trees in `gold`."""
        sentences, score = _split_trees(gold), _ShownScore()
        found = self.best_spans(tokens for tokens, _ in sentences)
        for (tokens, spans), ours in zip(sentences, found):
            # NLTK's scorer takes only (word, POS) leaves.
            leaves = [token if isinstance(token, tuple) else (str(token), "") for token in tokens]
            score.score(spans_to_tree(leaves, spans), spans_to_tree(leaves, ours))
        return score

    def to_state(self) -> State:
        """What a model file holds."""
        own = {"kind": self.KIND, "scheme": list(self.scheme), "tokenizing": self.tokenizing}
        return self.tagger.to_state() | own

    def _users_code(self) -> dict[str, Any]:
        return self.tagger._users_code()

    def _restore(
        self,
        saved: State,
        source: object,
        feature_detector: Detector | None = None,
        extra_features: ExtraFeatures | None = None,
    ) -> None:
        tagger = MEMMTagger.from_state(saved, source, feature_detector, extra_features)
        with checking(source):
            scheme = Scheme(*saved["scheme"])
            require(scheme.is_valid(), "its tag scheme is unknown")
            require(saved["tokenizing"] in TOKENIZINGS, "its tokenising is unknown")
            MEMMChunker.__init__(self, tagger, scheme, saved["tokenizing"])

    def __setstate__(self, pickled: State) -> None:
        if "tagger" not in pickled:
            super().__setstate__(pickled)
            return
        self.__dict__.update(pickled)  # up to format 2, the tagger was pickled as itself
        MEMMChunker.__init__(self, self.tagger, Scheme(*pickled.get("scheme", _IOB2)))

    def __repr__(self) -> str:
        return f"<MEMMChunker: {quantity(len(self.labels()), 'chunk type')}>"

    @classmethod
    def _train(
        cls,
        sentences: list[Tagged],
        scheme: Scheme | None,
        feature_detector: Detector | None,
        initial: MEMMChunker | None = None,
        labels: Iterable[str] | None = None,
        **options: Any,
    ) -> Self:
        types = _types_in(sentences)
        if labels is not None:
            types = _listed_types(labels, types)
        if initial is not None:
            if not isinstance(initial, MEMMChunker):
                raise TypeError(f"initial must be an MEMMChunker, got {brief(initial)}")
            types = list(dict.fromkeys([*initial.labels(), *types]))
            scheme, options["initial"] = initial.scheme, initial.tagger
        states, scheme = States.of_types(types), scheme or _IOB2
        if not feature_detector and _chunks_are_spelt_out(sentences):
            options["_templates"] = CHARACTERS
            options.setdefault("beam", _CHARACTERS_BEAM)
            if options.get("class_weights") is None:
                options["class_weights"] = {scheme.tag("O"): _OUTSIDE_WEIGHT}
            if options.get("order") is None and initial is None:
                options["order"] = 1
        if isinstance(by_name := options.get("class_weights"), Mapping):
            options["class_weights"] = {
                state: weight
                for name, weight in by_name.items()
                for state in states.named(name, scheme, "class_weights")
            }
        if uses_adagrad(options):
            options.setdefault("dropout", _DROPOUT)
        tagger = MEMMTagger.train(sentences, feature_detector, labels=states.names, **options)
        return cls(tagger, scheme, initial.tokenizing if initial else ENGLISH)

    def _chunks(self, taggings: list[Tagged], masks: Masks) -> list[list[Chunk]]:
        """Confidences need a wider search, which only the sentences with a chunk get."""
        split = list(map(tokens_and_spans, taggings))
        runs = [(tokens, map(run_of, spans)) for tokens, spans in split if spans]
        confidences = iter(self.tagger.prob_runs_sents(runs, masks))
        return [[Chunk(*span, next(confidences)) for span in spans] for _, spans in split]

    def _mark_adjoining_chunks(
        self, tokens: Tokens, masks: Masks, rows: list[dict[str, float]]
    ) -> None:
        """In IOB1, a chunk's first token has B only directly after a chunk of the same type."""
        places, runs = [], []
        for (index, row), label in product(enumerate(rows), self.labels()):
            first, inner = self.scheme.tag("B", label), self.scheme.tag("I", label)
            if index and min(rows[index - 1][inner], row[first]) > _NEGLIGIBLE:
                for letters in product("ES", "BS"):
                    places.append((row, first, inner))
                    runs.append((index - 1, [STATES.tag(letter, label) for letter in letters]))
            row[first] = 0.0
        for (row, first, inner), share in zip(places, self.tagger.prob_runs(tokens, runs, masks)):
            row[first] += share
            row[inner] = max(row[inner] - share, 0.0)

    def _masks(self, constraints: Constraints | None) -> Masks:
        return self._states.masks(constraints, self.scheme)


def _marked_texts(examples: Iterable[Any]) -> list[MarkedText]:
    texts = []
    for number, example in enumerate(as_list(examples, "a list of (text, spans) pairs")):
        try:
            if not isinstance(example, list | tuple) or len(example) != 2:
                raise TypeError(f"expected a (text, spans) pair, got {brief(example)}")
            texts.append(MarkedText.checked(*example))
        except (TypeError, ValueError) as error:
            raise type(error)(f"example {number}: {error}") from None
    return texts


def _chunks_are_spelt_out(sentences: list[Tagged]) -> bool:
    """Whether most tokens are characters, and some chunk has several."""
    tokens = [token for sentence in sentences for token, _ in sentence]
    n_characters = sum(isinstance(token, str) and len(token) == 1 for token in tokens)
    states = (state for sentence in sentences for _, state in sentence if isinstance(state, str))
    return n_characters > _MOSTLY * len(tokens) and any(state[0] in "BIE" for state in states)


def _types_in(sentences: list[Tagged]) -> list[str]:
    found = {state for sentence in sentences for _, state in sentence} - {"O", None}
    states: list[Any] = [each.labels[0] if isinstance(each, OneOf) else each for each in found]
    return sorted({state[2:] for state in states})


def _listed_types(labels: Iterable[str], seen: list[str]) -> list[str]:
    """The types that `labels` names, by themselves or by tags. They must cover those `seen`."""
    types = []
    for label in as_list(labels, "labels to be a list of chunk types"):
        if not isinstance(label, str):
            raise TypeError(f"a chunk's type is a string, got {brief(label)} among the labels")
        parsed = None if label in seen else parse_tag(label)
        if not (parsed and parsed.letter == "O"):
            types.append(parsed.label if parsed and (parsed.label or "" in seen) else label)
    if missing := [label for label in seen if label not in types]:
        raise ValueError(f"the text has chunks of the type {missing[0]!r}, which labels lacks")
    return list(dict.fromkeys(types))


def _split_trees(trees: Iterable[Tree]) -> list[tuple[list[Any], list[Span]]]:
    listed = as_list(trees, "a list of chunk trees")
    return [tree_to_spans(tree, number) for number, tree in enumerate(listed)]
