"""The files that MDAnalysis reads for us, and its groups of atoms."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from ..._extras import require
from ..model import cell_origin, chemical_elements
from ..model.errors import FileError
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Floats, Table
from ..text.line_reader import Lines, Stream, plain
from .library_faults import LibraryText, placing_faults

_ATTRIBUTES = {"name": "names", "resname": "resnames", "resid": "resids", "segid": "segids"}
_ATTRIBUTES |= {"mass": "masses", "charge": "charges"}


def _universe(source: object, **options: Any) -> Any:
    try:
        return require("MDAnalysis", "mdanalysis").Universe(source, to_guess=(), **options)
    except ValueError as error:
        cause = str(error).rpartition("\nError: ")[2]  # after its parser's name
        raise ValueError(re.sub(r"<NamedStream.*\)>", "the file", cause)) from None


def read(kind: str, file: File) -> Loads:
    """For a format that names its atoms."""

    def opened() -> Any:
        text = LibraryText(file.path, plain(Lines(Stream(file.path))))
        with placing_faults(kind, text):
            return _universe(text, format=kind, topology_format=kind).atoms

    return frames_of(file.hold(opened))


def _read_bare(kind: str, file: File, count: int) -> Loads:
    def opened() -> Any:
        universe = require("MDAnalysis", "mdanalysis").Universe.empty(count)
        return universe.load_new(file.path, format=kind).atoms

    return frames_of(file.hold(opened))


def read_namd(file: File) -> Loads:
    count = int.from_bytes(Stream(file.path).start[:4], "little")
    # MDAnalysis makes room for any count, however few bytes follow it.
    if count < 1 or os.path.getsize(file.path) < 4 + 24 * count:
        raise FileError(f"it announces {count} atoms, but does not hold that many")
    return _read_bare("NAMDBIN", file, count)


def read_mdcrd(file: File, count: int) -> Loads:
    # MDAnalysis would cut the frames at the wrong places, and say nothing.
    rows = [
        text.rstrip() for _, text in islice(Lines(Stream(file.path)), 1, 1 - (-3 * count // 10))
    ]
    if sum(map(len, rows)) != 24 * count:
        raise FileError(f"its first frame does not have the {count} atoms of --topology")
    return _read_bare("TRJ", file, count)


def read_topology(kind: str, file: File) -> Table:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that it has no positions, and maybe no elements
        atoms = _universe(file.path, topology_format=kind).atoms
    arrays, bonds = _describe(atoms, weighed=True)
    return Table.of(arrays, bonds=bonds)


def frames_of(group: Callable[[], Any]) -> Loads:
    described: dict[bytes, tuple[dict[str, Array], Array | None]] = {}

    @cache
    def shift() -> Floats:
        first = group().universe.trajectory[0]
        if first.dimensions is None:
            return np.zeros(3)
        return cell_origin.shift_for(first.positions, first.triclinic_dimensions)

    def load(k: int) -> Table:
        atoms, origin = group(), shift()
        step = atoms.universe.trajectory[k]
        # A selection may change from frame to frame.
        if (members := atoms.ix.tobytes()) not in described:
            described.clear()
            described[members] = _describe(atoms, weighed=False)
        arrays, bonds = described[members]
        moving = {"position": atoms.positions}
        if step.has_velocities:
            moving["velocity"] = atoms.velocities
        if step.has_forces:
            moving["force"] = atoms.forces
        table = Table.of(moving | arrays, atomic=True, units="Å", bonds=bonds)
        if step.dimensions is not None:
            table.cell = cell_origin.placed(origin, step.triclinic_dimensions)
        table.step, table.time = step.data.get("step"), step.data.get("time")
        return table

    return counted(len(group().universe.trajectory), load)


def _describe(atoms: Any, *, weighed: bool) -> tuple[dict[str, Array], Array | None]:
    """`weighed` says that the masses can be trusted."""
    arrays = {name: getattr(atoms, at) for name, at in _ATTRIBUTES.items() if hasattr(atoms, at)}
    if "name" in arrays:
        alone = np.bincount(atoms.universe.atoms.resindices)[atoms.resindices] == 1
        alone &= chemical_elements.may_be_ion(arrays.get("resname", [""]))
        stated = atoms.elements if hasattr(atoms, "elements") else [""] * len(atoms)
        masses = arrays["mass"] if weighed and "mass" in arrays else [None] * len(atoms)
        rows = zip(stated, arrays["name"], alone.tolist(), masses, strict=True)
        species = [
            element or chemical_elements.of_atom(name, alone=is_alone, mass=mass)
            for element, name, is_alone, mass in rows
        ]
        arrays = {"species": np.array(species, dtype=object)} | arrays
    elif hasattr(atoms, "types"):
        arrays["type"] = atoms.types
    if not hasattr(atoms, "bonds") or not len(atoms.bonds):
        return arrays, None
    row_of = np.full(len(atoms.universe.atoms), -1)
    row_of[atoms.ix] = np.arange(len(atoms))
    pairs = row_of[atoms.bonds.indices]
    return arrays, pairs[(pairs >= 0).all(axis=1)]
