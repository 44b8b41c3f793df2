"""The model behind `ne_chunk`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ...tag.chunker import MEMMChunker
from ...tag.spans import spans_to_tree
from . import entity_corpora as corpora
from .entity_corpora import Marked
from .entity_lexicons import bert_clusters, names, nationalities, roles, spacy_vectors
from .tagger import round_weights

Find = Callable[[str], list[Path]]  # the public files that match a pattern: at least one

# Beside a tagger's, they read less of a word's ending, and more of the capitals around it.
_TEMPLATES = """
    word[0]  lower[0]  shape[0]  outline[0]  prefix2[0]  prefix3[0]  prefix4[0]
    suffix1[0]  suffix2[0]  suffix3[0]  suffix4[0]  known[0]+suffix3[0]
    class[0]  usual[0]  class[0]+shape[0]  recased[0]  cases[0]  tail[0]

    lower[-2]  lower[-1]  lower[1]  lower[2]  shape[-1]  shape[1]
    class[1]  usual[-1]  usual[2]  cases[-1]  cases[1]
    lower[-1]+lower[0]  lower[0]+lower[1]
    shape[-1]+shape[0]+shape[1]  shape[-1]+shape[0]+recased[0]
    lower[-1]+case[0]  case[0]+lower[1]+case[2]  case[0]+case[1]+usual[2]  usual[0]+usual[1]
    style[0]+shape[0]  style[0]+cases[0]

    tag[-1]+lower[0]  tag[-1]+usual[0]  tag[-1]+usual[1]  tag[-1]+case[0]+case[1]
"""
_SETTINGS: dict[str, Any] = {
    "_templates": _TEMPLATES,
    "order": 1,
    "gaussian_prior_sigma": 0.45,
    "dropout": 0.5,
    "count_cutoff": 3,
    "max_iter": 15,
    "class_weights": {"O": 0.5, corpora.ORGANIZATION: 1.5},  # or too few names are found
}


def train(find: Find, gum: list[Path], wordnet: Path) -> MEMMChunker:
    """Every other sentence has NLTK's tokens, so that text from either tokeniser is read well."""
    spacy, bert = find("en_core_web_lg*/vocab")[0], find("bert*/model.safetensors")[0].parent
    sentences, weights = [], []
    for weight, text in weighted_texts(find, gum, nationalities(wordnet)):
        for number, sentence in enumerate(corpora.anonymized(text)):
            sentences.append(sentence.with_nltks_tokens() if number % 2 else sentence)
            weights += [weight] * len(sentences[-1].words)
    trees = [spans_to_tree(words, spans) for words, spans, _ in sentences]
    lexicons = [names(wordnet), roles(spacy_vectors(spacy), sentences), bert_clusters(bert)]
    chunker = MEMMChunker.train(trees, lexicons=lexicons, example_weights=weights, **_SETTINGS)
    round_weights(chunker.tagger)
    return chunker


def weighted_texts(
    find: Find, gum: list[Path], nationalities: set[str]
) -> Iterator[tuple[float, list[Marked]]]:
    """Each kind of text, with its weight. Universal NER sets the conventions for the rest."""

    def read(reader: Callable[[Path], Iterator[Marked]], *patterns: str) -> list[Marked]:
        return [each for pattern in patterns for path in find(pattern) for each in reader(path)]

    yield 2, read(corpora.read_uner, "en_ewt-ud-train.iob2*", "en_ewt-ud-dev.iob2*")
    for weight, text in [
        (1, read(corpora.read_docred, "re-docred/dev*", "re-docred/test*")),
        (0.4, read(corpora.read_columns, "crossner/*-*.txt*")),  # dense with names, in lists
        # In the tweets of section a, handles have lost their @, so they cannot be replaced.
        (0.6, read(corpora.read_columns, "btc/[b-h].conll*")),
        (0.5, read(corpora.read_columns, "wnut17/*.conll*")),
        (1, corpora.read_gum(gum)),
    ]:
        yield weight, [sentence.with_bare_names(nationalities) for sentence in text]
