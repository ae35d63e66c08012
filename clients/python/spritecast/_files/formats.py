"""Tells a file's format, by its signature or else by its extension, and indexes its frames."""

from __future__ import annotations

import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from . import names as known
from .file import File, Load, Loads, counted
from .readers import (
    arrays,
    columnar,
    hdf5,
    hoomd,
    imd,
    molecules,
    ply,
    scans,
    structures,
    textual,
    universes,
    vtk,
)
from .table import Array, FileError, Hints, Table
from .text import Stream
from .tidy import tidied


@dataclass(frozen=True)
class _Format:
    name: str
    suffixes: str
    read: Callable[[File], Loads] | None  # None for one that is only named
    signature: bytes | None = None  # a pattern that every such file starts with
    text: bool = False  # which its library takes only as programs write it
    topology: bool = False  # it names atoms, and has no positions


def _chemfiles(kind: str, suffixes: str, signature: bytes | None = None) -> _Format:
    return _Format(kind, suffixes, partial(molecules.read, kind), signature, topology=kind == "PSF")


def _chemfiles_text(kind: str, suffixes: str) -> _Format:
    return replace(_chemfiles(kind, suffixes), text=True)


def _read_mdcrd(file: File) -> Loads:
    return universes.read_mdcrd(lambda: len(read_topology(file.hints.topology or "")), file)


_GROMACS = rb"\0\0\x07"
# Of those that share an extension, the first whose signature fits, or that has none, is taken.
_FORMATS = (
    _Format("NumPy", ".npy .npz", arrays.read, rb"\x93NUMPY|PK\x03\x04"),
    _Format("HDF5", ".h5 .hdf5 .hdf .h5md", hdf5.read, rb"((.{512}){1,8})?\x89HDF\r\n"),
    _Format("Parquet", ".parquet .pq", columnar.read_parquet, rb"PAR1"),
    _Format("Arrow", ".arrow .arrows .feather .ipc", columnar.read_arrow, rb"ARROW1|\xff{4}"),
    _Format("PVD", ".pvd", vtk.read_list, rb".{0,200}<VTKFile[^>]*\stype=.Collection"),
    _Format("VTK", ".vtk .vtp .vtu .vts .pvtp .pvtu", vtk.read, rb"\s*# vtk|.{0,400}<VTKFile"),
    _Format("GSD", ".gsd", hoomd.read, rb"\xdf\x65\xdf\x65\xdf\x65\xdf\x65"),
    _Format("LAS", ".las .laz", scans.read_las, rb"LASF"),
    _Format("PCD", ".pcd", scans.read_pcd, rb"(#[^\n]*\n)*(VERSION \S+\s+)?FIELDS [^\n]*\nSIZE "),
    _chemfiles("Amber Restart", ".ncrst .rst .rst7 .restrt", rb"CDF.{0,2000}AMBERRESTART"),
    _chemfiles("Amber NetCDF", ".nc .ncdf .netcdf .mdcrd .crd .trj", rb"CDF[\1\2\5]"),
    _chemfiles("DCD", ".dcd", rb".{4}(.{4})?CORD"),
    _chemfiles("XTC", ".xtc", _GROMACS + rb"[\xcb\xe7]"),
    _chemfiles("TRR", ".trr .trj", _GROMACS + rb"\xc9"),
    _chemfiles("PSF", ".psf", rb"PSF\b"),
    _Format("Amber topology", ".prmtop .parm7", universes.read_prmtop, rb"%VERSION", topology=True),
    _Format(
        "CHARMM CRD",
        ".crd .cor",
        partial(universes.read, "CRD"),
        rb"(\*.*?\n)+ *\d+( +EXT)?\s+1 +1 ",
        text=True,
    ),
    _Format("Amber restart", ".inpcrd .rst7 .restrt .rst", universes.read_restart),
    _Format("Amber trajectory", ".mdcrd .crdbox .crd .trj", _read_mdcrd),
    _Format("NAMD coordinates", ".coor", universes.read_namd),
    _Format("PQR", ".pqr", partial(universes.read, "PQR"), text=True),
    _chemfiles_text("mmCIF", ".mmcif .pdbx"),
    _chemfiles_text("PDB", ".pdb .ent .pdb1"),
    _chemfiles_text("SDF", ".sdf .mol"),
    _chemfiles_text("Tinker", ".arc"),
    _chemfiles("Molden", ".molden"),
    _chemfiles_text("GRO", ".gro"),
    _chemfiles_text("MOL2", ".mol2"),
    *(_chemfiles(kind, "." + kind.lower()) for kind in ("CML", "CSSR", "MMTF", "TNG", "TPR")),
    _Format("Leica PTX", ".ptx", None),
    _Format("E57", ".e57", None),
    _Format("Mesh", ".obj .off .stl .glb .gltf .msh", None),
    _Format("JSON", ".json .geojson", None),
    _Format("Spreadsheet", ".xls .xlsx .ods", None),
    _Format("VTK grid", ".vti .vtr .vtm", None),
    _Format("ADIOS", ".bp .bp4 .bp5", None),
)
_TEXT = {*textual.TABLES, ".txt", ".dat", ".asc", ".xyz", ".extxyz", ".lammpstrj", ".dump"}
_MACROMOLECULE = re.compile(rb"\s_(entry\.id|atom_site\.Cartn_x)")
_PLY = re.compile(rb"(\xef\xbb\xbf)?ply\s*[\r\n]", re.IGNORECASE)
_LAMMPS = re.compile(rb"ITEM: |xlo xhi")
# Amber's restart files are called .crd too. Their second line counts the atoms.
_AMBER_RESTART = re.compile(rb"[^\n]*\n *\d+( +\S+){0,2} *\r?\n")


