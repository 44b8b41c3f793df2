"""What NLTK's trainers lack, and how training behaves as a process."""

import io
import itertools
import math
import random
import sys

import nltk
import numpy as np
import pytest
from nltk.classify import apply_features

from nltk_memm import MaxentClassifier
from nltk_memm.classify import training
from nltk_memm.linear.objective import TrainingSet

train = MaxentClassifier.train


def noisy(size, truth, seed=0):
    """One feature that gives the label with probability `truth`, among 15 that say nothing."""
    draw = random.Random(seed)
    for label in draw.choices("xy", k=size):
        hint = label if draw.random() < truth else draw.choice("xy")
        yield {"hint": hint, **{name: draw.randrange(12) for name in range(15)}}, label


def loss(classifier, examples):
    return -sum(classifier.prob_classify(f).logprob(label) for f, label in examples)


@pytest.mark.parametrize("algorithm", ["lbfgs", "cg", "adagrad", "IIS"])
def test_l1_drops_useless_weights_from_the_model(algorithm):
    examples = list(noisy(400, 0.8))
    dense, sparse = train(examples, algorithm), train(examples, algorithm, l1=8)
    assert sparse.top_features(1)[0].name == "hint"
    assert all(feature.weight for feature in sparse.top_features(None))
    assert len(sparse.weights()) < len(dense.weights()) / 10
    assert loss(sparse, noisy(400, 0.8, seed=1)) < loss(dense, noisy(400, 0.8, seed=1))


def test_dropout_regularises():
    plain, dropped = (train(noisy(300, 0.5), "adagrad", dropout=rate) for rate in (0, 0.5))
    assert loss(dropped, noisy(400, 0.5, seed=1)) < loss(plain, noisy(400, 0.5, seed=1))


def test_an_examples_weight_is_a_number_of_copies(examples, featuresets, probabilities):
    counts = [number % 4 for number in range(len(examples))]
    copies = [example for example, count in zip(examples, counts) for _ in range(count)]
    found = probabilities(train(examples, example_weights=iter(counts), tolerance=0), featuresets)
    assert found == pytest.approx(probabilities(train(copies, tolerance=0), featuresets), abs=1e-4)


def test_class_weights_multiply_example_weights(examples):
    both = train(examples, class_weights={"z": 3}, example_weights=[2] * len(examples))
    spelt_out = train(examples, example_weights=[6 if y == "z" else 2 for _, y in examples])
    assert np.array_equal(both.weights(), spelt_out.weights())


def test_balanced_classes():
    classifier = train([({}, y) for y in "xxxxxy"], labels=[*"wxy"], class_weights="balanced")
    assert classifier.prob_classify({}).prob("y") == pytest.approx(0.5, abs=0.01)


def test_auto_suits_the_prior_to_the_noise():
    clean, murky = (train(noisy(500, t), gaussian_prior_sigma="auto") for t in (1, 0.3))
    assert murky.training.sigma < 1 < clean.training.sigma
    assert loss(murky, noisy(500, 0.3, 1)) < loss(train(noisy(500, 0.3)), noisy(500, 0.3, 1))
    refitted = train(noisy(500, 0.3), gaussian_prior_sigma=murky.training.sigma)
    assert murky.weights() == pytest.approx(refitted.weights(), abs=0.02)


def test_absent_words_may_be_false_or_left_out():
    draw = random.Random(0)
    full = [({w: draw.random() < 0.3 for w in "abcd"}, draw.choice("xyz")) for _ in range(30)]
    bags = [({w: True for w in featureset if featureset[w]}, label) for featureset, label in full]
    assert loss(train(full), full) == pytest.approx(loss(train(bags), bags), rel=1e-4)


@pytest.mark.parametrize("width", [4, 100])
def test_numpys_bools_give_the_same_model_as_pythons(width):
    table = np.random.default_rng(0).random((30, width)) < 0.3
    numpys, pythons = (
        train([(dict(enumerate(row)), number % 3) for number, row in enumerate(rows)])
        for rows in (table, table.tolist())
    )
    assert numpys.weights() == pytest.approx(pythons.weights())


def test_auto_with_too_few_examples_to_hold_out():
    assert train([({"a": 1}, "x"), ({}, "y")], gaussian_prior_sigma="auto").classify({}) == "y"


@pytest.mark.parametrize(
    ("first", "options"),
    [
        (train, {}),
        (train, {"l1": 1}),
        (train, {"algorithm": "adagrad"}),
        (train, {"count_cutoff": 2}),
        (train, {"gaussian_prior_sigma": "auto"}),
        (lambda examples: train(examples, "IIS"), {}),
        (lambda examples: nltk.MaxentClassifier.train(examples, "GIS", 0, max_iter=20), {}),
        (nltk.NaiveBayesClassifier.train, {}),
    ],
)
def test_continuing_learns_the_new_and_keeps_the_old(first, options, probabilities):
    old = [({"w": label, f"only {label}": True}, label) for label in "xy" * 20]
    new = [({"w": "new"}, "a"), ({"w": "newer"}, "x"), ({"fresh": 1}, "y")] * 5
    initial = first(old)
    before = probabilities(initial, [old[0][0]])
    continued = train(new, initial=initial, **options)
    assert sorted(continued.labels()[:2]) + continued.labels()[2:] == ["x", "y", "a"]
    assert nltk.classify.accuracy(continued, old + new) == 1
    assert np.array_equal(probabilities(initial, [old[0][0]]), before)


def test_continuing_keeps_labels_that_the_new_examples_lack():
    old = [({"w": label}, label) for label in "xy" * 50]
    new = [({"w": "new", "fresh": 1}, "a")] * 5
    assert nltk.classify.accuracy(train(new, initial=train(old)), old + new) == 1


