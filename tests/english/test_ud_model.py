import re

import pytest

from nltk_memm import MEMMTagger
from nltk_memm.storage import modelfile
from nltk_memm.storage.ready_made import READY_MADE, shared

# Features hold the shapes and the affixes of words too, which are shorter or have no such letters.
ADDRESS = re.compile(
    r"^@[a-wyz]\w\w|\w\w@[a-wyz]{2}|://\w\w|^www\.\w|\w\w\.(com|org|net|edu|gov)\b", re.I
)
MADE_UP = re.compile(
    r"(@user\d*|(user\d+@|(\w+://)?(www\.)?(site\d+\.)?)example\.com(/page\d+)?)", re.I
)


def column(name, text):
    tagged = shared(MEMMTagger, "english-ud").tag(text.split())
    return " ".join(tags[("upos", "xpos", "lemma").index(name)] for _, tags in tagged)


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("She frowned and blurted it out .", "she frown and blurt it out ."),
        ("The geese were wailing .", "the goose be wail ."),
        ("They sang of cacti and larvae .", "they sing of cactus and larva ."),
        ("We ca n't do the follow-ups .", "we can not do the follow-up ."),
        ("mice", "mouse"),
        ("strove", "strive"),
    ],
)
def test_lemmas_are_real_words(text, lemmas):
    assert column("lemma", text) == lemmas


def test_it_tags_nltks_tokens_and_a_treebanks():
    assert column("upos", "`` a long-term plan ''") == "PUNCT DET ADJ NOUN PUNCT"
    assert column("xpos", '" a long - term plan "') == "`` DT JJ HYPH NN NN ''"


def test_it_is_small():
    assert READY_MADE["english-ud"].stat().st_size < 3_600_000


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list, tuple)):
        for item in value.items() if isinstance(value, dict) else value:
            yield from strings_in(item)


@pytest.mark.parametrize("name", ["english", "english-ud"])
def test_no_real_address_is_in_a_model(name):
    strings = set(strings_in(modelfile.read(READY_MADE[name], "tagger")))
    addresses = set(filter(ADDRESS.search, strings))
    made_up = set(filter(MADE_UP.fullmatch, addresses))
    assert made_up, "the vocabulary was not searched"
    assert addresses == made_up
