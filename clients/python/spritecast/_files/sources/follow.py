"""The frames of files that a job is still writing, or writes again."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ..model.errors import FileError, FileRewritten, log
from ..model.reader_interface import File, HandleCache, Load, Loads
from ..model.table import Hints, Table
from . import format_detection

_POLL_SECONDS = 0.1

_Stamp = tuple[int, int, int] | None  # None for a file that is not there


def follow(listed: Callable[[], list[str]], name: str, hints: Hints) -> Loads:
    """Never ends. A file is finished once another has appeared, or has changed."""
    handle_cache, shown = HandleCache(), set[str]()
    played: dict[str, _Followed] = {}

    def waiting(besides: str | None = None) -> list[str]:
        stamps = ((path, _stamp(path)) for path in listed() if path != besides)
        return [p for p, now in stamps if now and (p not in played or now != played[p].stamp)]

    def wait(path: str) -> bool:
        time.sleep(_POLL_SECONDS)
        return not waiting(path)

    while True:
        if not (paths := waiting()):
            log.info("waiting for %s to be written", name)
            time.sleep(_POLL_SECONDS)
            continue
        path = paths[0]
        file = File(path, hints, shown, partial(wait, path), handle_cache)
        for load in played.setdefault(path, _Followed(file)).loads():
            shown.add(path)  # Until then, a snapshot's next part must try for it too.
            yield load


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _digest(table: Table) -> int:
    cell = table.cell and (table.cell.origin.tolist(), table.cell.edges.tolist())
    digest = zlib.crc32(ascii((table.names, table.kinds, table.step, table.time, cell)).encode())
    for column in table.columns:
        cells = column.astype(str) if column.dtype.kind in "OT" else column
        digest = zlib.crc32(np.ascontiguousarray(cells).view(np.uint8).data, digest)
    return digest


class _Followed:
    """One file. A text trajectory waits at its end; others are opened again when they change."""

    def __init__(self, file: File) -> None:
        self._file = file
        self.stamp: _Stamp = None  # as it was when last opened
        self._digests: list[int] = []  # of the frames that have been given from this version
        self._given = 0
        # The file may have changed again by the time that a frame is wanted, so the newest is kept.
        self._newest: list[Table] = []

    def loads(self) -> Loads:
        assert self._file.wait
        growing = True
        while True:
            if self.stamp != (stamp := _stamp(self._file.path)) or not growing:
                self.stamp = stamp
                try:
                    yield from self._unseen(growing=growing)
                except (FileRewritten, FileNotFoundError):
                    self.stamp = None
                except FileError as error:
                    verdict = "waiting for more" if growing else "it is left there"
                    log.warning("%s; %s", error, verdict)
            if not growing:
                self._newest.clear()
                return
            growing = self._file.wait()

    def _unseen(self, *, growing: bool) -> Loads:
        if not (yield from self._after(self._digests[:], growing=growing)):
            yield from self._after([], growing=growing)

    def _after(self, known: list[int], *, growing: bool) -> Generator[Load, None, bool]:
        """The frames after those with these digests. False, with none, if the file lacks those.

        The last of them may have grown since. They are checked in the same reading that goes on,
        or the file could change between the two.
        """
        found = not known
        own_wait = self._file.wait
        assert own_wait
        file = replace(self._file, wait=(lambda: found and own_wait()) if growing else None)
        first = max(len(known) - 2, 0)
        try:
            for k, load in enumerate(islice(format_detection.index(file), first, None), first):
                table = load()  # A half-written frame raises here, and is not offered.
                digest = _digest(table)
                if known[k : k + 1] == [digest]:
                    found = True
                    continue
                if not found:
                    break
                known.clear()
                self._newest[:] = [table]
                self._digests[k:] = [digest]
                self._given += 1
                yield partial(self._load, self._given, load)
        except FileError:
            if found:
                raise
        return found

    def _load(self, number: int, again: Load) -> Table:
        """A frame that the file no longer holds gives way to the newest."""
        kept = self._newest[:]
        if kept and number == self._given:
            return kept[0]
        try:
            return again()
        except (FileError, FileNotFoundError):
            if not kept:
                raise
            return kept[0]
