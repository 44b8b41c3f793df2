import re
import shutil

import pytest
from click.testing import CliRunner

from nltk_memm import MEMMTagger
from nltk_memm.english.build import tagger as build
from nltk_memm.english.build import ud
from nltk_memm.english.build.__main__ import main
from nltk_memm.english.build.conventions import Sentence, Word, anonymous, read_treebank
from nltk_memm.english.build.wordnet import possible_tags

WORDNET = {
    "cntlist.rev": "book%2:41:00:: 1 9\nbook%1:10:00:: 1 3\nbig%5:00:00:large:00 1 2",
    "data.noun": "  1 A notice\n0 1 n 03 book 0 Oslo 0 New_York 0 000 |\n0 1 n 01 fly 0 000 |",
    "data.verb": "0 1 v 03 book 0 fly 0 bake 0 000 |",
    "data.adj": "0 1 s 01 big(a) 0 000 |",
    "data.adv": "",
    "noun.exc": "",
    "verb.exc": "flew fly",
    "adj.exc": "bigger big\nbiggest big",
    "adv.exc": "",
}


@pytest.fixture
def wordnet(tmp_path):
    for name, text in WORDNET.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def sentence(text, words):
    """Each word is form|XPOS|head|relation, or only its first two."""
    fields = ([*word.split("|"), 0, "dep"][:4] for word in words.split())
    return Sentence("", text, [Word(f, x, int(h) - 1, r) for f, x, h, r in fields])


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ('"Go to it"', "\"|`` Go|VB to|IN it|PRP \"|''", "`` VB TO PRP ''"),
        ("(a.com) ***", "(|-LRB- a.com|ADD )|-RRB- ***|NFP", "( NN ) SYM SYM SYM"),
        ("- so!!", "-|, so|GW !!|.", ": None . ."),
        ("long-term plan", "long|JJ|3|amod -|HYPH term|NN|4|compound plan|NN", "JJ NN"),
        ("two follow-ups", "two|CD|4|nummod follow|NN|4|compound -|HYPH ups|NNS", "CD NNS"),
        ("Coca-Cola fan", "Coca|NNP|3|compound -|HYPH Cola|NNP|4|compound fan|NN", "NNP NN"),
        ("I dont", "I|PRP do|VBP nt|RB", "PRP VBP"),
        ("text that differs", "a|DT -|HYPH b|AFX", "DT : JJ"),
    ],
)
def test_nltks_tokens_and_tags(text, words, expected):
    tags = [str(tag) for _, tag in sentence(text, words).with_nltks_tokens()]
    assert tags == expected.split()


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("@pat_1", "@user0"),
        ("Pat.Lee@mail.test", "user0@example.com"),
        ("Lee@HQ", "user0@example.com"),
        ("https://www.blog.test/pat?id=3", "https://www.example.com/page0"),
        ("PatsBlog.org", "site0.example.com"),
    ],
)
def test_addresses_are_made_up_anew(token, expected):
    assert re.sub(r"\d+", "0", anonymous(token)) == expected


@pytest.mark.parametrize("token", ["@", "@2.95", "U.S.", "and/or", "com", "what?"])
def test_other_tokens_are_kept(token):
    assert anonymous(token) == token


def test_an_anonymous_sentence_keeps_its_text_in_step_with_its_words():
    private = sentence(
        "Ask @pat-lee (half-time)", "Ask|VB @pat-lee|ADD (|( half|NN -|HYPH time|NN )|)"
    )
    assert "pat" not in repr(private.anonymous())
    assert ("half-time", "NN") in private.anonymous().with_nltks_tokens()


def test_a_hyphenated_token_has_the_tags_and_the_lemma_of_its_head():
    words = [
        Word("Follow", "NN", 2, "compound", "NOUN", "follow"),
        Word("-", "HYPH", 0, "punct", "PUNCT", "-"),
        Word("ups", "NNS", -1, "root", "NOUN", "up"),
    ]
    tagged = ud.with_nltks_tokens(Sentence("", "Follow-ups", words))
    assert tagged == [("Follow-ups", ("NOUN", "NNS", "follow-up"))]


