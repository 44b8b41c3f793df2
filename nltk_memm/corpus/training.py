"""Files' sentences as a training text, and the model that suits its tags."""

import reprlib
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from ..tables import quantity
from ..tag.chunker import MEMMChunker
from ..tag.columns import Columns
from ..tag.entities import MarkedText, Misfits, tokenizing_for
from ..tag.sentences import Tagged
from ..tag.spans import mark_spans, scheme_of, strays
from ..tag.tagger import MEMMTagger
from .annotator import Annotator
from .jsonl import Document, Record
from .reading import FIELDS, Reading
from .sentence import Sentence

_MIXED = "texts with spans and tagged tokens are cut differently; train on one kind, then the other"


def training_text(
    sentences: Iterable[Sentence], plain_tags: bool = False
) -> TrainingText | TrainingSpans:
    """Whichever the first sentence is part of."""
    rest = iter(sentences)
    first = list(islice(rest, 1))
    if not (first and isinstance(first[0], Document)):
        return TrainingText(chain(first, rest), plain_tags)
    if plain_tags:
        raise first[0].error(0, "spans make a chunker, and cannot be taken as plain tags")
    return TrainingSpans(chain(first, rest))


class TrainingSpans:
    """Texts with spans of characters that have been read and checked."""

    def __init__(self, documents: Iterable[Sentence]) -> None:
        self._texts: list[MarkedText] = []
        self._readings: dict[str, Reading] = {}
        self._n_rejected, places = 0, []
        for document in documents:
            if not isinstance(document, Document):
                raise document.error(0, _MIXED, "initial")
            self._readings[str(document.reading.source)] = document.reading
            if document.is_rejected:
                self._n_rejected += 1
            else:
                self._texts.append(document.marked())
                places.append(document.place)
        tokenizing, self._misfits = tokenizing_for(self._texts), Misfits()
        self.sentences: list[Tagged] = []
        for marked, place in zip(self._texts, places):
            self.sentences += marked.tagged(tokenizing, self._misfits, place)
        if self._misfits.n_spans == self._misfits.counts.total():
            left_out = f", but {self._misfits}" if self._misfits else ""
            raise ValueError(f"there are no spans to train on{left_out}")

    @property
    def warning(self) -> str:
        """What is lost, which is said even when nothing else is."""
        return f"Could not learn from {self._misfits}." if self._misfits else ""

    def train(self, initial: Annotator | None = None, **options: Any) -> Annotator:
        """A chunker that cuts texts in its own way."""
        if initial is not None:
            if not isinstance(initial.model, MEMMChunker):
                raise ValueError("spans can go on from a chunker, but that model is a tagger")
            options["initial"] = initial.model
        with warnings.catch_warnings():  # `warning` says the same, with files and lines
            warnings.filterwarnings("ignore", "could not learn from")
            return Annotator(MEMMChunker.train_spans(self._texts, **options))

    def __str__(self) -> str:
        """What was read, and how."""
        spans = [(text[start:end], x) for text, spans in self._texts for start, end, x in spans]
        types = Counter(label for _, label in spans).most_common()
        sizes = f"{quantity(len(self._texts), 'text')}, {quantity(len(spans), 'span')}: "
        sizes += ", ".join(f"{n:,} {label}" for label, n in types)
        first = f"The first span is {reprlib.repr(spans[0][0])}, of the type {spans[0][1]!r}"
        return "\n".join([*_read(self._readings.values(), self._n_rejected), f"{sizes}. {first}."])


