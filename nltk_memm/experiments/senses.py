"""Word-sense experiments, on the senseval corpus or on your own data."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from nltk.corpus.reader.senseval import SensevalInstance

from ..checks import brief
from ..classify.featuresets import Featureset, check_featureset
from . import features
from .checks import one_of, whole_number, whole_numbers
from .instances import Data, Words, choose_words
from .models import Examples, Selection, choose_models, measure
from .outcomes import Cell, Outcome, Setting, run_cells
from .results import Results
from .splits import Folds, Split, Splits, choose_splits

Detector = Callable[..., Featureset]

SIZES = (0, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
WINDOWS = (0, 1, 2, 3, 4, 5)


def bow(
    words: Iterable[str] | None = None,
    *,
    data: Data | None = None,
    sizes: Iterable[int] = SIZES,
    by: str = "frequency",
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy of a bag of words, by the size of its vocabulary.

    :param words: some of the data's words. Senseval has "hard", "serve", "line" and "interest".
    :param data: in place of senseval: a file; a list of senseval instances, of (tokens, position,
        sense) triples or, for `bow`, of (text, label) pairs; or a dict from words to such lists.
    :param by: how each training part's words are ranked: see `features.vocabulary`.
    :param models: of "majority", "naive-bayes", "maxent" and "scikit-learn"; by default, all that
        are installed.
    :param splits: how many random splits to average over, each holding out `test_size` examples;
        or a `RandomSplits` or `Folds`.
    :param folds: cross-validate over so many folds instead.
    :param seed: that of the shuffles.
    :param jobs: joblib's `n_jobs`. The results do not depend on it.
    """
    splits = choose_splits(splits, folds, test_size, seed)
    grid = Grid.of(sizes, 0, False, by)
    scores = _run_grid(grid, words, data, models, splits, jobs)
    return Results(f"Bag of words by {by}: {splits}", ("word", "size", "model"), scores, "curves")


