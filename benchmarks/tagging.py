"""The tagger and the chunker against CRFsuite, rustling and NLTK."""

import pickle
import tempfile
from functools import cache, partial
from itertools import chain
from pathlib import Path

import nltk
import numpy as np
import workloads
from harness import measure, report
from peers import CRFSUITE_TRAINERS, Crfsuite
from rustling.perceptron_pos_tagger import AveragedPerceptron

from nltk_memm import MEMMChunker, MEMMTagger
from nltk_memm.tag.evaluation import evaluate

_MANY_TAGS = ("brown", "turkish-morph")  # CRFsuite would take hours on these


def train_ours(tagged_sents, **options):
    return MEMMTagger.train(tagged_sents, trace=0, **options)


def _untagged(tagged_sents):
    return list(map(nltk.untag, tagged_sents))


def _accuracy(gold, tagger):
    return 100 * evaluate(gold, tagger.tag_sents(_untagged(gold)), bool).accuracy


class Rustling:
    def __init__(self, tagged_sents):
        self.model = AveragedPerceptron(random_seed=0)
        self.model.fit(_untagged(tagged_sents), [[tag for _, tag in s] for s in tagged_sents])

    def tag_sents(self, sentences):
        return list(map(list, map(zip, sentences, self.model.predict(sentences))))


def training(name):
    train, test = workloads.tagging(name)
    judge = partial(_accuracy, test)
    ours = measure(partial(train_ours, train), judge)
    for trainer in CRFSUITE_TRAINERS if name not in _MANY_TAGS else ():
        report(
            "train", ours, f"CRFsuite {trainer}", measure(partial(Crfsuite, train, trainer), judge)
        )
    rustling = measure(partial(Rustling, train), judge)
    report("train", ours, "rustling", rustling)


def tagging(name):
    """Every run starts from a model just loaded, so that the text is new to it."""
    train, test = workloads.tagging(name)
    text = _untagged(test)
    row = partial(report, per=sum(map(len, text)))
    with tempfile.TemporaryDirectory() as folder:
        train_ours(train).save(path := Path(folder, "model"))
        report(f"load {path.stat().st_size / 1e6:.1f} MB", measure(lambda: MEMMTagger.load(path)))

        def loaded():
            return [MEMMTagger.load(path)]

        batch = measure(lambda tagger: tagger.tag_sents(text), None, loaded)
        single = measure(lambda tagger: list(map(tagger.tag, text)), None, loaded)
        marginals = measure(lambda tagger: list(map(tagger.prob_tag, text)), None, loaded)
        row("nbest, 5", measure(lambda tagger: [tagger.nbest(s, 5) for s in text], None, loaded))
        row("logprob", measure(lambda tagger: list(map(tagger.logprob, test)), None, loaded))

    rustling = cache(lambda: [Rustling(train).model])
    row("tag_sents", batch, "rustling", measure(lambda model: model.predict(text), None, rustling))
    usual = dict(chain.from_iterable(train))
    floor = measure(lambda: [list(zip(tokens, map(usual.get, tokens))) for tokens in text])
    row("tag_sents", batch, "floor: one lookup and one pair for each token", floor)
    if name in _MANY_TAGS:
        return

    @cache
    def perceptron():
        tagger = nltk.PerceptronTagger(load=False)
        tagger.train(train)
        return [tagger]

    row(
        "tag",
        single,
        "PerceptronTagger",
        measure(lambda t: list(map(t.tag, text)), None, perceptron),
    )
    crfsuite = cache(lambda: [Crfsuite(train, "passive-aggressive")])
    row(
        "prob_tag",
        marginals,
        "CRFsuite",
        measure(lambda t: list(map(t.prob_tag, text)), None, crfsuite),
    )

    def tag_sents(tagger):
        return tagger.tag_sents(text)

    ours = cache(lambda: [train_ours(train, feature_detector=workloads.pos_detector)])
    theirs = cache(
        lambda: [nltk.ClassifierBasedPOSTagger(train=train, classifier_builder=_unfitted)]
    )
    peer = measure(tag_sents, None, theirs)
    row("tag_sents, own detector", measure(tag_sents, None, ours), "ClassifierBasedTagger", peer)


def _unfitted(examples):
    """NLTK's MaxEnt with random weights: it tags as fast as one that took an hour to train."""
    encoding = nltk.BinaryMaxentFeatureEncoding.train(examples)
    return nltk.MaxentClassifier(encoding, np.random.default_rng(0).random(encoding.length()))


def chunking(name):
    train, test = workloads.tagging(name)
    trees, text = workloads.chunk_trees(train), _untagged(test)

    def f1(tagged):
        return 100 * evaluate(test, tagged, bool).entities.f1

    def judge(chunker):
        return f1([[((word, pos), tag) for word, pos, tag in s] for s in chunker.iob_sents(text)])

    ours = measure(lambda: MEMMChunker.train(trees, trace=0), judge)
    for trainer in CRFSUITE_TRAINERS:
        peer = measure(partial(Crfsuite, train, trainer), lambda model: f1(model.tag_sents(text)))
        report("train", ours, f"CRFsuite {trainer}", peer)
    pickled = cache(lambda: pickle.dumps(MEMMChunker.train(trees, trace=0)))
    parse = measure(
        lambda chunker: chunker.parse_sents(text), None, lambda: [pickle.loads(pickled())]
    )
    crfsuite = cache(lambda: [Crfsuite(train, "passive-aggressive")])
    peer = measure(lambda model: model.tag_sents(text), None, crfsuite)
    report("parse_sents", parse, "CRFsuite", peer, per=sum(map(len, text)))
