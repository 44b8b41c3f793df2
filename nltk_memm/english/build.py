"""Rebuild the English model from public files: python -m nltk_memm.english.build --help"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..tag.features.lexicon import Lexicon
from ..tag.tagger import ENGLISH_MODEL, MEMMTagger
from .conventions import Sentence, read_treebank
from .wordnet import possible_tags

# GUM's other genres are not licensed for commercial use.
OPEN_GENRES = "academic", "bio", "court", "interview", "news", "speech", "vlog", "voyage"
_SETTINGS: dict[str, Any] = {"gaussian_prior_sigma": 1, "max_iter": 8}  # by held-out EWT and GUM
_STEPS_PER_BIT = 16  # weights rounded to this halve the file, and tag as well


def open_part(gum: Iterable[Sentence]) -> list[Sentence]:
    """GUM's openly licensed documents, in the order of their names, such as GUM_bio_byron."""
    chosen = (sentence for sentence in gum if sentence.document.split("_")[1] in OPEN_GENRES)
    return sorted(chosen, key=lambda sentence: sentence.document)


def train(sentences: Iterable[Sentence], wordnet: Path) -> MEMMTagger:
    """Every other sentence has NLTK's tokens, so that text from either tokeniser is tagged well."""
    text = [
        sentence.with_nltks_tokens() if number % 2 else sentence.with_its_own_tokens()
        for number, sentence in enumerate(sentences)
    ]
    lexicon = Lexicon(possible_tags(wordnet))
    tagger = MEMMTagger.train(text, lexicons=[lexicon], columns=["xpos"], **_SETTINGS)
    classifier = tagger.classifier()
    classifier.set_weights(np.round(classifier.weights() * _STEPS_PER_BIT) / _STEPS_PER_BIT)
    return tagger


@click.command()
@click.argument("wordnet", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("ewt", type=click.Path(exists=True))
@click.argument("gum", type=click.Path(exists=True), nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(), default=ENGLISH_MODEL, show_default=True)
def main(wordnet: Path, ewt: str, gum: tuple[str, ...], output: str) -> None:
    """Train on the folder of WordNet 3.0, EWT's train part, and all of GUM's CoNLL-U files."""
    open_gum = open_part(chain.from_iterable(map(read_treebank, gum)))
    train([*read_treebank(ewt), *open_gum], wordnet).save(output)


if __name__ == "__main__":
    main()
