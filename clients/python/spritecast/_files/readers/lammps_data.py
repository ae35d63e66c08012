"""LAMMPS data files, read as dumps are.

ASE and chemfiles move the box's corner to 0, and ASE reads few of the atom styles.
"""

from __future__ import annotations

import re
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..model import chemical_elements
from ..model.ellipsoid_columns import DIAMETERS, QUATERNION
from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import Load
from ..model.table import Array, Cell, Table, is_whole
from ..text.blocks import Line
from ..text.line_reader import Lines
from ..text.row_parser import Layout, split
from .lammps_dump import in_id_order

SUFFIXES = (".data", ".lmp", ".lammps")

# Where a file names no style, the first that fits is taken.
_STYLES = {
    "atomic": "id type x y z",
    "molecular": "id mol type x y z",
    "charge": "id type q x y z",
    "full": "id mol type q x y z",
    "sphere": "id type diameter density x y z",
    "dipole": "id type q x y z mux muy muz",
    "angle": "id mol type x y z",
    "bond": "id mol type x y z",
    "body": "id type bodyflag mass x y z",
    "bpm/sphere": "id mol type diameter density x y z",
    "dielectric": "id mol type q x y z mux muy muz area ed em epsilon curvature",
    "dpd": "id type theta x y z",
    "edpd": "id type edpd_temp edpd_cv x y z",
    "electron": "id type q espin eradius x y z",
    "ellipsoid": "id type ellipsoidflag density x y z",
    "line": "id mol type lineflag density x y z",
    "mdpd": "id type rho x y z",
    "peri": "id type volume density x y z",
    "rheo": "id type status rho x y z",
    "rheo/thermal": "id type status rho esph x y z",
    "sph": "id type rho esph cv x y z",
    "spin": "id type x y z spx spy spz sp",
    "template": "id mol template_index template_atom type x y z",
    "tri": "id mol type triangleflag density x y z",
}
_GUESSED = list(_STYLES)[:6]
_OPEN_ENDED = ("hybrid", "tdpd")  # id type x y z, and then whatever their parts add
_KEYWORD = re.compile(r"(.*?\d\S*)\s+([a-z][a-z ]*)")

Section = tuple[Line, list[Line]]


def scan(lines: Lines, notation: Notation) -> Load | None:
    header: dict[str, Line] = {}
    sections: dict[str, Section] = {}
    rows: list[Line] | None = None
    for number, text in lines:
        bare = text.partition("#")[0].strip()
        if bare[:1].isalpha() and not re.search(r"\s[-+.]?\d", bare):
            rows = []
            sections[" ".join(bare.lower().split())] = (number, text), rows
        elif bare and rows is not None:
            rows.append((number, bare))
        elif keyword := _KEYWORD.fullmatch(" ".join(bare.lower().split())):
            header[keyword[2]] = number, keyword[1]
        elif bare:
            raise FileError(f"line {number}: not a line of a data file's header: {bare[:60]!r}")
    return partial(_table, header, sections, notation) if header else None


def _table(header: dict[str, Line], sections: dict[str, Section], notation: Notation) -> Table:
    def numbers(keyword: str, count: int, default: ArrayLike = 0) -> Array:
        if keyword not in header:
            return np.full(count, default)
        return Layout([""] * count, notation).numbers(header[keyword])

    def rows_of(section: str, keyword: str) -> list[Line]:
        rows, count = sections.get(section, (None, []))[1], numbers(keyword, 1)[0]
        if len(rows) != count:
            raise FileError(
                f"line {header.get(keyword, header['atoms'])[0]} announces {count:.0f} {keyword}, "
                f"but {section.title()} has {len(rows)} rows"
            )
        return rows

    if not (rows := rows_of("atoms", "atoms")):
        raise FileError("it has no atoms")
    types = numbers("atom types", 1, np.inf)[0]
    table = in_id_order(_atoms(sections["atoms"][0], rows, types, notation))
    table.atomic = True
    if "avec" in header:
        edges = np.array([numbers(name + "vec", 3) for name in "abc"])
        table.cell = Cell(numbers("abc origin", 3), edges)
    else:
        low, high = np.transpose([numbers(f"{axis}lo {axis}hi", 2, (-0.5, 0.5)) for axis in "xyz"])
        (x, y, z), (xy, xz, yz) = high - low, numbers("xy xz yz", 3)
        table.cell = Cell(low, np.array([[x, 0, 0], [xy, y, 0], [xz, yz, z]]))
    if "velocities" in sections:
        moving = _leading("id vx vy vz", rows_of("velocities", "atoms"), notation)
        _add_by_id(table, moving, "the velocity of")
    if "bonds" in header and (rows := rows_of("bonds", "bonds")):
        bonds = _leading("id type a b", rows, notation)
        table.bonds = _atom_rows(table, bonds, [2, 3], "a bond to")
    if "ellipsoids" in header and (rows := rows_of("ellipsoids", "ellipsoids")):
        shapes = _leading(" ".join(("id", *DIAMETERS, *QUATERNION)), rows, notation)
        _add_by_id(table, shapes, "the shape of")
    if rows := sections.get("masses", (None, []))[1]:
        named = sections.get("atom type labels", (None, []))[1]
        labels = {row[0]: row[1] for row in map(Layout([""] * 2, notation).fields, named)}
        _add_masses(table, rows, notation, labels)
    return table


