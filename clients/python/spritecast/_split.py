"""Turns a call that is too large for one message into several that do the same."""

from collections.abc import Collection, Iterator

import numpy as np

from ._codec import Args, Array, Call, encode


def split(method: str, args: Args, room: int, existing: Collection[str] = ()) -> list[Call]:
    """Calls of at most `room` bytes of data each, which borrow the arrays of `args`.

    `existing` names the object's columns, for a whole-column update that keeps its length; it is
    empty for one that does not.
    """
    size = args["indices"].nbytes if "indices" in args else 0
    for column in args.get("sprites", {}).values():
        size += 0 if column is None else column.nbytes
    if "style" in args:
        room -= sum(map(len, encode(args["style"])))
    if size <= room or room <= 0 or method == "animate":
        return [(method, args)]
    columns = {k: v for k, v in args.get("sprites", {}).items() if v is not None}
    count = len(args["indices"] if "indices" in args else next(iter(columns.values())))
    step = max(room * count // size, 1)
    pieces = [slice(start, start + step) for start in range(0, count, step)]
    if method == "remove":
        last_first = np.unique(args["indices"])[::-1]
        return [(method, {**args, "indices": last_first[piece]}) for piece in pieces]
    rebuilds = not existing or columns.keys() > set(existing)
    if "offset" in args or "indices" in args or not rebuilds:
        return list(_overwrite(args, columns, pieces, existing))
    first = {**args, "sprites": {**args["sprites"], **_rows(columns, pieces[0])}}
    rest = [{"id": args["id"], "sprites": _rows(columns, piece)} for piece in pieces[1:]]
    return [(method, first), *(("append", more) for more in rest)]


def _rows(columns: dict[str, Array], piece: slice) -> dict[str, Array]:
    return {name: column[piece] for name, column in columns.items()}


def _overwrite(
    args: Args, columns: dict[str, Array], pieces: list[slice], existing: Collection[str]
) -> Iterator[Call]:
    name = args["id"]
    if existing:
        # Only a whole column can add one, so a new column starts out at one byte a number.
        added = {k: np.zeros(v.shape, np.uint8) for k, v in columns.items() if k not in existing}
        dropped = {k: v for k, v in args["sprites"].items() if v is None}
        yield "update", {**args, "sprites": dropped | added}
    for piece in pieces:
        where = (
            {"indices": args["indices"][piece]}
            if "indices" in args
            else {"offset": args.get("offset", 0) + piece.start}
        )
        yield "update", {"id": name, "sprites": _rows(columns, piece), **where}
