"""LAS and LAZ, through laspy."""

from __future__ import annotations

import os
import re
from functools import partial
from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import FileError, log
from ..model.parallel import for_blocks
from ..model.reader_interface import File, Loads, counted
from ..model.table import DEGREES, Array, Table

_COLORS = ("red", "green", "blue")
_CHUNK = 500_000  # ten of LAZ's usual chunks, which are decompressed side by side
_GEOGRAPHIC = re.compile(r'\s*(COMP\w+\["[^"]*",\s*)?GEOG(CS|CRS)\[')
_MODEL_KEY, _GEOGRAPHIC_MODEL, _UNITS_KEY = 1024, 2, 3076  # GeoTIFF's
_UNITS = {9001: "m", 9002: "ft", 9003: "ft"}


def read(file: File) -> Loads:
    laspy = require("laspy", "scans")

    def load(_: int) -> Table:
        with laspy.open(file.path) as reader:
            header, size = reader.header, os.path.getsize(file.path)
            if size < header.offset_to_point_data:
                raise FileError(f"it is cut at byte {size}, before its points")
            if header.are_points_compressed:
                damage = require("lazrs", "scans").LazrsError
                try:
                    return _scan(reader)
                except damage as error:
                    raise FileError(f"its compressed points are cut or damaged: {error}") from None
            room = size - header.offset_to_point_data
            if (found := room // header.point_format.size) < header.point_count:
                raise _count_mismatch(header.point_count, found)
            return _scan(reader)

    return counted(1, load)


def _scan(reader: Any) -> Table:
    """Records are unpacked as they come, in blocks, and so are never all in memory."""
    header, done = reader.header, 0
    position = np.empty((header.point_count, 3))
    columns: dict[str, Array] = {}

    def unpack(points: Any, start: int, rows: slice) -> None:
        block = points[rows]
        place = slice(start + rows.start, start + rows.start + len(block))
        for k, axis in enumerate("XYZ"):
            position[place, k] = block.array[axis] * header.scales[k] + header.offsets[k]
        packed = block.sub_fields_dict
        # Bytes that lie side by side are far faster to take apart.
        flags = {byte: block.array[byte].copy() for byte in {byte for byte, _ in packed.values()}}
        for name, column in columns.items():
            if name in packed:
                byte, (_, mask) = packed[name]
                np.floor_divide(flags[byte] & mask, mask & -mask, out=column[place])
            else:
                column[place] = block[name]

    for points in reader.chunk_iterator(_CHUNK):
        for name in points.point_format.dimension_names:
            if name not in (*"XYZ", *columns):
                model = np.asarray(points[name])
                columns[name] = np.empty((len(position), *model.shape[1:]), model.dtype)
        for_blocks(len(points), partial(unpack, points, done))
        done += len(points)
    if done != len(position):
        raise _count_mismatch(len(position), done)
    # A record has room for colours, whether or not the scanner saw any.
    if not any(columns[name].any() for name in _COLORS if name in columns):
        columns = {name: column for name, column in columns.items() if name not in _COLORS}
    if withheld := np.count_nonzero(columns["withheld"]):
        log.warning("%d of %d points are withheld, or deleted, and are left out", withheld, done)
        kept = columns["withheld"] == 0
        position, columns = position[kept], {name: c[kept] for name, c in columns.items()}
    table = Table.of({"": position} | columns, units=_units(header))
    # Some programs leave the keys as they were, after they have projected the points.
    if table.units == DEGREES and np.any(np.abs(position[:, :2]) > (360, 90)):
        table.units = None
    table.names[:3] = "xyz"
    return table


def _units(header: Any) -> str | None:
    """Those of x and y, from its GeoTIFF keys or its WKT."""
    for record in [*header.vlrs, *(header.evlrs or ())]:
        if wkt := getattr(record, "string", ""):
            if _GEOGRAPHIC.match(wkt):
                return DEGREES
        elif keys := {key.id: key.value_offset for key in getattr(record, "geo_keys", ())}:
            if keys.get(_MODEL_KEY) == _GEOGRAPHIC_MODEL:
                return DEGREES
            if keys.get(_UNITS_KEY) in _UNITS:
                return _UNITS[keys[_UNITS_KEY]]
    return None


def _count_mismatch(announced: int, found: int) -> FileError:
    return FileError(f"its header announces {announced} points, but it holds {found}")
