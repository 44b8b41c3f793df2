import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.unicode import composed

FORMS = "NFC", "NFKC"


@given(st.text(max_size=30), st.sampled_from(FORMS))
def test_ordinary_text_is_in_the_normal_form(text, form):
    assert composed(text, form) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("marks", ["\u0301\u0323", "\u0301\uff9e", "\u0f73\u0301"])
def test_no_long_run_of_marks_is_sorted(marks, form):
    result = composed("a" + marks * 40_000, form)
    runs = "".join("m" if unicodedata.combining(character) else " " for character in result).split()
    assert max(map(len, runs)) <= 60  # one of these marks decomposes into two
    assert composed(result, form) == result