def _identify(file: File, start: bytes) -> _Format | None:
    def named(name: str) -> _Format:
        return next(one for one in _FORMATS if one.name == name)

    claimed = [one for one in _FORMATS if file.suffix in one.suffixes.split()]
    if claimed and claimed[0].read is None:
        return claimed[0]
    for one in _FORMATS:
        if one.signature and re.match(one.signature, start[:8192], re.DOTALL):
            return one
    if file.suffix == ".crd" and _AMBER_RESTART.match(start):
        return named("Amber restart")
    if file.suffix == ".cif" and _MACROMOLECULE.search(start.replace(b"\0", b"")):
        return named("mmCIF")
    unsigned = next((one for one in claimed if not one.signature), None)
    if claimed and not unsigned:
        raise FileError(f"its first bytes are not those of {claimed[0].name}, despite its name")
    return unsigned


def _open(file: File, *, as_topology: bool) -> tuple[str, Callable[[], Loads]]:
    """The format's name, and what starts to read it."""
    if file.path.startswith(imd.SCHEME):
        return "IMD", partial(imd.read, file)
    stream = Stream(file.path)
    if not stream.start:
        raise FileError("it is empty")
    if _PLY.match(stream.start) or file.suffix == ".ply":
        return "PLY", partial(ply.read, file, stream)
    if found := _identify(file, stream.start):
        if found.read is None:
            raise FileError(f"{found.name} files are not read; save the points as PLY or CSV")
        if found.topology and not as_topology:
            raise FileError("it names atoms but has no positions; give it as --topology")
        if not file.on_disk or (stream.compressed and found.name in ("NumPy", "HDF5", "Parquet")):
            raise FileError(f"{found.name} files are read in place, not from a pipe or an archive")
        read = found.read
        return found.name, lambda: read(tidied(file, stream) if found.text else file)
    foreign = file.on_disk and file.suffix not in _TEXT and not _LAMMPS.search(stream.start)
    if foreign and (kind := structures.kind_of(file.path)):
        return kind, partial(structures.read, kind, file)
    return "text", partial(textual.read, file, stream)


@contextmanager
def blamed_on(name: str, kind: str) -> Iterator[None]:
    """Libraries let through whatever a damaged file causes. It becomes one line with its name."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        cause = " ".join(str(error).split())
        if isinstance(error, EOFError | zlib.error | lzma.LZMAError):
            cause = f"cannot be read to its end: {cause}"
        elif not isinstance(error, FileError):
            plain = cause and isinstance(error, OSError | ValueError | RuntimeError)
            cause = f"not readable as {kind}: {cause if plain else repr(error)}"
        raise FileError(cause if cause.startswith(f"{name}: ") else f"{name}: {cause}") from None


def index(file: File, *, as_topology: bool = False) -> Loads:
    """Yields what loads each frame. A `FileError` can follow frames that are sound."""
    name = file.path if file.path.startswith(imd.SCHEME) else file.name
    with blamed_on(name, "a file of points"):
        kind, start = _open(file, as_topology=as_topology)

    def guarded(load: Load) -> Table:
        with blamed_on(name, kind):
            table = load()
        table.source = name
        return table

    with blamed_on(name, kind):
        loads = start()
        del start
        for load in split(file, loads):
            yield partial(guarded, load)


def read_topology(path: str) -> Table:
    """The first frame of a file that describes atoms."""
    for load in index(File(path, Hints()), as_topology=True):
        return load()
    raise FileError(f"{path}: there are no atoms in it")


def split(file: File, loads: Loads) -> Loads:
    """With `frames_by`, a frame for each of that column's values."""
    for load in loads:
        yield from _split(file, load, file.hints.frames_by) if file.hints.frames_by else [load]


def _split(file: File, load: Load, name: str) -> Loads:
    """Numbers rise, and texts come as they first appear."""

    def grouped() -> tuple[Table, int, list[Array]]:
        table = load()
        index = known.chosen(table.names, [name], "--frames-by")[0]
        keys = table.numbers(index) if table.is_numeric(index) else table.coded(index)[0]
        frame_of = np.unique(keys, return_inverse=True)[1]
        ends = np.cumsum(np.bincount(frame_of))
        return table, index, np.split(np.argsort(frame_of, kind="stable"), ends)[:-1]

    held = file.hold(grouped)

    def frame(k: int) -> Table:
        table, index, rows = held()
        part = table.take(rows[k])
        return replace(part, label=f"{table.title(index)} {part.labels(index)[0]}")

    return counted(len(held()[2]), frame)
