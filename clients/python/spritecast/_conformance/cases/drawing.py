"""Section 4: what is drawn, but for textures."""

import math

from ..matchers import as_array, where
from ..steps import call, case
from .calls import at, create, look, restyle, row, shot, square, update
from .checks import covers, holds, shows
from .constants import BLACK, BLUE, GREEN, INF, NAN, QUARTER_TURN, RED, SMALL, SPOT, SQUARE, WHITE

_MAP_ENDS = {
    "viridis": ((68, 1, 84), (253, 231, 37)),
    "plasma": ((13, 8, 135), (240, 249, 33)),
    "inferno": ((0, 0, 4), (252, 255, 164)),
    "magma": ((0, 0, 4), (252, 253, 191)),
    "turbo": ((48, 18, 59), (122, 4, 3)),
    "coolwarm": ((59, 76, 192), (180, 4, 38)),
    "gray": (BLACK, WHITE),
}
_THREE = ((10, 10), (30, 10), (50, 10))
_LIT = where("a lit pixel", lambda pixel: any(pixel[:3]))
_SLANT = 10 * math.sin(math.pi / 3)  # With 5 along z, this looks from 60° aside.
_HALF_RED = square([0, 0, 1], id="red", color=[1, 0, 0, 0.5])
_HALF_BLUE = square([0, 0, 0], id="blue", color=[0, 0, 1, 0.5])

