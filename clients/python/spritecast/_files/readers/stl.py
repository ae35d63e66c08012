"""STL meshes, binary or text, through trimesh."""

from __future__ import annotations

import io
import re

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.reader_interface import File, single_frame
from ..model.table import Array, Faces, Table
from ..text.line_reader import Lines, Stream, as_written, plain

_HEADER, _FACET = 84, 50  # bytes in a binary STL


@single_frame
def read(file: File) -> Table:
    stream = Stream(file.path)
    data = stream.bytes.read()
    count = int.from_bytes(data[_HEADER - 4 : _HEADER], "little")
    # Its header may begin with "solid", as a text does.
    if len(data) != _HEADER + _FACET * count:
        if not re.search(rb"(?i)\b(facet\s+normal|endsolid)", as_written(data[:4096])):
            raise FileError(
                f"its {len(data)} bytes are not the {count} triangles that it announces"
            )
        data = plain(Lines(Stream(file.path))).encode().lower()
        data = re.sub(rb"solid.*", b"solid", data)  # A name may hold any keyword.
        if b"endsolid" not in data[data.rfind(b"facet") :]:
            raise FileError("it ends before its endsolid line")
        count = len(re.findall(rb"\bfacet\s+normal", data))
    loaded = require("trimesh.exchange.stl", "meshes").load_stl(io.BytesIO(data))
    solids = [solid["vertices"] for solid in loaded.get("geometry", {"": loaded}).values()]
    corners = np.concatenate(solids) if solids else np.zeros((0, 3))
    if len(corners) != 3 * count or not count:
        raise FileError(f"{len(corners) // 3} of its {count} facets are readable as triangles")
    points, rows = _welded(corners)
    return Table.of({"position": points}, faces=Faces(rows.reshape(-1, 3)))


def _welded(points: Array) -> tuple[Array, Array]:
    """The distinct points in order of appearance, and the new row of each old one.

    trimesh would round them to 1e-8, which is large in a microchannel measured in metres.
    """
    order = np.lexsort(points.T)
    fresh = np.concatenate([[True], (points[order[1:]] != points[order[:-1]]).any(axis=1)])
    first = np.empty(len(points), np.intp)
    first[order] = order[fresh][np.cumsum(fresh) - 1]
    kept = first == np.arange(len(points))
    return points[kept], (np.cumsum(kept) - 1)[first]
