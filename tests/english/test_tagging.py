import pickle
import subprocess
import sys

import nltk
import numpy as np
import pytest

import nltk_memm
from nltk_memm import MEMMTagger, patch_nltk, pos_tag, pos_tag_sents, unpatch_nltk
from nltk_memm.storage.ready_made import READY_MADE

PENN = """# $ '' ( ) , . : `` CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB
RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB""".split()  # noqa: SIM905
BOOK = ["Book", "a", "table", "for", "two", "."]


@pytest.fixture
def patched():
    patch_nltk(pos_tag=True)
    yield
    unpatch_nltk()


@pytest.mark.parametrize(
    "text",
    [
        "Book/VB a/DT table/NN ./.",
        "Close/VB the/DT window/NN ./.",
        "Hello/UH ,/, hi/UH ./.",
        "I/PRP have/VBP 0/CD ideas/NNS ./.",
        "She/PRP went/VBD to/TO Oslo/NNP (/( twice/RB )/) to/TO see/VB it/PRP ;/: wow/UH !/.",
        "A/DT well-known/JJ ,/, five-year/JJ plan/NN --/: costing/VBG €/$ 40/CD .../:",
        "He/PRP said/VBD ``/`` yes/UH ''/'' ./.",
        "He/PRP said/VBD \"/`` yes/UH \"/'' ./.",
        "He/PRP did/VBD n’t/RB say/VB “/`` yes/UH ”/'' ./.",
        "THE/DT DOGS/NNS WANT/VBP TO/TO EAT/VB ./.",
        *("tulip/NN", "clever/JJ", "notarize/VB", "the/DT", "Oslo/NNP"),
        "tulip/NN daffodil/NN crocus/NN",
        "we/PRP flew/VBD to/TO oslo/NNP",
        *("it's/PRP", "he's/PRP", "can't/MD"),
        "He's/PRP here/RB and/CC it's/PRP fine/JJ but/CC we/PRP don't/VBP know/VB",
        *("jo.smith@example.org/NN", "Write/VB to/TO pat@example.com/NN today/NN ./."),
    ],
)
def test_tags_follow_nltks_conventions(text):
    tagged = [nltk.str2tuple(item) for item in text.split()]
    assert pos_tag(nltk.untag(tagged)) == tagged


def test_the_model_is_small_and_has_nltks_tags_alone():
    assert READY_MADE["english"].stat().st_size < 6e6
    assert sorted(MEMMTagger.english().classifier().labels()) == sorted(PENN)


@pytest.mark.corpus("treebank")
def test_accuracy_on_newspaper_text_that_it_never_saw():
    sentences = nltk.corpus.treebank.tagged_sents()[-200:]
    gold = [[pair for pair in sentence if pair[1] != "-NONE-"] for sentence in sentences]
    assert MEMMTagger.english().accuracy(gold) > 0.945


def test_the_universal_tags_are_nltks():
    try:
        expected = [nltk.map_tag("en-ptb", "universal", tag) for tag in PENN]
    except LookupError:
        pytest.skip("needs NLTK's universal_tagset")
    mapped = nltk_memm.english.tagging._mapped(list(zip(PENN, PENN)), "universal")
    assert [tag for _, tag in mapped] == expected


def test_nltks_arguments():
    assert pos_tag(tokens=BOOK[:2], tagset="universal") == [("Book", "VERB"), ("a", "DET")]
    for tagset in None, "universal":
        tagged = pos_tag_sents(sentences=iter([BOOK, (), tuple(BOOK)]), tagset=tagset, lang="eng")
        assert tagged == [pos_tag(BOOK, tagset), [], pos_tag(BOOK, tagset)]
    for function, text in (pos_tag, "Book it"), (pos_tag_sents, BOOK):
        with pytest.raises(TypeError):
            function(text)


def test_other_languages_go_to_nltk(monkeypatch):
    monkeypatch.setattr(nltk.tag, "_get_tagger", nltk.DefaultTagger)
    patch_nltk(pos_tag=True)
    try:
        assert nltk.pos_tag(["да"], lang="rus") == [("да", "rus")]
        assert pos_tag_sents([["да"]], lang="rus") == [[("да", "rus")]]
    finally:
        unpatch_nltk()


def test_only_asking_patches_the_tagger_and_it_can_be_undone(monkeypatch):
    theirs = nltk.pos_tag
    monkeypatch.setattr(sys.modules["__main__"], "mine", pos_tag, raising=False)
    patch_nltk()
    assert nltk.pos_tag is theirs
    patch_nltk(pos_tag=True)
    patch_nltk()
    assert (nltk.pos_tag, nltk.tag.pos_tag_sents) == (pos_tag, pos_tag_sents)
    assert theirs(BOOK) == pos_tag(BOOK)
    unpatch_nltk()
    assert nltk.pos_tag is nltk.tag.pos_tag is theirs
    assert sys.modules["__main__"].mine is pos_tag


def test_a_chunk_grammar(patched):
    tagged = nltk.pos_tag(
        ["The", "little", "yellow", "dog", "barked", "at", "a", "well-fed", "cat"]
    )
    tree = nltk.RegexpParser("NP: {<DT>?<JJ>*<NN>}").parse(tagged)
    assert [len(chunk) for chunk in tree if isinstance(chunk, nltk.Tree)] == [4, 3]


def test_changing_one_tagger_leaves_the_others_alone():
    before, tagger = pos_tag(BOOK), MEMMTagger.english()
    assert tagger.nbest(BOOK, 2)[0][0] == pickle.loads(pickle.dumps(tagger)).tag(BOOK) == before
    tagger.beam = 1
    tagger.classifier().set_weights(np.zeros(len(tagger.classifier().weights())))
    assert tagger.tag(BOOK) != before
    assert pos_tag(BOOK) == before
    assert MEMMTagger.english().beam == 3


def test_threads_load_it_once_with_no_data(tmp_path):
    script = """
import nltk, nltk_memm
from concurrent.futures import ThreadPoolExecutor
nltk.data.path.clear()
load = nltk_memm.MEMMTagger.load
nltk_memm.MEMMTagger.load = lambda path: print("loading") or load(path)
with ThreadPoolExecutor(4) as pool:
    print(*{tag for [(_, tag)] in pool.map(nltk_memm.pos_tag, [["the"]] * 8, ["universal"] * 8)})
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "loading\nDET\n", result.stderr


@pytest.mark.parametrize("kind", [nltk.FreqDist, dict.fromkeys, set, np.array])
def test_any_collection_of_words_is_tagged_in_its_own_order(kind, patched):
    words = kind([*BOOK, BOOK[-1]])
    expected = pos_tag(list(words))
    assert pos_tag(words) == nltk.tag._get_tagger().tag(words) == expected
    assert pos_tag_sents([words]) == nltk.tag._get_tagger().tag_sents([words]) == [expected]
    assert pos_tag_sents(nltk.FreqDist([tuple(words)])) == [expected]


@pytest.mark.parametrize("lang", [(), ("eng",)])
def test_nltk_hands_out_our_whole_tagger(lang, patched):
    tagger = nltk.tag._get_tagger(*lang)
    assert isinstance(tagger, MEMMTagger)
    assert tagger.accuracy([pos_tag(BOOK)]) == 1
    assert pickle.loads(pickle.dumps(tagger)).tag(BOOK) == pos_tag(BOOK)
