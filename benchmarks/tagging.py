"""The tagger and the chunker against CRFsuite, rustling and NLTK."""

import pickle
import tempfile
from functools import cache, partial
from itertools import chain
from pathlib import Path

import nltk
import numpy as np
import workloads
from harness import Side, compare, measure, report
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
    trainers = () if name in _MANY_TAGS else CRFSUITE_TRAINERS
    peers = {f"CRFsuite {t}": Side(partial(Crfsuite, train, t), judge) for t in trainers}
    peers["rustling"] = Side(partial(Rustling, train), judge)
    compare("train", Side(partial(train_ours, train), judge), peers)


def tagging(name):
    with tempfile.TemporaryDirectory() as folder:
        train, test = workloads.tagging(name)
        train_ours(train).save(path := Path(folder, "model"))
        report(f"load {path.stat().st_size / 1e6:.1f} MB", measure(lambda: MEMMTagger.load(path)))
        _tagging(name, train, test, lambda: [MEMMTagger.load(path)])


def _tagging(name, train, test, loaded):
    """Every run starts from a model just loaded, so that the text is new to it."""
    text, usual = _untagged(test), dict(chain.from_iterable(train))
    row = partial(compare, per=sum(map(len, text)))
    rustling = cache(lambda: [Rustling(train).model])

    def each(method, prepare, items=text):
        return Side(lambda tagger: list(map(getattr(tagger, method), items)), None, prepare)

    def batch(sentences):
        floor = Side(lambda: [list(zip(tokens, map(usual.get, tokens))) for tokens in sentences])
        peers = {
            "rustling": Side(lambda model: model.predict(sentences), None, rustling),
            "floor: one lookup and one pair for each token": floor,
        }
        return Side(lambda tagger: tagger.tag_sents(sentences), None, loaded), peers

    row("tag_sents", *batch(text))
    if name in _MANY_TAGS:
        return

    @cache
    def perceptron():
        tagger = nltk.PerceptronTagger(load=False)
        tagger.train(train)
        return [tagger]

    crfsuite = cache(lambda: [Crfsuite(train, "passive-aggressive")])
    row("tag", each("tag", loaded), {"PerceptronTagger": each("tag", perceptron)})
    row("prob_tag", each("prob_tag", loaded), {"CRFsuite": each("prob_tag", crfsuite)})

    def tag_sents(tagger):
        return tagger.tag_sents(text)

    ours = cache(lambda: [train_ours(train, feature_detector=workloads.pos_detector)])
    theirs = cache(
        lambda: [nltk.ClassifierBasedPOSTagger(train=train, classifier_builder=_unfitted)]
    )
    peer = {"ClassifierBasedTagger": Side(tag_sents, None, theirs)}
    row("tag_sents, own detector", Side(tag_sents, None, ours), peer)
    alone = partial(report, per=sum(map(len, text)))
    alone("nbest, 5", measure(lambda tagger: [tagger.nbest(s, 5) for s in text], None, loaded))
    alone("logprob", measure(*each("logprob", loaded, test)))
    if name == "treebank":
        brown = list(nltk.corpus.brown.sents()[:15_000])
        compare("tag_sents, on brown", *batch(brown), per=sum(map(len, brown)))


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

    def judge_peer(model):
        return f1(model.tag_sents(text))

    peers = {
        f"CRFsuite {t}": Side(partial(Crfsuite, train, t), judge_peer) for t in CRFSUITE_TRAINERS
    }
    compare("train", Side(lambda: MEMMChunker.train(trees, trace=0), judge), peers)
    pickled = cache(lambda: pickle.dumps(MEMMChunker.train(trees, trace=0)))

    def loaded():
        return [pickle.loads(pickled())]

    ours = Side(lambda chunker: chunker.parse_sents(text), None, loaded)
    crfsuite = cache(lambda: [Crfsuite(train, "passive-aggressive")])
    peer = Side(lambda model: model.tag_sents(text), None, crfsuite)
    compare("parse_sents", ours, {"CRFsuite": peer}, per=sum(map(len, text)))
    alone = partial(report, per=sum(map(len, text)))
    alone("spans", measure(lambda chunker: list(map(chunker.spans, text)), None, loaded))
    _entities(train, text)


def _entities(train, text):
    """A chunker of words alone, on the test sentences as strings."""
    words = [[(word, tag) for (word, _), tag in sentence] for sentence in train]
    pickled = cache(lambda: pickle.dumps(MEMMChunker.train_tagged(words, trace=0)))
    lines = [" ".join(word for word, _ in tokens) for tokens in text]

    def row(job, texts):
        timed = measure(
            lambda chunker: list(map(chunker.entities, texts)),
            prepare=lambda: [pickle.loads(pickled())],
        )
        report(job, timed, per=sum(map(len, text)))

    row("entities, one text", ["\n\n".join(lines)])
    row("entities, by sentence", lines)
