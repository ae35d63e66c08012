"""What a reader is given, and the forms in which it gives frames back.

A reader yields a `Load` for each frame, as cheaply as it can: that is the file's index. A `Load`
may be called later, in any order and from another thread, and keeps nothing large alive.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from .table import Hints, Table

STANDARD_INPUT = "-"

Load = Callable[[], Table]
Loads = Iterator[Load]
T = TypeVar("T")


class HandleCache(threading.local):
    """The one thing that a thread keeps open, however many files a series has."""

    opener: Callable[[], Any] | None = None
    opened: Any = None


@dataclass(frozen=True)
class File:
    path: str
    hints: Hints
    series: Collection[str] = ()  # the files that are played with it
    # For a file that is being written: waits a little, and says whether more may still come.
    wait: Callable[[], bool] | None = None
    handle_cache: HandleCache = field(default_factory=HandleCache)

    @property
    def name(self) -> str:
        return "stdin" if self.path == STANDARD_INPUT else os.path.basename(self.path) or self.path

    @property
    def suffix(self) -> str:
        return os.path.splitext(re.sub(r"\.(gz|bz2|xz)$", "", self.path.lower()))[1]

    @property
    def on_disk(self) -> bool:
        """False for a pipe, which can be read only once."""
        return self.path != STANDARD_INPUT and os.path.isfile(self.path)

    def hold(self, opener: Callable[[], T]) -> Callable[[], T]:
        """Gives what `opener` does, and opens it again only if another has been used since."""

        def held() -> T:
            if self.handle_cache.opener is not opener:
                self.handle_cache.opener = self.handle_cache.opened = None
                self.handle_cache.opened, self.handle_cache.opener = opener(), opener
            opened: T = self.handle_cache.opened
            return opened

        return held


def counted(count: int, load: Callable[[int], Table]) -> Loads:
    """For a file that knows how many frames it has."""

    def numbered(k: int) -> Table:
        table = load(k)
        table.progress = (k + 1) / count
        return table

    return (partial(numbered, k) for k in range(count))


def single_frame(read: Callable[[File], Table]) -> Callable[[File], Loads]:
    """Makes a reader for a format whose file is one frame."""
    return lambda file: counted(1, lambda _: read(file))


def ready(table: Table) -> Load:
    return lambda: table
