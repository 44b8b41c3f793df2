"""The search against enumeration of every tagging, scored by the tagger's classifier."""

import math
import tracemalloc
from collections import defaultdict
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm import Constraints, MEMMTagger
from nltk_memm.storage.migrations import migrate
from nltk_memm.tag import saving
from nltk_memm.tag.features.templates import cells_of

TAGS = ["A", "B", "C"]
WORDS = ["x", "Yy", "zzzz", "x-zzzz"]
BOUNDARY = Constraints.BOUNDARY


def detector_of(order):
    def detector(tokens, index, history):
        assert len(history) == index
        recent = tuple(history[-order:] if order else history[:0] if order == 0 else history)
        return {"word": tokens[index], "mixed": (recent, tokens[index]), "recent": recent}

    return detector


def lengths(tokens, index):
    return {"length": float(len(tokens[index])), "last": index == len(tokens) - 1}


KINDS = {
    **{f"built-in {order}": {"order": order} for order in (0, 1, 2)},
    **{f"detector {n}": {"order": n, "feature_detector": detector_of(n)} for n in (0, 1, 2)},
    "extra": {"extra_features": lengths},
    "unknown order": {"feature_detector": detector_of(None), "beam": 10**6},
}


@cache
def random_tagger(kind, **options):
    """Random weights make the history matter, so that a greedy search goes wrong."""
    random = np.random.default_rng(0)
    draws = (
        (random.choice(WORDS, n).tolist(), random.choice(TAGS, n).tolist()) for n in [1, 3, 5] * 60
    )
    text = [list(zip(*draw)) for draw in draws]
    tagger = MEMMTagger.train(text, **{"beam": None, **KINDS[kind], **options})
    classifier = tagger.classifier()
    classifier.set_weights(random.normal(0, 0.7, len(classifier.weights())))
    return tagger


def local(tagger, tokens, history):
    featureset = tagger.feature_detector(tokens, len(history), list(history))
    return tagger.classifier().prob_classify(featureset)


def enumerate_paths(tagger, tokens):
    paths = {(): 0.0}
    for _ in tokens:
        steps = {path: local(tagger, tokens, path) for path in paths}
        paths = {(*p, tag): paths[p] + steps[p].logprob(tag) for p, tag in product(paths, TAGS)}
    return paths


def tags_of(tagged):
    return tuple(tag for _, tag in tagged)


def check_against(paths, tagger, tokens, constraints=None):
    best = sorted(paths.values(), reverse=True)
    assert paths[tags_of(tagger.tag(tokens, constraints))] == pytest.approx(best[0])
    ranked = tagger.nbest(tokens, 7, constraints)
    assert len({tags_of(tagged) for tagged, _ in ranked}) == len(best[:7])
    assert [logprob for _, logprob in ranked] == pytest.approx(best[:7])
    assert [paths[tags_of(tagged)] for tagged, _ in ranked] == pytest.approx(best[:7])
    mass = defaultdict(float)
    for path, logprob in paths.items():
        for index, tag in enumerate(path):
            mass[index, tag] += 2**logprob / sum(2**score for score in best)
    for index, (token, marginal) in enumerate(tagger.prob_tag(tokens, constraints)):
        assert token is tokens[index]
        assert list(map(marginal.prob, TAGS)) == pytest.approx([mass[index, t] for t in TAGS])
        assert marginal.prob(marginal.max()) == max(map(marginal.prob, TAGS))
    runs = [(index, [tag]) for index, tag in mass]
    assert tagger.prob_runs(tokens, runs, constraints) == pytest.approx(list(mass.values()))


every_kind = pytest.mark.parametrize("kind", KINDS)
sentences = st.lists(st.sampled_from([*WORDS, "unseen", ""]), max_size=4)
some_tags = st.sets(st.sampled_from(TAGS))
constraints = st.builds(
    Constraints,
    positions=st.dictionaries(st.sampled_from([0, -1]), some_tags, max_size=1),
    words=st.dictionaries(st.sampled_from(WORDS), some_tags, max_size=1),
    forbidden=st.sets(st.tuples(*[st.sampled_from([*TAGS, BOUNDARY])] * 2), max_size=6),
)


def satisfies(path, tokens, limits):
    return (
        all(path[index] in tags for index, tags in limits.positions.items())
        and all(tag in limits.words.get(word, TAGS) for word, tag in zip(tokens, path))
        and limits.forbidden.isdisjoint(pairwise([BOUNDARY, *path, BOUNDARY]))
    )


@every_kind
@given(tokens=sentences)
def test_exact_search_equals_enumeration(kind, tokens):
    tagger = random_tagger(kind)
    paths = enumerate_paths(tagger, tokens)
    check_against(paths, tagger, tokens)
    for path in list(paths)[::7]:
        assert tagger.logprob(list(zip(tokens, path))) == pytest.approx(paths[path])


