"""The vertices and faces of a PLY file, and the Gaussian splats of a `.splat` file.

trimesh refuses a whole file for an empty element, or for faces of mixed sizes.
"""

from __future__ import annotations

import io
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..model import polygons, position_columns
from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import File, Loads, counted, ready, single_frame
from ..model.table import Array, Faces, Table
from ..text.blocks import rows_of
from ..text.line_reader import Lines, Stream
from ..text.row_parser import Layout

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8", "f2"]}
_BINARY = re.compile(rb"format\s+binary_(little|big)_endian")
_CORNERS = ("vertex_indices", "vertex_index")
_FIRST_HARMONIC = 0.28209479
_SPLAT = np.dtype([("position", "<3f4"), ("scale", "<3f4"), ("color", "4u1"), ("rotation", "4u1")])


@dataclass
class _Element:
    name: str
    count: int
    line: int
    # Each with its name, its type, and for a list the type of its length.
    properties: list[tuple[str, str, str | None]] = field(default_factory=list)

    @property
    def scalars(self) -> list[tuple[str, str]]:
        return [(name, kind) for name, kind, length in self.properties if not length]

    @property
    def corners(self) -> str | None:
        """The name of its list of vertices."""
        lists = (name for name, _, length in self.properties if length)
        return next((name for name in lists if name in _CORNERS), None)


@dataclass
class _Rows:
    scalars: Table
    sizes: Array  # of each row's list of vertices
    corners: Array  # all those lists


def read(file: File, stream: Stream) -> Loads:
    if not file.on_disk:
        return iter([ready(_table(stream))])
    return counted(1, lambda _: _table(Stream(file.path)))


@single_frame
def read_splat(file: File) -> Table:
    stream = Stream(file.path)
    data = stream.bytes.read()
    if len(data) % _SPLAT.itemsize:
        raise FileError(f"its {len(data)} bytes are not whole splats of {_SPLAT.itemsize}")
    splats = np.frombuffer(data, _SPLAT)
    colors = dict(zip(("red", "green", "blue", "opacity"), splats["color"].T, strict=True))
    return Table.of({"position": splats["position"], "scale": splats["scale"]} | colors)


def _table(stream: Stream) -> Table:
    if binary := _BINARY.search(stream.start[:4096]):
        elements = _header(enumerate((line.decode("latin-1") for line in stream.bytes), 1))
        order, body = "<" if binary[1] == b"little" else ">", io.BytesIO(stream.bytes.read())
        found = {element.name: _binary(body, element, order) for element in elements}
    else:
        lines = Lines(stream)
        found = {element.name: _text(lines, element) for element in _header(lines)}
    table = found["vertex"].scalars
    if "packed_position" in table.names:
        raise FileError("a compressed Gaussian splat PLY is not read; export it uncompressed")
    if {"f_dc_0", "f_dc_1", "f_dc_2"} <= set(table.names) and "red" not in table.names:
        for k, name in enumerate(("red", "green", "blue")):
            harmonic = table.numbers(table.names.index(f"f_dc_{k}"))
            table.add(name, np.clip(0.5 + _FIRST_HARMONIC * harmonic, 0, 1))
    if "face" in found:
        table.faces = _faces(table, found["face"])
    return table


def _faces(vertices: Table, rows: _Rows) -> Faces | None:
    points = position_columns.read(vertices, position_columns.find(vertices, ()))
    corners = polygons.check_corners(rows.corners, len(points))
    triangles, polygon = polygons.triangulate(points, rows.sizes, corners)
    data = rows.scalars.take(polygon) if len(rows.scalars) else None
    return Faces(triangles, data, smooth="nx" in vertices.names) if len(triangles) else None


def _header(lines: Lines | enumerate[str]) -> list[_Element]:
    """The elements that have rows, as far as the vertices and the faces."""
    elements: list[_Element] = []
    for number, text in lines:
        match text.lower().split():
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, int(count), number))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append((text.split()[2], _TYPES[kind], None))
            case ["property", "list", length, kind, name] if elements and {length, kind} <= {
                *_TYPES
            }:
                elements[-1].properties.append((name, _TYPES[kind], _TYPES[length]))
            case ["end_header"]:
                elements = [element for element in elements if element.count]
                names = [element.name for element in elements]
                if "vertex" not in names:
                    raise FileError("it has no vertices")
                for name, _, counted_as in elements[names.index("vertex")].properties:
                    if counted_as:
                        log.warning("%r is left out: it is a list for each vertex", name)
                return elements[: max(names.index(n) for n in ("vertex", "face") if n in names) + 1]
            case [] | ["ply" | "format" | "comment" | "obj_info" | "#", *_]:
                pass
            case _:
                raise FileError(f"line {number}: not a line of a PLY header: {text[:60]!r}")
    raise FileError("the file ends in its PLY header")


