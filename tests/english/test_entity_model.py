import json
import re

import pytest

from nltk_memm import MEMMChunker
from nltk_memm.english.build import entity_corpora as corpora
from nltk_memm.english.build.entity_corpora import Marked
from nltk_memm.storage.ready_made import READY_MADE
from nltk_memm.tag.spans import Span

PATH = READY_MADE["english-entities"]


@pytest.fixture(scope="module")
def model():
    return MEMMChunker.load(PATH)


def marked(words, *spans, text=""):
    return Marked(words.split(), [Span(*span) for span in spans], text)


def names(sentence):
    return [(" ".join(sentence.words[start:end]), label) for start, end, label in sentence.spans]


def strings_in(state):
    if isinstance(state, str):
        yield state
    elif isinstance(state, dict):
        yield from strings_in(list(state.values()))
    elif isinstance(state, list | tuple):
        for part in state:
            yield from strings_in(part)


def test_it_is_a_small_chunker_of_english_words(model):
    assert model.labels() == ["GPE", "ORGANIZATION", "PERSON"]
    assert (model.tokenizing, model.tagger.token_kind) == ("english", "words")
    assert PATH.stat().st_size < 5_500_000


def test_it_finds_names_but_not_titles_or_nationalities(model):
    text = '"We like it," President Tim Cook of Microsoft told Danish reporters in Berlin.'
    found = [(entity.text, entity.label) for entity in model.entities(text)]
    assert found == [("Tim Cook", "PERSON"), ("Microsoft", "ORGANIZATION"), ("Berlin", "GPE")]


def test_it_holds_no_address_but_made_up_ones(model):
    domain = r"\w\w\.(com?|org|net|edu|gov|uk|ca|de|au|io|ly|me|tv|fm)\b"
    address = re.compile(rf"@[a-z]{{3}}|\w@\w+\.|://\w|www\.\w|[a-z]_[a-z]|{domain}", re.I)
    made_up = re.compile(r"^@user?\d*$|example\.com\b", re.I)
    shape = re.compile(r"[xXd\W_]+")  # which spells all letters as x or X, and digits as d
    strings = set(strings_in(model.to_state())) - {"max_iter"}  # a setting
    assert "Berlin" in strings
    found = list(filter(address.search, strings))
    assert any(map(made_up.search, found))
    assert [each for each in found if not (made_up.search(each) or shape.fullmatch(each))] == []


def test_addresses_are_replaced():
    post = marked("@pat_9 @ kim mail pat@a.org or see https://t.co/x1 or Pat.net")
    (kept,) = corpora.anonymized([post])
    expected = (
        "@user @ user mail user@example.com or see https://example.com/page or site.example.com"
    )
    assert re.sub(r"\d", "", " ".join(kept.words)) == expected


@pytest.mark.parametrize(
    "post",
    [
        marked("hi @pat", (1, 2, "PERSON")),
        marked("hi @ pat", (2, 3, "PERSON")),
        marked("hi @ pat _ lee"),
        marked("hi u / pat"),
        marked("hi pat_lee"),
        marked("RT pat : hi"),
        marked("see pat.tv"),
        marked("see https : / / t . co / x1"),
        marked("pat @ mail . com"),
    ],
)
def test_a_post_is_left_out_if_its_address_cannot_be_replaced(post):
    assert not list(corpora.anonymized([post]))


def test_entities_follow_their_words_into_nltks_tokens():
    spans = (1, 5, "PERSON"), (7, 8, "GPE")
    sentence = marked('" Jean - Luc Roy " is Oslo - based', *spans).with_nltks_tokens()
    assert sentence.words == ["``", "Jean-Luc", "Roy", "''", "is", "Oslo-based"]
    assert names(sentence) == [("Jean-Luc Roy", "PERSON")]


def test_articles_and_nationalities_are_no_part_of_names():
    sentence = marked("the Alps 's Danish inn", (0, 3, "GPE"), (3, 4, "GPE"))
    assert names(sentence.with_bare_names({"Danish"})) == [("Alps", "GPE")]


@pytest.mark.parametrize(
    ("words", "label", "expected"),
    [
        ("Prime Minister Lee", "PERSON", "Lee"),
        ("Prince of Wales", "PERSON", "Prince of Wales"),
        ("King", "PERSON", "King"),
        ("General Motors", "ORGANIZATION", "General Motors"),
        ("# Oslo", "GPE", "Oslo"),
    ],
)
def test_titles_and_hash_marks_are_no_part_of_names(words, label, expected):
    sentence = marked(words, (0, len(words.split()), label))
    assert names(sentence.with_bare_names(set())) == [(expected, label)]


def test_fine_types_become_the_three(tmp_path):
    path = tmp_path / "music.txt"
    path.write_text("#1\tO\nABBA\tB-band\nSOS\tB-song\n\n\nSweden\tB-country\n")
    found = list(map(names, corpora.read_columns(path)))
    assert found == [[("ABBA", "ORGANIZATION")], [("Sweden", "GPE")]]


def test_of_docreds_nested_mentions_the_outer_stays(tmp_path):
    mentions = [{"sent_id": 1, "pos": [0, end], "type": t} for end, t in [(1, "LOC"), (2, "ORG")]]
    path = tmp_path / "dev.json"
    path.write_text(json.dumps([{"sents": [["Hi"], ["Oslo", "FC"]], "vertexSet": [mentions]}]))
    assert list(map(names, corpora.read_docred(path))) == [[], [("Oslo FC", "ORGANIZATION")]]


def test_gums_open_mentions_give_the_names_around_their_heads(tmp_path):
    words = [
        "Mayor NNP 2 nmod:desc (1-person-new",
        "Lee NNP 3 nsubj 1)",
        "left VBD 0 root",
        "the DT 5 det (2-organization-new",
        "Bank NNP 3 obj",
        "of IN 7 case",
        "Peru NNP 5 nmod (3-place-new)2)",
        "home NN 3 obl (4-place-new)",
    ]
    rows = [
        f"{number}\t{word}\t_\t_\t{xpos}\t_\t{head}\t{relation}\t_\tEntity={''.join(brackets)}\n"
        for number, (word, xpos, head, relation, *brackets) in enumerate(map(str.split, words), 1)
    ]
    blocks = [f"# newdoc id = GUM_{genre}_a\n# text = x\n" for genre in ("news", "fiction")]
    path = tmp_path / "gum.conllu"
    path.write_text("\n".join(block + "".join(rows) for block in blocks))
    (sentence,) = corpora.read_gum([path])
    assert names(sentence) == [("Lee", "PERSON"), ("Bank of Peru", "ORGANIZATION")]