@every_kind
@given(tokens=sentences.filter(bool), limits=constraints)
def test_constraints_condition_the_model(kind, tokens, limits):
    tagger, greedy = random_tagger(kind), random_tagger(kind, beam=1)
    paths = enumerate_paths(tagger, tokens)
    if paths := {path: score for path, score in paths.items() if satisfies(path, tokens, limits)}:
        check_against(paths, tagger, tokens, limits)
        assert tags_of(greedy.tag(tokens, limits)) in paths
    else:
        with pytest.raises(ValueError, match=r"sentence 0, token \d: no tag satisfies"):
            tagger.tag(tokens, limits)


@every_kind
@given(tokens=sentences)
def test_a_beam_of_one_is_greedy(kind, tokens):
    tagger, history = random_tagger(kind, beam=1), []
    tagger.decisive_lead = None  # a settled token is not searched at all
    for _ in tokens:
        history.append(local(tagger, tokens, history).max())
    assert tagger.tag(tokens) == list(zip(tokens, history))


@pytest.mark.parametrize("kind", ["built-in 1", "built-in 2", "detector 1", "detector 2"])
def test_search_finds_what_greedy_misses(kind):
    exact, greedy, text = random_tagger(kind), random_tagger(kind, beam=1), product(WORDS, repeat=3)
    assert any(exact.logprob(exact.tag(s)) > exact.logprob(greedy.tag(s)) + 0.1 for s in text)


@every_kind
@given(tokens=sentences, beam=st.integers(1, 4))
def test_pruned_results_are_still_true_probabilities(kind, tokens, beam):
    tagger = random_tagger(kind, beam=beam)
    paths, ranked = enumerate_paths(tagger, tokens), tagger.nbest(tokens, 5)
    assert len(ranked) == min(5, len(paths))
    assert [score for _, score in ranked] == pytest.approx([paths[tags_of(t)] for t, _ in ranked])
    assert tagger.nbest(tokens, 1)[0][0] == tagger.tag(tokens)
    for _, marginal in tagger.prob_tag(tokens):
        assert sum(map(marginal.prob, TAGS)) == pytest.approx(1)
        assert min(map(marginal.prob, TAGS)) > 0


@every_kind
def test_batches_give_what_single_sentences_give(kind):
    tagger, random = random_tagger(kind, beam=3), np.random.default_rng(1)
    text = [random.choice(WORDS, length % 9).tolist() for length in range(1500)]
    limits = Constraints(forbidden=[("A", "A"), ("B", BOUNDARY)])
    assert tagger.tag_sents(map(tuple, text)) == list(map(tagger.tag, text))
    assert tagger.tag_sents(text[:50], limits) == [tagger.tag(s, limits) for s in text[:50]]


def test_ties_go_the_way_of_classify():
    tagger = MEMMTagger.train([[("a", "A"), ("b", "C"), ("c", "B")]])
    tagger.classifier().set_weights(0 * tagger.classifier().weights())
    for beam in (1, 2, None):
        tagger.beam = beam
        assert tags_of(tagger.tag(["a", "b", "c"])) == (tagger.classifier().classify({}),) * 3


@pytest.mark.parametrize("beam", [8, None])
def test_a_very_long_sentence_does_not_underflow(beam):
    tagger, tokens = random_tagger("built-in 2", beam=beam), WORDS * 5000
    (tagged, logprob), (_, second) = tagger.nbest(tokens, 2)
    assert -math.inf < second <= logprob < -2000
    assert tagger.logprob(tagged) == pytest.approx(logprob)
    marginals = tagger.prob_tag(tokens, Constraints(forbidden=[("A", "B")]))
    assert marginals[10_000][1].prob("A") == pytest.approx(marginals[400][1].prob("A"))


def test_long_histories_are_right_for_a_detector_of_unknown_order():
    def detector(tokens, index, history):
        return {"word": tokens[index], "first": tuple(history[:1]), "As": history.count("A") % 3}

    random = np.random.default_rng(0)
    text = [list(zip(WORDS * 5, random.choice(TAGS, 20).tolist())) for _ in range(20)]
    tagger, tokens = MEMMTagger.train(text, detector), WORDS * 100
    for tagged, logprob in tagger.nbest(tokens, 3):
        tags = tags_of(tagged)
        steps = (local(tagger, tokens, tags[:index]).logprob(tag) for index, tag in enumerate(tags))
        assert logprob == pytest.approx(sum(steps))


def test_an_impossible_tag_has_no_probability():
    tagger = MEMMTagger.train([[("a", "A"), ("b", "B")]])
    assert tagger.logprob([("a", "no such tag")]) == -math.inf
    weights = tagger.classifier().weights()
    weights[-1] = -math.inf  # the bias of B
    tagger.classifier().set_weights(weights)
    assert tagger.logprob([("b", "B")]) == -math.inf
    with pytest.raises(ValueError, match="probability of zero"):
        tagger.tag(["b", "a"], Constraints(positions={0: ["B"]}))


