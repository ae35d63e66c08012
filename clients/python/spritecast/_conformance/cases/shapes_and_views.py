"""Shapes that point, text, and what `view` does to a picture."""

import math
from typing import Any

import numpy as np

from ..matchers import Check, as_array, near, where
from ..steps import Call, call, case
from .calls import at, create, look, restyle, rewrite, row, shot, square, texture
from .checks import LIT, covers, image_of, shows
from .constants import ABOUT_Z, BLACK, BLUE, GREEN, NAN, RED, SMALL, SPOT, SQUARE, WHITE

_BRIGHT = where("in the light", lambda pixel: pixel[0] > 200)
_DIM = where("out of the light", lambda pixel: 20 < pixel[0] < 110)
_CELL = {"origin": [100, 100, 0], "vectors": [[30, 0, 0], [10, 20, 0], [0, 0, 1]]}
_PIT = [[x, y, -6 * (x == y == 0)] for x in range(-24, 25, 8) for y in range(-24, 25, 8)]


def _view(**keys: Any) -> Call:
    return call("view", **keys)


def _ink(wanted: str, holds: Any) -> Check:
    """A check of the left, top, right and bottom of what is lit."""

    def fits(picture: Any) -> Any:
        ys, xs = np.nonzero(image_of(picture)[..., :3].max(axis=2))
        return holds(xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)

    return where(wanted, fits)


def _weighs(total: float) -> Call:
    def holds(result: Any) -> bool:
        weight = as_array(result["field"]).sum(dtype=float) * result["pixel_area"]
        return math.isclose(weight, total, rel_tol=0.01)

    return shot(field="a").gives(where(f"a weight of {total}", holds))


