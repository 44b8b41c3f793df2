import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from nltk_memm.tag.tokenizing import sentence_ends, sentence_spans, token_spans, tokenize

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
        ("I don´t, she won`t `say`", "I do n't , she wo n't ` say `"),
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


PIECES = [*"ab1.,:-'\"`´t’“(>@/ \n…€🙂\u0301\u200d", "n't", "'s", "www.", "cannot", "d'ye"]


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


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES, *"。?A\r\x1c\x85"]) | st.characters()).map("".join))
def test_offsets_are_right_for_any_string(text):
    def plain(token):
        for marks, mark in (("‘’´`", "'"), ('“”"', "''")):
            token = token.translate(dict.fromkeys(map(ord, marks), mark))
        return token

    pieces = []
    for first, last in sentence_spans(text, lambda word: False):
        sentence = text[first:last]
        assert sentence == sentence.strip() != ""
        tokens = tokenize(sentence)
        found = [text[start:end] for start, end in token_spans(sentence, tokens, first)]
        assert list(map(plain, found)) == list(map(plain, tokens))
        pieces += found
    assert "".join(pieces) == "".join(text.split())


def test_a_word_that_is_also_known_without_its_stop_is_no_abbreviation():
    text = "i like it. the govt. does too"
    assert list(sentence_ends(text, {"it.", "it", "govt."}.__contains__)) == [len("i like it.")]
