"""Zinc tetraphenylporphyrin as balls and sticks. The bonds are sent once, and follow the atoms."""

import numpy as np
from _example import example
from numpy.typing import NDArray

# Each element's colour, and its covalent radius in Å.
ELEMENTS = {"C": ("#6b7280", 0.76), "H": ("#f2f2f2", 0.31), "N": ("#3565e0", 0.71)}
ELEMENTS["Zn"] = ("#e0913a", 1.22)
NAMES = ["Zn"] + 4 * list("NCCCCHHC" + "CCCCCC" + "HHHHH")


def atoms(twist: float) -> NDArray[np.float64]:
    """A quarter of the molecule, four times over. `twist` turns the phenyl rings."""
    pyrrole = [(2.04, 0), (2.86, 1.1), (2.86, -1.1), (4.23, 0.68), (4.23, -0.68)]
    flat = np.array([*pyrrole, (5.08, 1.35), (5.08, -1.35), (2.44, 2.44)])
    outward = np.array([1, 1, 0]) / np.sqrt(2)
    across = np.cos(twist) * np.array([-1, 1, 0]) / np.sqrt(2) + [0, 0, np.sin(twist)]
    angle = np.arange(6)[:, None] * np.pi / 3
    spokes = np.sin(angle) * across - np.cos(angle) * outward
    phenyl = 6.34 * outward + np.vstack([1.39 * spokes, 2.47 * spokes[1:]])
    quarter = np.vstack([np.pad(flat, ((0, 0), (0, 1))), phenyl])
    turn = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, -1]])
    return np.vstack([np.zeros(3), *(quarter @ np.linalg.matrix_power(turn, i) for i in range(4))])


xyz = atoms(twist=1.1)
radius = np.array([ELEMENTS[name][1] for name in NAMES])
apart = np.linalg.norm(xyz[:, None] - xyz, axis=2)
bonds = np.argwhere(np.triu(apart < 1.15 * (radius[:, None] + radius), 1))

with example(__doc__, picture_step=1, lettering=1.5) as run:
    scene = run.scene
    scene.view(background="white", title="ZnC₄₄H₂₈N₄", legend="molecule", scale_bar="Å")
    scene.view(occlusion=0.6, outline=0.5)
    scene.camera(position=(4.5, -21, 24), target=(0, -0.75, 0), up=(0, 0, 1), fov=26)
    molecule = scene.create(
        "molecule",
        xyz,
        shape="sphere",
        size=0.3 + 0.7 * radius,
        links={"pairs": bonds, "shape": "rod", "size": 0.26},
        data={"element": {"codes": [list(ELEMENTS).index(n) for n in NAMES], "names": [*ELEMENTS]}},
        color_by="element",
        colormap=[color for color, _ in ELEMENTS.values()],
    )
    named = np.isin(NAMES, ["N", "Zn"])
    labels = np.array(NAMES)[named].tolist()
    scene.create("labels", xyz[named], text=labels, size=0.6, color="white", layer=1)
    for step in run.steps():
        molecule.update(atoms(twist=1.1 + 0.25 * np.sin(step / 25)))
        scene.step()
