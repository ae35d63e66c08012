"""The vertices of a PLY file, and the Gaussian splats of a `.splat` file.

trimesh refuses a whole file for an empty element, or for faces of mixed sizes, though neither
touches the vertices.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import File, Loads, counted, ready
from ..model.table import Table
from ..text.blocks import Line, rows_of
from ..text.line_reader import Lines, Stream
from ..text.row_parser import Layout

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8", "f2"]}
_BINARY = re.compile(rb"format\s+binary_(little|big)_endian")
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


def read(file: File, stream: Stream) -> Loads:
    if not file.on_disk:
        return iter([ready(_table(stream))])
    return counted(1, lambda _: _table(Stream(file.path)))


def read_splat(file: File) -> Loads:
    def load(_: int) -> Table:
        stream = Stream(file.path)
        data = stream.bytes.read()
        if len(data) % _SPLAT.itemsize:
            raise FileError(f"its {len(data)} bytes are not whole splats of {_SPLAT.itemsize}")
        splats = np.frombuffer(data, _SPLAT)
        colors = dict(zip(("red", "green", "blue", "opacity"), splats["color"].T, strict=True))
        return Table.of({"position": splats["position"], "scale": splats["scale"]} | colors)

    return counted(1, load)


def _table(stream: Stream) -> Table:
    if binary := _BINARY.search(stream.start[:4096]):
        header = enumerate((line.decode("latin-1") for line in stream.bytes), 1)
        table = _binary(stream, _header(header), "<" if binary[1] == b"little" else ">")
    else:
        table = _text(Lines(stream))
    if "packed_position" in table.names:
        raise FileError("a compressed Gaussian splat PLY is not read; export it uncompressed")
    if {"f_dc_0", "f_dc_1", "f_dc_2"} <= set(table.names) and "red" not in table.names:
        for k, name in enumerate(("red", "green", "blue")):
            harmonic = table.numbers(table.names.index(f"f_dc_{k}"))
            table.add(name, np.clip(0.5 + _FIRST_HARMONIC * harmonic, 0, 1))
    return table


def _header(lines: Lines | enumerate[str]) -> list[_Element]:
    """The elements as far as the vertices."""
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
                names = [element.name if element.count else "" for element in elements]
                if "vertex" not in names:
                    raise FileError("it has no vertices")
                del elements[names.index("vertex") + 1 :]
                for name in (name for name, _, length in elements[-1].properties if length):
                    log.warning("%r is left out: it is a list for each vertex", name)
                return elements
            case [] | ["ply" | "format" | "comment" | "obj_info" | "#", *_]:
                pass
            case _:
                raise FileError(f"line {number}: not a line of a PLY header: {text[:60]!r}")
    raise FileError("the file ends in its PLY header")


def _binary(stream: Stream, elements: list[_Element], order: str) -> Table:
    for element in elements:
        record = np.dtype([("", order + kind) for _, kind in element.scalars])
        if len(element.scalars) == len(element.properties):
            data = stream.bytes.read(element.count * record.itemsize)
        else:
            data = _bytes_without_lists(stream, element, order)
        if len(data) < element.count * record.itemsize:
            raise FileError(
                f"line {element.line} announces {element.count} rows, "
                f"but the file ends after {len(data) // record.itemsize}"
            )
    vertices, table = np.frombuffer(data, record), Table([], [])
    for (name, _), key in zip(element.scalars, record.names or (), strict=True):
        table.add(name, vertices[key])
    return table


def _bytes_without_lists(stream: Stream, element: _Element, order: str) -> bytes:
    kept = bytearray()
    for _ in range(element.count):
        for _, kind, length in element.properties:
            if not (value := stream.bytes.read(int((length or kind)[1]))):
                return bytes(kept)
            if length:
                count = int.from_bytes(value, "little" if order == "<" else "big")
                stream.bytes.read(count * int(kind[1]))
            else:
                kept += value
    return bytes(kept)


def _row_without_lists(element: _Element, row: Line) -> Line:
    words, kept = row[1].split(), []
    with suppress(IndexError, ValueError):  # The row is then too short, which is reported.
        for _, _, length in element.properties:
            if length:
                del words[: int(words[0]) + 1]
            else:
                kept.append(words.pop(0))
    return row[0], " ".join(kept + words)


def _text(lines: Lines) -> Table:
    for element in _header(lines):
        rows = lines.take(element.count, element.line)
    fields = element.scalars
    layout = Layout([name for name, _ in fields], Notation())
    if len(fields) == len(element.properties):
        table = layout.read_block(rows)
    else:
        table = layout.read([_row_without_lists(element, row) for row in rows_of(rows)])
    for index, (_, kind) in enumerate(fields):
        # Bytes are colours out of 255, however dark.
        if kind == "u1" and np.isin(values := table.numbers(index), np.arange(256)).all():
            table.columns[index] = values.astype(np.uint8)
    return table
