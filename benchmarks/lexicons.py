"""What a lexicon gains in accuracy, and costs in time, beside the same model without it."""

import gzip
import json
import pickle
from functools import partial
from importlib.resources import files

import nltk
import workloads
from harness import Side, compare, measure, report

from nltk_memm import Lexicon, MEMMChunker, MEMMTagger


def ewt_small():
    """Every twelfth training sentence, with a lexicon learnt from brown and EWT's words."""
    train, test = workloads.tagging("ewt")
    brown = list(map(list, nltk.corpus.brown.sents()))
    report("from_text, brown", measure(partial(Lexicon.from_text, brown)))
    lexicon = Lexicon.from_text(brown + list(map(nltk.untag, train)))
    _compare(
        lambda lexicons: MEMMTagger.train(train[::12], lexicons=lexicons, trace=0),
        lexicon,
        list(map(nltk.untag, test)),
        lambda tagger: tagger.accuracy(test),
    )


def ner_clusters():
    """Spanish entities, with the Brown clusters in the package spacy-lookups-data."""
    train, test = map(workloads.chunk_trees, workloads.tagging("ner-es"))
    packed = files("spacy_lookups_data").joinpath("data/es_lexeme_cluster.json.gz").read_bytes()
    clusters = json.loads(gzip.decompress(packed))  # each is its path, read backwards as a number
    lexicon = Lexicon({word: f"{number:020b}"[::-1] for word, number in clusters.items() if number})
    _compare(
        lambda lexicons: MEMMChunker.train(train, lexicons=lexicons, trace=0),
        lexicon,
        [tree.leaves() for tree in test],
        lambda chunker: chunker.accuracy(test).f_measure(),
    )


def _compare(train, lexicon, text, score):
    """Each run tags with a model just loaded, so that the text is new to it."""

    def tagging(model):
        pickled, accuracy = pickle.dumps(model), 100 * score(model)
        return Side(
            lambda fresh: fresh.tag_sents(text), lambda _: accuracy, lambda: [pickle.loads(pickled)]
        )

    ours, without = tagging(train([lexicon])), tagging(train([]))
    compare("tag_sents", ours, {"without the lexicon": without}, per=sum(map(len, text)))
