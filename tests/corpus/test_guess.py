"""The files in files/ copy the shapes of public data sets."""

import csv
import gzip
import io
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nltk_memm.corpus import read_tagged
from nltk_memm.corpus.formats import read
from nltk_memm.corpus.guess import guess
from nltk_memm.corpus.reading import ModelFacts, Settings
from nltk_memm.corpus.sentence import Tagging
from nltk_memm.storage import NeedsSetting, Source

FILES = Path(__file__).parent / "files"
NAMES = [[("Pat", "B-PER"), ("left", "O"), ("Oslo", "B-LOC")], [("Lee", "B-PER"), ("ran", "O")]]
POS = [[("the", "DT"), ("dog", "NN"), ("ran", "VB")], [("a", "DT"), ("cat", "NN")]]
EXPECTED = {
    **dict.fromkeys(
        """header.tsv id-header.tsv tag-in-the-middle.tsv numbered.iob2 source-lines.tsv
        tab-in-comment.conll tag-first.bio sentence-marks.csv sentence-ids.tsv
        named-columns.conllup underscores.txt no-extension""".split(),  # noqa: SIM905
        NAMES,
    ),
    "treebank.conll": [[("Dogs", "NOUN"), ("bark", "VERB")]],
    "own-tags.conllu": [[("dogs", "N"), ("bark", "V")]],
    "blank-tokens.conll": [[("ok", "A"), ("\xa0", "G"), ("then", "R"), (" ", "G")]],
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")

    def saved(content, name="file"):
        data = content.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return folder / name

    return saved


def lines(text):
    """A file from one line of a test: | ends a line, and > is a tab."""
    return text.replace("|", "\n").replace(">", "\t") + "\n"


@pytest.mark.parametrize("name", EXPECTED)
def test_public_shapes_under_any_name(saved, name):
    content = (FILES / name).read_text("utf-8")
    for other in (name, name + ".gz", "file", "file.conllu", "file.pos"):
        assert list(read_tagged(saved(content, other))) == EXPECTED[name]


@pytest.mark.parametrize(
    "text",
    [
        "Pat N B-NP B-PER|left V B-VP O|Oslo N B-NP B-LOC||Lee N B-NP B-PER|ran V B-VP O",
        "1 Pat B-PER|2 left O|3 Oslo B-LOC|1 Lee B-PER|2 ran O",
        "s1,Pat,B-PER|s1,left,O|s1,Oslo,B-LOC|s_2,Lee,B-PER|s_2,ran,O",
        "wsj_1 Pat B-PER|wsj_1 left O|wsj_1 Oslo B-LOC||wsj_1 Lee B-PER|wsj_1 ran O",
        ",NER,Token,sentId|0,B-PER,Pat,7|1,O,left,7|2,B-LOC,Oslo,7|,,,|3,B-PER,Lee,3|4,O,ran,3",
        "Wort;Entität|Pat;B-PER|left;O|Oslo;B-LOC|;|Lee;B-PER|ran;O",
        "# word tag|Pat B-PER|left O|Oslo B-LOC||# next|Lee B-PER|ran O",
        "word,tag|Pat,B-PER|left,O|Oslo,B-LOC||word,tag|Lee,B-PER|ran,O",
        "Pat/N/B-PER left/V/O Oslo/N/B-LOC|Lee/N/B-PER ran/V/O",
        "Pat/B-PER|left/O|Oslo/B-LOC||Lee/B-PER|ran/O",
        "1.0>Pat>B-PER|2.0>left>O|3.0>Oslo>B-LOC|1.0>Lee>B-PER|2.0>ran>O",
        "O>-DOCSTART-||B-PER>Pat|O>left|B-LOC>Oslo||B-PER>Lee|O>ran",
    ],
)
def test_other_shapes_of_entities(saved, text):
    assert list(read_tagged(saved(lines(text)))) == NAMES


@pytest.mark.parametrize(
    "text",
    [
        "the DT the|dog NN dog|ran VB run||a DT a|cat NN cat",
        "the DT ann1|dog NN ann1|ran VB ann1||a DT ann2|cat NN ann2",
        "1 the the DT 2|2 dog dog NN 3|3 ran run VB 0||1 a a DT 2|2 cat cat NN 0",
        "pos_tag>lemma>word|DT>the>the|NN>dog>dog|VB>run>ran||DT>a>a|NN>cat>cat",
        "the DT 0.99|dog NN 0.5|ran VB 1.0||a DT 0.9|cat NN 0.8",
    ],
)
def test_other_shapes_of_pos_tags(saved, text):
    assert list(read_tagged(saved(lines(text)))) == POS


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (
            "DT the|NN dog||DT a|NN cat",
            "'DT' with the tag 'the'.*more tags than",
            {"word_column": 2},
        ),
        ("1 the D DT|2 dog N NN||1 a D DT", "line 1.*may be in column 3 or 4", {"tag_column": 4}),
        ("Pat B-PER B-PER|Oslo B-LOC B-PER", "may be in column 2 or 3", {"tag_column": 2}),
        ("1>Pat>B-X|2>ran>O|#N/A>far>O", "mostly numbers", {"word_column": 2}),
        ('"Pat" "B-X"|"ran" "O"', "every cell is quoted", {"delimiter": " "}),
        ("a N,Sg|b V,Pl||c N,Sg", "',' or ' ' may divide the cells", {"delimiter": " "}),
        pytest.param(
            "|".join(f"{'ab' * n},{'FM'[n % 2]}" for n in [*range(1, 9)] * 20),
            "no sentence ends",
            {"format": "conll"},
            id="names",
        ),
        ("a/D/97.5 dog/N/88.0 ran/V/97.5", "may be scores", {"format": "tagged"}),
        ("a/D/B-NP dog/I-NP ran/V/O", "'dog/I-NP' may lack a tag", {"format": "tagged"}),
        (f"{'ACGT' * 9},exon|{'GT' * 20},intron", "long for words", {"format": "conll"}),
        ("7 3|9 1||7 3|12 3", "words are all numbers", {"word_column": 1}),
        ("Sana Luokka|a D|b N|c D|d N", "if the line is a header", {"tag_column": "Luokka"}),
        ("text>label|A fine film.>good|It drags.>bad", "labelled text", {"format": "conll"}),
        ("good,A fine film|bad,It drags|bad,Far too long", "labelled text", {"format": "conll"}),
    ],
)
def test_doubt_is_refused_with_a_setting_that_helps(saved, text, message, remedy):
    path = saved(lines(text))
    with pytest.raises(NeedsSetting, match=f"{message}.*give {next(iter(remedy))}"):
        list(read_tagged(path))
    if "fine film|" not in text:
        assert list(read_tagged(path, **remedy))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"tokens": ["a", "b"], "tags": ["X", "Y"]}]', "not JSON Lines"),
        ("0>Pat>B-X>Q1|1>left>O|2>it>O", "line 1: .* has 4 columns"),
        ("fly to oslo>O O B-city|is it far>O O O", "line 1: column 2 has a whole sentence's tags"),
        ("we ran>PRP VBD|it is far>PRP VBZ RB|go>VB", "line 1: column 2 has a whole sentence's"),
        ("""tokens,labels|"['to', 'Oslo']","['O', 'B-LOC']\"""", "line 2: column 2 has a whole"),
        ("DT/the NN/dog NN/cat DT/a NN/ox", "more tags than words"),
        ("It was a dark night.|Rain fell.|We all went home.", "'It' is not word/TAG"),
        ('word,tag|",O|a,O|",O', "line 2: a quotation mark opens a word"),
    ],
)
def test_what_no_setting_can_mend_names_none(saved, text, message):
    with pytest.raises(ValueError, match=message) as caught:
        list(read_tagged(saved(lines(text))))
    assert not isinstance(caught.value, NeedsSetting)


