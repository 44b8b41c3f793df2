"""Putting our classifier and English models in NLTK's place, for scripts that name only NLTK."""

import copyreg
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

from .classify.classifier import MaxentClassifier, NltkMaxentClassifier
from .english import chunking, tagging, tokenizers

_undo = ExitStack()
_applied: set[Callable[[], None]] = set()


def patch_nltk(*, pos_tag: bool = False, english: bool = False) -> None:
    """Make every spelling of `nltk.MaxentClassifier`, and of its trainers, use this package.

    :param pos_tag: whether `nltk.pos_tag` and `pos_tag_sents` should too. Their tags will change.
    :param english: whether those, the tokenisers and `ne_chunk` should. They then need no data.
    """
    patches = [_patch_classifier]
    if pos_tag or english:
        patches.append(_patch_tagger)
    if english:
        patches += [_patch_tokenizers, _patch_chunker]
    for patch in patches:
        if patch not in _applied:
            _applied.add(patch)
            patch()


def unpatch_nltk() -> None:
    """Undo `patch_nltk`."""
    _undo.close()
    _applied.clear()


def _patch_classifier() -> None:
    maxent = import_module("nltk.classify.maxent")
    _swap(
        (maxent.train_maxent_classifier_with_gis, _trainer("GIS")),
        (maxent.train_maxent_classifier_with_iis, _trainer("IIS")),
        (maxent.train_maxent_classifier_with_megam, _trainer("MEGAM")),
        (import_module("nltk.classify.megam").config_megam, lambda bin=None: None),
        (import_module("nltk.classify.tadm").config_tadm, lambda bin=None: None),
    )
    _swap((NltkMaxentClassifier, MaxentClassifier), in_script=False)
    # Scripts and other packages, such as TextBlob, may hold on to NLTK's class itself.
    _replace(NltkMaxentClassifier, "train", staticmethod(MaxentClassifier.train))
    _replace(maxent.TadmMaxentClassifier, "train", staticmethod(_train_as_tadm))
    # Pickle finds a class by its name, which no longer leads to NLTK's.
    copyreg.pickle(NltkMaxentClassifier, _reduce_as_ours)
    _undo.callback(copyreg.dispatch_table.pop, NltkMaxentClassifier)


def _patch_tagger() -> None:
    tag = import_module("nltk.tag")
    _swap((tag.pos_tag, tagging.pos_tag), (tag.pos_tag_sents, tagging.pos_tag_sents))
    # Other packages may hold on to NLTK's functions, which ask this one for a tagger.
    theirs, ours = tag._get_tagger, cache(tagging.NltkTaggerStandIn.english)
    _swap((theirs, lambda lang=None: ours() if lang in (None, "eng") else theirs(lang)))


def _patch_tokenizers() -> None:
    tokenize = import_module("nltk.tokenize")
    theirs, ours = tokenize._get_punkt_tokenizer, SimpleNamespace(tokenize=tokenizers.sent_tokenize)
    _swap(
        (tokenize.sent_tokenize, tokenizers.sent_tokenize),
        (tokenize.word_tokenize, tokenizers.word_tokenize),
        (theirs, lambda language="english": ours if language == "english" else theirs(language)),
    )


def _patch_chunker() -> None:
    chunk = import_module("nltk.chunk")
    _swap(
        (chunk.ne_chunk, chunking.ne_chunk),
        (chunk.ne_chunk_sents, chunking.ne_chunk_sents),
        (chunk.ne_chunker, chunking.NltkChunkerStandIn),
    )


def _swap(*pairs: tuple[object, object], in_script: bool = True) -> None:
    """Replace NLTK's objects with ours in NLTK, and in a script that has imported them already."""
    packages = {"nltk", "__main__"} if in_script else {"nltk"}
    _undo.callback(_restore_in_nltk, pairs)
    for module, name, ours in _places(packages, {id(theirs): ours for theirs, ours in pairs}):
        _replace(module, name, ours)


def _restore_in_nltk(pairs: Iterable[tuple[object, object]]) -> None:
    """For those of NLTK's modules that were imported while the patch was on."""
    for module, name, theirs in _places({"nltk"}, {id(ours): theirs for theirs, ours in pairs}):
        setattr(module, name, theirs)


def _places(
    packages: set[str], replacements: dict[int, object]
) -> Iterator[tuple[ModuleType, str, object]]:
    """Where the packages' modules hold an object with one of the ids, and its replacement."""
    for module_name, module in list(sys.modules.items()):
        if module_name.partition(".")[0] in packages and module is not None:
            for name, value in list(vars(module).items()):
                if id(value) in replacements:
                    yield module, name, replacements[id(value)]


def _replace(owner: object, name: str, value: object) -> None:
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
