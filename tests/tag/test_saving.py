import copy
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from nltk import Tree

from nltk_memm import MaxentClassifier, MEMMChunker, MEMMTagger
from nltk_memm.storage import modelfile

FIXTURES = Path(__file__).parent.parent / "fixtures"
TOKENS = ["The", "old", "cats", "bark", "."]
PAIRS = [("a", "DT"), ("cat", "NN"), ("barks", "VBZ")]


def detector(tokens, index, history):
    return {"word": tokens[index], ("last", 1): history[-1] if history else None}


def lengths(tokens, index):
    return {"length": float(len(tokens[index]))}


CODE = [{}, {"feature_detector": detector}, {"extra_features": lengths}]


@pytest.mark.parametrize("code", CODE)
def test_a_tagger_comes_back_whole(tagged_sents, tmp_path, code):
    tagger = MEMMTagger.train(tagged_sents, order=1, beam=3, **code)
    tagger.note = "mine"
    tagger.save(tmp_path / "model")
    loaded, unpickled = (
        MEMMTagger.load(tmp_path / "model", **code),
        pickle.loads(pickle.dumps(tagger)),
    )
    for twin in (loaded, unpickled, copy.deepcopy(tagger)):
        assert twin.nbest(TOKENS, 4) == tagger.nbest(TOKENS, 4)
        assert twin.settings() == tagger.settings()
        assert twin.classifier().training == tagger.classifier().training
        assert twin.classifier().top_features(None) == tagger.classifier().top_features(None)
    assert unpickled.note == "mine"


def test_odd_tags_and_dict_tokens_keep_their_types(tmp_path):
    for tokens in (["a", "b", "a"], [{1: None}, {(2,): 2.5}, {}]):
        gold = list(zip(tokens, [False, ("N", 1), 7]))
        MEMMTagger.train([gold] * 3).save(tmp_path / "model")
        assert MEMMTagger.load(tmp_path / "model").tag(tokens) == gold


def test_the_classifier_of_a_tagger_can_be_saved_alone(tagged_sents, tmp_path):
    tagger = MEMMTagger.train(tagged_sents)
    tagger.classifier().save(tmp_path / "model")
    featureset = tagger.feature_detector(TOKENS, 0, [])
    logprob = MaxentClassifier.load(tmp_path / "model").prob_classify(featureset).logprob("DT")
    assert logprob == pytest.approx(tagger.prob_tag(TOKENS)[0][1].logprob("DT"))


@pytest.mark.parametrize("code", CODE[1:])
def test_load_asks_for_the_users_function(tagged_sents, tmp_path, code):
    MEMMTagger.train(tagged_sents, **code).save(tmp_path / "model")
    with pytest.raises(ValueError, match=f"pass it as {next(iter(code))}="):
        MEMMTagger.load(tmp_path / "model")
    with pytest.raises(ValueError, match="trained without"):
        MEMMTagger.load(FIXTURES / "tagger-1.memm", **code)


def test_a_chunker_comes_back_whole(tmp_path):
    tree = Tree("S", [Tree("NP", PAIRS[:2]), PAIRS[2]])
    chunker = MEMMChunker.train([tree])
    chunker.save(tmp_path / "model")
    assert MEMMChunker.load(tmp_path / "model").parse(PAIRS) == tree
    assert pickle.loads(pickle.dumps(chunker)).parse(PAIRS) == tree
    with pytest.raises(ValueError, match="holds a chunker, not a tagger"):
        MEMMTagger.load(tmp_path / "model")


def test_format_1_stays_readable():
    """The figures are what these models gave when they were saved."""
    taggers = [
        MEMMTagger.load(FIXTURES / "tagger-1.memm"),
        pickle.loads((FIXTURES / "tagger-1.pickle").read_bytes()),
        MEMMTagger.load(FIXTURES / "tagger-1-detector.memm", detector),
        MEMMTagger.load(FIXTURES / "tagger-1-extra.memm", extra_features=lengths),
    ]
    gold = list(
        zip(["The", "OLD-dog", "walkers", "bark", "Home"], ["DT", "JJ", "NNS", "VBP", "NN"])
    )
    assert [tagger.logprob(gold) for tagger in taggers] == pytest.approx(
        [-6.2297435, -6.2297435, -9.745528, -5.0712608]
    )
    chunkers = [
        MEMMChunker.load(FIXTURES / "chunker-1.memm"),
        pickle.loads((FIXTURES / "chunker-1.pickle").read_bytes()),
    ]
    for chunker in chunkers:
        assert chunker.parse(PAIRS) == Tree("S", [Tree("NP", PAIRS[:2]), PAIRS[2]])
        assert chunker.tagger.nbest(PAIRS, 1)[0][1] == pytest.approx(-0.18034105)


def damage(value, draw):
    """The value with one part changed, at any depth."""
    if isinstance(value, np.ndarray) and len(value) and draw.random() < 0.7:
        value = value.copy()
        value[draw.randrange(len(value))] = draw.choice([0, 1, 13, 2**31 - 1])
        return value
    if isinstance(value, dict | list) and value and draw.random() < 0.8:
        key = draw.choice(list(value if isinstance(value, dict) else range(len(value))))
        value = value.copy()
        value[key] = damage(value[key], draw)
        return value
    if isinstance(value, list | np.ndarray) and draw.random() < 0.6:
        return draw.choice([value[1:], value[::-1], value[:0]])
    return draw.choice([None, -1, 2**70, "", "tag[2]", "word[-9]", "dicts", [], {}, [[]], 1.5])


@pytest.mark.parametrize("code", CODE)
@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
def test_a_damaged_state_is_refused_or_harmless(tagged_sents, tmp_path, code):
    path, draw, refusals = tmp_path / "model", random.Random(0), []
    MEMMTagger.train(tagged_sents[:2], **code).save(path)
    state = modelfile.read(path, "tagger")
    for _ in range(400):
        key = draw.choice(list(state))
        modelfile.write(path, state | {key: damage(state[key], draw)})
        try:
            tagger = MEMMTagger.load(path, **code)
        except ValueError as error:
            refusals.append(str(error))
            continue
        tokens = [{}] * 3 if "dicts" in tagger.settings()["features"] else TOKENS
        assert len(tagger.tag(tokens)) == len(tagger.prob_tag(tokens)) == len(tokens)
        assert tagger.classifier().top_features(None)
    assert len(refusals) > 200
    assert all(str(path) in message for message in refusals)
