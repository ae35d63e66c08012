"""`--bonds`: the file's own, or else those that distances imply."""

from __future__ import annotations

import numpy as np

from ..._extras import require
from ..model import chemical_elements, periodic_cell
from ..model.errors import FileError
from ..model.table import Array, Floats, Table
from .coloring import element_column

_SLACK = 1.2  # of the sum of two covalent radii
_MOST_NEIGHBOURS = 100
_UNIT = {"nm": 0.1, "Bohr": 1.8897}  # an ångström


def find(table: Table, position: Floats, cutoff: float) -> Array:
    """Pairs of rows. With no `cutoff`, elements bond where their covalent radii reach."""
    rows = np.flatnonzero(np.isfinite(position).all(axis=1))
    if cutoff:
        return _within(position, rows, cutoff, periodic_cell.periodic_edges(table.cell, cutoff))
    own = np.zeros((0, 2), np.int64) if table.bonds is None else table.bonds
    index = element_column(table)
    if index is None:
        if table.bonds is None:
            raise FileError("--bonds: no bonds or elements are named; give a length, such as 1.2")
        return own
    # A PDB file lists no bonds for its water, and often none for a ligand.
    codes, labels = table.coded(index)
    radii = np.array([chemical_elements.radius(label) for label in labels])[codes]
    radii *= _SLACK * _UNIT.get(table.units or "", 1)
    rows = np.setdiff1d(rows[radii[rows] > 0], own)
    reach = 2 * radii[rows].max(initial=0)
    edges = periodic_cell.periodic_edges(table.cell, reach)
    pairs = _within(position, rows, reach, edges)
    ways = periodic_cell.wrapped(position[pairs[:, 0]] - position[pairs[:, 1]], edges)
    lengths = np.linalg.norm(ways, axis=1)
    found = pairs[lengths <= radii[pairs].sum(axis=1)]
    return np.concatenate([own, found]) if len(found) else own


def _within(position: Floats, rows: Array, reach: float, edges: Floats) -> Array:
    if not len(rows):
        return np.zeros((0, 2), np.int64)
    points, sources = periodic_cell.with_ghosts(position[rows], edges, reach)
    tree = require("scipy.spatial", "files").KDTree(points)
    some = points[: len(rows) : len(rows) // 50 + 1]
    if (crowd := tree.query_ball_point(some, reach, return_length=True).mean()) > _MOST_NEIGHBOURS:
        raise FileError(
            f"--bonds: {crowd:.0f} points are within {reach:.3g} of each; give a shorter length"
        )
    pairs = tree.query_pairs(reach, output_type="ndarray")
    pairs = np.sort(sources[pairs[pairs[:, 0] < len(rows)]], axis=1)
    if len(edges):  # Each end of a bond that crosses the boundary meets a ghost of the other.
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        pairs = np.column_stack(np.divmod(np.unique(pairs @ (len(rows), 1)), len(rows)))
    return np.asarray(rows[pairs])
