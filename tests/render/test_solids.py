"""An alpha sprite is solid wherever it is fully opaque, at that pixel's depth."""

from itertools import permutations

import numpy as np
import pytest

from support.stage import BLUE, GREEN, RED, SIZE_FLAGS, WHITE, Stage, assert_pixels, rgb, showing

X, Y = MIDDLE = (64, 48)
FRONT = {"position": [0, 0, 10], "height": 9.6}  # a unit is 10 pixels
SQUARE = {"shape": "square", "size": 4}
TWO = [[0, 0, 0], [30, 0, 0]]
# Each is in the alpha pass for a reason of its own, and has a first row that is solid at MIDDLE.
SOLID = {
    "a soft texel": {"texture": "tree", "size": 4},
    "a soft texel, upright": {"texture": "tree", "size": 4, "billboard": "axis"},
    "colours": {"columns": {"color": [rgb(GREEN), rgb(GREEN, 0.5)]}, **SQUARE},
    "opacities": {"columns": {"opacity": [1, 0.5]}, **SQUARE},
    "a colormap": {"columns": {"value": [0, 1]}, "colormap": [rgb(GREEN), rgb(RED, 0.5)], **SQUARE},
    "a fade": {"fade": True, "lifetime": 9, **SQUARE},
    "text": {"text": "\N{FULL BLOCK}", "size": 4},
    "small": {"blend": "alpha", "size_px": 3},
    "sphere": {"blend": "alpha", "shape": "sphere", "size": 4},
    "ellipsoid": {"blend": "alpha", "shape": "ellipsoid", "size": [4, 3, 2]},
    **{
        shape: {
            "blend": "alpha",
            "shape": shape,
            "size": 1,
            "columns": {"direction": [[3, 0, 0]] * 2},
            "transform": {"position": [-1, 0, 0]},
        }
        for shape in ("line", "rod")
    },
}


@pytest.fixture(scope="module")
def servers(start_lasting_server):
    return {
        path: start_lasting_server("--backend", "gl", *SIZE_FLAGS, env={"SPRITECAST_GL_PATH": path})
        for path in ("eager", "basic")
    }


@pytest.fixture(params=["cpu", "gl", "eager", "basic"])
def stage(request, open_stage):
    """Both back ends, and each path of `gl`."""
    if request.param in ("cpu", "gl"):
        opened = open_stage(request.param)
    else:
        opened = Stage(request.getfixturevalue("servers")[request.param].address)
    with opened as stage:
        stage.reset()
        stage.look(**FRONT)
        tree = np.full((16, 16, 4), 255)
        tree[0, 0, 3] = 128
        stage.texture("tree", tree)
        stage.texture("half soft", [[(*WHITE, 255), (*WHITE, 128)]])
        yield stage


def depths(stage):
    return stage.call("screenshot", depth=True)["depth"]


@pytest.mark.parametrize("kind", SOLID)
def test_it_hides_light_and_has_a_depth(stage, kind):
    stage.add("it", TWO, color=rgb(GREEN), **SOLID[kind])
    alone, depth = stage.pixel(*MIDDLE), depths(stage)[Y, X]
    assert alone[1] > 100
    assert stage.call("stats")["sprites_drawn"] == 1

    stage.square("fire", [0, 0, -20], 9, RED, blend="additive")
    assert (stage.pixel(*MIDDLE), stage.picked(*MIDDLE)) == (alone, ("it", 0))
    assert stage.pixel(X, Y + 40) == RED
    stage.square("fire", [0, 0, 5], 9, RED, blend="additive")
    assert (stage.pixel(*MIDDLE)[:2], stage.picked(*MIDDLE)) == ((255, alone[1]), ("fire", 0))

    stage.call("update", id="it", style={"blend": "opaque"})
    assert 7.9 < depth < 10.1
    assert depth == pytest.approx(depths(stage)[Y, X], rel=1e-5)


