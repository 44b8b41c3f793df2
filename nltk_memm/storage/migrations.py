"""Bringing the state of an older model up to date, so that readers see only the newest format.

A step takes the state of any kind of model, and returns it with that step's change made, or as it
is if the step is not about that kind. Steps apply alike to files and to pickles. They spell out
the old layout themselves, and import nothing that a later release may change.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .markers import Marker

State = dict[str, Any]

FORMAT = 3


def _separate_bias(state: State) -> State:
    """The bias was the last feature of a layout, and labels had no parts."""
    if state["kind"] == "classifier":
        return {**state, "encoding": _separate_bias(state["encoding"])}
    if "weight_labels" not in state:
        return state
    state = {**state, "parts": None}
    lengths, outputs = state["lengths"], state.pop("weight_labels")
    if state["bias"]:
        lengths, outputs = lengths[:-1], outputs[: -len(state["labels"])]
    return {**state, "lengths": lengths, "weight_outputs": outputs}


def _tagger_settings(state: State) -> State:
    """Taggers had no columns, lexicons or counts. They neither respelt nor settled tokens."""
    if state["kind"] not in ("tagger", "chunker"):
        return state
    state = {"columns": [], "lemmas": None, "decisive_lead": None, **state}
    if "entries" not in state:
        return state
    # All that is known of the counts is which tag had the most.
    by_entry = [[2 if tag == usual else 1 for tag in tags] for tags, usual in state["entries"]]
    counts = [count for entry in state["word_entries"].tolist() for count in by_entry[entry]]
    return {**state, "tag_counts": np.array(counts, np.uint32), "respells": False, "lexicons": []}


def _add_scheme(state: State) -> State:
    """Every chunker spelt its tags in IOB2."""
    if state["kind"] != "chunker":
        return state
    return {**state, "scheme": ["IOB2", "{letter}-{label}", False]}


def _magnitudes_and_prior(state: State) -> State:
    """A missing magnitude was 0. Models had no vectors, and did not record their evidence."""
    if training := state.get("training"):
        state = {**state, "training": [*training, "unknown", training[1]]}
    if state["kind"] == "classifier":
        return {**state, "encoding": _magnitudes_and_prior(state["encoding"])}
    if "values" not in state:
        return state
    none = [None for value in state["values"] if value is Marker.MAGNITUDE]
    return {**state, "fills": none, "positions": none, "evidence": None}


def _lemma_totals(state: State) -> State:
    """For lemmas, every token had a weight of 1."""
    if not (lemmas := state.get("lemmas")):
        return state
    return {**state, "lemmas": {**lemmas, "totals": lemmas["counts"].astype(np.float64)}}


def _add_tokenizing(state: State) -> State:
    """No chunker had learnt from spans of characters, so plain text was cut as English."""
    return {**state, "tokenizing": "english"} if state["kind"] == "chunker" else state


def _add_decisive_reach(state: State) -> State:
    """A token was settled by its own word alone."""
    return {**state, "decisive_reach": 0} if state["kind"] in ("tagger", "chunker") else state


def _add_runs(state: State) -> State:
    """No text classifier had runs of letters among its terms."""
    return {**state, "runs": False} if state["kind"] == "text classifier" else state


# For each older format, the steps that lead to the next one, in order.
STEPS: dict[int, list[Callable[[State], State]]] = {
    1: [
        _separate_bias,
        _tagger_settings,
        _add_scheme,
        _magnitudes_and_prior,
    ],
    2: [_lemma_totals, _add_tokenizing, _add_decisive_reach, _add_runs],
}


def migrate(state: State, version: int) -> State:
    """A state that was saved in format `version`, as this release would save it."""
    for older in range(version, FORMAT):
        for step in STEPS[older]:
            state = step(state)
    return state


def migrate_code(code: Any, kind: str, version: int) -> dict[str, Any]:
    """The user's code in a pickle, by keyword. Up to format 2, a classifier's had no keyword."""
    if version <= 2 and kind == "classifier":
        return {"encoding": code}
    return code or {}
