import json
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from select import select

import pytest
from click.testing import CliRunner
from nltk import corpus

from nltk_memm import MaxentClassifier, MEMMChunker, MEMMTagger
from nltk_memm.cli import main
from nltk_memm.linear import fitting, optimize
from nltk_memm.tag.evaluation import evaluate

UPOS = {"DT": "DET", "JJ": "ADJ", "NN": "NOUN", "VB": "VERB", "IN": "ADP", ".": "PUNCT"}
NAMES = """\
-DOCSTART- -X- O

Ada NNP B-PER
Byron NNP I-PER
left VBD O
New NNP B-LOC
York NNP I-LOC

Rome NNP B-LOC
met VBD O
Ada NNP B-PER

"""


def slashed(sentences):
    return "".join(" ".join(map("/".join, sentence)) + "\n" for sentence in sentences)


def conllu(sentences, upos=True, xpos=True):
    lines = []
    for sentence in sentences:
        lines.append("# text = ?")
        for number, (word, tag) in enumerate(sentence, 1):
            tags = UPOS[tag[:2]] if upos else "_", tag if xpos else "_"
            lines.append("\t".join([str(number), word, "_", *tags, *"_____"]))
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture
def tagger(cli, tagged_sents):
    """The model in pos.memm, trained on train.txt."""
    Path("train.txt").write_text(slashed(tagged_sents) * 3)
    assert cli("train train.txt -o pos.memm") == ""
    return MEMMTagger.load("pos.memm")


def test_the_command_trains_the_model_that_python_does(cli, tagged_sents):
    cli(
        "train -o m --order 1 --algorithm cg --sigma 2 --l1 0.01 --max-iter 7",
        slashed(tagged_sents),
    )
    options = {"algorithm": "cg", "gaussian_prior_sigma": 2, "l1": 0.01, "max_iter": 7}
    expected, tagger = MEMMTagger.train(tagged_sents, order=1, **options), MEMMTagger.load("m")
    assert tagger.settings() == expected.settings()
    assert tagger.classifier().training == expected.classifier().training


def test_tagging_each_kind_of_text(cli, tagger):
    expected = "The/DT dog/NN barks/VBZ ./.\nDogs/NNS bark/VBP ./.\n"
    assert cli("tag pos.memm", "The dog\nbarks. Dogs bark.") == expected
    assert cli("tag pos.memm --format lines --beam 0", "The dog barks.\nDogs bark.") == expected
    assert cli("tag pos.memm --format tokens", "The dog barks .\nDogs bark .") == expected
    assert cli("tag pos.memm --format tagged", expected.replace("/NN", "/X")) == expected
    assert cli("tag pos.memm", "") == ""


def test_files_and_standard_input_are_read_in_turn(cli, tagger):
    Path("a.txt").write_bytes("The café".encode("utf-16"))
    Path("b.conll").write_bytes("A\ndog\n".encode("utf-16"))
    cli("tag pos.memm a.txt - b.conll --encoding utf-16 -o out", "Dogs".encode("utf-16"))
    first = slashed([tagger.tag(["The", "café"])])
    assert Path("out").read_bytes().decode() == first + "Dogs/NNS\nA\tDT\ndog\tNN\n\n"


def test_confidences_and_the_n_best(cli, tagger):
    words = ["The", "old", "walks"]
    marginals = [dist for _, dist in tagger.prob_tag(words)]
    lines = cli("tag pos.memm --nbest 3 --confidence", " ".join(words)).splitlines()
    for rank, (line, (tagged, logprob)) in enumerate(
        zip(lines, tagger.nbest(words, 3), strict=True)
    ):
        items = [f"{w}/{tag}/{dist.prob(tag):.4f}" for (w, tag), dist in zip(tagged, marginals)]
        assert line.split("\t") == [str(rank + 1), f"{logprob:.4f}", " ".join(items)]


@pytest.mark.parametrize("field", ["upos", "xpos"])
def test_conllu_gets_the_column_that_the_model_learnt(cli, tagged_sents, field):
    Path("gold.conllu").write_text(gold := conllu(tagged_sents * 3))
    Path("blank.conllu").write_text(conllu(tagged_sents * 3, **{field: False}))
    cli("train gold.conllu -o m" + " --tag-column xpos" * (field == "xpos"))
    assert cli("tag m blank.conllu") == gold
    assert json.loads(cli("evaluate m gold.conllu --json"))["accuracy"] == 1


@pytest.mark.parametrize("options", ["", "--with-pos", "--pos-column 2"])
@pytest.mark.parametrize("text", [NAMES, NAMES.replace("B-", "I-")], ids=["IOB2", "IOB1"])
def test_iob_tags_make_a_chunker(cli, options, text):
    Path("names.conll").write_text(text * 3)
    cli(f"train names.conll -o m {options}")
    assert MEMMChunker.load("m").tagger.knows("Ada")
    lines = cli("tag m names.conll").splitlines()
    assert [line.split()[-1:] for line in lines] == [x.split()[-1:] for x in text.splitlines()] * 3
    result = json.loads(cli("evaluate m names.conll --json"))
    assert (result["accuracy"], result["entities"]["f1"], result["n_sentences"]) == (1, 1, 6)
    assert "Entity F1" in cli("evaluate m names.conll")


