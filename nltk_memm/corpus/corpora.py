"""NLTK's corpora, fetched when they are first needed."""

import io
import sys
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
        print(f"Downloading NLTK's {name} corpus...", file=sys.stderr)
        complaint = io.StringIO()
        nltk.download(name, quiet=True, prefix="", print_error_to=complaint)
        if not is_installed(name):
            reason = " ".join(complaint.getvalue().split()) or "it is not on nltk.data.path"
            advice = f"when you are online, run: {fetch_command(name)}"
            raise LookupError(f"could not fetch the {name} corpus ({reason}); {advice}")
    return getattr(nltk.corpus, name)


def fetch_command(*names: str) -> str:
    """The shell command that downloads these corpora."""
    return " ".join(["python -m nltk.downloader", *names])
