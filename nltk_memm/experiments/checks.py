"""Checking the settings of features and experiments."""

from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any

from ..checks import brief


def whole_number(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    if type(value) is not int and (type(value) is bool or not isinstance(value, Integral)):
        raise TypeError(f"{name} must be a whole number, got {brief(value)}")
    number = int(value)
    if number < least or (most is not None and number > most):
        wanted = f"at least {least}" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} must be {wanted}, got {value}")
    return number


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"unknown {name} {value!r}; the choices are {', '.join(choices)}")
    return value


def some_of(name: str, values: Any, choices: Collection[str]) -> list[str]:
    """One or several choices, without repeats."""
    return list(dict.fromkeys(one_of(name, value, choices) for value in _listed(name, values)))


def whole_numbers(name: str, values: Any, least: int = 0, most: int | None = None) -> list[int]:
    """One or several numbers, rising and without repeats."""
    return sorted({whole_number(name, value, least, most) for value in _listed(name, values)})


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    if not (listed := list(values)):
        raise ValueError(f"give at least one {name}")
    return listed
