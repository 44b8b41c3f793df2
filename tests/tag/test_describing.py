"""The kernel's attributes against their plain definitions."""

import re
import unicodedata
from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nltk_memm import Lexicon
from nltk_memm.sequence.hashing import Strings, key_of
from nltk_memm.sequence.templates import GAP
from nltk_memm.tag.features.attributes import ABSENT, ATTRIBUTES, Attribute
from nltk_memm.tag.features.describing import Describer
from nltk_memm.tag.features.dictionary import UNKNOWN, WordTags
from nltk_memm.tag.features.schema import Schema

NAMES = [name for name, each in ATTRIBUTES.items() if isinstance(each, Attribute)]
AWKWARD = "aAb-1İıﬁßΣσǅ東🙂\0\n\u0301\ufeff\ud800"
WORDS = st.lists(st.text(AWKWARD, max_size=16) | st.text(max_size=25), min_size=1, max_size=6)
ENTRIES = [UNKNOWN, WordTags((1,), 1), WordTags(("N|Pl", "V"), "N|Pl")]


def kind_of(character):
    category = unicodedata.category(character)
    if category == "Lo":
        return unicodedata.name(character, "o")[0]
    return {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d", "Mn": "", "Mc": ""}.get(category, character)


def plain_values(word, dictionary, lexicon):
    def entry(spelling):
        return dictionary.get(spelling, UNKNOWN)

    word = unicodedata.normalize("NFC", word)
    lower, kinds = word.lower(), "".join(map(kind_of, word))
    values = dict.fromkeys(NAMES, ABSENT) | {
        "word": word,
        "lower": lower,
        "shape": re.sub(r"(.)\1+", r"\1", kinds),
        "outline": kinds[:8],
        "case": kinds[:1] + kinds[-1:],
        "known": bool(entry(word).tags),
        "class": entry(word).tags,
        "usual": entry(word).usual,
        "cases": (entry(lower).usual, entry(lower.capitalize()).usual),
        "lexicon1_class1": lexicon.levels()[0][
            lexicon.index.get(word, lexicon.index.get(lower, 0))
        ],
    }
    values |= {f"suffix{n}": lower[-n:] for n in range(1, 8) if n < 4 or len(lower) > n}
    values |= {f"prefix{n}": lower[:n] for n in range(1, 6) if n < 2 or len(lower) > n}
    values |= {
        f"stem{n}": (lower[-n:], entry(lower[:-n]).tags) for n in (1, 2) if len(lower) > n + 2
    }
    if lower != word:
        values["recased"] = entry(lower).tags
    elif word and not entry(lower).tags:
        values["recased"] = entry(lower.capitalize()).tags
    if "-" in lower:
        values["tail"] = entry(lower.rpartition("-")[2]).tags
    for size in range(3, min(len(lower), 20)):
        if (root := entry(lower[:size])).tags:
            values["root"] = ({"N|Pl": "N"}.get(root.usual, root.usual), lower[size : size + 2])
    inner = lower[-13:][1:-1]
    values["inside"] = {inner[at : at + n] for n in (2, 3, 4) for at in range(len(inner) - n + 1)}
    return values


@settings(max_examples=150)
@given(WORDS, WORDS, st.randoms(use_true_random=False))
def test_values_and_ids_are_those_of_the_plain_definitions(seen, new, random):
    words = [unicodedata.normalize("NFC", word) for word in seen + new]
    related = [
        f(w) for w in words for f in (str, str.lower, str.capitalize, lambda w: w.lower()[:4])
    ]
    dictionary = {word: random.choice(ENTRIES) for word in related}
    lexicon = Lexicon({word: random.choice("xy") for word in related[::3]})
    schema = Schema([f"{name}[0]" for name in [*NAMES, "lexicon1_class1"]], [lexicon])
    learnt = Describer(schema, {}).learn(seen, dictionary)

    describer = Describer(schema, dictionary)  # as after loading: from the values alone
    text, _ = describer.text(seen + new, [len(seen + new)])
    assert (text[GAP:][: len(seen)] == learnt).all()
    found = describer.values(seen + new)
    for number, word in enumerate(seen + new):
        for name, wanted in plain_values(word, dictionary, lexicon).items():
            value, ids = found[name][number], text[GAP + number, schema.span_of(name)]
            assert (set(value) if name == "inside" else value) == wanted
            wanted_ids = map(
                schema.vocabularies[name].get, wanted if name == "inside" else [wanted]
            )
            assert sorted(filter(None, ids)) == sorted(filter(None, wanted_ids))


def test_short_strings_of_different_kinds_have_different_keys():
    letters = [chr(code) for code in range(200)]
    hashes = Strings.of(["", *letters, *map("".join, product(letters, letters))]).hashes()
    keys = np.concatenate([key_of(kind, hashes) for kind in range(30)])
    assert len(np.unique(keys)) == len(keys)
