"""Faces, and the numbers that links and triangles have each."""

from typing import Any

from ..steps import Call, call, case
from .common import (
    BLACK,
    BLUE,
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
_FAN = [[0, 1, 2], [2, 3, 4], [0, 3, 4], [0, 2, 3]]
_LOOK = {"size": 0, "colormap": [[1, 0, 0], [0, 0, 1]]}


def _made(position: Any, /, sprites: Any = None, **keys: Any) -> Call:
    return call("create", id="a", sprites={"position": position, **(sprites or {})}, **keys)


def _reface(**faces: Any) -> Call:
    return call("update", id="a", faces=faces)


def _relink(**links: Any) -> Call:
    return call("update", id="a", links=links)


CASES = [
    *(
        case(
            "3.10",
            f"the key {key}",
            _made(row(0, 1, 2), faces={"triangles": [[0, 1, 2]], key: good}),
            _reface(**{key: bad}).invalid(f"faces.{key}"),
            holds(faces={key: good}),
            _reface(**{key: None}),
            holds(faces={key: default}),
            _reface(**{key: good}),
            call("update", id="a", faces=None),
            holds(faces={key: default}),
        )
        for key, default, good, bad in (
            ("triangles", None, [[2, 1, 0]], [[0, 1]]),
            ("smooth", False, True, "yes"),
            ("value", None, [2.5], [1, 2]),
            ("edges", None, [1, 0, 0, 1], "red"),
        )
    ),
    case(
        "3.10",
        "triangles name rows that exist, and have a value each",
        _made(row(0, 1, 2), faces={"triangles": [[0, 1, 2]], "value": [7]}),
        _reface(triangles=[[0, 1, 2], [1, 2, 3]], value=[1, 2]).invalid("faces.triangles[1]"),
        _reface(triangles=typed("i4", [[0, 1, -1]])).invalid("faces.triangles[0]"),
        _reface(triangles=[[0, 1, 2], [2, 1, 0]]).invalid("faces.value"),
        holds(faces={"triangles": [[0, 1, 2]], "value": [7]}, style={"size_px": None}),
        _reface(triangles=None),
        holds(faces={"value": None}, style={"size_px": 4}),
    ),
    case(
        "3.10",
        "a row's triangles go with it, and their values with them",
        _made(
            row(0, 1, 2, 3, 4),
            {"lifetime": [9, 1, 9, 9, 9]},
            faces={"triangles": _FAN, "value": [1, 2, 3, 4]},
        ),
        holds(style={"range": [1, 4]}),
        at(2),
        append(row(5), lifetime=[9]),
        holds(faces={"triangles": [[1, 2, 3], [0, 2, 3], [0, 1, 2]], "value": [2, 3, 4]}),
        restyle(capacity=5),
        append(row(6), lifetime=[9]),
        holds(faces={"triangles": [[1, 2, 3]], "value": [2]}, style={"range": [2, 2]}),
        call("remove", id="a", indices=[0]),
        holds(faces={"triangles": [[0, 1, 2]]}),
        rewrite(position=row(0, 1), lifetime=None),
        holds(faces={"triangles": [], "value": []}),
    ),
    case(
        "3.10",
        "triangles follow their rows' keys",
        _made(
            row(0, 1, 2, 3, 4),
            data={"k": [0, 1, 2, 3, 4]},
            style={"key": "k"},
            faces={"triangles": _FAN, "value": [1, 2, 3, 4]},
        ),
        call("update", id="a", data={"k": [4, 3, 2, 0]}),
        holds(faces={"triangles": [[2, 1, 0], [3, 1, 0], [3, 2, 1]], "value": [2, 3, 4]}),
    ),
    case(
        "3.7",
        "the arrays of links and faces go on from part to part",
        _made(row(0), part=[0, 2], links={"pairs": [[0, 2]], "size": [1]}, faces={"value": [5]}),
        _made(
            row(1, 2),
            part=[1, 2],
            links={"pairs": [[1, 2]], "size": [2]},
            faces={"triangles": [[0, 1, 2], [2, 1, 0]], "value": typed("f4", [6])},
        ),
        holds(links={"pairs": [[0, 2], [1, 2]], "size": [1, 2]}, faces={"value": [5, 6]}),
        _made(row(0), part=[0, 2], links={"pairs": [[0, 0]], "value": [1]}),
        _made(row(1), part=[1, 2], links={"pairs": []}).invalid("links.value"),
    ),
    case(
        "3.6",
        "a link keeps its value and size",
        _made(row(0, 1, 2), links={"pairs": "strip", "value": [3, 8], "size_px": [1, 2]}),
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
        _made(
            _CORNERS,
            style=_LOOK,
            links={"pairs": [[0, 1], [2, 3], [1, 2]], "value": [1, 5, 3], "size": [2, 10, NAN]},
        ),
        shows({(30, 10): RED, (30, 13): BLACK, (30, 53): BLUE, (50, 30): BLACK}),
    ),
    case(
        "4.15",
        "a periodic link is a half at either end",
        _made(_CORNERS[:2], style={"size": 0}, links={"pairs": [[0, 1]], "size": 4}),
        _relink(periodic=True),
        holds(links={"periodic": True}),
        shows({(30, 10): WHITE, (4, 10): BLACK}),
        call("view", box=[[-2, 0], [62, 60]]),
        shows({(30, 10): BLACK, (4, 10): WHITE, (56, 10): WHITE}),
        call("pick", x=1, y=10).gives({"index": 0}),
        call("pick", x=60, y=10).gives({"index": 1}),
    ),
]
