"""The data of each benchmark. With `dev`, the test part is replaced by unseen training data."""

import gzip
import os
import random
from collections import Counter
from functools import cache
from pathlib import Path

from nltk import conlltags2tree, corpus
from nltk.classify.util import names_demo_features
from nltk.tag import ClassifierBasedPOSTagger

CLASSIFICATION = ["names", "line", "line-dense", "movies", "pos-dicts"]
TAGGING = ["treebank", "conll2000-pos", "ewt", "brown", "turkish-morph"]
CHUNKING = ["conll2000-chunk", "ner-es"]


def classification(name, seed=0, dev=False):
    """(training, test) lists of (featureset, label)."""
    if name == "pos-dicts":
        train, test = tagging("treebank", dev)
        if seed:
            sentences = train + test
            random.Random(seed).shuffle(sentences)
            train, test = sentences[: len(train)], sentences[len(train) :]
        return _pos_dicts(train), _pos_dicts(test)
    examples = list(_examples(name))
    if dev:
        random.Random(0).shuffle(examples)
        del examples[:500]
    random.Random(seed).shuffle(examples)
    held_out = 400 if name == "movies" else 500
    return examples[held_out:], examples[:held_out]


def tagging(name, dev=False):
    """(training, test) lists of tagged sentences. Chunking's tokens are (word, POS) pairs."""
    if name in ("ewt", "turkish-morph"):
        return _conllu(name, "train"), _conllu(name, "dev" if dev else "test")
    if name == "ner-es":
        files = "esp.train", "esp.testa" if dev else "esp.testb"
        return tuple(_pair_tokens(corpus.conll2002.iob_sents(file)) for file in files)
    if name == "treebank":
        sentences = list(corpus.treebank.tagged_sents())
        train, test = sentences[:3523], sentences[3523:]
    elif name == "brown":
        sentences = list(corpus.brown.tagged_sents())
        train, test = [s for i, s in enumerate(sentences) if i % 10], sentences[::10]
    elif name == "conll2000-pos":
        train, test = (list(corpus.conll2000.tagged_sents(f)) for f in ("train.txt", "test.txt"))
    else:
        train, test = (
            _pair_tokens(corpus.conll2000.iob_sents(f)) for f in ("train.txt", "test.txt")
        )
    cut = len(train) * 4 // 5
    return (train[:cut], train[cut:]) if dev else (train, test)


def chunk_trees(sentences):
    return [conlltags2tree([(*token, tag) for token, tag in sentence]) for sentence in sentences]


def pos_detector(tokens, index, history):
    return ClassifierBasedPOSTagger.feature_detector(None, tokens, index, history)


@cache
def _examples(name):
    if name == "names":
        return [
            (names_demo_features(word), label)
            for label in ("male", "female")
            for word in corpus.names.words(f"{label}.txt")
        ]
    if name == "movies":
        reviews = corpus.movie_reviews
        return [
            (dict.fromkeys(reviews.words(file), True), label)
            for label in reviews.categories()
            for file in reviews.fileids(label)
        ]
    return _line(dense=name == "line-dense")


def _line(dense):
    instances = list(corpus.senseval.instances("line.pos"))
    texts = [[t if isinstance(t, str) else t[0] for t in item.context] for item in instances]
    counts = Counter(word for text in texts for word in text)
    vocabulary = dict(counts.most_common(2000 if dense else 5000))
    examples = []
    for instance, text in zip(instances, texts):
        present = dict.fromkeys(text)
        if dense:
            features = {f"contains({word})": word in present for word in vocabulary}
        else:
            features = {f"contains({word})": True for word in present if word in vocabulary}
        for offset in (-3, -2, -1, 1, 2, 3):
            place = instance.position + offset
            features[f"word({offset})"] = text[place] if 0 <= place < len(text) else "<none>"
        examples.append((features, instance.senses[0]))
    return examples


def _pos_dicts(sentences):
    examples = []
    for sentence in sentences:
        words, tags = zip(*sentence)
        for index, tag in enumerate(tags):
            features = pos_detector(words, index, tags[:index])
            # scikit-learn refuses None
            examples.append(({name: str(value) for name, value in features.items()}, tag))
    return examples


def _pair_tokens(sentences):
    return [
        [((word, pos), tag) for word, pos, tag in sentence] for sentence in sentences if sentence
    ]


def _conllu(name, part):
    """Universal Dependencies files, gzipped, from the folder that UD_DATA names."""
    stem = "en_ewt" if name == "ewt" else "tr_imst"
    path = Path(os.environ["UD_DATA"], f"{stem}-ud-{part}.conllu.gz")
    blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [
        [(r[1], r[3] if name == "ewt" else f"{r[3]}|{r[5]}") for r in block if r[0].isdigit()]
        for block in rows
    ]
