"""Putting our classifier in NLTK's place, for scripts that name only NLTK."""

import copyreg
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from .classifier import MaxentClassifier, NltkMaxentClassifier

_undo = ExitStack()


def patch_nltk() -> None:
    """Make every spelling of `nltk.MaxentClassifier`, and of its trainers, use this package."""
    unpatch_nltk()
    maxent = import_module("nltk.classify.maxent")
    functions = [
        (maxent.train_maxent_classifier_with_gis, _trainer("GIS")),
        (maxent.train_maxent_classifier_with_iis, _trainer("IIS")),
        (maxent.train_maxent_classifier_with_megam, _trainer("MEGAM")),
        (import_module("nltk.classify.megam").config_megam, lambda bin=None: None),
        (import_module("nltk.classify.tadm").config_tadm, lambda bin=None: None),
    ]
    _swap(functions, {"nltk", "__main__"})  # a script's imports come before its call to us
    _swap([(NltkMaxentClassifier, MaxentClassifier)], {"nltk"})
    # Scripts and other packages, such as TextBlob, may hold on to NLTK's class itself.
    _replace(NltkMaxentClassifier, "train", staticmethod(MaxentClassifier.train))
    _replace(maxent.TadmMaxentClassifier, "train", staticmethod(_train_as_tadm))
    # Pickle finds a class by its name, which no longer leads to NLTK's.
    copyreg.pickle(NltkMaxentClassifier, _reduce_as_ours)
    _undo.callback(copyreg.dispatch_table.pop, NltkMaxentClassifier)


def unpatch_nltk() -> None:
    """Undo `patch_nltk`."""
    _undo.close()


def _swap(pairs: Sequence[tuple[object, object]], packages: set[str]) -> None:
    _rebind({id(theirs): ours for theirs, ours in pairs}, packages)
    _undo.callback(_rebind, {id(ours): theirs for theirs, ours in pairs}, packages)


def _rebind(replacements: dict[int, object], packages: set[str]) -> None:
    """Replace objects, found by their ids, in every loaded module of the packages."""
    for module_name, module in list(sys.modules.items()):
        if module_name.partition(".")[0] in packages and module is not None:
            for name, value in list(vars(module).items()):
                if id(value) in replacements:
                    setattr(module, name, replacements[id(value)])


def _replace(owner: type, name: str, value: object) -> None:
    _undo.callback(setattr, owner, name, vars(owner)[name])
    setattr(owner, name, value)


def _trainer(algorithm: str) -> Callable[..., MaxentClassifier]:
    def train(train_toks: Iterable[Any], *arguments: Any, **options: Any) -> MaxentClassifier:
        return MaxentClassifier.train(train_toks, algorithm, *arguments, **options)

    return train


def _train_as_tadm(train_toks: Iterable[Any], **options: Any) -> MaxentClassifier:
    options["algorithm"] = "TADM"  # NLTK's own value here names one of TADM's solvers
    return MaxentClassifier.train(train_toks, **options)


def _reduce_as_ours(model: Any) -> Any:
    return object.__new__, (MaxentClassifier,), vars(model)
