"""Finds a table's position columns and reads them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import names as known
from .table import FileError, Floats, Table, is_whole

# Beyond this, a simulation has blown up, and squares of distances would overflow.
_FARTHEST = 1e100


def find(table: Table, columns: Sequence[str]) -> list[int]:
    if columns:
        found = known.chosen(table.names, columns, "--columns")
        if len(found) not in (2, 3):
            raise FileError(f"--columns: a position is 2 or 3 columns, not {len(found)}")
        return found
    found = known.position(table.names) or _unnamed(table)
    if not found:
        raise FileError(
            f"the header above {table.place(0)} names no positions, such as x, y or lon, lat; "
            f"choose them with --columns; {known.listing(table.names)}"
        )
    return found


def _unnamed(table: Table) -> list[int]:
    """Without a header, the first numbers of a row."""
    if any(name not in ("", "index") for name in table.names):
        return []
    unnamed = [index for index, name in enumerate(table.names) if not name]
    first = next((index for index in unnamed if table.is_numeric(index)), len(table.names))
    found = [index for index in unnamed if index >= first][:4]
    while len(found) > 2 and not table.is_numeric(found[-1]):
        found.pop()
    if len(found) == 4 and len(table) > 2:
        whole = [is_whole(np.nan_to_num(table.numbers(index))) for index in found]
        if whole[0] and not any(whole[1:]):
            options = [",".join(str(index + 1) for index in found[k : k + 3]) for k in (1, 0)]
            raise FileError(
                f"{table.place(0)}: column {first + 1} is whole numbers, so it may be an id or x; "
                f"give --columns {options[0]} or --columns {options[1]}"
            )
    return found[:3] if len(found) > 1 else []


def read(table: Table, columns: list[int]) -> Floats:
    """Positions as (n, 3). A row with a missing value stays, as NaN, so indices are the file's."""
    position = np.zeros((len(table), 3))
    position[:, : len(columns)] = table.matrix(columns)
    position[np.abs(position) > _FARTHEST] = np.inf
    if columns == known.geographic(table.names):
        for index, values, limit in zip(columns, position.T, (360, 90), strict=False):
            beyond = np.flatnonzero(np.isfinite(values) & (np.abs(values) > limit))
            if len(beyond):
                raise FileError(
                    f"{table.place(beyond[0])}, {table.title(index)}: "
                    f"{values[beyond[0]]:g} is beyond {limit} degrees"
                )
    return position
