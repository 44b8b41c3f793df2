"""Arrays and lists of floats as feature values."""

import nltk
import numpy as np
import pytest

from nltk_memm import MaxentClassifier, MEMMTagger

train = MaxentClassifier.train


def embedded(size=300, seed=0, convert=np.asarray):
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=size).tolist()
    vectors = random.normal(size=(size, 6)) + 3 * np.eye(6)[labels]
    return [
        ({"e": convert(vector), "lang": "en", "size": number / 7}, label)
        for number, (vector, label) in enumerate(zip(vectors, labels))
    ]


def spelt_out(examples):
    return [({**dict(enumerate(f["e"])), "lang": "en", "size": f["size"]}, y) for f, y in examples]


@pytest.mark.parametrize("convert", [np.asarray, np.ndarray.tolist, np.float32])
@pytest.mark.parametrize("algorithm", [None, "IIS", "adagrad"])
def test_a_vector_is_a_magnitude_for_each_position(convert, algorithm, probabilities):
    examples = embedded(convert=convert)
    found = probabilities(train(examples, algorithm), [f for f, _ in examples])
    plain = spelt_out(examples)
    expected = probabilities(train(plain, algorithm), [f for f, _ in plain])
    assert found == pytest.approx(expected, abs=0.05 if algorithm == "adagrad" else 1e-3)


def test_precisions_may_be_mixed_and_one_array_reused(probabilities):
    examples, single = embedded(), np.empty(6, np.float32)

    def mixed():
        for number, (featureset, label) in enumerate(examples):
            single[:] = featureset["e"]
            yield {**featureset, "e": featureset["e"] if number == 100 else single}, label

    assert train(mixed()).weights() == pytest.approx(train(examples).weights(), abs=1e-3)


@pytest.mark.parametrize("options", [{}, {"l1": 25}, {"l1": 1e6}, {"count_cutoff": 999}])
def test_it_is_saved_explained_and_continued(options, tmp_path, probabilities, capsys):
    classifier, featuresets = train(embedded(), **options), [f for f, _ in embedded(20, 1)] + [{}]
    classifier.save(tmp_path / "model")
    loaded = MaxentClassifier.load(tmp_path / "model")
    as_nltks = nltk.MaxentClassifier(classifier._encoding, classifier.weights())
    for model in (loaded, as_nltks):
        expected = probabilities(classifier, featuresets)
        assert probabilities(model, featuresets) == pytest.approx(expected)
    continued = train(embedded(900, 2), initial=loaded)
    assert nltk.classify.accuracy(continued, embedded(seed=3)) > 0.9
    continued.explain(featuresets[0])
    assert "e==<magnitude 2>" in capsys.readouterr().out


@pytest.mark.parametrize("every", [3, 10])
def test_a_vector_may_be_missing(every):
    without = [({"e": None} if number % 2 else {}, 3) for number in range(900 // every * 2)]
    classifier = train(without + embedded())
    assert nltk.classify.accuracy(classifier, embedded(seed=1) + without[:20]) > 0.9


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (np.zeros(5), ValueError, "expected a vector of length 6, got one of length 5"),
        ([0.5] * 7, ValueError, "expected a vector of length 6, got one of length 7"),
        (np.zeros((1, 6)), TypeError, r"expected a vector of 6 numbers, got the shape \(1, 6\)"),
        (list("abcdef"), TypeError, "expected a vector of 6 numbers"),
        (np.full(6, np.inf), ValueError, ".* must be finite"),
        ("word", TypeError, ""),
        (0.5, TypeError, ""),
    ],
)
def test_a_bad_vector_is_located(bad, error, message):
    good = embedded(20)
    with pytest.raises(error, match=f"example 20, feature 'e': {message}"):
        train([*good, ({"e": bad}, 0)])
    with pytest.raises(error, match=f"featureset 20, feature 'e': {message}"):
        train(good).classify_many([f for f, _ in good] + [{"e": bad}])


def test_lists_of_ints_are_vectors_only_if_declared():
    examples = [({"ids": [1, 2]}, "x"), ({"ids": [7, 3]}, "y")]
    with pytest.raises(TypeError, match="example 0, feature 'ids': its values are lists of ints"):
        train(examples)
    assert train(examples, numeric=["ids"]).classify({"ids": [8, 3]}) == "y"


def test_a_tagger_takes_vectors_in_dicts_and_extra_features(tmp_path):
    tokens, gold = embedded(600), embedded(100, 1)
    sentences = [tokens[start : start + 10] for start in range(0, 600, 10)]
    assert MEMMTagger.train(sentences).accuracy([gold]) > 0.9

    vectors = {str(number): f["e"] for number, (f, _) in enumerate(tokens + gold)}
    words = [(word, str(label)) for word, (_, label) in zip(vectors, tokens + gold)]

    def extra(tokens, index):
        return {"e": vectors[tokens[index]]}

    tagger = MEMMTagger.train([[pair] for pair in words[:600]], extra_features=extra)
    tagger.save(tmp_path / "model")
    loaded = MEMMTagger.load(tmp_path / "model", extra_features=extra)
    assert loaded.accuracy([[pair] for pair in words[600:]]) > 0.85


def test_a_nan_means_the_same_at_any_place_in_a_vector():
    def prob(step):
        examples = (
            embedded(convert=lambda vector: vector[::step].copy()) + [({"size": 1.0}, 0)] * 40
        )
        classifier = train(examples, trace=0, gaussian_prior_sigma=1)
        return classifier.prob_classify({"e": np.array([np.nan, 1, 1, 1, 1, 1])[::step]}).prob(0)

    assert prob(1) == pytest.approx(prob(-1), abs=1e-3)


def test_a_vector_of_nothing_but_nan_is_absent():
    absent = train(embedded() + [({}, 0)] * 40, trace=0)
    blank = train(embedded() + [({"e": np.full(6, np.nan)}, 0)] * 40, trace=0)
    assert blank.weights() == pytest.approx(absent.weights())
