"""An object's cached row count and columns, so that misuse raises with no round trip."""

from collections.abc import Set
from typing import Any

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
