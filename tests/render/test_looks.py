"""Shapes, colours, colormaps and sprites smaller than a pixel."""

import numpy as np
import pytest
from matplotlib import colormaps

from support.stage import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    assert_pixels,
    blocks,
    extent,
    lit,
    rgb,
    showing,
)
from support.wire import RpcError

GREY = (128, 128, 128)


def swatches(stage, values, **style):
    """Draws a pixel for each value along the top row, and returns their colours."""
    stage.add(
        "a",
        [[n + 0.5, 1] for n in range(len(values))],
        {"value": np.asarray(values)},
        shape="square",
        size=[1, 2],
        **style,
    )
    return stage.picture()[0, : len(values)]


def test_the_default_is_a_white_disc_of_four_pixels(stage):
    stage.add("a", [[20, 20]])
    assert_pixels(stage.picture(), blocks((19, 18, 2, 4, WHITE), (18, 19, 4, 2, WHITE)))


@pytest.mark.parametrize("size", [1.6, 2, 3, 5.5, 8, 9, 17, [30, 12]])
@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
def test_a_disc_holds_the_pixel_centres_inside_it(stage, size, blend):
    rng = np.random.default_rng(0)
    stage.add("a", rng.uniform(-2, [130, 98], (60, 2)), size_px=size, blend=blend)
    stage.check_painting()


def test_a_sphere_is_round_shaded_and_nearest_in_its_middle(stage):
    stage.look(position=[0, 0, 100], height=96)
    stage.add("a", [[0, 0, 0]], shape="sphere", size=60, color=rgb(RED))
    depth = stage.call("screenshot", depth=True)["depth"]
    y, x = np.mgrid[:96, :128] + 0.5
    radius = np.hypot(x - 64, y - 48)
    assert np.isinf(depth[radius > 30.1]).all()
    assert np.isfinite(depth[radius < 29.9]).all()
    inner = radius < 28
    assert depth[inner] == pytest.approx(100 - np.sqrt(900 - radius[inner] ** 2), abs=0.2)
    pixels = stage.picture()[inner].astype(int)
    assert np.ptp(pixels[:, 0]) > 50
    assert (pixels[:, 0] >= pixels[:, 1]).all()


@pytest.mark.parametrize("camera", [{"height": 96}, {"fov": np.degrees(2 * np.arctan(0.048))}])
def test_intersecting_spheres_meet_where_their_surfaces_do(stage, camera):
    stage.look(position=[0, 0, 1000], **camera)
    centres = np.array([[-10, 0, 0], [10, 0, 6]])
    stage.add("a", centres, {"color": [rgb(RED), rgb(BLUE)]}, shape="sphere", size=50)
    x = np.arange(-14, 14) + 0.5
    red, blue = (z + np.sqrt(625 - (x - middle) ** 2) for middle, _, z in centres)
    clear = np.abs(red - blue) > 1
    row = stage.picture()[48, 50:78].astype(int)
    assert np.array_equal((row[:, 0] > row[:, 2])[clear], (red > blue)[clear])
    assert (stage.picked(53, 48), stage.picked(66, 48)) == (("a", 0), ("a", 1))


def test_a_glow_fades_outwards_and_lets_the_scene_through(stage):
    stage.square("wall", [64, 48, -1], 200, BLUE)
    stage.add("a", [[64, 48]], shape="glow", size=60, color=rgb(RED))
    picture = stage.picture()
    red = picture[48, 64:, 0].astype(int)
    assert red[0] > 128
    assert (np.diff(red) <= 0).all()
    assert len(np.unique(red)) > 10
    assert_pixels(picture[48, 95:], BLUE)
    assert picture[48, 90, 2] > 128


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        (np.array([[1, 1, 1]], "u1"), (1, 1, 1)),
        (np.array([[0.2, 0.2, 0.2]], "f4"), (51, 51, 51)),
        ([[1, 0.2, 0]], (255, 51, 0)),
        (np.array([[200, 100, 0, 255]], "u1"), (200, 100, 0)),
    ],
)
def test_only_bytes_run_to_255(stage, color, expected):
    stage.add("a", [[20, 20]], {"color": color}, color="#0000ff")
    assert stage.pixel(20, 20) == expected


def test_a_plain_255_is_refused_with_the_range(stage):
    with pytest.raises(RpcError, match=r"0 to 1"):
        stage.add("a", [[20, 20]], {"color": [[255, 0, 0]]})
    assert stage.extent() is None


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({"color": "#c86432"}, (200, 100, 50)),
        ({"color": "#c8643280"}, (100, 50, 25)),
        ({"color": [1, 0, 0, 0.5], "opacity": 0.4}, (51, 0, 0)),
        ({"opacity": 0}, BLACK),
    ],
)
def test_colour_and_opacity_multiply(stage, style, expected):
    stage.add("a", [[20, 20]], **style)
    assert_pixels(stage.pixel(20, 20), expected, within=1)


