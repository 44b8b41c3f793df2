"""What a model remembers of its training examples, so that training can continue without them."""

from typing import NamedTuple

import numpy as np

from ..kernels import Array

_PRESUMED_EXAMPLES = 1000  # behind an old model that does not say
_LOPSIDED, _CAUTION = 0.75, 20  # with this share of one label, so many times more are presumed


class Evidence(NamedTuple):
    """Logarithms are in base 2, rounded to quarters so that they take few bits in a file."""

    total: float  # the summed weights of all the examples
    log_counts: Array  # [feature], float16: that of the examples that had the feature
    log_units: Array  # [feature], float16: the size of its standard unit
    dense_means: Array | None = None  # [feature]: its mean if it was in a dense block, or else 0
    prior: tuple[float, str] | None = None  # the sigma of any magnitudes, and its units

    @classmethod
    def of(cls, total: float, counts: Array, units: Array, means: Array | None) -> "Evidence":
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

    def only(self, keep: Array) -> "Evidence":
        """For the features in the mask."""
        means = None if self.dense_means is None else self.dense_means[keep]
        return Evidence(self.total, self.log_counts[keep], self.log_units[keep], means, self.prior)

    def renumbered(self, columns: Array, n_features: int) -> "Evidence":
        """Among `n_features` features, where feature f is now `columns[f]`."""

        def placed(values: Array, others: float) -> Array:
            result = np.full(n_features, others, values.dtype)
            result[columns] = values
            return result

        means = None if self.dense_means is None else placed(self.dense_means, 0)
        logarithms = placed(self.log_counts, -np.inf), placed(self.log_units, 0)
        return Evidence(self.total, *logarithms, means, self.prior)

    def followed_by(self, new: "Evidence") -> "Evidence":
        """That of both sets of examples, which have the same features."""
        total, means = self.total + new.total, None
        if new.dense_means is not None:
            old_share = (self.counts > 0) * self.total / total
            means = old_share * self.means + (1 - old_share) * new.means
        units = np.where(self.counts > new.counts, self.units, new.units)
        return Evidence.of(total, self.counts + new.counts, units, means)

    def presumed_for(self, is_old: Array, commonest: float) -> "Evidence":
        """A guess at an old model's: a fair number of examples like these, with its features.

        `commonest` is the share of these that have one label. If it is high, they are a poor guide.
        """
        factor = max(_PRESUMED_EXAMPLES / self.total, 1) * (
            _CAUTION if commonest > _LOPSIDED else 1
        )
        means = None if self.dense_means is None else self.dense_means * is_old
        return Evidence.of(factor * self.total, factor * self.counts * is_old, self.units, means)
