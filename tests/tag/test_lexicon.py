import copy
import csv
import gzip
import io
import pickle
import random
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk import Tree

from nltk_memm import Lexicon, MEMMChunker, MEMMTagger
from nltk_memm.cli import main
from nltk_memm.storage import NeedsSetting
from nltk_memm.tag.features import clusters, lexicon_files
from nltk_memm.tag.tokenizing import tokenize

RNG = random.Random(0)
WORDS = sorted({"".join(RNG.choices("abcdefghij", k=7)) for _ in range(400)})
TAGS = {word: RNG.choice("NV") for word in WORDS}  # which spelling does not tell
SEEN, UNSEEN = WORDS[::2], WORDS[1::2]


def vector(word):
    centre = np.arange(16) % 2 == (TAGS[word] == "N")
    return centre + np.random.default_rng(WORDS.index(word)).normal(0, 0.2, 16)


def unlabelled():
    rng = random.Random(1)
    for word in WORDS * 6:
        yield [rng.choice(["the", "a"] if TAGS[word] == "N" else ["to", "will"]), word]


def tagged(words):
    return [[(word, TAGS[word])] for word in words]


def read(tmp_path, text, name="lexicon.txt", layout="auto"):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    return Lexicon.read(tmp_path / name, layout=layout)


KINDS = {
    "classes": lambda: Lexicon(TAGS),
    "list": lambda: Lexicon(word for word in WORDS if TAGS[word] == "N"),
    "vectors": lambda: Lexicon({word: vector(word) for word in WORDS}),
    "scores": lambda: Lexicon({word: vector(word)[0] for word in WORDS}),
    "paths": lambda: Lexicon({w: f"{TAGS[w] == 'N':04b}{n:09b}" for n, w in enumerate(WORDS)}),
    "text": lambda: Lexicon.from_text(unlabelled()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_lexicon_tags_unseen_words_and_is_kept_in_the_model(kind, tmp_path):
    tagger = MEMMTagger.train(tagged(SEEN), lexicons=[KINDS[kind]()], trace=0)
    tagger.save(tmp_path / "model")
    for model in tagger, MEMMTagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger)):
        assert model.accuracy(tagged(UNSEEN)) > 0.9
    assert MEMMTagger.train(tagged(SEEN), trace=0).accuracy(tagged(UNSEEN)) < 0.65


def test_the_compiled_path_agrees_with_the_feature_dicts():
    lexicons = [KINDS["vectors"](), Lexicon(map(" ".join, pairwise(WORDS[:200])))]
    text = [[(word, TAGS[word]) for word in WORDS[n : n + 4]] for n in range(0, 300, 3)]
    tagger = MEMMTagger.train(text, lexicons=lexicons, trace=0)
    for tokens in WORDS[:5], [WORDS[-1].upper(), "unlisted", *WORDS[7:9]]:
        (best, logprob), *_ = tagger.nbest(tokens, 1)
        tags = [tag for _, tag in best]
        features = (tagger.feature_detector(tokens, n, tags[:n]) for n in range(len(tags)))
        steps = map(tagger.classifier().prob_classify, features)
        assert sum(p.logprob(t) for p, t in zip(steps, tags)) == pytest.approx(logprob, abs=1e-3)


def test_entries_of_several_words_make_chunks():
    rng = random.Random(2)
    names = [tuple(rng.sample(WORDS[:60], rng.choice([2, 3]))) for _ in range(200)]

    def sentence(name):
        before, after = rng.choices(WORDS[:60], k=rng.randrange(3)), rng.choices(WORDS[:60], k=1)
        return Tree("S", [*before, Tree("X", name), *after])

    train, test = list(map(sentence, names[:150])), list(map(sentence, names[150:]))
    chunker = MEMMChunker.train(train, lexicons=[Lexicon(dict.fromkeys(names, "name"))], trace=0)
    assert sum(chunker.parse(tree.leaves()) == tree for tree in test) >= 40


def test_the_longest_phrase_wins_and_none_runs_off_the_end():
    lexicon = Lexicon({"New York": "city", "new york times": "paper", "Times Square": "place"})
    find = lexicon.attributes("", 0)["phrase"].values
    assert find(["NEW", "York", "Times", "Square", "New", "York"]) == {
        0: ("first", "paper"),
        1: ("inner", "paper"),
        2: ("last", "paper"),
        4: ("first", "city"),
        5: ("last", "city"),
    }


