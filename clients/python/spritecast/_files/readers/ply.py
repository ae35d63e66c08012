"""The vertices of a PLY file.

trimesh refuses a whole file for an empty element, or for faces of mixed sizes, though neither
touches the vertices.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from ..model.errors import FileError
from ..model.number_notation import Notation
from ..model.reader_interface import File, Loads, counted, ready
from ..model.table import Table
from ..text.line_reader import Lines, Stream
from ..text.row_parser import Layout

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8", "f2"]}
_BINARY = re.compile(rb"format\s+binary_(little|big)_endian")
_FIRST_HARMONIC = 0.28209479


@dataclass
class _Element:
    name: str
    count: int
    line: int
    properties: list[tuple[str, str | None]] = field(default_factory=list)  # a list has no type


def read(file: File, stream: Stream) -> Loads:
    if not file.on_disk:
        return iter([ready(_table(stream))])
    return counted(1, lambda _: _table(Stream(file.path)))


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
                elements[-1].properties.append((text.split()[2], _TYPES[kind]))
            case ["property", "list", _, _, name] if elements:
                elements[-1].properties.append((name, None))
            case ["end_header"]:
                names = [element.name if element.count else "" for element in elements]
                if "vertex" not in names:
                    raise FileError("it has no vertices")
                return elements[: names.index("vertex") + 1]
            case [] | ["ply" | "format" | "comment" | "obj_info" | "#", *_]:
                pass
            case _:
                raise FileError(f"line {number}: not a line of a PLY header: {text[:60]!r}")
    raise FileError("the file ends in its PLY header")


def _fields(element: _Element) -> list[tuple[str, str]]:
    for name, kind in element.properties:
        if kind is None:
            raise FileError(f"line {element.line}: the list {name} of {element.name} is not read")
    return [(name, kind) for name, kind in element.properties if kind]


def _binary(stream: Stream, elements: list[_Element], order: str) -> Table:
    for element in elements:
        if element.count:
            record = np.dtype([(name, order + kind) for name, kind in _fields(element)])
            data = stream.bytes.read(element.count * record.itemsize)
            if (found := len(data) // record.itemsize) < element.count:
                raise FileError(
                    f"line {element.line} announces {element.count} rows, "
                    f"but the file ends after {found}"
                )
    vertices = np.frombuffer(data, record)
    return Table.of({name: vertices[name] for name in record.names or ()})


def _text(lines: Lines) -> Table:
    for element in _header(lines):
        rows = lines.take(element.count, element.line)
    fields = _fields(element)
    table = Layout([name for name, _ in fields], Notation()).read_block(rows)
    for index, (_, kind) in enumerate(fields):
        # Bytes are colours out of 255, however dark.
        if kind == "u1" and np.isin(values := table.numbers(index), np.arange(256)).all():
            table.columns[index] = values.astype(np.uint8)
    return table
