"""A flock that circles its roost. Each bird is an arrow along its velocity."""

import numpy as np
from _example import DT, example

COUNT, SIGHT, ROOM = 900, 1.2, 0.7
ROOST_RADIUS, CRUISE = 5.0, 4.0

rng = np.random.default_rng(3)
angle = rng.uniform(0, 2 * np.pi, COUNT)
outward = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(COUNT)])
xyz = (ROOST_RADIUS * outward + rng.normal(0, 0.7, (COUNT, 3))).astype("f4")
velocity = (CRUISE * np.cross([0, 0, 1], outward) + rng.normal(0, 1, (COUNT, 3))).astype("f4")


def steering() -> np.ndarray:
    """Fly as the neighbours do, keep clear of them, and follow a wavy ring around the roost."""
    squares = (xyz**2).sum(axis=1)
    apart = squares[:, None] + squares - 2 * xyz @ xyz.T
    seen, crowding = (apart < SIGHT**2).astype("f4"), np.maximum(1 - apart / ROOM**2, 0)
    align = seen @ velocity / seen.sum(axis=1, keepdims=True) - velocity
    avoid = xyz * crowding.sum(axis=1, keepdims=True) - crowding @ xyz
    bearing = np.arctan2(xyz[:, 1], xyz[:, 0])
    ring = np.column_stack([np.cos(bearing), np.sin(bearing), 0.1 * np.sin(3 * bearing)])
    cruise = velocity * (CRUISE / np.linalg.norm(velocity, axis=1, keepdims=True) - 1)
    return np.asarray(2 * align + 30 * avoid + 2 * (ROOST_RADIUS * ring - xyz) + 1.5 * cruise)


with example(__doc__, picture_step=300, lettering=1.5) as run:
    scene = run.scene
    scene.view(background="white", legend="flock", tripod=True, occlusion=0.6)
    scene.camera(position=(4, -20, 14), target=(0.3, -1.2, 0), up=(0, 0, 1), fov=30)
    flock = scene.create(
        "flock",
        xyz,
        direction=velocity,
        shape="arrow",
        length=0.16,
        size=0.14,
        data={"climb (m/s)": velocity[:, 2]},
        color_by="climb (m/s)",
        colormap=["#2166ac", "#67a9cf", "#d8d2c4", "#ef8a62", "#b2182b"],
        range=(-2, 2),
    )
    for _ in run.steps():
        velocity += DT * steering()
        xyz += DT * velocity
        flock.update(xyz, direction=velocity, data={"climb (m/s)": velocity[:, 2]})
        scene.step()
