"""Depth, blending, layers and ties: which sprite ends up on top, and how."""

from itertools import permutations, product

import numpy as np
import pytest

from support.stage import BLACK, BLUE, GREEN, RED, SIX, WHITE, assert_pixels, rgb

MIDDLE = (64, 48)
FRONT = {"position": [0, 0, 10]}
BLENDS = ["opaque", "alpha", "additive"]


def pane(stage, id, z, color, alpha=1, **style):
    stage.add(id, [[0, 0, z]], shape="square", size_px=20, color=rgb(color, alpha), **style)


def is_opaque(stage, x, y):
    """Whether the sprite there is in the opaque pass, which alone gets outlines."""
    plain = stage.picture()
    assert plain[y, x, :3].any()
    stage.call("view", outline=1)
    outlined = stage.picture()
    stage.call("view", outline=0)
    return not np.array_equal(plain, outlined)


@pytest.fixture(params=["perspective", "orthographic"])
def deep(stage, request):
    """A stage that looks at the origin from +Z."""
    stage.look(**FRONT, **({"height": 10} if request.param == "orthographic" else {}))
    return stage


def test_the_nearest_opaque_sprite_wins_in_any_order(deep):
    for order in permutations([("far", -1, BLUE), ("middle", 0, GREEN), ("near", 1, RED)]):
        for sprite in order:
            pane(deep, *sprite)
        assert deep.pixel(*MIDDLE) == RED


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
@pytest.mark.parametrize("gap", [1, 1e-4])
def test_close_depths_keep_their_order_beside_a_distant_object(deep, blend, gap):
    pane(deep, "near", gap, RED, blend=blend)
    pane(deep, "far", 0, BLUE, blend=blend)
    pane(deep, "sky", -100, GREEN, blend=blend)
    assert deep.pixel(*MIDDLE) == RED


@pytest.mark.parametrize("order", [1, -1])
def test_half_transparent_objects_blend_back_to_front(stage, order):
    for sprite in [("red", 1, RED), ("blue", -1, BLUE)][::order]:
        pane(stage, *sprite, alpha=0.5)
    stage.look(**FRONT)
    assert_pixels(stage.pixel(*MIDDLE), (128, 0, 64), within=1)
    stage.look(position=[0, 0, -10])
    assert_pixels(stage.pixel(*MIDDLE), (64, 0, 128), within=1)


def test_sprites_of_different_objects_and_textures_interleave(deep):
    for id, color, depths in (("red", RED, [2, 0]), ("blue", BLUE, [-1, 1])):
        deep.texture(id, [[(*color, 102)]])
        deep.add(id, [[0, 0, z] for z in depths], texture=id, size_px=20)
    expected = 255 * 0.4 * np.array([1 + 0.6**2, 0, 0.6 + 0.6**3])
    assert_pixels(deep.pixel(*MIDDLE), expected, within=2)


def test_the_order_follows_sprites_that_move_by_themselves(deep):
    columns = {"color": [rgb(RED, 0.5), rgb(BLUE, 0.5)], "drift": [[0, 0, -1], [0, 0, 1]]}
    deep.add("a", [[0, 0, 1], [0, 0, -1]], columns)
    assert_pixels(deep.pixel(*MIDDLE), (128, 0, 64), within=1)
    assert_pixels(deep.at(2).pixel(*MIDDLE), (64, 0, 128), within=1)


@pytest.mark.parametrize(("blend", "over"), [("alpha", (102, 0, 153)), ("additive", (102, 0, 255))])
def test_opaque_sprites_hide_only_the_blended_ones_behind_them(deep, blend, over):
    pane(deep, "front", 1, RED, 0.4, blend=blend)
    pane(deep, "wall", 0, BLUE)
    pane(deep, "back", -1, GREEN, 0.4, blend=blend)
    assert_pixels(deep.pixel(*MIDDLE), over, within=1)


def test_additive_sprites_sum_and_saturate(deep):
    deep.add("a", [[0, 0, 0], [0, 0, 1], [0, 0, -1]], color=[1, 0.4, 0.2, 0.5], blend="additive")
    assert_pixels(deep.pixel(*MIDDLE), (255, 153, 77), within=2)


