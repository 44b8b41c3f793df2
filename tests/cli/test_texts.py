import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from nltk_memm import TextClassifier
from nltk_memm.cli import main
from nltk_memm.corpus import read_tagged
from nltk_memm.corpus.text_columns import Wanted
from nltk_memm.corpus.texts import LabelledTexts
from nltk_memm.storage import Source

ROWS = [
    ("A warm, funny film.", "good"),
    ('So "warm"\nand wonderful', "good"),
    ("It drags; then it stops.", "bad"),
    ("Dull, and it drags", "bad"),
] * 3


def table(header, rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *rows] if header else rows)
    return text.getvalue()


def write(name, text):
    Path(name).write_bytes(text.encode())


@pytest.fixture
def model(cli):
    write("train.csv", table(["text", "label"], ROWS))
    cli("train -o m train.csv")


NUMBERED = [(number, label, text) for number, (text, label) in enumerate(ROWS)]
FILES = {
    "plain.csv": table(["text", "label"], ROWS),
    "no-header.tsv": table(None, [row[::-1] for row in ROWS], "\t"),
    "empty-column.csv": table(None, [(*row, "") for row in ROWS]),
    "own-names.csv": table(["Beschwerde", "Abteilung"], ROWS, ";"),
    "numbered.csv": table(["v1", "v2"], ROWS),
    "doccano.jsonl": "\n".join(
        json.dumps({"text": x, "label": [y] if y else [], "Comments": []})
        for x, y in [*ROWS, ("Later on", None)]
    ),
    "prodigy.jsonl": "\n".join(
        json.dumps({"text": x, "_input_hash": 7, "accept": [y], "answer": answer})
        for x, y in ROWS
        for answer in ("accept", "reject", "ignore")
    ),
    "pandas.csv": table(["", "Sentiment", "Review"], NUMBERED),
    "export.csv": "\ufeffReviews,\r\n,\r\n" + table(["text", "label"], [*ROWS, ("Later on", "")]),
    "lines.jsonl": "\n".join(json.dumps({"id": n, "label": y, "text": x}) for n, y, x in NUMBERED),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them_give_the_model_of_their_pairs(cli, name):
    write(name, FILES[name])
    cli(f"train -o m {name}")
    cli("train -o piped", input=FILES[name])
    wanted = TextClassifier.train(ROWS).top_features(None)
    assert [TextClassifier.load(x).top_features(None) for x in ("m", "piped")] == [wanted] * 2


def test_a_label_that_is_a_usual_name_makes_no_header(cli):
    rows = [("Why so", "question"), ("It is so", "answer")] * 3
    write("a.csv", table(None, rows))
    cli("train -o m a.csv")
    assert json.loads(cli("evaluate m a.csv --json"))["n_examples"] == 6


def test_labels_that_look_alike_are_joined_or_pointed_out(tmp_path):
    write(tmp_path / "a.csv", "text,label\na b,né\nb c,ne\u0301\nc d,Né\n")
    result = CliRunner().invoke(main, ["train", "-o", str(tmp_path / "m"), str(tmp_path / "a.csv")])
    assert "separate labels: 'Né', 'né'\n" in result.stderr
    assert "2 labels" in result.stderr


def test_doubtful_columns_are_asked_for_and_then_remembered(cli):
    rows = [("the same old text", text, label, "x") for text, label in ROWS]
    write("a.csv", table(["text", "title", "mood", "shop"], rows))
    assert "give --label-column" in cli("train -o m a.csv", fails=True)
    cli("train -o m a.csv --text-column title --label-column 3")
    assert "Accuracy  100.00%" in cli("evaluate m a.csv")
    assert "none of the labels" in cli("evaluate m a.csv --label-column shop", fails=True)


@pytest.mark.usefixtures("model")
def test_classify_keeps_every_row_and_column_and_writes_no_formula(cli):
    rows = [["-1", "warm\rand\nfunny", "x"], ["2", "=dull()", ""], ["3", "", "y"]]
    write("new.csv", table(["id", "text", "predicted"], rows, ";"))
    cli("classify m new.csv --all-labels -o out.csv")
    with open("out.csv", newline="") as file:
        header, *found = csv.reader(file, delimiter=";")
    assert header[3:] == ["predicted 2", "probability 2", "P(bad) 2", "P(good) 2"]
    rows[1][1] = "'=dull()"
    assert [row[:3] for row in found] == rows
    wanted = TextClassifier.load("m").prob_classify(rows[0][1]).prob("good")
    assert found[0][3:5] == ["good", str(round(wanted, 4))]


@pytest.mark.usefixtures("model")
def test_classify_other_forms(cli):
    lines = cli("classify m", input="warm, so warm\n\ndull, so dull\n").splitlines()
    assert [line.split("\t")[0] for line in lines] == ["warm, so warm", "", "dull, so dull"]
    row = json.loads(cli("classify m", input='{"text": "dull é", "n": [1]}'))
    assert row == {
        "text": "dull é",
        "n": [1],
        "predicted": "bad",
        "probability": row["probability"],
    }
    write("one.csv", 'text\n"warm,\nso warm"\ndull, dull\n')
    found = [row[:2] for row in csv.reader(io.StringIO(cli("classify m one.csv")))]
    assert found == [["text", "predicted"], ["warm,\nso warm", "good"], ["dull, dull", "bad"]]
    assert cli("classify m", input="") == ""


@pytest.mark.usefixtures("model")
def test_evaluate_and_inspect(cli):
    write(
        "test.csv", table(["text", "label"], [("warm", "good"), ("dull", "bad"), ("warm", "bad")])
    )
    result = json.loads(cli("evaluate m test.csv --json"))
    assert (result["accuracy"], result["macro_f1"]) == pytest.approx((2 / 3, 2 / 3))
    assert result["confusions"] == [{"gold": "bad", "given": "good", "times": 1}]
    assert "good     50.00%  100.00%" in cli("evaluate m test.csv")
    assert cli("inspect m --label good --top 1").split()[-1] == "warm"


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("train -o n", '{"text": "a", "label": 1}\n{"text": ', "line 2: expected a JSON object"),
        ("train -o n", '{"text": "a", "label": [1, 2]}', "line 1: expected one label"),
        ("train -o n", '{"text": "a", "label": 1}\n{"label": 2}', "line 2: expected a string"),
        ("train -o n --text-column body", FILES["plain.csv"], "no column body"),
        ("train -o n", FILES["plain.csv"] + "one, two, three\n", "line 17"),
        ("train -o n", table(["text", "n"], [("a b", n) for n in range(30)]), "no two of the 30"),
        (
            "train -o n --text-column Subject",
            "subject line,team\na b,x\n",
            "'subject line'",
        ),
        ("train -o n", '{"text": "a", "label": "x"}\n' * 3, "needs two labels"),
        ("train -o n", "__label__a __label__b so warm\n", "line 1: it has several labels"),
        ("train -o n", "fly to oslo\tO O B-city\nto lima\tO B-city\n", "sentence's tags"),
        ("train -o n --format texts", "so it is\ta b c\nit is\tb c\n", "a tag for each word"),
        (
            "train -o n",
            "tokens,labels\n\"['a', 'b']\",\"['O', 'O']\"\n",
            "a list in",
        ),
        ("train -o n", "text,class_id,user\na b,0,al\nc d,1,bo\n", "give --label-column"),
        ("train -o n", json.dumps([{"text": "a", "label": 1}], indent=1), "jq -c"),
        ("classify m", json.dumps([{"text": "a"}]), "jq -c"),
        ("evaluate m", "text\nwarm\n", "no column of labels"),
        ("classify m train.csv -o train.csv", None, "would replace the input"),
    ],
)
def test_mistakes_are_named(cli, command, text, message):
    assert message in cli(command, input=text, fails=True)
    assert not Path("n").exists()


