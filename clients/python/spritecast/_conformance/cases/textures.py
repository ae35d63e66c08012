"""Textures: how they are sent (6.7), drawn (4.6) and played (4.7)."""

from ..matchers import where
from ..steps import Call, FromSaved, Steps, call, case
from .calls import at, look, png, restyle, square, texture, typed
from .checks import covers, shows
from .constants import BLACK, BLUE, GREEN, NAN, RED, SMALL, SPOT, WHITE

_QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
_CORNERS = {(17, 17): RED, (22, 17): GREEN, (17, 22): BLUE, (22, 22): WHITE}
_FRAMES = [(40 * (number + 1), 0, 0) for number in range(6)]
_SHEET = texture([_FRAMES[:3], _FRAMES[3:]], columns=3, rows=2)
_PURE_RED = where("no green or blue", lambda pixel: pixel[0] > 0 and pixel[1:3] == [0, 0])


def _plays(*frames: int, start: float = 0) -> Steps:
    """These frames show at 1 s intervals."""
    return [(at(start + k + 0.5), shows({SPOT: _FRAMES[frame]})) for k, frame in enumerate(frames)]


CASES = [
    case(
        "4.6",
        "a texture is upright, at one unit a texel",
        texture(_QUARTERS),
        square(texture="t", size=None),
        covers((19, 19, 2, 2)),
        restyle(size=8),
        shows(_CORNERS),
        look([0, 0, 10]),
        square([-12, 12], texture="t"),
        shows(_CORNERS, size=SMALL),
    ),
    case(
        "4.6",
        "the width follows the frame's shape",
        texture([[RED] * 4], columns=2),
        square(texture="t"),
        covers((12, 16, 16, 8)),
    ),
    case(
        "4.6",
        "colour and opacity multiply it",
        texture([[(255, 200, 100)]]),
        square(texture="t", color=[1, 0.5, 0], opacity=0.5),
        shows({SPOT: (128, 50, 0)}),
    ),
    case(
        "4.6",
        "fills keep the alpha",
        texture([[(*RED, 255), (*GREEN, 255)], [(*BLUE, 0), (*BLUE, 255)]]),
        square(texture="t", fill="white"),
        shows({(22, 17): WHITE, (17, 22): BLACK}),
        restyle(fill="corner"),
        shows({(22, 17): RED, (17, 22): BLACK}),
    ),
    case(
        "4.6",
        "frames do not bleed",
        texture([[GREEN, RED, BLUE]], columns=3, filter="linear"),
        square(texture="t", frame=1),
        shows({(16, 16): _PURE_RED, (23, 23): _PURE_RED}),
    ),
    case("4.6", "a missing texture", square(texture="t").fails("not_found", "t")),
    case(
        "4.7",
        "frames go row by row, and wrap",
        _SHEET,
        square(texture="t", fps=1),
        _plays(0, 1, 2, 3, 4, 5, 0),
    ),
    case(
        "4.7",
        "without a loop the last frame stays, until frame is set again",
        _SHEET,
        square(texture="t", fps=1, frame=4, loop=False),
        _plays(4, 5, 5),
        at(3),
        restyle(frame=0),
        _plays(0, 1, start=3),
    ),
    case(
        "4.7",
        "a sequence, played backwards",
        _SHEET,
        square(texture="t", fps=-1, sequence=[5, 5, 1], sprites={"frame": [2]}),
        _plays(1, 5, 5, 1),
    ),
    case(
        "4.7",
        "a new rate goes on from the frame on show",
        _SHEET,
        square(texture="t", fps=3),
        at(1),
        restyle(fps=1),
        _plays(3, 4, start=1),
    ),
    case(
        "4.7",
        "time counts from birth",
        _SHEET,
        at(100),
        square(texture="t", fps=1),
        _plays(0, 1, start=100),
    ),
    case(
        "6.7",
        "a PNG",
        call("texture", id="t", image=png(2, 2, _QUARTERS), filter="nearest"),
        square(texture="t"),
        shows(_CORNERS),
    ),
    *(
        case(
            "6.7",
            f"a {kind} screenshot serves as an image",
            call("view", background="#808080"),
            call("screenshot", format=kind, size=[16, 16]).saved(),
            call("view", background=None),
            Call("texture", FromSaved(lambda saved: [{"id": "t", "image": saved["data"]}])),
            square(texture="t", size=None),
            shows({(12, 12): (128, 128, 128), (11, 11): BLACK}),
        )
        for kind in ("png", "jpeg")
    ),
    case(
        "6.7",
        "count leaves out the last cells",
        texture([_FRAMES[:3], _FRAMES[3:]], columns=3, rows=2, count=4),
        square(texture="t", fps=1, frame=3),
        _plays(3, 0),
    ),
    case(
        "6.7",
        "linear is the default filter",
        texture([[BLACK, WHITE]], filter=None),
        square([20.5, 20.5], texture="t"),
        shows({SPOT: (128, 128, 128)}),
    ),
    case(
        "6.7",
        "sending an id again changes its objects",
        texture([[RED]]),
        square(texture="t"),
        shows({SPOT: RED}),
        texture([[GREEN]]),
        shows({SPOT: GREEN}),
    ),
    case(
        "4.6",
        "numbers go through the object's colour map, and NaN is clear",
        call("texture", id="t", values=typed("f8", [[1e9, 1e9 + 1], [NAN, 1e9]]), filter="nearest"),
        square(texture="t", colormap=[[1, 0, 0], [0, 1, 0]]),
        shows({(17, 17): RED, (22, 17): GREEN, (17, 22): BLACK, (22, 22): RED}),
        restyle(range=[1e9 - 1, 1e9]),
        shows({(17, 17): GREEN, (22, 17): GREEN}),
        call("texture", id="t", values=typed("f4", [1, 2])).invalid("values"),
    ),
    case(
        "6.7",
        "a bad texture keeps the old one",
        texture([[RED]]),
        square(texture="t"),
        call("texture", id="t").invalid("image", "pixels"),
        call("texture", id="t", image=b"/etc/hostname").invalid("image"),
        call("texture", id="t", image=png(2, 2, _QUARTERS)[:45]).invalid("image"),
        call("texture", id="t", pixels=typed("f4", [[[1, 1, 1]]])).invalid("pixels"),
        texture([[[1, 2]]]).invalid("pixels"),
        texture(_QUARTERS, image=png(2, 2, _QUARTERS)).invalid("image", "pixels"),
        texture(_QUARTERS, columns=3).invalid("columns"),
        texture(_QUARTERS, rows=0).invalid("rows"),
        texture(_QUARTERS, count=2).invalid("count"),
        texture(_QUARTERS, filter="cubic").invalid("filter"),
    ),
]
