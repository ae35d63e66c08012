"""A parallel loop over rows, in blocks that fit the CPU's cache."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

_ROWS = 1 << 16
_THREADS = min(os.cpu_count() or 1, 8)


def blocks(count: int) -> list[slice]:
    return [slice(start, start + _ROWS) for start in range(0, count, _ROWS)]


def on_every_core(work: Callable[[T], U], items: Iterable[T], *, rows: int | None) -> list[U]:
    """Work starts on the first items while later ones are being made. Few rows get no threads."""
    if rows is not None and rows < _ROWS:
        return list(map(work, items))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def for_each(parts: Sequence[T], work: Callable[[T], object]) -> None:
    """Each thread takes a run of neighbours, so that two seldom touch one fresh page."""
    share = -(-len(parts) // _THREADS)

    def run(start: int) -> None:
        for part in parts[start : start + share]:
            work(part)

    if share <= 1:
        for part in parts:
            work(part)
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(run, range(0, len(parts), share)))
