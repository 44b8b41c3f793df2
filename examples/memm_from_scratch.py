"""A whole MEMM tagger in plain NumPy and SciPy: features, objective, L-BFGS and Viterbi.

An MEMM is a MaxEnt classifier of each token's tag, given the words and the tag before it:

    P(tags | words) = the product over i of  P(tags[i] | tags[i - 1], words, i)

The package fits the same model, only faster. docs/architecture.md says where it takes each step.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

START = "<start>"  # the tag before a sentence's first
SIGMA = 2.0  # of the Gaussian prior on each weight: a smaller one keeps them nearer to 0
BIAS_SIGMA = 30.0  # so wide that the tags' frequencies decide their biases


# 1. Features. Each (name, value) pair is a column of a matrix that has a row for each token.


def features(words, index, previous_tag):
    word = words[index]
    return {
        "word": word.lower(),
        "ending": word[-3:],
        "capitalised": word[0].isupper(),
        "next word": words[index + 1].lower() if index + 1 < len(words) else None,
        "previous tag": previous_tag,
    }


def encode(featuresets, columns):
    """A matrix [example, column] with 1 where the example has the feature. Others are ignored."""
    cells = [
        (row, columns[feature])
        for row, featureset in enumerate(featuresets)
        for feature in featureset.items()
        if feature in columns
    ]
    places = np.array(cells, int).reshape(-1, 2).T
    return csr_array((np.ones(len(cells)), places), shape=(len(featuresets), len(columns)))


# 2. The objective. A tag's score is the sum of its weights for the features, plus its bias.


def log_probabilities(X, weights, bias):
    """[example, tag]: the scores, shifted so that each example's probabilities sum to 1."""
    return log_softmax(X @ weights + bias, axis=1)


def objective(parameters, X, Y):
    """The negative log posterior, and its gradient. Y [example, tag] has 1 at each right tag."""
    weights, bias = unpack(parameters, Y.shape[1])
    logprobs = log_probabilities(X, weights, bias)
    loss = -(Y * logprobs).sum()
    penalty = (weights**2).sum() / (2 * SIGMA**2) + (bias**2).sum() / (2 * BIAS_SIGMA**2)

    # The loss falls until each feature is expected with each tag as often as it was observed.
    residuals = np.exp(logprobs) - Y
    weights_gradient = X.T @ residuals + weights / SIGMA**2
    bias_gradient = residuals.sum(axis=0) + bias / BIAS_SIGMA**2
    return loss + penalty, np.append(weights_gradient, bias_gradient)


def unpack(parameters, n_tags):
    """The optimiser sees one vector: the weights [column, tag], and then the bias [tag]."""
    return parameters[:-n_tags].reshape(-1, n_tags), parameters[-n_tags:]


class Tagger:
    # 3. Training. Every token is an example, with the right tag before it among its features.

    def __init__(self, tagged_sentences):
        featuresets, right_tags = [], []
        for sentence in tagged_sentences:
            words, tags = zip(*sentence)
            for index, previous_tag in enumerate([START, *tags[:-1]]):
                featuresets.append(features(words, index, previous_tag))
            right_tags += tags

        seen = dict.fromkeys(pair for featureset in featuresets for pair in featureset.items())
        self.columns = {feature: column for column, feature in enumerate(seen)}
        self.tags = sorted(set(right_tags))
        X = encode(featuresets, self.columns)
        Y = np.equal.outer(right_tags, self.tags)

        # The objective is convex, so L-BFGS finds its one minimum from any start.
        start = np.zeros((len(self.columns) + 1) * len(self.tags))
        best = minimize(objective, start, args=(X, Y), method="L-BFGS-B", jac=True)
        self.weights, self.bias = unpack(best.x, len(self.tags))

    # 4. Viterbi. The best path to a tag extends the best path to one of the tags before it:
    #
    #     best[i, tag] = max over previous of  best[i - 1, previous] + log P(tag | previous, i)

    def tag(self, words):
        """The likeliest tags of a sentence as (word, tag) pairs, and their log probability."""
        previous_tags, best, backpointers = [START], np.zeros(1), []
        for index in range(len(words)):
            X = encode([features(words, index, tag) for tag in previous_tags], self.columns)
            paths = best[:, np.newaxis] + log_probabilities(X, self.weights, self.bias)
            backpointers.append(paths.argmax(axis=0))
            previous_tags, best = self.tags, paths.max(axis=0)

        tags, number = [], best.argmax()
        for pointers in reversed(backpointers):
            tags.append(self.tags[number])
            number = pointers[number]
        return list(zip(words, reversed(tags))), best.max()


if __name__ == "__main__":
    from nltk.corpus import treebank

    sentences = treebank.tagged_sents()[:130]
    tagger, right = Tagger(sentences[:100]), []
    for sentence in sentences[100:]:
        tagged, _ = tagger.tag([word for word, _ in sentence])
        right += [ours == theirs for ours, theirs in zip(tagged, sentence)]
    print(f"Accuracy {np.mean(right):.1%} on {len(right)} tokens")
