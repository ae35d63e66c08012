"""Motion, animation and life cycles, which the server runs with no further messages."""

import numpy as np
import pytest

from support.stage import BLUE, GREEN, RED, WHITE, assert_pixels, blocks, centroid, lit, rgb

QUARTER = np.pi / 2
QUARTER_TURN = [0, 0, np.sin(QUARTER / 2), np.cos(QUARTER / 2)]
HAND = {"shape": "square", "size": [40, 4], "anchor": [0, 0.5]}


def path(stage, *times, color=WHITE):
    return [stage.at(time).centre(color) for time in times]


def angles(stage, *times):
    """Where a HAND that turns about the frame's middle points, in quarter turns."""
    offsets = [centroid(lit(stage.at(time).picture())) - (64, 48) for time in times]
    return pytest.approx([np.arctan2(-y, x) / QUARTER for x, y in offsets], abs=0.02)


def mover(stage, **style):
    stage.square("a", [10, 10], columns={"drift": [[10, 0]]}, **style)


def spots(*centres):
    return blocks(*[(x - 2, y - 2, 4, 4, WHITE) for x, y in centres])


def test_children_drift_and_accelerate_from_their_birth(stage):
    mover(stage.at(5), acceleration=[0, 4, 0])
    assert path(stage, 5, 6, 8) == [(10, 10), (20, 12), (40, 28)]


def test_turning_the_clock_back_stops_at_the_start(stage):
    mover(stage.at(5), acceleration=[0, 4, 0], transform={"drift": [1, 1, 0]})
    assert path(stage, 7, 6, 2) == [(32, 20), (21, 13), (10, 10)]


def test_a_new_drift_continues_from_here_and_discards_gained_speed(stage):
    mover(stage, acceleration=[0, 4, 0])
    stage.at(2).call("update", id="a", sprites={"drift": [[-5, 0]]})
    assert path(stage, 2, 4) == [(30, 18), (20, 26)]


def test_a_new_position_keeps_the_drift_and_discards_gained_speed(stage):
    mover(stage, acceleration=[0, 4, 0])
    stage.at(2).call("update", id="a", sprites={"position": [[50, 50]]})
    assert path(stage, 2, 3) == [(50, 50), (60, 52)]


def test_a_new_acceleration_keeps_place_and_speed(stage):
    mover(stage, acceleration=[0, 4, 0])
    stage.at(2).call("update", id="a", style={"acceleration": None})
    assert path(stage, 2, 3) == [(30, 18), (40, 26)]


def test_dropping_the_drift_stops_a_sprite_where_it_is(stage):
    mover(stage)
    stage.at(2).call("update", id="a", sprites={"drift": None})
    assert path(stage, 2, 9) == [(30, 10), (30, 10)]


def test_updating_one_row_leaves_the_others_in_flight(stage):
    stage.add(
        "a", [[10, 10], [10, 30]], {"drift": [[10, 0]] * 2}, shape="square", acceleration=[2, 0, 0]
    )
    stage.at(2).call("update", id="a", indices=[0], sprites={"position": [[10, 10]]})
    assert_pixels(stage.at(3).picture(), spots((21, 10), (49, 30)))


def test_a_child_drifts_in_object_space(stage):
    transform = {"position": [60, 10, 0], "rotation": QUARTER_TURN, "scale": 2}
    stage.square(
        "a", [0, 0], 2, columns={"drift": [[5, 0]]}, transform=transform, acceleration=[0, 1, 0]
    )
    assert path(stage, 2) == [(56, 30)]


def test_an_object_drifts_and_changes_course_without_a_jump(stage):
    stage.square("a", [10, 10], transform={"drift": [10, 5, 0]})
    stage.at(2).call("update", id="a", transform={"drift": [0, 10, 0]})
    assert path(stage, 2, 4) == [(30, 20), (30, 40)]
    stage.call("update", id="a", transform={"position": [50, 0, 0]})
    assert path(stage, 4, 5) == [(60, 10), (60, 20)]


def test_an_object_spins_about_a_world_axis_and_changes_rate_without_a_jump(stage):
    # The rotation takes the child to +Z; a turn about world +Y then takes it to +X.
    tipped = [np.sin(QUARTER / 2), 0, 0, np.cos(QUARTER / 2)]
    transform = {"position": [64, 48, 0], "rotation": tipped, "spin": [0, QUARTER, 0]}
    stage.square("a", [0, 20, 0], transform=transform)
    assert path(stage, 0, 3, 1) == [(64, 48), (44, 48), (84, 48)]
    stage.call("update", id="a", transform={"spin": [0, 0, QUARTER]})
    assert path(stage, 1, 2) == [(84, 48), (64, 68)]


