"""Keeps each particle in one row from frame to frame, which its trail depends on."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..model import column_names
from ..model.table import Array, Table

_IDENTITIES = (*column_names.TRACKS, "id", "particleids")


class ParticleTracker:
    def __init__(self) -> None:
        self._rows: dict[object, int] = {}
        self._room = 0
        self._last: tuple[Array, Array | None] = np.zeros(0), None

    def order(self, table: Table) -> Array | None:
        """The table's row for each of ours, or -1. None where it is in that order already."""
        index = column_names.find(table.names, *_IDENTITIES)
        if index is None:
            return None
        column = table.columns[index]
        ids = column if column.dtype.kind in "iu" else table.labels(index)
        if not np.array_equal(ids, self._last[0]):
            self._last = ids, self._placed(ids.tolist())
        return self._last[1]

    def _placed(self, ids: list[object]) -> Array | None:
        # Rows that share an id, such as spots in no track, get new places each time.
        counts = Counter(ids)
        keys = [id if counts[id] == 1 else object() for id in ids]
        if len(self._rows) > 16 * len(keys) + 1000:
            self._rows, self._room = {}, 0
        places = [self._rows.setdefault(key, len(self._rows)) for key in keys]
        if len(self._rows) > self._room:  # A new number of rows starts every trail again.
            self._room = 2 * len(self._rows) if self._room else len(self._rows)
        if places == list(range(self._room)):
            return None
        order = np.full(self._room, -1)
        order[places] = np.arange(len(places))
        return order
