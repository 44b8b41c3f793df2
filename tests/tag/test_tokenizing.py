import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from nltk_memm.tag.tokenizing import sentence_ends, token_spans, tokenize

ORDINARY = [
    '"I can\'t," said Mr. O\'Neil (aged 40), "but you\'re gonna."',
    "The dogs' owner paid $1,000.50 -- 5% of it -- at 3:30 p.m. in the U.S.",
    "Why? she asked; nobody's sure... I cannot say!",
    "A well-known and/or [little-known] fact: AT&T isn't #1 — it's *second*.",
    "``Old quotes,'' WE'LL CALL THEM, DON'T {die}.",
]


@pytest.mark.parametrize("sentence", ORDINARY)
def test_ordinary_text_has_nltks_tokens(sentence):
    assert tokenize(sentence) == NLTKWordTokenizer().tokenize(sentence)


@pytest.mark.parametrize(
    ("sentence", "tokens"),
    [
        ("See https://a.org/b?c=1&d=%20#e.", "See https://a.org/b?c=1&d=%20#e ."),
        ("(www.a.org/b_(c)), a.io/b?c!", "( www.a.org/b_(c) ) , a.io/b?c !"),
        ("Ask <pat.o'neil+x@a-b.co.uk>, @lee.", "Ask < pat.o'neil+x@a-b.co.uk > , @ lee ."),
        ("'Why?' she asked", "' Why ? ' she asked"),  # NLTK 3.9 leaves the first mark on the word
        ("€40 or 5£", "€ 40 or 5 £"),
        ("well…maybe", "well … maybe"),
        ("it🙂👍🏽❤️🇳🇴👩\u200d💻so", "it 🙂 👍🏽 ❤️ 🇳🇴 👩\u200d💻 so"),
        ("They'll've shouldn’t’ve", "They 'll 've should n't 've"),
        ("“Hi,” «là» ¿Qué?", "`` Hi , '' « là » ¿ Qué ?"),
        ("हिन्दी है। cafe\u0301", "हिन्दी है । cafe\u0301"),
    ],
)
def test_addresses_are_whole_and_the_rest_is_split(sentence, tokens):
    assert tokenize(sentence) == tokens.split()


PIECES = [*"ab1.,:-'\"`’“(>@/ \n…€🙂\u0301\u200d", "n't", "'s", "www.", "cannot", "d'ye"]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_every_character_is_in_one_token(sentence):
    tokens = tokenize(sentence)
    pieces = [sentence[start:end] for start, end in token_spans(sentence, tokens)]
    assert all(pieces)
    assert "".join(pieces) == "".join(sentence.split())


def test_sentences_end_at_stops_but_not_at_abbreviations():
    text = 'Dr. Lee left at 5 p.m. She said "Why?" and ran… Off to Calif. today. Mr.'
    ends = list(sentence_ends(text, {"Calif."}.__contains__))
    assert [text[:end].split()[-1] for end in ends] == ["p.m.", "ran…", "today."]
