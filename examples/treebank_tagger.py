"""Train a part-of-speech tagger, and ask it how sure it is and why.

Needs: python -m nltk.downloader treebank
"""

from nltk.corpus import treebank

from nltk_memm import MEMMTagger

# Traces are empty words that the treebank's makers added. Real text has none.
sentences = [[pair for pair in s if pair[1] != "-NONE-"] for s in treebank.tagged_sents()]
train, test = sentences[:3523], sentences[3523:]

tagger = MEMMTagger.train(train)
accuracy = tagger.accuracy(test)
print(f"Accuracy: {accuracy:.3f}")

tokens = ["Secretariat", "is", "expected", "to", "race", "tomorrow", "."]
print(tagger.tag(tokens))

print("\nEach tag's probability, summed over the tags of the other words:")
for word, distribution in tagger.prob_tag(tokens):
    tag = distribution.max()
    print(f"{word:12} {tag:4} {distribution.prob(tag):.3f}")

print("\nThe three likeliest taggings:")
for tagged, logprob in tagger.nbest(tokens, 3):
    print(f"{2**logprob:.3f}", *(tag for _, tag in tagged))

# The training text has "race" only as a noun, while "to" speaks for a verb. Which wins, and why?
print()
print(tagger.explain(tokens, tokens.index("race")))