def pairs_in(name, **wanted):
    return list(LabelledTexts([Source(name)], Wanted(**wanted)))


@pytest.mark.usefixtures("cli")
def test_a_first_row_that_may_be_a_header_is_pointed_out():
    for header, is_said in [(["satz", "klasse"], True), (None, False)]:
        write("a.csv", table(header, ROWS))
        said = CliRunner().invoke(main, ["train", "-o", "m", "a.csv"]).stderr
        assert ("if that row is a header" in said) == is_said
    assert pairs_in("a.csv") == ROWS


@pytest.mark.usefixtures("cli")
def test_lower_case_names_above_capitalised_words_are_a_header():
    rows = [("Rossi", "Italian"), ("Sato", "Japanese"), ("Russo", "Italian")]
    write("a.csv", table(["surname", "origin"], rows))
    assert pairs_in("a.csv") == rows


MAILS = [("\n".join(f"Line {i}, of mail; {n}" for i in range(5)), "ab"[n % 2]) for n in range(6)]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("header", [None, ["text", "label"], ["0", "1"], ["Mail", "Folder"]])
def test_texts_of_many_lines(cli, delimiter, header):
    write("mails", table(header, MAILS, delimiter))
    assert pairs_in("mails") == MAILS
    cli("train -o m mails")
    assert set(TextClassifier.load("m").labels()) == {"a", "b"}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text('ab ,;\t"\n\r|#', max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_csv_writes_is_read_row_for_row_or_refused(tmp_path_factory, texts, mark, quoting):
    rows, path = [(text, "x") for text in texts], tmp_path_factory.getbasetemp() / "written"
    with open(path, "w", newline="") as file:
        csv.writer(file, delimiter=mark, quoting=quoting).writerows([("text", "label"), *rows])
    try:
        found = pairs_in(path)
    except ValueError as error:
        found = str(error)
    assert found == rows or (mark == "\t" and "also rows by themselves" in found)


@pytest.mark.usefixtures("cli")
@pytest.mark.parametrize(
    "first", [("text", "sms"), ("Hi", "greeting"), ("Why so", "question"), ("Hi", "Good")]
)
@pytest.mark.parametrize("header", [None, ["text", "label"]])
def test_a_row_that_looks_like_a_header_is_a_text(first, header):
    rows = [first, *ROWS] if header or first[0] != "text" else [*ROWS, first]
    write("a.csv", table(header, rows))
    assert pairs_in("a.csv") == rows
    assert not header or pairs_in("a.csv", text_column=["text"]) == rows


@pytest.mark.usefixtures("model")
def test_a_line_break_beside_an_empty_column(cli):
    write("a.tsv", 'id\ttext\tlabel\n1\twarm\t\n2\t"dull\ndrags"\t\n3\tfunny\t\n')
    _, *rows = csv.reader(io.StringIO(cli("classify m a.tsv")), delimiter="\t")
    assert [row[1] for row in rows] == ["warm", "dull\ndrags", "funny"]


@pytest.mark.parametrize("labels", [("+", "-"), ("=good", "-ve"), ("+1", "-1")])
def test_numbers_stay_and_the_output_reads_back(cli, labels):
    names = dict(zip(["good", "bad"], labels))
    write("a.csv", table(["text", "label"], [(text, names[label]) for text, label in ROWS]))
    cli("train -o m a.csv")
    cells = ["-1.5e-05", "-.5", "-1,5", "-1+2"]
    write("b.csv", table(["text", "n"], [(text, x) for (text, _), x in zip(ROWS, cells)]))
    cli("classify m b.csv -o out.csv")
    _, *rows = csv.reader(io.StringIO(Path("out.csv").read_text()))
    assert [row[1] for row in rows] == [*cells[:3], "'-1+2"]
    assert json.loads(cli("evaluate m out.csv --label-column predicted --json"))["accuracy"] == 1
    assert cli("classify m", input='{"text": "a", "n": 1e999}').startswith(
        '{"text": "a", "n": 1e999, "predicted": '
    )


@pytest.mark.parametrize("form", ["fasttext", "spaced", "folder"])
def test_forms_with_no_columns(cli, form):
    if form == "folder":
        for number, (text, label) in enumerate([*ROWS, ("Read me", ""), ("x", ".git")]):
            Path("data", label).mkdir(parents=True, exist_ok=True)
            write(f"data/{label}/{number}.txt", text)
    else:
        prefix = "__label__" if form == "fasttext" else ""
        write("data", "".join(f"{prefix}{y} {' '.join(x.split())}\n" for x, y in ROWS))
    if form == "spaced":
        assert "--format texts" in cli("train -o m data", fails=True)
    cli("train -o m data" + " --format texts" * (form == "spaced"))
    found, wanted = TextClassifier.load("m"), TextClassifier.train(ROWS)
    assert (found.n_terms, set(found.labels())) == (wanted.n_terms, {"good", "bad"})
    result = json.loads(cli("evaluate m data --json"))
    assert (result["n_examples"], result["accuracy"]) == (len(ROWS), 1)
    assert len(cli("classify m data").splitlines()) == len(ROWS) + 2 * (form == "folder")


@pytest.mark.parametrize(
    ("header", "options"), [(["class", "title", "body"], "title body"), (None, "2 3")]
)
def test_several_text_columns_are_read_and_remembered(cli, header, options):
    rows = [("a", "up", "same"), ("b", "down", "same"), ("c", "same", "in"), ("d", "same", "out")]
    write("a.csv", table(header, rows * 2))
    chosen = [f"--text-column={name}" for name in options.split()]
    said = CliRunner().invoke(main, ["train", "-o", "m", "a.csv", "a.csv", *chosen]).stderr
    assert said.count("column title and column body" if header else "2 of 3 and column 3") == 2
    assert json.loads(cli("evaluate m a.csv --json"))["accuracy"] == 1
    assert [line.split(",")[3] for line in cli("classify m a.csv").splitlines()[-4:]] == [*"abcd"]
    write("b.csv", "title,shop\nup,x\n")
    assert "give --text-column" in cli("classify m b.csv", fails=True)


@pytest.mark.usefixtures("model")
def test_a_delimiter_may_be_given(cli):
    write("a.tsv", table(["text", "label"], ROWS, ";"))
    assert "give --delimiter" in cli("classify m a.tsv", fails=True)
    assert cli("classify m a.tsv --delimiter ;").startswith("text;label;predicted;")


def test_a_few_rows_of_one_word_are_not_taken_for_a_sentence(tmp_path):
    (table := tmp_path / "names.csv").write_text("surname,origin\nRossi,it\nSmith,en\nConti,it\n")
    with pytest.raises(ValueError, match="each row may be a text or a token"):
        list(read_tagged(table))
