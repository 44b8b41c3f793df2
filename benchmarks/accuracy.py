"""The tagger's accuracy in detail, with default settings."""

import os
import random
from itertools import chain
from pathlib import Path
from statistics import mean, stdev

import nltk
import numpy as np
import workloads
from tagging import train_ours

from nltk_memm import MEMMChunker
from nltk_memm.corpus import read_tagged
from nltk_memm.tag.evaluation import evaluate


def _evaluate(tagger, gold):
    return evaluate(gold, tagger.tag_sents(map(nltk.untag, gold)), tagger.knows)


def _calibration_error(tagger, gold, bins=15):
    """The gap between confidence and accuracy, averaged over bins of confidence."""
    guesses = [guess for sentence in gold for _, guess in tagger.prob_tag(nltk.untag(sentence))]
    confidence = np.array([guess.prob(guess.max()) for guess in guesses])
    right = [guess.max() == tag for guess, (_, tag) in zip(guesses, chain.from_iterable(gold))]
    gaps = np.bincount((confidence * bins).astype(int).clip(max=bins - 1), confidence - right)
    return np.abs(gaps).sum() / len(guesses)


def accuracy():
    for name in workloads.TAGGING:
        train, test = workloads.tagging(name)
        result = _evaluate(tagger := train_ours(train), test)
        shares = {
            "all": result.accuracy,
            "known": result.known,
            "unknown": result.unknown,
            "without traces": result.without_traces,
            "calibration error": _calibration_error(tagger, test),
        }
        cells = (f"{label} {100 * share:.2f}" for label, share in shares.items() if share)
        print(f"  {name:15}", *cells, sep="  ", flush=True)
    train, test = workloads.tagging("treebank")
    text, results = train + test, []
    for fold in range(10):
        start, stop = len(text) * fold // 10, len(text) * (fold + 1) // 10
        results.append(_evaluate(train_ours(text[:start] + text[stop:]), text[start:stop]))
    for measure in ("accuracy", "known", "unknown", "without_traces"):
        shares = [100 * getattr(result, measure) for result in results]
        print(f"  treebank, ten folds: {measure} {mean(shares):.2f} ± {stdev(shares):.2f}")


def other_cases():
    """The test text as written, and in lower, upper and title case."""
    cases = str, str.lower, str.upper, str.title
    train, test = workloads.tagging("treebank")
    tagger = train_ours(train)
    scores = [tagger.accuracy([[(f(w), tag) for w, tag in s] for s in test]) for f in cases]
    print("  treebank", *(f"{100 * score:.2f}" for score in scores))
    train, test = workloads.tagging("ner-es")
    chunker = MEMMChunker.train_tagged(train, trace=0)
    texts = ([[((f(w), pos), tag) for (w, pos), tag in s] for s in test] for f in cases)
    scores = [chunker.accuracy(workloads.chunk_trees(text)).f_measure() for text in texts]
    print("  ner-es  ", *(f"{100 * score:.2f}" for score in scores))


def adapting():
    """A treebank tagger meets 200 sentences of EWT, with Penn tags: accuracy on both test parts."""
    old, old_test = workloads.tagging("treebank")
    new, new_test = (
        list(
            read_tagged(
                Path(os.environ["UD_DATA"], f"en_ewt-ud-{part}.conllu.gz"), tag_column="xpos"
            )
        )
        for part in ("train", "test")
    )
    new, before = random.Random(0).sample(new, 200), train_ours(old)
    taggers = {
        "before": before,
        "adapted": train_ours(new, initial=before),
        "trained on both": train_ours(old + new),
    }
    for name, tagger in taggers.items():
        scores = (100 * tagger.accuracy(test) for test in (old_test, new_test))
        print(f"  {name:16}", "treebank {:.2f}  EWT {:.2f}".format(*scores))
