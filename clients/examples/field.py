"""A 2D meadow of 12,000 turning sprites, most of them out of view.

Drag to pan and scroll to zoom. Click a sprite to change it. The keys 1, 2 and 3 switch the fill.
"""

from typing import Any, Literal

import numpy as np
from _example import SIZE, example
from numpy.typing import NDArray

import spritecast as sc

COUNT, WORLD = 12_000, 6000
FILLS: dict[str, Literal["texture", "white", "corner"]]
FILLS = {"1": "texture", "2": "white", "3": "corner"}
PETALS = [(5, (1, 0.42, 0.5)), (12, (1, 0.96, 0.9)), (6, (0.45, 0.65, 1)), (8, (1, 0.72, 0.2))]


def flower(petals: int, color: tuple[float, float, float]) -> NDArray[np.float64]:
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    radius, lobe = np.hypot(x, y), np.abs(np.cos(petals * np.arctan2(y, x) / 2))
    shade = np.clip(0.55 + 0.5 * radius, 0, 1) * (0.8 + 0.2 * lobe**0.5)
    heart = np.clip((0.24 - radius) * 40, 0, 1)[..., None]
    rgb = (1 - heart) * shade[..., None] * color + heart * np.array([0.98, 0.78, 0.25])
    rgb[0, 0] = color  # The "corner" fill takes its colour from this texel.
    return np.dstack([rgb, np.clip((0.42 + 0.55 * lobe**0.6 - radius) * 40, 0, 1)])


def plant(scene: sc.Scene) -> sc.Sprites:
    rng = np.random.default_rng(3)
    sheet = np.hstack([flower(*kind) for kind in PETALS])
    position = rng.uniform(0, WORLD, (COUNT, 2))
    patches = np.sin(position[:, 0] / 210) + np.cos(position[:, 1] / 160)
    kinds = np.floor(2 + 0.9 * patches + rng.normal(0, 0.4, COUNT)).clip(0, len(PETALS) - 1)
    meadow = scene.create(
        "meadow",
        position,
        texture=scene.texture("flowers", sheet, columns=len(PETALS)),
        frame=kinds,
        size=rng.triangular(22, 40, 96, COUNT),
        rotation=rng.uniform(0, 2 * np.pi, COUNT),
        spin=rng.normal(0, 0.4, COUNT),
    )

    def on_click(event: dict[str, Any]) -> None:
        if hit := event["hit"]:
            row = hit["index"]
            kinds[row] = (kinds[row] + 1) % len(PETALS)
            meadow[row].update(frame=kinds[row])

    def on_key(event: dict[str, Any]) -> None:
        if fill := FILLS.get(event["key"]):
            meadow.update(fill=fill)

    scene.on("click", on_click)
    scene.on("key", on_key)
    return meadow


with example(__doc__, picture_step=1) as run:
    run.scene.view(background="#10291f")
    run.scene.camera(rect=(WORLD / 2, WORLD / 2, *SIZE))
    plant(run.scene)
    for _ in run.steps():
        pass  # The server turns the sprites, and the callbacks do the rest.
