"""XYZ and extended XYZ.

The whole-file readers of ASE and chemfiles stop without a word at a blank line between frames.
ASE's also refuses species that are not elements, and chemfiles' refuses NaN. ASE's parser of the
comment line refuses matrices, and takes longer to import than a million atoms take to read.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ..model import cell_origin, column_names
from ..model.errors import FileError
from ..model.number_notation import Notation, readings
from ..model.reader_interface import Load
from ..model.table import Array, Cell, Table, component
from ..text.blocks import Block, Line, rows_of
from ..text.line_reader import Lines
from ..text.row_parser import Layout, split

COUNT = re.compile(r"\s*\d{1,12}\s*")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')"""
_PAIR = re.compile(rf"""({_QUOTED}|[^\s=]+)(?:\s*=\s*({_QUOTED}|\{{[^}}]*\}}|\[[^=]*\]|\S*))?""")
_COLON_PAIR = re.compile(r"(?<!\S)([^\W\d][^\s:]*):\s*(\S+)")
_NUMBER = re.compile(r"(?ai)[-+]?((\d+\.?\d*|\.\d+)([ed][-+]?\d+)?|nan|inf)")
_PROPERTY = re.compile(r"([^:]+):[SIRL]:(\d{1,4})(?::|$)", re.IGNORECASE)
# As extended XYZ, LAMMPS, CP2K and i-PI write them.
_STEP = re.compile(r"(?i)(?<!\S)(?:step|timestep|i)\s*[=:]\s*(\d+)(?![.\w])")
_TIME = re.compile(r"(?i)(?<!\S)time\s*[=:]\s*(\d+\.?\d*(?:e[-+]?\d+)?)(?![.,]?\w|:)")


def scan(lines: Lines, notation: Notation) -> Load | None:
    if not (line := lines.next_filled()):
        return None
    number, text = line
    if not COUNT.fullmatch(text):
        raise FileError(f"line {number}: wanted a frame's atom count, got {text[:60]!r}")
    comment = next(lines, (number + 1, ""))
    rows = lines.take(int(text), number)
    vectors = _vectors(lines) if "\nVEC1 " in lines.start else []
    return partial(_table, comment, rows, vectors, notation)


def _vectors(lines: Lines) -> list[Line]:
    """A cell's edges as ASE can write them, below the atoms."""
    found: list[Line] = []
    for line in islice(lines, 3):
        if not line[1].startswith(f"VEC{len(found) + 1} "):
            lines.put_back([line])
            break
        found.append((line[0], line[1].removeprefix("VEC")))
    return found


def _table(comment: Line, rows: list[Block], vectors: list[Line], notation: Notation) -> Table:
    names, cell = _read_comment(comment, notation)
    if vectors:
        edges = [Layout([""] * 4, notation).numbers(line)[1:] for line in vectors]
        cell = Cell(np.zeros(3), np.pad(edges, [(0, 3 - len(edges)), (0, 0)]))
    table = Layout(names or _plain_names(rows), notation).read_block(rows)
    if cell and comment[1].startswith("Timestep=") and not cell.origin.any():
        # LAMMPS writes this, and leaves out where its box starts.
        axes = column_names.position(table.names)
        if len(axes) == 3:
            shift = cell_origin.shift_for(table.matrix(axes), cell.edges)
            cell = replace(cell_origin.placed(shift, cell.edges), periodic=cell.periodic)
    table.cell, table.atomic, table.assumed = cell, True, not names
    table.step = int(step[1]) if (step := _STEP.search(comment[1])) else None
    table.time = float(time[1]) if (time := _TIME.search(comment[1])) else None
    table.add_values(_values(comment[1]))
    return table


def _values(comment: str) -> dict[str, float]:
    """Its `name=number` pairs, or in a line that has no `=`, those of the form `name: number`."""
    pairs = (_PAIR if "=" in comment else _COLON_PAIR).findall(comment)
    texts = {name.strip("\"'"): value.rstrip(",;").strip("\"' ") for name, value in pairs}
    return {
        name: float(text.lower().replace("d", "e"))
        for name, text in texts.items()
        if _NUMBER.fullmatch(text)
    }


def _plain_names(rows: list[Block]) -> list[str]:
    number, text = next(rows_of(rows), (0, "H 0 0 0"))
    if len(fields := split(text, None)) < 3:
        raise FileError(f"line {number}: wanted a species and x y z, got {text[:60]!r}")
    labelled = not readings(fields[0]) or fields[0].isalpha()
    labelled = labelled or (len(fields) > 3 and fields[0].isdigit())
    names = ["species"] * labelled + ["x", "y", "z"]
    return names + [""] * (len(fields) - len(names))


def _read_comment(line: Line, notation: Notation) -> tuple[list[str], Cell | None]:
    number, text = line
    info = {key.strip("\"'").lower(): value for key, value in _PAIR.findall(text) if value}

    def invalid(key: str, wanted: str) -> FileError:
        return FileError(
            f"line {number}: not a valid extended XYZ comment: "
            f"{key.title()} is {wanted}, not {info[key][:60]!r}"
        )

    def numbers(key: str, count: int) -> Array:
        between = r"[][,\s]+" if info[key].startswith("[") else r"[{}\"'\s]+|,\s"
        cells = list(filter(None, re.split(between, info[key])))
        if len(cells) == 1:
            cells = cells[0].split(",")
        if len(cells) != count or not all(map(readings, cells)):
            raise invalid(key, f"{count} numbers")
        return Layout([""] * count, notation).numbers((number, " ".join(cells)))

    properties = info.get("properties", "").strip("\"'")
    if _PROPERTY.sub("", properties):
        raise invalid("properties", "a list of name:type:count")
    names = [
        component(name, k, int(width))
        for name, width in _PROPERTY.findall(properties)
        for k in range(int(width))
    ]
    if "lattice" not in info:
        return names, None
    origin = numbers("origin", 3) if "origin" in info else np.zeros(3)
    flags = [word[0] in "Tt1" for word in re.findall(r"\w+", info.get("pbc", ""))]
    periodic = tuple(flags) if len(flags) == 3 else (all(flags),) * 3
    return names, Cell(origin, numbers("lattice", 9).reshape(3, 3), periodic)
