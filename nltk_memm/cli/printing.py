"""Tables and JSON on standard output."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click

from ..tables import Table, as_text
from ..tag.evaluation import Evaluation


def print_table(rows: Iterable[Sequence[object]], alignment: str, title: str = "") -> None:
    """Print rows whose columns are each aligned by a "<" or ">" of `alignment`."""
    if text := as_text([Table(list(rows), alignment, title=title)]):
        _print(f"\n{text}" if title else text)


def print_json(value: object) -> None:
    """Print JSON, in which a named tuple is an object."""
    click.echo(json.dumps(_plain(value), indent=2))


def print_evaluation(result: Evaluation) -> None:
    """Print each score that applies, and the confusions."""
    _print(as_text(result.report(n_confusions=None)))


def _print(text: str) -> None:
    click.echo(text.encode())  # UTF-8, whatever the locale


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
