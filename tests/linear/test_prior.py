"""The default prior for magnitudes, beside scikit-learn's raw and standardised models."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nltk_memm.linear import Dataset, Penalty, fit

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def prices(random):
    """The label is in the small difference between two correlated features."""
    opening = random.uniform(20, 200, 10_000)
    closing = opening * (1 + random.normal(0, 0.01, len(opening)))
    return np.c_[opening, closing], closing > opening


def brightness(random):
    """One direction of noise dwarfs all the others."""
    pixels, digits = load_digits(return_X_y=True)
    return pixels + 100 * random.normal(size=(len(digits), 1)), digits


def posteriors(random):
    """Another model's probabilities, nearly all of them tiny."""
    pixels, digits = load_digits(return_X_y=True)
    return cross_val_predict(MultinomialNB(), pixels, digits, method="predict_proba"), digits


def unit_vectors(random):
    """Like sentence embeddings: many dimensions in one unit, and few examples."""
    labels = random.integers(2, size=1500)
    vectors = random.normal(size=(1500, 384)) * np.arange(1, 385) ** -0.4
    vectors[:, :12] += 0.35 * (2 * labels[:, None] - 1) * vectors.std(0)[:12]
    vectors = vectors @ np.linalg.qr(random.normal(size=(384, 384)))[0]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


def principal_components(random):
    """Standard units would raise the noise in the many small ones to the size of the signal."""
    labels = random.integers(2, size=1200)
    values = random.normal(size=(1200, 200)) / np.arange(1, 201)
    values[:, :3] += 0.8 * (2 * labels[:, None] - 1) / np.arange(1, 4)
    return values, labels


def unlike_units(random):
    values = random.normal(size=(1000, 6))
    return values * np.geomspace(1e-6, 1e6, 6), values.sum(axis=1) + random.normal(size=1000) > 0


def outliers(random):
    values = random.uniform(0, 10, 400)
    values[::133] = 1e10
    return values[:, None], values > 5


def many_outliers(random):
    values = random.uniform(0, 10, 400)
    values[::10] = 1e7
    return values[:, None], values > 5


def tiny(random):
    labels = random.integers(2, size=300)
    return (0.001 + 0.002 * labels + random.normal(0, 2e-4, 300))[:, None], labels


def probabilities(model, X):
    return softmax(model.scores(X) * np.log(2), axis=1)


@pytest.mark.parametrize(
    "make",
    [
        prices, brightness, posteriors, unit_vectors, principal_components, unlike_units,
        outliers, many_outliers, tiny,
    ],
)  # fmt: skip
def test_it_matches_the_better_of_scikit_learns_models(make):
    X, X_test, y, gold = train_test_split(*make(np.random.default_rng(0)), random_state=0)
    ours = probabilities(fit(Dataset.of(X, y))[0], X_test)
    for steps in [], [StandardScaler()]:
        peer = make_pipeline(*steps, LogisticRegression(max_iter=300, tol=1e-6))
        theirs = peer.fit(X, y).predict_proba(X_test)
        assert np.mean(ours.argmax(1) == gold) >= np.mean(theirs.argmax(1) == gold) - 0.015
        assert log_loss(gold, ours) <= 1.15 * log_loss(gold, theirs) + 0.02


@pytest.mark.parametrize(
    "stretch",
    [lambda z: np.where(z > 0.5, np.exp(3 * z), 0), lambda z: np.exp(2 * z)],
    ids=["spikes", "log-normal"],
)
def test_heavy_tails_cost_no_accuracy(stretch):
    gains, excess_losses = [], []
    for random in map(np.random.default_rng, range(10)):
        z = random.normal(size=(2200, 10))
        X, y = stretch(z), z @ random.normal(size=10) + random.normal(size=2200) > 0
        train, test, gold = (X[:200], y[:200]), X[200:], y[200:]
        ours = probabilities(fit(Dataset.of(*train))[0], test)
        theirs = LogisticRegression().fit(*train).predict_proba(test)
        gains.append(np.mean(ours.argmax(1) == gold) - np.mean(theirs.argmax(1) == gold))
        excess_losses.append(log_loss(gold, ours) - log_loss(gold, theirs))
    assert np.mean(gains) > -0.015
    assert np.mean(excess_losses) <= 0


