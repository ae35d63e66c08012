"""Section 2: arguments and their values."""

import struct

from ..codec import NUMBER_FORMATS, Raw, encode, tagged
from ..matchers import typed_as
from ..steps import Call, call, case
from .calls import (
    animate,
    append,
    at,
    create,
    restyle,
    rewrite,
    row,
    square,
    transform,
    typed,
    update,
)
from .checks import has_columns, holds, lists, shows
from .constants import INF, NAN, SPOT, WHITE

_SEVENS = [Raw(tagged(tag, form, 7)) for tag, form in NUMBER_FORMATS.items()]
_DTYPES = ["f4", "f8", *(f"{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8))]
_TWO_ROWS = [[1, 2, 3], [4, 5, 126]]
_F4 = typed("f4", _TWO_ROWS)
_BAD_ARRAYS = {
    "a bare bin": struct.pack("<3d", 1, 2, 3),
    "too little data": {**_F4, "data": _F4["data"][:-1]},
    "too much data": {**_F4, "data": _F4["data"] * 2},
    "an unknown dtype": {**_F4, "dtype": "c8"},
    "a negative shape": {**_F4, "shape": [-2, -3]},
    "a shape whose product overflows": {"dtype": "f4", "shape": [2**62, 3], "data": b""},
    "a typed map with no shape": {"dtype": "f4", "data": _F4["data"]},
    "a third dimension": {**_F4, "shape": [1, 2, 3]},
    "ragged rows": [[1, 2, 3], [4, 5]],
    "text among numbers": [[1, 2, "3"]],
    "a boolean among numbers": [[1, 2, True]],
}
_NOT_ONE_MAP: list[list[object]] = [[1], [{}, {}], [[]], [None, None]]
_BAD_IDS = {
    "empty text": "",
    "256 bytes": "é" * 128,
    "bad UTF-8": b"\xff\xfe",
    "an overlong UTF-8 form": b"\xc0\xaf",
    "a UTF-8 surrogate": b"\xed\xa0\x80",
    "a negative number": -1,
    "a fraction": 1.5,
    "a list": ["a"],
    "nil": None,
}

CASES = [
    case(
        "2.1",
        "arguments are one map",
        create(),
        *(Call("clear", params).invalid() for params in _NOT_ONE_MAP),
    ),
    case(
        "2.1",
        "nil is no arguments",
        at(3),
        *(Call("clock", params).gives({"time": 3}) for params in (None, [None], [])),
        create(),
        call("batch", calls=[["clear", None]]),
        lists(),
    ),
    case(
        "2.5",
        "a vector may leave out z",
        create(),
        update(transform={"position": [1, 2], "drift": [3, 4], "spin": [5, 6]}),
        restyle(acceleration=[7, 8], axis=[1, 0], repeat=[2, 3]),
        holds(
            transform={"position": [1, 2, 0], "drift": [3, 4, 0], "spin": [5, 6, 0]},
            style={"acceleration": [7, 8, 0], "axis": [1, 0, 0], "repeat": [2, 3, 1]},
        ),
        animate(1, transform={"position": [9, 9]}),
        at(1),
        holds(transform={"position": [9, 9, 0]}),
        call("camera", position=[0, 9], target=[1, 2], up=[1, 0]).gives(
            {"position": [0, 9, 0], "target": [1, 2, 0], "up": [1, 0, 0]}
        ),
        call("view", box=[[0, 0], [4, 6]]),
        call("camera", fit=True).gives({"target": [4, 9, 0]}),
    ),
    case(
        "2.1",
        "a key comes once",
        Call("clock", [Raw(b"\x82" + (encode("time") + encode(1)) * 2)]).invalid("time"),
    ),
    case("2.1", "a key is text", Call("clock", [{1: 2}]).invalid()),
    case(
        "2.1",
        "a required key is named",
        call("create", sprites={"position": row(1)}).invalid("id"),
        call("create", id="a").invalid("sprites"),
        call("create", id="a", sprites={}).invalid("sprites.position"),
    ),
    case(
        "2.2",
        "an unknown method gets the nearest name",
        call("craete").fails("unknown_method", "craete", "create"),
        call("").fails("unknown_method"),
        call("list\0").fails("unknown_method"),
    ),
    case(
        "2.2",
        "an unknown key gets its path and the nearest name",
        square(),
        restyle(colour="#ff0000").invalid("style.colour", "color"),
        rewrite(postion=row(1)).invalid("sprites.postion", "position"),
        transform(scael=2).invalid("transform.scael", "scale"),
        call("list", prefx="a").invalid("prefx", "prefix"),
        restyle(nothing=None).invalid("style.nothing"),
    ),
    case("2.2", "velocity points to drift", create(row(1), velocity=row(1)).invalid("drift")),
    case(
        "2.3",
        "a message says what was wanted and what came",
        create(row(1, 2, 3, 4), color=[[1, 0, 0]] * 3).invalid("sprites.color", "3", "4"),
        square(shape="blob").invalid("style.shape", "disc", "blob"),
        square(visible=1).invalid("style.visible"),
    ),
    case(
        "2.3",
        "a missing object is not_found",
        *(
            step.fails("not_found", "a")
            for step in (holds(), restyle(size=1), append(row(1)), call("remove", id="a"))
        ),
    ),
    case(
        "2.4",
        "an absent key stays",
        square(layer=2, sprites={"value": [7]}, transform={"scale": 3}),
        restyle(opacity=0.5),
        holds(style={"layer": 2, "opacity": 0.5}, sprites={"value": [7]}, transform={"scale": 3}),
    ),
    case(
        "2.4",
        "nil restores a default",
        square(layer=2, transform={"scale": 3}),
        update(style={"layer": None, "shape": None}, transform={"scale": None}),
        holds(style={"layer": 0, "shape": "disc"}, transform={"scale": 1}),
    ),
    case(
        "2.4",
        "nil drops a column",
        square(sprites={"color": [[1, 0, 0]]}),
        rewrite(color=None),
        shows({SPOT: WHITE}),
        rewrite(position=None).invalid("sprites.position"),
    ),
    case(
        "2.5",
        "every encoding of a number is that number",
        [
            (
                square([seven, 0], layer=seven, size=seven),
                holds(sprites={"position": row(7)}, style={"layer": 7, "size": 7}),
            )
            for seven in _SEVENS
        ],
    ),
    case("2.5", "a fraction is no integer", square(layer=1.5).invalid("style.layer")),
    case(
        "2.5",
        "NaN and infinities are refused outside columns",
        square(),
        [
            (
                restyle(size=bad).invalid("style.size"),
                restyle(color=[bad, 0, 0]).invalid("style.color"),
                transform(position=[0, bad, 0]).invalid("transform.position"),
                at(bad).invalid("time"),
            )
            for bad in (NAN, INF, -INF)
        ],
    ),
    case(
        "2.6",
        "bin serves as text",
        Call(b"create", [{b"id": b"a", b"sprites": {b"position": row(1)}}]),
        restyle(shape=b"square", color=b"#ff0000"),
        holds(style={"shape": "square", "color": [1, 0, 0, 1]}),
    ),
    case(
        "2.6",
        "str serves as bytes",
        create({"dtype": "u1", "shape": [1, 3], "data": Raw(b"\xa3\xff\x00\x80")}),
        has_columns(position=[[255, 0, 128]]),
    ),
    case(
        "2.7",
        "an integer is its decimal string",
        *(create(id=id) for id in (0, 7.0, 2**64 - 1, "7")),
        lists("0", str(2**64 - 1), "7"),
    ),
    case(
        "2.7",
        "an id is any UTF-8 up to 255 bytes",
        *(create(id=id) for id in ("漢" * 85, "a", "a\0b", "A", "../🙂 \n")),
        lists("漢" * 85, "a", "a\0b", "A", "../🙂 \n"),
    ),
    *(
        case("2.7", f"{name} is no id", create(id=id).invalid("id"))
        for name, id in _BAD_IDS.items()
    ),
    *(
        case("2.8", f"the colour {color}", square(color=color), shows({SPOT: rgb}))
        for color, rgb in (
            ("#ff8033", (255, 128, 51)),
            ("#FF803380", (128, 64, 26)),
            ([1, 0.2, 0], (255, 51, 0)),
            ([1, 1, 1, 0.2], (51, 51, 51)),
        )
    ),
    case(
        "2.8",
        "only u1 data runs to 255",
        square(sprites={"color": typed("u1", [[1, 1, 1]])}),
        has_columns(color=typed_as("u1", [[1, 1, 1, 255]])),
        rewrite(color=typed("f4", [[1, 0.2, 0]])),
        shows({SPOT: (255, 51, 0)}),
        rewrite(color=[[255, 0, 0]]).invalid("sprites.color", "255", "1"),
        rewrite(color=typed("i4", [[255, 0, 0]])).invalid("sprites.color"),
        restyle(color=[255, 0, 0]).invalid("style.color", "255", "1"),
    ),
    case(
        "2.8",
        "other colour forms are refused",
        *(
            square(color=bad).invalid("style.color")
            for bad in ("red", "#f00", "#gg0000", [1, 0], 1)
        ),
    ),
    *(
        case(
            "2.9",
            f"dtype {dtype} in each byte order",
            [
                (
                    create(typed(order + dtype, _TWO_ROWS)),
                    has_columns(position=_TWO_ROWS),
                )
                for order in ("", "<", ">", "=", "|")
            ],
        )
        for dtype in _DTYPES
    ),
    case(
        "2.9",
        "the map of msgpack-numpy",
        create({b"nd": True, b"type": "<f4", b"kind": b"", b"shape": [2, 3], b"data": _F4["data"]}),
        has_columns(position=_TWO_ROWS),
    ),
    *(
        case("2.9", f"{name} is refused", create(array).invalid("sprites.position"))
        for name, array in _BAD_ARRAYS.items()
    ),
]
