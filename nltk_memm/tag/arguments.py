"""The arguments of `MEMMTagger.train`: their defaults, their checks, and what is inherited."""

from dataclasses import dataclass, replace
from typing import Any

from ..checks import brief
from ..classify.options import Options, parse_options
from ..classify.training import amounts
from .features import Detector, ExtraFeatures, Lexicon
from .search import Decoder, check_beam
from .sentences import Tokens

_DROPOUT = 0.15  # the share of an example's features that AdaGrad leaves out
_SIGMA = 2.0  # with dropout, a narrower prior leaves the tagger less sure than it should be
_KEYWORDS = "feature_detector", "extra_features", "lexicons", "columns", "initial", "order", "beam"


@dataclass(frozen=True)
class Arguments:
    """How to train, as `MEMMTagger.train` describes."""

    detector: Detector | None
    extra: ExtraFeatures | None
    lexicons: list[Lexicon]
    templates: str
    order: int | None
    beam: int | None
    options: Options

    def continuing(self, initial: Decoder) -> Arguments:
        """With an initial tagger's order and functions. A function given again replaces the old."""
        code: dict[str, Any] = initial.features.code
        if self.order not in (None, initial.order):
            raise ValueError(f"the initial model has order {initial.order}, not {self.order}")
        if self.detector and "feature_detector" not in code:
            raise ValueError("the initial model has the built-in features, not a feature_detector")
        detector = self.detector or code.get("feature_detector")
        extra = self.extra or code.get("extra_features")
        return replace(self, detector=detector, extra=extra, order=initial.order)

    def checked(self) -> Arguments:
        """With the default order. Raises an error unless all are right, and go together."""
        for name, function in ("feature_detector", self.detector), ("extra_features", self.extra):
            if function is not None and not callable(function):
                raise TypeError(f"{name} must be a function, got {brief(function)}")
        for lexicon in self.lexicons:
            if not isinstance(lexicon, Lexicon):
                raise TypeError(f"lexicons must hold Lexicon objects, got {brief(lexicon)}")
        if self.detector and (self.extra or self.lexicons):
            name = "extra_features" if self.extra else "a lexicon"
            raise ValueError(f"{name} adds to the built-in features, not to a detector's")
        if self.order not in (None, 0, 1, 2):
            raise ValueError(f"order must be 0, 1 or 2, got {brief(self.order)}")
        default_order = None if self.detector else 2
        order = default_order if self.order is None else int(self.order)
        check_beam(order, self.beam)
        return replace(self, order=order)

    def for_text(self, sentences: list[Tokens]) -> Arguments:
        """With any `example_weights`, which may be an iterator, as a list: one for each token."""
        if self.options.example_weights is None:
            return self
        weights = amounts(self.options.example_weights, "example_weights")
        if len(weights) != (n_tokens := sum(map(len, sentences))):
            raise ValueError(f"{len(weights)} example_weights for {n_tokens} tokens")
        return replace(self, options=replace(self.options, example_weights=weights.tolist()))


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
