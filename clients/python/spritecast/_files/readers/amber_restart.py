"""Amber's text restart files, of which MDAnalysis reads neither velocities nor box."""

from __future__ import annotations

import re
from itertools import islice

from ..model import cell_origin
from ..model.errors import FileError
from ..model.reader_interface import File, single_frame
from ..model.table import Table
from ..text.blocks import row_numbers
from ..text.fixed_width import FixedRows
from ..text.line_reader import Lines, Stream
from .chemfiles_formats import edges_of

_WIDTH, _IN_A_ROW = 12, 6
_TIME_UNITS_IN_PS = 20.455


@single_frame
def read(file: File) -> Table:
    lines = Lines(Stream(file.path))
    head = re.match(r"\s*([1-9]\d*)(?!\S)\s*(\S*)", [*islice(lines, 2)][-1][1])
    if not head:
        raise FileError("line 2 of an Amber restart file counts its atoms, and this does not")
    count = int(head[1])
    height = (count + 1) // 2
    position = FixedRows(lines.take(height, 2)).numbers(0, _WIDTH, _IN_A_ROW, 3 * count)
    table = Table.of({"position": position.reshape(-1, 3)}, atomic=True, units="Å")
    table.time = float(head[2].upper().replace("D", "E")) if head[2] else None
    blocks = list(iter(lines.next_block, None))
    rest, left = FixedRows(blocks), sum(map(len, blocks))
    # One more line after one or two atoms may be either. Amber's tools take it for a box.
    if left > 1:
        if left not in (height, height + 1):
            raise FileError(
                f"line {row_numbers(blocks)[-1]}: the velocities of {count} atoms "
                f"take {height} lines, but {left} follow the positions"
            )
        velocity = rest.numbers(0, _WIDTH, _IN_A_ROW, 3 * count)
        table.add("velocity", _TIME_UNITS_IN_PS * velocity.reshape(-1, 3))
    if left in (1, height + 1):
        box = [float(cell) for cell in rest.cells(0, _WIDTH, _IN_A_ROW)[-1] if cell]
        if len(box) >= 3 and min(box) > 0:
            edges = edges_of(box[:3], [*box, 90, 90, 90][3:6])
            shift = cell_origin.shift_for(position.reshape(-1, 3), edges)
            table.cell = cell_origin.placed(shift, edges)
    return table
