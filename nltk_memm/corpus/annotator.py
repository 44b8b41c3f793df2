"""A tagger or a chunker at work on files' sentences: tagging and scoring."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, islice, tee
from typing import Any, NamedTuple

from ..storage import FilePath, State, checking, modelfile
from ..tables import quantity
from ..tag.chunker import Chunk, MEMMChunker
from ..tag.columns import BLANK, LEMMA, Columns
from ..tag.constraints import Constraints, Masks
from ..tag.entities import ENGLISH, Misfits
from ..tag.evaluation import TRACE, EntityCounts, TagEvaluation, evaluate
from ..tag.sentences import Tagged, in_batches
from ..tag.spans import mark_spans, may_reach_back, may_reach_on, parse_tag, spans_of
from ..tag.tagger import MEMMTagger
from .jsonl import Document, Record, json_line, results_of
from .reading import ModelFacts
from .sentence import Sentence, Tagging
from .to_conllu import conllu_block, places_for

BATCH_TOKENS = 20_000  # enough for the threads to share, and their rows stay in the cache
_UNTOKENISED = "text", "lines"


class Output(NamedTuple):
    """What to write of each sentence."""

    confidence: bool = False
    nbest: int | None = None
    format: str | None = None  # "json" or "conllu", in place of the input's own


class _Result(NamedTuple):
    sentence: Sentence
    tokens: list[Any]
    tags: list[Any]
    tagging: Tagging


@dataclass
class _SetAside:
    """What a text to be scored holds besides its tags."""

    entities: EntityCounts = field(default_factory=EntityCounts)
    misfits: Misfits = field(default_factory=Misfits)
    n_rejected: int = 0

    def __str__(self) -> str:
        rejected = quantity(self.n_rejected, "rejected record")
        notes = [f"Left out {rejected}."] if self.n_rejected else []
        if self.misfits:
            notes.append(f"Tags cannot spell {self.misfits}. The entity scores count them.")
        return " ".join(notes)


@dataclass(frozen=True)
class Annotator:
    """A model that gives each token a string for each of its columns."""

    model: MEMMTagger | MEMMChunker
    chosen: Mapping[str, Any] = field(default_factory=dict)  # the columns that it was told to read

    @classmethod
    def from_state(cls, saved: State, source: object) -> Annotator:
        """The tagger or chunker in a model file."""
        if saved.get("needs") or saved.get("tokens") == "dicts":
            raise ValueError(f"{source} needs features of your own, so use it from Python")
        kind = MEMMChunker if saved["kind"] == "chunker" else MEMMTagger
        with checking(source):
            chosen = dict(saved.get("chosen_columns", {}))
        # In a file's text, even a model of format 1 reads unknown symbols as known ones.
        return cls(kind.from_state(saved | {"respells": True}, source), chosen)

    def save(self, path: FilePath) -> None:
        """Write a model file."""
        modelfile.write(path, self.model.to_state() | {"chosen_columns": dict(self.chosen)})

    @property
    def tagger(self) -> MEMMTagger:
        """The model itself, or the tagger inside it."""
        return self.model.tagger if isinstance(self.model, MEMMChunker) else self.model

    @property
    def takes_pairs(self) -> bool:
        """Whether its tokens are (word, POS) pairs."""
        return self.tagger.token_kind == "pairs"

    @property
    def tokenizing(self) -> str:
        """How it cuts plain text."""
        return self.model.tokenizing if isinstance(self.model, MEMMChunker) else ENGLISH

    @cached_property
    def facts(self) -> ModelFacts:
        """What helps to find its columns in a file."""
        if isinstance(self.model, MEMMChunker):
            tags = self.model.tagset()
        else:
            tags = self.model.classifier().labels()
        return ModelFacts(frozenset(map(str, tags)), self.tagger.columns, self.chosen)

    def annotate(self, output: Output, batch: list[tuple[int, Sentence]]) -> str:
        """The text to write for some numbered sentences."""
        parts = groupby(batch, lambda pair: _is_untokenised(pair[1]))
        return "".join(
            self._annotate(output, list(sentences), self._no_traces if is_raw else None)
            for is_raw, sentences in parts
        )

    def evaluate(self, sentences: Iterable[Sentence]) -> TagEvaluation:
        """Score the model against the sentences' own tags."""
        aside = _SetAside()
        gold, same = tee(self._golds(sentences, aside))
        batches = in_batches(([token for token, _ in tagged] for tagged in same), BATCH_TOKENS)
        ours = (self._written(t) for batch in batches for t in self.model.tag_sents(batch))
        result = evaluate(gold, ours, self.tagger.knows, self.tagger.columns, aside.entities)
        theirs = {confusion.gold for confusion in result.confusions}
        if not (result.accuracy or result.columns) and theirs.isdisjoint(self.facts.tagset):
            example = result.confusions[0]
            differ = f"tags such as {example.gold!r}, and the model such as {example.given!r}"
            raise OtherTags(f"the text has {differ}")
        return result._replace(left_out=str(aside) or None)

    def _annotate(self, output: Output, batch: list[tuple[int, Sentence]], limits: Any) -> str:
        cutting = self.tokenizing, self.tagger.knows
        parts = [s.parts(*cutting) if isinstance(s, Record) else [s] for _, s in batch]
        found = self._results(output, list(chain.from_iterable(parts)), limits)
        written = []
        for (number, sentence), its_parts in zip(batch, parts):
            results = list(islice(found, len(its_parts)))
            if isinstance(sentence, Record) and output.format != "conllu":
                written.append(self._record(sentence, results))
                continue
            for index, ranked in enumerate(results, 1):
                name = f"{number}-{index}" if len(results) > 1 else number
                written += [self._text(output, name, result) for result in ranked]
        return "".join(written)

    def _results(
        self, output: Output, sentences: list[Sentence], limits: Any
    ) -> Iterator[list[_Result]]:
        """For each sentence its best tagging, or its `nbest`."""
        texts = [sentence.tokens() for sentence in sentences]
        found = self._taggings(texts, output.nbest, limits)
        for sentence, tokens, taggings in zip(sentences, texts, found):
            marginals = self.model.prob_tag(tokens, limits) if output.confidence else None
            results = []
            for tagged, notes in taggings:
                tags = [tag for _, tag in tagged]
                confidences = None if marginals is None else self._confidences(marginals, tags)
                tagging = Tagging(self._columns(tags), confidences, notes)
                results.append(_Result(sentence, tokens, tags, tagging))
            yield results

    def _text(self, output: Output, name: int | str, result: _Result) -> str:
        if output.format in (None, result.sentence.reading.format):
            return result.sentence.render(result.tagging)
        if not result.tokens:
            return ""
        if output.format == "conllu":
            return conllu_block(result.sentence, name, result.tagging, self._conllu_places)
        return json_line(self._json(result))

    def _json(self, result: _Result) -> dict[str, Any]:
        entities = self._entities(result.tokens, result.tags)
        return results_of(result.sentence, result.tagging, self.tagger.columns, entities)

    def _record(self, record: Record, results: list[list[_Result]]) -> str:
        """The record with the results of all its parts, once for each rank."""
        if len(results) > 1 and any(len(ranked) > 1 for ranked in results):
            raise record.error(0, "taggings are ranked by sentence, and this text has several")
        ranks = list(zip(*results)) or [()]
        return "".join(
            record.with_results(list(map(self._json, rank)), self._marks_spans) for rank in ranks
        )

    def _golds(self, sentences: Iterable[Sentence], aside: _SetAside) -> Iterator[Tagged]:
        for sentence in sentences:
            if isinstance(sentence, Record) and sentence.is_rejected:
                aside.n_rejected += 1
            elif isinstance(sentence, Document):
                yield from self._gold_passages(sentence, aside)
            else:
                yield self._gold(sentence)

    def _gold_passages(self, document: Document, aside: _SetAside) -> Iterator[Tagged]:
        """Spans that tags cannot spell count too: as missed, unless the model finds just those."""
        if not isinstance(self.model, MEMMChunker):
            raise document.error(0, "spans can score a chunker, and this model is a tagger")
        marked, found = document.marked(), document.passages(self.tokenizing, self.tagger.knows)
        kept, misfits = marked.align(found)
        aside.misfits.add(marked, misfits, document.place)
        if misfits:
            given = {entity[1:4] for entity in self.model.entities(marked.text)}
            aside.entities.gold.update(span.label for span in misfits)
            aside.entities.right.update(span.label for span in misfits if span in given)
        for (words, _), spans in zip(found, kept):
            yield list(zip(words, self.model.scheme.tags(spans, len(words))))

    def _gold(self, sentence: Sentence) -> Tagged:
        """Its tags, which for a chunker are spelt in that one's scheme."""
        tags = sentence.tags()
        if isinstance(self.model, MEMMChunker):
            for index, tag in enumerate(tags):
                if tag is not None and not parse_tag(tag):
                    raise sentence.error(index, f"the tag {tag!r} is not IOB, as the model's are")
            respelt = self.model.scheme.tags(spans_of(tags), len(tags))
            for index, tag in enumerate(tags if None in tags else ()):
                is_open = may_reach_back(tags, index) or may_reach_on(tags, index)
                if tag is None or (is_open and tag in self.facts.tagset):
                    respelt[index] = tag
            tags = respelt
        return list(zip(sentence.tokens(), tags))

    def _written(self, tagged: Tagged) -> Tagged:
        columns = self._columns([tag for _, tag in tagged])
        tags = zip(*columns) if len(columns) > 1 else columns[0]
        return [(token, tag) for (token, _), tag in zip(tagged, tags)]

    def _columns(self, tags: list[Any]) -> list[list[str]]:
        """A model that was trained in Python may have tags that are not strings."""
        if len(self.tagger.columns) > 1 and tags:
            return [[BLANK if x is None else str(x) for x in column] for column in zip(*tags)]
        return [list(map(str, tags))] * self.facts.n_columns

    def _taggings(
        self, texts: list[list[Any]], nbest: int | None, limits: Any
    ) -> Iterator[list[tuple[Tagged, dict[str, str]]]]:
        """For each sentence, the taggings to write, each with its notes."""
        if nbest is None:
            for tokens, tagged in zip(texts, self.model.tag_sents(texts)):
                if limits and any(tag == TRACE for _, tag in tagged):  # limits slow the search
                    (tagged,) = self.model.tag_sents([tokens], limits)
                yield [(tagged, {})]
            return
        for tokens in texts:
            ranked = enumerate(self.model.nbest(tokens, nbest, limits), 1)
            yield [(t, {"rank": str(rank), "logprob": f"{p:.4f}"}) for rank, (t, p) in ranked]

    def _confidences(self, marginals: list[tuple[Any, Any]], tags: list[Any]) -> list[str]:
        """A lemma has no probability, so that of a tag with one is that of its other columns."""
        columns = self.tagger.columns
        if columns == (LEMMA,):
            raise ValueError("a model of lemmas alone has no confidences")
        labels = Columns(columns).labels(tags)
        return [f"{each.prob(label):.4f}" for (_, each), label in zip(marginals, labels)]

    def _entities(self, tokens: list[Any], tags: list[Any]) -> list[Chunk] | None:
        if not self._marks_spans:
            return None
        spans = spans_of(tags)
        if isinstance(self.model, MEMMChunker):
            confidences = self.model.prob_spans(tokens, spans)
        else:
            runs = [(start, tags[start:end]) for start, end, _ in spans]
            confidences = self.model.prob_runs(tokens, runs)
        return [Chunk(*span, confidence) for span, confidence in zip(spans, confidences)]

    @cached_property
    def _no_traces(self) -> Masks | None:
        """A treebank has tokens for what is left unsaid, such as "0", but plain text has none."""
        labels = self.tagger.classifier().labels()
        if TRACE not in labels:
            return None
        forbidden = [(label, TRACE) for label in [*labels, Constraints.BOUNDARY]]
        return Masks(Constraints(forbidden=forbidden), labels)

    @cached_property
    def _conllu_places(self) -> list[str]:
        return places_for(self.tagger.columns, self.facts.tagset)

    @cached_property
    def _marks_spans(self) -> bool:
        return self.facts.n_columns == 1 and mark_spans(self.facts.tagset)


def _is_untokenised(sentence: Sentence) -> bool:
    return sentence.reading.format in _UNTOKENISED or isinstance(sentence, Document)


class OtherTags(ValueError):
    """The text's tags are not the model's."""
