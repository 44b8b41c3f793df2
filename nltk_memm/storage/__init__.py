"""The model file, its migrations, and safe writes."""

from . import modelfile
from .files import FilePath, replacing
from .markers import Marker
from .migrations import FORMAT, State
from .modelfile import checking, require

__all__ = ["FORMAT", "FilePath", "Marker", "State", "checking", "modelfile", "replacing", "require"]
