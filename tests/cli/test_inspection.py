import pytest
from nltk import Tree

from nltk_memm import MaxentClassifier, MEMMChunker, MEMMTagger


def rows_under(title, output):
    return [line.split() for line in output.split(f"{title}\n")[1].split("\n\n")[0].splitlines()]


def test_a_classifier(cli):
    classifier = MaxentClassifier.train([({"last": "a"}, 1), ({"last": "k\n"}, 2)] * 2)
    classifier.save("m")
    output = cli("inspect m --top 1 --label 2")
    assert output.split()[:4] == ["kind", "classifier", "labels", "2"]
    (best,) = classifier.top_features(1, 2)
    assert rows_under("Top features", output) == [
        [f"{best.weight:+.2f}", "2", "last", "=", r"'k\n'"]
    ]
    assert "m has no label '3'; it has 1 2" in cli("inspect m --label 3", fails=True)


def test_a_tagger(cli, tagged_sents):
    tagger = MEMMTagger.train(tagged_sents, order=1)
    tagger.save("m")
    output = cli("inspect m --top 3")
    assert ["order", "1"] in map(str.split, output.splitlines())
    assert len(rows_under("Top features", output)) == 3
    transitions = [w for w in tagger.classifier().top_features(None) if w.name == "tag[-1]"]
    best = sorted(transitions, key=lambda w: -w.weight)[:3]
    expected = [[f"{w.weight:+.2f}", str(w.value), "->", w.label] for w in best]
    assert rows_under("Strongest transitions", output) == expected


@pytest.mark.parametrize("code", ["feature_detector", "extra_features"])
def test_the_users_functions_are_not_needed(cli, code):
    tree = Tree("S", [Tree("NP", [("dogs", "NNS")]), ("bark", "VBP")])
    MEMMChunker.train([tree], **{code: lambda tokens, i, *history: {"mine": i}}).save("m")
    output = cli("inspect m --top 1000 --label S-NP")
    assert output.split()[:2] == ["kind", "chunker"]
    assert ["S-NP", "mine", "=", "0"] in [row[1:] for row in rows_under("Top features", output)]
