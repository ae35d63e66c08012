"""Puts a survey whose positions are degrees and heights on one scale, in metres."""

from __future__ import annotations

import numpy as np

from .table import Floats

DEGREES = "°"  # a table's `units`, where x and y are longitude and latitude and z is in metres
_METRES_PER_DEGREE = np.radians(6_371_000)


class LocalProjection:
    """Equirectangular, about the middle of the first points."""

    def __init__(self, position: Floats) -> None:
        longitude, latitude = np.nanmedian(position[:: len(position) // 1000 + 1, :2], axis=0)
        self._centre = np.array([longitude, latitude, 0])
        east = _METRES_PER_DEGREE * np.cos(np.radians(latitude))
        self._scale = np.array([east, _METRES_PER_DEGREE, 1])

    def __call__(self, position: Floats) -> Floats:
        metres: Floats = position - self._centre
        metres *= self._scale
        return metres
