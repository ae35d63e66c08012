"""The 2D view, where every pixel can be worked out by hand."""

import numpy as np
import pytest

from support.stage import (
    BLUE,
    CORNERS,
    GREEN,
    HEIGHT,
    RED,
    WHITE,
    WIDTH,
    assert_pixels,
    blocks,
    extent,
    lit,
    rgb,
)


@pytest.fixture
def art():
    return np.random.default_rng(0).integers(1, 256, (10, 14, 3), dtype=np.uint8)


def test_an_empty_scene_is_opaque_black(stage):
    picture = stage.picture()
    assert picture.shape == (HEIGHT, WIDTH, 4)
    assert_pixels(picture, (0, 0, 0, 255))


@pytest.mark.parametrize("unit", ["size", "size_px"])
def test_a_unit_is_a_pixel_and_y_points_down(stage, unit):
    stage.add("a", [[20, 10]], shape="square", **{unit: [8, 4]})
    assert_pixels(stage.picture(), blocks((16, 8, 8, 4, WHITE)))


@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
@pytest.mark.parametrize(("shift", "first"), [(0.25, 18), (0.5, 18), (0.75, 19)])
def test_a_pixel_centre_on_the_left_or_top_edge_is_inside(stage, shift, first, blend):
    stage.square("a", [20 + shift, 20 + shift], blend=blend)
    assert_pixels(stage.picture(), blocks((first, first, 4, 4, WHITE)))


@pytest.mark.parametrize("shift", [0, 0.3, 0.5])
def test_tiles_that_abut_neither_overlap_nor_leave_gaps(stage, shift):
    grid = np.mgrid[-7:140:7, -7:110:7].reshape(2, -1).T + shift
    stage.add("tiles", grid, shape="square", size=7, color=[0.2, 0.2, 0.2], blend="additive")
    assert_pixels(stage.picture(), (51, 51, 51))


def test_y_points_up_without_flip_y(stage):
    stage.look(rect=[0, 0, WIDTH, HEIGHT], flip_y=False)
    stage.square("a", [20, 10])
    assert stage.centre() == (20, HEIGHT - 10)


@pytest.mark.parametrize(
    ("rect", "expected"),
    [([-5, 100, 10, 10], (16, 0, 96, 96)), ([-5, 100, 10, 5], (0, 16, 128, 64))],
)
def test_a_rect_of_another_shape_is_centred_and_whole(stage, rect, expected):
    stage.look(rect=rect)
    stage.square("a", rect[:2], rect[2:], anchor=[0, 0])
    assert stage.extent() == expected


@pytest.mark.parametrize("filter", ["nearest", "linear"])
@pytest.mark.parametrize("billboard", ["screen", "axis", "none"])
@pytest.mark.parametrize("flip_y", [True, False])
def test_pixel_art_is_copied_exactly_and_upright(stage, art, filter, billboard, flip_y):
    stage.look(rect=[0, 0, WIDTH, HEIGHT], flip_y=flip_y)
    stage.texture("art", art, filter=filter)
    top = 31 if flip_y else HEIGHT - 31
    stage.add("a", [[57, top]], texture="art", anchor=[0, 0], billboard=billboard)
    assert_pixels(stage.picture(), blocks((57, 31, 14, 10, art)))


@pytest.mark.parametrize("zoom", [2, 3, 7])
def test_nearest_magnifies_to_whole_blocks_and_the_width_follows(stage, art, zoom):
    stage.texture("art", art)
    stage.add("a", [[5, 6]], texture="art", anchor=[0, 0], size=10 * zoom)
    big = art.repeat(zoom, axis=0).repeat(zoom, axis=1)
    assert_pixels(stage.picture(), blocks((5, 6, 14 * zoom, 10 * zoom, big)))


