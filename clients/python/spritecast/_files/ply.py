"""The vertices of a PLY file, through trimesh."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from .._extras import require
from .table import FileError, Table


def read(stream: IO[bytes]) -> Iterator[Table]:
    ply = require("trimesh.exchange.ply", "files")
    data = stream.read()
    if not re.search(rb"format\s+binary", data[:1024]):
        # trimesh would count a blank line as a vertex.
        data = b"\n".join(line for line in data.splitlines() if line.strip())
    try:
        mesh = ply.load_ply(io.BytesIO(data), fix_texture=False, skip_materials=True)
    except Exception as error:  # it lets through whatever a damaged file causes
        raise FileError(f"not a PLY file that trimesh can read: {error!r}") from None
    vertex = mesh["metadata"]["_ply_raw"].get("vertex")
    if not vertex or not vertex["length"]:
        raise FileError("it has no vertices")
    table = Table([], [])
    for name, kind in vertex["properties"].items():
        if "," in kind:  # a list
            continue
        missing = isinstance(vertex["data"], dict) and name not in vertex["data"]
        column = np.empty(0) if missing else np.ravel(vertex["data"][name])
        if len(column) != vertex["length"] or column.dtype == object:
            raise FileError(f"not all of its {vertex['length']} vertices have a value for {name}")
        table.add(name, column)
    yield table
