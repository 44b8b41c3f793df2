"""Model files and pickles. The container is taken apart as docs/model-format.md describes it."""

import enum
import json
import os
import pickle
import struct
import zlib
from pathlib import Path

import nltk
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.classify import maxent

from nltk_memm import MaxentClassifier
from nltk_memm.storage import Marker, modelfile

train, load = MaxentClassifier.train, MaxentClassifier.load
FIXTURES = Path(__file__).parents[1] / "fixtures"
HEADER = struct.Struct("<8sIQQ")
KINDS = ["table", "binary", "gis", "typed"]
Colour = enum.Enum("Colour", "RED BLUE", module=__name__)


def unpack(content):
    _, _, text_size, _ = HEADER.unpack_from(content)
    payload = zlib.decompress(content[HEADER.size : -4])
    return payload[:text_size], payload[text_size:]


def pack(text, arrays, version=1, extra_size=0):
    header = HEADER.pack(b"NLTKMEMM", version, len(text), len(arrays) + extra_size)
    content = header + zlib.compress(text + arrays)
    return content + struct.pack("<I", zlib.crc32(content))


def fixture(kind="table"):
    return (FIXTURES / f"classifier-1-{kind}.memm").read_bytes()


@pytest.fixture(scope="module")
def load_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.memm"

    def write_and_load(content):
        path.write_bytes(content)
        return load(path)

    return write_and_load


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.memm"


def with_encoding(kind):
    def build(examples):
        encoding = kind.train(examples, unseen_features=True, alwayson_features=True)
        factors = np.random.default_rng(0).random(encoding.length())
        return MaxentClassifier(encoding, factors, logarithmic=False)

    return build


@pytest.mark.parametrize(
    "build",
    [
        train,
        lambda examples: train(examples, "IIS", l1=1, gaussian_prior_sigma=np.inf),
        lambda examples: MaxentClassifier.from_nltk(nltk.NaiveBayesClassifier.train(examples)),
        with_encoding(maxent.BinaryMaxentFeatureEncoding),
        with_encoding(maxent.GISEncoding),
        with_encoding(maxent.TypedMaxentFeatureEncoding),
    ],
)
def test_round_trip(build, examples, featuresets, probabilities, path):
    original = build([*examples, ({"new": 0.5}, "x"), ({"new": 2}, "y")])
    original.save(str(path))
    ids = range(len(original.weights()))
    for twin in (load(path), pickle.loads(pickle.dumps(original))):
        assert np.array_equal(
            probabilities(twin, featuresets), probabilities(original, featuresets)
        )
        assert np.array_equal(twin.weights(), original.weights())
        assert [*map(twin._encoding.describe, ids)] == [*map(original._encoding.describe, ids)]
        assert (twin.labels(), twin.training) == (original.labels(), original.training)


numpy_scalars = st.sampled_from([np.int64(7), np.uint8(8), np.True_, np.str_("s"), np.float32(0.1)])
atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
hashables = st.recursive(
    atoms | st.text() | st.binary() | st.just("\udc80"),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=1),
    max_leaves=4,
)


@given(*[hashables | numpy_scalars] * 3)
def test_types_survive(tmp_path_factory, name, value, label):
    path = tmp_path_factory.getbasetemp() / "types.memm"
    train([({name: value}, label)], numeric=False).save(path)
    kept = bool(value) if isinstance(value, np.bool_) else value  # the same feature as a bool
    assert repr(load(path).top_features()[0][:3]) == repr((name, kept, label))


def test_other_types_need_pickle(path):
    classifier = train([({"a": 1}, Colour.RED), ({"a": 2}, Colour.BLUE)])
    with pytest.raises(TypeError, match=r"cannot save Colour .*use pickle"):
        classifier.save(path)
    assert not list(path.parent.iterdir())
    assert pickle.loads(pickle.dumps(classifier)).classify({"a": 2}) is Colour.BLUE


def matches(featureset, label):
    return [(0, featureset["a"] == "pqr"["xyz".index(label)])]


def test_a_custom_encoding_is_asked_for(examples, path):
    def encoding(length=1, labels="xyz"):
        return maxent.FunctionBackedMaxentFeatureEncoding(matches, length, list(labels))

    original = train(examples, encoding=encoding())
    original.save(path)
    assert load(path, encoding=encoding()).classify({"a": "r"}) == "z"
    assert pickle.loads(pickle.dumps(original)).classify({"a": "r"}) == "z"
    with pytest.raises(ValueError, match="pass it as encoding="):
        load(path)
    with pytest.raises(ValueError, match="expected 2 weights"):
        load(path, encoding(length=2))
    with pytest.raises(ValueError, match=r"the labels \['x', 'y', 'z'\], in that order"):
        load(path, encoding(labels="zyx"))


@pytest.mark.parametrize("kind", KINDS)
def test_format_1_stays_readable(kind):
    """These files were written once, and are never to be written again."""
    recorded = json.loads((FIXTURES / "classifier-1.json").read_text())[kind]
    pickled = (FIXTURES / f"classifier-1-{kind}.pickle").read_bytes()
    for classifier in (load(FIXTURES / f"classifier-1-{kind}.memm"), pickle.loads(pickled)):
        distribution = classifier.prob_classify({("w", 0): "a", "flag": None, "t": 1.5})
        found = {repr(label): distribution.prob(label) for label in classifier.labels()}
        assert found == pytest.approx(recorded)


