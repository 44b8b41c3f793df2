import nltk
import pytest

from nltk_memm.corpus.senses import read_senses
from nltk_memm.experiments.instances import instances

XML = """<?xml version="1.0"?>
<corpus lang="en"><lexelt item='bank.n'>
<instance id="1"><answer instance="1" senseid="shore"/><answer senseid="edge"/>
<context>AT&T &amp; a <sat id="x">steep</sat> <head>bank</head> < 3 &notes</context></instance>
</lexelt><lexelt item="bass.n">
<instance id="2"><answer senseid="fish"/>
<context>a <p="DT"/> <head>bass <p="NN"/></head></context></instance>
</lexelt></corpus>
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="bank.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        words = read_senses(tmp_path / name)
        return {word: [(x.context, x.position, *x.senses) for x in words[word]] for word in words}

    return read


def test_xml_that_is_not_well_formed(read):
    assert read(XML, "train") == {
        "bank.n": [(["AT&T", "&", "a", "steep", "bank", "<", "3", "&notes"], 4, "shore", "edge")],
        "bass.n": [([("a", "DT"), ("bass", "NN")], 1, "fish")],
    }


@pytest.mark.corpus("senseval")
@pytest.mark.parametrize("word", ["hard", "interest"])
def test_sensevals_own_files_read_as_in_nltk(word):
    (found,) = read_senses(nltk.corpus.senseval.abspath(f"{word}.pos")).values()
    wanted = list(map(vars, nltk.corpus.senseval.instances(f"{word}.pos")))
    assert list(map(vars, found)) == list(map(vars, instances(word))) == wanted


@pytest.mark.parametrize("mark", ["[{}]", "[[{}]]", "*{}*", "**{}**", "<head>{}</head>", "_{}_"])
def test_any_usual_mark(read, mark):
    text = 'Sense,Sentence\nshore,"Yes, a {}."\n,No sense yet\nlender,The {}\'s open!\n'
    assert read(text.format(*[mark.format("bank")] * 2)) == {
        "bank": [
            (["Yes", ",", "a", "bank", "."], 3, "shore"),
            (["The", "bank", "'s", "open", "!"], 1, "lender"),
        ]
    }


def test_tokenised_text_keeps_its_tokens_and_a_column_may_name_the_word(read):
    text = "word\tsense\tsentence\nbass\tfish\tdon't eat *bass* [sic] .\nbank\tx\ta *bank* .\n"
    assert read(text, "all.tsv") == {
        "bass": [(["don't", "eat", "bass", "[sic]", "."], 2, "fish")],
        "bank": [(["a", "bank", "."], 1, "x")],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XML.replace('<answer senseid="fish"/>', ""), "line 6: the instance has no <answer"),
        (XML.replace("<head>bank</head>", ""), "line 3: the instance has no word in <head>"),
        (XML[: XML.rindex("</instance>")], "line 6: the instance has no </instance>"),
        ("sense,sentence\nx,a [b]\ny,c [b]\nx,[b] [b]\n", "line 4: expected one marked target"),
        ("sense,sentence\nx,\ny,\n", "line 2: this row and all the others have no sentence"),
        ("sense,sentence\n", "has no examples"),
    ],
)
def test_mistakes_are_placed(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_texts_are_whole_unless_all_are_marked_or_the_header_names_senses(read):
    rows = "x,so *very* good\ny,a *real* mess\nx,fine\n"
    assert [position for _, position, _ in read(f"label,text\n{rows}")["bank"]] == [None] * 3
    with pytest.raises(ValueError, match="line 3: expected one marked target"):
        read("sense,text\nx,a [bank]\ny,the bank\nx,my bank\n")


def test_the_flag_of_a_proper_noun_is_no_sense(read):
    flagged = XML.replace('<answer instance="1"', '<answer senseid="P"/><answer')
    assert read(flagged) == read(XML)
    assert list(read(XML.replace('"fish"', '"P"'))) == ["bank.n"]


def test_xml_is_read_in_the_encoding_that_it_declares_unless_one_is_given(tmp_path):
    xml = XML.replace('"1.0"', '"1.0" encoding="iso-8859-1"').replace("steep", "côte")
    for saved, given in [("latin-1", None), ("utf-8", "utf-8")]:
        (tmp_path / "a.xml").write_text(xml, saved)
        assert "côte" in read_senses(tmp_path / "a.xml", encoding=given)["bank.n"][0].context
