"""What a notebook draws."""

import re

import pytest
from nltk import Tree

from nltk_memm import MEMMChunker, MEMMTagger, experiments
from nltk_memm.classify import scores as of_labels
from nltk_memm.tables import Table, as_markdown, as_text
from nltk_memm.tag import evaluation as of_tags

ODD, SHOWN = "<b>|*$x$", r"\<b\>\|\*\$x\$"


def details():
    data = [([clue, "bank"], 1, sense) for clue, sense in [("a", ODD), ("b", "shore")] * 8]
    return experiments.collocations(data=data, windows=1, models="naive-bayes").details()


def explanation():
    return MEMMTagger.train([[(ODD, ODD), ("b", "B")]] * 3, trace=0).explain([ODD, "b"], 0)


def tags():
    return of_tags.evaluate([[("a", ODD)]], [[("a", "NN")]], bool)


def entities():
    return of_tags.evaluate([[("a", f"B-{ODD}"), ("b", "O")]], [[("a", "O"), ("b", "O")]], bool)


def labels():
    return of_labels.evaluate([(ODD, "b"), ("b", "b")])


@pytest.mark.parametrize("result", [details, explanation, tags, entities, labels])
def test_a_notebook_gets_tables_in_which_users_text_stays_text(result):
    markdown = result()._repr_markdown_()
    assert SHOWN in markdown
    assert "<b>" not in markdown
    tables = [part.splitlines() for part in markdown.split("\n\n") if part.startswith("|")]
    assert tables
    for lines in tables:
        assert set(lines[1]) <= set("|-: ")
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in lines}) == 1


def test_one_report_in_both_forms():
    report = ["a*", Table([], "<", title="Empty"), Table([("x\n", 10)], "<>", ("a", "n"), "Title")]
    assert as_text(report).splitlines() == ["a*", "", "Title", "  a       n", r"  'x\n'  10"]
    assert as_markdown(report).splitlines() == [
        *(r"a\*", "", "Title", ""),
        "| a      |   n |",
        "| ------ | --: |",
        r"| 'x\\n' |  10 |",
    ]


def test_a_chunkers_score():
    trees = [Tree("S", [Tree("NP", [("dogs", "NNS")]), ("bark", "VBP")])] * 3
    score = MEMMChunker.train(trees, trace=0).accuracy(trees)
    assert score._repr_markdown_().splitlines()[2].count("100.00%") == 4
