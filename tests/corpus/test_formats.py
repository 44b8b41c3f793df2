import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm.corpus.formats import read
from nltk_memm.corpus.guess import guess
from nltk_memm.corpus.reading import Settings
from nltk_memm.corpus.sentence import Tagging
from nltk_memm.storage import Source
from nltk_memm.storage import source as limits
from nltk_memm.storage.table import Dialect

SENTENCES = [[("#", "#"), ("1/2", "CD"), ("café", "NN")], [("/", "SYM"), ("#1", "cd")]]
CLEAN = {
    "tagged": "#/# 1/2/CD café/NN\n//SYM #1/cd\n",
    "conll": "#\tx\t#\n1/2\tx\tCD\ncafé\tx\tNN\n\n/\tx\tSYM\n#1\tx\tcd\n\n",
    "conllu": "".join(
        "".join(f"{n}\t{w}\t_\t{tag}" + "\t_" * 6 + "\n" for n, (w, tag) in enumerate(s, 1)) + "\n"
        for s in SENTENCES
    ),
}
CONLLU = """\
# sent_id = 1
# text = Don't go, New York
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\tMood=Imp\t3\taux\t_\t_
2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t_\t_
2.1\tyou\tyou\tPRON\tPRP\t_\t_\t_\t3:nsubj\t_
3\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No
4\tNew York\tNew York\tPROPN\tNNP\t_\t3\tvocative\t_\tGloss=a b

"""
SAVED_AS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "spaces": lambda text: text.replace("\t", "   "),
    "tab and spaces": lambda text: text.replace("\t", " \t "),
    "trailing tab": lambda text: text.replace("\n", "\t\n"),
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\t\n\n") + "\n\n",
    "no final newline": str.rstrip,
}


