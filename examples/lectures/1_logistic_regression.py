"""From linear to logistic regression: do vague adjectives in an advert lower a house's price?"""

import math

import numpy as np

from nltk_memm import MaxentClassifier

adjectives = [4, 3, 2, 2, 1, 0]
over_asking = [0, 1000, 1500, 6000, 14000, 18000]

slope, intercept = np.polyfit(adjectives, over_asking, 1)
print(f"Least squares: dollars over the asking price = {intercept:.0f} {slope:+.0f} * adjectives")

# Ask instead whether a house sells well. A line through the answers is no probability.
sells_well = [dollars > 5000 for dollars in over_asking]
line = np.poly1d(np.polyfit(adjectives, sells_well, 1))
print(f"A line gives {line(0):.2f} for no adjectives, and {line(4):.2f} for four")

# A MaxEnt model of two labels is logistic regression. A float is a magnitude, not a category.
examples = [({"adjectives": float(count)}, label) for count, label in zip(adjectives, sells_well)]
model = MaxentClassifier.train(examples, gaussian_prior_sigma=1, trace=0)

logits = []
for count in range(5):
    p = model.prob_classify({"adjectives": float(count)}).prob(True)
    logits.append(math.log(p / (1 - p)))
    print(f"{count} adjectives: P(sells well) = {p:.3f}, logit = {logits[-1]:+.2f}")

# It is the logit that is a line. The model decides by a hyperplane: here, the point where it is 0.
bias, weight = logits[0], logits[1] - logits[0]
boundary = -bias / weight
print(
    f"P = 1 / (1 + exp(-({bias:.2f} {weight:+.2f} * adjectives))), which is 1/2 at {boundary:.1f}"
)
