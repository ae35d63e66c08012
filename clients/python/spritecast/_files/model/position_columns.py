"""Finds a table's position columns and reads them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

import numpy as np

from . import column_names
from .errors import FileError, log
from .table import Floats, Table, is_whole

# Beyond this, a simulation has blown up, and squares of distances would overflow.
_FARTHEST = 1e100


def find(table: Table, columns: Sequence[str]) -> list[int]:
    if columns:
        found = column_names.chosen(table.names, columns, "--columns")
        if len(found) not in (2, 3):
            raise FileError(f"--columns: a position is 2 or 3 columns, not {len(found)}")
        return found
    found = column_names.position(table.names)
    if found and table.assumed and len(run := _numeric_run(table, found[0])) > len(found):
        _check_for_id_columns(table, run)
    found = found or _unnamed(table)
    if not found:
        what = "it" if table.lines is None else f"the header above {table.place(0)}"
        raise FileError(
            f"{what} names no positions, such as x, y or lon, lat; "
            f"choose them with --columns; {column_names.listing(table.names)}"
        )
    return found


def _unnamed(table: Table) -> list[int]:
    """Without a header, the first numbers of a row."""
    if any(name not in ("", "index") for name in table.names):
        return []
    unnamed = [index for index, name in enumerate(table.names) if not name]
    first = next((index for index in unnamed if table.is_numeric(index)), len(table.names))
    found = _numeric_run(table, first)
    if len(found) < 2:
        return []
    _check_for_id_columns(table, found)
    return found[:3]


def _numeric_run(table: Table, first: int) -> list[int]:
    found = list(range(first, len(table.names)))[:5]
    while len(found) > 2 and not table.is_numeric(found[-1]):
        found.pop()
    return found


def _check_for_id_columns(table: Table, found: list[int]) -> None:
    """Ids, frames and types often come before the positions, and are whole numbers."""
    found = list(takewhile(table.is_numeric, found))
    if len(table) < 2 or len(found) < 2:
        return
    columns = [np.nan_to_num(table.numbers(index)) for index in found[:3]]
    with suppress(FileError):  # a fault in a column that may not be used
        columns += [np.nan_to_num(table.numbers(index)) for index in found[3:]]
    whole = len(list(takewhile(is_whole, columns)))
    counts = whole > 0 and len(table) > 3 and bool(np.all(np.diff(columns[0]) == 1))
    if not (counts or 0 < whole < min(len(columns), 4)):
        return
    skipped = max(whole % len(columns), 1)
    rest = found[skipped : skipped + 3]
    cause = f"{table.place(0)}: column {found[0] + 1} is whole numbers, so it may be an id or x"
    options = [",".join(str(index + 1) for index in part) for part in (rest, found[:3])]
    if len(table) > 2 and len(rest) >= (2 if counts else 3):
        raise FileError(f"{cause}; give --columns {options[0]} or --columns {options[1]}")
    log.warning("%s; it is taken for x, and --columns chooses others", cause)


def _exceeds(values: Floats, limit: float) -> bool:
    return bool(np.fmax.reduce(values, None) > limit or np.fmin.reduce(values, None) < -limit)


def read(table: Table, columns: list[int]) -> Floats:
    """Positions as (n, 3). A row with a missing value stays, as NaN, so indices are the file's."""
    position = table.matrix(columns)
    if len(columns) == 2:
        position = np.pad(position, [(0, 0), (0, 1)])
    if position.itemsize == 8 and _exceeds(position, _FARTHEST):
        position = np.where(np.abs(position) > _FARTHEST, np.inf, position)
    if columns == column_names.geographic(table.names):
        for index, values, limit in zip(columns, position.T, (360, 90), strict=False):
            beyond = np.flatnonzero(np.isfinite(values) & (np.abs(values) > limit))
            if len(beyond):
                raise FileError(
                    f"{table.place(beyond[0])}, {table.title(index)}: "
                    f"{values[beyond[0]]:g} is beyond {limit} degrees"
                )
    return position
