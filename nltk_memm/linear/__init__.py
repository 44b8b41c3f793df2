"""Log-linear models on arrays. Nothing here knows of NLTK, strings or files."""

from .evidence import Evidence
from .fitting import Interrupted, Training, fit
from .matrix import Matrix, as_matrix, as_rows, side_by_side
from .model import LinearModel
from .parts import Parts
from .prior import Penalty
from .solve import Solver
from .sparse import Layout, Rows

__all__ = [
    "Evidence",
    "Interrupted",
    "Layout",
    "LinearModel",
    "Matrix",
    "Parts",
    "Penalty",
    "Rows",
    "Solver",
    "Training",
    "as_matrix",
    "as_rows",
    "fit",
    "side_by_side",
]
