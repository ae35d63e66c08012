"""Gives a place to the faults of libraries that name none, from how far they have read."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager

from ..model.errors import FileError, cause_of


class LibraryText(io.StringIO):
    """What a library is given in place of a file."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(text)
        self.name = path  # Some readers look for other files beside this one.
        self._text, self._reached = text, 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        self._reached = self.tell()  # A library may rewind or close it as it fails.
        return line

    def fault(self) -> str:
        if 0 < self._reached < len(self._text):
            line = self._text.count("\n", 0, self._reached)
            return f"it is damaged at line {line}, or just before"
        # A library that takes all the lines at once is at the end, wherever the fault is.
        last = self._text.count("\n")
        return f"it is cut short at line {last}, or damaged"


@contextmanager
def placing_faults(kind: str, source: LibraryText | str) -> Iterator[None]:
    """`source` is a path, where the library opens the file itself."""
    try:
        yield
    except (FileError, ImportError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        if isinstance(source, str):
            fault = f"it is cut short at byte {os.path.getsize(source)}, or damaged"
        else:
            fault = source.fault()
        raise FileError(f"not readable as {kind}: {fault} ({cause_of(error)})") from None
