"""Values that a model file holds beside Python's own."""

from enum import Enum


class Marker(Enum):
    """Stands in a feature for its value."""

    MAGNITUDE = "magnitude"  # any number, which multiplies the weight
    MISSING = "missing"  # no value, for a magnitude that most examples have
    UNSEEN = "unseen"  # any value that has no feature of its own

    def __repr__(self) -> str:
        return f"<{self.value}>"

    __hash__ = object.__hash__  # Enum's is written in Python, and slow
