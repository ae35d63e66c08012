"""HOOMD-blue's GSD trajectories."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._extras import require
from ..model import grain_shapes
from ..model.ellipsoid_columns import DIAMETERS
from ..model.errors import log
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Cell, Floats, Mesh, Table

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
    diameters, table.meshes = _shapes(particles)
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
    whole = {name: v for name, v in frame.log.items() if not name.startswith("particles/")}
    ends = [name.rpartition("/")[2] for name in whole]  # HOOMD puts a class's path before each.
    table.add_values(
        {
            end if ends.count(end) == 1 else name: whole[name]
            for name, end in zip(whole, ends, strict=True)
        }
    )
    x, y, z, xy, xz, yz = frame.configuration.box.astype(float)
    z *= frame.configuration.dimensions == 3
    edges = np.array([[x, 0, 0], [xy * y, y, 0], [xz * z, yz * z, z]])
    table.cell = Cell(-edges.sum(axis=0) / 2, edges)
    table.bonds = frame.bonds.group if frame.bonds.N else None
    table.step = int(frame.configuration.step)
    return table


def _shapes(particles: Any) -> tuple[Floats, list[tuple[Mesh, Array]]]:
    """Diameters along each particle's own axes, and meshes. A type's shape overrides `diameter`."""
    meshes: dict[Mesh, Array] = {}
    diameters: Floats = np.repeat(particles.diameter[:, None], 3, axis=1)
    for typeid, shape in enumerate(particles.type_shapes):
        match shape:
            case {"type": "Sphere", "diameter": diameter}:
                diameters[particles.typeid == typeid] = diameter
            case {"type": "Ellipsoid", "a": a, "b": b, "c": c}:
                diameters[particles.typeid == typeid] = 2 * a, 2 * b, 2 * c
            case {"type": _} if mesh := grain_shapes.mesh_of(shape):
                rows = particles.typeid == typeid
                meshes[mesh] = rows | meshes.get(mesh, False)
                diameters[rows] = 2 * np.linalg.norm(mesh.vertices, axis=1).max()
            case {"type": kind}:
                log.warning("shapes of type %s are drawn as spheres of their `diameter`", kind)
    return diameters, list(meshes.items())
