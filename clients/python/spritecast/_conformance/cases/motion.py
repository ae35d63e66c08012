"""Section 5, and `animate` (6.4): what the clock does."""

import math
from typing import Any

from ..steps import Call, Steps, call, case
from .calls import animate, append, at, create, move, restyle, rewrite, row, square, update
from .checks import covers, has_columns, holds, shows
from .constants import ABOUT_Z, BLUE, GREEN, QUARTER_TURN, RED, SPOT, SQUARE

_EIGHTH_TURN = [0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8)]
# Each key that can be animated: its start, its end, and the value halfway.
_TWEENS: dict[tuple[str, str], tuple[Any, Any, Any]] = {
    ("style", "color"): ([1, 0, 0, 1], [0.2, 0.4, 0, 1], [0.6, 0.2, 0, 1]),
    ("style", "opacity"): (1, 0, 0.5),
    ("style", "size"): ([2, 4], [4, 8], [3, 6]),
    ("style", "size_px"): (2, 10, 6),
    ("style", "rotation"): (0, 3, 1.5),
    ("transform", "position"): ([0, 0, 0], [2, 4, 6], [1, 2, 3]),
    ("transform", "rotation"): ([0, 0, 0, 1], ABOUT_Z, _EIGHTH_TURN),
    ("transform", "scale"): (1, 3, 2),
}

# The same for the columns of two rows.
_ROW_TWEENS: dict[str, tuple[Any, Any, Any]] = {
    "color": ([[1, 0, 0], [0, 0, 0]], [[0.2, 0, 0], [0, 0.4, 0]], [[0.6, 0, 0], [0, 0.2, 0]]),
    "opacity": ([1, 0], [0, 0.5], [0.5, 0.25]),
    "size": ([[2, 4], [1, 1]], [[4, 8], [3, 5]], [[3, 6], [2, 3]]),
    "size_px": ([2, 4], [10, 0], [6, 2]),
    "rotation": ([0, 1], [3, -9], [1.5, -4]),
}


def _as_got(key: str, rows: Any) -> Any:
    return [[round(255 * part) for part in (*rgb, 1)] for rgb in rows] if key == "color" else rows


def _glide(x: float, duration: float = 4, **keys: Any) -> Call:
    return animate(duration, sprites={"position": row(x)}, **keys)


def _passes(path: dict[float, float]) -> Steps:
    """At each time the sprite has this x."""
    return [(at(time), has_columns(position=row(x))) for time, x in path.items()]


