import nltk
import pytest

from nltk_memm.english import tokenizers
from nltk_memm.english.tokenizers import english_knows, sent_tokenize, word_tokenize
from nltk_memm.tag.entities import ENGLISH, passages

TEXTS = [  # with a bar after each sentence but the last
    "Rossi et al. found the same (see Fig. 2 and Eq. 4).| It held in all runs.",
    "Pack warm things, e.g. gloves, i.e. not sandals.| Then go.",
    "She lives at no. 12 on the hill.| He said no.| Then he left.| I said no.| Ann stayed.",
    "The Ph.D.'s draft is late.| It weighs approx. five kilos, cf. vol. 3, pp. 10-12.",
    "We moved to the U.S.A.| Nobody followed us.| We sold pens, ink, etc.| The shop closed.",
    "It began in 2019.| Sales then fell.",
    "He said, 'We'll manage it!' and sat.| The 'red' one is Ann's.| I like the '80s.",
    '"Are you coming?" she asked.| "Yes!" said Tom.',
    "1. Mix the flour.| 2. Add milk.",
    "It shipped on Jan. 5 at 3 p.m. from Acme Inc. to St. Paul.| It costs 3.5 dollars.",
    "It was late.|We left.| Call list.Any() or a.Then now.",
    "Well . . . maybe . . .| No.",
    "  A title|\r\n \r\nA line\nruns on.|\n\n\nEnd \n",
    "यह घर है।| वह बड़ा है।",
    "ሰላም ነው።| ደህና ነኝ።",
    "كيف حالك؟| أنا بخير.",
    "今日は晴れ。|「本当？！」|はい。| 好。",
]


@pytest.mark.parametrize("marked", TEXTS)
def test_sentences_end_where_a_reader_ends_them(marked):
    assert sent_tokenize(marked.replace("|", "")) == [each.strip() for each in marked.split("|")]


def test_passages_have_the_same_sentences_and_tokens():
    text = "\n\n".join(TEXTS).replace("|", "")
    found = list(passages(text, ENGLISH, english_knows))
    assert [text[each.places[0][0] : each.places[-1][1]] for each in found] == sent_tokenize(text)
    assert [word for each in found for word in each.words] == word_tokenize(text)


def test_a_preserved_line_is_one_sentence():
    text = 'It rains. "We can\'t go."'
    assert word_tokenize(text, preserve_line=True) == nltk.word_tokenize(text, preserve_line=True)
    assert word_tokenize(text)[:3] == ["It", "rains", "."]


@pytest.mark.parametrize("tokenize", [sent_tokenize, word_tokenize])
def test_blank_text_has_nothing_and_other_types_are_refused(tokenize):
    assert tokenize("") == tokenize(" \n\t") == []
    for wrong in None, b"Hi.", ["Hi."], float("nan"):
        with pytest.raises(TypeError, match="expected a string"):
            tokenize(wrong)


def test_the_model_is_not_loaded_without_a_doubt(monkeypatch):
    monkeypatch.delattr(tokenizers, "shared")
    assert len(sent_tokenize("Dr. Lee left. Ann met Tom. They stayed.")) == 3


def test_other_languages_go_to_nltk_even_if_it_is_patched(monkeypatch):
    class Halves:
        def __init__(self, language):
            assert language == "german"

        def tokenize(self, text):
            return [text[:2], text[2:]]

    monkeypatch.setattr("nltk.tokenize._get_punkt_tokenizer", Halves)
    monkeypatch.setattr("nltk.tokenize.sent_tokenize", sent_tokenize)
    monkeypatch.setattr("nltk.tokenize.word_tokenize", word_tokenize)
    assert sent_tokenize("jawohl", "german") == word_tokenize("jawohl", "german") == ["ja", "wohl"]
