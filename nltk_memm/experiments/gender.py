"""NLTK's own demonstration: telling male from female first names."""

from collections.abc import Iterable
from functools import partial

from nltk.classify.util import names_demo_features

from ..corpus import corpora
from .cells import Cell, Setting, run_cells
from .checks import whole_numbers
from .models import Examples, choose_models, measure
from .outcomes import Outcome
from .results import Results
from .splits import Split, Splits, choose_splits

EXAMPLES = (100, 200, 500, 1000, 2000, 5000, 10_000)


def names(
    *,
    examples: Iterable[int] = EXAMPLES,
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy with NLTK's `names_demo_features`, by the number of training `examples`.

    A number beyond the training part stands for all of it. The other arguments are as in `bow`.
    """
    splits = choose_splits(splits, folds, test_size, seed)
    counts, models = whole_numbers("number of examples", examples, least=1), choose_models(models)
    labelled = labelled_names()
    parts = splits.of(len(labelled))
    most = min(len(split.train) for split in parts)
    counts = sorted({min(count, most) for count in counts})
    cells = [Cell({}, partial(_measure, labelled, split, counts, models)) for split in parts]
    scores = run_cells(cells, len(cells), jobs)
    return Results(f"Gender of names: {splits}", ("examples", "model"), scores, "curves")


def labelled_names() -> list[tuple[str, str]]:
    corpus = corpora.load("names")
    return [(name, label) for label in ("female", "male") for name in corpus.words(f"{label}.txt")]


def name_examples(labelled: Iterable[tuple[str, str]]) -> Examples:
    return [(names_demo_features(name), label) for name, label in labelled]


def _measure(
    labelled: list[tuple[str, str]], split: Split, counts: list[int], models: list[str]
) -> list[tuple[Setting, Outcome]]:
    examples, outcomes = name_examples(labelled), []
    for count in counts:
        part = Split(split.train[:count], split.test)
        outcomes += measure(models, examples, part, [({"examples": count}, None)])
    return outcomes
