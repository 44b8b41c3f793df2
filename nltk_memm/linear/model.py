"""A trained log-linear model, and what it remembers of its examples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..kernels import Array
from .data import as_matrix, as_rows
from .parts import Parts
from .sparse import Layout, gather, offsets


class Evidence(NamedTuple):
    """A summary of a model's examples, so that training can continue without them.

    Logarithms are in base 2, rounded to quarters so that they take few bits in a file.
    """

    total: float  # the summed weights of all the examples
    log_counts: Array  # [feature], float16: that of the examples that had the feature
    log_units: Array  # [feature], float16: the size of its standard unit
    dense_means: Array | None = None  # [feature]: its mean if it was in a dense block, or else 0
    prior: tuple[float, str] | None = None  # the sigma of any magnitudes, and its units

    @classmethod
    def of(cls, total: float, counts: Array, units: Array, means: Array | None) -> Evidence:
        with np.errstate(divide="ignore"):
            logarithms = np.log2(np.array([counts, units]))
        log_counts, log_units = (np.round(4 * logarithms) / 4).astype(np.float16)
        return cls(total, log_counts, log_units, means)

    @property
    def counts(self) -> Array:
        return np.exp2(self.log_counts, dtype=float)

    @property
    def units(self) -> Array:
        return np.exp2(self.log_units, dtype=float)

    @property
    def means(self) -> Array:
        """[feature]: about its mean value. Sparse features are taken never to be negative."""
        means = self.counts / self.total * self.units
        if self.dense_means is None:
            return means
        return np.where(self.dense_means != 0, self.dense_means, means)

    def only(self, keep: Array) -> Evidence:
        """For the features in the mask."""
        means = None if self.dense_means is None else self.dense_means[keep]
        return Evidence(self.total, self.log_counts[keep], self.log_units[keep], means, self.prior)

    def renumbered(self, columns: Array, n_features: int) -> Evidence:
        """Among `n_features` features, where feature f is now `columns[f]`."""

        def placed(values: Array, others: float) -> Array:
            result = np.full(n_features, others, values.dtype)
            result[columns] = values
            return result

        means = None if self.dense_means is None else placed(self.dense_means, 0)
        logarithms = placed(self.log_counts, -np.inf), placed(self.log_units, 0)
        return Evidence(self.total, *logarithms, means, self.prior)


@dataclass(frozen=True)
class LinearModel:
    """P(label | x) is proportional to 2 ** (x @ weights + bias)[label]."""

    layout: Layout  # which (feature, output) pairs have a weight
    weights: Array  # [weight], in bits
    bias: Array  # [label], in bits
    parts: Parts
    evidence: Evidence | None = None  # for training that continues from this model

    def scores(self, X: Any) -> Array:
        """[example, label], in bits. `X` is as for `Dataset.of`. Its columns are not checked."""
        rows, dense, columns = matrix = as_matrix(X)
        scores = np.zeros((rows.size, self.parts.n_outputs))
        if dense.size:
            dense_weights = self._block(columns)
            if np.isfinite(dense_weights).all():
                scores += dense @ dense_weights
            else:  # a zero must add nothing, even by an infinite weight
                rows = as_rows(matrix)
        gather(rows, 0, self.layout, self.weights, scores)
        scores = self.parts.to_labels(scores)
        scores += self.bias
        return scores

    def matrix(self) -> Array:
        """The weights as a dense array of [feature, label]."""
        columns = np.arange(self.layout.n_features)
        return self.parts.to_labels(self.layout.block(self.weights, columns, self.parts.n_outputs))

    def _block(self, columns: Array) -> Array:
        if (key := columns.tobytes()) not in self._blocks:
            self._blocks[key] = self.layout.block(self.weights, columns, self.parts.n_outputs)
        return self._blocks[key]

    @cached_property
    def _blocks(self) -> dict[bytes, Array]:
        """The weights of each dense block that has been scored. There is seldom more than one."""
        return {}

    def pruned(self, needed: Array | None = None) -> tuple[LinearModel, Array]:
        """The model without its weights of zero, and a mask of the features that remain.

        Those in the mask `needed` remain even with no weights.
        """
        keep = self.weights != 0
        lengths = np.diff(offsets(keep)[self.layout.starts])
        remains = lengths > 0 if needed is None else (lengths > 0) | needed
        layout = Layout(offsets(lengths[remains]).astype(np.uint32), self.layout.outputs[keep])
        evidence = self.evidence and self.evidence.only(remains)
        return LinearModel(layout, self.weights[keep], self.bias, self.parts, evidence), remains

    def renumbered(self, columns: Array, n_features: int) -> LinearModel:
        """The same model among `n_features` features, where feature f is now `columns[f]`."""
        owners = columns[self.layout.columns()]
        order = np.argsort(owners, kind="stable")
        layout = Layout.of_pairs(owners[order], self.layout.outputs[order], n_features)
        evidence = self.evidence and self.evidence.renumbered(columns, n_features)
        return LinearModel(layout, self.weights[order], self.bias, self.parts, evidence)
