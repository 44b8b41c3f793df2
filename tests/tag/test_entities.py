import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm import MEMMChunker
from nltk_memm.tag.entities import TOKENIZINGS, passages

NOTES = [
    ("Take aspirin/codeine 30mg", [(5, 12, "DRUG"), (13, 20, "DRUG"), (21, 23, "DOSE")]),
    ("我住在北京。", [(3, 5, "LOC")]),
    ("Go to St. Kilda. It is far", [(6, 15, "LOC")]),
    ("", []),
]


def train(examples, **options):
    return MEMMChunker.train_spans(examples * 5, trace=0, **options)


def found(chunker, text):
    entities = chunker.entities(text)
    assert all(text[e.start : e.end] == e.text and 0 < e.confidence <= 1 for e in entities)
    return [entity[1:4] for entity in entities]


def test_a_saved_chunker_finds_the_spans_that_it_learnt(tmp_path):
    train(NOTES).save(tmp_path / "m")
    chunker = pickle.loads(pickle.dumps(MEMMChunker.load(tmp_path / "m")))
    assert [(text, found(chunker, text)) for text, _ in NOTES] == NOTES
    assert found(chunker, "Go\r\n我住在北京。")[-1] == (7, 9, "LOC")


def test_entities_run_over_lines_if_they_did_in_training():
    wrapped = [("in New\r\nYork now", [(3, 12, "LOC")])]
    assert found(train(wrapped), wrapped[0][0]) == wrapped[0][1]
    more = train(NOTES, initial=train(wrapped))
    assert (more.tokenizing, more.labels()) == ("paragraphs", ["LOC", "DOSE", "DRUG"])


def test_other_chunkers_cut_english():
    text = [[("Pat", "B-PER"), ("'s", "O"), ("in", "O"), ("Saint-Lô", "B-LOC"), (".", "O")]]
    chunker = MEMMChunker.train_tagged(text * 5, trace=0)
    entities = chunker.entities("Pat’s in Saint-Lô.  Pat's in Saint-Lô.")
    assert [(e.text, e.start) for e in entities[1:3]] == [("Saint-Lô", 9), ("Pat", 20)]
    assert entities[0].confidence == chunker.spans([word for word, _ in text[0]])[0].confidence
    pairs = MEMMChunker.train_tagged([[(("a", "DT"), "B-NP"), (("b", "X"), "O")]], trace=0)
    with pytest.raises(ValueError, match="more than words"):
        pairs.entities("a b")


def test_a_long_text_has_the_entities_of_its_lines():
    chunker = train(NOTES)
    lines = [line for text, _ in NOTES for line in [*text.splitlines(), "and", "."]]
    alone = [entity for line in lines for entity in chunker.entities(line)] * 300
    together = chunker.entities("\n".join(lines * 300))  # in several batches
    assert alone
    assert [(e.text, e.label) for e in together] == [(e.text, e.label) for e in alone]
    assert [e.confidence for e in together] == pytest.approx([e.confidence for e in alone])


def test_spans_that_tags_cannot_spell_are_counted():
    spans = [(0, 13, "ORG"), (8, 12, "LOC"), (0, 12, "ORG"), (13, 16, "X")]
    message = "10 of 15 spans .5 overlapping another, such as 'Oslo' in example 0; 5 cutting a"
    with pytest.warns(UserWarning, match=message):
        chunker = train([("Bank of Oslo reopens today", spans)])
    assert found(chunker, "Bank of Oslo reopens today") == [(0, 12, "ORG")]


@pytest.mark.parametrize(
    "span",
    [(0, 9, "X"), (-1, 2, "X"), (2, 2, "X"), (0.0, 1, "X"), (0, 1, 3), (0, 1), (1, 2, "X")],
)
def test_a_bad_span_names_its_example(span):
    with pytest.raises((TypeError, ValueError), match=r"example 1: .*span"):
        train([("a", []), ("a b", [span])])


@given(st.text() | st.text("a1 .\"'\r\n\x1c\x85\u0301北"), st.sampled_from(TOKENIZINGS))
def test_tokens_cover_all_but_white_space(text, tokenizing):
    places = [place for passage in passages(text, tokenizing) for place in passage.places]
    assert "".join(text[start:end] for start, end in places) == "".join(text.split())
