import multiprocessing
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import untag

from nltk_memm import MEMMTagger


def suffixes(tokens, index, history):
    return {"end": tokens[index][-2:], "word": tokens[index], "before": tuple(history[-1:])}


@pytest.fixture(scope="module", params=[None, suffixes])
def tagger(request, tagged_sents):
    return MEMMTagger.train(tagged_sents * 3, request.param)


def test_learns_its_text(tagger, tagged_sents):
    assert isinstance(tagger, nltk.TaggerI)
    assert tagger.accuracy(iter(tagged_sents)) > 0.9
    assert tagger.knows("bark")
    assert not tagger.knows("meow")


@pytest.mark.parametrize("algorithm", ["lbfgs", "cg", "IIS", "megam", "AdaGrad"])
def test_every_algorithm_trains_a_tagger(tagged_sents, algorithm):
    assert MEMMTagger.train(tagged_sents, algorithm=algorithm).accuracy(tagged_sents) > 0.9


@pytest.mark.parametrize("options", [{"l1": 0.5}, {"count_cutoff": 3}, {"order": 0}])
def test_smaller_models_still_agree_with_their_classifier(tagged_sents, options):
    full, small = MEMMTagger.train(tagged_sents), MEMMTagger.train(tagged_sents, **options)
    assert len(small.classifier().weights()) < len(full.classifier().weights())
    first = small.classifier().prob_classify(small.feature_detector(["The", "cat"], 0, []))
    assert small.prob_tag(["The", "cat"])[0][1].prob("DT") == pytest.approx(first.prob("DT"))


def test_one_tag_or_one_long_sentence_is_enough(tagged_sents):
    for algorithm in (None, "IIS"):
        assert MEMMTagger.train([[("a", "X")]], algorithm=algorithm).tag(["b"]) == [("b", "X")]
    unbroken = [pair for sentence in tagged_sents * 2 for pair in sentence]
    assert MEMMTagger.train([unbroken]).accuracy([unbroken]) > 0.95


def test_training_is_repeatable(tagged_sents):
    first, second = (MEMMTagger.train(iter(tagged_sents)).classifier().weights() for _ in range(2))
    assert first.tolist() == second.tolist()


def test_empty_sentences_and_tokens(tagger, tagged_sents):
    assert tagger.tag([]) == tagger.prob_tag([]) == tagger.tag_sents([]) == []
    assert tagger.nbest([], 3) == [([], 0)]
    assert tagger.logprob([]) == 0
    assert untag(tagger.tag(["", "dog", ""])) == ["", "dog", ""]
    assert MEMMTagger.train([[], *tagged_sents, []]).accuracy([[], *tagged_sents]) > 0.9


@given(st.lists(st.lists(st.tuples(st.text(max_size=6), st.integers(0, 2))), max_size=4))
def test_any_text_trains_and_is_tagged(sentences):
    tagger = MEMMTagger.train([*sentences, [("<boundary>", 0)]], max_iter=2)
    tokens = list(map(untag, sentences))
    assert list(map(untag, tagger.tag_sents(tokens))) == tokens


