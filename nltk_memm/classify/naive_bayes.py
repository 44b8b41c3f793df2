"""Naive Bayes as the log-linear model that it is: its weights are log probabilities."""

from typing import Any

import numpy as np

from .featuresets import UNSEEN
from .table import Table


def table_of_naive_bayes(model: Any) -> Table:
    labels, distributions = list(model.labels()), model._feature_probdist
    values: dict[Any, dict[Any, None]] = {}
    for (_, name), distribution in distributions.items():
        values.setdefault(name, {UNSEEN: None}).update(dict.fromkeys(distribution.samples()))
    features = [(name, value) for name in values for value in values[name]]
    pairs = ((feature, label) for feature in features for label in range(len(labels)))
    table, _ = Table.of_pairs(labels, pairs, has_bias=True)
    table.weights[: table.n_pairs] = [
        distributions[label, name].logprob(value) if (label, name) in distributions else -np.inf
        for name, value in features
        for label in labels
    ]
    table.bias[:] = [model._label_probdist.logprob(label) for label in labels]
    table.weights[table.weights <= -1e300] = -np.inf  # NLTK's stand-in for log(0)
    # Only differences between labels count. Centred weights can be ranked, and admit new labels.
    rows = table.weights.reshape(-1, len(labels))
    rows -= np.ma.masked_invalid(rows).mean(axis=1, keepdims=True).filled(0)
    return table
