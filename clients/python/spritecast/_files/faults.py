"""What is said about a file: a fault is one line, and an assumption is a note."""

from __future__ import annotations

import logging
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

# Whatever a reader leaves out or assumes is said here.
log = logging.getLogger("spritecast.files")


class FileError(ValueError):
    """A file that cannot be read for certain. The message names the place and the cause."""


@contextmanager
def blamed_on(name: str, kind: str) -> Iterator[None]:
    """Libraries let through whatever a damaged file causes. It becomes one line with its name."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        cause = " ".join(str(error).split())
        if isinstance(error, EOFError | zlib.error | lzma.LZMAError):
            cause = f"cannot be read to its end: {cause}"
        elif not isinstance(error, FileError):
            plain = cause and isinstance(error, OSError | ValueError | RuntimeError)
            cause = f"not readable as {kind}: {cause if plain else repr(error)}"
        raise FileError(cause if cause.startswith(f"{name}: ") else f"{name}: {cause}") from None
