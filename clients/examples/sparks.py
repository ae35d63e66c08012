"""Sparks from a grinder. Each is a glow, stretched along its velocity and coloured by its heat."""

import numpy as np
from _example import DT, example

COUNT, GRAVITY, DRAG = 2600, 7.0, 0.7
SOURCE = np.array([-3.6, 1.7, 0])

rng = np.random.default_rng(5)
xyz, velocity = np.tile(SOURCE, (COUNT, 1)), np.zeros((COUNT, 3))
heat, cooling = np.zeros(COUNT), rng.uniform(0.4, 1.2, COUNT)

with example(__doc__, picture_step=200) as run:
    scene = run.scene
    scene.view(background="#050407")
    scene.camera(position=(0.4, 2.3, 9), target=(0.4, 1.15, 0), fov=32)
    scene.create("flash", [SOURCE], shape="glow", blend="additive", size=1.3, color="#ff9a40")
    sparks = scene.create(
        "sparks",
        xyz,
        direction=velocity,
        value=heat,
        shape="glow",
        billboard="direction",
        stretch=0.09,
        anchor=(0.5, 1),
        size=rng.uniform(0.02, 0.05, COUNT),
        blend="additive",
        colormap=["#000000", "#8a1500", "#ff5a0a", "#ffb03a", "#fff3d0"],
        range=(0, 1),
    )
    for _ in run.steps():
        fresh = np.flatnonzero(heat <= 0)[:40]
        aim = rng.normal([1, 0.16, 0], [0, 0.17, 0.2], (len(fresh), 3))
        velocity[fresh] = aim * rng.uniform(2.5, 10, (len(fresh), 1))
        xyz[fresh] = SOURCE - velocity[fresh] * rng.uniform(0, DT, (len(fresh), 1))
        heat[fresh] = 1

        velocity -= DT * (DRAG * velocity + [0, GRAVITY, 0])
        xyz += DT * velocity
        heat -= DT * cooling
        landed = (xyz[:, 1] < 0) & (velocity[:, 1] < 0)
        velocity[landed] *= rng.uniform([0.3, -0.7, 0.3], [0.9, -0.2, 1.5], (landed.sum(), 3))

        sparks.update(xyz, direction=velocity, value=heat)
        scene.step()
