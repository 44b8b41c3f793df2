"""The classifier on magnitudes and on vectors, against scikit-learn. Scores are 100 x log loss."""

import math
from functools import partial

import nltk
import numpy as np
import workloads
from classifying import train_ours
from harness import Side, compare
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

SIGMA = 3.0


def magnitudes():
    """From dicts: our default, with its search for the prior, against one default fit."""
    for name, (train, test) in _tables().items():
        judge = partial(_log_loss, test)
        peer = Side(partial(_train_sklearn, train), judge)
        compare(name, Side(partial(train_ours, train), judge), {"SklearnClassifier": peer})


def vectors():
    """Our classifier gets a dict for each example, and scikit-learn gets the matrix."""
    X, X_test, y, y_test = _vectors()
    train, test = (
        [({"embedding": row}, label) for row, label in zip(rows, labels.tolist())]
        for rows, labels in ((X, y), (X_test, y_test))
    )

    def objective(model):
        loss = log_loss(y, model.predict_proba(X), normalize=False)
        return loss + (model.coef_**2).sum() / (2 * SIGMA**2)

    def to_objective(solver, target):
        """With the loosest tolerance that comes within 0.1% of ours."""
        for tolerance in 10.0 ** np.arange(-3, -7, -0.5):
            model = LogisticRegression(
                alpha=1 / SIGMA**2, solver=solver, tol=tolerance, max_iter=1000
            )
            if objective(model.fit(X, y)) <= 1.001 * target:
                break
        return Side(partial(model.fit, X, y), objective)

    job = partial(train_ours, train, gaussian_prior_sigma=SIGMA)
    target = job().training.objective
    peers = {solver: to_objective(solver, target) for solver in ("lbfgs", "newton-cg")}
    compare("given sigma", Side(job, lambda classifier: classifier.training.objective), peers)

    ours = Side(partial(train_ours, train), partial(_log_loss, test))
    peer = Side(
        partial(LogisticRegressionCV(scoring="neg_log_loss").fit, X, y),
        lambda model: 100 * log_loss(y_test, model.predict_proba(X_test)),
    )
    compare("default prior", ours, {"LogisticRegressionCV": peer})


def _train_sklearn(examples):
    return nltk.SklearnClassifier(LogisticRegression()).train(examples)


def _log_loss(test, classifier):
    answers = classifier.prob_classify_many([featureset for featureset, _ in test])
    chances = [max(answer.prob(label), 1e-16) for answer, (_, label) in zip(answers, test)]
    return -100 * np.log(chances).mean()


def _tables():
    """(training, test) examples of scikit-learn's bundled sets, a larger table, and a mixture."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(20_000, 20)) @ random.normal(size=(20, 20))
    labels = (causes @ random.normal(0, 0.2, (20, 4)) + random.gumbel(size=(20_000, 4))).argmax(1)
    arrays = {
        "breast-cancer": load_breast_cancer(return_X_y=True),
        "digits": load_digits(return_X_y=True),
        "unlike-units": ((causes + 10) * 10 ** random.uniform(-2, 4, 20), labels),
    }
    tables = {}
    for name, (X, y) in arrays.items():
        names = [f"x{number}" for number in range(X.shape[1])]
        examples = [(dict(zip(names, row)), label) for row, label in zip(X.tolist(), y.tolist())]
        tables[name] = train_test_split(examples, random_state=0)
    tables["line-and-length"] = [
        [({**featureset, "length": math.log(len(featureset))}, label) for featureset, label in part]
        for part in workloads.classification("line")
    ]
    return tables


def _vectors(size=30_000, width=384, n_labels=10):
    """Like sentence embeddings: correlated, of length 1, around a common direction."""
    random = np.random.default_rng(0)
    y = random.integers(n_labels, size=size + 5000)
    centres = random.normal(0, 0.14, (n_labels, width)) + random.normal(0, 0.5, width)
    X = (centres[y] + random.normal(size=(len(y), width))) * np.arange(1, width + 1) ** -0.5
    X = X @ np.linalg.qr(random.normal(size=(width, width)))[0]
    X = (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32)
    return X[:size], X[size:], y[:size], y[size:]
