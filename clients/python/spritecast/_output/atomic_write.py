"""Saves files so that a failure or a kill leaves no half-written one and destroys no older one."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path


@contextmanager
def errors_name(path: Path) -> Iterator[None]:
    """Makes an `OSError` name this path, in place of a temporary file or of none."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # It is ours, and not the file's.
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def replaceable(path: Path) -> Path | None:
    """The file that `path` leads to, or None if it can only be written where it is.

    Those are a pipe, a device, our own output, and a file whose folder we may not change.
    Raises for a file that we may not write, which a rename would replace regardless.
    """
    target = Path(os.path.realpath(path))
    try:
        found = path.stat()
    except FileNotFoundError:
        return target
    if not stat.S_ISREG(found.st_mode) or not found.st_nlink:
        return None
    for stream in (1, 2):
        with suppress(OSError):
            if os.path.samestat(found, os.fstat(stream)):
                return None
    os.close(os.open(path, os.O_WRONLY))
    return target if os.access(target.parent, os.W_OK) else None


@contextmanager
def temporary_beside(target: Path, like: Path | None = None) -> Iterator[Path]:
    """An empty, hidden file with the owner and mode of `like`, or else of `target` if it exists.

    It is removed afterwards, unless it has been renamed.
    """
    temporary, model = target.with_name(f".spritecast-{secrets.token_hex(6)}.part"), like or target
    found = model.stat() if model.exists() else None
    try:
        temporary.touch(0o600 if found else 0o666, exist_ok=False)
        if found:
            for owner in ((-1, found.st_gid), (found.st_uid, -1)) if hasattr(os, "chown") else ():
                with suppress(OSError):  # It takes a right that we may lack.
                    os.chown(temporary, *owner)
            with suppress(PermissionError):  # Some file systems have no modes.
                temporary.chmod(stat.S_IMODE(found.st_mode))
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


def flush_to_disk(path: Path) -> None:
    """Comes before an older file is given up, so that a power cut cannot take both."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(target: Path, like: Path | None = None) -> Iterator[Path]:
    """A file to write, which takes the place of `target` if the block succeeds."""
    with temporary_beside(target, like) as temporary:
        yield temporary
        if like or target.exists():
            flush_to_disk(temporary)
        temporary.replace(target)


class Backups:
    """Files that make way for new ones, under other names until those are whole."""

    def __init__(self, paths: Sequence[Path]) -> None:
        for number in count(1):  # Those of an earlier run that failed are not ours to replace.
            prefix = f"older{number if number > 1 else ''}-"
            self.names = {path: path.with_name(prefix + path.name) for path in paths}
            if not any(map(os.path.lexists, self.names.values())):
                break

    def set_aside(self) -> None:
        for path, name in reversed(self.names.items()):
            path.rename(name)

    def kept(self) -> list[Path]:
        return [name for name in self.names.values() if name.exists()]

    def remove(self) -> None:
        for name in self.kept():
            name.unlink()


def save(
    path: Path,
    data: bytes | bytearray | Iterable[bytes],
    *,
    older: Backups | None = None,
    like: Path | None = None,
) -> None:
    """Writes a file whole, or not at all. `older` is set aside once the data is written."""

    def write(to: Path) -> None:
        with to.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes | bytearray | memoryview) else data)

    with errors_name(path):
        if not (target := replaceable(path)):
            if older:
                older.set_aside()
            write(path)
            return
        with replacing(target, like) as temporary:
            write(temporary)
            if older:
                older.set_aside()
