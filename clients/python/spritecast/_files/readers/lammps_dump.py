"""LAMMPS text dumps. NumPy reads the rows; only the box is worked out here.

The libraries misplace atoms. ASE 3.30 leaves the box's corner out of scaled positions and needs a
type column. chemfiles 0.10 takes a triclinic box's bounds for its edges and fails on gaps in ids.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from ..model import column_names
from ..model.errors import FileError
from ..model.number_notation import Notation
from ..model.reader_interface import Load
from ..model.table import Cell, Table
from ..text.line_reader import Block, Lines
from ..text.row_parser import Layout
from .xyz import COUNT

_LENGTHS = {"real": "Å", "metal": "Å", "si": "m", "cgs": "cm", "electron": "Bohr"}
_LENGTHS |= {"micro": "µm", "nano": "nm"}


def scan(lines: Lines, notation: Notation) -> Load | None:
    items: dict[str, Block] = {}
    flags: list[str] = []
    while line := lines.next_filled():
        number, text = line
        words = text.split()
        item = " ".join(words).upper()
        if item in ("ITEM: TIMESTEP", "ITEM: TIME", "ITEM: UNITS", "ITEM: NUMBER OF ATOMS"):
            items[item.removeprefix("ITEM: ")] = lines.take(1, number)
        elif item.startswith("ITEM: BOX BOUNDS"):
            flags, items["BOX"] = item.split()[3:], lines.take(3, number)
        elif item.startswith("ITEM: ATOMS"):
            count = items["NUMBER OF ATOMS"][0] if "NUMBER OF ATOMS" in items else (0, "")
            if not COUNT.fullmatch(count[1]):
                raise FileError(f"line {number}: no NUMBER OF ATOMS comes before these atoms")
            names = words[2:] or ["id", "type", "xs", "ys", "zs"]  # early dumps name none
            items["ATOMS"] = lines.take(int(count[1]), count[0])
            return partial(_table, Layout(names, notation), items, flags, number)
        else:
            raise FileError(f"line {number}: wanted an ITEM of an atom dump, got {text[:60]!r}")
    if items:
        raise FileError("the file ends in a frame's header")
    return None


def _table(layout: Layout, items: dict[str, Block], flags: list[str], line: int) -> Table:
    def number(item: str) -> float:
        return float(Layout([item], layout.notation).read_block(items[item]).numbers(0)[0])

    table = layout.read_block(items["ATOMS"])
    table.atomic = True
    table.cell = _read_box(flags, items["BOX"], layout.notation) if "BOX" in items else None
    table.step = int(number("TIMESTEP")) if "TIMESTEP" in items else None
    table.time = number("TIME") if "TIME" in items else None
    table.units = _LENGTHS.get(items["UNITS"][0][1].strip()) if "UNITS" in items else None
    _unscale(table, line)
    return in_id_order(table)


def _read_box(flags: list[str], rows: Block, notation: Notation) -> Cell:
    width = 4 if "ABC" in flags else 3 if "XY" in flags else 2
    box = Layout([""] * width, notation).read_block(rows).matrix(range(width))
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
        index = column_names.find(table.names, axis, axis + "s", axis + "u", axis + "su")
        if index is not None:
            found[k] = index
    if all(table.names[index].lower() == "xyz"[k] for k, index in found.items()):
        return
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


def in_id_order(table: Table) -> Table:
    """An atom then keeps its index from frame to frame."""
    index = column_names.find(table.names, "id")
    if index is None or np.all(np.diff(ids := table.numbers(index)) > 0):
        return table
    return table.take(np.argsort(ids))
