"""LAS and LAZ, through laspy, and the Point Cloud Library's PCD, through pypcd4."""

from __future__ import annotations

import io
import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.parallel import blocks, for_each
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Table

_COLORS = ("red", "green", "blue")
_CHUNK = 500_000  # ten of LAZ's usual chunks, which are decompressed side by side


def read_las(file: File) -> Loads:
    laspy = require("laspy", "scans")

    def load(_: int) -> Table:
        with laspy.open(file.path) as reader:
            header = reader.header
            if header.are_points_compressed:
                require("lazrs", "scans")
            else:
                room = os.path.getsize(file.path) - header.offset_to_point_data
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
        for name, column in columns.items():
            column[place] = block[name]

    for points in reader.chunk_iterator(_CHUNK):
        for name in points.point_format.dimension_names:
            if name not in (*"XYZ", *columns):
                model = np.asarray(points[name])
                columns[name] = np.empty((len(position), *model.shape[1:]), model.dtype)
        for_each(blocks(len(points)), partial(unpack, points, done))
        done += len(points)
    if done != len(position):
        raise _count_mismatch(len(position), done)
    # A record has room for colours, whether or not the scanner saw any.
    if not any(columns[name].any() for name in _COLORS if name in columns):
        columns = {name: column for name, column in columns.items() if name not in _COLORS}
    table = Table.of({"": position} | columns)
    table.names[:3] = "xyz"
    return table


def read_pcd(file: File) -> Loads:
    pypcd4 = require("pypcd4", "scans")

    def load(_: int) -> Table:
        content = Path(file.path).read_bytes()
        if re.search(rb"(?m)^DATA ascii", content[:4096]):  # It parts fields at each single space.
            content = b"\n".join(b" ".join(line.split()) for line in content.splitlines())
        cloud = pypcd4.PointCloud.from_fileobj(io.BytesIO(content))
        records = np.atleast_1d(cloud.pc_data)
        if len(records) != cloud.metadata.points:
            raise _count_mismatch(cloud.metadata.points, len(records))
        table = Table([], [])
        for name in records.dtype.names or ():
            column = records[name]
            if name in ("rgb", "rgba"):  # bytes, packed into one number of whatever type
                packed = np.ascontiguousarray(column).view(np.uint32)
                for part, shift in zip(_COLORS, (16, 8, 0), strict=True):
                    table.add(part, (packed >> shift).astype(np.uint8))
            elif not name.startswith("#"):  # the library's name for padding
                table.add(name, column)
        return table

    return counted(1, load)


def _count_mismatch(announced: int, found: int) -> FileError:
    return FileError(f"its header announces {announced} points, but it holds {found}")
