"""NLTK's corpora, fetched when they are first needed."""

import io
import sys
from collections.abc import Callable
from typing import Any

import nltk
from nltk.corpus.reader import CorpusReader
from nltk.corpus.util import LazyCorpusLoader


def is_installed(name: str) -> bool:
    """Whether NLTK finds the corpus on this machine."""
    reader = getattr(nltk.corpus, name, None)
    if not isinstance(reader, (LazyCorpusLoader, CorpusReader)):
        raise ValueError(f"NLTK has no corpus named {name!r}")
    try:
        reader.ensure_loaded()
    except LookupError:
        return False
    return True


def load(name: str) -> Any:
    """NLTK's reader of the corpus, which is downloaded if it is missing."""
    if not is_installed(name):
        _download(package_of(name), lambda: is_installed(name))
    return getattr(nltk.corpus, name)


def fetch(package: str, resource: str) -> None:
    """Download a package unless NLTK finds this resource of it."""

    def is_found() -> bool:
        try:
            return bool(nltk.data.find(resource))
        except LookupError:
            return False

    if not is_found():
        _download(package, is_found)


def _download(package: str, is_found: Callable[[], bool]) -> None:
    print(f"Downloading NLTK's {package} corpus...", file=sys.stderr)
    complaint = io.StringIO()
    nltk.download(package, quiet=True, prefix="", print_error_to=complaint)
    if not is_found():
        reason = " ".join(complaint.getvalue().split()) or "it is not on nltk.data.path"
        advice = f"when you are online, run: {fetch_command(package)}"
        raise LookupError(f"could not fetch the {package} corpus ({reason}); {advice}")


def package_of(name: str) -> str:
    """The download that holds a corpus: "treebank" for "treebank_chunk"."""
    reader = getattr(nltk.corpus, name, None)
    return reader.__name__.split("/")[0] if isinstance(reader, LazyCorpusLoader) else name


def fetch_command(*names: str) -> str:
    """The shell command that downloads these corpora."""
    return " ".join(["python -m nltk.downloader", *dict.fromkeys(map(package_of, names))])
