"""The HMM against the MEMM, and Viterbi against greedy choices.

Needs: python -m nltk.downloader treebank
"""

from nltk import HiddenMarkovModelTrainer, WittenBellProbDist, untag
from nltk.corpus import treebank

from nltk_memm import MEMMTagger

sentences = list(treebank.tagged_sents()[:1600])
train, test = sentences[:1500], sentences[1500:]

# The HMM maximises the product of P(word | tag) P(tag | previous tag).
hmm = HiddenMarkovModelTrainer().train_supervised(
    train, lambda counts, bins: WittenBellProbDist(counts, bins + 1)
)


# The MEMM maximises that of P(tag | previous tag, observation), and may observe what it likes.
def features(tokens, index, history):
    word = tokens[index]
    previous = history[-1] if history else "start"
    return {"previous": previous, "word": word, "suffix": word[-2:], "capital": word.istitle()}


memm = MEMMTagger.train(train, features, order=1, beam=None, trace=0)
greedy = MEMMTagger.train(train, features, order=1, beam=1, trace=0)

taggers = {"HMM": hmm, "greedy MaxEnt": greedy, "MEMM": memm}
accuracies = {name: tagger.accuracy(test) for name, tagger in taggers.items()}
for name, accuracy in accuracies.items():
    print(f"{name:14} {accuracy:.3f}")


def viterbi(tokens):
    """v_t(j) = max_i v_{t-1}(i) P(j | i, o_t), each kept with the path that gave it."""
    classifier = memm.classifier()
    column = [(1.0, [])]
    for index in range(len(tokens)):
        steps = [
            (v, path, classifier.prob_classify(features(tokens, index, path))) for v, path in column
        ]
        column = [
            max((v * step.prob(tag), [*path, tag]) for v, path, step in steps)
            for tag in classifier.labels()
        ]
    return max(column)


# A greedy choice cannot be taken back when the next word speaks against it.
tokens = next(s for s in sorted(map(untag, test), key=len) if greedy.tag(s) != memm.tag(s))
print("\n" + " ".join(tokens))
for name in ("greedy MaxEnt", "MEMM"):
    tagged = taggers[name].tag(tokens)
    print(f"{name:14} {2 ** memm.logprob(tagged):.5f}", *(tag for _, tag in tagged))
probability, path = viterbi(tokens)
print(f"{'the recurrence':14} {probability:.5f}", *path)
