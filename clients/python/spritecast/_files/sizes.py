"""Chooses how large a file's points are drawn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import elements
from . import names as known
from .colors import Keys, element_column
from .table import FileError, Floats, Table

# Columns that are lengths in the file's own units, and what makes each a diameter.
_LENGTHS = {"radius": 2, "radii": 2, "diameter": 1, "diameters": 1, "r": 2, "size": 1}


@dataclass(frozen=True)
class Pixels:
    count: float


Size = float | Pixels | str | None


class Sizes:
    """Set by a file's first frame, so that sizes do not flicker."""

    def __init__(self, table: Table, position: Floats, wanted: Size) -> None:
        self._wanted = wanted
        self._column = self._elements = None
        self._span = (np.inf, -np.inf)
        if isinstance(wanted, str):
            found = known.chosen(table.names, [wanted], "--size")
            if len(found) > 1:
                raise FileError(f"--size: {wanted!r} is {len(found)} columns, not one")
            self._column = found[0]
        elif wanted is None:
            self._column = known.find(table.names, "radius", "radii", "diameter", "diameters")
            if self._column is not None and not _fits(table, self._column, position):
                self._column = None
        gap = _spacing(position)
        # Elements' sizes are in ångströms, which a file in nanometres or metres is not.
        if wanted is None and (table.atomic or gap > 0.5) and (gap == 0 or 0.5 < gap < 50):
            self._elements = element_column(table)
        extent = _extent(position)
        if table.atomic:
            self._usual = 0.8 * gap
        else:
            # The fewer the points, the larger each must be to be seen, however they cluster.
            least = extent / np.clip(9 * np.sqrt(len(position)), 25, 280)
            self._usual = float(np.clip(1.3 * gap, least, extent / 25))
        self.round = table.atomic or self._column is not None or self._usual > extent / 150

    def keys(self, table: Table) -> Keys:
        if isinstance(self._wanted, Pixels):
            return {"size_px": self._wanted.count}
        if isinstance(self._wanted, float):
            return {"size": self._wanted}
        if self._column is not None:
            return self._from_column(table, self._column)
        if self._elements is not None:
            labels, rows = np.unique(table.labels(self._elements), return_inverse=True)
            sizes = [elements.diameter(elements.number(label) or 6) for label in labels]
            return {"size": np.array(sizes)[rows]}
        return {"size": self._usual} if self._usual > 0 else {"size_px": 16}

    def _from_column(self, table: Table, index: int) -> Keys:
        values = table.numbers(index)
        if factor := _LENGTHS.get(known.key(table.names[index])):
            return {"size": np.where(np.isfinite(values), factor * values, self._usual)}
        finite = values[np.isfinite(values)]
        low, high = self._span = (
            finite.min(initial=self._span[0]),
            finite.max(initial=self._span[1]),
        )
        share = np.zeros(len(values))
        if low < high:
            share = np.nan_to_num((values - low) / (high - low), posinf=1, neginf=0)
        scale = 0.6 + 2.9 * share
        return {"size": self._usual * scale} if self._usual > 0 else {"size_px": 8 * scale}


def _fits(table: Table, index: int, position: Floats) -> bool:
    """Whether radii are in the positions' units, rather than, say, kilometres on a map."""
    if table.atomic or len(table) < 2:
        return True
    values = table.numbers(index)
    values = values[np.isfinite(values)]
    extent = _extent(position)
    return bool(len(values) and extent / 5000 < np.median(values) and values.max() <= extent)


def _extent(position: Floats) -> float:
    points = position[np.isfinite(position).all(axis=1)]
    return float(np.linalg.norm(np.ptp(points, axis=0))) if len(points) else 0.0


def _spacing(position: Floats) -> float:
    """The usual distance from a point to its nearest neighbour, or 0, from a sample."""
    points = position[np.isfinite(position).all(axis=1)]
    count = min(len(points), int(np.clip(4e6 / max(len(points), 1), 15, 200)))
    nearest = []
    for point in points[np.random.default_rng(0).choice(len(points), count, replace=False)]:
        offsets = points - point
        squares = np.einsum("ij,ij->i", offsets, offsets)
        if np.any(squares > 0):
            nearest.append(squares[squares > 0].min())
    return float(np.sqrt(np.median(nearest))) if nearest else 0.0
