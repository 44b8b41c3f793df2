"""Checks and wording for errors about what users pass."""

import reprlib
from collections.abc import Mapping


def brief(value: object) -> str:
    """A value and its type, short enough for an error message."""
    return f"{type(value).__name__} {reprlib.repr(value)}"


def is_listable(items: object) -> bool:
    """Whether it can stand for a list of examples or tokens. A string or a dict cannot."""
    is_iterable = hasattr(items, "__iter__") or hasattr(items, "__getitem__")
    return is_iterable and not isinstance(items, (str, bytes, Mapping))


def checked_text(text: object) -> str:
    """The text itself, if it is a string."""
    if not isinstance(text, str):
        raise TypeError(f"expected a string as the text, got {brief(text)}")
    return text