@pytest.mark.parametrize("part", ["style", "sprites"])
def test_a_sprite_spins_and_changes_rate_without_a_jump(stage, part):
    def keys(**values):
        return values if part == "style" else {key: [value] for key, value in values.items()}

    stage.add("a", [[64, 48]], **HAND)
    stage.call("update", id="a", **{part: keys(rotation=-QUARTER, spin=QUARTER / 2)})
    assert angles(stage, 0, 1, 4) == [-1, -0.5, 1]
    stage.call("update", id="a", **{part: keys(spin=-QUARTER)})
    assert angles(stage, 4, 5.5) == [1, -0.5]
    stage.call("update", id="a", **{part: keys(rotation=QUARTER)})
    assert angles(stage, 5.5, 6) == [1, 0.5]


def test_an_appended_sprite_starts_its_own_motion(stage):
    mover(stage)
    stage.at(2).call("append", id="a", sprites={"position": [[10, 30]], "drift": [[10, 0]]})
    assert_pixels(stage.at(3).picture(), spots((40, 10), (20, 30)))


def test_a_running_clock_moves_the_picture(stage):
    stage.square("a", [-1000, 10], columns={"drift": [[10, 0]]})
    stage.call("animate", id="a", duration=1, sprites={"position": [[10, 10]]})
    stage.call("clock", rate=1e9)
    assert stage.centre() == (10, 10)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [10, 26, 42, 74, 74]),
        ({"easing": "smooth"}, [10, 20, 42, 74, 74]),
        ({"loop": "repeat"}, [10, 26, 42, 26, 42]),
        ({"loop": "pingpong"}, [10, 26, 42, 58, 42]),
        ({"loop": "pingpong", "easing": "smooth"}, [10, 20, 42, 64, 42]),
    ],
)
@pytest.mark.parametrize(
    "change", [{"sprites": {"position": [[74, 10]]}}, {"transform": {"position": [64, 0, 0]}}]
)
def test_loops_and_easings(stage, change, options, expected):
    stage.square("a", [10, 10])
    stage.at(1).call("animate", id="a", duration=4, **change, **options)
    assert path(stage, 1, 2, 3, 6, 11) == [(x, 10) for x in expected]


def test_an_animation_starts_from_the_present_value_and_zeroes_the_rate(stage):
    mover(stage, transform={"drift": [0, 5, 0]})
    change = {"sprites": {"position": [[50, 10]]}, "transform": {"position": [0, 30, 0]}}
    stage.at(2).call("animate", id="a", duration=2, **change)
    assert path(stage, 2, 3, 4, 9) == [(30, 20), (40, 30), (50, 40), (50, 40)]


def test_a_later_call_takes_over_only_its_own_key(stage):
    stage.square("a", [10, 10])
    change = {"sprites": {"position": [[90, 10]]}, "transform": {"position": [0, 80, 0]}}
    stage.call("animate", id="a", duration=8, **change)
    stage.at(2).call("animate", id="a", duration=2, sprites={"position": [[10, 10]]})
    assert path(stage, 2, 3, 5) == [(30, 30), (20, 40), (10, 60)]
    stage.call("update", id="a", transform={"position": [0, 0, 0]})
    assert path(stage, 5, 7) == [(10, 10), (10, 10)]


def test_a_new_row_leaves_the_others_on_their_way(stage):
    stage.square("a", [10, 10])
    stage.call("animate", id="a", duration=8, sprites={"position": [[90, 10]]})
    stage.at(2).call("append", id="a", sprites={"position": [[10, 30]]})
    assert_pixels(stage.at(6).picture(), spots((70, 10), (10, 30)))


@pytest.mark.parametrize(
    ("style", "quarter", "end"),
    [
        ({"color": rgb(BLUE)}, (191, 0, 64), BLUE),
        ({"opacity": 0}, (191, 0, 0), (0, 0, 0)),
        ({"color": rgb(RED, 0.2)}, (204, 0, 0), (51, 0, 0)),
    ],
)
def test_colour_and_opacity_animate(stage, style, quarter, end):
    stage.square("a", [20, 20], color=RED)
    stage.call("animate", id="a", duration=4, style=style)
    assert_pixels([stage.at(time).pixel(20, 20) for time in (0, 1, 5)], [RED, quarter, end], 1)


@pytest.mark.parametrize(
    ("unit", "change"),
    [
        ("size", {"style": {"size": 50}}),
        ("size_px", {"style": {"size_px": [50, 50]}}),
        ("size", {"transform": {"scale": 5}}),
    ],
)
def test_sizes_animate(stage, unit, change):
    stage.add("a", [[0, 0]], transform={"position": [64, 48, 0]}, shape="square", **{unit: 10})
    stage.call("animate", id="a", duration=4, **change)
    assert [stage.at(time).extent()[2:] for time in (1, 9)] == [(20, 20), (50, 50)]


def test_a_rotation_animates_the_long_way_and_stops_the_spin(stage):
    stage.add("a", [[64, 48]], spin=QUARTER, **HAND)
    stage.at(1).call("animate", id="a", duration=4, style={"rotation": -3 * QUARTER})
    assert angles(stage, 1, 2, 3, 5, 8.5) == [1, 0, -1, 1, 1]


