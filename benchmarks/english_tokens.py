"""`sent_tokenize` and `word_tokenize` against NLTK's."""

import gzip
import os
import re
from functools import partial
from itertools import accumulate
from pathlib import Path

import nltk
from harness import Side, compare

from nltk_memm.english import tokenizers

_TREEBANKS = {"EWT test": "en_ewt-ud-test", "PUD": "en_pud-ud-test", "open GUM": "en_gum-open"}


def paragraphs(stem):
    """Each as a list of its sentences' texts."""
    path = Path(os.environ["UD_DATA"], f"{stem}.conllu.gz")
    parts = re.split(r"(?m)^# new(?:doc|par)\b", gzip.decompress(path.read_bytes()).decode())
    return [texts for part in parts if (texts := re.findall(r"(?m)^# text = (.*)", part))]


def f1(sent_tokenize, gold):
    """On the ends within paragraphs, since a paragraph's own end is given."""
    right = total = 0
    for texts in gold:
        true, found = _inner_ends(texts), _inner_ends(sent_tokenize(" ".join(texts)))
        right += len(true & found)
        total += len(true) + len(found)
    return 200 * right / total


def _inner_ends(texts):
    return set(accumulate(len("".join(text.split())) for text in texts[:-1]))


def sentences():
    for name, stem in _TREEBANKS.items():
        ours, theirs = (f1(each.sent_tokenize, paragraphs(stem)) for each in (tokenizers, nltk))
        print(f"  {name:24}{ours:6.2f} | {theirs:6.2f}  Punkt", flush=True)


def speed():
    """In microseconds a token."""
    workloads = {
        "a long text": ["\n\n".join(map(" ".join, paragraphs("en_gum-open")))],
        "short texts": [text for texts in paragraphs("en_ewt-ud-test") for text in texts],
    }
    for name, texts in workloads.items():
        n_tokens, _ = (sum(_lengths(each, texts)) for each in (tokenizers, nltk))  # loads both
        ours, theirs = (Side(partial(_lengths, each, texts)) for each in (tokenizers, nltk))
        compare(name, ours, {"nltk.word_tokenize": theirs}, n_tokens)


def _lengths(package, texts):
    return [len(package.word_tokenize(text)) for text in texts]
