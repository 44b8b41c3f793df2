"""The tags that a chunker learns, and how they answer to those that users see.

A token's state says whether it Begins, is Inside or Ends a chunk, is a Single-token chunk, or is
Outside all. States are learnt better than IOB tags, since they mark both ends of a chunk.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from ..kernels import Array
from .completing import one_of
from .constraints import Constraints, Masks, check_constraints, listed_tags
from .sentences import Tagged
from .spans import LETTERS, Scheme, Span, may_reach_back, may_reach_on, spans_of

STATES = Scheme("IOBES")


class States:
    """The states of one model, in the order of its labels."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.types = [state[2:] for state in names if state[0] == "S"]
        self._valid = Masks(Constraints(), names, _transitions(names))
        self._spellings: dict[Scheme, dict[str, str]] = {}  # each state's tag

    @classmethod
    def of_types(cls, types: Iterable[str]) -> States:
        """Four for each type of chunk, after O."""
        return cls(["O", *(STATES.tag(letter, label) for label in types for letter in "BIES")])

    def tagset(self, scheme: Scheme) -> list[str]:
        """The tags that spell them."""
        letters = dict.fromkeys(LETTERS[scheme.name] + ("" if scheme.name == "IOE2" else "B"))
        tags = [scheme.tag(letter, label) for label in self.types for letter in letters]
        return [scheme.tag("O"), *tags]

    def respelt(self, taggings: Iterable[Tagged], scheme: Scheme) -> list[Tagged]:
        """Sentences of (token, state) pairs, with the scheme's tags in place of the states."""
        if scheme.name == "IOB1":  # its tags depend on the chunk before
            split = map(tokens_and_spans, taggings)
            return [list(zip(tokens, scheme.tags(spans, len(tokens)))) for tokens, spans in split]
        if scheme not in self._spellings:
            letters = dict(zip("OBIES", "O" + LETTERS[scheme.name]))
            self._spellings[scheme] = {x: scheme.tag(letters[x[0]], x[2:]) for x in self.names}
        tags = self._spellings[scheme]
        return [[(token, tags[state]) for token, state in tagged] for tagged in taggings]

    def named(self, name: Any, scheme: Scheme, source: str) -> list[str]:
        """Those that a user means by a type or a tag. Errors say that `source` named it."""
        if name in self.types:
            return [STATES.tag(letter, name) for letter in "BIES"]
        if name not in self.tagset(scheme):
            raise ValueError(f"{source} names {name!r}, which is not a tag or a type")
        return states_of(name, scheme)

    def masks(self, constraints: Constraints | None, scheme: Scheme) -> Masks:
        """Constraints on tags and types as constraints on states, which must also spell chunks."""
        if constraints is None:
            return self._valid
        check_constraints(constraints)

        def meant(names: Collection[Hashable]) -> list[Hashable]:
            states: list[Hashable] = []
            for name in listed_tags(names):
                is_boundary = name == Constraints.BOUNDARY
                states += [name] if is_boundary else self.named(name, scheme, "a constraint")
            return states

        forbidden = [
            pair
            for earlier, later in constraints.forbidden
            for pair in product(meant([earlier]), meant([later]))
        ]
        positions = {index: meant(tags) for index, tags in constraints.positions.items()}
        words = {word: meant(tags) for word, tags in constraints.words.items()}
        return Masks(Constraints(positions, words, forbidden), self.names, self._valid.follows)


def states_of(tag: Any, scheme: Scheme) -> list[str]:
    """The states that a scheme spells as this tag."""
    if not (spans := spans_of([tag])):
        return ["O"]
    label = spans[0].label
    spelt = zip("BIES", LETTERS[scheme.name])
    letters = [state for state, letter in spelt if scheme.tag(letter, label) == tag]
    return [STATES.tag(letter, label) for letter in letters or "BS"]  # or IOB1's B


def tokens_and_spans(tagged: Tagged) -> tuple[list[Any], list[Span]]:
    return [token for token, _ in tagged], spans_of([state for _, state in tagged])


def run_of(span: Span) -> tuple[int, list[str]]:
    """Where a chunk starts, and its tokens' states."""
    start, end, label = span
    return start, STATES.tags([Span(0, end - start, label)], end - start)


def states_to_learn(tags: Sequence[Hashable], scheme: Scheme) -> list[Any]:
    """Beside an unlabelled token, a tag may leave it open whether its chunk begins or ends."""
    states: list[Any] = STATES.tags(spans_of(tags), len(tags))
    for index, tag in enumerate(tags if None in tags else ()):
        state, back, on = states[index], may_reach_back(tags, index), may_reach_on(tags, index)
        if tag is None:
            states[index] = None
        elif back or on:
            possible = [
                other
                for other in states_of(tag, scheme)
                if (back or (other[0] in "BS") == (state[0] in "BS"))
                and (on or (other[0] in "ES") == (state[0] in "ES"))
            ]
            states[index] = one_of(possible or [state])
    return states


def _transitions(states: list[str]) -> Array:
    """[state, next state]: whether the one may follow the other. The last is the boundary."""
    letters = np.array([state[0] for state in states] + ["O"])
    _, labels = np.unique([state[2:] for state in states] + [""], return_inverse=True)
    is_open, continues = np.isin(letters, ["B", "I"]), np.isin(letters, ["I", "E"])
    return np.where(is_open[:, None], continues & (labels[:, None] == labels), ~continues)
