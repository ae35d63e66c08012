"""How quads face the camera in 3D, and what an object's transform does to them."""

import numpy as np
import pytest

from support.stage import (
    BLUE,
    CORNERS,
    GREEN,
    RED,
    WHITE,
    YELLOW,
    assert_pixels,
    blocks,
    centroid,
    showing,
)

# With a 90 degree view 96 px high, a unit at distance 6 is 8 px.
FRONT = {"position": [0, 0, 6], "fov": 90}
VIEWS = {
    "front": FRONT,
    "above": {"position": [2, 5, 4]},
    "behind": {"position": [-3, -1, -6]},
    "rolled": {"position": [5, 1, 3], "up": [1, 2, 0.3], "target": [0.5, 0, 0.2], "fov": 60},
    "orthographic": {"position": [3, 2, 4], "height": 6},
}


def about(axis, angle):
    return [*(np.multiply(axis, np.sin(angle / 2))), np.cos(angle / 2)]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("billboard", ["screen", "axis", "none"])
@pytest.mark.parametrize("blend", ["opaque", "alpha"])
def test_each_mode_from_each_side(stage, billboard, view, blend):
    stage.look(**VIEWS[view])
    stage.texture("corners", CORNERS)
    style = {"texture": "corners", "size": [2, 2.5], "billboard": billboard, "blend": blend}
    stage.add("a", [[-1.6, 0.2, 0], [1.4, -0.3, 0.5]], {"rotation": [0, 0.5]}, **style)
    stage.check_painting()


@pytest.mark.parametrize("shape", ["disc", "square"])
def test_a_slanted_axis_is_in_world_space(stage, shape):
    stage.look(**VIEWS["above"])
    transform = {"rotation": about([0, 0, 1], 1)}
    style = {"shape": shape, "size": [1, 3], "billboard": "axis", "axis": [2, 1, -1]}
    stage.add("a", [[0.5, 0, 0]], transform=transform, anchor=[0.5, 0.8], **style)
    stage.check_painting()


@pytest.mark.parametrize("eye", [[6, 0, 0], [0, 0, -6], [0, 3.6, 4.8], [-2, -4, 4]])
def test_a_screen_billboard_looks_the_same_from_everywhere(stage, eye):
    stage.look(position=eye, fov=90)
    stage.texture("corners", CORNERS)
    stage.add("a", [[0, 0, 0]], texture="corners", size=2)
    quarters = [(56, 40, RED), (64, 40, GREEN), (56, 48, BLUE), (64, 48, YELLOW)]
    assert_pixels(stage.picture(), blocks(*[(x, y, 8, 8, color) for x, y, color in quarters]))


@pytest.mark.parametrize(
    ("billboard", "eye", "expected"),
    [
        ("axis", [np.sqrt(3), 0, 1], (40, 40)),
        ("axis", [0, np.sqrt(3), 1], (40, 20)),
        ("none", [np.sqrt(3), 0, 1], (20, 40)),
        ("none", [0, np.sqrt(3), 1], (40, 20)),
    ],
)
def test_a_view_from_60_degrees_halves_what_cannot_turn(stage, billboard, eye, expected):
    stage.look(position=eye, height=96)
    stage.square("a", [0, 0, 0], 40, billboard=billboard)
    assert stage.extent()[2:] == expected


def test_a_flat_quad_is_mirrored_from_behind(stage):
    stage.look(position=[0, 0, -6], fov=90)
    stage.texture("corners", CORNERS)
    stage.add("a", [[0, 0, 0]], texture="corners", size=2, billboard="none")
    assert stage.centre(RED) == (68, 44)


def test_looking_along_the_axis_draws_no_garbage(stage):
    stage.look(position=[0, 6, 0], up=[0, 0, -1], height=96)
    stage.square("a", [0, 0, 0], 20, billboard="axis")
    picture = stage.picture().copy()
    picture[37:59, 53:75] = 0
    assert_pixels(picture, (0, 0, 0))


@pytest.mark.parametrize(("z", "side"), [(3, 32), (0, 16), (-6, 8)])
def test_world_sizes_shrink_with_distance_and_pixel_sizes_do_not(stage, z, side):
    stage.look(**FRONT)
    stage.square("a", [0, 0, z], 2)
    assert stage.extent() == (64 - side // 2, 48 - side // 2, side, side)
    stage.call("update", id="a", style={"size_px": 10})
    assert stage.extent() == (59, 43, 10, 10)


def test_a_transform_moves_centres_and_scales_only_world_sizes(stage):
    stage.look(**FRONT)
    transform = {"position": [1, 0, 0], "rotation": about([0, 0, 1], np.pi / 2), "scale": 2}
    stage.square("world", [1, 0, 0], [1, 0.5], RED, transform=transform)
    stage.add("pixels", [[-1, 0, 0]], transform=transform, shape="square", size_px=[6, 2])
    assert_pixels(stage.picture(), blocks((64, 28, 16, 8, RED), (69, 63, 6, 2, WHITE)))


@pytest.mark.parametrize(
    ("billboard", "red"), [("screen", (60, 44)), ("axis", (60, 44)), ("none", (60, 52))]
)
def test_a_transform_turns_only_flat_quads(stage, billboard, red):
    stage.look(**FRONT)
    stage.texture("corners", CORNERS)
    transform = {"rotation": about([0, 0, 1], np.pi / 2)}
    stage.add("a", [[0, 0, 0]], transform=transform, texture="corners", size=2, billboard=billboard)
    assert stage.centre(RED) == red


@pytest.mark.parametrize("eye_z", [12, 3])
def test_a_floor_keeps_its_perspective_even_when_it_passes_under_the_eye(stage, eye_z):
    stage.look(position=[0.3, 2, eye_z], target=[0, 0, -2], fov=70)
    stage.texture("corners", CORNERS)
    transform = {"rotation": about([1, 0, 0], -np.pi / 2)}
    stage.add(
        "floor", [[0, 0, 0]], transform=transform, texture="corners", size=16, billboard="none"
    )
    stage.check_painting()


def test_crossing_quads_cut_each_other_pixel_by_pixel(stage):
    stage.look(**FRONT)
    for id, color, angle in (("red", RED, 0.7), ("blue", BLUE, -0.7)):
        transform = {"rotation": about([0, 1, 0], angle)}
        stage.square(id, [0, 0, 0], 5, color, billboard="none", transform=transform)
    stage.check_painting()
    # Turning about +Y brings a quad's left side towards a viewer on +Z.
    assert centroid(showing(stage.picture(), RED))[0] < 64
