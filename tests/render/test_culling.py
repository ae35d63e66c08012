"""What is out of view costs nothing, yet shows the moment it should. And what a frame costs GL."""

import numpy as np
import pytest

from support.stage import SIX, WHITE, assert_pixels, blocks, lit, rgb

HALF_TURN = [0, 0, 1, 0]


def create_many(stage, positions, **parts):
    calls = [
        ["create", {"id": n, "sprites": {"position": [position]}, **parts}]
        for n, position in enumerate(np.asarray(positions).tolist())
    ]
    stage.notify("batch", calls=calls)


@pytest.mark.parametrize(
    ("start", "options"),
    [
        ([-9980, 20], {"columns": {"drift": [[100, 0]]}}),
        ([-9980, 20], {"transform": {"drift": [100, 0, 0]}}),
        ([-9980, 20], {"acceleration": [2, 0, 0]}),
        ([20, 20], {"columns": {"drift": [[-100, 0]]}, "acceleration": [2, 0, 0]}),
        ([5000, 0], {"transform": {"position": [5020, 20, 0], "spin": [0, 0, np.pi / 100]}}),
    ],
)
@pytest.mark.parametrize("watched", [False, True])
def test_a_far_object_is_drawn_when_it_arrives(stage, start, options, watched):
    stage.square("a", start, **options)
    for time in range(5, 96, 10) if watched else ():
        assert stage.at(time).extent() is None
    assert stage.at(100).centre() == (20, 20)
    assert stage.at(110).extent() is None
    assert stage.at(100).centre() == (20, 20)


@pytest.mark.parametrize(
    ("start", "change"),
    [
        ([-500, 20], {"sprites": {"position": [[20, 20]]}}),
        ([-500, 20], {"transform": {"position": [520, 0, 0]}}),
        ([-20, -20], {"transform": {"rotation": HALF_TURN}}),
        ([2000, 2000], {"transform": {"scale": 0.01}}),
        ([-500, 20], {"style": {"size": 1100}}),
    ],
)
@pytest.mark.parametrize("method", ["update", "animate"])
def test_a_change_brings_an_object_into_view(stage, start, change, method):
    stage.square("a", start)
    assert stage.extent() is None
    stage.call(method, id="a", **change, **({"duration": 9} if method == "animate" else {}))
    assert stage.at(9).pixel(20, 20) == WHITE


def test_an_animated_turn_shows_in_the_middle_of_its_arc(stage):
    stage.square("a", [0, -1000], transform={"position": [-980, 20, 0]})
    stage.call("animate", id="a", duration=3, transform={"rotation": [0, 0, 0.75**0.5, 0.5]})
    assert stage.at(2.25).centre() == (20, 20)


@pytest.mark.parametrize("unit", ["size", "size_px"])
def test_a_far_anchor_and_a_spin_reach_into_view(stage, unit):
    stage.add("a", [[-380, 20]], shape="square", anchor=[100.5, 0.5], spin=np.pi, **{unit: 4})
    assert stage.extent() is None
    assert_pixels(stage.at(1).picture(), blocks((18, 18, 4, 4, WHITE)))


def test_a_pixel_size_reaches_into_a_perspective_view_from_any_distance(stage):
    stage.look(position=[0, 0, 0], target=[0, 0, -1], fov=90)
    for distance in (0.01, 1, 1e6):
        stage.add("a", [[-104 / 48 * distance, 0, -distance]], shape="square", size_px=100)
        assert stage.extent() == (0, 0, 10, 96)


def test_only_objects_in_view_are_drawn(stage):
    grid = np.mgrid[-500:500:20, -500:500:20].reshape(2, -1).T + 15
    create_many(stage, grid, style={"size": 4, "spin": 1})
    stats = stage.frame_stats()
    assert (stats["objects"], stats["sprites"], stats["sprites_drawn"]) == (2500, 2500, 30)
    assert 30 <= stats["objects_drawn"] < 100
    assert 0 < stats["areas_active"] < stats["areas"] / 4
    assert stats["frame_ms"] > 0

    stage.look(rect=[1e4, 0, 128, 96])
    stats = stage.frame_stats()
    assert (stats["objects_drawn"], stats["sprites_drawn"], stats["areas_active"]) == (0, 0, 0)
    stage.call("remove", prefix="1")
    stage.call("clear")
    assert stage.call("stats")["areas"] == 0


def test_a_travelling_object_leaves_no_areas_behind(stage):
    stage.square("a", [0, 0])
    before = stage.frame_stats()["areas"]
    for step in range(200):
        stage.call("update", id="a", sprites={"position": [[step * 1000, 0]]})
        stage.picked(0, 0)
    assert stage.frame_stats()["areas"] <= before + 64


