"""Replace NLTK's MaxEnt classifier: only the import changes.

Needs: python -m nltk.downloader names
"""

import random

import nltk
from nltk.corpus import names

from nltk_memm import MaxentClassifier  # was: from nltk import MaxentClassifier


def features(name):
    name = name.lower()
    return {"first": name[0], "last": name[-1], "last two": name[-2:], "last three": name[-3:]}


labelled = [(name, label) for label in ("female", "male") for name in names.words(f"{label}.txt")]
random.Random(0).shuffle(labelled)
examples = [(features(name), label) for name, label in labelled]
train, test = examples[500:], examples[:500]

classifier = MaxentClassifier.train(train)
accuracy = nltk.classify.accuracy(classifier, test)
print(f"Accuracy: {accuracy:.3f}")

# NLTK's own methods and tools work on the result.
for name in ("Neo", "Trinity"):
    print(f"P(female | {name}) = {classifier.prob_classify(features(name)).prob('female'):.2f}")
classifier.show_most_informative_features(5)

# A saved model is plain data: loading it runs no code.
classifier.save("names.model")
print("Amanda is", MaxentClassifier.load("names.model").classify(features("Amanda")))