CASES = [
    case(
        "5.1",
        "children drift and accelerate",
        square([10, 12], sprites={"drift": [[5, 0]]}, acceleration=[0, 4, 0]),
        at(2),
        has_columns(position=[[20, 20, 0]]),
        covers(SQUARE),
    ),
    case(
        "5.1",
        "an object drifts and spins",
        square([10, 0], transform={"drift": [10, 5, 0], "spin": [0, 0, QUARTER_TURN / 2]}),
        at(2),
        holds(transform={"position": [20, 10, 0], "rotation": ABOUT_Z}),
        covers(SQUARE),
    ),
    case(
        "5.1",
        "a sprite spins",
        square(size=[8, 4], spin=QUARTER_TURN),
        at(1),
        covers((18, 16, 4, 8)),
        holds(style={"rotation": QUARTER_TURN}),
    ),
    case(
        "5.1",
        "an object drifts into view",
        square([-99980, 20], sprites={"drift": [[100, 0]]}),
        covers(),
        at(1000),
        covers(SQUARE),
    ),
    case(
        "5.1",
        "each row counts from its own birth",
        create(row(0), drift=row(1)),
        at(2),
        append(row(0), drift=row(1)),
        at(3),
        has_columns(position=row(3, 1)),
    ),
    case(
        "5.2",
        "a new rate makes no jump",
        square([0, 0], sprites={"drift": row(1)}, spin=1, transform={"drift": [0, 1, 0]}),
        at(2),
        update(sprites={"drift": row(5)}, style={"spin": -0.5}, transform={"drift": None}),
        at(3),
        holds(
            sprites={"position": row(7)}, style={"rotation": 1.5}, transform={"position": [0, 2, 0]}
        ),
    ),
    case(
        "5.2",
        "a new position moves on from when it was set, without the speed gained",
        square([0, 0], sprites={"drift": row(1)}, acceleration=[2, 0, 0]),
        at(3),
        rewrite(position=row(100)),
        _passes({3: 100, 4: 102}),
        rewrite(drift=row(0)),
        _passes({5: 103}),
    ),
    case(
        "5.2",
        "a new acceleration keeps the speed gained",
        square([0, 0], acceleration=[2, 0, 0]),
        at(3),
        restyle(acceleration=None),
        _passes({3: 9, 4: 15}),
    ),
    case(
        "5.3",
        "elapsed times stop at 0, and no call is undone",
        at(10),
        create(row(1), drift=row(1)),
        _passes({15: 6, 12: 3, 0: 1, 11: 2}),
    ),
    case(
        "5.4",
        "an expired sprite is not drawn or hit",
        at(5),
        square(SPOT, [40, 40], sprites={"lifetime": [3, 1]}),
        at(6.5),
        covers(SQUARE),
        call("pick", x=40, y=40).gives(None),
        call("query", box=[[30, 30, -1], [50, 50, 1]]).gives({"count": 0}),
    ),
    case(
        "5.4",
        "a sprite fades",
        square(lifetime=5, fade=True),
        at(4),
        shows({SPOT: (51, 51, 51)}),
        at(5.1),
        covers(),
    ),
    *(
        case(
            "6.4",
            f"{part}.{key} passes from its present value to the new one",
            create(row(0), **{part: {key: start}}),
            at(1),
            animate(2, **{part: {key: end}}).gives(None),
            [
                (at(time), holds(**{part: {key: value}}))
                for time, value in ((1, start), (2, half), (9, end))
            ],
        )
        for (part, key), (start, end, half) in _TWEENS.items()
    ),
    *(
        case("6.4", name, create(row(0)), glide, path)
        for name, glide, path in (
            ("once", _glide(32, loop="once", easing="linear"), _passes({1: 8, 4: 32, 9: 32})),
            ("repeat", _glide(32, loop="repeat"), _passes({1: 8, 5: 8, 11: 24})),
            ("pingpong", _glide(32, loop="pingpong"), _passes({1: 8, 5: 24, 9: 8})),
            ("smooth", _glide(32, easing="smooth"), _passes({1: 5, 2: 16, 3: 27})),
        )
    ),
    case(
        "6.4",
        "it is drawn on its way",
        square([10, 20]),
        animate(4, sprites={"position": [[50, 20]]}),
        at(1),
        covers(SQUARE),
    ),
    case(
        "6.4",
        "it zeroes the rate",
        create(row(0), drift=row(1)),
        at(2),
        _glide(10),
        _passes({4: 6, 20: 10}),
    ),
    case(
        "6.4",
        "a later call takes over from the present value",
        create(row(0)),
        _glide(40),
        at(1),
        _glide(0, duration=2),
        _passes({2: 5}),
        rewrite(drift=row(0)),
        _passes({9: 5}),
    ),
    *(
        case(
            "6.4",
            f"each row's {key} has a target of its own",
            create(row(0, 1), **{key: start}),
            animate(2, sprites={key: end}),
            [
                (at(time), has_columns(**{key: _as_got(key, value)}))
                for time, value in ((0, start), (1, half), (9, end))
            ],
        )
        for key, (start, end, half) in _ROW_TWEENS.items()
    ),
    case(
        "6.4",
        "one target takes each row of a column from its own value",
        create(row(0, 1), opacity=[1, 0.5], size=[2, 4]),
        animate(2, style={"opacity": 0, "size": [4, 8]}),
        at(1),
        has_columns(opacity=[0.5, 0.25], size=[[3, 5], [4, 6]]),
    ),
    case(
        "6.4",
        "each row has its own animation",
        create(row(0, 0, 0)),
        _glide(40, indices=[0]),
        at(1),
        _glide(-8, duration=2, indices=[2], loop="pingpong"),
        at(2),
        has_columns(position=row(20, 0, -4)),
        at(5),
        has_columns(position=row(40, 0, 0)),
    ),
    case(
        "6.4",
        "rows that come, go or are sent stop no other",
        create(row(0, 1, 2)),
        animate(4, sprites={"position": row(40, 41, 42)}),
        at(1),
        append(row(7)),
        call("remove", id="a", indices=[0]),
        move(row(5), indices=[0]),
        at(2),
        has_columns(position=row(5, 22, 7)),
    ),
    case(
        "6.4",
        "it suspends rates only in its own rows",
        square([0, 0], [0, 0], sprites={"drift": row(1, 1)}, acceleration=[2, 0, 0], spin=1),
        _glide(40, indices=[0], style={"rotation": -4}),
        at(2),
        has_columns(position=row(20, 6), rotation=[-2, 2]),
        update(indices=[0], sprites={"position": row(0), "rotation": [0]}),
        at(3),
        has_columns(position=row(1, 12), rotation=[1, 3]),
    ),
    case(
        "6.4",
        "some rows part from the style, which still serves new ones",
        square(SPOT, [40, 20], color=[1, 0, 0]),
        animate(2, indices=[0], style={"color": [0, 0, 1]}),
        append([[20, 40]]),
        at(2),
        shows({SPOT: BLUE, (40, 20): RED, (20, 40): RED}),
        holds(implicit=["color"]),
        restyle(color=[0, 1, 0]),
        shows({SPOT: GREEN, (40, 20): GREEN}),
    ),
    case(
        "6.4",
        "bad animations",
        square(size_px=4),
        _glide(1, duration=-1).invalid("duration"),
        _glide(1, loop="twice").invalid("loop"),
        _glide(1, easing="bounce").invalid("easing"),
        call("animate", id="a", style={"opacity": 0}).invalid("duration"),
        animate(1, style={"layer": 1}).invalid("style.layer"),
        animate(1, style={"size": 1}).invalid("style.size"),
        animate(1, sprites={"position": row(1, 2)}).invalid("position"),
        animate(1, sprites={"size": [1]}).invalid("sprites.size"),
        animate(1, sprites={"spin": [1]}).invalid("sprites.spin"),
        animate(1, sprites={"color": None}).invalid("sprites.color"),
        _glide(1, indices=[1]).invalid("indices"),
        _glide(1, indices=[0, 0]).invalid("indices"),
    ),
]
