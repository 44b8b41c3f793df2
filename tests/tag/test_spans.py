from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.tag.spans import LETTERS, Scheme, Span, mark_spans, scheme_of, spans_of, strays

patterns = st.sampled_from(["{letter}-{label}", "{letter}_{label}", "{label}-{letter}"])
schemes = st.builds(Scheme, st.sampled_from(list(LETTERS)), patterns, st.booleans())
pieces = st.lists(st.tuples(st.integers(1, 4), st.sampled_from([None, "PER", "creative-work"])))


def laid_out(pieces):
    spans, end = [], 0
    for length, label in pieces:
        end += length
        if label:
            spans.append(Span(end - length, end, label))
    return spans, end


@given(schemes, pieces)
def test_spans_come_back_from_any_scheme(scheme, pieces):
    spans, n_tokens = laid_out(pieces)
    assert spans_of(scheme.tags(spans, n_tokens)) == spans


@given(schemes, pieces)
def test_a_scheme_is_found_from_its_tags(scheme, pieces):
    tags = scheme.tags(*laid_out([(3, "PER"), (1, None), (1, "PER"), (1, None), *pieces]))
    assert scheme_of([tags]) == scheme


def test_a_few_slips_do_not_change_the_scheme():
    assert scheme_of([["B-X", "I-X", "O"]] * 9 + [["O", "I-X"]]).name == "IOB2"


def test_slips_may_outnumber_the_right_tags():
    counts = Counter(["B-PER", "I-PER", "O", "X", "[CLS]", "[SEP]", "PAD"])
    assert mark_spans(counts)
    assert strays(counts) == {"X", "[CLS]", "[SEP]", "PAD"}


def test_other_tags_spell_no_spans():
    for tags in ["DT NN", "A B", "S M L", "N-S V-I", "N V O S L , @ # !", "PERSON O"]:
        assert scheme_of([tags.split()]) is None
