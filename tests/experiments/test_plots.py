import io
from itertools import product

import pytest
from matplotlib.figure import Figure

from nltk_memm.experiments import Results


def made_up(chart, **axes):
    """Setting number i has the mean i / 100."""
    settings = enumerate(dict(zip(axes, values)) for values in product(*axes.values()))
    scores = [(setting, i / 100 + noise) for i, setting in settings for noise in (-0.001, 0.001)]
    return Results("Title", list(axes), scores, chart)


def test_curves_show_the_means():
    results = made_up("curves", word=["hard", "line"], size=[0, 10], model=["majority", "maxent"])
    _, line = results.plot().axes
    assert line.get_title() == "line"
    assert {curve.get_label(): list(curve.get_ydata()) for curve in line.lines} == {
        "majority": pytest.approx([0.04, 0.06]),
        "maxent": pytest.approx([0.05, 0.07]),
    }


def test_a_heat_map_has_sizes_down_and_the_baseline_in_its_title():
    axes = {"word": ["line"], "model": ["maxent", "majority"], "size": [0, 10], "window": [0, 1, 2]}
    (panel,) = made_up("heat map", **axes).plot().axes
    assert panel.get_title().startswith("line, maxent (majority")
    assert {text.get_position(): text.get_text() for text in panel.texts}[2, 0] == ".020"


def test_descent_sets_the_objective_against_time():
    results = made_up("descent", measure=["objective", "seconds"], steps=[1, 2], optimizer=["CG"])
    points = results.plot().axes[0].lines[0].get_xydata().ravel()
    assert points == pytest.approx([0.02, 0, 0.03, 0.01])


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("pdf", b"PDF"), ("svg", b"<svg")])
def test_names_are_never_read_as_mathematics(tmp_path, suffix, mark):
    names = [r"$\nonsense$", "$a^^b$"]
    figure = made_up("dots", features=names, word=names, model=names).plot(tmp_path / f"a.{suffix}")
    assert mark in (tmp_path / f"a.{suffix}").read_bytes()[:400]
    figure.savefig(io.BytesIO())


def test_a_failure_leaves_the_old_plot(tmp_path, monkeypatch):
    def fail(figure, file, format):
        file.write(b"half")
        raise OSError("disk full")

    monkeypatch.setattr(Figure, "savefig", fail)
    (path := tmp_path / "plot.png").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        made_up("dots", word=["line"], model=["maxent"]).plot(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("means", [(0.79, 0.87), (0.87, 0.79), (0.5, 0.1, 0.9)])
def test_every_dot_is_in_view(means):
    scores = [
        ({"features": number, "word": "hard", "model": "maxent"}, mean + noise)
        for number, mean in enumerate(means)
        for noise in (-0.01, 0.01)
    ]
    figure = Results("Title", ("features", "word", "model"), scores).plot()
    figure.image("png")
    ((low, high),) = {axes.get_xlim() for axes in figure.axes}
    assert low < min(means) - 0.01 < max(means) + 0.01 < high
