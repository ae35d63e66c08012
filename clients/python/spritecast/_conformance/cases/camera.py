"""`camera` (6.8) and `view` (6.9)."""

import numpy as np

from ..matchers import exactly, near, where
from ..steps import Call, FromSaved, Serve, call, case
from .calls import create, look, row, shot, square, transform, typed
from .checks import OTHER_PIXELS, covers, image_of, shows
from .constants import BLACK, GREEN, NAN, RED, SMALL, SPOT, SQUARE, WHITE

_PERSPECTIVE = look([0, 0, 32], projection="perspective", fov=90)
# Each picture has a number of its own, which is left out.
_SAME = FromSaved(lambda saved: {key: exactly(saved[key]) for key in saved.keys() - {"frame"}})
_FINITE = where("a finite point", lambda point: np.isfinite(point).all())
_BOTH_IN_VIEW = where(
    "a red and a green sprite",
    lambda shot: {RED, GREEN} <= set(map(tuple, image_of(shot)[..., :3].reshape(-1, 3).tolist())),
)
_FAR_APART = square(
    [-900, 40, 0], [500, 700, 30], size_px=4, sprites={"color": typed("u1", [RED, GREEN])}
)

CASES = [
    case(
        "6.8",
        "perspective",
        _PERSPECTIVE.gives(_PERSPECTIVE.params[0]),
        square([-12, 12, 0], [32, 0, -32], [0, 0, 40]),
        covers(SQUARE, (46, 30, 4, 4), size=SMALL),
    ),
    case(
        "6.8",
        "orthographic, with y up or down",
        look([0, 0, 10], height=32),
        square([-6, 6, 0], [0, 0, 20], size=4),
        covers(SQUARE, (28, 28, 8, 8), size=SMALL),
        call("camera", flip_y=True),
        covers((16, 40, 8, 8), (28, 28, 8, 8), size=SMALL),
    ),
    case(
        "6.8",
        "looking along up",
        look([0, 10, 0]),
        square([0, 0, 0], size=16, shape="disc"),
        shows({(32, 32): WHITE, (44, 32): BLACK}, size=SMALL),
    ),
    case(
        "6.8",
        "a rect is shown centred and whole",
        call("camera", rect=[100, 200, 32, 16]).gives({"rect": [100, 200, 32, 16], "flip_y": True}),
        square([102, 202], size=4),
        covers((0, 16, 8, 8), size=SMALL),
        call("camera", rect=[100, 200, 32, 16], flip_y=False),
        covers((0, 40, 8, 8), size=SMALL),
    ),
    *(
        case(
            "6.8",
            f"a {name} camera can be sent back",
            square([-3, 2], [9, 9]),
            camera.saved(),
            look([9, 9, 9], height=1),
            Call("camera", FromSaved(lambda saved: [saved])),
            call("camera").gives(_SAME),
        )
        for name, camera in (
            ("perspective", _PERSPECTIVE),
            ("orthographic", look([1, 2, 3], up=[0, 0, 1])),
            ("2D", call("camera", rect=[-5, 0, 20, 10], flip_y=False)),
        )
    ),
    *(
        case(
            "6.8",
            f"fit frames the scene in {name}",
            camera,
            _FAR_APART,
            call("camera", fit=True),
            shot().gives(_BOTH_IN_VIEW),
        )
        for name, camera in (("3D", _PERSPECTIVE), ("2D", call("camera", rect=[0, 0, 1, 1])))
    ),
    *(
        case(
            "6.8",
            f"fit with {name} is finite and steady",
            _PERSPECTIVE,
            create(position),
            call("camera", fit=True).gives({"position": _FINITE, "target": _FINITE}).saved(),
            call("camera", fit=True).gives(FromSaved(lambda saved: saved)),
        )
        for name, position in (("no sprite", []), ("one sprite", row(5)), ("only NaN", row(NAN)))
    ),
    case(
        "6.8",
        "fit prefers the view's box",
        _PERSPECTIVE,
        _FAR_APART,
        call("view", box=[[0, 0, 0], [2, 4, 6]]),
        call("camera", fit=True).gives({"target": near([1, 2, 3], 0.01)}),
    ),
    case(
        "6.8",
        "fit frames the box's periodic images",
        _PERSPECTIVE,
        square(repeat=[8, 2, 1]),
        call("view", box=[[0, 0, 0], [2, 4, 6]]),
        call("camera", fit=True).gives({"target": near([8, 4, 3], 0.01)}),
    ),
    case(
        "6.8",
        "after a rect, a position resets projection and flip_y",
        call("camera", rect=[0, 0, 4, 4]),
        call("camera", position=[4, 3, 2]).gives({"projection": "perspective", "flip_y": False}),
        call("camera", rect=[0, 0, 4, 4]),
        call("camera", position=[4, 3, 2], flip_y=True).gives({"flip_y": True}),
    ),
    case(
        "6.8",
        "follow keeps to its sprite, and stays when that goes",
        create(row(0, 100, 200)),
        look([0, 0, 10], follow={"id": "a", "index": 1}),
        call("remove", id="a", indices=[0]),
        call("camera").gives({"target": [100, 0, 0], "follow": {"id": "a", "index": 0}}),
        transform(position=[5, 0, 0]),
        call("remove", id="a", indices=[0]),
        call("camera").gives({"target": [105, 0, 0]}),
    ),
    case(
        "6.8",
        "until it is set, it keeps the scene in view",
        Serve(untouched=True),
        _FAR_APART,
        shot().gives(_BOTH_IN_VIEW),
        call("camera").gives({"up": [0, 1, 0], "fov": 45, "projection": "perspective"}),
        transform(position=[1e5, 0, 0]),
        shot().gives(_BOTH_IN_VIEW),
    ),
    case(
        "6.8",
        "bad cameras",
        _PERSPECTIVE,
        call("camera", fov=0).invalid("fov"),
        call("camera", fov=180).invalid("fov"),
        call("camera", height=0).invalid("height"),
        call("camera", up=[0, 0, 0]).invalid("up"),
        call("camera", position=[1, 1, 1], target=[1, 1, 1]).invalid("position", "target"),
        call("camera", projection="fisheye").invalid("projection"),
        call("camera", rect=[0, 0, -1, 1]).invalid("rect"),
        call("camera", rect=[0, 0, 1, 1], fov=30).invalid("rect"),
    ),
    case(
        "6.9",
        "the background",
        shows({SPOT: (*BLACK, 255)}),
        call("view", background="#336699", title="A <title> with %s").gives(None),
        shows({SPOT: (51, 102, 153, 255)}),
        call("view", background=[0, 0, 0, 0]),
        square(),
        shows({SPOT: (*WHITE, 255), (0, 0): (0, 0, 0, 0)}),
    ),
    *(
        case(
            "6.9",
            f"{key} shows, and can be taken away",
            look([20, 30, 40], projection="perspective", fov=45),
            square([0, 0], [9, 9], size=1),
            shot(size=SMALL).saved(),
            call("view", **{key: value}),
            shot(size=SMALL).gives(OTHER_PIXELS),
            call("view", **{key: None}),
            shot(size=SMALL).gives(_SAME),
        )
        for key, value in (("axes", True), ("grid", True), ("box", [[-9, -9, -9], [9, 9, 9]]))
    ),
    *(
        case(
            "6.9",
            f"{key} shows only with overlay",
            square(SPOT, SPOT, sprites={"value": [0, 1]}),
            call("view", hud=False),
            shot(size=[320, 240]).saved(),
            call("view", **{key: value}),
            shot(size=[320, 240]).gives(_SAME),
            shot(size=[320, 240], overlay=True).gives(OTHER_PIXELS),
        )
        for key, value in (("hud", True), ("legend", "a"))
    ),
    case(
        "6.9",
        "a legend may be a list of ids",
        square(SPOT, SPOT, sprites={"value": [0, 1]}),
        square(SPOT, SPOT, id="b", sprites={"value": [5, 9]}),
        call("view", legend="a"),
        shot(size=[320, 240], overlay="figure").saved(),
        call("view", legend=["ghost", "a"]),
        shot(size=[320, 240], overlay="figure").gives(_SAME),
        call("view", legend=["a", "b"]),
        shot(size=[320, 240], overlay="figure").gives(OTHER_PIXELS),
        call("view", legend=[*"abcdefghi"]).fails("limit_exceeded", "legend"),
    ),
    case(
        "6.9",
        "bad views",
        call("view", background="dark").invalid("background"),
        call("view", box=[[1, 1, 1], [0, 0, 0]]).invalid("box"),
        call("view", hud="yes").invalid("hud"),
    ),
]
