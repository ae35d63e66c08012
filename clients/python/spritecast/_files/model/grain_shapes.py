"""Meshes for the shapes that a GSD file gives its types of particles."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

import numpy as np

from ..._extras import require
from . import polygons
from .table import Array, Mesh

_ROUNDING_POINTS, _SPHERE_POINTS, _CIRCLE_POINTS = 100, 150, 32


def mesh_of(shape: dict[str, Any]) -> Mesh | None:
    """None for one that needs no mesh, or is unknown. One shape always gives the same object."""
    return _mesh(json.dumps(shape))


@lru_cache(256)
def _mesh(text: str) -> Mesh | None:
    shape = json.loads(text)
    radius = shape.get("rounding_radius", 0)
    match shape:
        case {"type": "ConvexPolyhedron", "vertices": [_, *_] as vertices}:
            points = _swept(vertices, radius * _sphere(_ROUNDING_POINTS if radius else 1))
            return Mesh(*_hull(points), smooth=radius > 0)
        case {"type": "Polygon", "vertices": [_, *_] as vertices}:
            return _polygon(np.array(vertices, float), radius)
        case {"type": "Mesh", "vertices": [_, *_] as vertices, "indices": [_, *_] as faces}:
            corners = polygons.check_corners(np.concatenate(faces), len(vertices))
            points, sizes = np.array(vertices, float), np.array([len(face) for face in faces])
            return Mesh(points, polygons.triangulate(points, sizes, corners)[0])
        case {"type": "SphereUnion", "centers": [_, *_] as centers, "diameters": diameters}:
            ball, triangles = _hull(_sphere(_SPHERE_POINTS))
            points = np.array(centers)[:, None] + np.array(diameters)[:, None, None] / 2 * ball
            starts = len(ball) * np.arange(len(centers))[:, None, None]
            return Mesh(points.reshape(-1, 3), (triangles + starts).reshape(-1, 3), smooth=True)
    return None


def _sphere(count: int) -> Array:
    """A Fibonacci lattice on the unit sphere."""
    k = np.arange(count)
    z, angle = 1 - (2 * k + 1) / count, k * np.pi * (3 - np.sqrt(5))
    across = np.sqrt(1 - z * z)
    return np.column_stack([across * np.cos(angle), across * np.sin(angle), z])


def _swept(vertices: Any, offsets: Array) -> Array:
    return np.reshape(np.array(vertices, float)[:, None] + offsets, (-1, offsets.shape[1]))


def _hull(points: Array) -> tuple[Array, Array]:
    """Its triangles all face outwards, as smooth normals need."""
    # Joggling gives a flat shape a hull too.
    hull = require("scipy.spatial", "gsd").ConvexHull(points, qhull_options="QJ")
    a, b, c = points[hull.simplices.T]
    inwards = np.sum(np.cross(b - a, c - a) * hull.equations[:, :3], axis=1) < 0
    triangles = np.where(inwards[:, None], hull.simplices[:, ::-1], hull.simplices)
    used, renumbered = np.unique(triangles, return_inverse=True)
    return points[used], renumbered.reshape(-1, 3)


def _polygon(outline: Array, radius: float) -> Mesh:
    if radius:  # HOOMD rounds only convex ones.
        angles = np.linspace(0, 2 * np.pi, _CIRCLE_POINTS, endpoint=False)
        outline = _swept(outline, radius * np.column_stack([np.cos(angles), np.sin(angles)]))
        outline = outline[require("scipy.spatial", "gsd").ConvexHull(outline).vertices]
    points, count = np.pad(outline, [(0, 0), (0, 1)]), len(outline)
    return Mesh(points, polygons.triangulate(points, np.array([count]), np.arange(count))[0])
