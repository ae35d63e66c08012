"""HOOMD-blue's GSD trajectories."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._extras import require
from ..model.ellipsoid_columns import DIAMETERS
from ..model.errors import log
from ..model.reader_interface import File, Loads, counted
from ..model.table import Cell, Floats, Table

_PROPERTIES = ("diameter", "mass", "charge", "body", "velocity", "image", "orientation", "angmom")


def read(file: File) -> Loads:
    held = file.hold(lambda: require("gsd.hoomd", "gsd").open(file.path, "r"))
    return counted(len(held()), lambda k: _table(held(), k))


def _table(trajectory: Any, k: int) -> Table:
    frame = trajectory[k]
    particles = frame.particles
    table = Table.of({"position": particles.position}, atomic=True)
    named = particles.typeid.max(initial=0) < len(particles.types)
    table.add("type", particles.typeid, particles.types if named else None)
    diameters = _diameters(particles)
    for name in _PROPERTIES:
        # The library fills in a default for what the file lacks.
        stored = (trajectory.file.chunk_exists(j, f"particles/{name}") for j in (0, k))
        if name == "diameter":
            table.add(name, diameters.max(axis=1))
        elif any(stored):
            table.add(name, getattr(particles, name))
    if any(shape and shape.get("type") == "Ellipsoid" for shape in particles.type_shapes):
        for name, column in zip(DIAMETERS, diameters.T, strict=True):
            table.add(name, column)
    for name, logged in frame.log.items():
        if name.startswith("particles/"):
            table.add(name.removeprefix("particles/"), logged)
    x, y, z, xy, xz, yz = frame.configuration.box.astype(float)
    z *= frame.configuration.dimensions == 3
    edges = np.array([[x, 0, 0], [xy * y, y, 0], [xz * z, yz * z, z]])
    table.cell = Cell(-edges.sum(axis=0) / 2, edges)
    table.bonds = frame.bonds.group if frame.bonds.N else None
    table.step = int(frame.configuration.step)
    return table


def _diameters(particles: Any) -> Floats:
    """Along each particle's own axes. Its type's shape overrides its `diameter`."""
    diameters: Floats = np.repeat(particles.diameter[:, None], 3, axis=1)
    for typeid, shape in enumerate(particles.type_shapes):
        match shape:
            case {"type": "Sphere", "diameter": diameter}:
                diameters[particles.typeid == typeid] = diameter
            case {"type": "Ellipsoid", "a": a, "b": b, "c": c}:
                diameters[particles.typeid == typeid] = 2 * a, 2 * b, 2 * c
            case {"type": kind} if reach := _reach(shape):
                diameters[particles.typeid == typeid] = 2 * reach
                log.warning("shapes of type %s are drawn as their bounding spheres", kind)
            case {"type": kind}:
                log.warning("shapes of type %s are drawn as spheres of their `diameter`", kind)
    return diameters


def _reach(shape: dict[str, Any]) -> float:
    """How far a polygon, a polyhedron or a union of spheres extends from its origin, or 0."""
    points = shape.get("vertices") or shape.get("centers") or [[0]]
    rounding = shape.get("rounding_radius", 0) + np.divide(shape.get("diameters", 0), 2)
    return float(np.max(np.linalg.norm(points, axis=1) + rounding))
