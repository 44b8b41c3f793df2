"""The English model against `nltk.pos_tag`, on text that ours never saw."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from itertools import chain
from operator import ne
from pathlib import Path
from statistics import mean, median

import nltk
import workloads
from harness import Measurement, report

import nltk_memm
from nltk_memm.english.build.conventions import Sentence, Word, read_treebank
from nltk_memm.english.build.wordnet import read_lemmas

_UNSCORED = {"ADD", "AFX", "GW", "NFP", "XX", "-LRB-", "-RRB-"}
_TAGS_OF_PARTS = {"noun": "NN NNS", "adj": "JJ JJR JJS", "verb": "VB VBD VBG VBN VBP VBZ"}
_FIRST_CALL = """
import time, nltk_memm
start = time.perf_counter()
nltk_memm.pos_tag(["Book", "a", "table"])
print(time.perf_counter() - start)
"""


def _texts():
    texts = {
        name: list(read_treebank(Path(os.environ["UD_DATA"], f"en_{stem}-ud-test.conllu.gz")))
        for name, stem in (("EWT test", "ewt"), ("PUD", "pud"))
    }
    texts["treebank"] = [
        Sentence("", "", [Word(word, tag, -1, "") for word, tag in tagged if tag != "-NONE-"])
        for tagged in nltk.corpus.treebank.tagged_sents()[:2000]
    ]
    return texts


def _word_accuracy(tag_sents, sentences, recase=str):
    """On the treebank's tokens, but only those words on whose tags the conventions agree."""
    tagged = tag_sents([[recase(word.form) for word in sentence.words] for sentence in sentences])
    return mean(
        word.xpos == tag
        for sentence, pairs in zip(sentences, tagged)
        for word, (_, tag) in zip(sentence.words, pairs)
        if any(map(str.isalnum, word.form))
        if word.form.lower() != "to" and word.xpos not in _UNSCORED
    )


def _token_accuracy(tag_sents, sentences):
    """On all of NLTK's tokens, with the gold tags converted to its conventions."""
    gold = [sentence.with_nltks_tokens() for sentence in sentences]
    pairs = (zip(*both) for both in zip(gold, tag_sents(list(map(nltk.untag, gold)))))
    return mean(right == given for sentence in pairs for right, given in sentence if right[1])


def _wordnets_words(part):
    """Its lemmas of one part of speech that are single words in lower case."""
    lemmas = read_lemmas(Path(nltk.data.find("corpora/wordnet"), f"data.{part}"))
    return [lemma for lemma in lemmas if lemma.isalpha() and lemma.islower()]


def _share_alone(tag_sents, words, tags):
    """Of the words, each tagged by itself, the share that get one of the tags."""
    return mean(tag in tags.split() for [(_, tag)] in tag_sents([[word] for word in words]))


def accuracy():
    def row(name, score):
        ours, theirs = (100 * score(each.pos_tag_sents) for each in (nltk_memm, nltk))
        print(f"  {name:32}{ours:6.2f} | {theirs:6.2f}  nltk.pos_tag", flush=True)

    texts, genres = _texts(), defaultdict(list)
    for name, sentences in texts.items():
        row(f"{name}, words", partial(_word_accuracy, sentences=sentences))
        row(f"{name}, all tokens", partial(_token_accuracy, sentences=sentences))
    for recase in str.lower, str.upper:
        score = partial(_word_accuracy, sentences=texts["EWT test"], recase=recase)
        row(f"EWT test, {recase.__name__} case, words", score)
    for sentence in texts["EWT test"]:
        genres[sentence.document.partition("-")[0]].append(sentence)
    for genre, sentences in genres.items():
        row(f"EWT test, {genre}, words", partial(_word_accuracy, sentences=sentences))
    for part, tags in _TAGS_OF_PARTS.items():
        score = partial(_share_alone, words=_wordnets_words(part))
        row(f"lone {part}, right", partial(score, tags=tags))
        row(f"lone {part}, taken for a name", partial(score, tags="NNP NNPS"))


def settling():
    """How many tags a `decisive_lead` changes, and the accuracy with it and without."""
    gold = [sentence.with_nltks_tokens() for sentence in _texts()["EWT test"]]
    models = {"English, on EWT test": (nltk_memm.MEMMTagger.english(), gold)}
    for name in "treebank", "conll2000-pos", "ewt":
        train, test = workloads.tagging(name)
        models[name] = nltk_memm.MEMMTagger.train(train, trace=0), test
    for name, (tagger, test) in models.items():
        results = []
        for lead in tagger.decisive_lead, None:
            tagger.decisive_lead = lead
            tagged = tagger.tag_sents(map(nltk.untag, test))
            results.append((list(chain.from_iterable(tagged)), 100 * tagger.accuracy(test)))
        (settled, with_it), (searched, without) = results
        share = 100 * mean(map(ne, settled, searched))
        print(f"  {name:24}{share:.3f}% change; accuracy {with_it:.2f}, or else {without:.2f}")


def speed():
    """The two take turns on stretches of brown, so that each run's text is new."""
    brown = list(map(list, nltk.corpus.brown.sents()[:10_000]))
    stretches = [brown[start : start + 1000] for start in range(0, len(brown), 1000)]
    for package in nltk_memm, nltk:
        package.pos_tag(["loaded"])
    jobs = {
        "pos_tag": lambda package, text: list(map(package.pos_tag, text)),
        "pos_tag_sents": lambda package, text: package.pos_tag_sents(text),
    }
    for number, (name, job) in enumerate(jobs.items()):
        runs = [
            [_seconds_a_token(partial(job, package), text) for package in (nltk_memm, nltk)]
            for text in stretches[number::2]
        ]
        ours, theirs = (Measurement(median(times), 0, None) for times in zip(*runs))
        report(name, ours, "nltk", theirs, per=1)
    command = [sys.executable, "-c", _FIRST_CALL]
    first = median(float(subprocess.check_output(command)) for _ in range(3))
    print(f"  {'first call':24}{first:9.3f} s")


def _seconds_a_token(job, text):
    start = time.perf_counter()
    job(text)
    return (time.perf_counter() - start) / sum(map(len, text))
