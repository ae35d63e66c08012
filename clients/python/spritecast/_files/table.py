"""What every reader gives: one table of columns for each frame of a file."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .numbers import Notation, SpellingError

Floats = NDArray[np.float64]

# Two or three unnamed rows that are longer than this are x, y and z, and not points.
MOST_COLUMNS = 16

# Whatever a reader leaves out or assumes is said here.
log = logging.getLogger("spritecast.files")


class FileError(ValueError):
    """A file that cannot be read for certain. The message names the place and the cause."""


@dataclass(frozen=True)
class Hints:
    """What the user has said about a file."""

    columns: Sequence[str] = ()
    decimal: str | None = None
    frames_by: str | None = None
    topology: str | None = None


@dataclass(frozen=True)
class Cell:
    """A simulation box: a corner, and its three edges as rows."""

    origin: Floats
    edges: Floats


@dataclass
class Table:
    """One frame. Text is turned into numbers on demand, so a fault in an unused column is none."""

    names: list[str]  # "" where a column has no name
    columns: list[NDArray[Any]]
    lines: NDArray[np.int64] | None = None  # of each row, in a text file
    notation: Notation = field(default_factory=Notation)
    cell: Cell | None = None
    atomic: bool = False
    label: str | None = None
    progress: float | None = None  # the share of the file that has been read

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]]) -> Table:
        """Makes a column of each array; one of k numbers a row gives `name[0]` to `name[k-1]`."""
        table = cls([], [])
        for name, array in arrays.items():
            if array.ndim == 1:
                table.add(name, array)
            elif array.ndim == 2:
                for k in range(array.shape[1]):
                    table.add(component(name, k, array.shape[1]), array[:, k])
        return table

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def add(self, name: str, column: NDArray[Any]) -> None:
        self.names.append(name)
        self.columns.append(column)

    def title(self, index: int) -> str:
        return self.names[index] or f"column {index + 1}"

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def take(self, rows: NDArray[np.intp]) -> Table:
        lines = None if self.lines is None else self.lines[rows]
        columns = [column[rows] for column in self.columns]
        return Table(
            list(self.names), columns, lines, self.notation, self.cell, self.atomic, self.label
        )

    def numbers(self, index: int) -> Floats:
        column = self.columns[index]
        if column.dtype.kind in "biuf":
            return column.astype(np.float64, copy=False)
        try:
            return self.notation.read(self.labels(index).tolist())
        except SpellingError as error:
            raise FileError(f"{self.place(error.row)}, {self.title(index)}: {error}") from None

    def matrix(self, indices: Sequence[int]) -> Floats:
        return np.column_stack([self.numbers(index) for index in indices])

    def labels(self, index: int) -> NDArray[np.str_]:
        column = self.columns[index]
        if column.dtype.kind == "S":
            column = np.char.decode(column, "utf-8", "replace")
        elif column.dtype.kind == "f" and is_whole(column):
            column = column.astype(np.int64)
        return np.char.strip(column.astype(str))

    def is_numeric(self, index: int) -> bool:
        """Whether a column is meant as numbers, though some of its cells may be faulty."""
        column = self.columns[index]
        if column.dtype.kind in "biuf":
            return True
        return self.notation.mostly_numbers([str(cell) for cell in column[:100]])


def component(name: str, k: int, width: int) -> str:
    return f"{name}[{k}]" if name and width > 1 else name


def has_axes_as_rows(rows: int, columns: int) -> bool:
    return rows in (2, 3) and columns > MOST_COLUMNS


def is_whole(values: NDArray[Any]) -> bool:
    return bool(np.all((values == np.round(values)) & (np.abs(values) < 2.0**53)))
