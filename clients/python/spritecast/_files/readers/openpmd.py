"""The particles of openPMD files, in SI units and on Cartesian axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Table, joined
from .hdf5_common import column, is_dataset, members, scalar, text, values

_Record = dict[str, Array]  # by component, which for a scalar is ""
# By the powers of length, mass, time and current.
_UNITS: dict[tuple[float, ...], str] = {
    (1, 0, 0, 0): "m",
    (0, 1, 0, 0): "kg",
    (0, 0, 1, 0): "s",
    (1, 0, -1, 0): "m/s",
    (1, 1, -1, 0): "kg m/s",
    (2, 1, -2, 0): "J",
    (0, 0, 1, 1): "C",
    (1, 1, -3, -1): "V/m",
    (0, 1, -2, -1): "T",
}


def read(file: File, reopen: Callable[[], Any]) -> Loads:
    root = reopen()
    if "particlesPath" not in root.attrs:
        cause = "this openPMD file holds no particles, and meshes are not read"
        if len(file.series) < 2 and not file.hints.follow:
            raise FileError(cause)
        log.warning("%s is left out: %s", file.name, cause)
        return iter([])
    base, numbered, _ = text(root.attrs.get("basePath", "/data/%T/")).partition("%T")
    particles = text(root.attrs["particlesPath"])
    steps = [""]
    if numbered and text(root.attrs.get("iterationEncoding", "")) != "variableBased":
        steps = sorted(filter(str.isdecimal, root.get(base, ())), key=int)
    return counted(len(steps), lambda k: _frame(reopen()[base + steps[k]], particles, steps[k]))


def _frame(iteration: Any, particles: str, step: str) -> Table:
    found = iteration.get(particles, {})
    sets = []
    units: dict[str, str] = {}
    for name, group in ({"": found} if "position" in found else members(found)).items():
        if not is_dataset(group) and "position" in group:
            sets.append((name, _species(group)))
            units |= {key: _unit(record) for key, record in members(group).items()}
        else:
            log.warning("%r is left out: it has no position", name)
    table = joined(sets, "species")
    facts = iteration.attrs
    table.units, table.quantity_units, table.whole = "m", units, True
    if step or "snapshot" in facts:
        table.step = int(step or scalar(facts, "snapshot", 0))
    if "time" in facts:
        table.time = scalar(facts, "time", 0) * scalar(facts, "timeUnitSI", 1)
    table.weight = next((name for name in ("weighting", "weight") if name in table.names), None)
    return table


def _unit(record: Any) -> str:
    """Empty for a pure number, and for dimensions that have no short name."""
    powers = np.ravel(record.attrs.get("unitDimension", [])).tolist()
    return "" if any(powers[4:]) else _UNITS.get(tuple(powers[:4]), "")


def _components(record: Any) -> dict[str, Any]:
    """One that is the same for all particles is a group, with that value as an attribute."""
    return {"": record} if is_dataset(record) or "value" in record.attrs else members(record)


def _count(position: Any) -> int:
    """Some programs give a constant the shape 1, so a dataset's length comes first."""
    parts = _components(position).values()
    lengths = [len(part) for part in parts if is_dataset(part)]
    return max(lengths or [int(scalar(part.attrs, "shape", 0)) for part in parts], default=0)


def _record(name: str, record: Any, count: int) -> _Record:
    found = {}
    for axis, part in _components(record).items():
        if not is_dataset(part):
            constant = np.ravel(part.attrs.get("value", []))
            if len(constant) != 1:
                log.warning("%r is left out: it is neither a dataset nor a constant", part.name)
                continue
            array = np.broadcast_to(constant, count)
        elif name in ("position", "positionOffset"):
            if (array := values(part)).shape not in ((count,), (1,)):
                raise FileError(f"{part.name} is shaped {array.shape}, for {count} particles")
        elif read := column(f"{name}/{axis}".rstrip("/"), part, count):
            (array,) = read.values()
        else:
            continue
        unit = scalar(part.attrs, "unitSI", 1)
        found[axis] = array if unit == 1 else np.multiply(array, unit, dtype=float)
    return found


def _cartesian(record: _Record, angle: Array | float) -> _Record:
    """A vector's r and t become x and y. Those that it lacks before its last are 0."""
    if "r" in record:
        out, round = record.pop("r"), record.pop("t", 0.0)
        cos, sin = np.cos(angle), np.sin(angle)
        record |= {"x": out * cos - round * sin, "y": out * sin + round * cos}
    if record and record.keys() <= set("xyz"):
        zero = np.broadcast_to(np.float32(0), max(map(len, record.values())))
        return {axis: record.get(axis, zero) for axis in ("xyz" if "z" in record else "xy")}
    return record


def _species(group: Any) -> dict[str, Array]:
    count = _count(group["position"])
    records = {
        name: _record(name, record, count)
        for name, record in members(group).items()
        if name != "particlePatches"
    }
    # The extension for beams gives momenta and times offsets too.
    for name in records.keys() & {"position", "momentum", "time"}:
        own = records[name]
        for axis, offset in records.pop(name + "Offset", {}).items():
            if offset.any():
                own[axis] = own.get(axis, 0) + np.broadcast_to(offset, count).astype(float)
    place = records.pop("position")
    angle = place.pop("t", records.get("theta", {}).get("", 0.0))
    arrays = _cartesian(place, angle)
    if "x" not in arrays:
        raise FileError(f"{group.name}/position has no x, y, z or r")
    for name, record in records.items():
        for axis, array in _cartesian(record, angle).items():
            arrays[f"{name}_{axis}" if axis else name] = array
    return arrays
