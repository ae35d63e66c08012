"""How faces and meshes are drawn and picked, and the method that stores a mesh."""

from typing import Any

import numpy as np

from ..matchers import where
from ..steps import Call, call, case
from .common import (
    BLACK,
    GREEN,
    NAN,
    SPOT,
    SQUARE,
    covers,
    create,
    holds,
    restyle,
    rewrite,
    shows,
    texture,
    typed,
)

_QUAD = [[0, 1, 2], [0, 2, 3]]
_WALL = (10, 10, 40, 40)
_RED = where("a shade of red", lambda p: p[0] > 60 and p[1] == p[2] == 0)
_GREEN = where("a shade of green", lambda p: p[1] > 60 and p[0] + p[2] < p[1] / 4)
_BLUE = where("a shade of blue", lambda p: p[2] > 60 and p[0] == p[1] == 0)


def _wall(**faces: Any) -> Call:
    return call(
        "create",
        id="a",
        sprites={"position": [[10, 10], [50, 10], [50, 50], [10, 50]]},
        style={"gloss": 0, "colormap": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]},
        faces={"triangles": _QUAD, **faces},
    )


def _plate(half: float = 4, **keys: Any) -> Call:
    vertices = [[-half, -half], [half, -half], [half, half], [-half, half]]
    return call("mesh", **{"id": "m", "vertices": vertices, "triangles": _QUAD, **keys})


CASES = [
    case(
        "4.25",
        "triangles leave no gap, and their rows are no sprites",
        _wall(),
        covers(_WALL),
        call("update", id="a", faces={"triangles": [[0, 1, 1], [0, 0, 0]]}),
        covers(),
    ),
    case(
        "4.25",
        "a value is interpolated before it is coloured, unless each triangle has one",
        _wall(),
        rewrite(value=[0, 1, 1, 0]),
        shows({(30, 20): _GREEN}),
        call("update", id="a", faces={"value": [3, 9]}),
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
        call("create", id="a", sprites={"position": [SPOT]}, style={"mesh": "m"}),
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
]
