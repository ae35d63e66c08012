"""A melt of stiff polymers in a periodic box. A bond that leaves one side enters at the other."""

import numpy as np
from _example import example
from numpy.typing import NDArray
from scipy.spatial import KDTree

CHAINS, BEADS, SIDE = 56, 48, 16.0
BOND, WIDTH = 0.85, 1.4  # Beads of different chains push apart when nearer than WIDTH.
COLORS = ["#f2a541", "#e4572e", "#3e8ed0", "#5cb88a", "#f4ead5", "#9b7fd1"]

random = np.random.default_rng(3)
chain = np.arange(CHAINS * BEADS) // BEADS
first = np.flatnonzero(chain[:-1] == chain[1:])
bonds = np.column_stack([first, first + 1])

# Each chain starts as a random walk that turns a little at every bead.
ways = random.normal(size=(BEADS, CHAINS, 3))
for bead in range(BEADS):
    ways[bead] = ways[bead - 1] + 0.5 * ways[bead]
    ways[bead] /= np.linalg.norm(ways[bead], axis=1, keepdims=True)
xyz = random.uniform(0, SIDE, (CHAINS, 3)) + BOND * ways.cumsum(axis=0)
xyz = xyz.swapaxes(0, 1).reshape(-1, 3)


def relax(xyz: NDArray[np.float64]) -> None:
    """One step of Brownian dynamics, on positions that are not wrapped."""
    near = KDTree(xyz % SIDE, boxsize=SIDE).query_pairs(WIDTH, output_type="ndarray")
    near = near[(chain[near[:, 0]] != chain[near[:, 1]]) | (near[:, 1] - near[:, 0] > 3)]
    for pairs, length, stiffness in ((bonds, BOND, 0.3), (near, WIDTH, 0.12)):
        apart = xyz[pairs[:, 1]] - xyz[pairs[:, 0]]
        apart -= SIDE * np.round(apart / SIDE)
        pull = stiffness * apart * (1 - length / np.linalg.norm(apart, axis=1, keepdims=True))
        np.add.at(xyz, pairs[:, 0], pull)
        np.add.at(xyz, pairs[:, 1], -pull)
    beads = xyz.reshape(CHAINS, BEADS, 3)
    bend = 0.06 * np.diff(beads, 2, axis=1)
    beads -= np.diff(np.pad(bend, ((0, 0), (2, 2), (0, 0))), 2, axis=1)
    xyz += random.normal(0, 0.01, xyz.shape)


with example(__doc__, picture_step=80, lettering=1.5) as run:
    scene = run.scene
    scene.view(background="white", title=f"{CHAINS} chains of {BEADS} beads", tripod=True)
    scene.view(box=[(0, 0, 0), (SIDE,) * 3], shadows=0.55, occlusion=0.35)
    middle = np.full(3, SIDE / 2)
    eye = middle + np.array([26, -48, 20])
    scene.camera(position=eye, target=middle - (0, 0, 0.6), up=(0, 0, 1), fov=24.5)
    melt = scene.create(
        "melt",
        xyz % SIDE,
        shape="sphere",
        size=0.74,
        gloss=0.65,
        value=chain % len(COLORS),
        colormap=COLORS,
        links={"pairs": bonds, "shape": "rod", "size": 0.36, "periodic": True},
    )
    for _ in run.steps():
        relax(xyz)
        melt.update(xyz % SIDE)
        scene.step()
