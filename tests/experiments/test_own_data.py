import csv

import pytest
from nltk.corpus.reader.senseval import SensevalInstance

from nltk_memm import experiments
from nltk_memm.experiments import RandomSplits, features
from nltk_memm.experiments.instances import instances

CLUES = {"shore": ["river", "muddy", "steep"], "lender": ["savings", "central", "city"]}
TRIPLES = [
    (["the", clue, "bank", filler], 2, sense)
    for sense, clues in CLUES.items()
    for clue in clues
    for filler in "abcdefgh"
]


@pytest.mark.parametrize(
    "run",
    [
        lambda **given: experiments.bow(sizes=20, **given),
        lambda **given: experiments.collocations(windows=1, **given),
        lambda **given: experiments.combined(sizes=20, windows=1, **given),
        experiments.rich,
        lambda **given: experiments.compare({"own": features.collocations}, **given),
    ],
)
def test_triples_and_instances_need_no_other_settings(run):
    results = run(data={"bank": iter(TRIPLES)}, models=["majority", "maxent"])
    assert results.mean(word="bank", model="maxent") > 0.95
    assert results.difference(model=("maxent", "majority")).is_significant
    items = [SensevalInstance("bank", at, tokens, [sense]) for tokens, at, sense in TRIPLES]
    assert run(data=items, models=["majority", "maxent"]).scores == results.scores


def test_bow_takes_labelled_texts():
    texts = [(" ".join(tokens) + ".", sense == "shore") for tokens, _, sense in TRIPLES]
    assert experiments.bow(data=texts, sizes=20, models="naive-bayes").mean() > 0.95
    with pytest.raises(ValueError, match="need a target word"):
        experiments.collocations(data=texts)


def test_each_sense_is_scored_over_all_splits():
    data = TRIPLES[:36]  # 24 of one sense, and 12 of the other
    models = ["majority", "maxent"]
    folds = experiments.Folds(6)
    results = experiments.collocations(data=data, windows=[0, 1], models=models, splits=folds)
    result = results.evaluation(model="majority", window=1)
    assert result.confusion == {("shore", "shore"): 24, ("lender", "shore"): 12}
    assert result.labels == [("lender", 0, 0, 0, 12), ("shore", 2 / 3, 1, 0.8, 24)]
    details = results.details()
    assert "word data, window 1, model maxent" in details
    assert "| lender |     1.000 |  1.000 | 1.000 |       12 |" in details


@pytest.mark.corpus("senseval")
@pytest.mark.parametrize("tags", [False, True])
def test_a_word_exported_to_a_table_gives_the_same_figures(tmp_path, tags):
    with open(tmp_path / "interest.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sense", "sentence"])
        for item in instances("interest"):
            tokens = ["/".join(token) if tags else token[0] for token in item.context]
            tokens[item.position] = f"[{tokens[item.position]}]"
            writer.writerow([item.senses[0], " ".join(tokens)])
    settings = {"sizes": [0, 300], "windows": [0, 3], "tags": tags, "splits": RandomSplits(1)}
    settings["models"] = ["naive-bayes", "maxent"]
    read_back = experiments.combined(data=tmp_path / "interest.csv", **settings)
    assert read_back.scores == experiments.combined("interest", **settings).scores


def test_taggers_take_any_tagged_text(tagged_sents):
    results = experiments.taggers(data=iter(tagged_sents * 4), splits=RandomSplits(1, 2))
    assert {words for words, _ in results.scores} == {"all", "known"}
    assert results.evaluation(words="all", tagger="MEMM order 2").accuracy == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data": {"bank": [*TRIPLES, (["a"], 1, "x")]}}, "bank, example 48: the target's pos"),
        ({"data": {"bank": [("a bank", 1, "x")]}}, "example 0: .* list of tokens, got str"),
        ({"data": {"bank": ["a bank"]}}, "example 0: expected a senseval instance, a"),
        ({"data": {"bank": TRIPLES[:1]}}, "bank: a test size of 1 leaves none"),
        ({"data": []}, "no examples"),
        ({"data": {"bank": TRIPLES}, "words": "line"}, "unknown word 'line'; the choices are bank"),
        ({"data": TRIPLES, "tags": True}, "no POS tags"),
    ],
)
def test_bad_data_is_named(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        experiments.collocations(**settings)
