"""A tagger or a chunker at work on files' sentences: training, tagging and scoring."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from typing import Any

from nltk.probability import ProbDistI
from nltk.tree import Tree

from ..storage import modelfile
from ..storage.files import FilePath
from ..tag.bulk import BATCH_TOKENS, spread
from ..tag.chunker import MEMMChunker
from ..tag.evaluation import Evaluation, evaluate, spans_of
from ..tag.sentences import Tagged, in_batches
from ..tag.tagger import MEMMTagger
from .formats import Sentence

_IOB = re.compile(r"O|[BI](-.+)?")


@dataclass(frozen=True)
class Annotator:
    """A model that gives each token a string: a tagger's tag, or a chunker's IOB tag."""

    model: MEMMTagger | MEMMChunker
    takes_pairs: bool  # whether its tokens are (word, POS) pairs

    @classmethod
    def train(cls, sentences: Iterable[Sentence], **options: Any) -> "Annotator":
        """A chunker if the tags are IOB, so that it gives no invalid sequence, or else a tagger."""
        text = list(filter(None, (sentence.tagged() for sentence in sentences)))
        tags = {tag for tagged in text for _, tag in tagged}
        if len(tags) == 1:
            raise ValueError(
                f"every token has the tag {tags.pop()!r}, so there is nothing to learn"
            )
        pairs = bool(text) and isinstance(text[0][0][0], tuple)
        if tags and all(map(_IOB.fullmatch, tags)):
            return cls(MEMMChunker.train(map(_chunk_tree, text), **options), pairs)
        return cls(MEMMTagger.train(text, **options), pairs)

    @classmethod
    def load(cls, path: FilePath) -> "Annotator":
        """Read a model file of either kind."""
        saved = modelfile.read(path, "tagger", "chunker")
        if saved.get("needs") or saved.get("tokens") == "dicts":
            raise ValueError(f"{path} needs features of your own, so use it from Python")
        model = MEMMChunker.load(path) if saved["kind"] == "chunker" else MEMMTagger.load(path)
        return cls(model, saved["tokens"] == "pairs")

    @property
    def tagger(self) -> MEMMTagger:
        """The model itself, or the tagger inside it."""
        return self.model.tagger if isinstance(self.model, MEMMChunker) else self.model

    @cached_property
    def names(self) -> dict[Any, str]:
        """The tag to write for each of the tagger's own."""
        if isinstance(self.model, MEMMChunker):
            return self.model._iob
        return {label: str(label) for label in self.model.classifier().labels()}

    def annotate(
        self,
        batches: Iterable[list[Sentence]],
        confidence: bool = False,
        nbest: int | None = None,
        n_jobs: int | None = 1,
    ) -> Iterator[str]:
        """The text of each batch in its own format, with tags. It streams, in order."""
        return spread(partial(self._annotate, confidence, nbest), batches, n_jobs)

    def evaluate(self, sentences: Iterable[Sentence]) -> Evaluation:
        """Score the model against the sentences' own tags."""
        texts: Iterable[Tagged] = (sentence.tagged() for sentence in sentences)
        gold, same = tee(map(_as_iob2, texts) if isinstance(self.model, MEMMChunker) else texts)
        batches = in_batches(([token for token, _ in tagged] for tagged in same), BATCH_TOKENS)
        ours = (self._named(t) for b in batches for t in self.tagger.tag_sents(b, self._valid))
        result = evaluate(gold, ours, self.tagger.knows)
        theirs = {confusion.gold for confusion in result.confusions}
        if not result.accuracy and theirs.isdisjoint(self.names.values()):
            example = result.confusions[0]
            differ = f"tags such as {example.gold!r}, and the model such as {example.given!r}"
            raise ValueError(f"the text has {differ}; choose the right --tag-column or --tagset")
        return result

    @property
    def _valid(self) -> Any:
        return self.model._valid if isinstance(self.model, MEMMChunker) else None

    def _named(self, tagged: Tagged) -> Tagged:
        names = self.names
        return [(token, names[label]) for token, label in tagged]

    def _annotate(self, confidence: bool, nbest: int | None, batch: list[Sentence]) -> str:
        texts, output = [sentence.tokens(self.tagger.knows) for sentence in batch], []
        for sentence, tokens, taggings in zip(batch, texts, self._taggings(texts, nbest)):
            marginals = self.tagger.prob_tag(tokens, self._valid) if confidence else []
            for tagged, notes in taggings:
                tags = [self.names[label] for _, label in tagged]
                confidences = [
                    f"{self._chance(d, tag):.4f}" for (_, d), tag in zip(marginals, tags)
                ]
                output.append(sentence.render(tags, confidences, notes))
        return "".join(output)

    def _taggings(
        self, texts: list[list[Any]], nbest: int | None
    ) -> Iterator[list[tuple[Tagged, dict[str, str]]]]:
        """For each sentence, the taggings to write, each with its notes."""
        if nbest is None:
            for tagged in self.tagger.tag_sents(texts, self._valid):
                yield [(tagged, {})]
            return
        for tokens in texts:
            ranked = enumerate(self.tagger.nbest(tokens, nbest, self._valid), 1)
            yield [(t, {"rank": str(rank), "logprob": f"{p:.4f}"}) for rank, (t, p) in ranked]

    def _chance(self, distribution: ProbDistI, tag: str) -> float:
        return sum(map(distribution.prob, self._labels_of[tag]))

    @cached_property
    def _labels_of(self) -> dict[str, list[Any]]:
        labels: dict[str, list[Any]] = {}
        for label, name in self.names.items():
            labels.setdefault(name, []).append(label)
        return labels


def _chunk_tree(tagged: Tagged) -> Tree:
    children, done = [], 0
    tokens, tags = zip(*tagged)
    for first, last, kind in sorted(spans_of(tags)):
        children += [*tokens[done:first], Tree(kind or "", tokens[first : last + 1])]
        done = last + 1
    return Tree("S", [*children, *tokens[done:]])


def _as_iob2(tagged: Tagged) -> Tagged:
    """CoNLL-2003 begins most entities with I. A chunker begins all with B."""
    starts = {first for first, _, _ in spans_of([tag for _, tag in tagged])}
    return [
        (token, "B" + tag[1:] if index in starts and tag[0] == "I" else tag)
        for index, (token, tag) in enumerate(tagged)
    ]