def test_additive_sprites_come_after_alpha_ones_at_any_depth(deep):
    pane(deep, "light", -1, RED, blend="additive")
    pane(deep, "smoke", 1, BLUE, 0.8)
    assert_pixels(deep.pixel(*MIDDLE), (255, 0, 204), within=1)


@pytest.mark.parametrize(
    ("alpha", "opacity", "expected"), [(0.48, 1, BLUE), (0.52, 1, RED), (0.7, 0.7, BLUE)]
)
def test_opaque_drops_pixels_under_half_alpha_and_draws_the_rest_solid(
    deep, alpha, opacity, expected
):
    pane(deep, "near", 1, RED, alpha, opacity=opacity, blend="opaque")
    pane(deep, "far", 0, BLUE, blend="alpha")
    assert_pixels(deep.picture()[48, 64], (*expected, 255))


@pytest.mark.parametrize(
    ("keys", "opaque"),
    [
        ({}, True),
        ({"texture": "cut"}, True),
        ({"lifetime": 9}, True),
        ({"texture": "soft"}, False),
        ({"opacity": 0.99}, False),
        ({"color": [1, 1, 1, 0.99]}, False),
        ({"columns": {"color": [[1, 1, 1, 1], [1, 1, 1, 0.5]]}}, False),
        ({"fade": True, "lifetime": 9}, False),
        ({"shape": "glow"}, False),
    ],
)
def test_auto_is_opaque_unless_something_is_partly_transparent(stage, keys, opaque):
    stage.texture("cut", [[(*WHITE, 0), (*WHITE, 255), (*WHITE, 255)]])
    stage.texture("soft", [[(*WHITE, 200), (*WHITE, 255), (*WHITE, 255)]])
    stage.add("a", [[20, 20], [80, 80]], size=10, **keys)
    assert is_opaque(stage, 20, 20) == opaque


def test_auto_follows_a_partial_update_both_ways(stage):
    stage.add("a", [[20, 20], [40, 20]], {"color": [rgb(RED)] * 2})
    for alpha in (0.2, 1):
        stage.call("update", id="a", indices=[1], sprites={"color": [rgb(RED, alpha)]})
        assert stage.pixel(40, 20) == (255 * alpha, 0, 0)
        assert is_opaque(stage, 20, 20) == (alpha == 1)


@pytest.mark.parametrize(("upper", "lower"), list(product(["opaque", "alpha"], BLENDS)))
def test_a_higher_layer_covers_a_lower_one_at_any_depth(deep, upper, lower):
    pane(deep, "upper", -5, RED, blend=upper, layer=-1)
    pane(deep, "lower", 5, BLUE, blend=lower, layer=-2)
    assert deep.pixel(*MIDDLE) == RED
    assert deep.picked(*MIDDLE) == ("upper", 0)


@pytest.mark.parametrize(("screen", "world"), list(product(["opaque", "alpha"], BLENDS)))
def test_screen_space_covers_the_world_in_its_own_layer_only(deep, screen, world):
    deep.square("label", MIDDLE, 20, RED, space="screen", blend=screen)
    pane(deep, "world", 9.9, BLUE, blend=world)
    assert deep.pixel(*MIDDLE) == RED
    assert deep.picked(*MIDDLE) == ("label", 0)
    deep.call("update", id="world", style={"layer": 1})
    assert deep.pixel(*MIDDLE)[2] == 255


def test_a_higher_z_is_on_top_in_2d(stage):
    stage.square("high", [20, 20, 1], 10, RED)
    stage.square("low", [20, 20, 0], 10, BLUE)
    assert stage.pixel(20, 20) == RED


