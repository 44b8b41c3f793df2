"""The model behind `pos_tag`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from nltk import ConditionalFreqDist

from ...tag.features.lexicon import Lexicon
from ...tag.sentences import Tagged
from ...tag.tagger import MEMMTagger
from .conventions import Sentence, read_treebank, with_whole_contractions
from .wordnet import possible_tags

# GUM's other genres are not licensed for commercial use.
OPEN_GENRES = "academic", "bio", "court", "interview", "news", "speech", "vlog", "voyage"
_SETTINGS: dict[str, Any] = {"gaussian_prior_sigma": 1, "max_iter": 20}  # by held-out EWT and GUM
_LONE_WEIGHT = 0.2  # so that words by themselves barely change how sentences are tagged
_LOWERED_EVERY = 15
_FEW = 10  # uses of a word
_STEPS_PER_BIT = 16  # weights rounded to this halve the file, and tag as well


def open_part(gum: Iterable[Sentence]) -> list[Sentence]:
    """GUM's openly licensed documents, in the order of their names, such as GUM_bio_byron."""
    chosen = (sentence for sentence in gum if sentence.document.split("_")[1] in OPEN_GENRES)
    return sorted(chosen, key=lambda sentence: sentence.document)


def read_treebanks(ewt: Path, gum: Iterable[Path]) -> list[Sentence]:
    """What both taggers learn from: EWT, and then GUM's open part."""
    return [*read_treebank(ewt), *open_part(chain.from_iterable(map(read_treebank, gum)))]


def with_contractions(text: Iterable[Tagged]) -> Iterator[Tagged]:
    """Each sentence and, if it splits a contraction that is new, a copy that leaves them whole."""
    seen = Counter[str]()
    for sentence in text:
        yield sentence
        whole = with_whole_contractions(sentence)
        contractions = [word for word, tag in whole if (word, tag) not in sentence]
        seen.update(contractions)
        if any(seen[word] <= _FEW for word in contractions):
            yield whole


def with_lower_case(text: Iterable[Tagged]) -> Iterator[Tagged]:
    """Each sentence, and a few in lower case too, to offset lone words, none of which is a name."""
    for number, sentence in enumerate(text):
        yield sentence
        if number % _LOWERED_EVERY == _LOWERED_EVERY - 1 and len(sentence) > 1:
            yield [(word.lower(), tag) for word, tag in sentence]


def with_lone_words(
    text: list[Tagged], listed: Mapping[str, str], xpos: Callable[[Any], str] = str
) -> Iterator[Tagged]:
    """Each sentence and then, one by one, its new words in lower case, with their usual tags.

    A treebank's own sentences of one word are mostly names, but scripts tag any word by itself.
    Beside its sentence, a rare word stays in one fold, so it is learnt as an unknown one.
    """
    unseen = ConditionalFreqDist(pair for sentence in text for pair in sentence if pair[1])
    for sentence in text:
        yield sentence
        for word, _ in sentence:
            if word.islower() and (tags := unseen.pop(word, None)):
                # A use or two says less than WordNet does of whether a word is mainly a noun.
                is_noun = listed.get(word, "").split()[:1] == ["NN"] and tags.N() < _FEW
                usual = [tag for tag, _ in tags.most_common() if not is_noun or xpos(tag) == "NN"]
                if usual and not xpos(usual[0]).startswith("NNP"):
                    yield [(word, usual[0])]


def train(sentences: Iterable[Sentence], wordnet: Path) -> MEMMTagger:
    """Every other sentence has NLTK's tokens, so that text from either tokeniser is tagged well."""
    text = [
        sentence.with_nltks_tokens() if number % 2 else sentence.with_its_own_tokens()
        for number, sentence in enumerate(map(Sentence.anonymous, sentences))
    ]
    return learn(text, wordnet, ["xpos"])


def learn(
    text: list[Tagged],
    wordnet: Path,
    columns: list[str],
    xpos: Callable[[Any], str] = str,
    **settings: Any,
) -> MEMMTagger:
    """From the text and variants of it, with WordNet as a lexicon. `xpos` gives a Penn tag."""
    listed = possible_tags(wordnet)
    text = list(with_lone_words(list(with_lower_case(with_contractions(text))), listed, xpos))
    weights = [
        _LONE_WEIGHT if len(sentence) == 1 and word.islower() else 1
        for sentence in text
        for word, _ in sentence
    ]
    tagger = MEMMTagger.train(
        text,
        lexicons=[Lexicon(listed)],
        columns=columns,
        example_weights=weights,
        **_SETTINGS | settings,
    )
    round_weights(tagger)
    return tagger


def round_weights(tagger: MEMMTagger) -> None:
    classifier = tagger.classifier()
    classifier.set_weights(np.round(classifier.weights() * _STEPS_PER_BIT) / _STEPS_PER_BIT)
