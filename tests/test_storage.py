import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nltk_memm import MEMMTagger
from nltk_memm.storage import modelfile

texts = st.text(st.sampled_from('a"\\\n\0\ud83d\ude00\U0001f600'))
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.binary() | texts,
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("storage") / "model"


@given(st.dictionaries(values, st.lists(values, max_size=3), max_size=3))
def test_whatever_saves_loads(path, content):
    modelfile.write(path, state := {"kind": "test", "content": content})
    assert modelfile.read(path, "test") == state


def test_an_array_that_would_not_load_is_not_saved(path):
    with pytest.raises(TypeError, match="cannot save"):
        modelfile.write(path, {"kind": "test", "content": np.zeros(1, complex)})


def test_a_surrogate_pair_beside_its_character(path):
    text = [[("\ud83d\ude00", "A")], [("\U0001f600", "B")]] * 5
    MEMMTagger.train(text).save(path)
    assert MEMMTagger.load(path).accuracy(text) == 1