def _binary(body: io.BytesIO, element: _Element, order: str) -> _Rows:
    """All at once if every row's lists are as long as the first's, and else a row at a time."""
    start = body.tell()
    first = _binary_row(body, element, order, 0)
    fields: list[Any] = []
    for k, ((_, kind, length), values) in enumerate(zip(element.properties, first, strict=True)):
        fields += [(f"length {k}", order + length)] if length else []
        fields.append((str(k), order + kind, (len(values),)))
    record = np.dtype(fields)
    count = min(element.count, (len(body.getvalue()) - start) // max(record.itemsize, 1))
    alike = np.frombuffer(body.getvalue(), record, count, start)
    lengths = [alike[name] for name in record.names or () if name.startswith("length")]
    if not lengths and count < element.count:
        raise _cut_short(element, count)
    if count == element.count and all(np.all(own == own[0]) for own in lengths):
        body.seek(start + alike.nbytes)
        columns = [alike[str(k)].reshape(-1) for k in range(len(first))]
        sizes = [np.broadcast_to(len(values), count) for values in first]
    else:
        rows = [first, *(_binary_row(body, element, order, k) for k in range(1, element.count))]
        columns = [np.concatenate(column) for column in zip(*rows, strict=True)]
        sizes = [np.array([len(values) for values in column]) for column in zip(*rows, strict=True)]
    found = _Rows(Table([], []), np.zeros(0, int), np.zeros(0, int))
    for (name, _, length), column, own in zip(element.properties, columns, sizes, strict=True):
        if not length:
            found.scalars.add(name, column)
        elif name == element.corners:
            found.sizes, found.corners = own, column
    return found


def _cut_short(element: _Element, count: int) -> FileError:
    return FileError(
        f"line {element.line} announces {element.count} rows, but the file ends after {count}"
    )


def _binary_row(body: io.BytesIO, element: _Element, order: str, row: int) -> list[Array]:
    def read(kind: str, count: int) -> Array:
        if len(data := body.read(count * int(kind[1]))) != count * int(kind[1]):
            raise _cut_short(element, row)
        return np.frombuffer(data, order + kind)

    return [
        read(kind, int(read(length, 1)[0]) if length else 1)
        for _, kind, length in element.properties
    ]


def _split_row(element: _Element, number: int, text: str) -> tuple[str, list[int]]:
    """Its scalars, and its list of vertices."""
    words, kept, corners = text.split(), [], []
    try:
        for name, _, length in element.properties:
            count = int(words.pop(0)) if length else 1
            if not 0 <= count <= len(words):
                raise IndexError
            if not length:
                kept.append(words[0])
            elif name == element.corners:
                corners = [int(word) for word in words[:count]]
            del words[:count]
    except (IndexError, ValueError):
        raise FileError(f"line {number}: not a whole {element.name}: {text[:60]!r}") from None
    return " ".join(kept + words), corners


def _text(lines: Lines, element: _Element) -> _Rows:
    blocks, fields = lines.take(element.count, element.line), element.scalars
    layout, lists = Layout([name for name, _ in fields], Notation()), []
    if element.name not in ("vertex", "face"):
        fields, table = [], Table([], [])
    elif len(fields) == len(element.properties):
        table = layout.read_block(blocks)
    else:
        rows = [(number, *_split_row(element, number, text)) for number, text in rows_of(blocks)]
        lists = [row[2] for row in rows]
        try:
            table = layout.read([row[:2] for row in rows]) if fields else Table([], [])
        except FileError as error:
            if element.name == "vertex":
                raise
            # MeshLab may write other colours than its header announces.
            log.warning("%s; the faces' properties are left out", error)
            fields, table = [], Table([], [])
    for index, (_, kind) in enumerate(fields):
        # Bytes are colours out of 255, however dark.
        if kind == "u1" and np.isin(values := table.numbers(index), np.arange(256)).all():
            table.columns[index] = values.astype(np.uint8)
    sizes = np.array([len(own) for own in lists], int)
    return _Rows(table, sizes, np.array([corner for own in lists for corner in own]))
