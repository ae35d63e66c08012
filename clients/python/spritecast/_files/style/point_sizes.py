"""Chooses how large a file's points are drawn."""

from __future__ import annotations

import numpy as np

from ..model import chemical_elements, column_names, ellipsoid_columns
from ..model.errors import FileError
from ..model.table import Floats, Keys, Table
from .bounding_box import Extent, spacing
from .coloring import element_column
from .options import Pixels, StyleOptions

# Columns that are lengths in the file's own units, and what makes each a diameter.
_LENGTHS = {"radius": 2, "radii": 2, "diameter": 1, "diameters": 1, "r": 2, "size": 1}
_OWN_SHAPE = {"shape", "size", "size_px", "texture", "text", "mesh"}  # keys that a program may give
_CROWD = 200_000  # More points than this are a few pixels each, however they are spaced.


def size_px_for(count: int) -> float:
    return float(np.clip(40 / max(count, 1) ** 0.25, 1.5, 16))


class Sizes:
    """Set by a file's first frame, so that sizes do not flicker."""

    def __init__(
        self,
        table: Table,
        position: Floats,
        extent: Extent,
        options: StyleOptions,
        *,
        spatial: bool,
    ) -> None:
        """Unless the axes are `spatial`, no length means anything, and sizes are in pixels."""
        wanted = self._wanted = options.size
        self._density, self._spatial = options.density, spatial
        self._column = self._elements = None
        self._span = (np.inf, -np.inf)
        across, self._crowded = extent.diagonal, len(table) > _CROWD
        if isinstance(wanted, str):
            found = column_names.chosen(table.names, [wanted], "--size")
            if len(found) > 1:
                raise FileError(f"--size: {wanted!r} is {len(found)} columns, not one")
            self._column = found[0]
        elif wanted is None and spatial and not options.density:
            self._column = column_names.find(
                table.names, "radius", "radii", "diameter", "diameters"
            )
            if self._column is not None and not _fits(table, self._column, across):
                self._column = None
        has_shape = bool(options.keys.keys() & _OWN_SHAPE)
        chosen = wanted is not None or options.density or has_shape or not spatial
        self.has_file_shapes = not chosen
        self._ellipsoids = [] if chosen else ellipsoid_columns.find(table)
        if not spatial:
            self.usual, self.round, self._pixels = 0.0, False, size_px_for(len(table))
            return
        gap = spacing(position, extent) if table.atomic or not self._crowded else 0
        # Elements' sizes are in ångströms, which a file in nanometres or metres is not.
        in_angstroms = table.units == "Å" or (table.atomic and gap == 0) or 0.5 < gap < 50
        if wanted is None and in_angstroms and not options.density:
            self._elements = element_column(table)
        if table.atomic:
            self.usual = 0.8 * gap
        else:
            # The fewer the points, the larger each must be to be seen, however they cluster.
            least = across / np.clip(9 * np.sqrt(len(table)), 25, 280)
            least *= min(_CROWD / len(table), 1) ** 0.25
            self.usual = float(np.clip(1.3 * gap, least, across / 25))
        self.round = table.atomic or self._column is not None or self.usual > across / 150

    def keys(self, table: Table) -> Keys:
        kernel = {"shape": "glow"} if self._density else {}
        if isinstance(self._wanted, Pixels):
            return {"size_px": self._wanted.count, **kernel}
        if isinstance(self._wanted, float):
            return {"size": self._wanted, **kernel}
        if self._ellipsoids:
            return ellipsoid_columns.keys(table, self._ellipsoids, self.usual or 1)
        if self._column is not None:
            return self._from_column(table, self._column) | kernel
        if not self._spatial and not (self._density and self._crowded):
            return {"size_px": self._pixels * (4 if self._density else 1), **kernel}
        if self._density and self._spatial and table.support is not None:
            return {"size": np.nan_to_num(2 * table.support, nan=self.usual), **kernel}
        if self._density and self._crowded:
            return {"size_px": 1.0, "shape": "square"}
        if self._elements is not None:
            codes, labels = table.coded(self._elements)
            return {
                "size": np.array([chemical_elements.diameter(label) for label in labels])[codes]
            }
        size = self.usual * (4 if self._density else 1)
        return ({"size": size} if size > 0 else {"size_px": 16.0}) | kernel

    def _from_column(self, table: Table, index: int) -> Keys:
        values = table.numbers(index)
        if self._spatial and (factor := _LENGTHS.get(column_names.key(table.names[index]))):
            return {"size": np.where(np.isfinite(values), factor * values, self.usual)}
        finite = values[np.isfinite(values)]
        low, high = self._span = (
            finite.min(initial=self._span[0]),
            finite.max(initial=self._span[1]),
        )
        share = np.zeros(len(values))
        if low < high:
            share = np.nan_to_num((values - low) / (high - low), posinf=1, neginf=0)
        scale = 0.6 + 2.9 * share
        return {"size": self.usual * scale} if self.usual > 0 else {"size_px": 8 * scale}


def _fits(table: Table, index: int, across: float) -> bool:
    """Whether radii are in the positions' units, rather than, say, kilometres on a map."""
    if table.atomic or len(table) < 2:
        return True
    values = table.numbers(index)
    values = values[np.isfinite(values)]
    return bool(len(values) and across / 5000 < np.median(values) and values.max() <= across)
