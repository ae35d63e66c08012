"""Other libraries' meshes are known by their attributes, so that none need be imported."""

import os
from collections.abc import Callable
from typing import Any

from .._protocol.codec import Array

# Gives the vertices and any triangles. The readers of files lie in a higher layer.
MeshReader = Callable[[Any], tuple[Array, Array | None]]


def is_mesh(value: Any) -> bool:
    """A file's path, a VTK data set such as PyVista's, or a trimesh mesh."""
    kind = type(value)
    is_trimesh = hasattr(kind, "vertices") and hasattr(kind, "faces")
    return is_trimesh or hasattr(kind, "GetNumberOfCells") or isinstance(value, str | os.PathLike)
