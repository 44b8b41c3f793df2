"""The names that people give to columns, and telling a row of them from a token's."""

import re
from collections.abc import Collection

from ..tag.spans import parse_tag
from .tables import Dialect

# What a name says of its column, once it is in lower case with spaces between its words.
# The first that fits decides, so "pos_tag" is a POS tag.
_ID = r"(id|idx|index|no|nr|num|number)"
_ROLES = {
    "sentence": rf"(\w+ )?(sent|sentence|utterance|utt|satz)s? ?{_ID}?",
    "document": rf"(doc|document|file|article|text|paragraph) ?{_ID}|doc|document",
    "number": rf"(?!tag|label|class)(\w+ )?({_ID}|position|offset|start|end|head)|unnamed \d+",
    "pos": r"(\w+ )?[ux]?pos( ?tags?)?( \w+)?|[cp]postag|part of speech|wortart",
    "chunk": r"(\w+ )?chunks?( \w+)?",
    "entity": r"(\w+ )?(ner|entity|entities|iob2?|bio|bioes|iobes|slots?)( \w+|tags?)?|ne( \w+)+",
    "tag": r"(\w+ )?(tag|label|class|category|annotation|target)s?( ids?)?|etiqueta|gold",
    "lemma": r"lemmas?|lemmata|stems?",
    "word": r"(word|token|tok|form|term)s? ?(form|text)?|surface( form)?|orth|wort|palabra|mot",
    "text": r"texts?",
}
_LONGEST_NAME = 40
DECLARATION = "# global.columns"  # of CoNLL-U Plus


def role_of(name: str) -> str | None:
    """What a column of this name holds, if the name is a usual one.

    >>> role_of("Sentence #"), role_of("nerTags"), role_of("Oslo")
    ('sentence', 'entity', None)
    """
    if len(name) > _LONGEST_NAME:
        return None
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = " ".join(re.findall(r"[^\W_]+", spaced))
    return next((role for role, usual in _ROLES.items() if re.fullmatch(usual, words)), None)


def header_in(record: str, dialect: Dialect, expected: Collection[str]) -> list[str] | None:
    """The names in a row or a comment, if it has an `expected` one or usual ones of two kinds."""
    uncommented = re.sub(r"^# ?(global\.columns *=|columns:)? *", "", record)
    for cells in (dialect.cells(record), dialect.cells(uncommented), uncommented.split()):
        if len(cells) == dialect.width and "=" not in "".join(cells):
            names = [cell.strip() for cell in cells]
            if record.startswith(DECLARATION) or any(name.lower() in expected for name in names):
                return names
            roles = set(map(role_of, names)) - {None}
            return names if len(roles) > 1 and not any(map(_is_data, names)) else None
    return None


def _is_data(cell: str) -> bool:
    return cell in ("O", "_") or cell.isdigit() or (len(cell) > 1 and bool(parse_tag(cell)))
