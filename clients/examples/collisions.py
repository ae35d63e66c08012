"""Balls that bounce off one another, and flash when they do. The server finds the contacts."""

import numpy as np
from _example import DT, SIZE, example

rng = np.random.default_rng(5)
position = np.mgrid[30 : SIZE[0] : 47.0, 30 : SIZE[1] : 47.0].reshape(2, -1).T.copy()
radius = rng.triangular(5, 8, 23, len(position))
velocity = rng.normal(0, 32, position.shape)
mass, heat = radius**2, np.zeros(len(position))

with example(__doc__, picture_step=240) as run:
    scene = run.scene
    scene.view(background="#0b1020")
    scene.camera(rect=(0, 0, *SIZE))
    balls = scene.create(
        "balls",
        position,
        size=2 * radius,
        shape="sphere",
        value=heat,
        colormap=["#27508f", "#7a4fc9", "#ff5d73", "#ffc857", "#fff8e1"],
        range=(0, 1),
    )
    flashes = scene.create(
        "flashes", shape="glow", size=70, color="#ffb35c", lifetime=0.4, fade=True, blend="additive"
    )
    for _ in run.steps():
        heat *= 0.95
        contacts = []
        for a, b in scene.collide(balls)["pairs"]:
            normal = (position[b] - position[a]) / np.linalg.norm(position[b] - position[a])
            closing = (velocity[a] - velocity[b]) @ normal
            if closing > 0:
                impulse = 2 * closing * normal / (mass[a] + mass[b])
                velocity[a] -= impulse * mass[b]
                velocity[b] += impulse * mass[a]
                heat[[a, b]] = 1
                contacts.append(position[a] + radius[a] * normal)
        low, high = position < radius[:, None], position > np.subtract(SIZE, radius[:, None])
        velocity[(low & (velocity < 0)) | (high & (velocity > 0))] *= -1
        position += velocity * DT
        with scene.batch():
            balls.update(position, value=heat)
            flashes.append(contacts)
            scene.step()
