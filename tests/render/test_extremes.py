"""Wild values in one sprite or object must leave the rest of the picture alone."""

import numpy as np
import pytest

from support.stage import BLUE, RED, SIX, WHITE, assert_pixels, blocks, rgb

WILD = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 1e-45])


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
@pytest.mark.parametrize(
    ("name", "width"),
    [("position", 3), ("drift", 3), ("rotation", 1), ("spin", 1), ("frame", 1), ("lifetime", 1)],
)
def test_wild_rows_do_not_disturb_their_neighbour(stage, name, width, blend):
    stage.texture("white", [[WHITE] * 3], columns=3)
    columns = {"position": np.tile([100.0, 70, 0], (7, 1))}
    columns["position"][0] = [20.39, 20.61, 0]
    columns.setdefault(name, np.full((7, width), 9.0 if name == "lifetime" else 0.0))
    columns[name][1:, 0] = WILD
    stage.add("a", columns.pop("position"), columns, texture="white", size=4, fps=1, blend=blend)
    assert_pixels(stage.at(1).picture()[:48, :64], blocks((18, 19, 4, 4, WHITE))[:48, :64])
    assert stage.picked(20, 20) == ("a", 0)


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
@pytest.mark.parametrize("lens", [{"fov": 90}, {"height": 12}])
@pytest.mark.parametrize(
    "far", [[0, 0, -1e12], [1e30, 0, 0], [0, 0, -1e30], [1e300, 1e300, -1e300]]
)
def test_a_very_distant_object_does_not_spoil_depth_order(stage, far, lens, blend):
    stage.look(position=[0, 0, 6], **lens)
    stage.square("near", [0, 0, 0.01], 1, RED, blend=blend)
    stage.square("behind", [0, 0, 0], 2, BLUE, blend=blend)
    stage.square("far", far, 1, blend=blend)
    assert_pixels(stage.picture(), blocks((56, 40, 16, 16, BLUE), (60, 44, 8, 8, RED)))


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
@pytest.mark.parametrize(("base", "gap"), [(0, 1e-12), (0, 1e20), (1e9, 1), (-1e9, 1)])
def test_z_orders_a_2d_view_at_any_scale_and_offset(stage, base, gap, blend):
    stage.square("high", [20, 20, base + gap], 10, RED, blend=blend)
    stage.square("low", [20, 20, base], 10, BLUE, blend=blend)
    assert (stage.pixel(20, 20), stage.picked(20, 20)) == (RED, ("high", 0))


def test_hundreds_of_layers_keep_their_order(stage):
    layers = np.random.default_rng(0).permutation(np.arange(-150, 150)).tolist()
    layers = [2**31 - 1, *layers, -(2**31)]
    for layer in layers:
        x = (layer + 150) % 100
        stage.square(f"{layer}", [x, 0, -layer], [9, 4], SIX[layer % 6], anchor=[0, 0], layer=layer)
    expected = [((layer + 150) % 100, 0, 9, 4, SIX[layer % 6]) for layer in sorted(layers)]
    assert_pixels(stage.picture(), blocks(*expected))


@pytest.mark.parametrize("distance", [1e-9, 1e-3])
@pytest.mark.parametrize("billboard", ["screen", "axis", "none"])
def test_a_sprite_against_the_lens_fills_the_frame(stage, distance, billboard):
    stage.look(position=[0, 0, 0], target=[0, 0, -1])
    stage.add("a", [[0.1, 0, -distance]], size=1, color=rgb(RED), billboard=billboard)
    stage.square("b", [0, 0, -5], 1, BLUE)
    assert_pixels(stage.picture(), RED)


@pytest.mark.parametrize("rotation", [0, np.pi / 2, 0.3])
def test_a_very_long_thin_sprite_keeps_its_width(stage, rotation):
    stage.square("a", [64.3, 48.3], [1e5, 6], rotation=rotation)
    stage.check_painting()


@pytest.mark.parametrize("fov", [0.001, 170])
def test_very_narrow_and_very_wide_lenses(stage, fov):
    stage.look(position=[0, 0, 48 / np.tan(np.radians(fov / 2))], fov=fov)
    stage.square("a", [30.39, -20.39, 0], 4)
    assert_pixels(stage.picture(), blocks((92, 66, 4, 4, WHITE)))