@pytest.mark.parametrize("flip_y", [True, False])
@pytest.mark.parametrize("billboard", ["screen", "axis", "none"])
@pytest.mark.parametrize("turns", [1, 2, -1])
def test_positive_rotation_is_counter_clockwise_on_screen(stage, art, turns, billboard, flip_y):
    stage.look(rect=[0, 0, WIDTH, HEIGHT], flip_y=flip_y)
    stage.texture("art", art)
    stage.add("a", [[64, 48]], texture="art", rotation=turns * np.pi / 2, billboard=billboard)
    turned = np.rot90(art, turns)
    height, width = turned.shape[:2]
    expected = blocks((64 - width // 2, 48 - height // 2, width, height, turned))
    assert_pixels(stage.picture(), expected)


@pytest.mark.parametrize(
    ("anchor", "rotation", "expected"),
    [
        ([0, 0], 0, (60, 40, 20, 10)),
        ([1, 1], 0, (40, 30, 20, 10)),
        ([0.5, 1], 0, (50, 30, 20, 10)),
        ([-1, 2], 0, (80, 20, 20, 10)),
        ([0, 0], np.pi / 2, (60, 20, 10, 20)),
        ([0, 0.5], np.pi, (40, 35, 20, 10)),
    ],
)
def test_a_sprite_hangs_from_and_turns_about_its_anchor(stage, anchor, rotation, expected):
    stage.square("a", [60, 40], [20, 10], anchor=anchor, rotation=rotation)
    assert_pixels(stage.picture(), blocks((*expected, WHITE)))


@pytest.mark.parametrize("rotation", [0.3, 2, -4, 1000])
def test_any_rotation_about_an_anchor(stage, rotation):
    stage.texture("corners", CORNERS)
    stage.add(
        "a", [[60.2, 44.7]], texture="corners", size=[40, 24], anchor=[0.2, 0.9], rotation=rotation
    )
    stage.check_painting()


def test_setting_one_kind_of_size_clears_the_other(stage):
    stage.look(rect=[0, 0, WIDTH / 2, HEIGHT / 2])
    stage.square("a", [20, 20], 10)
    assert stage.extent() == (30, 30, 20, 20)
    stage.call("update", id="a", style={"size_px": 10})
    assert stage.extent() == (35, 35, 10, 10)
    stage.call("update", id="a", style={"size": 3})
    assert stage.extent() == (37, 37, 6, 6)
    stage.call("update", id="a", style={"size": None})
    assert stage.extent() == (38, 38, 4, 4)


def test_a_size_of_zero_or_less_draws_nothing(stage):
    sizes = np.array([[0, 0], [-4, -4], [4, 0], [-4, 4], [np.nan, 4], [4, 4]])
    stage.add("a", [[10 * n, 10] for n in range(1, 7)], {"size": sizes}, shape="square")
    stage.square("b", [30, 30], 0)
    assert_pixels(stage.picture(), blocks((58, 8, 4, 4, WHITE)))


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_each_of_a_few_sprites_has_its_own_colour_and_size(stage, count):
    colors, sides = [RED, GREEN, BLUE, WHITE][:count], [2, 4, 6, 8][:count]
    columns = {"color": [rgb(color)[:3] for color in colors], "size": sides}
    stage.add("a", [[20 * n, 5] for n in range(count)], columns, shape="square", anchor=[0, 0])
    expected = [(20 * n, 5, sides[n], sides[n], colors[n]) for n in range(count)]
    assert_pixels(stage.picture(), blocks(*expected))


@pytest.mark.parametrize("unit", ["size", "size_px"])
@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ([-40, 48], (0, 0, 10, HEIGHT)),
        ([WIDTH + 40, 48], (WIDTH - 10, 0, 10, HEIGHT)),
        ([64, -40], (14, 0, 100, 10)),
        ([64, HEIGHT + 40], (14, HEIGHT - 10, 100, 10)),
    ],
)
def test_a_sprite_centred_outside_the_frame_shows_its_edge(stage, position, expected, unit):
    stage.add("a", [position], shape="square", **{unit: 100})
    assert_pixels(stage.picture(), blocks((*expected, WHITE)))


