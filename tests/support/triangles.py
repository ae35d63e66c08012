"""Triangles as the protocol defines them: each pixel's ray is cast at each, in doubles."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from support.stage import HEIGHT, WIDTH

PIXELS = np.stack(np.mgrid[:WIDTH, :HEIGHT], -1).swapaxes(0, 1) + 0.5


def hull(points):
    """The points' convex hull, as vertices and triangles that face outwards."""
    points = np.asarray(points, float)
    made = ConvexHull(points)
    a, b, c = points[made.simplices].swapaxes(0, 1)
    outwards = (np.cross(b - a, c - a) * made.equations[:, :3]).sum(axis=1) > 0
    return points, np.where(outwards[:, None], made.simplices, made.simplices[:, ::-1])


def globe(count):
    """A unit sphere of so many vertices."""
    z, angle = np.linspace(-1, 1, count), np.arange(count) * 2.399963
    return hull(np.c_[np.sqrt(1 - z * z)[:, None] * np.c_[np.cos(angle), np.sin(angle)], z])


def grid(columns, rows):
    """The triangles that join `rows` lines of `columns` points."""
    first = np.arange(columns * rows).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    return (first + np.array([[0, 1, columns + 1], [0, columns + 1, columns]])).reshape(-1, 3)


class Traced(NamedTuple):
    face: np.ndarray  # -1 where there is none
    depth: np.ndarray
    weights: np.ndarray
    sure: np.ndarray  # no edge is so near that rounding could matter


def _cast(camera, corners, pixels, clip):
    origin, direction = (np.broadcast_to(v, (HEIGHT, WIDTH, 3)) for v in camera.rays(pixels))
    face, depth = np.full((HEIGHT, WIDTH), -1), np.full((HEIGHT, WIDTH), np.inf)
    weights = np.zeros((HEIGHT, WIDTH, 3))
    for number, (a, b, c) in enumerate(corners):
        normal = np.cross(b - a, c - a)
        t = ((a - origin) @ normal) / (direction @ normal)
        point = origin + t[..., None] * direction
        v, w = (
            (point - a) @ np.cross(*pair) / (normal @ normal)
            for pair in ((c - a, normal), (normal, b - a))
        )
        hit = (v >= 0) & (w >= 0) & (v + w <= 1) & (t < depth)
        hit &= (t > 0) | (not camera.perspective)
        for *way, offset in clip:
            hit &= point @ way <= offset
        face[hit], depth[hit], weights[hit] = number, t[hit], np.stack([1 - v - w, v, w], -1)[hit]
    return face, depth, weights


def trace(camera, corners, clip=()):
    """`corners` is an array [m, 3, 3]."""
    with np.errstate(all="ignore"):
        face, depth, weights = _cast(camera, corners, PIXELS, clip)
        beside = _cast(camera, corners, PIXELS + 0.004, clip)[0]
    return Traced(face, depth, weights, face == beside)


def lit_by_default(camera, color, normal):
    """A colour of bytes under the default light, for unit normals on the eye's side."""
    seen = normal @ np.transpose([camera.right, -camera.up, camera.forward])
    diffuse = np.minimum(0.25 + 0.8 * np.maximum(seen @ [-0.36, -0.48, -0.8], 0), 1)
    specular = 0.4 * np.maximum(seen @ [-0.1897, -0.253, -0.9487], 0) ** 32
    return np.minimum(color * diffuse[..., None] + 255 * specular[..., None], 255)


def facet_normals(camera, corners):
    """On the side that the camera sees."""
    a, b, c = np.swapaxes(corners, 0, 1)
    normals = np.cross(b - a, c - a)
    sight = a - camera.eye if camera.perspective else camera.forward
    normals *= -np.sign((normals * sight).sum(axis=1, keepdims=True))
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)