def collocations(
    words: Iterable[str] | None = None,
    *,
    data: Data | None = None,
    windows: Iterable[int] = WINDOWS,
    tags: bool = False,
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy of the words, and with `tags` the POS tags, in a window. The rest is as in `bow`."""
    splits = choose_splits(splits, folds, test_size, seed)
    grid = Grid.of(0, windows, tags, "frequency")
    scores = _run_grid(grid, words, data, models, splits, jobs)
    title = f"Collocations with tags: {splits}" if tags else f"Collocations: {splits}"
    return Results(title, ("word", "window", "model"), scores, "curves")


def combined(
    words: Iterable[str] | None = None,
    *,
    data: Data | None = None,
    sizes: Iterable[int] = SIZES,
    windows: Iterable[int] = WINDOWS,
    tags: bool = False,
    by: str = "frequency",
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy of `bow` and `collocations` together, for every size and window."""
    splits = choose_splits(splits, folds, test_size, seed)
    grid = Grid.of(sizes, windows, tags, by)
    scores = _run_grid(grid, words, data, models, splits, jobs)
    nearby = "collocations with tags" if tags else "collocations"
    title = f"Bag of words by {by} and {nearby}: {splits}"
    return Results(title, ("word", "model", "size", "window"), scores, "heat map")


def rich(
    words: Iterable[str] | None = None,
    *,
    data: Data | None = None,
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy of `features.rich`, cross-validated. The arguments are as in `bow`."""
    splits = choose_splits(splits, folds, test_size, seed, usual=Folds())
    detectors = {"rich": features.rich}
    return compare(detectors, words, data=data, models=models, splits=splits, jobs=jobs)


def compare(
    detectors: Mapping[str, Detector],
    words: Iterable[str] | None = None,
    *,
    data: Data | None = None,
    size: int | None = None,
    by: str = "frequency",
    models: Iterable[str] | None = None,
    splits: Splits | int | None = None,
    folds: int | None = None,
    test_size: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Results:
    """Accuracy of your own features. The other arguments are as in `bow`.

    :param detectors: named functions from a senseval instance to a feature dict.
    :param size: if given, each function also gets `vocabulary=`, the training part's best words.
    """
    splits = choose_splits(splits, folds, test_size, seed)
    if not (
        isinstance(detectors, Mapping) and detectors and all(map(callable, detectors.values()))
    ):
        raise TypeError(f"expected a dict of names and feature functions, got {brief(detectors)}")
    size = size if size is None else whole_number("size", size)
    by, models = one_of("ranking", by, features.RANKINGS), choose_models(models)
    found = choose_words(words, data)
    cells = [
        Cell(
            {"word": word, "features": name},
            partial(_try_detector, detector, found[word], split, size, by, models),
        )
        for word, split in _split_words(found, splits)
        for name, detector in detectors.items()
    ]
    outcomes = run_cells(cells, len(cells), jobs)
    return Results(f"Word senses: {splits}", ("features", "word", "model"), outcomes, "dots")


class Grid(NamedTuple):
    """Every size of vocabulary with every window, as selections from the largest's features."""

    sizes: list[int]
    windows: list[int]
    tags: bool
    by: str  # how the vocabulary is ranked

    @classmethod
    def of(
        cls, sizes: Iterable[int] | int, windows: Iterable[int] | int, tags: bool, by: str
    ) -> Grid:
        """The grid of these settings, once they are checked."""
        sizes = whole_numbers("size", sizes)
        windows = whole_numbers("window", windows, most=features.MAX_WINDOW)
        return cls(sizes, windows, tags, one_of("ranking", by, features.RANKINGS))

    def on(
        self, instances: Sequence[SensevalInstance], splits: Splits
    ) -> Iterator[tuple[Split, Examples, list[tuple[Setting, Selection]]]]:
        """For each split: `features.combined` of all instances, and the names of each setting."""
        tokens = (token for instance in instances for token in instance.context)
        if self.tags and all(isinstance(token, str) for token in tokens):
            raise ValueError("the data has no POS tags to add")
        bags = list(map(features.bag_of_words, instances))
        nearby = [self._nearby(instance, max(self.windows)) for instance in instances]
        for split in splits.of(len(instances)):
            training = [instances[number] for number in split.train]
            words = features.vocabulary(training, max(self.sizes), by=self.by)
            known = features.bag_of_words(list(words))
            examples = [
                (collocations | {name: True for name in bag if name in known}, instance.senses[0])
                for collocations, bag, instance in zip(nearby, bags, instances)
            ]
            yield split, examples, list(self._selections(list(known), instances[0]))

    def _selections(
        self, ranked: list[str], instance: SensevalInstance
    ) -> Iterator[tuple[Setting, Selection]]:
        for window in self.windows:
            places = self._nearby(instance, window)
            for size in self.sizes:
                yield {"size": size, "window": window}, {*places, *ranked[:size]}

    def _nearby(self, instance: SensevalInstance, window: int) -> dict[str, object]:
        if not window:  # then a text needs no target word
            return {}
        return features.collocations(instance, window=window, tags=self.tags)


def _run_grid(
    grid: Grid,
    words: Iterable[str] | None,
    data: Data | None,
    models: Iterable[str] | None,
    splits: Splits,
    jobs: int | None,
) -> Iterator[tuple[Setting, Outcome]]:
    models, found = choose_models(models), choose_words(words, data)
    parts = _split_words(found, splits)
    cells = (
        Cell({"word": word}, partial(measure, [model], examples, split, selections))
        for word in found
        for split, examples, selections in grid.on(found[word], splits)
        for model in models
    )
    return run_cells(cells, len(parts) * len(models), jobs)


def _split_words(words: Words, splits: Splits) -> list[tuple[str, Split]]:
    parts = []
    for word, instances in words.items():
        try:
            parts += [(word, split) for split in splits.of(len(instances))]
        except ValueError as error:
            raise ValueError(f"{word}: {error}") from None
    return parts


def _try_detector(
    detector: Detector,
    instances: Sequence[SensevalInstance],
    split: Split,
    size: int | None,
    by: str,
    models: Iterable[str],
) -> list[tuple[Setting, Outcome]]:
    if size is not None:
        words = features.vocabulary([instances[i] for i in split.train], size, by=by)
        detector = partial(detector, vocabulary=words)
    examples = [(detector(instance), instance.senses[0]) for instance in instances]
    check_featureset(examples[0][0], "the feature function's result")
    return measure(models, examples, split)
