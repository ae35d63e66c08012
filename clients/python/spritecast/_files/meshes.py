"""The vertices and triangles of what `Scene.create` takes in place of positions."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from .model.table import Array, Faces, Table
from .readers import vtk
from .reading import read


def table_of(mesh: Any) -> Table:
    """Of a VTK data set such as PyVista's, or a trimesh mesh."""
    if hasattr(mesh, "GetNumberOfCells"):
        return vtk.table_of([mesh])
    triangles = np.asarray(mesh.faces).reshape(-1, 3)
    return Table.of({"position": np.asarray(mesh.vertices)}, faces=Faces(triangles))


def vertices_and_triangles(mesh: Any) -> tuple[Array, Array | None]:
    """Of those, or of a file's first frame."""
    if isinstance(mesh, str | os.PathLike):
        frame = next(iter(read(mesh)))
        return frame.position, frame.faces
    table = table_of(mesh)
    position = table.matrix(range(3)) if len(table) else np.zeros((0, 3))
    return position, table.faces.triangles if table.faces else None
