"""Birds that flock, as agents of a Mesa model, with trails coloured by their heading."""

import numpy as np
from _example import example
from mesa.examples.basic.boid_flockers.model import BoidFlockers

BIRDS, TRAIL = 420, 30
WIDTH, HEIGHT = 192, 108

model = BoidFlockers(BIRDS, WIDTH, HEIGHT, speed=0.5, vision=8, separation=3, cohere=0.012, seed=4)

y, x = np.mgrid[-1:1:64j, -1:1:64j]
dart = np.clip(24 * np.minimum(0.4 * (1 - x) - abs(y), x + 0.45 + 0.7 * abs(y)), 0, 1)

with example(__doc__, picture_step=110) as run:
    scene = run.scene
    scene.view(background="#0a0f1e")
    scene.camera(rect=(0, 0, WIDTH, HEIGHT), flip_y=False)
    wheel = ["#4cc9f0", "#80ed99", "#ffd166", "#ff6392", "#9d8cff", "#4cc9f0"]
    trails = scene.create(
        "trails",
        size=0.55,
        colormap=wheel,
        range=(-np.pi, np.pi),
        opacity=0.7,
        lifetime=TRAIL / 60,
        fade=True,
        capacity=BIRDS * TRAIL,
    )
    birds = scene.create(
        "birds",
        texture=scene.texture("dart", np.dstack([np.ones_like(dart), dart])),
        size=2.4,
        colormap=wheel,
        range=(-np.pi, np.pi),
    )
    for _ in run.steps():
        model.step()
        position = np.array([bird.position for bird in model.agents])
        dx, dy = np.array([bird.direction for bird in model.agents]).T
        heading = np.arctan2(dy, dx)
        with scene.batch():
            birds.update(position, rotation=heading, value=heading)
            trails.append(position, value=heading)
            scene.step()
