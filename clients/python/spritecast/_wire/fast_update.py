"""The shortest way from a small update to its bytes.

All but the values is worked out once for each set of keywords, and for each set of columns that an
object can have. A plan gives None if the update must take the general way.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from .._arguments.sprite_keywords import OTHER_SIZE
from .._protocol.codec import pack
from .pack_scalars import ROW, STYLE, TRANSFORM, Packer, data_row, is_one_row

Plan = Callable[[bytes, Any, Mapping[str, Any]], bytes | None]  # The packed id, position, keys.
Columns = frozenset[str] | None
_Step = tuple[bytes, str, Packer]  # What comes before a keyword's value, the keyword, its packer.

_NOTED = ("texture", "shape", "mesh", "key")  # The client keeps track of these.
_MOST_KEYS = 7
_UINT64 = b"\xcf"
_TRANSFORM_NAMES = {name: pack(name) for name in TRANSFORM}
_MAPS = [bytes([0x80 + size]) for size in range(16)]


class Plans(dict[tuple[Any, ...], Plan]):
    """By `(position is None, *keywords)`. The plans of `rows` lack the offset's 8 bytes."""

    def __init__(self, columns: Columns, is_single: bool, rows: bool) -> None:
        self._columns, self._is_single, self._rows = columns, is_single, rows

    def __missing__(self, call: tuple[Any, ...]) -> Plan:
        keys = [*["position"] * (not call[0]), *call[1:]]
        is_simple = 0 < len(keys) <= _MOST_KEYS and not {"size", "size_px"} <= set(keys)
        parts = self._parts(keys) if is_simple else None
        plan = self[call] = _general if parts is None else _plan(parts, self._rows)
        return plan

    def _parts(self, keys: list[str]) -> dict[str, dict[str, Packer | None]] | None:
        """The packer of each key in each part of the call. A key with none is sent as nil."""
        parts: dict[str, dict[str, Packer | None]] = {"sprites": {}, "style": {}, "": {}}
        present = self._columns
        for key in keys:
            hidden = {key, OTHER_SIZE.get(key, key)} & ROW.keys()
            if key == "transform" and not self._rows:
                parts[""][key] = _transform
            elif key == "data" and (self._rows or self._is_single):
                parts[""][key] = _data(present)
            elif self._rows and key in ROW and (present is None or key in present):
                parts["sprites"][key] = ROW[key]
            elif self._rows or key in _NOTED:
                return None
            elif self._is_single and key in (present or ("position",)):
                parts["sprites"][key] = _as_column(ROW[key]) if key in STYLE else ROW[key]
            elif key in STYLE and (present is None or present.isdisjoint(hidden)):
                parts["style"][key] = STYLE[key]
                parts["sprites"] |= dict.fromkeys(hidden if present is None else ())
            else:
                return None
        return parts


@lru_cache(maxsize=256)
def plans_for(columns: Columns, is_single: bool) -> tuple[Plans, Plans]:
    """For updates of a whole object, and of one of its rows."""
    return Plans(columns, is_single, rows=False), Plans(columns, is_single, rows=True)


def _general(id: bytes, position: Any, keys: Mapping[str, Any]) -> None:
    return None


def _plan(parts: dict[str, dict[str, Packer | None]], rows: bool) -> Plan:
    steps: list[_Step] = []
    text, size = b"", 1 + rows
    for part, keys in parts.items():
        if part and keys:
            text += pack(part) + _MAPS[len(keys)]
        size += bool(keys) if part else len(keys)
        for key, pack_value in keys.items():
            text += pack(key) + (b"" if pack_value else pack(None))
            if pack_value:
                steps.append((text, key, pack_value))
                text = b""
    start = b"\x93\x02\xa6update\x91" + _MAPS[size] + pack("id")
    end = text + (pack("offset") + _UINT64 if rows else b"")
    (before, first, pack_first), *_ = steps

    def move(id: bytes, position: Any, keys: Mapping[str, Any]) -> bytes | None:
        packed = pack_first(position)
        return packed and b"".join((start, id, before, packed, end))

    def set_one(id: bytes, position: Any, keys: Mapping[str, Any]) -> bytes | None:
        packed = pack_first(keys[first])
        return packed and b"".join((start, id, before, packed, end))

    def set_several(id: bytes, position: Any, keys: Mapping[str, Any]) -> bytes | None:
        pieces = [start, id]
        for text, key, pack_value in steps:
            if not (packed := pack_value(keys.get(key, position))):
                return None
            pieces += text, packed
        return b"".join(pieces) + end

    return set_several if len(steps) > 1 else move if first == "position" else set_one


def _as_column(pack_value: Packer) -> Packer:
    return lambda value: pack_value(value) if is_one_row(value) else None


def _transform(keys: Any) -> bytes | None:
    if type(keys) is not dict or len(keys) > _MOST_KEYS:
        return None
    message = _MAPS[len(keys)]
    for key, value in keys.items():
        if key not in TRANSFORM or not (packed := TRANSFORM[key](value)):
            return None
        message += _TRANSFORM_NAMES[key] + packed
    return message


def _data(present: Columns) -> Packer:
    names = {key[5:]: pack(key[5:]) for key in present or () if key.startswith("data.")}

    def pack_value(data: Any) -> bytes | None:
        if type(data) is not dict or not 0 < len(data) < len(_MAPS):
            return None
        message = _MAPS[len(data)]
        for name, value in data.items():
            if name not in names or not (packed := data_row(value)):
                return None
            message += names[name] + packed
        return message

    return pack_value
