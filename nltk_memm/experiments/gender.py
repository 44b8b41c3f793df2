"""NLTK's own demonstration: telling male from female first names."""

from collections.abc import Iterable
from functools import partial

from nltk.classify.util import names_demo_features

from ..compiled import Array
from ..corpus import corpora
from .cells import Cell, run_cells
from .checks import whole_numbers
from .models import Examples, accuracies, choose_models
from .results import Results
from .splits import DEFAULT_SPLITS, Splits

EXAMPLES = (100, 200, 500, 1000, 2000, 5000, 10_000)


def names(
    *,
    examples: Iterable[int] = EXAMPLES,
    models: Iterable[str] | None = None,
    splits: Splits = DEFAULT_SPLITS,
    jobs: int | None = None,
) -> Results:
    """Accuracy with NLTK's `names_demo_features`, by the number of training `examples`.

    A number beyond the training part stands for all of it. The other arguments are as in `bow`.
    """
    counts, models = whole_numbers("number of examples", examples, least=1), choose_models(models)
    labelled = labelled_names()
    parts = splits.of(len(labelled))
    most = min(len(split.train) for split in parts)
    counts = sorted({min(count, most) for count in counts})
    cells = (
        Cell({"examples": count}, partial(_measure, labelled, train[:count], test, models))
        for train, test in parts
        for count in counts
    )
    scores = run_cells(cells, len(parts) * len(counts), "model", jobs)
    return Results(f"Gender of names: {splits}", ("examples", "model"), scores, "curves")


def labelled_names() -> list[tuple[str, str]]:
    corpus = corpora.load("names")
    return [(name, label) for label in ("female", "male") for name in corpus.words(f"{label}.txt")]


def name_examples(labelled: Iterable[tuple[str, str]]) -> Examples:
    return [(names_demo_features(name), label) for name, label in labelled]


def _measure(
    labelled: list[tuple[str, str]], train: Array, test: Array, models: list[str]
) -> dict[str, float]:
    training, held_out = (name_examples(labelled[i] for i in part) for part in (train, test))
    return accuracies(training, held_out, models)
