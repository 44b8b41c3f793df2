"""Naive Bayes is a log-linear model whose weights are log probabilities."""

import math

from nltk import ConditionalFreqDist, ConditionalProbDist, LaplaceProbDist, NaiveBayesClassifier
from nltk.classify.maxent import FunctionBackedMaxentFeatureEncoding

from nltk_memm import MaxentClassifier
from nltk_memm.experiments.features import bag_of_words

TEXTS = [
    (["fly", "rod", "river"], "fish"),
    (["river", "river", "pound"], "fish"),
    (["big", "pound", "rod"], "fish"),
    (["guitar", "band", "big"], "music"),
    (["band", "player", "guitar", "guitar"], "music"),
]
WORDS, SENSES = sorted({word for text, _ in TEXTS for word in text}), ["fish", "music"]
new_text = ["big", "guitar", "guitar", "river"]

# Bernoulli features: each word is there or not. Converting the model changes no probability.
examples = [(bag_of_words(text, WORDS, values="boolean"), sense) for text, sense in TEXTS]
bayes = NaiveBayesClassifier.train(examples)
converted = MaxentClassifier.from_nltk(bayes)
seen = bag_of_words(new_text, WORDS, values="boolean")
bernoulli = [model.prob_classify(seen).prob("music") for model in (bayes, converted)]
print("Bernoulli: P(music) is {:.4f} by Bayes's rule, {:.4f} as MaxEnt".format(*bernoulli))

# Word counts: a word's feature is its count, and its weight is log P(word | sense).
counts = ConditionalFreqDist((sense, word) for text, sense in TEXTS for word in text)
likelihood = ConditionalProbDist(counts, LaplaceProbDist, len(WORDS))
prior = {sense: sum(label == sense for _, label in TEXTS) / len(TEXTS) for sense in SENSES}


def encode(bag, sense):
    values = [1, *(bag.get(f"count({word})", 0) for word in WORDS)]
    return list(enumerate(values, start=SENSES.index(sense) * len(values)))


weights = [
    weight
    for sense in SENSES
    for weight in (math.log2(prior[sense]), *map(likelihood[sense].logprob, WORDS))
]
model = MaxentClassifier(FunctionBackedMaxentFeatureEncoding(encode, len(weights), SENSES), weights)
fish, music = (prior[s] * math.prod(map(likelihood[s].prob, new_text)) for s in SENSES)
multinomial = [
    music / (fish + music),
    model.prob_classify(bag_of_words(new_text, values="count")).prob("music"),
]
print("Counts:    P(music) is {:.4f} by Bayes's rule, {:.4f} as MaxEnt".format(*multinomial))

# Logistic regression fits the same form by conditional likelihood. Left alone it grows far too
# sure of five texts; a narrower prior holds it back.
fits = []
for sigma in (100, 1, 0.1):
    model = MaxentClassifier.train(examples, gaussian_prior_sigma=sigma, trace=0)
    fits.append(math.prod(model.prob_classify(bag).prob(sense) for bag, sense in examples))
    print(f"Logistic regression with sigma {sigma}: P(the training labels) = {fits[-1]:.4f}")