def test_panning_across_a_large_object_shows_each_part(stage):
    x = np.arange(100_000) * 16 + 8
    stage.add("a", np.column_stack([x, x * 0 + 20]), shape="square", size=4)
    for left in (0, 16_380 * 16, 50_000 * 16, 99_992 * 16):
        stage.look(rect=[left, 0, 128, 96])
        assert_pixels(stage.picture(), blocks(*[(6 + 16 * n, 18, 4, 4, WHITE) for n in range(8)]))
        assert stage.call("stats")["sprites_drawn"] == 8


@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
def test_small_objects_that_share_a_texture_share_draws(gl, blend):
    gl.texture("t", [[WHITE]])
    grid = np.mgrid[0:125, 0:80].reshape(2, -1).T + 0.5
    create_many(gl, grid, style={"texture": "t", "blend": blend, "spin": 1})
    assert_pixels(gl.picture(), blocks((0, 0, 125, 80, WHITE)))
    assert 1 <= gl.call("stats")["draw_calls"] <= 4


def test_sorting_across_textures_needs_no_draw_for_each_sprite(gl):
    rng = np.random.default_rng(0)
    for n, color in enumerate(SIX):
        gl.texture(n, np.full((n + 1, 2, 4), (*color, 128)))
        gl.add(n, rng.uniform(0, 96, (50, 3)), texture=n, size=8)
    gl.check_painting()
    assert 1 <= gl.call("stats")["draw_calls"] <= 4


@pytest.mark.parametrize("count", [10, 40_000])
def test_a_still_or_self_animating_opaque_scene_uploads_no_sprites(gl, count):
    rng = np.random.default_rng(0)
    rows = rng.uniform(20, 70, (count, 2))
    gl.texture("book", [SIX], columns=6)
    gl.add("still", rows, size=1)
    gl.add(
        "flying",
        rows,
        {"drift": rows / 50},
        {"spin": [0, 0, 0.01]},
        texture="book",
        fps=5,
        spin=1,
        acceleration=[0, 0.1, 0],
        lifetime=100,
    )
    gl.add("tweened", rows, size=1)
    gl.call(
        "animate",
        id="tweened",
        duration=9,
        sprites={"position": rows[::-1]},
        style={"color": rgb(SIX[0])},
    )
    assert gl.frame_stats()["upload_bytes"] >= count * 8
    last = None
    for time in (0, 1, 2.5):
        picture = gl.at(time).picture()
        assert gl.call("stats")["upload_bytes"] == 0
        assert lit(picture).any()
        assert not np.array_equal(picture, last)
        last = picture
    gl.look(rect=[-10, -10, 150, 150])
    assert gl.frame_stats()["upload_bytes"] == 0


def test_changing_one_row_uploads_a_small_part(gl):
    rows = np.random.default_rng(0).uniform(0, 40, (400_000, 3)).astype("f4")
    gl.add("a", rows, size=1)
    gl.picture()
    gl.call("update", id="a", indices=[123_456], sprites={"position": [[100.5, 80.5, 0]]})
    assert gl.pixel(100, 80) == WHITE
    assert 0 < gl.call("stats")["upload_bytes"] <= rows.nbytes / 10


@pytest.mark.parametrize("shape", ["disc", "sphere", "arrow"])
def test_a_crowd_is_the_same_whole_as_in_layers_that_hide_nothing(cpu, shape):
    """Each third is too few to be scouted. Drawn apart and merged by depth, they are the whole."""
    rng = np.random.default_rng(0)
    xyz, colors = rng.standard_normal((240_000, 3), "f4"), rng.integers(0, 256, (240_000, 3), "u1")
    style = {
        "shape": shape,
        "size_px": 7 if shape == "sphere" else 2.5,
        "direction": [0.2, 0.3, 0.1],
    }
    cpu.look(position=[0, 0, 10])

    def draw(rows):
        cpu.add("a", xyz[rows], {"color": colors[rows]}, **style)
        return cpu.picture(), cpu.call("screenshot", format="rgba", depth=True)["depth"]

    whole, depth = draw(np.s_[:])
    pictures, depths = map(np.array, zip(*(draw(np.s_[n::3]) for n in range(3)), strict=True))
    assert np.array_equal(depth, depths.min(axis=0))
    alone = (depths == depth).sum(axis=0) == 1
    merged = np.take_along_axis(pictures, depths.argmin(axis=0)[None, ..., None], 0)[0]
    assert alone.sum() > 3000
    assert np.array_equal(whole[alone], merged[alone])