def test_wordnet_gives_the_lemmas_that_the_treebanks_lack(wordnet):
    block = "# newdoc id = GUM_news_a\n# text = {0}\n1\t{0}\t{1}\t{2}\t{3}\t_\t0\troot\t_\t_\n\n"
    (wordnet / "text").write_text(block.format("walked", "walk", "VERB", "VBD"))
    tagger = ud.train(wordnet / "text", [wordnet / "text"], wordnet)
    assert [tags[2] for _, tags in tagger.tag(["flew", "baked"])] == ["fly", "bake"]


def tagged(*sentences):
    return [[tuple(item.split("/")) for item in sentence.split()] for sentence in sentences]


def test_contractions_are_also_learnt_whole():
    text = tagged("It/PRP 's/VBZ", "do/VB N’T/RB go/VB", "'s/POS own/JJ")
    whole = tagged("It's/PRP", "doN’T/VB go/VB")
    assert list(build.with_contractions(text)) == [text[0], whole[0], text[1], whole[1], text[2]]


def test_words_are_also_learnt_alone_once_with_their_usual_tags():
    text = tagged("Go/VB run/NN oslo/NNP fish/VB", "run/VB run/VB far/RB")
    alone = tagged("run/VB", "far/RB")
    learnt = build.with_lone_words(text, {"fish": "NN VB", "run": "VB NN"})
    assert list(learnt) == [text[0], alone[0], text[1], alone[1]]


def test_wordnets_lemmas_are_inflected(wordnet):
    assert possible_tags(wordnet) == {
        **{"book": "VB NN", "books": "VBZ NNS", "booked": "VBD", "booking": "VBG", "oslo": "NNP"},
        **{"fly": "NN VB", "flies": "NNS VBZ", "flew": "VBD", "flying": "VBG"},
        **{"bake": "VB", "bakes": "VBZ", "baked": "VBD", "baking": "VBG"},
        **{"big": "JJ", "bigger": "JJR", "biggest": "JJS"},
    }


def test_it_builds_the_same_file_from_open_documents_alone(wordnet, tmp_path_factory):
    def treebank(path, *documents):
        block = "# newdoc id = {0}\n# text = {1}\n1\t{1}\t_\t_\t{2}\t_\t0\troot\t_\t_\n\n"
        path.write_text("".join(block.format(*each.split()) for each in documents))

    built = []
    for one, two in ("dev", "train"), ("train", "dev"):
        folder = tmp_path_factory.mktemp("public")
        shutil.copytree(wordnet, folder / "corpora" / "wordnet")
        treebank(folder / "en_ewt-ud-train.conllu", "blog-1 book VB")
        treebank(folder / f"en_gum-{one}.conllu", "GUM_news_a Oslo NNP", "GUM_fiction_b dragon NN")
        treebank(folder / f"en_gum-{two}.conllu", "GUM_bio_c big JJ")
        documents = [s.document for s in read_treebank(folder / f"en_gum-{one}.conllu")]
        assert documents == ["GUM_news_a", "GUM_fiction_b"]
        result = CliRunner().invoke(main, [str(folder), "--only", "english", "-o", str(folder)])
        assert not result.exit_code, result.output
        built.append(folder / "model.memm")
    assert built[0].read_bytes() == built[1].read_bytes()
    tagger = MEMMTagger.load(built[0])
    assert [tagger.knows(word) for word in ("book", "Oslo", "big", "dragon")] == [1, 1, 1, 0]


def test_it_names_a_public_file_that_is_missing(tmp_path):
    result = CliRunner().invoke(main, [str(tmp_path), "-o", str(tmp_path)])
    assert result.exit_code == 2
    assert "no folder holds en_gum-*.conllu*" in result.output
