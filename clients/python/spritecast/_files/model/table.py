"""What every reader gives: one table of columns for each frame of a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import FileError
from .number_notation import Notation, NumberFormatError
from .parallel import blocks, for_each

Array = NDArray[Any]
Keys = dict[str, Any]  # keywords of `Scene.create`
Floats = NDArray[np.floating[Any]]

# Two or three unnamed rows that are longer than this are x, y and z, and not points.
MOST_COLUMNS = 16


@dataclass(frozen=True)
class Hints:
    """What the user has said about a file."""

    columns: Sequence[str] = ()
    decimal: str | None = None
    frames_by: str | None = None
    topology: str | None = None
    follow: bool = False


@dataclass(frozen=True)
class Cell:
    """A simulation box: a corner, and its three edges as rows."""

    origin: Floats
    edges: Floats


@dataclass
class Table:
    """One frame. Text is turned into numbers on demand, so a fault in an unused column is none."""

    names: list[str]  # "" where a column has no name
    columns: list[Array]
    lines: NDArray[np.int64] | None = None  # of each row, in a text file
    notation: Notation = field(default_factory=Notation)
    kinds: dict[int, list[str]] = field(default_factory=dict)  # for columns of codes, their texts
    vectors: dict[int, Array] = field(default_factory=dict)  # 2D arrays, by their first column
    cell: Cell | None = None
    bonds: Array | None = None  # pairs of rows
    atomic: bool = False
    assumed: bool = False  # the names x, y and z are the reader's, and not the file's
    units: str | None = None  # of positions
    weight: str | None = None  # the column that says how much matter a row stands for
    support: Floats | None = None  # the radius at which each row's SPH kernel ends
    source: str = ""  # the name of the file that it came from
    step: int | None = None
    time: float | None = None
    label: str | None = None  # what else the file calls this frame
    progress: float | None = None  # the share of the file that has been read

    @classmethod
    def of(cls, arrays: Mapping[str, Array], **facts: Any) -> Table:
        """Makes a column of each array; one of k numbers a row gives `name[0]` to `name[k-1]`."""
        table = cls([], [], **facts)
        for name, array in arrays.items():
            table.add(name, array)
        return table

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def add(self, name: str, column: Array, kinds: Sequence[str] | None = None) -> None:
        """With `kinds`, the column holds indices into that list."""
        if self.columns and column.ndim and len(column) != len(self):
            raise FileError(f"{name} has {len(column)} rows, but {self.names[0]} has {len(self)}")
        if column.ndim == 2:
            self.vectors[len(self.names)] = column
            for k in range(column.shape[1]):
                self.add(component(name, k, column.shape[1]), column[:, k])
        elif column.ndim == 1 and column.dtype.kind not in "cV":
            if kinds is not None:
                self.kinds[len(self.names)] = list(kinds)
            self.names.append(name)
            self.columns.append(column)

    def title(self, index: int) -> str:
        return self.names[index] or f"column {index + 1}"

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def take(self, rows: NDArray[np.intp]) -> Table:
        """Those rows, without the bonds."""
        return replace(
            self,
            names=list(self.names),
            columns=[column[rows] for column in self.columns],
            lines=None if self.lines is None else self.lines[rows],
            kinds=dict(self.kinds),
            vectors={},
            bonds=None,
            support=None if self.support is None else self.support[rows],
        )

    def numbers(self, index: int) -> Floats:
        """Single precision stays so, as a large file's would take long to widen."""
        column = self.columns[index]
        if column.dtype.kind in "biuf" and index not in self.kinds:
            single = column.dtype.kind == "f" and column.itemsize <= 4
            return column.astype(np.float32 if single else np.float64, copy=False)
        try:
            return self.notation.read(self.labels(index).tolist())
        except NumberFormatError as error:
            raise FileError(f"{self.place(error.row)}, {self.title(index)}: {error}") from None

    def matrix(self, indices: Sequence[int]) -> Floats:
        """Those columns side by side. It may be the file's own array, so it is only to be read."""
        whole = self.vectors.get(indices[0])
        if whole is not None and whole.dtype in (np.float32, np.float64):
            own = range(indices[0], indices[0] + whole.shape[1])
            if list(indices) == list(own):
                return whole
        parts = [self.numbers(index) for index in indices]
        matrix = np.empty((len(self), len(parts)), np.result_type(*parts))

        def fill(rows: slice) -> None:
            np.stack([part[rows] for part in parts], axis=1, out=matrix[rows])

        for_each(blocks(len(self)), fill)
        return matrix

    def lengths(self, indices: Sequence[int]) -> Floats:
        """One column as it is, or the length of the vector that several make."""
        if len(indices) == 1:
            return self.numbers(indices[0])
        parts = [self.numbers(index) for index in indices]
        lengths = np.empty(len(self), np.result_type(*parts))

        def fill(rows: slice) -> None:
            # Squares pass the range of single precision long before their roots do.
            np.sqrt(sum(np.square(part[rows], dtype=float) for part in parts), out=lengths[rows])

        for_each(blocks(len(self)), fill)
        return lengths

    def coded(self, index: int) -> tuple[Array, list[str]]:
        """A column as texts: an index for each row, and the list that they point into."""
        column = self.columns[index]
        if index in self.kinds:
            return column, self.kinds[index]
        if column.dtype.kind == "f" and is_whole(column):
            column = column.astype(np.int64)
        if column.dtype.kind in "iu" and len(column) and 0 <= column.min() <= column.max() < 1024:
            present = np.bincount(column.astype(np.intp)) > 0
            ranks = (np.cumsum(present) - 1).astype(np.uint16)
            return ranks[column], [str(value) for value in np.flatnonzero(present)]
        if column.dtype.kind in "biuf":
            values, codes = np.unique(column, return_inverse=True)
            return codes, [str(value) for value in values]
        cells = column.tolist()
        order: dict[str, int] = {}
        code_of = {cell: order.setdefault(_text(cell), len(order)) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells)), list(order)

    def labels(self, index: int) -> NDArray[np.str_]:
        codes, texts = self.coded(index)
        return np.array(texts, dtype=str)[codes]

    def is_numeric(self, index: int) -> bool:
        """Whether a column is meant as numbers, though some of its cells may be faulty."""
        column = self.columns[index]
        if column.dtype.kind in "biuf":
            return index not in self.kinds
        return self.notation.mostly_numbers([_text(cell) for cell in column[:100]])


