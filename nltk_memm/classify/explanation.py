"""What the weights say: which are strongest, and why a token got its tag or a text its label."""

import reprlib
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array
from ..tables import Table, as_markdown, as_text
from .featuresets import Feature
from .model import DictModel
from .nltk_models import JointModel

_SHORT = reprlib.Repr(maxstring=70, maxother=70)  # characters of a text


class WeightedFeature(NamedTuple):
    """How much `name` having `value` adds to the base-2 score of `label`, or of a part of it."""

    name: Hashable
    value: Hashable
    label: Hashable
    weight: float


def strongest(
    model: DictModel | JointModel, n: int | None, label: Hashable
) -> list[WeightedFeature]:
    """The `n` weights most in favour of `label`, or with `None` the largest in size."""
    if label is not None and label not in model.labels:
        raise ValueError(f"{label!r} is not one of the labels {model.labels}")
    ids = model.ids_for(None if label is None else model.labels.index(label))
    weights = model.weights[ids]
    merits = np.abs(weights) if label is None else weights
    best = np.argsort(-merits, kind="stable")[:n]
    found = zip(model.keys(ids[best]), weights[best].tolist())
    return [WeightedFeature(name, value, output, weight) for (name, value, output), weight in found]


class Reason(NamedTuple):
    """A feature, and the base-2 log odds that it adds for the tag over the runner-up."""

    name: Hashable
    value: Hashable
    weight: float


class Explanation(NamedTuple):
    """The reasons, strongest first, add up to the classifier's log odds for this token or text.

    For a token, their sum is negative if the tag was chosen for the sake of those that follow.
    """

    token: Any
    tag: Hashable
    runner_up: Hashable
    reasons: list[Reason]

    @property
    def label(self) -> Hashable:
        """The `tag`, as a classifier calls it."""
        return self.tag

    def __str__(self) -> str:
        rows = [(f"{weight:+8.2f}", f"{name} = {value!r}") for name, value, weight in self.reasons]
        return f"{self._heading()}\n{as_text([Table(rows, '><')])}".rstrip()

    def _repr_markdown_(self) -> str:
        rows = [(f"{weight:+.2f}", name, repr(value)) for name, value, weight in self.reasons]
        return as_markdown([self._heading(), Table(rows, "><<", ("bits", "feature", "value"))])

    def _heading(self) -> str:
        total = sum(reason.weight for reason in self.reasons)
        return f"{_SHORT.repr(self.token)} is {self.tag}, not {self.runner_up}, by {total:.2f} bits"


def explain(
    model: DictModel, token: Any, tag: Hashable, features: Sequence[Feature], scores: Array
) -> Explanation:
    """Compare the tag with the best of the others, by each feature's `scores` [feature, label].

    Each row is the model's score for that feature alone, so it includes the bias.
    """
    bias = model.linear.bias
    effects = scores - bias
    total, chosen = bias + effects.sum(axis=0), model.labels.index(tag)
    others = (number for number in range(len(total)) if number != chosen)
    rival = max(others, key=total.item, default=chosen)
    weights = (effects[:, chosen] - effects[:, rival]).tolist()
    reasons = [Reason("<bias>", True, float(bias[chosen] - bias[rival]))]
    reasons += [Reason(name, value, weight) for (name, value), weight in zip(features, weights)]
    reasons = sorted((r for r in reasons if abs(r.weight) > 1e-12), key=lambda r: -abs(r.weight))
    return Explanation(token, tag, model.labels[rival], reasons)