@pytest.mark.parametrize("space", ["world", "screen"])
@pytest.mark.parametrize(("first", "second"), list(product(["opaque", "alpha"], repeat=2)))
def test_at_equal_depth_the_later_object_is_on_top(stage, first, second, space):
    stage.square("z", [20, 20], 10, RED, blend=first, space=space)
    stage.square("a", [21, 22], 12, BLUE, blend=second, space=space)
    stage.call("update", id="z", sprites={"position": [[20, 21]]})
    assert (stage.pixel(20, 20), stage.picked(20, 20)) == (BLUE, ("a", 0))
    stage.square("z", [20, 20], 10, RED, blend=first, space=space)
    assert (stage.pixel(20, 20), stage.picked(20, 20)) == (RED, ("z", 0))


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
@pytest.mark.parametrize("count", [2, 100, 40_000])
def test_at_equal_depth_the_higher_index_is_on_top(stage, blend, count):
    colors = np.full((count, 3), RED, np.uint8)
    colors[-1] = GREEN
    position = np.random.default_rng(0).uniform(19.5, 20.5, (count, 2))
    stage.add("a", position, {"color": colors}, blend=blend)
    assert (stage.pixel(20, 20), stage.picked(20, 20)) == (GREEN, ("a", count - 1))


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
@pytest.mark.parametrize("z", [0, 0.3])
def test_ties_hold_across_objects_of_every_kind(stage, blend, z):
    stage.texture("white", [[WHITE]])
    kinds = [
        ([[20, 20, z]], {"texture": "white"}),
        ([[20, 20, z], [900, -700, z]], {"shape": "square", "rotation": 0.5}),
        (np.tile([20, 20, z], (3000, 1)), {}),
        ([[5, 5, z]], {"transform": {"position": [15, 15, 0]}}),
        ([[20, 20, z]], {"billboard": "none"}),
        ([[20, 20, z], [50, 50, 7]], {"columns": {"drift": [[1, 1], [1, 1]]}}),
    ]
    for n in [*range(6), 3, 0, 4, 2, 1]:
        position, options = kinds[n]
        stage.add(n, position, size=6, color=rgb(SIX[n]), blend=blend, **options)
        assert stage.pixel(20, 20) == SIX[n]


@pytest.mark.parametrize("blend", ["opaque", "alpha"])
def test_a_pile_up_shows_the_nearest_sprite_in_every_pixel(stage, blend):
    rng = np.random.default_rng(3)
    corners = rng.integers(40, 72, (100_000, 2))
    colors = rng.integers(1, 256, (len(corners), 3), dtype=np.uint8)
    z = rng.permutation(len(corners))
    stage.add(
        "a",
        np.column_stack([corners + 1, z]),
        {"color": colors},
        shape="square",
        size=2,
        blend=blend,
    )
    nearest = np.full((96, 128), -1)
    for dx, dy in product(range(2), repeat=2):
        np.maximum.at(nearest, (corners[:, 1] + dy, corners[:, 0] + dx), z)
    assert_pixels(stage.picture(), np.vstack([colors[np.argsort(z)], BLACK])[nearest])


@pytest.mark.parametrize("supersample", [1, 2])
@pytest.mark.parametrize(
    "style", [{"shape": "sphere"}, {"shape": "sphere", "rotation": 1}, {"shape": "disc"}, {}]
)
def test_a_dense_crowd_looks_the_same_from_back_to_front_as_shuffled(deep, style, supersample):
    """Shuffled, most sprites are found hidden and never drawn."""
    random = np.random.default_rng(0)
    position = random.normal(size=(3000, 3)) * (1.5, 1.5, 0.4)
    size, color = random.uniform(0.1, 1.6, (3000, 2)), random.uniform(0.2, 1, (3000, 3))
    pictures = []
    for rows in (np.argsort(position[:, 2]), np.arange(3000)):
        columns = {"size": size[rows], "color": color[rows]}
        deep.add("crowd", position[rows], columns, **{"shape": "square", **style})
        pictures.append(deep.picture(supersample=supersample))
    assert (pictures[0] != pictures[1]).any(axis=2).sum() <= 2  # Equal depths go by index.


@pytest.mark.parametrize("style", [{"size_px": 3}, {"size_px": 7, "shape": "sphere"}])
def test_leaving_out_what_a_sample_hides_changes_no_pixel(cpu, style):
    """Only the first layer is sampled, so a sprite in a lower one turns that off."""
    random = np.random.default_rng(0)
    position = random.uniform(0, 1, (200_000, 3)) * (128, 96, 1)
    # Half of the sprites rise into a wall, which has holes that show the others.
    wall = np.sin(position[:, 0] / 7) * np.sin(position[:, 1] / 9) < 0.2
    position[:, 2] += 50 * (wall & (random.random(200_000) < 0.5))
    cpu.add("crowd", position, {"color": random.integers(0, 256, (200_000, 3), "u1")}, **style)
    sampled = cpu.picture()
    cpu.add("below", [[0, 0, 0]], layer=-1)
    assert_pixels(sampled, cpu.picture())
