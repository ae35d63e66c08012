"""The columns that give particles three diameters and turn them."""

from __future__ import annotations

import numpy as np

from . import column_names
from .errors import log
from .table import Keys, Table

DIAMETERS = ("shapex", "shapey", "shapez")
QUATERNION = ("quatw", "quati", "quatj", "quatk")


def _numbered(stem: str, first: int, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{first + k}" for k in range(count))


# A LAMMPS dump names a column after the compute that made it, unless it is told otherwise.
_DIAMETERS = (DIAMETERS, *(_numbered(stem, 1, 3) for stem in ("cshape", "cdiameter")))
_QUATERNIONS = (
    QUATERNION,
    *(_numbered(stem, 1, 4) for stem in ("cq", "cquat", "corient", "corientation")),
    _numbered("orientation", 0, 4),  # GSD's
)


def _first_whole(names: list[str], forms: tuple[tuple[str, ...], ...]) -> list[int]:
    found = ((column_names.find_all(names, *form), len(form)) for form in forms)
    return next((columns for columns, wanted in found if len(columns) == wanted), [])


def orientations(table: Table) -> Keys:
    """`orientation`, if it has quaternions. Files have w first, and we last."""
    columns = _first_whole(table.names, _QUATERNIONS)
    return {"orientation": table.matrix(columns[1:] + columns[:1])} if columns else {}


def find(table: Table) -> list[int]:
    """The three columns of diameters, or none."""
    if diameters := _first_whole(table.names, _DIAMETERS):
        quaternion = _first_whole(table.names, _QUATERNIONS)
        sizes, turns = (", ".join(map(table.title, each)) for each in (diameters, quaternion))
        turned = f"turned by {turns}, with w first" if turns else "not turned"
        log.info("ellipsoids of diameters %s, %s", sizes, turned)
    return diameters


def keys(table: Table, diameters: list[int], usual: float) -> Keys:
    """A row with no diameters of its own is a sphere of the usual size."""
    size = table.matrix(diameters)
    given = (np.isfinite(size) & (size > 0)).all(axis=1, keepdims=True)
    return {"shape": "ellipsoid", "size": np.where(given, size, usual)} | orientations(table)
