"""Why a token got its tag."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from ..classify.featuresets import Featureset
from ..classify.model import DictModel
from ..tables import Table, as_markdown, as_text


class Reason(NamedTuple):
    """A feature, and the base-2 log odds that it adds for the tag over the runner-up."""

    name: Hashable
    value: Hashable
    weight: float


class Explanation(NamedTuple):
    """The reasons, strongest first, add up to the classifier's log odds at this token.

    Their sum is negative if the tag was chosen for the sake of the tokens that follow.
    """

    token: Any
    tag: Hashable
    runner_up: Hashable
    reasons: list[Reason]

    def __str__(self) -> str:
        rows = [(f"{weight:+8.2f}", f"{name} = {value!r}") for name, value, weight in self.reasons]
        return f"{self._heading()}\n{as_text([Table(rows, '><')])}".rstrip()

    def _repr_markdown_(self) -> str:
        rows = [(f"{weight:+.2f}", name, repr(value)) for name, value, weight in self.reasons]
        return as_markdown([self._heading(), Table(rows, "><<", ("bits", "feature", "value"))])

    def _heading(self) -> str:
        total = sum(reason.weight for reason in self.reasons)
        return f"{self.token!r} is {self.tag}, not {self.runner_up}, by {total:.2f} bits"


def explain(model: DictModel, featureset: Featureset, token: Any, tag: Hashable) -> Explanation:
    """Score each feature alone, for the chosen tag and for the best of the others."""
    parts = [{name: value} for name, value in featureset.items()]
    whole, *alone = model.scores([featureset, *parts], lambda _: "the token's features")
    chosen = model.labels.index(tag)
    others = (number for number in range(len(whole)) if number != chosen)
    rival = max(others, key=whole.item, default=chosen)
    bias = float(model.linear.bias[chosen] - model.linear.bias[rival])
    reasons = [Reason("<bias>", True, bias)] + [
        Reason(name, value, float(scores[chosen] - scores[rival] - bias))
        for (name, value), scores in zip(featureset.items(), alone)
    ]
    reasons = sorted((r for r in reasons if abs(r.weight) > 1e-12), key=lambda r: -abs(r.weight))
    return Explanation(token, tag, model.labels[rival], reasons)
