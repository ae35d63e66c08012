"""H5MD trajectories."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..model.errors import FileError
from ..model.reader_interface import Loads, counted
from ..model.table import Array, Cell, Table, joined
from .hdf5_common import scalar, text, values


def read(reopen: Callable[[], Any]) -> Loads:
    position = _groups(reopen())[0][1]["position"]
    count = len(position["value"]) if _varies(position) else 1
    return counted(count, lambda k: _frame(reopen(), k))


def _groups(root: Any) -> list[tuple[str, Any]]:
    groups = [pair for pair in root.get("particles", {}).items() if "position" in pair[1]]
    if not groups:
        raise FileError("no group in /particles has a position")
    # The first sets the frames.
    return sorted(groups, key=lambda pair: not _varies(pair[1]["position"]))


def _varies(element: Any) -> bool:
    return not hasattr(element, "shape")


def _clock(element: Any, name: str, k: int) -> Any:
    """A sample's step or time, which is listed, or else is a multiple of one number."""
    if not _varies(element) or name not in element:
        return None
    clock = element[name]
    return (
        clock[k].item() if clock.shape else clock[()].item() * k + scalar(clock.attrs, "offset", 0)
    )


def _at(element: Any, k: int, step: int | None) -> Array | None:
    """An element's value in frame `k`. Each has its own steps, and may have none for this one."""
    if not _varies(element):
        return values(element)
    if "value" not in element:
        return None
    count = len(element["value"])
    if k >= count or _clock(element, "step", k) not in (step, None):
        k = next((j for j in range(count) if _clock(element, "step", j) == step), count)
    return values(element["value"], k) if k < count else None


def _frame(root: Any, k: int) -> Table:
    groups = _groups(root)
    first = groups[0][1]
    position = first["position"]
    step = _clock(position, "step", k)
    parts = [(name, found) for name, group in groups if (found := _particles(group, k, step))]
    table = joined(parts, "group")
    table.atomic, table.time = True, _clock(position, "time", k)
    table.step = None if step is None else int(step)
    unit = (position["value"] if _varies(position) else position).attrs.get("unit")
    table.units = None if unit is None else text(unit).replace("Angstrom", "Å")
    if "box/edges" in first and (edges := _at(first["box/edges"], k, step)) is not None:
        matrix = np.zeros((3, 3))
        matrix[: len(edges), : len(edges)] = np.diag(edges) if edges.ndim == 1 else edges
        table.cell = Cell(np.zeros(3), matrix)
    return table


def _particles(group: Any, k: int, step: int | None) -> dict[str, Array]:
    position = _at(group["position"], k, step)
    if position is None:
        return {}
    arrays = {"position": position}
    for name, element in group.items():
        found = None if name in ("box", "position") else _at(element, k, step)
        if found is not None and found.shape[:1] == position.shape[:1]:
            arrays[name] = found
    if "id" not in arrays:
        return arrays
    # A negative id marks a row that holds no particle in this frame.
    rows = np.argsort(arrays["id"], kind="stable")[np.count_nonzero(arrays["id"] < 0) :]
    return {name: array[rows] for name, array in arrays.items()}