def test_a_fire_does_not_shine_through_a_tree_but_through_its_soft_texel(stage):
    stage.look(position=[0, 0, 10])
    stage.add("tree", [[0, 0, 0]], texture="half soft", size=4, color=rgb(GREEN))
    stage.square("fire", [0, 0, -20], 9, RED, blend="additive")
    assert_pixels(stage.picture()[Y, [X - 5, X + 5]], [GREEN, (255, 128, 0)])
    assert depths(stage)[Y, [X - 5, X + 5]] == pytest.approx([10, np.inf])


def test_it_hides_a_density(stage):
    stage.add("gas", [[0, 0, 0]], blend="density", colormap=[rgb(RED)] * 2, range=[0, 1], **SQUARE)
    for z, expected in ((1, GREEN), (-1, RED)):
        stage.add("tree", [[0, 0, z]], texture="tree", size=4, color=rgb(GREEN))
        assert stage.pixel(*MIDDLE) == expected


@pytest.mark.parametrize(
    "style",
    [{"opacity": 0.99}, {"fade": True, "lifetime": 9}, {"shape": "glow", "size_px": 300}],
)
def test_what_is_not_quite_opaque_is_not_solid(stage, style):
    stage.add("it", [[0, 0, 0]], color=rgb(GREEN), **({"size_px": 40} | style))
    stage.square("fire", [0, 0, -1], 9, RED, blend="additive")
    assert stage.at(1).pixel(*MIDDLE)[0] == 255
    assert np.isinf(depths(stage)).all()


def test_only_the_solid_half_of_a_link_hides_light(stage):
    for colors in permutations([rgb(GREEN), rgb(GREEN, 0.5)]):
        sprites = {"position": [[-3, 0, 0], [3, 0, 0]], "color": colors}
        stage.call("create", id="it", sprites=sprites, links={"pairs": [[0, 1]], "size_px": 6})
        stage.square("fire", [0, 0, -5], 9, RED, blend="additive")
        through = stage.picture()[Y, [X - 15, X + 15], 0] > 200
        assert through.tolist() == [color[3] < 1 for color in colors]


def test_only_the_newest_piece_of_a_trail_is_solid(stage):
    stage.add("it", [[-4, 0, 0]], color=rgb(GREEN), trail=2)
    stage.call("update", id="it", links={"size_px": 6})
    for x in (0, 4):
        stage.call("step")
        stage.call("update", id="it", sprites={"position": [[x, 0, 0]]})
    assert (stage.picture()[Y, [X - 20, X + 20], 1] > 100).all()
    assert depths(stage)[Y, [X - 20, X + 20]] == pytest.approx([np.inf, 10], abs=0.4)


def test_a_short_upright_sprite_covers_a_tall_one_behind_it(stage):
    stage.look(position=[0, 12, 16], target=[0, 3, 0])
    columns = {"size": [3, 10], "color": [rgb(RED), rgb(BLUE)]}
    style = {"texture": "tree", "anchor": [0.5, 1], "billboard": "axis"}
    stage.add("trees", [[0, 0, 0], [0.8, 0, -1]], columns, **style)
    x, y = stage.camera.project(np.array([0, 1.5, 0])).astype(int).tolist()
    assert (stage.pixel(x, y), stage.picked(x, y)) == (RED, ("trees", 0))


@pytest.mark.parametrize("z", [-0.2, 0.2])
@pytest.mark.parametrize("turn", [-1, 1])
def test_a_soft_sprite_blends_over_a_solid_one_only_where_it_is_nearer(stage, turn, z):
    """It passes through the other, so the order of their centres is wrong on one side."""
    rotation = {"rotation": [0, turn * np.sin(np.pi / 8), 0, np.cos(np.pi / 8)]}
    stage.add("soft", [[0, 0, 0]], None, rotation, billboard="none", color=rgb(RED, 0.6), **SQUARE)
    stage.add("solid", [[0, 0, z]], texture="tree", size=6, color=rgb(BLUE))
    near, far = X - 10 * turn, X + 10 * turn
    assert_pixels(stage.picture()[Y, [near, far]], [(153, 0, 102), BLUE], within=1)
    assert [stage.picked(near, Y), stage.picked(far, Y)] == [("soft", 0), ("solid", 0)]


