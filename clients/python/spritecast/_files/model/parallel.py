"""A parallel loop over rows, in blocks that fit the CPU's cache."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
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


def for_blocks(count: int, work: Callable[[slice], object]) -> None:
    """Each thread takes a run of neighbours, so that two seldom touch one fresh page."""
    parts = blocks(count)
    share = -(-len(parts) // _THREADS) or 1
    runs = [parts[start : start + share] for start in range(0, len(parts), share)]
    on_every_core(lambda run: list(map(work, run)), runs, rows=count if share > 1 else 0)