def _leading(names: str, rows: list[Line], notation: Notation) -> Table:
    """A section whose first columns are these."""
    known = names.split()
    return Layout(known + [""] * (len(split(rows[0][1], None)) - len(known)), notation).read(rows)


def _atoms(heading: Line, rows: list[Line], types: float, notation: Notation) -> Table:
    style = [*heading[1].partition("#")[2].lower().split(), ""][0].removesuffix("/kk")
    if style in _OPEN_ENDED:
        return _leading(_STYLES["atomic"], rows, notation)
    width = len(split(rows[0][1], None))
    for name in [style] if style in _STYLES else _GUESSED:
        names = _STYLES[name].split()
        names += ["ix", "iy", "iz"] * (width == len(names) + 3)
        if len(names) != width:
            continue
        table = Layout(names, notation).read(rows)
        if name == style:
            return table
        kind = names.index("type")
        counters = [k for k, one in enumerate(names) if one in ("mol", "ix", "iy", "iz")]
        values = table.numbers(kind) if table.is_numeric(kind) else np.ones(1)
        whole = all(map(is_whole, [values, *map(table.numbers, counters)]))
        if whole and values.min() >= 1 and values.max() <= types:
            log.warning("line %d names no atom style, so it is read as %s", heading[0], name)
            return table
    raise FileError(
        f"line {rows[0][0]}: {width} columns fit "
        + (f"no row of the style {style}" if style in _STYLES else "no usual atom style")
        + f"; name the right one on line {heading[0]}, as in: Atoms # full"
    )


def _atom_rows(atoms: Table, section: Table, columns: list[int], what: str) -> Array:
    """The rows of the atoms that these columns name."""
    ids, named = atoms.exact(0), np.column_stack([section.exact(k) for k in columns])
    rows = np.searchsorted(ids, named).clip(max=len(ids) - 1)
    if len(wrong := np.flatnonzero((ids[rows] != named).any(axis=1))):
        raise FileError(f"{section.place(wrong[0])}: {what} an atom that is not in the file")
    return rows


def _add_by_id(atoms: Table, section: Table, what: str) -> None:
    """Adds the named columns after a section's ids. An atom that it leaves out gets NaN."""
    rows = _atom_rows(atoms, section, [0], what).ravel()
    for index, name in enumerate(filter(None, section.names[1:]), 1):
        column = np.full(len(atoms), np.nan)
        column[rows] = section.numbers(index)
        atoms.add(name, column)


def _add_masses(table: Table, rows: list[Line], notation: Notation, labels: dict[str, str]) -> None:
    """Types whose masses are all those of elements are taken for these.

    Either section may give a type by its number or by its label.
    """
    masses = _leading("type mass", rows, notation)
    codes, types = table.coded(table.names.index("type"))
    kinds = [labels.get(kind, kind) for kind in masses.labels(0).tolist()]
    mass_of = dict(zip(kinds, masses.numbers(1).tolist(), strict=True))
    values = [mass_of.get(labels.get(kind, kind), np.nan) for kind in types]
    if "mass" not in table.names:
        table.add("mass", np.array(values)[codes])
    symbols = [chemical_elements.of_mass(mass) for mass in values]
    if all(symbols) and set(symbols) != {"H"}:  # in reduced units, all masses are 1
        table.add("element", np.array(symbols)[codes])