@pytest.mark.parametrize(
    "text",
    [
        "Dogs bark|Cats sleep|Owls hoot",
        "Hello, world|Goodbye, moon",
        "and/or he/she",
        "1 Introduction|2 Methods|3 Results",
        "Name>Write your name here|Age>Write your age here",
        "The word tag|is one that|we use often",
        "my_file",
        "I like IBM|I like IBM|I like IBM",
        "FORD RAISES PAYOUT||FORD RAISES PAYOUT",
    ],
)
def test_plain_text_is_not_taken_for_a_table(saved, text):
    model = ModelFacts(frozenset(["DT", "NN"]), (), {})
    source = Source(saved(lines(text)))
    assert guess(source, Settings(needs_tags=False, model=model)).format == "text"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/D/0.9 dog/N/0.85 1/2/CD/1 ran/V/2e-05", "a D|dog N|1/2 CD|ran V"),
        ("a/D dog/N/0.9871 ran/V", "a D|dog N|ran V"),
        ("a/D/B-NP/0.9 dog/N/I-NP/1.0", "a B-NP|dog I-NP"),
        ("a/D/B-NP dog/N/I-NP", "a B-NP|dog I-NP"),
        ("a/D/0 dog/N/1 ran/V/0", "a 0|dog 1|ran 0"),
        ("a/D/0/0.9 dog/N/1", "a 0|dog 1"),
        ("good/0.5 1/2/0.25 bad/0.5", "good 0.5|1/2 0.25|bad 0.5"),
        ("1/2/CD", "1/2 CD"),
        ("1>-0.0557>a/D dog/N", "a D|dog N"),
        ("1>0.0000>a/D/1.0000", "a D"),
    ],
)
def test_what_is_the_word_and_what_the_tag(saved, text, expected):
    pairs = [tuple(pair.split()) for pair in expected.split("|")]
    assert list(read_tagged(saved(lines(text)))) == [pairs]


