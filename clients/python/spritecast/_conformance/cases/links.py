"""Links and trails."""

from typing import Any

from ..steps import Call, call, case
from .calls import append, at, create, move, restyle, rewrite, row, typed, update
from .checks import LIT, holds, shows
from .constants import BLACK, BLUE, CORNERS, GREEN, NAN, RED, WHITE

_TOP, _RIGHT, _BOTTOM, _LEFT = (30, 10), (50, 30), (30, 50), (10, 30)
_STEP = call("step")


def _linked(position: Any, sprites: Any = None, style: Any = None, **links: Any) -> Call:
    """An object of which only the links show, 4 pixels wide."""
    return create(
        position, **sprites or {}, style={"size": 0, **(style or {})}, links={"size_px": 4, **links}
    )


def _relink(**links: Any) -> Call:
    return update(links=links)


def _pairs(*pairs: list[int]) -> Call:
    return holds(links={"pairs": list(pairs)})


CASES = [
    *(
        case(
            "3.6",
            f"the key {key}",
            create(row(0, 1), links={key: good}),
            holds(links={key: good}),
            update(links=None),
            holds(links={key: default}),
            _relink(**{key: good}),
            _relink(**{key: bad}).invalid(f"links.{key}"),
            holds(links={key: good}),
            _relink(**{key: None}),
            holds(links={key: default}),
        )
        for key, default, good, bad in (
            ("pairs", None, [[1, 0]], [[0, 2]]),
            ("shape", "line", "rod", "arrow"),
            ("size", None, 0.3, -1),
            ("size_px", 1, 3, [1, 2]),
            ("color", None, [1, 0, 0, 1], "red"),
            ("periodic", False, True, 1),
            ("max_length", None, 2.5, -1),
        )
    ),
    case(
        "3.6",
        "pairs name rows that exist",
        _linked(row(0, 1), pairs="strip"),
        holds(links={"pairs": "strip"}),
        _relink(pairs=[[0, 1], [1, 2]]).invalid("links.pairs[1]", "2 rows"),
        _relink(pairs=typed("i4", [[0, -1]])).invalid("links.pairs[0]"),
        _relink(pairs=[[0, 0.5]]).invalid("links.pairs[0]"),
        _relink(pairs="loop").invalid("links.pairs"),
        move(row(0, 1, 2), links={"pairs": [[1, 2]]}),
        _pairs([1, 2]),
    ),
    case(
        "3.6",
        "a row's links go with it",
        _linked(row(0, 1, 2, 3, 4), pairs=[[0, 1], [1, 2], [2, 3], [3, 4], [0, 2]]),
        call("remove", id="a", indices=[1]),
        _pairs([1, 2], [2, 3], [0, 1]),
        rewrite(position=row(0, 1, 2)),
        _pairs([1, 2], [0, 1]),
        restyle(capacity=3),
        append(row(9)),
        _pairs([1, 2]),
    ),
    case(
        "3.6",
        "so do those of a row that has expired",
        _linked(row(0, 1, 2), {"lifetime": [1, 9, 9]}, pairs=[[0, 1], [1, 2]]),
        at(2),
        append(row(3), lifetime=[9]),
        _pairs([0, 1]),
    ),
    case(
        "3.6",
        "a strip follows the order in which rows came",
        _linked(CORNERS[:3], style={"capacity": 3}, pairs="strip"),
        append(CORNERS[3:]),
        shows({_TOP: BLACK, _RIGHT: WHITE, _BOTTOM: WHITE, (30, 30): BLACK}),
    ),
    case(
        "4.15",
        "each half has its row's colour, and follows it",
        _linked(CORNERS[:2], {"color": typed("u1", [RED, BLUE])}, pairs=[[0, 1]]),
        shows({(20, 10): RED, (40, 10): BLUE, (20, 16): BLACK}),
        rewrite(position=[CORNERS[0], CORNERS[3]]),
        shows({(20, 10): BLACK, (10, 20): RED, (10, 40): BLUE}),
        _relink(color="#00ff00"),
        shows({(10, 20): GREEN, (10, 40): GREEN}),
    ),
    case(
        "4.15",
        "a NaN row breaks a strip, and a long link is not drawn",
        _linked([*CORNERS[:2], [NAN, NAN], *CORNERS[2:], [10, 20]], pairs="strip"),
        shows({_TOP: WHITE, _RIGHT: BLACK, _BOTTOM: WHITE, _LEFT: WHITE}),
        _relink(max_length=35),
        shows({_TOP: BLACK, _BOTTOM: BLACK, _LEFT: WHITE}),
    ),
    case(
        "4.16",
        "a trail runs through the last marks",
        _linked(CORNERS[:1], style={"trail": 2}),
        [(_STEP, rewrite(position=[corner])) for corner in CORNERS[1:]],
        shows({_TOP: BLACK, _RIGHT: LIT, _BOTTOM: LIT, _LEFT: BLACK}),
        restyle(trail=1),
        restyle(trail=5),
        shows({_RIGHT: BLACK, _BOTTOM: LIT}),
    ),
    case(
        "4.16",
        "a row keeps its past when others go, and a new one has none",
        _linked([CORNERS[0], CORNERS[2]], style={"trail": 3}),
        _STEP,
        rewrite(position=[CORNERS[1], CORNERS[3]]),
        shows({_TOP: LIT, _BOTTOM: LIT}),
        call("remove", id="a", indices=[0]),
        append([CORNERS[1]]),
        shows({_TOP: BLACK, _RIGHT: BLACK, _BOTTOM: LIT}),
        restyle(capacity=2),
        append([[20, 50]]),
        shows({_BOTTOM: BLACK}),
    ),
    case(
        "4.16",
        "drift leaves a trail",
        _linked(CORNERS[:1], {"drift": [[40, 0]]}, {"trail": 2}),
        at(0.5),
        _STEP,
        at(1),
        shows({(20, 10): BLACK, (40, 10): LIT}),
    ),
    case(
        "3.6",
        "a link keeps its value and size",
        create(row(0, 1, 2), links={"pairs": "strip", "value": [3, 8], "size_px": [1, 2]}),
        holds(links={"pairs": [[0, 1], [1, 2]], "size": None}, style={"range": [3, 8]}),
        _relink(value=[1]).invalid("links.value"),
        _relink(pairs=[[0, 1]], value=None).invalid("links.size_px"),
        _relink(size=[4, 5], value=[2, 8]),
        call("remove", id="a", indices=[0]),
        holds(links={"pairs": [[0, 1]], "value": [8], "size": [5], "size_px": None}),
        _relink(pairs=None),
        holds(links={"value": None, "size": None, "size_px": 1}, style={"range": None}),
    ),
    case(
        "4.15",
        "each link has its value's colour, and its own width",
        create(
            CORNERS,
            style={"size": 0, "colormap": [[1, 0, 0], [0, 0, 1]]},
            links={"pairs": [[0, 1], [2, 3], [1, 2]], "value": [1, 5, 3], "size": [2, 10, NAN]},
        ),
        shows({(30, 10): RED, (30, 13): BLACK, (30, 53): BLUE, (50, 30): BLACK}),
    ),
    case(
        "4.15",
        "a periodic link is a half at either end",
        create(CORNERS[:2], style={"size": 0}, links={"pairs": [[0, 1]], "size": 4}),
        _relink(periodic=True),
        holds(links={"periodic": True}),
        shows({(30, 10): WHITE, (4, 10): BLACK}),
        call("view", box=[[-2, 0], [62, 60]]),
        shows({(30, 10): BLACK, (4, 10): WHITE, (56, 10): WHITE}),
        call("pick", x=1, y=10).gives({"index": 0}),
        call("pick", x=60, y=10).gives({"index": 1}),
    ),
]
