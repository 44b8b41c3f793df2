"""How much each term of a text counts: tf-idf, sharpened by what the term says about the label.

A term that a text has n times gets the value (1 + ln n) * scale, and each text's values are then
brought to unit length. The constants suit development sets that range from first names to whole
documents, in English, Turkish and Chinese.
"""

import math

import numpy as np
from scipy.sparse import csr_matrix

from ..kernels import Array, kernel
from ..linear import Rows
from .terms import UNKNOWN

_RARITY = 0.5  # the power of idf: less than 1, as rare terms also look the most telling
_LEANING = 0.75  # the power of how far a term leans towards some labels
_LEANING_WITH_RUNS = 0.4  # runs overlap, so they would count the same evidence many times
_NEUTRAL_TEXTS = 2  # every term is taken to be in so many more texts, that do not lean
_NOT_A_WORD = 0.65  # pairs and parts of words largely repeat what the words say


def choose_scales(
    counts: Rows, targets: Array, n_labels: int, is_word: Array, has_runs: bool = False
) -> Array:
    """Each term's scale [column], from its `counts` in texts with the labels `targets`.

    Its leaning is the total variation distance between P(label | term) and P(label | any term).
    """
    n_texts, n_terms = counts.size, len(is_word)
    ones = np.ones(len(counts.columns), np.float32)
    has_term = csr_matrix((ones, counts.columns, counts.starts.astype(int)), (n_texts, n_terms))
    has_label = csr_matrix((np.ones(n_texts, np.float32), (targets, range(n_texts))))
    together = (has_label @ has_term).tocoo()  # [label, term]: how many texts have both
    frequency = np.bincount(together.col, together.data, n_terms)
    shares = np.bincount(together.row, together.data, n_labels) / max(len(ones), 1)
    excess = together.data - frequency[together.col] * shares[together.row]
    leaning = np.bincount(together.col, excess.clip(0), n_terms) / (frequency + _NEUTRAL_TEXTS)
    idf = 1 + np.log((1 + n_texts) / (1 + frequency.clip(max=n_texts)))
    power = _LEANING_WITH_RUNS if has_runs else _LEANING
    scales = idf**_RARITY * leaning**power * np.where(is_word, 1, _NOT_A_WORD)
    # Unknown terms have no weights, but they lengthen a text as the rarest do, and so add doubt.
    rarest = scales[1:][frequency[1:] == frequency[1:].min(initial=n_texts)]
    scales[UNKNOWN] = rarest.mean() if len(rarest) else 0
    return scales.astype(np.float32)


@kernel
def weigh(starts: Array, columns: Array, values: Array, scales: Array) -> None:
    """Replace the counts in the `values` of some `Rows`, given the `scales` [column]."""
    for text in range(len(starts) - 1):
        square = 0.0
        for entry in range(starts[text], starts[text + 1]):
            count = values[entry]
            values[entry] = scales[columns[entry]] * (1 + math.log(count) if count > 1 else 1)
            square += values[entry] ** 2
        shrink = 1 / math.sqrt(square) if square else 0.0
        for entry in range(starts[text], starts[text + 1]):
            values[entry] *= shrink