def test_continuing_centres_the_prior_on_the_old_weights(examples, featuresets, probabilities):
    initial = train([({**f, "new": 1e3 + n}, y) for n, (f, y) in enumerate(examples)])
    new = [({"a": "r", "new": 5.0 + n}, "x") for n in range(9)]
    firm = probabilities(train(new, initial=initial, gaussian_prior_sigma=1e-7), featuresets)
    assert firm == pytest.approx(probabilities(initial, featuresets), abs=1e-4)


def test_a_few_more_examples_sway_a_model_less_than_they_would_a_new_one():
    initial, new, test = train(noisy(2000, 0.5)), list(noisy(20, 0.5, 1)), list(noisy(500, 0.5, 2))
    loose = train(new, initial=initial, gaussian_prior_sigma=initial.training.sigma)
    assert loss(train(new, initial=initial), test) < 0.95 * loss(loose, test)


def test_continuing_keeps_each_features_kind():
    initial = train([({"t": 1.0, "n": 1}, "x"), ({"t": 9.0, "n": 2}, "y")])
    continued = train([({"t": 2, "n": 1.5}, "x"), ({"t": 8, "n": 2.0}, "y")], initial=initial)
    features = {f"{top.name} {top.value!r}" for top in continued.top_features(None)}
    assert features == {"t <magnitude>", "n 1", "n 2", "n 1.5"}


@pytest.mark.parametrize("as_view", [False, True])
def test_lazy_featuresets_are_made_once_and_not_kept(as_view):
    alive = [0]

    class Counted(dict):
        def __init__(self, number):
            super().__init__(digit=number % 10, size=number / 7)
            alive.append(alive[-1] + 1)

        def __del__(self):
            alive[-1] -= 1

    pairs = [(number, number % 2) for number in range(100_000)]
    lazy = apply_features(Counted, pairs) if as_view else ((Counted(n), y) for n, y in pairs)
    assert train(lazy).classify({"digit": 3}) == 1
    assert len(alive) == 1 + len(pairs)
    assert max(alive) < 10


def interrupt_at(monkeypatch, last):
    """Press Ctrl-C once the solver has reported `last` objectives, and return those."""
    heard, fit = [], training.fit

    def listen(objective):
        heard.append(objective)
        if len(heard) == last:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "fit", lambda *a, **k: fit(*a, **{**k, "progress": listen}))
    return heard


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "adagrad"}, {"gaussian_prior_sigma": "auto"}]
)
@pytest.mark.parametrize("last", [1, 4])
def test_ctrl_c_returns_a_model_and_says_so(options, last, examples, monkeypatch, capsys):
    heard = interrupt_at(monkeypatch, last)
    classifier = train(examples, trace=0, **options)
    assert (classifier.training.stop, len(heard)) == ("interrupted", last)
    share = 0.99 if "gaussian_prior_sigma" in options else 0.8  # a search starts from a narrow one
    assert loss(classifier, examples) < share * len(examples) * math.log2(3)
    assert "interrupted" in capsys.readouterr().err


def test_ctrl_c_returns_the_best_model_so_far(examples, monkeypatch):
    heard = interrupt_at(monkeypatch, 6)
    classifier = train(examples, gaussian_prior_sigma=math.inf)
    assert loss(classifier, examples) * math.log(2) == pytest.approx(heard[-1])
    assert heard[-1] < heard[-2]


def test_ctrl_c_while_auto_judges_a_prior(examples, monkeypatch):
    def interrupted(data, weights):
        if len(calls) == 2:
            raise KeyboardInterrupt
        calls.append(weights)
        return all_scores(data, weights)

    calls, all_scores = [], TrainingSet.all_scores
    monkeypatch.setattr(TrainingSet, "all_scores", interrupted)
    assert train(examples, gaussian_prior_sigma="auto").training.stop == "interrupted"


@pytest.mark.parametrize(
    ("trace", "is_terminal"), list(itertools.product([0, 1, 3], [False, True]))
)
def test_trace_shows_progress_on_a_terminal(trace, is_terminal, examples, monkeypatch, capsys):
    train(examples)  # so that nothing is left to compile
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    steps = train(examples, trace=trace).training.steps
    assert (f"lbfgs: {steps} steps" in screen.getvalue()) == (is_terminal and trace >= 1)
    assert ("Training:" in screen.getvalue()) == (is_terminal and trace >= 3)
    assert bool(screen.getvalue()) == (is_terminal and trace >= 1)
    assert not capsys.readouterr().out


def test_a_new_label_is_learnt_whatever_shift_the_old_biases_share():
    initial = train([({"w": label}, label) for label in "xy" * 50])
    initial.set_weights(initial.weights() + 20 * (np.arange(6) >= 4))
    assert train([({"w": "new"}, "a")] * 10, initial=initial).classify({"w": "new"}) == "a"


def test_naive_bayes_still_weighs_unseen_values_once_it_has_magnitudes():
    old = [({"sky": "red"}, "rain")] * 30 + [({"sky": "blue"}, "dry")] * 2
    new = [({"wind": 1.0}, "rain"), ({"wind": 2.0}, "dry")]
    bayes = nltk.NaiveBayesClassifier.train(old)
    continued = MaxentClassifier.train(new, initial=bayes, trace=0)

    def shift(model):
        unseen, absent = model.prob_classify({"sky": "green"}), model.prob_classify({})
        return (
            unseen.logprob("dry")
            - unseen.logprob("rain")
            - absent.logprob("dry")
            + absent.logprob("rain")
        )

    assert shift(continued) == pytest.approx(shift(bayes), abs=1e-6)
    assert shift(bayes) > 1
