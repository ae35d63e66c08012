"""The rows of one object in the journal: their columns, ages and links.

This repeats the server's rules for editing rows. A seeded test holds it to a real server.
"""

from typing import Any

import numpy as np

from .._arguments.data_columns import length
from .._arguments.sprite_keywords import OTHER_SIZE
from .._protocol.codec import Args, Array
from .column_store import Column, is_text

_MAX_DEAD = 4096
_NO_ROWS = np.empty(0, np.int64)


def require(condition: object) -> None:
    if not condition:
        raise ValueError("the server refuses this call too")


def _no_rows(column: Any) -> Any:
    return column | {"codes": _NO_ROWS} if isinstance(column, dict) else column[:0]


class RowStore:
    """Rows lie in slots. A removed row's slot is only marked dead, until many are."""

    def __init__(self) -> None:
        self.columns: dict[str, Column] = {}
        self.pairs: Array | None = None  # Of slots.
        self._births = Column("birth", np.empty(0))
        self._slots = 0
        self._dead = _NO_ROWS
        # Rows by age: from `_oldest` on through `_by_age` and round, or through their own order.
        self._by_age: Array | None = None
        self._oldest = 0
        # Finding expired rows means reading them all, so it is put off until it matters.
        self._expiry: tuple[float, float | None, int] | None = None
        self._expire_at_slots = 0

    @property
    def count(self) -> int:
        self._expire()
        return self._slots - len(self._dead)

    def replace(self, columns: Args, now: float) -> None:
        """Set whole columns, or remove those that are None."""
        sent = {name: column for name, column in columns.items() if column is not None}
        before = self.count
        count = length(sent["position"]) if "position" in sent else before
        require(all(length(column) == count for column in sent.values()))
        gone = {*columns, *(OTHER_SIZE.get(name) for name in sent)}
        require(count == before or not count or not before or self.columns.keys() <= gone)
        self._compact()
        if count != before:
            self.columns = {}
            if count < before:
                self._births.truncate(count, before)
            else:
                self._births.write(
                    slice(before, count), np.broadcast_to(now, count - before), count
                )
            self._slots, self._by_age, self._oldest = count, None, 0
            if self.pairs is not None and count < before:
                self.pairs = self.pairs[(self.pairs < count).all(axis=1)]
        self.columns = {name: column for name, column in self.columns.items() if name not in gone}
        self.columns |= {name: Column(name, column) for name, column in sent.items()}

    def link(self, pairs: Array | None) -> None:
        self._compact()
        self.pairs = pairs

    def links(self) -> Array | None:
        self._compact()
        return self.pairs

    def write(self, where: int | Array, columns: Args) -> None:
        """Set the rows from an offset on, or those at some indices."""
        rows, count = length(next(iter(columns.values()))), self.count
        require(where + rows <= count if isinstance(where, int) else where.max() < count)
        require(self._fits(columns))
        if rows > _MAX_DEAD:
            self._compact()
        if isinstance(where, int) and not len(self._dead):
            self._write(slice(where, where + rows), columns)
        else:
            indices = np.arange(where, where + rows) if isinstance(where, int) else where
            self._write(self._slots_of(indices), columns)

    def append(self, columns: Args, now: float, capacity: int | None, life: float | None) -> None:
        added = length(columns["position"])
        is_alike = columns.keys() == self.columns.keys() and self._fits(columns)
        expires = not capacity and (life is not None or "lifetime" in self.columns)
        if self._expiry and not (expires and self._expiry[0] <= now and self._expiry[1] == life):
            self._expire()
        require(is_alike or not self.count)
        if not is_alike:
            self._compact()
            self.columns = {k: Column(k, _no_rows(v)) for k, v in columns.items()}
        if expires:
            self._expiry = now, life, self._slots
        count = self._slots - len(self._dead)
        grown = min(added, max(capacity - count, 0)) if capacity else added
        if grown and (self._oldest or self._by_age is not None):
            self._by_age = np.append(self._ages(count), np.arange(count, count + grown))
            self._oldest = 0
        where: slice | Array = slice(self._slots, self._slots + grown)
        self._slots += grown
        if grown < added:
            reused = self._slots_of(self._take_oldest(added - grown, count + grown))
            where = np.append(np.arange(self._slots - grown, self._slots), reused)
            if self.pairs is not None:
                self.pairs = self.pairs[~np.isin(self.pairs, reused).any(axis=1)]
        if added:
            self._write(where, columns)
            self._births.write(where, np.full(added, now), self._slots)
        if self._slots > self._expire_at_slots:
            self._expire()

    def remove(self, indices: Array) -> None:
        count = self.count
        require(indices.max() < count)
        self._remove(np.unique(indices), count)

    def to_send(self, names: set[str] | None = None, first: int | None = None) -> Args:
        """These columns, or all, as a call carries them."""
        self._compact()
        chosen = [name for name in self.columns if names is None or name in names]
        return {name: self.columns[name].to_send(self._slots, first) for name in chosen}

    def restart_ages(self, capacity: int | None, now: float) -> int:
        """All rows are sent anew. Returns how many to append again, for the same to be oldest."""
        self._compact()
        count = self.count
        self._births = Column("birth", np.broadcast_to(now, count))
        is_full = capacity and count >= capacity
        self._oldest = int(self._ages(count)[0]) if is_full else 0
        self._by_age = None
        return self._oldest

    def _fits(self, columns: Args) -> bool:
        for name, rows in columns.items():
            column = self.columns.get(name)
            if column is None or column.is_text != is_text(rows):
                return False
            if name in OTHER_SIZE and column.row_shape != rows.shape[1:]:
                return False
        return True

    def _write(self, where: slice | Array, columns: Args) -> None:
        for name, rows in columns.items():
            self.columns[name].write(where, rows, self._slots)

    def _slots_of(self, indices: Array) -> Array:
        live_before = self._dead - np.arange(len(self._dead))
        return indices + np.searchsorted(live_before, indices, "right")

    def _ages(self, count: int) -> Array:
        return np.roll(np.arange(count) if self._by_age is None else self._by_age, -self._oldest)

    def _take_oldest(self, wanted: int, count: int) -> Array:
        turns = (self._oldest + np.arange(wanted)) % count
        self._oldest = (self._oldest + wanted) % count
        return turns if self._by_age is None else self._by_age[turns]

    def _remove(self, indices: Array, count: int) -> None:
        if self._oldest or self._by_age is not None:
            ages = self._ages(count)
            ages = ages[~np.isin(ages, indices)]
            self._by_age, self._oldest = ages - np.searchsorted(indices, ages), 0
        slots = self._slots_of(indices)
        self._dead = np.insert(self._dead, np.searchsorted(self._dead, slots), slots)
        if len(self._dead) > max(_MAX_DEAD, self._slots >> 8):
            self._compact()

    def _expire(self) -> None:
        if not self._expiry:
            return
        (now, life, before), self._expiry = self._expiry, None
        own = self.columns.get("lifetime")
        limit: Any = own.values(self._slots) if own else life
        is_over = now - self._births.values(self._slots) > limit
        is_over[before:] = False
        indices = np.flatnonzero(np.delete(is_over, self._dead))
        self._remove(indices, self._slots - len(self._dead))
        self._compact()
        self._expire_at_slots = self._slots * 3 // 2

    def _compact(self) -> None:
        self._expire()
        if not len(self._dead):
            return
        mask = np.ones(self._slots, bool)
        mask[self._dead] = False
        for column in (*self.columns.values(), self._births):
            column.keep(mask)
        if self.pairs is not None:
            pairs = self.pairs[mask[self.pairs].all(axis=1)]
            self.pairs = (pairs - np.searchsorted(self._dead, pairs)).astype(pairs.dtype)
        self._slots, self._dead = self._slots - len(self._dead), _NO_ROWS
