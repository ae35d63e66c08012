"""A forest of upright billboards that sway as flipbooks. After set-up, nothing is sent."""

from typing import Any

import numpy as np
from _example import example
from numpy.typing import NDArray

FRAMES, TREES = 12, 2600
SKY = np.array([0.93, 0.8, 0.7])
EYE = np.array([0, 13, 62])

Array = NDArray[Any]


def fir(phase: float) -> Array:
    """One frame of a grey tree, which each sprite's colour tints."""
    up, x = np.mgrid[1:0:192j, -1:1:96j]
    x = x - 0.1 * up**2 * np.sin(phase)
    tier = ((up - 0.1 + 0.07 * np.abs(x)) * 7) % 1
    reach = (1 - up) * (1 - 0.42 * tier) * (1 + 0.05 * np.sin(up * 150))
    crown = (np.abs(x) < reach) & (up > 0.1)
    trunk = (np.abs(x) < 0.06) & (up < 0.2)
    light = np.where(crown, (0.97 - 0.2 * tier) * np.where(x < 0, 1, 0.86), 0.5)
    return np.dstack([light, light, light, crown | trunk])


def on_ground(x: Array, z: Array) -> Array:
    height = 3.5 * np.sin(x / 17 + 1) * np.cos(z / 21) + 2 * np.sin(z / 13 + x / 29) - 0.07 * z
    return np.column_stack([x, height, z])


def misted(color: Array, position: Array) -> Array:
    """Sprites are not lit, so the distance goes into their colour."""
    mist = 1 - np.exp(-((np.linalg.norm(position - EYE, axis=1, keepdims=True) / 125) ** 2))
    return np.asarray(color * (1 - mist) + SKY * mist)


def river(position: Array) -> Array:
    """How far each point is from the middle of the river."""
    return np.asarray(abs(position[:, 0] - 13 * np.sin(position[:, 2] / 17)))


rng = np.random.default_rng(7)

with example(__doc__, picture_step=1) as run:
    scene = run.scene
    scene.view(background=SKY)
    scene.camera(position=EYE, target=(0, 3, 0))

    x, z = np.mgrid[-130:130:0.4, -110:60:0.4].reshape(2, -1)
    ground = on_ground(x, z)
    bank = np.clip(river(ground) - 2.5, 0, 1)[:, None]
    soil = bank * np.array([0.2, 0.36, 0.22]) + (1 - bank) * np.array([0.55, 0.74, 0.82])
    scene.create("ground", ground, color=misted(soil, ground), size=0.8)

    roots = on_ground(rng.uniform(-125, 125, TREES), rng.uniform(-108, 44, TREES))
    roots = roots[river(roots) > 5.5]
    autumn = rng.random((len(roots), 1)) < 0.12
    leaves = np.where(autumn, (0.85, 0.52, 0.16), (0.1, 0.4, 0.3))
    sheet = np.hstack([fir(2 * np.pi * frame / FRAMES) for frame in range(FRAMES)])
    scene.create(
        "trees",
        roots,
        texture=scene.texture("fir", sheet, columns=FRAMES),
        billboard="axis",
        anchor=(0.5, 1),
        size=rng.uniform(4.5, 9, len(roots)),
        color=misted(leaves * rng.uniform(0.7, 1.15, (len(roots), 1)), roots),
        frame=rng.uniform(0, FRAMES, len(roots)),
        fps=8,
    )
    for _ in run.steps():
        pass
