"""Turns calls that are too large for one message into several messages that do the same."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .._arguments.data_columns import distinct, length
from .._arguments.sprite_keywords import columns_of
from .._errors import Error
from .._protocol.codec import Args, BatchPart, Call, PackedCall, encode, pack_call, size_of

_ENVELOPE = 256  # Room in a message for all but its calls' own keys.
_CHUNK = 8192  # The server joins parts of whole chunks with no copy.
_UNBATCHED = ("subscribe",)
_ELEMENTS = ("links", "faces")
_SELECTORS = ("indices", "keys")


def check_size(call: PackedCall, limit: int, may_split: bool = True) -> None:
    """Raise if `call` neither fits a message nor has rows to be split by."""
    has_rows = call.method in ("create", "update", "append") or (
        call.method == "remove" and any(key in call.args for key in _SELECTORS)
    )
    if call.size > limit - _ENVELOPE and not (may_split and has_rows):
        raise _too_large(call, limit)


def _too_large(call: PackedCall, limit: int) -> Error:
    return Error(
        f"{call.method}: this call cannot be split, and its {call.size} bytes are over the "
        f"server's limit of {limit}; raise its --max-message",
        "limit_exceeded",
    )


def messages(calls: list[PackedCall], limit: int) -> list[list[PackedCall]]:
    """The calls of each message. All that they change, they change at once."""
    groups = list(_groups(calls, limit))
    changing = [at for at, group in enumerate(groups) if _changes(group[0])]
    if len(changing) > 1:
        for index, at in enumerate(changing):
            groups[at] = BatchPart(groups[at], index, len(changing))
    return groups


def _changes(call: PackedCall) -> bool:
    match call.args.get("part"):
        case (int(index), int(count)) if index + 1 < count:
            return False
    return call.method not in _UNBATCHED


def _groups(calls: list[PackedCall], limit: int) -> Iterator[list[PackedCall]]:
    """Several calls make a batch, and one alone may be a part of an upload."""
    room = limit - _ENVELOPE
    group: list[PackedCall] = []
    total = 0
    for call in calls:
        is_alone = call.size > room or call.method in _UNBATCHED
        if group and (is_alone or total + call.size > room):
            yield group
            group, total = [], 0
        if not is_alone:
            group.append(call)
            total += call.size
        elif call.size <= room:
            yield [call]
        else:
            check_size(call, limit)
            parts = _split(call, limit, is_batched=len(calls) > 1)
            yield from ([pack_call(part, n > 0)] for n, part in enumerate(parts))
    if group:
        yield group


def _split(call: PackedCall, limit: int, is_batched: bool) -> list[Call]:
    method, args = call.method, call.args
    if method == "remove" and "keys" in args:
        keys, room = distinct(args["keys"]), limit - 2 * _ENVELOPE
        some = _slices(len(keys), lambda rows: {"keys": keys[rows]}, room)
        return [(method, args | part) for part in some]
    if method == "remove":
        last_first = np.unique(args["indices"])[::-1]
        step = (limit - 2 * _ENVELOPE) // last_first.itemsize
        starts = range(0, len(last_first), step)
        return [(method, {**args, "indices": last_first[at : at + step]}) for at in starts]
    columns = [column for column in columns_of(args).values() if column is not None]
    rest = _without_rows(args)
    room = limit - _ENVELOPE - size_of(encode(rest))
    parts: list[Args] = []
    if columns:
        parts += _slices(length(columns[0]), lambda rows: _rows(args, rows, room), room)
    empty = _rows(args, slice(0), 0)  # Every part names the same columns.
    for table in _ELEMENTS:
        if arrays := _elements(args, slice(None)).get(table):
            count = max(map(len, arrays.values()))
            parts += _slices(count, partial(_part_of_elements, args, table, empty), room)
    if not parts or any(size_of(encode(part)) > room for part in parts):
        raise _too_large(call, limit)
    if is_batched:  # The batch holds the last part, which must not fail it for lack of memory.
        parts.append(empty)
    parts[-1] = _elements(args, slice(0)) | parts[-1]  # It must name each array that others have.
    last = parts[-1]
    parts[-1] = last | {k: last[k] | (v or {}) if k in last else v for k, v in rest.items()}
    count = len(parts)
    return [(method, {"id": args["id"], **one, "part": (n, count)}) for n, one in enumerate(parts)]


def _without_rows(args: Args) -> Args:
    rest = {key: value for key, value in args.items() if key not in _SELECTORS}
    for key in ("sprites", "data", *_ELEMENTS):
        if rest.get(key):
            rest[key] = {k: v for k, v in args[key].items() if not _is_rows(key, v)}
            if not rest[key]:
                del rest[key]
    return rest


def _is_rows(part: str, value: Any) -> bool:
    return isinstance(value, np.ndarray) if part in _ELEMENTS else value is not None


def _elements(args: Args, rows: slice) -> Args:
    """A slice of each array of `links` and `faces`."""
    found = {
        table: {k: v[rows] for k, v in (args.get(table) or {}).items() if _is_rows(table, v)}
        for table in _ELEMENTS
    }
    return {table: arrays for table, arrays in found.items() if arrays}


def _part_of_elements(args: Args, table: str, empty: Args, rows: slice) -> Args:
    return {**empty, table: _elements(args, rows)[table]}


def _rows(args: Args, rows: slice, room: int) -> Args:
    part: Args = {key: _column_slice(args[key], rows, room) for key in _SELECTORS if key in args}
    for key in ("sprites", "data"):
        for name, column in (args.get(key) or {}).items():
            if column is not None:
                part.setdefault(key, {})[name] = _column_slice(column, rows, room)
    return part


def _column_slice(column: Any, rows: slice, room: int) -> Any:
    if not isinstance(column, np.ndarray) and rows == slice(0):  # An empty list has no kind.
        return {"codes": np.empty(0, np.uint8), "names": []}
    if not isinstance(column, dict):
        return column[rows]
    codes, names = column["codes"][rows], column["names"]
    if size_of(encode(names)) < room // 4:
        return {"codes": codes, "names": names}
    return [names[code] for code in codes.tolist()]


def _slices(count: int, take: Callable[[slice], Args], room: int) -> Iterator[Args]:
    """As many rows as fit each time. Texts make rows uneven, so each part is measured."""
    start, step = 0, count
    while True:
        part = take(slice(start, start + step))
        size = size_of(encode(part))
        if size > room and step > 1:
            step = max(min(step * room // size, step - step // 16 - 1), 1)
            step -= step % _CHUNK if step > _CHUNK else 0
            continue
        yield part
        start += step
        if start >= count:
            return