@pytest.mark.parametrize("sign", [1, -1])
def test_an_objects_rotation_animates_along_the_short_arc_at_an_even_rate(stage, sign):
    stage.look(rect=[-64, -48, 128, 96], flip_y=False)
    stage.add("a", [[0, 0]], billboard="none", **HAND)
    half = 1.8 * QUARTER / 2
    target = [0, 0, sign * np.sin(half), sign * np.cos(half)]
    stage.call("animate", id="a", duration=4, transform={"rotation": target})
    assert angles(stage, 1, 2, 5) == [0.45, 0.9, 1.8]


def test_a_sprite_past_its_lifetime_is_not_drawn_or_hit(stage):
    stage.at(10).add("a", [[10, 10], [30, 10]], {"lifetime": [1, 3]}, shape="square")
    assert_pixels(stage.at(10.9).picture(), spots((10, 10), (30, 10)))
    assert_pixels(stage.at(11.1).picture(), spots((30, 10)))
    assert stage.picked(10, 10) is None
    hits = stage.call("query", box=[[0, 0, -1], [99, 99, 1]])["hits"]
    assert hits == [{"id": "a", "indices": [1]}]
    assert stage.at(13.1).extent() is None
    assert_pixels(stage.at(10.5).picture(), spots((10, 10), (30, 10)))


def test_moving_a_sprite_does_not_renew_its_life(stage):
    stage.square("a", [10, 10], lifetime=3)
    stage.at(2).call("update", id="a", sprites={"position": [[20, 20]]})
    assert stage.at(3.5).extent() is None


def test_fade_takes_alpha_linearly_to_zero(stage):
    stage.square("a", [10, 10], lifetime=5, fade=True, opacity=0.8)
    greys = [stage.at(time).pixel(10, 10)[0] for time in (0, 1, 4, 6)]
    assert greys == pytest.approx([204, 163, 41, 0], abs=1)


def test_a_full_object_overwrites_its_oldest_rows_in_place(stage):
    stage.add("a", np.zeros((0, 2)), shape="square", capacity=3)
    for n in range(1, 9):
        stage.at(n).call("append", id="a", sprites={"position": [[10 * n, 10]]})
        assert_pixels(stage.picture(), spots(*[(10 * k, 10) for k in range(max(1, n - 2), n + 1)]))
        assert stage.picked(10 * n, 10) == ("a", (n - 1) % 3)


def test_an_append_closes_up_over_expired_rows_and_keeps_ages(stage):
    colors = {"color": [rgb(RED), rgb(GREEN)], "lifetime": [1, 4], "drift": [[0, 0], [0, 10]]}
    stage.add("a", [[10, 10], [30, 10]], colors, shape="square")
    new = {"position": [[50, 10]], "color": [rgb(BLUE)], "lifetime": [4], "drift": [[0, 10]]}
    stage.at(2).call("append", id="a", sprites=new)
    assert_pixels(stage.at(3).picture(), blocks((28, 38, 4, 4, GREEN), (48, 18, 4, 4, BLUE)))
    assert (stage.picked(30, 40), stage.picked(50, 20)) == (("a", 0), ("a", 1))
    assert_pixels(stage.at(5).picture(), blocks((48, 38, 4, 4, BLUE)))


@pytest.mark.parametrize("limit", [{"capacity": 2000}, {"lifetime": 9.5}])
def test_a_fountains_memory_stays_flat(stage, limit):
    stage.add("a", np.zeros((0, 2)), acceleration=[0, 1, 0], **limit)
    spray = {"position": np.full((200, 2), 40.0), "drift": np.full((200, 2), 0.5)}
    samples = []
    for time in range(300):
        stage.at(time).call("append", id="a", sprites=spray)
        if time % 100 == 99:
            samples.append(stage.frame_stats())
    assert [stats["sprites"] for stats in samples] == [2000] * 3
    # One leaked append a step would add 1.2 MB.
    assert samples[-1]["memory"] - samples[0]["memory"] < 200_000


@pytest.mark.parametrize(
    ("method", "args"),
    [
        ("append", {"sprites": {"position": []}}),
        ("remove", {"indices": []}),
        ("update", {"indices": [], "sprites": {"position": []}}),
        ("update", {"offset": 0, "sprites": {"position": []}, "style": {"layer": 1}}),
    ],
)
def test_a_call_on_no_rows_leaves_an_animation_running(stage, method, args):
    stage.square("a", [10, 10])
    stage.call("animate", id="a", duration=2, sprites={"position": [[50, 10]]})
    stage.at(1).call(method, id="a", **args)
    assert stage.at(2).extent() == (48, 8, 4, 4)


def test_a_spin_column_takes_over_from_an_animated_rotation(cpu):
    cpu.square("a", [10, 10])
    cpu.call("animate", id="a", duration=2, style={"rotation": 2})
    cpu.at(1).call("update", id="a", sprites={"spin": [0]})
    assert cpu.at(2).call("get", id="a")["style"]["rotation"] == 1
