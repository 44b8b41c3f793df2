"""Try features of your own on the senses of "interest"."""

from nltk_memm import experiments
from nltk_memm.experiments import features


def bag(instance, vocabulary):
    return features.bag_of_words(instance, vocabulary)


def mine(instance, vocabulary):
    """Add the neighbours, and the form of the word itself: "interests" are seldom paid."""
    word, _ = instance.context[instance.position]
    return {"form": word, **features.combined(instance, vocabulary=vocabulary, tags=True)}


# Each fold chooses its 300 words from its own training part, and hands them to the functions.
results = experiments.compare(
    {"bag": bag, "mine": mine},
    words=["interest"],
    size=300,
    by="chi-square",
    models=["majority", "maxent"],
    splits=experiments.Folds(5),
)
print(results)

gain = results.mean(features="mine", model="maxent") - results.mean(features="bag", model="maxent")
print(f"\nThe new features gain {gain:.3f}")
results.save("interest.csv")
