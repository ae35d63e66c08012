"""A dam breaks against a block: a position-based fluid (Macklin and Müller, 2013) as a liquid."""

import numpy as np
from _example import example
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

Floats = NDArray[np.float32]

# A length of 1 is the particles' spacing, and a time of 1 is a step.
TANK = np.array([76, 20, 30], np.float32)
BLOCK = np.array([[47, -9, 9], [53, 6, 21]], np.float32)
COLUMN = (22, 28, 30)
GRAVITY, REACH, REST_DENSITY, VISCOSITY, ITERATIONS = 0.007, 1.9, 2.2, 0.006, 4


def confine(xyz: Floats) -> Floats:
    """Keeps particles in the tank, and pushes those in the block out through its nearest face."""
    depths = np.hstack([xyz - BLOCK[0], BLOCK[1] - xyz]) + 0.5
    inside = np.flatnonzero(depths.min(axis=1) > 0)
    face = depths[inside].argmin(axis=1)
    xyz[inside, face % 3] += depths[inside, face] * np.where(face < 3, -1, 1)
    # The jitter keeps particles from piling up in the plane of a wall.
    margin = 0.5 + 0.02 * rng.random(xyz.shape, np.float32)
    return np.asarray(xyz.clip(margin, np.add(TANK, [0, np.inf, 0]) - margin), np.float32)


def advance(before: Floats, velocity: Floats) -> tuple[Floats, Floats]:
    xyz = confine(before + velocity - np.array([0, GRAVITY, 0], np.float32))
    pairs = KDTree(xyz).query_pairs(REACH, output_type="ndarray")
    signs = np.tile(np.array([1, -1], np.float32), len(pairs))
    rows = np.arange(0, pairs.size + 1, 2)
    difference = csr_array((signs, pairs.ravel(), rows), (len(pairs), len(xyz)))
    total = abs(difference)
    for _ in range(ITERATIONS):
        apart = difference @ xyz
        distance = np.sqrt(np.einsum("ij,ij->i", apart, apart)) + 1e-6
        nearness = np.maximum(1 - distance / REACH, 0)
        slope = 2 * nearness / REACH
        excess = total.T @ nearness**2 - REST_DENSITY
        pressure = np.maximum(excess, 0.01 * excess) / (total.T @ slope**2 + 2)
        push = (total @ pressure) * slope + 0.02 * nearness**4
        xyz = confine(xyz + difference.T @ (apart * (push / distance)[:, None]))
    velocity = xyz - before
    return xyz, velocity - VISCOSITY * (difference.T @ (difference @ velocity * nearness[:, None]))


def corners(low: ArrayLike, high: ArrayLike) -> Floats:
    return np.where(np.indices((2, 2, 2)).reshape(3, -1).T, high, low).astype(np.float32)


def triangles(*sides: list[int]) -> list[list[int]]:
    return [triangle for a, b, c, d in sides for triangle in ([a, b, c], [a, c, d])]


SIDES, TOP = ([0, 1, 3, 2], [4, 5, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]), [2, 3, 7, 6]

rng = np.random.default_rng(0)
START = np.indices(COLUMN, np.float32).reshape(3, -1).T + 0.5

with example(__doc__, picture_step=116) as run:
    scene = run.scene
    scene.view(
        background="#f1f3f6", legend="water", occlusion=0.35, shadows=0.6, light=(0.45, 1, 0.7)
    )
    scene.camera(position=(104, 56, 100), target=(41, 5, 15), up=(0, 1, 0), fov=28)
    tank = corners((-0.4, 0, -0.4), TANK + 0.4)
    base = corners((-2, -1.5, -2), (TANK[0] + 2, 0, TANK[2] + 2))
    scene.create("base", base, faces=triangles(*SIDES, TOP), color="#fffaf0", gloss=0)
    scene.create("glass", tank, faces=triangles(*SIDES), color="#cfe6f2", opacity=0.1)
    block = corners(np.maximum(BLOCK[0], 0), BLOCK[1])
    scene.create("block", block, faces=triangles(*SIDES, TOP), color="#e8853d")
    water = scene.create(
        "water",
        START,
        shape="liquid",
        size=1.1,
        gloss=0.85,
        data={"speed": np.zeros(len(START))},
        color_by="speed",
        colormap=["#1259b8", "#2f9fe6", "#d9f4ff"],
        range=(0, 0.9),
    )
    for step in run.steps():
        if step % 600 == 0:
            xyz, velocity = START, np.zeros_like(START)
        xyz, velocity = advance(xyz, velocity)
        water.update(xyz, data={"speed": np.linalg.norm(velocity, axis=1)})
        scene.step()
