"""Reading, tokenising and writing files, and `nltk-memm tag` as a whole process.

UDPipe runs if UDPIPE_MODELS has the model that treebanks.py keeps there.
"""

import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from harness import measure, report
from nltk import Tree
from nltk.tokenize import NLTKWordTokenizer
from treebanks import TREEBANKS

from nltk_memm import MEMMChunker
from nltk_memm.corpus import read_tagged
from nltk_memm.corpus.formats import read
from nltk_memm.corpus.guess import guess
from nltk_memm.corpus.reading import Settings
from nltk_memm.corpus.sentence import Tagging
from nltk_memm.storage import Source

_MILLION = 1_000_000


def formats():
    """The time for each token to be read, and to be read and written, without a model."""
    sentences = list(read_tagged(_treebank("en_ewt", "dev")))
    rows = [[f"{word}\t{tag}\n" for word, tag in sentence] for sentence in sentences]
    cells = [
        (number, word.replace('"', '""'), tag)
        for number, sentence in enumerate(sentences)
        for word, tag in sentence
    ]
    contents = {
        "tagged": "".join(" ".join(map("/".join, sentence)) + "\n" for sentence in sentences),
        "conll": "".join("".join(lines) + "\n" for lines in rows),
        "csv": "sentence,word,tag\n" + "".join('{},"{}",{}\n'.format(*row) for row in cells),
        "conllu": _text("en_ewt", "dev"),
        "text": _plain(_text("en_ewt", "dev")),
    }
    with tempfile.TemporaryDirectory() as folder:
        for format, content in contents.items():
            (path := Path(folder, format)).write_text(content * 4, "utf-8")
            n_tokens = sum(len(sentence.words()) for sentence in _read(path, format))
            reading = measure(partial(_read_words, path, format))
            if format == "text":
                split = NLTKWordTokenizer().tokenize
                theirs = measure(partial(_tokenize_lines, split, content * 4))
                report("read text", reading, "NLTKWordTokenizer", theirs, per=n_tokens)
            else:
                report(f"read {format}", reading, per=n_tokens)
            report("  and write it", measure(partial(_rewrite, path, format)), per=n_tokens)


def conllu(name):
    """A million tokens through the whole process, filling four columns."""
    stem = TREEBANKS[name]
    text = _text(stem, "test") + _text(stem, "dev") + _text(stem, "train")
    n_tokens = sum(line.partition("\t")[0].isdigit() for line in text.split("\n"))
    copies = -(-_MILLION // n_tokens)
    with tempfile.TemporaryDirectory() as folder:
        model, path = Path(folder, "model"), Path(folder, "text.conllu")
        path.write_text(text * copies, "utf-8")
        columns = "upos,xpos,feats,lemma"
        _command("train", _treebank(stem, "train"), "-o", model, "--tag-column", columns)
        ours = n_tokens * copies / _command("tag", model, path)
    print(f"  tag {n_tokens * copies:,} tokens: {ours:,.0f} a second")
    if (theirs := Path(os.environ.get("UDPIPE_MODELS", ""), f"{name}.udpipe")).exists():
        speed = _udpipe_speed(theirs, _text(stem, "test"))
        print(f"  UDPipe, once loaded: {speed:,.0f} a second | {ours / speed:.2f}x")


def jobs(millions=5, rounds=3):
    """Plain text in one process and in two, taking turns."""
    text = _plain(_text("en_ewt", "train"))  # a fifth of a million tokens
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "text")).write_text(text * 5 * millions, "utf-8")
        times = [[_command("tag", "english", path, "-j", n) for n in "12"] for _ in range(rounds)]
    one, two = map(median, zip(*times))
    print(f"  {millions}M tokens: {one:.1f} s, and with --jobs 2 {two:.1f} s | {one / two:.2f}x")


def chunk_types():
    """The same number of chunks, of more and more types."""
    MEMMChunker.train(_trees(3), trace=0)
    for n_types in (200, 800):
        report(f"{n_types} types", measure(partial(MEMMChunker.train, _trees(n_types), trace=0)))


def _treebank(stem, part):
    return Path(os.environ["UD_DATA"], f"{stem}-ud-{part}.conllu.gz")


def _text(stem, part):
    return gzip.decompress(_treebank(stem, part).read_bytes()).decode()


def _plain(treebank):
    """Its raw text, with a blank line between paragraphs."""
    lines = []
    for line in treebank.split("\n"):
        if line.startswith("# newpar"):
            lines.append("\n")
        elif line.startswith("# text = "):
            lines.append(line.removeprefix("# text = ") + "\n")
    return "".join(lines)


def _read(path, format):
    columns = ("upos",) if format == "conllu" else ()
    return read(guess(Source(path), Settings(format, tag_column=columns, needs_tags=False)))


def _read_words(path, format):
    for sentence in _read(path, format):
        sentence.words()


def _rewrite(path, format):
    for sentence in _read(path, format):
        sentence.render(Tagging([["X"] * len(sentence.words())]))


def _tokenize_lines(tokenize, text):
    for line in text.splitlines():
        tokenize(line)


def _command(*arguments):
    """The seconds that it takes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "nltk_memm", *map(str, arguments), "--quiet"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _udpipe_speed(path, text):
    """Tokens a second, from CoNLL-U to CoNLL-U. That does not depend on the length of the text."""
    from ufal import udpipe

    model = udpipe.Model.load(str(path))
    pipeline = udpipe.Pipeline(
        model, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu"
    )
    n_tokens = sum(line.partition("\t")[0].isdigit() for line in text.split("\n"))
    return n_tokens / measure(partial(pipeline.process, text)).seconds


def _trees(n_types):
    choose, trees = random.Random(0).randrange, []
    for _ in range(2000):
        children = []
        for label in (choose(n_types) for _ in range(3)):
            words = [f"w{label}x{choose(3)}" for _ in range(1 + choose(3))]
            children += [Tree(f"T{label}", words), f"o{choose(50)}"]
        trees.append(Tree("S", children))
    return trees
