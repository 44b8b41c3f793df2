"""Why "maximum entropy": training gives the flattest distribution that meets the constraints.

A feature is a constraint: the model must expect it as often as the training sample shows it.
Whatever else the sample shows, the model ignores.
"""

import math

from nltk.classify.maxent import FunctionBackedMaxentFeatureEncoding
from nltk.probability import entropy

from nltk_memm import MaxentClassifier

PENN_TAGS = """
    CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB $ # `` '' ( ) , . :
""".split()  # noqa: SIM905


def flattest(title, tags, sample, *groups):
    """Train with no prior and one feature for each group, which fires if the tag is in it."""

    def encode(_, tag):
        return [(number, 1) for number, group in enumerate(groups) if tag in group]

    encoding = FunctionBackedMaxentFeatureEncoding(encode, len(groups), tags)
    examples = [({}, tag) for tag in sample]
    model = MaxentClassifier.train(
        examples, encoding=encoding, gaussian_prior_sigma=math.inf, trace=0
    )
    distribution = model.prob_classify({})
    shown = "  ".join(f"{tag} {distribution.prob(tag):.3f}" for tag in dict.fromkeys(sample))
    print(f"{title:22} {shown}   entropy {entropy(distribution):.2f} bits")
    return distribution


sample = ["NN"] * 11 + ["JJ"] * 3 + ["NNS"] * 5 + ["VB"]
four, nouns = {"NN", "JJ", "NNS", "VB"}, {"NN", "NNS"}
steps = [
    flattest("No constraint", PENN_TAGS, sample),
    flattest("Only these four", PENN_TAGS, sample, four),
    flattest("P(NN) + P(NNS) = 0.8", PENN_TAGS, sample, four, nouns),
    flattest("P(VB) = 0.05", PENN_TAGS, sample, four, nouns, {"VB"}),
]

print()
five = ["VB", "NN", "JJ", "RB", "IN"]
verbs = flattest("Two verbs in five", five, ["VB"] * 4 + ["NN"] * 2 + five[1:], {"VB"})
