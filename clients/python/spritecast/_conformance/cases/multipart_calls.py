"""Calls that come in parts."""

from typing import Any

from ..steps import Call, Client, HangUp, call, case
from .calls import batch, create, move, row, typed
from .checks import has_columns, holds, lists


def _part(method: str, index: int, count: int, *xs: float, **args: Any) -> Call:
    return call(method, id="a", part=[index, count], sprites={"position": row(*xs)}, **args)


def _batch(index: int, count: int, *calls: Call) -> Call:
    return batch(*calls, part=[index, count])


CASES = [
    case(
        "6.12",
        "a batch in parts applies at its last, uploads included",
        create(row(9)),
        _batch(0, 3, move(row(8))).gives({"results": []}),
        _part("append", 0, 2, 1),
        _batch(1, 3, _part("append", 1, 2, 2), call("remove", id="absent")),
        has_columns(position=row(9)),
        _batch(2, 3, _part("append", 0, 1, 3)).gives(
            {"results": [[None, None], [None, None], [{"code": "not_found"}, None], [None, None]]}
        ),
        has_columns(position=row(8, 1, 2, 3)),
    ),
    case(
        "6.12",
        "a part that fails drops the whole batch",
        create(row(9)),
        _batch(0, 3, move(row(1))),
        _batch(2, 3, move(row(2))).invalid("part"),
        _batch(1, 3, move(row(3))).invalid("part"),
        _batch(0, 2, move(row(4))),
        call("batch", part=[1, 2]).invalid("calls"),
        _batch(1, 2, move(row(5))).invalid("part"),
        _batch(0, 1, _part("update", 0, 2, 6)).gives(
            {"results": [[{"code": "invalid_argument"}, None]]}
        ),
        _batch(0, 2, move(row(7))),
        HangUp(),
        _batch(1, 2, move(row(8))).invalid("part"),
        has_columns(position=row(9)),
    ),
    case(
        "3.7",
        "nothing changes before the last part",
        create(row(9)),
        _part("create", 0, 3, 0, 1, data={"t": ["z", "y"]}, links={"pairs": [[0, 3]]}),
        _part("create", 1, 3, 2, data={"t": ["x"]}, links={"pairs": [[1, 2]]}),
        has_columns(position=row(9)),
        _part("create", 2, 3, 3, data={"t": ["z"]}, links={"pairs": []}, style={"layer": 4}),
        holds(
            sprites={"position": row(0, 1, 2, 3)},
            data={"t": ["z", "y", "x", "z"]},
            links={"pairs": [[0, 3], [1, 2]]},
            style={"layer": 4},
        ),
    ),
    case(
        "3.7",
        "update and append take parts too",
        create(row(0, 0, 0)),
        _part("update", 0, 2, 5, indices=[2]),
        _part("update", 1, 2, 6, indices=[0]),
        _part("append", 0, 2, 7),
        _part("append", 1, 2, 8),
        _part("update", 0, 2, 1),
        _part("update", 1, 2, 2, offset=1),
        has_columns(position=row(6, 1, 2, 7, 8)),
    ),
    case(
        "3.7",
        "a failure drops the whole upload",
        create(row(9)),
        _part("create", 0, 3, 0),
        _part("create", 1, 3, 1, data={"n": [1]}).invalid("data.n"),
        _part("create", 2, 3, 2).invalid("part"),
        _part("create", 0, 2, 0),
        _part("create", 1, 2, 1, links={"pairs": [[0, 2]]}).invalid("links.pairs"),
        _part("create", 0, 2, 0),
        _part("create", 0, 2, 5, colour="red").invalid("colour"),
        _part("create", 1, 2, 1).invalid("part"),
        _part("create", 0, 2, 0, style={"layer": 1}).invalid("part"),
        _part("create", 2, 2, 0).invalid("part"),
        batch(_part("create", 0, 1, 0)).gives({"results": [[{"code": "invalid_argument"}, None]]}),
        has_columns(position=row(9)),
    ),
    case(
        "3.7",
        "an upload belongs to its connection",
        _part("create", 0, 2, 0),
        Client(1),
        _part("create", 1, 2, 1).invalid("part"),
        Client(0),
        HangUp(),
        _part("create", 1, 2, 1).invalid("part"),
        lists(),
    ),
    case(
        "3.7",
        "the arrays of links and faces go on from part to part",
        create(row(0), part=[0, 2], links={"pairs": [[0, 2]], "size": [1]}, faces={"value": [5]}),
        create(
            row(1, 2),
            part=[1, 2],
            links={"pairs": [[1, 2]], "size": [2]},
            faces={"triangles": [[0, 1, 2], [2, 1, 0]], "value": typed("f4", [6])},
        ),
        holds(links={"pairs": [[0, 2], [1, 2]], "size": [1, 2]}, faces={"value": [5, 6]}),
        create(row(0), part=[0, 2], links={"pairs": [[0, 0]], "value": [1]}),
        create(row(1), part=[1, 2], links={"pairs": []}).invalid("links.value"),
    ),
]
