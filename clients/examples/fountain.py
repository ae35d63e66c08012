"""A fountain of sparks. Each is sent once: the server moves it, fades it and reuses its row."""

import numpy as np
from _example import example

PER_STEP, LIFETIME = 400, 2.4

rng = np.random.default_rng(1)

with example(__doc__, picture_step=200) as run:
    scene = run.scene
    scene.view(background="#05060f")
    scene.camera(position=(0, 3.2, 11), target=(0, 1.9, 0))
    sparks = scene.create(
        "sparks",
        shape="glow",
        blend="additive",
        acceleration=(0, -6, 0),
        lifetime=LIFETIME,
        fade=True,
        capacity=round(PER_STEP * 60 * LIFETIME),
        colormap=["#ffb347", "#ff4f6d", "#3d8bff"],
        range=(0, 2),
        opacity=0.5,
    )
    for step in run.steps():
        # One tall jet, inside two rings of jets that turn in opposite ways.
        ring = rng.choice(3, PER_STEP, p=(0.16, 0.34, 0.5))
        angle = rng.integers(0, 12, PER_STEP) * np.pi / 6 + step * 0.004 * (-1.0) ** ring
        outward, upward = np.array([0, 1.25, 2.9])[ring], np.array([8, 6.9, 5.2])[ring]
        velocity = np.column_stack([outward * np.cos(angle), upward, outward * np.sin(angle)])
        velocity += rng.normal(0, 1, (PER_STEP, 3)) * np.where(ring, 0.045, 0.2)[:, None]
        nozzle = velocity * rng.uniform(0, 1 / 60, (PER_STEP, 1))
        sparks.append(nozzle, drift=velocity, value=ring, size=rng.uniform(0.04, 0.12, PER_STEP))
        scene.step()
