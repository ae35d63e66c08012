"""splashsurf's meshing alone, on all cores, with a coarse grid and no smoothing or normals."""

from typing import Any

import numpy as np
import pysplashsurf

import cloud


class Surface:
    """Used as a `cloud.Stream` is."""

    def __init__(self, count: int) -> None:
        self._xyz = cloud.LAYOUTS["crystal"](count, 1)
        self._radius = cloud.crystal_spacing(count) / 2
        self._mesh: Any = None

    def __call__(self) -> None:
        radius = self._radius
        self._mesh = pysplashsurf.reconstruct_surface(
            self._xyz, particle_radius=radius, smoothing_length=2 * radius, cube_size=radius
        ).mesh

    def check(self) -> None:
        misfit = np.ptp(self._mesh.vertices, axis=0) - np.ptp(self._xyz, axis=0)
        cloud.check(np.abs(misfit).max() < 4 * self._radius, "splashsurf's mesh is not the block's")
