"""A flight through a wood of billboards, round a camp fire. Each puff of smoke animates alone."""

from typing import Any

import numpy as np
from _example import DT, example
from numpy.typing import NDArray

Array = NDArray[Any]

FRAMES, TREES, PUFF_LIFE = 16, 900, 6
NIGHT, FIRELIGHT = np.array([0.09, 0.13, 0.24]), np.array([1, 0.55, 0.2])
UPRIGHT: dict[str, Any] = {"billboard": "axis", "axis": (0, 0, 1), "anchor": (0.5, 1)}

rng = np.random.default_rng(2)


def spruce() -> Array:
    """A grey tree, which each sprite's colour tints."""
    up, x = np.mgrid[1:0:384j, -1:1:160j]
    droop = up + 0.1 * abs(x) + 0.008 * np.sin(x * 45)
    tier = (droop * 11) % 1
    crown = (abs(x) < (1 - up) * (1.1 - 0.5 * tier)) & (droop > 2 / 11)
    light = np.where(crown, (1 - 0.55 * tier) * (0.75 + 0.25 * abs(x)), 0.5 - 3 * abs(x))
    return np.dstack([light, light, light, crown | (abs(x) < 0.07 * (1 - up))]).clip(0, 1)


def flame(phase: float) -> Array:
    up, x = np.mgrid[1:0:96j, -1:1:64j]
    x = x + 0.25 * up * np.sin(8 * up - phase)
    tongues = 0.78 + 0.22 * np.sin(11 * x + 2 * np.sin(phase))
    heat = (1 - up / tongues - 1.6 * x**2) * np.minimum(10 * up, 1)
    return np.dstack([np.ones_like(heat), 1.1 * heat, 2 * heat - 1.2, 4 * heat]).clip(0, 1)


def puff() -> Array:
    y, x = np.mgrid[-1:1:48j, -1:1:48j]
    lumps = 0.75 + 0.25 * np.sin(6 * x + 2 * np.sin(5 * y)) * np.sin(5 * y + 1)
    return np.dstack([np.ones((48, 48, 3)), lumps * (1 - x**2 - y**2).clip(0) ** 2])


def lit(color: Array, distance: Array) -> Array:
    """Sprites are not lit, so the fire's light and the night's haze go into their colours."""
    far = distance[..., None]
    haze = 1 - np.exp(-((far / 34) ** 2))
    near = color * (1.3 * NIGHT + 3 * FIRELIGHT / (1 + (far / 3.4) ** 2))
    return np.asarray(near * (1 - haze) + NIGHT * haze).clip(0, 1)


def flight(bearing: Array | float) -> Array:
    """How far from the fire the camera is: it swings out among the trees, and back."""
    return np.asarray(15 - 6 * np.cos(2 * bearing))


with example(__doc__, picture_step=400) as run:
    scene = run.scene
    scene.view(background=NIGHT, navigation=False)

    y, x = np.mgrid[-60:60:600j, -60:60:600j]
    soil = lit(rng.uniform(0.85, 1, (600, 600, 1)) * (0.4, 0.42, 0.3), np.hypot(x, y))
    scene.create(
        "ground", [(0, 0)], texture=scene.texture("soil", soil), billboard="none", size=120
    )

    far, bearing = np.sqrt(rng.uniform(6.5**2, 55**2, TREES)), rng.uniform(0, 2 * np.pi, TREES)
    clear = (abs(far - flight(bearing)) > 2.5) & ((far > 10) | (abs(np.sin(bearing)) > 0.6))
    far, bearing = far[clear], bearing[clear]
    scene.create(
        "trees", (far * [np.cos(bearing), np.sin(bearing)]).T, size=rng.uniform(5, 10, len(far)),
        color=lit(rng.uniform(0.7, 1, (len(far), 1)) * (0.5, 0.8, 0.5), far),
        texture=scene.texture("spruce", spruce()), blend="opaque", **UPRIGHT,
    )  # fmt: skip

    ring = np.array([(np.cos(a), np.sin(a), 0.05) for a in np.r_[0:6.28:0.449]])
    scene.create("stones", ring, shape="sphere", size=rng.uniform(0.3, 0.45, 14), color="#7a5238")
    scene.create(
        "logs", 0.7 * ring[::2], direction=(0, 0, 0.5) - 0.6 * ring[::2], shape="rod", size=0.15,
        color="#3a2012",
    )  # fmt: skip
    sheet = np.hstack([flame(2 * np.pi * i / FRAMES) for i in range(FRAMES)])
    scene.create(
        "flames", 0.3 * ring[::3], texture=scene.texture("flame", sheet, columns=FRAMES), fps=20,
        frame=rng.uniform(0, FRAMES, 5), size=rng.uniform(1.2, 2, 5), blend="additive",
        opacity=0.55, **UPRIGHT,
    )  # fmt: skip
    sparks = scene.create(
        "sparks", shape="glow", blend="additive", size=0.1, color="#ffb050", lifetime=2.5, fade=True
    )
    smoke = scene.create(
        "smoke", texture=scene.texture("puff", puff()), size=0.7, color="#d8905a90", spin=0.4,
        lifetime=PUFF_LIFE, fade=True, key="id",
    )  # fmt: skip

    for frame in run.steps():
        angle = 0.1 * (frame * DT - 6)
        eye = (*flight(angle) * np.array([np.cos(angle), np.sin(angle)]), 1.1)
        with scene.batch():
            scene.camera(position=eye, target=(0, 0, 2.1), up=(0, 0, 1), fov=50)
            if frame % 6 == 0:
                sparks.append([(0, 0, 0.8)], drift=[rng.normal((0, 0.2, 1.4), 0.35)])
                wind = rng.normal((0, 0.35, 1), 0.1)
                smoke.append([(0, 0, 1.3)], drift=[wind], data={"id": [frame]})
                smoke.by_key(frame).animate(PUFF_LIFE, size=4, color="#6878a090")
