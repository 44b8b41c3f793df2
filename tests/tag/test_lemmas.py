import random
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    batch, single = (Lemmatizer.train(table, [()] * len(table), table.values()) for _ in range(2))
    found = batch.lemmatize(words, [()] * len(words))
    assert found == [single.lemmatize([word], [()])[0] for word in words]
    assert all(isinstance(lemma, str) for lemma in found)
