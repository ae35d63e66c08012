"""The points of VTK's files, and ParaView's lists of them."""

from __future__ import annotations

import locale
import os
import re
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Table, joined

_ATTRIBUTES = ("Scalars", "Vectors", "Normals", "Tensors", "ColorScalars", "TCoords", "Fields")
# VTK reports faults to one window for the whole process, and then goes on with what it has.
_window_lock = threading.Lock()


def read(file: File) -> Loads:
    return counted(1, lambda _: _table([file.path], None))


def read_list(file: File) -> Loads:
    parts = defaultdict(list)
    for entry in ElementTree.parse(file.path).iter("DataSet"):
        path = os.path.join(os.path.dirname(file.path), entry.attrib["file"].replace("\\", "/"))
        parts[float(entry.get("timestep") or 0)].append(path)
    times = sorted(parts)

    def load(k: int) -> Table:
        for path in parts[times[k]]:
            if not os.path.isfile(path):
                raise FileError(f"it lists {path}, which is missing")
        return _table(parts[times[k]], times[k])

    return counted(len(times), load)


def _module(name: str) -> Any:
    return require(f"vtkmodules.{name}", "vtk")


def _dataset(path: str) -> Any:
    with open(path, "rb") as file:
        start = file.read(4096)
    if start.lstrip().startswith(b"# vtk"):
        reader = _module("vtkIOLegacy").vtkDataSetReader()
        for name in _ATTRIBUTES:
            getattr(reader, f"ReadAll{name}On")()
        if re.search(rb"(?im)^ascii\s*$", start):
            # Where text is cut in a number, VTK fills in the rest with whatever memory holds.
            reader.ReadFromInputStringOn()
            reader.SetInputString(Path(path).read_bytes() + b"\n")
    elif kind := re.search(
        rb"<VTKFile[^>]*\stype=.(P?(PolyData|(Uns|S)tructuredGrid))", start, re.I
    ):
        reader = getattr(_module("vtkIOXML"), f"vtkXML{kind[1].decode()}Reader")()
    else:
        raise FileError(f"{os.path.basename(path)} is not a VTK file of points")
    reader.SetFileName(path)
    core = _module("vtkCommonCore")
    with _window_lock:
        window, usual = core.vtkStringOutputWindow(), core.vtkOutputWindow.GetInstance()
        core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
        core.vtkOutputWindow.SetInstance(window)
        # VTK 9.2 leaves the process in the C locale, where Python opens text files as ASCII.
        own_locale = locale.setlocale(locale.LC_ALL)
        reader.Update()
        dataset = reader.GetOutput()
        locale.setlocale(locale.LC_ALL, own_locale)
        core.vtkOutputWindow.SetInstance(usual)
    if said := window.GetOutput().strip():
        # After the line that names VTK's own source file.
        cause = re.sub(r"^vtk\w+ \(\w+\): ", "", [*said.splitlines(), said][1])
        raise FileError(f"not readable as VTK: {cause}")
    return dataset


def _arrays(fields: Any) -> dict[str, Array]:
    arrays = {}
    for k in range(fields.GetNumberOfArrays()):
        found = fields.GetAbstractArray(k)
        if found.IsNumeric():
            array = _module("util.numpy_support").vtk_to_numpy(found)
        else:
            array = np.array([found.GetValue(j) for j in range(found.GetNumberOfValues())])
        arrays[found.GetName() or f"array {k + 1}"] = array
    return arrays


def _table(paths: list[str], time: float | None) -> Table:
    parts = []
    for number, path in enumerate(paths):
        dataset = _dataset(path)
        if not dataset.IsA("vtkPointSet"):
            raise FileError("it holds a regular grid, and not points")
        if dataset.GetNumberOfPoints():
            points = _module("util.numpy_support").vtk_to_numpy(dataset.GetPoints().GetData())
            parts.append((str(number), {"Points": points} | _arrays(dataset.GetPointData())))
        facts = _arrays(dataset.GetFieldData())
        stated = facts.get("TimeValue", facts.get("TIME"))
        if time is None and stated is not None and len(stated):
            time = float(stated[0])
    table = joined(parts, "part")
    table.time = time
    return table
