"""Ions screen two charged colloids, over a slice of the electric potential of them all."""

import numpy as np
from _example import example
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Floats = NDArray[np.float64]

# Lengths are in nanometres, and potentials in kT/e, which is 25.7 mV.
HALF, BJERRUM, IONS = np.array([16, 9, 3]), 0.7, 160
COLLOIDS, RADIUS, VALENCE = np.array([(-7.0, 1, 0), (7, -1, 0)]), 2.2, 36
# A colour map of steps draws contours.
BANDS = ["#1d4f9c", "#2f6fba", "#4f93cf", "#7db4de", "#a9cfe9", "#d3e6f2", "#f7f4ee"]
BANDS += ["#fbe0cc", "#f8c1a1", "#f19b76", "#e17052", "#c94638", "#a31f2b"]

rng = np.random.default_rng(2)
charge = np.r_[VALENCE, -VALENCE, np.resize([1, -1], IONS)]
radius = np.r_[RADIUS, RADIUS, np.full(IONS, 0.3)]
xyz = np.vstack([COLLOIDS, rng.uniform(-HALF, HALF, (IONS, 3))])
y, x = np.mgrid[HALF[1] : -HALF[1] : 73j, -HALF[0] : HALF[0] : 129j]  # the top row comes first
plane = np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()])


def diffuse(ions: Floats, dt: float = 0.03) -> None:
    """One step of Brownian dynamics, between soft charges and hard colloids."""
    pull = BJERRUM * charge[2:, None] * charge * (cdist(ions, xyz, "sqeuclidean") + 0.3) ** -1.5
    ions += dt * (ions * pull.sum(axis=1, keepdims=True) - pull @ xyz)
    ions += rng.normal(0, (2 * dt) ** 0.5, ions.shape)
    for centre in COLLOIDS:
        distance = np.linalg.norm(ions - centre, axis=1, keepdims=True)
        ions += (ions - centre) * np.maximum((RADIUS + 0.3) / distance - 1, 0)
    ions[:] = 2 * ions.clip(-HALF, HALF) - ions


def potential() -> Floats:
    volts = BJERRUM * (1 / np.sqrt(cdist(plane, xyz, "sqeuclidean") + 0.3)) @ charge
    return np.reshape(25.7 * volts, x.shape)


with example(__doc__, picture_step=100, lettering=1.3) as run:
    scene = run.scene
    scene.view(background="white", box=[-HALF, HALF], legend="potential (mV)", scale_bar="nm")
    scene.camera(position=(10, -40, 42), target=(1.5, 0, -0.8), up=(0, 0, 1), fov=24.5)
    colors = np.where(charge > 0, "#e8563f", "#3f84e0").tolist()
    balls = scene.create("charges", xyz, shape="sphere", size=2 * radius, color=colors)
    scene.create(
        "potential (mV)",
        [(0, 0, 0)],
        texture=scene.texture("potential", values=potential()),
        billboard="none",
        size=tuple(2 * HALF[:2]),
        colormap=np.repeat(BANDS, 20).tolist(),
        range=(-65, 65),
        opacity=0.8,
    )
    for _ in run.steps():
        for _ in range(8):
            diffuse(xyz[2:])
        with scene.batch():
            balls.update(xyz)
            scene.texture("potential", values=potential())
        scene.step()