CASES = [
    case("4.1", "a square covers its pixels", square(), covers(SQUARE), shows({SPOT: WHITE})),
    case(
        "4.1",
        "left and top edges are inside",
        square([10.5, 10.5], size=2),
        covers((9, 9, 2, 2)),
    ),
    case(
        "4.1",
        "edges are not smoothed",
        square([20.25, 20.25]),
        covers(SQUARE),
        shows({(16, 16): WHITE, (23, 23): WHITE}),
    ),
    case(
        "4.1",
        "a sprite centred outside the frame shows",
        square([-40, -40], size=100),
        covers((0, 0, 10, 10)),
    ),
    case("4.2", "the default is 4 pixels", square(size=None), covers((18, 18, 4, 4))),
    case(
        "4.2",
        "world sizes follow the camera, and pixel sizes do not",
        call("camera", rect=[0, 0, 32, 32]),
        square([10, 10], size=[4, 2]),
        covers((16, 18, 8, 4), size=SMALL),
        restyle(size_px=[4, 2]),
        covers((18, 19, 4, 2), size=SMALL),
        holds(style={"size": None}),
        restyle(size=4),
        holds(style={"size_px": None}),
    ),
    case(
        "4.2", "zero or less draws nothing", square(*_THREE, sprites={"size": [0, -8, 0]}), covers()
    ),
    case(
        "4.2",
        "a tiny sprite fills one pixel",
        square([10.9, 20.1], size=0.3, color="#ff0000"),
        covers((10, 20, 1, 1)),
        shows({(10, 20): RED}),
    ),
    case(
        "4.3",
        "a sprite turns counter-clockwise about its anchor",
        square(size=[8, 4], anchor=[0, 0]),
        covers((20, 20, 8, 4)),
        restyle(rotation=QUARTER_TURN),
        covers((20, 12, 4, 8)),
    ),
    case(
        "4.3",
        "so it does where y points up",
        look([0, 0, 10]),
        square([0, 0], size=[8, 4], anchor=[0, 0], sprites={"rotation": [QUARTER_TURN]}),
        covers((32, 24, 4, 8), size=SMALL),
    ),
    *(
        case(
            "4.4",
            f"a {shape} is round",
            square(size=20, shape=shape),
            shows({SPOT: _LIT, (23, 20): _LIT, (10, 10): BLACK, (29, 29): BLACK}),
        )
        for shape in ("disc", "sphere", "glow")
    ),
    case(
        "4.4",
        "a sphere has depth",
        look([0, 0, 50]),
        square([0, 0], size=40, shape="sphere"),
        shot(size=SMALL, depth=True).gives(
            {"depth": where("30 at the centre", lambda d: abs(as_array(d)[32, 32] - 30) < 0.2)}
        ),
    ),
    *(
        case(
            "4.5",
            f"the ends of {name}",
            square(*_THREE, sprites={"value": [3, 7, NAN]}, colormap=name),
            shows(dict(zip(_THREE, (*ends, (128, 128, 128)), strict=True))),
        )
        for name, ends in _MAP_ENDS.items()
    ),
    case(
        "4.5",
        "a list of colours over a range, which clamps",
        square(
            *_THREE,
            sprites={"value": [-5, 2, 99], "color": [[0, 1, 0]] * 3},
            colormap=["#ff0000", [0, 0, 1]],
            range=[0, 10],
        ),
        shows(dict(zip(_THREE, (RED, (204, 0, 51), BLUE), strict=True))),
    ),
    case(
        "4.5",
        "the default range follows the finite values",
        create(row(1, 2, 3), value=[2, INF, 5]),
        holds(style={"range": [2, 5]}),
        update(sprites={"value": [3]}, indices=[2]),
        holds(style={"range": [2, 3]}),
    ),
    *(
        case(
            "4.8",
            f"{billboard} from the side and from above",
            square([0, 0], size=16, billboard=billboard),
            look([_SLANT, 0, 5]),
            covers(aside, size=SMALL),
            look([0, _SLANT, 5]),
            covers(above, size=SMALL),
        )
        for billboard, aside, above in (
            ("screen", (24, 24, 16, 16), (24, 24, 16, 16)),
            ("axis", (24, 24, 16, 16), (24, 28, 16, 8)),
            ("none", (28, 24, 8, 16), (24, 28, 16, 8)),
        )
    ),
    *(
        case(
            "4.9",
            f"alpha sprites are sorted across objects, {name} first",
            *objects,
            look([0, 0, 10]),
            shows({(32, 32): (128, 0, 64)}, size=SMALL),
            look([0, 0, -10]),
            shows({(32, 32): (64, 0, 128)}, size=SMALL),
        )
        for name, objects in (("red", (_HALF_RED, _HALF_BLUE)), ("blue", (_HALF_BLUE, _HALF_RED)))
    ),
    case(
        "4.9",
        "a translucent surface is in order at each pixel",
        # It is farther than z = 0 on the right.
        square([0, 0], size=40, billboard="none", orientation=[0, 0.3, 0, 1], color=[0, 0, 1, 0.8]),
        square([-9, 6], [9, 6], id="b", color=[1, 0, 0, 0.6]),
        square([-9, -6], [9, -6], id="c", color="#00ff00", blend="additive"),
        look([0, 0, 50]),
        shows({(23, 26): (31, 0, 204), (41, 26): (153, 0, 82)}, size=SMALL),
        shows({(23, 38): (0, 51, 204), (41, 38): (0, 255, 204)}, size=SMALL),
    ),
    case(
        "4.9",
        "the nearer opaque sprite hides the rest",
        square([20, 20, 1], color="#00ff00"),
        square(id="b", color="#ff0000"),
        square(id="c", blend="additive"),
        shows({SPOT: GREEN}),
    ),
    case(
        "4.9",
        "opaque sprites drop alpha under a half",
        square(opacity=0.4, blend="opaque"),
        covers(),
        restyle(opacity=0.6),
        shows({SPOT: WHITE}),
    ),
    case(
        "4.9",
        "additive sprites add, after alpha ones",
        square(SPOT, SPOT, color=[0.2, 0, 0], blend="additive"),
        square([20, 20, 1], id="b", color="#0000ff", opacity=0.8),
        shows({SPOT: (102, 0, 204)}),
    ),
    case(
        "4.9",
        "an alpha sprite is solid where it is fully opaque",
        square([20, 20, 1], [40, 20, 1], sprites={"color": [[0, 0, 1, 1], [0, 0, 1, 0.8]]}),
        square(SPOT, [40, 20], id="b", color="#ff0000", blend="additive"),
        shows({SPOT: BLUE, (40, 20): (255, 0, 204)}),
        call("pick", x=20, y=20).gives({"id": "a", "index": 0}),
        shot(depth=True).gives(
            {
                "depth": where(
                    "finite at (20, 20), and infinite at (40, 20)",
                    lambda depth: as_array(depth)[20, 20] < as_array(depth)[20, 40] == INF,
                )
            }
        ),
    ),
    case(
        "4.9",
        "solid pixels are ordered by their own depths",
        look([0, 0, 50]),
        square([0, 0, 0], size=40, shape="sphere", color="#0000ff", blend="alpha"),
        square([0, 0, 5], id="b", color="#ff0000", opacity=0.8),
        shows({(32, 32): where("blue", lambda pixel: pixel[0] < 100 < pixel[2])}, size=SMALL),
    ),
    case(
        "4.9",
        "light is as opaque as its brightest channel",
        call("view", background="#00000000"),
        square(SPOT, [40, 20], sprites={"color": [[0.4, 0.2, 0], [0, 0, 0]]}, blend="additive"),
        shows({SPOT: (255, 128, 0, 102), (40, 20): (0, 0, 0, 0)}),
    ),
    *(
        case(
            "4.9",
            f"at equal depth the later {blend} sprite is on top",
            square(SPOT, SPOT, sprites={"color": [[1, 0, 0], [0, 1, 0]]}, blend=blend),
            shows({SPOT: GREEN}),
            square(id="b", color="#0000ff", blend=blend),
            shows({SPOT: BLUE}),
        )
        for blend in ("opaque", "alpha")
    ),
    case(
        "4.10",
        "a higher layer covers a nearer sprite",
        square([20, 20, -5], color="#ff0000", layer=1),
        square([20, 20, 5], id="b"),
        shows({SPOT: RED}),
        restyle(visible=False),
        shows({SPOT: WHITE}),
    ),
    case(
        "4.10",
        "screen space ignores the camera and covers the world",
        square(color="#ff0000", space="screen"),
        look([3, 4, 5]),
        covers(SQUARE, size=SMALL),
        square([0, 0], id="b", size=500),
        shows({SPOT: RED, (40, 40): WHITE}, size=SMALL),
    ),
    *(
        case(
            "4.11",
            f"a unit of {unit:g}, {start:g} from the origin",
            call("camera", rect=[start, start, 64 * unit, 64 * unit]),
            square([start + 20 * unit] * 2, [start + 41 * unit] * 2, size=8 * unit),
            covers(SQUARE, (37, 37, 8, 8), size=SMALL),
        )
        for unit, start in ((1e-12, 0), (1e24, 0), (1e-3, 5049158.31))
    ),
    case(
        "4.11",
        "a late clock",
        at(1e9),
        square([19, 20], sprites={"drift": [[4, 0]]}),
        at(1e9 + 0.25),
        covers(SQUARE),
    ),
]
