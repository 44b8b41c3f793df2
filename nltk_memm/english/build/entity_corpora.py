"""Corpora of named entities, each brought to the same three types and the same conventions."""

import json
import re
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from ...storage import Source
from ...tag.spans import Span, spans_of
from ...tag.tokenizing import token_spans, tokenize
from .conventions import anonymous, read_blocks, read_noted_rows
from .tagger import OPEN_GENRES

PERSON, ORGANIZATION, GPE = "PERSON", "ORGANIZATION", "GPE"
_THEIR_TYPES = {
    PERSON: "PER person musicalartist politician researcher scientist writer",
    ORGANIZATION: "ORG organization organisation band corporation group politicalparty university",
    GPE: "LOC location place country",
}
_TYPES = {theirs: ours for ours, listed in _THEIR_TYPES.items() for theirs in listed.split()}

_TRACE = re.compile(
    r"""
      :\ /\ / | \bwww\  | \.\ (com?|org|net|edu|gov)\b  # a URL that was cut into tokens
    | @\ (\S+\ )?_+\  | \bu\ ?/                          # a handle that was
    | [^\W_]_+[^\W_] | \bRT\ \w+\ : | ＠                 # a handle without its usual mark
    | \w\.[a-z]{2,3}\b                                   # a rarer domain, or a file's name
    """,
    re.VERBOSE | re.IGNORECASE,
)

_BRACKET = re.compile(r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)")  # opens a mention, or closes one
_PROPER = "NNP", "NNPS"
_TITLE = re.compile(
    r"(Mrs?|Ms|Dr|Prof|Miss|Sir|Lord|Lady|King|Queen|Prince|President|Prime|Minister|Senator"
    r"|Governor|Secretary|General|Chief|Justice|Judge|Professor|Speaker|Honor)\.?"
)
_LINKS = "of", "for", "the", "&", "-", "'s", "’s"  # which may stand inside a name


class Marked(NamedTuple):
    """A sentence or a post, with its entities."""

    words: list[str]
    spans: list[Span]
    text: str = ""  # before it was tokenised, if the corpus says

    def with_nltks_tokens(self) -> Marked:
        """An entity that is only part of a token, as in "Oslo-based", is lost."""
        text = self.text or re.sub(r'" (.*?) "', r'"\1"', " ".join(self.words).replace(" - ", "-"))
        forms = ["".join(word.split()) for word in self.words]
        if "".join(forms) != "".join(text.split()):
            return self
        tokens = tokenize(text)
        old = [0, *accumulate(map(len, forms))]
        new = [0, *accumulate(end - start for start, end in token_spans(text, tokens))]
        spans = [
            Span(new.index(old[start]), new.index(old[end]), label)
            for start, end, label in self.spans
            if old[start] in new and old[end] in new
        ]
        return Marked(tokens, spans, text)

    def with_bare_names(self, nationalities: Container[str]) -> Marked:
        """As in Universal NER, "the", "#", "'s" and titles are in no name. "Danish" is none."""
        spans = []
        for start, end, label in self.spans:
            start += self.words[start] in ("the", "#")
            while label == PERSON and _starts_with_title(self.words[start:end]):
                start += 1
            end -= self.words[end - 1] in ("'s", "’s")
            name = " ".join(self.words[start:end])
            if name and (label == PERSON or name not in nationalities):
                spans.append(Span(start, end, label))
        return self._replace(spans=spans)


def may_be_address(word: str) -> bool:
    return anonymous(word) != word or bool(_TRACE.search(word))


def anonymized(sentences: Iterable[Marked]) -> Iterator[Marked]:
    """With made-up handles and addresses, but without the sentences in which that would not do.

    Those have a handle that is an entity, or a trace of an address that cannot be replaced whole.
    """
    for sentence in sentences:
        words, handles = [], set()
        for index, (before, word) in enumerate(pairwise(["", *sentence.words])):
            follows_mark = before.endswith("@")
            words.append("user" if follows_mark else anonymous(word))
            if follows_mark or "@" in word:
                handles.add(index)
        names_handle = any(handles & set(range(start, end)) for start, end, _ in sentence.spans)
        rest = " ".join(word for word in sentence.words if anonymous(word) == word)
        if not names_handle and not _TRACE.search(rest):
            yield sentence._replace(words=words)


