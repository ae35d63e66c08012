"""The look of walls, and the colours that links and faces take from columns of their own."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..model import column_names, position_columns
from ..model.errors import log
from ..model.table import Floats, Keys, Table, is_whole
from .coloring import MappedColors
from .options import StyleOptions

GREY = "#b4b9c2"
_GLASS = 0.3
# Columns of faces that are no quantity.
_LOOKS = ("red", "green", "blue", "alpha", "normal", "nx", "ny", "nz", "texnumber", "flags", "vtk")


@dataclass(frozen=True)
class Wall:
    table: Table  # the same object for as long as the wall stands still

    @property
    def position(self) -> Floats:
        return position_columns.read(self.table, position_columns.find(self.table, ()))

    @property
    def keys(self) -> Keys:
        """A pointer finds what is behind the glass."""
        return {"faces": faces_of(self.table), "color": GREY, "opacity": _GLASS, "pick": "none"}


def faces_of(table: Table) -> Keys:
    faces = table.faces
    return {"triangles": faces.triangles, "smooth": faces.smooth} if faces else {"triangles": ()}


def element_data(table: Table) -> Table | None:
    """The columns of its faces, or else of its links."""
    return table.faces.data if table.faces else table.bond_data


def link_widths(values: Floats) -> Floats:
    """As multiples of the usual one. In proportion to their values, so that force chains show."""
    sizes = np.nan_to_num(np.abs(values), posinf=0)
    usual = np.quantile(sizes, 0.9) if len(sizes) else 0
    return np.clip(sizes / usual, 0.1, 2) if usual else np.ones(len(sizes))


def element_colors(table: Table, options: StyleOptions) -> MappedColors | None:
    """What `--color-by` names, unless the points have it too; or else the first quantity."""
    data = element_data(table)
    if data is None or options.density or len(options.color_by) > 1:
        return None
    for word in options.color_by:
        if column_names.has_quantity(table.names, word):
            return None
        if not column_names.has_quantity(data.names, word):
            kind = "faces" if table.faces else "links"
            log.info("of its %s, %s", kind, column_names.listing(data.names))
            return None
        columns = column_names.quantity(data.names, word, "--color-by")
        return MappedColors(word if len(columns) == 1 else f"|{word}|", columns, log=options.log)
    usable = [
        k
        for k, name in enumerate(data.names)
        if len(data) and data.is_numeric(k) and not column_names.key(name).startswith(_LOOKS)
    ]
    # Whole numbers are mostly types and flags.
    for k in sorted(usable, key=lambda k: is_whole(data.numbers(k))):
        stem = data.names[k].removesuffix("[0]")
        columns = (
            column_names.vector(data.names, column_names.key(stem)) if k in data.vectors else []
        )
        values = data.lengths(columns or [k])
        if np.any(values != values[0]) or not is_whole(values):
            return MappedColors(
                f"|{stem}|" if columns else data.title(k), columns or [k], log=options.log
            )
    return None
