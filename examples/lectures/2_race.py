"""Is "race" a noun or a verb after TO? A classifier from joint features and given weights."""

import math

from nltk.classify.maxent import FunctionBackedMaxentFeatureEncoding

from nltk_memm import MaxentClassifier

# Each feature looks at the observation and a tag together, and has a natural-log weight.
FEATURES = [
    (lambda seen, tag: seen["word"] == "race" and tag == "NN", 0.8),
    (lambda seen, tag: seen["previous tag"] == "TO" and tag == "VB", 0.8),
    (lambda seen, tag: seen["word"].endswith("ing") and tag == "VBG", 0.0),  # does not fire here
    (lambda seen, tag: seen["word"].islower() and tag == "VB", 0.01),
    (lambda seen, tag: seen["word"] == "race" and tag == "VB", 0.1),
    (lambda seen, tag: seen["previous tag"] == "TO" and tag == "NN", -1.3),
]


def encode(seen, tag):
    return [(number, 1) for number, (fires, _) in enumerate(FEATURES) if fires(seen, tag)]


encoding = FunctionBackedMaxentFeatureEncoding(encode, len(FEATURES), ["NN", "VB"])
# NLTK's weights are logarithms in base 2.
model = MaxentClassifier(encoding, [weight / math.log(2) for _, weight in FEATURES])

race = {"word": "race", "previous tag": "TO"}
distribution = model.prob_classify(race)
for tag in model.labels():
    weights = [FEATURES[number][1] for number, _ in encode(race, tag)]
    print(f"P({tag}) = exp(sum({weights})) / Z = {distribution.prob(tag):.2f}")