@pytest.mark.parametrize("side", [300, 1e4, 1e7])
@pytest.mark.parametrize("shape", ["square", "disc"])
def test_a_sprite_far_larger_than_the_frame_fills_it(stage, side, shape):
    stage.add("a", [[64, 48]], shape=shape, size=side, rotation=0.4)
    assert_pixels(stage.picture(), WHITE)


@pytest.mark.parametrize(
    "camera", [{"rect": [500, 500, 3, 3], "flip_y": False}, {"position": [3, 4, -5], "fov": 20}]
)
def test_screen_space_ignores_the_camera(stage, art, camera):
    stage.look(**camera)
    stage.texture("art", art)
    stage.add("icon", [[3, 4]], texture="art", anchor=[0, 0], space="screen")
    stage.square("mark", [100, 80], 6, RED, space="screen")
    assert_pixels(stage.picture(), blocks((3, 4, 14, 10, art), (97, 77, 6, 6, RED)))


def test_a_changing_count_shows_exactly_those_rows(stage):
    grid = np.mgrid[1:127:3, 1:95:3].reshape(2, -1).T
    rng = np.random.default_rng(1)
    stage.add("a", [[0, 0]], shape="square", size=2)
    for count in (100, 3, 1000, 0, 7):
        rows = rng.permutation(grid)[:count]
        stage.call("update", id="a", sprites={"position": rows})
        assert_pixels(stage.picture(), blocks(*[(x - 1, y - 1, 2, 2, WHITE) for x, y in rows]))


def test_an_empty_update_leaves_only_background(stage):
    stage.add("a", [[10 * n, 10] for n in range(1, 6)], {"color": [rgb(RED)] * 5})
    assert lit(stage.picture()).any()
    stage.call("update", id="a", sprites={"position": np.zeros((0, 3), "f4")})
    assert stage.extent() is None


def test_non_finite_rows_are_left_out(stage):
    rows = np.array([[10, 10, 0], [np.nan, 5, 0], [20, 10, 0], [30, 30, np.inf], [30, 10, 0]])
    stage.add("a", rows, shape="square")
    assert_pixels(stage.picture(), blocks(*[(x, 8, 4, 4, WHITE) for x in (8, 18, 28)]))
    stats = stage.call("stats")
    assert (stats["sprites"], stats["sprites_drawn"], stats["non_finite"]) == (5, 3, 2)


def test_hiding_removing_and_replacing_show_at_once(stage):
    stage.add("a", [[10, 10], [20, 10], [30, 10]], shape="square")
    stage.call("update", id="a", style={"visible": False})
    assert stage.extent() is None
    stage.call("update", id="a", style={"visible": True})
    stage.call("remove", id="a", indices=[0])
    assert stage.extent() == (18, 8, 14, 4)
    stage.square("a", [50, 50])
    assert stage.extent() == (48, 48, 4, 4)
    stage.call("remove", id="a")
    assert stage.extent() is None


def test_partial_updates_reach_every_part_of_a_large_object(stage):
    stage.add("a", np.full((50_000, 2), -100, "f4"), shape="square")
    assert stage.extent() is None
    rows = [0, 16_383, 16_384, 32_768, 49_999]
    for done, row in enumerate(rows, 1):
        stage.call("update", id="a", indices=[row], sprites={"position": [[10 * done, 10]]})
        assert extent(lit(stage.picture())) == (8, 8, 10 * done - 6, 4)
        assert stage.picked(10 * done, 10) == ("a", row)
    stage.call("update", id="a", offset=16_383, sprites={"position": [[20, 30], [30, 30]]})
    spots = [(8, 8), (18, 28), (28, 28), (38, 8), (48, 8)]
    assert_pixels(stage.picture(), blocks(*[(x, y, 4, 4, WHITE) for x, y in spots]))