class TrainingText:
    """Tagged sentences that have been read and checked.

    :param plain_tags: take the tags as they are, even if they seem to mark entities.
    """

    warning = ""  # no tag is lost

    def __init__(self, sentences: Iterable[Sentence], plain_tags: bool = False) -> None:
        self.sentences: list[Tagged] = []
        self.readings: list[Reading] = []
        self.counts: Counter[Any] = Counter()  # of the tags
        firsts: dict[Any, Sentence] = {}  # where each plain tag is first found, for errors
        self._n_rejected = 0
        for sentence in sentences:
            if isinstance(sentence, Document):
                raise sentence.error(0, _MIXED, "initial")
            self._n_rejected += isinstance(sentence, Record) and sentence.is_rejected
            if not (tagged := sentence.tagged()):
                continue
            self.sentences.append(tagged)
            tags = [tag for _, tag in tagged]
            if not self.readings or self.readings[-1] is not sentence.reading:
                self.readings.append(sentence.reading)
            n_before = len(self.counts)
            self.counts.update(tags)
            if len(self.counts) > n_before:
                firsts |= {t: sentence for t in tags if isinstance(t, str) and t not in firsts}
        del self.counts[None]
        if not self.counts:
            raise ValueError("there are no tagged tokens to train on")
        self.columns = self.readings[0].names
        self.n_unlabelled = sum(map(len, self.sentences)) - self.counts.total()
        self.marks_spans = not plain_tags and mark_spans(self.counts)
        if self.marks_spans:
            slips = strays(self.counts)
            for tag, sentence in firsts.items():
                if tag in slips:
                    raise self._stray(tag, sentence)
            self.marks_spans = bool(scheme_of([[t for _, t in s] for s in self.sentences]))

    def train(self, initial: Annotator | None = None, **options: Any) -> Annotator:
        """A chunker if the tags mark spans, which gives no invalid sequence; or else a tagger."""
        chosen = self.readings[0].chosen
        if initial is None and len(self.counts) == 1:
            (tag,) = self.counts
            raise ValueError(f"every token has the tag {tag!r}, so there is nothing to learn")
        is_chunker = self.marks_spans
        if initial is None and is_chunker and self.n_unlabelled and not {"O", "o"} & {*self.counts}:
            raise ValueError("no token has the tag O, and _ is unlabelled; write O outside chunks")
        if initial is not None:
            is_chunker = isinstance(initial.model, MEMMChunker)
            options["initial"], chosen = initial.model, initial.chosen
        # A header's own word for the tags need not be the one that the initial model knows.
        if self.columns and (initial is None or set(self.columns) <= set(FIELDS)):
            options["columns"] = self.columns
        train = MEMMChunker.train_tagged if is_chunker else MEMMTagger.train
        return Annotator(train(self.sentences, **options), chosen)

    def __str__(self) -> str:
        """What was read, and how."""
        lines = _read(self.readings, self._n_rejected)
        n_tokens = sum(map(len, self.sentences))
        tokens = quantity(n_tokens, "token")
        if self.n_unlabelled:
            tokens += f" ({self.n_unlabelled:,} unlabelled)"
        n_tags = len(set(Columns(self.columns).labels(list(self.counts))))  # without the lemmas
        token, tag = self.sentences[0][0]
        first = "unlabelled" if tag is None else f"tagged {tag!r}"
        sizes = f"{quantity(len(self.sentences), 'sentence')}, {tokens}, {quantity(n_tags, 'tag')}"
        return "\n".join([*lines, f"{sizes}. The first token is {token!r}, {first}."])

    def _stray(self, tag: str, sentence: Sentence) -> ValueError:
        others = [other for other, _ in self.counts.most_common() if other != tag]
        some = " and ".join(map(reprlib.repr, others[:2]))
        cause = f"the tag {reprlib.repr(tag)} is not IOB like the others, such as {some}"
        return sentence.error(
            sentence.tags().index(tag), f"{cause}; if that is meant,", "plain_tags"
        )


def _read(readings: Iterable[Reading], n_rejected: int) -> list[str]:
    sources: dict[str, list[str]] = {}
    for reading in readings:
        sources.setdefault(str(reading), []).append(str(reading.source))
    lines = [
        f"Read {names[0] if len(names) == 1 else f'{len(names):,} files'} as {description}."
        for description, names in sources.items()
    ]
    return [*lines, f"Left out {quantity(n_rejected, 'rejected record')}."] if n_rejected else lines
