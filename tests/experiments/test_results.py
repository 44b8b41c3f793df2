import csv
import json

import pytest

from nltk_memm.experiments import Results


def results_of(*names):
    scores = [
        ({"features": n, "model": "maxent"}, score) for n in names for score in (0.5, 1, 0.75)
    ]
    return Results("Title", ("features", "model"), scores)


def test_json_has_every_score(tmp_path):
    results_of("bag").save(tmp_path / "out.JSON")
    record = {"features": "bag", "model": "maxent", "mean": 0.75, "sd": 0.25}
    saved = json.loads((tmp_path / "out.JSON").read_text())
    assert saved == {"title": "Title", "results": [{**record, "scores": [0.5, 1, 0.75]}]}


def test_csv_keeps_names_as_text(tmp_path):
    results_of("=1+1", " @x", 'é, "b"\n', "a\r=1").save(tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["features", "model", "mean", "sd", "splits"]
    names = ["'=1+1", "' @x", 'é, "b"\n', "a\r=1"]
    assert rows == [[name, "maxent", "0.75", "0.25", "3"] for name in names]


def test_one_split_has_no_spread():
    results = Results("Title", ("size", "window"), [({"size": 10, "window": 2}, 0.5)])
    assert results.records()[0]["sd"] is None
    assert str(results).splitlines()[::2] == [
        "Title",
        "| size \\ window |     2 |",
        "| 10            | 0.500 |",
    ]


def test_mean_needs_exactly_one_setting():
    results = results_of("a", "b")
    assert results.mean(features="b") == 0.75
    with pytest.raises(LookupError, match="matches 2 settings"):
        results.mean(model="maxent")
    with pytest.raises(ValueError, match="unknown axis 'word'"):
        results.mean(word="line")


def test_an_unknown_suffix_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    for write in (results_of("a").save, results_of("a").plot):
        with pytest.raises(ValueError, match="must end in one of"):
            write(path)
    assert path.read_text() == "old"


def test_the_majority_baseline_is_printed_once():
    scores = [
        ({"word": "line", "model": model, "size": size, "window": window}, score)
        for model, score in (("majority", 0.535), ("maxent", 0.9))
        for size in (0, 10)
        for window in (0, 1)
    ]
    results = Results("Title", ("word", "model", "size", "window"), scores)
    assert (str(results).count("0.535"), str(results).count("0.900")) == (1, 4)
    assert results.mean(model="majority", size=10, window=1) == 0.535


def test_a_notebook_draws_tables_and_plots_and_names_stay_text():
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    results = results_of("<b>|$x$", "two\nlines")
    table = formatter.format(results)[0]["text/markdown"].splitlines()[2:]
    assert [line.split()[1] for line in table[2:]] == [r"\<b\>\|\$x\$", r"'two\\nlines'"]
    assert formatter.format(results.plot())[0]["image/png"]
