"""The main workload, and the check that a picture holds it. Peers and spritecast share both."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 1280, 720
EYE = 10.0
FOV = 45.0
SIZE_PX = 3.0
SPHERE_PX = 6.0
RING = 10
BOND_PX = 12.0
CUBE_PX = 6.0
CATEGORIES = 40
CLUSTERS_RECT = -10, -1e7, 20, 2e7
FOCAL_PX = HEIGHT / 2 / math.tan(math.radians(FOV / 2))

Positions = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Look = Literal["opaque", "alpha", "spheres"]
Draw = Callable[[Positions], Bytes]
"""Replaces every position, draws, and returns the picture in rows from the top."""


class CheckError(Exception):
    """A measured program gave a wrong result, so its time means nothing."""


def check(condition: object, problem: str) -> None:
    if not condition:
        raise CheckError(problem)


def positions(count: int, seed: int = 0) -> Positions:
    return np.random.default_rng(seed).standard_normal((count, 3), dtype=np.float32)


def clusters(count: int) -> tuple[Positions, Bytes]:
    """Points in a plane, nearly all inside CLUSTERS_RECT, and the number of each one's cluster."""
    rng = np.random.default_rng(0)
    codes = rng.integers(0, CATEGORIES, count, np.uint8)
    middles = rng.uniform(-6, 6, (CATEGORIES, 2)).astype(np.float32)
    return (middles[codes] + positions(count)[:, :2]) * np.array([1, 1e6], np.float32), codes


def _crystal(count: int, seed: int) -> Positions:
    side = math.ceil(count ** (1 / 3))
    lattice = np.mgrid[-2 : 2 : side * 1j, -2 : 2 : side * 1j, -2 : 2 : side * 1j].reshape(3, -1).T
    turn = np.linalg.qr(np.random.default_rng(5).standard_normal((3, 3)))[0]
    return np.asarray(lattice[:count] @ turn + 0.003 * positions(count, seed), np.float32)


def _shell(count: int, seed: int) -> Positions:
    xyz = positions(count, seed)
    return np.asarray(3 * xyz / np.linalg.norm(xyz, axis=1, keepdims=True), np.float32)


def _shuffled(count: int, seed: int) -> Positions:
    return np.random.default_rng(0).permutation(_crystal(count, seed))


def _chains(count: int, seed: int) -> Positions:
    """Rings of RING atoms, about 10 px apart, whose centres are the Gaussian cloud."""
    angles = np.arange(RING) * 2 * np.pi / RING
    ring = 0.18 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    turns = np.linalg.qr(np.random.default_rng(seed).standard_normal((count // RING, 3, 3)))[0]
    xyz = positions(count // RING, seed)[:, None] + ring @ turns
    return np.asarray(xyz.reshape(-1, 3), np.float32)


def bonds(count: int) -> NDArray[np.int64]:
    """The pairs of rows that the "chains" layout joins: one for each atom."""
    rows = np.arange(count).reshape(-1, RING)
    return np.stack([rows, np.roll(rows, 1, axis=1)], -1).reshape(-1, 2)


LAYOUTS: dict[str, Callable[[int, int], Positions]] = {
    "gaussian": positions,
    "crystal": _crystal,
    "shell": _shell,
    "shuffled": _shuffled,
    "chains": _chains,
}


def colors(count: int, alpha: bool = False) -> Bytes:
    """RGBA rows. None is near black, so that every sprite shows on the background."""
    rng = np.random.default_rng(99)
    rgba = rng.integers(64, 256, (count, 4), dtype=np.uint8)
    rgba[:, 3] = rng.integers(128, 256, count) if alpha else 255
    return rgba


def orientations(count: int) -> Positions:
    """Quaternions, as x, y, z, w."""
    turns = np.random.default_rng(4).standard_normal((count, 4), dtype=np.float32)
    return np.asarray(turns / np.linalg.norm(turns, axis=1, keepdims=True), np.float32)


def crystal_spacing(count: int) -> float:
    return 4 / (math.ceil(math.pow(count, 1 / 3)) - 1)


def size_px(look: Look) -> float:
    return SPHERE_PX if look == "spheres" else SIZE_PX


def _grown(mask: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    for axis in (0, 1):
        mask = np.any([np.roll(mask, shift, axis) for shift in range(-reach, reach + 1)], axis=0)
    return mask


def check_picture(picture: Bytes, xyz: Positions, size_px: float = SIZE_PX) -> None:
    """Raises unless the picture shows these positions, in many colours, and nothing else."""
    check(picture.shape[:2] == (HEIGHT, WIDTH), f"the picture is {picture.shape}")
    scale = FOCAL_PX / (EYE - xyz[:, 2])
    x = np.floor(WIDTH / 2 + xyz[:, 0] * scale).astype(int)
    y = np.floor(HEIGHT / 2 - xyz[:, 1] * scale).astype(int)
    inside = (x >= 0) & (x < WIDTH) & (y >= 0) & (y < HEIGHT)
    centres = np.zeros((HEIGHT, WIDTH), bool)
    centres[y[inside], x[inside]] = True
    lit = picture[..., :3].max(axis=2) > 8
    missing = (centres & ~lit).sum() / centres.sum()
    check(missing < 0.002, f"{missing:.1%} of the sprites' pixels are dark")
    stray = (lit & ~_grown(centres, math.ceil(size_px))).sum() / lit.sum()
    check(stray < 0.002, f"{stray:.1%} of the lit pixels are far from any sprite")
    check(len(np.unique(picture[lit][::16], axis=0)) > 500, "the sprites lack their colours")


class Stream:
    """Each call draws the next of three different clouds."""

    def __init__(self, draw: Draw, count: int, layout: str = "gaussian") -> None:
        self._draw = draw
        self._clouds = [LAYOUTS[layout](count, seed) for seed in (1, 2, 3)]
        self._frames = 0
        self.size_px = SIZE_PX

    def __call__(self) -> Bytes:
        self._frames += 1
        return self._draw(self._clouds[self._frames % 3])

    def check(self, size_px: float | None = None) -> None:
        """Draws once more. A picture that lags by a frame fails."""
        picture = self()
        check_picture(picture, self._clouds[self._frames % 3], size_px or self.size_px)
