"""Takes a file's ids as the keys of its rows, so that each keeps its trail and the camera."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from ..model import column_names, object_data
from ..model.errors import log
from ..model.table import Array, Table

_IDENTITIES = (*column_names.TRACKS, "id", "particleids")
_MADE_UP = "--key"  # the column of data for ids that have gaps


class RowKeys:
    def __init__(self, table: Table) -> None:
        keys = [column_names.key(name) for name in table.names]
        found = [keys.index(name) for name in _IDENTITIES if keys.count(name) == 1]
        self._index = found[0] if found else None
        self._fresh = count()
        self._noted = self._has_gaps = False

    def column(self, table: Table) -> tuple[str, Any] | None:
        """The name and the values of the key column, if the table has ids that can be one."""
        if self._index is None:
            return None
        name = object_data.titles(table)[self._index]
        ids = None if self._has_gaps else _integers(object_data.numbers(table, self._index))
        if ids is not None:
            return (name, ids) if self._are_distinct(name, ids) else None
        codes, texts = table.coded(self._index)
        missing = np.isin(codes, [code for code, text in enumerate(texts) if not text])
        if not self._are_distinct(name, codes[~missing], texts):
            return None
        self._has_gaps |= bool(missing.any())
        if not self._has_gaps:
            return name, object_data.coded(codes, texts)
        # A row with no id, such as a spot in no track, is new in each frame.
        labels = [texts[code] or f"none {next(self._fresh)}" for code in codes.tolist()]
        return _MADE_UP, object_data.coded(np.arange(len(labels)), labels)

    def _are_distinct(self, name: str, ids: Array, texts: Sequence[str] = ()) -> bool:
        """The first repeat in a file gets a note. With `texts`, the ids are codes into them."""
        repeat = _first_repeat(ids)
        if repeat is not None and not self._noted:
            self._noted = True
            shown = texts[repeat] if texts else repeat
            log.warning("%s %r repeats, so points are told apart only by their order", name, shown)
        return repeat is None


def _integers(numbers: Array | None) -> Array | None:
    if numbers is None or np.ma.is_masked(numbers) or numbers.dtype.kind not in "iuf":
        return None
    if numbers.dtype.kind != "f":
        return numbers
    is_whole = np.all((np.abs(numbers) < 2.0**63) & (numbers == np.trunc(numbers)))
    return numbers.astype(np.int64) if is_whole else None


def _first_repeat(ids: Array) -> int | None:
    if np.all(ids[1:] > ids[:-1]):
        return None
    ordered = np.sort(ids)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    return int(repeats[0]) if len(repeats) else None
