"""The files that are shown beside a trajectory, and not in turn with it: walls and local dumps."""

from __future__ import annotations

import math
import os
import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from ..model.errors import FileError, FileRewritten, as_file_error, log
from ..model.reader_interface import File, Load, Loads
from ..model.table import Hints, Table
from ..readers import lammps_dump, lammps_local, text_formats
from ..text.line_reader import Lines, Stream, as_written
from . import file_names, format_detection

_MESHES = (".stl", ".obj", ".ply", ".vtk", ".vtp", ".vtu", ".vts", ".vtm", ".pvtp", ".pvtu")
_MOST_FAMILIES = 64
_MOST_PIECES = 8  # More walls whose names differ only in 1, 2, 3 and so on are one that moves.
_PATIENCE, _POLL = 5, 0.1  # seconds that a job's other files may be late, and between looks


@dataclass(frozen=True)
class Companions:
    """Each list of paths is a family: its names differ only in numbers."""

    walls: list[list[str]]
    local_dumps: list[list[str]]
    played: list[str]  # the other files

    @property
    def names(self) -> frozenset[tuple[str, ...]]:
        return frozenset(file_names.family(paths[0]) for paths in self.walls + self.local_dumps)


def find(words: Sequence[str]) -> Companions:
    """Where all the files are surfaces, those of the largest family are played."""
    named = [path for word in words for path in file_names.named_by(word)]
    families = file_names.families(named)
    if not 1 < len(families) <= _MOST_FAMILIES:
        return Companions([], [], named)
    local_dumps = [paths for paths in families if _is_local_dump(paths[0])]
    others = [paths for paths in families if paths not in local_dumps]
    walls = [paths for paths in others if len(others) > 1 and _is_surface(paths[0])]
    walls = walls[1:] if walls == others else walls
    played = [path for paths in others if paths not in walls for path in paths]
    return Companions(walls, local_dumps if others else [], played)


def wait_for(words: Sequence[str]) -> None:
    """Until a job has begun its files, as their kinds cannot be told before."""
    give_up = math.inf
    while time.monotonic() < give_up:
        begun = [next(filter(_size, file_names.named_by(word)), None) for word in words]
        if all(begun):
            return
        if give_up < math.inf or not any(path and not _is_surface(path) for path in begun):
            log.info("waiting for %s to be written", words[begun.index(None)])
        else:
            give_up = time.monotonic() + _PATIENCE
        time.sleep(_POLL)


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


def _in_mid_line(path: str) -> bool:
    """Whether its writer has just stopped inside a line, in which case this sleeps a moment."""
    with open(path, "rb") as file:
        file.seek(max(_size(path) - 1, 0))
        if file.read(1) == b"\n" or time.time() > os.path.getmtime(path) + _PATIENCE:
            return False
    time.sleep(_POLL)
    return True


def _is_local_dump(path: str) -> bool:
    with suppress(OSError, EOFError):  # It is reported if it is played.
        return os.path.isfile(path) and bool(
            lammps_local.SIGNATURE.search(as_written(Stream(path).start[:1024]))
        )
    return False


def _is_surface(path: str) -> bool:
    suffix = File(path, Hints()).suffix
    with suppress(FileError, OSError):
        return suffix in _MESHES[:2] or (suffix in _MESHES and _first_frame(path).is_surface)
    return False


def _first_frame(path: str) -> Table:
    return next(format_detection.index(File(path, Hints())))()


def _number(path: str) -> int:
    return int(["-1", *file_names.DIGITS.findall(file_names.split(os.path.basename(path))[0])][-1])


def _walls(paths: list[str], played: list[str]) -> Callable[[int, Table], list[Table]]:
    """What gives a family's tables for a frame. One that stands still is always the same object."""
    numbers, theirs = sorted(map(_number, paths)), sorted(map(_number, played))
    counts = numbers[0] <= 1 and numbers[-1] - numbers[0] < len(numbers)
    if len(paths) == 1 or (counts and len(paths) <= _MOST_PIECES and numbers != theirs):
        still = [_first_frame(path) for path in paths]
        return lambda k, table: still
    ordered, read = sorted(paths, key=_number), lru_cache(1)(_first_frame)

    def moving(k: int, table: Table) -> list[Table]:
        if len(played) > 1 and not (counts and theirs[-1] > numbers[-1]):
            when = _number(table.source)
        else:
            when = numbers[0] + k if counts or table.step is None else table.step
        wall = read(ordered[max(bisect_right(numbers, when) - 1, 0)])
        wall.source = file_names.pattern(paths)
        return [wall]

    return moving


