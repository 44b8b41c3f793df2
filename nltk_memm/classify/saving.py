"""Encodings as plain values and arrays, for files and pickles alike.

Kernels check no bounds, so nothing is rebuilt from a state without being validated.
"""

import math
from typing import Any

import numpy as np
from nltk.classify import maxent

from ..kernels import Array
from ..linear import Evidence, Parts, Training
from ..linear.sparse import Layout, offsets
from ..storage import Marker, State, require
from .featuresets import Feature, Magnitude
from .labels import Outputs, in_given_order
from .model import DictModel
from .nltk_models import ModelEncoding
from .vectorizer import FeatureIndex

_STOCK_ENCODINGS = {
    "binary": maxent.BinaryMaxentFeatureEncoding,
    "gis": maxent.GISEncoding,
    "typed": maxent.TypedMaxentFeatureEncoding,
}


def array_in(state: State, key: str, dtype: type) -> Array:
    array = state[key]
    require(isinstance(array, np.ndarray) and array.dtype == dtype, f"{key} has the wrong type")
    return array.ravel().copy()  # joblib may hand over read-only views


def distinct_in(state: State, key: str) -> list[Any]:
    items = state[key]
    require(isinstance(items, list) and len(set(items)) == len(items), f"{key} has repeats")
    return items


def weights_to_state(weights: Array) -> Array:
    """Single precision, where that loses nothing."""
    with np.errstate(over="ignore"):
        single = weights.astype(np.float32)
    return single if np.array_equal(single, weights) else weights


def weights_in(state: State) -> Array:
    weights = state["weights"]
    require(weights.dtype.kind == "f" and not np.isnan(weights).any(), "a weight is not a number")
    return weights.ravel().astype(float)


def features_to_state(features: list[Feature]) -> State:
    values = [value for _, value in features]
    magnitudes = [value for value in values if type(value) is Magnitude]
    return {
        "names": [name for name, _ in features],
        "values": [Marker.MAGNITUDE if type(value) is Magnitude else value for value in values],
        "fills": [magnitude.fill for magnitude in magnitudes],
        "positions": [magnitude.position for magnitude in magnitudes],
    }


def features_from_state(state: State) -> list[Feature]:
    features = list(zip(state["names"], state["values"], strict=True))
    columns = [column for column, value in enumerate(state["values"]) if value is Marker.MAGNITUDE]
    positions: dict[Any, list[int | None]] = {}
    for column, fill, position in zip(columns, state["fills"], state["positions"], strict=True):
        name = features[column][0]
        is_sparse = fill is None and position is None
        require(is_sparse or math.isfinite(fill), "a magnitude's fill is wrong")
        positions.setdefault(name, []).append(position)
        features[column] = name, Magnitude(None if is_sparse else float(fill), position)
    for found in positions.values():
        require(found in ([None], list(range(len(found)))), "a vector's positions are wrong")
    require(len(set(features)) == len(features), "a feature is repeated")
    return features


def training_in(state: State) -> Training | None:
    if state["training"] is None:
        return None
    fields = zip(Training.__annotations__.values(), state["training"], strict=True)
    return Training(*(kind(value) for kind, value in fields))


def model_to_state(model: DictModel) -> State:
    """A model without its features."""
    return {**_layout_to_state(model), "weights": weights_to_state(model.weights)}


def model_from_state(state: State, index: FeatureIndex, n_features: int) -> DictModel:
    blank, weights = _layout_from_state(state, index, n_features), weights_in(state)
    require(len(weights) == blank.n_weights, "its weights do not add up")
    return blank.with_weights(weights)


def _layout_to_state(model: DictModel) -> State:
    (names, parts), layout, evidence = model.outputs, model.linear.layout, model.linear.evidence
    return {
        "labels": model.labels,
        "parts": {"names": names, "members": parts.members()} if parts.are_shared else None,
        "lengths": np.diff(layout.starts),
        "weight_outputs": layout.outputs,
        "bias": model.has_bias,
        "evidence": evidence and {k: v for k, v in evidence._asdict().items() if v is not None},
    }


