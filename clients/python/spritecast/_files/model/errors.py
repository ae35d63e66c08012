"""Errors and warnings about a file, each kept to one line."""

from __future__ import annotations

import logging
import lzma
import zlib
from numbers import Real

# Whatever a reader leaves out or assumes is said here.
log = logging.getLogger("spritecast.files")


def printable(text: str) -> str:
    """Spells out line ends and other control characters, which a file or its name may hold."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _keep_to_one_line(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(a if isinstance(a, Real) else printable(str(a)) for a in record.args)
    return True


log.addFilter(_keep_to_one_line)


class FileError(ValueError):
    """A file that cannot be read for certain. The message names the place and the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class FileRewritten(Exception):
    """A file that is followed is no longer the one that was opened."""


def cause_of(error: Exception) -> str:
    """A library's words, with the kind of error where they would mean little without it."""
    cause = " ".join(str(error).split())
    worded = cause and isinstance(error, OSError | ValueError | RuntimeError)
    return cause if worded else repr(error)


class as_file_error:
    """Libraries let through whatever a damaged file causes. It becomes one line with its name."""

    # With `contextmanager`, Python 3.10 keeps a closed generator that was inside the block in a
    # reference cycle, and with it any connection that it holds to an engine.
    def __init__(self, name: str, kind: str) -> None:
        self._subject = name, kind

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        passing = ImportError | MemoryError | FileRewritten
        if not isinstance(error, Exception) or isinstance(error, passing):
            return
        name, kind = self._subject
        if isinstance(error, OSError) and error.filename:
            return
        cause = " ".join(str(error).split())
        if isinstance(error, EOFError | zlib.error | lzma.LZMAError):
            cause = f"cannot be read to its end: {cause}"
        elif not isinstance(error, FileError):
            cause = f"not readable as {kind}: {cause_of(error)}"
        raise FileError(f"{name}: " + cause.removeprefix(printable(name) + ": ")) from None
