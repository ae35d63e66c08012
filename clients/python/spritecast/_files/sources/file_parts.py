"""Tells which files of a series are parts of one time, from their names and a few first frames.

A family is the files whose names differ only in numbers. One of those numbers may count ranks, as
in `dump.100.0` and `dump.100.1`; and families may be phases, as `oil_1.vtk` and `water_1.vtk` are.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..model import parts, position_columns
from ..model.errors import FileError, log
from ..model.reader_interface import File, Load, Loads
from ..model.table import Floats, Hints, Table
from . import file_names, format_detection, group_by

_MOST_FAMILIES = 16  # More are unrelated files, each of which would have to be read to tell.
_MOST_OPEN = 64
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # `PartFluid` is two
_MATERIAL = re.compile(
    "(fluid|liquid|gas|solid|water|oil|air|sand|snow|foam|spray|bubble|grain|sediment|dust"
    "|bound|boundary|wall|rigid|floating|moving|fixed"
    "|electron|positron|proton|photon|ion|neutral|star|dm|dark|matter)s?"
)

_Words = tuple[str, ...]  # around the numbers in a path, and then its extension
_Numbers = tuple[str, ...]
_Time = tuple[int, ...]  # those of the numbers that say when


@dataclass(frozen=True)
class Parts:
    """The files of one time, or of one run of times. Most often there is one."""

    paths: tuple[str, ...]
    labels: tuple[str, ...] = ()
    column: str = "part"  # that holds the labels


@dataclass(frozen=True)
class _Family:
    words: _Words
    files: dict[_Numbers, str]

    @property
    def first(self) -> str:
        return next(iter(self.files.values()))

    @property
    def varying(self) -> list[int]:
        return [k for k, own in enumerate(zip(*self.files, strict=True)) if len(set(own)) > 1]


class Listing:
    """What words name. It keeps what it has learnt from the files, to be asked again."""

    def __init__(self, words: Sequence[str], hints: Hints) -> None:
        self._words, self._hints = words, replace(hints, frames_by=None)
        self._split = hints.frames_by
        self._verdicts: dict[object, tuple[bool | None, int]] = {}
        self._read: dict[str, Table] = {}  # first frames, which need not be read again
        self._said: set[str] = set()

    def parts(self) -> list[Parts]:
        named = [path for word in self._words for path in self._played(word)]
        paths = file_names.in_numeric_order(file_names.without_pieces(named))
        families = _families(paths)
        phases = self._phases(families) if len(families) <= _MOST_FAMILIES else []
        labels = dict(zip((one.words for one in phases), _labels(phases), strict=True))
        # By family, which for phases is (), and time: each path's label.
        times: dict[tuple[_Words, _Time], dict[str, str]] = defaultdict(dict)
        for family in phases + [one for one in families if one.words not in labels]:
            ranks, label = self._ranks(family), labels.get(family.words)
            for time, own in _by_time(family, ranks).items():
                for numbers, path in own.items():
                    rank = ".".join(numbers[k] for k in ranks)
                    times[() if label else family.words, time][path] = label or rank
        place = {path: k for k, path in enumerate(paths)}
        order = {key: min(map(place.__getitem__, own)) for key, own in times.items()}
        phased = sorted(key for key in times if not key[0])  # A phase may have times of its own.
        order.update(zip(phased, sorted(map(order.__getitem__, phased)), strict=True))
        found = [
            Parts(tuple(times[key]), tuple(times[key].values()), "part" if key[0] else "group")
            for key in sorted(times, key=order.__getitem__)
        ]
        if several := next((one for one in found if len(one.paths) > 1), None):
            self._note("%s are parts of one time, and are shown together", _listed(several.paths))
        soon = found[0].paths if found and not (self._hints.follow or self._split) else ()
        self._read = {path: self._read[path] for path in soon if path in self._read}
        return found

    def index(self, file: File, found: Parts) -> Loads:
        """The frames of these files. `file` is the first, and says how they are all read."""
        if len(found.paths) == 1:
            return self._of_file(file)
        each = []
        for label, path in zip(found.labels, found.paths, strict=True):
            loads = self._of_file(replace(file, path=path, hints=self._hints))
            each.append((label, loads if len(found.paths) <= _MOST_OPEN else _closed(loads)))
        loads, by = parts.in_step(each, found.column), self._split
        return (one for whole in loads for one in group_by.split(file, whole, by)) if by else loads

    def _of_file(self, file: File) -> Loads:
        kept = [self._read.pop(file.path)] if file.path in self._read else []

        def first(load: Load) -> Table:
            return kept.pop() if kept else load()

        for k, load in enumerate(format_detection.index(file)):
            yield load if k else partial(first, load)

    def _note(self, message: str, subject: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning(message, subject)

    def _played(self, word: str) -> list[str]:
        """Of a folder, the largest family and its phases. Logs and inputs lie beside them."""
        apart = self._hints.companions
        paths = [path for path in file_names.named_by(word) if file_names.family(path) not in apart]
        if not file_names.is_series_folder(word):
            return paths
        families = _families(paths)
        played = self._phases(families[:_MOST_FAMILIES]) or families[:1]
        if len(played) < len(families):
            names = ", ".join(file_names.pattern(list(one.files.values())) for one in played)
            self._note("the files %s are played, and the folder's others are not", names)
        return [path for family in played for path in family.files.values()]

    def _first_frame(self, path: str) -> Table | None:
        if path not in self._read:
            with suppress(FileError, OSError):  # It is reported if it is played.
                for load in format_detection.index(File(path, self._hints)):
                    self._read[path] = load()
                    break
        return self._read.get(path)

    def _verdict(self, question: object, files: int, judge: Callable[[], bool | None]) -> bool:
        """A judge that cannot tell gives None, and is asked again when there are more files."""
        verdict, asked_at = self._verdicts.get(question, (None, 0))
        if verdict is None and files != asked_at:
            self._verdicts[question] = (verdict := judge()), files
        return bool(verdict)

    def _ranks(self, family: _Family) -> list[int]:
        """Which of its numbers count parts."""
        varying, count = family.varying, len(family.files)
        judge = partial(self._counts_parts, family, alone=len(varying) == 1)
        asked = family.words, len(varying)
        found = [k for k in varying if self._verdict((asked, k), count, partial(judge, k))]
        # Ids that are new in every file, whichever number changes, only count the rows.
        if len(found) == len(varying) > 1 and not self._verdict(
            asked, count, lambda: _has_clock(self._first_frame(family.first))
        ):
            return [k for k in found if parts.PART_WORD.search(family.words[k])]
        return found

    def _counts_parts(self, family: _Family, k: int, *, alone: bool) -> bool | None:
        own = {int(numbers[k]) for numbers in family.files}
        called = bool(parts.PART_WORD.search(family.words[k]))
        if not called and (min(own) > 1 or max(own) - min(own) >= len(own)):
            return None
        runs = defaultdict(list)
        for numbers, path in family.files.items():
            runs[numbers[:k], numbers[k + 1 :]].append(path)
        paths = next((run for run in runs.values() if len(run) > 1), [])
        # A rank may have no particles.
        tables = (t for t in map(self._first_frame, paths[:8]) if t is not None)
        if (a := next(tables, None)) is None:
            return None
        if a.whole or (alone and not called and not _has_clock(a)):
            return False
        for b in tables:
            if parts.differ_in_time(a, b):
                return False
            if len(a) and len(b):
                return self._fit(a, b) and (
                    called
                    or _ids_apart(a, b)
                    or (_at_one_time(a, b, alone=alone) and self._lie_apart(a, b))
                )
            a = a if len(a) else b
        return True if len(paths) > 1 and all(path in self._read for path in paths[:8]) else None

    def _phases(self, families: list[_Family]) -> list[_Family]:
        """The largest family, with those that hold other particles at its times; or none."""
        found = families[:1]
        for other in families[1:]:
            main, count = families[0], len(families[0].files) + len(other.files)
            if self._verdict(
                (main.words, other.words), count, partial(self._is_phase, main, other)
            ):
                found.append(other)
        return sorted(found, key=lambda family: family.words) if len(found) > 1 else []

    def _is_phase(self, main: _Family, other: _Family) -> bool | None:
        if main.words[-1] != other.words[-1]:
            return False
        ours, theirs = (_by_time(one, self._ranks(one)) for one in (main, other))
        shared = [time for time in ours if time in theirs]
        if 2 * len(shared) < len(ours):
            return None
        for time in (shared[0], shared[-1]):  # A phase may start with no particles.
            a = self._first_frame(next(iter(ours[time].values())))
            if a is None or (not time and not _has_clock(a)):
                return None
            b = self._first_frame(next(iter(theirs[time].values())))
            if b is not None and len(a) and len(b):
                # Two runs' names differ in a word too, and their numbers and times agree.
                named = not a.atomic and _name_materials(main, other)
                return (named or _ids_apart(a, b)) and self._fit(a, b)
        return None

    def _fit(self, a: Table, b: Table) -> bool:
        """Whether nothing in two frames speaks against their being parts of one."""
        try:
            found = [position_columns.find(table, self._hints.columns) for table in (a, b)]
            places = a.matrix(found[0]), b.matrix(found[1])
        except FileError:
            return False
        cells = [t.cell and (t.cell.origin.tolist(), t.cell.edges.tolist()) for t in (a, b)]
        same_atoms = a.atomic and len(a) == len(b) and not _ids_apart(a, b)
        return (
            [a.names[k] for k in found[0]] == [b.names[k] for k in found[1]]
            and not (parts.differ_in_time(a, b) or a.whole or same_atoms)
            and cells[0] == cells[1]
            and not np.array_equal(*places)
        )

    def _lie_apart(self, a: Table, b: Table) -> bool:
        """As ranks' domains do. Of two runs, each has its middle within the other's bounds."""
        places = [t.matrix(position_columns.find(t, self._hints.columns)) for t in (a, b)]
        ours, theirs = (place[np.isfinite(place).all(axis=1)] for place in places)
        return not (_surrounds(ours, theirs) and _surrounds(theirs, ours))


def _surrounds(points: Floats, others: Floats) -> bool:
    if not len(points) or not len(others):
        return True
    middle = np.median(others, axis=0)
    return bool(np.all((points.min(axis=0) <= middle) & (middle <= points.max(axis=0))))


def _name_materials(one: _Family, other: _Family) -> bool:
    """Whether they lie in one folder, and their names differ only in words such as `oil`."""
    folders, names = zip(*(os.path.split(family.first) for family in (one, other)), strict=True)
    ours, theirs = ({word.lower() for word in _WORD.findall(name)} for name in names)
    return folders[0] == folders[1] and all(
        own and all(map(_MATERIAL.fullmatch, own)) for own in (ours - theirs, theirs - ours)
    )


def _families(paths: list[str]) -> list[_Family]:
    """The largest first."""

    def numbers(path: str) -> _Numbers:
        return tuple(file_names.DIGITS.findall(file_names.split(path)[0]))

    return [
        _Family(file_names.family(own[0]), {numbers(path): path for path in own})
        for own in file_names.families(paths)
    ]


def _by_time(family: _Family, ranks: list[int]) -> dict[_Time, dict[_Numbers, str]]:
    fields = [k for k in family.varying if k not in ranks]
    last = len(family.words) - 3
    ends_in_number = last >= 0 and not family.words[-2] and family.words[last][-1:] in "._-"
    if not fields and not ranks and ends_in_number:
        fields = [last]
    found: dict[_Time, dict[_Numbers, str]] = defaultdict(dict)
    for numbers, path in family.files.items():
        time = tuple(int(numbers[k]) for k in fields)
        # Numbers may differ only in their leading zeros.
        found[time if ranks or time not in found else (*time, len(found))][numbers] = path
    return found


def _labels(families: list[_Family]) -> list[str]:
    """The words in their names that not all have."""
    words = [re.findall(r"[^\W\d_]+", " ".join(family.words)) for family in families]
    shared = {word for own in words for word in own if all(word in other for other in words)}
    return [
        " ".join(word for word in own if word not in shared) or os.path.basename(family.first)
        for own, family in zip(words, families, strict=True)
    ]


def _listed(paths: Sequence[str]) -> str:
    first, *others = map(os.path.basename, paths)
    return f"{first} and {others[0] if len(others) == 1 else f'{len(others)} more'}"


def _has_clock(table: Table | None) -> bool:
    return table is not None and (table.step, table.time) != (None, None)


def _ids_apart(a: Table, b: Table) -> bool:
    with suppress(FileError):
        ours, theirs = parts.ids(a), parts.ids(b)
        return ours is not None and theirs is not None and not np.isin(ours, theirs).any()
    return False


def _at_one_time(a: Table, b: Table, *, alone: bool) -> bool:
    """For frames with no ids. A 0 may be a writer's default, unless another number counts time."""
    with suppress(FileError):
        if parts.ids(a) is not None and parts.ids(b) is not None:
            return False
    stated = _has_clock(a) and (a.step, a.time) == (b.step, b.time)
    return stated and (not alone or (bool(a.step or a.time) and len(a) != len(b)))


def _closed(loads: Loads) -> Loads:
    """The same frames, all found along with the first, so that their file does not stay open."""
    found = []
    try:
        for load in loads:
            found.append(load)
    except FileError:
        yield from found
        raise
    yield from found