@pytest.mark.parametrize(
    ("make", "units"), [(principal_components, "raw"), (unlike_units, "standard")]
)
def test_the_record_says_which_prior_was_used(make, units):
    X, y = make(np.random.default_rng(0))
    model, training = fit(Dataset.of(X, y))
    assert (training.units, training.category_sigma) == (units, 1)
    scaled = X if units == "raw" else X / np.sqrt(np.mean((X - np.median(X, 0)) ** 2, axis=0))
    again, _ = fit(Dataset.of(scaled, y), penalty=Penalty(training.sigma, raw=True))
    assert probabilities(model, X) == pytest.approx(probabilities(again, scaled), abs=2e-3)


@pytest.mark.parametrize("copies", [1, 3])
def test_noise_gets_next_to_no_weight_even_if_its_examples_are_repeated(copies):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 150)), random.integers(2, size=400)
    model, _ = fit(Dataset.of(np.tile(X[:200], (copies, 1)), np.tile(y[:200], copies)))
    assert log_loss(y[200:], probabilities(model, X[200:])) < (
        1.05 if copies == 1 else 1.25
    ) * np.log(2)


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_examples_of_weight_zero_are_as_if_absent(form):
    random = np.random.default_rng(0)
    X, y = unlike_units(random)
    weights = random.integers(3, size=len(y)).astype(float)
    kept = weights > 0
    X[~kept] *= 5
    with_them, _ = fit(Dataset.of(form(X), y, example_weights=weights))
    without, _ = fit(Dataset.of(form(X[kept]), y[kept], example_weights=weights[kept]))
    assert with_them.scores(X) == pytest.approx(without.scores(X))


def test_a_level_stretch_does_not_end_the_search():
    """The first feature needs a narrow prior's weight, and the difference a far wider one's."""
    random = np.random.default_rng(0)
    plain, common, small = random.normal(size=(3, 3000))
    X, y = np.c_[plain, common, common + 1e-5 * small], plain + 3 * small > 0
    assert np.mean(fit(Dataset.of(X, y))[0].scores(X).argmax(axis=1) == y) > 0.98


@pytest.mark.parametrize("kind", ["words", "tf-idf", "dense"])
@pytest.mark.parametrize("knows_evidence", [True, False])
def test_new_examples_of_one_label_do_not_spoil_a_model(kind, knows_evidence):
    random = np.random.default_rng(0)
    y = random.integers(2, size=5000)
    chances = np.exp(random.normal(0, 0.15, (2, 600))) / np.arange(2, 602) ** 0.35
    X = (random.random((5000, 600)) < chances[y]).astype(float)
    if kind == "tf-idf":
        X *= random.uniform(0.05, 0.15, X.shape)
    X = X[:, :50] + random.normal(5, 0.1, (5000, 50)) if kind == "dense" else csr_matrix(X)
    old, _ = fit(Dataset.of(X[:1500], y[:1500]))
    if not knows_evidence:
        old = replace(old, evidence=None)
    new = 1500 + np.flatnonzero(y[1500:1700])
    continued, _ = fit(Dataset.of(X[new], y[new]), initial=old)
    before, after = (np.mean(m.scores(X[2000:]).argmax(1) == y[2000:]) for m in (old, continued))
    assert after > before - 0.02


def test_continuing_in_steps_comes_near_training_on_everything():
    random = np.random.default_rng(0)
    y = random.integers(3, size=5000)
    chances = np.exp(random.normal(0, 0.4, (3, 200))) / np.arange(2, 202) ** 0.6
    X, model = csr_matrix(random.random((5000, 200)) < chances[y], dtype=float), None
    for part in np.split(np.arange(2000), 20):
        model, _ = fit(Dataset.of(X[part], y[part]), initial=model)
    assert model.evidence.total == 2000
    whole, _ = fit(Dataset.of(X[:2000], y[:2000]))
    stepwise, at_once = (log_loss(y[2000:], probabilities(m, X[2000:])) for m in (model, whole))
    assert stepwise < 1.05 * at_once
