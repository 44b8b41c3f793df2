"""People's files through the commands: what is read, what is written, and what is kept safe."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from nltk_memm import MEMMChunker, MEMMTagger, TextClassifier
from nltk_memm.cli import main

FILES = Path(__file__).parents[1] / "corpus" / "files"
NAMES = "Pat/B-PER left/O Oslo/B-LOC\nLee/B-PER ran/O\n"
TREEBANK = """\
# newdoc id = d
# sent_id = s1
1\tDogs\tdog\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\t_
2\tbarked\tbark\tVERB\tVBD\t_\t0\troot\t_\tSpaceAfter=No

"""
BLANK = TREEBANK.replace("dog\tNOUN\tNNS\tNumber=Plur", "_\t_\t_\t_").replace(
    "bark\tVERB\tVBD", "_\t_\t_"
)


@pytest.fixture(autouse=True)
def files(cli):
    shutil.copytree(FILES, ".", dirs_exist_ok=True)
    Path("gold.conllu").write_text(TREEBANK * 5)


def scores(cli, arguments, input=None):
    return json.loads(cli(f"evaluate {arguments} --json", input))


@pytest.mark.parametrize("name", ["numbered.iob2", "sentence-marks.csv", "named-columns.conllup"])
def test_a_shape_gives_the_clean_files_model_also_from_standard_input(cli, name):
    cli("train -o clean", NAMES)
    cli("train -o m", Path(name).read_bytes())
    clean, chunker = (MEMMChunker.load(path).tagger.classifier() for path in ("clean", "m"))
    assert list(chunker.weights()) == list(clean.weights())
    assert cli(f"tag m {name}") == cli("tag m", Path(name).read_bytes())
    assert scores(cli, f"clean {name}")["n_tokens"] == 5


def test_train_says_what_it_read():
    result = CliRunner().invoke(main, ["train", "sentence-marks.csv", "-o", "m"])
    assert result.stderr.splitlines()[:2] == [
        "Read sentence-marks.csv as csv, with words in column 2 (Word), tags in 4 (Tag), "
        "sentences marked in 1 (Sentence #).",
        "2 sentences, 5 tokens, 3 tags. The first token is 'Pat', tagged 'B-PER'.",
    ]


def test_a_table_gains_named_columns(cli):
    cli("train -o m", NAMES * 5)
    header, first, *_ = cli("tag m sentence-marks.csv --confidence --nbest 2").splitlines()
    assert header == "Sentence #,Word,POS,Tag,predicted_tag,confidence,rank,logprob"
    assert first.startswith("Sentence: 1,Pat,NNP,B-PER,B-PER,0.")
    assert cli("tag m header.tsv --sentences 1:") == (
        "text\tlabel\ttag\nLee\tB-PER\tB-PER\nran\tO\tO\n\n"
    )


def test_a_stray_tag_is_refused_unless_it_is_meant(cli):
    message = cli("train -o m stray-tag.conll", fails=True)
    assert "stray-tag.conll, line 2: the tag '0' is not IOB" in message
    assert "line 3: the tag 'B-per'" in cli("train -o m", NAMES + "Al/B-per", fails=True)
    cli("train -o m stray-tag.conll --plain-tags")
    assert "the tag '0' does not say" in scores(cli, "m stray-tag.conll")["why_no_entities"]
    assert "no entity scores: the tag '0'" in cli("evaluate m stray-tag.conll")


@pytest.mark.parametrize(
    "tags",
    [
        "B-X M-X E-X O S-Y",
        "b-x i-x i-x o b-y",
        "B_X I_X L_X O U_Y",
        "X-B X-I X-I O Y-B",
        "I-X I-X B-X O I-Y",
        "B M E S S",
    ],
)
def test_a_scheme_is_written_as_it_came(cli, tags):
    text = " ".join(map("/".join, zip("vwxyz", tags.split()))) + "\n"
    cli("train -o m", text * 5)
    assert MEMMChunker.load("m").labels()
    assert cli("tag m", "v w x y z") == text
    assert scores(cli, "m", text)["entities"]["f1"] == 1


def test_scores_by_type_whatever_the_golds_scheme(cli):
    cli("train -o m", NAMES * 5)
    result = scores(cli, "m", "Pat/S-PER left/O Oslo/S-PER\n")
    assert result["entity_types"] == {
        "LOC": {"precision": 0, "recall": 0, "f1": 0, "n_gold": 0},
        "PER": {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3), "n_gold": 2},
    }
    assert "PER 100.00% 100.00% 100.00% 2" in " ".join(cli("evaluate m", NAMES).split())


def test_json_lines_locate_tokens_and_entities(cli):
    cli("train -o m", NAMES * 5)
    text = "Lee ran.\r\n\r\n  “Pat”\r\nleft Oslo"
    records = list(map(json.loads, cli("tag m --json", text.encode()).splitlines()))
    assert [token for record in records for token in record["tokens"]] == [
        "Lee", "ran", ".", "“", "Pat", "”", "left", "Oslo",
    ]  # fmt: skip
    for record in records:
        assert [text[start:end] for start, end in record["offsets"]] == record["tokens"]
        assert all(text[slice(*e["offsets"])] == e["text"] for e in record["entities"])
    (record,) = map(json.loads, cli("tag m --json --sentences :1 header.tsv").splitlines())
    found = [(e["start"], e["end"], e["type"], e["confidence"]) for e in record["entities"]]
    chunks = MEMMChunker.load("m").spans(record["tokens"])
    assert found == [(*chunk[:3], round(chunk.confidence, 4)) for chunk in chunks] != []


@pytest.mark.parametrize("columns", ["feats", "lemma", "5", "upos,xpos,feats,lemma"])
def test_a_model_fills_its_own_columns_alone(cli, columns):
    cli(f"train -o m gold.conllu --tag-column {columns}")
    fields = {"lemma": 2, "upos": 3, "xpos": 4, "5": 4, "feats": 5}
    filled = {fields[name] for name in columns.split(",")}
    for gold, blank, line in zip(*map(str.splitlines, [TREEBANK, BLANK, cli("tag m", BLANK)])):
        pairs = enumerate(zip(gold.split("\t"), blank.split("\t")))
        assert line.split("\t") == [right if n in filled else old for n, (right, old) in pairs]
    result = scores(cli, "m gold.conllu")
    assert result["accuracy"] == 1
    assert result["columns"] == (dict.fromkeys(columns.split(","), 1) if len(filled) > 1 else {})


def test_own_tags_stay_in_the_column_that_they_came_from(cli):
    Path("more.conllu").write_text(Path("own-tags.conllu").read_text() * 5)
    cli("train -o m more.conllu")
    assert cli("tag m own-tags.conllu") == Path("own-tags.conllu").read_text()
    assert scores(cli, "m own-tags.conllu")["accuracy"] == 1


def test_columns_that_were_chosen_are_remembered(cli):
    text = "x A Pat N\nx B ran V\n\n" * 5
    cli("train -o m --word-column 3 --tag-column 2", text)
    assert scores(cli, "m", text)["known"] == 1
    assert cli("tag m --format conll", text).startswith("x A Pat N A\nx B ran V B\n")


def test_entities_go_in_misc_and_are_read_from_there(cli):
    cli("train -o m", "Dogs/B-X barked/O\n" * 5)
    written = cli("tag m", TREEBANK)
    assert written == TREEBANK.replace("_\t_\n", "_\tNER=B-X\n").replace("=No", "=No|NER=O")
    assert cli("tag m", written) == written
    assert scores(cli, "m", written)["entities"]["f1"] == 1
    others = written.replace("NER=", "name=")
    assert scores(cli, "m", others)["entities"]["f1"] == 1
    assert "\tname=B-X|NER=B-X\n" in cli("tag m", others)


def test_a_model_with_no_column_asks(cli):
    cli("train -o penn", "Dogs/NNS barked/VBD\n" * 5)
    assert cli("tag penn", TREEBANK) == TREEBANK
    assert cli("tag penn", BLANK, fails=True).endswith("XPOS; give --tag-column")
    assert "\tDogs\t_\t_\tNNS\t" in cli("tag penn --tag-column xpos", BLANK)


def test_the_n_best_have_distinct_ids(cli):
    cli("train -o m gold.conllu")
    comments = [x for x in cli("tag m --nbest 2", TREEBANK).splitlines() if "id =" in x]
    assert comments == ["# newdoc id = d", "# sent_id = s1", "# sent_id = s1-rank2"]


def test_a_partly_annotated_column(cli):
    cli("train -o m --tag-column upos,xpos", TREEBANK * 3 + BLANK * 9)
    assert sorted(MEMMTagger.load("m").classifier().labels()) == [("NOUN", "NNS"), ("VERB", "VBD")]
    assert scores(cli, "m", TREEBANK + BLANK)["n_tokens"] == 2


def test_lexicons_and_an_initial_model(cli):
    Path("towns").write_text("Oslo\nrome\nbern\nriga\n")
    text = "in/O rome/B-LOC\nin/O time/O\nin/O bern/B-LOC\nin/O vain/O\n" * 5
    cli("train -o m --lexicon towns", text)
    assert cli("tag m --format tokens", "in riga\nin fact") == "in/O riga/B-LOC\nin/O fact/O\n"
    cli("train -o m --initial m", "in/O may/B-DATE\n" * 20)
    assert cli("tag m --format tokens", "in may\nin rome") == "in/O may/B-DATE\nin/O rome/B-LOC\n"


def test_unlabelled_text_gives_word_classes(cli, tagged_sents):
    Path("raw").write_text("".join(" ".join(w for w, _ in s) + "\n\n" for s in tagged_sents) * 20)
    cli("train -o m gold.conllu --unlabelled raw")
    assert any("lexicon" in name for name in MEMMTagger.load("m").feature_detector(["dog"], 0, []))


def test_compressed_output(cli):
    cli("train -o m gold.conllu")
    cli("tag m gold.conllu -o out.conllu.gz")
    assert gzip.decompress(Path("out.conllu.gz").read_bytes()).decode() == TREEBANK * 5


def test_outputs_that_would_lose_data_are_refused(cli):
    cli("train -o m gold.conllu")
    shutil.copy("m", "locked")
    os.chmod("locked", 0o444)
    Path("folder").mkdir(0o555)
    shutil.copy("m", "other")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    for command, message in {
        "train -o header.tsv id-header.tsv": "header.tsv is not a model, so it is kept",
        "train -o locked gold.conllu": "locked: it is read-only",
        "train -o folder/m gold.conllu": "folder/m: its folder is read-only",
        "tag m gold.conllu -o other": "other is a model, so it is kept",
    }.items():
        assert message in cli(command, fails=True)
    assert before == {path: path.read_bytes() for path in before}
    Path("empty").touch()
    cli("train -o empty gold.conllu")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_reported_by_the_users_path(cli):
    assert "/dev/full: No space left" in cli("train -o /dev/full gold.conllu", fails=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_shells_redirections(cli):
    cli("train -o m gold.conllu")
    Path("log").write_text("earlier\n")
    command = f"{sys.executable} -m nltk_memm tag m"
    script = f"{command} gold.conllu -o /dev/stdout >> log; {command} -o gold.conllu < gold.conllu"
    result = subprocess.run(script, shell=True, capture_output=True, text=True)
    assert Path("log").read_text() == "earlier\n" + TREEBANK * 5
    assert "would replace gold.conllu, which is standard input" in result.stderr


@pytest.mark.corpus("conll2002")
def test_a_corpus_with_no_universal_mapping(cli):
    message = cli("train -o m --corpus conll2002 --tagset universal", fails=True)
    assert "no mapping from the tags of conll2002 to the universal tagset" in message


def test_the_ready_made_model_by_name(cli):
    assert cli("tag english", "Book a table.") == "Book/VB a/DT table/NN ./.\n"
    assert "\tDogs\t_\t_\tNNS\t_\t" in cli("tag english", BLANK)
    assert cli("inspect english --top 0").split()[:2] == ["kind", "tagger"]


def test_documents_make_a_text_classifier(cli):
    cli("train -o m", Path("documents.tsv").read_bytes())
    assert sorted(TextClassifier.load("m").labels()) == ["bad", "good"]
    assert scores(cli, "m documents.tsv")["n_examples"] == 2
    assert cli("inspect m").split()[:3] == ["kind", "text", "classifier"]
    assert "--order does not apply" in cli("train -o m documents.tsv --order 1", fails=True)
    assert "labelled text in each row" in cli("tag english documents.tsv", fails=True)


def test_plain_text_has_no_traces(cli):
    cli("train -o m", "said/VBD 0/-NONE- so/RB\nhas/VBZ 2/CD so/RB\n" * 5)
    assert cli("tag m --format tokens", "said 0 so") == "said/VBD 0/-NONE- so/RB\n"
    assert "0/" in (written := cli("tag m --nbest 9 --confidence", "said 0 so"))
    assert "-NONE-" not in written + cli("tag m", "said 0 so")