def read_columns(path: Path) -> Iterator[Marked]:
    """Lines of a word and an IOB tag, as CrossNER, the Broad Twitter Corpus and WNUT-17 have."""
    for lines in read_blocks(path):
        rows = [row for row in map(str.split, lines) if len(row) == 2]
        if rows:
            words, tags = zip(*rows)
            yield Marked(list(words), _converted(spans_of(tags)))


def read_uner(path: Path) -> Iterator[Marked]:
    """Universal NER's lines of a number, a word and an IOB tag."""
    for notes, rows in read_noted_rows(path):
        spans = _converted(spans_of(row[2] for row in rows))
        yield Marked([row[1] for row in rows], spans, notes.get("text", ""))


def read_docred(path: Path) -> Iterator[Marked]:
    """Re-DocRED's JSON, in which each document lists the mentions of each of its entities."""
    for document in json.loads("".join(Source(path).raw_lines())):
        mentions = [mention for entity in document["vertexSet"] for mention in entity]
        for number, words in enumerate(document["sents"]):
            own = (each for each in mentions if each["sent_id"] == number)
            spans = (Span(each["pos"][0], each["pos"][1], each["type"]) for each in own)
            yield Marked([word.strip() or "_" for word in words], _converted(spans))


def read_gum(paths: Iterable[Path]) -> list[Marked]:
    """The openly licensed documents in GUM's CoNLL-U files, in the order of their names."""
    documents = dict[str, list[Marked]]()
    for path in paths:
        document = ""
        for notes, rows in read_noted_rows(path):
            document = notes.get("newdoc id", document)
            if document.split("_")[1] in OPEN_GENRES:
                words = [row for row in rows if row[0].isdigit()]
                names = filter(None, (_name_in(mention, words) for mention in _mentions(words)))
                sentence = Marked([row[1] for row in words], _converted(names), notes["text"])
                documents.setdefault(document, []).append(sentence)
    return [sentence for document in sorted(documents) for sentence in documents[document]]


def _starts_with_title(name: list[str]) -> bool:
    """In "Prince of Wales", the title is the name."""
    return len(name) > 1 and bool(_TITLE.fullmatch(name[0])) and name[1] != "of"


def _mentions(rows: list[list[str]]) -> Iterator[Span]:
    """GUM marks whole noun phrases, with brackets in the last column."""
    opened = dict[str, list[tuple[int, str]]]()
    for index, row in enumerate(rows):
        brackets = row[9].partition("Entity=")[2].partition("|")[0]
        for entity, label, closes_too, closed in _BRACKET.findall(brackets):
            if entity:
                opened.setdefault(entity, []).append((index, label))
            if (closes_too or closed) and opened.get(entity or closed):
                start, label = opened[entity or closed].pop()
                yield Span(start, index + 1, label)


def _name_in(mention: Span, rows: list[list[str]]) -> Span | None:
    """The name around a mention's head, if that is a proper noun. A title is no part of it."""
    is_person, inside = mention.label == "person", range(mention.start, mention.end)

    def is_name(index: int) -> bool:
        _, word, _, _, xpos, _, _, relation, *_ = rows[index]
        if is_person:
            return xpos == "NNP" and relation != "nmod:desc" and not _TITLE.fullmatch(word)
        return xpos in _PROPER

    def furthest(last: int, step: int) -> int:
        index, links = last + step, ("-",) if is_person else _LINKS
        while index in inside and (is_name(index) or rows[index][1] in links):
            last = index if is_name(index) else last
            index += step
        return last

    head = next(index for index in inside if int(rows[index][6]) - 1 not in inside)
    if not is_name(head):
        return None
    return Span(furthest(head, -1), furthest(head, 1) + 1, mention.label)


def _converted(spans: Iterable[Span]) -> list[Span]:
    """Those of our types, in order. Of two that overlap, the earlier or the longer stays."""
    kept: list[Span] = []
    for start, end, label in sorted(spans, key=lambda span: (span.start, -span.end)):
        if label in _TYPES and (not kept or kept[-1].end <= start):
            kept.append(Span(start, end, _TYPES[label]))
    return kept