class _LocalDumps:
    """Their frames by timestep, found as far as they are asked for."""

    def __init__(self, words: Sequence[str], first: str, hints: Hints) -> None:
        self._words, self._family, self._hints = words, file_names.family(first), hints
        self._found: dict[int | None, Load] = {}
        self._passed: dict[str, int] = {}
        self._rest, self._lock = self._index(), threading.Lock()

    def _paths(self) -> list[str]:
        named = (path for word in self._words for path in file_names.named_by(word))
        return [path for path in named if file_names.family(path) == self._family]

    def _index(self) -> Iterator[tuple[Table, Load]]:
        """The frames that have not been passed."""
        for path in file_names.in_numeric_order(self._paths()):
            file, scan = File(path, self._hints), partial(lammps_dump.scan, local=True)
            with as_file_error(file.name, "a local dump"):
                grows = self._hints.follow and not Stream(path).compressed
                lines = Lines(Stream(path, partial(_in_mid_line, path) if grows else None))
                for k, load in enumerate(text_formats.scanned(file, lines, scan)):
                    if k >= self._passed.get(path, 0):
                        named = partial(self._named, file.name, load)
                        table = named()  # A frame that is half written is not passed.
                        self._passed[path] = k + 1
                        yield table, named

    @staticmethod
    def _named(name: str, load: Load) -> Table:
        with as_file_error(name, "a local dump"):
            return replace(load(), source=name)

    def at(self, step: int | None) -> Table | None:
        with self._lock:
            if step in self._found:
                return self._found[step]()
            return self._await(step) if self._hints.follow else self._search(step)

    def _search(self, step: int | None) -> Table | None:
        for table, load in self._rest:
            self._found[table.step] = load
            if table.step == step:
                return table
            if (table.step or 0) > (step or 0):
                break
        return None

    def _await(self, step: int | None) -> Table | None:
        """A job writes a step's atoms and its entries one after the other."""
        size, give_up = -1, 0.0
        while True:
            if size != (size := sum(map(_size, self._paths()))):
                self._rest, give_up = self._index(), time.monotonic() + _PATIENCE
                try:
                    if (table := self._search(step)) is not None:
                        return table
                except (FileError, FileRewritten) as error:
                    fault: Exception | None = error
                else:
                    fault = None
            if time.monotonic() > give_up or not (fault or self._is_due(step or 0)):
                if fault:
                    raise fault
                return None
            time.sleep(_POLL)

    def _is_due(self, step: int) -> bool:
        """Whether the steps so far lead to this one, as the job may dump entries less often."""
        steps = [found or 0 for found in list(self._found)[-2:]]
        if len(steps) < 2:
            return step > max(steps, default=-1)
        return step > steps[1] and (step - steps[1]) % max(steps[1] - steps[0], 1) == 0


def beside(
    index: Callable[[], Loads], found: Companions, words: Sequence[str], hints: Hints
) -> Loads:
    """The same frames, each with its walls and its links."""
    walls = [_walls(paths, found.played) for paths in found.walls]
    dumps = [_LocalDumps(words, paths[0], hints) for paths in found.local_dumps[:1]]
    for paths in found.local_dumps[1:]:
        log.warning("%s is left out: one local dump is shown", file_names.pattern(paths))

    def joined(k: int, load: Load) -> Table:
        table = load()
        table.walls = [wall for of_family in walls for wall in of_family(k, table)]
        for dump in dumps:
            if (entries := dump.at(table.step)) is not None:
                lammps_local.add_links(table, entries, hints)
            else:
                log.warning("a frame whose timestep the local dump lacks has no links")
        return table

    return (partial(joined, k, load) for k, load in enumerate(index()))
