"""Training that continues from a model, without that model's examples.

The prior is centred on the old weights, each held as firmly as the evidence behind it.
The bias is the score of the old examples' mean, so holding it keeps the old balance of labels.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..kernels import Array
from .data import Dataset, as_rows, choose_layout
from .model import Evidence, LinearModel
from .objective import TrainingSet
from .optimize import Solver
from .parts import Parts
from .prior import Penalty, Prior, Task
from .reduce import folded
from .scaling import in_standard_units
from .softmax import LN2
from .sparse import Layout

_FIRMNESS = 0.2  # the precision that one old example gives a weight: about its P (1 - P)
_PRESUMED_EXAMPLES = 1000  # behind an old model that does not say
_LOPSIDED, _CAUTION = 0.75, 20  # with this share of one label, so many times more are presumed


@dataclass(frozen=True)
class Continued(Task):
    """A task whose centre is an old model."""

    old: Evidence

    @classmethod
    def of(
        cls, initial: LinearModel, dataset: Dataset, penalty: Penalty, solver: Solver
    ) -> Continued:
        """The `initial` model's features and labels are the first of the dataset's."""
        initial = initial.renumbered(np.arange(initial.layout.n_features), dataset.n_features)
        old = initial.evidence
        dataset, units, new = in_standard_units(dataset, penalty.raw, solver.is_adagrad, old)
        old = old or _presumed(initial, dataset, new)
        layout, weights, bias = _with_initial(choose_layout(dataset), dataset.parts, initial)

        data = TrainingSet.of(dataset, layout)
        if not solver.is_adagrad:  # whose bias stands in for folded features, but here is held
            data = folded(data, dataset.counts)
        if dataset.has_bias and not penalty.raw:  # measure the examples from the old ones' mean
            means = old.means
            means[data.dense_columns] = 0  # which is centred already
            base = np.bincount(data.base.columns, minlength=len(means)) - means / units.scale
            data = replace(data, base=as_rows(base[np.newaxis]))
            units = units._replace(origin=units.origin + means)

        weights, bias = units.to_standard(layout, dataset.parts, weights, bias)
        # The old biases may share any shift, and a new label must start among them.
        bias[len(initial.bias) :] = np.median(bias[: len(initial.bias)])
        centre = data.pack(weights, bias)
        return cls(dataset, units, _joined(old, new), layout, data, penalty, centre, old)

    def precisions(self, prior: Prior, sigmas: Array) -> tuple[Array, float]:
        # A free bias would forget the labels that the new examples lack.
        by_feature, for_bias = (1 / sigmas) ** 2, prior.categories**-2
        if not self.penalty.raw:
            growth = (self.old.units / self.units.scale).clip(max=1e10)  # of a value
            by_feature += _FIRMNESS * self.old.counts * growth**2
            for_bias += _FIRMNESS * self.old.total
        return by_feature, for_bias

    def known_prior(self) -> tuple[float, str] | None:
        """The old one, if more examples chose it."""
        return self.old.prior if self.old.total >= self.dataset.weights.sum() else None


def _presumed(initial: LinearModel, dataset: Dataset, new: Evidence) -> Evidence:
    """A guess at the old evidence: a fair number of examples like the new, with the old features.

    If most of the new examples have one label, they are a poor guide.
    """
    factor = max(_PRESUMED_EXAMPLES / new.total, 1)
    if np.bincount(dataset.targets, dataset.weights).max() / new.total > _LOPSIDED:
        factor *= _CAUTION
    is_old = np.diff(initial.layout.starts) > 0
    means = None if new.dense_means is None else new.dense_means * is_old
    return Evidence.of(factor * new.total, factor * new.counts * is_old, new.units, means)


def _joined(old: Evidence, new: Evidence) -> Evidence:
    """That of both sets of examples, which have the same features."""
    total, means = old.total + new.total, None
    if new.dense_means is not None:
        old_share = (old.counts > 0) * old.total / total
        means = old_share * old.means + (1 - old_share) * new.means
    units = np.where(old.counts > new.counts, old.units, new.units)
    return Evidence.of(total, old.counts + new.counts, units, means)


def _with_initial(
    layout: Layout, parts: Parts, initial: LinearModel
) -> tuple[Layout, Array, Array]:
    """The layout with the old model's weights added to it, and the old weights and bias there."""
    old_cells = initial.layout.columns() * parts.n_outputs + initial.layout.outputs
    cells = np.union1d(old_cells, layout.columns() * parts.n_outputs + layout.outputs)
    weights, bias = np.zeros(len(cells)), np.zeros(parts.n_labels)
    weights[np.searchsorted(cells, old_cells)] = _natural(initial.weights)
    bias[: len(initial.bias)] = _natural(initial.bias)
    return Layout.of_pairs(*np.divmod(cells, parts.n_outputs), layout.n_features), weights, bias


def _natural(bits: Array) -> Array:
    """Finite weights in natural-log units. At 30, a probability is as good as 0 or 1."""
    return np.nan_to_num(bits * LN2, posinf=30, neginf=-30)
