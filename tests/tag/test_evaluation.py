import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.chunk import ChunkScore, conlltags2tree

from nltk_memm.tag.evaluation import evaluate


def sentences(*taggings):
    return [[(f"w{i}", tag) for i, tag in enumerate(tags.split())] for tags in taggings]


def score(gold, tagged):
    return evaluate(iter(sentences(*gold)), iter(sentences(*tagged)), lambda word: word == "w0")


def test_shares_and_confusions():
    result = score(["DT NN VB", "DT NN", "", "NN JJ"], ["DT VB VB", "DT NN", "", "VB NN"])
    assert (result.accuracy, result.known, result.unknown) == (4 / 7, 2 / 3, 2 / 4)
    assert result.sentences == 1 / 3
    assert (result.n_tokens, result.n_unknown, result.n_sentences) == (7, 4, 3)
    assert result.confusions == [("NN", "VB", 2), ("JJ", "NN", 1)]
    assert result.without_traces is None
    assert result.entities is None


def test_a_share_of_nothing_is_none():
    assert score(["DT"], ["DT"]).unknown is None
    assert score(["-NONE-"], ["-NONE-"]).without_traces is None
    assert score(["O O"], ["O O"]).entities is None


def test_traces_can_be_left_out():
    result = score(["NN -NONE- -NONE- VB"], ["NN -NONE- -NONE- -NONE-"])
    assert (result.accuracy, result.without_traces) == (3 / 4, 1 / 2)


@pytest.mark.parametrize(
    ("gold", "tagged", "expected"),
    [
        ("B-X I-X O", "I-X I-X O", (1, 1, 1)),
        ("B-X I-X B-Y", "B-X B-X B-Y", (1 / 3, 1 / 2, 2 / 5)),
        ("B-X E-X S-X", "B-X I-X E-X", (0, 0, 0)),
        ("B-X L-X U-X O", "B-X L-X O O", (1, 1 / 2, 2 / 3)),
        ("B I O B", "B I O O", (1, 1 / 2, 2 / 3)),
        ("B-X", "O", (0, 0, 0)),
        ("O", "B-X", (0, 0, 0)),
    ],
)
def test_entities(gold, tagged, expected):
    assert score([gold], [tagged]).entities == pytest.approx(expected)


iob_tags = st.sampled_from(["O", "B-X", "I-X", "B-Y-Z", "I-Y-Z"])


@given(st.lists(st.lists(st.tuples(iob_tags, iob_tags), max_size=8), max_size=4))
def test_entities_agree_with_nltk(pairs):
    pairs.append([("B-X", "B-X")])
    gold, tagged = ([[("w", pair[side]) for pair in s] for s in pairs] for side in (0, 1))
    oracle = ChunkScore()
    for both in zip(gold, tagged):
        oracle.score(*(conlltags2tree([(w, "P", tag) for w, tag in s]) for s in both))
    expected = oracle.precision(), oracle.recall(), oracle.f_measure()
    assert evaluate(gold, tagged, bool).entities == pytest.approx(expected)


def test_columns_are_scored_apart_and_together_where_labelled():
    gold = [[("a", ("N", "x")), ("b", ("V", None)), ("c", None), ("d", ("V", "y"))]]
    tagged = [[("a", ("N", "y")), ("b", ("V", "y")), ("c", ("N", "x")), ("d", ("V", "y"))]]
    result = evaluate(gold, tagged, bool, ("upos", "lemma"))
    assert (result.accuracy, result.columns) == (2 / 3, {"upos": 1, "lemma": 1 / 2})
    assert result.confusions == [("x", "y", 1)]


def test_why_there_are_no_entity_scores():
    assert "'PERSON' does not say" in score(["PERSON O"], ["PERSON O"]).why_no_entities
    assert "has no entities" in score(["O O"], ["O O"]).why_no_entities
    assert score(["DT NN"], ["DT NN"]).why_no_entities is None


def test_tags_need_not_be_strings():
    result = evaluate([[({}, 1), ({}, (2, 3))]], [[({}, 1), ({}, None)]], bool)
    assert result.confusions == [((2, 3), None, 1)]


@pytest.mark.parametrize("tagged", [["A"], ["A", "A A"], ["A", "A", "A"]])
def test_texts_must_align(tagged):
    with pytest.raises(ValueError, match="differ in length at sentence"):
        score(["A", "A"], tagged)


def test_an_empty_text_is_refused():
    with pytest.raises(ValueError, match="no tokens"):
        score([""], [""])
