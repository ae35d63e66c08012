"""Each object's cached row count and columns, so that misuse raises with no round trip."""

import threading
from bisect import bisect_left
from collections.abc import Set
from typing import Any
from weakref import WeakValueDictionary

from .._arguments.data_columns import length
from .._arguments.sprite_keywords import OTHER_SIZE
from .._protocol.codec import Args, pack
from .._wire.fast_update import plans_for


class CachedSchema:
    """Each check gives what is wrong, or nothing."""

    def __init__(self, name: str) -> None:
        self.id, self.packed_id = name, pack(name)
        self.solid: Set[str] = set()  # With any `solid_keys`, three sizes may be one value.
        self.key: str | None = None  # The name of its key column.
        self.implicit: frozenset[str] = frozenset()  # Columns that only `animate` has made.
        self.color_integers = ""  # The kind of integers that its colours were given as, if any.
        self.timed_by_texture = self.stopped_by_texture = False
        self.set_shape(None, None)

    def set_shape(self, count: int | None, columns: frozenset[str] | None) -> None:
        """None stands for not known."""
        plans = plans_for(columns, count == 1)
        self.count, self.columns, (self.plans, self.row_plans) = count, columns, plans

    def is_at_most_one(self) -> str:
        if (self.count or 0) <= 1:
            return ""
        return (
            f"position: one point for {self.count} sprites; to move them together use "
            "transform={'position': point}, or to leave one sprite pass [point]"
        )

    def has_length(self, key: str, column: Any) -> str:
        count = self.count
        if column is None or count in (None, length(column)):
            return ""
        return f"{key}: {length(column)} rows, but {self.id!r} has {count}"

    def _keys_among(self, columns: Args) -> Any:
        return None if self.key is None else columns.get(f"data.{self.key}")

    def count_after(self, columns: Args) -> int | None:
        """The rows that it has once it has taken these whole columns."""
        measure = columns.get("position", self._keys_among(columns))
        return self.count if measure is None else length(measure)

    def takes_whole(self, columns: Args) -> str:
        if self._keys_among(columns) is not None:  # Only the server knows which keys are new.
            return ""
        if "position" not in columns:
            return max((self.has_length(*item) for item in columns.items()), default="")
        count = len(columns["position"])
        if not count or not self.count or count == self.count or not self.columns:
            return ""
        sent = {*columns, *(OTHER_SIZE.get(key) for key in columns)}
        if missing := ", ".join(sorted(self.columns - sent)):
            return (
                f"position: {count} rows would resize {self.id!r} from {self.count}, "
                f"so send {missing} too, or None for it"
            )
        return ""

    def takes_appended(self, columns: Args) -> str:
        if self.count == 0 or self.columns in (None, set(columns), set(columns) - self.implicit):
            return ""
        have, want = ", ".join(sorted(columns)), ", ".join(sorted(self.columns or ()))
        return f"append: {self.id!r} has the columns {want}, but got {have}"

    def has_columns(self, columns: Args) -> str:
        present = self.columns
        for key in columns:
            if present is not None and key not in present and key not in self.implicit:
                return f"{key}: {self.id!r} has no such column; first give it one row a sprite"
        return ""


class SchemaCache:
    """It keeps those of this client's own objects, and any other while a handle has it."""

    def __init__(self) -> None:
        self._own: dict[str, CachedSchema] = {}
        self._sorted: list[str] = []  # Their names, to find a prefix. An interrupt may leave more.
        self._others: WeakValueDictionary[str, CachedSchema] = WeakValueDictionary()
        self._lock = threading.RLock()

    def get(self, name: str) -> CachedSchema:
        """The one record that all handles of an object share."""
        with self._lock:
            schema = self._own.get(name) or self._others.get(name)
            return schema or self._others.setdefault(name, CachedSchema(name))

    def created(self, name: str) -> None:
        with self._lock:
            at = bisect_left(self._sorted, name)
            if self._sorted[at : at + 1] != [name]:
                self._sorted.insert(at, name)
            self._own[name] = self.get(name)
            self._others.pop(name, None)

    def removed(self, name: str) -> None:
        with self._lock:
            self._others[name] = schema = self.get(name)
            schema.set_shape(None, None)
            if self._own.pop(name, None):
                del self._sorted[bisect_left(self._sorted, name)]

    def removed_all(self, prefix: str) -> None:
        with self._lock:
            start = end = bisect_left(self._sorted, prefix)
            while end < len(self._sorted) and self._sorted[end].startswith(prefix):
                if schema := self._own.pop(self._sorted[end], None):
                    self._others[schema.id] = schema
                end += 1
            del self._sorted[start:end]
            for name, schema in list(self._others.items()):
                if name.startswith(prefix):
                    schema.set_shape(None, None)

    def forget(self) -> None:
        """Distrust what is known of every object, as it may have become wrong."""
        with self._lock:
            for schema in (*self._own.values(), *self._others.values()):
                schema.set_shape(None, None)
