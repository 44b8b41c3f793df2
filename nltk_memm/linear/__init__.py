"""Log-linear models on arrays. Nothing here knows of NLTK, strings or files."""

from .data import Dataset, Matrix, as_matrix, as_rows, side_by_side
from .fitting import Training, all_or_nothing, fit
from .model import Evidence, LinearModel
from .optimize import Solver
from .parts import Parts
from .prior import Penalty
from .sparse import Layout, Rows, offsets

__all__ = [
    "Dataset",
    "Evidence",
    "Layout",
    "LinearModel",
    "Matrix",
    "Parts",
    "Penalty",
    "Rows",
    "Solver",
    "Training",
    "all_or_nothing",
    "as_matrix",
    "as_rows",
    "fit",
    "offsets",
    "side_by_side",
]
