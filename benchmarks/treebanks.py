"""One model for every column of a treebank, against UDPipe 1.

UDPipe trains for minutes, so it runs only if UDPIPE_MODELS names a folder to keep its models in.
"""

import gzip
import os
import tempfile
import time
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean

import nltk
from harness import Side, compare, measure, report

from nltk_memm import MEMMTagger

TREEBANKS = {"turkish-treebank": "tr_imst", "ewt-treebank": "en_ewt"}
COLUMNS = "upos", "xpos", "feats", "lemma"
_SCORED = {"UPOS": [0], "XPOS": [1], "FEATS": [2], "UPOS and FEATS": [0, 2], "lemma": [3]}


def treebank(name):
    train, test = (sentences(name, part) for part in ("train", "test"))
    words = list(map(nltk.untag, test))
    job = partial(MEMMTagger.train, train, columns=COLUMNS, trace=0)
    with tempfile.TemporaryDirectory() as folder:
        training = measure(job, lambda tagger: tagger.save(Path(folder, "model")))
        report("train", training)
        load = partial(MEMMTagger.load, Path(folder, "model"))
        _print_scores("ours", test, load().tag_sents(words))
        ours = Side(lambda tagger: tagger.tag_sents(words), None, lambda: [load()])
        n_tokens = sum(map(len, words))
        if "UDPIPE_MODELS" not in os.environ:
            report("tag_sents", measure(*ours), per=n_tokens)
            return
        udpipe = Udpipe(name, Path(os.environ["UDPIPE_MODELS"], f"{name}.udpipe"))
        _print_scores("UDPipe", test, udpipe.tag_sents(words))
        compare("tag_sents", ours, {"UDPipe": Side(partial(udpipe.tag_sents, words))}, n_tokens)


class Udpipe:
    """Its default tagger, which stops training by the development part."""

    def __init__(self, name, path):
        from ufal import udpipe

        self._udpipe = udpipe
        if not path.exists():
            train, dev = (self._read(_text(name, part)) for part in ("train", "dev"))
            start, error = time.perf_counter(), udpipe.ProcessingError()
            model = udpipe.Trainer.train(
                "morphodita_parsito", train, dev, "none", "", "none", error
            )
            print(f"  UDPipe trained in {time.perf_counter() - start:.0f} s")
            path.write_bytes(model)
        self._model = udpipe.Model.load(str(path))

    def tag_sents(self, sentences):
        return list(map(self._tag, sentences))

    def _tag(self, words):
        sentence = self._udpipe.Sentence()
        for word in words:
            sentence.addWord(word)
        self._model.tag(sentence, "")
        tagged = list(sentence.words)[1:]
        return [(w.form, (w.upostag, w.xpostag or "_", w.feats or "_", w.lemma)) for w in tagged]

    def _read(self, text):
        reader = self._udpipe.InputFormat.newConlluInputFormat()
        sentences = self._udpipe.Sentences()
        reader.setText(text)
        while reader.nextSentence(sentence := self._udpipe.Sentence()):
            sentences.push_back(sentence)
        return sentences


def _text(name, part):
    path = Path(os.environ["UD_DATA"], f"{TREEBANKS[name]}-ud-{part}.conllu.gz")
    return gzip.decompress(path.read_bytes()).decode()


def sentences(name, part):
    """Blank cells are kept as "_", and so are scored as UDPipe's are."""
    texts = _text(name, part).split("\n\n")
    blocks = ([line.split("\t") for line in text.split("\n")] for text in texts)
    return [
        [(r[1], (r[3], r[4], r[5], r[2])) for r in rows if r[0].isdigit()]
        for rows in blocks
        if rows[0][0]
    ]


def _print_scores(who, gold, tagged):
    pairs = [(right, given) for (_, right), (_, given) in zip(chain(*gold), chain(*tagged))]
    shares = {
        name: mean(all(right[n] == given[n] for n in columns) for right, given in pairs)
        for name, columns in _SCORED.items()
    }
    print(f"  {who:8}", *(f"{name} {100 * share:.2f}" for name, share in shares.items()), sep="  ")
