"""Wolves hunt sheep, and both are born and die. Click an animal to follow it for life."""

import itertools
from contextlib import suppress
from typing import Any

import numpy as np
from _example import DT, example
from numpy.typing import NDArray

import spritecast as sc

Array = NDArray[Any]

FIELD, SHEEP, WOLVES = np.array([28, 15.75]), 55, 4
FRAMES, TURN = 8, 12  # The model takes a turn at every 12th frame, and the server glides between.
ANIMAL = np.dtype([("id", "i8"), ("place", "c16"), ("heading", "f8"), ("turns left", "i8")])

rng = np.random.default_rng(4)
ids = itertools.count()


def paint(ovals: list[tuple[float, float, float, float, float]]) -> Array:
    """Shaded grey ovals, each (x, y, half length, half width, brightness)."""
    y, x = np.mgrid[-0.5:0.5:48j, -1:1:96j]
    image = np.zeros((*x.shape, 4))
    for cx, cy, length, width, grey in ovals:
        out = np.hypot((x - cx) / length, (y - cy) / width)
        image[out < 1] = 1
        image[out < 1, :3] = grey * (1 - 0.22 * out[out < 1, None] ** 3)
    return image


def walker(wolf: bool, phase: float) -> Array:
    """One frame of an animal seen from above, facing right."""
    swing, sides = 0.16 * np.sin(phase), (-1, 1)
    stance, coat = (0.2, 0.3) if wolf else (0.36, 0.2)
    legs = [(0.3 * e + e * s * swing, s * stance, 0.15, 0.06, coat) for e in sides for s in sides]
    if wolf:
        tail = [(-0.88, swing / 2, 0.11, 0.07, 0.9), (-0.68, swing / 3, 0.25, 0.12, 0.5)]
        body = [(-0.15, 0, 0.4, 0.19, 0.5), (0.22, 0, 0.3, 0.25, 0.62), (0, 0, 0.45, 0.09, 0.4)]
        head = [(0.92, 0, 0.05, 0.05, 0.1), (0.75, 0, 0.17, 0.09, 1), (0.57, 0, 0.18, 0.19, 0.8)]
        face = [(0.46, s * 0.16, 0.11, 0.06, 0.25) for s in sides]
        face += [(0.66, s * 0.09, 0.035, 0.025, 0) for s in sides]
        return paint(legs + tail + body + head + face)
    head = [(0.68, 0, 0.24, 0.16, 0.2), (0.6, 0, 0.07, 0.3, 0.2)]
    wool = [(0.44 * np.cos(a) - 0.1, 0.2 * np.sin(a), 0.2, 0.2, 1.0) for a in np.r_[0:6.28:0.628]]
    return paint(legs + head + wool + [(-0.1, 0, 0.45, 0.25, 1)])


def born(places: Array) -> Array:
    young = [(next(ids), z, rng.uniform(0, 2 * np.pi), rng.integers(15, 120)) for z in places]
    return np.array(young, ANIMAL)


def nearest(animals: Array, others: Array) -> Array:
    """The way from each animal to the nearest other one. Places are complex numbers."""
    ways = others["place"] - animals["place"][:, None]
    ways[ways == 0] = 99
    return np.asarray(ways[np.arange(len(ways)), abs(ways).argmin(axis=1)])


def away(way: Array, reach: float) -> Array:
    return np.asarray(-3 * way / abs(way) * np.exp(-((abs(way) / reach) ** 2)))


def live(herd: Array, wish: Array, speed: float, room: int) -> Array:
    """One turn: steer, walk, age and breed. Whoever is alive comes back, in any order."""
    x, y = 2.5 * herd["place"].real / FIELD[0], 2.8 * herd["place"].imag / FIELD[1]
    wish = wish + away(nearest(herd, herd), 5 * speed) - x**9 - 1j * y**9
    bend = np.angle(1 + wish / np.exp(1j * herd["heading"]))
    herd["heading"] += bend.clip(-0.4, 0.4) + rng.normal(0, 0.1, len(herd))
    herd["place"] += speed * np.exp(1j * herd["heading"])
    herd["turns left"] -= 1
    alive = herd[herd["turns left"] > 0]
    parents = rng.choice(herd, (room - len(alive) + 3) // 4)
    return rng.permutation(np.concatenate([alive, born(parents["place"] + 0.5)]))


def rows(herd: Array) -> dict[str, Any]:
    position = np.column_stack([herd["place"].real, herd["place"].imag])
    return {"position": position, "rotation": herd["heading"], "data": herd[["id", "turns left"]]}


def follow(event: dict[str, Any]) -> None:
    hit = event["hit"]
    with suppress(sc.Error):  # It may have died since the picture that was clicked.
        scene.camera(follow=hit and {"id": hit["id"], "key": hit["data"]["id"]})


sheep, wolves = (born(rng.uniform(-0.38, 0.38, (n, 2)) * FIELD @ [1, 1j]) for n in (SHEEP, WOLVES))

with example(__doc__, picture_step=260) as run:
    scene = run.scene
    scene.view(background="#6f9c4c")
    scene.camera(rect=(*-FIELD / 2, *FIELD), flip_y=False)
    tufts = rng.uniform(-1, 1, (6000, 2)) * FIELD
    scene.create(
        "grass", tufts, value=rng.random(len(tufts)), colormap=["#527f38", "#8fb962"],
        size=(0.07, 0.26), rotation=rng.normal(0, 0.3, len(tufts)), pick="none",
    )  # fmt: skip
    for name, herd, size in (("sheep", sheep, 0.62), ("wolves", wolves, 1.1)):
        color = "#c4ccdc" if herd is wolves else "ivory"
        frames = [walker(herd is wolves, 2 * np.pi * i / FRAMES) for i in range(FRAMES)]
        texture = scene.texture(name, np.hstack(frames), columns=FRAMES)
        scene.create(
            name, **rows(herd), key="id", texture=texture, fps=14, size=size, color=color,
            trail=16, links={"size_px": 2.5},
        )  # fmt: skip
    scene.on("click", follow)

    for frame in run.steps():
        if frame % TURN == 0:
            threat, prey = nearest(sheep, wolves), nearest(wolves, sheep)
            sheep["turns left"][abs(threat) < 0.7] = 0
            sheep = live(sheep, away(threat, 3.5), 0.18, SHEEP)
            wolves = live(wolves, prey / abs(prey), 0.4, WOLVES)
            with scene.batch():
                scene.step()
                scene.animate("sheep", TURN * DT, **rows(sheep))
                scene.animate("wolves", TURN * DT, **rows(wolves))
