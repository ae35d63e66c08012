"""Chooses whether a file's points are a plot: labelled axes, maybe with scales of their own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model import column_names
from ..model.errors import FileError
from ..model.object_data import shortened
from ..model.table import DEGREES, Floats, Hints, Table
from .bounding_box import Extent
from .options import StyleOptions

# The ratio of their ranges at which axes are stretched: lengths, and any other quantities.
MOST_ELONGATION = 1000
_MOST_MISMATCH = 4
_MOST_LABEL_BYTES = 64
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class PlotAxes:
    labels: Sequence[str]
    spatial: bool = True  # The points are in the space of the file's cell, walls and sizes.
    stretch: bool = False  # Two axes fill the picture.
    # Of three axes. A 3D view has one scale, so the positions are multiplied by these instead.
    factors: Floats | None = None


def choose(
    table: Table, columns: list[int], extent: Extent, options: StyleOptions, hints: Hints
) -> PlotAxes | None:
    """None is a picture of space, with no ticks."""
    own = _own_position(table)
    names = [table.names[index] for index in columns]
    # Beside x and y, px and py are momenta.
    is_position = len(column_names.position(names)) == len(names) and not (own and "px" in names)
    are_lengths = is_position or set(columns) <= set(own) or not (hints.columns and any(names))
    if table.units == DEGREES and are_lengths:
        return None
    units = [_unit(table, index, is_length=are_lengths or index in own) for index in columns]
    spans = np.ptp(extent.corners, axis=0)[: len(columns)]
    ratio = spans.max() / spans[spans > 0].min(initial=np.inf)
    stretch = options.stretch
    if stretch is None and are_lengths:
        stretch = len(columns) == 2 and ratio > MOST_ELONGATION and not (table.cell or table.faces)
    elif stretch is None:
        is_mixed = len(set(units)) > 1 or 0 < len({*columns} & {*own}) < len(columns)
        stretch = is_mixed or ratio > _MOST_MISMATCH
    if not (stretch or options.stretch is False or not are_lengths):
        return None
    decades = np.zeros(len(columns), int)
    if stretch and len(columns) == 3:
        decades = np.round(np.log10(np.where(spans > 0, spans, 10) / 10)).astype(int)
    labels = [
        _label(table.title(index), unit, decade)
        for index, unit, decade in zip(columns, units, decades, strict=True)
    ]
    spatial = not stretch and (are_lengths or not own)
    factors = 10.0**-decades if decades.any() else None
    return PlotAxes(labels, spatial, bool(stretch) and len(columns) == 2, factors)


def check_options(axes: PlotAxes, options: StyleOptions) -> None:
    """Refuses those that would be taken to be about space, and are not."""
    if options.slice and options.slice.axis >= len(axes.labels):
        raise FileError("--slice cuts the plot's own axes; for others, use --where '1 < z < 2'")
    if options.arrows == "" and not axes.spatial:
        raise FileError("--arrows: on these axes, name the arrows' columns, as in --arrows vx,fx")


def _own_position(table: Table) -> list[int]:
    try:
        return column_names.position(table.names)
    except FileError:  # Two have one name, and --columns has chosen by number.
        return []


def _unit(table: Table, index: int, *, is_length: bool) -> str | None:
    if table.columns[index].dtype.kind == "M":
        return "s since 1970"
    name = table.names[index]
    stated = column_names.unit(name) or table.quantity_units.get(re.sub("_[xyz]$", "", name))
    return stated or (table.units if is_length else None)


def _label(title: str, unit: str | None, decade: int) -> str:
    """As in "vx (10⁶ m/s)"."""
    if not decade and (not unit or column_names.unit(title)):
        return shortened(title, _MOST_LABEL_BYTES)
    factor = "10" + str(decade).translate(_SUPERSCRIPTS) * int(decade != 1) if decade else None
    end = shortened(f" ({' '.join(filter(None, (factor, unit)))})", _MOST_LABEL_BYTES // 2)
    return shortened(column_names.without_unit(title), _MOST_LABEL_BYTES - len(end.encode())) + end
