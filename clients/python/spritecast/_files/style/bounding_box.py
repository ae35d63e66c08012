"""A frame's bounding box without its outliers, found in few passes over the points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..model.parallel import on_every_core
from ..model.table import Array, Floats

_SAMPLE = 20_000
_BLOCK = 1 << 17  # rows, which are still in the cache for their second pass
# An outlier is this many times farther out than 99% of the points, where there are enough.
_OUTLIER_FACTOR, _KEPT, _FEWEST = 10, 3, 50
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Extent:
    """The box around the points, without outliers."""

    corners: Floats  # the lowest and the highest
    sample: Floats  # some of the points in it
    missing: Array  # the rows that have no finite position
    outliers: Array

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.corners[1] - self.corners[0]))

    @property
    def flat_axes(self) -> list[int]:
        """Those along which the points differ by no more than rounding."""
        spans = self.corners[1] - self.corners[0]
        return [axis for axis in range(3) if spans[axis] <= _ROUNDING * spans.max()]


def measure(position: Floats) -> Extent | None:
    """None where no row has a finite position."""
    corners, missing = bounds(position), np.zeros(0, np.intp)
    points = position
    if not np.isfinite(corners).all():
        finite = np.isfinite(position).all(axis=1)
        points, missing = position[finite], np.flatnonzero(~finite)
        corners = bounds(points)
    if not len(points):
        return None
    sample, outliers = _sample(points).astype(float), np.zeros(0, np.intp)
    centre = np.median(sample, axis=0)
    distances = np.linalg.norm(sample - centre, axis=1)
    core = np.quantile(distances, 0.99, method="lower")
    if len(points) >= _FEWEST and np.abs(corners - centre).max() > _OUTLIER_FACTOR * core > 0:
        inside = np.ones(len(position), bool)
        for axis, middle in zip(position.T, centre, strict=True):
            inside &= (axis >= middle - _KEPT * core) & (axis <= middle + _KEPT * core)
        corners, sample = bounds(position[inside]), sample[distances <= _KEPT * core]
        inside[missing] = True
        outliers = np.flatnonzero(~inside)
    return Extent(corners, sample, missing, outliers)


def _sample(points: Floats) -> Floats:
    if len(points) <= _SAMPLE:
        return points
    return points[np.random.default_rng(0).integers(0, len(points), _SAMPLE)]


def bounds(points: Floats) -> Floats:
    """The lowest and the highest corner."""
    parts = [points[at : at + _BLOCK] for at in range(0, len(points), _BLOCK)] or [points]
    boxes = np.array(on_every_core(_block_bounds, parts, rows=len(points) // 16))
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _block_bounds(points: Floats) -> Floats:
    """NumPy reduces long rows far faster than rows of three."""
    whole = len(points) // 1024 * 1024
    wide, rest = points[:whole].reshape(-1, 3 * 1024), points[whole:]
    low = np.concatenate([wide.min(axis=0, initial=np.inf).reshape(-1, 3), rest]).min(axis=0)
    high = np.concatenate([wide.max(axis=0, initial=-np.inf).reshape(-1, 3), rest]).max(axis=0)
    return np.array([low, high], dtype=float)


def spacing(position: Floats, extent: Extent) -> float:
    """The usual distance from a point to its nearest neighbour, or 0, from one neighbourhood."""
    sample = extent.sample
    if len(position) > _SAMPLE:
        centre = sample[0]
        reach = np.quantile(np.abs(sample - centre).max(axis=1), _SAMPLE / len(position))
        for axis in range(3):
            position = position[np.abs(position[:, axis] - centre[axis]) <= reach]
        sample = position = _sample(position).astype(float)
    nearest = []
    for point in sample[np.random.default_rng(0).permutation(len(sample))[:100]]:
        offsets = sample - point
        squares = np.einsum("ij,ij->i", offsets, offsets)
        if np.any(squares > 0):
            nearest.append(squares[squares > 0].min())
    return float(np.sqrt(np.median(nearest))) if nearest else 0.0
