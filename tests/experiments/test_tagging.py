import pytest

from nltk_memm import experiments


@pytest.mark.corpus("treebank")
def test_the_memm_beats_the_hmm_most_on_unknown_words():
    results = experiments.taggers(sentences=330, splits=experiments.RandomSplits(1, 30))
    for tagger in ("greedy MaxEnt", "MEMM order 1", "MEMM order 2"):
        known, unknown = (
            results.mean(words=words, tagger=tagger) - results.mean(words=words, tagger="HMM")
            for words in ("known", "unknown")
        )
        assert unknown > known + 0.1
    hmm = {words: score for (words, tagger), (score,) in results.scores.items() if tagger == "HMM"}
    assert 0.2 < hmm["unknown"] < hmm["without traces"] < hmm["all"] < hmm["known"]
