"""Tables and JSON on standard output."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click

from ..tag.evaluation import Evaluation


def print_table(rows: Iterable[Sequence[object]], alignment: str, title: str | None = None) -> None:
    """Print rows whose columns are each aligned by a "<" or ">" of `alignment`."""
    table = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table)]
    lines = ["  ".join(f"{c:{a}{w}}" for c, a, w in zip(row, alignment, widths)) for row in table]
    if lines:
        lines = ["", title, *(f"  {line}" for line in lines)] if title else lines
        click.echo("\n".join(map(str.rstrip, lines)).encode())  # UTF-8, whatever the locale


def print_json(value: object) -> None:
    """Print JSON, in which a named tuple is an object."""
    click.echo(json.dumps(_plain(value), indent=2))


def print_evaluation(result: Evaluation) -> None:
    """Print each score that applies, and the confusions."""
    rows = [
        ("Accuracy", result.accuracy, f"of {result.n_tokens:,} tokens"),
        ("  without -NONE- traces", result.without_traces, ""),
        ("  on known words", result.known, f"of {result.n_tokens - result.n_unknown:,}"),
        ("  on unknown words", result.unknown, f"of {result.n_unknown:,}"),
        ("  on whole sentences", result.sentences, f"of {result.n_sentences:,}"),
    ]
    rows += [(f"  of {name}", share, "") for name, share in result.columns.items()]
    for name, share in zip(
        ["Entity precision", "Entity recall", "Entity F1"], result.entities or ()
    ):
        rows.append((name, share, ""))
    print_table([(name, f"{x:.2%}", count) for name, x, count in rows if x is not None], "<><")
    if result.why_no_entities:
        click.echo(f"\nThere are no entity scores: {result.why_no_entities}.".encode())
    if result.entity_types:
        table = [("", "precision", "recall", "F1", "in gold")]
        for label, (precision, recall, f1, n_gold) in result.entity_types.items():
            table.append((label, f"{precision:.2%}", f"{recall:.2%}", f"{f1:.2%}", f"{n_gold:,}"))
        print_table(table, "<>>>>", "Entities by type")
    confusions = [(times, gold, "tagged as", given) for gold, given, times in result.confusions]
    print_table(confusions, "><<<", "Commonest confusions")


def _printable(cell: object) -> str:
    return text if (text := str(cell)).isprintable() else repr(text)


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
