import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, repeat

import nltk
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st
from nltk.tree import Tree

import nltk_memm
from nltk_memm import MEMMChunker, annotate, lemmatize, ne_chunk, ne_chunk_sents, pos_tag
from nltk_memm.cli import main
from nltk_memm.storage.ready_made import READY_MADE

TEXT = "Tim Cook flew to Berlin.  He said “Microsoft isn’t hiring.”\r\n\r\nThe mice frowned"
TAGGED = [("Tim", "NNP"), ("Cook", "NNP"), ("flew", "VBD"), ("to", "TO"), ("Berlin", "NNP")]
TREE = Tree("S", [Tree("PERSON", TAGGED[:2]), *TAGGED[2:4], Tree("GPE", TAGGED[4:])])
PIECES = ["Dr.", "Ann", "Paris", "is", "n’t", '"', "''", "``", ".", "。", "İ", "e\u0301", " ", "\n"]
SCRIPT = """
import nltk, sys
nltk.data.path.clear()
for sentence in nltk.sent_tokenize("Tim Cook flew to Berlin. It rained."):
    print(nltk.ne_chunk(nltk.pos_tag(nltk.word_tokenize(sentence))).pformat(margin=200))
"""


def test_ne_chunk_gives_nltks_kind_of_tree():
    assert ne_chunk(TAGGED) == ne_chunk(iter(TAGGED)) == TREE
    assert [tree.label() for tree in ne_chunk(TAGGED, True).subtrees()] == ["S", "NE", "NE"]
    assert nltk.tree2conlltags(ne_chunk(TAGGED))[1] == ("Cook", "NNP", "I-PERSON")
    assert ne_chunk([]) == Tree("S", [])


def test_ne_chunk_sents_streams():
    assert list(ne_chunk_sents([TAGGED, [], TAGGED])) == [TREE, Tree("S", []), TREE]
    assert next(ne_chunk_sents(repeat(TAGGED))) == TREE


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ne_chunk("Tim Cook"), "split it into words"),
        (lambda: ne_chunk([TAGGED]), r"token 0: expected a \(word, tag\) pair"),
        (lambda: lemmatize("mice"), "split it into words"),
        (lambda: annotate(b"mice"), "expected a string"),
    ],
)
def test_wrong_input_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_annotate():
    first, second, third = annotate(TEXT)
    assert [entity[:4] for entity in first.entities] == [
        ("Tim Cook", 0, 8, "PERSON"),
        ("Berlin", 17, 23, "GPE"),
    ]
    assert [(x.text, x.label) for x in second.entities] == [("Microsoft", "ORGANIZATION")]
    assert second.tokens[5][3:] == ("RB", "PART", "not")
    assert [token.lemma for token in third.tokens] == ["the", "mouse", "frown"]
    assert pickle.loads(pickle.dumps(first)) == first


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
@example(TEXT)
def test_annotate_slices_the_text_and_agrees_with_the_single_calls(text):
    sentences = annotate(text)
    tokens = [token for sentence in sentences for token in sentence.tokens]
    assert "".join(token.text for token in tokens) == "".join(text.split())
    assert all(left.end <= right.start for left, right in pairwise(tokens))
    assert [sentence.text for sentence in sentences] == [
        sentence.strip() for sentence in nltk_memm.sent_tokenize(text)
    ]
    for sentence in sentences:
        for each in sentence, *sentence.tokens, *sentence.entities:
            assert each.text == text[each.start : each.end]
        words = nltk_memm.word_tokenize(sentence.text, preserve_line=True)
        assert [token.tag for token in sentence.tokens] == [tag for _, tag in pos_tag(words)]
        assert [token.lemma for token in sentence.tokens] == lemmatize(words)


def test_threads_get_the_same_annotations():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(annotate, [TEXT] * 50)) == [annotate(TEXT)] * 50
    assert gc.isenabled()


def test_the_chunker_adapts_to_a_new_type_and_leaves_ne_chunk_alone():
    english = MEMMChunker.english()
    drugs = ["aspirin", "codeine", "ibuprofen", "insulin", "morphine"]
    mine = [[("Take", "O"), (drug, "B-DRUG"), ("daily", "O")] for drug in drugs] * 4
    adapted = MEMMChunker.train_tagged(mine, initial=english)
    found = adapted.entities("Tim Cook flew to Berlin. Take codeine daily.")
    assert [entity.label for entity in found] == ["PERSON", "GPE", "DRUG"]
    classifier = english.tagger.classifier()
    classifier.set_weights(np.zeros(len(classifier.weights())))
    assert ne_chunk(TAGGED) == TREE


def test_an_unchanged_script_needs_no_data(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "nltk_memm", "run", "--english", script]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout.splitlines() == [
        "(S (PERSON Tim/NNP Cook/NNP) flew/VBD to/TO (GPE Berlin/NNP) ./.)",
        "(S It/PRP rained/VBD ./.)",
    ], result.stderr


def test_the_patch_reaches_functions_that_a_package_holds_and_is_undone(monkeypatch):
    names = "sent_tokenize", "word_tokenize", "pos_tag", "ne_chunk", "ne_chunk_sents"
    held = {name: getattr(nltk, name) for name in names}
    monkeypatch.setattr(nltk.data, "path", [])
    nltk_memm.patch_nltk(english=True)
    try:
        assert all(getattr(nltk, name) is getattr(nltk_memm, name) for name in names)
        assert held["sent_tokenize"]("It is. So it is.") == ["It is.", "So it is."]
        assert held["word_tokenize"]("It is. So") == ["It", "is", ".", "So"]
        assert held["ne_chunk"](TAGGED) == next(held["ne_chunk_sents"]([TAGGED])) == TREE
        assert held["ne_chunk"](TAGGED, binary=True)[0].label() == "NE"
        with pytest.raises(LookupError, match="german"):
            nltk.word_tokenize("Es ist so.", "german")
    finally:
        nltk_memm.unpatch_nltk()
    assert held == {name: getattr(nltk, name) for name in names}


@pytest.mark.parametrize(
    ("name", "expected"), [("english-entities", "B-GPE"), ("english-ud", "fly")]
)
def test_the_commands_know_the_models(name, expected):
    result = CliRunner().invoke(main, ["tag", name], input="Tim Cook flew to Berlin.")
    assert expected in result.stdout


def test_the_models_are_small():
    assert sum(map(os.path.getsize, READY_MADE.values())) < 11.5e6
