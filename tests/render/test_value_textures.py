"""Textures of numbers, against bilinear interpolation in NumPy."""

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from support.stage import BLUE, GREEN, HEIGHT, RED, WIDTH, assert_pixels, lit, rgb, showing
from support.wire import RpcError

GRAY = [[0, 0, 0], [1, 1, 1]]
FIELD = np.random.default_rng(0).uniform(0, 1, (6, 8))


def show(stage, values, texture=None, **style):
    """Fills the picture with them."""
    stage.call("texture", id="t", values=values, **(texture or {}))
    style = {"texture": "t", "size": [WIDTH, HEIGHT], "colormap": GRAY} | style
    stage.add("a", [[WIDTH / 2, HEIGHT / 2]], **style)
    return stage.picture()


def enlarged(values):
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    at = [y / HEIGHT * values.shape[0] - 0.5, x / WIDTH * values.shape[1] - 0.5]
    return map_coordinates(values, at, order=1, mode="nearest")


def gray(places):
    return 255 * places.clip(0, 1)[..., None].repeat(3, axis=2)


def stretched(values, low, high):
    return gray((values - low) / (high - low))


@pytest.mark.parametrize("billboard", ["screen", "none"])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e12, 1), (-3e-200, 1e-205), (0, 1e300)])
def test_the_default_range_keeps_the_contrast_at_any_scale(stage, billboard, offset, scale):
    picture = show(stage, FIELD * scale + offset, billboard=billboard)
    assert_pixels(picture, stretched(enlarged(FIELD), FIELD.min(), FIELD.max()), 1.5)


def test_numbers_are_filtered_before_they_are_coloured(stage):
    picture = show(stage, np.float32([[0, 1]]), colormap=[rgb(RED), rgb(GREEN), rgb(BLUE)])
    assert_pixels(picture[:, WIDTH // 2], GREEN, 5)
    checks = np.indices((8 * HEIGHT, 8 * WIDTH - 1)).sum(axis=0).astype("u1") % 2
    stage.call("texture", id="t", values=checks)
    assert_pixels(stage.picture(), GREEN, 5)


def test_a_new_range_needs_no_new_texture(stage):
    show(stage, FIELD.astype("f4"))
    stage.call("update", id="a", style={"range": [0.8, 0.3]})
    assert_pixels(stage.picture(), stretched(enlarged(FIELD), 0.8, 0.3), 1.5)


@pytest.mark.parametrize("decades", [1e-6, 0.01, 3, 200])
def test_a_log_scale(stage, decades):
    values = 7 * 10 ** (FIELD * decades)
    ends = np.log([values.min(), values.max()])
    assert_pixels(show(stage, values, norm="log"), stretched(np.log(enlarged(values)), *ends), 1.5)


def test_get_and_list_give_the_range_of_the_finite_numbers(cpu):
    show(cpu, np.array([[-2.5, np.inf, np.nan], [0, 0.125, 1e9 + 0.1]]))
    assert cpu.call("get", id="a")["style"]["range"] == [-2.5, 1e9 + 0.1]
    cpu.call("update", id="a", style={"norm": "log"})
    assert cpu.call("list", details=True)["objects"][0]["range"] == [0.125, 1e9 + 0.1]
    cpu.call("texture", id="t", values=[[2, 3]])
    assert cpu.call("get", id="a")["style"]["range"] == [2, 3]


def test_nan_is_clear_and_does_not_spread(stage):
    values = np.full((6, 8), 5.0)
    values[1, 2] = values[4:, 5:] = np.nan
    picture = show(stage, values)
    present = ~np.isnan(values).repeat(16, axis=0).repeat(16, axis=1)
    assert (lit(picture) == present).all()
    assert_pixels(picture[present], (128, 128, 128), 1)
    assert stage.picked(40, 24) is None
    assert stage.picked(30, 24) == ("a", 0)


def test_extreme_colours_and_the_nearest_filter(stage):
    colormap = {"colors": [rgb(GREEN)] * 2, "under": rgb(BLUE), "over": rgb(RED)}
    values = np.float32([[-np.inf, 0.09, 0.1, 0.7, 0.71, np.inf, 0.4, 1e38]])
    picture = show(stage, values, {"filter": "nearest"}, colormap=colormap, range=[0.1, 0.7])
    assert_pixels(picture, np.repeat([BLUE, BLUE, GREEN, GREEN, RED, RED, GREEN, RED], 16, axis=0))


def test_a_translucent_colour_map_blends(stage):
    picture = show(stage, FIELD, colormap=[[1, 1, 1, 0], [1, 1, 1, 1]], range=[0, 1])
    assert_pixels(picture, gray(enlarged(FIELD)), 1.5)


def test_frames_share_one_range_and_a_tiny_sprite_has_their_mean(stage):
    values = np.array([[0.0, 0, 0, 4], [0, 0, 4, 0]])
    colormap = [rgb(RED), rgb(GREEN), rgb(BLUE)]
    assert_pixels(show(stage, values, {"columns": 2}, colormap=colormap), RED)
    stage.call("update", id="a", style={"frame": 1, "size": 0.5})
    assert showing(stage.picture(), GREEN).sum() == 1


def test_the_legend_is_that_of_the_same_numbers_in_rows(cpu):
    cpu.call("view", legend="a")
    show(cpu, np.array([[3.0, 80]]), visible=False)
    of_texture = cpu.picture(overlay="figure", size=[300, 260])
    style = {"colormap": GRAY, "visible": False}
    cpu.call("remove", id="a")
    cpu.call("create", id="a", sprites={"position": [[0, 0]] * 2, "value": [3, 80]}, style=style)
    of_rows = cpu.picture(overlay="figure", size=[300, 260])
    cpu.call("view", legend=None)
    assert lit(of_texture).any()
    assert_pixels(of_texture, of_rows)


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"values": np.zeros(4)}, "invalid_argument"),
        ({"values": np.zeros((0, 4))}, "invalid_argument"),
        ({"values": np.zeros((2, 2, 2))}, "invalid_argument"),
        ({"values": np.zeros((1, 16385), "u1")}, "limit_exceeded"),
        ({"values": FIELD, "pixels": np.zeros((1, 1, 3), "u1")}, "invalid_argument"),
    ],
)
def test_bad_values_are_refused_by_name(cpu, keys, code):
    with pytest.raises(RpcError, match="values") as refusal:
        cpu.call("texture", id="t", **keys)
    assert refusal.value.code == code
