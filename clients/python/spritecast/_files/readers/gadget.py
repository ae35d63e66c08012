"""Snapshots of Gadget, SWIFT, AREPO and GIZMO, whole or in several files."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Cell, Table, joined
from .hdf5_common import column, is_dataset, members, opened, scalar, source_files, text, values

_TYPES = {0: "gas", 1: "dark matter", 4: "stars", 5: "black holes"}
_SWIFT_TYPES = _TYPES | {2: "background", 3: "sinks", 6: "neutrinos"}
_MASSES = ("Masses", "DynamicalMasses", "Mass")
_KERNELS = ("SmoothingLengths", "SmoothingLength", "KernelMaxRadius", "Hsml")
_KERNELS_IF_NONE = ("StellarHsml", "SubfindHsml")
_PART = re.compile(r"(.*\.)(\d+)(\.[^./]+)")
_CENTIMETRES = {"Mpc": 3.0857e24, "kpc": 3.0857e21, "pc": 3.0857e18, "au": 1.496e13, "cm": 1.0}
_CUBIC_SPLINE = 1.825742  # SWIFT's usual ratio of a kernel's support to its smoothing length

_Set = tuple[int, dict[str, Array]]  # a type's number, and its arrays in one file


def read(file: File, root: Any) -> Loads:
    """Of the files of one snapshot, the first in the series stands for it."""
    count = int(scalar(root["Header"].attrs, "NumFilesPerSnapshot", 1))
    paths = [file.path]
    if count > 1 and (part := _PART.fullmatch(file.path)):
        earlier = (f"{part[1]}{k}{part[3]}" for k in reversed(range(int(part[2]))))
        if any(path in file.series for path in earlier):
            return iter([])
        paths = [f"{part[1]}{k}{part[3]}" for k in range(count)]
        if file.hints.follow:  # It is not offered until all are there.
            deque(_each_part(paths), maxlen=0)
    elif count > 1:
        log.warning("it is one of %d parts, but its name does not lead to the others", count)
    for group in _groups(root).values():
        if any(path in file.series for path in source_files(group.get("Coordinates"))):
            return iter([])  # SWIFT's virtual file, which repeats its parts
    return counted(1, lambda _: _snapshot(paths))


def _each_part(paths: list[str]) -> Iterator[Any]:
    times = []
    for path in paths:
        place = f"of its {len(paths)} parts, {os.path.basename(path)}"
        if not os.path.exists(path):
            raise FileError(f"{place} is missing")
        try:
            root = opened(path)
        except OSError as error:
            raise FileError(f"{place} is not readable as HDF5: {error}") from None
        with root:
            times.append(scalar(root["Header"].attrs, "Time", 0))
            if times[-1] != times[0]:
                raise FileError(f"{place} is of time {times[-1]:g}, and the first of {times[0]:g}")
            yield root


def _snapshot(paths: list[str]) -> Table:
    sets = [one for root in _each_part(paths) for one in _particles(root)]
    sets.sort(key=lambda one: one[0])
    with opened(paths[0]) as root:
        stated = _settings(root)
    swift = text(stated.get("Code", "")) == "SWIFT"
    names = _SWIFT_TYPES if swift else _TYPES
    table = joined([(names.get(k, f"type {k}"), arrays) for k, arrays in sets], "type")
    table.cell, table.units = _cell(stated), _units(stated, swift=swift)
    table.time, table.whole = scalar(stated, "Time", 0), True
    if redshift := scalar(stated, "Redshift", 0):
        table.label = f"redshift {redshift:.4g}"
    table.weight = "Masses" if "Masses" in table.names else None
    gamma = scalar(stated, "Kernel gamma", _CUBIC_SPLINE) if swift else 1
    for name in (*_KERNELS, *_KERNELS_IF_NONE):
        if name in table.names:
            radii, known = gamma * table.numbers(table.names.index(name)), table.support
            table.support = radii if known is None else np.where(np.isnan(known), radii, known)
    return table


def _groups(root: Any) -> dict[int, Any]:
    numbered = filter(None, (re.fullmatch(r"PartType(\d+)", name) for name in root))
    return {int(match[1]): root[match[0]] for match in numbered}


def _particles(root: Any) -> list[_Set]:
    masses = np.ravel(root["Header"].attrs.get("MassTable", []))
    found = []
    for number, group in _groups(root).items():
        items = members(group)
        if "Coordinates" not in items:
            if items:
                log.warning("PartType%d has no Coordinates, and is left out", number)
            continue
        arrays = {"Coordinates": values(items.pop("Coordinates"))}
        if not (count := len(arrays["Coordinates"])):
            continue
        for name, item in items.items():
            # EAGLE keeps each element's abundance in a group.
            for inner, dataset in ({"": item} if is_dataset(item) else members(item)).items():
                if is_dataset(dataset):
                    arrays |= column(f"{name}/{inner}".rstrip("/"), dataset, count)
        if mass := next((name for name in _MASSES if name in arrays), None):
            arrays["Masses"] = arrays[mass]
        elif number < len(masses) and masses[number]:
            arrays["Masses"] = np.broadcast_to(masses[number], count)
        found.append((number, arrays))
    return found


def _settings(root: Any) -> dict[str, Any]:
    """Each code keeps them in groups of its own. The header has the last word."""
    stated: dict[str, Any] = {}
    for name in ("Config", "Parameters", "HydroScheme", "Units", "Header"):
        stated.update(root[name].attrs if name in root else {})
    return stated


def _cell(stated: dict[str, Any]) -> Cell:
    size, box = np.ravel(stated.get("BoxSize", 0))[:3], np.zeros(3)
    box[: 3 if len(size) == 1 else len(size)] = size
    for k, axis in enumerate("XYZ" if len(size) == 1 else ""):
        # AREPO and GIZMO stretch the cube, and Gadget 4 halves it.
        box[k] *= scalar(stated, f"LONG_{axis}", 1) * scalar(stated, f"BOX_LONG_{axis}", 1)
        box[k] /= 2 ** scalar(stated, f"LONG_{axis}_BITS", 0)
    usual = 1 if "ONEDIMS" in stated else 2 if "TWODIMS" in stated else 3
    box[int(scalar(stated, "Dimension", scalar(stated, "BOX_SPATIAL_DIMENSION", usual))) :] = 0
    return Cell(np.zeros(3), np.diag(box))


def _units(stated: dict[str, Any], *, swift: bool) -> str | None:
    h = 1 if swift else scalar(stated, "HubbleParam", 1) or 1
    length = scalar(stated, "Unit length in cgs (U_L)" if swift else "UnitLength_in_cm", 0)
    length = length or h * scalar(stated, "UnitLength_In_CGS", 0)  # GIZMO has divided it by h
    unit = next((k for k, cm in _CENTIMETRES.items() if abs(length / cm - 1) < 1e-3), None)
    return unit + "/h" if unit and h != 1 else unit
