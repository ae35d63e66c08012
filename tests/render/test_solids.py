"""Rods, arrows, ellipsoids and spheres, against a tracer."""

import numpy as np
import pytest

from support import solids
from support.stage import BLUE, GREEN, RED, YELLOW, lit, rgb

VIEWS = {
    "wide": {"position": [1.5, 1, 2.6], "target": [0.8, 0, 0], "fov": 90},
    "orthographic": {"position": [3, 2, 4], "height": 4.5},
    "end on": {"position": [0, 0, 6], "height": 4.5},
    "flipped": {"position": [-2, 1, 5], "flip_y": True},
}
TURN = [0.3, 0.5, -0.2, 0.79]


def depths(stage):
    return stage.call("screenshot", format="rgba", depth=True)["depth"]


def check_depths(stage, expected):
    actual = depths(stage)
    both = np.isfinite(actual) & np.isfinite(expected)
    assert both.sum() > 300
    assert (np.isfinite(actual) != np.isfinite(expected)).sum() <= 6
    assert (np.abs(actual[both] - expected[both]) > 0.005).sum() <= 6


@pytest.mark.parametrize("view", VIEWS)
def test_they_cut_each_other_and_are_picked_by_their_shapes(stage, view):
    stage.look(**VIEWS[view])
    stage.add("ball", [[-0.9, 0, 0]], shape="sphere", size=1.6, color=rgb(RED))
    stage.add("rod", [[-2, -1, -0.4]], shape="rod", direction=[2, 1, 0.5], length=1.8, size=0.5)
    ways = {"direction": [[-2, -2.2, 0.5], [0, 0, 1.5]]}
    stage.add("arrow", [[0.5, 1.5, 0], [1.2, -1.2, -0.5]], ways, shape="arrow", size=0.3)
    egg = {"shape": "ellipsoid", "size": [2, 0.7, 1.1], "color": rgb(BLUE)}
    stage.add("egg", [[0.4, 0.2, 0]], {"orientation": [TURN]}, **egg)
    shapes = {
        ("ball", 0): solids.ellipsoid([-0.9, 0, 0], 1.6),
        ("rod", 0): solids.rod([-2, -1, -0.4], [3.6, 1.8, 0.9], 0.5),
        ("arrow", 0): solids.arrow([0.5, 1.5, 0], [-2, -2.2, 0.5], 0.3),
        ("arrow", 1): solids.arrow([1.2, -1.2, -0.5], [0, 0, 1.5], 0.3),
        ("egg", 0): solids.ellipsoid([0.4, 0.2, 0], [2, 0.7, 1.1], TURN),
    }
    depth, which = solids.trace(stage.camera, list(shapes.values()))
    check_depths(stage, depth)
    names = [*shapes, None]
    grid = [(x, y) for x in range(24, 104, 5) for y in range(16, 80, 5)]
    assert sum(stage.picked(x, y) != names[which[y, x]] for x, y in grid) <= 1
    assert len({which[y, x] for x, y in grid}) >= 5


@pytest.mark.parametrize("shape", ["rod", "arrow"])
def test_one_that_passes_behind_the_eye_is_cut(stage, shape):
    stage.look(position=[0, 0, 3], fov=70)
    start, way = [0.5, -0.4, 9], [-0.6, 0.3, -10]
    stage.add("a", [start], shape=shape, direction=way, size=0.3)
    check_depths(stage, solids.trace(stage.camera, [getattr(solids, shape)(start, way, 0.3)])[0])


def test_a_ball_that_reaches_behind_the_eye_shows_its_near_side(stage):
    stage.look(position=[0, 0, 3], fov=90)
    stage.add("a", [[1.3, 0, 2.6], [0, 30, 3]], shape="sphere", size=2)
    check_depths(stage, solids.trace(stage.camera, [solids.ellipsoid([1.3, 0, 2.6], 2)])[0])


def test_the_transform_turns_and_scales_them(stage):
    stage.look(position=[0, 0, 6])
    quarter = {"rotation": [0, 0, 0.5**0.5, 0.5**0.5], "scale": 2, "position": [0.5, 0, 0]}
    stage.add("a", [[-0.5, 0]], transform=quarter, shape="arrow", direction=[1, 0], size=0.2)
    stage.add("b", [[0, 0.8]], transform=quarter, shape="ellipsoid", size=[1, 0.4, 0.2])
    shapes = [
        solids.arrow([0.5, -1, 0], [0, 2, 0], 0.4),
        solids.ellipsoid([-1.1, 0, 0], [0.8, 2, 0.4]),
    ]
    check_depths(stage, solids.trace(stage.camera, shapes)[0])


@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
@pytest.mark.parametrize("shape", ["rod", "arrow", "ellipsoid"])
def test_they_are_lit_from_the_upper_left(stage, shape, blend):
    size = [60, 30, 30] if shape == "ellipsoid" else 24
    position = [64, 48] if shape == "ellipsoid" else [30, 48]
    stage.add(
        "a", [position], shape=shape, direction=[90, 0], size=size, color=rgb(GREEN), blend=blend
    )
    green = stage.picture()[:, 55, 1].astype(int)
    assert green[39] > green[54] > green[58] > 50


@pytest.mark.parametrize("shape", ["line", "rod", "arrow"])
def test_a_width_in_pixels_holds_at_any_depth(stage, shape):
    stage.look(position=[0, 0, 10])
    stage.add("a", [[0, -2, 4]], shape=shape, direction=[0, 10, -20], size_px=6, color=rgb(YELLOW))
    assert set(lit(stage.picture())[40:80].sum(axis=1)) <= {6, 7}


@pytest.mark.parametrize("shape", ["line", "rod", "arrow"])
def test_a_zero_or_nan_direction_draws_nothing(stage, shape):
    ways = np.array([[0, 0, 0], [np.nan, 1, 0], [np.inf, 0, 0], [20, 0, 0]], "f4")
    stage.add(
        "a", [[20, 20], [40, 20], [60, 20], [20, 70]], {"direction": ways}, shape=shape, size=4
    )
    shown = lit(stage.picture())
    assert shown[60:].any()
    assert not shown[:60].any()


def test_far_solids_keep_a_pixel(stage):
    stage.look(position=[0, 0, 1000])
    stage.add("a", [[-100, 0, 0]], shape="ellipsoid", size=[0.3, 0.2, 0.1])
    stage.add("b", [[0, 100, 0]], shape="arrow", size=0.01, direction=[0.1, 0, 0])
    stage.add("c", [[100, 0, 0]], shape="sphere", size=0.01)
    assert lit(stage.picture()).sum() == 3


def test_a_fit_holds_the_far_end(stage):
    stage.look(position=[0, 0, 1])
    stage.add("a", [[0, 0, 0]], shape="arrow", direction=[100, 0, 0], size=4)
    stage.call("camera", fit=True)
    x, _, width, _ = stage.extent()
    assert x > 0
    assert 90 < width < 127 - x


@pytest.mark.parametrize("view", VIEWS)
def test_needles_at_any_angle_lose_no_pixel(stage, view):
    rng = np.random.default_rng(3)
    centers, turns = rng.uniform(-0.6, 0.6, (12, 3)), rng.normal(size=(12, 4))
    sizes = rng.permuted(np.tile([4, 0.08, 0.2], (12, 1)), axis=1)
    stage.look(**VIEWS[view])
    stage.add("a", centers, {"orientation": turns, "size": sizes}, shape="ellipsoid")
    shapes = [solids.ellipsoid(*needle) for needle in zip(centers, sizes, turns, strict=True)]
    check_depths(stage, solids.trace(stage.camera, shapes)[0])
