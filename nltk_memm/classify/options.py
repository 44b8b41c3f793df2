"""The arguments of `train`, NLTK's and ours, checked and translated for the engine."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

from ..checks import brief
from ..linear import Penalty, Solver
from .labels import in_given_order
from .vectorizer import Numeric

DEFAULT_SIGMA = 1.0
# Scripts give NLTK a small `max_iter` to save time. Each of its iterations buys so many steps.
_STEPS_PER_ITERATION = 100


class _Algorithm(NamedTuple):
    solver: str
    is_nltk: bool = False  # NLTK's models have no prior, and weights only for attested pairs
    bias: bool = True


_ALGORITHMS = {
    "GIS": _Algorithm("lbfgs", is_nltk=True, bias=False),
    "IIS": _Algorithm("lbfgs", is_nltk=True, bias=False),
    "MEGAM": _Algorithm("lbfgs", is_nltk=True),
    "TADM": _Algorithm("lbfgs", is_nltk=True, bias=False),
    "LBFGS": _Algorithm("lbfgs"),
    "CG": _Algorithm("cg"),
    "ADAGRAD": _Algorithm("adagrad"),
}
ALGORITHMS = list(_ALGORITHMS)
_OLD_NAMES = {"BFGS", "LBFGSB", "L-BFGS", "POWELL", "NELDER-MEAD"}  # from NLTK 2, through SciPy

_OURS = {
    "algorithm", "trace", "labels", "gaussian_prior_sigma", "max_iter", "count_cutoff",
    "tolerance", "numeric", "l1", "dropout", "example_weights", "class_weights",
}  # fmt: skip
_WITHOUT_EFFECT = {
    "min_ll", "min_lldelta", "ll_delta", "max_acc", "min_accdelta",
    "norm", "explicit", "bernoulli", "sparse",
}  # fmt: skip


@dataclass(frozen=True)
class Options:
    solver: Solver
    penalty: Penalty
    bias: bool
    only_attested: bool  # whether a feature has weights just for the labels that it occurs with
    trace: float
    labels: list[Hashable] | None
    count_cutoff: int
    numeric: Numeric
    example_weights: Iterable[float] | None
    class_weights: Mapping[Hashable, float] | Literal["balanced"] | None


def parse_options(arguments: Mapping[str, Any], others: Collection[str]) -> Options:
    """Check the `arguments` keywords. `others` are the caller's own, named when one is misspelt."""
    if unexpected := arguments.keys() - _OURS - _WITHOUT_EFFECT:
        keyword = min(unexpected)
        choices = ", ".join(sorted({*_OURS, *_WITHOUT_EFFECT, *others}))
        raise TypeError(f"unexpected keyword argument {keyword!r}; the choices are {choices}")
    algorithm = _algorithm(arguments.get("algorithm"))
    max_iter, dropout = _number(arguments, "max_iter"), _number(arguments, "dropout") or 0.0
    if dropout >= 1 or (dropout and algorithm.solver != "adagrad"):
        raise ValueError("dropout must be below 1, and needs algorithm='adagrad'")
    if algorithm.is_nltk and max_iter is not None:
        max_iter = max(max_iter, 1) * _STEPS_PER_ITERATION
    steps = None if max_iter is None else int(min(max_iter, 1e9))
    return Options(
        solver=Solver(algorithm.solver, steps, _number(arguments, "tolerance"), dropout),
        penalty=_penalty(arguments, algorithm),
        bias=algorithm.bias,
        only_attested=algorithm.is_nltk,
        trace=_number(arguments, "trace", least=-math.inf) or 0,
        labels=_labels(arguments.get("labels")),
        count_cutoff=math.ceil(min(_number(arguments, "count_cutoff") or 0, 1e18)),
        numeric=_numeric(arguments.get("numeric")),
        example_weights=arguments.get("example_weights"),
        class_weights=arguments.get("class_weights"),
    )


def _algorithm(name: object) -> _Algorithm:
    key = "LBFGS" if name is None or str(name).upper() in _OLD_NAMES else str(name).upper()
    if key not in _ALGORITHMS:
        raise ValueError(f"unknown algorithm {name!r}; the choices are {', '.join(ALGORITHMS)}")
    return _ALGORITHMS[key]


def _penalty(arguments: Mapping[str, Any], algorithm: _Algorithm) -> Penalty:
    l1 = _number(arguments, "l1") or 0.0
    if l1 == math.inf:
        raise ValueError("l1 must be finite")
    if isinstance(name := arguments.get("gaussian_prior_sigma"), str) and name == "auto":
        return Penalty("auto", l1)
    sigma = _number(arguments, "gaussian_prior_sigma")
    if sigma:
        return Penalty(max(sigma, 1e-50), l1, raw=True)
    return Penalty("faint" if sigma == 0 or algorithm.is_nltk else DEFAULT_SIGMA, l1)


def _number(arguments: Mapping[str, Any], keyword: str, least: float = 0) -> float | None:
    if (value := arguments.get(keyword)) is None:
        return None
    if not isinstance(value, Real):
        raise TypeError(f"{keyword} must be a number, got {brief(value)}")
    if not float(value) >= least:
        raise ValueError(f"{keyword} must be at least {least}, got {value}")
    return float(value)


def _labels(labels: Any) -> list[Hashable] | None:
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise TypeError(f"labels must be a list of labels, got {brief(labels)}")
    return in_given_order(labels) or None


def _numeric(numeric: Any) -> Numeric:
    if isinstance(numeric, str) or not (numeric is None or isinstance(numeric, (bool, Collection))):
        expected = "True, False, a list of feature names, or a dict from names to True or False"
        raise TypeError(f"numeric must be {expected}; got {brief(numeric)}")
    return numeric
