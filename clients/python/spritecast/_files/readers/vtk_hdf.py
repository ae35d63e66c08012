"""The points of VTKHDF files.

VTK's own reader prints HDF5's errors itself, and refuses a file that has no cells.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..model.errors import FileError
from ..model.reader_interface import Loads, counted
from ..model.table import Array, Table, joined
from .hdf5_common import is_dataset, members, text, values
from .vtk import particles, vertex_cells


def read(reopen: Callable[[], Any]) -> Loads:
    def load(k: int) -> Table:
        blocks = _blocks(reopen())
        table = joined(
            [(name, part) for name, b in blocks.items() for part in _parts(b, k)], "part"
        )
        times = next(iter(blocks.values())).get("Steps/Values")
        table.time = None if times is None else float(times[k])
        return table

    steps = [block.get("Steps/Values", [0]) for block in _blocks(reopen()).values()]
    return counted(min(map(len, steps)), load)


def _blocks(file: Any) -> dict[str, Any]:
    root = file["VTKHDF"]
    groups = {"": root} if "Points" in root else members(root)
    blocks = {name: one for name, one in groups.items() if not is_dataset(one) and "Points" in one}
    if not blocks:
        raise FileError(f"it holds VTK's {text(root.attrs.get('Type', 'grid'))}, and not points")
    return blocks


def _parts(block: Any, k: int) -> list[dict[str, Array]]:
    """Each list in a block holds every part of every step, one after another."""

    def offset(name: str, otherwise: int) -> int:
        found = block.get(f"Steps/{name}")
        return otherwise if found is None else int(np.ravel(found[k])[0])

    def arrays(group: str, start: int, passed: int, count: int) -> dict[str, Array]:
        found = {}
        for name, dataset in members(block[group]).items() if group in block else ():
            at = offset(f"{group}Offsets/{name}", start) + passed
            found[name] = values(dataset, slice(at, at + count))
        return found

    each = len(block["NumberOfPoints"]) // len(block.get("Steps/Values", [0]))
    first = offset("PartOffsets", k * each)
    cells = block.get("Vertices", block)
    lists = [block[name] for name in ("Lines", "Polygons", "Strips") if name in block]
    parts, points_passed, cells_passed, drawn_passed, ids_passed = [], 0, 0, 0, 0
    for part in range(first, first + offset("NumberOfParts", each)):
        count, start = int(block["NumberOfPoints"][part]), offset("PointOffsets", 0)
        at = start + points_passed
        of_points = {"Points": values(block["Points"], slice(at, at + count))}
        if len(of_points["Points"]) < count:
            raise FileError(f"step {k} has {count} points, but Points ends before them")
        of_points |= arrays("PointData", start, points_passed, count)
        of_cells, cell_of = {}, None
        if len(block.get("CellData", ())):
            drawn, ids = (int(cells[f"NumberOf{n}"][part]) for n in ("Cells", "ConnectivityIds"))
            start = offset("CellOffsets", 0)
            of_cells = arrays("CellData", start, cells_passed, drawn)
            at, id_at = start + drawn_passed, offset("ConnectivityIdOffsets", 0) + ids_passed
            kinds = cells["Types"][at : at + drawn] if "Types" in cells else None
            offsets = cells["Offsets"][at + part : at + part + drawn + 1]
            cell_of = vertex_cells(
                count, offsets, cells["Connectivity"][id_at : id_at + ids], kinds
            )
            cells_passed += drawn + sum(int(one["NumberOfCells"][part]) for one in lists)
            drawn_passed, ids_passed = drawn_passed + drawn, ids_passed + ids
        points_passed += count
        parts.append(particles(of_points, of_cells, cell_of))
    return parts
