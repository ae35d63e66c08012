"""What a reader is given, and the forms in which it gives frames back.

A reader yields a `Load` for each frame, as cheaply as it can: that is the file's index. A `Load`
may be called later, in any order and from another thread, and keeps nothing large alive.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Collection, Generator, Iterator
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


def revisited(scan: Iterator[tuple[Load, Load]]) -> Generator[Load, None, None]:
    """For a file that must be read to be indexed.

    `scan` gives two ways to each frame: from what it has just read, and from the file again. Only
    the newest frame keeps the first.
    """

    def load(fresh: list[Load], again: Load) -> Table:
        return next(iter(fresh), again)()

    for ways in scan:
        fresh = [ways[0]]
        yield partial(load, fresh, ways[1])
        fresh.clear()
        del ways


def in_order(file: File, tables: Callable[[], Iterator[Table]]) -> Loads:
    """For a library that reads only from start to end. Going back starts it again."""
    cursor: Callable[[], list[Any]] = file.hold(lambda: [0, tables()])

    def again(k: int) -> Table:
        state = cursor()
        if state[0] > k:
            state[:] = 0, tables()
        while True:
            state[0], table = state[0] + 1, next(state[1])
            if state[0] > k:
                return ready(table)()

    return revisited((ready(table), partial(again, k)) for k, table in enumerate(tables()))


def ready(table: Table) -> Load:
    return lambda: table
