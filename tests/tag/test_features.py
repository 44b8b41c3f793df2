"""The built-in features: attributes, the tag dictionary, other cases and unknown symbols."""

from collections import Counter
from pathlib import Path

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm import MEMMTagger
from nltk_memm.tag.features import attributes, templates
from nltk_memm.tag.features.dictionary import NO_WORDS, UNKNOWN, TagCounts

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture(scope="module")
def treebank(wsj_sents, trained_on_wsj):
    return trained_on_wsj(3523), wsj_sents[3523:]


def counted(pairs):
    """The plain way to a dictionary."""
    by_word = {word: Counter(t for w, t in pairs if w == word) for word, _ in pairs}
    return {w: (tuple(sorted(c)), max(sorted(c), key=c.get)) for w, c in by_word.items()}


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 2), st.booleans()), min_size=1))
def test_the_dictionary_counts_tags_with_and_without_a_fold(tokens):
    def counts_of(tokens, old=NO_WORDS):
        tags = np.array([tag for _, tag, _ in tokens], np.uint32)
        return TagCounts([word for word, _, _ in tokens], tags, range(3), old)

    counts, pairs = counts_of(tokens), [token[:2] for token in tokens]
    entries = counts.dictionary().entries
    assert entries == counted(pairs)
    frequencies = [sum(word == known for word, _ in pairs) for known in entries]
    assert frequencies == sorted(frequencies, reverse=True)
    rest = counts.without(np.array([in_fold for _, _, in_fold in tokens]))
    expected = counted([(word, tag) for word, tag, in_fold in tokens if not in_fold])
    assert {word: entry for word, entry in rest.items() if entry != UNKNOWN} == expected
    old = counts_of(tokens[: len(tokens) // 2 + 1]).dictionary()
    assert counts_of(tokens[len(tokens) // 2 + 1 :], old).dictionary().entries == entries


@pytest.mark.parametrize(("times", "tags", "counts"), [(4, "X", [100]), (5, "XY", [100, 5])])
def test_a_well_known_word_gains_a_tag_only_from_enough_tokens(times, tags, counts):
    old = TagCounts(["a"] * 100, np.zeros(100, int), "XY", NO_WORDS).dictionary()
    new = TagCounts(["a"] * times, np.ones(times, int), "XY", old)
    assert new.dictionary().entries["a"].tags == tuple(tags)
    assert new.dictionary().counts.tolist() == counts
    assert new.without(np.ones(times, bool)) == old.entries


def test_the_values_of_attributes():
    text = [[("walk", "VB"), ("walk", "NN"), ("walk", "VB"), ("Walk", "NNP"), ("a", "DT")]]
    tagger = MEMMTagger.train([*text, [(f"w{number}", "CD") for number in range(5)]])
    expected = {
        "walk": {"usual": "VB", "class": ("NN", "VB"), "cases": ("VB", "NNP"), "suffix3": "alk"},
        "WALK": {"class": (), "recased": ("NN", "VB"), "shape": "X", "cases": ("VB", "NNP")},
        "walked": {"stem2": ("ed", ("NN", "VB")), "root": ("VB", "ed"), "prefix5": "walke"},
        "Cat-walk2": {"shape": "Xx-xd", "suffix7": "t-walk2"},
    }
    for word, values in expected.items():
        features = tagger.feature_detector([word], 0, [])
        assert {name: features[f"{name}[0]"] for name in values} == values
    inside = [name for name in tagger.feature_detector(["banana"], 0, []) if "inside" in name]
    assert sorted(inside) == [f"inside[0]={run}" for run in ("an", "ana", "anan", "na", "nan")]


@pytest.mark.parametrize(
    ("sentence", "casing"),
    [
        *(("a b .", "lower"), ("AB C .", "upper"), ("Ab 'S C", "title")),
        *(("A b", None), ("a USA", None), ("東京 1 .", None)),
        *(("a", "lone"), ("AB", "upper"), ("Ab", "title")),
    ],
)
def test_a_sentence_in_one_case_is_marked(tagged_sents, sentence, casing):
    features = MEMMTagger.train(tagged_sents).feature_detector(sentence.split(), 0, [])
    assert features.get("style[0]+shape[0]", [None])[0] == casing


def test_an_attribute_can_be_added(tagged_sents, monkeypatch, tmp_path):
    tokens, old_file = ["The", "OLD-dog", "walkers", "bark"], FIXTURES / "tagger-1.memm"
    before = MEMMTagger.load(old_file).nbest(tokens, 3)
    with monkeypatch.context() as patch:
        second = attributes.Attribute.of(attributes.Part(attributes.WRITTEN, 1, 2))
        patch.setitem(attributes.ATTRIBUTES, "second", second)
        patch.setitem(templates.TEMPLATES, "words", "second[0] " + templates.TEMPLATES["words"])
        assert MEMMTagger.load(old_file).nbest(tokens, 3) == before
        MEMMTagger.train(tagged_sents).save(tmp_path / "model")
        reasons = MEMMTagger.load(tmp_path / "model").explain(tokens, 0).reasons
        assert ("second[0]", "h") in [reason[:2] for reason in reasons]
    with pytest.raises(ValueError, match="no attribute 'second'"):
        MEMMTagger.load(tmp_path / "model")


@pytest.mark.corpus("treebank")
@pytest.mark.parametrize("recase", [str.lower, str.upper, str.title])
def test_text_in_another_case(treebank, recase):
    tagger, test = treebank
    assert tagger.accuracy([[(recase(word), tag) for word, tag in s] for s in test]) > 0.93


@pytest.mark.corpus("treebank")
@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("It ( the firm ) did n’t", "It -LRB- the firm -RRB- did n't"),
        ("“ No , ” he said …", "`` No , '' he said ..."),
        ("« No » and „ yes ” — ［ so ］", "`` No '' and `` yes '' -- -LRB- so -RRB-"),
        ('" No " or " yes " , he said . "', "`` No '' or `` yes '' , he said . ''"),
        ("It cost € 40 🙂 ？", "It cost $ 40 -- ?"),
    ],
)
def test_unknown_symbols_are_tagged_as_known_ones(treebank, written, known):
    tagger, tokens = treebank[0], written.split()
    tags = [tag for _, tag in tagger.tag(known.split())]
    assert tagger.tag(tokens) == list(zip(written.split(), tags))
    assert tokens == written.split()
    for index in range(len(tokens)):
        features = tagger.feature_detector(tokens, index, tags[:index])
        assert features["word[0]"] == known.split()[index]


def test_a_format_1_model_reads_symbols_as_it_did():
    tagger = MEMMTagger.load(FIXTURES / "tagger-1.memm")
    assert tagger.feature_detector(["。"], 0, [])["word[0]"] == "。"
    assert tagger.decisive_lead is None


@pytest.mark.corpus("treebank")
def test_a_decisive_word_is_settled_only_by_a_pruning_search(treebank):
    tagger, test = treebank
    text = list(map(nltk.untag, test[:100]))
    try:
        usual, lead = tagger.tag_sents(text), tagger.decisive_lead
        tagger.decisive_lead = None
        searched = tagger.tag_sents(text)
        tagger.decisive_lead = 0
        hasty = tagger.tag_sents(text)
        assert [tagger.nbest(tokens, 1)[0][0] for tokens in text] == searched
        tagger.beam = None
        assert tagger.tag_sents(text[:10]) == [tagger.nbest(s, 1)[0][0] for s in text[:10]]
    finally:
        tagger.beam, tagger.decisive_lead = 3, lead
    assert sum(a != b for a, b in zip(usual, searched)) <= 1
    assert 10 < sum(a != b for a, b in zip(hasty, searched)) < 90
    with pytest.raises(ValueError, match="decisive_lead must be"):
        tagger.decisive_lead = -1


@pytest.mark.parametrize(("n_new", "has_spelling"), [(5, False), (20, True)])
def test_spelling_features_are_for_text_with_many_new_words(n_new, has_spelling):
    text = [[("the", "A")] * 100, [(f"word{number}", "B") for number in range(n_new)]]
    features = MEMMTagger.train(text).feature_detector(["wordy"], 0, [])
    assert ("prefix4[0]" in features) == has_spelling


def test_words_that_are_new_to_their_fold_teach_only_their_spelling():
    text = [[(f"word{number}", "B"), ("the", "A")] for number in range(20)]
    weights = MEMMTagger.train(text, algorithm="lbfgs").classifier().top_features(None)
    assert {weight.value for weight in weights if weight.name == "word[0]"} == {"the"}


def test_copies_in_other_cases_add_no_words():
    tagger = MEMMTagger.train([[(f"Word{number}", "A"), ("b", "B")] for number in range(100)])
    assert tagger.settings()["known words"] == 101


def test_straight_quotation_marks_open_and_close_in_pairs_too():
    text = [[(("``", "Q"), "open"), (("no", "X"), "word"), (("''", "Q"), "close")]] * 3
    text += [[(("no", "X"), "word"), ((mark, "Q"), tag)] for (mark, _), tag in text[0][::2]]
    tagger, tokens = MEMMTagger.train(text * 3), [('"', "Q"), ("no", "X"), ('"', "Q")]
    assert tagger.tag(tokens) == list(zip(tokens, ["open", "word", "close"]))
    assert tagger.feature_detector(tokens, 2, ["open", "word"])["word[0]"] == "''"