def test_no_tagging_is_invalid_iob_however_unlikely(cli):
    cli("train -o m --format conll", NAMES)
    lines = cli("tag m --nbest 1000 --confidence", "York Byron left").splitlines()
    taggings = [[item.split("/")[1:] for item in line.split()[2:]] for line in lines]
    assert len({str(tagging) for tagging in taggings}) == len(taggings) == 41  # all that are valid
    for tagging in taggings:
        tags = ["O", *(tag for tag, _ in tagging)]
        assert all(b[0] != "I" or a[1:] == b[1:] for a, b in pairwise(tags))
    middle = dict(tagging[1] for tagging in taggings)
    assert sum(map(float, middle.values())) == pytest.approx(1, abs=1e-3)


def test_a_chunker_reads_a_taggers_output(cli):
    cli("train -o m --with-pos", NAMES.replace("-PER", "").replace("-LOC", "") * 3)
    assert cli("tag m", "Ada/NNP Byron/NNP left/VBD") == "Ada/NNP/B Byron/NNP/I left/VBD/O\n"
    assert "needs POS tags" in cli("tag m --format text", "Ada left.", fails=True)


def test_evaluation(cli, tagger):
    gold = [[("The", "DT"), ("dog", "VB"), ("*", "-NONE-")], [("A", "DT"), ("dog", "NN")]]
    expected = evaluate(gold, [tagger.tag([word for word, _ in s]) for s in gold], tagger.knows)
    confusion = {"gold": "VB", "given": "NN", "times": 1}
    result = json.loads(cli("evaluate pos.memm --json --confusions 1", slashed(gold)))
    assert result == expected._asdict() | {"confusions": [confusion]}
    report = [
        " ".join(line.split()) for line in cli("evaluate pos.memm", slashed(gold)).splitlines()
    ]
    assert report[:8] == [
        "Accuracy 60.00% of 5 tokens",
        "without -NONE- traces 75.00%",
        "on known words 75.00% of 4",
        "on unknown words 0.00% of 1",
        "on whole sentences 50.00% of 2",
        "",
        "Commonest confusions",
        "1 VB tagged as NN",
    ]


@pytest.mark.corpus("treebank")
def test_a_corpus_by_name(cli):
    cli("train -o m --corpus treebank 'wsj_000*' --sentences :50 --tagset universal")
    test = corpus.treebank.tagged_sents(tagset="universal")[50:60]
    result = json.loads(
        cli("evaluate m --corpus treebank --sentences 50:60 --tagset universal --json")
    )
    assert result["accuracy"] == MEMMTagger.load("m").accuracy(test) > 0.8
    assert cli("tag m --corpus treebank wsj_0001.mrg").startswith("Pierre/NOUN Vinken/NOUN ,/.")
    assert "has no file x; it has wsj_0001.mrg" in cli("tag m --corpus treebank x", fails=True)
    assert "has no IOB tags" in cli("train -o m --corpus treebank --with-pos", fails=True)


@pytest.mark.corpus("conll2000")
def test_a_corpus_of_chunks(cli):
    cli("train -o m --corpus conll2000 train.txt --with-pos --sentences :100")
    result = json.loads(cli("evaluate m --corpus conll2000 test.txt --sentences :50 --json"))
    assert 0.7 < result["entities"]["f1"] < 1
    assert result["n_tokens"] == sum(map(len, corpus.conll2000.sents("test.txt")[:50]))
    assert cli("tag m --corpus conll2000 --sentences :1").startswith(
        "Confidence/NN/B-NP in/IN/B-PP"
    )


def test_several_jobs_give_the_same_output(cli, tagger, monkeypatch):
    monkeypatch.setattr("nltk_memm.cli.tag.BATCH_TOKENS", 10)
    command = "tag pos.memm train.txt --format tagged --confidence"
    assert cli(f"{command} --jobs 2") == cli(f"{command} --jobs 1") == cli(command)


