"""`nltk-memm compile`."""

from typing import Any

import click

from ..classify.classifier import MaxentClassifier
from ..classify.text import TextClassifier
from ..corpus import read_tagged
from ..english import annotate
from ..tag.chunker import MEMMChunker
from ..tag.constraints import Constraints
from ..tag.tagger import MEMMTagger
from .demo import SAMPLE


@click.command("compile")
def compile_kernels() -> None:
    """Compile the inner loops now, so that later runs do not wait.

    It trains and uses a small model of each kind. Numba keeps the result, in NUMBA_CACHE_DIR if
    that is set.
    """
    sentences = list(read_tagged(SAMPLE / "sentences.pos"))
    words = [[word for word, _ in sentence] for sentence in sentences]
    annotate(" ".join(map(" ".join, words)))

    in_columns = [[(w, (t, f"A={t[0]}|B={t[-1]}", w.lower())) for w, t in s] for s in sentences]
    for tagger in (
        MEMMTagger.train(sentences, trace=0),
        MEMMTagger.train(in_columns, columns=("upos", "feats", "lemma"), trace=0),
        MEMMTagger.train(sentences, lambda tokens, index, _: {"word": tokens[index]}, trace=0),
    ):
        tagger.tag_sents(words)
        tagger.prob_tag(words[0])
        tagger.nbest(words[0], 2)

    chunked = [[((w, t), "B-NP" if t[0] == "N" else "O") for w, t in s] for s in sentences]
    chunker = MEMMChunker.train_tagged(chunked, trace=0)
    chunker.spans(sentences[0], Constraints({0: ["O"]}))

    for n_labels in (2, 3):  # two labels have kernels of their own
        texts = [(" ".join(tokens), n % n_labels) for n, tokens in enumerate(words)]
        _classify(TextClassifier.train(texts, trace=0), texts[0][0])
        for features in (
            lambda text: dict.fromkeys(text.split(), True),
            lambda text: dict.fromkeys(text.split(), 0.5),
            lambda text: {letter: letter in text for letter in "etxz"},  # most have most of these
        ):
            examples = [(features(text), label) for text, label in texts]
            for algorithm in ("lbfgs", "adagrad"):
                _classify(MaxentClassifier.train(examples, algorithm, trace=0), examples[0][0])


def _classify(classifier: Any, item: Any) -> None:
    classifier.classify(item)
    classifier.prob_classify(item)
    classifier.classify_many([item, item])
    classifier.prob_classify_many([item, item])