def _layout_from_state(state: State, index: FeatureIndex, n_features: int) -> DictModel:
    labels = distinct_in(state, "labels")
    require(labels, "it has no labels")
    outputs = _parts_in(state["parts"], labels) if state["parts"] else Outputs.plain(labels)
    lengths, numbers = (array_in(state, key, np.uint32) for key in ("lengths", "weight_outputs"))
    starts = offsets(lengths)
    require(len(lengths) == n_features, "its features do not add up")
    require(starts[-1] == len(numbers), "its weights do not add up")
    rising = np.diff(numbers.astype(np.int64), prepend=-1) > 0
    rising[starts[:-1][lengths > 0]] = True
    require(rising.all() and (numbers < len(outputs.names)).all(), "a weight's label is wrong")
    layout = Layout(starts.astype(np.uint32), numbers)
    evidence = state["evidence"] and _evidence_in(state["evidence"], n_features)
    return DictModel.blank(labels, index, layout, bool(state["bias"]), outputs, evidence)


def _evidence_in(state: State, n_features: int) -> Evidence:
    counts, units = (array_in(state, key, np.float16) for key in ("log_counts", "log_units"))
    # 2 ** 1024 is the first power that a float cannot hold.
    is_finite = (
        0 < state["total"] < math.inf and (counts < 1024).all() and (abs(units) <= 1024).all()
    )
    require(is_finite and len(counts) == len(units) == n_features, "its evidence is wrong")
    means = prior = None
    if "dense_means" in state:
        means = array_in(state, "dense_means", np.float64)
        require(len(means) == n_features and np.isfinite(means).all(), "its means are wrong")
    if "prior" in state:
        sigma, unit = prior = state["prior"]
        require(sigma > 0 and unit in ("raw", "standard"), "its prior is wrong")
    return Evidence(float(state["total"]), counts, units, means, prior)


def _parts_in(state: State, labels: list[Any]) -> Outputs:
    names, members = distinct_in(state, "names"), state["members"]
    require(len(members) == len(labels), "its parts do not add up")
    for outputs in members:
        is_rising = len(outputs) > 1 and outputs == sorted(set(outputs))
        require(is_rising and outputs[0] >= 0 and outputs[-1] < len(names), "a part is wrong")
    return Outputs(names, Parts.of(members, len(names)))


def is_custom(encoding: Any) -> bool:
    """Whether it is the user's own code, which a state cannot hold."""
    return not (isinstance(encoding, ModelEncoding) or type(encoding) in _STOCK_ENCODINGS.values())


def encoding_to_state(encoding: Any) -> State:
    """Of a "custom" encoding, which is code, only the labels are kept."""
    if isinstance(encoding, ModelEncoding):
        features = features_to_state(encoding.model.index.features)
        return {"kind": "table", **features, **_layout_to_state(encoding.model)}
    for kind, stock in _STOCK_ENCODINGS.items():
        if type(encoding) is stock:
            mapping, unseen = encoding._mapping, encoding._unseen or {}
            keys = sorted(mapping, key=mapping.get)
            return {
                "kind": kind,
                "labels": list(encoding._labels),
                "mapping": [[key[part] for key in keys] for part in range(3)],
                "alwayson": bool(encoding._alwayson),
                "unseen": sorted(unseen, key=unseen.__getitem__),
                "C": getattr(encoding, "C", None),
            }
    return {"kind": "custom", "labels": in_given_order(encoding.labels())}


def encoding_from_state(state: State) -> Any:
    if state["kind"] == "table":
        features = features_from_state(state)
        return ModelEncoding(_layout_from_state(state, FeatureIndex(features), len(features)))
    mapping = {key: f_id for f_id, key in enumerate(zip(*state["mapping"], strict=True))}
    unseen, constant = distinct_in(state, "unseen"), [] if state["C"] is None else [state["C"]]
    arguments = distinct_in(state, "labels"), mapping, bool(unseen), state["alwayson"], *constant
    encoding = _STOCK_ENCODINGS[state["kind"]](*arguments)
    if unseen:  # NLTK numbers these in the order of a set
        encoding._unseen = dict(zip(unseen, sorted(encoding._unseen.values()), strict=True))
    return encoding
