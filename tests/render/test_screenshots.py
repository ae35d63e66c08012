"""Sizes, formats, supersampling, depth and backgrounds."""

import io

import numpy as np
import pytest
from PIL import Image

from support.stage import (
    BLUE,
    GREEN,
    HEIGHT,
    RED,
    WHITE,
    WIDTH,
    Stage,
    assert_pixels,
    blocks,
    extent,
    lit,
    rgb,
)


def decoded(shot):
    image = Image.open(io.BytesIO(shot["data"]))
    assert (image.format.lower(), *image.size) == (shot["format"], shot["width"], shot["height"])
    return np.asarray(image.convert("RGBA"))


def depth(stage, **options):
    return stage.call("screenshot", format="rgba", depth=True, **options)["depth"]


@pytest.mark.parametrize("background", ["#102030", "#10203040"])
def test_the_default_is_a_png_of_the_same_pixels(stage, background):
    stage.call("view", background=background)
    stage.add("a", np.random.default_rng(0).uniform(0, 96, (50, 2)), size=9, color="#ff800090")
    shot = stage.call("screenshot")
    assert (shot["format"], shot["width"], shot["height"]) == ("png", WIDTH, HEIGHT)
    assert "depth" not in shot
    assert_pixels(decoded(shot), stage.picture())


def test_a_jpeg_is_close_and_its_quality_sets_its_size(stage):
    stage.square("a", [32, 16], [64, 32], RED)
    stage.add("b", [[90, 60]], size=50, shape="sphere")
    picture = decoded(stage.call("screenshot", format="jpeg")).astype(int)
    assert np.abs(picture - stage.picture()).mean() < 3
    low, high = (stage.call("screenshot", format="jpeg", quality=q)["data"] for q in (10, 100))
    assert len(low) < len(high)


def test_another_size_scales_the_world_but_not_pixel_sizes_or_the_frame(stage):
    stage.square("world", [20, 10], 4, RED)
    stage.add("pixels", [[40, 10]], shape="square", size_px=4)
    size = (3 * WIDTH, 3 * HEIGHT)
    expected = blocks((54, 24, 12, 12, RED), (118, 28, 4, 4, WHITE), size=size)
    assert_pixels(stage.picture(size=size), expected)
    assert_pixels(stage.picture(), blocks((18, 8, 4, 4, RED), (38, 8, 4, 4, WHITE)))


def test_a_wider_picture_keeps_the_vertical_field_of_view(stage):
    stage.look(position=[0, 0, 6], fov=90)
    stage.square("a", [20, 0, 0], 2)
    assert extent(lit(stage.picture(size=[400, 96]))) == (352, 40, 16, 16)


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (65, 63), (16_384, 3), (3, 16_384), (1283, 721)])
@pytest.mark.parametrize("supersample", [1, 2])
def test_odd_and_extreme_sizes_are_drawn_to_the_last_pixel(stage, size, supersample):
    stage.call("view", background=rgb(BLUE))
    stage.square("corner", np.subtract(size, 1).tolist(), 2, GREEN, space="screen", anchor=[0, 0])
    width, height = size
    expected = blocks((0, 0, *size, BLUE), (width - 1, height - 1, 1, 1, GREEN), size=size)
    assert_pixels(stage.picture(size=size, supersample=supersample), expected)


@pytest.mark.parametrize("factor", [2, 3, 4])
@pytest.mark.parametrize("unit", [{"size": 10}, {"size_px": 10}, {"size": 10, "space": "screen"}])
def test_supersampling_smooths_edges_and_keeps_pixel_sizes(stage, factor, unit):
    stage.add("a", [[20 + 1 / factor, 20]], shape="square", **unit)
    part = 255 / factor
    expected = blocks((15, 15, 11, 10, WHITE), (15, 15, 1, 10, 255 - part), (25, 15, 1, 10, part))
    assert_pixels(stage.picture(supersample=factor), expected, within=1)


@pytest.mark.parametrize("factor", [2, 4])
def test_supersampling_does_not_dim_a_tiny_sprite(stage, factor):
    stage.add("a", [[20.5, 20.5]], size=0.1)
    assert_pixels(stage.picture(supersample=factor), blocks((20, 20, 1, 1, WHITE)))


