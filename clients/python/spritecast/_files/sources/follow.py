"""The frames of files that a job is still writing, or writes again."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ..model.errors import FileError, FileRewritten, log
from ..model.reader_interface import File, HandleCache, Load, Loads
from ..model.table import Hints, Table
from .file_parts import Listing, Parts

_POLL_SECONDS = 0.1

_Stamp = tuple[tuple[int, int, int], ...] | None  # None where a file is not there


def follow(words: Sequence[str], hints: Hints) -> Loads:
    """Never ends. A file is finished once another has appeared, or has changed."""
    listing, handle_cache, shown = Listing(words, hints), HandleCache(), set[str]()
    played: dict[Parts, _Followed] = {}

    def waiting(besides: Parts | None = None) -> list[Parts]:
        times = listing.parts()
        if len(times) > 1 and len(times[-1].paths) < len(times[-2].paths):
            times.pop()  # Its other parts are to come.
        stamps = ((parts, _stamp(parts)) for parts in times if parts != besides)
        return [p for p, now in stamps if now and (p not in played or now != played[p].stamp)]

    def wait(parts: Parts) -> bool:
        time.sleep(_POLL_SECONDS)
        return not waiting(parts)

    queue = waiting()
    old = set(queue[:-1])  # Those that were finished before anyone followed them.
    while True:
        for parts in queue:
            file = File(parts.paths[0], hints, shown, partial(wait, parts), handle_cache)
            followed = played.setdefault(parts, _Followed(file, parts, listing))
            shown.difference_update(parts.paths)
            loads = followed.old() if parts in old else followed.loads(growing=parts is queue[-1])
            for load in loads:
                shown.update(parts.paths)  # Until then, a snapshot's next part must try for it too.
                yield load
        old.clear()
        if not (queue := waiting()):
            log.info("waiting for %s to be written", words[0])
            time.sleep(_POLL_SECONDS)


def _stamp(parts: Parts) -> _Stamp:
    """It changes when any of the files does, or any in a folder that is one table."""
    inner = (os.path.join(top, n) for p in parts.paths for top, _, ns in os.walk(p) for n in ns)
    try:
        states = [os.stat(path) for path in (*parts.paths, *inner)]
    except FileNotFoundError:
        return None
    return tuple((status.st_ino, status.st_size, status.st_mtime_ns) for status in states)


def _digest(table: Table) -> int:
    cell = table.cell and (table.cell.origin.tolist(), table.cell.edges.tolist())
    digest = zlib.crc32(ascii((table.names, table.kinds, table.step, table.time, cell)).encode())
    for column in table.columns:
        cells = column.astype(str) if column.dtype.kind in "OT" else column
        digest = zlib.crc32(np.ascontiguousarray(cells).view(np.uint8).data, digest)
    return digest


class _Followed:
    """One file, or the parts of one time. A text trajectory waits at its end.

    Others are opened again when they change.
    """

    def __init__(self, file: File, parts: Parts, listing: Listing) -> None:
        self._file, self._parts, self._listing = file, parts, listing
        self.stamp: _Stamp = None  # as it was when last opened
        self._digests: list[int] = []  # of the frames that have been given from this version
        self._given = 0
        # The file may have changed again by the time that a frame is wanted, so the newest is kept.
        self._newest: list[Table] = []

    def old(self) -> Loads:
        """Its frames are read only when they are wanted, as if it were not followed."""

        def noted(k: int, load: Load) -> Table:
            table = load()
            if not self._given:
                digests[k] = _digest(table)
            return table

        self.stamp, digests = _stamp(self._parts), self._digests
        try:
            for k, load in enumerate(
                self._listing.index(replace(self._file, wait=None), self._parts)
            ):
                digests.append(-1)
                yield partial(noted, k, load)
        except FileNotFoundError:
            self.stamp = None
        except FileError as error:
            log.warning("%s; it is left there", error)

    def loads(self, *, growing: bool) -> Loads:
        assert self._file.wait
        while True:
            if self.stamp != (stamp := _stamp(self._parts)) or not growing:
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
        alone = len(self._parts.paths) == 1  # One part must not wait while the others grow.
        wait = (lambda: found and alone and own_wait()) if growing else None
        loads = self._listing.index(replace(self._file, wait=wait), self._parts)
        first = max(len(known) - 2, 0)
        try:
            for k, load in enumerate(islice(loads, first, None), first):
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
