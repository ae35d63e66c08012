"""A small game: hold ← or → to turn and ↑ to burn, gather the crystals, and miss the planet."""

import numpy as np
from _example import DT, example

GRAVITY, THRUST, TURN = 60.0, 3.0, 4.0
PLANET, FIELD = 1.3, np.array([16, 9])
HELP = "←  →  turn      ↑  burn"

rng = np.random.default_rng(6)
held: set[str] = set()


def launch() -> tuple[np.ndarray, np.ndarray, float, int]:
    """The ship's position, velocity and heading, and the score."""
    return np.array([-6.0, 0]), np.array([0, -2.45]), -np.pi / 2, 0


def somewhere(count: int) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi, count)
    spots = np.column_stack([np.cos(angle), np.sin(angle)]) * rng.uniform(0.55, 0.9, (count, 1))
    return np.asarray(spots * FIELD / 2)


with example(__doc__, picture_step=330) as run:
    scene = run.scene
    scene.view(background="#060814", hud=False, navigation=False)
    scene.camera(rect=(*-FIELD / 2, *FIELD))
    stars = rng.uniform(-1, 1, (1600, 2)) * FIELD
    scene.create("stars", stars, size_px=2, opacity=rng.uniform(0.1, 0.8, len(stars)))
    scene.create("air", [(0, 0)], shape="glow", blend="additive", size=5 * PLANET, color="#4080ff")
    scene.create("planet", [(0, 0)], shape="sphere", size=2 * PLANET, color="#4a86d8")
    crystals = scene.create(
        "crystals", somewhere(7), shape="square", size=0.22, color="#ffd45a", rotation=0.6, spin=2
    )
    exhaust = scene.create(
        "exhaust", shape="glow", blend="additive", size=0.3, color="#ff8a3a", lifetime=0.5,
        fade=True, capacity=64,
    )  # fmt: skip
    position, velocity, heading, score = launch()
    path = scene.create("path", [position], size=0, color="#8ff0dc", trail=240)
    ship = scene.create("ship", [position], shape="arrow", size=0.2, length=0.6, layer=1)
    scene.create("help", [(0, -24)], text=HELP, space="screen", corner=(0.5, 1), color="#a6acb4")
    board = scene.create("score", [(20, 16)], text="0", space="screen", anchor=(0, 0), size_px=32)
    scene.on("key", lambda event: held.add(event["key"]))
    scene.on("key_up", lambda event: held.discard(event["key"]))

    for _ in run.steps():
        heading += TURN * DT * (("right" in held) - ("left" in held))
        ahead = np.array([np.cos(heading), np.sin(heading)])
        if "up" in held:
            velocity += THRUST * DT * ahead
            exhaust.append([position], drift=[velocity - 4 * ahead + rng.normal(0, 0.4, 2)])
        velocity -= GRAVITY * DT * position / np.linalg.norm(position) ** 3
        position += DT * velocity
        if np.linalg.norm(position) < PLANET or (abs(position) > FIELD).any():
            position, velocity, heading, score = launch()
            path = scene.create("path", [position], size=0, color="#8ff0dc", trail=240)
        touched = scene.query(sphere={"center": (*position, 0), "radius": 0.3}, id="crystals")
        for hit in touched["hits"]:
            crystals[hit["indices"]].update(somewhere(len(hit["indices"])))
            score += len(hit["indices"])
        with scene.batch():
            path.update([position])
            ship.update([position - 0.3 * ahead], direction=[ahead])
            board.update(text=f"Crystals: {score}")
            scene.step()
