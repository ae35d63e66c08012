"""The Point Cloud Library's PCD.

pypcd4 mixes up compressed fields of several numbers, and refuses old versions and empty padding.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.number_notation import Notation
from ..model.reader_interface import File, single_frame
from ..model.table import Array, Table
from ..text.blocks import Line
from ..text.line_reader import Lines, Stream
from ..text.row_parser import Layout

_PADDING = "_"
_TYPES = {"F4", "F8", *(kind + size for kind in "IU" for size in "1248")}


@dataclass(frozen=True)
class _Header:
    fields: list[tuple[str, np.dtype[np.generic], int]]  # each with its type and count
    points: int
    encoding: str
    line: int  # its last


@single_frame
def read(file: File) -> Table:
    stream = Stream(file.path)
    if b"DATA binary" in stream.start:
        header = _header(enumerate((line.decode("latin-1") for line in stream.bytes), 1))
        arrays = _binary(header, stream.bytes.read())
    else:
        header = _header(lines := Lines(stream))
        arrays = _text(header, lines)
    table = Table([], [])
    for (name, kind, count), array in zip(header.fields, arrays, strict=True):
        if name in ("rgb", "rgba") and kind.itemsize == 4 and count == 1:
            packed = np.ascontiguousarray(array[:, 0], kind).view(np.uint32)  # of whatever type
            for part, shift in (("red", 16), ("green", 8), ("blue", 0)):
                table.add(part, (packed >> shift).astype(np.uint8))
        elif name != _PADDING:
            table.add(name, array)
    return table


def _header(lines: Iterable[Line]) -> _Header:
    said: dict[str, list[str]] = {}
    for number, text in lines:
        key, *words = text.split() or [""]
        said[key.upper()] = words
        if key.upper() in ("WIDTH", "HEIGHT", "POINTS", "SIZE", "COUNT") and not (
            words and all(map(str.isdecimal, words))
        ):
            raise FileError(f"line {number}: {key} takes whole numbers: {text.strip()[:60]!r}")
        if key.upper() == "DATA":
            break
    else:
        raise FileError("the file ends in its PCD header")
    names = said.get("FIELDS") or said.get("COLUMNS", [])
    usual = {"TYPE": "F", "SIZE": "4", "COUNT": "1"}
    parts = [said.get(key, [value] * len(names)) for key, value in usual.items()]
    if any(len(part) != len(names) for part in parts):
        raise FileError(
            f"its header has {len(names)} FIELDS, but not as many of {', '.join(usual)}"
        )
    fields = []
    for name, kind, size, count in zip(names, *parts, strict=True):
        if kind.upper() + size not in _TYPES:
            raise FileError(f"the field {name} has TYPE {kind} and SIZE {size}, which PCD has not")
        if int(count):
            fields.append((name, np.dtype(f"<{kind.lower()}{size}"), int(count)))
    width, height = (int(said.get(key, ["1"])[0]) for key in ("WIDTH", "HEIGHT"))
    points = int(said["POINTS"][0]) if "POINTS" in said else width * height
    return _Header(fields, points, " ".join(words).lower(), number)


def _text(header: _Header, lines: Lines) -> list[Array]:
    if header.encoding != "ascii":
        raise FileError(f"line {header.line}: DATA {header.encoding} is not read")
    rows = lines.take(header.points, header.line)
    names = [name for name, _, count in header.fields for _ in range(count)]
    table = Layout(names, Notation()).read_block(rows)
    exact = [table.exact(k) for k in range(len(names))]
    return [np.stack([exact.pop(0) for _ in range(count)], 1) for _, _, count in header.fields]


def _binary(header: _Header, data: bytes) -> list[Array]:
    record = np.dtype([("", kind, (count,)) for _, kind, count in header.fields])
    if header.encoding != "binary_compressed":
        if (found := len(data) // record.itemsize) < header.points:
            raise FileError(f"its header announces {header.points} points, but it holds {found}")
        records = np.frombuffer(data, record, header.points)
        return [records[name] for name in record.names or ()]
    packed, size = struct.unpack("<II", data[:8].ljust(8, b"\0"))
    if header.points and len(data) < 8 + max(packed, 1):
        raise FileError(f"its compressed points are cut after {len(data)} bytes")
    # Fields follow one another whole, and PCL leaves the padding out.
    padded = size == header.points * record.itemsize
    counts = [count * (padded or name != _PADDING) for name, _, count in header.fields]
    whole = np.dtype(
        [("", field[1], (header.points, n)) for field, n in zip(header.fields, counts, strict=True)]
    )
    if size != whole.itemsize:
        raise FileError(f"its header announces {whole.itemsize} bytes, but it holds {size}")
    if not size:
        return [np.zeros((0, count), kind) for _, kind, count in header.fields]
    data = require("lzf", "scans").decompress(data[8 : 8 + packed], size)
    if len(data or b"") != size:
        raise FileError("its compressed points are damaged")
    return [np.frombuffer(data, whole)[name][0] for name in whole.names or ()]
