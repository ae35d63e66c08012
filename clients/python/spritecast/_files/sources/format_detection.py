"""Tells a file's format, by its signature or else by its extension, and indexes its frames."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..model.errors import FileError, as_file_error, log
from ..model.reader_interface import File, Load, Loads, single_frame
from ..model.table import Hints, Table
from ..readers import (
    amber_restart,
    arrow,
    ase_formats,
    chemfiles_formats,
    gro,
    hdf5,
    hoomd,
    imd,
    las,
    mdanalysis_formats,
    mmcif,
    molden,
    numpy_arrays,
    pcd,
    ply,
    stl,
    text_formats,
    vtk,
    wavefront,
)
from ..text.line_reader import Stream, as_written, is_finished
from . import group_by


@dataclass(frozen=True)
class _Format:
    name: str
    suffixes: str
    read: Callable[[File], Loads] | None  # None for one that is only named
    signature: bytes | None = None  # a pattern that every such file starts with
    topology: bool = False  # it names atoms, and has no positions
    advice: str = "save the points as PLY or CSV"  # for one that is only named


def _chemfiles(kind: str, suffixes: str, signature: bytes | None = None) -> _Format:
    return _Format(
        kind, suffixes, partial(chemfiles_formats.read, kind), signature, topology=kind == "PSF"
    )


def _topology(name: str, suffixes: str, kind: str, signature: bytes) -> _Format:
    read = single_frame(partial(mdanalysis_formats.read_topology, kind))
    return _Format(name, suffixes, read, signature, topology=True)


def _read_mdcrd(file: File) -> Loads:
    if not file.hints.topology:
        raise FileError("an Amber text trajectory does not count its atoms; give --topology")
    return mdanalysis_formats.read_mdcrd(file, len(read_topology(file.hints.topology)))


_GROMACS = rb"\0\0\x07"
_VTK = ".vtk .vtp .vtu .vts .vtm .pvtp .pvtu .pvts"
_PCD = rb"(\s*#[^\n]*\n)*\s*(VERSION\s+\S+\s+)?(FIELDS|COLUMNS)\s[^\n]*\s*\n\s*(SIZE|POINTS)\s"
# A Fortran record of 256 bytes, in either byte order; or that record's label.
_GADGET = rb"(\0\x01\0\0|\0\0\x01\0).{256}\1|(\x08\0\0\0|\0\0\0\x08)HEAD"
_TIPSY = rb".{12}(\0\0\0\x03|\x03\0\0\0)"  # after a time and a count, 3 dimensions
_LAMMPS_BINARY = rb".{8}DUMP(ATOM|CUSTOM)|LammpS RestartT"
# Of those that share an extension, the first whose signature fits, or that has none, is taken.
_FORMATS = (
    _Format("NumPy", ".npy .npz", numpy_arrays.read, rb"\x93NUMPY|PK\x03\x04"),
    _Format(
        "HDF5", ".h5 .hdf5 .hdf .h5md .vtkhdf .h5part", hdf5.read, rb"((.{512}){1,8})?\x89HDF\r\n"
    ),
    _Format("Parquet", ".parquet .pq", arrow.read_parquet, rb"PAR1"),
    _Format("Arrow", ".arrow .arrows .feather .ipc", arrow.read_arrow, rb"ARROW1|\xff{4}"),
    _Format("PVD", ".pvd", vtk.read_list, rb".{0,200}<VTKFile[^>]*\stype=.Collection"),
    _Format("VTK", _VTK, vtk.read, rb"\s*(?i:#\W*vtk\W+Data)|.{0,400}<VTKFile"),
    _Format("GSD", ".gsd", hoomd.read, rb"\xdf\x65\xdf\x65\xdf\x65\xdf\x65"),
    _Format("LAS", ".las .laz", las.read, rb"LASF"),
    _Format("PCD", ".pcd", pcd.read, _PCD),
    _Format("STL", ".stl", stl.read),
    _Format("OBJ", ".obj", wavefront.read),
    _Format("Gaussian splats", ".splat", ply.read_splat),
    _chemfiles("Amber Restart", ".ncrst .rst .rst7 .restrt", rb"CDF.{0,2000}AMBERRESTART"),
    _chemfiles("Amber NetCDF", ".nc .ncdf .netcdf .mdcrd .crd .trj", rb"CDF[\1\2\5]"),
    _chemfiles("DCD", ".dcd", rb".{4}(.{4})?CORD"),
    _chemfiles("XTC", ".xtc", _GROMACS + rb"[\xcb\xe7]"),
    _chemfiles("TRR", ".trr .trj", _GROMACS + rb"\xc9"),
    _chemfiles("PSF", ".psf", rb"PSF\b"),
    _topology("Amber topology", ".prmtop .parm7", "PRMTOP", rb"%VERSION"),
    # chemfiles refuses these, and MDAnalysis gives zeros for some versions' positions.
    _topology("TPR", "", "TPR", rb".{8}VERSION 20(2[5-9]|[3-9])"),
    _Format(
        "CHARMM CRD",
        ".crd .cor",
        partial(mdanalysis_formats.read, "CRD"),
        rb"(\*.*?\n)+ *\d+( +EXT)?\s+1 +1 ",
    ),
    _Format("Amber restart", ".inpcrd .rst7 .restrt .rst", amber_restart.read),
    _Format("Amber trajectory", ".mdcrd .crdbox .crd .trj", _read_mdcrd),
    _Format("NAMD coordinates", ".coor", mdanalysis_formats.read_namd),
    _Format("PQR", ".pqr", partial(mdanalysis_formats.read, "PQR")),
    _Format("mmCIF", ".mmcif .pdbx", mmcif.read),
    _Format("GRO", ".gro", gro.read),
    _Format("Molden", ".molden", molden.read),
    _chemfiles("PDB", ".pdb .ent .pdb1"),
    _chemfiles("SDF", ".sdf .mol"),
    _chemfiles("Tinker", ".arc"),
    *(
        _chemfiles(kind, "." + kind.lower())
        for kind in ("CML", "CSSR", "MMTF", "MOL2", "TNG", "TPR")
    ),
    _Format("Leica PTX", ".ptx", None),
    _Format("E57", ".e57", None),
    _Format("Mesh", ".off .glb .gltf .msh", None, advice="save it as PLY, STL or OBJ"),
    _Format("JSON", ".json .geojson", None),
    _Format("Spreadsheet", ".xls .xlsx .ods", None),
    _Format("VTK grid", ".vti .vtr .pvti .pvtr", None),
    _Format("ADIOS", ".bp .bp4 .bp5", None),
    _Format("Houdini BGEO", ".bgeo .sc", None, rb"BgeoV|\x7fNSJb"),
    _Format("Compressed Gaussian splat", ".ksplat .spz .sog", None),
    _Format("AutoDock PDBQT", ".pdbqt", None, advice="convert it to PDB, as Open Babel does"),
    _Format("Gadget's binary", "", None, _GADGET, advice="use HDF5, which is SnapFormat 3"),
    _Format("LAMMPS' binary", "", None, _LAMMPS_BINARY, advice="use a text dump, or write_data"),
    _Format("Tipsy", ".tipsy", None, _TIPSY, advice="save it as HDF5, as pynbody or yt can"),
)
_TEXT = {*text_formats.TABLES, ".txt", ".dat", ".asc", ".xyz", ".extxyz", ".lammpstrj", ".dump"}
# Their libraries open them by name, and do not decompress them.
_IN_PLACE = {"NumPy", "HDF5", "Parquet", "GSD", "LAS", "DCD", "XTC", "TRR", "TNG", "TPR"}
_IN_PLACE |= {"Amber NetCDF", "Amber Restart", "NAMD coordinates"}
_CUT_UNNOTICED = ("mmCIF", "PDB", "PQR", "SDF", "Amber trajectory", "Molden")  # by their readers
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
    text = as_written(start)
    for one in _FORMATS:
        # Those that are only named have short signatures, which another's numbers may spell.
        forms = (start, text) if one.read else () if claimed else (start,)
        if one.signature and any(re.match(one.signature, form[:8192], re.DOTALL) for form in forms):
            return one
    if file.suffix == ".crd" and _AMBER_RESTART.match(text):
        return named("Amber restart")
    if file.suffix == ".cif" and _MACROMOLECULE.search(text):
        return named("mmCIF")
    unsigned = next((one for one in claimed if not one.signature), None)
    if claimed and not unsigned:
        raise FileError(f"its first bytes are not those of {claimed[0].name}, despite its name")
    return unsigned


def _open(file: File, *, as_topology: bool) -> tuple[str, Callable[[], Loads]]:
    """The format's name, and what starts to read it."""
    if file.path.startswith(imd.SCHEME):
        return "IMD", partial(imd.read, file)
    if os.path.isdir(file.path):
        return "Parquet", partial(arrow.read_parquet, file)
    stream = Stream(file.path)
    if not stream.start:
        raise FileError("it is empty")
    if _PLY.match(stream.start) or file.suffix == ".ply":
        return "PLY", partial(ply.read, file, stream)
    if found := _identify(file, stream.start):
        if found.read is None:
            raise FileError(f"{found.name} files are not read; {found.advice}")
        if found.topology and not as_topology:
            raise FileError("it names atoms but gives no positions; use it as --topology")
        if not file.on_disk or (stream.compressed and found.name in _IN_PLACE):
            raise FileError(f"{found.name} files are read in place, not from a pipe or an archive")
        if found.name in _CUT_UNNOTICED and not file.wait and not is_finished(file.path):
            log.warning("its last line has no end, so its last frame may be cut, or left out")
        return found.name, partial(found.read, file)
    foreign = file.on_disk and file.suffix not in _TEXT and not _LAMMPS.search(stream.start)
    if foreign and (kind := ase_formats.kind_of(file.path)):
        return kind, partial(ase_formats.read, kind, file)
    return "text", partial(text_formats.read, file, stream)


def index(file: File, *, as_topology: bool = False) -> Loads:
    """Yields what loads each frame. A `FileError` can follow frames that are sound."""
    name = file.path if file.path.startswith(imd.SCHEME) else file.name
    with as_file_error(name, "a file of points"):
        kind, start = _open(file, as_topology=as_topology)

    def guarded(load: Load) -> Table:
        with as_file_error(name, kind):
            table = load()
        table.source = name
        return table

    with as_file_error(name, kind):
        loads = start()
        del start
        by = file.hints.frames_by
        for whole in loads:
            for load in group_by.split(file, whole, by) if by else [whole]:
                yield partial(guarded, load)


def read_topology(path: str) -> Table:
    """The first frame of a file that describes atoms."""
    for load in index(File(path, Hints()), as_topology=True):
        return load()
    raise FileError(f"{path}: there are no atoms in it")
