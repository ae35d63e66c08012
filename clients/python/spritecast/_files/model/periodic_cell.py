"""Distances in a periodic cell."""

from __future__ import annotations

from itertools import product

import numpy as np

from .table import Array, Cell, Floats


def spanning_edges(cell: Cell | None) -> Floats:
    """Those that are not 0, as rows. There are none unless they span a plane or a space."""
    edges = cell.edges[cell.edges.any(axis=1)] if cell else np.zeros((0, 3))
    if len(edges) < 2 or not np.isfinite(edges).all():
        return np.zeros((0, 3))
    directions = edges / np.linalg.norm(edges, axis=1, keepdims=True)
    return edges if np.linalg.matrix_rank(directions, 1e-6) == len(edges) else np.zeros((0, 3))


def periodic_edges(cell: Cell | None, reach: float = 0) -> Floats:
    """Less any that is no longer than `reach`, as a placeholder's or a flat world's are."""
    if cell is None or not len(spanning_edges(cell)):
        return np.zeros((0, 3))
    return np.asarray(cell.edges[(np.linalg.norm(cell.edges, axis=1) > reach) & cell.periodic])


def links_wrap(position: Floats, pairs: Array, cell: Cell | None) -> bool:
    """Whether to draw them as periodic, which the server does along every edge or none."""
    edges = spanning_edges(cell)
    if cell is None or not len(edges):
        return False
    ways = position[pairs[:, 1]] - position[pairs[:, 0]]
    crossed = (np.abs(ways @ np.linalg.pinv(edges)) > 0.5).any(axis=0)
    closed = ~np.array(cell.periodic)[cell.edges.any(axis=1)]
    return bool(crossed.any() and not (crossed & closed).any())


def wrapped(ways: Floats, edges: Floats) -> Floats:
    """Their shortest images, for those that are under half the cell's width."""
    return ways - np.round(ways @ np.linalg.pinv(edges)) @ edges if len(edges) else ways


def with_ghosts(points: Floats, edges: Floats, reach: float) -> tuple[Floats, Array]:
    """The points in one cell, then their images within `reach` of it; and the row of each."""
    rows = np.arange(len(points))
    if not len(edges):
        return points, rows
    points, inverse = wrapped(points, edges), np.linalg.pinv(edges)
    places, limits = points @ inverse, 0.5 + reach * np.linalg.norm(inverse, axis=0)
    near_edge = np.flatnonzero((np.abs(places) >= 1 - limits).any(axis=1))
    images, sources = [points], [rows]
    for shift in filter(any, product((-1, 0, 1), repeat=len(edges))):
        sources.append(near_edge[(np.abs(places[near_edge] + shift) <= limits).all(axis=1)])
        images.append(points[sources[-1]] + np.array(shift) @ edges)
    return np.concatenate(images), np.concatenate(sources)
