import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nltk_memm import Lexicon, MEMMTagger
from nltk_memm.storage import modelfile
from nltk_memm.tag.lemmas import Lemmatizer

NOUN, VERB, NAME = ("NOUN", "x"), ("VERB", "x"), ("NAME", "x")


def language(seed, size=150):
    """(word, tags, lemma) in a made-up language with suffixes, a circumfix and names."""
    rng = random.Random(seed)
    for _ in range(size):
        stem = "".join(rng.choice("bdfgkmnprv") + rng.choice("aeiöu") for _ in range(3))
        yield stem + "lar", NOUN, stem
        yield stem.capitalize() + "lar", NOUN, stem
        yield stem + "lar", VERB, stem + "mek"
        yield "ze" + stem + "t", VERB, stem + "mek"
        yield stem.capitalize() + "'da", NAME, stem.capitalize()


def train(tokens, **options):
    return Lemmatizer.train(*zip(*tokens), **options)


def mistakes(lemmatizer, tokens):
    words, tags, right = zip(*tokens)
    return [pair for pair in zip(lemmatizer.lemmatize(words, tags), right) if pair[0] != pair[1]]


@pytest.fixture(scope="module")
def lemmatizer():
    return train([*language(0), ("went", VERB, "go"), ("went", VERB, "wend"), ("went", VERB, "go")])


def test_new_words_get_the_edits_and_the_case_of_their_part_of_speech(lemmatizer):
    assert mistakes(lemmatizer, language(1)) == []


def test_a_known_word_keeps_its_usual_lemma_in_any_case_and_with_other_features(lemmatizer):
    tags = [VERB, VERB, ("VERB", "new")]
    assert lemmatizer.lemmatize(["went", "Went", "went"], tags) == ["go"] * 3


def test_known_lemmas_settle_what_the_ending_cannot():
    rng, known, new = random.Random(0), [], []
    for number in range(400):
        stem = "".join(rng.choices("bdfgkmnprv", k=6))
        lemma = stem + rng.choice(["", "e"])
        known.append((lemma, (), lemma))
        (known if number % 4 else new).append((stem + "ing", (), lemma))
    assert mistakes(train(known), new) == []


def test_a_treebank_without_lemmas_keeps_its_placeholder():
    blank = train((word, tags, "_") for word, tags, _ in language(0))
    assert mistakes(blank, [(word, tags, "_") for word, tags, _ in language(1)]) == []


def test_unlabelled_tokens_teach_nothing_and_other_values_are_refused():
    assert train([("cats", (), None)]).lemmatize(["cats"], [()]) == ["cats"]
    with pytest.raises(TypeError, match="lemma of 'cats' must be a string, got int 3"):
        train([("cats", (), 3)])


def test_it_continues_without_the_old_text(lemmatizer):
    continued = train([("mice", NOUN, "mouse")], initial=lemmatizer)
    assert mistakes(continued, [("mice", NOUN, "mouse"), ("went", VERB, "go"), *language(1)]) == []
    assert lemmatizer.lemmatize(["mice"], [NOUN]) != ["mouse"]


def tagger_of(tokens, **options):
    text = [[(word, (tags[0], lemma))] for word, tags, lemma in tokens]
    return MEMMTagger.train(text, columns=["upos", "lemma"], trace=0, **options)


def lemmas_of(tagger, text):
    return [lemma for _, (_, lemma) in tagger.tag(text.split())]


def nouns(text):
    """From pairs such as "cats:cat". A word alone is its own lemma."""
    return [(pair.split(":")[0], NOUN, pair.split(":")[-1]) for pair in text.split()]


PLURALS = nouns(
    "cats:cat dogs:dog horses:horse cases:case houses:house senses:sense roses:rose axes:axe "
    "bushes:bush ladies:lady ponies:pony babies:baby cat dog tree"
)


def test_a_lemma_is_never_empty_or_padded():
    lemmatizer = train([*PLURALS, ("hens", NOUN, " hen "), ("oxen", NOUN, "")])
    words = ["s", "vitamin s", " rats ", "hens", "oxen", " ", ""]
    found = lemmatizer.lemmatize(words, [NOUN] * len(words))
    assert found == ["s", "vitamin", "rat", "hen", "oxen", "_", "_"]


def test_words_in_capitals_get_the_case_of_such_lemmas():
    lemmatizer = train([*PLURALS, *nouns("PDF DVD CDs:CD"), *language(0)])
    assert mistakes(lemmatizer, nouns("CITIES:city TULIPS:tulip DOG:dog HTML CDS:CD")) == []
    capitals = [(word.upper(), tags, lemma) for word, tags, lemma in language(1)]
    assert mistakes(lemmatizer, capitals) == []


