"""The points and surfaces of VTK's files, and ParaView's lists of them."""

from __future__ import annotations

import locale
import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..._extras import require
from ..model import polygons
from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, counted, single_frame
from ..model.table import Array, Faces, Table, joined, joined_faces
from ..text.line_reader import TERMINAL_COLOR, Lines, Stream, as_written, plain

_ATTRIBUTES = ("Scalars", "Vectors", "Normals", "Tensors", "ColorScalars", "TCoords", "Fields")
_GHOSTS, _ROWS = "vtkGhostType", "spritecast rows"
# Its bits for what is hidden, or is a copy of another part's.
_ABSENT_POINT, _ABSENT_CELL = 1 | 2, 1 | 32
_VERTEX_CELLS = (1, 2)
_XML_KINDS = rb"P?(?:PolyData|(?:Uns|S)tructuredGrid)|vtkMultiBlockDataSet"
# VTK reports faults to one window for the whole process, and then goes on with what it has.
_window_lock = threading.Lock()


@single_frame
def read(file: File) -> Table:
    return table_of([_dataset(file.path)])


def read_list(file: File) -> Loads:
    parts, stream = defaultdict(list), Stream(file.path)
    for entry in ElementTree.parse(stream.bytes).iter("DataSet"):
        path = os.path.join(os.path.dirname(file.path), entry.attrib["file"].replace("\\", "/"))
        parts[float(entry.get("timestep") or 0)].append(path)
    times = sorted(parts)

    def load(k: int) -> Table:
        for path in parts[times[k]]:
            if not os.path.isfile(path):
                raise FileError(f"it lists {path}, which is missing")
        return table_of([_dataset(path) for path in parts[times[k]]], times[k])

    return counted(len(times), load)


def _module(name: str) -> Any:
    return require(f"vtkmodules.{name}", "vtk")


def _numpy(array: Any) -> Array:
    return np.asarray(_module("util.numpy_support").vtk_to_numpy(array))


def _dataset(path: str) -> Any:
    stream = Stream(path)
    start = as_written(stream.start[:4096])
    if re.match(rb"(?i)\W*#\W*vtk", start):
        reader = _module("vtkIOLegacy").vtkDataSetReader()
        for name in _ATTRIBUTES:
            getattr(reader, f"ReadAll{name}On")()
        is_text = re.search(rb"(?i)\n\s*ascii\s*\n", start)
    elif kind := re.search(rb"<VTKFile[^>]*\stype=.(%s)" % _XML_KINDS, start):
        name = kind[1].decode().replace("vtkMultiBlockDataSet", "MultiBlockData")
        reader = getattr(_module("vtkIOXML"), f"vtkXML{name}Reader")()
        is_text = TERMINAL_COLOR.search(stream.start.partition(b"<AppendedData")[0])
    else:
        raise FileError(f"{os.path.basename(path)} is not a VTK file of points")
    reader.SetFileName(path)
    # Where text ends in a number with no line end, VTK fills in the rest with what memory holds.
    if is_text or stream.compressed:
        reader.ReadFromInputStringOn()
        reader.SetInputString(plain(Lines(stream)) if is_text else stream.bytes.read())
    core = _module("vtkCommonCore")
    with _window_lock:
        window, usual = core.vtkStringOutputWindow(), core.vtkOutputWindow.GetInstance()
        core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
        core.vtkOutputWindow.SetInstance(window)
        # VTK 9.2 leaves the process in the C locale, where Python opens text files as ASCII.
        own_locale = locale.setlocale(locale.LC_ALL)
        reader.Update()
        dataset = reader.GetOutputDataObject(0)
        locale.setlocale(locale.LC_ALL, own_locale)
        core.vtkOutputWindow.SetInstance(usual)
    if said := window.GetOutput().strip():
        # After the line that names VTK's own source file.
        cause = re.sub(r"^vtk\w+ \(\w+\): ", "", [*said.splitlines(), said][1])
        raise FileError(f"not readable as VTK: {cause.partition(' for file:')[0]}")
    return dataset


def _arrays(fields: Any) -> dict[str, Array]:
    arrays = {}
    for k in range(fields.GetNumberOfArrays()):
        found = fields.GetAbstractArray(k)
        if found.IsNumeric():
            array = _numpy(found)
        else:
            array = np.array([str(found.GetValue(j)) for j in range(found.GetNumberOfValues())])
        arrays[found.GetName() or f"array {k + 1}"] = array
    return arrays


def _leaves(dataset: Any) -> Iterator[Any]:
    if dataset.IsA("vtkCompositeDataSet"):
        blocks = dataset.NewIterator()
        blocks.InitTraversal()
        while not blocks.IsDoneWithTraversal():
            yield blocks.GetCurrentDataObject()
            blocks.GoToNextItem()
    else:
        yield dataset


def _vertex_cells(dataset: Any) -> Array:
    """For each point, the cell that draws it as a vertex, or -1."""
    if dataset.IsA("vtkPolyData"):
        cells, kinds = dataset.GetVerts(), None  # which are the first of its cells
    elif dataset.IsA("vtkUnstructuredGrid") and dataset.GetNumberOfCells():
        cells = dataset.GetCells()
        kinds = np.fromiter(map(dataset.GetCellType, range(dataset.GetNumberOfCells())), np.uint8)
    else:
        return np.full(dataset.GetNumberOfPoints(), -1)
    offsets, points = _numpy(cells.GetOffsetsArray()), _numpy(cells.GetConnectivityArray())
    return vertex_cells(dataset.GetNumberOfPoints(), offsets, points, kinds)


