"""The built-in features, declared once. Their dicts and their compiled form both come from here.

A template joins attributes of nearby tokens, each with its offset. `tag` is the history.
"""

import re
from functools import cache

TEMPLATES = {
    "words": """
        word[0]  lower[0]  shape[0]  suffix1[0]  suffix2[0]  suffix3[0]  suffix4[0]  suffix5[0]
        prefix1[0]  prefix2[0]  prefix3[0]
        class[0]  recased_class[0]  tail_class[0]  stem1_class[0] stem2_class[0]
        lower[-2]  lower[-1]  lower[1]  lower[2]  shape[-1]  shape[1]  ending3[-1]  ending3[1]
        lower[-1]+lower[0]  lower[0]+lower[1]
        class[1]  class[2]  class[0]+class[1]  class[1]+class[2]
        tag[-1]  tag[-2]+tag[-1]  tag[-1]+lower[0]
    """,
    "pairs": """
        word[0]  lower[0]  shape[0]  suffix2[0]  suffix3[0]  suffix4[0] prefix3[0]
        lower[-2]  lower[-1]  lower[1]  lower[2]  shape[-1]  shape[1]
        lower[-1]+lower[0]  lower[0]+lower[1]
        pos[-2] pos[-1] pos[0] pos[1] pos[2] pos[-2]+pos[-1] pos[-1]+pos[0] pos[0]+pos[1] pos[1]+pos[2]
        pos[-2]+pos[-1]+pos[0] pos[-1]+pos[0]+pos[1] pos[0]+pos[1]+pos[2]
        tag[-1]  tag[-2]+tag[-1]  tag[-1]+lower[0] tag[-1]+pos[0]
    """,
    "dicts": "tag[-1]  tag[-2]+tag[-1]",
}


@cache
def cells_of(template: str) -> list[tuple[str, int]]:
    """The (attribute, offset) pairs that a template reads."""
    return [(name, int(offset)) for name, offset in re.findall(r"(\w+)\[(-?\d)\]", template)]


def is_template(name: str) -> bool:
    """Whether the kernels can read it."""
    return bool(re.fullmatch(r"(\w+\[-?[0-2]\]\+){1,3}", name + "+"))


def depth_of(template: str) -> int:
    """How many earlier tags a template needs."""
    return max((-offset for name, offset in cells_of(template) if name == "tag"), default=0)


def templates_for(kind: str, order: int) -> list[str]:
    """The templates for a kind of token, with those that read the history last."""
    return sorted((t for t in TEMPLATES[kind].split() if depth_of(t) <= order), key=depth_of)
