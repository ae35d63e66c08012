"""`pick` names the sprite that a pixel shows."""

import numpy as np
import pytest

from support.random_scenes import random_camera, random_scene, random_transform
from support.stage import BLUE, HEIGHT, RED, WIDTH, lit


@pytest.fixture
def ring(stage):
    """A red ring in front of a blue square."""
    radius = np.hypot(*(np.indices((32, 32)) - 15.5))
    stage.texture("ring", ((radius > 8) & (radius < 16))[..., None] * np.array([*RED, 255]))
    stage.add("ring", [[64, 48, 1]], texture="ring")
    stage.square("square", [64, 48, 0], 20, BLUE)
    return stage


def test_a_hole_shows_and_picks_what_is_behind(ring):
    assert (ring.pixel(64, 48), ring.picked(64, 48)) == (BLUE, ("square", 0))
    assert (ring.pixel(73, 48), ring.picked(73, 48)) == (RED, ("ring", 0))
    assert ring.picked(49, 33) is None


def test_quad_picking_includes_clear_texels(ring):
    ring.call("update", id="ring", style={"pick": "quad"})
    assert (ring.pixel(64, 48), ring.picked(64, 48)) == (BLUE, ("ring", 0))
    assert (ring.picked(49, 33), ring.picked(47, 33)) == (("ring", 0), None)


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({"pick": "none"}, "square"),
        ({"visible": False}, "square"),
        ({"opacity": 0}, "square"),
        ({"color": [1, 1, 1, 0]}, "square"),
        ({"size": 0}, "square"),
        ({"opacity": 0.1}, "ring"),
        ({"blend": "additive"}, "ring"),
    ],
)
def test_what_lets_a_pick_through(ring, style, expected):
    ring.call("update", id="ring", style=style)
    assert ring.picked(73, 48) == (expected, 0)


def test_a_texel_needs_half_alpha_in_the_frame_on_show(stage):
    stage.texture("t", [[(*RED, 120), (*RED, 135), (*RED, 255), (*RED, 0)]], columns=2)
    stage.add("a", [[20, 20]], texture="t", size=10, fps=1)
    assert (stage.picked(15, 20), stage.picked(25, 20)) == (None, ("a", 0))
    assert (stage.at(1).picked(15, 20), stage.picked(25, 20)) == (("a", 0), None)


def test_the_position_is_the_sprites_in_the_world_now(stage):
    transform = {"position": [10, 20, 3], "scale": 2}
    stage.add("a", [[0, 0], [5, 5]], {"drift": [[0, 0], [1, 0]]}, transform, size=4)
    assert stage.at(5).call("pick", x=32, y=31) == {"id": "a", "index": 1, "position": [30, 30, 3]}


def test_a_size_says_which_picture_the_pixel_is_in(stage):
    stage.square("a", [100, 50], 2)
    assert stage.call("pick", x=200, y=100, size=[2 * WIDTH, 2 * HEIGHT])["id"] == "a"
    assert stage.call("pick", x=100, y=50, size=[2 * WIDTH, 2 * HEIGHT]) is None


def test_picks_follow_the_edge_rule(stage):
    stage.square("a", [20.5, 20.5], 4)
    mask = lit(stage.picture())
    for x, y in np.mgrid[17:24, 17:24].reshape(2, -1).T:
        assert (stage.picked(x, y) is not None) == mask[y, x]


@pytest.mark.parametrize("seed", range(8))
def test_picks_agree_with_the_drawn_pixels_of_a_moving_scene(stage, seed):
    """Red and green spell each sprite's object and index, so a pixel says who drew it."""
    rng = np.random.default_rng(seed)
    stage.look(**random_camera(rng))
    stage.texture("holes", rng.integers(0, 2, (4, 12, 1)) * np.full(4, 255), columns=3)
    for number, billboard in enumerate(["screen", "axis", "none"] * 2, 1):
        columns = {
            "color": np.array([(number, index, 255) for index in range(25)], np.uint8),
            "size": rng.uniform(0.05, 2, (25, 2)),
            "spin": rng.normal(size=25),
            "drift": rng.normal(size=(25, 3)) / 4,
        }
        look = {"texture": "holes", "fps": 2} if number > 3 else {}
        stage.add(
            number,
            rng.uniform(-3, 3, (25, 3)),
            columns,
            random_transform(rng),
            billboard=billboard,
            anchor=rng.random(2).tolist(),
            blend="opaque",
            **look,
        )
    picture = stage.at(rng.uniform(0, 3)).picture()
    exact = stage.call("hello")["backend"] == "cpu"
    hits = 0
    for x, y in rng.integers(1, [WIDTH - 1, HEIGHT - 1], (300, 2)):
        # GL rounds edges its own way, so there only the inside of a sprite counts.
        if exact or (picture[y - 1 : y + 2, x - 1 : x + 2] == picture[y, x]).all():
            number, index = picture[y, x, :2].tolist()
            assert stage.picked(x, y) == ((str(number), index) if number else None), (x, y)
            hits += number > 0
    assert hits > 3


@pytest.mark.parametrize("seed", range(100, 112))
def test_picks_agree_with_the_reference_among_layers_and_transparency(cpu, seed):
    rng = random_scene(cpu, seed, blends=("alpha",))
    painting = cpu.at(rng.uniform(0, 3)).painting()
    for y, x in rng.permutation(np.argwhere(painting.sure & (painting.cover > 0)))[:150]:
        hit = cpu.call("pick", x=x, y=y)
        if painting.top[y, x] < 0:
            assert hit is None, (x, y)
        else:
            quad = painting.quads[painting.top[y, x]]
            assert hit and (hit["id"], hit["index"]) == (quad.id, quad.index), (x, y)
            assert hit["position"] == pytest.approx(quad.position, abs=1e-4)