CASES = [
    case(
        "3.1",
        "a column of opacities replaces the style's",
        square([8, 8], [24, 8], sprites={"opacity": [0.5, 1]}, opacity=0.1),
        shows({(8, 8): (128, 128, 128), (24, 8): WHITE}),
    ),
    case(
        "4.8",
        "a sprite stands along its direction, and stretches",
        square(sprites={"direction": [[2, 0]]}, size=[4, 8], billboard="direction"),
        covers((16, 18, 8, 4)),
        restyle(stretch=4),
        covers((12, 18, 16, 4)),
    ),
    case(
        "4.10",
        "corner places a screen object's origin",
        square([-10, -10], space="screen", corner=[1, 0.5]),
        covers((50, 18, 8, 8), size=SMALL),
    ),
    *(
        case(
            "4.12",
            f"the shape {shape} runs along its direction",
            square(sprites={"direction": [[20, 0]]}, shape=shape, size=4, length=2),
            shows({(22, 20): LIT, (55, 20): LIT, (15, 20): BLACK, (64, 20): BLACK}),
            shows({(25, 24): BLACK}),
            call("pick", x=45, y=20).gives({"id": "a", "index": 0}),
            rewrite(direction=[[0, 0]]),
            covers(),
            rewrite(direction=[[NAN, 1]]),
            covers(),
        )
        for shape in ("line", "rod", "arrow")
    ),
    case(
        "4.12",
        "an arrow's head is at the far end",
        square(direction=[60, 0], shape="arrow", size=4),
        shows({(69, 22): LIT, (31, 22): BLACK}),
    ),
    case(
        "4.13",
        "an ellipsoid has three diameters, and turns",
        square([30, 30], shape="ellipsoid", size=[40, 10, 60]),
        shows({(46, 30): LIT, (30, 38): BLACK, (46, 34): BLACK}),
        rewrite(orientation=[ABOUT_Z]),
        shows({(30, 46): LIT, (38, 30): BLACK}),
        call("query", sphere={"center": [30, 30, 29], "radius": 0}).gives({"hits": [{"id": "a"}]}),
    ),
    case(
        "4.4",
        "a liquid fills the gap between its balls, and a drop stays one",
        square([20, 20], [30, 20], [20, 30], [30, 30], [60, 20], shape="liquid", size=10),
        shows({(25, 25): LIT, (60, 20): LIT, (45, 20): BLACK, (25, 13): BLACK}),
        call("pick", x=25, y=25).gives({"id": "a"}),
        restyle(shape="sphere"),
        shows({(25, 25): BLACK}),
    ),
    case(
        "4.13",
        "a cube has corners, a cylinder flat ends, and a capsule round ones",
        square([30, 30], shape="cube", size=[20, 20, 40], orientation=[1, 0, 0, 1]),
        shows({(21, 11): LIT, (30, 48): LIT, (42, 30): BLACK}),
        restyle(shape="capsule"),
        shows({(21, 11): BLACK, (30, 48): LIT, (21, 22): LIT}),
        restyle(shape="cylinder"),
        shows({(21, 11): LIT, (30, 51): BLACK}),
        restyle(orientation=[0, 0, 0, 1]),
        shows({(21, 21): BLACK, (21, 30): LIT, (30, 48): BLACK}),
    ),
    case(
        "4.13",
        "orientation turns a sprite that is no billboard",
        square(size=[8, 4], orientation=ABOUT_Z),
        covers((16, 18, 8, 4)),
        restyle(billboard="none"),
        covers((18, 16, 4, 8)),
    ),
    case(
        "4.14",
        "a picture is mirrored in place",
        texture([[RED, GREEN], [BLUE, WHITE]]),
        square(texture="t", mirror_x=True),
        shows({(17, 17): GREEN, (22, 22): BLUE}),
        rewrite(mirror_x=[False], mirror_y=[True]),
        shows({(17, 17): BLUE, (22, 22): GREEN}),
        covers(SQUARE),
    ),
    case(
        "4.17",
        "its size is a line's height",
        square(text="HH", size=20, anchor=[0, 0]),
        shot().gives(_ink("one line", lambda x, y, r, b: x >= 20 and 20 <= y < 30 < b <= 40 < r)),
        rewrite(text=["H\nH"]),
        shot().gives(_ink("two lines", lambda _x, y, r, b: y < 30 and r < 40 and 50 < b <= 60)),
        call("pick", x=25, y=50).gives({"id": "a"}),
        rewrite(text=[""]),
        covers(),
        restyle(text="x" * 4097).fails("limit_exceeded", "style.text"),
    ),
    case(
        "4.20",
        "a sprite beyond a plane is not drawn or picked",
        square(SPOT, [40, 20], [20, 40]),
        _view(clip=[[1, 0, 0, 20], [0, 1, 0, 39]]),
        covers(SQUARE),
        call("pick", x=40, y=20).gives(None),
        _view(clip=[[0, 0, 0, 1]]).invalid("clip[0]"),
        _view(clip=[[1, 0, 0, NAN]]).invalid("clip"),
        _view(clip=[[1, 0, 0, 0]] * 7).fails("limit_exceeded", "clip"),
        _view(clip=None),
        shows({(40, 20): WHITE}),
    ),
    case(
        "4.21",
        "images lie along the cell's vectors",
        square(repeat=[2, 2, 1]),
        covers(SQUARE),
        _view(cell=_CELL),
        shows({SPOT: WHITE, (50, 20): WHITE, (30, 40): WHITE, (60, 40): WHITE, (20, 40): BLACK}),
        call("pick", x=60, y=40).gives({"id": "a", "index": 0}),
        call("stats").gives({"sprites": 1}),
        restyle(repeat=[64, 64, 2]).fails("limit_exceeded", "style.repeat"),
    ),
    case(
        "4.21",
        "an image shows when the object itself is out of view",
        square([-980, 20], repeat=[2, 1, 1]),
        _view(box=[[0, 100, 0], [1000, 101, 1]]),
        shows({SPOT: WHITE}),
    ),
    *(
        case(
            "4.22",
            f"a {shape} of size {size} adds its weight",
            square([40, 30], sprites={"weight": [7]}, shape=shape, size=size, blend="density"),
            _weighs(7),
            shows({(5, 5): BLACK, (40, 30): LIT}),
        )
        for shape, size in (("disc", 0.01), ("square", 9), ("glow", 50))
    ),
    case(
        "4.22",
        "with values, the field is their weighted mean",
        square(SPOT, SPOT, sprites={"weight": [1, 3], "value": [10, 2]}, blend="density"),
        shot(field="a").gives({"field": where("4", lambda f: abs(as_array(f)[20, 20] - 4) < 1e-3)}),
    ),
    case(
        "4.23",
        "occlusion darkens a pit, and an outline an edge",
        square(*_PIT),
        look([0, 0, 100]),
        shows({(32, 32): WHITE, (4, 32): WHITE}, size=SMALL),
        _view(occlusion=1),
        shows({(32, 32): where("darker", lambda p: p[0] < 240), (1, 1): BLACK}, size=SMALL),
        _view(occlusion=0, outline=1),
        shows({(4, 32): where("darker", lambda p: p[0] < 200), (16, 16): WHITE}, size=SMALL),
        _view(outline=2).invalid("outline"),
    ),
    case(
        "4.24",
        "the light is where view.light says, and gloss sets its highlight",
        square([0, 0, 0], shape="sphere", size=60, color="#ff0000", gloss=0),
        look([0, 0, 100]),
        _view(light=[5, 0, 0]),
        shows({(58, 32): _BRIGHT, (6, 32): _DIM}, size=SMALL),
        _view(light=[0, 0, 1]),
        shows({(32, 32): RED}, size=SMALL),
        restyle(gloss=1),
        shows({(32, 32): where("a highlight", lambda p: p[1] > 150)}, size=SMALL),
        _view(light=[0, 0, 0]).invalid("light"),
    ),
    case(
        "4.24",
        "a solid that is out of view casts a shadow",
        square([0, 0, 0], shape="sphere", size=60),
        square([500, 0, 1029], id="b", shape="sphere", size=20),
        look([0, 0, 100]),
        _view(light=[1, 0, 2]),
        shows({(32, 32): _BRIGHT}, size=SMALL),
        _view(shadows=1),
        shows({(32, 32): _DIM, (52, 32): _BRIGHT}, size=SMALL),
        _view(shadows=2).invalid("shadows"),
    ),
    case(
        "6.8",
        "follow keeps the target on a sprite",
        create(row(0, 5), drift=[[0, 0], [0, 3]]),
        look([0, 0, 10]),
        call("camera", follow={"id": "b"}).fails("not_found", "follow.id"),
        call("camera", follow={"id": "a", "index": 2}).invalid("follow.index"),
        call("camera", follow={"id": "a", "index": 1}).gives({"follow": {"id": "a", "index": 1}}),
        at(2),
        call("camera").gives({"target": [5, 6, 0], "position": [5, 6, 10]}),
        shows({(32, 32): WHITE}, size=SMALL),
        call("camera", follow=None),
        at(4),
        call("camera").gives({"target": [5, 6, 0]}),
    ),
    case(
        "6.8",
        "aspect keeps a view's width in a narrow picture",
        square([56, 0], size=8),
        look([0, 0, 10], aspect=2),
        shows({(60, 32): WHITE}, size=SMALL),
        look([0, 0, 10]),
        covers(size=SMALL),
    ),
    case(
        "6.9",
        "a cell replaces the box, and may not be flat",
        _view(box=[[0, 0, 0], [2, 2, 2]], cell=_CELL),
        call("camera", rect=[80, 80, 96, 64]),
        shot().gives(_ink("the cell", lambda x, y, r, b: x > 17 < y and r > 58 and b > 38)),
        _view(cell={"vectors": [[1, 0, 0], [0, 1, 0], [1, 1, 0]]}).invalid("cell.vectors", "flat"),
        _view(cell={"vectors": [[1, 0, 0], [0, 1, 0]]}).invalid("cell.vectors"),
        look([0, 0, 10]),
        call("camera", fit=True).gives({"target": near([120, 110, 0.5], 0.01)}),
        _view(cell=None),
        call("camera", fit=True).gives({"target": near([1, 1, 1], 0.01)}),
    ),
    *(
        case(
            "6.9",
            f"{key} is part of a figure's overlay",
            _view(**{key: value}),
            covers(),
            shot(overlay="figure").gives(_ink("something", lambda *_: True)),
            _view(**{key: None}),
            covers(overlay="figure"),
        )
        for key, value in (("tripod", True), ("scale_bar", "nm"))
    ),
    case(
        "6.9",
        "without navigation, input leaves the camera alone",
        look([0, 0, 10]),
        _view(navigation=False),
        call("input", type="wheel", delta=3, x=5, y=5),
        call("camera").gives({"position": [0, 0, 10], "height": SMALL[1]}),
    ),
]
