"""The workloads of triangles, which PyVista and spritecast share."""

import itertools

import numpy as np
from numpy.typing import NDArray

import cloud

SIDE = 708  # so many vertices along a sheet give a million triangles
GRAIN_PX = 8.0
GRAIN_RADIUS = GRAIN_PX / 2 * cloud.EYE / cloud.FOCAL_PX

Triangles = NDArray[np.int64]


def sheet(seed: int) -> cloud.Positions:
    """A square of vertices with waves on it, which leans back and fills half the picture."""
    y, x = np.mgrid[-4 : 4 : SIDE * 1j, -5.5 : 5.5 : SIDE * 1j].reshape(2, -1)
    z = 0.3 * np.sin(3 * x + 2 * seed) * np.cos(2 * y - seed)
    return np.column_stack([x, 0.8 * y + 0.6 * z, 0.8 * z - 0.6 * y - 1]).astype(np.float32)


def sheet_triangles(rows: int = SIDE, columns: int = SIDE) -> Triangles:
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    return np.reshape(first + np.array([[0, 1, columns + 1], [0, columns + 1, columns]]), (-1, 3))


def icosahedron() -> tuple[cloud.Positions, Triangles]:
    """Its radius is GRAIN_RADIUS, and its faces point outwards."""
    golden = (1 + 5**0.5) / 2
    corners = [[0, a, b * golden] for a in (-1, 1) for b in (-1, 1)]
    vertices = np.concatenate([np.roll(corners, turn, axis=1) for turn in range(3)])
    near = np.isclose(np.linalg.norm(vertices[:, None] - vertices, axis=2), 2)
    triples = np.argwhere(near[:, :, None] & near[:, None] & near)
    outward = (triples.argmin(axis=1) == 0) & (np.linalg.det(vertices[triples]) > 0)
    scaled = vertices * GRAIN_RADIUS / np.linalg.norm(vertices[0])
    return scaled.astype(np.float32), triples[outward]


class Sheets:
    """Each call draws the next of three sheets, as a `cloud.Stream` does."""

    def __init__(self, draw: cloud.Draw) -> None:
        self._draw = draw
        self._sheets = itertools.cycle([sheet(seed) for seed in (1, 2, 3)])

    def __call__(self) -> cloud.Bytes:
        return self._draw(next(self._sheets))

    def check(self) -> None:
        """A vertex on the rim need not lie in a pixel that is covered."""
        xyz = next(self._sheets)
        inner = xyz.reshape(SIDE, SIDE, 3)[2:-2, 2:-2].reshape(-1, 3)
        cloud.check_picture(self._draw(xyz), inner, size_px=5)
