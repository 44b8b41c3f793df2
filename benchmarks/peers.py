"""spaCy, and CRFsuite with the word, shape, affix and window features that its users write."""

import os
import re
import tempfile
from functools import cache
from pathlib import Path

import pycrfsuite

CRFSUITE_TRAINERS = {
    "L-BFGS": ("lbfgs", {"c2": 0.1, "max_iterations": 100}),
    "passive-aggressive": ("pa", {"max_iterations": 10}),
}


class Crfsuite:
    def __init__(self, tagged_sents, trainer_name):
        trainer = pycrfsuite.Trainer(*CRFSUITE_TRAINERS[trainer_name], verbose=False)
        for sentence in tagged_sents:
            tokens, tags = zip(*sentence)
            trainer.append(_features(tokens), tags)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder, "model")))
            self._tagger = pycrfsuite.Tagger()
            self._tagger.open(path)
        self._labels = self._tagger.labels()

    def tag_sents(self, sentences):
        return [list(zip(tokens, self._tagger.tag(_features(tokens)))) for tokens in sentences]

    def prob_tag(self, tokens):
        self._tagger.set(_features(tokens))
        marginal = self._tagger.marginal
        return [(t, {tag: marginal(tag, i) for tag in self._labels}) for i, t in enumerate(tokens)]


@cache
def _shape(word):
    kinds = (
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))


def _features(tokens):
    has_pos = isinstance(tokens[0], tuple)
    words = ["<s>", "<s>", *(token[0] if has_pos else token for token in tokens), "</s>", "</s>"]
    lower, shapes = [word.lower() for word in words], list(map(_shape, words))
    pos = has_pos and ["<s>", "<s>", *(token[1] for token in tokens), "</s>", "</s>"]
    rows = []
    for i in range(2, len(words) - 2):
        row = [
            "bias",
            f"word={words[i]}",
            f"end-1={lower[i - 1][-3:]}",
            f"end1={lower[i + 1][-3:]}",
        ]
        row += [f"lower{k}={lower[i + k]}" for k in range(-2, 3)]
        row += [f"shape{k}={shapes[i + k]}" for k in range(-1, 2)]
        row += [f"suffix{n}={lower[i][-n:]}" for n in range(1, 6)]
        row += [f"prefix{n}={lower[i][:n]}" for n in range(1, 4)]
        row += [f"pair{k}={lower[i + k]} {lower[i + k + 1]}" for k in (-1, 0)]
        if has_pos:
            row += [
                f"pos{k}:{n}={pos[i + k : i + k + n]}" for n in (1, 2, 3) for k in range(-2, 4 - n)
            ]
        rows.append(row)
    return rows


def small_spacy():
    import spacy  # it is slow to import, and few benchmarks need it

    return spacy.load(os.environ.get("SPACY_MODEL", "en_core_web_sm"), exclude=["parser"])
