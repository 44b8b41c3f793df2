"""Naive Bayes as the log-linear model that it is: its weights are log probabilities."""

from typing import Any

import numpy as np

from .featuresets import UNSEEN
from .model import DictModel, SparseEncoding


def from_naive_bayes(model: Any) -> DictModel:
    labels, distributions = list(model.labels()), model._feature_probdist
    values: dict[Any, dict[Any, None]] = {}
    for (_, name), distribution in distributions.items():
        values.setdefault(name, {UNSEEN: None}).update(dict.fromkeys(distribution.samples()))
    features = [(name, value) for name in values for value in values[name]]
    pairs = ((feature, label) for feature in features for label in range(len(labels)))
    encoding, _ = SparseEncoding.of_pairs(labels, pairs, has_bias=True)
    likelihoods = [
        distributions[label, name].logprob(value) if (label, name) in distributions else -np.inf
        for name, value in features
        for label in labels
    ]
    bias = [model._label_probdist.logprob(label) for label in labels]
    weights = np.array(likelihoods + bias, float)
    weights[weights <= -1e300] = -np.inf  # NLTK's stand-in for log(0)
    # Only differences between labels count. Centred weights can be ranked, and admit new labels.
    rows = weights.reshape(-1, len(labels))
    rows -= np.ma.masked_invalid(rows).mean(axis=1, keepdims=True).filled(0)
    return encoding.model(weights)
