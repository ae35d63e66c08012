"""The atoms of a Molden file.

chemfiles 0.10 gives only the first of several geometries, takes a missing coordinate for 0, and
prints to standard output.
"""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.number_notation import Notation
from ..model.reader_interface import File, Load, Loads, ready
from ..model.table import Table
from ..text.blocks import Block, Line
from ..text.line_reader import Lines, Stream
from ..text.row_parser import Layout
from . import text_formats, xyz

_SECTION = re.compile(r"\s*\[([^]]*)\]\W*(\w*)")
_BOHR = 0.529177210903  # Å


def read(file: File) -> Loads:
    """An optimisation's geometries, or else the one set of atoms."""
    lines, section = Lines(Stream(file.path)), ("", "")
    atoms: dict[tuple[str, ...], list[Line]] = {}
    for line in lines:
        if opening := _SECTION.match(line[1].lower()):
            section = opening[1], opening[2]
            if section == ("geometries", "xyz"):
                return text_formats.scanned(file, lines, _scan_geometry)
        elif section[0] in ("atoms", "fr-coord") and line[1].strip():
            atoms.setdefault(section, []).append(line)
    if not atoms:
        raise FileError("it has no [Atoms], [FR-COORD] or [GEOMETRIES] XYZ section")
    name, unit = first = min(atoms)
    names = ["species", "x", "y", "z"] if name == "fr-coord" else ["name", "n", "Z", "x", "y", "z"]
    rows = Layout(names, Notation(file.hints.decimal)).read_block([Block.of(atoms[first])])
    position = rows.matrix(range(len(names) - 3, len(names)))
    arrays = dict(zip("xyz", position.T * (1 if unit.startswith("ang") else _BOHR), strict=True))
    arrays[names[0]] = rows.labels(0)
    if "Z" in names:
        symbols = dict(enumerate(require("ase.data", "files").chemical_symbols))
        arrays["species"] = np.array([symbols.get(z, "X") for z in rows.numbers(2).tolist()])
    return iter([ready(Table.of(arrays, atomic=True, units="Å"))])


def _scan_geometry(lines: Lines, notation: Notation) -> Load | None:
    line = lines.next_filled()
    if line is None or _SECTION.match(line[1]):
        return None
    lines.put_back([line])
    load = xyz.scan(lines, notation)
    return load and (lambda: replace(load(), units="Å"))
