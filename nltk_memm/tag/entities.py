"""Entities as spans of characters: cutting a text into tokens, and fitting spans to those."""

import re
import reprlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from ..checks import brief, checked_text, is_listable
from ..tables import quantity
from .sentences import Tagged
from .spans import Scheme, Span
from .tokenizing import PARAGRAPH, Knows, Offsets, fine_spans, sentence_spans, token_spans, tokenize

# How a chunker cuts a text: as English, or else into fine tokens, a line or a paragraph at a time.
ENGLISH, LINES, PARAGRAPHS = TOKENIZINGS = "english", "lines", "paragraphs"

_LINE = re.compile(r"\S[^\r\n]*")
_IOB2 = Scheme("IOB2")
_CUTS, _OVERLAPS, _CROSSES = "cutting a token", "overlapping another", "crossing a sentence's end"


class Entity(NamedTuple):
    """The characters `start:end` of a text, their type, and the probability that all is right."""

    text: str
    start: int
    end: int
    label: str
    confidence: float


class Passage(NamedTuple):
    """What a model tags at once: some words, and the characters of the text that each stands at."""

    words: list[str]
    places: list[Offsets]

    def characters(self, start: int, end: int) -> Offsets:
        """Where `words[start:end]` stand."""
        return self.places[start][0], self.places[end - 1][1]


def passages(text: str, tokenizing: str, knows: Knows = lambda word: False) -> Iterator[Passage]:
    """A text's sentences, lines or paragraphs. In English, `knows` tells the abbreviations."""
    if tokenizing == ENGLISH:
        for start, end in sentence_spans(text, knows):
            words = tokenize(sentence := text[start:end])
            yield Passage(words, token_spans(sentence, words, start))
    else:
        for block in (_LINE if tokenizing == LINES else PARAGRAPH).finditer(text):
            places = fine_spans(text, *block.span())
            yield Passage([text[start:end] for start, end in places], places)


class MarkedText(NamedTuple):
    """A text, and the spans of characters that are its entities."""

    text: str
    spans: list[Span]

    @classmethod
    def checked(cls, text: Any, spans: Any) -> MarkedText:
        """White space around a span or label is dropped, and a repeated span counts once."""
        text = checked_text(text)
        if not is_listable(spans):
            raise TypeError(f"expected a list of (start, end, label), got {brief(spans)}")
        return cls(text, sorted({_checked_span(text, span) for span in spans}))

    def align(self, found: Sequence[Passage]) -> tuple[list[list[Span]], dict[Span, str]]:
        """For each passage, its spans of tokens; and the spans that no tags can spell, with why.

        Of spans that overlap, the one that starts first is kept, and of those the longest.
        """
        starts, ends = {}, {}
        for number, passage in enumerate(found):
            for index, (start, end) in enumerate(passage.places):
                starts[start], ends[end] = (number, index), (number, index + 1)
        kept: list[list[Span]] = [[] for _ in found]
        misfits, taken = {}, 0
        for span in sorted(self.spans, key=lambda span: (span.start, -span.end)):
            if span.start not in starts or span.end not in ends:
                misfits[span] = _CUTS
            elif (number := starts[span.start][0]) != ends[span.end][0]:
                misfits[span] = _CROSSES
            elif span.start < taken:
                misfits[span] = _OVERLAPS
            else:
                kept[number].append(Span(starts[span.start][1], ends[span.end][1], span.label))
                taken = span.end
        return kept, misfits

    def tagged(
        self, tokenizing: str, misfits: Misfits, place: str, scheme: Scheme = _IOB2
    ) -> list[Tagged]:
        """Its passages to learn from. The tokens of a span that is left out are unlabelled."""
        found = list(passages(self.text, tokenizing))
        kept, left_out = self.align(found)
        misfits.add(self, left_out, place)
        places = [each for passage in found for each in passage.places]
        doubtful = {places[index] for index in _tokens_under(places, left_out)}
        return [
            [
                (word, None if tag == "O" and each in doubtful else tag)
                for word, each, tag in zip(*passage, scheme.tags(spans, len(passage.words)))
            ]
            for passage, spans in zip(found, kept)
        ]


def tokenizing_for(texts: Iterable[MarkedText]) -> str:
    """Each line stands alone, unless the entities themselves show that lines run on."""
    runs_on = any(
        _LINE.fullmatch(text, start, end) is None
        for text, spans in texts
        for start, end, _ in spans
    )
    return PARAGRAPHS if runs_on else LINES


def _tokens_under(places: Sequence[Offsets], spans: Iterable[Span]) -> Iterator[int]:
    """The indexes of the tokens that these spans of characters touch."""
    for start, end, _ in spans:
        first = bisect_right(places, start, key=lambda place: place[1])
        yield from range(first, bisect_left(places, end, key=lambda place: place[0]))


class Misfits:
    """A count of the spans that tags cannot spell, with the first example of each cause."""

    def __init__(self) -> None:
        self.n_spans = 0
        self.counts: Counter[str] = Counter()
        self._firsts: dict[str, str] = {}

    def add(self, marked: MarkedText, misfits: dict[Span, str], place: str) -> None:
        """Count the spans of one text, which a report calls `place`."""
        self.n_spans += len(marked.spans)
        self.counts.update(misfits.values())
        for (start, end, _), cause in misfits.items():
            self._firsts.setdefault(cause, f"{reprlib.repr(marked.text[start:end])} in {place}")

    def __bool__(self) -> bool:
        return bool(self.counts)

    def __str__(self) -> str:
        causes = [f"{n:,} {why}, such as {self._firsts[why]}" for why, n in self.counts.items()]
        return f"{self.counts.total():,} of {quantity(self.n_spans, 'span')} ({'; '.join(causes)})"


def _checked_span(text: str, span: Any) -> Span:
    if not isinstance(span, list | tuple) or len(span) != 3:
        raise TypeError(f"expected a span as (start, end, label), got {reprlib.repr(span)}")
    start, end, label = span
    if not all(isinstance(x, Integral) and not isinstance(x, bool) for x in (start, end)):
        raise TypeError(f"the offsets of the span {reprlib.repr(span)} are not whole numbers")
    if not isinstance(label, str) or not label.strip():
        raise TypeError(f"the label of the span {reprlib.repr(span)} is not a name, such as 'PER'")
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the span {reprlib.repr(span)} needs 0 <= start < end <= {len(text)}")
    if (marked := text[start:end]).isspace():
        raise ValueError(f"the span {reprlib.repr(span)} holds only white space")
    return Span(int(end) - len(marked.lstrip()), int(start) + len(marked.rstrip()), label.strip())
