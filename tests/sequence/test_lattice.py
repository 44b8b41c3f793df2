"""The search against a plain beam search, on tables of random scores."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from nltk_memm.sequence import lattice as search_module
from nltk_memm.sequence.lattice import (
    BEST,
    TAG,
    Search,
    arcs_into,
    empty_lattice,
    grown,
    has_room,
    step,
)
from nltk_memm.sequence.paths import best_first, marginals, run_probabilities

N_TAGS = 4


def random_scores(length, order, seed):
    """Log probabilities by [position, tag before last, last tag, tag], with the boundary last."""
    shape = length, N_TAGS + 1 if order == 2 else 1, N_TAGS + 1 if order else 1, N_TAGS
    scores = log_softmax(np.random.default_rng(seed).normal(0, 1.5, shape), axis=3) / math.log(2)
    return np.broadcast_to(scores, (length, N_TAGS + 1, N_TAGS + 1, N_TAGS))


def lattice_of(scores, order, width, margin, keep_arcs=True):
    """One sentence, between single boundaries."""
    search = Search(order, width, margin, np.arange(N_TAGS, dtype=np.uint32), keep_arcs)
    lattice = empty_lattice(search, len(scores) + 2)
    for position in range(len(scores) + 2):
        while not has_room(lattice, search, position):
            lattice = grown(lattice, search, position)
        is_token = 0 < position <= len(scores)
        if is_token:
            nodes = lattice.nodes[lattice.starts[position - 1] : lattice.starts[position]]
            rows = scores[position - 1, lattice.nodes[nodes[:, BEST], TAG], nodes[:, TAG]]
            lattice.logprobs[arcs_into(lattice, search, position)] = rows
        step(lattice, search, position, is_token)
    return lattice


def plain_beam_search(scores, order, width, margin):
    """The (score, path) pairs that are alive after each position, best first."""
    beams = [[(0.0, (-1, -1))]]
    for table in scores:
        longer = [
            (score + table[path[-2], path[-1], tag], (*path, tag))
            for (score, path), tag in product(beams[-1], range(N_TAGS))
        ]
        longer.sort(reverse=True)
        by_state = {}
        for score, path in longer:
            if score >= longer[0][0] - margin:
                by_state.setdefault(path[-max(order, 1) :], (score, path))
        beams.append(list(by_state.values())[:width])
    return beams[1:]


def all_paths(scores):
    return {
        path: sum(table[(-1, -1, *path)[i : i + 3]] for i, table in enumerate(scores))
        for path in product(range(N_TAGS), repeat=len(scores))
    }


orders, seeds = st.integers(0, 2), st.integers(0, 999)


@given(st.integers(1, 30), orders, st.integers(1, 16), st.sampled_from([0.0, 2.0, math.inf]), seeds)
def test_the_beam_holds_what_a_plain_beam_holds(length, order, width, margin, seed):
    scores = random_scores(length, order, seed)
    lattice, beams = (f(scores, order, width, margin) for f in (lattice_of, plain_beam_search))
    for position, beam in enumerate(beams, 1):
        found = lattice.scores[lattice.starts[position] : lattice.starts[position + 1]]
        assert sorted(found, reverse=True) == pytest.approx([score for score, _ in beam])
    without_arcs = lattice_of(scores, order, width, margin, keep_arcs=False)
    for each in lattice, without_arcs:
        assert tuple(each.best_tags[1:-1]) == beams[-1][0][1][2:]


@given(st.integers(1, 4), orders, st.integers(1, 40), seeds)
def test_the_best_paths_are_those_of_enumeration(length, order, n, seed):
    scores = random_scores(length, order, seed)
    expected = sorted(all_paths(scores).items(), key=lambda item: -item[1])[:n]
    found = list(best_first(lattice_of(scores, order, 16, math.inf), length, n))
    assert [tuple(path) for path, _ in found] == [path for path, _ in expected]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected])


@given(orders, st.integers(0, 2), st.lists(st.integers(0, 3), min_size=1, max_size=2), seeds)
def test_a_run_has_the_probability_of_the_paths_through_it(order, start, run, seed):
    scores = random_scores(4, order, seed)
    paths = all_paths(scores).items()
    expected = sum(2**score for path, score in paths if list(path[start:][: len(run)]) == run)
    lattice = lattice_of(scores, order, 16, math.inf)
    assert run_probabilities(lattice, [(1 + start, run)]) == pytest.approx([expected])
    first = sum(2**score for path, score in paths if path[start] == run[0])
    table = marginals(lattice_of(scores, order, 16, math.inf))
    assert table[1 + start, run[0]] == pytest.approx(first)


def test_a_lattice_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(search_module, "_MOST_ARCS", 1000)
    with pytest.raises(ValueError, match="over 1,000 arcs"):
        lattice_of(random_scores(200, 2, 0), 2, 16, math.inf)
