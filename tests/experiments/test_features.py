import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.corpus.reader.senseval import SensevalInstance
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from nltk_memm import MaxentClassifier
from nltk_memm.experiments import features

TOKENS = [("The", "DT"), "FRASL", ("line", "NN"), (",", ",")]
labelled_texts = st.lists(
    st.tuples(st.lists(st.sampled_from("abcde"), max_size=6), st.sampled_from("xyz")), min_size=1
)


@pytest.mark.parametrize("detector", [features.collocations, features.combined, features.rich])
def test_an_instance_is_its_tokens_and_position(detector):
    instance = SensevalInstance("line-n", 2, TOKENS, ["cord"])
    assert detector(instance) == detector(TOKENS, 2) != detector(instance, 0) == detector(TOKENS, 0)


def test_case_punctuation_target_and_bare_strings_are_words():
    assert list(features.bag_of_words(TOKENS)) == [
        f"contains({word})" for word in ("The", "FRASL", "line", ",")
    ]
    found = features.collocations(TOKENS, 2, window=1, tags=True)
    assert found == {"word(-1)": "FRASL", "tag(-1)": "<none>", "word(+1)": ",", "tag(+1)": ","}


def test_nothing_wraps_round_the_start():
    tokens = [("line", "NN"), *[("and", "CC")] * 9, ("end", "NN")]
    assert features.collocations(tokens, 0, window=1)["word(-1)"] == "<none>"
    found = features.rich(tokens, 0)
    assert (found["left NN"], found["right NN"]) == ("<none>", "end")
    assert not [name for name in found if name.startswith("before")]


def test_counts_are_magnitudes_to_the_classifier():
    def bag(n):
        return features.bag_of_words(["fly"] * n, values="count")

    model = MaxentClassifier.train([(bag(1), "few"), (bag(3), "many")] * 5, trace=0)
    assert model.prob_classify(bag(9)).prob("many") > model.prob_classify(bag(3)).prob("many") > 0.5


@given(labelled_texts)
def test_scores_match_scipy_and_scikit_learn(pairs):
    texts, labels = zip(*pairs)
    chi_square = features.vocabulary(texts, by="chi-square", labels=labels)
    information = features.vocabulary(texts, by="mutual-information", labels=labels)
    assert set(chi_square) == set(information) == {word for text in texts for word in text}
    for word in chi_square:
        present = [word in text for text in texts]
        cells = list(zip(present, labels))
        table = np.array([[cells.count((p, label)) for label in set(labels)] for p in set(present)])
        assert chi_square[word] == pytest.approx(chi2_contingency(table, False)[0], abs=1e-8)
        bits = mutual_info_score(labels, present) / math.log(2)
        assert information[word] == pytest.approx(bits, abs=1e-8)


@given(labelled_texts, st.sampled_from(features.RANKINGS), st.integers(0, 6))
def test_a_vocabulary_is_the_best_words_in_any_order_of_texts(pairs, by, size):
    texts, labels = zip(*pairs)
    scores = features.vocabulary(texts, by=by, labels=labels)
    best = features.vocabulary(reversed(texts), size, by=by, labels=reversed(labels))
    assert list(best) == sorted(scores, key=lambda word: (-scores[word], word))[:size]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: features.bag_of_words("a sentence"), "list of tokens, got str"),
        (lambda: features.bag_of_words(["a", 3]), "token 1: expected a word"),
        (lambda: features.bag_of_words(TOKENS, "line"), "collection of words"),
        (lambda: features.bag_of_words(TOKENS, values="boolean"), "needs a vocabulary"),
        (lambda: features.bag_of_words(TOKENS, values="counts"), "present, boolean, count"),
        (lambda: features.collocations(TOKENS), "position must be a whole number"),
        (lambda: features.rich(TOKENS, 4), "position must be from 0 to 3, got 4"),
        (lambda: features.collocations(TOKENS, 0, window=10**9), "window must be from 0 to 500"),
        (lambda: features.vocabulary([TOKENS], -1), "size must be at least 0"),
        (lambda: features.vocabulary([TOKENS], by="chi-square"), "needs labels"),
        (lambda: features.vocabulary([TOKENS], by="chi-square", labels="ab"), "2 labels for 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