def test_a_word_is_found_as_written_and_then_in_any_case():
    lexicon = Lexicon({"Bath": "city", "bath": "thing", "Tromsø": "city", "cafe\u0301": ["b", "a"]})
    found = map(lexicon.get, ["Bath", "bath", "BATH", "tromsø", "café", "Oslo"])
    assert list(found) == [("city",), ("thing",), ("thing",), ("city",), (("a", "b"),), None]
    assert copy.deepcopy(lexicon) == lexicon != Lexicon(["Bath"])


PLACES = {"Oslo": "city", "New York": "city", "Apollo 11": "craft"}
VECTORS = {"the": [0.5, -1.0], "#": [2.0, 1e-3], "1": [3.0, 4.0], ". . .": [0.0, 7.0]}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "\ufeff# places\r\nOslo\r\n\r\n New  York \r\nApollo 11", list(PLACES)),
        ("a.tsv", "Oslo\tcity\t9\nNew York \t city\nApollo 11\tcraft\t\n", PLACES),
        ("a.csv", 'Oslo,city\n"New York",city\nApollo 11,craft\n', PLACES),
        ("a.txt", 'Oslo;city\nNew York;"city"\nApollo 11;craft\n;\n', PLACES),
        ("a.txt", '"Oslo"\t"city"\n""""\tmark\n', {"Oslo": "city", '"': "mark"}),
        ("a.txt", 'Oslo\tcity\n"\tmark\n', {"Oslo": "city", '"': "mark"}),
        ("a.txt", '"Oslo"\n"\n', ['"Oslo"', '"']),
        ("a.csv", '"Paris, Texas"\nOslo\n', ["Paris, Texas", "Oslo"]),
        ("a.tsv", "Oslo;city\n", {"Oslo": "city"}),
        ("a.txt", "US Army\nUK Mail\n", ["US Army", "UK Mail"]),
        ("a.txt", "Oslo\tcity\t0.9\n", {"Oslo": "city"}),
        ("a.txt", "# a, b\nOslo,city,59.9,10.7\n", {"Oslo": "city"}),
        ("a.csv", "name,country\nOslo,Norway\nLima,Peru\n", {"Oslo": "Norway", "Lima": "Peru"}),
        ("a.csv", "id,name,type\n1,Oslo,city\n", {"Oslo": "city"}),
        ("a.csv", "Places\n\nType;Place\ncity;Oslo\n", {"Oslo": "city"}),
        ("a.csv", "city,land\nOslo,Norway\nLima,Peru\n", {"Oslo": "Norway", "Lima": "Peru"}),
        ("a.csv", ",mot,genre\n0,chat,bête\n1,pin,arbre\n", {"chat": "bête", "pin": "arbre"}),
        ("a.csv", "id,mot,genre\n7,chat,bête\n", {"chat": "bête"}),
        ("a.csv", "0,1\nOslo,city\n", {"Oslo": "city"}),
        ("a.tsv", "mot\tvaleur\nbon\t0.9\nmal\t-1\n", {"bon": 0.9, "mal": -1.0}),
        ("a.csv", "Oslo,city\ndog,animal\n", {"Oslo": "city", "dog": "animal"}),
        ("a.tsv", "name\tN\ndog\tN\n", {"name": "N", "dog": "N"}),
        ("a.csv", "word,score\ngood,0.9\nbad,-1\n", {"good": 0.9, "bad": -1.0}),
        ("paths", '0110\t""\t52\n01101\t"a"\t3\n', {'""': "0110", '"a"': "01101"}),
        ("a.vec", "2 2\n10\xa0000 .5 1\n\xa0 2 3\n", {"10 000": [0.5, 1], "": [2, 3]}),
        ("a.txt", "Paris, Texas\nRome, Ohio\n", ["Paris, Texas", "Rome, Ohio"]),
        ("a.tsv", "run\tV\nrun\tN\nrun\tV\ngo\tV\n", {"run": ["N", "V"], "go": "V"}),
        ("a.txt", "</s> 0\nthe 12\n1 7\n", {"</s>": "0", "the": "12", "1": "7"}),
        ("paths", "00101\tthe\t90\n1\t1\t8\n110\t#\t3\n", {"the": "00101", "1": "1", "#": "110"}),
        ("glove.txt", "the .5 -1\n# 2 1e-3\n1 3 4\n. . . 0 7\n", VECTORS),
        ("a.vec", "4 2\nthe .5 -1 \n# 2 1e-3 \n1 3 4 \n. . . 0 7 \n", VECTORS),
        ("a.tsv", "good\t0.9\nbad\t-1\n", {"good": 0.9, "bad": -1.0}),
    ],
)
def test_files(tmp_path, name, text, expected):
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    assert read(tmp_path, text, name) == Lexicon(expected) == Lexicon.read(tmp_path / f"{name}.gz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "has no entries"),
        ("a\tN\nb\nc\tV\n", "line 2: expected an entry and a class"),
        ("a 1.0 2.0\nb 1.0 2.0\nc 1.0\n", "line 3: expected a word and 2 numbers"),
        ("a 1.0 2.0\nb 1.0 2.0\nc 1.0 2.0 3.0\n", "line 3: expected a word and 2 numbers"),
        ("a 1.0 2.0\nb 1.0 2.0\nc nan 1\n", "the vector of 'c' is not finite"),
        ('["Oslo", "Lima"]', "is JSON"),
        ('[\n  "Oslo",\n  "Lima"\n]\n', "is JSON"),
        ('{"name": "Oslo"}\n{"name": "Lima"}\n', "is JSON"),
        ('Oslo,city\n"Lima,city\n', "line 2: a quotation mark opens a cell"),
        ("Title\na\tN\n", "line 1: expected an entry and a class"),
        ("9000000 2\na 1.0 2.0\n", "line 1: the lexicon is over the limit"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (
            "iPhone 15\nWindows 11",
            {"words": None, "entry-class": {"iPhone": "15", "Windows": "11"}},
        ),
        ("FC Porto\nFC Basel", {"words": None, "class-entry": {"Porto": "FC", "Basel": "FC"}}),
        ("New York LOC", {"words": None, "entry-class": {"New York": "LOC"}}),
        ("Web 2.0\nPython 3.1", {"words": None, "vectors": {"Web": 2.0, "Python": 3.1}}),
        (
            "a\t1\t5\nb\t2\t7",
            {"entry-class": {"a": "1", "b": "2"}, "vectors": {"a": [1, 5], "b": [2, 7]}},
        ),
        ("53\tOslo\t9", {"entry-class": {"53": "Oslo"}, "class-entry": {"Oslo": "53"}}),
        (
            "".join(f"N\t{word}\n" for word in WORDS[:8]),
            {"entry-class": {"N": WORDS[:8]}, "class-entry": dict.fromkeys(WORDS[:8], "N")},
        ),
    ],
)
def test_a_setting_decides_between_two_readings(tmp_path, text, readings):
    with pytest.raises(NeedsSetting, match="could be") as caught:
        read(tmp_path, text)
    assert list(caught.value.settings) == [f"layout {layout}" for layout in readings]
    for layout, expected in readings.items():
        assert read(tmp_path, text, layout=layout) == Lexicon(expected or text.splitlines())