def _text(cell: object) -> str:
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()


def joined(parts: Sequence[tuple[str, Mapping[str, Array]]], kind: str) -> Table:
    """One table of named sets of particles, with their names in the column `kind`.

    Where a set lacks another's array, its rows hold NaN.
    """
    counts = [len(next(iter(arrays.values()))) for _, arrays in parts]
    table = Table([], [])
    for name, model in {name: a for _, arrays in parts for name, a in arrays.items()}.items():
        gap = np.array(np.nan if model.dtype.kind in "biuf" else "")
        gap = gap.astype(model.dtype) if model.dtype.kind == "f" else gap
        pieces = [
            arrays[name] if name in arrays else np.broadcast_to(gap, (count, *model.shape[1:]))
            for (_, arrays), count in zip(parts, counts, strict=True)
        ]
        table.add(name, pieces[0] if len(pieces) == 1 else np.concatenate(pieces))
    names = list(dict.fromkeys(name for name, _ in parts))
    if len(names) > 1:
        codes = np.array([names.index(name) for name, _ in parts], np.uint16)
        table.add(kind, np.repeat(codes, counts), names)
    return table


def component(name: str, k: int, width: int) -> str:
    return f"{name}[{k}]" if name and width > 1 else name


def has_axes_as_rows(rows: int, columns: int) -> bool:
    return rows in (2, 3) and columns > MOST_COLUMNS


def is_whole(values: Array) -> bool:
    return bool(np.all((values == np.round(values)) & (np.abs(values) < 2.0**53)))
