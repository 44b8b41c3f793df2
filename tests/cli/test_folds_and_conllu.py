import gzip
import random
from pathlib import Path

import pytest

from nltk_memm import MEMMChunker, MEMMTagger, TextClassifier
from nltk_memm.corpus import read_tagged


def means(report):
    header, *folds, mean, _ = (line.split("  ") for line in report.splitlines())
    names, shares = ([cell.strip() for cell in row if cell][1:] for row in (header, mean))
    return len(folds), {name: float(share[:-1]) for name, share in zip(names, shares, strict=True)}


def test_folds_of_entities_need_no_output(cli):
    text = "".join(f"to/O town{n}/B-LOC now/O\n" for n in range(12))
    n_folds, scores = means(cli("train --folds 3", text))
    assert (n_folds, scores["entity F1"], list(Path().iterdir())) == (3, 100, [])


def test_folds_keep_copies_together(cli):
    labels = random.Random(0).choices("ab", k=60)
    rows = "".join(f"the word{n},{label}\n" for n, label in enumerate(labels))
    Path("t.csv").write_text("text,label\n" + rows * 4)
    assert means(cli("train --folds 4 -o m t.csv"))[1]["accuracy"] < 75
    assert TextClassifier.load("m").classify("word7") == labels[7]


def test_balanced_class_weights(cli):
    rows = [("so it goes", "usual")] * 18 + [("oh dear", "usual")] * 3 + [("oh dear", "rare")] * 2
    Path("t.csv").write_text("text,label\n" + "".join(f"{x},{y}\n" for x, y in rows))
    for option, label in ("", "usual"), ("--class-weights balanced", "rare"):
        cli(f"train -o m t.csv {option}")
        assert TextClassifier.load("m").classify("oh dear") == label


def test_plain_text_becomes_conllu(cli):
    first, second, _ = cli("tag english --to conllu", 'He said\n"No." It isn’t.').split("\n\n")
    assert first.splitlines()[:2] == ["# sent_id = 1", '# text = He said "No."']
    assert second.splitlines() == [
        "# sent_id = 2",
        "# text = It isn’t.",
        "1\tIt\t_\t_\tPRP\t_\t_\t_\t_\t_",
        "2\tis\t_\t_\tVBZ\t_\t_\t_\t_\tSpaceAfter=No",
        "3\tn’t\t_\t_\tRB\t_\t_\t_\t_\tSpaceAfter=No",
        "4\t.\t_\t_\t.\t_\t_\t_\t_\t_",
    ]


@pytest.mark.parametrize(
    ("tags", "columns", "read_as"),
    [
        (["NOUN", "VERB"], None, "upos"),
        ([("NOUN", "dog"), ("VERB", "bark")], ["upos", "lemma"], ["upos", "lemma"]),
        (["B-PER", "O"], None, "NER"),
    ],
)
def test_an_output_named_conllu_reads_back(cli, tags, columns, read_as):
    text = [list(zip(["dogs", "bark"], tags))]
    train = MEMMChunker.train_tagged if "O" in tags else MEMMTagger.train
    train(text * 3, columns=columns).save("m")
    cli("tag m -o out.conllu.gz --confidence", "dogs bark")
    assert list(read_tagged("out.conllu.gz", tag_column=read_as)) == text
    assert "Confidence=" in gzip.decompress(Path("out.conllu.gz").read_bytes()).decode()
