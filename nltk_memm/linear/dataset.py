"""What `fit` learns from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels import Array
from .matrix import Matrix, as_matrix
from .parts import Parts
from .sparse import Layout


@dataclass(frozen=True)
class Dataset:
    """Encoded examples, what is known of their features, and which weights a model of them has."""

    matrix: Matrix  # [example, feature]
    targets: Array  # [example], uint32
    weights: Array  # [example]
    counts: Array  # [feature]: how many examples have it
    magnitudes: Array  # [feature], a mask
    booleans: Array | None  # [feature], a mask
    parts: Parts
    has_bias: bool
    fill: bool
    layout: Layout | None
    ties: Array | None  # [feature]

    @classmethod
    def of(
        cls,
        X: Any,
        y: Array,
        *,
        example_weights: Array | None = None,
        n_features: int | None = None,
        magnitudes: Array | None = None,
        booleans: Array | None = None,
        parts: Parts | None = None,
        bias: bool = True,
        fill: bool = True,
        layout: Layout | None = None,
        ties: Array | None = None,
    ) -> "Dataset":
        """From `X` [example, feature] and the label numbers `y` [example].

        :param X: a dense or SciPy matrix; or a `Matrix` or `Rows`, with `n_features` or a `layout`.
        :param magnitudes: which features are real-valued. By default, those not all 0 and 1.
        :param booleans: which features are the True or the False of a name that has both.
        :param parts: the labels. By default they are plain, and as many as `y` needs.
        :param fill: whether frequent features get a weight for every output, seen with them or not.
        :param layout: exactly which weights there are, in place of that rule.
        :param ties: the shared weight that each feature takes. Each feature then has one weight.
        """
        matrix, targets = as_matrix(X), np.asarray(y, np.uint32)
        if n_features is None:
            n_features = layout.n_features if layout else np.shape(X)[1]
        return cls(
            matrix,
            targets,
            np.ones(len(targets)) if example_weights is None else example_weights,
            matrix.count_columns(n_features),
            matrix.find_magnitudes(n_features) if magnitudes is None else magnitudes,
            booleans,
            parts or Parts.plain(int(targets.max()) + 1),
            bias,
            fill,
            layout,
            ties,
        )

    @property
    def n_features(self) -> int:
        return len(self.counts)
