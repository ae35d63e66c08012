"""What every reader gives: one table of columns for each frame of a file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..._arguments import arrays as any_arrays
from ..._arguments.column_types import Texts, as_numbers, text_of, with_missing
from .errors import FileError, log
from .number_notation import Notation, NumberFormatError
from .parallel import for_blocks

Array = NDArray[Any]
Keys = dict[str, Any]  # keywords of `Scene.create`
Floats = NDArray[np.floating[Any]]

# Two or three unnamed rows that are longer than this are x, y and z, and not points.
MOST_COLUMNS = 16
NUMBER_KINDS = "biufM"  # of dtypes, with times
DEGREES = "°"  # a table's `units`, where x and y are longitude and latitude and z is in metres
_COUNTER = re.compile(r"(?i)i|id|index|frame|cycle|iter(ation)?|n?steps?|time.?(step|value)?")


@dataclass(frozen=True)
class Hints:
    """What the user has said about a file."""

    columns: Sequence[str] = ()
    decimal: str | None = None
    frames_by: str | None = None
    topology: str | None = None
    follow: bool = False
    companions: frozenset[tuple[str, ...]] = frozenset()  # families of files that are not played


@dataclass(frozen=True)
class Cell:
    """A simulation box: a corner, and its three edges as rows."""

    origin: Floats
    edges: Floats
    periodic: tuple[bool, ...] = (True, True, True)  # unless the file says otherwise


@dataclass(frozen=True, eq=False)
class Mesh:
    """The shape of a particle, about its position."""

    vertices: Floats
    triangles: Array
    smooth: bool = False


@dataclass(frozen=True)
class Faces:
    """Triangles of a table's rows."""

    triangles: Array
    data: Table | None = None  # with a row for each
    smooth: bool = False  # the file has normals
    particles: Array | None = None  # the rows that are points in their own right, if there are any


