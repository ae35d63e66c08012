"""The particles of openPMD files, in SI units."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..model.errors import FileError
from ..model.reader_interface import Loads, counted
from ..model.table import Array, Table, joined
from .hdf5_common import scalar, text, values


def read(reopen: Callable[[], Any]) -> Loads:
    attributes = reopen().attrs
    if "particlesPath" not in attributes:
        raise FileError("this openPMD file holds no particles, and meshes are not read")
    base, numbered, _ = text(attributes.get("basePath", "/data/%T/")).partition("%T")
    particles = text(attributes["particlesPath"])
    steps = sorted(reopen()[base], key=int) if numbered else [""]
    return counted(len(steps), lambda k: _frame(reopen()[base + steps[k]], particles, steps[k]))


def _frame(iteration: Any, particles: str, step: str) -> Table:
    found = iteration.get(particles, {})
    groups = [("", found)] if "position" in found else found.items()
    table = joined([(name, _species(g)) for name, g in groups if "position" in g], "species")
    table.units, table.step = "m", int(step) if step else None
    if "time" in iteration.attrs:
        table.time = scalar(iteration.attrs, "time", 0) * scalar(iteration.attrs, "timeUnitSI", 1)
    table.weight = "weighting" if "weighting" in table.names else None
    return table


def _component(item: Any) -> Array | None:
    """One that is the same for all particles is a group, with that value as an attribute."""
    if hasattr(item, "shape"):
        found = values(item)
    elif "value" in item.attrs:
        found = np.broadcast_to(item.attrs["value"], int(scalar(item.attrs, "shape", 0)))
    else:
        return None
    unit = scalar(item.attrs, "unitSI", 1)
    return found if unit == 1 else np.multiply(found, unit, dtype=float)


def _species(group: Any) -> dict[str, Array]:
    arrays = {}
    for name, record in group.items():
        if (whole := _component(record)) is not None:
            arrays[name] = whole
        elif name != "particlePatches":
            found = {f"{name}_{axis}": _component(item) for axis, item in record.items()}
            arrays.update({key: array for key, array in found.items() if array is not None})
    place = {}
    for axis in "xyz":
        if (within := arrays.pop(f"position_{axis}", None)) is not None:
            offset = arrays.pop(f"positionOffset_{axis}", np.zeros(1))
            place[axis] = within + offset.astype(float) if offset.any() else within
    if not place:
        raise FileError(f"{group.name}/position has no x, y or z")
    # A plane of x and z is drawn as one of x and y.
    if "y" not in place:
        first = next(iter(place.values()))
        place = {"x": first, "y": place["z"] if len(place) == 2 else np.zeros_like(first)}
    return place | arrays
