"""Where a command writes, and what it must not replace."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..storage import (
    COMPRESSIONS,
    FilePath,
    Source,
    check_writable,
    is_open_as,
    is_stream,
    modelfile,
    replacing,
)

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


def check_model_output(output: str, sources: list[Source]) -> None:
    """With the model's name forgotten, `train -o *.pos` names a corpus file as the output."""
    if is_stream(output):
        return
    _check_replaceable(output, [source.path for source in sources])
    if Path(output).exists() and Path(output).stat().st_size and not modelfile.is_model(output):
        raise ValueError(f"{output} is not a model, so it is kept; give another --output")


def check_text_output(output: str, sources: list[Source], model: str) -> None:
    """Refuse now, not after the work, an output that cannot be written or must not be."""
    if output == "-" or is_stream(output):
        for source in sources:  # adding to it would never reach its end
            if Path(source.path).is_file() and is_open_as(source.path, _STANDARD_OUTPUT):
                raise ValueError(f"the output would be added to the input {source}")
        return
    _check_replaceable(output, [model, *(source.path for source in sources)])
    if Path(output).exists() and modelfile.is_model(output):
        raise ValueError(f"{output} is a model, so it is kept; give another --output")


@contextmanager
def writing(output: str) -> Iterator[IO[bytes]]:
    """Standard output for "-", or else a file, compressed if its name says so."""
    if output == "-":
        yield sys.stdout.buffer
        return
    with replacing(output) as file:
        if compress := COMPRESSIONS.get(Path(output).suffix.lower()):
            with compress(file, "wb") as compressed:
                yield compressed
        else:
            yield file


def _check_replaceable(output: str, inputs: list[FilePath]) -> None:
    for path in inputs if Path(output).exists() else ():
        if path == "-" and is_open_as(output, _STANDARD_INPUT):
            raise ValueError(f"the output would replace {output}, which is standard input")
        if Path(path).exists() and Path(output).samefile(path):
            raise ValueError(f"the output would replace the input {path}")
    check_writable(output)
