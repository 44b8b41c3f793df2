from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nltk_memm.sequence.hashing import Strings, key_of
from nltk_memm.tag.features.attributes import ATTRIBUTES, Words
from nltk_memm.tag.features.schema import Schema
from nltk_memm.tag.features.spelling import Spelling

NAMES = [name for name, attribute in ATTRIBUTES.items() if getattr(attribute, "runs", ())]
WORDS = st.lists(st.text("abİ🙂\0\n\ud800", max_size=16), min_size=1, max_size=6)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(WORDS, WORDS)
def test_the_kernel_finds_the_ids_of_the_attributes_values(seen, new):
    schema = Schema([f"{name}[0]" for name in NAMES])
    for column in schema.word_ids(Words(seen, [], {})):
        list(column)
    words = Words(seen + new, [], {})
    rows = np.zeros((len(words.lower), schema.n_columns), np.int32)
    Spelling(schema).fill(words.lower, rows)
    for name in NAMES:
        (first,), width = schema.columns_of(name), schema.width(name)
        for row, value in zip(rows, ATTRIBUTES[name].values(words), strict=True):
            expected = map(schema.vocabularies[name].get, value if width > 1 else [value])
            assert sorted(filter(None, row[first : first + width])) == sorted(
                filter(None, expected)
            )


def test_short_strings_of_different_kinds_have_different_keys():
    letters = [chr(code) for code in range(200)]
    hashes = Strings.of(["", *letters, *map("".join, product(letters, letters))]).hashes()
    keys = np.concatenate([key_of(kind, hashes) for kind in range(30)])
    assert len(np.unique(keys)) == len(keys)