CELLS = st.text("ab1.,;\t\n\"' é", max_size=6).map("x{}x".format) | st.sampled_from(
    ['"', '"a"', ","]
)


@given(
    st.dictionaries(CELLS, CELLS, min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_csv_writes_is_read_back(tmp_path_factory, entries, delimiter, quoting):
    assume(delimiter != "\t" or "\n" not in "".join([*entries, *entries.values()]))  # two readings
    file = io.StringIO()
    rows = [("entry", "class"), *entries.items()]
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    name = "written.tsv" if delimiter == "\t" else "written.csv"
    assert read(tmp_path_factory.getbasetemp(), file.getvalue(), name) == Lexicon(entries)


def test_long_lines_and_much_text_are_refused(tmp_path, monkeypatch):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a" * 1_000_000 + b"\n") * 6000)
    with pytest.raises(ValueError, match=r"line 1: .* 200,000 characters in a line"):
        Lexicon.read(tmp_path / "a.gz")
    monkeypatch.setattr(lexicon_files, "TEXT_LIMIT", 100)
    for rest in "", "\tN", " 0.5 1":
        with pytest.raises(ValueError, match=r"over the limit of .*100 characters"):
            read(tmp_path, "".join(f"{word}{rest}\n" for word in WORDS))


def test_phrases_with_punctuation_match_tokens():
    lexicon = Lexicon(["St. John's", "Winston-Salem, NC", "Acme, Inc."])
    assert lexicon.count_matches(tokenize("Acme, Inc. left St. John's for Winston-Salem, NC.")) == 9
    assert lexicon.count_matches(["in", "St.", "John's"]) == 2


def test_train_says_how_it_read_a_lexicon(tmp_path, monkeypatch):
    def train(options):
        text = "FC/B-ORG Porto/I-ORG won/O\nin/O OSLO/B-LOC\n"
        return CliRunner().invoke(main, f"train -o m {options}".split(), text)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "clubs").write_text("FC Porto\nFC Basel\n")
    (tmp_path / "towns").write_text("id,name,type\n1,Oslo,city\n")
    assert (
        "--lexicon-layout words or --lexicon-layout class-entry" in train("--lexicon clubs").stderr
    )
    assert "matches no training word" in train("--lexicon towns --lexicon-layout words").stderr
    assert not (tmp_path / "m").exists()
    said = train(
        "--lexicon clubs --lexicon towns --lexicon-layout words --lexicon-layout auto"
    ).stderr
    assert "clubs as a word list: 2 entries, the first 'FC Porto'. It matches 2 of" in said
    assert "'name' and 'type': 1 entry, the first 'Oslo'. It matches 1 of" in said


def test_a_long_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lexicon_files, "ENTRY_LIMIT", 300)
    with pytest.raises(ValueError, match="line 301: the lexicon is over the limit"):
        read(tmp_path, "\n".join(WORDS))


