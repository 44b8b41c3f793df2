"""Each model must answer as it does when a user trains it on the same dicts."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import NaiveBayesClassifier
from nltk.classify import SklearnClassifier
from nltk.corpus.reader.senseval import SensevalInstance
from sklearn.linear_model import LogisticRegression

from nltk_memm import MaxentClassifier
from nltk_memm.experiments import RandomSplits, features
from nltk_memm.experiments.instances import instances
from nltk_memm.experiments.models import choose_models, measure
from nltk_memm.experiments.senses import Grid


def as_a_user_would(model, train, test):
    if model == "majority" or not any(featureset for featureset, _ in train):
        counts = Counter(label for _, label in train)
        return [max(counts, key=lambda label: (counts[label], label))] * len(test)
    if model == "maxent":
        return MaxentClassifier.train(train).classify_many(test)
    if model == "scikit-learn":
        return SklearnClassifier(LogisticRegression(max_iter=2000)).train(train).classify_many(test)
    return list(map(best_with_ties, NaiveBayesClassifier.train(train).prob_classify_many(test)))


def best_with_ties(distribution):
    """NLTK means a tie for the greatest label, but its sums may differ in the last bit."""
    best = distribution.logprob(distribution.max())
    return max(x for x in distribution.samples() if distribution.logprob(x) > best - 1e-12)


def check_grid(items, splits, grid, models):
    ((split, examples, selections),) = grid.on(items, splits)
    outcomes = measure(models, examples, split, selections)
    assert len(outcomes) == len(grid.sizes) * len(grid.windows) * len(models)
    for setting, outcome in outcomes:
        words = features.vocabulary([items[i] for i in split.train], setting["size"], by=grid.by)
        values = "boolean" if setting["model"] == "naive-bayes" else "present"
        options = {"vocabulary": words, "window": setting["window"], "tags": grid.tags}
        dicts = [features.combined(item, **options, values=values) for item in items]
        train = [(dicts[i], items[i].senses[0]) for i in split.train]
        wanted = as_a_user_would(setting["model"], train, [dicts[i] for i in split.test])
        assert outcome.given == wanted, setting


@given(st.integers(0, 10**6), st.integers(1, 25), st.booleans(), st.sampled_from(features.RANKINGS))
def test_tiny_grids(seed, n_train, tags, by):
    """They have ties, a word in every text, and senses and values that training lacks."""
    random = np.random.default_rng(seed)
    items = []
    for _ in range(n_train + 40):
        words = ["line", *random.choice(list("abcdefgh"), random.integers(5)).tolist()]
        tokens = [(word, "XY"[word < "d"]) for word in words]
        sense = "xxxyyz"[random.integers(6)]
        items.append(SensevalInstance("line", int(random.integers(len(words))), tokens, [sense]))
    grid = Grid.of([0, 3, 99], [0, 2], tags, by)
    check_grid(items, RandomSplits(1, 40, seed), grid, ["majority", "naive-bayes"])


@pytest.mark.corpus("senseval")
def test_a_real_grid():
    grid = Grid.of([0, 100], [0, 2], True, "frequency")
    check_grid(instances("interest")[::4], RandomSplits(1, 200), grid, choose_models(None))


@pytest.mark.parametrize("model", choose_models(None))
def test_dicts_of_every_kind_of_value(model):
    random = np.random.default_rng(0)
    examples = []
    for label in random.integers(3, size=200).tolist():
        size, count, word = random.normal(label), random.poisson(label), random.integers(label + 2)
        featureset = {"count": int(count), "word": f"w{word}", "odd": bool(count % 2)}
        if random.random() < 0.9:
            featureset["year"] = 2000 + round(size, 1)
        examples.append((featureset, label))
    (split,) = RandomSplits(1, 100).of(len(examples))
    ((_, outcome),) = measure([model], examples, split)
    train, test = [examples[i] for i in split.train], [examples[i][0] for i in split.test]
    assert outcome.given == as_a_user_would(model, train, test)
