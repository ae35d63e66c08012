"""`pick`, `query` and `collide` (7.4 to 7.6)."""

from typing import Any

from ..matchers import typed_as
from ..steps import Call, call, case
from .calls import at, create, restyle, row, square, texture, update, with_data
from .constants import QUARTER_TURN, WHITE

_OPAQUE, _CLEAR = (*WHITE, 255), (*WHITE, 0)
_RING = texture([[_OPAQUE] * 3, [_OPAQUE, _CLEAR, _OPAQUE], [_OPAQUE] * 3])
_LINE = square([10, 10], [30, 10], [50, 10])  # Hit spheres of radius 4.
_EVERYWHERE = {"center": [0, 0, 0], "radius": 1e6}


def _picks(x: int, y: int, id: str | None) -> Call:
    return call("pick", x=x, y=y).gives(id and {"id": id})


def _finds(indices: list[int], **region: Any) -> Call:
    hits = [{"id": "a", "indices": indices}] if indices else []
    return call("query", **region).gives({"hits": hits, "count": len(indices), "truncated": False})


def _pairs(pairs: list[list[int]], **args: Any) -> Call:
    result = {"pairs": pairs, "count": len(pairs), "truncated": False}
    return call("collide", a="a", **args).gives(result)


CASES = [
    case(
        "7.4",
        "it gives the top sprite, at its place in the world",
        square([0, 0, 0], [0, 0, 2], [0, 0, 1], transform={"position": [20, 20, 0]}),
        call("pick", x=16, y=23).gives({"id": "a", "index": 1, "position": [20, 20, 2]}),
        _picks(15, 20, None),
        _picks(20, 24, None),
        _picks(-5, 10**6, None),
    ),
    case(
        "7.4",
        "clear texels let it through, unless the quad counts",
        _RING,
        square(id="under"),
        square([20, 20, 1], texture="t", size=12),
        _picks(15, 15, "a"),
        _picks(20, 20, "under"),
        restyle(pick="quad"),
        _picks(20, 20, "a"),
    ),
    case(
        "7.4",
        "a disc has no corners",
        square(shape="disc"),
        _picks(16, 16, None),
        _picks(17, 20, "a"),
    ),
    *(
        case(
            "7.4", f"it skips {style}", square(id="under"), square(**style), _picks(20, 20, "under")
        )
        for style in list[dict[str, Any]]([{"pick": "none"}, {"visible": False}, {"opacity": 0}])
    ),
    case("7.4", "it finds a faint sprite", square(opacity=0.1), _picks(20, 20, "a")),
    case(
        "7.4",
        "size names the picture",
        call("camera", rect=[0, 0, 64, 64]),
        square(),
        call("pick", x=200, y=200, size=[640, 640]).gives({"id": "a"}),
        call("pick", x=20, y=20, size=[640, 640]).gives(None),
        call("pick", x=20).invalid("y"),
    ),
    case(
        "7.5",
        "a sphere, which may just touch",
        _LINE,
        _finds([0, 1], sphere={"center": [20, 10, 0], "radius": 6}),
        _finds([], sphere={"center": [20, 10, 0], "radius": 5.9}),
    ),
    case(
        "7.5",
        "a box",
        _LINE,
        _finds([1, 2], box=[[33, 0, -1], [47, 20, 1]]),
        _finds([], box=[[33, 13, -1], [47, 20, 1]]),
    ),
    case(
        "7.5",
        "a ray, nearest first",
        _LINE,
        call("query", ray={"origin": [40, 13, 0], "direction": [-2, 0, 0]}).gives(
            {"hits": [{"id": "a", "indices": [1]}, {"id": "a", "indices": [0]}], "count": 2}
        ),
    ),
    case(
        "7.5",
        "a rectangle of pixels",
        _LINE,
        _finds([1], rect=[20, 0, 8, 20]),
        _finds([], rect=[0, 20, 60, 20]),
    ),
    case(
        "7.5",
        "the hit sphere is centred on the quad, and a pixel size is a point",
        square([0, 0], size=[8, 2], anchor=[0, 0.5], visible=False),
        _finds([0], sphere={"center": [4, 0, 3.9], "radius": 0}),
        _finds([], sphere={"center": [-1, 0, 0], "radius": 0.5}),
        restyle(size_px=100),
        _finds([], sphere={"center": [1, 0, 0], "radius": 0.5}),
        _finds([0], sphere={"center": [1, 0, 0], "radius": 1.5}),
    ),
    case(
        "7.5",
        "it uses the present positions, in view or not",
        create(row(0), drift=row(-100)),
        at(50),
        _finds([0], sphere={"center": [-5000, 0, 0], "radius": 1}),
    ),
    case(
        "7.5",
        "id and limit narrow it",
        _LINE,
        square(id="b"),
        square(id="label", space="screen"),
        _finds([0, 1, 2], sphere=_EVERYWHERE, id="a", limit=3),
        call("query", sphere=_EVERYWHERE).gives({"count": 4}),
        call("query", sphere=_EVERYWHERE, limit=2).gives({"count": 2, "truncated": True}),
    ),
    case(
        "7.5",
        "bad queries",
        call("query").invalid(),
        call("query", sphere=_EVERYWHERE, rect=[0, 0, 1, 1]).invalid(),
        call("query", sphere={"center": [0, 0, 0]}).invalid("sphere.radius"),
        call("query", sphere={**_EVERYWHERE, "radius": -1}).invalid("sphere.radius"),
        call("query", ray={"origin": [0, 0, 0], "direction": [0, 0, 0]}).invalid("ray.direction"),
        call("query", sphere=_EVERYWHERE, id="a").fails("not_found"),
    ),
    case(
        "7.6",
        "within an object, sorted",
        square(*row(100, 8, 0, 104, 4.5, 16.1)),
        _pairs([[0, 3], [1, 2], [1, 4], [2, 4]]),
        call("collide", a="a", limit=3).gives({"count": 3, "truncated": True}),
    ),
    case(
        "7.6",
        "between objects, at the present time",
        square(*row(0, 50)),
        square(*row(200, 0), id="b", transform={"drift": [1, 0, 0]}),
        _pairs([[0, 1]], b="b"),
        at(50),
        _pairs([[1, 1]], b="b", shape="sphere"),
        call("collide", a="a", b="c").fails("not_found", "c"),
        call("collide", a="a", shape="mesh").invalid("shape"),
    ),
    case(
        "7.6",
        "pixels meet only where both are at least half opaque",
        texture([[[9, 9, 9, 255], [9, 9, 9, 127]]]),
        square([0, 0], texture="t", size=[8, 8]),
        square([-2, 0], [3, 0], [-7, 7], id="b", size=[7, 7], shape="disc"),
        _pairs([[0, 0], [0, 1], [0, 2]], b="b", shape="rect"),
        _pairs([[0, 0], [0, 1]], b="b", shape="pixels"),
        call("update", id="b", style={"size": 2}),
        _pairs([[0, 0]], b="b", shape="pixels"),
        restyle(mirror_x=True),
        _pairs([[0, 1]], b="b", shape="pixels"),
        restyle(opacity=0.4),
        _pairs([], b="b", shape="pixels"),
    ),
    case(
        "7.6",
        "rectangles turn as they do on screen",
        square([0, 0], size=[20, 2], rotation=QUARTER_TURN / 2),
        square([6, -6], [6, 6], id="b", size=1),
        _pairs([[0, 0]], b="b", shape="rect"),
        _pairs([[0, 1]], b="b", shape="rect", flip_y=False),
        call("camera", flip_y=False),
        _pairs([[0, 1]], b="b", shape="rect"),
    ),
    case(
        "7.6",
        "sizes in pixels count in a 2D view",
        square(*row(0, 5, 90), size_px=40),
        _pairs([[0, 1]]),
        _pairs([[0, 1]], shape="rect"),
        call("camera", position=[0, 0, 9]),
        _pairs([]),
        restyle(space="screen"),
        _pairs([[0, 1]]),
    ),
    case(
        "7.5",
        "a screen-space sprite is found from its corner",
        square([-10, -10], space="screen", corner=[1, 1]),
        _finds([], rect=[-15, -15, 10, 10]),
        _finds([0], rect=[0, 0, 1e5, 1e5]),
    ),
    case(
        "7.5",
        "regions in 2D lie at z = 0, but a box has no bounds in z",
        square([10, 10, 0], [10, 10, -500], [30, 10, 0]),
        _finds([0, 1], box=[[0, 0], [20, 20]]),
        _finds([0], sphere={"center": [10, 10], "radius": 1}),
        _finds([2], ray={"origin": [30, 0], "direction": [0, 1]}),
    ),
    case(
        "7.4",
        "a hit has its row's data",
        square([20, 20], [40, 20]),
        update(data={"mass": [1.5, 2.5], "kind": ["Fe", "O"]}),
        call("pick", x=40, y=20).gives({"index": 1, "data": {"mass": 2.5, "kind": "O"}}),
    ),
    case(
        "7.5",
        "indices are typed on request",
        square([20, 20], [90, 90], [24, 20]),
        call("query", rect=[0, 0, 40, 40], typed=True).gives(
            {"hits": [{"id": "a", "indices": typed_as("i8", [0, 2])}], "count": 2}
        ),
    ),
    case(
        "7.6",
        "pairs are typed on request",
        square([20, 20], [90, 90], [24, 20]),
        call("collide", a="a", typed=True).gives({"pairs": typed_as("i8", [[0, 2]])}),
        restyle(size=1),
        call("collide", a="a", typed=True).gives({"pairs": {"shape": [0, 2]}, "count": 0}),
    ),
    case(
        "7.5",
        "a polygon finds what touches it, and not all that its bounds hold",
        with_data([[10, 10], [50, 40], [33, 27]]),
        call("query", polygon=[[0, 0], [60, 0], [0, 50]]).gives({"hits": [{"indices": [0, 2]}]}),
        call("query", polygon=[[0, 0], [60, 0]]).invalid("polygon"),
    ),
]
