import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from nltk_memm import MEMMChunker
from nltk_memm.cli import main
from nltk_memm.corpus import read_tagged

TEXT, WORDS, TAGS = "Pat left Oslo", ["Pat", "left", "Oslo"], ["B-PER", "O", "B-LOC"]
LISTS = [[0, 3, "PER"], [9, 13, "LOC"]]
OBJECTS = [dict(zip(["start", "end", "label"], span)) for span in LISTS]
OFFSETS = [dict(zip(["start_offset", "end_offset", "label"], span), id=1) for span in LISTS]
TOKENS = [{"text": word, "start": TEXT.index(word), "end": 13, "id": 0} for word in WORDS]
SPANS = {"text": TEXT, "label": LISTS}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def records(text):
    return list(map(json.loads, text.splitlines()))


def scores(cli, text):
    return json.loads(cli("evaluate m --json", text))


@pytest.mark.parametrize(
    "record",
    [
        {"tokens": WORDS, "ner_tags": TAGS},
        {"id": "0", "tokens": WORDS, "pos_tags": [1, 2, 1], "chunks": ["O"] * 3, "ner": TAGS},
        {"words": WORDS, "labels": [" B-PER ", "O", "B-LOC"]},
        SPANS,
        {"text": TEXT, "entities": OFFSETS, "relations": [], "Comments": []},
        {"text": TEXT, "tokens": TOKENS, "spans": OBJECTS, "answer": "accept"},
    ],
)
def test_exports_are_learnt_scored_and_tagged(cli, record):
    Path("a.jsonl").write_text(lines(record) * 5)
    assert next(read_tagged("a.jsonl")) == list(zip(WORDS, TAGS))
    cli("train -o m a.jsonl")
    assert MEMMChunker.load("m").labels() == ["LOC", "PER"]
    (tagged,) = records(cli("tag m", lines(record)))
    assert tagged.items() > record.items()
    assert [entity["text"] for entity in tagged["predicted_entities"]] == ["Pat", "Oslo"]
    assert scores(cli, lines(tagged))["entities"]["f1"] == 1


@pytest.mark.parametrize("options", ["", "--confidence", "--nbest 1"])
@pytest.mark.parametrize(
    "text", [TEXT, lines({"text": TEXT}), lines({"text": TEXT, "tokens": WORDS})]
)
def test_what_is_written_can_be_read(cli, text, options):
    cli("train -o m", lines(SPANS) * 5)
    cli(f"tag m --json -o out.jsonl {options}", text)
    assert list(read_tagged("out.jsonl")) == [list(zip(WORDS, TAGS))]


def test_a_tagger_of_several_columns_is_read_back(cli):
    tags = [{"upos": upos, "xpos": upos[0]} for upos in ("PROPN", "VERB", "PROPN")]
    cli("train -o m", lines({"tokens": WORDS, "tags": tags}) * 5)
    tagged = cli("tag m", lines({"text": TEXT, "note": "\ud83d"}, {"text": ""}))
    assert [record["predicted_tags"] for record in records(tagged)] == [tags, []]
    assert scores(cli, tagged)["columns"] == {"upos": 1, "xpos": 1}


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_plain_text_is_cut_as_the_spans_were(cli, gap):
    text = f"Dr. No. Take aspirin/codeine in 北京 or New{gap}York"
    spans = [[13, 20, "DRUG"], [21, 28, "DRUG"], [32, 34, "LOC"], [38, 46, "LOC"]]
    cli("train -o m", lines({"text": text, "label": spans}) * 5)
    _, record = records(cli("tag m --json --format text", f"Hi\n\n{text}\n"))
    assert [[*(x - 4 for x in e["offsets"]), e["type"]] for e in record["entities"]] == spans
    assert cli("tag m --to conllu", lines({"text": "a\n\nb"})).count("# sent_id = 1-") == 2


def test_what_is_left_out_is_reported_and_scored(cli):
    odd = {"text": TEXT, "label": [*LISTS, [0, 2, "PER"], [4, 13, "ACT"]]}
    rejected = {"text": TEXT, "label": [[4, 8, "BAD"]], "answer": "reject"}
    text = lines(SPANS) * 9 + lines(odd, rejected)
    said = CliRunner().invoke(main, ["train", "-o", "m"], text).stderr
    result = scores(cli, text)
    for report in said, result["left_out"]:
        assert "1 rejected" in report
        assert "2 of 22 spans (1 cutting a token, such as 'Pa' in standard input, line 10" in report
    assert "BAD" not in MEMMChunker.load("m").labels()
    assert (result["entities"]["precision"], result["entities"]["recall"]) == (1, 20 / 22)


def test_spans_are_cross_validated_and_continued(cli):
    text = lines(*({"text": f"{TEXT} {n}", "label": LISTS} for n in range(10)))
    assert "entity F1" in cli("train -o m --folds 2", text)
    cli("train -o n --initial m", lines({"text": "in May", "label": [[3, 6, "DATE"]]}))
    assert MEMMChunker.load("n").labels() == ["LOC", "PER", "DATE"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([{"tokens": WORDS, "ner_tags": [1, 0, 5]}], "line 1: 'ner_tags' has numbers"),
        ([{"tokens": WORDS, "tags": TAGS}, {"tokens": WORDS, "tags": []}], "line 2: it has 3"),
        ([SPANS, {"text": "Lee", "label": [[0, 4, "PER"]]}], "line 2: the span"),
        ([{"tokens": WORDS, "tags": []}, {"tokens": WORDS, "tags": TAGS}], "line 1: it has 3"),
        ([{"text": TEXT, "label": [["0", "3", "PER"]]}], "not whole numbers"),
        ([SPANS, {"label": []}], "line 2: expected a string in 'text'"),
        ([{"text": TEXT, "spans": [OBJECTS[0] | {"text": "left"}]}], "must count characters"),
        ([{"tokens": WORDS, "tags": [1, 0, 5], "langs": ["en"] * 3}], "give --tag-column"),
        ([[SPANS, SPANS]], "not JSON Lines. Write an object on each line"),
        ([SPANS | {"spans": OBJECTS}], "give --tag-column"),
    ],
)
def test_bad_records_are_refused(cli, bad, message):
    assert message in cli("train -o m", lines(*bad), fails=True)
