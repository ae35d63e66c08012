"""Where a cell starts, in the formats that store only its edges."""

from __future__ import annotations

import numpy as np

from .table import Cell, Floats

_SAMPLE = 10_000
_TOLERANCE = 0.01  # the share of atoms that may lie outside, as whole molecules' do
_SLACK = 0.02  # of an edge: atoms drift out between one wrapping and the next
_OTHER_UNIT = 5  # a ratio of sizes that no barostat explains


class UnplacedCell(Cell):
    """One whose origin is not the file's own."""


def at_zero(edges: Floats) -> Cell:
    return UnplacedCell(np.zeros(3), np.array(edges, float))


def placed(shift: Floats, edges: Floats) -> Cell:
    return UnplacedCell(shift @ edges, np.array(edges, float))


def shift_for(position: Floats, edges: Floats) -> Floats:
    """The origin that holds the atoms, in shares of the edges.

    Engines start their box at 0 or centre it there, unless, like LAMMPS, they allow any place.
    """
    points = position[:: len(position) // _SAMPLE + 1]
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points) or not np.isfinite(edges).all():
        return np.zeros(3)
    # GROMACS keeps the atoms of a tilted cell in an upright one.
    if np.mean((points >= 0) & (points <= np.diag(edges)), axis=0).min() >= 1 - _TOLERANCE:
        return np.zeros(3)
    shares = points @ np.linalg.pinv(edges)
    centred = (shares.min(axis=0) + shares.max(axis=0)) / 2 - 0.5
    shifts = np.array([np.zeros(3), np.full(3, -0.5), centred])
    held = np.mean(np.abs(shares - shifts[:, None] - 0.5) <= 0.5 + _SLACK, axis=1)
    best = np.argmax(held >= held.max(axis=0) - _TOLERANCE, axis=0)
    return np.asarray(shifts[best, range(3)])


def from_topology(own: Cell | None, stated: Cell | None) -> Cell | None:
    """About the middle of the topology's cell, which a barostat leaves in place."""
    if not isinstance(own, UnplacedCell) or stated is None or isinstance(stated, UnplacedCell):
        return own
    # An XTC file from LAMMPS is in nm, whatever the unit of its data file.
    sizes = np.linalg.norm(own.edges), np.linalg.norm(stated.edges)
    if max(sizes) > _OTHER_UNIT * min(sizes):
        return own
    return Cell(stated.origin + (stated.edges - own.edges).sum(axis=0) / 2, own.edges)
