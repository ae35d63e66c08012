"""Ellipsoids, cubes, cylinders and capsules, against distance functions traced in doubles."""

import numpy as np
import pytest

from support import solids
from support.stage import HEIGHT, WHITE, WIDTH, extent, lit, rgb

SHAPES = ("ellipsoid", "cube", "cylinder", "capsule")
VIEWS = {"perspective": {}, "orthographic": {"height": 7}}


def depths(stage):
    return stage.call("screenshot", depth=True)["depth"]


@pytest.mark.parametrize("view", VIEWS)
def test_they_have_their_true_forms_and_cut_each_other(stage, view):
    stage.look(position=[1, 2, 8], **VIEWS[view])
    rng = np.random.default_rng(3)
    sizes = [[2.5, 1.5, 1], [0.7, 0.7, 5], [1.6, 0.5, 3]]
    traced = []
    for shape in SHAPES:
        centres, turns = rng.uniform(-1, 1, (3, 3)) * [3.5, 2.5, 1], rng.normal(size=(3, 4))
        stage.add(shape, centres, {"size": sizes, "orientation": turns}, shape=shape)
        traced += map(getattr(solids, shape), centres, sizes, turns)
    depth, which = solids.trace(stage.camera, traced)
    assert len(np.unique(which)) == 13
    assert (~np.isclose(depths(stage), depth, atol=2e-3)).sum() < 12
    for number in range(12):
        places = np.argwhere(which == number)
        y, x = places[len(places) // 2].tolist()
        assert stage.picked(x, y) == (SHAPES[number // 3], number % 3)


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_one_is_whole_along_its_axis_and_from_the_side(stage, shape):
    """Rays are then parallel to its faces, or to its axis."""
    stage.look(position=[0, 0, 10], height=9.6)
    stage.add("it", [[0, 0, 0]], shape=shape, size=[2, 2, 6], color=rgb(WHITE))
    assert stage.extent() == (54, 38, 20, 20)
    assert depths(stage)[48, 64] == pytest.approx(7, abs=0.01)
    assert (stage.picked(54, 38) is not None) == (shape == "cube")
    stage.look(position=[10, 0, 0], height=9.6)
    assert stage.extent() == (34, 38, 60, 20)
    assert (stage.picked(34, 38) is not None) == (shape != "capsule")


def test_a_cubes_faces_are_flat_and_lit_apart(stage):
    stage.look(position=[4, 5, 6])
    stage.add("it", [[0, 0, 0]], shape="cube", size=3, color=rgb(WHITE))
    picture = stage.picture()
    assert (np.unique(picture[lit(picture), 0], return_counts=True)[1] > 100).tolist() == [True] * 3


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_one_that_runs_past_the_eye_is_drawn(stage, shape):
    stage.look(position=[0, 0, 5])
    stage.add("it", [[1, -1, 0]], shape=shape, size=[1, 1, 30])
    depth, _ = solids.trace(stage.camera, [getattr(solids, shape)([1, -1, 0], [1, 1, 30])])
    assert np.isfinite(depth).sum() > 300
    assert (~np.isclose(depths(stage), depth, atol=2e-3)).sum() < 20


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_a_fit_holds_its_corners(stage, shape):
    stage.add("it", [[0, 0, 0]], shape=shape, size=2, orientation=[0.3, 0.2, 0.4, 0.8])
    stage.look(position=[0, 0, 1])
    stage.call("camera", fit=True)
    x, y, width, height = extent(lit(stage.picture()))
    assert 0 < x < x + width < WIDTH
    assert 0 < y < y + height < HEIGHT
    assert height > HEIGHT / 4
