import re

import nltk
import pytest

from nltk_memm.corpus import corpora


def accuracies(output):
    return [float(share) for share in re.findall(r"Accuracy +([\d.]+)%", output)]


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setattr(nltk, "download", pytest.fail)


def test_without_corpora_it_uses_the_sample_and_says_so(cli, monkeypatch):
    monkeypatch.setattr(corpora, "is_installed", lambda name: False)
    output = cli("demo")
    assert "Book/VB a/DT table/NN for/IN two/CD ./." in output
    names, tags = accuracies(output)
    assert names > 60
    assert tags > 80
    assert output.count("model-labelled sample") == 3
    assert output.endswith("python -m nltk.downloader names senseval treebank\n")


@pytest.mark.corpus("names", "senseval", "treebank")
def test_with_corpora(cli):
    output = cli("demo")
    names, senses, tags = accuracies(output)
    assert names > 76
    assert senses > 85
    assert tags > 97
    assert "sample" not in output
