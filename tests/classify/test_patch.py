"""`patch_nltk`, and the code that uses NLTK's classifier."""

import doctest
import pickle
import sys
from importlib import import_module
from pathlib import Path

import nltk
import pytest
from nltk.classify import maxent, rte_classify
from nltk.sentiment import SentimentAnalyzer
from nltk.sentiment.util import extract_unigram_feats
from nltk.tag import ClassifierBasedPOSTagger
from textblob.classifiers import MaxEntClassifier

from nltk_memm import MaxentClassifier, patch_nltk, unpatch_nltk

Original = nltk.MaxentClassifier
REVIEWS = [
    ("a fine film", "pos"),
    ("fine and warm", "pos"),
    ("a dull film", "neg"),
    ("dull and cold", "neg"),
]


@pytest.fixture
def patched():
    patch_nltk()
    yield
    unpatch_nltk()


@pytest.fixture(scope="module")
def old_model(examples):
    return Original.train(examples, "GIS", 0, max_iter=3)


def test_every_spelling_of_the_class(patched):
    for module in (nltk, nltk.classify, maxent, rte_classify, nltk.chunk.named_entity):
        assert module.MaxentClassifier is MaxentClassifier
    assert nltk.ConditionalExponentialClassifier is MaxentClassifier


def test_every_trainer(patched, examples):
    for name in ("gis", "iis", "megam"):
        classifier = getattr(maxent, f"train_maxent_classifier_with_{name}")(
            examples, 0, gaussian_prior_sigma=0.3
        )
        assert classifier.training.sigma == 0.3
        assert bool(classifier._encoding._alwayson) == (name == "megam")
    assert maxent.TadmMaxentClassifier.train(examples, algorithm="tao_lmvm").training
    assert Original.train(examples).training


def test_names_that_a_script_imported_before_the_patch(run_script):
    script = """
from nltk import MaxentClassifier, config_megam
from nltk.classify.maxent import train_maxent_classifier_with_megam
import nltk, nltk_memm
nltk_memm.patch_nltk()
config_megam("no/such/megam")
nltk.config_megam("no/such/megam")
nltk.classify.tadm.config_tadm("no/such/tadm")
for train in (MaxentClassifier.train, train_maxent_classifier_with_megam):
    print(train([({"a": 1}, "x")]).training.algorithm)
"""
    assert run_script(script).split() == ["lbfgs", "lbfgs"]


def test_undoing_restores_everything(old_model):
    def snapshot():
        modules = [module for name, module in sys.modules.items() if name.split(".")[0] == "nltk"]
        owners = [*modules, Original, maxent.TadmMaxentClassifier]
        return [{name: id(value) for name, value in vars(owner).items()} for owner in owners]

    before = snapshot()
    patch_nltk()
    patch_nltk()
    assert snapshot() != before
    unpatch_nltk()
    assert snapshot() == before
    assert type(pickle.loads(pickle.dumps(old_model))) is Original


@pytest.mark.parametrize("protocol", [0, 2, pickle.HIGHEST_PROTOCOL])
def test_nltks_models_and_pickles_cross_the_patch(protocol, old_model, featuresets, probabilities):
    old_model.note = "kept"
    old_pickle = pickle.dumps(old_model, protocol)
    patch_nltk()
    try:
        opened, new_pickle = pickle.loads(old_pickle), pickle.dumps(old_model, protocol)
    finally:
        unpatch_nltk()
    expected = probabilities(old_model, featuresets)
    for model in (opened, pickle.loads(new_pickle), pickle.loads(pickle.dumps(opened, protocol))):
        assert (type(model), model.note) == (MaxentClassifier, "kept")
        assert probabilities(model, featuresets) == pytest.approx(expected)


def test_nltks_doctest(patched):
    """With megam and TADM, which NLTK skips for want of those programs; without scikit-learn."""
    path = Path(import_module("nltk.test").__file__).with_name("classify.doctest")
    test = doctest.DocTestParser().get_doctest(path.read_text(), {}, path.name, None, None)
    (skipped,) = (example for example in test.examples if "'MEGAM'" in example.source)
    skipped.options.clear()
    test.examples = [example for example in test.examples if "classif." not in example.source]
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    assert doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed == 0
    assert type(test.globs["classifier"]) is MaxentClassifier


def test_textblob(patched):
    def words(text):  # TextBlob's own extractor needs the punkt tokenizer
        return dict.fromkeys(text if isinstance(text, list) else text.split(), True)

    blob = MaxEntClassifier([(text.split(), label) for text, label in REVIEWS], words)
    assert blob.classify("so fine") == blob.prob_classify("so fine").max() == "pos"
    assert type(blob.classifier) is MaxentClassifier
    assert blob.accuracy(REVIEWS) == 1
    blob.update([(["odd"], "mixed")] * 2, algorithm="megam")
    assert blob.classify("odd") == "mixed"
    with pytest.raises(TypeError, match="example 0: expected a dict"):
        MaxEntClassifier([(["a"], "pos")], lambda text: text).classify("a")


def test_sentiment_analyzer(patched):
    documents = [(text.split(), label) for text, label in REVIEWS]
    analyzer = SentimentAnalyzer()
    unigrams = analyzer.unigram_word_feats(analyzer.all_words(documents))
    analyzer.add_feat_extractor(extract_unigram_feats, unigrams=unigrams)
    examples = analyzer.apply_features(documents)
    assert analyzer.train(nltk.MaxentClassifier.train, examples, max_iter=10).training
    assert analyzer.evaluate(examples)["Accuracy"] == 1
    assert analyzer.classify(["dull"]) == "neg"


@pytest.mark.corpus("rte")
@pytest.mark.parametrize("algorithm", ["IIS", "megam"])
def test_rte_classifier(algorithm, patched, capsys):
    assert type(rte_classify.rte_classifier(algorithm, sample_N=1000)) is MaxentClassifier
    assert float(capsys.readouterr().out.split()[-1]) > 0.5


def test_classifier_based_tagger(tagged_sents):
    tagger = ClassifierBasedPOSTagger(
        train=tagged_sents, classifier_builder=MaxentClassifier.train, cutoff_prob=0.1
    )
    assert pickle.loads(pickle.dumps(tagger)).accuracy(tagged_sents) > 0.9


@pytest.mark.corpus("conll2000")
def test_a_chunker_in_the_style_of_the_book(patched):
    def features(tokens, index, history):
        word, pos = tokens[index]
        previous = tokens[index - 1][1] if index else None
        return {"word": word, "pos": pos, "pair": (previous, pos), "last": tuple(history[-1:])}

    trees = nltk.corpus.conll2000.chunked_sents("train.txt", chunk_types=["NP"])[:400]
    sentences = [[((w, p), c) for w, p, c in nltk.chunk.tree2conlltags(tree)] for tree in trees]
    tagger = nltk.ClassifierBasedTagger(
        features,
        sentences[:300],
        lambda examples: nltk.MaxentClassifier.train(examples, algorithm="megam", trace=0),
    )
    score = nltk.chunk.ChunkScore()
    for tree in trees[300:]:
        chunks = [(*token, tag) for token, tag in tagger.tag(tree.leaves())]
        score.score(tree, nltk.chunk.conlltags2tree(chunks))
    assert score.f_measure() > 0.8
