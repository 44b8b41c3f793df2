"""Writing a file without harm to the one that is there."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

FilePath = str | os.PathLike[str]

_STANDARD_STREAMS = 1, 2  # output and error


def is_open_as(path: FilePath, descriptor: int) -> bool:
    """Whether a file is the one that this process has open, as after a shell's < or >."""
    try:
        return os.path.samestat(os.stat(path), os.fstat(descriptor))
    except OSError:
        return False


def is_stream(path: FilePath) -> bool:
    """Whether `replacing` adds to it instead: a device, a pipe, or a name such as /dev/stdout."""
    target = Path(path)
    if target.parent.resolve() == Path("/dev/fd").resolve():
        return True
    is_standard = target.is_symlink() and any(is_open_as(path, n) for n in _STANDARD_STREAMS)
    return is_standard or (target.exists() and not target.is_file())


def check_writable(path: FilePath) -> None:
    """Raise the error that `replacing` would, before any work is spent on the content."""
    if is_stream(path):
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        folder = target.parent if Path(path).is_symlink() else Path(path).parent
        raise FileNotFoundError(f"cannot write {path}: there is no folder {folder}")
    # Renaming would get round a file's permissions, and the superuser round any.
    for place in (target.parent, target):
        if place.exists() and not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            cause = "it is read-only" if place == target else "its folder is read-only"
            raise PermissionError(errno.EACCES, cause, os.fspath(path))


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if it is written to the end."""
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with _appending(path) if is_stream(path) else _drafting(draft, target) as file:
            yield file
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _appending(path: FilePath) -> IO[bytes]:
    for descriptor in _STANDARD_STREAMS:
        if is_open_as(path, descriptor):  # go on from where the shell's earlier commands stopped
            return open(descriptor, "wb", closefd=False)
    return open(path, "ab")


@contextmanager
def _drafting(draft: Path, target: Path) -> Iterator[IO[bytes]]:
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
