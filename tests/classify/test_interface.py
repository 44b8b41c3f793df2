"""What scripts do with a trained classifier."""

import copy
import pickle

import nltk
import numpy as np
import pytest
from nltk.classify.maxent import BinaryMaxentFeatureEncoding, GISEncoding
from nltk.probability import DictionaryProbDist

from nltk_memm import MaxentClassifier

train = MaxentClassifier.train


class Noted(MaxentClassifier):
    pass


@pytest.fixture(params=["default", "IIS", "magnitudes", "l1", "encoding"])
def classifier(request, examples):
    if request.param == "magnitudes":
        return train([({**f, "new": number / 9}, y) for number, (f, y) in enumerate(examples)])
    arguments = {
        "IIS": {"algorithm": "IIS"},
        "l1": {"l1": 1},
        "encoding": {"encoding": GISEncoding.train(examples)},
    }
    return train(examples, **arguments.get(request.param, {}))


def as_nltk(classifier):
    return nltk.MaxentClassifier(classifier._encoding, classifier.weights())


def test_encoding_and_weights_give_nltk_our_probabilities(classifier, featuresets, probabilities):
    expected = probabilities(classifier, featuresets)
    assert probabilities(as_nltk(classifier), featuresets) == pytest.approx(expected)
    pickled = pickle.loads(pickle.dumps(as_nltk(classifier)))
    assert probabilities(pickled, featuresets) == pytest.approx(expected)


def test_private_parts_rebuild_the_model(examples, featuresets, probabilities):
    classifier = train(examples)
    ours = classifier._encoding
    encoding = BinaryMaxentFeatureEncoding(ours._labels, ours._mapping, False, ours._alwayson)
    assert encoding._alwayson == ours._alwayson
    ids = range(ours.length())
    assert list(map(ours.describe, ids)) == list(map(encoding.describe, ids))
    rebuilt = probabilities(nltk.MaxentClassifier(encoding, classifier._weights), featuresets)
    assert rebuilt == pytest.approx(probabilities(classifier, featuresets))


def test_explanations_are_nltks(classifier, featuresets, capsys):
    def show(model):
        for featureset in featuresets:
            model.explain(featureset, columns=2)
        for sign in ("all", "pos", "neg"):
            model.show_most_informative_features(4, show=sign)
        return capsys.readouterr().out, model.most_informative_features(5)

    assert show(classifier) == show(as_nltk(classifier))
    assert {type(f_id) for f_id in classifier.most_informative_features()} == {int}


def test_explain_takes_labels_and_names_of_any_type(capsys):
    classifier = train([({("w", 0): None}, ("B", 1)), ({3: (1, 2)}, None)])
    classifier.explain({("w", 0): None})
    heading, _, first, *_ = capsys.readouterr().out.splitlines()
    assert heading.split() == ["Feature", "('B',", "1", "None"]
    assert "('w', 0)==None" in first


def test_single_and_batched_calls_agree(classifier, featuresets):
    many = featuresets * 100  # more than one batch
    distributions = classifier.prob_classify_many(iter(many))
    assert classifier.classify_many(iter(many)) == list(map(classifier.classify, many))
    assert [each.max() for each in distributions] == classifier.classify_many(many)
    for featureset, distribution in zip(many, distributions, strict=True):
        assert distribution.logprob("y") == classifier.prob_classify(featureset).logprob("y")
    assert classifier.classify_many([]) == classifier.prob_classify_many([]) == []


def test_a_distribution_is_nltks(classifier):
    distribution = pickle.loads(pickle.dumps(classifier.prob_classify({"a": "p"})))
    assert isinstance(distribution, DictionaryProbDist)
    assert list(distribution.samples()) == classifier.labels()
    assert sum(map(distribution.prob, "xyz")) == pytest.approx(1)
    assert distribution.logprob("x") == pytest.approx(np.log2(distribution.prob("x")))
    assert distribution.prob("other") == 0
    assert distribution.generate() in classifier.labels()


