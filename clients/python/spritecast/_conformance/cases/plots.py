"""`camera.stretch` (6.8) and `view.ticks` (6.9). Their margins and lettering are a server's own."""

from typing import Any

import numpy as np

from ..matchers import as_array, near, where
from ..steps import call, case
from .calls import look, shot, square
from .checks import OTHER_PIXELS, covers, image_of
from .constants import SMALL

_PHASE_SPACE = call("camera", rect=[0, -2e7, 4e-3, 4e7], stretch=True)
_SIZE = [320, 240]
_LABELS = {"x": "x (m)", "y": "v (m/s)", "z": "z"}


def _fills_a_plot(result: Any) -> bool:
    solid = np.isfinite(as_array(result["depth"]))
    lit = image_of(result)[..., :3].max(axis=2) > 0
    rows, columns = np.nonzero(solid)
    left, bottom = columns.min(), rows.max()
    is_rectangle = solid[rows.min() : bottom + 1, left : columns.max() + 1].all()
    has_lettering = lit[:, : max(left - 8, 0)].any() and lit[bottom + 8 :].any()
    return bool(is_rectangle and solid.mean() >= 0.25 and has_lettering)


def _weight(result: Any) -> float:
    return float(as_array(result["field"]).sum(dtype=float) * result["pixel_area"])


CASES = [
    case(
        "6.8",
        "a stretched rect fills the picture, and sizes follow x",
        _PHASE_SPACE.gives({"rect": [0, -2e7, 4e-3, 4e7], "stretch": True, "flip_y": False}),
        square([1e-3, 1e7], size=5e-4),
        covers((12, 12, 8, 8), size=SMALL),
        call("pick", x=13, y=19, size=SMALL).gives({"id": "a"}),
        call("pick", x=13, y=21, size=SMALL).gives(None),
        call("camera", flip_y=True).gives({"stretch": True}),
        covers((12, 44, 8, 8), size=SMALL),
    ),
    case(
        "6.8",
        "stretch needs a 2D view, and a rect clears it",
        _PHASE_SPACE,
        call("camera", rect=[0, 0, 1, 1]).gives(
            where("no stretch", lambda c: not c.get("stretch"))
        ),
        call("camera", position=[0, 0, 1], stretch=True).invalid("stretch"),
        call("camera", rect=[0, 0, 1e40, 1e-40], stretch=True).invalid("stretch"),
        look([0, 0, 10]),
        call("camera", stretch=True).invalid("stretch"),
    ),
    case(
        "6.8",
        "a stretched fit frames each axis",
        look([0, 0, 10]),
        square([1e-3, -1e7], [3e-3, 1e7], size_px=1),
        call("camera", stretch=True, fit=True).gives(
            {
                "rect": where(
                    "about [1e-3, -1e7, 2e-3, 2e7]",
                    lambda rect: np.allclose(rect, [1e-3, -1e7, 2e-3, 2e7], rtol=0.25, atol=0),
                ),
                "stretch": True,
                "flip_y": False,
            }
        ),
    ),
    case(
        "6.8",
        "a stretched density is for each unit of x times unit of y",
        _PHASE_SPACE,
        square([1e-3, 1e7], [2e-3, 0], size_px=1, blend="density"),
        shot(size=SMALL, field="a").gives({"pixel_area": near(4e-3 * 4e7 / 64**2, 1e-6)}),
        shot(size=SMALL, field="a").gives(where("2 in all", lambda s: abs(_weight(s) - 2) < 1e-3)),
    ),
    case(
        "6.9",
        "ticks frame a 2D view, and the margins are empty",
        _PHASE_SPACE,
        call("view", ticks=_LABELS),
        square([2e-3, 0], size=1),
        shot(size=_SIZE, depth=True).gives(where("a plot with lettered margins", _fills_a_plot)),
        call("pick", x=160, y=120, size=_SIZE).gives({"id": "a"}),
        call("pick", x=2, y=120, size=_SIZE).gives(None),
        call("query", rect=[0, 0, 2, 2]).gives({"count": 0}),
        covers((0, 0, 64, 64), size=SMALL, ticks=False),
        call("view", ticks=None),
        covers((0, 0, 64, 64), size=SMALL),
    ),
    case(
        "6.9",
        "ticks in 3D are in every picture",
        look([3, 2, 4], projection="perspective", fov=45),
        call("view", box=[[-1, -1, -1], [1, 1, 1]], ticks={}),
        shot(size=_SIZE, ticks=False).saved(),
        shot(size=_SIZE).gives(OTHER_PIXELS),
        call("view", ticks={"x": "x" * 65}).invalid("ticks.x"),
        call("view", ticks={"w": "time"}).invalid("ticks"),
    ),
]
