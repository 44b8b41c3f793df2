"""The model file: plain values as JSON, then arrays, compressed and checksummed.

docs/model-format.md specifies it. Reading one never runs code.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..checks import brief
from .files import FilePath, replacing
from .markers import Marker
from .migrations import FORMAT, State, migrate

SIZE_LIMIT = 2 << 30  # bytes, once decompressed

_MAGIC = b"NLTKMEMM"
_HEADER = struct.Struct("<8sIQQ")  # magic, format, the sizes of the JSON and of the arrays
_CHECKSUM = struct.Struct("<I")
_DTYPES = {"|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<i8", "<f2", "<f4", "<f8"}
_PLAIN = {str, int, float, bool, type(None)}
_TYPES = {"int": int, "float": float}  # TypedMaxentFeatureEncoding has these as feature values
_NUMPY = {f"numpy.{kind.__name__.rstrip('_')}": kind for kind in (
    np.bool_, np.str_, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32,
    np.uint64, np.float16, np.float32, np.float64,
)}  # fmt: skip
_BUILDERS = {
    "dict": dict,
    "tuple": tuple,
    "frozenset": frozenset,
    "bytes": bytes.fromhex,
    "marker": Marker,
    "type": _TYPES.__getitem__,
}


def write(path: FilePath, state: State) -> None:
    """Save a model's state. If that fails, an older file at `path` stays whole."""
    arrays = bytearray()
    # JSON's ASCII escapes would spell a surrogate pair and the character it stands for alike.
    document = json.dumps(_to_json(state, arrays), separators=(",", ":"), ensure_ascii=False)
    text = document.encode("utf-8", "surrogatepass")
    if len(text) + len(arrays) > SIZE_LIMIT:
        raise ValueError(f"cannot save {path}: the model is over the limit of {SIZE_LIMIT:,} bytes")
    content = _HEADER.pack(_MAGIC, FORMAT, len(text), len(arrays)) + zlib.compress(text + arrays, 1)
    with replacing(path) as file:
        file.write(content + _CHECKSUM.pack(zlib.crc32(content)))


def read(path: FilePath, *kinds: str) -> State:
    """The state in a model file, in the newest format. It must be of one of the `kinds`."""
    with open(path, "rb") as file:
        header = file.read(_HEADER.size)
        if not header.startswith(_MAGIC):
            raise ValueError(f"{path} is not an nltk_memm model file")
        with checking(path):
            _, version, text_size, array_size = _HEADER.unpack(header)
        check_version(version, path)
        size = text_size + array_size
        if max(size, os.fstat(file.fileno()).st_size) > SIZE_LIMIT:
            raise ValueError(f"{path} is damaged, or over the limit of {SIZE_LIMIT:,} bytes")
        rest = file.read()
    with checking(path):
        body, checksum = rest[: -_CHECKSUM.size], rest[-_CHECKSUM.size :]
        require(_CHECKSUM.pack(zlib.crc32(header + body)) == checksum, "its checksum is wrong")
        content = zlib.decompressobj().decompress(body, size + 1)
        require(len(content) == size, "its size is wrong")
        arrays = _ArrayReader(memoryview(content)[text_size:])
        state = migrate(json.loads(content[:text_size], object_hook=arrays.from_json), version)
        kind = state["kind"]
    if kind not in kinds:
        raise ValueError(f"{path} holds a {kind}, not a {' or '.join(kinds)}")
    return state


def is_model(path: FilePath) -> bool:
    """Whether a file starts as a model file does."""
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def check_version(version: int, source: object) -> None:
    if not 1 <= version <= FORMAT:
        reads = f"this release of nltk_memm reads formats 1 to {FORMAT}"
        raise ValueError(f"{source} has format {version}, but {reads}; if it is newer, upgrade")


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


@contextmanager
def checking(source: object) -> Iterator[None]:
    """Report whatever a malformed model makes its reader raise as one kind of error."""
    try:
        yield
    except (
        ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError,
        struct.error, zlib.error,
    ) as error:  # fmt: skip
        raise ValueError(f"{source} is truncated or damaged: {error}") from error


def _to_json(value: Any, arrays: bytearray) -> Any:
    """What JSON lacks becomes {type's name: content}."""
    kind = type(value)
    if kind in _PLAIN or (kind is list and _PLAIN.issuperset(map(type, value))):
        return value
    if kind is list:
        return [_to_json(item, arrays) for item in value]
    if kind is dict:
        return {"dict": [_to_json(list(pair), arrays) for pair in value.items()]}
    if kind is tuple:
        return {"tuple": _to_json(list(value), arrays)}
    if kind is frozenset:
        return {"frozenset": _to_json(sorted(value, key=repr), arrays)}
    if kind is bytes:
        return {"bytes": value.hex()}
    if kind is Marker:
        return {"marker": value.value}
    if value is int or value is float:
        return {"type": value.__name__}
    if kind is np.ndarray and value.dtype.newbyteorder("<").str in _DTYPES:
        flat = value.astype(value.dtype.newbyteorder("<")).ravel()
        # All first bytes, then all second bytes, and so on: these compress far better.
        arrays += flat.view(np.uint8).reshape(-1, flat.itemsize).T.tobytes()
        return {"array": [flat.dtype.str, len(flat)]}
    for name, numpy_kind in _NUMPY.items():
        if kind is numpy_kind:
            return {name: value.item()}
    allowed = "strings, numbers, None, bytes, and tuples or frozensets of them"
    raise TypeError(f"cannot save {brief(value)}: a model file holds {allowed}; use pickle")


class _ArrayReader:
    """Undoes `_to_json`, taking arrays in the order in which they were written."""

    def __init__(self, data: memoryview) -> None:
        self._data = data

    def from_json(self, tagged: dict[str, Any]) -> Any:
        ((name, content),) = tagged.items()
        if name != "array":
            require(name not in _NUMPY or type(content) in _PLAIN, "a number is malformed")
            return (_BUILDERS.get(name) or _NUMPY[name])(content)  # type: ignore[operator]
        require(content[0] in _DTYPES, "an array has an unknown type")
        dtype, length = np.dtype(content[0]), content[1]
        require(0 <= length * dtype.itemsize <= len(self._data), "an array's length is wrong")
        planes = np.frombuffer(self._data, np.uint8, length * dtype.itemsize)
        self._data = self._data[len(planes) :]
        array = planes.reshape(dtype.itemsize, length).T.copy().view(dtype).ravel()
        return array.astype(dtype.newbyteorder("="), copy=False)
