"""Faces and meshes: how they are stored, drawn and picked."""

from typing import Any

import numpy as np

from ..matchers import where
from ..steps import Call, call, case
from .calls import append, at, create, restyle, rewrite, row, texture, typed, update
from .checks import covers, holds, shows
from .constants import BLACK, CORNERS, GREEN, NAN, SPOT, SQUARE

_QUAD = [[0, 1, 2], [0, 2, 3]]
_FAN = [[0, 1, 2], [2, 3, 4], [0, 3, 4], [0, 2, 3]]
_WALL = (10, 10, 40, 40)
_RED = where("a shade of red", lambda p: p[0] > 60 and p[1] == p[2] == 0)
_GREEN = where("a shade of green", lambda p: p[1] > 60 and p[0] + p[2] < p[1] / 4)
_BLUE = where("a shade of blue", lambda p: p[2] > 60 and p[0] == p[1] == 0)


def _wall(**faces: Any) -> Call:
    return create(
        CORNERS,
        style={"gloss": 0, "colormap": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]},
        faces={"triangles": _QUAD, **faces},
    )


def _plate(half: float = 4, **keys: Any) -> Call:
    vertices = [[-half, -half], [half, -half], [half, half], [-half, half]]
    return call("mesh", **{"id": "m", "vertices": vertices, "triangles": _QUAD, **keys})


def _reface(**faces: Any) -> Call:
    return update(faces=faces)


CASES = [
    case(
        "4.25",
        "triangles leave no gap, and their rows are no sprites",
        _wall(),
        covers(_WALL),
        _reface(triangles=[[0, 1, 1], [0, 0, 0]]),
        covers(),
    ),
    case(
        "4.25",
        "a value is interpolated before it is coloured, unless each triangle has one",
        _wall(),
        rewrite(value=[0, 1, 1, 0]),
        shows({(30, 20): _GREEN}),
        _reface(value=[3, 9]),
        shows({(40, 20): _RED, (20, 40): _BLUE}),
    ),
    case(
        "4.25",
        "edges are not lit",
        _wall(edges=[0, 1, 0]),
        restyle(color=[1, 0, 0]),
        shows({(30, 30): GREEN, (33, 30): _RED, (27, 30): _RED}),
    ),
    case(
        "4.25",
        "a plane cuts a triangle, and a row that is not finite hides it",
        _wall(),
        call("view", clip=[[1, 0, 0, 30]]),
        covers((10, 10, 20, 40)),
        call("pick", x=40, y=20).gives(None),
        rewrite(position=[[10, 10], [NAN, 10], [50, 50], [10, 50]]),
        shows({(25, 15): BLACK}),
        call("pick", x=15, y=25).gives({"face": 1}),
    ),
    case(
        "4.25",
        "a hit has the face, and its nearest row",
        _wall(),
        call("pick", x=45, y=15).gives({"face": 0, "index": 1, "position": [50, 10, 0]}),
        call("pick", x=40, y=47).gives({"face": 1, "index": 2}),
    ),
    case(
        "4.26",
        "each row is the mesh, scaled and turned",
        _plate(),
        texture([[[255, 0, 0]]]),
        create([SPOT]),
        restyle(mesh="m", texture="t", shape="glow"),
        holds(style={"mesh": "m", "size": 1}),
        covers(SQUARE),
        restyle(size=[2, 1, 1]),
        covers((12, 16, 16, 8)),
        restyle(orientation=[0, 0, 1, 1]),
        covers((16, 12, 8, 16)),
        call("pick", x=17, y=13).gives({"index": 0}),
        call("pick", x=14, y=20).gives(None),
        restyle(mesh="absent").fails("not_found", "style.mesh"),
    ),
    case(
        "6.13",
        "a new mesh reaches the objects that use its id",
        _plate().gives(None),
        create([SPOT], style={"mesh": "m"}),
        _plate(8, smooth=True),
        covers((12, 12, 16, 16)),
        _plate(triangles=[[0, 1, 4]]).invalid("triangles"),
        _plate(triangles=[[0, 1]]).invalid("triangles"),
        _plate(triangles=[]).invalid("triangles"),
        _plate(NAN).invalid("vertices"),
    ),
    case(
        "6.13",
        "its size is limited",
        call("hello").gives({"limits": {"max_mesh_triangles": 1 << 18}}),
        _plate(triangles=typed("u1", np.zeros(((1 << 18) + 1, 3)))).fails(
            "limit_exceeded", "triangles"
        ),
    ),
    case(
        "6.5",
        "a mesh, unless it is in use",
        _plate(),
        create(),
        restyle(mesh="m"),
        call("remove", mesh="m").invalid("mesh"),
        restyle(mesh=None),
        call("remove", mesh="m").gives(None),
        call("remove", mesh="m").fails("not_found", "mesh"),
    ),
    case(
        "6.6",
        "meshes go too",
        _plate(),
        call("stats").gives({"meshes": 1}),
        call("clear"),
        call("stats").gives({"meshes": 0}),
    ),
    *(
        case(
            "3.10",
            f"the key {key}",
            create(row(0, 1, 2), faces={"triangles": [[0, 1, 2]], key: good}),
            _reface(**{key: bad}).invalid(f"faces.{key}"),
            holds(faces={key: good}),
            _reface(**{key: None}),
            holds(faces={key: default}),
            _reface(**{key: good}),
            update(faces=None),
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
        create(row(0, 1, 2), faces={"triangles": [[0, 1, 2]], "value": [7]}),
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
        create(
            row(0, 1, 2, 3, 4),
            lifetime=[9, 1, 9, 9, 9],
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
        create(
            row(0, 1, 2, 3, 4),
            data={"k": [0, 1, 2, 3, 4]},
            style={"key": "k"},
            faces={"triangles": _FAN, "value": [1, 2, 3, 4]},
        ),
        update(data={"k": [4, 3, 2, 0]}),
        holds(faces={"triangles": [[2, 1, 0], [3, 1, 0], [3, 2, 1]], "value": [2, 3, 4]}),
    ),
]
