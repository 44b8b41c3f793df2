"""How time grows with the input: each job beside the same at ten times the size."""

import random
from functools import cache, partial
from itertools import chain

import nltk
import numpy as np
import texts
import treebanks
import workloads
from classifying import train_ours as train_classifier
from harness import Side, compare
from tagging import train_ours as train_tagger

from nltk_memm import Lexicon, MEMMChunker, TextClassifier, pos_tag_sents
from nltk_memm.estimator import MaxentEstimator


def growth():
    _classifiers()
    _training_taggers()
    _using_taggers()


def _row(name, job, small, large, prepare=tuple):
    """`job` gets what `prepare` gives, and then the input."""
    ours, larger = (
        Side(lambda *model, items=items: job(*model, items), None, prepare)
        for items in (small, large)
    )
    compare(name, ours, {"ten times as much": larger})


def _classifiers():
    _row("examples", train_classifier, _bags(10_000, 20), _bags(100_000, 20))
    _row("features", train_classifier, _bags(10_000, 20), _bags(10_000, 200))
    X = np.random.default_rng(0).normal(size=(100_000, 100))
    y = (X[:, :5] + X[:, 5:10] ** 3).argmax(axis=1)
    vectors = [({"vector": row}, label) for row, label in zip(X, y.tolist())]
    _row("vectors", train_classifier, vectors[::10], vectors)
    tenth = X[::10].copy(), y[::10]
    _row("MaxentEstimator", lambda data: MaxentEstimator().fit(*data), tenth, (X, y))
    reviews, _ = texts.workload("movie-texts")
    _row("TextClassifier", partial(TextClassifier.train, trace=0), reviews[::10], reviews)


def _training_taggers():
    brown, _ = workloads.tagging("brown")
    _row("training tokens", train_tagger, brown[::10], brown)
    words = list(map(nltk.untag, brown))
    _row("Lexicon.from_text", Lexicon.from_text, words[::10], words)
    vectors = np.random.default_rng(0).normal(size=(200_000, 50))
    entries = [(f"word{number}", vector) for number, vector in enumerate(vectors)]
    _row("Lexicon of vectors", Lexicon, dict(entries[::10]), dict(entries))
    ewt = treebanks.sentences("ewt-treebank", "train")
    _row("four columns", partial(train_tagger, columns=treebanks.COLUMNS), ewt[::10], ewt)
    old = cache(lambda: [train_tagger(workloads.tagging("treebank")[0])])
    new, _ = workloads.tagging("conll2000-pos")
    _row("adapting", lambda old, text: train_tagger(text, initial=old), new[::10], new, old)


def _using_taggers():
    sentences = list(map(list, nltk.corpus.brown.sents()[:50_000]))
    _row("pos_tag_sents", pos_tag_sents, sentences[::10], sentences)
    words = list(chain.from_iterable(sentences))
    treebank, _ = workloads.tagging("treebank")
    for name, detector in ("one sentence", None), ("with a detector", workloads.pos_detector):
        tagger = cache(lambda f=detector: [train_tagger(treebank, feature_detector=f)])
        _row(
            name, lambda tagger, tokens: tagger.tag(tokens), words[: 10**4], words[: 10**5], tagger
        )
    train, _ = workloads.tagging("ner-es")
    tokens = nltk.untag(chain.from_iterable(train))
    chunker = cache(lambda: [MEMMChunker.train_tagged(train, trace=0)])
    _row("spans of one sentence", MEMMChunker.spans, tokens[: 10**4], tokens[: 10**5], chunker)


def _bags(count, width):
    draw = random.Random(0)
    names = ({int(draw.paretovariate(0.2)) for _ in range(width)} for _ in range(count))
    return [(dict.fromkeys(bag, True), sum(w % 7 for w in bag if w < 40) % 5) for bag in names]
