"""Files: the model file and its migrations, safe writes, and the lines of a text."""

from . import modelfile
from .files import FilePath, check_writable, is_open_as, is_stream, replacing
from .markers import Marker
from .migrations import FORMAT, State
from .modelfile import checking, require
from .saveable import Saveable
from .source import COMPRESSIONS, NeedsSetting, Source

__all__ = [
    "COMPRESSIONS",
    "FORMAT",
    "FilePath",
    "Marker",
    "NeedsSetting",
    "Saveable",
    "Source",
    "State",
    "check_writable",
    "checking",
    "is_open_as",
    "is_stream",
    "modelfile",
    "replacing",
    "require",
]