@pytest.mark.parametrize(
    ("command", "input", "message"),
    [
        ("train -o pos.memm", "a/DT b\n", "standard input, line 1: 'b' is not word/TAG"),
        ("train -o pos.memm", "\n", "no tagged tokens"),
        ("train -o pos.memm", "a/X b/X", "every token has the tag 'X'"),
        ("train -o train.txt ./train.txt", "", "would replace the input ./train.txt"),
        ("train -o none/m train.txt", "", "there is no folder none"),
        ("train -o m train.txt none.txt", "", "none.txt: No such file"),
        ("train -o m --corpus nonesuch", "", "no corpus named 'nonesuch'"),
        ("train -o m train.txt --encoding nonesuch", "", "unknown encoding"),
        ("train -o m train.txt --tagset universal", "", "--tagset does not apply to files"),
        ("train -o m --format tagged --tag-column 2", "", "--tag-column does not apply"),
        ("train -o m train.txt --sigma -1", "", "must be at least 0"),
        ("tag none.memm", "", "none.memm: No such file"),
        ("tag train.txt", "", "train.txt is not an nltk_memm model"),
        ("tag pos.memm -o pos.memm", "", "would replace the input pos.memm"),
        ("tag pos.memm --pos-column 2", "", "the model takes words alone"),
        ("tag pos.memm -o train.txt", b"Fine.\ncaf\xe9", "line 2: not utf-8 text"),
        ("evaluate pos.memm", "", "no tokens"),
        ("evaluate pos.memm --format conll", NAMES, "the text has tags such as 'B-"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(cli, tagger, command, input, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in cli(command, input, fails=True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_late_error_leaves_no_half_written_file(cli, tagger, monkeypatch):
    monkeypatch.setattr("nltk_memm.cli.tag.BATCH_TOKENS", 1)
    assert "line 10" in cli("tag pos.memm --format tagged -o out", "a/B\n" * 9 + "c", fails=True)
    assert sorted(os.listdir()) == ["pos.memm", "train.txt"]


@pytest.mark.parametrize("bad", [b"c", b"\xff"], ids=["in a worker", "in the reader"])
def test_sentences_before_a_late_error_are_written(tagger, monkeypatch, bad):
    monkeypatch.setattr("nltk_memm.cli.tag.BATCH_TOKENS", 1)
    monkeypatch.setattr("nltk_memm.storage.source._CHUNK", 0)
    monkeypatch.setattr("nltk_memm.storage.source.HEAD_LINES", 2)
    result = CliRunner().invoke(main, "tag pos.memm --format tagged -j 2", b"a/B\n" * 9 + bad)
    assert len(result.stdout.splitlines()) == 9
    assert "line 10" in result.stderr


def test_ctrl_c_keeps_the_old_model(cli, tagger, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(optimize, "descend", interrupt)
    before = Path("pos.memm").read_bytes()
    result = CliRunner().invoke(main, ["train", "train.txt", "-o", "pos.memm", "--algorithm", "cg"])
    assert (result.exit_code, result.stderr.split()[-1]) == (1, "Aborted!")
    assert Path("pos.memm").read_bytes() == before


def test_models_that_the_command_cannot_use(cli, tagged_sents):
    MEMMTagger.train(tagged_sents, extra_features=lambda tokens, i: {}).save("own")
    MaxentClassifier.train([({"a": 1}, "x")]).save("classifier")
    assert "use it from Python" in cli("tag own", fails=True)
    assert "holds a classifier, not a tagger or chunker" in cli("tag classifier", fails=True)


def test_tag_streams_in_any_locale_and_ends_quietly_on_a_closed_pipe(tagger):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    endless = [sys.executable, "-c", "import os\nwhile 1: os.write(1, b'The caf\\xc3\\xa9.\\n')"]
    command = [sys.executable, "-m", "nltk_memm", "tag", "pos.memm"]
    locale = os.environ | {"PYTHONIOENCODING": "ascii"}
    with (
        subprocess.Popen(endless, **pipes) as text,
        subprocess.Popen(command, **pipes | {"stdin": text.stdout}, env=locale) as process,
    ):
        assert process.stdout.readline().decode() == slashed([tagger.tag(["The", "café", "."])])
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_typed_sentence_is_answered_at_once(tagger):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "nltk_memm", "tag", "pos.memm"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as process:
        os.write(keyboard, b"A dog barks.\n")
        answered = select([process.stdout], [], [], 120)[0]
        os.write(keyboard, b"\x04")
        assert answered
        assert process.stdout.read() == b"A/DT dog/NN barks/VBZ ./.\n"
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("command", main.commands.values(), ids=main.commands)
def test_every_option_has_help(cli, command):
    assert "Usage:" in cli(f"{command.name} -h")
    assert all(p.help for p in command.params if p.param_type_name == "option")


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        (
            "lemmas.tsv",
            "word\tpos\tlemma\n" + "".join(f"{s}s\tN\t{s}\n\n" for s in ("cat", "dog", "hen")),
            ["--tag-column", "pos,lemma"],
        ),
        ("texts.csv", "text,label\n" + "".join(f"a text {n},{n % 2}\n" for n in range(40)), []),
    ],
)
def test_ctrl_c_in_any_of_a_models_fits_saves_nothing(cli, monkeypatch, name, text, options):
    Path(name).write_text(text)
    fits, solve = [], fitting.solve

    def interrupted(*arguments):
        fits.append(arguments)
        if len(fits) >= interrupted_fit and fits[interrupted_fit - 1] is arguments:  # in any thread
            raise KeyboardInterrupt
        yield from solve(*arguments)

    monkeypatch.setattr(fitting, "solve", interrupted)
    for interrupted_fit in range(1, 50):
        fits.clear()
        result = CliRunner().invoke(main, ["train", name, "-o", "new.memm", *options])
        if len(fits) < interrupted_fit:
            break
        assert (result.exit_code, Path("new.memm").exists()) == (1, False)
    assert (result.exit_code, interrupted_fit > 1) == (0, True)
