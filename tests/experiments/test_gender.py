import pytest

from nltk_memm import experiments


@pytest.mark.corpus("names")
def test_more_names_help_up_to_the_whole_training_part():
    splits = experiments.RandomSplits(1)
    results = experiments.names(examples=[50, 9000, 10**6], models="maxent", splits=splits)
    assert list(results.scores) == [(50, "maxent"), (7444, "maxent")]
    assert results.mean(examples=50) < 0.76 < results.mean(examples=7444)
