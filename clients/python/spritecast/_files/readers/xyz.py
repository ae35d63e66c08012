"""XYZ and extended XYZ. ASE reads the comment line and NumPy the rows.

The whole-file readers of ASE and chemfiles stop without a word at a blank line between frames.
ASE's also refuses species that are not elements, and chemfiles' refuses NaN.
"""

from __future__ import annotations

import re
from functools import partial

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.number_notation import Notation, readings
from ..model.reader_interface import Load
from ..model.table import Cell, Table, component
from ..text.line_reader import Block, Line, Lines
from ..text.row_parser import Layout, split

COUNT = re.compile(r"\s*\d{1,12}\s*")
_KEY = re.compile(r"(?i)(?<!\S)(lattice|properties|origin)(?=\s*=)")
_MATRIX = re.compile(r"=\s*\[\s*\[[^=]*?\]\s*\]")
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
    return partial(_table, comment, lines.take(int(text), number), notation)


def _table(comment: Line, rows: Block, notation: Notation) -> Table:
    names, cell = _read_comment(comment)
    table = Layout(names or _plain_names(rows), notation).read_block(rows)
    table.cell, table.atomic, table.assumed = cell, True, not names
    table.step = int(step[1]) if (step := _STEP.search(comment[1])) else None
    table.time = float(time[1]) if (time := _TIME.search(comment[1])) else None
    return table


def _plain_names(rows: Block) -> list[str]:
    fields = split(rows[0][1], None) if rows.texts else ["H", "0", "0", "0"]
    if len(fields) < 3:
        raise FileError(f"line {rows[0][0]}: wanted a species and x y z, got {rows[0][1][:60]!r}")
    labelled = not readings(fields[0]) or fields[0].isalpha()
    labelled = labelled or (len(fields) > 3 and fields[0].isdigit())
    names = ["species"] * labelled + ["x", "y", "z"]
    return names + [""] * (len(fields) - len(names))


def _read_comment(line: Line) -> tuple[list[str], Cell | None]:
    number, text = line
    if not {"lattice", "properties"} & {key.lower() for key in _KEY.findall(text)}:
        return [], None
    extxyz = require("ase.io.extxyz", "files")
    # A matrix may be a list of rows, which ASE reads only as one flat list.
    text = _MATRIX.sub(lambda matrix: '="' + re.sub(r"[][=,]", " ", matrix[0]) + '"', text)
    names: list[str] = []
    cell = None
    try:
        info = extxyz.key_val_str_to_dict(_KEY.sub(lambda key: key[0].capitalize(), text))
        if "Properties" in info:
            for name, (_, width) in extxyz.parse_properties(info["Properties"])[0].items():
                names += [component(name, k, width) for k in range(width)]
        if "Lattice" in info:
            origin = np.array(info.get("Origin", (0, 0, 0)), dtype=float).reshape(3)
            cell = Cell(origin, np.array(info["Lattice"], dtype=float).reshape(3, 3).T)
    except (ValueError, TypeError, AttributeError) as error:
        raise FileError(f"line {number}: not a valid extended XYZ comment: {error}") from None
    return names, cell