@pytest.mark.parametrize("lens", [{"fov": 90}, {"height": 12}])
@pytest.mark.parametrize("supersample", [1, 3])
def test_depth_is_the_distance_along_the_view_to_what_is_opaque(stage, lens, supersample):
    stage.look(position=[0, 0, 6], **lens)
    stage.square("wall", [-4, 3, 0], 2)
    stage.square("near", [0, 0, 2], 1)
    stage.square("glass", [0, 0, 3], 50, opacity=0.5)
    stage.square("label", [100, 80], 4, space="screen")
    distances = depth(stage, supersample=supersample)
    assert (distances.dtype, distances.shape) == (np.float32, (HEIGHT, WIDTH))
    assert distances[16:32, 24:40] == pytest.approx(6, rel=1e-4)
    assert distances[[48, 80, 90], [64, 100, 5]] == pytest.approx([4, 0, np.inf], rel=1e-4)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e24])
def test_depth_follows_a_tilted_quad_at_any_scale(stage, scale):
    stage.look(position=[3 * scale, 2 * scale, 4 * scale])
    stage.square("a", [0, 0, 0], 3 * scale, billboard="none")
    painting = stage.painting()
    inside = painting.sure & (painting.cover > 0)
    expected = painting.quads[0].intersect(np.argwhere(inside)[:, ::-1] + 0.5)[2]
    assert depth(stage)[inside] / scale == pytest.approx(expected / scale, rel=1e-3)


def test_depth_is_that_of_the_top_opaque_layer(stage):
    stage.look(position=[0, 0, 6], fov=90)
    stage.square("lower", [0, 0, 3], 3)
    stage.square("upper", [0, 0, -2], 1, layer=1)
    assert depth(stage)[48, [64, 80]] == pytest.approx([8, 3], rel=1e-4)


def test_the_background_shows_through_alpha(stage):
    stage.call("view", background="#204060")
    stage.add("a", [[20, 20]], color=[1, 1, 1, 0.2])
    assert_pixels(stage.picture()[20, [0, 20]], [(32, 64, 96, 255), (77, 102, 128, 255)], within=1)


@pytest.mark.parametrize("supersample", [1, 2])
def test_a_clear_background_gives_straight_alpha(stage, supersample):
    stage.call("view", background="#00000000")
    stage.square("solid", [10, 20], color=GREEN)
    stage.add("faint", [[20, 20], [30, 20], [30, 20]], color=rgb(RED, 0.5))
    expected = [(0, 0, 0, 0), (*GREEN, 255), (*RED, 128), (*RED, 191)]
    assert_pixels(stage.picture(supersample=supersample)[20, :40:10], expected, within=2)


def test_a_screenshot_shows_every_earlier_notification(stage):
    stage.square("a", [0, 0])
    for x in range(10, 110, 10):
        for y in range(50):
            stage.notify("update", id="a", sprites={"position": [[x, y]]})
        assert stage.centre() == (x, 49)


def test_no_picture_shows_part_of_a_batch(stage):
    for id, y in (("a", 10), ("b", 30)):
        stage.square(id, [10, y])
    with Stage(stage.address) as producer:
        for _ in range(15):
            for x in range(10, 110):
                moves = [
                    ["update", {"id": id, "transform": {"position": [x, 0, 0]}}] for id in "ab"
                ]
                producer.notify("batch", calls=moves)
            assert stage.extent()[1:] == (8, 4, 24)
        producer.call("sync")


def test_twice_the_size_at_scale_2_is_the_same_figure(cpu):
    cpu.look(position=[4, 5, 6])
    cpu.add("a", [[0, 0, 0], [1, 1, 1]], {"value": [0, 1]}, size_px=24)
    cpu.call("view", title="Run", legend="a", tripod=True, scale_bar="nm")
    try:
        plain = cpu.picture(size=[480, 320], overlay="figure")[..., :3]
        sharp, unscaled = (
            cpu.picture(size=[960, 640], scale=scale, overlay="figure")[..., :3] for scale in (2, 1)
        )
    finally:
        cpu.call("view", title=None, legend=None, tripod=None, scale_bar=None)

    def difference(large):
        coarse = [p.reshape(40, len(p) // 40, 60, -1, 3).mean(axis=(1, 3)) for p in (plain, large)]
        return abs(coarse[0] - coarse[1]).sum() / coarse[0].sum()

    assert difference(sharp) < 0.2 < 0.6 < difference(unscaled)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
@pytest.mark.parametrize("how", [{"fit": True}, {"aspect": 2}])
def test_a_view_that_nobody_has_moved_fits_a_narrow_picture(cpu, projection, how):
    cpu.add("a", [[-9, 0, 0], [0, 4, 0], [9, 0, 0]], size_px=2)
    cpu.call("camera", position=[0, 0, 13], target=[0, 0, 0], projection=projection, height=10)
    cpu.call("camera", **how)
    narrow = [60, 120]
    assert 50 <= extent(lit(cpu.picture(size=narrow)))[2] < 60
    cpu.call("camera", target=[0, 0.01, 0])
    assert extent(lit(cpu.picture(size=narrow)))[2] < 10
