"""Universal Dependencies' English treebanks, as NLTK would have tokenised and tagged them."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple
from unicodedata import category

from ...storage import FilePath, Source
from ...tag.sentences import Tagged
from ...tag.tokenizing import token_spans, tokenize

# Pieces of a word have no Penn tag, so they are left unlabelled.
_RENAMED = {"-LRB-": "(", "-RRB-": ")", "ADD": "NN", "AFX": "JJ", "GW": None, "XX": None}
_PUNCTUATION_TAGS = {",", ".", ":", "HYPH", "NFP", "SYM"}  # which the old guidelines give by form
_BY_FORM = {
    **dict.fromkeys("([{", "("),
    **dict.fromkeys(")]}", ")"),
    **dict.fromkeys("?!", "."),
    **dict.fromkeys(":;-–—…", ":"),
    **{",": ",", "#": "#", "%": "NN", "&": "CC", "@": "IN", "`": "``", "'": "''"},
}
_NAMES = {"NNP", "NNPS"}
_CLITIC = re.compile("n['’]t|['’](s|m|d|ll|re|ve)", re.IGNORECASE)


class Word(NamedTuple):
    form: str
    xpos: str
    head: int  # its index in the sentence, or -1
    relation: str


class Sentence(NamedTuple):
    document: str
    text: str
    words: list[Word]

    def with_its_own_tokens(self) -> Tagged:
        """The treebank's tokens, which split words at hyphens, with NLTK's tags."""
        return [(word.form, _tag(word.form, word.xpos)) for word in self.words]

    def with_nltks_tokens(self) -> Tagged:
        """The tokens of the sentence's text, each with the tag of the words that it overlaps."""
        forms = ["".join(word.form.split()) for word in self.words]
        if "".join(forms) != "".join(self.text.split()):
            return self.with_its_own_tokens()
        owners = [index for index, form in enumerate(forms) for _ in form]  # of each character
        tokens = tokenize(self.text)
        ends = list(accumulate(end - start for start, end in token_spans(self.text, tokens)))
        return [
            (token, self._tag_of(token, owners[start], owners[end - 1]))
            for token, start, end in zip(tokens, [0, *ends], ends)
        ]

    def _tag_of(self, token: str, first: int, last: int) -> str | None:
        """The tag of a token that lies within the words from `first` to `last`."""
        parts = self.words[first : last + 1]
        if token in ("``", "''"):
            return token
        if token == "'s" and token != parts[0].form:  # as in "the 1960's"
            return "POS"
        if len(parts) == 1:
            is_stray_mark = token != parts[0].form and not _has_letters(token)
            return _by_form(token) if is_stray_mark else _tag(token, parts[0].xpos)
        words = [word for word in parts if _has_letters(word.form)]
        if not words:
            return _by_form(token)
        heads = [word for word in words if not first <= word.head <= last] or words
        if len(words) == len(parts):  # run together, as "dont" is
            return _tag(token, heads[0].xpos)
        head = heads[-1]
        if all(word.xpos == "CD" for word in words):
            return "CD"
        if head.xpos in _NAMES and words[-1].xpos in {*_NAMES, "CD"}:
            return head.xpos
        modifies = head.head > last and head.relation.startswith(
            ("amod", "compound", "nmod", "num")
        )
        if "-" in token and (modifies or head.relation == "amod"):
            return "JJ"
        return _tag(token, head.xpos)


def read_treebank(path: FilePath) -> Iterator[Sentence]:
    """The sentences of a CoNLL-U file, with the text and the heads that retokenising needs."""
    document = ""
    for has_content, group in groupby((line for _, line in Source(path).lines()), bool):
        if has_content:
            lines = list(group)
            notes = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
            rows = (line.split("\t") for line in lines)
            words = [Word(r[1], r[4], int(r[6]) - 1, r[7]) for r in rows if r[0].isdigit()]
            document = notes.get("newdoc id", document)
            yield Sentence(document, notes["text"], words)


def with_whole_contractions(tagged: Tagged) -> Tagged:
    """As `str.split` leaves "it's" and "don't". Each has the tag of its first part."""
    joined = tagged[:1]
    for word, tag in tagged[1:]:
        if _CLITIC.fullmatch(word):
            first_part, tag = joined.pop()
            word = first_part + word
        joined.append((word, tag))
    return joined


def _tag(form: str, xpos: str) -> str | None:
    if form.lower() == "to":
        return "TO"
    if form == "#" or (xpos in _PUNCTUATION_TAGS and not _has_letters(form)):
        return _by_form(form)
    return "SYM" if xpos in _PUNCTUATION_TAGS else _RENAMED.get(xpos, xpos)


def _by_form(marks: str) -> str:
    if set(marks) <= set(".?!"):
        return ":" if marks.startswith("..") else "."
    if category(marks[0]) == "Sc":
        return "$"
    tags = {_BY_FORM.get(mark, "SYM") for mark in marks}
    return tags.pop() if len(tags) == 1 else "SYM"


def _has_letters(form: str) -> bool:
    return any(map(str.isalnum, form))
