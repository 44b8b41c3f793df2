from functools import partial

import joblib
import pytest

from nltk_memm import experiments
from nltk_memm.experiments.outcomes import Cell, run_cells
from nltk_memm.linear import adagrad

TRIPLES = [([word, "bank"], 1, word) for word in ("river", "money") * 10]


@pytest.mark.parametrize("backend", ["sequential", "threading"])
def test_outcomes_come_in_the_order_of_the_cells(backend):
    cells = (Cell({"size": n}, partial(list, [({"model": "a"}, -n)])) for n in range(20))
    with joblib.parallel_config(backend=backend):
        outcomes = list(run_cells(cells, 20, jobs=2))
    assert outcomes == [({"size": n, "model": "a"}, -n) for n in range(20)]


def press_ctrl_c(*arguments):
    raise KeyboardInterrupt
    yield


def test_ctrl_c_stops_an_experiment_and_half_a_model_is_never_scored(monkeypatch, tagged_sents):
    monkeypatch.setattr(adagrad, "epochs", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        experiments.bow(data=TRIPLES, sizes=5, models="maxent")
    with pytest.raises(KeyboardInterrupt):
        experiments.taggers(data=tagged_sents)
