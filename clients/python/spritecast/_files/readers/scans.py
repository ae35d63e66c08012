"""LAS and LAZ, through laspy, and the Point Cloud Library's PCD, through pypcd4."""

from __future__ import annotations

import io
import os
import re
from pathlib import Path

import numpy as np

from ..._extras import require
from ..blocks import blocks, for_each
from ..faults import FileError
from ..file import File, Loads, counted
from ..table import Table

_COLORS = ("red", "green", "blue")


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
                    raise _miscount(header.point_count, found)
            points = reader.read_points(header.point_count)
        position = np.empty((len(points), 3))
        names = [name for name in points.point_format.dimension_names if name not in "XYZ"]
        # Flags share bytes, and each would take a pass over all the records to unpack.
        flags = {n: np.empty(len(points), np.uint8) for n in names if n in points.sub_fields_dict}

        def unpack(rows: slice) -> None:
            block = points[rows]
            for k, axis in enumerate("XYZ"):
                position[rows, k] = block.array[axis] * header.scales[k] + header.offsets[k]
            for name, column in flags.items():
                column[rows] = block[name]

        for_each(blocks(len(points)), unpack)
        table = Table.of({"": position})
        table.names[:] = "xyz"
        # A record has room for colours, whether or not the scanner saw any.
        colored = "red" in names and any(points[name].any() for name in _COLORS)
        for name in names:
            if colored or name not in _COLORS:
                table.add(name, flags[name] if name in flags else np.asarray(points[name]))
        return table

    return counted(1, load)


def read_pcd(file: File) -> Loads:
    pypcd4 = require("pypcd4", "scans")

    def load(_: int) -> Table:
        content = Path(file.path).read_bytes()
        if re.search(rb"(?m)^DATA ascii", content[:4096]):  # It parts fields at each single space.
            content = b"\n".join(b" ".join(line.split()) for line in content.splitlines())
        cloud = pypcd4.PointCloud.from_fileobj(io.BytesIO(content))
        records = np.atleast_1d(cloud.pc_data)
        if len(records) != cloud.metadata.points:
            raise _miscount(cloud.metadata.points, len(records))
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


def _miscount(announced: int, found: int) -> FileError:
    return FileError(f"its header announces {announced} points, but it holds {found}")
