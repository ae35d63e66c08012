"""Structures and trajectories that chemfiles or ASE reads."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._extras import require
from . import elements
from .table import Cell, FileError, Hints, Table, log

CHEMFILES_FORMATS = {
    ".arc": "Tinker",
    ".cml": "CML",
    ".cssr": "CSSR",
    ".dcd": "DCD",
    ".gro": "GRO",
    ".mmcif": "mmCIF",
    ".mmtf": "MMTF",
    ".mol": "SDF",
    ".mol2": "MOL2",
    ".molden": "Molden",
    ".nc": "Amber NetCDF",
    ".ncrst": "Amber Restart",
    ".pdb": "PDB",
    ".sdf": "SDF",
    ".tng": "TNG",
    ".tpr": "TPR",
    ".trj": "TRJ",
    ".trr": "TRR",
    ".xtc": "XTC",
}
_COMPRESSIONS = {".gz": " / GZ", ".bz2": " / BZ2", ".xz": " / XZ"}
# Databases and pickles are not opened; XYZ and dumps have readers that take more.
_NOT_FOR_ASE = {"db", "json", "aselmdb", "bundletrajectory", "xyz", "extxyz", "lammps-dump-text"}


def read_with_chemfiles(path: str, suffix: str, hints: Hints) -> Iterator[Table]:
    chemfiles = require("chemfiles", "files")
    chemfiles.set_warnings_callback(lambda message: log.warning("%s", message))
    kind = CHEMFILES_FORMATS[suffix] + _COMPRESSIONS.get(os.path.splitext(path)[1].lower(), "")
    species = np.empty(0, dtype=str)
    try:
        with chemfiles.Trajectory(path, "r", kind) as trajectory:
            if hints.topology:
                trajectory.set_topology(hints.topology)
            steps = trajectory.nsteps
            for step in range(steps):
                frame = trajectory.read()
                # Atoms are fetched one by one, so only when their number changes.
                if len(frame.atoms) != len(species):
                    species = _species(frame)
                table = _chemfiles_table(frame, species)
                table.progress = (step + 1) / steps
                yield table
    except chemfiles.ChemfilesError as error:
        raise FileError(f"not readable as {kind}: {error}") from None


def _chemfiles_table(frame: Any, species: Any) -> Table:
    # Copies, as chemfiles' arrays are views that die with the frame.
    arrays = {"pos": np.array(frame.positions).reshape(-1, 3)}
    if frame.has_velocities():
        arrays["velocity"] = np.array(frame.velocities).reshape(-1, 3)
    if np.any(species != ""):
        arrays["species"] = species
    table = Table.of(arrays)
    table.atomic = True
    if frame.cell.lengths != (1, 1, 1):  # how a PDB file says that it has no cell
        table.cell = Cell(np.zeros(3), np.array(frame.cell.matrix).T)
    return table


def _species(frame: Any) -> Any:
    """Elements, from force fields' atom names where a file has nothing better."""
    topology = frame.topology
    found = []
    for index, atom in enumerate(frame.atoms):
        name, kind = atom.name, atom.type
        if kind in ("", name) and name.isupper() and name[0] in "HCNOSP" and len(name) > 1:
            # CA is calcium only where it is a residue by itself; in a protein it is a carbon.
            residue = topology.residue_for_atom(index) if elements.number(name) else None
            kind = name if residue is not None and len(residue.atoms) == 1 else name[0]
        found.append(kind or name)
    return np.array(found, dtype=str)


def ase_format(path: str, start: bytes) -> str | None:
    """ASE's name for a file's format, if ASE is installed and knows it."""
    if importlib.util.find_spec("ase") is None:
        return None
    formats = require("ase.io.formats", "files")
    if b"xlo xhi" in start:
        return "lammps-data"
    try:
        kind = str(formats.filetype(os.path.abspath(path)))
    except formats.UnknownFileTypeError:
        return None
    found = formats.ioformats.get(kind)
    if found is None or not found.can_read or kind in _NOT_FOR_ASE:
        return None
    # Many programs write a .log or an .out, so only the content can say whose it is.
    if path.lower().endswith((".log", ".out", ".data", ".res")):
        with open(path, "rb") as file:
            return kind if found.match_magic(file.read(50000)) else None
    return kind


def read_with_ase(path: str, kind: str) -> Iterator[Table]:
    iread = require("ase.io", "files").iread
    try:
        for atoms in iread(
            os.path.abspath(path), ":", kind, parallel=False, do_not_split_by_at_sign=True
        ):
            yield _ase_table(atoms)
    except Exception as error:  # its readers let through whatever a damaged file causes
        raise FileError(f"not readable as {kind}: {error!r}") from None


def _ase_table(atoms: Any) -> Table:
    arrays = dict(atoms.arrays)
    del arrays["numbers"]
    # Without masses, ASE takes LAMMPS' types for atomic numbers.
    if "type" not in arrays or not np.array_equal(arrays["type"], atoms.numbers):
        arrays["species"] = np.array(atoms.get_chemical_symbols(), dtype=str)
    for name, values in getattr(atoms.calc, "results", {}).items():
        if name in ("forces", "charges", "magmoms", "energies"):
            arrays[name] = np.asarray(values)
    table = Table.of(arrays)
    table.atomic = True
    table.cell = Cell(np.ravel(atoms.get_celldisp()).astype(float), np.array(atoms.cell))
    return table
