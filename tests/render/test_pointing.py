"""Quads that point, turn and mirror; slices, periodic images, corners and scale."""

import numpy as np
import pytest

from support.stage import BLUE, CORNERS, GREEN, RED, WHITE, YELLOW, assert_pixels, blocks, lit, rgb

PICTURE = np.array(CORNERS).repeat(10, 0).repeat(10, 1)


@pytest.mark.parametrize("view", [{"position": [2, 5, 4]}, {"position": [1, 1, 9], "flip_y": True}])
def test_a_rows_direction_is_as_its_own_axis(stage, view):
    stage.look(**view)
    stage.texture("corners", CORNERS)
    places, ways = [[-1.5, 0, 0], [1.5, 0, 0.5]], [[0, 2, 0], [0.6, 0, -0.8]]
    for name, place, way in zip("ab", places, ways, strict=True):
        height = 1 + 0.5 * np.linalg.norm(way)
        stage.add(name, [place], texture="corners", size=[1, height], billboard="axis", axis=way)
    expected = stage.picture()
    stage.call("remove", prefix="")
    style = {"texture": "corners", "size": [1, 1], "billboard": "direction", "stretch": 0.5}
    stage.add("c", [*places, [0, 0, 0]], {"direction": [*ways, [0, 0, 0]]}, **style)
    assert lit(expected).sum() > 200
    assert (stage.picture() != expected).any(axis=2).sum() <= 2


@pytest.mark.parametrize("where", ["style", "column"])
def test_an_orientation_is_as_the_transforms_rotation(stage, where):
    turn = [0.3, 0.5, -0.2, 0.79]
    stage.look(position=[1, 2, 6])
    stage.texture("corners", CORNERS)
    style = {"texture": "corners", "size": 3, "billboard": "none"}
    stage.add("a", [[0, 0]], transform={"rotation": turn}, **style)
    expected = stage.picture()
    own = {"columns": {"orientation": [turn]}} if where == "column" else {"orientation": turn}
    stage.add("a", [[0, 0]], **own, **style)
    assert (stage.picture() != expected).any(axis=2).sum() <= 2


@pytest.mark.parametrize("billboard", ["screen", "none"])
def test_mirrors_leave_a_sprite_in_place(stage, billboard):
    stage.texture("corners", CORNERS)
    style = {"texture": "corners", "size": 20, "anchor": [0, 0], "billboard": billboard}
    stage.add("a", [[10, 10], [40, 10]], {"mirror_x": [0, 1]}, mirror_y=True, **style)
    expected = blocks((10, 10, 20, 20, PICTURE[::-1]), (40, 10, 20, 20, PICTURE[::-1, ::-1]))
    assert_pixels(stage.picture(), expected)


def test_a_column_of_opacities_replaces_the_styles(stage):
    stage.add("a", [[20, 20], [40, 20], [60, 20]], {"opacity": [1, 0.5, 0]}, opacity=0.1, size=8)
    assert stage.picture()[20, 20:80:20, 0] == pytest.approx([255, 128, 0], abs=1)
    assert stage.picked(60, 20) is None


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_slice_keeps_what_lies_on_its_planes(stage, dtype):
    grid = np.mgrid[0:100:10, 0:80:10].reshape(2, -1).T.astype(dtype)
    stage.add("a", grid, transform={"position": [10, 10, 0]}, shape="square", size=4)
    stage.add("hud", [[120, 90]], shape="square", size=4, space="screen", color=rgb(RED))
    stage.call("view", clip=[[1, 0, 0, 50], [0, -2, 0, -60]])
    kept = [(x - 2, y - 2, 4, 4, WHITE) for x in range(10, 51, 10) for y in range(30, 81, 10)]
    assert_pixels(stage.picture(), blocks(*kept, (118, 88, 4, 4, RED)))
    assert stage.picked(50, 30) == ("a", 34)
    assert stage.picked(60, 30) is None


def test_periodic_images_follow_the_cell(stage):
    vectors = [[40, 0, 0], [10, 30, 0], [0, 0, 5]]
    stage.call("view", cell={"origin": [-900, 0, 0], "vectors": vectors})
    stage.add("a", [[-20, 10]], shape="square", size=4, repeat=[3, 2, 1], color=rgb(GREEN))
    places = [(20, 10), (60, 10), (30, 40), (70, 40)]
    assert_pixels(stage.picture(), blocks(*((x - 2, y - 2, 4, 4, GREEN) for x, y in places)))
    assert stage.call("pick", x=70, y=40)["position"] == [70, 40, 0]


def test_scale_doubles_all_that_is_in_pixels(stage):
    stage.add("a", [[20, 20]], shape="square", size_px=6, color=rgb(BLUE))
    corner = {"space": "screen", "corner": [1, 0.5], "color": rgb(YELLOW)}
    stage.add("b", [[-10, 5]], shape="square", size=8, **corner)
    stage.add("c", [[40, 60]], shape="line", direction=[30, 0], size_px=2)
    expected = blocks((17, 17, 6, 6, BLUE), (114, 49, 8, 8, YELLOW), (40, 59, 30, 2, WHITE))
    assert_pixels(stage.picture(), expected)
    assert_pixels(stage.picture(size=[256, 192], scale=2), expected.repeat(2, 0).repeat(2, 1))
