"""Start-up, the cost of the patch, and the calls that have no peer."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import nltk
import numpy as np
import workloads
from classifying import train_ours as train_classifier
from harness import Side, compare, measure, report
from tagging import train_ours as train_tagger

from nltk_memm import MaxentClassifier, patch_nltk

_TINY_JOBS = {
    "classifier": "MaxentClassifier.train([({'a': 1}, 0), ({'b': 1}, 1)]).classify({'a': 1})",
    "tagger": "MEMMTagger.train([[('a', 'x'), ('b', 'y')]]).tag(['a'])",
    "pos_tag": "pos_tag(['a'])",
}


def _python(code, **environment):
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | environment)


def start_up():
    bare = {"import nltk": Side(partial(_python, "import nltk"))}
    for name, job in _TINY_JOBS.items():
        code = f"from nltk_memm import *; {job}"
        compare(f"tiny {name}", Side(partial(_python, code)), bare)

        def uncached(code=code):
            with tempfile.TemporaryDirectory() as folder:
                _python(code, NUMBA_CACHE_DIR=folder)

        report(f"tiny {name}, first run", measure(uncached))


def patched():
    """As `nltk.ne_chunk` and `maxent_pos_tagger` do: wrap stored weights anew, and then tag."""
    encoding = nltk.BinaryMaxentFeatureEncoding.train(workloads.classification("pos-dicts")[0])
    weights = np.random.default_rng(0).random(encoding.length())
    text = list(map(nltk.untag, workloads.tagging("treebank")[1]))

    def load_and_tag(sentences):
        classifier = nltk.MaxentClassifier(encoding, weights)
        return nltk.ClassifierBasedPOSTagger(classifier=classifier).tag_sents(sentences)

    for size in 1, 300:
        job = partial(load_and_tag, text[:size])
        ours = Side(job, None, lambda: patch_nltk() or ())
        compare(f"{size} sentences", ours, {"without the patch": Side(job)})


def other_calls():
    train, _ = workloads.classification("line")
    plain = measure(partial(train_classifier, train))
    binary = nltk.BinaryMaxentFeatureEncoding.train(train)
    own = nltk.classify.maxent.FunctionBackedMaxentFeatureEncoding(
        binary.encode, binary.length(), binary.labels()
    )
    for job, options in {
        "cg": {"algorithm": "cg"},
        "adagrad": {"algorithm": "adagrad"},
        "IIS": {"algorithm": "IIS"},
        "l1=1": {"l1": 1},
        "sigma 'auto'": {"gaussian_prior_sigma": "auto"},
        "binary encoding": {"encoding": binary},
        "own encoding": {"encoding": own},
    }.items():
        report(
            f"train, {job}", measure(partial(train_classifier, train, **options)), "default", plain
        )
    bayes = nltk.NaiveBayesClassifier.train(train)
    report("from_nltk, Naive Bayes", measure(partial(MaxentClassifier.from_nltk, bayes)))
    theirs = nltk.MaxentClassifier(binary, [0.5] * binary.length())
    report("from_nltk, MaxEnt", measure(partial(MaxentClassifier.from_nltk, theirs)))
    treebank, _ = workloads.tagging("treebank")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        report("save classifier", measure(partial(train_classifier(train).save, path)))
        report("load classifier", measure(partial(MaxentClassifier.load, path)))
        report("save tagger", measure(partial(train_tagger(treebank).save, path)))
