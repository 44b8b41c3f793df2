import os
from copy import copy
from functools import cache

import nltk
import pytest
from hypothesis import settings

from nltk_memm import MEMMTagger

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

TEXT = """
The/DT old/JJ man/NN walks/VBZ home/NN ./.
The/DT old/NN man/VBP the/DT boats/NNS ./.
A/DT dog/NN barks/VBZ at/IN the/DT boats/NNS ./.
Dogs/NNS bark/VBP at/IN a/DT man/NN ./.
The/DT bark/NN is/VBZ old/JJ ./.
Long/JJ walks/NNS tire/VBP the/DT dog/NN ./.
"""


@pytest.fixture(scope="session")
def tagged_sents():
    """A tiny text in which several words have two tags."""
    return [list(map(nltk.str2tuple, line.split())) for line in TEXT.strip().splitlines()]


@pytest.fixture(scope="session")
def wsj_sents():
    """The sentences of NLTK's sample of the Penn Treebank, read once."""
    return list(nltk.corpus.treebank.tagged_sents())


@pytest.fixture(scope="session")
def trained_on_wsj(wsj_sents):
    """`(n, detector=None)` gives a tagger of the first n sentences, which is trained only once."""
    train = cache(lambda n, detector: MEMMTagger.train(wsj_sents[:n], detector))
    return lambda n, detector=None: copy(train(n, detector))


def pytest_runtest_setup(item):
    for name in (name for marker in item.iter_markers("corpus") for name in marker.args):
        try:
            getattr(nltk.corpus, name).ensure_loaded()
        except LookupError:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"needs a corpus: python -m nltk.downloader {name}")
