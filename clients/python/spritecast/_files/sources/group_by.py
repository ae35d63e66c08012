"""`--frames-by`: a frame for each of a column's values."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..model import column_names
from ..model.reader_interface import File, Load, Loads, counted
from ..model.table import Array, Table


def split(file: File, load: Load, name: str) -> Loads:
    """Numbers rise, and texts come as they first appear."""

    def grouped() -> tuple[Table, int, list[Array]]:
        table = load()
        index = column_names.chosen(table.names, [name], "--frames-by")[0]
        keys = table.numbers(index) if table.is_numeric(index) else table.coded(index)[0]
        frame_of = np.unique(keys, return_inverse=True)[1]
        ends = np.cumsum(np.bincount(frame_of))
        return table, index, np.split(np.argsort(frame_of, kind="stable"), ends)[:-1]

    held = file.hold(grouped)

    def frame(k: int) -> Table:
        table, index, rows = held()
        part = table.take(rows[k])
        return replace(part, label=f"{table.title(index)} {part.labels(index)[0]}")

    return counted(len(held()[2]), frame)
