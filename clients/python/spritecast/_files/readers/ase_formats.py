"""Structures and trajectories that ASE reads, and its `Atoms`."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._extras import require
from ..model.reader_interface import File, Loads, counted, in_order
from ..model.table import Cell, Table

# Databases and pickles are not opened; XYZ and LAMMPS' files have readers that take more.
_NOT_FOR_ASE = {"db", "json", "aselmdb", "bundletrajectory", "xyz", "extxyz"}
_NOT_FOR_ASE |= {"lammps-dump-text", "lammps-data"}


def kind_of(path: str) -> str | None:
    """ASE's name for a file's format, if ASE is installed and knows it."""
    if importlib.util.find_spec("ase") is None:
        return None
    formats = require("ase.io.formats", "files")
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


def read(kind: str, file: File) -> Loads:
    io, path = require("ase.io", "files"), os.path.abspath(file.path)
    if kind == "traj" and path.lower().endswith(".traj"):
        held = file.hold(lambda: io.Trajectory(path))
        return counted(len(held()), lambda k: table_of(held()[k]))

    def tables() -> Iterator[Table]:
        return map(
            table_of, io.iread(path, ":", kind, parallel=False, do_not_split_by_at_sign=True)
        )

    return in_order(file, tables)


def table_of(atoms: Any) -> Table:
    arrays = {name: np.array(values) for name, values in atoms.arrays.items() if name != "numbers"}
    arrays["species"] = np.array(atoms.get_chemical_symbols(), dtype=str)
    for name, values in getattr(atoms.calc, "results", {}).items():
        if name in ("forces", "charges", "magmoms", "energies") and len(values) == len(atoms):
            arrays[name] = np.array(values)
    cell = Cell(np.ravel(atoms.get_celldisp()).astype(float), np.array(atoms.cell))
    return Table.of(arrays, atomic=True, units="Å", cell=cell)
