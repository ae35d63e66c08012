"""GROMACS' coordinate files.

chemfiles takes only the usual three decimals, and cannot say cheaply whether a frame's atoms are
those of the frame before.
"""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from ..model import cell_origin, chemical_elements
from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import File, Load, Loads
from ..model.table import Array, Table
from ..text.blocks import Line, rows_of
from ..text.fixed_width import FixedRows
from ..text.line_reader import Lines, Stream
from . import text_formats

_CLOCK = re.compile(r"\bt= *(-?\d+\.?\d*)(?: +step= *(\d+))?")
_TOUCHING = re.compile(r"(?<=\.\d{5})(?=-?\d+\.\d{5})")  # numbers that fill their ten columns
_NAMES_WIDTH = 20  # a residue's number and name, then the atom's name and number
_BOX_ORDER = [0, 4, 8, 1, 2, 3, 5, 6, 7]  # each number's place in the matrix of edges


def read(file: File) -> Loads:
    log.info("positions are in Å, ten times the file's nm")
    return text_formats.scanned(file, Lines(Stream(file.path, file.wait)), _scan)


def _scan(lines: Lines, _: Notation) -> Load | None:
    head = list(islice(lines, 2))
    if not any(text.strip() for _, text in head) and not lines.next_filled():
        return None
    number, text = head[-1]
    if len(head) < 2 or not (count := re.match(r"\s*(\d+)(?!\S)", text)):
        raise FileError(f"line {number}: a GRO title is followed by a count of atoms")
    blocks = lines.take(int(count[1]), number)
    if (box := lines.next_filled()) is None:
        raise FileError(f"the file ends before the box of the frame at line {head[0][0]}")
    edges = _edges(box)

    def load() -> Table:
        table = _atoms(FixedRows(blocks), next(rows_of(blocks))) if blocks else Table([], [])
        table.cell = cell_origin.at_zero(edges)
        if clock := _CLOCK.search(head[0][1]):
            table.time, table.step = float(clock[1]), int(clock[2]) if clock[2] else None
        return table

    return load


def _edges(line: Line) -> Array:
    numbers = _TOUCHING.sub(" ", line[1]).split()
    if len(numbers) not in (3, 9) or re.search(r"[^-+.\deE\s]", line[1]):
        raise FileError(f"line {line[0]}: wanted the box's 3 or 9 numbers, got {line[1][:60]!r}")
    edges = np.zeros(9)
    edges[_BOX_ORDER[: len(numbers)]] = numbers
    return 10 * edges.reshape(3, 3)


def _atoms(rows: FixedRows, first: Line) -> Table:
    # As in GROMACS, the gap between decimal points gives the fields' width.
    points = [k for k, character in enumerate(first[1][_NAMES_WIDTH:]) if character == "."]
    if len(points) < 3 or (width := points[1] - points[0]) != points[2] - points[1]:
        raise FileError(f"line {first[0]}: not an atom in GRO's columns: {first[1][:60]!r}")
    position = 10 * rows.numbers(_NAMES_WIDTH, width, 3).reshape(-1, 3)
    table = Table.of(dict(zip("xyz", position.T, strict=True)), atomic=True, units="Å")
    if len(points) >= 6:
        try:
            velocity = rows.numbers(_NAMES_WIDTH + 3 * width, width, 3)
            table.add("velocity", 10 * velocity.reshape(-1, 3))
        except FileError as error:
            log.warning("'velocity' is left out: %s", error)
    resid = rows.numbers(0, 5, 1).astype(np.int64)
    residues, names = rows.coded(5, 5), rows.coded(10, 5)
    starts = np.r_[True, (np.diff(resid) != 0) | (np.diff(residues[0]) != 0), True]
    same = np.array([names[1].index(r) if r in names[1] else -1 for r in residues[1]])
    alone = (starts[:-1] & starts[1:]) | (same[residues[0]] == names[0])
    alone &= chemical_elements.may_be_ion(residues[1])[residues[0]]
    kinds, codes = np.unique(2 * names[0] + alone, return_inverse=True)
    found = [chemical_elements.of_atom(names[1][k // 2], alone=bool(k % 2)) for k in kinds]
    species, ranks = np.unique(found, return_inverse=True)
    table.add("species", ranks[codes], species.tolist())
    table.add("name", *names)
    table.add("resname", *residues)
    table.add("resid", resid)
    return table
