"""LAMMPS text dumps, in the ITEM and YAML forms.

The libraries misplace atoms. ASE 3.30 leaves the box's corner out of scaled positions and needs a
type column. chemfiles 0.10 takes a triclinic box's bounds for its edges and fails on gaps in ids.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from ..model import column_names
from ..model.errors import FileError
from ..model.number_notation import Notation
from ..model.parallel import on_every_core
from ..model.reader_interface import Load
from ..model.table import Array, Cell, Table
from ..text.blocks import Block, Line
from ..text.line_reader import Lines
from ..text.row_parser import Layout
from .xyz import COUNT

_LENGTHS = {"real": "Å", "metal": "Å", "si": "m", "cgs": "cm", "electron": "Bohr"}
_LENGTHS |= {"micro": "µm", "nano": "nm"}
_UNITS = re.compile(r"(?i)ITEM:\s*UNITS\s+(\w+)")
_ITEMS = {"TIMESTEP": "timestep", "TIME": "time", "UNITS": "units", "NUMBER OF ATOMS": "natoms"}
_YAML_MARKS = bytes.maketrans(b"[],'\"", b"     ")


class LocalDump(FileError):
    """What `dump local` writes: a row for each bond or pair, and none for atoms."""


@dataclass
class _Header:
    values: dict[str, Line] = field(default_factory=dict)  # by their keys in the YAML form
    box: list[Line] = field(default_factory=list)
    box_width: int = 2
    boundary: str = ""  # two letters for each axis, with "p" for periodic
    names: list[str] = field(default_factory=list)
    line: int = 0  # the last that has been read

    def take_atoms(self, lines: Lines) -> list[Block]:
        number, count = self.values.get("natoms", (0, None))
        if count is None:
            raise FileError(f"line {self.line}: no NUMBER OF ATOMS comes before these atoms")
        if not COUNT.fullmatch(count):
            raise FileError(f"line {number}: wanted the number of atoms, got {count[:60]!r}")
        return lines.take(int(count), number)

    def check_unstarted(self) -> None:
        if self.line:
            raise FileError(f"the file ends in a frame's header, after line {self.line}")


def scan(lines: Lines, notation: Notation, *, local: bool = False) -> Load | None:
    """A `local` dump has a row for each bond or pair, under a label of its own choosing."""
    label = "ATOMS"
    header = _Header()
    if units := _UNITS.search(lines.start, 0, 4096):  # Only the first frame states them.
        header.values["units"] = 0, units[1]
    filled = iter(lines.next_filled, None)
    for header.line, text in filled:
        words = text.split()
        item = " ".join(words[1:]).upper() if words[0].upper() == "ITEM:" else ""
        if item in _ITEMS:
            header.values[_ITEMS[item]] = next(filled, (0, ""))
        elif item.startswith("BOX BOUNDS"):
            header.box = list(islice(filled, 3))
            header.boundary = "".join(re.findall(r"\b[PFSM]{2}\b", item))
            header.box_width = 4 if " ABC" in item else 3 if " XY" in item else 2
        elif item.startswith(label):
            header.names = words[2:] or ["id", "type", "xs", "ys", "zs"]  # early dumps name none
            return partial(_rows if local else _table, header, header.take_atoms(lines), notation)
        elif item.startswith("NUMBER OF ") and not "NUMBER OF ATOMS".startswith(item):
            if not local:
                raise LocalDump(
                    f"line {header.line}: it is a local dump, which holds no atoms; "
                    "show it together with their dump"
                )
            label, header.values["natoms"] = item.removeprefix("NUMBER OF "), next(filled, (0, ""))
        elif not lines.is_cut():
            raise FileError(
                f"line {header.line}: wanted an ITEM of an atom dump, got {text[:60]!r}"
            )
    header.check_unstarted()
    return None


def _unlisted(rows: bytes) -> bytes:
    """`- [ 1, 2, ]` as `1 2`."""
    return rows.replace(b"- [", b"").translate(_YAML_MARKS)


def scan_yaml(lines: Lines, notation: Notation) -> Load | None:
    """LAMMPS writes one layout, a line for each key and row, so the rows are read as any others."""

    header, key = _Header(), ""
    for number, line in iter(lines.next_filled, None):
        text = line.partition(" #")[0].strip()
        if not header.line and not text.strip("-."):  # the ends of a document
            continue
        header.line, words = number, _unlisted(text.encode()).decode()
        if text.startswith("-"):
            header.box += [(number, words)] * (key == "box")
            continue
        key, colon, value = words.partition(":")
        if not colon and not lines.is_cut():
            raise FileError(f"line {number}: wanted a key of a YAML dump, got {text[:60]!r}")
        header.values[key] = number, value
        if key == "boundary":
            header.boundary = "".join(value.split()).upper()
        elif key == "keywords":  # A name may hold brackets, and is then quoted.
            header.names = re.findall(r"[^\s,'\"]+", text.partition("[")[2].rpartition("]")[0])
        elif key == "data" and header.names:
            rows = [Block.scan(_unlisted(b.read()), b.first) for b in header.take_atoms(lines)]
            return partial(_table, header, rows, notation)
    header.check_unstarted()
    return None


def _rows(header: _Header, rows: list[Block], notation: Notation) -> Table:
    def number(key: str) -> float:
        return float(Layout([key], notation).numbers(header.values[key])[0])

    # A name that is dumped twice is the same quantity twice.
    repeats = [k for k, name in enumerate(header.names) if name in header.names[:k]]
    table = Layout(header.names, notation, unread=repeats).read_block(rows)
    table.atomic = True
    table.cell = _read_box(header, notation) if header.box else None
    if table.cell and len(header.boundary) == 6:
        periodic = tuple(side == "P" for side in header.boundary[::2])
        table.cell = replace(table.cell, periodic=periodic)
    table.step = int(number("timestep")) if "timestep" in header.values else None
    table.time = number("time") if "time" in header.values else None
    table.units = _LENGTHS.get(header.values.get("units", (0, ""))[1].strip().lower())
    return table


def _table(header: _Header, rows: list[Block], notation: Notation) -> Table:
    table = _rows(header, rows, notation)
    _unscale(table, header.line)
    return in_id_order(table)


def _read_box(header: _Header, notation: Notation) -> Cell:
    if len(header.box) < 3:
        raise FileError(f"line {header.box[0][0]}: a box needs three rows")
    box = np.array([Layout([""] * header.box_width, notation).numbers(r) for r in header.box[:3]])
    if header.box_width == 4:
        return Cell(box[:, 3], box[:, :3])
    xy, xz, yz = box[:, 2] if header.box_width == 3 else (0.0, 0.0, 0.0)
    if len(header.box) > 3:  # the YAML form
        xy, xz, yz = Layout([""] * 3, notation).numbers(header.box[3])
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
    scaled = [k for k, index in found.items() if "s" in table.names[index].lower()]
    if scaled and table.cell is None:
        raise FileError(f"line {line}: scaled positions need BOX BOUNDS")
    cell = table.cell or Cell(np.zeros(3), np.eye(3))
    if 0 < len(scaled) < len(found) and np.any(cell.edges != np.diag(np.diag(cell.edges))):
        raise FileError(f"line {line}: in a tilted box, all axes or none must be scaled")

    def placed(k: int) -> Array:
        if k not in scaled:
            return table.numbers(found[k])
        values = np.full(len(table), cell.origin[k])
        for j in scaled:
            if cell.edges[j, k]:
                values += cell.edges[j, k] * table.numbers(found[j])
        return values

    axes = [k for k, index in found.items() if table.names[index].lower() != "xyz"[k]]
    for k, values in zip(axes, on_every_core(placed, axes, rows=len(table)), strict=True):
        table.add("xyz"[k], values)


def in_id_order(table: Table) -> Table:
    """An atom then keeps its index from frame to frame."""
    index = column_names.find(table.names, "id")
    if index is None:
        return table
    ids = table.exact(index)
    if np.all(ids[1:] >= ids[:-1]):
        return table
    assert table.lines is not None
    order = _order(ids)
    *columns, lines = on_every_core(
        lambda column: column.take(order, mode="clip"),
        [*table.columns, table.lines],
        rows=len(table),
    )
    return replace(table, columns=columns, lines=lines)


def _order(ids: Array) -> Array:
    """Ids are mostly distinct and close together, and can then be placed without a sort."""
    if ids.dtype.kind == "i" and ids.min() >= 0 and ids.max() < 4 * len(ids) < 2**32:
        rows = np.full(ids.max() + 1, -1, np.int32)
        rows[ids] = np.arange(len(ids), dtype=np.int32)
        if len(order := rows[rows >= 0]) == len(ids):
            return order.astype(np.intp)
    return np.argsort(ids)