@dataclass
class Table:
    """One frame. Text is turned into numbers on demand, so a fault in an unused column is none.

    Columns have the forms of `column_types`, but that `Texts` are codes, with their `kinds`.
    """

    names: list[str]  # "" where a column has no name
    columns: list[Array]
    lines: NDArray[np.integer[Any]] | None = None  # of each row, in a text file
    notation: Notation = field(default_factory=Notation)
    kinds: dict[int, list[str]] = field(default_factory=dict)  # for columns of codes, their texts
    vectors: dict[int, Array] = field(default_factory=dict)  # 2D arrays, by their first column
    cell: Cell | None = None
    bonds: Array | None = None  # pairs of rows
    bond_data: Table | None = None  # with a row for each bond; they are then shown unasked
    faces: Faces | None = None
    meshes: Sequence[tuple[Mesh, Array]] = ()  # each with a mask of the rows that have it
    walls: Sequence[Table] = ()  # surfaces that are shown with it
    atomic: bool = False
    assumed: bool = False  # the names x, y and z are the reader's, and not the file's
    units: str | None = None  # of positions
    quantity_units: Mapping[str, str] = field(default_factory=dict)  # of other columns and vectors
    weight: str | None = None  # the column that says how much matter a row stands for
    support: Floats | None = None  # the radius at which each row's SPH kernel ends
    whole: bool = False  # its format says that no other file holds a part of it
    source: str = ""  # the name of the file that it came from
    step: int | None = None
    time: float | None = None
    values: dict[str, float] = field(default_factory=dict)  # of the whole frame, such as its energy
    label: str | None = None  # what else the file calls this frame
    progress: float | None = None  # the share of the file that has been read

    @classmethod
    def of(cls, arrays: Mapping[str, Any] | Iterable[tuple[str, Any]], **facts: Any) -> Table:
        """Makes a column of each array; one of k numbers a row gives `name[0]` to `name[k-1]`."""
        table = cls([], [], **facts)
        for name, array in arrays.items() if isinstance(arrays, Mapping) else arrays:
            table.add(name, array)
        return table

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def is_surface(self) -> bool:
        return self.faces is not None and self.faces.particles is None

    def add(self, name: str, column: Any, kinds: Sequence[str] | None = None) -> None:
        """Any library's array. With `kinds`, it holds indices into that list.

        What cannot be used is left out, with a note.
        """
        value = column if kinds is None else Texts(column, list(kinds), declared=True)
        for title, found in any_arrays.usable_columns([(name, value)], _leave_out):
            array = found.codes if isinstance(found, Texts) else found
            if self.columns and array.ndim and len(array) != len(self):
                _leave_out(title, f"it has {len(array)} rows, but {self.title(0)} has {len(self)}")
            elif array.ndim == 2:
                self.vectors[len(self.names)] = array
                self.names += [component(title, k, array.shape[1]) for k in range(array.shape[1])]
                self.columns += list(array.T)
            elif array.ndim:
                if isinstance(found, Texts):
                    self.kinds[len(self.names)] = found.names
                self.names.append(title)
                self.columns.append(array)

    def add_values(self, facts: Mapping[str, Any]) -> None:
        """Takes those that are one number each, but for the ones that only count frames."""
        for name, fact in facts.items():
            is_number = isinstance(fact, int | float | np.number | np.ndarray)
            if not is_number or not name or _COUNTER.fullmatch(str(name)):
                continue
            if (array := np.asarray(fact)).size == 1 and array.dtype.kind in "iuf":
                self.values[str(name)] = float(array.item())

    def title(self, index: int) -> str:
        return self.names[index] or f"column {index + 1}"

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def take(self, rows: NDArray[np.intp]) -> Table:
        """Those rows, without bonds or faces."""
        return replace(
            self,
            names=list(self.names),
            columns=[column[rows] for column in self.columns],
            lines=None if self.lines is None else self.lines[rows],
            kinds=dict(self.kinds),
            vectors={},
            bonds=None,
            bond_data=None,
            faces=None,
            meshes=[(mesh, mask[rows]) for mesh, mask in self.meshes],
            support=None if self.support is None else self.support[rows],
        )

    def numbers(self, index: int) -> Floats:
        """Single precision stays so, as a large file's would take long to widen.

        What is missing is NaN, and times are seconds.
        """
        column = self.columns[index]
        if column.dtype.kind in NUMBER_KINDS and index not in self.kinds:
            single = column.dtype.kind == "f" and column.itemsize <= 4
            return as_numbers(column).astype(np.float32 if single else np.float64, copy=False)
        try:
            return self.notation.read(self.labels(index).tolist())
        except NumberFormatError as error:
            raise FileError(f"{self.place(error.row)}, {self.title(index)}: {error}") from None

    def exact(self, index: int) -> Array:
        """As `numbers`, but integers stay so, unless one is missing."""
        column = self.columns[index]
        is_plain = type(column) is np.ndarray and index not in self.kinds
        return column if is_plain and column.dtype.kind in "iu" else self.numbers(index)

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

        for_blocks(len(self), fill)
        return matrix

    def lengths(self, indices: Sequence[int]) -> Floats:
        """One column as it is, or the length of the vector that several make."""
        if len(indices) == 1:
            return self.numbers(indices[0])
        parts = [self.numbers(index) for index in indices]
        lengths = np.empty(len(self), np.result_type(*parts))

        def fill(rows: slice) -> None:
            try:
                with np.errstate(over="raise", under="raise"):
                    squares = sum(np.square(part[rows]) for part in parts)
            except (
                FloatingPointError
            ):  # They pass single precision's range long before their roots.
                squares = sum(np.square(part[rows], dtype=float) for part in parts)
            np.sqrt(squares, out=lengths[rows])

        for_blocks(len(self), fill)
        return lengths

    def coded(self, index: int) -> tuple[Array, list[str]]:
        """A column as texts: an index for each row, and the list that they point into."""
        column = self.columns[index]
        if index in self.kinds:
            return column, self.kinds[index]
        if column.dtype.kind in NUMBER_KINDS:
            return _coded_numbers(column)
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
        if column.dtype.kind in NUMBER_KINDS:
            return index not in self.kinds
        return self.notation.mostly_numbers([_text(cell) for cell in column[:100]])


def _leave_out(name: str, why: str) -> None:
    log.warning("%r is left out: %s", name, why)


