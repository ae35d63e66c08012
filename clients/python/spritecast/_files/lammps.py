"""LAMMPS text dumps. NumPy reads the rows; only the box is worked out here.

The libraries misplace atoms. ASE 3.30 leaves the box's corner out of scaled positions and needs a
type column. chemfiles 0.10 takes a triclinic box's bounds for its edges and fails on gaps in ids.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from . import names as known
from .numbers import Notation
from .rows import Layout
from .table import Cell, FileError, Hints, Table
from .text import Line, Lines
from .xyz import COUNT


def read(lines: Lines, hints: Hints) -> Iterator[Table]:
    notation = Notation(hints.decimal)
    count: Line | None = None
    label = cell = None
    while line := lines.next_filled():
        number, text = line
        words = text.split()
        item = " ".join(words).upper()
        if item == "ITEM: TIMESTEP":
            label = "timestep " + lines.take(1, number)[0][1].strip()
        elif item in ("ITEM: TIME", "ITEM: UNITS"):
            lines.take(1, number)
        elif item == "ITEM: NUMBER OF ATOMS":
            (count,) = lines.take(1, number)
        elif item.startswith("ITEM: BOX BOUNDS"):
            cell = _read_box(item.split()[3:], lines.take(3, number), notation)
        elif item.startswith("ITEM: ATOMS"):
            if count is None or not COUNT.fullmatch(count[1]):
                raise FileError(f"line {number}: no NUMBER OF ATOMS comes before these atoms")
            names = words[2:] or ["id", "type", "xs", "ys", "zs"]  # early dumps name none
            table = Layout(names, notation).read(lines.take(int(count[1]), count[0]))
            table.cell, table.atomic, table.label = cell, True, label
            _unscale(table, number)
            yield _in_id_order(table)
            count = label = None
        else:
            raise FileError(f"line {number}: wanted an ITEM of an atom dump, got {text[:60]!r}")
    if count or label:
        raise FileError("the file ends in a frame's header")


def _read_box(flags: list[str], rows: list[Line], notation: Notation) -> Cell:
    width = 4 if "ABC" in flags else 3 if "XY" in flags else 2
    box = Layout([""] * width, notation).read(rows).matrix(range(width))
    if width == 4:
        return Cell(box[:, 3], box[:, :3])
    xy, xz, yz = box[:, 2] if width == 3 else (0.0, 0.0, 0.0)
    # The bounds enclose the tilted box.
    low = box[:, 0] - (min(0, xy, xz, xy + xz), min(0, yz), 0)
    high = box[:, 1] - (max(0, xy, xz, xy + xz), max(0, yz), 0)
    x, y, z = high - low
    return Cell(low, np.array([[x, 0, 0], [xy, y, 0], [xz, yz, z]]))


def _unscale(table: Table, line: int) -> None:
    """Gives the table x, y and z, whichever of the four forms each axis was dumped in."""
    found = {}
    for k, axis in enumerate("xyz"):
        index = known.find(table.names, axis, axis + "s", axis + "u", axis + "su")
        if index is not None:
            found[k] = index
    scaled = [k for k, index in found.items() if "s" in table.names[index].lower()]
    values = np.zeros((len(table), 3))
    for k, index in found.items():
        values[:, k] = table.numbers(index)
    if scaled:
        if table.cell is None:
            raise FileError(f"line {line}: scaled positions need BOX BOUNDS")
        edges = table.cell.edges
        if len(scaled) < len(found) and np.any(edges != np.diag(np.diag(edges))):
            raise FileError(f"line {line}: in a tilted box, all axes or none must be scaled")
        values[:, scaled] = (table.cell.origin + values @ edges)[:, scaled]
    for k, index in found.items():
        if table.names[index].lower() != "xyz"[k]:
            table.add("xyz"[k], values[:, k])


def _in_id_order(table: Table) -> Table:
    """An atom then keeps its index from frame to frame."""
    index = known.find(table.names, "id")
    return table if index is None else table.take(np.argsort(table.numbers(index), kind="stable"))