def test_short_texts_without_spaces_are_no_tokens(saved):
    path = saved(lines("label,review|1,很好，下次再来|0,太贵了，不推荐"))
    assert guess(Source(path), Settings()).format == "texts"


def test_a_model_is_not_scored_against_its_own_tags(saved):
    needs = Settings(model=ModelFacts(frozenset(["DT", "NN", "VB", "SYM"]), (), {}))
    with pytest.raises(NeedsSetting, match="may be in column 2 or 3"):
        guess(Source(saved(lines("the DT DT|dog NN NN|oh UH NN||a DT DT|ran VB VB"))), needs)
    path = saved(lines("the DT DET|dog NN NOUN|+ SYM SYM||a DT DET|oh UH INTJ"))
    assert guess(Source(path), needs).tags == (1,)


def test_a_column_that_the_words_do_not_explain_is_in_doubt(saved):
    choose = random.Random(0).choice
    text = [choose(POS) for _ in range(50)]
    rows = ("".join(f"{word} {tag} {choose(['kim', 'jo'])}\n" for word, tag in s) for s in text)
    path = saved("\n".join(rows))
    with pytest.raises(NeedsSetting, match="may be in column 2 or 3"):
        list(read_tagged(path))
    assert list(read_tagged(path, tag_column=2)) == text


def test_rows_with_bars_are_not_words_with_tags(saved):
    rows = (f"{n}|{word}|{tag}\n" for n, sentence in enumerate(NAMES) for word, tag in sentence)
    assert list(read_tagged(saved("".join(rows)))) == NAMES


def test_one_setting_is_enough_for_tags_that_come_first(saved):
    path = saved(lines("DT the|NN dog|VB ran||DT a|NN cat"))
    assert list(read_tagged(path, tag_column=1)) == list(read_tagged(path, word_column=2)) == POS


def test_a_token_is_not_taken_for_a_header(saved):
    text = [[("a", "other"), ("word", "entity"), ("b", "other"), ("c", "entity")]]
    assert list(read_tagged(saved(lines("a other|word entity|b other|c entity")))) == text


