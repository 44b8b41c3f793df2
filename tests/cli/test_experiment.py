import json
import os
import sys

import pytest
from click.testing import CliRunner

from nltk_memm import experiments
from nltk_memm.cli import main
from nltk_memm.experiments import Folds, RandomSplits


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, ["experiment", *line.split()])


@pytest.mark.corpus("senseval", "names", "treebank")
@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("bow --words interest --sizes 0,50 --by chi-square --splits 2 -j 1", "| 50 "),
        ("collocations --words interest --windows 3 --tags --folds 2 -j 1", "| 3 "),
        ("combined --words interest --sizes 10 --windows 0,1 --splits 1 -j 1", "| 10 "),
        ("rich --words interest --models maxent --splits 1 -j 1", "| interest "),
        ("names --examples 30,60 --splits 2 --test-size 50 -j 1", "| 60 "),
        ("taggers --sentences 25 --splits 1 --test-size 3 -j 1", "| unknown "),
        ("optimizers --examples 20 --steps 1,3", "| 3 "),
    ],
)
def test_each_experiment_prints_saves_and_plots(run, tmp_path, line, row):
    result = run(f"{line} --output out.md --plot out.png")
    assert (result.exit_code, result.stderr) == (0, "")
    assert row in result.stdout
    assert (tmp_path / "out.md").read_text("utf-8") == result.stdout
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.corpus("senseval")
def test_the_command_gives_what_python_does(run):
    line = "bow --words interest --sizes 20 --splits 2 --test-size 99 --seed 7 -j 1 --format"
    results = experiments.bow("interest", sizes=20, splits=RandomSplits(2, 99, 7))
    assert json.loads(run(f"{line} json").stdout)["results"] == results.records()
    assert run(f"{line} csv").stdout.splitlines() == results.text("csv").splitlines()


@pytest.mark.parametrize(("name", "splits"), [("bow", RandomSplits()), ("rich", Folds())])
def test_defaults(run, monkeypatch, name, splits):
    def echo(**given):
        return experiments.Results(repr(given), ("word", "model"), [])

    monkeypatch.setattr(experiments, name, echo)
    assert run(name).stdout == f"{ {'jobs': -1, 'splits': splits} }\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bow --words bass", "unknown word 'bass'"),
        ("bow --sizes 10,ten", "'ten' is not a valid integer"),
        ("bow --folds 5 --splits 3", "--folds goes with neither"),
        ("bow --folds 1", "folds must be from 2"),
        ("bow --output out.xlsx", "must end in one of"),
        ("bow --plot nowhere/out.png", "there is no folder nowhere"),
        ("bow --plot out.png", "pip install matplotlib"),
    ],
)
def test_mistakes_are_refused_before_any_work(run, monkeypatch, line, message):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "nltk_memm.experiments.plots", raising=False)
    monkeypatch.delattr(experiments, "plots", raising=False)
    result = run(line)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not result.stdout


SENSES = "Bedeutung;Satz;Quelle\n" + "Ufer;am *Bank* ;a\nGeld;zur *Bank* ;b\n" * 20
OWN = "--data bank.csv --text-column Satz --label-column 1 --models majority,maxent -j 1"


def test_own_data_with_details(run, tmp_path):
    (tmp_path / "bank.csv").write_text(SENSES, "utf-16")
    result = run(f"collocations {OWN} --encoding utf-16 --windows 0,1 --details")
    assert "Majority baseline: bank 0." in result.stdout
    assert "- maxent beats majority" in result.stdout
    assert "| right \\ given | Geld | Ufer |" in result.stdout
    assert "would replace the input" in run(f"bow {OWN} -o bank.csv").stderr


def test_own_tagged_text(run, tmp_path):
    (tmp_path / "text.pos").write_text("a/X b/Y\nb/Y c/Z\n" * 5)
    result = run("taggers --data text.pos --sentences 8 --splits 1 -j 1")
    assert result.stdout.startswith("Tagging 8 sentences")


def test_data_from_standard_input_may_go_to_an_existing_output(cli, tmp_path):
    (tmp_path / "out.md").write_text("old")
    command = "experiment taggers --data - --splits 1 -j 1 -o out.md"
    assert cli(command, "a/X b/Y\nb/Y c/Z\n" * 5) == (tmp_path / "out.md").read_text("utf-8")


def test_output_is_utf8_whatever_the_locale(python, tmp_path):
    (tmp_path / "bank.csv").write_text(SENSES)
    command = f"-m nltk_memm experiment bow {OWN} --models majority -o out.md"
    result = python(*command.split(), env=os.environ | {"PYTHONIOENCODING": "cp874"})
    assert "±" in result.stdout.decode()
    assert (tmp_path / "out.md").read_bytes() == result.stdout