@pytest.mark.parametrize(("labels", "winner"), [("bca", "c"), ((None, "a"), None), ((1, "a"), 1)])
def test_ties_go_the_same_way_everywhere(labels, winner):
    classifier = train([({"w": label}, label) for label in labels], "IIS")
    assert classifier.classify({}) == classifier.prob_classify({}).max() == winner


def test_set_weights_is_fresh_everywhere(classifier, capsys):
    classifier.top_features(), classifier.most_informative_features(), classifier.classify({})
    f_id = classifier._encoding._mapping["a", "p", "x"]
    weights = classifier.weights()
    weights[f_id] = -99
    classifier.set_weights(weights)
    assert classifier.most_informative_features(1) == [f_id]
    assert classifier.top_features(1) == [("a", "p", "x", -99)]
    for model in (classifier, copy.deepcopy(classifier)):
        assert model.prob_classify({"a": "p"}).prob("x") < 1e-20
    classifier.show_most_informative_features(1)
    assert capsys.readouterr().out == " -99.000 a=='p' and label is 'x'\n"
    classifier._weights = [0] * len(weights)
    assert classifier.prob_classify({"a": "p"}).prob("x") == pytest.approx(1 / 3)


def test_bad_weights_leave_the_model_as_it_was(classifier):
    before = classifier.weights().copy()
    with pytest.raises(ValueError, match=f"expected {len(before)} weights"):
        classifier.set_weights(before[1:])
    with pytest.raises(ValueError, match="weight 0 cannot be nan"):
        classifier.set_weights([np.nan, *before[1:]])
    assert np.array_equal(classifier.weights(), before)


def test_top_features(classifier):
    weights, mapping = classifier.weights(), classifier._encoding._mapping
    records = [(*key, weights[f_id]) for key, f_id in mapping.items()]
    assert set(classifier.top_features(None)) == set(records)
    sizes = sorted((abs(record[3]) for record in records), reverse=True)
    assert [abs(top.weight) for top in classifier.top_features(5)] == sizes[:5]
    for_y = sorted((record for record in records if record[2] == "y"), key=lambda r: -r[3])
    assert classifier.top_features(2, "y") == for_y[:2]
    with pytest.raises(ValueError, match="'w' is not one of the labels"):
        classifier.top_features(label="w")


def test_top_features_for_a_false_label():
    classifier = train([({"w": "no"}, False), ({"w": "yes"}, True)])
    assert classifier.top_features(1, False)[0][:3] == ("w", "no", False)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda c: pickle.loads(pickle.dumps(c))]
)
def test_copies_keep_their_class_and_attributes(clone, examples, featuresets, probabilities):
    original = Noted.train(examples)
    original.note = "kept"
    twin = clone(original)
    assert (type(twin), twin.note, twin.training) == (Noted, "kept", original.training)
    expected = probabilities(twin, featuresets)
    original.set_weights(original.weights() * 0)
    assert np.array_equal(probabilities(twin, featuresets), expected)
    assert np.array_equal(probabilities(train(examples), featuresets), expected)


def test_every_way_to_make_one_gives_the_subclass(examples, tmp_path):
    train(examples).save(tmp_path / "model")
    assert type(Noted.load(tmp_path / "model")) is Noted
    assert type(Noted.train(examples, encoding=GISEncoding.train(examples))) is Noted
    assert type(Noted.from_nltk(nltk.NaiveBayesClassifier.train(examples))) is Noted


def test_overriding_one_method_changes_those_that_nltk_builds_on_it(examples):
    class Stubborn(MaxentClassifier):
        def prob_classify(self, featureset):
            return DictionaryProbDist({"mine": 1})

    class Loud(MaxentClassifier):
        def classify(self, featureset):
            return super().classify(featureset).upper()

    assert Stubborn.train(examples).classify_many([{}]) == ["mine"]
    assert Stubborn.train(examples).prob_classify_many([{}])[0].max() == "mine"
    assert Loud.train(examples).classify_many([{}]) == ["X"]
