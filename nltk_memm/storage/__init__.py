"""Files: the model file and its migrations, safe writes, and the lines of a text."""

from . import modelfile
from .files import FilePath, replacing
from .markers import Marker
from .migrations import FORMAT, State
from .modelfile import checking, require
from .source import NeedsSetting, Source

__all__ = [
    "FORMAT",
    "FilePath",
    "Marker",
    "NeedsSetting",
    "Source",
    "State",
    "checking",
    "modelfile",
    "replacing",
    "require",
]
