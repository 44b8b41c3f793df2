"""The UPOS and lemmas of `english-ud`, NLTK and spaCy, on the tokens of treebanks."""

import os
from pathlib import Path
from statistics import mean

import nltk
from peers import small_spacy

from nltk_memm import MEMMTagger
from nltk_memm.english.build.conventions import read_treebank
from nltk_memm.storage.ready_made import READY_MADE

_CONTENT = {"NOUN", "VERB", "ADJ", "ADV"}
_WORDNETS_PARTS = {"J": "a", "R": "r", "V": "v"}  # by a Penn tag's first letter


def _ours(sentences):
    tagged = MEMMTagger.load(READY_MADE["english-ud"]).tag_sents(sentences)
    return [(upos, lemma) for sentence in tagged for _, (upos, _, lemma) in sentence]


def _nltks(sentences):
    """It has no UPOS: its "universal" tags are an older set."""
    lemmatize = nltk.WordNetLemmatizer().lemmatize
    return [
        (None, lemmatize(word.lower(), _WORDNETS_PARTS.get(tag[0], "n")))
        for sentence in nltk.pos_tag_sents(sentences)
        for word, tag in sentence
    ]


def _spacys(sentences):
    from spacy.tokens import Doc

    pipeline = small_spacy()
    documents = pipeline.pipe(Doc(pipeline.vocab, words) for words in sentences)
    return [(token.pos_, token.lemma_) for document in documents for token in document]


def accuracy():
    """Lemmas are those of nouns, verbs, adjectives and adverbs, compared in any case."""
    for name, stem in ("EWT test", "ewt"), ("PUD", "pud"):
        text = list(read_treebank(Path(os.environ["UD_DATA"], f"en_{stem}-ud-test.conllu.gz")))
        sentences = [[word.form for word in sentence.words] for sentence in text]
        gold = [word for sentence in text for word in sentence.words]
        for system, analyse in ("ours", _ours), ("NLTK", _nltks), ("spaCy", _spacys):
            pairs = list(zip(gold, analyse(sentences), strict=True))
            tags = mean(word.upos == upos for word, (upos, _) in pairs)
            lemmas = mean(
                word.lemma.lower() == lemma.lower()
                for word, (_, lemma) in pairs
                if word.upos in _CONTENT
            )
            upos = f"UPOS {100 * tags:.2f}" if tags else ""
            print(f"  {name:10}{system:7}{upos:12}lemmas {100 * lemmas:.2f}", flush=True)
