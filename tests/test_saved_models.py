"""Models that were saved once in each format from 2, with their answers. Never write them again."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from nltk_memm import MaxentClassifier, MEMMChunker, MEMMTagger, TextClassifier
from nltk_memm.storage.modelfile import FORMAT

FIXTURES = Path(__file__).with_name("fixtures")
TOKENS = ["The", "wolves", "hunted", "ponies", "near", "New", "York", "。"]


def probabilities(distribution):
    return {str(label): distribution.prob(label) for label in distribution.samples()}


def of_classifier(model):
    continued = MaxentClassifier.train([({"word": "c", "year": 2004.0}, "late")], initial=model)
    assert continued.classify({"year": 1995.0}) == "early"  # it has kept its evidence
    features = {"word": "a", "year": None, "vector": np.array([0.3, -1.0]), "rare": 0.5}
    return probabilities(model.prob_classify(features))


def of_texts(model):
    return probabilities(model.prob_classify("Wonderfully DULL, and not long"))


def of_tagger(model):
    return {" ".join("/".join(tag) for _, tag in tags): p for tags, p in model.nbest(TOKENS, 3)}


def of_chunker(model):
    lower = [token.lower() for token in TOKENS]
    return {" ".join(tag for _, tag in tags): p for tags, p in model.nbest(lower, 3)}


MODELS = {
    "classifier": (MaxentClassifier, of_classifier),
    "texts": (TextClassifier, of_texts),
    "tagger": (MEMMTagger, of_tagger),
    "chunker": (MEMMChunker, of_chunker),
}

pytestmark = pytest.mark.parametrize("version", range(2, FORMAT + 1))


def answers(name, version):
    return pytest.approx(json.loads((FIXTURES / f"answers-{version}.json").read_bytes())[name])


def unpickled(name, version):
    return pickle.loads((FIXTURES / f"{name}-{version}.pickle").read_bytes())


@pytest.mark.parametrize("name", MODELS)
def test_files_and_pickles_give_their_answers(name, version):
    kind, answers_of = MODELS[name]
    for model in kind.load(FIXTURES / f"{name}-{version}.memm"), unpickled(name, version):
        assert answers_of(model) == answers(name, version)


def test_a_chunker_keeps_its_way_of_cutting_text(version):
    chunker = MEMMChunker.load(FIXTURES / f"chunker-{version}.memm")
    assert chunker.tokenizing == ("english" if version == 2 else "lines")


def test_a_pickled_lexicon(version):
    assert unpickled("lexicon", version).get("new york") == ("city",)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")  # of another scikit-learn
def test_a_pickled_estimator(version):
    (row,) = unpickled("estimator", version).predict_proba([[2003.0, np.nan]])
    assert row.tolist() == answers("estimator", version)
