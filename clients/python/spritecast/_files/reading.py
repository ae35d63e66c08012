"""`spritecast.read`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, overload

import numpy as np

from .model import object_data, position_columns
from .model.errors import FileError, as_file_error
from .model.number_notation import MARKS
from .model.parallel import on_every_core
from .model.reader_interface import Load
from .model.table import Array, Floats, Hints, Table
from .sources.file_series import Source, open_source

Path = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame of a file. `scene.create(id, frame.position, data=frame.data)` draws it."""

    position: Floats  # (n, 3)
    data: dict[str, Array]  # every other column; a vector's are `name[0]`, `name[1]` and so on
    cell: dict[str, Floats] | None  # `origin` and `vectors`, as `Scene.view` takes them
    bonds: Array | None  # (m, 2), pairs of rows
    step: int | None
    time: float | None
    units: str | None  # of positions, where the file states them
    faces: Array | None = None  # (m, 3), triangles of rows
    values: dict[str, float] = field(default_factory=dict)  # of the whole frame, such as its energy
    bond_data: dict[str, Array] = field(default_factory=dict)  # with a row for each bond


class Frames(Sequence[Frame]):
    """A file's frames. Each is read when it is asked for, and `len` looks through the file."""

    def __init__(self, source: Source) -> None:
        self._source, self._index = source, source.index()
        self._loads: list[Load] = []
        self._fault: Exception | None = None
        self._columns: tuple[list[str], list[int]] = [], []
        if not source.once_only and not source.hints.follow and not self._index_up_to(0):
            raise FileError(f"{source.name}: there are no frames in it")

    def __repr__(self) -> str:
        return f"<Frames of {self._source.name}>"

    def __iter__(self) -> Iterator[Frame]:
        if self._source.once_only:
            yield from map(self._frame, self._index)
            return
        k = 0
        while self._index_up_to(k):
            yield self._frame(self._loads[k])
            k += 1

    def __len__(self) -> int:
        if self._source.once_only or self._source.hints.follow:
            raise TypeError(f"{self._source.name} has no end yet, so its frames are not counted")
        while self._index_up_to(len(self._loads)):
            pass
        return len(self._loads)

    @overload
    def __getitem__(self, k: int) -> Frame: ...
    @overload
    def __getitem__(self, k: slice) -> list[Frame]: ...
    def __getitem__(self, k: int | slice) -> Frame | list[Frame]:
        if isinstance(k, slice):
            return [self[j] for j in range(len(self))[k]]
        if self._source.once_only:
            raise TypeError(f"{self._source.name} is read as it comes; loop over its frames")
        at = k + len(self) if k < 0 else k
        if at < 0 or not self._index_up_to(at):
            raise IndexError(f"{self._source.name} has {len(self)} frames, and so no frame {k}")
        return self._frame(self._loads[at])

    def _index_up_to(self, k: int) -> bool:
        while len(self._loads) <= k:
            if self._fault:
                raise self._fault
            try:
                self._loads.append(next(self._index))
            except StopIteration:
                return False
            except Exception as error:
                self._fault = error
        return True

    def _frame(self, load: Load) -> Frame:
        table = load()
        position: Floats = np.zeros((0, 3))
        columns = {}

        def own(table: Table, index: int) -> Array:
            numbers = object_data.numbers(table, index)
            return table.labels(index) if numbers is None else numbers.copy()

        with as_file_error(table.source, "points"):
            if len(table):
                if self._columns[0] != table.names:
                    self._columns = (
                        table.names,
                        position_columns.find(table, self._source.hints.columns),
                    )
                position = position_columns.read(table, self._columns[1])
                if table.vectors:  # It may be the file's own array.
                    position = np.array(position)
                titles = object_data.titles(table)
                others = [k for k in range(len(titles)) if k not in self._columns[1]]
                arrays = on_every_core(partial(own, table), others, rows=len(table))
                columns = {titles[k]: array for k, array in zip(others, arrays, strict=True)}
        cell = table.cell and {"origin": table.cell.origin, "vectors": table.cell.edges}
        cell = cell if cell and cell["vectors"].any() else None
        faces = table.faces.triangles if table.faces else None
        stated = table.step, table.time, table.units
        links = Table([], []) if table.bond_data is None else table.bond_data
        of_bonds = {title: own(links, k) for k, title in enumerate(object_data.titles(links))}
        return Frame(
            position, columns, cell, table.bonds, *stated, faces, dict(table.values), of_bonds
        )


def read(
    path: Path | Sequence[Path],
    *,
    columns: Sequence[str | int] = (),
    frames_by: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    topology: Path | None = None,
    follow: bool = False,
) -> Frames:
    """The frames of anything that `spritecast show` reads. The keywords are its options.

    A file that cannot be read for certain raises a `ValueError` that names the place and the cause.
    """
    if decimal not in (None, *MARKS):
        raise ValueError(f"decimal: want 'point' or 'comma', but got {decimal!r}")
    words = columns.split(",") if isinstance(columns, str) else [str(word) for word in columns]
    atoms = os.fspath(topology) if topology else None
    hints = Hints(words, MARKS.get(decimal or ""), frames_by, atoms, follow)
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if not paths:
        raise ValueError("path: the list is empty")
    return Frames(open_source([os.fspath(one) for one in paths], hints))
