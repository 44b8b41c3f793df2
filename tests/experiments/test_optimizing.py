import math

import nltk
import pytest

from nltk_memm import experiments, patch_nltk, unpatch_nltk
from nltk_memm.experiments import others

pytestmark = pytest.mark.corpus("names")


def test_every_optimiser_descends_and_ours_lead():
    results = experiments.optimizers(examples=60, steps=[1, 2, 8])
    objective, seconds = results.panels()
    assert objective.scores.keys() == seconds.scores.keys()
    last = {}
    for name in objective.columns:
        (first,), (second,), (last[name],) = (objective.scores[n, name] for n in (1, 2, 8))
        assert math.log(2) > first > second > last[name] > 0
    assert max(last["L-BFGS"], last["CG"], last["AdaGrad"]) < min(
        last["NLTK GIS"], last["NLTK IIS"]
    )


def test_all_five_fit_the_same_model():
    pairs = {("TO", "VB"): 4, ("TO", "NN"): 1, ("DT", "VB"): 1, ("DT", "NN"): 3}
    examples = [({"last": last}, tag) for (last, tag), n in pairs.items() for _ in range(n)]
    for name, train in others._optimizers(examples).items():
        model = train(300)
        assert (type(model) is nltk.MaxentClassifier) == name.startswith("NLTK")
        assert model.prob_classify({"last": "TO"}).prob("VB") == pytest.approx(0.8, abs=0.01)


def test_ctrl_c_in_nltks_trainers_is_passed_on(monkeypatch):
    def press_ctrl_c(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(nltk.classify.maxent, "calculate_estimated_fcount", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        experiments.optimizers(examples=20, steps=1)


def test_ours_never_stand_in_for_nltks():
    patch_nltk()
    try:
        with pytest.raises(ValueError, match="unpatch_nltk"):
            experiments.optimizers()
    finally:
        unpatch_nltk()
