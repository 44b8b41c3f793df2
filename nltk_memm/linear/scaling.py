"""Real-valued features in standard units, so that neither solver nor prior depends on theirs."""

from dataclasses import dataclass

import numpy as np

from ..compiled import Array
from .parts import Parts
from .sparse import Layout, Rows


@dataclass(frozen=True)
class Units:
    """A feature's standard value is (value - origin) / scale. The arrays run over weights."""

    origin: Array
    scale: Array
    layout: Layout
    parts: Parts

    def to_standard(self, weights: Array, bias: Array) -> tuple[Array, Array]:
        return weights * self.scale, bias + self._scores_at_origin(weights)

    def to_raw(self, weights: Array, bias: Array) -> tuple[Array, Array]:
        raw = weights / self.scale
        return raw, bias - self._scores_at_origin(raw)

    def _scores_at_origin(self, raw: Array) -> Array:
        scores = np.bincount(self.layout.outputs, self.origin * raw, self.parts.n_outputs)
        return self.parts.to_labels(scores[np.newaxis])[0]


def standardise(
    rows: Rows, layout: Layout, parts: Parts, has_bias: bool, ties: Array | None
) -> tuple[Rows, Units]:
    """Measure each feature from its median, in units of its typical distance from there.

    The median keeps mostly-zero features sparse, and leaves 0/1 features as they are. Moving an
    origin takes a bias to make up for it, and a value in every example. Tied weights share units.
    """
    n_columns, columns = len(layout.starts) - 1, rows.columns.astype(np.intp)
    origin = np.zeros(n_columns)
    complete = (np.bincount(columns, minlength=n_columns) == rows.size) & has_bias
    if complete.any():
        entries = complete[columns].nonzero()[0].reshape(rows.size, -1)
        table = np.empty(entries.shape[::-1])
        places = (np.cumsum(complete) - 1)[columns[entries]]
        table[places, np.arange(rows.size)[:, np.newaxis]] = rows.values[entries]
        origin[complete] = np.median(table, axis=1, overwrite_input=True)
    values = rows.values - origin[columns]
    groups = np.arange(n_columns) if ties is None else ties
    scale = _typical_sizes(values, groups[columns], groups.max() + 1)[groups]
    standard = rows._replace(values=values / scale[columns]).select(values != 0)
    owners = layout.columns()
    return standard, Units(origin[owners], scale[owners], layout, parts)


def _typical_sizes(values: Array, groups: Array, n_groups: int) -> Array:
    """The root mean square of each group's nonzero values, or 1 if it has none.

    An outlier would make all other values look like 0, so a mean of fourth roots sets a ceiling.
    """
    counts = np.bincount(groups, values != 0, n_groups).clip(1)
    robust = (np.bincount(groups, np.sqrt(np.sqrt(np.abs(values))), n_groups) / counts) ** 4
    robust[robust < 1e-290] = 1  # the weight for anything smaller would overflow
    squares = np.bincount(groups, (values / robust[groups]) ** 2, n_groups) / counts
    return robust * np.sqrt(squares).clip(1, 2)
