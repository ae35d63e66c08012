"""A selection has every row in its rectangle that can be picked, in the picture on show."""

import time

import numpy as np
import pytest

from support.stage import HEIGHT, WIDTH
from support.wire import RpcError

TWO = [[20, 20], [40, 20]]


def select(stage, start=(1, 1), end=(120, 90), **options):
    for type, (x, y) in (("down", start), ("move", end), ("up", end)):
        stage.call("input", type=type, x=x, y=y, modifiers=["ctrl"], **options)
    name, event = stage.event()
    assert name == "select"
    assert event["count"] == sum(len(hit["indices"]) for hit in event["hits"])
    return {hit["id"]: hit["indices"] for hit in event["hits"]}


@pytest.fixture
def cpu(cpu):
    cpu.call("subscribe", events=["select"])
    return cpu


def test_more_rows_than_a_query_returns(cpu):
    count = 1_000_003
    cpu.add("a", np.full((count, 2), 30, np.float32), size_px=1)
    assert select(cpu) == {"a": list(range(count))}


@pytest.mark.parametrize(
    ("columns", "style", "rows"),
    [
        ({}, {}, [0, 1]),
        ({}, {"pick": "none"}, []),
        ({}, {"visible": False}, []),
        ({}, {"opacity": 0}, []),
        ({}, {"color": [1, 1, 1, 0]}, []),
        ({}, {"opacity": 0.1}, [0, 1]),
        ({}, {"opacity": 0.1, "blend": "opaque"}, []),
        ({}, {"where": {"n": {"min": 1}}}, [1]),
        ({"opacity": [0, 1]}, {}, [1]),
        ({"color": [[1, 1, 1, 1], [1, 1, 1, 0]]}, {}, [0]),
        ({"size": [0, 4]}, {}, [1]),
        ({"lifetime": [9, 0]}, {}, [0]),
    ],
)
def test_the_rows_are_those_that_pick_finds(cpu, columns, style, rows):
    sprites = {"position": TWO, **columns}
    cpu.call("create", id="a", sprites=sprites, style={"size": 4, **style}, data={"n": [0, 1]})
    assert [row for row, pixel in enumerate(TWO) if cpu.picked(*pixel)] == rows
    assert select(cpu).get("a", []) == rows


def test_clipped_rows_and_hidden_objects_are_left_out(cpu):
    cpu.add("a", TWO, size=4)
    cpu.add("b", TWO, size=4)
    cpu.call("view", clip=[[1, 0, 0, 30]])
    cpu.call("input", type="hide", id="b")
    assert select(cpu) == {"a": [0]}


def test_a_periodic_image_selects_its_row_once(cpu):
    cpu.call("view", box=[[0, 0], [50, 40]])
    cpu.add("a", TWO, size=4, repeat=[2, 2])
    assert select(cpu, (65, 1), (75, 90)) == {"a": [0]}
    cpu.call("view", clip=[[1, 0, 0, 60]])
    assert select(cpu, (65, 1), (75, 90)) == {}


def test_a_screen_sprite_is_where_its_corner_and_the_scale_put_it(cpu):
    cpu.add("a", [[-10, -10], [-30, -10]], size=4, space="screen", corner=[1, 1])
    frame = cpu.call("screenshot", size=[2 * WIDTH, 2 * HEIGHT], scale=2)["frame"]
    assert select(cpu, (226, 162), (246, 182), frame=frame) == {"a": [0]}


def watch(stage, positions):
    """Shows each to a person who has seen none of them yet, and gives the pictures' numbers."""
    stage.call("subscribe", events=["select", "click", "hover", "changed"])
    stage.call("input", type="seen", frame=0)
    frames = []
    for position in positions:
        stage.add("a", position, size=4)
        frames.append(stage.call("screenshot", format="rgba", overlay=True)["frame"])
    return frames


def heard(stage, name):
    while (event := stage.event())[0] != name:
        pass
    return event[1]


def test_pictures_are_held_until_a_later_one_is_seen(cpu):
    first, *_, last = watch(cpu, [TWO] + [TWO[::-1]] * 300)
    cpu.call("input", type="move", x=40, y=20, frame=first)
    assert heard(cpu, "hover")["hit"]["index"] == 1
    for type in ("down", "up"):
        cpu.call("input", type=type, x=40, y=20, frame=first)
    assert heard(cpu, "click")["hit"]["index"] == 1

    cpu.call("input", type="seen", frame=last)
    cpu.call("input", type="down", x=20, y=20, frame=first)
    with pytest.raises(RpcError, match=r"not_found: frame: .* no longer held"):
        cpu.call("input", type="up", x=20, y=20, frame=first)
    cpu.call("sync")
    assert "click" not in [name for name, _ in cpu.events]


def test_a_picture_that_was_long_on_show_outlasts_the_drawing_of_the_next(cpu):
    cpu.call("subscribe", events=["click", "changed"])
    cpu.add("a", TWO, size=4)
    frame = cpu.call("screenshot", format="rgba", overlay=True)["frame"]
    time.sleep(1.1)
    cpu.add("a", TWO[::-1], size=4)
    cpu.call("screenshot", format="rgba", overlay=True)
    for type in ("down", "up"):
        cpu.notify("input", type=type, x=40, y=20, frame=frame)
    assert heard(cpu, "click")["hit"]["index"] == 1


def test_a_client_that_acknowledges_frames_can_stop_following_changes(cpu):
    first, _ = watch(cpu, [TWO, TWO[::-1]])
    cpu.call("subscribe", events=["click"])
    cpu.call("sync")
    for type in ("down", "up"):
        cpu.call("input", type=type, x=40, y=20, frame=first)
    assert heard(cpu, "click")["hit"]["index"] == 1