def test_pick_finds_a_soft_sprite_that_a_hidden_one_sorts_before(stage):
    for id, z, turn in (("shown", -0.3, 1), ("hidden", 0.3, -1)):
        transform = {"position": [0, 0, z], "rotation": [0, turn * 0.383, 0, 0.924]}
        stage.add(id, [[0, 0, 0]], None, transform, billboard="none", opacity=0.6, **SQUARE)
    stage.add("solid", [[0, 0, 0]], texture="tree", size=6)
    assert stage.picked(X - 10, Y) == ("shown", 0)


@pytest.mark.parametrize("shape", ["sphere", "ellipsoid"])
def test_solid_spheres_meet_as_opaque_ones_do(stage, shape):
    stage.look(position=[0, 0, 10])
    rng = np.random.default_rng(0)
    columns = {"color": rng.uniform(0.3, 1, (1500, 3)), "size": rng.uniform(0, 1.5, 1500)}
    stage.add("it", rng.normal(size=(1500, 3)) * [3, 2, 0.3], columns, shape=shape)
    opaque = stage.picture().astype(int)
    stage.call("update", id="it", style={"blend": "alpha"})
    assert (np.abs(stage.picture() - opaque).max(axis=2) > 2).sum() <= 3


@pytest.mark.parametrize("company", [{"blend": "additive"}, {"shape": "sphere", "opacity": 0.5}])
@pytest.mark.parametrize("objects", [1, 2])
@pytest.mark.parametrize("size", [2, 20])
def test_at_equal_depth_the_newer_is_on_top_whether_solid_or_soft(stage, company, objects, size):
    stage.look(rect=[0, 0, 128, 96])
    stage.add("company", [[100, 80]], **company)
    cases = [
        ([rgb(RED), rgb(BLUE)], BLUE),
        ([rgb(RED, 0.6), rgb(BLUE)], BLUE),
        ([rgb(RED), rgb(BLUE, 0.6)], (102, 0, 153)),
    ]
    for colors, expected in cases:
        for id, own in enumerate(np.split(np.array(colors, float), objects)):
            stage.add(id, [[20, 20]] * len(own), {"color": own}, size=size, blend="alpha")
        assert_pixels(stage.pixel(20, 20), expected, within=1)
        assert stage.picked(20, 20) == (str(objects - 1), 2 - objects)


@pytest.mark.parametrize("company", [{}, {"shape": "sphere", "opacity": 0.5}])
@pytest.mark.parametrize("blend", ["opaque", "alpha"])
def test_light_at_equal_depth_shows_over_what_is_older(stage, blend, company):
    stage.look(rect=[0, 0, 128, 96])
    stage.square("old light", [20, 20], 10, RED, blend="additive")
    stage.square("it", [20, 20], 10, GREEN, blend=blend)
    stage.square("new light", [20, 20], 10, BLUE, blend="additive")
    stage.add("company", [[100, 80]], **company)
    assert stage.pixel(20, 20) == (0, 255, 255)


def test_asking_for_depths_changes_no_pixel(stage):
    rng = np.random.default_rng(0)
    columns = {"color": rng.uniform(0.3, 1, (2000, 3)), "rotation": rng.uniform(0, 7, 2000)}
    stage.add("it", rng.normal(size=(2000, 3)).round(1) * 3, columns, texture="half soft", size=1)
    assert_pixels(stage.picture(depth=True), stage.picture())


def test_solid_rows_are_found_in_any_block(stage):
    opacity = np.full(30_000, 0.5)
    position = np.tile([6.0, 4, 0], (30_000, 1))
    opacity[[5, 29_000]], position[[5, 29_000]] = 1, [[-2, 0, 0], [2, 0, 0]]
    stage.add("it", position, {"opacity": opacity}, shape="square", size_px=2, color=rgb(GREEN))
    stage.square("fire", [0, 0, -1], 20, RED, blend="additive")
    assert showing(stage.picture(), GREEN).sum() == np.isfinite(depths(stage)).sum() == 8
