"""Universal Dependencies' English treebanks, as NLTK would have tokenised and tagged them."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple
from unicodedata import category
from zlib import crc32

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
_HANDLE = re.compile(r"@[^\W\d]\S*|@\d+[^\W\d]\S*")
_E_MAIL = re.compile(r"\S@[^\W\d]")
_URL = re.compile(
    r"://|\bwww\.|\w\.(com|org|net|edu|gov|info|co\.\w\w)\b|\w\?\w+[=&]", re.IGNORECASE
)
_URL_START = re.compile(r"(\w+://)?(www\.)?")


class Word(NamedTuple):
    form: str
    xpos: str
    head: int  # its index in the sentence, or -1
    relation: str
    upos: str = "_"
    lemma: str = "_"


class Sentence(NamedTuple):
    document: str
    text: str
    words: list[Word]

    def with_its_own_tokens(self) -> Tagged:
        """The treebank's tokens, which split words at hyphens, with NLTK's tags."""
        return [(word.form, _tag(word.form, word.xpos)) for word in self.words]

    def with_nltks_tokens(self) -> Tagged:
        """The tokens of the sentence's text, each with the tag of the words that it overlaps."""
        return [(token, self.tag_of(token, first, last)) for token, first, last in self.overlaps()]

    def overlaps(self) -> list[tuple[str, int, int]]:
        """NLTK's tokens, each with the indices of the first and last words that it overlaps."""
        forms = ["".join(word.form.split()) for word in self.words]
        if "".join(forms) != "".join(self.text.split()):
            return [(word.form, index, index) for index, word in enumerate(self.words)]
        owners = [index for index, form in enumerate(forms) for _ in form]  # of each character
        tokens = tokenize(self.text)
        ends = list(accumulate(end - start for start, end in token_spans(self.text, tokens)))
        return [
            (token, owners[start], owners[end - 1])
            for token, start, end in zip(tokens, [0, *ends], ends)
        ]

    def tag_of(self, token: str, first: int, last: int) -> str | None:
        """The tag of a token that lies within the words from `first` to `last`."""
        parts = self.words[first : last + 1]
        if token in ("``", "''"):
            return token
        if token == "'s" and token != parts[0].form:  # as in "the 1960's"
            return "POS"
        if len(parts) == 1:
            is_stray_mark = token != parts[0].form and not has_letters(token)
            return _by_form(token) if is_stray_mark else _tag(token, parts[0].xpos)
        words = [word for word in parts if has_letters(word.form)]
        if not words:
            return _by_form(token)
        head = self.head_of(first, last)
        if len(words) == len(parts):
            return _tag(token, head.xpos)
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

    def head_of(self, first: int, last: int) -> Word:
        """Of the words from `first` to `last`, the one that a token of them all is most like."""
        parts = self.words[first : last + 1]
        words = [word for word in parts if has_letters(word.form)] or parts
        heads = [word for word in words if not first <= word.head <= last] or words
        is_run_together = len(words) == len(parts)  # as "dont" is
        return heads[0] if is_run_together else heads[-1]

    def anonymous(self) -> Sentence:
        """With made-up handles and addresses, in its text as in its words and lemmas."""
        text, words = self.text, []
        for word in self.words:
            form = anonymous(word.form)
            if form != word.form:
                text = re.sub(rf"(?<![\w.@/]){re.escape(word.form)}(?![\w@/])", form, text, count=1)
            is_private = form != word.form or anonymous(word.lemma) != word.lemma
            words.append(word._replace(form=form, lemma=form) if is_private else word)
        return Sentence(self.document, text, words)


def anonymous(token: str) -> str:
    """The token or, if it is a handle, an e-mail address or a URL, a made-up one of its kind."""
    number = crc32(token.encode()) % 1000  # so that they stay rare words
    if _HANDLE.fullmatch(token):
        return f"@user{number}"
    if _E_MAIL.search(token):
        return f"user{number}@example.com"
    if _URL.search(token):
        start = _URL_START.match(token)[0]  # type: ignore[index]
        return (
            f"{start}example.com/page{number}"
            if "/" in token
            else f"{start}site{number}.example.com"
        )
    return token


def read_treebank(path: FilePath) -> Iterator[Sentence]:
    """The sentences of a CoNLL-U file, with the text and the heads that retokenising needs."""
    document = ""
    for notes, rows in read_noted_rows(path):
        words = [Word(r[1], r[4], int(r[6]) - 1, r[7], r[3], r[2]) for r in rows if r[0].isdigit()]
        document = notes.get("newdoc id", document)
        yield Sentence(document, notes["text"], words)


def read_blocks(path: FilePath) -> Iterator[list[str]]:
    lines = (line.strip() for _, line in Source(path).lines())
    return (list(block) for has_content, block in groupby(lines, bool) if has_content)


def read_noted_rows(path: FilePath) -> Iterator[tuple[dict[str, str], list[list[str]]]]:
    """Each sentence's comments, such as "# text = Hello", and the cells of its other lines."""
    for lines in read_blocks(path):
        notes = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
        yield notes, [line.split("\t") for line in lines if not line.startswith("#")]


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
    if form == "#" or (xpos in _PUNCTUATION_TAGS and not has_letters(form)):
        return _by_form(form)
    return "SYM" if xpos in _PUNCTUATION_TAGS else _RENAMED.get(xpos, xpos)


def _by_form(marks: str) -> str:
    if set(marks) <= set(".?!"):
        return ":" if marks.startswith("..") else "."
    if category(marks[0]) == "Sc":
        return "$"
    tags = {_BY_FORM.get(mark, "SYM") for mark in marks}
    return tags.pop() if len(tags) == 1 else "SYM"


def has_letters(form: str) -> bool:
    return any(map(str.isalnum, form))
