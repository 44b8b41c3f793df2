"""Bringing the state of an older model up to date, so that readers see only the newest format.

A step takes the state of any kind of model, and returns it with that step's change made, or as it
is if the step is not about that kind. Steps apply alike to files and to pickles. They spell out
the old layout themselves, and import nothing that a later release may change.
"""

from collections.abc import Callable
from typing import Any

State = dict[str, Any]

FORMAT = 2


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


# For each older format, the steps that lead to the next one, in order.
STEPS: dict[int, list[Callable[[State], State]]] = {
    1: [
        _separate_bias,
    ],
}


def migrate(state: State, version: int) -> State:
    """A state that was saved in format `version`, as this release would save it."""
    for older in range(version, FORMAT):
        for step in STEPS[older]:
            state = step(state)
    return state
