import numpy as np
import pytest
from scipy import stats

from nltk_memm.experiments import Folds, RandomSplits
from nltk_memm.experiments.outcomes import Outcome, difference


def outcomes(are_right, splits):
    return [
        Outcome(split.test, [True] * len(split.test), are_right[split.test], split.test_ratio)
        for split in splits.of(len(are_right))
    ]


def test_one_split_gets_mcnemars_exact_test():
    first, second = (np.array([*each, 1], bool) for each in ([1] * 9 + [0] * 2, [0] * 9 + [1] * 2))
    both = [[Outcome(np.arange(12), [True] * 12, each, 0.2)] for each in (first, second)]
    assert difference(*both) == pytest.approx((7 / 12, stats.binomtest(2, 11).pvalue))


def test_folds_get_the_corrected_t_test():
    random = np.random.default_rng(0)
    first, second = (outcomes(random.random(2000) < share, Folds(5)) for share in (0.9, 0.8))
    gains = [a.accuracy - b.accuracy for a, b in zip(first, second)]
    t = stats.ttest_1samp(gains, 0).statistic * np.sqrt((1 / 5) / (1 / 5 + 1 / 4))
    assert difference(first, second).p_value == pytest.approx(2 * stats.t.sf(t, 4))
    assert difference(first, second).is_significant
    assert difference(first, first) == (0, 1)


def test_equal_models_seldom_differ_however_many_splits_there_are():
    random, splits = np.random.default_rng(0), RandomSplits(30)
    found = [
        difference(*(outcomes(random.random(40) < 0.7, splits) for _ in range(2))).is_significant
        for _ in range(100)
    ]
    assert sum(found) <= 5


def test_other_examples_cannot_be_compared():
    first, second = (outcomes(np.ones(20, bool), Folds(2, seed)) for seed in (0, 1))
    with pytest.raises(ValueError, match="same examples"):
        difference(first, second)
