import random
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(scope="session")
def examples():
    """Three labels that three categorical features hint at, with noise: no weight runs away."""
    draw = random.Random(0)
    return [
        (
            {name: draw.choice(["p", "q", "r", "pqr"[number], "pqr"[number]]) for name in "abc"},
            label,
        )
        for number, label in draw.choices(list(enumerate("xyz")), [3, 2, 1], k=150)
    ]


@pytest.fixture(scope="session")
def featuresets(examples):
    """Seen combinations, then unseen values, unseen names and nothing at all."""
    return [*(f for f, _ in examples[:20]), {"a": "new", "b": "p"}, {"new": 1, "c": "q"}, {}]


@pytest.fixture(scope="session")
def probabilities():
    """A classifier's probabilities by featureset and label, whatever its order of labels."""

    def tabulate(classifier, featuresets):
        labels = sorted(classifier.labels(), key=repr)
        distributions = classifier.prob_classify_many(featuresets)
        return np.array([[each.prob(label) for label in labels] for each in distributions])

    return tabulate


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    """The output of a script in a new interpreter, with these environment variables."""

    def run(source, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        (tmp_path / "script.py").write_text(source)
        command = [sys.executable, "script.py"]
        return subprocess.check_output(command, cwd=tmp_path, text=True, timeout=300)

    return run
