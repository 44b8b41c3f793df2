import signal
from contextlib import suppress
from functools import partial

import joblib
import pytest

from nltk_memm.experiments.cells import Cell, run_cells


@pytest.mark.parametrize("backend", ["sequential", "threading"])
def test_scores_come_in_the_order_of_the_cells(backend):
    cells = (Cell({"size": n}, partial(dict, a=n, b=-n)) for n in range(20))
    with joblib.parallel_config(backend=backend):
        scores = list(run_cells(cells, 20, "model", jobs=2))
    assert scores == [
        ({"size": n, "model": name}, score) for n in range(20) for name, score in zip("ab", (n, -n))
    ]


def test_ctrl_c_stops_an_experiment_though_a_trainer_catches_it():
    def train():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return {"half-trained": 0.5}

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    try:
        with pytest.raises(KeyboardInterrupt):
            list(run_cells([Cell({}, train)], 1, "model", jobs=1))
    finally:
        after = signal.signal(signal.SIGINT, before)
    assert after is signal.default_int_handler