def vertex_cells(count: int, offsets: Array, points: Array, kinds: Array | None) -> Array:
    """The same, from VTK's lists of cells. With no `kinds`, all are vertices."""
    cells = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    drawn = slice(None) if kinds is None else np.isin(kinds, _VERTEX_CELLS)[cells]
    if np.any((points < 0) | (points >= count)):
        raise FileError(f"a cell names a point that is not among its {count}")
    cell_of = np.full(count, -1)
    cell_of[points[drawn]] = cells[drawn]
    return cell_of


def particles(
    of_points: Mapping[str, Array], of_cells: Mapping[str, Array], cell_of: Array | None
) -> dict[str, Array]:
    """The points' arrays and their vertex cells', without the ghosts."""
    arrays = dict(of_points)
    absent = arrays.pop(_GHOSTS, np.zeros(1)).astype(np.uint8) & _ABSENT_POINT
    for name, array in of_cells.items():
        if cell_of is None or not 0 <= cell_of.max(initial=-1) < len(array):
            if name != _GHOSTS:
                log.warning("%r is left out: it belongs to cells that are not single points", name)
        elif name == _GHOSTS:
            absent = absent | (array[cell_of].astype(np.uint8) & _ABSENT_CELL) * (cell_of >= 0)
        else:
            column = array[cell_of]
            if cell_of.min() < 0:
                column = np.ma.array(column)
                column[cell_of < 0] = np.ma.masked
            arrays[f"{name} (cells)" if name in arrays else name] = column
    return {name: a[absent == 0] for name, a in arrays.items()} if absent.any() else arrays


def _check_cells(dataset: Any) -> None:
    """VTK's filters would read past the points."""
    names = ("Verts", "Lines", "Polys", "Strips") if dataset.IsA("vtkPolyData") else ()
    for name in ("Cells",) if dataset.IsA("vtkUnstructuredGrid") else names:
        corners = getattr(dataset, f"Get{name}")().GetConnectivityArray()
        polygons.check_corners(_numpy(corners), dataset.GetNumberOfPoints())


def _faces(dataset: Any) -> Faces | None:
    """Its polygons and strips, and the outside of its solid cells."""
    if not dataset.GetNumberOfCells() or dataset.GetMaxCellSize() < 3:
        return None
    _check_cells(dataset)
    surface = _module("vtkFiltersGeometry").vtkDataSetSurfaceFilter()
    surface.SetInputData(dataset)
    surface.PassThroughPointIdsOn()
    surface.SetOriginalPointIdsName(_ROWS)
    surface.SetNonlinearSubdivisionLevel(0)
    cutter = _module("vtkFiltersCore").vtkTriangleFilter()
    cutter.SetInputConnection(surface.GetOutputPort())
    cutter.PassVertsOff()
    cutter.PassLinesOff()
    cutter.Update()
    result = cutter.GetOutput()
    if not result.GetNumberOfPolys():
        return None
    triangles = _numpy(result.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    rows = result.GetPointData().GetArray(_ROWS)
    triangles = np.array(_numpy(rows)[triangles] if rows else triangles)
    arrays = _arrays(result.GetCellData())
    kept = arrays.pop(_GHOSTS, np.zeros(len(triangles))).astype(np.uint8) & _ABSENT_CELL == 0
    data = Table.of({name: array[kept] for name, array in arrays.items()}) if arrays else None
    loose = np.setdiff1d(np.flatnonzero(_vertex_cells(dataset) >= 0), triangles)
    smooth = dataset.GetPointData().GetNormals() is not None
    return Faces(triangles[kept], data, smooth, loose if len(loose) else None)


def _part(dataset: Any) -> tuple[dict[str, Array], Faces | None]:
    of_points = {"Points": _numpy(dataset.GetPoints().GetData())} | _arrays(dataset.GetPointData())
    faces, of_cells = _faces(dataset), _arrays(dataset.GetCellData())
    if faces:  # They name ghost points too.
        of_points.pop(_GHOSTS, None)
        of_cells.pop(_GHOSTS, None)
        if faces.particles is None:
            return of_points, faces
    return particles(of_points, of_cells, _vertex_cells(dataset) if of_cells else None), faces


def table_of(wholes: list[Any], time: float | None = None) -> Table:
    """One table of VTK's data sets."""
    parts, facts = [], []
    for whole in wholes:
        datasets = [dataset for dataset in _leaves(whole) if dataset.IsA("vtkPointSet")]
        if grids := len(list(_leaves(whole))) - len(datasets):
            if not datasets:
                raise FileError("it holds a regular grid, and not points")
            log.warning("%d of its blocks are regular grids, and are left out", grids)
        parts += [_part(dataset) for dataset in datasets if dataset.GetNumberOfPoints()]
        facts.append(_arrays(whole.GetFieldData()))
        stated = facts[-1].get("TimeValue", facts[-1].get("TIME"))
        if time is None and stated is not None and len(stated):
            time = float(stated[0])
    table = joined([(str(k), arrays) for k, (arrays, _) in enumerate(parts)], "part")
    table.faces = joined_faces([(len(arrays["Points"]), faces) for arrays, faces in parts])
    table.time = time
    for own in facts:
        table.add_values(own)
    return table
