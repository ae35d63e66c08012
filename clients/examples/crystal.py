"""A void in a titanium crystal, cut open by a plane and coloured by the strain around it."""

import numpy as np
from _example import example

A, C = 0.295, 0.468  # The hexagonal lattice, in nm.
REPEATS = (44, 34, 15)
VOID, SWELLING = 2.0, 0.02  # Its radius, and how far it pushes its wall out, in radii.

unit = np.array([[A, 0, 0], [A / 2, A * np.sqrt(3) / 2, 0], [0, 0, C]])
basis = np.array([[1 / 3, 1 / 3, 1 / 4], [2 / 3, 2 / 3, 3 / 4]])
xyz = (np.indices(REPEATS).reshape(3, -1, 1).T + basis[:, None]).reshape(-1, 3) @ unit
cell = np.diag(REPEATS) @ unit
centre = np.array([0.53, 0.28, 0.47]) @ cell

# An elastic solid's strain falls with the cube of the distance from a swollen hole.
distance = np.linalg.norm(xyz - centre, axis=1)
xyz, strain = xyz[distance > VOID], SWELLING * (VOID / distance[distance > VOID]) ** 3
xyz += (xyz - centre) * strain[:, None]

with example(__doc__, picture_step=1, lettering=1.5) as run:
    scene = run.scene
    scene.view(background="white", title="A void in \N{GREEK SMALL LETTER ALPHA}-Ti")
    scene.view(cell={"origin": (0, 0, 0), "vectors": cell}, occlusion=0.8)
    scene.view(legend="crystal", tripod=True, scale_bar="nm")
    middle = cell.sum(axis=0) / 2 + np.array([0.7, 0, -0.2])
    eye = middle + np.array([9, -30, 12])
    scene.camera(position=eye, target=middle, up=(0, 0, 1), projection="orthographic", height=14)
    scene.create(
        "crystal",
        xyz,
        shape="sphere",
        size=A * 1.05,
        data={"strain": strain},
        color_by="strain",
        norm="log",
        colormap="plasma",
    )
    for step in run.steps():  # The plane sweeps to and fro, and no row is sent again.
        scene.view(clip=[(0, -1, 0, -centre[1] + 2 * np.sin(step / 60))])
        scene.step()
