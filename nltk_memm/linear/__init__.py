"""Log-linear models on arrays. Nothing here knows of NLTK, strings or files."""

from .fitting import Interrupted, Penalty, Training, fit
from .model import LinearModel
from .parts import Parts
from .solve import Solver
from .sparse import Layout, Rows

__all__ = [
    "Interrupted",
    "Layout",
    "LinearModel",
    "Parts",
    "Penalty",
    "Rows",
    "Solver",
    "Training",
    "fit",
]
