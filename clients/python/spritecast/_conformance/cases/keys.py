"""Rows that are told apart by a key."""

from typing import Any

from ..matchers import typed_as, where
from ..steps import Call, call, case
from .calls import animate, at, create, move, restyle, row, texture, typed, update, with_data
from .checks import LIT, has_columns, holds, shows
from .constants import BLACK, GREEN, RED

_UNFOLLOWED = where("a camera with no follow", lambda camera: "follow" not in camera)
_HUGE = [2**63 + 1, 2**63 + 2, -1, 2**64 - 1]


def _keyed(ids: Any, position: Any = None, sprites: Any = None, **style: Any) -> Call:
    position = position or row(*range(len(ids)))
    return create(position, **(sprites or {}), data={"k": ids}, style={"key": "k", **style})


def _send(ids: Any, position: Any = None, method: str = "update", **args: Any) -> Call:
    columns = {"sprites": {"position": position}} if position is not None else {}
    return call(method, id="a", data={"k": ids}, **columns, **args)


def _move(keys: Any, *xs: float, **args: Any) -> Call:
    return move(row(*xs), keys=keys, **args)


def _unanimated(*numbers: int) -> dict[str, Any]:
    scalars = ("value", "spin", "frame", "weight", "mirror_x", "mirror_y")
    return {key: [*numbers] for key in scalars} | {
        "lifetime": [9 + number for number in numbers],
        "drift": row(*numbers),
        "direction": row(*numbers),
        "orientation": [[0, 0, number, 1] for number in numbers],
        "text": [*map(str, numbers)],
    }