@pytest.mark.parametrize(
    ("make", "argument", "message"),
    [
        (Lexicon, "places.txt", "use Lexicon.read"),
        (Lexicon, [("Oslo", "city")], "make a dict"),
        (Lexicon, {}, "entries, not 0"),
        (Lexicon, {3: "x"}, "entries are strings"),
        (Lexicon, {"a": [1.0, 2.0], "b": [1.0]}, "'b' should have a vector of 2"),
        (Lexicon, {"a": "x", "b": [1.0]}, "'b' should have a class"),
        (Lexicon.from_text, ["not tokens"], "sentence 0 to be a list of words"),
        (Lexicon.from_text, [["a"], [("a", "DT")]], "sentence 1 to be a list of words"),
        (Lexicon.from_text, [["a"], ["b"]], "too short"),
        (Lexicon.from_text, [], "too short"),
    ],
)
def test_bad_arguments(make, argument, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(argument)


def test_text_is_counted_in_batches_and_within_bounds(monkeypatch):
    whole = Lexicon.from_text(unlabelled())
    monkeypatch.setattr(clusters, "_BATCH", 500)
    assert Lexicon.from_text(unlabelled()) == whole
    monkeypatch.setattr(clusters, "_MOST_WORDS", 100)
    monkeypatch.setattr(clusters, "_MOST_PAIRS", 250)
    assert 4 <= len(Lexicon.from_text(unlabelled())) < 100


@pytest.mark.parametrize("size", [1, 2, 6])
def test_the_unit_of_vectors_does_not_matter(size):
    def lexicon(unit):
        return Lexicon({word: [unit * number] * size for number, word in enumerate("abcdefghijkl")})

    assert lexicon(2.0**100) == lexicon(1.0) == lexicon(2.0**-100)


@pytest.mark.parametrize("is_listed", [True, False])
def test_new_names_are_found_though_every_name_in_training_recurs(is_listed):
    cities = "oslo lima turin paris rome berlin madrid vienna dublin cairo tokyo delhi "
    cities += "porto quito lagos hanoi seoul milan geneva boston denver sydney athens prague"
    seen, new = cities.split()[:12], cities.split()[12:]
    openings = "fly to", "weather in", "book a train from"
    others = "hello there", "what time is it", "play some music", "thanks a lot", "cancel my order"
    examples = [
        (f"{opening} {city}", [(len(opening) + 1, len(opening) + 1 + len(city), "CITY")])
        for opening in openings
        for city in seen
    ] + [(text, []) for text in others]
    lexicons = [Lexicon(seen + new)] if is_listed else []
    chunker = MEMMChunker.train_spans(examples, lexicons=lexicons, trace=0)
    n_found = sum(
        [(entity.start, entity.label) for entity in chunker.entities(f"fly to {city}")]
        == [(7, "CITY")]
        for city in new
    )
    assert n_found >= (len(new) if is_listed else len(new) / 2)
    assert not any(map(chunker.entities, others))
    if is_listed:  # or nothing tells these new words from cities
        assert not chunker.entities("open the door now")


@pytest.mark.parametrize("token", ["dog", ("dog", "NN")])
def test_a_lexicon_is_joined_with_style_only_where_the_tagger_reads_that(token):
    tagger = MEMMTagger.train([[(token, "N")]], lexicons=[Lexicon(["dog"])], trace=0)
    features = tagger.feature_detector([token], 0, [])
    assert ("lexicon1_class1[0]+style[0]" in features) == (token == "dog")
