"""Start-up, growth with the size of the input, and the calls that have no peer."""

import os
import random
import subprocess
import sys
import tempfile
from functools import cache, partial
from itertools import chain
from pathlib import Path

import nltk
import workloads
from classifying import train_ours as train_classifier
from harness import measure, report
from tagging import train_ours as train_tagger

from nltk_memm import MaxentClassifier

_TINY_JOBS = {
    "classifier": "MaxentClassifier.train([({'a': 1}, 0), ({'b': 1}, 1)]).classify({'a': 1})",
    "tagger": "MEMMTagger.train([[('a', 'x'), ('b', 'y')]]).tag(['a'])",
}


def _python(code, **environment):
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | environment)


def start_up():
    bare = measure(partial(_python, "import nltk"))
    for name, job in _TINY_JOBS.items():
        code = f"from nltk_memm import *; {job}"
        report(f"tiny {name}", measure(partial(_python, code)), "import nltk", bare)

        def uncached(code=code):
            with tempfile.TemporaryDirectory() as folder:
                _python(code, NUMBA_CACHE_DIR=folder)

        report(f"tiny {name}, first run", measure(uncached))


def growth():
    """Each job beside the same at ten times the size."""

    def compare(job, small, large, prepare=tuple):
        report(
            job, measure(small, None, prepare), "ten times as much", measure(large, None, prepare)
        )

    def examples(count, width):
        draw = random.Random(0)
        names = ({int(draw.paretovariate(0.2)) for _ in range(width)} for _ in range(count))
        return [
            (dict.fromkeys(words, True), sum(w % 7 for w in words if w < 40) % 5) for words in names
        ]

    base = partial(train_classifier, examples(10_000, 20))
    compare("examples", base, partial(train_classifier, examples(100_000, 20)))
    compare("features", base, partial(train_classifier, examples(10_000, 200)))
    train, _ = workloads.tagging("brown")
    compare("training tokens", partial(train_tagger, train[::10]), partial(train_tagger, train))
    words = [word for word, _ in chain.from_iterable(train)]
    treebank, _ = workloads.tagging("treebank")
    for detector in (None, workloads.pos_detector):
        tagger = cache(
            lambda detector=detector: [train_tagger(treebank, feature_detector=detector)]
        )
        job = "one sentence, detector" if detector else "one sentence"
        compare(job, lambda t: t.tag(words[:10_000]), lambda t: t.tag(words[:100_000]), tagger)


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
