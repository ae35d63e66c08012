"""A giant planet clears a gap in a disc of 40,000 planetesimals. REBOUND does the gravity."""

import numpy as np
import rebound
from _example import example

COUNT = 40_000


def disc() -> rebound.Simulation:
    rng = np.random.default_rng(2)
    simulation = rebound.Simulation()
    simulation.integrator = "leapfrog"
    simulation.dt = 0.03
    simulation.softening = 0.03
    simulation.add(m=1)
    simulation.add(m=1.5e-3, a=1, f=2.2)
    simulation.move_to_com()
    simulation.N_active = 2
    radius, angle = (
        rng.uniform(0.3**1.4, 1.9**1.4, COUNT) ** (1 / 1.4),
        rng.uniform(0, 6.283, COUNT),
    )
    x, y, z = radius * np.cos(angle), radius * np.sin(angle), rng.normal(0, 0.004, COUNT)
    spin = radius**-1.5
    for row in np.column_stack([x, y, z, -spin * y, spin * x]).tolist():
        simulation.add(rebound.Particle(**dict(zip(("x", "y", "z", "vx", "vy"), row, strict=True))))
    return simulation


simulation = disc()
xyz = np.empty((simulation.N, 3))
simulation.serialize_particle_data(xyz=xyz)

with example(__doc__, picture_step=260) as run:
    scene = run.scene
    scene.camera(position=(0, -3.2, 2.3), target=(0, -0.42, 0), up=(0, 0, 1))
    planetesimals = scene.create(
        "planetesimals",
        xyz[2:],
        value=np.linalg.norm(xyz[2:], axis=1),  # Where each began, which shows how they mix.
        colormap=["#fff1c9", "#ffa14a", "#ff5470", "#8e6bff", "#3fb6ff"],
        shape="glow",
        blend="additive",
        size=0.034,
        opacity=0.4,
    )
    bodies = scene.create(
        "bodies", xyz[:2], shape="glow", blend="additive", size=[0.4, 0.18], color="#fff3d6"
    )
    for _ in run.steps():
        simulation.steps(2)
        simulation.serialize_particle_data(xyz=xyz)
        with scene.batch():
            bodies.update(xyz[:2])
            planetesimals.update(xyz[2:])
            scene.step(f"t = {simulation.t:.1f}")