def test_dropping_a_column_brings_back_the_style(stage):
    stage.add(
        "a",
        [[20, 20]],
        {"color": [rgb(RED)], "value": [1]},
        color=rgb(GREEN),
        range=[0, 1],
        colormap="gray",
    )
    for column, before in (("value", WHITE), ("color", RED)):
        assert stage.pixel(20, 20) == before
        stage.call("update", id="a", sprites={column: None})
    assert stage.pixel(20, 20) == GREEN


@pytest.mark.parametrize(
    "name", [None, "viridis", "plasma", "inferno", "magma", "turbo", "coolwarm", "gray"]
)
def test_named_colormaps_are_matplotlibs(stage, name):
    entries = np.linspace(0, 255, 86)
    expected = colormaps[name or "viridis"](entries.astype(int))[:, :3] * 255
    assert_pixels(swatches(stage, entries - 40, colormap=name), expected, within=3)


def test_a_list_of_colours_is_spread_evenly_and_clamps(stage):
    colors = swatches(
        stage,
        [-99, 2, 3, 4, 5, 6, 99, -np.inf, np.inf, np.nan],
        colormap=["#ff0000", [0, 1, 0], "#0000ff"],
        range=[2, 6],
    )
    expected = [RED, RED, (128, 128, 0), GREEN, (0, 128, 128), BLUE, BLUE, RED, BLUE, GREY]
    assert_pixels(colors, expected, within=2)
    assert_pixels(colors[-1], GREY)


@pytest.mark.parametrize(("low", "span"), [(0, 1), (0, 1e-30), (-1e30, 2e30), (1e9, 1)])
def test_the_range_defaults_to_the_finite_values(stage, low, span):
    values = low + span * np.array([0, 0.25, 1, np.nan, np.inf])
    assert_pixels(
        swatches(stage, values, colormap="gray")[:, :1], [[0], [64], [255], [128], [255]], within=1
    )


def test_the_default_range_follows_updates(stage):
    swatches(stage, [0.0, 1.0, 2.0], colormap="gray")
    stage.call("update", id="a", indices=[2], sprites={"value": [5]})
    assert_pixels(stage.picture()[0, 1], (51, 51, 51), within=1)
    stage.call("update", id="a", indices=[2], sprites={"value": [0.5]})
    assert_pixels(stage.picture()[0, 1], WHITE)


def test_equal_values_take_a_colour_of_the_map(stage):
    colors = swatches(stage, [7.0, 7.0], colormap=["#ff0000", "#ff00ff"])
    assert_pixels(colors, (255, 0))


def test_a_colormap_can_be_transparent(stage):
    colors = swatches(stage, [0, 0.2, 1], colormap=["#ffffff00", "#ffffffff"], opacity=1)
    assert_pixels(colors, [BLACK, (51, 51, 51), WHITE], within=1)


@pytest.mark.parametrize("shape", ["disc", "square", "sphere"])
@pytest.mark.parametrize("size", [{"size": 0.3}, {"size_px": 1.4}, {"size": 1e-9}])
def test_a_tiny_drifting_sprite_fills_the_pixel_of_its_centre_in_every_frame(stage, shape, size):
    stage.add("a", [[10.02, 10.03]], {"drift": [[1, 0.7]]}, shape=shape, **size)
    for time in np.arange(20) / 10:
        x, y = int(10.02 + time), int(10.03 + 0.7 * time)
        assert stage.at(time).extent() == (x, y, 1, 1)
        assert stage.picked(x, y) == ("a", 0)


@pytest.mark.parametrize("billboard", ["screen", "axis", "none"])
def test_a_distant_sprite_never_vanishes(stage, billboard):
    stage.look(position=[0, 0, 1e4], fov=90)
    rows = np.array([[x * 10 + 0.5, 20.5, 0] for x in range(-5, 5)]) * 1e4 / 48
    stage.add("a", rows, size=1, color=rgb(RED), billboard=billboard)
    mask = showing(stage.picture(), RED)
    assert (mask.sum(), extent(mask)) == (10, (14, 27, 91, 1))


def test_a_tiny_textured_sprite_has_its_frames_mean_colour(stage):
    stage.texture("sheet", [[GREEN, GREEN, RED, BLUE], [GREEN, GREEN, RED, RED]], columns=2)
    stage.add("a", [[20.9, 20.1]], texture="sheet", size=0.5, frame=1)
    assert_pixels(stage.picture(), blocks((20, 20, 1, 1, (191, 0, 64))), within=2)


def test_a_thin_sprite_is_not_tiny(stage):
    stage.square("a", [30, 20.5], [20, 1])
    assert extent(lit(stage.picture())) == (20, 20, 20, 1)
