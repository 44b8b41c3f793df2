"""The functions take the commands' settings for splits."""

import pytest

from nltk_memm import experiments
from nltk_memm.experiments import Folds, RandomSplits

DATA = [([clue, "bank"], 1, sense) for clue, sense in [("a", "lender"), ("b", "shore")] * 8]
OWN = {"data": DATA, "models": "majority"}


@pytest.mark.parametrize("name", ["bow", "collocations", "combined", "rich"])
@pytest.mark.parametrize(
    ("keywords", "splits"),
    [
        ({"splits": 3}, RandomSplits(3)),
        ({"folds": 3, "seed": 2}, Folds(3, 2)),
        ({"test_size": 2}, RandomSplits(5, 2)),
        ({"splits": RandomSplits(2, seed=4), "test_size": 3}, RandomSplits(2, 3, 4)),
    ],
)
def test_numbers_stand_for_splits(name, keywords, splits):
    results = getattr(experiments, name)(**OWN, **keywords)
    assert results.title.endswith(str(splits))
    assert {len(scores) for scores in results.scores.values()} == {splits.count}


def test_a_seed_keeps_the_usual_kind_of_split():
    assert experiments.rich(**OWN, seed=1).title.endswith(str(Folds(seed=1)))
    assert experiments.bow(**OWN, seed=1).title.endswith(str(RandomSplits(seed=1)))


@pytest.mark.parametrize("function", [experiments.bow, experiments.names, experiments.taggers])
def test_settings_that_clash_or_are_no_number(function):
    with pytest.raises(ValueError, match="neither"):
        function(splits=3, folds=3)
    with pytest.raises(ValueError, match="no test_size"):
        function(splits=Folds(), test_size=3)
    with pytest.raises(TypeError, match="splits must be a whole number"):
        function(splits="3")