@pytest.mark.parametrize(
    ("sentences", "error", "message"),
    [
        ([], ValueError, "no tagged tokens"),
        ([[], []], ValueError, "no tagged tokens"),
        ("ox/NN", TypeError, "a list of tagged sentences"),
        ([("ox", "NN"), ("go", "VB")], TypeError, "sentence 0, token 0.*pass a list of sentences"),
        ([[("ox", "NN")], "go"], TypeError, "sentence 1 to be a list"),
        ([[("ox", "NN"), ("go", "VB", "O")]], TypeError, r"token 1: expected a \(token, tag\)"),
        ([[("ox", ["NN"])]], TypeError, "token 0: a tag must be hashable"),
        ([[("ox", "NN")], [(7, "CD")]], TypeError, "sentence 1, token 0: expected a string"),
        ([[(("ox", "NN"), "B"), ("go", "O")]], TypeError, r"token 1: expected a \(word, POS\)"),
        ([[({"a": 1}, "B")], [({"a": []}, "O")]], TypeError, "sentence 1, token 0, feature 'a'"),
        ([[("ox", "<boundary>")]], ValueError, "reserved"),
    ],
)
def test_bad_training_text_is_explained(sentences, error, message):
    with pytest.raises(error, match=message):
        MEMMTagger.train(sentences)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"order": 3}, ValueError, "order must be"),
        ({"beam": 0}, ValueError, "beam must be"),
        ({"beem": 2}, TypeError, "'beem'.* beam,"),
        ({"labels": ["DT"]}, ValueError, "sentence 0, token 1: unexpected label 'JJ'"),
        ({"feature_detector": "suffixes"}, TypeError, "must be a function"),
        ({"feature_detector": suffixes, "beam": None}, ValueError, "needs its order"),
        ({"feature_detector": suffixes, "beam": 10**9}, ValueError, "beam can be at most"),
        ({"feature_detector": lambda *_: ["a"]}, TypeError, "sentence 0, token 0: expected a dict"),
        ({"feature_detector": suffixes, "extra_features": len}, ValueError, "not to a detector"),
        ({"extra_features": lambda *_: None}, TypeError, "extra_features.*expected a dict"),
        ({"extra_features": lambda *_: {"word[0]": 1}}, ValueError, "belongs to a built-in"),
    ],
)
def test_bad_options_are_explained(tagged_sents, options, error, message):
    with pytest.raises(error, match=message):
        MEMMTagger.train(tagged_sents, **options)


def test_a_string_is_not_a_sentence(tagger):
    before = tagger.tag(["owl"])
    for call in (tagger.tag, tagger.prob_tag, tagger.tag_sents, lambda s: tagger.tag_sents([s])):
        with pytest.raises(TypeError, match="split it into words"):
            call("owl")
    assert tagger.tag(["owl"]) == before


@pytest.mark.parametrize("token", [None, b"owl", ["owl"], ("owl", "NN")])
def test_a_bad_token_is_named(tagged_sents, token):
    with pytest.raises(TypeError, match="sentence 3000, token 1: expected a string"):
        MEMMTagger.train(tagged_sents).tag_sents([["a"]] * 3000 + [["a", token]])


@pytest.mark.parametrize(
    "tags", [(1, 2), ("ουσ", "名詞"), (False, "x"), (("N", 1), ("V", 2)), (0.5, "")]
)
def test_any_hashable_tag(tags):
    gold = [list(zip(["ox", "go"], tags)), list(zip(["go", "go"], tags[1:] * 2))]
    tagger = MEMMTagger.train(gold)
    assert tagger.tag_sents(map(untag, gold)) == gold
    assert "1.0000" in tagger.evaluate_per_tag(gold)
    assert str(tagger.confusion(gold))
    assert list(tagger.precision(gold).values()) == [1, 1]


def test_shapes_know_unicode_and_accents_are_composed():
    gold = [[(w, "NAME")] for w in ("Αθήνα", "Çağla", "Иван")] + [
        [(w, "word")] for w in ("σκύλος", "göl", "дом")
    ]
    tagger = MEMMTagger.train([*gold, [("北京", "han")], [("٣٤", "number")]])
    guesses = tagger.tag_sents([["Ωμέγκ"], ["ωμέγκ"], ["上海"], ["९२"]])
    assert [tag for ((_, tag),) in guesses] == ["NAME", "word", "han", "number"]
    loose = unicodedata.normalize("NFD", "Çağla")
    assert tagger.knows(loose)
    assert tagger.nbest([loose], 1)[0] == ([(loose, "NAME")], tagger.logprob(gold[1]))


def test_a_gazetteer_adds_to_the_built_in_features():
    words = [f"w{number}x" for number in range(200)]
    cities = set(words[::3])
    gold = [[("in", "IN"), (word, "CITY" if word in cities else "NN")] for word in words]
    tagger = MEMMTagger.train(gold[:150], extra_features=lambda s, i: {"city": s[i] in cities})
    assert tagger.accuracy(gold[150:]) == 1 > MEMMTagger.train(gold[:150]).accuracy(gold[150:])
    assert tagger.explain(["in", words[198]], 1).reasons[0][:2] == ("city", True)


