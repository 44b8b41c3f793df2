"""Unlabelled words mean the same in every format, and what `tag` writes can be read again."""

import json
import re
from pathlib import Path

import pytest

from nltk_memm import MEMMChunker, MEMMTagger
from nltk_memm.corpus import read_tagged
from nltk_memm.tag.evaluation import evaluate

COLUMNS = "upos", "xpos", "feats", "lemma"
ALL = "--tag-column " + ",".join(COLUMNS)
DOGS, BARK = "dogs dog NOUN NNS Number=Plur", "bark bark VERB VBP Tense=Pres"
LOUDLY = "loudly loudly ADV RB _"


def conllu(*words):
    """A sentence. Each word is its form, lemma, UPOS, XPOS and FEATS."""
    rows = ([str(n), *word.split(), *"____"] for n, word in enumerate(words, 1))
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def scores(cli, model, text):
    return json.loads(cli(f"evaluate {model} --json", text))


@pytest.mark.parametrize("columns", ["upos", "feats", "upos,feats,lemma", "upos,xpos,feats,lemma"])
@pytest.mark.parametrize("bark", ["_ _ _ _", "bark _ _ _", "_ VERB VBP Tense=Pres", "_ VERB _ _"])
def test_blanks_are_not_learnt(cli, columns, bark):
    if bark == "_ VERB _ _" and "feats" in columns and "xpos" not in columns:
        bark = "_ VERB _ Tense=Pres"  # or it would say that there are no features
    whole, partly = conllu(DOGS, BARK, LOUDLY), conllu(DOGS, f"bark {bark}", LOUDLY) * 5
    cli(f"train -o new --tag-column {columns}", partly + whole)
    cli(f"train -o adapted --initial new --tag-column {columns}", partly)
    for model in "new", "adapted":
        assert scores(cli, model, whole)["accuracy"] == scores(cli, model, partly)["accuracy"] == 1


def test_python_agrees_with_the_commands(cli):
    Path("t.conllu").write_text(conllu(DOGS, "bark _ _ _ _") * 5 + conllu(DOGS, BARK))
    text = list(read_tagged("t.conllu", tag_column=COLUMNS))
    assert text[0][1] == ("bark", None)
    text[1][1], text[2][1] = ("bark", (None,) * 4), ("bark", ("VERB", None, None, None))
    tagger = MEMMTagger.train(text, columns=COLUMNS)
    assert len(tagger.classifier().labels()) == 2
    result = evaluate(text, [text[-1]] * 6, tagger.knows, COLUMNS)
    assert (tagger.accuracy(text), result.accuracy, result.n_tokens) == (1, 1, 8)


def test_one_corrected_column_adapts_a_model_of_several(cli):
    noun = "bark bark NOUN NN Number=Sing"
    cli(f"train -o old {ALL}", conllu(DOGS, BARK) * 2 + conllu(LOUDLY, noun))
    cli("train -o new --initial old", conllu("dogs _ _ _ _", "bark _ NOUN _ _") * 20)
    assert cli("tag new", conllu(DOGS, BARK)) == conllu(DOGS, noun)


def test_what_no_word_has_stays_blank(cli):
    text = conllu("dogs _ NOUN NNS _", "bark _ VERB VBP _", ". _ PUNCT _ _")
    cli(f"train -o m {ALL}", text * 3)
    assert cli("tag m", conllu("dogs _ _ _ _", "bark _ _ _ _", ". _ _ _ _")) == text


SHAPES = {  # a header, each token, and what ends a sentence
    "slashes": ("", "{word}/{tag} ", "\n"),
    "underscores": ("", "{word}_{tag} ", "\n"),
    "conll": ("", "{word}\t{tag}\n", "\n"),
    "csv": ("word,tag\n", "{word},{tag}\n", "\n"),
    "conllu": ("", "{n}\t{word}\t_\t{upos}\t_\t_\t_\t_\t_\t{misc}\n", "\n"),
}


