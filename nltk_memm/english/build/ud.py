"""The model of universal tags and lemmas."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from pathlib import Path

from ...tag.lemmas import Lemmatizer
from ...tag.sentences import Tagged
from ...tag.tagger import MEMMTagger
from .conventions import Sentence, Word, has_letters
from .tagger import learn, read_treebanks
from .wordnet import Reading, readings

Tags = tuple[str, str, str | None]  # UPOS, XPOS and the lemma
Readings = dict[tuple[str, str], list[Reading]]  # by form and UPOS, the commonest first

_UPOS = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}  # by a Penn tag's first letters
_PASSES = 30  # by EWT's development part
_CORRECTION_WEIGHT = 0.001  # so that rare words barely change how new ones are guessed
_ROUNDS = 3  # of corrections, since each round changes a few other guesses


def train(ewt: Path, gum: Sequence[Path], wordnet: Path) -> MEMMTagger:
    """Every other sentence has NLTK's tokens, so that text from either tokeniser is tagged well."""
    sentences = read_treebanks(ewt, gum)
    text = [
        with_nltks_tokens(sentence) if number % 2 else with_its_own_tokens(sentence)
        for number, sentence in enumerate(map(Sentence.anonymous, sentences))
    ]
    seen = {(word.lower(), tags[0]) for word, tags in chain.from_iterable(text) if tags}
    unseen = _unseen_readings(wordnet, seen)
    text += _irregular_words(unseen)
    tagger = learn(text, wordnet, ["upos", "xpos", "lemma"], xpos=itemgetter(1), max_iter=_PASSES)
    for _ in range(_ROUNDS):
        tagger.revise_lemmatizer(lambda lemmatizer: _corrected(lemmatizer, unseen))
    return tagger


def with_its_own_tokens(sentence: Sentence) -> Tagged:
    return [(word.form, _tags(word)) for word in sentence.words]


def with_nltks_tokens(sentence: Sentence) -> Tagged:
    return [(overlap[0], _tags_of(sentence, *overlap)) for overlap in sentence.overlaps()]


def _tags(word: Word) -> Tags:
    return word.upos, word.xpos, None if word.lemma == "_" else word.lemma


def _tags_of(sentence: Sentence, token: str, first: int, last: int) -> Tags | None:
    """Of a token that lies within the words from `first` to `last`. A piece of a word has none."""
    parts, head = sentence.words[first : last + 1], sentence.head_of(first, last)
    if token in ("``", "''"):
        return "PUNCT", token, '"'
    if token != "".join(word.form for word in parts):
        return None
    if all(has_letters(word.form) for word in parts) or len(parts) == 1:
        return _tags(head)
    if head.xpos != "JJ" and sentence.tag_of(token, first, last) == "JJ":  # as "long-term" is
        return "ADJ", "JJ", "".join(map(_in_lemmas_case, parts))
    lemma = "".join(
        word.lemma if word is head and word.lemma != "_" else _in_lemmas_case(word)
        for word in parts
    )
    return head.upos, head.xpos, lemma


def _in_lemmas_case(word: Word) -> str:
    """Its form, with capitals only if its lemma has any."""
    return word.form.lower() if word.lemma.islower() else word.form


def _unseen_readings(wordnet: Path, seen: set[tuple[str, str]]) -> Readings:
    """What WordNet knows, and the treebanks do not."""
    found: Readings = defaultdict(list)
    for reading in sorted(readings(wordnet), key=attrgetter("uses"), reverse=True):
        key = reading.form, _UPOS[reading.tag[:2]]
        if reading.tag != "NNP" and reading.form.isalpha() and key not in seen:
            found[key].append(reading)
    return found


def _irregular_words(unseen: Readings) -> list[Tagged]:
    """Words such as "geese" and "strove", each by itself, since their endings hide their tags."""
    return [
        [(form, (upos, usual.tag, usual.lemma))]
        for (form, upos), (usual, *_) in unseen.items()
        if usual.uses and usual.tag in ("NNS", "VBD") and not form.endswith(("s", "ed"))
    ]


def _corrected(lemmatizer: Lemmatizer, unseen: Readings) -> Lemmatizer:
    """One that has also learnt the words whose commonest lemma in WordNet it did not guess."""
    words = [form for form, _ in unseen]
    labels = [(upos, usual.tag) for (_, upos), (usual, *_) in unseen.items()]
    corrections = []
    for guess, its in zip(lemmatizer.lemmatize(words, labels), unseen.values()):
        commonest = {reading.lemma for reading in its if reading.uses == its[0].uses}
        corrections.append(None if guess.lower() in commonest else its[0].lemma)
    weights = [_CORRECTION_WEIGHT] * len(words)
    return Lemmatizer.train(words, labels, corrections, lemmatizer, weights)