@pytest.mark.parametrize("failure", [OSError("the disk is full"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file(failure, examples, path, monkeypatch):
    def fail(descriptor):
        raise failure

    path.write_bytes(b"old")
    classifier = train(examples)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        classifier.save(path)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == {path: b"old"}


def test_saving_keeps_links_and_permissions(examples, path):
    path.touch(0o600)
    (link := path.with_name("link")).symlink_to(path)
    train(examples).save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert load(path).labels() == ["x", "y", "z"]


def test_saving_where_no_file_can_be(examples, path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        train(examples).save(path / "model")
    with pytest.raises(OSError, match="directory"):
        train(examples).save(path.parent)


def test_the_size_limit(examples, path, load_bytes, monkeypatch):
    with pytest.raises(ValueError, match="over the limit of 2,147,483,648 bytes"):
        load_bytes(pack(*unpack(fixture()), extra_size=1 << 31))
    with pytest.raises(ValueError, match="its size is wrong"):
        load_bytes(pack(b"{}", bytes(1 << 20), extra_size=-(1 << 20)))
    monkeypatch.setattr(modelfile, "SIZE_LIMIT", 100)
    with pytest.raises(ValueError, match="over the limit"):
        train(examples).save(path)


def test_foreign_files(load_bytes, examples):
    for content in (b"", b"some text", pickle.dumps(train(examples))):
        with pytest.raises(ValueError, match=r"model\.memm is not an nltk_memm model file"):
            load_bytes(content)
    with pytest.raises(ValueError, match="holds a tagger, not a classifier"):
        load_bytes(pack(b'{"dict": [["kind", "tagger"]]}', b""))


def test_newer_formats(load_bytes, examples, monkeypatch):
    with pytest.raises(ValueError, match=r"has format 99, .* upgrade"):
        load_bytes(pack(*unpack(fixture()), version=99))
    with monkeypatch.context() as future:
        future.setattr(modelfile, "FORMAT", 99)
        pickled = pickle.dumps(train(examples))
    with pytest.raises(ValueError, match="the pickle has format 99"):
        pickle.loads(pickled)


def test_every_truncation_and_changed_byte_is_refused(load_bytes):
    content = fixture()
    for place, byte in enumerate(content):
        changed = content[:place] + bytes([byte ^ 1 << place % 8]) + content[place + 1 :]
        for damaged in (content[:place], changed, content + content[: place + 1]):
            with pytest.raises(ValueError, match=r"model\.memm (is|has format)"):
                load_bytes(damaged)


def check_refused_or_sound(load_bytes, content):
    """With a fresh checksum, a change may make another model. It must then be a coherent one."""
    try:
        classifier = load_bytes(content)
    except ValueError as error:
        message = str(error)
    else:
        distribution = classifier.prob_classify({("w", 0): "a", "flag": None})
        assert sum(map(distribution.prob, classifier.labels())) == pytest.approx(1)
        assert len(classifier.top_features(None)) <= len(classifier.weights())
        return
    assert "model.memm" in message


def nodes(tree):
    """The (parent, key) of every node."""
    if isinstance(tree, (dict, list)):
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            yield tree, key
            yield from nodes(tree[key])


JUNK = [None, -1, 0, 3, 1e99, "", "table", [], [[]], {}, {"tuple": []}, {"array": ["<u4", 1]}]


@pytest.mark.parametrize("kind", KINDS)
def test_every_changed_value_with_a_fresh_checksum(kind, load_bytes):
    text, arrays = unpack(fixture(kind))
    tree = json.loads(text)
    for parent, key in list(nodes(tree)):
        original = parent[key]
        for parent[key] in JUNK:
            check_refused_or_sound(load_bytes, pack(json.dumps(tree).encode(), arrays))
        parent[key] = original


@settings(max_examples=300)
@given(st.sampled_from(KINDS), st.booleans(), st.randoms(use_true_random=True))
def test_changed_bytes_with_a_fresh_checksum(load_bytes, kind, in_arrays, draw):
    parts = list(map(bytearray, unpack(fixture(kind))))
    for _ in range(draw.randint(1, 3)):
        parts[in_arrays][draw.randrange(len(parts[in_arrays]))] = draw.choice(b"\0\1\2\x7f\xff01,[")
    check_refused_or_sound(load_bytes, pack(*parts))


@pytest.mark.parametrize(
    ("key", "change", "complaint"),
    [
        ("weight_outputs", lambda labels: labels + 1, "a weight's label is wrong"),
        ("weight_outputs", np.flip, "a weight's label is wrong"),
        ("weight_outputs", lambda labels: labels.astype("i4"), "weight_outputs has the wrong type"),
        ("lengths", lambda lengths: lengths + np.uint32(1 << 31), "its weights do not add up"),
        ("lengths", lambda lengths: lengths[1:], "its features do not add up"),
        ("labels", lambda labels: [*labels, "more"], "expected .* weights"),
        ("labels", lambda labels: labels[:1] * len(labels), "labels has repeats"),
        (
            "values",
            lambda values: [v if isinstance(v, Marker) else 0 for v in values],
            "a feature is repeated",
        ),
    ],
)
def test_arrays_that_would_mislead_a_kernel(key, change, complaint, path):
    state = modelfile.read(FIXTURES / "classifier-1-table.memm", "classifier")
    state["encoding"][key] = change(state["encoding"][key])
    modelfile.write(path, state)
    with pytest.raises(ValueError, match=f"damaged: {complaint}"):
        load(path)


def test_deep_nesting_is_refused(load_bytes):
    with pytest.raises(ValueError, match="damaged"):
        load_bytes(pack(b"[" * 100_000, b""))
