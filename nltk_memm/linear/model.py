"""A trained log-linear model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..compiled import Array
from .parts import Parts
from .sparse import Layout, as_rows, gather


@dataclass(frozen=True)
class LinearModel:
    """P(label | x) is proportional to 2 ** (x @ weights + bias)[label]."""

    layout: Layout  # which (feature, output) pairs have a weight
    weights: Array  # [weight], in bits
    bias: Array  # [label], in bits
    parts: Parts

    def scores(self, X: Any) -> Array:
        """[example, label], in bits. `X` is as for `fit`, and its columns are not checked."""
        rows = as_rows(X)
        scores = np.zeros((rows.size, self.parts.n_outputs))
        gather(rows, 0, self.layout, self.weights, scores)
        scores = self.parts.to_labels(scores)
        scores += self.bias
        return scores

    def matrix(self) -> Array:
        """The weights as a dense array of [feature, label]."""
        matrix = np.zeros((self.layout.n_features, self.parts.n_outputs))
        matrix[self.layout.columns(), self.layout.outputs] = self.weights
        return self.parts.to_labels(matrix)

    def pruned(self) -> tuple["LinearModel", Array]:
        """The model without its weights of zero, and a mask of the features that remain."""
        keep = self.weights != 0
        layout, remains = self.layout.only(keep)
        return replace(self, layout=layout, weights=self.weights[keep]), remains

    def renumbered(self, columns: Array, n_features: int) -> "LinearModel":
        """The same model among `n_features` features, where feature f is now `columns[f]`."""
        owners = columns[self.layout.columns()]
        order = np.argsort(owners, kind="stable")
        layout = Layout.of_pairs(owners[order], self.layout.outputs[order], n_features)
        return replace(self, layout=layout, weights=self.weights[order])