@pytest.mark.parametrize(
    ("text", "capitals"),
    [
        ("δρόμοι:δρόμος νόμοι:νόμος φίλος", "ΔΡΟΜΟΙ:δρόμος ΔΡΌΜΟΙ:δρόμος ΦΙΛΟΙ:φίλος"),
        ("kızlar:kız atlar:at iller:il", "KIZLAR:kız İLLER:il IŞIKLAR:ışık DİLLER:dil"),
        ("Straßen:Straße Blumen:Blume", "STRASSEN:Straße KATZEN:Katze"),
    ],
)
def test_what_capitals_lose_is_restored(text, capitals):
    assert mistakes(train(nouns(text)), nouns(capitals)) == []


def test_a_known_lemma_wins():
    words = nouns("boxes:box lenses:lens LENSES:lens")
    assert len(mistakes(train(PLURALS), words)) == 3
    assert mistakes(train([*PLURALS, *nouns("box lens")]), words) == []


def test_a_lexicons_lemma_wins_also_once_saved_or_continued():
    tagger = tagger_of(PLURALS, lexicons=[Lexicon(["box", "lens"])])
    for each in tagger, pickle.loads(pickle.dumps(tagger)), tagger_of(PLURALS, initial=tagger):
        assert lemmas_of(each, "boxes lenses") == ["box", "lens"]


def test_a_lexicon_of_inflected_words_does_not_make_them_lemmas():
    forms = Lexicon(["cat", "cats", "dog", "dogs", "rats"])
    assert mistakes(train(PLURALS, lexicons=[forms]), nouns("rats:rat")) == []
    assert mistakes(train(PLURALS, lexicons=[Lexicon(["cat", "rats"])]), nouns("rats")) == []


@pytest.mark.parametrize("blank", [None, "_"])
def test_the_first_part_of_a_split_word_does_not_learn_the_whole_lemma(blank):
    words = "Pat", "Lee@example.org", "infra", "structures", "ca", "n't"
    lemmas = "PatLee@example.org", blank, "infrastructure", blank, "can", blank
    lemmatizer = Lemmatizer.train(words, [()] * 6, lemmas)
    assert lemmatizer.lemmatize(words[::2], [()] * 3) == ["Pat", "infra", "can"]


def test_example_weights_count_also_when_continuing():
    old, new = nouns("people") * 21, nouns("people:person") * 5
    first = pickle.loads(pickle.dumps(tagger_of(old)))
    assert lemmas_of(tagger_of(new, initial=first), "people") == ["people"]
    continued = tagger_of(new, initial=first, example_weights=iter([100] * 5))
    at_once = tagger_of(old + new, example_weights=[0.1] * 21 + [0.5] * 5)
    for tagger in continued, at_once, pickle.loads(pickle.dumps(at_once)):
        assert lemmas_of(tagger, "people PEOPLE") == ["person"] * 2


def test_example_weights_count_for_new_words():
    tokens = nouns("cacti:cactus foci:focus loci:locus tempi:tempo celli:cello soli:solo")
    for weights, lemma in ([9] * 3 + [1] * 3, "radus"), ([1] * 3 + [9] * 3, "rado"):
        assert train(tokens, example_weights=weights).lemmatize(["radi"], [NOUN]) == [lemma]
    assert train(nouns("went:go"), example_weights=[0]).lemmatize(["went"], [NOUN]) == ["went"]


def test_decomposed_accents(lemmatizer):
    assert lemmatizer.lemmatize([normalize("NFD", "bökölar")], [NOUN]) == ["bökö"]


def test_a_saved_lemmatizer_gives_the_same_answers(lemmatizer, tmp_path):
    modelfile.write(tmp_path / "model", {"kind": "lemmas", **lemmatizer.to_state()})
    loaded = Lemmatizer.from_state(modelfile.read(tmp_path / "model", "lemmas"))
    assert mistakes(loaded, [("went", VERB, "go"), *language(2)]) == []


def test_threads_share_a_bounded_cache(lemmatizer, monkeypatch):
    monkeypatch.setattr("nltk_memm.tag.lemmas.lemmatizer._CACHED", 50)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda seed: mistakes(lemmatizer, language(seed, 20)), range(10, 40))
    assert not any(found)
    assert len(lemmatizer._cache) <= len(lemmatizer._known) + 50


WORDS = st.text(st.characters(), max_size=6) | st.sampled_from(["İzmir", "x" * 500, "\ud800s"])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(WORDS, WORDS, max_size=8), st.lists(WORDS, max_size=8))
def test_any_strings_train_and_a_batch_agrees_with_single_words(table, words):
    words = [*words, *table]
    batch, single = (
        Lemmatizer.train([*table], [()] * len(table), [*table.values()]) for _ in range(2)
    )
    found = batch.lemmatize(words, [()] * len(words))
    assert found == [single.lemmatize([word], [()])[0] for word in words]
    assert all(lemma and lemma == lemma.strip() for lemma in found)
