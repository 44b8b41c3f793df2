"""`TextClassifier` beside fastText and an SVM, and `MaxentEstimator` on tf-idf."""

import os
import random
import tempfile
import warnings
from functools import partial

import fasttext
import numpy as np
from harness import Side, compare
from nltk import corpus
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from nltk_memm import TextClassifier
from nltk_memm.estimator import MaxentEstimator

TEXTS = ["movie-texts", "polarity", "reuters", "short-texts"]
OTHER_TEXTS = ["line-texts", "genres"]
TF_IDF = ["polarity", "line-texts"]

_HELD_OUT = {"movie-texts": 400, "polarity": 2000, "genres": 100, "short-texts": 1000}
_SIGMA = 5.0  # about the best for tf-idf


def workload(name):
    """(training, test) lists of (text, label)."""
    if name == "reuters":
        news, parts = corpus.reuters, {"training": [], "test": []}
        for file in news.fileids():
            if len(topics := news.categories(file)) == 1:
                parts[file.split("/")[0]].append((news.raw(file), topics[0]))
        return parts["training"], parts["test"]
    examples = list(_examples(name))
    random.Random(0).shuffle(examples)
    held_out = _HELD_OUT.get(name, 500)
    return examples[held_out:], examples[:held_out]


def texts(name):
    """From strings to a model, and from strings to labels. The score is accuracy."""
    train, test = workload(name)
    strings, gold = map(list, zip(*test))
    TextClassifier.train(train[:50], trace=0).classify("")

    def accuracy(given):
        return 100 * np.mean(np.array(given) == gold)

    def fit_svm():
        vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        if name == "short-texts":
            vectorizer.set_params(analyzer="char_wb", ngram_range=(1, 4))
        return make_pipeline(vectorizer, LinearSVC()).fit(*zip(*train))

    fit_ours = partial(TextClassifier.train, train, trace=0)
    ours = Side(fit_ours, lambda model: accuracy(model.classify_many(strings)))
    svm = Side(fit_svm, lambda model: accuracy(model.predict(strings)))
    fast = Side(partial(_fit_fasttext, train), lambda model: accuracy(_guesses(model, strings)))
    compare("train", ours, {"tf-idf and LinearSVC": svm, "fastText": fast})

    model, pipeline, few = fit_ours(), fit_svm(), strings[:200]
    ours = Side(partial(model.classify_many, strings))
    svm = Side(partial(pipeline.predict, strings))
    compare("classify_many", ours, {"tf-idf and LinearSVC": svm}, len(strings))
    ours = Side(lambda: [model.classify(text) for text in few])
    svm = Side(lambda: [pipeline.predict([text]) for text in few])
    compare("classify", ours, {"tf-idf and LinearSVC": svm}, len(few))


def tf_idf(name):
    """With a given sigma, the score is the objective; with the default, 100 x the test log loss."""
    warnings.simplefilter("ignore")  # of scikit-learn's changing defaults
    (train, y), (test, gold) = (zip(*part) for part in workload(name))
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    X, X_test = vectorizer.fit_transform(train), vectorizer.transform(test)
    is_binary = len(set(y)) == 2
    C = 2 * _SIGMA**2 if is_binary else _SIGMA**2  # two labels share one difference of weights
    MaxentEstimator().fit(X[:50], y[:50])

    def objective(model):
        loss = log_loss(y, model.predict_proba(X), normalize=False)
        return loss + (model.coef_**2).sum() / (2 * C)

    ours = Side(partial(MaxentEstimator(_SIGMA).fit, X, y), objective)
    target, peers = objective(ours.job()), {}
    for solver in ["lbfgs", "newton-cg", *(["liblinear"] if is_binary else [])]:
        for tolerance in np.logspace(-1 if solver == "liblinear" else -3, -7, 13):
            peer = LogisticRegression(alpha=1 / C, solver=solver, tol=tolerance, max_iter=1000)
            if objective(peer.fit(X, y)) <= 1.001 * target:  # the loosest that gets as far
                break
        peers[solver] = Side(partial(peer.fit, X, y), objective)
    compare(f"sigma {_SIGMA:g}", ours, peers)

    def test_loss(model):
        return 100 * log_loss(gold, model.predict_proba(X_test))

    ours = Side(partial(MaxentEstimator().fit, X, y), test_loss)
    theirs = Side(partial(LogisticRegressionCV(scoring="neg_log_loss").fit, X, y), test_loss)
    compare("default prior", ours, {"LogisticRegressionCV": theirs})


def _examples(name):
    if name == "line-texts":
        for item in corpus.senseval.instances("line.pos"):
            yield " ".join(t if isinstance(t, str) else t[0] for t in item.context), item.senses[0]
    elif name == "short-texts":
        for label in ("male", "female"):
            yield from ((word, label) for word in corpus.names.words(f"{label}.txt"))
    elif name == "genres":
        for file in corpus.brown.fileids():
            yield " ".join(corpus.brown.words(file)), corpus.brown.categories(file)[0]
    elif name == "polarity":
        for label in corpus.sentence_polarity.categories():
            lines = corpus.sentence_polarity.raw(categories=label).splitlines()
            yield from ((line, label) for line in lines)
    else:
        reviews = corpus.movie_reviews
        for label in reviews.categories():
            yield from ((reviews.raw(file), label) for file in reviews.fileids(label))


def _line(text):
    return " ".join(text.lower().split())


def _fit_fasttext(train):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{label} {_line(text)}\n" for text, label in train)
        file.flush()
        settings = {"epoch": 25, "lr": 1.0, "wordNgrams": 2, "dim": 50, "thread": os.cpu_count()}
        return fasttext.train_supervised(file.name, verbose=0, **settings)


def _guesses(model, strings):
    labels, _ = model.predict(list(map(_line, strings)))
    return [label.removeprefix("__label__") for (label,) in labels]
