"""Links and trails."""

from typing import Any

from ..matchers import where
from ..steps import Call, call, case
from .common import (
    BLACK,
    BLUE,
    GREEN,
    NAN,
    RED,
    WHITE,
    append,
    at,
    holds,
    restyle,
    rewrite,
    row,
    shows,
    typed,
)

_CORNERS = [[10, 10], [50, 10], [50, 50], [10, 50]]
_TOP, _RIGHT, _BOTTOM, _LEFT = (30, 10), (50, 30), (30, 50), (10, 30)
_LIT = where("a lit pixel", lambda pixel: max(pixel[:3]) > 20)
_STEP = call("step")


def _linked(position: Any, sprites: Any = None, style: Any = None, **links: Any) -> Call:
    """An object of which only the links show, 4 pixels wide."""
    return call(
        "create",
        id="a",
        sprites={"position": position, **(sprites or {})},
        style={"size": 0, **(style or {})},
        links={"size_px": 4, **links},
    )


def _relink(**links: Any) -> Call:
    return call("update", id="a", links=links)


def _pairs(*pairs: list[int]) -> Call:
    return holds(links={"pairs": list(pairs)})


CASES = [
    *(
        case(
            "3.6",
            f"the key {key}",
            call("create", id="a", sprites={"position": row(0, 1)}, links={key: good}),
            holds(links={key: good}),
            call("update", id="a", links=None),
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
        call("update", id="a", sprites={"position": row(0, 1, 2)}, links={"pairs": [[1, 2]]}),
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
        _linked(_CORNERS[:3], style={"capacity": 3}, pairs="strip"),
        append(_CORNERS[3:]),
        shows({_TOP: BLACK, _RIGHT: WHITE, _BOTTOM: WHITE, (30, 30): BLACK}),
    ),
    case(
        "4.15",
        "each half has its row's colour, and follows it",
        _linked(_CORNERS[:2], {"color": typed("u1", [RED, BLUE])}, pairs=[[0, 1]]),
        shows({(20, 10): RED, (40, 10): BLUE, (20, 16): BLACK}),
        rewrite(position=[_CORNERS[0], _CORNERS[3]]),
        shows({(20, 10): BLACK, (10, 20): RED, (10, 40): BLUE}),
        _relink(color="#00ff00"),
        shows({(10, 20): GREEN, (10, 40): GREEN}),
    ),
    case(
        "4.15",
        "a NaN row breaks a strip, and a long link is not drawn",
        _linked([*_CORNERS[:2], [NAN, NAN], *_CORNERS[2:], [10, 20]], pairs="strip"),
        shows({_TOP: WHITE, _RIGHT: BLACK, _BOTTOM: WHITE, _LEFT: WHITE}),
        _relink(max_length=35),
        shows({_TOP: BLACK, _BOTTOM: BLACK, _LEFT: WHITE}),
    ),
    case(
        "4.16",
        "a trail runs through the last marks",
        _linked(_CORNERS[:1], style={"trail": 2}),
        *(step for corner in _CORNERS[1:] for step in (_STEP, rewrite(position=[corner]))),
        shows({_TOP: BLACK, _RIGHT: _LIT, _BOTTOM: _LIT, _LEFT: BLACK}),
        restyle(trail=1),
        restyle(trail=5),
        shows({_RIGHT: BLACK, _BOTTOM: _LIT}),
    ),
    case(
        "4.16",
        "a row keeps its past when others go, and a new one has none",
        _linked([_CORNERS[0], _CORNERS[2]], style={"trail": 3}),
        _STEP,
        rewrite(position=[_CORNERS[1], _CORNERS[3]]),
        shows({_TOP: _LIT, _BOTTOM: _LIT}),
        call("remove", id="a", indices=[0]),
        append([_CORNERS[1]]),
        shows({_TOP: BLACK, _RIGHT: BLACK, _BOTTOM: _LIT}),
        restyle(capacity=2),
        append([[20, 50]]),
        shows({_BOTTOM: BLACK}),
    ),
    case(
        "4.16",
        "drift leaves a trail",
        _linked(_CORNERS[:1], {"drift": [[40, 0]]}, {"trail": 2}),
        at(0.5),
        _STEP,
        at(1),
        shows({(20, 10): BLACK, (40, 10): _LIT}),
    ),
]
