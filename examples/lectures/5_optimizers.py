"""The likelihood has one optimum. Optimisers differ only in how soon they reach it."""

import math

import numpy as np
from nltk.classify.maxent import (
    BinaryMaxentFeatureEncoding,
    calculate_empirical_fcount,
    calculate_estimated_fcount,
)

from nltk_memm import MaxentClassifier, experiments

counts = {("TO", "VB"): 8, ("TO", "NN"): 2, ("DT", "VB"): 1, ("DT", "NN"): 9}
examples = [({"previous": last}, tag) for (last, tag), n in counts.items() for _ in range(n)]
encoding = BinaryMaxentFeatureEncoding.train(examples, alwayson_features=True)


def gradient_ascent(seed):
    """The gradient is each feature's observed count less the count that the model expects."""
    model = MaxentClassifier(encoding, np.random.default_rng(seed).normal(size=encoding.length()))
    observed = calculate_empirical_fcount(examples, encoding)
    for _ in range(100):
        expected = calculate_estimated_fcount(model, examples, encoding)
        model.set_weights(model.weights() + 0.1 * (observed - expected))
    return model


models = {f"gradient ascent from start {seed}": gradient_ascent(seed) for seed in (1, 2)}
for name in ("cg", "lbfgs"):
    models[name] = MaxentClassifier.train(examples, name, trace=0, gaussian_prior_sigma=math.inf)
for name, model in models.items():
    print(f"{name:29} P(VB | TO) = {model.prob_classify({'previous': 'TO'}).prob('VB'):.4f}")

# On real data, NLTK's iterative scaling is far behind after the same number of steps.
results = experiments.optimizers(examples=200, steps=[1, 4, 16])
print(f"\n{results}")
