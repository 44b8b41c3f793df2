"""The built-in features, declared once. Their dicts and their compiled form both come from here.

A template joins attributes of nearby tokens, each with its offset. `tag` is the history.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain
from operator import countOf

from ..sentences import Tokens
from .attributes import TAG_ATTRIBUTES

TEMPLATES = {
    "words": """
        word[0]  lower[0]  shape[0]  outline[0]  prefix1[0]  prefix2[0]  prefix3[0]
        suffix1[0]  suffix2[0]  suffix3[0]  suffix4[0]  suffix5[0]  known[0]+suffix3[0]
        class[0]  usual[0]  class[0]+suffix2[0]  class[0]+shape[0]
        recased[0]  cases[0]  tail[0]  stem1[0]  stem2[0]

        lower[-2]  lower[-1]  lower[1]  lower[2]  lower[-1]+lower[0]  lower[0]+lower[1]
        suffix3[-1]  suffix3[1]  shape[-1]  shape[1]
        shape[-1]+shape[0]+shape[1]  shape[-1]+shape[0]+recased[0]
        class[1]  class[2]  lower[0]+usual[1]
        lower[-1]+suffix2[0]  suffix2[0]+usual[1]
        style[0]+shape[0]  style[0]+cases[0]  style[0]+known[0]+suffix2[0]

        tag[-1]  tag[-2]+tag[-1]  tag[-1]+lower[0]  tag[-1]+usual[1]
    """,
    "pairs": """
        word[0]  lower[0]  shape[0]  outline[0]  prefix2[0]  prefix3[0]  prefix4[0]
        suffix1[0]  suffix2[0]  suffix3[0]  suffix4[0]  suffix5[0]
        class[0]  usual[0]  recased[0]

        lower[-2]  lower[-1]  lower[1]  lower[2]  lower[-1]+lower[0]  lower[0]+lower[1]
        shape[-1]  shape[1]  case[-1]+case[0]+case[1]  case[0]+case[1]+case[2]
        lower[-1]+case[0]  case[0]+lower[1]+case[2]
        class[1]  usual[-1]  usual[1]  usual[2]  usual[0]+usual[1]
        casing[0]+shape[0]  casing[0]+cases[0]  casing[0]+cases[1]  casing[0]+pos[0]
        cases[-1]  cases[0]  cases[1]

        pos[-2]  pos[-1]  pos[0]  pos[1]  pos[2]
        pos[-2]+pos[-1]  pos[-1]+pos[0]  pos[0]+pos[1]  pos[1]+pos[2]
        pos[-2]+pos[-1]+pos[0]  pos[-1]+pos[0]+pos[1]  pos[0]+pos[1]+pos[2]
        lower[-1]+pos[0]  pos[-1]+lower[0]  lower[0]+pos[0]  lower[0]+pos[1]
        pos[0]+lower[1]  lower[1]+pos[2]

        tag[-1]  tag[-2]+tag[-1]  tag[-1]+lower[0]  tag[-1]+pos[0]  tag[-1]+usual[0]
        tag[-1]+case[0]+case[1]  tag[-1]+casing[0]
    """,
    "dicts": "tag[-1]  tag[-2]+tag[-1]",
}

# For a chunker whose tokens are characters. A name's type often shows only at its end, so they read
# further ahead. None reads the history alone: that would make any chunk, once begun, certain to go
# on with its type, whatever came next (label bias).
CHARACTERS = """
    word[0]  lower[-2]  lower[-1]  lower[0]  lower[1]  lower[2]  third[0]  fourth[0]
    lower[-2]+lower[-1]  lower[-1]+lower[0]  lower[0]+lower[1]  lower[1]+lower[2]
    lower[2]+third[0]  third[0]+fourth[0]
    lower[-2]+lower[0]  lower[-1]+lower[1]  lower[0]+lower[2]  lower[1]+third[0]
    shape[0]  shape[-1]+shape[0]+shape[1]
    class[-1]  class[0]  class[1]  class[2]  usual[-2]  usual[-1]  usual[0]  usual[1]  usual[2]
    usual[-1]+usual[0]  usual[0]+usual[1]  usual[-1]+lower[0]  lower[0]+usual[1]
    usual[1]+lower[2]  usual[2]+third[0]

    tag[-1]+lower[-1]  tag[-1]+lower[0]  tag[-1]+lower[1]
"""

# Added where many words are new, as in a language with rich morphology or in a short text.
# They double the cost of describing a new word.
SPELLING = "prefix4[0]  prefix5[0]  suffix6[0]  suffix7[0]  inside[0]  root[0]"
_MANY_NEW = 0.1  # of the tokens: English treebanks have about 6%, and a Turkish one 25%

# Added where tags have parts. There are then too many pairs of whole tags to learn each.
PARTS = "head[-1]  tag[-2]"


def choose_templates(
    kind: str, sentences: list[Tokens], has_parts: bool, for_words: str
) -> list[str]:
    """Those that suit a training text. Any `for_words` replace the usual ones for plain words."""
    if kind == "words" and for_words:
        return for_words.split()
    templates = TEMPLATES[kind].split()
    if kind == "words" and _has_many_new_words(sentences):
        templates += SPELLING.split()
    if has_parts:
        templates += PARTS.split()
    return templates


def _has_many_new_words(sentences: list[Tokens]) -> bool:
    """By Good and Turing, new words are about as common as those that occur once."""
    counts = Counter(chain.from_iterable(dict.fromkeys(sentences)))
    return countOf(counts.values(), 1) > _MANY_NEW * counts.total()


@cache
def cells_of(template: str) -> list[tuple[str, int]]:
    """The (attribute, offset) pairs that a template reads."""
    return [(name, int(offset)) for name, offset in re.findall(r"(\w+)\[(-?\d)\]", template)]


def is_template(name: str) -> bool:
    return bool(re.fullmatch(r"(\w+\[-?[0-2]\]\+)+", name + "+"))


def up_to_order(templates: Iterable[str], order: int) -> list[str]:
    """Those that read at most `order` earlier tags."""
    return [
        template
        for template in templates
        if all(
            name not in TAG_ATTRIBUTES or -offset <= order for name, offset in cells_of(template)
        )
    ]
