import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from nltk_memm import MaxentClassifier, TextClassifier
from nltk_memm.estimator import MaxentEstimator
from nltk_memm.linear import fitting

DICTS = [({"last": "ak"[n % 2], "length": n % 5}, "fm"[n % 2]) for n in range(30)]


@parametrize_with_checks([MaxentEstimator()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("container", [np.asarray, csr_matrix, pd.DataFrame])
@pytest.mark.parametrize(("n_classes", "C"), [(2, 2 * 0.5**2), (3, 0.5**2)])
def test_a_given_sigma_is_logistic_regression(container, n_classes, C):
    X, y = make_classification(200, 6, n_informative=4, n_classes=n_classes, random_state=0)
    weights = np.arange(200) % 3
    ours = MaxentEstimator(0.5, class_weight={0: 2}).fit(container(X), y, weights)
    theirs = LogisticRegression(alpha=1 / C, class_weight={0: 2}, tol=1e-9).fit(X, y, weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=2e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=2e-3)
    for test in (X, csr_matrix(X)):
        assert ours.predict_proba(test) == pytest.approx(theirs.predict_proba(X), abs=2e-3)


@pytest.mark.parametrize("estimator", [MaxentEstimator, LogisticRegression])
def test_class_weight_may_name_other_classes_only_if_it_names_all(estimator):
    X, y = make_classification(40, random_state=0)
    for class_weight in {"0": 1, "1": 5}, {0: 1, 2: 5}:
        with pytest.raises(ValueError, match="class_weight"):
            estimator(class_weight=class_weight).fit(X, y)
    more, exact = (estimator(class_weight=w).fit(X, y) for w in ({0: 1, 1: 5, 2: 3}, {1: 5}))
    assert more.coef_ == pytest.approx(exact.coef_)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("algorithm", ["lbfgs", "adagrad"])
def test_it_warns_at_max_iter(algorithm):
    X, y = make_classification(200, random_state=0)
    X = csr_matrix(X > 0, dtype=float)
    MaxentEstimator(algorithm=algorithm).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        MaxentEstimator(algorithm=algorithm, max_iter=1).fit(X, y)


def test_one_sample_weight_is_for_every_example():
    X, y = make_classification(40, random_state=0)
    one, each = (MaxentEstimator(1).fit(X, y, weight) for weight in (3, [3] * 40))
    assert one.coef_ == pytest.approx(each.coef_)


def test_dicts_give_the_classifiers_model():
    X, y = zip(*DICTS)
    estimator = pickle.loads(pickle.dumps(MaxentEstimator().fit(pd.Series(X), y)))
    wanted = [each.prob("m") for each in MaxentClassifier.train(DICTS).prob_classify_many(X)]
    assert estimator.predict_proba(X)[:, 1] == pytest.approx(wanted)
    assert cross_val_score(MaxentEstimator(), X, y).min() == 1
    with pytest.raises(ValueError, match="cannot stand in"):
        estimator.predict([[1, 2]])


def test_a_frame_may_have_categories_and_gaps():
    random = np.random.default_rng(0)
    year, zone = random.integers(1990, 2020, 400), random.integers(3, size=400)
    frame = pd.DataFrame(
        {
            "year": pd.array(year, "Int64"),
            "zone": pd.Categorical(zone),  # no weight on its number could single out the middle
            "note": random.choice(np.array(["a", "b", None]), 400),
            "noise": random.normal(size=400),
        }
    )
    y = (year > 2005) | (zone == 1)
    frame.loc[::40, "year"] = frame.loc[399, "noise"] = None
    estimator = MaxentEstimator().fit(frame[:300], y[:300])
    assert estimator.score(frame[300:], y[300:]) > 0.93
    assert not hasattr(estimator, "coef_")
    with pytest.raises(ValueError, match="same order"):
        estimator.predict(frame.iloc[:, ::-1])


def test_a_gap_in_an_array_is_unknown_and_not_zero():
    X, y = np.array([[n % 7, 2000.0 + 10 * (n % 2)] for n in range(100)]), np.arange(100) % 2
    X[:4, 1] = np.nan
    for first in (0, 4):
        estimator = MaxentEstimator().fit(X[first:], y[first:])
        assert estimator.score(X[4:], y[4:]) == 1
        assert estimator.predict_proba(X[:1])[0, 0] == pytest.approx(0.5, abs=0.2)
        assert estimator.coef_[0, 1] > 5 * abs(estimator.coef_[0, 0])


def test_rows_that_repeat_by_nature_are_not_taken_for_copies():
    random = np.random.default_rng(0)
    cells = random.integers(20, size=1000)
    X, y = 3 * np.eye(20)[cells], random.random(1000) < np.where(cells % 2, 0.9, 0.1)
    odd = MaxentEstimator().fit(X, y).predict_proba(X[cells % 2 == 1])[:, 1]
    assert odd.mean() == pytest.approx(0.9, abs=0.05)


def test_an_empty_column_has_no_weight():
    X = np.array([[np.nan, n % 2 - 0.5] for n in range(20)])
    ((empty, telling),) = MaxentEstimator(1, l1=0.1).fit(X, np.arange(20) % 2).coef_
    assert empty == 0 < telling


def test_several_labels_for_each_text_in_a_search():
    texts = ["wheat price", "oil price", "wheat and oil", "no news"] * 6
    y = np.array([[1, 0], [0, 1], [1, 1], [0, 0]] * 6)
    pipeline = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(MaxentEstimator()))
    sigma = "onevsrestclassifier__estimator__gaussian_prior_sigma"
    search = GridSearchCV(pipeline, {sigma: [0.001, 10]}, cv=2).fit(texts, y)
    assert search.predict(["oil, wheat", "news"]).tolist() == [[1, 1], [0, 0]]


def test_ctrl_c_is_passed_on(monkeypatch):
    def press_ctrl_c(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "solve", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        MaxentEstimator().fit(*zip(*DICTS))


def test_scikit_learn_is_optional():
    code = "import sys; sys.modules['sklearn'] = None; import nltk_memm.cli, nltk_memm.estimator"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "MaxentEstimator needs scikit-learn" in result.stderr.splitlines()[-1]


def test_features_of_one_example_get_scikit_learns_weights():
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 400)) * (random.random((60, 400)) < 0.02)
    y = random.integers(4, size=60)
    assert {0, 1, 2} <= set(np.count_nonzero(X, axis=0))
    theirs = LogisticRegression(alpha=1 / 4, tol=1e-9).fit(X, y)
    assert MaxentEstimator(2).fit(csr_matrix(X), y).coef_ == pytest.approx(theirs.coef_, abs=2e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_texts_give_the_text_classifiers_model(container):
    texts, y = [f"{word} film {n}" for n in range(10) for word in ("warm", "dull")], [1, 0] * 10
    estimator, wanted = (
        MaxentEstimator().fit(container(texts), y),
        TextClassifier.train(zip(texts, y)),
    )
    (row,) = estimator.predict_proba(container(["so warm"]))
    assert row[1] == pytest.approx(wanted.prob_classify("so warm").prob(1))
    assert cross_val_score(estimator, container(texts), y, cv=2).mean() == 1
    with pytest.raises(TypeError, match="expected a string"):
        estimator.predict([{"word": "warm"}])