def test_tokens_may_be_feature_dicts():
    gold = [[({"heat": 30.0}, 1), ({}, 2)], [({"heat": -4.0}, 3), ({}, 4)]] * 5
    tagger = MEMMTagger.train(gold)
    assert tagger.tag([{"heat": 25}, {}]) == [({"heat": 25}, 1), ({}, 2)]
    assert tagger.confusion(gold)[4, 4] == 5
    with pytest.raises(ValueError, match="sentence 1, token 1, feature 'heat'"):
        tagger.tag_sents([[{}], [{}, {"heat": float("inf")}]])


def test_a_detector_takes_any_tokens():
    def detector(tokens, index, history):
        return {"pos": tokens[index][1], "chunk": history[-1] if history else None}

    gold = [[(("a", "DT"), "B"), (("dog", "NN"), "I")], [(("dogs", "NN"), "B")]] * 5
    assert MEMMTagger.train(gold, detector, order=1).accuracy(gold) == 1


def test_an_explanation_adds_up_to_the_log_odds(tagger):
    tokens = ["The", "old", "bark", "tires"]
    tags, explanation = [tag for _, tag in tagger.tag(tokens)], tagger.explain(tokens, -2)
    odds = tagger.classifier().prob_classify(tagger.feature_detector(tokens, 2, tags[:2]))
    assert explanation.tag == tags[2]
    assert explanation.runner_up == max(set(odds.samples()) - {tags[2]}, key=odds.prob)
    gap = odds.logprob(explanation.tag) - odds.logprob(explanation.runner_up)
    assert sum(reason.weight for reason in explanation.reasons) == pytest.approx(gap)
    assert str(explanation).startswith(f"'bark' is {tags[2]}, not")


def test_confusion_is_never_stale(tagged_sents):
    tagger = MEMMTagger.train(tagged_sents)
    assert tagger.confusion(tagged_sents)["DT", "DT"] == 8
    tagger.classifier().set_weights(-tagger.classifier().weights())
    assert tagger.confusion(tagged_sents)["DT", "DT"] == 0


def test_a_backoff_decodes_each_sentence_once(tagged_sents):
    decoded = []

    class Counting(MEMMTagger):
        def tag(self, tokens):
            decoded.append(list(tokens))
            return super().tag(tokens)

    ours = Counting.train(tagged_sents)
    unigram = nltk.UnigramTagger([[("dog", "PET"), ("a", "DT"), ("b", "B")]], backoff=ours)
    assert decoded == [["dog", "a", "b"]]
    tokens = ["The", "dog", "barks", "."]
    assert [tag for _, tag in unigram.tag(tokens)] == ["DT", "PET", "VBZ", "."]
    tokens[2:] = ["is", "old"]
    assert [tag for _, tag in unigram.tag(tokens)] == ["DT", "PET", "VBZ", "JJ"]
    assert len(decoded) == 3


def test_threads_and_processes_agree(tagger, tagged_sents):
    words = [word for sentence in tagged_sents for word in untag(sentence)]
    sentences = [[*words[n % 30 : n % 37], f"new{n}"] for n in range(600)]
    unigram = nltk.UnigramTagger([[("zzz", "ZZZ")]], backoff=tagger)
    with ThreadPoolExecutor(8) as pool:
        batches = list(pool.map(tagger.tag_sents, [sentences] * 8))
        backed_off = list(pool.map(unigram.tag, sentences))
    expected = list(map(tagger.tag, sentences))
    assert batches == [expected] * 8
    assert backed_off == expected
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply(tagger.tag_sents, [sentences]) == expected


@pytest.mark.corpus("treebank")
def test_treebank(wsj_sents, trained_on_wsj):
    tagger, test = trained_on_wsj(3523), wsj_sents[3523:]
    assert tagger.accuracy(test) >= 0.971
    greedy = nltk.ClassifierBasedTagger(tagger.feature_detector, classifier=tagger.classifier())
    tagger.beam = 1
    assert greedy.tag_sents(map(untag, test[:50])) == tagger.tag_sents(map(untag, test[:50]))
