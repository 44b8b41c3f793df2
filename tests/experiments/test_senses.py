from statistics import fmean

import pytest

from nltk_memm import experiments
from nltk_memm.experiments import RandomSplits, features, models
from nltk_memm.experiments.instances import instances
from nltk_memm.experiments.senses import SIZES

pytestmark = pytest.mark.corpus("senseval")

LECTURE_LINE = [0.528, 0.528, 0.534, 0.576, 0.688, 0.706, 0.744, 0.774, 0.802, 0.826]
LECTURE_LINE_WINDOWS = [0.528, 0.734, 0.772, 0.776, 0.782, 0.768]


def test_line_agrees_with_the_lecture():
    bags = experiments.bow("line", models=["naive-bayes", "maxent"])
    bayes, maxent = ([bags.mean(size=n, model=m) for n in SIZES] for m in ("naive-bayes", "maxent"))
    assert bayes == pytest.approx(LECTURE_LINE, abs=0.04)
    assert all(ours > theirs for size, ours, theirs in zip(SIZES, maxent, bayes) if size >= 100)
    windows = experiments.collocations("line", models="naive-bayes")
    assert list(map(fmean, windows.scores.values())) == pytest.approx(
        LECTURE_LINE_WINDOWS, abs=0.04
    )


@pytest.mark.parametrize(
    ("word", "least"), [("hard", 0.93), ("serve", 0.94), ("line", 0.91), ("interest", 0.93)]
)
def test_rich_features_are_accurate(word, least):
    assert experiments.rich(word, models="maxent").mean() >= least


@pytest.mark.parametrize("by", features.RANKINGS)
def test_the_vocabulary_comes_from_the_training_part(by):
    given, items, splits = [], instances("interest"), RandomSplits(1, test_size=2000)

    def spy(instance, vocabulary):
        given.append(vocabulary)
        return {}

    experiments.compare({"spy": spy}, "interest", size=50, by=by, splits=splits)
    train = [items[i] for i in splits.of(len(items))[0].train]
    assert (
        given[0] == features.vocabulary(train, 50, by=by) != features.vocabulary(items, 50, by=by)
    )


def test_scikit_learn_is_optional(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    results = experiments.bow("interest", sizes=10, splits=RandomSplits(1))
    assert [model for *_, model in results.scores] == ["majority", "naive-bayes", "maxent"]
    with pytest.raises(LookupError, match="pip install scikit-learn"):
        experiments.bow(models="scikit-learn")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: experiments.bow("bass"), "unknown word 'bass'; the choices are hard"),
        (lambda: experiments.bow(sizes=[]), "at least one size"),
        (lambda: experiments.bow(models=["svm"]), "unknown model 'svm'"),
        (lambda: experiments.collocations(windows=[-1]), "window must be from 0"),
        (lambda: experiments.compare(features.rich), "dict of names and feature functions"),
        (lambda: experiments.compare({"x": str}, "interest"), "function's result: expected a dict"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