def test_unlabelled_words_and_several_columns(saved):
    path = saved(lines("1>a>a>DET>_>_>_>_>_>NE=B-X|2>b>_>_>_>N=S>_>_>_>_"))
    assert list(read_tagged(path)) == [[("a", "DET"), ("b", None)]]
    assert list(read_tagged(path, tag_column="NE")) == [[("a", "B-X"), ("b", "O")]]
    assert list(read_tagged(path, tag_column=["upos", "feats"])) == [
        [("a", ("DET", "_")), ("b", (None, "N=S"))]
    ]


WORDS = ["the", "Pat", "New", "said", "word", "tag", "I", "O", "1", "2", "1/2", "a_b", "it's", "é"]
MARKS = [",", ";", '"', "#", "#1", ".", "-", "1,5"]
TAGSETS = [["O", "O", "B-PER", "I-PER", "B-LOC"], ["DT", "NN", "VB"]]


@st.composite
def corpora(draw):
    """Sentences as they should be read, and a file of some shape that holds them."""
    tagset, chance = draw(st.sampled_from(TAGSETS)), draw(st.randoms(use_true_random=True))
    tag_of = {word: chance.choice(tagset) for word in WORDS + MARKS}
    sentences = [[("Ann", tagset[2]), ("ran", tagset[0]), ("far", tagset[1]), ("off", tagset[1])]]
    for _ in range(draw(st.integers(3, 12))):
        words = chance.choices(WORDS * 2 + MARKS, k=chance.randint(2, 8))
        sentences.append([(word, tag_of[word]) for word in words])
    chance.shuffle(sentences)
    delimiter = draw(st.sampled_from(" \t,;/_"))
    if delimiter in "/_":
        return sentences, "".join(" ".join(map(delimiter.join, s)) + "\n" for s in sentences)

    extras = draw(st.sets(st.sampled_from(["id", "sentence_id", "annotator", "lemma", "note"])))
    order = draw(st.permutations(["word", "tag", *sorted(extras - {"id"})]))
    order = ["id", *order] if "id" in extras else order
    has_gaps = not extras & {"id", "sentence_id"} or draw(st.booleans())
    has_comments = has_gaps and delimiter in " \t" and draw(st.booleans())
    file = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    write = csv.writer(file, delimiter=delimiter, quoting=quoting).writerow
    if delimiter == " " or (delimiter == "\t" and draw(st.booleans())):

        def write(cells):
            print(*cells, sep=delimiter, file=file)

    if "lemma" in extras or draw(st.booleans()):
        write(order)
    for number, sentence in enumerate(sentences):
        if has_comments:
            print(f"# sent_id = {number}", file=file)
        for index, (word, tag) in enumerate(sentence, 1):
            row = {"word": word, "tag": tag, "id": index, "sentence_id": number, "note": "_"}
            row |= {"annotator": ["kim", "jo"][number % 2], "lemma": word.lower()}
            write([row[name] for name in order])
        if has_gaps:
            print(file=file)
    return sentences, file.getvalue()


@settings(max_examples=300)
@given(corpora(), st.sampled_from(["file", "file.tsv", "file.txt.gz"]))
def test_any_shape_gives_the_clean_corpus_or_is_refused(saved, corpus, name):
    sentences, content = corpus
    try:
        found = list(read_tagged(saved(content, name)))
    except NeedsSetting:
        assert "VB" in content  # only POS tags can be taken for words
    else:
        assert found == sentences


@given(corpora())
def test_tagging_changes_no_byte_of_a_table(saved, corpus):
    _, content = corpus
    reading = guess(Source(saved(content, "file.tsv")), Settings(needs_tags=False))
    if reading.format != "tagged":
        written = "".join(s.render(Tagging([["NEW"] * len(s.words())])) for s in read(reading))
        old, new = (filter(None, text.splitlines()) for text in (content, written))
        for before, after in zip(old, new, strict=True):
            assert after.startswith(before)
            assert after[len(before) + 1 :] in ("NEW", "tag", "predicted_tag", "")
