"""Word-sense experiments on the senseval corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from nltk.corpus.reader.senseval import SensevalInstance

from ..checks import brief
from ..classify.featuresets import Featureset, check_featureset
from ..corpus import corpora
from . import features
from .cells import Cell, Setting, run_cells
from .checks import one_of, some_of, whole_number, whole_numbers
from .grid import grid_cells
from .models import accuracies, choose_models
from .results import Results
from .splits import DEFAULT_FOLDS, DEFAULT_SPLITS, Split, Splits

Detector = Callable[..., Featureset]

WORDS = ("hard", "serve", "line", "interest")
SIZES = (0, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
WINDOWS = (0, 1, 2, 3, 4, 5)


def bow(
    words: Iterable[str] = WORDS,
    *,
    sizes: Iterable[int] = SIZES,
    by: str = "frequency",
    models: Iterable[str] | None = None,
    splits: Splits = DEFAULT_SPLITS,
    jobs: int | None = None,
) -> Results:
    """Accuracy of a bag of words, by the size of its vocabulary.

    :param words: the ambiguous words, of "hard", "serve", "line" and "interest".
    :param by: how each training part's words are ranked: see `features.vocabulary`.
    :param models: of "majority", "naive-bayes", "maxent" and "scikit-learn"; by default, all that
        are installed.
    :param jobs: joblib's `n_jobs`. The results do not depend on it.
    """
    scores = _grid(words, sizes, [0], False, by, models, splits, jobs)
    return Results(f"Bag of words by {by}: {splits}", ("word", "size", "model"), scores, "curves")


def collocations(
    words: Iterable[str] = WORDS,
    *,
    windows: Iterable[int] = WINDOWS,
    tags: bool = False,
    models: Iterable[str] | None = None,
    splits: Splits = DEFAULT_SPLITS,
    jobs: int | None = None,
) -> Results:
    """Accuracy of the words, and with `tags` the POS tags, in a window. The rest is as in `bow`."""
    scores = _grid(words, [0], windows, tags, "frequency", models, splits, jobs)
    title = f"Collocations{' with tags' * tags}: {splits}"
    return Results(title, ("word", "window", "model"), scores, "curves")


def combined(
    words: Iterable[str] = WORDS,
    *,
    sizes: Iterable[int] = SIZES,
    windows: Iterable[int] = WINDOWS,
    tags: bool = False,
    by: str = "frequency",
    models: Iterable[str] | None = None,
    splits: Splits = DEFAULT_SPLITS,
    jobs: int | None = None,
) -> Results:
    """Accuracy of `bow` and `collocations` together, for every size and window."""
    scores = _grid(words, sizes, windows, tags, by, models, splits, jobs)
    title = f"Bag of words by {by} and collocations{' with tags' * tags}: {splits}"
    return Results(title, ("word", "model", "size", "window"), scores, "heat map")


def rich(
    words: Iterable[str] = WORDS,
    *,
    models: Iterable[str] | None = None,
    splits: Splits = DEFAULT_FOLDS,
    jobs: int | None = None,
) -> Results:
    """Accuracy of `features.rich`, cross-validated. The arguments are as in `bow`."""
    return compare({"rich": features.rich}, words, models=models, splits=splits, jobs=jobs)


def compare(
    detectors: Mapping[str, Detector],
    words: Iterable[str] = WORDS,
    *,
    size: int | None = None,
    by: str = "frequency",
    models: Iterable[str] | None = None,
    splits: Splits = DEFAULT_SPLITS,
    jobs: int | None = None,
) -> Results:
    """Accuracy of your own features. The other arguments are as in `bow`.

    :param detectors: named functions from a senseval instance to a feature dict.
    :param size: if given, each function also gets `vocabulary=`, the training part's best words.
    """
    if not (
        isinstance(detectors, Mapping) and detectors and all(map(callable, detectors.values()))
    ):
        raise TypeError(f"expected a dict of names and feature functions, got {brief(detectors)}")
    size = size if size is None else whole_number("size", size)
    by, models = one_of("ranking", by, features.RANKINGS), choose_models(models)
    cells = [
        Cell(
            {"word": word, "features": name},
            partial(_try_detector, detector, instances(word), split, size, by, models),
        )
        for word in some_of("word", words, WORDS)
        for split in splits.of(len(instances(word)))
        for name, detector in detectors.items()
    ]
    scores = run_cells(cells, len(cells), "model", jobs)
    return Results(f"Word senses: {splits}", ("features", "word", "model"), scores, "dots")


@cache
def instances(word: str) -> tuple[SensevalInstance, ...]:
    """Senseval's instances of a word, parsed once."""
    return tuple(iter(corpora.load("senseval").instances(f"{word}.pos")))


def _grid(
    words: Iterable[str],
    sizes: Iterable[int],
    windows: Iterable[int],
    tags: bool,
    by: str,
    models: Iterable[str] | None,
    splits: Splits,
    jobs: int | None,
) -> Iterator[tuple[Setting, float]]:
    sizes = whole_numbers("size", sizes)
    windows = whole_numbers("window", windows, most=features.MAX_WINDOW)
    by, models = one_of("ranking", by, features.RANKINGS), choose_models(models)
    parts = {word: splits.of(len(instances(word))) for word in some_of("word", words, WORDS)}
    cells = (
        Cell({"word": word, **setting}, measure)
        for word in parts
        for setting, measure in grid_cells(
            instances(word), parts[word], sizes, windows, tags, by, models
        )
    )
    return run_cells(cells, len(parts) * splits.count * len(sizes) * len(windows), "model", jobs)


def _try_detector(
    detector: Detector,
    items: Sequence[SensevalInstance],
    split: Split,
    size: int | None,
    by: str,
    models: Iterable[str],
) -> dict[str, float]:
    if size is not None:
        words = features.vocabulary([items[i] for i in split.train], size, by=by)
        detector = partial(detector, vocabulary=words)
    examples = [(detector(item), item.senses[0]) for item in items]
    check_featureset(examples[0][0], "the feature function's result")
    return accuracies([examples[i] for i in split.train], [examples[i] for i in split.test], models)
