from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import NaiveBayesClassifier
from nltk.corpus.reader.senseval import SensevalInstance

from nltk_memm.experiments import RandomSplits, features
from nltk_memm.experiments.grid import grid_cells
from nltk_memm.experiments.models import accuracies, choose_models
from nltk_memm.experiments.senses import instances


def check_against_dicts(items, split, sizes, windows, tags, by, models):
    cells = list(grid_cells(items, [split], sizes, windows, tags, by, models))
    assert len(cells) == len(sizes) * len(windows)
    for setting, measure in cells:
        words = features.vocabulary([items[i] for i in split.train], setting["size"], by=by)
        options = {"vocabulary": words, "window": setting["window"], "tags": tags}
        for model, score in measure().items():
            options["values"] = "boolean" if model == "naive-bayes" else "present"
            examples = [(features.combined(item, **options), item.senses[0]) for item in items]
            train, test = ([examples[i] for i in part] for part in split)
            assert score == accuracies(train, test, [model])[model], (setting, model)


def classify_exact_ties(model, featureset):
    """NLTK means a tie for the greatest label, but its sums may differ in the last bit."""
    distribution = model.prob_classify(featureset)
    best = distribution.logprob(distribution.max())
    return max(label for label in model.labels() if distribution.logprob(label) > best - 1e-12)


@given(st.integers(0, 10**6), st.integers(1, 25), st.booleans(), st.sampled_from(features.RANKINGS))
def test_tiny_cells_score_as_dicts_do(seed, n_train, tags, by):
    """They have ties, a word in every text, and senses and values that training lacks."""
    random = np.random.default_rng(seed)
    items = []
    for _ in range(n_train + 40):
        words = ["line", *random.choice(list("abcdefgh"), random.integers(5)).tolist()]
        tokens = [(word, "XY"[word < "d"]) for word in words]
        sense = "xxxyyz"[random.integers(6)]
        items.append(SensevalInstance("line", int(random.integers(len(words))), tokens, [sense]))
    (split,) = RandomSplits(1, 40, seed).of(len(items))
    with patch.object(NaiveBayesClassifier, "classify", classify_exact_ties):
        check_against_dicts(items, split, [0, 3, 99], [0, 2], tags, by, ["majority", "naive-bayes"])


@pytest.mark.corpus("senseval")
def test_real_cells_score_as_dicts_do():
    items = instances("interest")[::2]
    (split,) = RandomSplits(1, 400).of(len(items))
    check_against_dicts(items, split, [0, 100], [0, 2], True, "frequency", choose_models(None))
