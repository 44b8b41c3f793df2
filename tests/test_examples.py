import math
import runpy
from pathlib import Path

import nltk
import pytest

from nltk_memm import MEMMTagger

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(request, tmp_path, monkeypatch):
    """Run the example that the test is named for, and give its variables."""
    monkeypatch.chdir(tmp_path)
    (path,) = EXAMPLES.rglob(f"{request.node.name.removeprefix('test_')}.py")
    return runpy.run_path(str(path), run_name="__main__")


def test_every_example_has_a_test():
    assert {f"test_{path.stem}" for path in EXAMPLES.rglob("*.py")} <= set(globals())


@pytest.mark.corpus("names")
def test_names_classifier(capsys, run):
    assert run["accuracy"] > 0.78
    assert "Amanda is female" in capsys.readouterr().out


@pytest.mark.corpus("treebank")
def test_treebank_tagger(run):
    assert run["accuracy"] > 0.965


@pytest.mark.corpus("conll2000")
def test_chunking(run):
    assert run["score"].f_measure() > 0.91
    assert str(run["tree"][0]) == "(NP The/DT new/JJ line/NN)"


@pytest.mark.corpus("senseval")
def test_word_senses(run):
    assert run["gain"] > 0.04
    assert Path("interest.csv").read_text().count("maxent") == 2


@pytest.mark.corpus("treebank")
def test_memm_from_scratch(run):
    def detector(words, index, history):
        return run["features"](words, index, history[-1] if history else run["START"])

    options = {"algorithm": "lbfgs", "gaussian_prior_sigma": run["SIGMA"], "tolerance": 1e-8}
    ours = MEMMTagger.train(run["sentences"][:100], detector, order=1, beam=None, **options)
    for words in map(nltk.untag, run["sentences"][100:110]):
        tagged, logprob = run["tagger"].tag(words)
        assert ours.tag(words) == tagged
        assert ours.logprob(tagged) * math.log(2) == pytest.approx(logprob, rel=1e-3)


def test_1_logistic_regression(run):
    assert (run["intercept"], run["slope"]) == pytest.approx((16550, -4900))
    assert run["line"](4) < 0 < 1 < run["line"](0)
    assert run["logits"] == pytest.approx(
        [run["bias"] + run["weight"] * n for n in range(5)], abs=1e-6
    )
    assert run["boundary"] == pytest.approx(2, abs=0.01)


def test_2_race(run):
    assert [run["distribution"].prob(tag) for tag in ("NN", "VB")] == pytest.approx(
        [0.2, 0.8], abs=0.005
    )


def test_3_maximum_entropy(run):
    found = [[step.prob(tag) for tag in ("NN", "JJ", "NNS", "VB")] for step in run["steps"]]
    wanted = [[1 / 45] * 4, [1 / 4] * 4, [0.4, 0.1, 0.4, 0.1], [0.4, 0.15, 0.4, 0.05]]
    assert found == [pytest.approx(row, abs=1e-4) for row in wanted]
    assert list(map(run["verbs"].prob, run["five"])) == pytest.approx([0.4] + [0.15] * 4, abs=1e-4)


def test_4_naive_bayes(run):
    assert math.isclose(*run["bernoulli"])
    assert math.isclose(*run["multinomial"])
    assert run["fits"][0] > 0.99 > run["fits"][1] > run["fits"][2]


@pytest.mark.corpus("names")
def test_5_optimizers(run):
    found = [model.prob_classify({"previous": "TO"}).prob("VB") for model in run["models"].values()]
    assert found == pytest.approx([0.8] * 4, abs=1e-4)


@pytest.mark.corpus("treebank")
def test_6_hmm_and_memm(run):
    memm, tokens = run["memm"], run["tokens"]
    assert run["accuracies"]["HMM"] < run["accuracies"]["MEMM"]
    assert memm.tag(tokens) == list(zip(tokens, run["path"]))
    assert 2 ** memm.logprob(memm.tag(tokens)) == pytest.approx(run["probability"], rel=1e-4)
    assert memm.logprob(run["greedy"].tag(tokens)) < memm.logprob(memm.tag(tokens))