@pytest.mark.parametrize(
    ("limits", "error", "message"),
    [
        ({0: ["A"]}, TypeError, "must be a Constraints"),
        (Constraints(positions={0: "A"}), TypeError, "a list or a set"),
        (Constraints(positions={2: ["A"]}), ValueError, "no position 2"),
        (Constraints(words={"x": ["Z"]}), ValueError, "'Z', which is not one of the model's tags"),
        (Constraints(forbidden=["AB"]), TypeError, "a pair of tags"),
    ],
)
def test_bad_constraints_are_explained(limits, error, message):
    with pytest.raises(error, match=message):
        random_tagger("built-in 1").tag(["x", "x"], limits)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("beam", [2, 3, 4])
def test_a_beam_keeps_its_best_within_a_factor_of_its_square(order, beam):
    """A tag that trails by less than the margin seldom wins, so this takes a long text."""
    tokens = np.random.default_rng(0).choice(WORDS, 400).tolist()
    tagger, live = random_tagger(f"built-in {order}", beam=beam), [(1.0, ())]
    for _ in tokens:
        steps = ((p, path, local(tagger, tokens, path)) for p, path in live)
        longer = [(p * step.prob(tag), (*path, tag)) for p, path, step in steps for tag in TAGS]
        by_state = {}
        for p, path in sorted(longer, reverse=True):
            if p >= max(longer)[0] / beam**2:
                by_state.setdefault(path[-order:], (p, path))
        live = list(by_state.values())[:beam]
    assert tags_of(tagger.nbest(tokens, 1)[0][0]) == live[0][1]


def test_many_paths_through_a_long_sentence_take_little_memory(tagged_sents):
    tagger, tokens = MEMMTagger.train(tagged_sents * 3), ["The", "old", "bark", "."] * 250
    tagger.nbest(tokens[:4], 2)  # so that nothing is left to compile
    tracemalloc.start()
    ranked = tagger.nbest(tokens, 300)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len({tags_of(tagged) for tagged, _ in ranked}) == 300
    assert peak < 60e6


def test_marginals_count_paths_that_a_narrow_beam_drops():
    narrow, wide = (random_tagger("built-in 2", beam=beam) for beam in (1, 8))
    for (_, ours), (_, expected) in zip(narrow.prob_tag(WORDS), wide.prob_tag(WORDS)):
        assert list(map(ours.prob, TAGS)) == list(map(expected.prob, TAGS))


def test_the_n_best_reach_far_below_the_best():
    tagger = MEMMTagger.train([[("a", "A"), ("b", "B"), ("c", "C")]] * 5)
    tagger.classifier().set_weights(16 * tagger.classifier().weights())
    paths = sorted(enumerate_paths(tagger, ["a"]).values(), reverse=True)
    assert paths[0] - paths[1] > 32
    assert [score for _, score in tagger.nbest(["a"], 3)] == pytest.approx(paths)


def favourite_of_words(tagger, tokens, index, reach):
    """The best tag and its lead, by the features that read one known word within reach."""
    of_words, featureset = tagger._decoder.features.schema.of_words, {}
    for template, value in tagger.feature_detector(tokens, index, TAGS[:1] * index).items():
        names, offsets = map(set, zip(*cells_of(template)))
        offset = offsets.pop()
        is_known = not 0 <= index + offset < len(tokens) or tagger.knows(tokens[index + offset])
        if names <= of_words.keys() and not offsets and abs(offset) <= reach and is_known:
            featureset[template] = value
    found = tagger.classifier().prob_classify(featureset)
    second, first = sorted(map(found.logprob, TAGS))[-2:]
    return found.max(), first - second


@pytest.mark.parametrize(("version", "reach"), [(2, 0), (3, 2)])
@given(tokens=sentences)
def test_the_words_within_a_models_reach_settle_a_token(version, reach, tokens):
    state = migrate({**random_tagger("built-in 2").to_state(), "beam": 1}, version)
    tagger, history = MEMMTagger(*saving.from_state(state, {}, "it")), []
    tagger.decisive_lead = 1
    for index, token in enumerate(tokens):
        favourite, lead = favourite_of_words(tagger, tokens, index, reach)
        is_settled = tagger.knows(token) and lead > 1
        history.append(favourite if is_settled else local(tagger, tokens, history).max())
    assert tagger.tag(tokens) == list(zip(tokens, history))


@pytest.mark.parametrize("reach", [-1, 3, 1.0, None])
def test_a_saved_reach_must_lie_in_the_window(reach):
    state = MEMMTagger.train([[("a", "A")]]).to_state()
    with pytest.raises(ValueError, match="decisive_reach"):
        saving.from_state({**state, "decisive_reach": reach}, {}, "it")


def test_a_decisive_word_yields_to_constraints_and_to_the_users_features():
    def marked(tokens, index):
        return {"marked": len(tokens) > 5}

    text = [[("a", "A")]] * 20 + [[("a", "B")] * 6]
    plain, informed = MEMMTagger.train(text), MEMMTagger.train(text, extra_features=marked)
    plain.decisive_lead = informed.decisive_lead = 0
    for tag in "AB":
        assert plain.tag(["a"], Constraints(words={"a": [tag]})) == [("a", tag)]
    assert informed.accuracy(text) == 1
