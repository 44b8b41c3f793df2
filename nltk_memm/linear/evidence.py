"""What a model remembers of its training examples, so that training can continue without them."""

from typing import NamedTuple

import numpy as np

from ..compiled import Array

_PRESUMED_EXAMPLES = 1000  # behind an old model that does not say


class Evidence(NamedTuple):
    """Logarithms are in base 2, rounded to quarters so that they take few bits in a file."""

    total: float  # the importance of all the examples
    log_counts: Array  # [feature], float16: that of the examples that had the feature
    log_units: Array  # [feature], float16: the size of its standard unit

    @classmethod
    def of(cls, total: float, counts: Array, units: Array) -> "Evidence":
        with np.errstate(divide="ignore"):
            logarithms = np.log2(np.array([counts, units]))
        return cls(total, *(np.round(4 * logarithms) / 4).astype(np.float16))

    @property
    def counts(self) -> Array:
        return np.exp2(self.log_counts, dtype=float)

    @property
    def units(self) -> Array:
        return np.exp2(self.log_units, dtype=float)

    def means(self) -> Array:
        """[feature]: about its mean value, if it is sparse and never negative."""
        return self.counts / self.total * self.units

    def only(self, keep: Array) -> "Evidence":
        """For the features in the mask."""
        return Evidence(self.total, self.log_counts[keep], self.log_units[keep])

    def renumbered(self, columns: Array, n_features: int) -> "Evidence":
        """Among `n_features` features, where feature f is now `columns[f]`."""
        log_counts, log_units = np.zeros((2, n_features), np.float16)
        log_counts -= np.inf
        log_counts[columns], log_units[columns] = self.log_counts, self.log_units
        return Evidence(self.total, log_counts, log_units)

    def followed_by(self, new: "Evidence") -> "Evidence":
        """That of both sets of examples, which have the same features."""
        units = np.where(self.counts > new.counts, self.units, new.units)
        return Evidence.of(self.total + new.total, self.counts + new.counts, units)

    def presumed_for(self, is_old: Array) -> "Evidence":
        """A guess at an old model's: a fair number of examples like these, with its features."""
        factor = max(_PRESUMED_EXAMPLES / self.total, 1)
        return Evidence.of(factor * self.total, factor * self.counts * is_old, self.units)