CASES = [
    case(
        "3.9",
        "columns that are left out go with their keys",
        _keyed([7, 8, 9], sprites={"value": [70, 80, 90]}),
        _send([9, 7, 8], row(10, 11, 12)),
        holds(sprites={"position": row(10, 11, 12), "value": [90, 70, 80]}, style={"key": "k"}),
        _send([8, 9]),
        holds(sprites={"position": row(12, 10), "value": [80, 90]}, data={"k": [8, 9]}),
        _send([]),
        holds(count=0),
        _send([1], row(5)),
        has_columns(position=row(5)),
    ),
    case(
        "3.9",
        "a new key needs every column",
        _keyed(["a", "b"], sprites={"value": [1, 2]}),
        _send(["b", "c"], row(1, 2)).invalid("sprites.value", '"c"'),
        update(data={"k": ["c"]}, sprites={"value": [3]}).invalid("position"),
        update(data={"k": ["c"]}, sprites={"position": row(4), "value": None}),
        holds(sprites={"position": row(4)}, data={"k": ["c"]}),
    ),
    case(
        "3.9",
        "a row keeps its birth, and a new one is born",
        _keyed([1, 2], [[10, 10], [30, 10]], lifetime=2, size=8),
        at(1),
        _send([3, 1], [[10, 30], [30, 30]]),
        at(2.5),
        shows({(10, 30): LIT, (30, 30): BLACK}),
    ),
    case(
        "3.9",
        "a row keeps its flipbook's phase and its drift",
        texture([[RED, GREEN]], columns=2),
        _keyed([1], [[10, 10]], texture="t", fps=1, size=8),
        at(1.25),
        _send([2, 1], [[10, 30], [30, 30]]),
        shows({(10, 30): RED, (30, 30): GREEN}),
        _keyed([1, 2], sprites={"drift": row(4, 8)}),
        at(2.25),
        _send([2, 1]),
        at(3.25),
        has_columns(position=row(17, 8)),
    ),
    case(
        "3.9",
        "a row keeps its trail, and a new one has none",
        _keyed([1, 2], [[10, 10.5], [10, 50.5]], trail=3),
        call("step"),
        _send([3, 2, 1], [[50, 30.5], [50, 50.5], [50, 10.5]]),
        shows({(30, 10): LIT, (30, 50): LIT, (30, 20): BLACK, (30, 30): BLACK}),
    ),
    case(
        "3.9",
        "links keep their ends",
        _keyed([1, 2, 3, 4]),
        update(links={"pairs": [[0, 1], [1, 2], [3, 0]]}),
        _send([4, 2, 1]),
        holds(links={"pairs": [[2, 1], [0, 2]]}),
        _send([1, 4], links={"pairs": [[1, 0]]}),
        holds(links={"pairs": [[1, 0]]}),
    ),
    case(
        "3.9",
        "capacity still replaces the oldest",
        _keyed([1, 2, 3], capacity=3),
        _send([4, 3, 2], row(4, 3, 2)),
        _send([5, 6], row(5, 6), "append"),
        holds(data={"k": [4, 6, 5]}),
        _send([4], row(7), "append"),
        _send([6], row(8), "append").invalid("6"),
        holds(sprites={"position": row(7, 6, 5)}),
    ),
    case(
        "3.9",
        "keys choose rows",
        _keyed([7, 8, 9]),
        _move(typed("i2", [9, 7]), 5, 6),
        call("remove", id="a", keys=[8]),
        _move([9], 4),
        holds(sprites={"position": row(6, 4)}, data={"k": [7, 9]}),
        _move([7, 8], 1, 1).fails("not_found", "8"),
        _move(["7"], 1).fails("not_found", '"7"'),
        call("remove", id="a", keys=[9, 3]).fails("not_found", "3"),
        _move([7], 1, 2).invalid("keys"),
        _move([7], 1, indices=[0]).invalid("keys"),
        _move([7], 1, offset=0).invalid("keys"),
        call("remove", prefix="a", keys=[7]).invalid("keys"),
        create(),
        _move([0], 1).invalid("style.key"),
    ),
    case(
        "3.9",
        "texts and 64-bit integers are exact keys",
        _keyed(_HUGE),
        _send(_HUGE[::-1]),
        call("remove", id="a", keys=[2**63 + 2, -1]),
        holds(sprites={"position": row(3, 0)}, data={"k": typed_as("u8", [2**64 - 1, 2**63 + 1])}),
        _keyed(["x", "", "y"]),
        _send({"codes": [1, 0], "names": ["", "y", "unused"]}),
        _move([""], 9),
        has_columns(position=row(2, 9)),
    ),
    case(
        "3.9",
        "a key may not repeat, however it comes",
        _keyed([5, 41, 41]).invalid("data.k", "41"),
        _keyed([5, 41]),
        _send([41, 41]).invalid("41"),
        _send([6, 6], row(0, 0)).invalid("6"),
        _send([41], row(0), "append").invalid("41"),
        _send([41], offset=0).invalid("41"),
        _send([41], keys=[5]).invalid("41"),
        _send([77], row(0), part=[0, 2]),
        _send([77], row(0), part=[1, 2]).invalid("77"),
        with_data(row(0, 1), k=["same", "same"]),
        restyle(key="k").invalid('"same"'),
    ),
    case(
        "3.9",
        "the key column exists, and holds no floats",
        _keyed([0.5, 1.5]).invalid("data.k", "floats"),
        _keyed([1, 2]),
        _send(typed("f8", [2, 1])).invalid("data.k", "floats"),
        _send([2.5], row(0), "append").invalid("data.k", "floats"),
        _send(None).invalid("style.key", "k"),
        restyle(key="other").invalid("style.key", "other"),
        _send(None, style={"key": None}),
    ),
    case(
        "3.9",
        "writing some rows, or changing style.key, moves no row",
        _keyed([1, 2]),
        _send([2, 1], offset=0),
        _move([2], 5),
        holds(sprites={"position": row(5, 1)}, data={"k": [2, 1]}),
        _send([1, 2], style={"key": None}),
        has_columns(position=row(5, 1)),
    ),
    case(
        "3.9",
        "keys come in parts",
        _keyed(["x", "y", "z"]),
        _move(["z"], 7, part=[0, 2]),
        _move(["x"], 8, part=[1, 2]),
        _send(["z", "y"], part=[0, 2]),
        _send(["x"], part=[1, 2]),
        has_columns(position=row(7, 1, 8)),
        _move(["z"], 7, part=[0, 2]),
        _move(None, 8, part=[1, 2]).invalid("keys"),
    ),
    case(
        "6.4",
        "known keys glide, and new ones start at their target",
        _keyed([1, 2, 3]),
        _send([3, 4, 1], row(12, 50, 20), "animate", duration=2),
        at(1),
        holds(sprites={"position": row(7, 50, 10)}, data={"k": [3, 4, 1]}),
        _send([5, 1], row(9, 0), "animate", duration=2, style={"opacity": 0.5}),
        at(2),
        has_columns(position=row(9, 5)),
        _send([5, 5], row(0, 0), "animate", duration=1).invalid("5"),
        _send([5], row(0), "animate", duration=1, keys=[5]).invalid("data", "keys"),
        _send([5, 6], None, "animate", duration=1).invalid("sprites.position", "6"),
        animate(1, data={"other": [1, 2]}).invalid("style.key"),
        _send([]),
        _send([8], row(3), "animate", duration=2),
        has_columns(position=row(3)),
    ),
    case(
        "6.4",
        "with the key column, what cannot be animated is set at once",
        _keyed([1, 2], sprites=_unanimated(0, 0)),
        animate(2, sprites={"value": [1, 1]}).invalid("sprites.value"),
        _send([3, 2], row(9, 5), "animate", duration=2).invalid("3"),
        animate(2, data={"k": [3, 2]}, sprites={"position": row(9, 5), **_unanimated(1, 0)}),
        at(1),
        has_columns(position=row(9, 3), value=[1, 0], mirror_x=[1, 0], text=["1", "0"]),
    ),
    case(
        "6.4",
        "an animation goes with its key",
        _keyed([1, 2, 3], sprites={"opacity": [1, 1, 1]}),
        animate(4, keys=[3], sprites={"position": row(10)}),
        animate(4, keys=[1], style={"opacity": 0}),
        at(1),
        _send([3, 1]),
        at(2),
        has_columns(position=row(6, 0), opacity=[1, 0.5]),
        update(data={"k": [1, 9]}, sprites={"position": row(1, 2), "opacity": [1, 1]}),
        at(3),
        has_columns(position=row(1, 2), opacity=[1, 1]),
        animate(1, keys=[3], sprites={"position": row(1)}).fails("not_found", "3"),
    ),
    case(
        "6.8",
        "the camera follows a key until it goes",
        _keyed([7, 8, 9]),
        call("camera", follow={"id": "a", "key": 5}).fails("not_found", "5"),
        call("camera", position=[0, 0, 9], follow={"id": "a", "key": 8}),
        _send([9, 6, 8], row(10, 20, 30)),
        call("camera").gives({"target": [30, 0, 0], "follow": {"id": "a", "index": 2, "key": 8}}),
        _keyed([8, 1], row(40, 50)),
        call("camera").gives({"target": [40, 0, 0], "follow": {"index": 0}}),
        _send([2, 1], row(60, 70)),
        call("camera").gives({"target": [40, 0, 0]}),
        call("camera").gives(_UNFOLLOWED),
    ),
]
