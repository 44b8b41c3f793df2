"""The compiled loop that scores a text and searches it, a position at a time."""

import numpy as np

from ..kernels import Array, kernel
from .lattice import BEST, TAG, Lattice, Search, advance, end_sentence, first_row, has_room, settle
from .scoring import (
    WORD_ROW,
    Scorer,
    Workspace,
    is_boundary,
    look_ahead,
    score_tags,
    score_token,
)
from .templates import GAP

NO_SCORES = np.empty((0, 0))
_LOOK_AHEAD = 2  # positions: about as long as memory takes to answer


@kernel
def extend(
    scorer: Scorer,
    text: Array,
    other_scores: Array,
    work: Workspace,
    search: Search,
    lattice: Lattice,
    start: int,
) -> int:
    """Go on from `start`, to the end of the text or until the lattice has no room, and say where.

    `other_scores` [position, output] are those of features that are not templates, if any are.
    """
    nodes = lattice.nodes
    for position in range(start, len(text)):
        if not has_room(lattice, search, position):
            return position
        if is_boundary(text, position):
            end_sentence(lattice, position)
            continue
        ahead = min(position + _LOOK_AHEAD, len(text) - 1 - GAP)
        if not scorer.leads[text[ahead, WORD_ROW]] > search.decisive_lead:
            look_ahead(scorer, text, ahead)
        word = text[position, WORD_ROW]
        if scorer.leads[word] > search.decisive_lead:
            settle(lattice, position, scorer.favourites[word])
            continue
        rows, first = lattice.logprobs[first_row(lattice, position) :], lattice.starts[position - 1]
        score_token(scorer, text, other_scores, position, work)
        for number in range(lattice.starts[position] - first):
            last, before = nodes[first + number, TAG], nodes[nodes[first + number, BEST], TAG]
            score_tags(scorer, text, position, last, before, work, rows[number])
        advance(lattice, search, position)
    return len(text)