def _text(cell: object) -> str:
    return text_of(cell).strip()


def _coded_numbers(column: Array) -> tuple[Array, list[str]]:
    """In rising order, and then the empty text for those that are missing."""
    missing = np.isnan(column) if column.dtype.kind in "fM" else np.ma.getmask(column)
    if missing.any():
        codes: Array = np.empty(len(column), np.int32)
        codes[~missing], texts = _coded_numbers(np.asarray(column)[~missing])
        codes[missing] = len(texts)
        return codes, [*texts, ""]
    column = np.asarray(column)
    if column.dtype.kind == "f" and is_whole(column):
        column = column.astype(np.int64)
    if column.dtype.kind in "iu" and len(column) and 0 <= column.min() <= column.max() < 1024:
        present = np.bincount(column.astype(np.intp)) > 0
        ranks = (np.cumsum(present) - 1).astype(np.uint16)
        return ranks[column], [str(value) for value in np.flatnonzero(present)]
    values, codes = np.unique(column, return_inverse=True)
    if values.dtype.kind == "M":
        return codes, np.datetime_as_string(values, "auto").tolist()
    return codes, [str(value) for value in values]


def concatenated(pieces: Sequence[Array]) -> Array:
    """As `np.concatenate`, but what is missing stays so."""
    if len(pieces) == 1:
        return pieces[0]
    if not any(isinstance(piece, np.ma.MaskedArray) for piece in pieces):
        return np.concatenate(pieces)
    missing = np.concatenate([np.ma.getmaskarray(piece) for piece in pieces])
    return cast(Array, with_missing(np.concatenate([np.asarray(p) for p in pieces]), missing))


def joined(parts: Sequence[tuple[str, Mapping[str, Array]]], kind: str) -> Table:
    """One table of named sets of particles, with their names in the column `kind`.

    Where a set lacks another's array, its rows are missing. Arrays of one name that differ in
    width are columns apart.
    """
    counts = [len(next(iter(arrays.values()))) for _, arrays in parts]
    sets = [{(name, a.shape[1:]): a for name, a in arrays.items()} for _, arrays in parts]
    table = Table([], [])
    for key, model in {key: array for one in sets for key, array in one.items()}.items():
        pieces = [
            one[key]
            if key in one
            else np.ma.array(np.zeros((count, *key[1]), model.dtype), mask=True)
            for one, count in zip(sets, counts, strict=True)
        ]
        table.add(key[0], concatenated(pieces))
    order: dict[str, int] = {}
    codes = np.array([order.setdefault(name, len(order)) for name, _ in parts], np.uint32)
    if len(order) > 1:
        title = f"{kind} (set)" if kind in table.names else kind
        table.add(title, np.repeat(codes, counts), list(order))
    return table


def joined_faces(parts: Sequence[tuple[int, Faces | None]]) -> Faces | None:
    """The faces of tables that are joined, from each one's number of rows and its own."""
    starts = np.cumsum([0, *(count for count, _ in parts)])
    found = [(at, faces) for at, (_, faces) in zip(starts, parts, strict=False) if faces]
    if not found or len(parts) == 1:
        return found[0][1] if found else None
    loose = [
        at + (np.arange(count) if faces is None else faces.particles)
        for at, (count, faces) in zip(starts, parts, strict=False)
        if count and (faces is None or faces.particles is not None)
    ]
    tables = [faces.data for _, faces in found if faces.data]
    sets = [("", dict(zip(table.names, table.columns, strict=True))) for table in tables]
    return Faces(
        np.concatenate([faces.triangles + at for at, faces in found]),
        joined(sets, "") if len(sets) == len(found) else None,
        all(faces.smooth for _, faces in found),
        np.concatenate(loose) if loose else None,
    )


def component(name: str, k: int, width: int) -> str:
    return f"{name}[{k}]" if name and width > 1 else name


def has_axes_as_rows(rows: int, columns: int) -> bool:
    return rows in (2, 3) and columns > MOST_COLUMNS


def is_whole(values: Array) -> bool:
    return bool(np.all((values == np.round(values)) & (np.abs(values) < 2.0**53)))
