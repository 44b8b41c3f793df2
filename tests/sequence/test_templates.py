"""Keys against the tuples of ids that they stand for."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.sequence.hashing import hash_table
from nltk_memm.sequence.templates import GAP, NO_ID, Templates, TextCell

CELLS = [
    [TextCell("tag", 0, -2, 4), TextCell("word", 1, 0, 4), TextCell("tag", 1, -1, 4)],
    [TextCell("word", 1, -2, 4), TextCell("context", 2, 1, 4), TextCell("word", 1, 2, 4)],
    [TextCell("word", 2, 0, 4, width=2)],
    [TextCell("word", 3, 1, 4)],
]


def features_at(position, text, history):
    """Each is a template's number, and then its ids."""
    found = [
        (
            number,
            *(
                (history if c.source == "tag" else text)[position + c.offset, c.column + shift]
                for c in cells
            ),
        )
        for number, cells in enumerate(CELLS)
        for shift in range(cells[0].width)
    ]
    return [feature for feature in found if NO_ID not in feature[1:]]


@given(st.integers(0, 99), st.integers(0, 3))
def test_rows_hold_the_features_that_are_frequent_enough(seed, least):
    random, templates = np.random.default_rng(seed), Templates(CELLS, 4)
    text, history = (random.integers(4, size=(60, n), dtype=np.int32) for n in (4, 2))
    positions = np.arange(GAP, 60 - GAP)
    expected = [features_at(position, text, history) for position in positions]
    counts = Counter(feature for row in expected for feature in row)

    keys = templates.keys_in(text, history, positions, least)
    ids = templates.split(keys)
    features = [(number, *digits) for number, cells in enumerate(ids) for digits in zip(*cells)]
    assert features == sorted(feature for feature in counts if counts[feature] >= least)
    assert templates.join(ids).tolist() == keys.tolist()

    rows = templates.encode(hash_table(keys, np.arange(len(keys))), text, history, positions)
    for wanted, columns in zip(expected, np.split(rows.columns, rows.starts[1:-1]), strict=True):
        assert sorted(features[c] for c in columns) == sorted(f for f in wanted if f in features)


@pytest.mark.parametrize(
    "cells",
    [[TextCell("word", 1, 3, 4)], [TextCell("tag", 0, 0, 4)], [TextCell("word", 1, 0, 4)] * 4],
)
def test_a_template_that_kernels_cannot_read_is_refused(cells):
    with pytest.raises(ValueError, match="too many cells, or too far"):
        Templates([cells], 2)