@pytest.fixture(scope="module")
def sentences_in(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "file"

    def sentences_in(content, format, knows=None, encoding="utf-8", **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read(guess(Source(path, encoding), Settings(format, **options)), knows))

    return sentences_in


@pytest.fixture(scope="module")
def tagged_in(sentences_in):
    def tagged_in(*args, **options):
        return [s.tagged() for s in sentences_in(*args, **options) if s.words()]

    return tagged_in


@pytest.mark.parametrize("format", CLEAN)
@pytest.mark.parametrize("variant", SAVED_AS)
def test_files_as_people_save_them(tagged_in, format, variant):
    content = SAVED_AS[variant](CLEAN[format])
    if format == "conllu" and variant in ("spaces", "trailing tab"):
        with pytest.raises(ValueError, match=r"line 1: between tabs, .* has 11? column"):
            tagged_in(content, None)
    else:
        assert tagged_in(content, format) == tagged_in(content, None) == SENTENCES


def test_conllu_has_no_quoting(tagged_in):
    assert tagged_in(CLEAN["conllu"].replace("café", '"ev"'), None)[0][2] == ('"ev"', "NN")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le", "utf-32"])
def test_other_encodings_must_be_named(tagged_in, encoding):
    content = CLEAN["tagged"].encode(encoding)
    assert tagged_in(content, "tagged", encoding=encoding) == SENTENCES
    with pytest.raises(ValueError, match=r"file, line 1: not utf-8 text.*; give encoding"):
        tagged_in(content, "tagged")


def test_a_bad_byte_is_found_on_its_own_line(tagged_in):
    with pytest.raises(ValueError, match="line 5001: not utf-8"):
        tagged_in(b"a/DT\n" * 5000 + b"\xe9/NN\n", "tagged")
    with pytest.raises(ValueError, match="not utf-16"):
        tagged_in("a/DT".encode("utf-16")[:-1], "tagged", encoding="utf-16")


letters = st.characters(exclude_categories=["Z", "C"], exclude_characters='"')
words, tags = st.text(letters, min_size=1), st.text(letters.filter("/".__ne__), min_size=1)


@given(st.lists(st.lists(st.tuples(words, tags), min_size=1, max_size=4), max_size=3))
def test_what_is_written_reads_back(sentences_in, tagged_in, text):
    untagged = {
        "tagged": "".join(" ".join(f"{word}/?" for word, _ in s) + "\n" for s in text),
        "conll": "".join("".join(f"{word}\n" for word, _ in s) + "\n" for s in text),
    }
    for format, content in untagged.items():
        both = zip(sentences_in(content, format, needs_tags=False), text, strict=True)
        written = "".join(s.render(Tagging([[tag for _, tag in items]])) for s, items in both)
        columns = {"word_column": 1, "tag_column": (2,)} if format == "conll" and text else {}
        assert tagged_in(written, format, **columns) == text


@pytest.mark.parametrize(
    ("format", "content", "message"),
    [
        ("tagged", "a/DT\n\nb/NN c\n", "line 3: 'c' is not word/TAG"),
        ("tagged", "a/\n", "line 1: 'a/' is not word/TAG"),
        ("tagged", "/DT\n", "line 1: '/DT' is not word/TAG"),
        ("conll", "a DT\n\nb NN\nc\n", "line 4: .'c'. has 1 column, but the other lines have 2"),
        ("conll", "a DT\nb\nc NN\n", "line 2: .'b'. has 1 column, but the other lines have 2"),
        ("conll", "a DT\nb DT\nNew York NNP\n", "line 3: .* has 3 columns"),
        ("conll", "a\tDT\nNew York\t\n", "line 2: there is no tag in column 2"),
        ("conll", "a\tDT\n\tNN\n", "line 2: there is no word in column 1"),
        ("conll", "a\nb\n", "line 1: 'a' has no tag"),
        ("csv", "tag\n\n#a=b\n", "line 3: there is no column for its tag"),
        ("conllu", CONLLU[:-20], "line 8: .* has 8 columns"),
        ("conllu", CONLLU[:-1] + CONLLU, "line 12: the ID is '1', not 5"),
        ("text", "Hello.", "the format text has no tags"),
    ],
)
def test_errors_name_the_line_and_the_cause(tagged_in, format, content, message):
    with pytest.raises(ValueError, match=message):
        tagged_in(content, format)


def test_conll_columns_can_be_chosen(tagged_in):
    content = "1\tNew York\t\tNNP\tB-LOC\n2\tsleeps\tsleep\tVBZ\tO\n"
    assert tagged_in(content, "conll", word_column=2, tag_column=(4,)) == [
        [("New York", "NNP"), ("sleeps", "VBZ")]
    ]
    assert tagged_in(content, "conll", word_column=2, pos_column=4, pairs=True) == [
        [(("New York", "NNP"), "B-LOC"), (("sleeps", "VBZ"), "O")]
    ]
    with pytest.raises(ValueError, match="has no column 6; it has 5 with no names"):
        tagged_in(content, "conll", tag_column=(6,))


def test_conll_document_starts_and_comments_are_not_tokens(sentences_in):
    content = "-DOCSTART- -X-\n\n# id = 1\n# #\na DT\n-DOCSTART- -X-\nb NN\n"
    sentences = sentences_in(content, "conll")
    assert [s.tagged() for s in sentences] == [[], [("#", "#"), ("a", "DT")], [("b", "NN")]]
    written = [s.render(Tagging([tags])) for s, tags in zip(sentences, ["", "XY", "Z"])]
    assert written == [
        "-DOCSTART- -X- O\n\n",
        "# id = 1\n# # X\na DT Y\n\n",
        "-DOCSTART- -X- O\nb NN Z\n\n",
    ]


def test_conll_from_a_spreadsheet(tagged_in):
    content = '# Saved on Monday\nWord\tPOS\tNER_tag\n""""\t``\tO\n"1,5"\t"CD"\t"O"\n"\t""\tO\n'
    assert tagged_in(content, "conll", pairs=True) == [
        [(('"', "``"), "O"), (("1,5", "CD"), "O"), (('"', '""'), "O")]
    ]


def test_conllu_changes_only_in_the_tag_column(sentences_in):
    (upos,), (xpos,) = (sentences_in(CONLLU, "conllu", tag_column=n) for n in [(), (5,)])
    assert upos.tagged() == [("Do", "AUX"), ("n't", "PART"), ("go", "VERB"), ("New York", "PROPN")]
    assert [tag for _, tag in xpos.tagged()] == ["VB", "RB", "VB", "NNP"]
    assert upos.render(Tagging([["AUX", "X", "VERB", "PROPN"]])) == CONLLU.replace("PART", "X")
    assert xpos.render(Tagging([["VB", "X", "VB", "NNP"]])) == CONLLU.replace("\tRB", "\tX")


def test_conllu_confidences_join_the_last_column(sentences_in):
    (sentence,) = sentences_in(CONLLU.replace("Gloss=a b", "Confidence=0"), "conllu")
    lines = sentence.render(Tagging(["ABCD"], "1234", {"rank": "1"})).splitlines()
    assert lines[2] == "# rank = 1"
    assert [line.split("\t")[-1] for line in lines[3:-1]] == [
        "_", "Confidence=1", "Confidence=2", "_", "SpaceAfter=No|Confidence=3", "Confidence=4",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rains. We can't\ngo!  Why?", "It rains . | We ca n't go ! | Why ?"),
        ("A title\n\nno capitals. at all", "A title | no capitals . | at all"),
        ("Mr. J. Li left the U.S. on Dec. 3.", "Mr. J. Li left the U.S. on Dec. 3 ."),
        ("Ask Dr.\nLi of Acme Inc. He knows.", "Ask Dr. Li of Acme Inc . | He knows ."),
        ('"Why?" she said. "Go." So I go', "`` Why ? '' she said . | `` Go . '' | So I go"),
        ("“Don’t,” I said.", "`` Do n't , '' I said ."),
        ("It is 3.5 ... or so . Yes", "It is 3.5 ... or so . | Yes"),
        ("Go (now).", "Go ( now ) ."),
    ],
)
def test_plain_text(sentences_in, text, expected):
    knows = {"Dec.", "."}.__contains__
    sentences = sentences_in(text, "text", knows)
    assert " | ".join(" ".join(s.tokens()) for s in sentences) == expected