@pytest.mark.parametrize("blanks_the_rest", [True, False])
@pytest.mark.parametrize("tags", [("PROPN", "VERB", "NOUN"), ("B-PER", "O", "B-LOC")])
@pytest.mark.parametrize("shape", SHAPES)
def test_correcting_the_least_confident_tags(cli, shape, tags, blanks_the_rest):
    (header, token, end), (name, verb, noun) = SHAPES[shape], tags
    right = {"Ann": name, "Bob": name, "saw": verb, "left": verb, "home": noun, "Zug": noun}

    def written(sentences, tag_of=right.get):
        text = header
        for sentence in sentences:
            for n, word in enumerate(sentence.split(), 1):
                tag = tag_of(word)
                upos, misc = ("_", f"NER={tag}") if verb == "O" else (tag, "_")
                text += token.format(n=n, word=word, tag=tag, upos=upos, misc=misc)
            text += end
        return text

    option = "--tag-column NER" if (shape, verb) == ("conllu", "O") else ""
    cli(f"train -o old {option}", written(["Ann saw Bob", "Bob left Ann", "home"] * 3))
    new = ["Ann saw Zug", "Bob left Zug"] * 8
    assert scores(cli, "old", written(new))["accuracy"] < 1
    is_table = shape in ("conll", "csv")
    if is_table:  # a table gains columns, so it starts with none
        raw = re.sub(r"[\t,].*", "", written(new))
        lines = cli(f"tag old --confidence --format {shape}", raw)
    else:
        lines = cli("tag old --confidence", written(new, lambda word: verb))
    pieces = re.split(r"([ \n])", lines)
    sure = {n: float(m[0]) for n, x in enumerate(pieces) if (m := re.search(r"\d\.\d{4}", x))}
    least = sorted(sure, key=sure.get)[:16]
    for n in sure:
        if n in least or blanks_the_rest:
            tag = right[re.search("|".join(right), pieces[n])[0]] if n in least else "_"
            pieces[n] = re.sub("|".join(tags), tag, pieces[n], count=1)
    corrected = "".join(pieces)
    cli("train -o new --initial old", corrected)
    assert scores(cli, "new", written(new))["accuracy"] == 1
    result = scores(cli, "new", corrected)
    assert (result["accuracy"], result["n_tokens"]) == (1, 16 if blanks_the_rest else 48)


def test_a_blank_does_not_end_a_chunk(cli):
    whole = "Ann/B-PER Lee/I-PER left/O\n"
    partly = "Ann/B-PER Lee/_ left/O\nAnn/_ Lee/I-PER left/O\n" * 10
    cli("train -o m", partly + whole)
    assert MEMMChunker.load("m").scheme.name == "IOB2"
    assert cli("tag m", "Ann Lee left") == whole
    result = scores(cli, "m", partly + whole)
    assert result["accuracy"] == result["entities"]["f1"] == 1
    assert result["entity_types"]["PER"]["n_gold"] == 1


def test_a_blank_is_not_taken_for_outside(cli):
    assert "write O" in cli("train -o m", "Ann/B-PER Lee/I-PER left/_\n" * 3, fails=True)


def test_an_absent_attribute_is_unlabelled_where_outside_is_written(tmp_path):
    path = tmp_path / "t.conllu"
    path.write_text(conllu(DOGS, BARK).replace("_\n", "NER=O\n", 1))
    assert list(read_tagged(path, tag_column="NER")) == [[("dogs", "O"), ("bark", None)]]


def test_the_n_best_are_read_back_as_sentences(cli):
    cli("train -o m", "dogs/N bark/V\n" * 5)
    ranked = cli("tag m --nbest 2 --confidence", "dogs bark")
    assert cli("tag m", ranked) == "dogs/N bark/V\n" * 2
    assert scores(cli, "m", ranked)["n_tokens"] == 4


def test_tagging_again_drops_old_confidences_and_ranks(cli):
    text = "# sent_id = a\n# parallel_id = pud/a\n" + conllu(DOGS, BARK).replace("_\n", "A=b\n", 1)
    cli("train -o m", text)
    assert cli("tag m", cli("tag m --confidence --nbest 1", text)) == text
    two = cli("tag m --nbest 2", text)
    assert (two.count("# sent_id"), two.count("# parallel_id")) == (2, 1)


@pytest.mark.parametrize("columns", ["upos,feats,lemma", "lemma,upos", "upos,lemma,xpos", "lemma"])
def test_slashes_in_words_and_lemmas_are_read_back(cli, columns):
    words = ["/ / SYM SYM _", "and/or and/or CCONJ CC _", "// // SYM NFP _", DOGS]
    words += ["0.5000 0.5000 NUM CD _"]
    if columns != "lemma":
        words += ["w/ with ADP IN _"]
    if not columns.startswith("lemma"):  # or wo/w/o would have two readings
        words += ["wo w/o ADP IN _"]
    cli(f"train -o m --tag-column {columns}", conllu(*words) * 3)
    forms = [word.split()[0] for word in words]
    for tokens in [" ".join(forms), *forms]:
        for option in ["", "--confidence"][: 1 + (columns != "lemma")]:
            result = scores(cli, "m", cli(f"tag m --format tokens {option}", tokens))
            assert (result["accuracy"], result["n_unknown"]) == (1, 0)


def test_importing_changes_nothing_for_others(python):
    script = """
import csv, gc, logging, os, random, signal, sys, warnings
import click, nltk, numba, numpy, scipy.sparse

def state():
    return (
        csv.field_size_limit(), csv.list_dialects(), gc.isenabled(), gc.get_threshold(),
        dict(os.environ), random.getstate(), signal.getsignal(signal.SIGINT), list(sys.path),
        sys.getrecursionlimit(), list(warnings.filters), list(logging.root.handlers),
        numpy.geterr(),
    )

before = state()
import nltk_memm.cli, nltk_memm.corpus
open("long.csv", "w").write('word,tag\\n"' + "a," * 100_000 + '",X\\nb,Y\\n')
assert len(next(nltk_memm.corpus.read_tagged("long.csv", "csv"))[0][0]) == 200_000
assert state() == before
"""
    result = python("-c", script)
    assert result.returncode == 0, result.stderr.decode()
