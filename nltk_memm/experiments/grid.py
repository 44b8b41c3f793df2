"""Every size of vocabulary with every window, as selections from the features of the largest."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nltk.corpus.reader.senseval import SensevalInstance

from . import features
from .cells import Setting
from .checks import one_of, whole_numbers
from .models import Examples, Selection
from .splits import Split, Splits


class Grid(NamedTuple):
    sizes: list[int]
    windows: list[int]
    tags: bool
    by: str  # how the vocabulary is ranked

    @classmethod
    def of(
        cls, sizes: Iterable[int] | int, windows: Iterable[int] | int, tags: bool, by: str
    ) -> "Grid":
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