def test_sentences_by_the_line(sentences_in):
    content = "Don't (ever)\nstop\n"
    assert [s.tokens() for s in sentences_in(content, "tokens")] == [
        ["Don't", "(ever)"],
        ["stop"],
    ]
    first, _ = sentences_in(content, "lines")
    assert first.render(Tagging(["ABCDE"])) == "Do/A n't/B (/C ever/D )/E\n"


@pytest.mark.parametrize(
    ("format", "token"),
    [("tagged", "a/B "), ("tokens", "a "), ("lines", "a;"), ("text", "a\n"), ("conll", "a B\n")],
)
def test_the_limit_on_a_sentence(sentences_in, monkeypatch, format, token):
    monkeypatch.setattr(limits, "TOKEN_LIMIT", 10)
    n = 5 if format == "lines" else 10
    assert len(sentences_in("\n" + token * n, format)[0].tokens()) == 10
    with pytest.raises(ValueError, match=r"line 2: the sentence .* limit of 10 tokens"):
        sentences_in("\n" + token * (n + 1), format)[0].tokens()


def test_the_limit_on_a_line(sentences_in):
    line = "a" * limits.CHARACTER_LIMIT
    assert len(sentences_in(line + "\r\n", "tokens")) == 1
    with pytest.raises(ValueError, match="line 2: over the limit of 10,000,000 characters"):
        sentences_in(f"a\n{line}a", "tokens")
    with pytest.raises(ValueError, match="line 1: the sentence"):
        sentences_in(f"a\n{line}", "conll", needs_tags=False)


def test_sentences_can_go_to_workers(sentences_in):
    for format, content in CLEAN.items():
        copies = pickle.loads(pickle.dumps(sentences_in(content, format)))
        assert [sentence.tagged() for sentence in copies] == SENTENCES


marked = st.text('a,;|"#', min_size=1).map("x{}".format) | st.sampled_from(['"', ",", '"x"'])


@given(st.lists(st.tuples(marked, marked), min_size=1), st.sampled_from(",;|"))
def test_a_quoted_table_reads_back_with_its_new_tags(sentences_in, tagged_in, tokens, mark):
    rows = [["sentence_id", "word", "note"], *(["1", word, "a\nb"] for word, _ in tokens)]
    content = "".join(Dialect(mark).line(row) + "\n" for row in rows)
    header, sentence = sentences_in(content, None, needs_tags=False)
    written = header.render(Tagging([[]])) + sentence.render(Tagging([[tag for _, tag in tokens]]))
    assert tagged_in(written, "csv", word_column="word", tag_column=("tag",)) == [tokens]
