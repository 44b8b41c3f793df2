import copy
import gzip
import pickle
import random
from itertools import pairwise

import numpy as np
import pytest
from nltk import Tree

from nltk_memm import Lexicon, MEMMChunker, MEMMTagger
from nltk_memm.tag.features import clusters, lexicon_files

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


def read(tmp_path, text, name="lexicon.txt"):
    (tmp_path / name).write_text(text, "utf-8")
    return Lexicon.read(tmp_path / name)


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
    find = lexicon.attributes("")["phrase"].values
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
        ("a.txt", '"Oslo"\t"city"\n"\tmark\n', {"Oslo": "city", '"': "mark"}),
        ("a.txt", "Paris, Texas\nRome, Ohio\n", ["Paris, Texas", "Rome, Ohio"]),
        ("a.tsv", "run\tV\nrun\tN\nrun\tV\n", {"run": ["N", "V"]}),
        ("a.txt", "the 12\n1 7\n", {"the": "12", "1": "7"}),
        ("a", "".join(f"N\t{word}\n" for word in WORDS), dict.fromkeys(WORDS, "N")),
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
        ("9000000 2\na 1.0 2.0\n", "line 1: the lexicon is over the limit"),
    ],
)
def test_bad_files(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_a_class_in_capitals_may_come_first(tmp_path):
    names = {f"New {word}": "LOC" for word in WORDS[:5]} | dict.fromkeys(WORDS[5:10], "PER")
    assert read(tmp_path, "\n".join(f"{kind} {name}" for name, kind in names.items())) == Lexicon(
        names
    )
    assert read(tmp_path, "US Army\nUK Mail\n") == Lexicon(["US Army", "UK Mail"])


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
