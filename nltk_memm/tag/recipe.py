"""The arguments of `MEMMTagger.train`, checked: which features to use, and how to learn."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..checks import brief
from ..classify.model import DictModel
from ..classify.options import Options, parse_options
from ..linear import Training
from .features import Detector, ExtraFeatures, Features, Lexicon
from .search import Decoder
from .sentences import Tokens, as_list
from .training import train_builtin, train_with_detector

_DROPOUT = 0.15  # the best on development text, as is the sigma
_SIGMA = 2.0  # with dropout, a narrower prior leaves the tagger less sure than it should be
_KEYWORDS = "feature_detector", "extra_features", "lexicons", "columns", "initial", "order", "beam"


def uses_adagrad(arguments: dict[str, Any]) -> bool:
    return str(arguments.get("algorithm") or "adagrad").lower() == "adagrad"


def tagger_options(arguments: dict[str, Any]) -> Options:
    """The classifier's options, with the defaults that suit a tagger."""
    if not uses_adagrad(arguments):
        return parse_options(arguments, _KEYWORDS)
    options = parse_options({"dropout": _DROPOUT, **arguments, "algorithm": "adagrad"}, _KEYWORDS)
    if arguments.get("gaussian_prior_sigma") is None:
        return replace(options, penalty=replace(options.penalty, sigma=_SIGMA))
    return options


@dataclass(frozen=True)
class Recipe:
    feature_detector: Detector | None
    extra_features: ExtraFeatures | None
    lexicons: list[Lexicon]
    order: int | None
    initial: Any = None  # the features and the model to continue from

    @classmethod
    def of(cls, detector: Any, extra: Any, lexicons: Any, order: Any) -> "Recipe":
        for name, function in ("feature_detector", detector), ("extra_features", extra):
            if function is not None and not callable(function):
                raise TypeError(f"{name} must be a function, got {brief(function)}")
        lexicons = as_list(lexicons, "lexicons to be a list")
        for lexicon in lexicons:
            if not isinstance(lexicon, Lexicon):
                raise TypeError(f"lexicons must hold Lexicon objects, got {brief(lexicon)}")
        if detector and (extra or lexicons):
            name = "extra_features" if extra else "a lexicon"
            raise ValueError(f"{name} adds to the built-in features, not to a detector's")
        if order not in (None, 0, 1, 2):
            raise ValueError(f"order must be 0, 1 or 2, got {brief(order)}")
        if order is None:
            return cls(detector, extra, lexicons, None if detector else 2)
        return cls(detector, extra, lexicons, int(order))

    def continuing(self, old: Decoder, order: int | None) -> "Recipe":
        """The recipe for more training of a tagger. A function given again replaces its own."""
        code = old.features.code
        if order not in (None, old.order):
            raise ValueError(f"the initial model has order {old.order}, not {order}")
        if self.feature_detector and "feature_detector" not in code:
            raise ValueError("the initial model has the built-in features, not a feature_detector")
        detector = self.feature_detector or code.get("feature_detector")
        extra = self.extra_features or code.get("extra_features")
        recipe = Recipe.of(detector, extra, self.lexicons, old.order)
        return replace(recipe, initial=(old.features, old.model))

    def train(
        self, sentences: list[Tokens], tags: list[Sequence[Hashable]], options: Options
    ) -> tuple[Features, DictModel, Training]:
        if self.feature_detector:
            return train_with_detector(
                sentences, tags, self.feature_detector, options, self.initial
            )
        extra, order = self.extra_features, self.order or 0
        return train_builtin(sentences, tags, extra, self.lexicons, order, options, self.initial)
