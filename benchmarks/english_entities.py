"""`ne_chunk` and `annotate` beside NLTK and spaCy, on text that our models never saw."""

import gzip
import os
from pathlib import Path

import nltk
from entities import f1_of
from harness import Side, compare, race, report
from nltk.corpus import brown, reuters, wordnet
from nltk.tokenize.treebank import TreebankWordDetokenizer
from peers import small_spacy

import nltk_memm
from nltk_memm.tag.spans import spans_of, tree_to_spans

# The file, and its columns of words and of tags.
_TESTS = {
    "EWT test": ("uner/en_ewt-ud-test.iob2.gz", 1, 2),
    "PUD": ("uner/en_pud-ud-test.iob2.gz", 1, 2),
    "WikiGold": ("wikigold/wikigold.conll.gz", 0, 1),
}
_TYPES = {
    **dict.fromkeys(["PER", "PERSON"], "person"),
    **dict.fromkeys(["ORG", "ORGANIZATION"], "organisation"),
    **dict.fromkeys(["LOC", "LOCATION", "GPE", "GSP", "FAC", "FACILITY"], "place"),
}
_SAMPLE = 20
_FICTION = ["fiction", "mystery", "adventure", "romance"]


def accuracy():
    """F1 of the exact spans of persons, organisations and places, on gold tokens."""
    nlp = small_spacy()
    for name, layout in _TESTS.items():
        sentences, taggings = _read(*layout)
        gold = _scored(map(spans_of, taggings))
        trees = nltk_memm.ne_chunk_sents(nltk_memm.pos_tag_sents(sentences))
        found = {
            "ours": [tree_to_spans(tree, 0)[1] for tree in trees],
            "NLTK": _nltks_spans(sentences),
            "spaCy": _spacys_spans(nlp, sentences),
        }
        scores = (f"{f1_of(gold, _scored(spans)):6.2f} {who}" for who, spans in found.items())
        print(f"  {name:24}{' | '.join(scores)}", flush=True)


def speed():
    """Times are for each word. spaCy, being slow, gets every twentieth paragraph or text."""
    tagged = nltk_memm.pos_tag_sents(brown.sents(categories="news")[:1000])
    compare(
        "ne_chunk_sents",
        Side(lambda: list(nltk_memm.ne_chunk_sents(tagged)), None, _loaded),
        {"nltk": Side(lambda: list(nltk.ne_chunk_sents(tagged)))},
        per=sum(map(len, tagged)),
    )
    join = TreebankWordDetokenizer().detokenize
    paragraphs = [" ".join(map(join, each)) for each in brown.paras(categories=_FICTION)]
    examples = (text for synset in wordnet.all_synsets() for text in synset.examples())
    titles = (reuters.raw(name).partition("\n")[0] for name in reuters.fileids())
    short = [*examples, *titles][:50_000]
    nlp = small_spacy()
    _race_annotate("annotate, fiction", paragraphs, lambda texts: ["\n\n".join(texts)], nlp)
    _race_annotate("annotate, short texts", short, list, nlp)


def _race_annotate(job, texts, grouped, nlp):
    def side(annotate, texts):
        whole = grouped(texts)
        return Side(lambda: [len(annotate(text)) for text in whole], None, _loaded)

    ours, theirs = race(side(nltk_memm.annotate, texts), side(nlp, texts[::_SAMPLE]))
    ours = ours._replace(seconds=ours.seconds / _words(texts))
    theirs = theirs._replace(seconds=theirs.seconds / _words(texts[::_SAMPLE]))
    report(job, ours, "spaCy", theirs, per=1)


def _words(texts):
    return sum(len(text.split()) for text in texts)


def _loaded():
    nltk_memm.annotate("Load it in Oslo.")
    return ()


def _read(name, word_column, tag_column):
    text = gzip.decompress(Path(os.environ["ENTITY_DATA"], name).read_bytes()).decode()
    sentences, taggings = [], []
    for block in text.strip().split("\n\n"):
        lines = [line for line in block.splitlines() if not (word_column and line[0] == "#")]
        rows = [line.split("\t" if word_column else " ") for line in lines]
        if rows and rows[0][0] != "-DOCSTART-":
            sentences.append([row[word_column] for row in rows])
            taggings.append([row[tag_column] for row in rows])
    return sentences, taggings


def _scored(sentences):
    return {
        (number, start, end, _TYPES[label])
        for number, spans in enumerate(sentences)
        for start, end, label in spans
        if label in _TYPES
    }


def _nltks_spans(sentences):
    """It is forgiven its nationality adjectives."""
    for tree in nltk.ne_chunk_sents(nltk.pos_tag_sents(sentences)):
        tokens, spans = tree_to_spans(tree, 0)
        yield [span for span in spans if {tag for _, tag in tokens[span[0] : span[1]]} != {"JJ"}]


def _spacys_spans(nlp, sentences):
    """It is forgiven its "the" and its "'s"."""
    from spacy.tokens import Doc

    for doc in nlp.pipe(Doc(nlp.vocab, words) for words in sentences):
        yield [
            (x.start + (x[0].lower_ == "the"), x.end - (x[-1].lower_ in ("'s", "’s")), x.label_)
            for x in doc.ents
        ]
