"""Snapshots of Gadget, SWIFT, AREPO and GIZMO, whole or in several files."""

from __future__ import annotations

import os
import re
from typing import Any

import numpy as np

from ..model import column_names
from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Cell, Table, joined
from .hdf5_common import opened, scalar, text, values

_TYPES = ("gas", "dark matter", "type 2", "type 3", "stars", "black holes")
_PART = re.compile(r"(.*\.)(\d+)(\.[^./]+)")
_CENTIMETRES = {"Mpc": 3.0857e24, "kpc": 3.0857e21, "pc": 3.0857e18, "au": 1.496e13, "cm": 1.0}
_CUBIC_SPLINE = 1.825742  # SWIFT's usual ratio of a kernel's support to its smoothing length


def read(file: File, root: Any) -> Loads:
    count = int(scalar(root["Header"].attrs, "NumFilesPerSnapshot", 1))
    paths = [file.path]
    if count > 1 and (part := _PART.fullmatch(file.path)):
        paths = [f"{part[1]}{k}{part[3]}" for k in range(count)]
        if file.path != next((path for path in paths if path in file.series), file.path):
            return iter([])  # an earlier file of the series stands for this snapshot
    elif count > 1:
        log.warning("it is one of %d parts, but its name does not lead to the others", count)
    return counted(1, lambda _: _snapshot(paths))


def _snapshot(paths: list[str]) -> Table:
    parts = []
    for path in paths:
        if not os.path.exists(path):
            raise FileError(f"of its {len(paths)} parts, {os.path.basename(path)} is missing")
        with opened(path) as root:
            parts += _particles(root)
    table = joined([(name, arrays) for _, name, arrays in sorted(parts, key=_number)], "type")
    with opened(paths[0]) as root:
        header = root["Header"].attrs
        swift = text(header.get("Code", "")) == "SWIFT"
        gamma = _CUBIC_SPLINE if swift else 1
        if swift and "HydroScheme" in root:
            gamma = scalar(root["HydroScheme"].attrs, "Kernel gamma", gamma)
        box = np.resize(np.asarray(header.get("BoxSize", 0), float), 3)
        table.cell = Cell(np.zeros(3), np.diag(box))
        table.time = scalar(header, "Time", 0)
        if redshift := scalar(header, "Redshift", 0):
            table.label = f"redshift {redshift:.4g}"
        table.units = _units(root, swift=swift)
    table.weight = "Masses" if "Masses" in table.names else None
    if (index := column_names.find(table.names, "smoothinglength", "smoothinglengths")) is not None:
        table.support = gamma * table.numbers(index)
    return table


def _number(part: tuple[int, str, dict[str, Array]]) -> int:
    return part[0]


def _particles(root: Any) -> list[tuple[int, str, dict[str, Array]]]:
    masses = np.ravel(root["Header"].attrs.get("MassTable", []))
    found = []
    for name in root:
        if not (match := re.fullmatch(r"PartType(\d+)", name)):
            continue
        group, number = root[name], int(match[1])
        if "Coordinates" not in group:
            log.warning("%s has no Coordinates, and is left out", name)
            continue
        arrays = {"Coordinates": values(group["Coordinates"])}
        count = len(arrays["Coordinates"])
        for key, item in group.items():
            if key not in arrays and getattr(item, "shape", ())[:1] == (count,):
                arrays[key] = values(item)
        if "Masses" not in arrays and number < len(masses) and masses[number]:
            arrays["Masses"] = np.broadcast_to(masses[number], count)
        if count:
            kind = _TYPES[number] if number < len(_TYPES) else f"type {number}"
            found.append((number, kind, arrays))
    return found


def _units(root: Any, *, swift: bool) -> str | None:
    stated: dict[str, Any] = {}
    for name in ("Header", "Parameters", "Units"):
        stated.update(root[name].attrs if name in root else {})
    length = scalar(stated, "Unit length in cgs (U_L)" if swift else "UnitLength_in_cm", 0)
    unit = next((k for k, cm in _CENTIMETRES.items() if abs(length / cm - 1) < 1e-3), None)
    return unit + "/h" if unit and not swift and scalar(stated, "HubbleParam", 1) != 1 else unit
