import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.experiments import Folds, RandomSplits


@given(st.integers(2, 9), st.integers(9, 50), st.integers(0, 99))
def test_folds_test_every_example_once(count, n, seed):
    splits = Folds(count, seed).of(n)
    assert sorted(i for split in splits for i in split.test) == list(range(n))
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(n))
        assert len(test) in (n // count, n // count + 1)


def test_random_splits_are_disjoint_and_differ():
    splits = RandomSplits(3, 10).of(100)
    assert len({frozenset(split.test) for split in splits}) == 3
    for train, test in splits:
        assert (len(test), sorted([*train, *test])) == (10, list(range(100)))


@pytest.mark.parametrize(("n", "held_out"), [(2, 1), (40, 10), (1999, 499), (4000, 500)])
def test_the_default_test_size_suits_the_data(n, held_out):
    assert {len(split.test) for split in RandomSplits().of(n)} == {held_out}


@pytest.mark.parametrize("kind", [Folds, RandomSplits])
def test_the_seed_decides(kind):
    first, again, other = (kind(seed=seed).of(600)[0].test.tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Folds(1), "folds must be from 2 to 1000"),
        (lambda: Folds(5).of(4), "5 folds of 4"),
        (lambda: RandomSplits(test_size=0.1), "test size must be a whole number"),
        (lambda: RandomSplits(5, 500).of(500), "leaves none of 500"),
        (lambda: RandomSplits(seed=-1), "seed must be at least 0"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
