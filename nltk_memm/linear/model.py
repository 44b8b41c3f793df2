"""A trained log-linear model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..kernels import Array
from .evidence import Evidence
from .matrix import as_matrix, as_rows
from .parts import Parts
from .sparse import Layout, gather, offsets


@dataclass(frozen=True)
class LinearModel:
    """P(label | x) is proportional to 2 ** (x @ weights + bias)[label]."""

    layout: Layout  # which (feature, output) pairs have a weight
    weights: Array  # [weight], in bits
    bias: Array  # [label], in bits
    parts: Parts
    evidence: Evidence | None = None  # for training that continues from this model

    def scores(self, X: Any) -> Array:
        """[example, label], in bits. `X` is as for `fit`, and its columns are not checked."""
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

    def pruned(self, needed: Array | None = None) -> tuple["LinearModel", Array]:
        """The model without its weights of zero, and a mask of the features that remain.

        Those in the mask `needed` remain even with no weights.
        """
        keep = self.weights != 0
        lengths = np.diff(offsets(keep)[self.layout.starts])
        remains = lengths > 0 if needed is None else (lengths > 0) | needed
        layout = Layout(offsets(lengths[remains]).astype(np.uint32), self.layout.outputs[keep])
        evidence = self.evidence and self.evidence.only(remains)
        return LinearModel(layout, self.weights[keep], self.bias, self.parts, evidence), remains

    def renumbered(self, columns: Array, n_features: int) -> "LinearModel":
        """The same model among `n_features` features, where feature f is now `columns[f]`."""
        owners = columns[self.layout.columns()]
        order = np.argsort(owners, kind="stable")
        layout = Layout.of_pairs(owners[order], self.layout.outputs[order], n_features)
        evidence = self.evidence and self.evidence.renumbered(columns, n_features)
        return LinearModel(layout, self.weights[order], self.bias, self.parts, evidence)
