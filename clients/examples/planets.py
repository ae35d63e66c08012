"""The inner planets and a comet, with their names. The server keeps the trails."""

import numpy as np
from _example import example
from numpy.typing import NDArray

DAYS_A_STEP = 1.5
# The semi-major axis in AU, the eccentricity, and in degrees the inclination, the longitude of the
# node, the argument of the perihelion and the mean anomaly at the start; then the look.
BODIES = {
    "Mercury": (0.387, 0.206, 7.0, 48, 29, 175, "#b9b2a8", 11),
    "Venus": (0.723, 0.007, 3.4, 77, 55, 130, "#f0cf8a", 17),
    "Earth": (1.000, 0.017, 0.0, 0, 103, 358, "#5ba8ff", 18),
    "Mars": (1.524, 0.093, 1.9, 50, 287, 130, "#f0764f", 14),
    "Comet Encke": (2.215, 0.848, 11.8, 335, 187, 320, "#8ff0dc", 8),
}
*elements, colors, sizes = zip(*BODIES.values(), strict=True)
ORBITS = np.array(elements)


def positions(orbits: NDArray[np.float64], days: float) -> NDArray[np.float64]:
    axis, eccentricity = orbits[:2]
    tilt, node, perihelion, start = np.radians(orbits[2:])
    mean = (start + 2 * np.pi * days / 365.25 / axis**1.5) % (2 * np.pi)
    anomaly = np.full_like(mean, np.pi)
    for _ in range(8):  # Newton's method on Kepler's equation.
        error = anomaly - eccentricity * np.sin(anomaly) - mean
        anomaly -= error / (1 - eccentricity * np.cos(anomaly))
    ellipse = np.cos(anomaly) - eccentricity + 1j * np.sqrt(1 - eccentricity**2) * np.sin(anomaly)
    plane = axis * ellipse * np.exp(1j * perihelion)
    flat = (plane.real + 1j * plane.imag * np.cos(tilt)) * np.exp(1j * node)
    return np.column_stack([flat.real, flat.imag, plane.imag * np.sin(tilt)])


rng = np.random.default_rng(4)
BELT = np.vstack(
    [
        rng.triangular(2.1, 2.6, 3.3, 9000),
        rng.rayleigh(0.06, 9000),
        rng.rayleigh(4, 9000),
        rng.uniform(0, 360, (3, 9000)),
    ]
)

with example(__doc__, picture_step=152, lettering=1.25) as run:
    scene = run.scene
    scene.view(background="#04050c", title="The inner Solar System", scale_bar="AU")
    scene.camera(position=(0, -4.6, 3.1), target=(0, -0.2, 0), up=(0, 0, 1), fov=30)
    scene.create("halo", [(0, 0, 0)], shape="glow", blend="additive", size=0.6, color="#ffb04a")
    scene.create("sun", [(0, 0, 0)], size=0.11, color="#fff6dc")
    belt = scene.create("asteroids", positions(BELT, 0), size_px=1.6, color="#9a8f80", opacity=0.7)
    xyz = positions(ORBITS, 0)
    planets = scene.create(
        "planets", xyz, shape="sphere", size_px=sizes, color=colors, trail=150, links={"size_px": 2}
    )
    labels = [f"  {name}" for name in BODIES]
    names = scene.create(
        "names", xyz, text=labels, size_px=20, color=colors, anchor=(0, 1), layer=1
    )
    for step in run.steps():
        days = step * DAYS_A_STEP
        xyz = positions(ORBITS, days)
        with scene.batch():
            planets.update(xyz)
            names.update(xyz)
            belt.update(positions(BELT, days))
            scene.step(f"day {days:.0f}")
