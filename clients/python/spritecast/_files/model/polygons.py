"""Cuts polygons into triangles."""

from __future__ import annotations

from typing import Any

import numpy as np

from .errors import FileError
from .table import Array


def check_corners(corners: Array, count: int, first: int = 0) -> Array:
    """The same as integers, if each is the number of one of `count` points.

    The file numbers those from `first`.
    """
    wrong = ~((corners >= 0) & (corners < count) & (corners == np.floor(corners)))
    if wrong.any():
        raise FileError(
            f"a face names vertex {corners[wrong][0] + first:.15g}, but there are {count}"
        )
    return corners.astype(np.int64)


def triangulate(points: Array, sizes: Array, corners: Array) -> tuple[Array, Array]:
    """Triangles, and the polygon of each. `corners` lists each polygon's points in turn."""
    counts = np.maximum(sizes.astype(np.int64) - 2, 0)
    polygon = np.repeat(np.arange(len(sizes)), counts)
    starts, firsts = np.cumsum(sizes, dtype=np.int64) - sizes, np.cumsum(counts) - counts
    apex, turn = starts[polygon], np.arange(len(polygon)) - firsts[polygon]
    fans = corners[np.column_stack([apex, apex + turn + 1, apex + turn + 2])]
    if counts.max(initial=0) < 2:
        return fans, polygon
    a, b, c = points[fans.T].astype(float)
    own, normals = np.cross(b - a, c - a), np.zeros((len(sizes), 3))
    np.add.at(normals, polygon, own)
    # A fan is right unless one of its triangles faces the other way.
    for k in np.unique(polygon[np.sum(own * normals[polygon], axis=1) < 0]):
        ring = corners[starts[k] : starts[k] + sizes[k]]
        fans[firsts[k] : firsts[k] + counts[k]] = ring[_clip_ears(points[ring], normals[k])]
    return fans, polygon


def _clip_ears(points: Array, normal: Array) -> Array:
    def side(a: int, b: int, others: Any) -> Any:
        return (points[others] - points[a]) @ np.cross(normal, points[b] - points[a])

    def is_ear(a: int, b: int, c: int) -> bool:
        others = [k for k in left if not (points[k] == points[[a, b, c]]).all(axis=1).any()]
        inside = (side(a, b, others) >= 0) & (side(b, c, others) >= 0) & (side(c, a, others) >= 0)
        return bool(side(a, b, c) > 0 and not inside.any())

    left, triangles = list(range(len(points))), []
    while len(left) > 2:
        turns = [(left[k - 2], left[k - 1], left[k]) for k in range(len(left))]
        triangles.append(next((turn for turn in turns if is_ear(*turn)), turns[0]))
        left.remove(triangles[-1][1])
    return np.array(triangles)
