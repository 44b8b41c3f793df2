"""Scores arranged for showing: what tables and plots both start from."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import stdev
from typing import Any, NamedTuple

Key = tuple[Any, ...]  # a setting's value on each axis
Scores = Mapping[Key, list[float]]  # for each setting, one score a split


class Panel(NamedTuple):
    """One table or plot: the scores over the last two axes, for one value of each other axis."""

    key: Key
    rows: list[Any]
    columns: list[Any]
    scores: dict[tuple[Any, Any], list[float]]

    @property
    def name(self) -> str:
        return ", ".join(map(str, self.key))


def panels_of(scores: Scores) -> Iterator[Panel]:
    tables: dict[Key, dict[tuple[Any, Any], list[float]]] = {}
    for (*key, row, column), cell in scores.items():
        tables.setdefault(tuple(key), {})[row, column] = cell
    for name, table in tables.items():
        rows, columns = (list(dict.fromkeys(values)) for values in zip(*table))
        yield Panel(name, rows, columns, table)


def without_baselines(axes: Sequence[str], scores: Scores) -> tuple[Scores, dict[Any, list[float]]]:
    """Take out the majority's scores where they only repeat, and give them once for each word."""
    keys_by_word: dict[Any, list[Key]] = {}
    for key in scores:
        setting = dict(zip(axes, key))
        if setting.get("model") == "majority":
            keys_by_word.setdefault(setting.get("word"), []).append(key)
    others, baselines = dict(scores), {}
    for word, keys in keys_by_word.items():
        if len(keys) > 1 and all(scores[key] == scores[keys[0]] for key in keys):
            baselines[word] = scores[keys[0]]
            for key in keys:
                del others[key]
    return others, baselines


def spread(scores: list[float]) -> float | None:
    """The standard deviation, if there are several splits."""
    return stdev(scores) if len(scores) > 1 else None
